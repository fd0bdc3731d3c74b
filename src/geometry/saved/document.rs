//! The envelope in which larger values are saved. It holds the format version, and tables that
//! store each distinct shape and mask once.

use std::fmt;
use std::hash::Hasher;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::shapes::SavedShape;
use crate::geometry::{PixelMask, Shape, ShapeKind};
use crate::hash::HashMap;
use crate::saved::{Checked, FormatVersion, Refusal, load_each};

/// The names are in alphabetical order, so the version stays first where keys get sorted.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Document", deny_unknown_fields)]
struct Fields<T, X, Y> {
    format_version: FormatVersion,
    masks: Vec<PixelMask>,
    shapes: Vec<SavedShape>,
    value: T,
    /// Data that format 1 cannot hold. The field is present from format 2 on.
    value_extras: Option<X>,
    /// Data that format 2 cannot hold. The field is present from format 3 on.
    value_extras_3: Option<Y>,
}

const FIELD_NAMES: &[&str] =
    &["format_version", "masks", "shapes", "value", "value_extras", "value_extras_3"];

/// A value `T` in its format 1 layout, with the extra data `X` of format 2 and `Y` of format 3.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Document<T, X, Y>(Fields<T, X, Y>);

/// The extras of format 2 and of format 3, where a document has them.
type Extras<X, Y> = (Option<X>, Option<Y>);

/// The extras of a value that format 1 holds completely.
#[derive(Serialize, Deserialize)]
pub(crate) enum NoExtras {}

impl<'de, T: Deserialize<'de>, X: Deserialize<'de>, Y: Deserialize<'de>> Deserialize<'de>
    for Document<T, X, Y>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_struct("Document", FIELD_NAMES, FieldVisitor(PhantomData))
            .map(Self)
    }
}

struct FieldVisitor<T, X, Y>(PhantomData<(T, X, Y)>);

impl<'de, T: Deserialize<'de>, X: Deserialize<'de>, Y: Deserialize<'de>> Visitor<'de>
    for FieldVisitor<T, X, Y>
{
    type Value = Fields<T, X, Y>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a hitgrid document")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Fields::deserialize(MapAccessDeserializer::new(map))
    }

    /// A binary format does not mark where a document ends, so the version decides how many fields
    /// to read.
    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let missing = |at: usize| de::Error::missing_field(FIELD_NAMES[at]);
        let format_version: FormatVersion = fields.next_element()?.ok_or_else(|| missing(0))?;
        Ok(Fields {
            format_version,
            masks: fields.next_element()?.ok_or_else(|| missing(1))?,
            shapes: fields.next_element()?.ok_or_else(|| missing(2))?,
            value: fields.next_element()?.ok_or_else(|| missing(3))?,
            value_extras: match format_version.is_at_least(2) {
                true => fields.next_element()?.ok_or_else(|| missing(4))?,
                false => None,
            },
            value_extras_3: match format_version.is_at_least(3) {
                true => fields.next_element()?.ok_or_else(|| missing(5))?,
                false => None,
            },
        })
    }
}

/// A position in a document's list of shapes.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ShapeNumber(u32);

/// A position in a document's list of masks.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct MaskNumber(u32);

impl<T, X, Y> Document<T, X, Y> {
    pub fn save(save: impl FnOnce(&mut Tables) -> Checked<(T, Extras<X, Y>)>) -> Checked<Self> {
        let mut tables = Tables::default();
        let (value, (value_extras, value_extras_3)) = save(&mut tables)?;
        let Tables { masks, shapes, .. } = tables;
        Ok(Self(Fields {
            format_version: FormatVersion::CURRENT,
            masks,
            shapes,
            value,
            value_extras,
            value_extras_3,
        }))
    }

    pub fn load<U>(self, load: impl FnOnce(T, Extras<X, Y>, &Loaded) -> Checked<U>) -> Checked<U> {
        let Fields { masks, shapes, value, value_extras, value_extras_3, .. } = self.0;
        let mut loaded = Loaded { masks, shapes: Vec::new() };
        loaded.shapes = load_each("shape", shapes, |shape| shape.load(&loaded))?;
        load(value, (value_extras, value_extras_3), &loaded)
    }
}

/// Like `saved_as`, for a form inside a [`Document`]. Both ways give a `Checked`.
///
/// With `extras`, saving gives the form and the extras of formats 2 and 3, and loading takes those
/// extras that the document has.
macro_rules! saved_as_document {
    (
        $type:ty => $form:ty, extras: ($extras:ty, $extras_3:ty),
        save: |$value:pat_param, $tables:pat_param| $save:expr,
        load: |$saved:pat_param, $saved_extras:pat_param, $loaded:pat_param| $load:expr $(,)?
    ) => {
        $crate::saved::saved_as!($type => $crate::geometry::saved::Document<$form, $extras, $extras_3>,
            save: |$value| $crate::geometry::saved::Document::save(|$tables| {
                $save.map(|(form, extras, extras_3)| (form, (Some(extras), Some(extras_3))))
            })?,
            load: |document| document.load(|$saved, $saved_extras, $loaded| $load)?,
        );
    };
    (
        $type:ty => $form:ty,
        save: |$value:pat_param, $tables:pat_param| $save:expr,
        load: |$saved:pat_param, $loaded:pat_param| $load:expr $(,)?
    ) => {
        $crate::saved::saved_as!(
            $type => $crate::geometry::saved::Document<
                $form, $crate::geometry::saved::NoExtras, $crate::geometry::saved::NoExtras
            >,
            save: |$value| $crate::geometry::saved::Document::save(|$tables| {
                $save.map(|form| (form, (None, None)))
            })?,
            load: |document| document.load(|$saved, _, $loaded| $load)?,
        );
    };
}
pub(crate) use saved_as_document;

/// Interns shapes and masks by their contents, numbered in order of first use. The output therefore
/// does not depend on which of them happen to share memory.
#[derive(Default)]
pub(crate) struct Tables {
    masks: Vec<PixelMask>,
    shapes: Vec<SavedShape>,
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
