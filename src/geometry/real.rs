//! A numeric trait over `f32`, `f64` and SIMD vectors of `f32`.
//!
//! The contact tests are written once against it, so every version performs the same operations in
//! the same order.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::{Rotation, Vec2};

/// A scalar, or a SIMD vector whose lanes are computed independently.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// A truth value for each lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// Squared lengths up to this have lost bits to underflow, and count as zero.
    const TINY_SQUARE: f64;

    /// A constant of the same type. It takes `self` because an existing SIMD value proves that the
    /// CPU supports its instructions.
    fn constant(self, value: f64) -> Self;
    fn below(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    fn any(mask: Self::Mask) -> bool;
    fn root(self) -> Self;
    fn magnitude(self) -> Self;

    /// Runs one step of a test. SIMD implementations compile each step as a separate function,
    /// because compile time grows much faster than a function's length.
    #[inline(always)]
    fn step<T>(self, step: impl FnOnce() -> T) -> T {
        step()
    }

    /// The minimum. Unlike `min`, a comparison picks the same signed zero on every platform.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        Self::select(self.below(other), self, other)
    }

    /// The maximum, computed in the same way as [`Self::least`].
    #[inline(always)]
    fn most(self, other: Self) -> Self {
        Self::select(other.below(self), self, other)
    }
}

/// Runs `$work` as a [`Real::step`]. `$like` is any value of the `Real` type.
macro_rules! step {
    ($like:expr, $work:expr) => {
        $like.step(
            #[inline(always)]
            || $work,
        )
    };
}
pub(super) use step;

macro_rules! scalar_real {
    ($float:ty, $tiny_square:expr) => {
        impl Real for $float {
            type Mask = bool;

            const TINY_SQUARE: f64 = $tiny_square;

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn below(self, other: Self) -> bool {
                self < other
            }

            #[inline(always)]
            fn select(mask: bool, yes: Self, no: Self) -> Self {
                if mask { yes } else { no }
            }

            #[inline(always)]
            fn any(mask: bool) -> bool {
                mask
            }

            #[inline(always)]
            fn root(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn magnitude(self) -> Self {
                self.abs()
            }
        }
    };
}
scalar_real!(f32, super::basic_overlap::TINY_SQUARE as f64);
scalar_real!(f64, 1e-280);

/// A point or a direction in some [`Real`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vector<R> {
    pub x: R,
    pub y: R,
}

/// A point in `f64`, which holds sums and products of `f32` coordinates without rounding.
pub(crate) type DVec2 = Vector<f64>;

impl<R: Real> Vector<R> {
    #[inline(always)]
    pub fn new(x: R, y: R) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> R {
        self.x * other.y - self.y * other.x
    }

    /// The outward normal, not normalized, of an edge that runs along this vector.
    #[inline(always)]
    pub fn outward(self) -> Self {
        Self::new(self.y, -self.x)
    }

    /// Turned by the rotation that takes +x to `axis`.
    #[inline(always)]
    pub fn turned(self, axis: Self) -> Self {
        Self::new(axis.x * self.x - axis.y * self.y, axis.y * self.x + axis.x * self.y)
    }

    /// The maximum norm: the larger magnitude of the two coordinates.
    #[inline(always)]
    pub fn extent(self) -> R {
        self.x.magnitude().most(self.y.magnitude())
    }

    #[inline(always)]
    pub fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        Self::new(R::select(mask, yes.x, no.x), R::select(mask, yes.y, no.y))
    }
}

impl Vector<f32> {
    #[inline(always)]
    pub fn vector(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}

impl DVec2 {
    pub const ZERO: Self = Self { x: 0.0, y: 0.0 };

    /// The nearest `Vec2`, with no negative zero.
    #[inline]
    pub fn rounded(self) -> Vec2 {
        self.narrowed() + Vec2::ZERO
    }

    /// The nearest `Vec2`. One that was widened comes back with the same bits.
    #[inline]
    pub fn narrowed(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// Undoes [`Self::turned`], although an `f32` axis is not exactly of unit length.
    #[inline]
    pub fn turned_back(self, axis: Self) -> Self {
        Self::new(axis.dot(self), axis.cross(self)) / axis.dot(axis)
    }
}

impl<R: From<f32>> From<Vec2> for Vector<R> {
    #[inline(always)]
    fn from(vector: Vec2) -> Self {
        Self { x: vector.x.into(), y: vector.y.into() }
    }
}

impl<R: From<f32>> From<Rotation> for Vector<R> {
    #[inline(always)]
    fn from(rotation: Rotation) -> Self {
        Self { x: rotation.cos().into(), y: rotation.sin().into() }
    }
}

macro_rules! operator {
    ($op:ident::$method:ident, |$p:ident, $rhs:ident: $ty:ty| $x:expr, $y:expr) => {
        impl<R: Real> $op<$ty> for Vector<R> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $rhs: $ty) -> Self {
                let $p = self;
                Self::new($x, $y)
            }
        }
    };
}
operator!(Add::add, |p, q: Self| p.x + q.x, p.y + q.y);
operator!(Sub::sub, |p, q: Self| p.x - q.x, p.y - q.y);
operator!(Mul::mul, |p, s: R| p.x * s, p.y * s);
operator!(Div::div, |p, s: R| p.x / s, p.y / s);

impl<R: Real> Neg for Vector<R> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}
