//! Drawing a tile layer.

use super::painter::{Painter, bounds_of};
use super::role::Role;
use super::shape::Placement;
use crate::geometry::cast::SolidShape;
use crate::geometry::{Aabb, DVec2, PlacedShape, Pose, Vec2};
use crate::tiles::TileLayer;

impl Painter<'_> {
    /// Draws a layer's tiles with their solid sides, and its closed edges. The time taken grows
    /// with the tiles in view, not with the layer.
    pub fn tile_layer(&mut self, layer: &TileLayer) -> &mut Self {
        if !self.sees(self.view) {
            return self;
        }
        layer.for_each_solid_in(self.view, |tile, solid| {
            let role = if tile.passable { Role::PassableTile } else { Role::Tile };
            let bounds = match solid.form {
                _ if tile.is_closed_edge() => return,
                SolidShape::Box(edges) => {
                    let bounds = Aabb::new(edges.min.rounded(), edges.max.rounded());
                    self.aabb(bounds, role);
                    bounds
                }
                SolidShape::Shape { shape, .. } => {
                    let place = InCell { origin: solid.origin };
                    let local = PlacedShape::new(shape, Pose::IDENTITY).bounds();
                    let bounds = bounds_of(&[local.min, local.max].map(|at| place.to_world(at)));
                    self.shape_within(bounds, shape, &place, role);
                    bounds
                }
            };
            if !tile.passable {
                self.solid_sides(bounds, solid.sides);
            }
        });
        if let Some(extent) = layer.extent() {
            let edges = layer.cell_bounds(extent.min).union(layer.cell_bounds(extent.max));
            layer.closed_edges().iter().for_each(|side| self.side(edges, side));
        }
        self
    }
}

struct InCell {
    origin: DVec2,
}

impl Placement for InCell {
    fn to_world(&self, local: Vec2) -> Vec2 {
        (DVec2::from(local) + self.origin).rounded()
    }

    fn to_local(&self, world: Vec2) -> Vec2 {
        (DVec2::from(world) - self.origin).rounded()
    }
}
