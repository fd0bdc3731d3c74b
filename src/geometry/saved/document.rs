//! The envelope in which larger values are saved. It holds the format version, and tables that
//! store each distinct shape and mask once.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::shapes::{Loaded, SavedShape, ShapeNumber, Tables};
use crate::geometry::{PixelMask, Shape};
use crate::saved::{Checked, FormatVersion, load_each};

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

saved_as_document!(Shape => ShapeNumber,
    save: |shape, tables| tables.shape(shape),
    load: |number, loaded| loaded.shape(number),
);
