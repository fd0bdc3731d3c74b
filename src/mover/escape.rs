//! Depenetration: the minimum translation that frees a mover that starts inside obstacles.
//!
//! Each convex piece of an obstacle blocks a region of positions, its Minkowski difference with the
//! mover. Leaving one region can enter another, so this is a best-first search for the nearest
//! point outside their union.
//!
//! Regions are added lazily. The search tries the nearest point outside all the known ones, and if
//! another piece blocks that point, adds its region and repeats. It therefore examines only the
//! pieces that matter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::carriers::SolidId;
use super::exits::BlockedRegion;
use super::exits::{crossings, nearest_on};
use super::intruders::{Intruder, Solids};
use super::moved::MoveHit;
use super::rules::Mover;
use super::sweep::MoveSweep;
use crate::geometry::cast::{GO_ON, Obstacles};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Side, Vec2};
use crate::query::Target;
use crate::sort::ShortSort;

/// A point on one region's boundary counts as inside another only if it is this many tolerances
/// deep.
const INSIDE_DEPTH: f64 = 16.0;
/// The search gives up after about this many tests of a point against a piece.
const MAX_WORK: usize = 1 << 24;
/// Finding the pieces at a point counts as this many tests for each part of the mover.
const WORK_PER_PART: usize = 256;
/// The search also gives up after meeting this many bodies that are not fixed. In such a crowd the
/// nearest free position is far off, and will have moved by the next frame.
const MAX_CROWD: usize = 16;

/// A candidate position, ordered by distance. Ties go to +x, then -x, +y and -y, as they do for
/// contacts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    distance: u64,
    rank: usize,
    point: [u64; 2],
}

struct EscapeSearch {
    start: DVec2,
    /// The other places whose nearest exits are tried: the mover's, before solids ran into it.
    earlier: SmallVec<[DVec2; 2]>,
    limit: f64,
    depth: f64,
    regions: Vec<BlockedRegion>,
    exits: BinaryHeap<Reverse<Exit>>,
    work: usize,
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

impl EscapeSearch {
    fn add_region(&mut self, region: BlockedRegion) {
        let touches = |other: &&BlockedRegion| {
            region.core.grown(region.radius + other.radius + self.depth).touches(other.core)
        };
        let neighbors: Vec<&BlockedRegion> = self.regions.iter().filter(touches).collect();
        let mut add = |point: DVec2| {
            let covers = |other: &BlockedRegion| {
                self.work += 1;
                other.contains(point, self.depth)
            };
            let is_near = (point - self.start).length() <= self.limit;
            if is_near && !neighbors.iter().copied().chain([&region]).any(covers) {
                self.exits.push(Reverse(Exit::new(point, self.start)));
            }
        };
        for &from in [self.start].iter().chain(&self.earlier) {
            nearest_on(&region, from, &mut add);
        }
        let mut pairs = 0;
        for other in &neighbors {
            pairs += region.edges.len() * other.edges.len();
            crossings(&region, other, &mut add);
        }
        self.work += pairs;
        self.regions.push(region);
    }

    /// The tip of a narrow pocket may contain no free `f32` position. This adds candidates farther
    /// out, where the pocket is wide enough to hold one.
    fn add_exits_past_tip(&mut self, tip: DVec2) {
        let spacing = (tip.extent() * f64::from(f32::EPSILON)).most(4.0 * self.depth);
        let walls = self.regions.iter().filter(|region| region.contains(tip, -self.depth));
        let thickened = |region: &BlockedRegion| BlockedRegion {
            radius: region.radius + spacing,
            ..region.clone()
        };
        let walls: Vec<BlockedRegion> = walls.map(thickened).collect();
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
        while self.work < MAX_WORK && self.regions.len() <= Mover::MAX_ESCAPE_PIECES {
            let Reverse(exit) = self.exits.pop()?;
            while self.exits.peek().is_some_and(|Reverse(next)| *next == exit) {
                self.exits.pop();
            }
            let point = DVec2::new(f64::from_bits(exit.point[0]), f64::from_bits(exit.point[1]));
            self.work += self.regions.len();
            if !self.regions.iter().any(|region| region.contains(point, self.depth)) {
                return Some(point);
            }
        }
        None
    }
}

impl MoveSweep<'_> {
    /// Moves to the nearest free position, or else reports the mover crushed.
    #[cold]
    pub fn escape(&mut self) {
        let start = self.position();
        let mut hits = self.overlapped();
        let intruders = self.intruders(hits.iter().map(|hit| hit.target));
        match self.nearest_free(&intruders) {
            Some(position) => {
                let normal = (DVec2::from(position) - start).rounded().normalized();
                for hit in &mut hits {
                    hit.normal = normal.unwrap_or(hit.normal);
                    hit.side = Side::facing(hit.normal);
                }
                self.moved.go_to(position);
            }
            None => {
                self.moved.crushed = true;
                self.moved.intrusions =
                    intruders.iter().filter_map(|&intruder| self.intrusion(intruder)).collect();
            }
        }
        self.moved.hits.extend(hits);
    }

    /// Hits for the obstacles that the mover overlaps: the first `Mover::MAX_HITS` in order of
    /// target.
    fn overlapped(&self) -> Vec<MoveHit> {
        let (shape, position) = (&self.shape, self.position());
        let mut hits = Vec::new();
        let keep_first = |hits: &mut Vec<MoveHit>| {
            hits.sort_short_by_key(|hit| hit.target);
            hits.truncate(Mover::MAX_HITS);
        };
        let mut last_wanted = None;
        self.scene.visit(shape.bounds, &shape.resting_at(position), |target, solid| {
            let is_wanted = last_wanted.is_none_or(|last| target < last);
            if is_wanted
                && !solid.is_one_way()
                && self.scene.blocks(target)
                && solid.overlaps(shape, position)
            {
                hits.push(self.hit_inside(target, solid.penetration(shape, position)));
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

    fn nearest_free(&self, intruders: &[Intruder]) -> Option<Vec2> {
        let (start, center) = (self.position(), self.center());
        let moved_in: Vec<_> = intruders.iter().filter(|one| one.advance != DVec2::ZERO).collect();
        let has_moved_in = |solid: &SolidId| moved_in.iter().any(|one| one.solid == *solid);
        let buried_in = self.solids_met(&center, start, DVec2::ZERO);
        // A press is a solid that has already pushed aside whatever it could. A mover whose center
        // is still inside one had no room, so it is crushed.
        let is_press =
            |&solid: &SolidId| self.scene.world().is_some_and(|world| world.is_press(solid));
        let placed_in: Solids =
            buried_in.iter().copied().filter(|solid| !has_moved_in(solid)).collect();
        // The mover goes at most `reach` from the start, or from the line along which an intruder
        // would have pushed it.
        let (reach, pushes) = match self.scene.rules.max_escape {
            Some(limit) => (limit.into(), &[][..]),
            None if buried_in.iter().any(is_press) => return None,
            None if placed_in.is_empty() => (self.shape.bounds.size().length(), &moved_in[..]),
            None => (f64::INFINITY, &[][..]),
        };
        let is_allowed = |point: DVec2| {
            let is_beside = |push: DVec2| {
                let along = ((point - start).dot(push) / push.dot(push)).clamp(0.0, 1.0);
                (point - start - push * along).length() <= reach
            };
            // The center may leave the solids that it was placed in, but must not cross any other.
            let may_cross = |solid: &SolidId| placed_in.contains(solid) || has_moved_in(solid);
            let stays_on_its_side = |&&Intruder { solid, advance }: &&Intruder| {
                !self.solids_met(&center, start + advance, point - start - advance).contains(&solid)
            };
            (pushes.is_empty() || pushes.iter().any(|one| is_beside(one.advance)))
                && self.solids_met(&center, start, point - start).iter().all(may_cross)
                && moved_in.iter().all(stays_on_its_side)
        };
        let mut search = EscapeSearch {
            start,
            earlier: moved_in.iter().map(|one| start + one.advance).collect(),
            limit: reach + pushes.iter().map(|one| one.advance.length()).fold(0.0, f64::max),
            depth: INSIDE_DEPTH * self.shape.resting_at(start).tolerance,
            regions: Vec::new(),
            exits: BinaryHeap::new(),
            work: 0,
        };
        let (mut crowd, mut work_per_point) = (SmallVec::<[Target; MAX_CROWD]>::new(), 0);
        self.shape.for_each_part(|_| work_per_point += WORK_PER_PART);

        let mut point = start;
        loop {
            search.work += work_per_point;
            if let Some((target, region)) = self.deepest_region(point, &mut search) {
                if self.scene.body(target).is_some_and(|body| !body.is_fixed())
                    && !crowd.contains(&target)
                {
                    if crowd.len() == MAX_CROWD {
                        return None;
                    }
                    crowd.push(target);
                }
                search.add_region(region);
            } else if let Some(position) = self.free_float(None, point, DVec2::ZERO) {
                // The far side of a closed edge is beyond the coordinate limit, so reject it.
                if is_allowed(point) && position.check().is_ok() {
                    return Some(position);
                }
            } else {
                search.add_exits_past_tip(point);
            }
            point = search.next()?;
        }
    }

    /// Among the pieces that the mover would overlap at a point, the one whose blocked region has
    /// the point deepest inside its bounds.
    fn deepest_region(
        &self,
        point: DVec2,
        search: &mut EscapeSearch,
    ) -> Option<(Target, BlockedRegion)> {
        let path = self.shape.path(search.start, point - search.start, 1.0);
        let mut deepest = None::<([f64; 3], Target, BlockedRegion)>;
        self.visit(&self.shape.resting_at(point), |collider| {
            search.work += 1;
            let (bounds, target) = (collider.difference.bounds(), collider.source.name);
            let (low, high) = (point - bounds.min, bounds.max - point);
            let rank = [low.x.least(low.y).least(high.x).least(high.y), low.x, low.y];
            if deepest.as_ref().is_none_or(|best| (rank, target) > (best.0, best.1))
                && collider.difference.contains(point, search.depth)
                && (!collider.is_one_way() || collider.entry(&path).is_some())
            {
                deepest = Some((rank, target, BlockedRegion::new(&collider.difference)));
            }
            GO_ON
        });
        deepest.map(|(_, target, region)| (target, region))
    }
}
