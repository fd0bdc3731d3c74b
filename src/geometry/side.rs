//! The sides of a box or tile, named by axis since nothing assumes which way is up.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use super::Vec2;

/// One side of a box or tile. With y down, [`Side::MinY`] is the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// The side that faces -x.
    MinX,
    /// The side that faces +x.
    MaxX,
    /// The side that faces -y.
    MinY,
    /// The side that faces +y.
    MaxY,
}

impl Side {
    /// All four.
    pub const ALL: [Self; 4] = [Self::MinX, Self::MaxX, Self::MinY, Self::MaxY];

    /// The side that faces most nearly along a direction. An exact diagonal gives a y side.
    #[inline]
    pub fn facing(direction: impl Into<Vec2>) -> Self {
        let Vec2 { x, y } = direction.into();
        match (x.abs() > y.abs(), x < 0.0, y < 0.0) {
            (true, true, _) => Self::MinX,
            (true, false, _) => Self::MaxX,
            (false, _, true) => Self::MinY,
            (false, _, false) => Self::MaxY,
        }
    }

    /// The unit vector that points out of this side.
    #[inline]
    pub const fn normal(self) -> Vec2 {
        match self {
            Self::MinX => Vec2::new(-1.0, 0.0),
            Self::MaxX => Vec2::X,
            Self::MinY => Vec2::new(0.0, -1.0),
            Self::MaxY => Vec2::Y,
        }
    }

    /// The side across from this one.
    #[inline]
    #[must_use]
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

/// A set of sides: `Side::MinY | Side::MaxX`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Sides(u8);

impl Sides {
    /// No side.
    pub const NONE: Self = Self(0);
    /// Every side.
    pub const ALL: Self = Self(0b1111);

    /// Whether the set holds this side.
    #[inline]
    pub const fn contains(self, side: Side) -> bool {
        self.0 >> side as u8 & 1 == 1
    }

    /// Whether the set holds no side.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The sides in the set, in the order of [`Side::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Side> {
        Side::ALL.into_iter().filter(move |&side| self.contains(side))
    }

    #[inline]
    pub(crate) const fn bits(self) -> u8 {
        self.0
    }
}

impl From<Side> for Sides {
    #[inline]
    fn from(side: Side) -> Self {
        Self(1 << side as u8)
    }
}

impl FromIterator<Side> for Sides {
    fn from_iter<I: IntoIterator<Item = Side>>(sides: I) -> Self {
        sides.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl<T: Into<Sides>> BitOr<T> for Side {
    type Output = Sides;

    #[inline]
    fn bitor(self, other: T) -> Sides {
        Sides::from(self) | other
    }
}

impl<T: Into<Sides>> BitOr<T> for Sides {
    type Output = Self;

    #[inline]
    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Sides>> BitOrAssign<T> for Sides {
    #[inline]
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<Sides>> BitAnd<T> for Sides {
    type Output = Self;

    #[inline]
    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl Not for Sides {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ Self::ALL.0)
    }
}

impl fmt::Debug for Sides {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
