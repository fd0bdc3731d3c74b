//! Visiting the bodies whose bounds a swept box reaches, for casts and for the mover.

use super::filter::Filter;
use super::queries::Queries;
use crate::bodies::{BodyRef, BodySet};
use crate::broad::layers::Layers;
use crate::bvh::SweptBox;
use crate::geometry::{DAabb, DVec2, cast};

impl<'a> Queries<'a> {
    /// Whether there is any tile layer or fixed body.
    pub fn has_walls(&self) -> bool {
        self.tiles.held.len() + self.store.fixed().len() > 0
    }

    /// False if no body has ever been on these layers.
    #[inline]
    pub fn may_have_bodies_on(&self, layers: Layers) -> bool {
        self.store.sets().iter().any(|set| layers.intersects(set.counts.layers.into()))
    }

    /// Visits at least the bodies that a box touches on a path, roughly nearest first. `visit`
    /// returns the `t` past which it wants no more.
    pub fn visit_along(
        &self,
        bounds: DAabb,
        path: &cast::Path,
        filter: &Filter<'_>,
        only_fixed: bool,
        visit: &mut dyn FnMut(BodyRef<'a>) -> f64,
    ) {
        let sets = self.store.sets();
        let sets = &sets[usize::from(only_fixed)..];

        // The BVH works in `f32`, so grow the box by the error from rounding the motion.
        let motion = path.by.narrowed();
        let rounding = (path.by - DVec2::from(motion)).extent() * path.limit;
        let start = bounds.moved(path.from).grown(rounding + 4.0 * path.tolerance);
        let rounded_up = |limit: f64| if limit < 0.0 { -1.0 } else { (limit as f32).next_up() };
        let (probe, limit) = (SweptBox::new(start.enclosing(), motion), rounded_up(path.limit));
        self.visit_ranked(sets, probe, filter, limit, |body| Some(rounded_up(visit(body))));
    }

    /// Visits the bodies of some sets that a filter accepts and that a path reaches by the time
    /// `limit`, roughly nearest first. `visit` may return a new limit, and the last is returned.
    #[inline]
    pub(super) fn visit_ranked(
        &self,
        sets: &[&'a BodySet],
        path: SweptBox,
        filter: &Filter<'_>,
        mut limit: f32,
        mut visit: impl FnMut(BodyRef<'a>) -> Option<f32>,
    ) -> f32 {
        let (isa, mask) = (self.isa, filter.layers());
        for &set in sets {
            let Some(lookup) = set.lookup(isa, mask) else { continue };
            lookup.visit_ranked(isa, path, mask, limit, &mut |row| {
                set.prefetch_with_user_data(row);
                let body = BodyRef { set, row: row as usize };
                if filter.accepts_body(body) {
                    limit = visit(body).unwrap_or(limit);
                }
                limit
            });
        }
        limit
    }
}
