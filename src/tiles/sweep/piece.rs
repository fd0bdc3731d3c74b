//! Convex pieces in `f64`, and what happens when one moves against another.

use smallvec::SmallVec;

use super::keepout::Keepout;
use super::touch::{Face, Path, Touch};
use crate::geometry::real::Real;
use crate::geometry::{Extent, Precise};

pub(crate) type Points = SmallVec<[Precise; 4]>;

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Box(Extent),
    /// The points turn from +x to +y.
    Hull {
        points: Points,
        radius: f64,
    },
}

/// What a path does to an obstacle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meeting {
    pub starts_inside: bool,
    /// Whether the mover would overlap it at the position that was asked about.
    pub ends_inside: bool,
    pub touch: Option<Touch<()>>,
}

impl Piece {
    #[inline]
    pub fn with_points<T>(&self, read: impl FnOnce(&[Precise]) -> T) -> T {
        let corners;
        read(match *self {
            Self::Box(Extent { min, max }) => {
                corners = [min, Precise::new(max.x, min.y), max, Precise::new(min.x, max.y)];
                &corners
            }
            Self::Hull { ref points, .. } => points,
        })
    }

    #[inline]
    pub fn radius(&self) -> f64 {
        match *self {
            Self::Box(_) => 0.0,
            Self::Hull { radius, .. } => radius,
        }
    }

    #[inline]
    pub fn bounds(&self) -> Extent {
        match self {
            Self::Box(extent) => *extent,
            Self::Hull { points, radius } => Extent::around(points.iter().copied()).grown(*radius),
        }
    }

    /// The two ends of a piece that has no area.
    pub fn as_line(&self) -> Option<[Precise; 2]> {
        match *self {
            Self::Box(Extent { min, max }) => {
                (min.x == max.x || min.y == max.y).then_some([min, max])
            }
            Self::Hull { ref points, radius } => {
                (radius == 0.0 && points.len() <= 2).then(|| [points[0], points[points.len() - 1]])
            }
        }
    }

    /// Whether this piece, at a position, overlaps one in world coordinates.
    #[inline]
    pub fn overlaps(&self, position: Precise, target: &Self) -> bool {
        is_within(position, keepout_box(self.bounds(), target.bounds()))
            && (matches!((self, target), (Self::Box(_), Self::Box(_)))
                || Keepout::new(self, target).contains(position))
    }

    /// Moves this piece along a path that should end at `end`.
    #[inline]
    pub fn meet(&self, path: &Path, end: Precise, target: &Self) -> Meeting {
        let (Self::Box(own), Self::Box(other)) = (self, target) else {
            return self.meet_hull(path, end, target);
        };
        let keepout = keepout_box(*own, *other);
        let starts_inside = is_within(path.from, keepout);
        let touch = if starts_inside { None } else { enter_box(keepout, path) };
        let touch = touch.map(|mut touch| {
            let point = middle_of_both(own.moved(touch.faces[0].position), *other);
            touch.faces.iter_mut().for_each(|face| face.point = point);
            touch
        });
        Meeting { starts_inside, ends_inside: is_within(end, keepout), touch }
    }

    fn meet_hull(&self, path: &Path, end: Precise, target: &Self) -> Meeting {
        let (near, far) = (path.cover(self.bounds()), target.bounds());
        let near_target = keepout_box(self.bounds(), far);
        let ends_near = is_within(end, near_target);
        if !ends_near && !is_within(Precise::ZERO, keepout_box(near, far)) {
            return Meeting::default();
        }
        let path = &path.among(if matches!(target, Self::Box(_)) { 0.0 } else { far.scale() });
        let keepout = Keepout::new(self, target);
        let starts_inside = is_within(path.from, near_target) && keepout.contains(path.from);
        let may_enter = !starts_inside && path.by != Precise::ZERO;
        let mut touch = may_enter.then(|| keepout.entry(path)).flatten();
        touch = touch.filter(|touch| path.order(touch.t, path.limit).is_le());
        for face in touch.iter_mut().flat_map(|touch| &mut touch.faces) {
            face.point = self.touching_point(face.position, target, face.normal, path.slack);
        }
        Meeting { starts_inside, ends_inside: ends_near && keepout.contains(end), touch }
    }

    /// The middle of what the bounds of this piece, at a position, share with the target's.
    pub fn shared_point(&self, position: Precise, target: &Self) -> Precise {
        middle_of_both(self.bounds().moved(position), target.bounds())
    }

    /// The middle of where this piece, at a position, rests against the target.
    fn touching_point(
        &self,
        position: Precise,
        target: &Self,
        normal: Precise,
        slack: f64,
    ) -> Precise {
        let along = normal.outward();
        let (_, own) = self.front(-normal, along, slack);
        let own = own.map(|end| end + position.dot(along));
        let (height, other) = target.front(normal, along, slack);
        let middle = (own[0].most(other[0]) + own[1].least(other[1])) * 0.5;
        normal * (height + target.radius()) + along * middle
    }

    /// How far the piece reaches along a unit direction.
    pub fn reach(&self, direction: Precise) -> f64 {
        self.front(direction, direction, 0.0).0 + self.radius()
    }

    /// How far the core reaches in a direction, and the span along a line of what reaches that far.
    fn front(&self, direction: Precise, along: Precise, slack: f64) -> (f64, [f64; 2]) {
        self.with_points(|points| {
            let heights = points.iter().map(|point| point.dot(direction));
            let height = heights.fold(f64::NEG_INFINITY, Real::most);
            let front = points.iter().filter(|point| point.dot(direction) >= height - slack);
            let span = front.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], point| {
                [point.dot(along).least(low), point.dot(along).most(high)]
            });
            (height, span)
        })
    }
}

#[inline]
pub(crate) fn middle_of_both(a: Extent, b: Extent) -> Precise {
    let min = Precise::new(a.min.x.most(b.min.x), a.min.y.most(b.min.y));
    (min + Precise::new(a.max.x.least(b.max.x), a.max.y.least(b.max.y))) * 0.5
}

/// The positions at which one box overlaps another.
#[inline]
pub(crate) fn keepout_box(mover: Extent, target: Extent) -> Extent {
    Extent { min: target.min - mover.max, max: target.max - mover.min }
}

#[inline]
pub(crate) fn is_within(point: Precise, Extent { min, max }: Extent) -> bool {
    (min.x < point.x) & (point.x < max.x) & (min.y < point.y) & (point.y < max.y)
}

/// When a path is between two parallel faces.
struct Slab {
    enter: f64,
    leave: f64,
    /// The coordinate of the face by which it enters.
    face: f64,
}

impl Slab {
    #[inline]
    fn crossed(min: f64, max: f64, from: f64, by: f64, slack: f64) -> Option<Self> {
        if by == 0.0 {
            let always = Self { enter: f64::NEG_INFINITY, leave: f64::INFINITY, face: from };
            return (min + slack < from && from < max - slack).then_some(always);
        }
        let (face, back) = if by > 0.0 { (min, max) } else { (max, min) };
        Some(Self { enter: (face - from) / by, leave: (back - from) / by, face })
    }
}

/// [`Keepout::entry`] for a box against a box.
#[inline(always)]
pub(crate) fn enter_box(Extent { min, max }: Extent, path: &Path) -> Option<Touch<()>> {
    let Path { from, by, slack, .. } = *path;
    let x = Slab::crossed(min.x, max.x, from.x, by.x, slack)?;
    let y = Slab::crossed(min.y, max.y, from.y, by.y, slack)?;
    let t = x.enter.most(y.enter);
    if t < 0.0 || path.order(t, path.limit).is_gt() {
        return None;
    }
    let across_x = Precise::new(-by.x.signum(), 0.0);
    let across_y = Precise::new(0.0, -by.y.signum());
    if by.x != 0.0 && by.y != 0.0 {
        // Each difference of times, by a speed, is a distance from a corner along a face.
        let speed = Precise::new(by.x.abs(), by.y.abs());
        if ((y.leave - x.enter) * speed.y).least((x.leave - y.enter) * speed.x) <= slack {
            return None;
        }
        if ((x.enter - y.enter) * speed.y).most((y.enter - x.enter) * speed.x) <= slack {
            let corner = Precise::new(x.face, y.face);
            let faces = if by.x * by.y > 0.0 { [across_x, across_y] } else { [across_y, across_x] };
            return Some(Touch { t, faces: faces.map(|normal| Face::at_corner(normal, corner)) });
        }
    }
    let face = if x.enter > y.enter {
        Face::flat(across_x, Precise::new(x.face, from.y + by.y * t))
    } else {
        Face::flat(across_y, Precise::new(from.x + by.x * t, y.face))
    };
    Some(Touch::on(face, t))
}
