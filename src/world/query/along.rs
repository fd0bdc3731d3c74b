//! The bodies along a mover's path.

use super::QueryFilter;
use crate::geometry::cast;
use crate::geometry::{Extent, Precise};
use crate::world::World;
use crate::world::tree::Path;
use crate::world::view::BodyRef;

impl World {
    /// Visits at least the bodies that a box touches on a path, roughly nearest first. `visit`
    /// returns the `t` past which it wants no more.
    pub(crate) fn visit_along<'a>(
        &'a self,
        bounds: Extent,
        path: &cast::Path,
        filter: &QueryFilter<'_>,
        only_fixed: bool,
        visit: &mut dyn FnMut(BodyRef<'a>) -> f64,
    ) {
        // The index works in `f32`, so the box grows by what rounding takes from the motion.
        let (motion, isa) = (path.by.narrowed(), self.detector.isa());
        let rounding = (path.by - Precise::from(motion)).extent() * path.limit;
        let start = bounds.moved(path.from).grown(rounding + 4.0 * path.tolerance);
        let (probe, mut limit) = (Path::new(start.enclosing(), motion), path.limit);
        let rounded_up = |limit: f64| if limit < 0.0 { -1.0 } else { (limit as f32).next_up() };
        for set in self.store.sets().into_iter().skip(only_fixed.into()) {
            let Some(lookup) = set.lookup(isa) else { continue };
            lookup.visit_ranked(isa, probe, filter.layers(), rounded_up(limit), &mut |row| {
                let body = BodyRef { set, row: row as usize };
                if filter.accepts_body(body) {
                    limit = visit(body);
                }
                rounded_up(limit)
            });
        }
    }
}
