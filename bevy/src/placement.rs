//! Converting Bevy's vectors and transforms to hitgrid's.

use bevy_math::{Affine3A, Quat, Vec2, Vec2Swizzles, Vec3Swizzles};
use bevy_transform::components::Transform;
use hitgrid::{Error, MAX_COORDINATE, Pose, Rotation, Shape};

use crate::complaints::Cause;

/// Multiplying transforms changes a scale by up to this share through rounding alone.
const ROUNDING: f32 = 1e-5;

#[inline]
pub(crate) fn to_bevy(vector: hitgrid::Vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

pub(crate) fn pose_of(position: Vec2, radians: f32) -> Pose {
    Pose::new(position.to_array(), Rotation::from_radians(radians))
}

#[inline]
pub(crate) fn is_within_limit(vector: Vec2) -> bool {
    vector.abs().cmple(Vec2::splat(MAX_COORDINATE)).all()
}

/// A quaternion that is turned in every frame drifts from unit length. That would change the scale with each
/// turn, and have the shape built again.
#[inline]
pub(crate) fn affine_of(&Transform { translation, rotation, scale }: &Transform) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        scale,
        rotation * rotation.length_recip(),
        translation,
    )
}

/// An entity's global transform, seen along z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub axes: Axes,
    pub position: Vec2,
}

/// Where the entity's unit vectors point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Axes {
    pub x: Vec2,
    pub y: Vec2,
}

impl From<Affine3A> for Placement {
    #[inline]
    fn from(Affine3A { matrix3, translation }: Affine3A) -> Self {
        Self {
            axes: Axes { x: matrix3.x_axis.xy(), y: matrix3.y_axis.xy() },
            position: translation.xy(),
        }
    }
}

impl Placement {
    /// As `affine_of(transform).into()` to within rounding, and several times as fast.
    #[inline]
    pub fn of_root(&Transform { translation, rotation, scale }: &Transform) -> Self {
        let (x_axis, y_axis) = if rotation == Quat::IDENTITY {
            (Vec2::X, Vec2::Y)
        } else {
            let ([x, y, z, w], twice) = (rotation.to_array(), 2.0 / rotation.length_squared());
            (
                Vec2::new(1.0 - twice * (y * y + z * z), twice * (x * y + w * z)),
                Vec2::new(twice * (x * y - w * z), 1.0 - twice * (x * x + z * z)),
            )
        };
        Self { axes: Axes { x: x_axis * scale.x, y: y_axis * scale.y }, position: translation.xy() }
    }

    pub fn check(self) -> Result<(), Cause> {
        if !(self.axes.x.is_finite() && self.axes.y.is_finite() && self.position.is_finite()) {
            return Err(
                "its Transform or an ancestor's is not finite, or its parents form a cycle".into(),
            );
        }
        if !is_within_limit(self.position) {
            return Err(format!(
                "it is at {}, beyond the coordinate limit of ±{MAX_COORDINATE:e}",
                self.position
            )
            .into());
        }
        Ok(())
    }
}

impl Axes {
    /// Splits them into a rotation and what is left, in the way that is nearest to how they were last split.
    pub fn split(self, previous: Split) -> Split {
        // A mirror image can be split in two ways, half a turn apart. A sprite that flips must not spin.
        let Split { rotation, stretch } = previous;
        let mirrors_x = self.x.perp_dot(self.y) < 0.0
            && match stretch.is_mirrored() {
                true => stretch.scale.x < 0.0,
                false => self.x.dot(Vec2::new(rotation.cos(), rotation.sin())) < 0.0,
            };
        let facing = if mirrors_x { -self.x } else { self.x };
        // A quaternion cannot hold a quarter turn exactly, and a box that is not quite level has seams.
        let is_noise = facing.abs().cmple(facing.yx().abs() * ROUNDING);
        let facing = Vec2::select(is_noise, Vec2::ZERO, facing);
        let rotation = Rotation::from_direction(facing.to_array()).unwrap_or(rotation);
        let unturned = |axis: Vec2| to_bevy(rotation.inverse().apply(axis.to_array()));
        let (x, y) = (unturned(self.x), unturned(self.y));
        Split { rotation, stretch: Stretch { scale: Vec2::new(x.x, y.y), shear: y.x } }
    }
}

/// A stretch of the shape, and then a rotation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub rotation: Rotation,
    pub stretch: Stretch,
}

impl Split {
    pub const IDENTITY: Self =
        Self { rotation: Rotation::IDENTITY, stretch: Stretch { scale: Vec2::ONE, shear: 0.0 } };
}

/// The part of a transform that changes a shape. Shear comes from a turned child of a stretched parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    pub scale: Vec2,
    pub shear: f32,
}

impl Stretch {
    pub fn is_mirrored(self) -> bool {
        self.scale.x * self.scale.y < 0.0
    }

    #[inline]
    pub fn is_close_to(self, other: Self) -> bool {
        is_close(self.scale.x, other.scale.x)
            && is_close(self.scale.y, other.scale.y)
            && (self.shear - other.shear).abs() <= other.scale.y.abs() * ROUNDING
    }

    /// Removes rounding, so that a turned circle stays a circle, and an unscaled box keeps its edges.
    pub fn rounded(self) -> Self {
        let snapped = |value: f32, size: f32| {
            if is_close(value.abs(), size) { size.copysign(value) } else { value }
        };
        let x = snapped(self.scale.x, 1.0);
        let y = snapped(snapped(self.scale.y, 1.0), x.abs());
        let shear = if self.shear.abs() <= y.abs() * ROUNDING { 0.0 } else { self.shear };
        Self { scale: Vec2::new(x, y), shear }
    }

    pub fn apply(self, shape: &Shape) -> Result<Shape, Error> {
        shape.transformed([self.scale.x, 0.0], [self.shear, self.scale.y])
    }
}

#[inline]
fn is_close(value: f32, other: f32) -> bool {
    (value - other).abs() <= other.abs() * ROUNDING
}
