//! The saved form of a kind of tile.

use serde::{Deserialize, Serialize};

use crate::geometry::saved::{Loaded, MaskNumber, ShapeNumber, Tables, saved_as_document};
use crate::geometry::{Sides, Vec2};
use crate::saved::Checked;
use crate::tiles::TileKind;
use crate::tiles::flip::Flip;
use crate::tiles::kind::Fill;

#[derive(Serialize, Deserialize)]
#[serde(rename = "TileKind", deny_unknown_fields)]
pub(super) struct SavedKind {
    fill: SavedFill,
    offset: Vec2,
    /// The flips apply in this order.
    flipped_diagonally: bool,
    flipped_horizontally: bool,
    flipped_vertically: bool,
    /// As they are after the flips.
    solid_sides: Sides,
    passable: bool,
    user_data: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Fill", rename_all = "snake_case")]
enum SavedFill {
    Empty,
    Full,
    Shape(ShapeNumber),
    Mask(MaskNumber),
}

saved_as_document!(TileKind => SavedKind,
    save: |kind, tables| SavedKind::of(kind, tables),
    load: |kind, loaded| kind.load(loaded),
);

impl SavedKind {
    pub fn of(kind: &TileKind, tables: &mut Tables) -> Checked<Self> {
        kind.offset.check()?;
        Ok(Self {
            fill: match &kind.fill {
                Fill::Empty => SavedFill::Empty,
                Fill::Full => SavedFill::Full,
                Fill::Shape(shape) => SavedFill::Shape(tables.shape(shape)?),
                Fill::Mask(mask) => SavedFill::Mask(tables.mask(mask)),
            },
            offset: kind.offset,
            flipped_diagonally: kind.flip.swap,
            flipped_horizontally: kind.flip.reverse_x,
            flipped_vertically: kind.flip.reverse_y,
            solid_sides: kind.sides,
            passable: kind.passable,
            user_data: kind.user_data,
        })
    }

    pub fn load(self, loaded: &Loaded) -> Checked<TileKind> {
        self.offset.check()?;
        let mut kind = match self.fill {
            SavedFill::Empty => TileKind::empty(),
            SavedFill::Full => TileKind::full(),
            SavedFill::Shape(number) => TileKind::shape(loaded.shape(number)?),
            SavedFill::Mask(number) => TileKind::mask(loaded.mask(number)?),
        };
        kind.flip = Flip {
            swap: self.flipped_diagonally,
            reverse_x: self.flipped_horizontally,
            reverse_y: self.flipped_vertically,
        };
        kind.passable = self.passable;
        Ok(kind.at(self.offset).solid_sides(self.solid_sides).user_data(self.user_data))
    }
}
