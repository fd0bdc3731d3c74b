//! Near pairs, regrouped into a list for each point.

use super::NearPair;
use crate::geometry::Vec2;
use crate::ids::BodyIndex;
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::prefetch;

/// The lists of the pair this far ahead are asked for, since each write would miss the cache.
const FETCH_AHEAD: usize = 32;

/// A point near another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Neighbor {
    /// Which point it is.
    pub index: BodyIndex,
    /// A unit vector toward it. Two points that coincide get opposite directions along x.
    pub direction: Vec2,
    /// How far away it is.
    pub distance: f32,
}

/// Every point's neighbors, from [`Detector::neighbors`](super::Detector::neighbors).
#[derive(Clone, Copy, Debug)]
pub struct Neighbors<'a> {
    /// Where each point's list starts, and where the last one ends.
    starts: &'a [usize],
    all: &'a [Neighbor],
}

impl<'a> Neighbors<'a> {
    /// The neighbors of the point at this position; none if there is no such point.
    #[inline]
    pub fn of(&self, point: impl Into<usize>) -> &'a [Neighbor] {
        match self.starts.get(point.into()..) {
            Some(&[start, end, ..]) => &self.all[start..end],
            _ => &[],
        }
    }

    /// Each point's neighbors, in the order of the points.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [Neighbor]> + use<'a> {
        let all = self.all;
        self.starts.windows(2).map(move |ends| &all[ends[0]..ends[1]])
    }
}

#[derive(Default)]
pub(super) struct NeighborLists {
    starts: Vec<usize>,
    all: Vec<Neighbor>,
}

impl NeighborLists {
    pub fn fill(&mut self, points: usize, pairs: &[NearPair]) -> Neighbors<'_> {
        zone!("neighbor lists");
        let starts = room(&mut self.starts, points + 1);
        starts.fill(0);
        for pair in pairs {
            starts[pair.a] += 1;
            starts[pair.b] += 1;
        }
        // Each count becomes the end of its list, and then falls to the start as the list fills.
        starts.iter_mut().fold(0, |total, count| {
            *count += total;
            *count
        });
        let all = room(&mut self.all, 2 * pairs.len());
        for (at, &NearPair { a, b, direction, distance }) in pairs.iter().enumerate() {
            if let Some(coming) = pairs.get(at + FETCH_AHEAD) {
                prefetch(all, starts[coming.a].wrapping_sub(1));
                prefetch(all, starts[coming.b].wrapping_sub(1));
            }
            for (point, index, direction) in [(a, b, direction), (b, a, -direction)] {
                starts[point] -= 1;
                all[starts[point]] = Neighbor { index, direction, distance };
            }
        }
        Neighbors { starts, all }
    }
}
