//! Sweeping each fast body on its own, against the index that the step already has.
//!
//! Candidates are taken in order along the path, so a body that stops at solids looks no farther than
//! its first.

use super::discs::BlockCandidates;
use super::scene::SweepScene;
use super::targets::{TargetIndex, Targets};
use crate::bodies::{BodyCells, BodyRef, BodySet, Flags, grown};
use crate::broad::Budget;
use crate::bvh::{RANK_TOLERANCE, SweptBox};
use crate::ccd::impact::{BodyImpact, motion, start};
use crate::error::Error;
use crate::geometry::Vec2;
use crate::geometry::real::Real;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::keep_headroom;
use crate::sort::ShortSort;
use crate::tiles::AREA_BLOCK;

/// With fewer bodies than this for each task, waking a thread costs more than it saves.
const BODIES_PER_TASK: usize = 512;

#[derive(Default)]
pub(super) struct Casts {
    targets: Targets,
    /// Each fast body's slot, above its row.
    order: Vec<u64>,
    tasks: Vec<Task>,
}

#[derive(Default)]
struct Task {
    /// For each grid, and then for the strays.
    candidates: Vec<BlockCandidates>,
    impacts: Vec<BodyImpact>,
}

/// The sweep of one body.
struct Cast<'a> {
    scene: &'a SweepScene<'a>,
    body: BodyRef<'a>,
    /// It surely stops by this time.
    limit: f32,
    impacts: &'a mut Vec<BodyImpact>,
    candidates: &'a mut u64,
}

impl Casts {
    /// Fills `impacts` in order of body and then of time, or does nothing if too many bodies have
    /// moved far.
    pub fn run(
        &mut self,
        scene: SweepScene<'_>,
        cells: &mut BodyCells,
        fast: &[u32],
        impacts: &mut Vec<BodyImpact>,
    ) -> Option<Result<(), Error>> {
        let (index, set) = (self.targets.prepare(&scene, cells, fast)?, &scene.store.moving);
        zone!("casts");
        self.order.clear();
        self.order.extend(
            fast.iter()
                .map(|&row| u64::from(set.handles[row as usize].slot) << 32 | u64::from(row)),
        );
        self.order.sort_unstable();
        keep_headroom(&mut self.order);
        let budget = Budget::of_pairs(scene.pair_limit as u64);
        let count = parallel::uneven_task_count(fast.len(), BODIES_PER_TASK);
        let tasks = parallel::states(&mut self.tasks, count);
        std::mem::swap(impacts, &mut tasks[0].impacts);
        parallel::for_each(tasks, |task, Task { candidates: sources, impacts }| {
            impacts.clear();
            for keys in self.order[parallel::share(fast.len(), task, count)].chunks(AREA_BLOCK) {
                let mut candidates = 0;
                let body = |key: u64| BodyRef { set, row: key as u32 as usize };
                let near_tiles = scene.tiles_near(keys.iter().map(|&key| body(key)));
                let sources = parallel::states(sources, self.targets.grids.len() + 1);
                self.targets.rank(
                    &scene,
                    &cells.groups,
                    keys.iter().map(|&key| body(key)),
                    sources,
                );
                for (at, &key) in keys.iter().enumerate() {
                    let mut cast = Cast {
                        scene: &scene,
                        body: body(key),
                        limit: 1.0,
                        impacts,
                        candidates: &mut candidates,
                    };
                    let first = cast.impacts.len();
                    if index == TargetIndex::Bvh {
                        cast.cast_through(set, self.targets.margin, &self.targets.stray_rows);
                    }
                    sources.iter_mut().for_each(|source| cast.take(source, at));
                    cast.cast_at_walls(near_tiles >> at & 1 == 1);
                    if impacts.len() > first + 1 {
                        impacts[first..].sort_short_by(|a, b| a.hit.order(&b.hit));
                    }
                }
                if !budget.spend(candidates) {
                    break;
                }
            }
            keep_headroom(impacts);
        });
        std::mem::swap(impacts, &mut tasks[0].impacts);
        tasks[1..].iter_mut().for_each(|task| impacts.append(&mut task.impacts));
        Some(if budget.is_exceeded() { Err(Error::gave_up(scene.pair_limit)) } else { Ok(()) })
    }
}

impl Cast<'_> {
    #[inline(always)]
    fn take(&mut self, candidates: &mut BlockCandidates, at: usize) {
        let Some(own) = candidates.ranges.get_mut(at) else { return };
        while let Some(row) = candidates.ranked.pop(own, self.limit * RANK_TOLERANCE) {
            self.meet(BodyRef { set: self.body.set, row });
        }
    }

    #[inline(always)]
    fn cast_at_walls(&mut self, is_near_tiles: bool) {
        let (scene, body) = (self.scene, self.body);
        let is_near_fixed = body.set.layer_filters[body.row]
            .mask
            .intersects(scene.store.fixed().counts.layers.into());
        if (is_near_fixed || is_near_tiles)
            && (motion(body) != Vec2::ZERO || scene.paths.curved(body).is_some())
        {
            self.cast_through(scene.store.fixed(), 0.0, &[]);
            if is_near_tiles {
                scene.add_tile_impacts(body, self.limit, self.impacts);
            }
        }
    }

    /// Casts against the BVH of a set whose bodies, but for the strays, stay within a margin of it.
    #[inline(always)]
    fn cast_through(&mut self, set: &BodySet, margin: f32, strays: &[u32]) {
        let (body, isa) = (self.body, self.scene.isa);
        let mask = body.set.layer_filters[body.row].mask;
        let Some(lookup) = set.lookup(isa, mask) else { return };
        let bounds = self.scene.paths.swept_local_bounds(body).bounds_at(start(body));
        let path = SweptBox::new(grown(bounds, margin * RANK_TOLERANCE), motion(body));
        lookup.visit_ranked(isa, path, mask, self.limit, &mut |row| {
            if strays.binary_search(&row).is_err() {
                self.meet(BodyRef { set, row: row as usize });
            }
            self.limit
        });
    }

    fn meet(&mut self, other: BodyRef) {
        let body = self.body;
        if other.id() == body.id()
            || !body.set.layer_filters[body.row].meets(other.set.layer_filters[other.row])
        {
            return;
        }
        let Some(impact) = self.scene.impact(body, other) else { return };
        *self.candidates += 1;
        // Another body that stops may do so before it gets here.
        let flags = other.set.flags[other.row];
        let may_be_gone = flags.any(Flags::STOPS_AT_SOLIDS) && !other.is_fixed();
        if body.set.flags[body.row].any(Flags::STOPS_AT_SOLIDS)
            && !flags.any(Flags::SENSOR)
            && !may_be_gone
        {
            self.limit = impact.hit.t.least(self.limit);
        }
        self.impacts.push(impact);
    }
}
