//! Ray casts and linear shape casts.
//!
//! The BVH is traversed nearest child first, and in a first-hit cast each hit shortens the cast,
//! which prunes the nodes beyond it.

use smallvec::SmallVec;

use super::filter::Filter;
use super::queries::Queries;
use super::results::{Hit, Matches};
use crate::bodies::{BodyRef, WorldTileLayer};
use crate::bvh::SweptBox;
use crate::error::Error;
use crate::geometry::basic_overlap::Disc;
use crate::geometry::{Aabb, PlacedShape, Pose, Ray, Shape, Sides, Vec2};
use crate::sort::ShortSort;

/// A validated ray, or a validated shape with its motion.
#[derive(Clone, Copy)]
pub(crate) enum Caster<'a> {
    Ray(Ray),
    Shape(PlacedShape<'a>, Vec2),
}

impl Caster<'_> {
    fn ray(ray: Ray) -> Result<Self, Error> {
        ray.check().map_err(Error::argument("ray"))?;
        Ok(Self::Ray(ray))
    }

    /// The swept box that stands for this cast in BVH traversal.
    #[inline]
    pub(crate) fn path(&self) -> SweptBox {
        match *self {
            Self::Ray(ray) => SweptBox::new(Aabb::new(ray.origin(), ray.origin()), ray.direction()),
            Self::Shape(shape, motion) => SweptBox::new(shape.bounds(), motion),
        }
    }

    /// The time at which it stops.
    #[inline]
    pub(super) fn end(&self) -> f32 {
        match self {
            Self::Ray(ray) => ray.max_t(),
            Self::Shape(..) => 1.0,
        }
    }

    /// The latest time that is of interest, given the first hit so far.
    #[inline]
    pub(super) fn limit(&self, first: &Option<Hit>) -> f32 {
        first.as_ref().map_or(self.end(), |hit| hit.t)
    }

    #[inline(always)]
    pub(crate) fn hit(&self, body: BodyRef) -> Option<Hit> {
        let sides = body.solid_sides();
        let hit = match *self {
            Self::Ray(ray) => match body.set.radii[body.row] {
                radius if radius > 0.0 && sides == Sides::ALL => {
                    Disc { center: body.position(), radius }.cast_ray(ray)
                }
                _ => body.placed().cast_ray_on_sides(ray, sides),
            },
            Self::Shape(shape, by) => shape.cast_on_sides(by, body.placed(), Vec2::ZERO, sides),
        };
        hit.map(|hit| Hit::on_body(body, hit))
    }
}

impl Queries<'_> {
    pub fn cast_ray(&self, ray: Ray, filter: &Filter<'_>) -> Result<Option<Hit>, Error> {
        Ok(self.first_hit(Caster::ray(ray)?, filter))
    }

    pub fn cast_ray_all(&self, ray: Ray, filter: &Filter<'_>) -> Result<Matches<Hit>, Error> {
        let mut hits = SmallVec::new();
        self.visit_hits(Caster::ray(ray)?, filter, |hit| {
            hits.push(hit);
            ray.max_t()
        });
        let path = || Caster::Ray(ray).path();
        self.tiles.visit_along(self.isa, path, filter.layers(), ray.max_t(), |layer| {
            hits.extend(layer.all_hits(ray, filter));
            ray.max_t()
        });
        hits.sort_short_by(Hit::cast_order);
        Ok(Matches::new(hits))
    }

    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        motion: Vec2,
        filter: &Filter<'_>,
    ) -> Result<Option<Hit>, Error> {
        let (shape, motion) = (shape.at(pose)?, motion);
        motion.check().map_err(Error::argument("motion"))?;
        Ok(self.first_hit(Caster::Shape(shape, motion), filter))
    }

    pub(super) fn first_hit(&self, caster: Caster, filter: &Filter<'_>) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.visit_hits(caster, filter, |hit| keep_earlier(&mut first, hit));
        if !self.tiles.held.is_empty() {
            self.keep_earlier_tile(&caster, filter, &mut first);
        }
        first
    }

    /// Replaces a hit with the first on a tile, if that is earlier.
    #[inline]
    pub(super) fn keep_earlier_tile(
        &self,
        caster: &Caster,
        filter: &Filter<'_>,
        first: &mut Option<Hit>,
    ) {
        let (isa, limit) = (self.isa, caster.limit(first));
        let visit = |layer: &WorldTileLayer| {
            // Shorten a ray to the best hit so far, provided that hit would win a tie with this
            // layer's tiles.
            let wins_ties = |hit: &&Hit| hit.target.tile().is_none_or(|tile| tile.layer < layer.id);
            let shortened;
            let cast = match (caster, first.as_ref().filter(wins_ties)) {
                (_, Some(Hit { started_inside: true, .. })) => return 0.0,
                // Never shorten it to zero: a zero-length ray also reports the one-way tiles that
                // it starts in.
                (Caster::Ray(ray), Some(hit)) if hit.t > 0.0 => {
                    shortened = Caster::Ray(ray.with_max_t(hit.t));
                    &shortened
                }
                _ => caster,
            };
            if let Some(hit) = layer.first_hit(cast, filter) {
                keep_earlier(first, hit);
            }
            caster.limit(first)
        };
        self.tiles.visit_along(isa, || caster.path(), filter.layers(), limit, visit);
    }

    /// Visits hits on bodies. `visit` returns the latest time still of interest.
    #[inline]
    fn visit_hits(&self, caster: Caster, filter: &Filter<'_>, mut visit: impl FnMut(Hit) -> f32) {
        let visit = |body| caster.hit(body).map(&mut visit);
        self.visit_ranked(&self.store.sets(), caster.path(), filter, caster.end(), visit);
    }
}

/// Keeps whichever of `first` and `hit` comes earlier, and returns its time.
#[inline]
pub(super) fn keep_earlier(first: &mut Option<Hit>, hit: Hit) -> f32 {
    match first {
        Some(earlier) if earlier.cast_order(&hit).is_le() => earlier.t,
        _ => first.insert(hit).t,
    }
}
