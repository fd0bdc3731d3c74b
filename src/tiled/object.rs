//! An object of a loaded map.

use std::sync::Arc;

use super::model::Metadata;
use super::properties::Properties;
use crate::bodies::Body;
use crate::geometry::{Pose, Rotation, Shape, Sides, Vec2};

/// An object from an object layer: a fixed body, or a marker if it has no shape.
#[derive(Clone, Debug)]
pub struct Object {
    pub(super) id: u32,
    pub(super) kind: ObjectKind,
    pub(super) metadata: Metadata,
    pub(super) text: Option<Arc<str>>,
    pub(super) anchor: Pose,
    pub(super) size: Vec2,
    pub(super) is_visible: bool,
    pub(super) solid: Option<(Shape, Pose)>,
}

/// What an object was drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectKind {
    /// A rectangle.
    Rectangle,
    /// An ellipse. It becomes a circle if it is round, and otherwise a polygon.
    Ellipse,
    /// A rectangle with round ends.
    Capsule,
    /// A polygon, which may be concave.
    Polygon,
    /// A chain of segments.
    Polyline,
    /// A tile, stretched to the object's size.
    Tile,
    /// A point, which is a marker.
    Point,
    /// Text, which is a marker.
    Text,
}

impl Object {
    /// The id that Tiled gave it, or 0 in a very old file.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// What it was drawn as.
    pub fn kind(&self) -> ObjectKind {
        self.kind
    }

    /// The name, or an empty string.
    pub fn name(&self) -> &str {
        self.metadata.name()
    }

    /// Its class, or else that of its template or tile, or else an empty string.
    pub fn class(&self) -> &str {
        self.metadata.class()
    }

    /// Its custom properties, including those inherited from its template, tile and tileset.
    pub fn properties(&self) -> &Properties {
        &self.metadata.properties
    }

    /// The content of a text object.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// The pixel at which Tiled draws its position, plus its layer's offset. That is the top left
    /// of a rectangle, and by default the bottom left of a tile. In an isometric map, it is the
    /// top corner of a rectangle, and by default the bottom middle of a tile.
    pub fn position(&self) -> Vec2 {
        self.anchor.position
    }

    /// The rotation about [`Self::position`].
    pub fn rotation(&self) -> Rotation {
        self.anchor.rotation
    }

    /// The width and height as saved, before turning and any isometric projection. A negative side
    /// runs left or up. Points, polygons and polylines have none.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// Whether it is shown in the editor. A hidden object is solid too.
    pub fn is_visible(&self) -> bool {
        self.is_visible
    }

    /// Its shape and pose. A marker has none: a point, text, an object of zero size, or a tile with
    /// nothing solid.
    pub fn shape(&self) -> Option<(&Shape, Pose)> {
        self.solid.as_ref().map(|(shape, pose)| (shape, *pose))
    }

    /// A fixed body with its shape and solid sides, and its id as user data. A passable object
    /// is a sensor.
    pub fn body(&self) -> Option<Body> {
        let (shape, pose) = self.shape()?;
        let body = Body::new(shape.clone()).at(pose.position).rotated(pose.rotation).fixed();
        let body = body
            .solid_sides(self.metadata.behavior.solid_sides.unwrap_or(Sides::ALL))
            .user_data(self.id.into());
        Some(if self.metadata.behavior.passable == Some(true) { body.sensor() } else { body })
    }
}
