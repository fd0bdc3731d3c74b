//! Continuous collision detection (CCD) for fast bodies, over their paths since the last update.
//!
//! Each fast body is cast against an index of the others (`casts`). Where too many bodies move far
//! for any index to hold, `search` pairs their swept boxes instead. Each candidate then gets an exact
//! cast for its time of impact (`scene`). `curved` handles paths with corners or rotation.

mod casts;
mod curved;
mod discs;
mod moving_box;
mod occupancy;
mod scene;
mod search;
mod targets;

use self::casts::Casts;
pub(crate) use self::scene::SweepScene;
use self::search::{SweepCandidate, SweepEntry, SweepSearch};
use super::impact::{BodyImpact, motion, start};
use super::paths::TracedPaths;
use crate::bodies::BodyCells;
use crate::bodies::{BodyStore, Buckets, FIXED, Flags, NO_BODY, PairTable};
use crate::broad::Budget;
use crate::broad::curve::{SpatialOrder, unsorted};
use crate::broad::layers::LayerFilter;
use crate::broad::sort::Keyed;
use crate::bvh::{BvhEntry, SweptBox};
use crate::error::Error;
use crate::geometry::Vec2;
use crate::parallel;
use crate::profile::zone;
use crate::query::Hit;
use crate::scratch::keep_headroom;
use crate::simd::{Isa, prefetch};
use crate::sort::ShortSort;

/// With fewer casts or BVH traversals than this for each task, waking a thread costs more than it
/// saves.
const CASTS_PER_TASK: usize = 512;
/// With fewer fixed bodies than this, their BVH stays in the cache, so sorting the queries gains
/// nothing.
const LEAST_FIXED_TO_SORT_FOR: usize = 8192;
/// Bodies are prefetched this many casts ahead.
const FETCH_AHEAD: usize = 12;

/// The buffers for sweeping.
#[derive(Default)]
pub(crate) struct Sweeper {
    /// The rows of the fast bodies.
    fast: Vec<u32>,
    /// The first entry of each fast body that looks for fixed bodies or tiles.
    static_queries: Vec<u32>,
    casts: Casts,
    search: SweepSearch,
    among_unfixed: Vec<SweepCandidate>,
    /// The buffers for sorting `static_queries` along a space-filling curve.
    curve: (Vec<BvhEntry>, Vec<Keyed>, SpatialOrder),
    table: PairTable<SweepCandidate>,
    parts: Vec<Vec<BodyImpact>>,
}

impl Sweeper {
    pub fn sweep(
        &mut self,
        scene: SweepScene<'_>,
        cells: &mut BodyCells,
        impacts: &mut Vec<BodyImpact>,
    ) -> Result<(), Error> {
        impacts.clear();
        let SweepScene { isa, pair_limit: limit, store, paths, tiles } = scene;
        let set = &store.moving;
        self.fast.clear();
        if set.counts.fast > 0 {
            self.fast.reserve(set.counts.fast);
            set.list_rows(Flags::FAST, true, &mut self.fast);
            if set.counts.off_default_layer > 0 {
                self.fast.retain(|&row| set.layer_filters[row as usize] != LayerFilter::NONE);
            }
            keep_headroom(&mut self.fast);
        }
        if self.fast.is_empty() {
            return Ok(());
        }
        zone!("fast bodies");
        if let Some(outcome) = self.casts.run(scene, cells, &self.fast, impacts) {
            return outcome;
        }
        self.search.run(isa, set, paths, &self.fast, limit, &mut self.among_unfixed)?;
        self.list_candidates(isa, store, paths, !tiles.held.is_empty(), limit)?;

        zone!("casts");
        let entries = &self.search.entries[..];
        let lists = (&mut *impacts, &mut self.parts);
        let later = self.table.visit(isa, CASTS_PER_TASK, lists, |impacts, bucket| {
            let (candidates, mut first) = (&*bucket.pairs, impacts.len());
            for (at, &SweepCandidate { slot, fast, other }) in candidates.iter().enumerate() {
                if let Some(coming) = candidates.get(at + FETCH_AHEAD) {
                    coming.prefetch(store, entries);
                }
                let fast = &entries[fast as usize];
                match entries.get(other as usize) {
                    Some(other) if fast.is_plain_circle() & other.is_plain_circle() => {
                        add_circle_impact(fast, other, impacts)
                    }
                    Some(other) => {
                        impacts.extend(scene.impact(store.get(fast.row), store.get(other.row)))
                    }
                    None if other == NO_BODY => {
                        scene.add_tile_impacts(store.get(fast.row), 1.0, impacts)
                    }
                    None => impacts.extend(scene.impact(store.get(fast.row), store.get(other))),
                }
                if candidates.get(at + 1).is_none_or(|next| next.slot != slot) {
                    impacts[first..].sort_short_by(|a, b| a.hit.order(&b.hit));
                    first = impacts.len();
                }
            }
        });
        later.iter_mut().for_each(|part| parallel::append(impacts, part));
        Ok(())
    }

    /// Fills the table with the candidates among unfixed bodies, fixed ones and tiles.
    fn list_candidates(
        &mut self,
        isa: Isa,
        store: &BodyStore,
        paths: &TracedPaths,
        has_tiles: bool,
        limit: usize,
    ) -> Result<(), Error> {
        let (tree, entries) = (store.fixed().tree(isa), &self.search.entries);
        self.static_queries.clear();
        if tree.is_some() || has_tiles {
            let firsts = (0..).zip(&entries[..self.search.first_slow]).filter(|(_, entry)| {
                entry.piece.is_first()
                    && (entry.piece.moving_box.motion != Vec2::ZERO || entry.piece.is_curved)
            });
            self.static_queries.extend(firsts.map(|(at, _)| at));
            keep_headroom(&mut self.static_queries);
        }
        if store.fixed().len() >= LEAST_FIXED_TO_SORT_FOR && !self.static_queries.is_empty() {
            // Nearby bodies visit the same BVH nodes, so run their queries one after another while
            // those nodes are in the cache.
            let (boxes, order, curve) = &mut self.curve;
            let entry = |&id: &u32| BvhEntry {
                id,
                ..store.moving.entry(entries[id as usize].row as usize)
            };
            boxes.clear();
            boxes.extend(self.static_queries.iter().map(entry));
            keep_headroom(boxes);
            let order = unsorted(order, boxes.len());
            curve.sort(isa, order, |at| boxes[at].bounds);
            self.static_queries
                .iter_mut()
                .zip(order)
                .for_each(|(id, [_, at])| *id = boxes[*at as usize].id);
        }
        let (listed, static_queries) = (&self.among_unfixed, &self.static_queries);
        let fixed_layers = store.fixed().counts.layers.into();
        let budget = Budget::of_pairs((limit - listed.len()) as u64);
        let tasks = parallel::task_count(listed.len() / 16 + static_queries.len(), CASTS_PER_TASK);
        self.table.fill(store, tasks, |task, buckets: &mut Buckets<SweepCandidate>| {
            listed[parallel::share(listed.len(), task, tasks)]
                .iter()
                .for_each(|&pair| buckets.push(pair));
            for &fast in &static_queries[parallel::share(static_queries.len(), task, tasks)] {
                let body = store.get(entries[fast as usize].row);
                let (slot, layer_filter, mut found) =
                    (entries[fast as usize].handle.slot, body.set.layer_filters[body.row], 0);
                if has_tiles {
                    buckets.push(SweepCandidate { slot, fast, other: NO_BODY });
                }
                let Some(tree) = tree.filter(|_| layer_filter.mask.intersects(fixed_layers)) else {
                    continue;
                };
                let path = SweptBox::new(
                    paths.swept_local_bounds(body).bounds_at(start(body)),
                    motion(body),
                );
                tree.visit_ranked(isa, path, layer_filter.mask, 1.0, &mut |row| {
                    if layer_filter.meets(store.fixed().layer_filters[row as usize]) {
                        buckets.push(SweepCandidate { slot, fast, other: row | FIXED });
                        found += 1;
                    }
                    1.0
                });
                if found > 0 && !budget.spend(found) {
                    return;
                }
            }
        });
        if budget.is_exceeded() { Err(Error::gave_up(limit)) } else { Ok(()) }
    }
}

impl SweepCandidate {
    /// Prefetches what its cast reads.
    #[inline(always)]
    fn prefetch(&self, store: &BodyStore, entries: &[SweepEntry]) {
        prefetch(entries, self.fast as usize);
        if self.other & FIXED == 0 {
            prefetch(entries, self.other as usize);
        } else if self.other != NO_BODY {
            store.fixed().prefetch_with_user_data(self.other & !FIXED);
        }
    }
}

impl SweepEntry {
    #[inline(always)]
    fn is_plain_circle(&self) -> bool {
        (self.circle.radius > 0.0) & !self.piece.is_curved
    }
}

/// The same result as [`SweepScene::impact`] for two circles, computed from the entries without reading the
/// bodies.
#[inline(always)]
fn add_circle_impact(fast: &SweepEntry, other: &SweepEntry, impacts: &mut Vec<BodyImpact>) {
    let motion = fast.piece.moving_box.motion;
    if let Some(hit) = fast.circle.cast(motion, other.circle, other.piece.moving_box.motion) {
        impacts.push(BodyImpact {
            body: fast.handle,
            user_data: fast.user_data,
            position: fast.circle.center + motion * hit.t,
            hit: Hit::new(other.handle, other.user_data, hit),
            stopped: false,
        });
    }
}
