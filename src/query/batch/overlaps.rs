//! Batched overlap queries for points, boxes and circles.
//!
//! A packet of neighboring queries shares one BVH traversal and one list of candidates. Where that
//! list would be too long, its queries run one at a time.

use super::candidates::list::{Backoff, PACKET, RoundedBox};
use super::workspace::{EachOrAll, Task, Workspaces, check_queries, groups};
use crate::broad::Budget;
use crate::broad::sort::Keyed;
use crate::error::Error;
use crate::geometry::basic_overlap::Disc;
use crate::geometry::{Aabb, Vec2, check_length};
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::query::filter::Filter;
use crate::query::lists::Overlaps;
use crate::query::overlap::QueryArea;
use crate::query::queries::Queries;

/// A packet is faster than single queries up to this many false candidates per query.
const SPARE_CANDIDATES_PER_QUERY: usize = 12;

impl Queries<'_> {
    pub fn query_points(
        &self,
        workspaces: &Workspaces,
        points: &[Vec2],
        filter: &Filter<'_>,
        found: &mut Overlaps,
    ) -> Result<(), Error> {
        check_queries(points.len(), |at| points[at].check())?;
        self.overlap_each(workspaces, points, |at| QueryArea::Point(points[at]), filter, found)
    }

    pub fn query_boxes(
        &self,
        workspaces: &Workspaces,
        boxes: &[Aabb],
        filter: &Filter<'_>,
        found: &mut Overlaps,
    ) -> Result<(), Error> {
        check_queries(boxes.len(), |at| boxes[at].check())?;
        self.overlap_each(workspaces, boxes, |at| QueryArea::Box(boxes[at]), filter, found)
    }

    pub fn query_circles(
        &self,
        workspaces: &Workspaces,
        centers: &[Vec2],
        radii: &[f32],
        filter: &Filter<'_>,
        found: &mut Overlaps,
    ) -> Result<(), Error> {
        let radii = EachOrAll::new("radii", radii, centers.len())?;
        let disc = |at: usize| Disc { center: centers[at], radius: *radii.get(at) };
        check_queries(centers.len(), |at| {
            centers[at].check()?;
            check_length("radius", disc(at).radius)
        })?;
        self.overlap_each(workspaces, centers, |at| QueryArea::Circle(disc(at)), filter, found)
    }

    fn overlap_each<'q, T: Sync>(
        &self,
        workspaces: &Workspaces,
        inputs: &[T],
        area: impl Fn(usize) -> QueryArea<'q> + Sync,
        filter: &Filter<'_>,
        found: &mut Overlaps,
    ) -> Result<(), Error> {
        zone!("queries in batch");
        let (count, limit) = (inputs.len(), self.pair_limit);
        let answers = Budget::of_pairs(limit as u64);
        workspaces.with_workspace(|workspace| {
            let places = Some(|at| area(at).bounds());
            let tasks = workspace.run(self, count, places, filter, |task, run, filter| {
                let mut packets = groups(run, PACKET, inputs).map(|packet| {
                    let query = |lane: usize| packet[lane.min(packet.len() - 1)][1] as usize;
                    (packet, std::array::from_fn(|lane| area(query(lane))))
                });
                task.find_overlaps(self, &mut packets, filter, &answers);
            });
            if answers.is_exceeded() {
                return Err(Error::gave_up(limit));
            }
            found.bodies.collect(count, tasks, |task| &mut task.bodies);
            found.tiles.collect(count, tasks, |task| &mut task.tiles);
            Ok(())
        })
    }
}

impl Task {
    /// Stops early once there are too many answers.
    fn find_overlaps(
        &mut self,
        queries: &Queries<'_>,
        packets: &mut dyn Iterator<Item = (&[Keyed], [QueryArea; PACKET])>,
        filter: &Filter<'_>,
        answers: &Budget,
    ) {
        self.bodies.clear();
        self.tiles.clear();
        let (mut backoff, mut last_found) = (Backoff::default(), 0);
        for (packet, areas) in packets {
            let before = (self.bodies.items.len(), self.tiles.items.len());
            let most = PACKET * SPARE_CANDIDATES_PER_QUERY + last_found;
            let gather = || {
                let all = areas.iter().fold(areas[0].bounds(), |all, one| all.union(one.bounds()));
                self.candidates.gather(queries, all, filter, most, |set, row| set.prefetch(&[row]))
            };
            if packet.len() == PACKET && backoff.attempt(gather) {
                self.overlap_candidates(queries, packet, &areas, filter);
            } else {
                self.overlap_singly(queries, packet, &areas, filter);
            }
            if !queries.tiles.held.is_empty() {
                self.overlap_tiles(queries, packet, &areas, filter);
            }

            last_found = self.bodies.items.len() - before.0;
            if !answers.spend((last_found + self.tiles.items.len() - before.1) as u64) {
                return;
            }
        }
    }

    fn overlap_candidates(
        &mut self,
        queries: &Queries<'_>,
        packet: &[Keyed],
        areas: &[QueryArea],
        filter: &Filter<'_>,
    ) {
        let (Self { candidates, bodies, .. }, isa) = (self, queries.isa);
        candidates.sort_by_handle(isa, queries.store);
        candidates.load(queries.store);
        let ids = &candidates.ids[..];
        for (&[_, query], area) in packet.iter().zip(areas) {
            let decide = |at: usize, is_sure: bool| {
                let body = queries.store.get(ids[at]);
                filter.for_query(query as usize).accepts_body(body)
                    && (is_sure || area.overlaps(body))
            };
            let (shape, asks_all) = (rounded(area), filter.has_predicate());
            candidates.overlapping(isa, shape, asks_all, &mut bodies.items, &decide);
            bodies.end_list(query);
        }
    }

    fn overlap_singly(
        &mut self,
        queries: &Queries<'_>,
        packet: &[Keyed],
        areas: &[QueryArea],
        filter: &Filter<'_>,
    ) {
        for (&[_, query], &area) in packet.iter().zip(areas) {
            queries.bodies_in(area, &filter.for_query(query as usize), &mut self.spare_handles);
            self.bodies.items.extend(self.spare_handles.iter().map(|&b| BodyHandle::from_bits(b)));
            self.bodies.end_list(query);
        }
    }

    fn overlap_tiles(
        &mut self,
        queries: &Queries<'_>,
        packet: &[Keyed],
        areas: &[QueryArea],
        filter: &Filter<'_>,
    ) {
        for (&[_, query], &area) in packet.iter().zip(areas) {
            let filter = filter.for_query(query as usize);
            queries.visit_tiles_in(area, &filter, &mut self.spare_tiles, |tile| {
                self.tiles.items.push(tile);
            });
            self.tiles.end_list(query);
        }
    }
}

#[inline(always)]
fn rounded(area: &QueryArea) -> RoundedBox {
    match *area {
        QueryArea::Point(point) => RoundedBox::exactly(Aabb::new(point, point), 0.0),
        QueryArea::Box(edges) => RoundedBox::exactly(edges, 0.0),
        QueryArea::Circle(Disc { center, radius }) => {
            RoundedBox::exactly(Aabb::new(center, center), radius)
        }
        QueryArea::Shape(shape) => RoundedBox::within(shape.bounds()),
    }
}
