//! The saved forms of small values. They carry no version, and never change.

use serde::{Deserialize, Serialize};

use crate::geometry::{Aabb, PixelMask, Pose, Ray, Rotation, Side, Sides, Vec2};
use crate::saved::{Checked, require, saved_as};

/// How far rounding can take the squared length of a rotation from one, with room to spare.
const UNIT_TOLERANCE: f64 = 8.0 * f32::EPSILON as f64;

saved_as!(Vec2 => [f32; 2], save: |&Vec2 { x, y }| [x, y], load: |[x, y]| Vec2 { x, y });

#[derive(Serialize, Deserialize)]
#[serde(rename = "Aabb", deny_unknown_fields)]
struct SavedAabb {
    min: Vec2,
    max: Vec2,
}

saved_as!(Aabb => SavedAabb,
    save: |&Aabb { min, max }| SavedAabb { min, max },
    load: |SavedAabb { min, max }| Aabb { min, max },
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Rotation", deny_unknown_fields)]
struct SavedRotation {
    cos: f32,
    sin: f32,
}

saved_as!(Rotation => SavedRotation,
    save: |&rotation| unit(rotation).map(|Rotation { cos, sin }| SavedRotation { cos, sin })?,
    load: |SavedRotation { cos, sin }| unit(Rotation { cos, sin })?,
);

fn unit(rotation: Rotation) -> Checked<Rotation> {
    rotation.check()?;
    let [cos, sin] = [rotation.cos, rotation.sin].map(f64::from);
    // Boxes rely on quarter turns being exact.
    let tolerance = if rotation.keeps_axes() { 0.0 } else { UNIT_TOLERANCE };
    let is_unit = (cos * cos + sin * sin - 1.0).abs() <= tolerance;
    require(is_unit, "a rotation's cos and sin must be those of one angle")?;
    Ok(rotation)
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pose", deny_unknown_fields)]
struct SavedPose {
    position: Vec2,
    rotation: Rotation,
}

saved_as!(Pose => SavedPose,
    save: |&Pose { position, rotation }| SavedPose { position, rotation },
    load: |SavedPose { position, rotation }| Pose { position, rotation },
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Ray", deny_unknown_fields)]
struct SavedRay {
    origin: Vec2,
    direction: Vec2,
    /// `None` for an unbounded ray, since JSON has no infinity.
    max_t: Option<f32>,
}

saved_as!(Ray => SavedRay,
    save: |ray| {
        ray.check()?;
        let max_t = Some(ray.max_t()).filter(|max_t| max_t.is_finite());
        SavedRay { origin: ray.origin(), direction: ray.direction(), max_t }
    },
    load: |SavedRay { origin, direction, max_t }| {
        let ray = Ray::new(origin, direction).with_max_t(max_t.unwrap_or(f32::INFINITY));
        ray.check()?;
        ray
    },
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Side", rename_all = "snake_case")]
enum SavedSide {
    MinX,
    MaxX,
    MinY,
    MaxY,
}

saved_as!(Side => SavedSide,
    save: |side| match side {
        Side::MinX => SavedSide::MinX,
        Side::MaxX => SavedSide::MaxX,
        Side::MinY => SavedSide::MinY,
        Side::MaxY => SavedSide::MaxY,
    },
    load: |side| match side {
        SavedSide::MinX => Side::MinX,
        SavedSide::MaxX => Side::MaxX,
        SavedSide::MinY => Side::MinY,
        SavedSide::MaxY => Side::MaxY,
    },
);

saved_as!(Sides => Vec<Side>,
    save: |sides| sides.iter().collect(),
    load: |sides| sides.into_iter().collect(),
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "PixelMask", deny_unknown_fields)]
struct SavedMask {
    width: u32,
    height: u32,
    /// Row after row, each starting a new byte, lowest bit first.
    bits: Vec<u8>,
}

saved_as!(PixelMask => SavedMask,
    save: |mask| {
        let (width, height) = (mask.width(), mask.height());
        let byte = |x: u32, y: u32| {
            (0..u8::BITS).fold(0, |byte, bit| byte | u8::from(mask.is_solid(x + bit, y)) << bit)
        };
        let row = |y| (0..width).step_by(u8::BITS as usize).map(move |x| byte(x, y));
        SavedMask { width, height, bits: (0..height).flat_map(row).collect() }
    },
    load: |SavedMask { width, height, bits }| {
        let row_bytes = width.div_ceil(u8::BITS);
        let is_whole = bits.len() as u64 == u64::from(row_bytes) * u64::from(height);
        require(is_whole, "a pixel mask's bits do not match its width and height")?;
        let byte = |x: u32, y: u32| bits[(y * row_bytes + x / u8::BITS) as usize];
        PixelMask::from_fn(width, height, |x, y| byte(x, y) >> (x % u8::BITS) & 1 == 1)?
    },
);
