//! The saved forms of cell coordinates, tile ids and tile references.

use serde::{Deserialize, Serialize};

use crate::ids::{Cell, CellRange, TileId, TileLayerId, TileRef};
use crate::saved::saved_as;

saved_as!(Cell => [i32; 2], save: |cell| [cell.column, cell.row], load: |cell| cell.into());
saved_as!(TileId => u32, save: |id| id.get(), load: |number| TileId::new(number));
saved_as!(TileLayerId => u32, save: |id| id.0, load: |number| TileLayerId(number));

#[derive(Serialize, Deserialize)]
#[serde(rename = "CellRange", deny_unknown_fields)]
struct SavedRange {
    min: Cell,
    max: Cell,
}

saved_as!(CellRange => SavedRange,
    save: |&CellRange { min, max }| SavedRange { min, max },
    load: |SavedRange { min, max }| CellRange { min, max },
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "TileRef", deny_unknown_fields)]
struct SavedTile {
    layer: TileLayerId,
    cell: Cell,
    kind: TileId,
    user_data: u64,
    passable: bool,
}

saved_as!(TileRef => SavedTile,
    save: |&TileRef { layer, cell, kind, user_data, passable }| {
        SavedTile { layer, cell, kind, user_data, passable }
    },
    load: |SavedTile { layer, cell, kind, user_data, passable }| {
        TileRef { layer, cell, kind, user_data, passable }
    },
);
