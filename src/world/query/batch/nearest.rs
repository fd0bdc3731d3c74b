//! Batches of searches for the nearest bodies.
//!
//! A packet guesses from the queries before it how far it has to look. A query whose answers
//! turn out to lie farther walks the index instead.

use smallvec::SmallVec;

use super::candidates::{Backoff, NearKey, PACKET, TINY, TOLERANCE};
use super::{Task, check_queries};
use crate::broad::Budget;
use crate::broad::sort::Keyed;
use crate::error::Error;
use crate::geometry::{Aabb, Vec2};
use crate::parallel;
use crate::profile::zone;
use crate::world::World;
use crate::world::bounds::grown;
use crate::world::query::nearest::{Best, Wanted};
use crate::world::query::{MatchLists, NearBody, QueryFilter};
use crate::world::tree::{Around, WALKS};

/// Searches for more bodies than this are made one at a time.
const MOST_IN_PACKETS: usize = 48;
/// Keys kept beyond the count: one to show that no other candidate is nearer, and one for a body
/// that a predicate refuses, such as the one that is asking.
const SPARE_KEYS: usize = 2;
/// A packet beats walking while each query brings no more candidates than this that are not answers.
const SPARE_CANDIDATES_PER_QUERY: usize = 8;
/// Walking together pays for at least this many searches, each for at most this many bodies.
const LEAST_WALKING_TOGETHER: usize = 8;
const MOST_WANTED_TOGETHER: usize = 4;

impl World {
    /// What [`nearest_within`](Self::nearest_within) finds for each point, in place of what `found`
    /// held. It runs in parallel unless the filter has a plain
    /// [`predicate`](QueryFilter::predicate).
    ///
    /// # Errors
    /// If `max_distance` is negative or NaN. [`Error::InvalidQuery`] names the first bad point, and
    /// more answers in all than the [pair limit](Self::set_pair_limit) give
    /// [`Error::TooManyPairs`]. `found` is then as it was.
    pub fn nearest_many(
        &self,
        points: &[Vec2],
        count: usize,
        max_distance: f32,
        filter: QueryFilter<'_>,
        found: &mut MatchLists<NearBody>,
    ) -> Result<(), Error> {
        zone!("queries in batch");
        let wanted = Wanted::new(count, max_distance)?;
        check_queries(points.len(), |at| points[at].check())?;
        let limit = self.pair_limit();
        let answers = Budget::new(limit as u64);
        self.scratch.batches.lend(|workspace| {
            let places = (points.len(), |at: usize| Aabb::new(points[at], points[at]));
            let tasks = workspace.run(self, places, &filter, |task, run, filter| {
                task.find_nearest(&Search { world: self, points, wanted, filter }, run, &answers);
            });
            if answers.is_exceeded() {
                return Err(Error::TooManyPairs { limit });
            }
            found.collect(points.len(), tasks, |task| &mut task.nearest);
            Ok(())
        })
    }
}

/// What all the searches of a batch share.
struct Search<'a> {
    world: &'a World,
    points: &'a [Vec2],
    wanted: Wanted,
    filter: &'a QueryFilter<'a>,
}

/// The positions in a group of the searches that have yet to be made.
type Pending = SmallVec<[usize; WALKS]>;

impl Task {
    /// Stops early once there are too many answers.
    fn find_nearest(&mut self, search: &Search, run: &[Keyed], answers: &Budget) {
        self.nearest.clear();
        let Wanted { count, max_distance } = search.wanted;
        let group_len = if count <= MOST_IN_PACKETS { WALKS } else { 1 };
        let (mut backoff, mut guess) = (Backoff::default(), None);
        for group in run.chunks(group_len).filter(|_| count > 0) {
            let bests = parallel::states(&mut self.bests, group.len());
            for (best, &[_, query]) in bests.iter_mut().zip(group) {
                best.restart(search.points[query as usize], search.wanted);
            }
            let mut pending = Pending::new();
            for (first, packet) in (0..).step_by(PACKET).zip(group.chunks(PACKET)) {
                let is_served = guess.filter(|_| packet.len() == PACKET).is_some_and(|reach| {
                    backoff
                        .attempt(|| self.search_packet(search, packet, first, reach, &mut pending))
                });
                if !is_served {
                    pending.extend(first..first + packet.len());
                }
            }
            self.search_pending(search, group, &pending);

            let (before, mut total, mut most) = (self.nearest.items.len(), 0.0, 0.0f32);
            for (best, &[_, query]) in self.bests.iter_mut().zip(group) {
                self.nearest.items.extend_from_slice(best.finish());
                self.nearest.end_list(query);
                (total, most) = (total + best.farthest(), most.max(best.farthest()));
            }
            if !answers.spend((self.nearest.items.len() - before) as u64) {
                return;
            }
            // Only the queries at a packet's edge need the whole reach, so it can be a little short.
            let reach = (total / group.len() as f32 + most) * 0.5;
            let reach = if most == max_distance { most } else { reach };
            guess = Some(reach * (1.0 + 4.0 * TOLERANCE) + TINY);
        }
    }

    /// Searches among the bodies within `reach` of a packet, whose first query is at `first` in its
    /// group. Returns false, with nothing done, if they are too many.
    fn search_packet(
        &mut self,
        &Search { world, wanted, filter, .. }: &Search,
        packet: &[Keyed],
        first: usize,
        reach: f32,
        pending: &mut Pending,
    ) -> bool {
        let bests = &mut self.bests[first..first + PACKET];
        let points: [Vec2; PACKET] = std::array::from_fn(|lane| bests[lane].point());
        let corner = |point: Vec2| Aabb::new(point, point);
        let area =
            grown(points.into_iter().map(corner).fold(corner(points[0]), Aabb::union), reach);
        let most = PACKET * (wanted.count + SPARE_CANDIDATES_PER_QUERY);
        if !self.candidates.gather(world, area, filter, most) {
            return false;
        }
        self.candidates.load(&world.store);
        let mut least = [[0; PACKET]; MOST_IN_PACKETS + SPARE_KEYS];
        let least = &mut least[..wanted.count + SPARE_KEYS - usize::from(!filter.has_predicate())];
        let columns = [points.map(|point| point.x), points.map(|point| point.y)];
        self.candidates.rank(world.detector.isa(), columns, least);

        for (lane, (best, &[_, query])) in bests.iter_mut().zip(packet).enumerate() {
            let filter = filter.for_query(query as usize);
            // Returns whether the candidate was near enough to look at.
            let mut consider = |key: NearKey| {
                let is_near = key.least_distance() <= best.farthest();
                if is_near {
                    best.consider(world.store.get(self.candidates.ids[key.position()]), &filter);
                }
                is_near
            };
            if least.iter().all(|keys| consider(NearKey(keys[lane]))) {
                let last = NearKey(least[least.len() - 1][lane]);
                let others = self.candidates.near_keys(lane).filter(|&key| key > last);
                others.for_each(|key| _ = consider(key));
            }
            let (before, after) = (points[lane] - area.min, area.max - points[lane]);
            let covered = before.x.min(before.y).min(after.x).min(after.y) * (1.0 - TOLERANCE);
            if best.farthest() >= covered {
                best.restart(points[lane], wanted);
                pending.push(first + lane);
            }
        }
        true
    }

    fn search_pending(&mut self, search: &Search, group: &[Keyed], pending: &[usize]) {
        let &Search { world, wanted, filter, .. } = search;
        let filter_at = |at: usize| filter.for_query(group[at][1] as usize);
        if pending.len() < LEAST_WALKING_TOGETHER || wanted.count > MOST_WANTED_TOGETHER {
            return pending.iter().for_each(|&at| self.bests[at].search(world, &filter_at(at)));
        }
        let (mut probes, mut limits) = ([Around(Vec2::ZERO); WALKS], [0.0; WALKS]);
        for (walk, &at) in pending.iter().enumerate() {
            (probes[walk], limits[walk]) = (Around(self.bests[at].point()), self.bests[at].limit());
        }
        let walks = (&probes[..pending.len()], &mut limits[..]);
        world.walk_together(&mut self.stream, walks, filter.layers(), |walk, body| {
            let best: &mut Best = &mut self.bests[pending[walk]];
            best.consider(body, &filter_at(pending[walk]));
            best.limit()
        });
    }
}
