//! The shortest way out, for a mover that starts inside something.
//!
//! The search tries the nearest point that is outside all the pieces that it knows of. If that is
//! inside another, it learns of that one and goes on, so it looks at no more than it must.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::exits::{crossings, nearest_on};
use super::moved::MoveHit;
use super::rules::Mover;
use super::sweep::Sweep;
use crate::geometry::cast::{ConvexPart, Edge, GO_ON, MinkowskiDifference, MovingShape, Obstacles};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Side, Vec2};
use crate::world::Target;

/// A point on one boundary is inside another area only if it is this many tolerances deep.
const BURIED: f64 = 16.0;
/// The search gives up after about this many tests of a point against a piece.
const MAX_WORK: usize = 1 << 24;
/// Finding the pieces at a point counts as this many tests for each part of the mover.
const WORK_PER_PART: usize = 256;
/// It also gives up once this many unfixed bodies have been in the way. In such a crowd the nearest
/// free place is far off, and will have moved by the next frame.
const MAX_CROWD: usize = 16;
/// The mover's center is a box this many tolerances each way, which no seam lets through.
const CENTER_SIZE: f64 = 256.0;

/// The positions that one piece rules out: a Minkowski difference, with all its edges.
#[derive(Clone)]
pub(super) struct Area {
    core: DAabb,
    pub radius: f64,
    pub edges: SmallVec<[Edge; 4]>,
    is_box: bool,
}

/// Ordered by distance; ties go to +x, then -x, +y and -y, as they do for contacts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    distance: u64,
    rank: usize,
    point: [u64; 2],
}

struct Search {
    start: DVec2,
    limit: f64,
    depth: f64,
    areas: Vec<Area>,
    exits: BinaryHeap<Reverse<Exit>>,
    work: usize,
}

impl Area {
    fn new(difference: &MinkowskiDifference) -> Self {
        let MinkowskiDifference { core, radius, edges } = *difference;
        Self {
            core,
            radius,
            edges: difference.with_edges(SmallVec::from_slice),
            is_box: edges.is_empty(),
        }
    }

    fn buries(&self, point: DVec2, depth: f64) -> bool {
        let edges = if self.is_box { &[] } else { &self.edges[..] };
        MinkowskiDifference { core: self.core, radius: self.radius, edges }.contains(point, depth)
    }
}

impl Exit {
    fn new(point: DVec2, start: DVec2) -> Self {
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
            area.core.grown(area.radius + other.radius + self.depth).touches(other.core)
        };
        let neighbors: Vec<&Area> = self.areas.iter().filter(touches).collect();
        let mut add = |point: DVec2| {
            let covers = |other: &Area| {
                self.work += 1;
                other.buries(point, self.depth)
            };
            let is_near = (point - self.start).length() <= self.limit;
            if is_near && !neighbors.iter().copied().chain([&area]).any(covers) {
                self.exits.push(Reverse(Exit::new(point, self.start)));
            }
        };
        nearest_on(&area, self.start, &mut add);
        let mut pairs = 0;
        for other in &neighbors {
            pairs += area.edges.len() * other.edges.len();
            crossings(&area, other, &mut add);
        }
        self.work += pairs;
        self.areas.push(area);
    }

    /// No float fits in the tip of a narrow pocket. This adds the places where it is wide enough.
    fn look_past(&mut self, tip: DVec2) {
        let spacing = (tip.extent() * f64::from(f32::EPSILON)).most(4.0 * self.depth);
        let walls = self.areas.iter().filter(|area| area.buries(tip, -self.depth));
        let thickened = |area: &Area| Area { radius: area.radius + spacing, ..area.clone() };
        let walls: Vec<Area> = walls.map(thickened).collect();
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
    fn next(&mut self) -> Option<DVec2> {
        while self.work < MAX_WORK && self.areas.len() <= Mover::MAX_ESCAPE_PIECES {
            let Reverse(exit) = self.exits.pop()?;
            while self.exits.peek().is_some_and(|Reverse(next)| *next == exit) {
                self.exits.pop();
            }
            let point = DVec2::new(f64::from_bits(exit.point[0]), f64::from_bits(exit.point[1]));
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

impl Sweep<'_> {
    /// Moves to the nearest free position, or else reports the mover crushed.
    #[cold]
    pub fn escape(&mut self) {
        let start = self.position();
        let mut hits = self.overlapped();
        match self.nearest_free() {
            Some(position) => {
                let normal = (DVec2::from(position) - start).rounded().normalized();
                for hit in &mut hits {
                    hit.normal = normal.unwrap_or(hit.normal);
                    hit.side = Side::facing(hit.normal);
                }
                self.moved.go_to(position);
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
        self.scene.visit(figure.bounds, &figure.resting_at(position), |target, solid| {
            let is_wanted = last_wanted.is_none_or(|last| target < last);
            if is_wanted
                && !solid.is_one_way()
                && self.scene.blocks(target)
                && solid.overlaps(figure, position)
            {
                hits.push(self.hit_inside(target, solid.penetration(figure, position)));
                if hits.len() == 2 * Mover::MAX_HITS {
                    keep_first(&mut hits);
                    last_wanted = hits.last().map(|hit| hit.target);
                }
            }
            GO_ON
        });
        keep_first(&mut hits);
        hits
    }

    fn nearest_free(&self) -> Option<Vec2> {
        let (start, bounds) = (self.position(), self.figure.bounds);
        let tolerance = self.figure.resting_at(start).tolerance;
        let center = MovingShape::from(ConvexPart::from(
            DAabb::at(bounds.center()).grown(CENTER_SIZE * tolerance),
        ));
        let buried_in = self.solids_met(&center, DVec2::ZERO);
        let is_press =
            |&solid: &Target| self.scene.world().is_some_and(|world| world.is_press(solid));
        let limit = match self.scene.rules.max_escape {
            Some(limit) => limit.into(),
            None if buried_in.is_empty() => bounds.size().length(),
            None if buried_in.iter().any(is_press) => return None,
            None => f64::INFINITY,
        };
        let (areas, exits) = (Vec::new(), BinaryHeap::new());
        let mut search = Search { start, limit, depth: BURIED * tolerance, areas, exits, work: 0 };
        let (mut crowd, mut work_per_point) = (SmallVec::<[Target; MAX_CROWD]>::new(), 0);
        self.figure.for_each_part(|_| work_per_point += WORK_PER_PART);

        let mut point = start;
        loop {
            search.work += work_per_point;
            if let Some((target, area)) = self.deepest_area(point, &mut search) {
                if self.scene.body(target).is_some_and(|body| !body.is_fixed())
                    && !crowd.contains(&target)
                {
                    if crowd.len() == MAX_CROWD {
                        return None;
                    }
                    crowd.push(target);
                }
                search.learn(area);
            } else if let Some(position) = self.free_float(None, point, DVec2::ZERO) {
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
    fn solids_met(&self, figure: &MovingShape, by: DVec2) -> SmallVec<[Target; 2]> {
        let path = figure.path(self.position(), by, 1.0);
        let mut met = SmallVec::<[Target; 2]>::new();
        self.scene.visit(figure.bounds, &path, |target, solid| {
            if self.scene.blocks(target) && !met.iter().any(|&other| is_same_solid(other, target)) {
                let impact = solid.met_by(figure).first_impact(&path);
                let enters = impact.is_some_and(|impact| path.order(impact.t, 1.0).is_lt());
                if enters || !solid.is_one_way() && solid.overlaps(figure, path.from) {
                    met.push(target);
                }
            }
            GO_ON
        });
        met
    }

    /// Of the pieces that the mover would be inside at a point, the one that rules out the most.
    fn deepest_area(&self, point: DVec2, search: &mut Search) -> Option<(Target, Area)> {
        let way = self.figure.path(search.start, point - search.start, 1.0);
        let mut deepest = None::<([f64; 3], Target, Area)>;
        self.visit(&self.figure.resting_at(point), |collider| {
            search.work += 1;
            let (bounds, target) = (collider.difference.bounds(), collider.source.name);
            let (low, high) = (point - bounds.min, bounds.max - point);
            let rank = [low.x.least(low.y).least(high.x).least(high.y), low.x, low.y];
            if deepest.as_ref().is_none_or(|best| (rank, target) > (best.0, best.1))
                && collider.difference.contains(point, search.depth)
                && (!collider.is_one_way() || collider.entry(&way).is_some())
            {
                deepest = Some((rank, target, Area::new(&collider.difference)));
            }
            GO_ON
        });
        deepest.map(|(_, target, area)| (target, area))
    }
}
