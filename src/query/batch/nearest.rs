//! Batched k-nearest-neighbor (kNN) search.
//!
//! A packet of neighboring queries estimates its search radius from the queries before it, and
//! shares one range query. A query whose neighbors may lie outside that range falls back to a
//! nearest-first traversal of the BVH. Among 100,000 circles, packets make a dense batch 1.8 to 3.7 times
//! as fast, and walking together makes a sparse one 2.3 to 3.7 times as fast.

use std::sync::Mutex;

use smallvec::SmallVec;

use super::candidates::list::{Backoff, PACKET, TINY, TOLERANCE};
use super::candidates::rank::{Closest, NearKey};
use super::staging::ListSlots;
use super::workspace::{Task, Workspaces, check_queries, groups};
use crate::bodies::BodyCells;
use crate::bodies::CellGroups;
use crate::bodies::{BodySet, grown};
use crate::broad::Budget;
use crate::broad::sort::Keyed;
use crate::bvh::{PointProbe, WALKS};
use crate::error::Error;
use crate::geometry::{Aabb, Vec2};
use crate::ids::BodyHandle;
use crate::parallel;
use crate::profile::zone;
use crate::query::filter::Filter;
use crate::query::lists::MatchLists;
use crate::query::nearest::{KNearest, NearestLimits};
use crate::query::queries::Queries;
use crate::query::results::NearBody;
use crate::scratch::room;

/// Searches for more bodies than this are made one at a time.
const MOST_IN_PACKETS: usize = 48;
/// Up to this `count`, results are written directly to fixed-size slots in the output.
const MOST_IN_PLACE: usize = 16;
/// Keys kept beyond the count: one to show that no other candidate is nearer, and one for a body
/// that a predicate refuses, such as the one that is asking.
const SPARE_KEYS: usize = 2;
/// A packet is faster than separate traversals up to this many false candidates per query.
const SPARE_CANDIDATES_PER_QUERY: usize = 8;
/// A group's radius lies this far from the last group's greatest distance toward its mean. Only the
/// queries at a packet's edge need all of it, and the few that it fails are searched again.
const RADIUS_SHORTFALL: f32 = 0.3;
/// Stream traversal is worthwhile for at least this many searches.
const LEAST_WALKING_TOGETHER: usize = 8;
/// Stream traversal is worthwhile up to this `count`.
const MOST_WANTED_TOGETHER: usize = 4;

impl Queries<'_> {
    pub fn nearest_many(
        &self,
        workspaces: &Workspaces,
        cells: &Mutex<BodyCells>,
        points: &[Vec2],
        wanted: NearestLimits,
        filter: &Filter<'_>,
        found: &mut MatchLists<NearBody>,
    ) -> Result<(), Error> {
        zone!("queries in batch");
        let count = wanted.count;
        check_queries(points.len(), |at| points[at].check())?;
        let limit = self.pair_limit;
        let mut cells = cells.try_lock().ok();
        let cells = cells
            .as_mut()
            .and_then(|cells| self.cells_for_nearest(cells, points.len(), wanted, filter));
        let places = cells.is_none().then_some(|at: usize| Aabb::new(points[at], points[at]));
        workspaces.with_workspace(|workspace| {
            let mut run_into = |output: NearestOutput| {
                let tasks =
                    workspace.run(self, points.len(), places, filter, |task, run, filter| {
                        task.find_nearest(
                            &NearestBatch { queries: self, cells, points, wanted, filter },
                            run,
                            output,
                        );
                    });
                tasks.len()
            };
            if count <= MOST_IN_PLACE && points.len().saturating_mul(count) <= limit {
                let (body, point) = (BodyHandle::from_bits(0), Vec2::ZERO);
                let filler = NearBody { body, user_data: 0, distance: 0.0, point };
                found.fill_in_place(points.len(), count, filler, |slots| {
                    run_into(NearestOutput::InPlace(slots));
                });
                return Error::check_interrupt();
            }
            let answers = Budget::of_pairs(limit as u64);
            let tasks = run_into(NearestOutput::Staged(&answers));
            if answers.is_exceeded() {
                return Err(Error::gave_up(limit));
            }
            found.collect(points.len(), &mut workspace.tasks[..tasks], |task| &mut task.nearest);
            Ok(())
        })
    }
}

/// Where the answers go.
#[derive(Clone, Copy)]
enum NearestOutput<'a> {
    InPlace(&'a ListSlots<'a, NearBody>),
    /// Into the task's own lists, until the pair limit is exceeded.
    Staged(&'a Budget),
}

/// What all the searches of a batch share.
struct NearestBatch<'a> {
    queries: &'a Queries<'a>,
    /// The index to search for unfixed bodies, if not their BVH.
    cells: Option<&'a CellGroups>,
    points: &'a [Vec2],
    wanted: NearestLimits,
    filter: &'a Filter<'a>,
}

/// The positions in a group of the searches that have yet to be made.
type PendingSearches = SmallVec<[usize; WALKS]>;

impl Task {
    /// Stops early once there are too many answers.
    fn find_nearest(&mut self, search: &NearestBatch, run: &[Keyed], output: NearestOutput) {
        self.nearest.clear();
        let NearestLimits { count, max_distance } = search.wanted;
        let group_len = if count <= MOST_IN_PACKETS { WALKS } else { 1 };
        let (mut backoff, mut guess) = (Backoff::default(), None);
        for group in groups(run, group_len, search.points).filter(|_| count > 0) {
            let searches = parallel::states(&mut self.searches, group.len());
            for (best, &[_, query]) in searches.iter_mut().zip(group) {
                best.restart(search.points[query as usize], search.wanted);
            }
            let mut pending = PendingSearches::new();
            for (first, packet) in (0..).step_by(PACKET).zip(group.chunks(PACKET)) {
                if let NearestOutput::InPlace(slots) = output {
                    packet.iter().for_each(|&[_, query]| slots.prefetch(query as usize));
                }
                let is_served = guess
                    .filter(|_| packet.len() == PACKET && search.cells.is_none())
                    .is_some_and(|radius| {
                        backoff.attempt(|| {
                            self.search_packet(search, packet, first, radius, &mut pending)
                        })
                    });
                if !is_served {
                    pending.extend(first..first + packet.len());
                }
            }
            self.search_pending(search, group, &pending);

            let (before, mut total, mut most) = (self.nearest.items.len(), 0.0, 0.0f32);
            for (best, &[_, query]) in self.searches.iter_mut().zip(group) {
                match output {
                    // SAFETY: each query is in the run of exactly one task.
                    NearestOutput::InPlace(slots) => unsafe {
                        slots.write(query as usize, best.finish())
                    },
                    NearestOutput::Staged(_) => {
                        self.nearest.items.extend_from_slice(best.finish());
                        self.nearest.end_list(query);
                    }
                }
                (total, most) = (total + best.farthest(), most.max(best.farthest()));
            }
            if let NearestOutput::Staged(answers) = output
                && !answers.spend((self.nearest.items.len() - before) as u64)
            {
                return;
            }
            let mean = total / group.len() as f32;
            let radius = most - (most - mean) * RADIUS_SHORTFALL;
            let radius = if most == max_distance { most } else { radius };
            guess = Some(radius * (1.0 + 4.0 * TOLERANCE) + TINY);
        }
    }

    /// Searches among the bodies within `radius` of a packet, whose first query is at `first` in
    /// its group. Returns false, with nothing done, if they are too many.
    fn search_packet(
        &mut self,
        &NearestBatch { queries, wanted, filter, .. }: &NearestBatch,
        packet: &[Keyed],
        first: usize,
        radius: f32,
        pending: &mut PendingSearches,
    ) -> bool {
        let searches = &mut self.searches[first..first + PACKET];
        let points: [Vec2; PACKET] = std::array::from_fn(|lane| searches[lane].point());
        let corner = |point: Vec2| Aabb::new(point, point);
        let area =
            grown(points.into_iter().map(corner).fold(corner(points[0]), Aabb::union), radius);
        let most = PACKET * (wanted.count + SPARE_CANDIDATES_PER_QUERY);
        if !self.candidates.gather(queries, area, filter, most, BodySet::prefetch_with_user_data) {
            return false;
        }
        self.candidates.load(queries.store);
        let kept = wanted.count + SPARE_KEYS - usize::from(!filter.has_predicate());
        let (least, closest) =
            (room(&mut self.least_keys, kept), room(&mut self.closest, kept - 1));
        let (isa, candidates) = (queries.isa, &mut self.candidates);
        let columns = [points.map(|point| point.x), points.map(|point| point.y)];
        candidates.rank(isa, &columns, least);
        candidates.closest_on_circles(isa, &columns, least, closest);

        let (id, bodies) = (|key: NearKey| candidates.ids[key.position()], queries.store.reader());
        let (body, has_predicate) = (|key| queries.store.get(id(key)), filter.has_predicate());
        for (lane, (best, &[_, query])) in searches.iter_mut().zip(packet).enumerate() {
            let filter = filter.for_query(query as usize);
            for (keys, Closest { distances, xs, ys }) in least.iter().zip(&*closest) {
                let key = NearKey(keys[lane]);
                if key.least_distance() > best.farthest() {
                    break;
                } else if distances[lane].is_nan() {
                    best.consider(body(key), &filter);
                } else if distances[lane] <= best.farthest()
                    && (!has_predicate || filter.accepts_body(body(key)))
                {
                    let (body, user_data) = (bodies.handle(id(key)), bodies.user_data(id(key)));
                    let (distance, point) = (distances[lane], Vec2::new(xs[lane], ys[lane]));
                    best.keep(NearBody { body, user_data, distance, point });
                }
            }
            let next = NearKey(least[kept - 1][lane]);
            if next.least_distance() <= best.farthest() {
                for key in candidates.near_keys(lane).filter(|&key| key >= next) {
                    if key.least_distance() <= best.farthest() {
                        best.consider(body(key), &filter);
                    }
                }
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

    fn search_pending(&mut self, search: &NearestBatch, group: &[Keyed], pending: &[usize]) {
        let &NearestBatch { queries, wanted, filter, .. } = search;
        let filter_at = |at: usize| filter.for_query(group[at][1] as usize);
        if let Some(cells) = search.cells {
            for &at in pending {
                self.searches[at].search_cells(queries, cells, &mut self.ranked, &filter_at(at));
            }
            return;
        }
        if pending.len() < LEAST_WALKING_TOGETHER || wanted.count > MOST_WANTED_TOGETHER {
            return pending
                .iter()
                .for_each(|&at| self.searches[at].search(queries, &filter_at(at)));
        }
        let (mut probes, mut limits) = ([PointProbe(Vec2::ZERO); WALKS], [0.0; WALKS]);
        for (walk, &at) in pending.iter().enumerate() {
            (probes[walk], limits[walk]) =
                (PointProbe(self.searches[at].point()), self.searches[at].limit());
        }
        let walks = (&probes[..pending.len()], &mut limits);
        queries.walk_together(&mut self.stream, walks, filter.layers(), |walk, body| {
            let best: &mut KNearest = &mut self.searches[pending[walk]];
            best.consider(body, &filter_at(pending[walk]));
            best.limit()
        });
    }
}
