//! Merges the `solid_sides` and `passable` properties of a tile's collision shapes.

use super::Reader;
use crate::geometry::Sides;
use crate::tiled::affine::Affine;
use crate::tiled::model::{Behavior, ObjectData, ObjectGeometry, TileData};

impl Reader<'_, '_> {
    /// Gives a tile the behavior of its shapes. A tile has only one behavior, so where the shapes
    /// differ, it blocks wherever any of them does.
    pub(super) fn adopt_behavior_of_shapes(&mut self, tile: &mut TileData) {
        tile.collision.retain(|shape| match shape.geometry {
            ObjectGeometry::Point | ObjectGeometry::Text(_) => false,
            ObjectGeometry::Polygon(_) | ObjectGeometry::Polyline(_) => true,
            _ => shape.size != [0.0; 2],
        });
        let base = tile.metadata.behavior;
        let behavior_of = |shape: &ObjectData| {
            let own = shape.metadata.behavior;
            let solid_sides = own.solid_sides.map(|sides| Affine::turn(shape.degrees).sides(sides));
            Behavior { solid_sides, ..own }.over(base)
        };
        let blocks = |shape: &ObjectData| behavior_of(shape).passable != Some(true);
        if tile.collision.iter().any(blocks) {
            for shape in tile.collision.extract_if(.., |shape| !blocks(shape)) {
                let cause = "a passable shape is left out, since others of its tile block";
                self.load.warn(&shape.location, cause);
            }
        }
        let Some(first) = tile.collision.first() else { return };
        let mut joint = behavior_of(first);
        for shape in &tile.collision[1..] {
            let own = behavior_of(shape);
            let [a, b] = [joint, own].map(|behavior| behavior.solid_sides.unwrap_or(Sides::ALL));
            joint = joint.over(own);
            if a != b {
                let cause = "the shapes of a tile differ in their solid sides; each gets them all";
                self.load.warn(&shape.location, cause);
                joint.solid_sides = Some(a | b);
            }
        }
        tile.metadata.behavior = joint;
    }
}
