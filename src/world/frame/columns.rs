//! Copying bodies into the columns that the detector takes.

use super::plan::Party;
use crate::broad::Bodies;
use crate::geometry::{Aabb, MAX_COORDINATE};
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};
use crate::world::bounds::Reach;
use crate::world::set::BodySet;

#[derive(Default)]
pub(super) struct Columns([Vec<f32>; 4]);

impl Columns {
    fn room(&mut self, len: usize) -> [&mut [f32]; 4] {
        self.0.each_mut().map(|column| room(column, len))
    }

    pub fn of(&mut self, set: &BodySet, party: Party) -> Bodies<'_> {
        if party.all_circles { self.circles(set, party.rows) } else { self.bounds(set, party.rows) }
    }

    fn circles(&mut self, set: &BodySet, rows: &[u32]) -> Bodies<'_> {
        zone!("gather");
        let [xs, ys, radii, _] = self.room(rows.len());
        for (at, &row) in rows.iter().enumerate() {
            let row = row as usize;
            (xs[at], ys[at], radii[at]) = (set.xs[row], set.ys[row], set.radii[row]);
        }
        Bodies::circles(xs, ys, radii)
    }

    fn bounds(&mut self, set: &BodySet, rows: &[u32]) -> Bodies<'_> {
        zone!("bounds");
        let [min_x, min_y, max_x, max_y] = self.room(rows.len());
        for (at, &row) in rows.iter().enumerate() {
            let Aabb { min, max } = within_limit(set.bounds(row as usize));
            (min_x[at], min_y[at], max_x[at], max_y[at]) = (min.x, min.y, max.x, max.y);
        }
        Bodies::boxes(min_x, min_y, max_x, max_y)
    }

    pub fn all_bounds(&mut self, isa: Isa, set: &BodySet) -> Bodies<'_> {
        zone!("bounds");
        let [min_x, min_y, max_x, max_y] = self.room(set.len());
        let bounds = |reach: Reach, position, _| within_limit(reach.bounds_at(position));
        dispatch!(isa, _simd => set.fill_bounds(0, [min_x, min_y, max_x, max_y], bounds));
        Bodies::boxes(min_x, min_y, max_x, max_y)
    }
}

/// A body at the coordinate limit reaches past it, which the detector would refuse. The edges are
/// brought back in such a way that boxes that overlapped still do.
#[inline(always)]
fn within_limit(Aabb { min, max }: Aabb) -> Aabb {
    const INNER: f32 = MAX_COORDINATE.next_down();
    let low = |edge: f32| edge.clamp(-MAX_COORDINATE, INNER);
    let high = |edge: f32| edge.clamp(-INNER, MAX_COORDINATE);
    Aabb::new([low(min.x), low(min.y)], [high(max.x), high(max.y)])
}
