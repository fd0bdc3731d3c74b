//! What lies along a ray, or in the way of a moving shape.

use smallvec::SmallVec;

use super::{Hit, Matches, QueryFilter};
use crate::error::Error;
use crate::geometry::{Aabb, PlacedShape, Pose, Ray, Shape, ShapeHit, Side, Sides, Vec2};
use crate::parallel;
use crate::profile::zone;
use crate::world::World;
use crate::world::tree::Path;
use crate::world::view::BodyRef;

/// With fewer rays than this for each task, waking a thread costs more than it saves.
const LEAST_RAYS_PER_TASK: usize = 256;

/// A checked ray, or a checked shape with its motion.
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

    /// Its way through the index, and where that ends.
    #[inline]
    fn path(self) -> (Path, f32) {
        match self {
            Self::Ray(ray) => {
                (Path::new(Aabb::new(ray.origin(), ray.origin()), ray.direction()), ray.max_t())
            }
            Self::Shape(shape, motion) => (Path::new(shape.bounds(), motion), 1.0),
        }
    }

    /// If not, the cast is a test for overlap.
    fn moves(self) -> bool {
        match self {
            Self::Ray(ray) => ray.direction() != Vec2::ZERO && ray.max_t() > 0.0,
            Self::Shape(_, motion) => motion != Vec2::ZERO,
        }
    }

    #[inline]
    fn hit(self, body: BodyRef) -> Option<Hit> {
        let hit = match self {
            Self::Ray(ray) => body.with_placed(|placed| placed.cast_ray_unchecked(ray)),
            Self::Shape(shape, motion) => shape.cast_unchecked(motion, body.placed()),
        }?;
        (stops_cast(body, &hit) || !self.moves()).then(|| Hit::on_body(body, hit))
    }
}

/// A body that is solid on some sides only is hit on those alone, and never from inside.
#[inline]
pub(in crate::world) fn stops_cast(body: BodyRef, hit: &ShapeHit) -> bool {
    let sides = body.solid_sides();
    sides == Sides::ALL || (!hit.started_inside && sides.contains(Side::facing(hit.normal)))
}

/// Casts. One that starts inside something hits it at zero and says so. One that starts in contact
/// is stopped only if it heads inward, and grazing is a miss. Of hits at the same time, the least
/// [`Target`](crate::Target) comes first. A value that breaks the rules of geometry gives
/// [`Error::InvalidArgument`].
impl World {
    /// The first thing that a ray hits.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_ray(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        Ok(self.first_hit(Caster::ray(ray)?, &filter))
    }

    /// Everything that a ray hits, earliest first: each body once, and tiles as
    /// [`TileLayer::cast_ray_all`](crate::TileLayer::cast_ray_all) lists them.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_ray_all(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Matches<Hit>, Error> {
        let mut hits = SmallVec::new();
        self.visit_hits(Caster::ray(ray)?, &filter, |hit| {
            hits.push(hit);
            ray.max_t()
        });
        for held in self.tiles.in_mask(filter.layers()) {
            hits.extend(held.all_hits(ray, &filter));
        }
        hits.sort_unstable_by(Hit::order);
        Ok(Matches::new(hits))
    }

    /// The first hit of each ray, in place of what `hits` held. The rays are shared among threads,
    /// unless the filter has a predicate.
    ///
    /// # Errors
    /// [`Error::InvalidRay`] names the first bad ray, and `hits` stays as it was.
    pub fn cast_rays(
        &self,
        rays: &[Ray],
        filter: QueryFilter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        zone!("queries in batch");
        for (index, ray) in rays.iter().enumerate() {
            ray.check().map_err(|fault| Error::InvalidRay { index, fault })?;
        }
        hits.resize(rays.len(), None);
        let cast = |rays: &[Ray], hits: &mut [Option<Hit>], filter: &QueryFilter| {
            for (&ray, hit) in rays.iter().zip(hits) {
                *hit = self.first_hit(Caster::Ray(ray), filter);
            }
        };
        let tasks = parallel::task_count(rays.len(), LEAST_RAYS_PER_TASK);
        if tasks == 1 || filter.predicate.is_some() {
            cast(rays, hits, &filter);
            return Ok(());
        }
        // Rays differ widely in cost, so there are more shares than threads.
        let (rules, size) = (filter.rules, LEAST_RAYS_PER_TASK.max(rays.len() / (tasks * 8)));
        let mut shares: Vec<_> = rays.chunks(size).zip(hits.chunks_mut(size)).collect();
        parallel::for_each(&mut shares, |_, (rays, hits)| {
            cast(rays, hits, &QueryFilter { rules, predicate: None });
        });
        Ok(())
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
        let (shape, motion) = (shape.at(pose)?, motion.into());
        motion.check().map_err(Error::argument("motion"))?;
        Ok(self.first_hit(Caster::Shape(shape, motion), &filter))
    }

    fn first_hit(&self, caster: Caster, filter: &QueryFilter<'_>) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.visit_hits(caster, filter, |hit| keep_earlier(&mut first, hit));
        for held in self.tiles.in_mask(filter.layers()) {
            // What was hit already wins ties, so a ray need not walk the tiles beyond it.
            let caster = match (caster, first) {
                (_, Some(Hit { t: 0.0, .. })) => break,
                (Caster::Ray(ray), Some(hit)) => Caster::Ray(ray.with_max_t(hit.t)),
                _ => caster,
            };
            if let Some(hit) = held.first_hit(caster, filter) {
                keep_earlier(&mut first, hit);
            }
        }
        first
    }

    /// Visits hits on bodies. `visit` returns the latest time still of interest.
    #[inline]
    fn visit_hits(
        &self,
        caster: Caster,
        filter: &QueryFilter<'_>,
        mut visit: impl FnMut(Hit) -> f32,
    ) {
        let (path, mut limit) = caster.path();
        for set in self.store.sets() {
            let Some(lookup) = set.lookup(self.detector.isa()) else { continue };
            lookup.visit_ranked(self.detector.isa(), path, filter.layers(), limit, &mut |row| {
                set.prefetch(&[row]);
                let body = BodyRef { set, row: row as usize };
                if let Some(hit) = filter.accepts_body(body).then(|| caster.hit(body)).flatten() {
                    limit = visit(hit);
                }
                limit
            });
        }
    }
}

/// Returns the time of the hit that is kept.
#[inline]
fn keep_earlier(first: &mut Option<Hit>, hit: Hit) -> f32 {
    match first {
        Some(earlier) if earlier.order(&hit).is_le() => earlier.t,
        _ => first.insert(hit).t,
    }
}
