//! The discrete collision pipeline of one update.
//!
//! `entries` builds the broad phase's input from the body columns, `candidates` collects its pairs,
//! the narrow phase turns them into contacts, and `faces` adds per-face contacts. A few fixed
//! bodies join the broad phase, while many are searched through their own BVH.

use std::hint::select_unpredictable;

use super::around::add_pairs_around;
use super::candidates::CandidateCollector;
use super::entries::BroadPhaseEntries;
use super::faces::Faces;
use super::raw::RawContacts;
use crate::bodies::{BodyId, BodyRef, BodyStore, FIXED};
use crate::bodies::{Flags, most_searched_alone};
use crate::broad::{DEFAULT_PAIR_LIMIT, Sets, Strategy};
use crate::bvh::Join;
use crate::detector::{Detector, FrameStats};
use crate::error::Error;
use crate::geometry::Pose;
use crate::narrow::shapes::{Colliders, ShapeNarrow, ShapePair};
use crate::profile::{Stopwatch, zone};
use crate::scratch::keep_headroom;

impl Colliders for BodyStore {
    #[inline(always)]
    fn prefetch(&self, pair: [BodyId; 2]) {
        for id in pair {
            let BodyRef { set, row } = self.get(id);
            set.records.prefetch(row);
            set.xs.prefetch(row);
            set.ys.prefetch(row);
        }
    }

    /// The lesser handle comes first, so that ties in the narrow phase follow the handles.
    #[inline(always)]
    fn get(&self, [a, b]: [BodyId; 2]) -> ShapePair<'_> {
        let is_in_order = self.get(a).record().slot < self.get(b).record().slot;
        let ids =
            [select_unpredictable(is_in_order, a, b), select_unpredictable(is_in_order, b, a)];
        let (a, b) = (self.get(ids[0]), self.get(ids[1]));
        let (first, second) = (a.record(), b.record());
        let posed = [
            (&first.shape, Pose { position: a.position(), rotation: first.rotation }),
            (&second.shape, Pose { position: b.position(), rotation: second.rotation }),
        ];
        ShapePair { ids, posed, classes: [first.shape_class, second.shape_class] }
    }
}

/// The most fixed bodies that may join the broad phase. Past that, it is cheaper to query their
/// BVH: one query for each unfixed body costs about as much as five entries in the grid, or one in
/// a tree strategy.
fn most_fixed(strategy: Option<Strategy>, unfixed: usize) -> usize {
    match strategy {
        Some(Strategy::Auto | Strategy::Grid) => 4 * unfixed,
        Some(_) => unfixed / 2,
        None => 0,
    }
}

/// A search around a few bodies may have this many candidates, however small the world is.
const LEAST_PAIRS_AROUND: usize = 256;

/// The working memory of a frame.
#[derive(Default)]
pub(crate) struct Pipeline {
    entries: BroadPhaseEntries,
    candidates: CandidateCollector,
    join: Join,
    narrow: ShapeNarrow,
    faces: Faces,
    /// The few bodies to search around, and their candidate pairs.
    few: Vec<BodyId>,
    pairs_of_few: Vec<[BodyId; 2]>,
}

impl Pipeline {
    /// Fills `found` with the contacts of the bodies where they are now: all of them, or only those
    /// of the bodies that have changed, if the store still lists them afterward.
    pub fn detect(
        &mut self,
        store: &mut BodyStore,
        detector: &mut Detector,
        found: &mut RawContacts,
    ) -> Result<FrameStats, Error> {
        let (stopwatch, isa) = (Stopwatch::start(), detector.isa());
        let mut stats = FrameStats::new(detector.stats().strategy, detector.simd());
        found.clear();
        // A few long or large bodies can have more candidates than a whole search would take time for.
        let most = detector.pair_limit().min(store.len() / 2 + LEAST_PAIRS_AROUND);
        self.pairs_of_few.clear();
        let is_few = detector.strategy().is_some()
            && self.list_few(store)
            && add_pairs_around(
                isa,
                store,
                &self.few,
                &mut self.join,
                most,
                &mut self.pairs_of_few,
            )
            .is_some();
        let pairs = if is_few {
            stats.candidates = self.pairs_of_few.len();
            &self.pairs_of_few
        } else {
            store.changes.note_all();
            self.search_all(store, detector, found, &mut stats)?;
            self.candidates.undecided()
        };

        let store = &*store;
        let narrow_stopwatch = Stopwatch::start();
        let first_shape = found.shapes.len();
        self.narrow.contacts(isa, pairs, store, &mut found.shapes);
        if store.sets().iter().any(|set| set.counts.face_contacts > 0) {
            self.faces.expand(store, &mut found.shapes, first_shape);
        }
        if store.moving.counts.without_contacts > 0 {
            // Those with a fixed body, or from a custom broad phase, have come this far.
            found.circles.retain(|contact| store.wants_contact([contact.a.0, contact.b.0]));
            found.shapes.retain(|&(pair, _)| store.wants_contact(pair));
        }
        stats.narrow_time += narrow_stopwatch.elapsed();
        stats.broad_time = stopwatch.elapsed().saturating_sub(stats.narrow_time);
        stats.bodies = store.len();
        Ok(stats)
    }

    /// Lists the bodies that have changed, or else those that want contacts, if they are few.
    fn list_few(&mut self, store: &BodyStore) -> bool {
        self.few.clear();
        if let Some(changed) = store.changes.few() {
            self.few.extend(changed.iter().filter_map(|&body| store.id_of(body).ok()));
            self.few.sort_unstable();
        } else {
            let wanting = store.sets().map(|set| set.len() - set.counts.without_contacts);
            let unwanting = store.moving.counts.without_contacts;
            if unwanting == 0 || wanting[0] + wanting[1] > most_searched_alone(store.moving.len()) {
                return false;
            }
            for (set, _) in store.sets().into_iter().zip(wanting).filter(|&(_, count)| count > 0) {
                let first = self.few.len();
                set.list_rows(Flags::WITHOUT_CONTACTS, false, &mut self.few);
                self.few[first..]
                    .iter_mut()
                    .for_each(|id| *id = BodyRef { set, row: *id as usize }.id());
            }
        }
        keep_headroom(&mut self.few);
        true
    }

    /// Runs the broad phase on every body. It decides some contacts, and lists the other pairs.
    fn search_all(
        &mut self,
        store: &BodyStore,
        detector: &mut Detector,
        found: &mut RawContacts,
        stats: &mut FrameStats,
    ) -> Result<(), Error> {
        let (isa, limit) = (detector.isa(), detector.pair_limit());
        // A custom broad phase is promised one box for each unfixed body.
        let is_built_in = detector.strategy().is_some();
        let with_fixed = store.fixed().len() <= most_fixed(detector.strategy(), store.moving.len());
        let input = self.entries.prepare(isa, store, with_fixed, is_built_in);

        // A body cut into pieces can give the same pair many times, but the pair counts toward the
        // limit once, so the raw search gets a higher limit.
        let repeats = if input.has_pieces { limit.max(DEFAULT_PAIR_LIMIT) } else { 0 };
        self.candidates.clear();
        let against_aloof = input.aloof.map(|aloof| Sets::between(input.bodies, aloof));
        for sets in std::iter::once(Sets::within(input.bodies)).chain(against_aloof) {
            let room = limit - stats.candidates;
            let outcome = self.candidates.collect(isa, input.only_boxes, room, found, |sink| {
                detector.search(sets, input.filter, room.saturating_add(repeats), sink)
            });
            let more = outcome.map_err(|error| match error {
                Error::TooManyPairs { .. } => Error::gave_up(limit),
                other => other,
            })?;
            stats.strategy = more.strategy;
            stats.candidates += more.candidates;
            stats.narrow_time += more.narrow_time;
        }
        if !with_fixed && let Some(tree) = store.fixed().tree(isa) {
            zone!("fixed bodies");
            let room = limit - stats.candidates;
            let keep = |body, fixed| {
                store.fixed().counts.without_contacts == 0
                    || store.wants_contact([body, fixed | FIXED])
            };
            let pairs = self.join.run(isa, tree, store.moving.entries(), &keep, room);
            let pairs = pairs.ok_or_else(|| Error::gave_up(limit))?;
            stats.candidates += pairs.len();
            self.candidates.extend(pairs.iter().map(|&[body, fixed]| [body, fixed | FIXED]));
        }
        Ok(())
    }
}
