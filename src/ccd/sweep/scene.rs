//! What a sweep reads, and the exact casts of one fast body.

use super::curved;
use super::moving_box::MovingBox;
use crate::bodies::{BodyRef, BodyStore, TileLayers};
use crate::ccd::impact::{BodyImpact, at_start, motion, start};
use crate::ccd::paths::TracedPaths;
use crate::geometry::Aabb;
use crate::geometry::basic_overlap::Disc;
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Vec2};
use crate::query::{Caster, Filter, Hit, Target};
use crate::simd::Isa;
use crate::tiles::AREA_BLOCK;

#[derive(Clone, Copy)]
pub(crate) struct SweepScene<'a> {
    pub isa: Isa,
    pub pair_limit: usize,
    pub store: &'a BodyStore,
    pub paths: &'a TracedPaths,
    pub tiles: &'a TileLayers,
}

impl SweepScene<'_> {
    /// Where a fast body first meets another.
    #[inline]
    pub(super) fn impact(&self, fast: BodyRef, other: BodyRef) -> Option<BodyImpact> {
        let paths = self.paths;
        if paths.curved(fast).is_some() || paths.curved(other).is_some() {
            return curved::body_impact(paths.swept(fast), paths.swept(other));
        }
        if motion(fast) == motion(other) {
            return None;
        }
        let disc = |body: BodyRef| Disc { center: start(body), radius: body.set.radii[body.row] };
        if (disc(fast).radius > 0.0)
            & (disc(other).radius > 0.0)
            & (other.set.counts.partly_solid == 0)
        {
            let hit = disc(fast).cast(motion(fast), disc(other), motion(other))?;
            return Some(BodyImpact::new(fast, Hit::on_body(other, hit)));
        }
        let (own, target) = (at_start(fast), at_start(other));
        let impact = own.cast_on_sides(motion(fast), target, motion(other), other.solid_sides())?;
        Some(BodyImpact::new(fast, Hit::on_body(other, impact)))
    }

    /// A bit for each of a block of bodies whose path may come near a tile.
    #[inline]
    pub(super) fn tiles_near<'b>(&self, bodies: impl ExactSizeIterator<Item = BodyRef<'b>>) -> u64 {
        /// With more layers than this, each body looks up the ones that it passes.
        const MOST_LAYERS_IN_TURN: usize = 4;
        let (set, len, layers) = (&self.store.moving, bodies.len(), &self.tiles.held);
        if layers.is_empty() || layers.len() > MOST_LAYERS_IN_TURN || !self.paths.are_straight() {
            return if layers.is_empty() { 0 } else { u64::MAX };
        }
        let [xs, ys, start_xs, start_ys] = [&set.xs, &set.ys, &set.start_xs, &set.start_ys]
            .map(|column| &column.flat()[..set.len()]);
        let (local_bounds, mut edges) =
            (&set.local_bounds.flat()[..set.len()], [[0.0; AREA_BLOCK]; 4]);
        for (at, BodyRef { row, .. }) in (0..AREA_BLOCK).zip(bodies) {
            let Aabb { min, max } = local_bounds[row].local();
            (edges[0][at], edges[1][at]) =
                (xs[row].least(start_xs[row]) + min.x, ys[row].least(start_ys[row]) + min.y);
            (edges[2][at], edges[3][at]) =
                (xs[row].most(start_xs[row]) + max.x, ys[row].most(start_ys[row]) + max.y);
        }
        layers
            .iter()
            .fold(0, |near, held| near | held.tiles.areas_near_tiles(self.isa, &edges, len))
    }

    /// Adds the impacts on the first solid tile and the first passable one of each layer. Those after
    /// the time `limit` may be left out.
    pub(super) fn add_tile_impacts(
        &self,
        fast: BodyRef,
        limit: f32,
        impacts: &mut Vec<BodyImpact>,
    ) {
        let Self { isa, paths, tiles, .. } = *self;
        let (local_bounds, from) = (paths.swept_local_bounds(fast), DVec2::from(start(fast)));
        let area = || {
            MovingBox::new(local_bounds, [start(fast), fast.position()], Vec2::ZERO)
                .whole()
                .bounds(Vec2::ZERO)
        };
        // The motion of a straight cast is rounded, and so may end a little off the body's position.
        let rounding = DVec2::from(motion(fast)).extent() * f64::from(f32::EPSILON);
        let local_bounds = DAabb::from(local_bounds.local()).grown(rounding);
        tiles.for_each_near(isa, area, fast.set.layer_filters[fast.row].mask, |held| {
            // A cheap traversal with no exact tests shows that most bodies are near no tile, and need
            // neither cast.
            let is_near = held.tiles.has_tiles_along(
                local_bounds,
                from,
                DVec2::from(motion(fast)) * f64::from(limit),
            );
            if is_near == [false; 2] {
                return;
            }
            let caster = Caster::Shape(at_start(fast), motion(fast));
            let passable = |target: Target| target.tile().is_some_and(|tile| tile.passable);
            let passable = [&passable as _];
            let filters = [Filter::ALL.solid_only(), Filter::accepting(&passable)];
            for (filter, _) in filters.into_iter().zip(is_near).filter(|&(_, is_near)| is_near) {
                impacts.extend(match paths.curved(fast) {
                    Some(path) => curved::tile_impact(path, held, &filter),
                    None => held.first_hit(&caster, &filter).map(|hit| BodyImpact::new(fast, hit)),
                });
            }
        });
    }
}
