//! Ray casts and linear shape casts.
//!
//! The BVH is traversed nearest child first, and in a first-hit cast each hit shortens the cast,
//! which prunes the nodes beyond it.

use smallvec::SmallVec;

use super::{Filter, Hit, Matches, QueryFilter};
use crate::error::Error;
use crate::geometry::basic_overlap::Disc;
use crate::geometry::{Aabb, PlacedShape, Pose, Ray, Shape, Sides, Vec2};
use crate::world::World;
use crate::world::bvh::SweptBox;
use crate::world::tile_layers::WorldTileLayer;
use crate::world::view::BodyRef;

/// A validated ray, or a validated shape with its motion.
#[derive(Clone, Copy)]
pub(in crate::world) enum Caster<'a> {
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
    pub(in crate::world) fn path(&self) -> SweptBox {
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
    pub(in crate::world) fn hit(&self, body: BodyRef) -> Option<Hit> {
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

/// Casts. One that starts inside something hits it at zero and says so. One that starts in contact
/// is stopped only if it heads inward, and grazing is a miss. Of hits at the same time, a start
/// inside comes first, and then the least [`Target`](crate::Target). A value that breaks the rules
/// of geometry gives [`Error::InvalidArgument`].
impl World {
    /// The first thing that a ray hits.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_ray(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        let filter = filter.checked()?;
        Ok(self.first_hit(Caster::ray(ray)?, &filter))
    }

    /// Everything that a ray hits, earliest first: each body once, and tiles as
    /// [`TileLayer::cast_ray_all`](crate::TileLayer::cast_ray_all) lists them.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_ray_all(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Matches<Hit>, Error> {
        let filter = filter.checked()?;
        let mut hits = SmallVec::new();
        self.visit_hits(Caster::ray(ray)?, &filter, |hit| {
            hits.push(hit);
            ray.max_t()
        });
        let path = || Caster::Ray(ray).path();
        self.tiles.visit_along(self.detector.isa(), path, filter.layers(), ray.max_t(), |layer| {
            hits.extend(layer.all_hits(ray, &filter));
            ray.max_t()
        });
        hits.sort_unstable_by(Hit::cast_order);
        Ok(Matches::new(hits))
    }

    /// The first thing that a shape hits as it moves by `motion` from a pose or a position,
    /// without turning. With no motion, this is a test for overlap.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        motion: impl Into<Vec2>,
        filter: QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        let filter = filter.checked()?;
        let (shape, motion) = (shape.at(pose)?, motion.into());
        motion.check().map_err(Error::argument("motion"))?;
        Ok(self.first_hit(Caster::Shape(shape, motion), &filter))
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
        let (isa, limit) = (self.detector.isa(), caster.limit(first));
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
