//! The shortest way out, for a mover that starts inside something.
//!
//! The search tries the nearest point that is outside all the pieces that it knows of. If that is
//! inside another, it learns of that one and goes on, so it looks at no more than it must.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::exits::{crossings, nearest_on};
use super::journey::{Journey, hit_from_inside};
use super::moved::MoveHit;
use super::rules::Mover;
use crate::geometry::real::Real;
use crate::geometry::{Extent, Precise, Side, Vec2};
use crate::tiles::GO_ON;
use crate::tiles::sweep::{Figure, Keepout, Piece, is_within, keepout_box};
use crate::world::Target;

/// A point on one boundary is inside another area only if it is this many slacks deep.
const BURIED: f64 = 16.0;
/// The search gives up after about this many tests of a point against a piece.
const MAX_WORK: usize = 1 << 24;
/// The mover's center is a box this many slacks each way, which no seam lets through.
const CENTER_SIZE: f64 = 256.0;

/// The positions that one piece rules out.
struct Area {
    bounds: Extent,
    keepout: Keepout,
}

/// Ordered by distance; ties go to +x, then -x, +y and -y, as they do for contacts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    distance: u64,
    rank: usize,
    point: [u64; 2],
}

struct Search {
    start: Precise,
    limit: f64,
    depth: f64,
    areas: Vec<Area>,
    exits: BinaryHeap<Reverse<Exit>>,
    work: usize,
}

impl Area {
    fn buries(&self, point: Precise, depth: f64) -> bool {
        is_within(point, self.bounds) && self.keepout.buries(point, depth)
    }
}

impl Exit {
    fn new(point: Precise, start: Precise) -> Self {
        let (offset, order) = (point - start, [Side::MaxX, Side::MinX, Side::MaxY, Side::MinY]);
        let rank = order.iter().take_while(|&&side| side != Side::facing(offset.rounded())).count();
        Self {
            distance: offset.length().to_bits(),
            rank,
            point: [point.x, point.y].map(f64::to_bits),
        }
    }
}

impl Search {
    fn learn(&mut self, area: Area) {
        let touches = |other: &&Area| {
            is_within(Precise::ZERO, keepout_box(area.bounds.grown(self.depth), other.bounds))
        };
        let neighbors: Vec<&Area> = self.areas.iter().filter(touches).collect();
        let mut add = |point: Precise| {
            let covers = |other: &Area| {
                self.work += 1;
                other.buries(point, self.depth)
            };
            let is_near = (point - self.start).length() <= self.limit;
            if is_near && !neighbors.iter().copied().chain([&area]).any(covers) {
                self.exits.push(Reverse(Exit::new(point, self.start)));
            }
        };
        nearest_on(&area.keepout, self.start, &mut add);
        let mut pairs = 0;
        for other in &neighbors {
            pairs += area.keepout.edges.len() * other.keepout.edges.len();
            crossings(&area.keepout, &other.keepout, &mut add);
        }
        self.work += pairs;
        self.areas.push(area);
    }

    /// No float fits in the tip of a narrow pocket. This adds the places where it is wide enough.
    fn look_past(&mut self, tip: Precise) {
        let spacing = (tip.extent() * f64::from(f32::EPSILON)).most(4.0 * self.depth);
        let walls = self.areas.iter().filter(|area| {
            is_within(tip, area.bounds.grown(self.depth)) && area.keepout.buries(tip, -self.depth)
        });
        let thickened =
            |area: &Area| Keepout { radius: area.keepout.radius + spacing, ..area.keepout.clone() };
        let walls: Vec<Keepout> = walls.map(thickened).collect();
        for (index, wall) in walls.iter().enumerate() {
            for other in &walls[..index] {
                self.work += wall.edges.len() * other.edges.len();
                crossings(wall, other, |point| {
                    let distance = (point - self.start).length();
                    if (tip - self.start).length() < distance && distance <= self.limit {
                        self.exits.push(Reverse(Exit::new(point, self.start)));
                    }
                });
            }
        }
    }

    /// The nearest point not yet tried that is outside every known area.
    fn next(&mut self) -> Option<Precise> {
        while self.work < MAX_WORK && self.areas.len() <= Mover::MAX_ESCAPE_PIECES {
            let Reverse(exit) = self.exits.pop()?;
            while self.exits.peek().is_some_and(|Reverse(next)| *next == exit) {
                self.exits.pop();
            }
            let point = Precise::new(f64::from_bits(exit.point[0]), f64::from_bits(exit.point[1]));
            self.work += self.areas.len();
            if !self.areas.iter().any(|area| area.buries(point, self.depth)) {
                return Some(point);
            }
        }
        None
    }
}

/// A tile layer is one solid, and so is each body.
fn is_same_solid(a: Target, b: Target) -> bool {
    matches!((a, b), (Target::Tile(a), Target::Tile(b)) if a.layer == b.layer) || a == b
}

impl Journey<'_> {
    /// Moves to the nearest free position, or else reports the mover crushed.
    #[cold]
    pub fn escape(&mut self) {
        let start = self.position();
        let mut hits = self.overlapped();
        match self.nearest_free() {
            Some(position) => {
                let normal = (Precise::from(position) - start).rounded().normalized();
                for hit in &mut hits {
                    hit.normal = normal.unwrap_or(hit.normal);
                    hit.side = Side::facing(hit.normal);
                }
                self.moved.position = position;
            }
            None => self.moved.crushed = true,
        }
        self.moved.hits.extend(hits);
    }

    /// The first of the things that the mover is stuck in.
    fn overlapped(&self) -> Vec<MoveHit> {
        let (figure, position) = (&self.figure, self.position());
        let mut hits = Vec::new();
        let keep_first = |hits: &mut Vec<MoveHit>| {
            hits.sort_unstable_by_key(|hit| hit.target);
            hits.truncate(Mover::MAX_HITS);
        };
        let mut last_wanted = None;
        self.scene.visit(
            figure.bounds,
            &figure.path(position, Precise::ZERO, 0.0),
            |thing, solid| {
                let is_wanted = last_wanted.is_none_or(|last| thing.obstacle.target < last);
                if is_wanted
                    && thing.blocks()
                    && !solid.is_one_way()
                    && solid.overlaps(figure, position)
                {
                    hits.push(hit_from_inside(thing, position, solid.way_out(figure, position)));
                    if hits.len() == 2 * Mover::MAX_HITS {
                        keep_first(&mut hits);
                        last_wanted = hits.last().map(|hit| hit.target);
                    }
                }
                GO_ON
            },
        );
        keep_first(&mut hits);
        hits
    }

    fn nearest_free(&self) -> Option<Vec2> {
        let (start, bounds) = (self.position(), self.figure.bounds);
        let slack = self.figure.path(start, Precise::ZERO, 0.0).slack;
        let center = Extent::around([(bounds.min + bounds.max) * 0.5]).grown(CENTER_SIZE * slack);
        let center = Figure::of_box(center);
        let buried_in = self.solids_met(&center, Precise::ZERO);
        let limit = match self.scene.rules.max_escape {
            Some(limit) => limit.into(),
            None if buried_in.is_empty() => (bounds.max - bounds.min).length(),
            None => f64::INFINITY,
        };
        let (areas, exits) = (Vec::new(), BinaryHeap::new());
        let mut search = Search { start, limit, depth: BURIED * slack, areas, exits, work: 0 };

        let mut point = start;
        loop {
            if let Some(area) = self.deepest_area(point, &mut search) {
                search.learn(area);
            } else if let Some(position) = self.free_float(point, None, Some(start)) {
                // The center may leave what it is in, but may not go through anything else.
                let crossed = self.solids_met(&center, point - start);
                let was_in = |&a: &Target| buried_in.iter().any(|&b| is_same_solid(a, b));
                // The far side of a closed edge is beyond the coordinate limit, and no way out.
                if crossed.iter().all(was_in) && position.check().is_ok() {
                    return Some(position);
                }
            } else {
                search.look_past(point);
            }
            point = search.next()?;
        }
    }

    /// One target for each solid that a figure is in, or goes into.
    fn solids_met(&self, figure: &Figure, by: Precise) -> SmallVec<[Target; 2]> {
        let path = figure.path(self.position(), by, 1.0);
        let mut met = SmallVec::<[Target; 2]>::new();
        self.scene.visit(figure.bounds, &path, |thing, solid| {
            let target = thing.obstacle.target;
            if thing.blocks() && !met.iter().any(|&other| is_same_solid(other, target)) {
                let meeting = self.scene.meet(solid, figure, &path, path.at(1.0));
                let enters = meeting.touch.is_some_and(|touch| path.order(touch.t, 1.0).is_lt());
                if enters || meeting.starts_inside && !solid.is_one_way() {
                    met.push(target);
                }
            }
            GO_ON
        });
        met
    }

    /// Of the pieces that the mover would be inside at a point, the one that rules out the most.
    fn deepest_area(&self, point: Precise, search: &mut Search) -> Option<Area> {
        let figure = &self.figure;
        let way = figure.path(search.start, point - search.start, 1.0);
        let mut deepest = None::<([f64; 3], Area)>;
        self.scene.visit(figure.bounds, &figure.path(point, Precise::ZERO, 0.0), |thing, solid| {
            let is_open = || self.scene.meet(solid, figure, &way, point).touch.is_none();
            if !thing.blocks() || solid.is_one_way() && is_open() {
                return GO_ON;
            }
            solid.for_each_overlap(figure, point, |own: &Piece, target| {
                search.work += 1;
                let bounds = keepout_box(own.bounds(), target.bounds());
                let (low, high) = (point - bounds.min, bounds.max - point);
                let rank = [low.x.least(low.y).least(high.x).least(high.y), low.x, low.y];
                if deepest.as_ref().is_none_or(|(best, _)| rank > *best) {
                    let area = Area { bounds, keepout: Keepout::new(own, target) };
                    if area.buries(point, search.depth) {
                        deepest = Some((rank, area));
                    }
                }
            });
            GO_ON
        });
        deepest.map(|(_, area)| area)
    }
}
