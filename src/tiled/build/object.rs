//! Objects as shapes and markers.

use super::Builder;
use super::figure::Part;
use super::tile::{Frame, Solid};
use crate::geometry::{Pose, Rotation};
use crate::tiled::affine::{Affine, add, narrow, subtract};
use crate::tiled::error::Result;
use crate::tiled::model::{self, Figure, Heading};
use crate::tiled::object::{Object, ObjectKind};

impl Builder<'_> {
    pub(super) fn object(&mut self, mut source: model::Object, layer: &Heading) -> Result<Object> {
        let (part, mirror) = self.object_part(&mut source, layer)?;
        let model::Object { location, id, mut label, degrees, figure, .. } = source;

        let projected = self.grid.projection().point(source.position);
        let position = subtract(add(layer.offset, projected), self.origin());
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
        *sides = sides.map(|sides| mirror.then(turn).sides(sides));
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

    /// The solid, and how it is mirrored. A tile object also takes from its tile whatever it
    /// lacks: size, class and properties.
    fn object_part(
        &mut self,
        object: &mut model::Object,
        layer: &Heading,
    ) -> Result<(Option<Part>, Affine)> {
        let Figure::Tile(tile) = &object.figure else {
            let place = self.grid.projection().without_shift();
            return Ok((self.figure(object, place)?, Affine::IDENTITY));
        };
        self.check_exists(tile)?;
        let own_size = self.stated_size(tile);
        object.size = [0, 1]
            .map(|axis| if object.size[axis] != 0.0 { object.size[axis] } else { own_size[axis] });
        object.label = object.label.over(&tile.label());
        let (choice, frame) = (
            self.loader.solid_in(layer.label.name()),
            Frame::Object(object.size.map(f64::to_bits)),
        );
        let solid = self.tile_solid(tile, choice, frame, &object.location)?;
        let mirror = Affine::stretch(object.size.map(f64::signum)).then(Affine::flip(tile.flips));
        Ok((if let Solid::Part(part) = solid { Some(part) } else { None }, mirror))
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
