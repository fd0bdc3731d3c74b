//! Objects as shapes and markers.

use super::Builder;
use super::affine::{Affine, add, narrow, subtract};
use super::figure::Part;
use super::tile::{Frame, Solid};
use crate::geometry::{Pose, Rotation};
use crate::tiled::error::Result;
use crate::tiled::model::{self, Figure, Flips, Heading};
use crate::tiled::object::{Object, ObjectKind};

impl Builder<'_> {
    pub(super) fn object(&mut self, mut source: model::Object, layer: &Heading) -> Result<Object> {
        let (part, flips) = self.object_part(&mut source, layer)?;
        let model::Object { location, id, mut label, degrees, figure, .. } = source;

        let position = subtract(add(layer.offset, source.position), self.origin());
        let turn = Affine::turn(degrees);
        let rotation = Rotation::from_degrees(libm::fmod(degrees, 360.0) as f32);
        let pose_of = |local| Pose::new(narrow(add(position, turn.point(local))), rotation);
        let anchor = pose_of([0.0; 2]);
        let solid = part.map(|Part { shape, offset }| (shape, pose_of(offset)));
        let checked = match &solid {
            Some((shape, pose)) => shape.check_at(*pose),
            None => anchor.check(),
        };
        checked.map_err(|fault| location.invalid(format_args!("object {id}: {fault}")))?;

        // An object's own sides flip and turn with it; those that its layer sets do not.
        let sides = &mut label.behavior.solid_sides;
        *sides = sides.map(|sides| Affine::flip(flips).then(turn).sides(sides));
        label.behavior = label.behavior.over(layer.label.behavior);
        Ok(Object {
            id,
            kind: kind_of(&figure),
            label,
            text: if let Figure::Text(text) = figure { Some(text) } else { None },
            anchor,
            size: narrow(source.size),
            is_visible: source.is_visible,
            solid,
        })
    }

    /// A tile object also takes from its tile whatever it lacks: size, class and properties.
    fn object_part(
        &mut self,
        object: &mut model::Object,
        layer: &Heading,
    ) -> Result<(Option<Part>, Flips)> {
        let Figure::Tile(tile) = &object.figure else {
            return Ok((self.figure(object, Affine::IDENTITY)?, Flips::default()));
        };
        let own_size = self.stated_size(tile);
        object.size = [0, 1]
            .map(|axis| if object.size[axis] > 0.0 { object.size[axis] } else { own_size[axis] });
        object.label = object.label.over(&tile.label());
        let (choice, frame) = (
            self.loader.solid_in(layer.label.name()),
            Frame::Object(object.size.map(f64::to_bits)),
        );
        let solid = self.tile_solid(tile, choice, frame, &object.location)?;
        Ok((if let Solid::Part(part) = solid { Some(part) } else { None }, tile.flips))
    }
}

fn kind_of(figure: &Figure) -> ObjectKind {
    match figure {
        Figure::Rectangle => ObjectKind::Rectangle,
        Figure::Ellipse => ObjectKind::Ellipse,
        Figure::Capsule => ObjectKind::Capsule,
        Figure::Point => ObjectKind::Point,
        Figure::Polygon(_) => ObjectKind::Polygon,
        Figure::Polyline(_) => ObjectKind::Polyline,
        Figure::Text(_) => ObjectKind::Text,
        Figure::Tile(_) => ObjectKind::Tile,
    }
}
