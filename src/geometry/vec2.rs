//! Points and directions.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::fault::{Fault, check_coordinate};

/// A point or a direction. Arrays and tuples convert to and from it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Vec2 {
    /// The first coordinate.
    pub x: f32,
    /// The second coordinate.
    pub y: f32,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0);
    /// One unit along x.
    pub const X: Self = Self::new(1.0, 0.0);
    /// One unit along y.
    pub const Y: Self = Self::new(0.0, 1.0);

    /// The vector with these coordinates.
    #[inline]
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// The signed area of the parallelogram; positive from +x to +y.
    #[inline]
    pub fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    /// This vector after a quarter turn from +x to +y.
    #[inline]
    #[must_use]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The distance from the origin.
    #[inline]
    pub fn length(self) -> f32 {
        self.precise_length() as f32
    }

    /// The unit vector in this direction, if it has one.
    #[inline]
    #[must_use]
    pub fn normalized(self) -> Option<Self> {
        let length = self.precise_length();
        let scaled = |value: f32| (f64::from(value) / length) as f32;
        (length > 0.0 && length.is_finite()).then(|| Self::new(scaled(self.x), scaled(self.y)))
    }

    /// The square of the length. It is quicker than the length, and compares alike.
    #[inline]
    pub fn length_squared(self) -> f32 {
        self.dot(self)
    }

    /// How far another point is from this one.
    #[inline]
    pub fn distance(self, other: impl Into<Self>) -> f32 {
        (other.into() - self).length()
    }

    // In f64 the squares neither underflow nor overflow.
    #[inline]
    fn precise_length(self) -> f64 {
        let (x, y) = (f64::from(self.x), f64::from(self.y));
        (x * x + y * y).sqrt()
    }

    /// Accepts a point within the coordinate limit.
    #[inline]
    pub(crate) fn check(self) -> Result<(), Fault> {
        check_coordinate("x", self.x)?;
        check_coordinate("y", self.y)
    }
}

macro_rules! operator {
    ($op:ident::$method:ident, $assign:ident::$assign_method:ident, |$v:ident, $rhs:ident: $ty:ty| $x:expr, $y:expr) => {
        impl $op<$ty> for Vec2 {
            type Output = Self;

            #[inline]
            fn $method(self, $rhs: $ty) -> Self {
                let $v = self;
                Self::new($x, $y)
            }
        }

        impl $assign<$ty> for Vec2 {
            #[inline]
            fn $assign_method(&mut self, rhs: $ty) {
                *self = self.$method(rhs);
            }
        }
    };
}
operator!(Add::add, AddAssign::add_assign, |v, w: Vec2| v.x + w.x, v.y + w.y);
operator!(Sub::sub, SubAssign::sub_assign, |v, w: Vec2| v.x - w.x, v.y - w.y);
operator!(Mul::mul, MulAssign::mul_assign, |v, s: f32| v.x * s, v.y * s);
operator!(Div::div, DivAssign::div_assign, |v, s: f32| v.x / s, v.y / s);

impl Mul<Vec2> for f32 {
    type Output = Vec2;

    #[inline]
    fn mul(self, vector: Vec2) -> Vec2 {
        vector * self
    }
}

impl Neg for Vec2 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

macro_rules! convert {
    ($ty:ty, |$x:ident, $y:ident| $($form:tt)+) => {
        impl From<$ty> for Vec2 {
            #[inline]
            fn from($($form)+: $ty) -> Self {
                Self::new($x, $y)
            }
        }

        impl From<Vec2> for $ty {
            #[inline]
            fn from(Vec2 { $x, $y }: Vec2) -> Self {
                $($form)+
            }
        }
    };
}
convert!([f32; 2], |x, y| [x, y]);
convert!((f32, f32), |x, y| (x, y));
#[cfg(feature = "mint")]
convert!(mint::Vector2<f32>, |x, y| mint::Vector2 { x, y });
#[cfg(feature = "mint")]
convert!(mint::Point2<f32>, |x, y| mint::Point2 { x, y });
