//! The saved form of a tile layer. Its cells are run-length encoded along rows.

use serde::{Deserialize, Serialize};

use super::kind::SavedKind;
use crate::geometry::saved::{Loaded, Tables, saved_as_document};
use crate::geometry::{DVec2, MAX_COORDINATE, Sides, Vec2};
use crate::ids::{Cell, CellRange, TileId};
use crate::saved::{Checked, Refusal, load_each, require};
use crate::sort::ShortSort;
use crate::tiles::TileLayer;

/// A cell is within the coordinate limit when it is set, but the origin may move afterward. So
/// loading can require only that cells are within this distance of the origin.
const MAX_REACH: f64 = 2.0 * MAX_COORDINATE as f64 + 1.0;

#[derive(Serialize, Deserialize)]
#[serde(rename = "TileLayer", deny_unknown_fields)]
pub(crate) struct SavedLayer {
    name: String,
    tile_size: Vec2,
    origin: Vec2,
    extent: Option<CellRange>,
    closed_edges: Sides,
    /// In order of id.
    kinds: Vec<(TileId, SavedKind)>,
    runs: Vec<Run>,
}

/// Equal tiles along a row: the first cell, the count, and their id. The count is a byte, so that a
/// small file cannot expand into a huge number of tiles.
#[derive(Serialize, Deserialize)]
struct Run(Cell, u8, TileId);

saved_as_document!(TileLayer => SavedLayer,
    save: |layer, tables| SavedLayer::of(layer, tables),
    load: |layer, loaded| layer.load(loaded),
);

impl SavedLayer {
    pub fn of(layer: &TileLayer, tables: &mut Tables) -> Checked<Self> {
        let mut kinds: Vec<_> = layer.kinds.iter().collect();
        kinds.sort_short_by_key(|&(&id, _)| id);
        let kinds =
            kinds.iter().map(|&(&id, fitted)| Ok((id, SavedKind::of(&fitted.kind, tables)?)));
        Ok(Self {
            name: layer.name().to_owned(),
            tile_size: layer.tile_size(),
            origin: layer.origin(),
            extent: layer.extent(),
            closed_edges: layer.closed_edges(),
            kinds: kinds.collect::<Checked<_>>()?,
            runs: runs_of(layer),
        })
    }

    pub fn load(self, loaded: &Loaded) -> Checked<TileLayer> {
        let mut layer = TileLayer::new(self.tile_size)?;
        layer.set_name(self.name);
        layer.set_origin(self.origin)?;
        if let Some(extent @ CellRange { min, max }) = self.extent {
            require(extent.contains(min), "the extent's min is above its max")?;
            check_reach(&layer, min).and(check_reach(&layer, max))?;
            layer.extent = Some(extent);
        }
        layer.set_closed_edges(self.closed_edges)?;
        require(
            self.kinds.is_sorted_by(|a, b| a.0 < b.0),
            "kinds must be in order of id, once each",
        )?;
        for (id, kind) in self.kinds {
            let defined = kind.load(loaded).and_then(|kind| Ok(layer.define(id, kind)?));
            defined.map_err(Refusal::within("kind", id))?;
        }
        load_each("run", self.runs, |run| run.fill(&mut layer))?;
        Ok(layer)
    }
}

fn runs_of(layer: &TileLayer) -> Vec<Run> {
    let mut runs = Vec::new();
    for (cell, id) in layer.store.iter() {
        match runs.last_mut() {
            Some(Run(first, count, same))
                if *same == id && *count < u8::MAX && along(*first, *count) == Some(cell) =>
            {
                *count += 1;
            }
            _ => runs.push(Run(cell, 1, id)),
        }
    }
    runs
}

fn along(first: Cell, steps: u8) -> Option<Cell> {
    Some(Cell::new(first.column.checked_add(steps.into())?, first.row))
}

impl Run {
    fn fill(self, layer: &mut TileLayer) -> Checked<()> {
        let Self(first, count, id) = self;
        require(layer.kind(id).is_some(), "no kind is defined for its id")?;
        for step in 0..count {
            let cell =
                along(first, step).ok_or_else(|| Refusal::new("it passes the last column"))?;
            check_reach(layer, cell)?;
            require(layer.store.set(cell, id) == TileId::EMPTY, "it overlaps another run")?;
        }
        Ok(())
    }
}

fn check_reach(layer: &TileLayer, cell: Cell) -> Checked<()> {
    let from_origin = layer.cell_extent(cell).moved(-DVec2::from(layer.origin()));
    require(from_origin.scale() <= MAX_REACH, "a cell is beyond the coordinate limit")
}
