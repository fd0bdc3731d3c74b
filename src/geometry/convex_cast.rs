//! Moving one convex part against another.
//!
//! If the mover's path crosses the target at all, it enters at the latest of the times at which
//! it closes the gap along some axis. The axes that matter are the same as for a contact.

use super::Vec2;
use super::convex::{Convex, Core};
use super::real::{Precise, Real};
use super::separation::{Hull, overhang};

/// Rounding in `f64` stays below this share of the largest coordinate involved.
pub(super) const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The moment at which a moving part meets another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// In units of the motion.
    pub t: f64,
    /// A unit vector out of the target.
    pub normal: Precise,
    pub started_inside: bool,
    /// Corner met corner, so another face could be named too. The one nearer to y was.
    pub at_corner: bool,
}

/// A mover without width runs along a target's boundary, or through one of its corners.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Graze {
    /// When the mover's tip first and last touches.
    pub from: f64,
    pub to: f64,
    /// The target reaches out on this side of the path. A segment along it does on neither.
    pub left: bool,
    pub right: bool,
    /// Of the face that leads to the first touch.
    pub normal: Precise,
}

pub(crate) enum Passage {
    Miss,
    Graze(Graze),
    Hit(Entry),
}

impl Convex<'_> {
    /// What an endless move does to a target that it does not overlap at the start.
    pub fn passage(&self, motion: Precise, target: &Convex) -> Passage {
        if motion == Precise::ZERO {
            return Passage::Miss;
        }
        self.disc_passage(motion, target).unwrap_or_else(|| {
            self.with_hulls(target, |mover, target| passage(mover, motion, target))
        })
    }

    /// A shortcut for a ray or a circle against a circle, unless it is a graze.
    #[inline]
    fn disc_passage(&self, motion: Precise, target: &Convex) -> Option<Passage> {
        let (Core::Point(Vec2::ZERO), Core::Point(Vec2::ZERO)) = (self.core, target.core) else {
            return None;
        };
        let offset = target.position - self.position;
        let (reach, speed) = (f64::from(self.radius) + f64::from(target.radius), motion.length());
        match arc(offset, reach, motion, speed) {
            Some(entry) if offset.dot(motion) > 0.0 => {
                Some(Passage::Hit(Entry { t: entry.t.most(0.0), ..entry }))
            }
            None if motion.cross(offset).abs() == reach * speed => None,
            _ => Some(Passage::Miss),
        }
    }
}

fn passage(mover: Hull<f64>, motion: Precise, target: Hull<f64>) -> Passage {
    let reach = mover.radius + target.radius;
    let side_reach = if reach > 0.0 { reach * motion.length() } else { 0.0 };
    let (mover_right, mover_left) = flanks(mover, motion);
    let (target_right, target_left) = flanks(target, motion);
    let left = motion.cross(target_left - mover_right) + side_reach;
    let right = motion.cross(mover_left - target_right) + side_reach;
    if left > 0.0 && right > 0.0 {
        return entry(mover, motion, target).map_or(Passage::Miss, Passage::Hit);
    }
    let has_width = mover.radius > 0.0 || motion.cross(mover_left - mover_right) > 0.0;
    if has_width || left < 0.0 || right < 0.0 {
        return Passage::Miss;
    }

    let ahead = |point: &Precise| point.dot(motion) / motion.dot(motion);
    let tip = mover.points.iter().map(ahead).fold(f64::NEG_INFINITY, Real::most);
    let (flank, toward) = if left > 0.0 { (target_right, 1.0) } else { (target_left, -1.0) };
    let touching = target.points.iter().filter(|&&p| motion.cross(p - flank) * toward <= 0.0);
    let (from, to) = touching
        .map(ahead)
        .fold((f64::INFINITY, f64::NEG_INFINITY), |span, t| (t.least(span.0), t.most(span.1)));
    let face = latest_face(mover, motion, target).0.filter(|_| reach == 0.0);
    let normal = face.map_or(-motion / motion.length(), |face| face.normal);
    let (left, right) = (left > 0.0, right > 0.0);
    Passage::Graze(Graze { from: from - tip, to: to - tip, left, right, normal })
}

/// The points farthest to the right and to the left of a direction.
fn flanks(hull: Hull<f64>, direction: Precise) -> (Precise, Precise) {
    let (mut right, mut left) = (hull.points[0], hull.points[0]);
    for &point in &hull.points[1..] {
        if direction.cross(point - right) < 0.0 {
            right = point;
        } else if direction.cross(point - left) > 0.0 {
            left = point;
        }
    }
    (right, left)
}

/// The largest number that goes into a test on these hulls.
fn scale(a: Hull<f64>, b: Hull<f64>) -> f64 {
    a.points.iter().chain(b.points).map(|point| point.extent()).fold(0.0, Real::most)
        + (a.radius + b.radius)
}

/// A face of either hull, seen as a wall that the mover must get behind.
#[derive(Clone, Copy)]
pub(super) struct Wall {
    /// Out of the target; as long as the face.
    pub outward: Precise,
    pub length: f64,
    /// How far the mover is in front of it, times `length`.
    pub clearance: f64,
}

pub(super) fn for_each_wall(mover: Hull<f64>, target: Hull<f64>, mut visit: impl FnMut(Wall)) {
    for (own, other, sign) in [(target, mover, 1.0), (mover, target, -1.0)] {
        for (&start, &edge) in own.points.iter().zip(own.edges) {
            if edge.dot(edge) > f64::TINY_SQUARE {
                let heights = other.points.iter().map(|&point| (point - start).cross(edge));
                let length = edge.length();
                let reach = (mover.radius + target.radius) * length;
                let clearance = heights.fold(f64::INFINITY, Real::least) - reach;
                visit(Wall { outward: edge.outward() * sign, length, clearance });
            }
        }
    }
}

/// The last wall that the mover gets behind, and whether it is already out through another.
fn latest_face(mover: Hull<f64>, motion: Precise, target: Hull<f64>) -> (Option<Entry>, bool) {
    let (mut latest, mut leaving) = (None::<Entry>, false);
    let tie = scale(mover, target) * ROUNDING / motion.extent();
    for_each_wall(mover, target, |wall| {
        let closing = -wall.outward.dot(motion);
        if closing <= 0.0 {
            leaving |= closing < 0.0 && wall.clearance >= 0.0;
            return;
        }
        let (t, normal) = (wall.clearance / closing, wall.outward / wall.length);
        match &mut latest {
            Some(best) if t < best.t - tie => {}
            Some(best) if t <= best.t + tie => {
                best.at_corner |= best.normal.cross(normal).abs() > ROUNDING;
                best.t = t.most(best.t);
                if normal.y.abs() > best.normal.y.abs() {
                    best.normal = normal;
                }
            }
            _ => latest = Some(Entry { t, normal, started_inside: false, at_corner: false }),
        }
    });
    (latest, leaving)
}

/// The entry of a mover whose line of travel crosses the target, unless that lies behind it.
fn entry(mover: Hull<f64>, motion: Precise, target: Hull<f64>) -> Option<Entry> {
    let rounding = scale(mover, target) * ROUNDING;
    let (mut latest, leaving) = latest_face(mover, motion, target);
    if leaving {
        return None;
    }
    if mover.radius + target.radius > 0.0
        && let Some(arc) = earliest_arc(mover, motion, target)
    {
        // A face wins a tie, since its normal is exact.
        let face_wins = latest.is_some_and(|face| arc.t <= face.t + rounding / motion.extent());
        latest = if face_wins { latest } else { Some(arc) };
    }
    // A start within rounding of the surface is a start in contact.
    let ahead = latest.filter(|entry| entry.t * entry.normal.dot(motion) <= rounding)?;
    Some(Entry { t: ahead.t.most(0.0), ..ahead })
}

/// When the gap closes along the axis on which two rounded corners first meet.
fn earliest_arc(mover: Hull<f64>, motion: Precise, target: Hull<f64>) -> Option<Entry> {
    let (reach, speed) = (mover.radius + target.radius, motion.length());
    let corners = mover.points.iter().flat_map(|&a| target.points.iter().map(move |&b| (a, b)));
    let arcs = corners.filter_map(|(a, b)| Some((arc(b - a, reach, motion, speed)?, a, b)));
    let (entry, from, to) =
        arcs.reduce(|best, next| if next.0.t < best.0.t { next } else { best })?;
    let normal = entry.normal;
    let overhang = overhang(mover.points, from, -normal) + overhang(target.points, to, normal);
    let t = if overhang > 0.0 { entry.t + overhang / normal.dot(motion) } else { entry.t };
    Some(Entry { t, ..entry })
}

/// Where the line along `motion` enters a circle, which may be behind its origin.
#[inline]
fn arc(center: Precise, radius: f64, motion: Precise, speed: f64) -> Option<Entry> {
    // Working from the distance to the side avoids the cancellation in the quadratic formula.
    let (aside, widest) = (motion.cross(center), radius * speed);
    (aside.abs() < widest).then(|| {
        let short = ((widest - aside) * (widest + aside)).sqrt();
        let t = (motion.dot(center) - short) / motion.dot(motion);
        let normal = (motion.outward() * aside - motion * short) / (widest * speed);
        Entry { t, normal, started_inside: false, at_corner: false }
    })
}
