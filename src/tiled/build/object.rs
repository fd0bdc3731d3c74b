//! Objects as shapes and markers.

use super::builder::MapBuilder;
use super::builder::OffsetShape;
use super::builder::TileCollider;
use super::builder::TileFrame;
use crate::geometry::{Pose, Rotation};
use crate::tiled::affine::{Affine, add, narrow, subtract};
use crate::tiled::error::Result;
use crate::tiled::model::{LayerHeader, ObjectData, ObjectGeometry};
use crate::tiled::object::{Object, ObjectKind};

impl MapBuilder<'_> {
    pub(super) fn object(&mut self, mut source: ObjectData, layer: &LayerHeader) -> Result<Object> {
        let (part, mirror) = self.object_shape(&mut source, layer)?;
        let ObjectData { location, id, mut metadata, degrees, geometry, .. } = source;

        let projected = self.grid.projection().point(source.position);
        let position = subtract(add(layer.offset, projected), self.origin());
        let turn = Affine::turn(degrees);
        let rotation = Rotation::from_degrees(libm::fmod(degrees, 360.0) as f32);
        let pose_of = |local| Pose::new(narrow(add(position, turn.point(local))), rotation);
        let anchor = pose_of([0.0; 2]);
        let solid = part.map(|OffsetShape { shape, offset }| (shape, pose_of(offset)));
        let checked = match &solid {
            Some((shape, pose)) => shape.check_at(*pose),
            None => anchor.check(),
        };
        checked.map_err(|fault| location.invalid(format_args!("object {id}: {fault}")))?;

        // An object's own sides flip and turn with it; those that its layer sets do not.
        let sides = &mut metadata.behavior.solid_sides;
        *sides = sides.map(|sides| mirror.then(turn).sides(sides));
        metadata.behavior = metadata.behavior.over(layer.metadata.behavior);
        Ok(Object {
            id,
            kind: kind_of(&geometry),
            metadata,
            text: if let ObjectGeometry::Text(text) = geometry { Some(text) } else { None },
            anchor,
            size: narrow(source.size),
            is_visible: source.is_visible,
            solid,
        })
    }

    /// Returns an object's shape and the transform that mirrors it. A tile object also inherits any
    /// size, class and properties that it lacks from its tile.
    fn object_shape(
        &mut self,
        object: &mut ObjectData,
        layer: &LayerHeader,
    ) -> Result<(Option<OffsetShape>, Affine)> {
        let ObjectGeometry::Tile(tile) = &object.geometry else {
            let transform = self.grid.projection().without_shift();
            return Ok((self.geometry(object, transform)?, Affine::IDENTITY));
        };
        self.check_exists(tile)?;
        let own_size = self.stated_size(tile);
        object.size = [0, 1]
            .map(|axis| if object.size[axis] != 0.0 { object.size[axis] } else { own_size[axis] });
        object.metadata = object.metadata.over(&tile.metadata());
        let (choice, frame) = (
            self.loader.solid_in(layer.metadata.name()),
            TileFrame::Object(object.size.map(f64::to_bits)),
        );
        let solid = self.tile_solid(tile, choice, frame, &object.location)?;
        let mirror = Affine::stretch(object.size.map(f64::signum)).then(Affine::flip(tile.flips));
        Ok((if let TileCollider::Shape(part) = solid { Some(part) } else { None }, mirror))
    }
}

fn kind_of(geometry: &ObjectGeometry) -> ObjectKind {
    match geometry {
        ObjectGeometry::Rectangle => ObjectKind::Rectangle,
        ObjectGeometry::Ellipse => ObjectKind::Ellipse,
        ObjectGeometry::Capsule => ObjectKind::Capsule,
        ObjectGeometry::Point => ObjectKind::Point,
        ObjectGeometry::Polygon(_) => ObjectKind::Polygon,
        ObjectGeometry::Polyline(_) => ObjectKind::Polyline,
        ObjectGeometry::Text(_) => ObjectKind::Text,
        ObjectGeometry::Tile(_) => ObjectKind::Tile,
    }
}
