//! Batches of rays and of shape casts.

use super::{EachOrAll, Task, check_count, check_len, check_queries};
use crate::broad::sort::Keyed;
use crate::error::Error;
use crate::geometry::{Aabb, PlacedShape, Pose, Ray, Shape, Vec2, check_coordinate};
use crate::parallel::Scatter;
use crate::profile::zone;
use crate::world::World;
use crate::world::query::cast::keep_earlier;
use crate::world::query::{Caster, Hit, QueryFilter};
use crate::world::tree::WALKS;

/// Batches of casts. Each replaces what `hits` held with what the single casts give, and runs in
/// parallel unless the filter has a plain [`predicate`](QueryFilter::predicate). After an error,
/// `hits` is as it was.
impl World {
    /// The first hit of each ray, as [`cast_ray`](Self::cast_ray) gives it.
    ///
    /// # Errors
    /// [`Error::InvalidRay`] names the first bad ray.
    pub fn cast_rays(
        &self,
        rays: &[Ray],
        filter: QueryFilter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        zone!("queries in batch");
        check_count(rays.len())?;
        for (index, ray) in rays.iter().enumerate() {
            ray.check().map_err(|fault| Error::InvalidRay { index, fault })?;
        }
        hits.resize(rays.len(), None);
        self.cast_each(|at| rays[at].origin(), |at| Caster::Ray(rays[at]), &filter, hits);
        Ok(())
    }

    /// The first hit of a shape that makes each motion from its pose, as
    /// [`cast_shape`](Self::cast_shape) gives it. `shapes` has one for each pose, or one for all.
    ///
    /// # Errors
    /// If a slice has the wrong length. [`Error::InvalidQuery`] names the first bad cast.
    pub fn cast_shapes(
        &self,
        shapes: &[Shape],
        poses: &[Pose],
        motions: &[Vec2],
        filter: QueryFilter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        zone!("queries in batch");
        let shapes = EachOrAll::new("shapes", shapes, poses.len())?;
        check_len("motions", motions.len(), poses.len())?;
        check_queries(poses.len(), |at| {
            shapes.get(at).check()?;
            poses[at].check()?;
            check_coordinate("motion x", motions[at].x)?;
            check_coordinate("motion y", motions[at].y)
        })?;
        hits.resize(poses.len(), None);
        let caster = |at| Caster::Shape(PlacedShape::new(shapes.get(at), poses[at]), motions[at]);
        self.cast_each(|at| poses[at].position, caster, &filter, hits);
        Ok(())
    }

    fn cast_each<'a>(
        &self,
        start: impl Fn(usize) -> Vec2,
        caster: impl Fn(usize) -> Caster<'a> + Sync,
        filter: &QueryFilter<'_>,
        hits: &mut [Option<Hit>],
    ) {
        let places = (hits.len(), |at| Aabb::new(start(at), start(at)));
        let hits = Scatter::new(hits);
        self.scratch.batches.lend(|workspace| {
            workspace.run(self, places, filter, |task, run, filter| {
                for group in run.chunks(WALKS) {
                    let query = |walk: usize| group[walk.min(group.len() - 1)][1] as usize;
                    let casters = std::array::from_fn(|walk| caster(query(walk)));
                    let mut firsts = [None; WALKS];
                    self.cast_together(task, group, &casters, filter, (&mut firsts, hits));
                }
            });
        });
    }

    fn cast_together(
        &self,
        task: &mut Task,
        group: &[Keyed],
        casters: &[Caster; WALKS],
        filter: &QueryFilter<'_>,
        (firsts, hits): (&mut [Option<Hit>; WALKS], Scatter<Option<Hit>>),
    ) {
        let query = |walk: usize| group[walk][1] as usize;
        let (paths, mut limits) = (casters.map(Caster::path), casters.map(Caster::end));
        let probes = (&paths[..group.len()], &mut limits[..]);
        self.walk_together(&mut task.stream, probes, filter.layers(), |walk, body| {
            let (caster, first) = (casters[walk], &mut firsts[walk]);
            hits.prefetch_all(query(walk)..query(walk) + 1);
            if filter.for_query(query(walk)).accepts_body(body)
                && let Some(hit) = caster.hit(body)
            {
                keep_earlier(first, hit);
            }
            caster.limit(first)
        });
        for (walk, first) in firsts.iter_mut().enumerate().take(group.len()) {
            self.keep_earlier_tile(casters[walk], &filter.for_query(query(walk)), first);
            // SAFETY: each query is in the run of exactly one task.
            unsafe { hits.write(query(walk), *first) };
        }
    }
}
