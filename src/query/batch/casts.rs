//! Batched ray casts and shape casts.
//!
//! Groups of casts use stream traversal (`bvh/stream.rs`), which overlaps their cache misses.

use super::workspace::{EachOrAll, Workspaces, check_count, check_queries, groups};
use crate::bvh::{SweptBox, WALKS};
use crate::caller;
use crate::error::Error;
use crate::geometry::{Aabb, PlacedShape, Pose, Ray, Shape, Vec2, check_coordinate};
use crate::parallel;
use crate::parallel::Scatter;
use crate::profile::zone;
use crate::query::cast::{Caster, keep_earlier};
use crate::query::filter::Filter;
use crate::query::queries::Queries;
use crate::query::results::Hit;
use crate::simd::dispatch;
use crate::tiles::RAY_BLOCK;

/// With more tile layers than this, each ray looks up the ones that it passes.
const MOST_LAYERS_IN_TURN: usize = 8;
/// With fewer rays among tiles than this for each task, waking a thread costs more than it saves.
const RAYS_PER_TASK: usize = 1024;

impl Queries<'_> {
    pub fn cast_rays(
        &self,
        workspaces: &Workspaces,
        rays: &[Ray],
        filter: &Filter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        zone!("queries in batch");
        check_count(rays.len())?;
        if !dispatch!(self.isa, _simd => rays.iter().fold(true, |all, ray| all & ray.is_surely_valid()))
        {
            for (index, ray) in rays.iter().enumerate() {
                ray.check().map_err(|fault| Error::InvalidRay { index, fault })?;
            }
        }
        hits.resize(rays.len(), None);
        if let Some(each @ 1..) = rays.len().checked_div(self.tiles.held.len()) {
            self.tiles.in_mask(filter.layers()).for_each(|layer| layer.tiles.expect_queries(each));
        }
        if self.may_have_bodies_on(filter.layers()) || self.tiles.held.len() > MOST_LAYERS_IN_TURN {
            let caster = |at| Caster::Ray(rays[at]);
            self.cast_each(workspaces, (rays, |ray| ray.origin()), caster, filter, hits);
        } else {
            self.cast_at_tiles(rays, filter, hits);
        }
        Error::check_interrupt()
    }

    pub fn cast_shapes(
        &self,
        workspaces: &Workspaces,
        shapes: &[Shape],
        poses: &[Pose],
        motions: &[Vec2],
        filter: &Filter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        zone!("queries in batch");
        let shapes = EachOrAll::new("shapes", shapes, poses.len())?;
        Error::check_len("motions", motions.len(), poses.len())?;
        check_queries(poses.len(), |at| {
            shapes.get(at).check()?;
            poses[at].check()?;
            check_coordinate("motion x", motions[at].x)?;
            check_coordinate("motion y", motions[at].y)
        })?;
        hits.resize(poses.len(), None);
        let caster = |at| Caster::Shape(PlacedShape::new(shapes.get(at), poses[at]), motions[at]);
        self.cast_each(workspaces, (poses, |pose| pose.position), caster, filter, hits);
        Error::check_interrupt()
    }

    /// Rays that can meet no body need no sort, and are set up in vector code.
    fn cast_at_tiles(&self, rays: &[Ray], filter: &Filter<'_>, mut hits: &mut [Option<Hit>]) {
        let cast = |first: usize, hits: &mut [Option<Hit>], filter: &Filter<'_>| {
            let blocks = hits.chunks_mut(RAY_BLOCK).zip((first..).step_by(RAY_BLOCK));
            for (hits, first) in blocks.take_while(|_| !caller::should_stop()) {
                let rays = &rays[first..][..hits.len()];
                hits.iter_mut().for_each(|hit| *hit = None);
                for layer in self.tiles.in_mask(filter.layers()) {
                    layer.tiles.cast_rays_quickly(
                        self.isa,
                        rays,
                        filter.is_solid_only(),
                        |at, quick| {
                            if let Some(hit) = layer.settle(
                                quick,
                                &Caster::Ray(rays[at]),
                                &filter.for_query(first + at),
                            ) {
                                keep_earlier(&mut hits[at], hit);
                            }
                        },
                    );
                }
            }
        };
        if !filter.predicates.is_empty() {
            return cast(0, hits, filter);
        }
        let (count, rules) = (parallel::uneven_task_count(rays.len(), RAYS_PER_TASK), filter.rules);
        let shares = (0..count).map(|task| parallel::share(rays.len(), task, count));
        let jobs = shares.map(|share| (share.start, parallel::take(&mut hits, share.len())));
        parallel::for_each_job(jobs, |(first, hits)| {
            cast(first, hits, &Filter { rules, predicates: &[] })
        });
    }

    /// `start` gives the location by which each of the `inputs` is sorted.
    fn cast_each<'q, T: Sync>(
        &self,
        workspaces: &Workspaces,
        (inputs, start): (&[T], impl Fn(&T) -> Vec2),
        caster: impl Fn(usize) -> Caster<'q> + Sync,
        filter: &Filter<'_>,
        hits: &mut [Option<Hit>],
    ) {
        let places = |at| Aabb::new(start(&inputs[at]), start(&inputs[at]));
        let hits = Scatter::new(hits);
        workspaces.with_workspace(|workspace| {
            workspace.run(self, inputs.len(), Some(places), filter, |task, run, filter| {
                let mut paths = [SweptBox::new(Aabb::default(), Vec2::X); WALKS];
                let (mut limits, mut firsts) = ([0.0; WALKS], [None; WALKS]);
                let mut casters = [Caster::Ray(Ray::new(Vec2::ZERO, Vec2::X)); WALKS];
                for group in groups(run, WALKS, inputs) {
                    let query = |walk: usize| group[walk][1] as usize;
                    // This loop does nothing else, so that its cache misses overlap.
                    for (walk, copy) in casters.iter_mut().enumerate().take(group.len()) {
                        *copy = caster(query(walk));
                    }
                    for (walk, caster) in casters.iter().enumerate().take(group.len()) {
                        (paths[walk], limits[walk], firsts[walk]) =
                            (caster.path(), caster.end(), None);
                        hits.prefetch_all(query(walk)..query(walk) + 1);
                    }
                    let walks = (&paths[..group.len()], &mut limits);
                    self.walk_together(&mut task.stream, walks, filter.layers(), |walk, body| {
                        let (caster, first) = (&casters[walk], &mut firsts[walk]);
                        if filter.for_query(query(walk)).accepts_body(body)
                            && let Some(hit) = caster.hit(body)
                        {
                            keep_earlier(first, hit);
                        }
                        caster.limit(first)
                    });
                    for (walk, first) in firsts.iter_mut().enumerate().take(group.len()) {
                        let query = query(walk);
                        if !self.tiles.held.is_empty() {
                            self.keep_earlier_tile(&casters[walk], &filter.for_query(query), first);
                        }
                        // SAFETY: each query is in the run of exactly one task.
                        unsafe { hits.write(query, *first) };
                    }
                }
            });
        });
    }
}
