//! A world as SVG.

use hitgrid::draw::{Painter, Role, Svg};
use hitgrid::{Aabb, TileLayer, Vec2, World};
use pyo3::prelude::*;

use super::PyWorld;
use crate::arguments::{Arg, named};

const DEFAULT_PIXELS: u32 = 640;

/// The share of the picture's longer side that is left free around everything.
const MARGIN: f32 = 0.03;

fn tile_bounds(layer: &TileLayer) -> Option<Aabb> {
    let cells = layer.filled_range()?;
    Some(layer.cell_bounds(cells.min).union(layer.cell_bounds(cells.max)))
}

fn whole_view(world: &World) -> Aabb {
    let tiles = world.tile_layers().filter_map(|(_, layer, _)| tile_bounds(layer));
    let all = world.bodies().map(|body| body.bounds()).chain(tiles).reduce(Aabb::union);
    let all = all.unwrap_or_default();
    let margin = Vec2::new(MARGIN, MARGIN) * all.size().x.max(all.size().y);
    Aabb::new(all.min - margin, all.max + margin)
}

#[pymethods]
impl PyWorld {
    /// A picture of the tiles, the bodies and the last update's contacts, as SVG text with y down.
    ///
    /// Args:
    ///     bounds: The least and the greatest corner of what to show. By default it is everything.
    ///     pixels: The length of the picture's longer side: 640 by default, and at most 4,096.
    #[pyo3(signature = (*, bounds = Arg::of(None), pixels = Arg::of(DEFAULT_PIXELS)))]
    fn to_svg(
        &self,
        py: Python<'_>,
        bounds: Arg<Option<Aabb>>,
        pixels: Arg<u32>,
    ) -> PyResult<String> {
        named!(bounds, pixels);
        self.in_bulk(py, 0, |world| {
            let mut svg = Svg::with_size(bounds.unwrap_or_else(|| whole_view(world)), pixels);
            let view = svg.view();
            Painter::new(&mut svg, view).hide(Role::Region).world(world);
            svg.to_string()
        })
    }

    fn _repr_svg_(&self, py: Python<'_>) -> PyResult<String> {
        self.to_svg(py, Arg::of(None), Arg::of(DEFAULT_PIXELS))
    }
}
