//! What a tile's collision shapes say about how it blocks.

use super::Reader;
use crate::geometry::Sides;
use crate::tiled::affine::Affine;
use crate::tiled::model::{Behavior, Figure, Object, Tile};

impl Reader<'_, '_> {
    /// Gives a tile the behavior of its shapes. It has only one, so where they differ, the tile
    /// blocks wherever any of them does.
    pub(super) fn adopt_behavior_of_shapes(&mut self, tile: &mut Tile) {
        tile.collision.retain(|shape| match shape.figure {
            Figure::Point | Figure::Text(_) => false,
            Figure::Polygon(_) | Figure::Polyline(_) => true,
            _ => shape.size != [0.0; 2],
        });
        let base = tile.label.behavior;
        let behavior_of = |shape: &Object| {
            let own = shape.label.behavior;
            let solid_sides = own.solid_sides.map(|sides| Affine::turn(shape.degrees).sides(sides));
            Behavior { solid_sides, ..own }.over(base)
        };
        let blocks = |shape: &Object| behavior_of(shape).passable != Some(true);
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
        tile.label.behavior = joint;
    }
}
