//! The custom properties of maps, layers, tiles and objects.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// Custom properties by name, with those inherited from a template, tile or tileset.
#[derive(Clone, Default)]
pub struct Properties {
    /// Earlier tables override later ones. They are shared, since one template may serve
    /// thousands of objects.
    tables: Vec<Arc<[(String, Property)]>>,
}

/// The value of a custom property.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// True or false.
    Bool(bool),
    /// A whole number, or an enum that is stored as one.
    Int(i64),
    /// Any number.
    Float(f64),
    /// Text, or an enum that is stored as text.
    String(String),
    /// A color as Tiled writes it: `#AARRGGBB`, or empty if unset.
    Color(String),
    /// A path, relative to the file that holds the property.
    File(String),
    /// The [`id`](super::Object::id) of an object, or 0 for none.
    Object(u32),
    /// Those members of a custom class that were set.
    Class(Properties),
    /// A list of values.
    List(Vec<Property>),
}

impl Properties {
    pub(super) fn new(table: BTreeMap<String, Property>) -> Self {
        Self {
            tables: if table.is_empty() { Vec::new() } else { vec![table.into_iter().collect()] },
        }
    }

    /// These, and any of `base` that they do not override.
    pub(super) fn over(&self, base: &Self) -> Self {
        Self { tables: [&*self.tables, &*base.tables].concat() }
    }

    /// The property with this name.
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.tables.iter().find_map(|table| {
            let index = table.binary_search_by(|(key, _)| key.as_str().cmp(name)).ok()?;
            Some(&table[index].1)
        })
    }

    /// Every name and value, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Property)> {
        let mut merged = BTreeMap::new();
        for (name, value) in self.tables.iter().flat_map(|table| table.iter()) {
            merged.entry(name.as_str()).or_insert(value);
        }
        merged.into_iter()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }
}

impl Property {
    /// The value of a `Bool`.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// The value of an `Int`.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    /// The value of a `Float` or an `Int`.
    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Float(number) = self { Some(*number) } else { Some(self.as_i64()? as f64) }
    }

    /// The text of a `String`, `Color` or `File`.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Color(text) | Self::File(text) => Some(text),
            _ => None,
        }
    }
}

impl PartialEq for Properties {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
