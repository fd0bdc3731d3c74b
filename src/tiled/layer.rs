//! A layer of a loaded map.

use super::model::Heading;
use super::object::Object;
use super::properties::Properties;
use crate::tiles::TileLayer;

/// A layer of tiles or of objects. Its offset and those of its groups are already applied.
#[derive(Clone, Debug)]
pub struct Layer<Content> {
    pub(super) heading: Heading,
    pub(super) content: Content,
}

impl<Content> Layer<Content> {
    /// The name, which need not be unique.
    pub fn name(&self) -> &str {
        self.heading.label.name()
    }

    /// The class, or an empty string.
    pub fn class(&self) -> &str {
        self.heading.label.class()
    }

    /// The layer's own custom properties.
    pub fn properties(&self) -> &Properties {
        &self.heading.label.properties
    }

    /// The names of the groups around it, outermost first.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &str> {
        self.heading.groups.iter().map(|name| &**name)
    }

    /// Whether it and all its groups are shown in the editor. A hidden layer is solid too.
    pub fn is_visible(&self) -> bool {
        self.heading.is_visible
    }
}

impl Layer<TileLayer> {
    /// The tiles, to ask on their own or to clone into a world. Each tile's id is its gid with
    /// the flip bits, and its user data is the gid without them.
    pub fn tiles(&self) -> &TileLayer {
        &self.content
    }
}

impl Layer<Vec<Object>> {
    /// The objects in document order, markers included.
    pub fn objects(&self) -> &[Object] {
        &self.content
    }
}
