//! One query's walk through a k-d tree: depth first, nearest child first, in `f64` vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

use super::block::broadcast;
use super::real::{SimdScalar, WIDTH, lane_bits};
use super::space::{Interval, Space, length_squared};
use super::tree::{KdLink, KdTree};
use crate::simd::set_lanes;

/// Up to this many nearest are kept in order. More are collected, and thinned out now and then.
const MOST_KEPT_IN_ORDER: usize = 64;

/// The most queries of one [`prefetch_paths`].
pub const QUERIES_SIDE_BY_SIDE: usize = 16;

/// A point that a walk has reached. The order is that of the squared distance, and then of the id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reached {
    /// The bits of an `f64`, which order as it does.
    pub square: u64,
    pub id: u32,
    /// Its block's number times the width, plus its lane.
    pub place: u32,
}

impl Reached {
    /// The least that is no nearer than a squared distance.
    #[inline(always)]
    pub fn beyond(square: f64) -> Self {
        Self { square: square.to_bits(), ..Self::default() }
    }

    #[inline(always)]
    fn is_before(self, other: Self) -> bool {
        (u128::from(self.square) << 32 | u128::from(self.id))
            < (u128::from(other.square) << 32 | u128::from(other.id))
    }
}

/// The subtrees that are left, each with the least that it may hold, and its link in place of a place.
pub type Pending = Vec<Reached>;

/// Visits the points that come before `limit`. `visit` returns the limit from then on.
#[inline(always)]
pub fn walk<S: Simd, T: SimdScalar, const D: usize>(
    simd: S,
    (tree, space): (&KdTree<T, D>, &Space<f64, D>),
    from: [f64; D],
    (mut limit, pending): (Reached, &mut Pending),
    mut visit: impl FnMut(Reached) -> Reached,
) {
    pending.clear();
    pending.reserve(256);
    pending.push(Reached { place: KdLink::ROOT.0, ..Reached::default() });
    let (bounds, origin) = (from.map(Interval::at), broadcast(simd, from));
    while let Some(next) = pending.pop() {
        if !next.is_before(limit) {
            continue;
        }
        let (link, most) = (KdLink(next.place), f64::from_bits(limit.square));
        if let Some(number) = link.block() {
            let block = &tree.blocks()[number];
            let squares = length_squared(space.offsets(simd, &origin, &widened(simd, &block.at)));
            let (lanes, squares) = (lane_bits(squares.simd_le(most)), squares.to_array());
            for lane in set_lanes(lanes.into()).map(|lane| lane % WIDTH) {
                let point = Reached {
                    square: squares[lane].to_bits(),
                    id: block.ids[lane],
                    place: (number * WIDTH + lane) as u32,
                };
                if point.is_before(limit) {
                    limit = visit(point);
                }
            }
            continue;
        }
        let (node, first) = (tree.node(link), pending.len());
        let gaps = space.gaps_squared(
            simd,
            &bounds,
            &widened(simd, &node.lows),
            &widened(simd, &node.highs),
        );
        let (lanes, gaps) = (lane_bits(gaps.simd_le(most)), gaps.to_array());
        for lane in set_lanes(lanes.into()).map(|lane| lane % WIDTH) {
            let child = Reached {
                square: gaps[lane].to_bits(),
                id: node.least_ids[lane],
                place: node.links[lane],
            };
            insert_before(pending, first, child, |other| other.is_before(child));
        }
        pending[first..].iter().rev().take(3).for_each(|child| tree.prefetch(KdLink(child.place)));
    }
}

/// Brings into the cache what the walks of some queries will need first. They descend side by side, so that
/// their waits for memory overlap.
#[inline(always)]
pub fn prefetch_paths<S: Simd, const D: usize>(
    simd: S,
    tree: &KdTree<f64, D>,
    queries: &[[f64; D]],
) {
    /// Of the lowest node's leaves, this many of the nearest are fetched.
    const LEAVES: usize = 4;
    let mut links = [KdLink::ROOT; QUERIES_SIDE_BY_SIDE];
    while links[..queries.len()].iter().any(|link| link.block().is_none()) {
        for (link, from) in links.iter_mut().zip(queries).filter(|(link, _)| link.block().is_none())
        {
            let node = tree.node(*link);
            let mut gaps = Space::default().gaps_squared(
                simd,
                &from.map(Interval::at),
                &widened(simd, &node.lows),
                &widened(simd, &node.highs),
            );
            for rank in 0..LEAVES {
                let lane =
                    lane_bits(gaps.simd_eq(gaps.reduce_min())).trailing_zeros() as usize % WIDTH;
                let child = KdLink(node.links[lane]);
                tree.prefetch(child);
                if rank == 0 {
                    *link = child;
                }
                if link.block().is_none() {
                    break;
                }
                gaps = mask64x8::from_bitmask(simd, 1 << lane)
                    .select(f64x8::splat(simd, f64::INFINITY), gaps);
            }
        }
    }
}

/// Appends an item, and moves it back past those from `first` on that must follow it.
#[inline(always)]
fn insert_before(
    list: &mut Vec<Reached>,
    first: usize,
    item: Reached,
    follows: impl Fn(Reached) -> bool,
) {
    let mut at = list.len();
    list.push(item);
    while at > first && follows(list[at - 1]) {
        list[at] = list[at - 1];
        at -= 1;
    }
    list[at] = item;
}

#[inline(always)]
fn widened<S: Simd, T: SimdScalar, const D: usize>(
    simd: S,
    columns: &[[T; WIDTH]; D],
) -> [f64x8<S>; D] {
    let mut vectors = [f64x8::splat(simd, 0.0); D];
    for (vector, column) in vectors.iter_mut().zip(columns) {
        let mut wide = [0.0; WIDTH];
        for lane in 0..WIDTH {
            wide[lane] = column[lane].into();
        }
        *vector = f64x8::load_array(simd, wide);
    }
    vectors
}

/// The k least of the points that are offered.
#[derive(Debug, Default)]
pub struct Least {
    pub points: Vec<Reached>,
    k: usize,
    /// Only a point before this can be among them.
    pub limit: Reached,
}

impl Least {
    #[inline]
    pub fn restart(&mut self, k: usize, max_distance: f64) {
        self.points.clear();
        (self.k, self.limit) =
            (k, Reached::beyond(if k == 0 { 0.0 } else { max_distance * max_distance }));
    }

    /// Takes a point that is before the limit.
    #[inline(always)]
    pub fn offer(&mut self, point: Reached) {
        if self.k > MOST_KEPT_IN_ORDER {
            self.points.push(point);
            if self.points.len() / 2 == self.k {
                self.trim();
            }
            return;
        }
        self.points.truncate(self.k - 1);
        insert_before(&mut self.points, 0, point, |other| point.is_before(other));
        if self.points.len() == self.k {
            self.limit = self.points[self.k - 1];
        }
    }

    /// Leaves at most k points, and tightens the limit.
    pub fn trim(&mut self) {
        if (1..=self.points.len()).contains(&self.k) {
            self.limit = *self.points.select_nth_unstable(self.k - 1).1;
            self.points.truncate(self.k);
        }
    }

    /// The points, nearest first.
    #[inline]
    pub fn finish(&mut self) -> &[Reached] {
        if self.k > MOST_KEPT_IN_ORDER {
            self.trim();
            self.points.sort_unstable();
        }
        &self.points
    }
}
