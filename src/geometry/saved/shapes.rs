//! The saved form of a shape, and the tables that store each distinct shape and mask once. The form
//! cannot nest, so no input makes loading recurse.

use std::hash::Hasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::geometry::PixelMask;
use crate::geometry::polygon::Polygon;
use crate::geometry::{Aabb, Fault, Shape, ShapeKind, Vec2};
use crate::hash::HashMap;
use crate::saved::{Checked, Refusal, load_each, require};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedShape {
    Convex(SavedConvex),
    Compound(Vec<SavedConvex>),
    Mask { pixels: MaskNumber, area: Aabb },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Convex", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedConvex {
    Circle { center: Vec2, radius: f32 },
    Box(Aabb),
    Capsule { ends: [Vec2; 2], radius: f32 },
    Polygon(Vec<Vec2>),
}

impl SavedShape {
    pub fn of(shape: &Shape, tables: &mut Tables) -> Checked<Self> {
        shape.check()?;
        Ok(match &shape.0 {
            ShapeKind::Compound(compound) => {
                let parts = compound.parts().iter().map(SavedConvex::of);
                Self::Compound(parts.collect::<Checked<_>>()?)
            }
            ShapeKind::Mask(mask) => {
                Self::Mask { pixels: tables.mask(&mask.pixels), area: mask.area }
            }
            _ => Self::Convex(SavedConvex::of(shape)?),
        })
    }

    pub fn load(self, loaded: &Loaded) -> Checked<Shape> {
        match self {
            Self::Convex(convex) => convex.load(),
            Self::Compound(parts) => {
                require(!parts.is_empty(), "a compound must have a part")?;
                at_most("parts", parts.len(), Shape::MAX_PARTS)?;
                load_each("part", parts, SavedConvex::load).map(Shape::from_parts)
            }
            Self::Mask { pixels, area } => checked(Shape::mask_in(loaded.mask(pixels)?, area)),
        }
    }
}

impl SavedConvex {
    fn of(shape: &Shape) -> Checked<Self> {
        Ok(match &shape.0 {
            &ShapeKind::Circle { center, radius } => Self::Circle { center, radius },
            &ShapeKind::Box(edges) => Self::Box(edges),
            &ShapeKind::Capsule { ends, radius } => Self::Capsule { ends, radius },
            ShapeKind::Polygon(polygon) => Self::Polygon(polygon.points().to_vec()),
            ShapeKind::Compound(_) | ShapeKind::Mask(_) => {
                return Err(Refusal::new("a part is not convex"));
            }
        })
    }

    fn load(self) -> Checked<Shape> {
        checked(match self {
            Self::Circle { center, radius } => Shape(ShapeKind::Circle { center, radius }),
            Self::Box(edges) => Shape::aabb(edges),
            Self::Capsule { ends: [a, b], radius } => Shape::capsule(a, b, radius),
            Self::Polygon(corners) => {
                at_most("corners", corners.len(), Shape::MAX_CONVEX_POINTS)?;
                corners.iter().try_for_each(|corner| corner.check())?;
                Shape::from_polygon(Polygon::around(corners)?)
            }
        })
    }
}

fn checked(shape: Shape) -> Checked<Shape> {
    shape.check()?;
    Ok(shape)
}

fn at_most(name: &'static str, count: usize, limit: usize) -> Result<(), Fault> {
    if count <= limit { Ok(()) } else { Err(Fault::TooMany(name, limit)) }
}

/// A position in a document's list of shapes.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ShapeNumber(u32);

/// A position in a document's list of masks.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct MaskNumber(u32);

/// Interns shapes and masks by their contents, numbered in order of first use. The output therefore
/// does not depend on which of them happen to share memory.
#[derive(Default)]
pub(crate) struct Tables {
    pub(super) masks: Vec<PixelMask>,
    pub(super) shapes: Vec<SavedShape>,
    mask_numbers: HashMap<PixelMask, MaskNumber>,
    shape_numbers: HashMap<Vec<u8>, ShapeNumber>,
    /// A cache that avoids rehashing a large shape for each of its clones. The shapes outlive the
    /// tables, so no address is reused.
    by_address: HashMap<usize, ShapeNumber>,
}

impl Tables {
    pub fn mask(&mut self, mask: &PixelMask) -> MaskNumber {
        *self.mask_numbers.entry(mask.clone()).or_insert_with(|| {
            self.masks.push(mask.clone());
            MaskNumber(self.masks.len() as u32 - 1)
        })
    }

    pub fn shape(&mut self, shape: &Shape) -> Checked<ShapeNumber> {
        let address = match &shape.0 {
            ShapeKind::Compound(compound) => Arc::as_ptr(compound).addr(),
            ShapeKind::Mask(mask) => Arc::as_ptr(mask).addr(),
            _ => return self.shape_by_bits(shape),
        };
        if let Some(&number) = self.by_address.get(&address) {
            return Ok(number);
        }
        let number = self.shape_by_bits(shape)?;
        self.by_address.insert(address, number);
        Ok(number)
    }

    fn shape_by_bits(&mut self, shape: &Shape) -> Checked<ShapeNumber> {
        let saved = SavedShape::of(shape, self)?;
        let mut key = ByteKey::default();
        if let SavedShape::Mask { pixels, area } = saved {
            // The key is a box followed by a mask number. No other shape's key has data after a
            // box, so it is unique.
            Shape::aabb(area).hash_into(&mut key);
            key.write_u32(pixels.0);
        } else {
            shape.hash_into(&mut key);
        }
        Ok(*self.shape_numbers.entry(key.0).or_insert_with(|| {
            self.shapes.push(saved);
            ShapeNumber(self.shapes.len() as u32 - 1)
        }))
    }
}

/// A `Hasher` that records its input bytes, for use as an exact key: it tells 0 from -0 and has no
/// collisions.
#[derive(Default)]
struct ByteKey(Vec<u8>);

impl Hasher for ByteKey {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        hasher.write(&self.0);
        hasher.finish()
    }
}

/// A document's shapes and masks, checked.
pub(crate) struct Loaded {
    pub(super) masks: Vec<PixelMask>,
    pub(super) shapes: Vec<Shape>,
}

impl Loaded {
    pub fn mask(&self, number: MaskNumber) -> Checked<PixelMask> {
        look_up("mask", &self.masks, number.0)
    }

    pub fn shape(&self, number: ShapeNumber) -> Checked<Shape> {
        look_up("shape", &self.shapes, number.0)
    }
}

fn look_up<T: Clone>(what: &str, list: &[T], number: u32) -> Checked<T> {
    let missing = || Refusal::new(format_args!("there is no {what} {number}"));
    list.get(number as usize).cloned().ok_or_else(missing)
}
