//! Copying bodies into the columns that the detector takes.

use crate::broad::Bodies;
use crate::geometry::{Aabb, MAX_COORDINATE, Vec2};
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};
use crate::world::set::BodySet;

#[derive(Default)]
pub(super) struct Columns([Vec<f32>; 4]);

impl Columns {
    fn room(&mut self, len: usize) -> [&mut [f32]; 4] {
        self.0.each_mut().map(|column| room(column, len))
    }

    pub fn circles(&mut self, set: &BodySet, rows: &[u32]) -> Bodies<'_> {
        zone!("gather");
        let [xs, ys, radii, _] = self.room(rows.len());
        for (at, &row) in rows.iter().enumerate() {
            let row = row as usize;
            (xs[at], ys[at], radii[at]) = (set.xs[row], set.ys[row], set.radii[row]);
        }
        Bodies::circles(xs, ys, radii)
    }

    pub fn bounds(&mut self, set: &BodySet, rows: &[u32]) -> Bodies<'_> {
        zone!("bounds");
        let [min_x, min_y, max_x, max_y] = self.room(rows.len());
        for (at, &row) in rows.iter().enumerate() {
            [min_x[at], min_y[at], max_x[at], max_y[at]] = edges(set.bounds(row as usize));
        }
        Bodies::boxes(min_x, min_y, max_x, max_y)
    }

    pub fn all_bounds(&mut self, isa: Isa, set: &BodySet) -> Bodies<'_> {
        zone!("bounds");
        let [min_x, min_y, max_x, max_y] = self.room(set.len());
        dispatch!(isa, _simd => fill_bounds(set, [min_x, min_y, max_x, max_y]));
        Bodies::boxes(min_x, min_y, max_x, max_y)
    }
}

/// Slices of one known length let the compiler vectorize this.
#[inline(always)]
fn fill_bounds(set: &BodySet, [min_x, min_y, max_x, max_y]: [&mut [f32]; 4]) {
    let len = min_x.len();
    let (min_y, max_x, max_y) = (&mut min_y[..len], &mut max_x[..len], &mut max_y[..len]);
    let (xs, ys, reaches) = (&set.xs[..len], &set.ys[..len], &set.reaches[..len]);
    for row in 0..len {
        let bounds = reaches[row].bounds_at(Vec2::new(xs[row], ys[row]));
        [min_x[row], min_y[row], max_x[row], max_y[row]] = edges(bounds);
    }
}

/// A body at the coordinate limit reaches past it, which the detector would refuse. The edges are
/// brought back in such a way that boxes that overlapped still do.
#[inline(always)]
fn edges(Aabb { min, max }: Aabb) -> [f32; 4] {
    const INNER: f32 = MAX_COORDINATE.next_down();
    let low = |edge: f32| edge.clamp(-MAX_COORDINATE, INNER);
    let high = |edge: f32| edge.clamp(-INNER, MAX_COORDINATE);
    [low(min.x), low(min.y), high(max.x), high(max.y)]
}
