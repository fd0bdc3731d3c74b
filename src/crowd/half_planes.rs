//! Sliding a point a short distance among convex obstacles, by projection onto separating
//! half-planes.
//!
//! If a half-plane that is clear of an obstacle contains both ends of a move, the move misses that
//! obstacle. An obstacle with no such half-plane gives a constraint, and the goal is projected onto
//! it. The deepest constraint goes first, so that a wall's face takes precedence over the internal
//! corners at its seams (ghost collisions).

use super::nearby::{CSpaceObstacle, NearbyWalls, ObstacleCore};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Side, Sides, Vec2};

/// Two constraints determine a point. The extra iterations handle obstacles that the first two
/// projections move it into.
const MOST_CONSTRAINTS: usize = 4;
/// The margin for `f64` rounding, relative to the coordinates, on a half-plane that is not
/// axis-aligned.
const SLANT_MARGIN: f64 = 1.0 / (1u64 << 44) as f64;
/// An overlap counts from this depth on, relative to the coordinates. It is above every margin here.
const LEAST_DEPTH: f64 = 1.0 / (1u64 << 34) as f64;
/// Normals whose cross product is below this are taken to be parallel.
const PARALLEL: f64 = 1e-9;

/// The offsets from the start whose dot product with `normal` is at least `least`.
#[derive(Clone, Copy)]
struct HalfPlane {
    normal: DVec2,
    least: f64,
}

impl HalfPlane {
    /// The signed distance from the boundary: negative outside the half-plane.
    #[inline]
    fn gap(self, offset: DVec2) -> f64 {
        self.normal.dot(offset) - self.least
    }
}

/// An obstacle that a straight move may enter.
#[derive(Clone, Copy)]
struct Constraint {
    plane: HalfPlane,
    /// The signed distance from the end of the move to the obstacle. It is positive if the move
    /// only cuts a corner.
    gap: f64,
}

impl Constraint {
    /// A sort key with a total order, so that ties do not depend on the order of the obstacles.
    /// Where a corner meets a corner exactly, motion in y is blocked and motion in x continues.
    fn rank(self) -> [f64; 5] {
        let HalfPlane { normal, least } = self.plane;
        [self.gap, normal.x.abs(), normal.x, normal.y, -least]
    }
}

impl NearbyWalls {
    /// Whether the move starts inside an obstacle.
    pub fn contains_start(&self) -> bool {
        self.obstacles().iter().any(|obstacle| self.facing(obstacle, DVec2::ZERO).least > 0.0)
    }

    /// The shortest way out of each obstacle that is solid all round, and that the start is in by more
    /// than rounding.
    pub fn ways_out(&self) -> impl Iterator<Item = DVec2> {
        let solid = self.obstacles().iter().filter(|obstacle| obstacle.sides == Sides::ALL);
        solid.filter_map(|obstacle| {
            let HalfPlane { normal, least } = self.facing(obstacle, DVec2::ZERO);
            let scale = DVec2::from(self.start()).extent() + obstacle.radius + 1.0;
            (least > scale * LEAST_DEPTH).then_some(normal * least)
        })
    }

    /// Where the slide ends, or `None` if the point is wedged too tightly to find out. It enters no
    /// obstacle, and goes no deeper into one that it starts in.
    pub fn slide_to(&self, goal: Vec2) -> Option<Vec2> {
        let (mut end, mut last) = (goal, None::<HalfPlane>);
        for _ in 0..=MOST_CONSTRAINTS {
            let Some(Constraint { plane, .. }) = self.deepest(end) else { return Some(end) };
            let alone = self.project(goal, plane, None)?;
            end = match last.filter(|last| last.gap(self.offset(alone)) < 0.0) {
                // The previous constraint may have come from a seam behind this face, so drop it if
                // this one is enough.
                Some(_) if self.deepest(alone).is_none() => return Some(alone),
                Some(last) => self.project(goal, plane, Some(last))?,
                None => alone,
            };
            last = Some(plane);
        }
        None
    }

    #[inline]
    fn offset(&self, position: Vec2) -> DVec2 {
        DVec2::from(position) - self.start().into()
    }

    fn deepest(&self, end: Vec2) -> Option<Constraint> {
        let (end, mut deepest) = (self.offset(end), None::<Constraint>);
        for obstacle in self.obstacles() {
            let at_end = self.facing(obstacle, end);
            let (gap, contains_start) = (at_end.gap(end), at_end.least <= 0.0);
            if (gap >= 0.0) & contains_start {
                continue;
            }
            let at_start = self.facing(obstacle, DVec2::ZERO);
            let no_deeper = HalfPlane { least: at_start.least.least(0.0), ..at_start };
            let found = Constraint { plane: if contains_start { at_end } else { no_deeper }, gap };
            let is_solid = obstacle.sides == Sides::ALL
                || (at_start.least <= 0.0
                    && obstacle.sides.contains(Side::facing(found.plane.normal.rounded())));
            if is_solid
                && no_deeper.gap(end) < 0.0
                && (gap < 0.0 || !self.is_beside(obstacle, end))
                && deepest.is_none_or(|deepest| found.rank() < deepest.rank())
            {
                deepest = Some(found);
            }
        }
        deepest
    }

    /// Whether an obstacle lies wholly to one side of the line from the start through an offset.
    fn is_beside(&self, obstacle: &CSpaceObstacle, offset: DVec2) -> bool {
        let across = offset.outward() / offset.length();
        let is_clear = |corners: &[DVec2]| {
            let clearance =
                |corner: &DVec2| obstacle.radius + self.margin(obstacle, across, *corner);
            let is_on =
                |side: f64| corners.iter().all(|it| across.dot(*it) * side >= clearance(it));
            is_on(1.0) || is_on(-1.0)
        };
        match &obstacle.core_shape {
            &ObstacleCore::Box(DAabb { min, max }) => {
                is_clear(&[min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)])
            }
            ObstacleCore::Hull(corners) => is_clear(self.corners(corners)),
        }
    }

    #[inline(always)]
    fn margin(&self, obstacle: &CSpaceObstacle, normal: DVec2, point: DVec2) -> f64 {
        let scale = DVec2::from(self.start()).extent() + point.extent() + obstacle.radius;
        let is_slanted = (normal.x != 0.0) & (normal.y != 0.0);
        scale * SLANT_MARGIN * f64::from(u8::from(is_slanted))
    }

    /// The half-plane that touches an obstacle where it is nearest to an offset.
    #[inline(always)]
    fn facing(&self, obstacle: &CSpaceObstacle, offset: DVec2) -> HalfPlane {
        let (normal, point) = match &obstacle.core_shape {
            &ObstacleCore::Box(edges) => nearest_on_box(edges, offset),
            ObstacleCore::Hull(corners) => nearest_on_hull(self.corners(corners), offset),
        };
        let margin = self.margin(obstacle, normal, point);
        HalfPlane { normal, least: normal.dot(point) + obstacle.radius + margin }
    }

    /// Projects `goal` onto the boundary of `plane`, or onto its intersection with that of `other`.
    /// Returns an adjacent `f32` point that lies in both half-planes, if there is one.
    fn project(&self, goal: Vec2, plane: HalfPlane, other: Option<HalfPlane>) -> Option<Vec2> {
        let mut offset = self.offset(goal) - plane.normal * plane.gap(self.offset(goal));
        if let Some(other) = other {
            let along = plane.normal.outward();
            let rate = Some(other.normal.dot(along)).filter(|rate| rate.abs() >= PARALLEL)?;
            offset = offset - along * (other.gap(offset) / rate);
        }
        let nearest = (offset + self.start().into()).rounded();
        let fits = |&float: &Vec2| {
            let holds = |plane: HalfPlane| plane.gap(self.offset(float)) >= 0.0;
            holds(plane) && other.is_none_or(holds) && float.check().is_ok()
        };
        Some(nearest).filter(fits).or_else(|| {
            let [xs, ys] = [nearest.x, nearest.y].map(|at| [at, at.next_up(), at.next_down()]);
            xs.into_iter().flat_map(|x| ys.map(|y| Vec2::new(x, y))).find(fits)
        })
    }
}

/// The outward normal at the point of the outline that is nearest to `to`, and that point.
#[inline(always)]
fn nearest_on_box(DAabb { min, max }: DAabb, to: DVec2) -> (DVec2, DVec2) {
    let point = DVec2::new(to.x.least(max.x).most(min.x), to.y.least(max.y).most(min.y));
    let length = (to - point).length();
    if length > 0.0 {
        return ((to - point) / length, point);
    }
    let exits = [
        (DVec2::new(0.0, 1.0), DVec2::new(to.x, max.y)),
        (DVec2::new(0.0, -1.0), DVec2::new(to.x, min.y)),
        (DVec2::new(1.0, 0.0), DVec2::new(max.x, to.y)),
        (DVec2::new(-1.0, 0.0), DVec2::new(min.x, to.y)),
    ];
    let depth = |(normal, point): (DVec2, DVec2)| normal.dot(point - to);
    let shorter = |best, exit| if depth(exit) < depth(best) { exit } else { best };
    exits.into_iter().fold(exits[0], shorter)
}

/// As [`nearest_on_box`], but the point may be any on the nearest edge.
fn nearest_on_hull(corners: &[DVec2], to: DVec2) -> (DVec2, DVec2) {
    let (mut nearest, mut least_square) = (corners[0], f64::INFINITY);
    let (mut face, mut greatest_height) = ((DVec2::new(1.0, 0.0), corners[0]), None::<f64>);
    for (&corner, &next) in corners.iter().zip(corners[1..].iter().chain(corners)) {
        let (edge, offset) = (next - corner, to - corner);
        if offset.dot(offset) < least_square {
            (nearest, least_square) = (corner, offset.dot(offset));
        }
        if edge == DVec2::ZERO {
            continue;
        }
        let normal = edge.outward() / edge.length();
        let height = normal.dot(offset);
        if height >= 0.0 && (0.0..=edge.dot(edge)).contains(&offset.dot(edge)) {
            return (normal, corner);
        }
        if greatest_height.is_none_or(|greatest| height > greatest) {
            (face, greatest_height) = ((normal, corner), Some(height));
        }
    }
    let is_inside = corners.len() > 2 && greatest_height.is_some_and(|height| height < 0.0);
    if is_inside || least_square == 0.0 {
        return face;
    }
    ((to - nearest) / least_square.sqrt(), nearest)
}
