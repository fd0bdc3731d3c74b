//! The frame around every larger value: a version, and each distinct shape and mask once.

use std::hash::Hasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::shapes::SavedShape;
use crate::geometry::{Kind, PixelMask, Shape};
use crate::hash::HashMap;
use crate::saved::{Checked, Refusal, Version, load_each};

/// The names are in alphabetical order, so the version stays first where keys get sorted.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Document<T> {
    format_version: Version,
    masks: Vec<PixelMask>,
    shapes: Vec<SavedShape>,
    value: T,
}

/// A position in a document's list of shapes.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ShapeNumber(u32);

/// A position in a document's list of masks.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct MaskNumber(u32);

impl<T> Document<T> {
    pub fn save(save: impl FnOnce(&mut Tables) -> Checked<T>) -> Checked<Self> {
        let mut tables = Tables::default();
        let value = save(&mut tables)?;
        Ok(Self { format_version: Version, masks: tables.masks, shapes: tables.shapes, value })
    }

    pub fn load<U>(self, load: impl FnOnce(T, &Loaded) -> Checked<U>) -> Checked<U> {
        let mut loaded = Loaded { masks: self.masks, shapes: Vec::new() };
        loaded.shapes = load_each("shape", self.shapes, |shape| shape.load(&loaded))?;
        load(self.value, &loaded)
    }
}

/// Like `saved_as`, for a form inside a [`Document`]. Both ways give a `Checked`.
macro_rules! saved_as_document {
    (
        $type:ty => $form:ty,
        save: |$value:pat_param, $tables:pat_param| $save:expr,
        load: |$saved:pat_param, $loaded:pat_param| $load:expr $(,)?
    ) => {
        $crate::saved::saved_as!($type => $crate::geometry::saved::Document<$form>,
            save: |$value| $crate::geometry::saved::Document::save(|$tables| $save)?,
            load: |document| document.load(|$saved, $loaded| $load)?,
        );
    };
}
pub(crate) use saved_as_document;

/// Numbers shapes and masks by their bits, in order of first use. What is written then does not
/// depend on which of them happen to share memory.
#[derive(Default)]
pub(crate) struct Tables {
    masks: Vec<PixelMask>,
    shapes: Vec<SavedShape>,
    mask_numbers: HashMap<PixelMask, MaskNumber>,
    shape_numbers: HashMap<Vec<u8>, ShapeNumber>,
    /// Spares reading a large shape again for each of its clones. They all outlive the tables.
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
            Kind::Compound(compound) => Arc::as_ptr(compound).addr(),
            Kind::Mask(mask) => Arc::as_ptr(mask).addr(),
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
        let mut key = Transcript::default();
        if let SavedShape::Mask { pixels, area } = saved {
            // No other shape has anything after a box.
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

/// Keeps all that it is given, so that it tells 0 from -0 and nothing collides.
#[derive(Default)]
struct Transcript(Vec<u8>);

impl Hasher for Transcript {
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
    masks: Vec<PixelMask>,
    shapes: Vec<Shape>,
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
