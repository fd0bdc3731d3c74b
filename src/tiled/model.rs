//! What a map's files say, whichever format they are in. Lengths are pixels, in `f64`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::affine::Affine;
use super::error::{Location, Result};
use super::grid::{Grid, Orientation};
use super::properties::Properties;
use crate::geometry::Sides;

pub(super) type Point = [f64; 2];

pub(super) struct Document {
    pub location: Location,
    pub grid: Grid,
    /// In cells. An infinite map has none.
    pub size: Option<[u32; 2]>,
    pub label: Label,
    pub tilesets: Tilesets,
    pub tile_layers: Vec<(Heading, Vec<Block>)>,
    pub object_layers: Vec<(Heading, Vec<Object>)>,
}

/// What the author wrote on a map, layer, tileset, tile or object.
#[derive(Clone, Debug, Default)]
pub(super) struct Label {
    pub name: Option<Arc<str>>,
    pub class: Option<Arc<str>>,
    pub properties: Properties,
    pub behavior: Behavior,
}

impl Label {
    /// This label, with its gaps filled from `base`.
    pub fn over(&self, base: &Self) -> Self {
        Self {
            name: self.name.clone().or_else(|| base.name.clone()),
            class: self.class.clone().or_else(|| base.class.clone()),
            properties: self.properties.over(&base.properties),
            behavior: self.behavior.over(base.behavior),
        }
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    pub fn class(&self) -> &str {
        self.class.as_deref().unwrap_or_default()
    }
}

/// The properties that the engine acts on, where they are set.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Behavior {
    pub solid_sides: Option<Sides>,
    pub passable: Option<bool>,
}

impl Behavior {
    pub fn over(self, base: Self) -> Self {
        Self {
            solid_sides: self.solid_sides.or(base.solid_sides),
            passable: self.passable.or(base.passable),
        }
    }
}

/// What any layer or group has, with the offset, visibility and behavior of its groups folded in.
#[derive(Clone, Debug)]
pub(super) struct Heading {
    pub location: Location,
    pub label: Label,
    pub groups: Arc<[Arc<str>]>,
    pub offset: Point,
    pub is_visible: bool,
}

/// A whole finite layer, or one chunk of an infinite one.
pub(super) struct Block {
    pub location: Location,
    pub corner: [i32; 2],
    pub width: u32,
    /// Row after row.
    pub gids: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct Object {
    pub location: Location,
    pub id: u32,
    pub label: Label,
    pub position: Point,
    /// A negative side runs left or up from the position.
    pub size: Point,
    pub degrees: f64,
    pub is_visible: bool,
    pub figure: Figure,
}

impl Object {
    /// From the figure's own coordinates to pixels. Tiled turns it after projecting it.
    pub fn placement(&self, projection: Affine) -> Affine {
        let position = Affine::shift(projection.point(self.position));
        projection.without_shift().then(Affine::turn(self.degrees)).then(position)
    }
}

#[derive(Clone)]
pub(super) enum Figure {
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Polygon(Arc<[Point]>),
    Polyline(Arc<[Point]>),
    Text(Arc<str>),
    Tile(PlacedTile),
}

/// A tile of a tileset, flipped.
#[derive(Clone)]
pub(super) struct PlacedTile {
    /// Where the gid stands.
    pub location: Location,
    /// The gid without its flips.
    pub number: u32,
    pub tileset: Arc<Tileset>,
    pub index: u32,
    pub flips: Flips,
}

impl PlacedTile {
    pub fn details(&self) -> Option<&Tile> {
        self.tileset.tiles.get(&self.index)
    }

    /// The tile's class and properties, over the tileset's properties.
    pub fn label(&self) -> Label {
        let tileset = Label { name: None, class: None, ..self.tileset.label.clone() };
        self.details().map_or_else(|| tileset.clone(), |tile| tile.label.over(&tileset))
    }
}

/// They apply in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Flips {
    pub diagonal: bool,
    pub horizontal: bool,
    pub vertical: bool,
    /// Clockwise turns of 60 degrees, which only a hexagonal map has.
    pub sixth_turns: u8,
}

const HORIZONTAL_BIT: u32 = 1 << 31;
const VERTICAL_BIT: u32 = 1 << 30;
/// In a hexagonal map, a turn by 60 degrees instead.
const DIAGONAL_BIT: u32 = 1 << 29;
/// Turns a hexagonal tile by 120 degrees. It can be left behind when a map's orientation is changed.
const HEXAGONAL_BIT: u32 = 1 << 28;
pub(super) const NUMBER_BITS: u32 = HEXAGONAL_BIT - 1;

/// A stored gid with only the bits that mean something here, or 0 for no tile.
pub(super) fn clean_gid(stored: u32, orientation: Orientation) -> u32 {
    match orientation {
        _ if stored & NUMBER_BITS == 0 => 0,
        Orientation::Hexagonal => stored,
        _ => stored & !HEXAGONAL_BIT,
    }
}

/// The tilesets of a map or template, each with its first gid, in rising order. One that could
/// not be read holds its error, for the first gid that needs it.
#[derive(Default)]
pub(super) struct Tilesets(pub Vec<(u32, Result<Arc<Tileset>>)>);

impl Tilesets {
    /// Whether the tileset has such a tile may depend on its image, and is checked later.
    pub fn tile(&self, gid: u32, orientation: Orientation, at: &Location) -> Result<PlacedTile> {
        let number = gid & NUMBER_BITS;
        let before = &self.0[..self.0.partition_point(|(first, _)| *first <= number)];
        let Some((first, tileset)) = before.last() else {
            return Err(at.invalid(format_args!("gid {number} is in no tileset")));
        };
        let [horizontal, vertical, diagonal, third_turn] =
            [HORIZONTAL_BIT, VERTICAL_BIT, DIAGONAL_BIT, HEXAGONAL_BIT].map(|bit| gid & bit != 0);
        let (diagonal, sixth_turns) = match orientation {
            Orientation::Hexagonal => (false, u8::from(diagonal) + 2 * u8::from(third_turn)),
            _ => (diagonal, 0),
        };
        Ok(PlacedTile {
            location: at.clone(),
            number,
            tileset: tileset.clone()?,
            index: number - first,
            flips: Flips { diagonal, horizontal, vertical, sixth_turns },
        })
    }
}

pub(super) struct Tileset {
    /// Tells it from the others in one load.
    pub serial: usize,
    pub location: Location,
    pub label: Label,
    pub tile_size: [u32; 2],
    /// None in an image collection.
    pub sheet: Option<Sheet>,
    /// How many tiles exist without being listed, if the file says.
    pub count: Option<u32>,
    pub tiles: BTreeMap<u32, Tile>,
    pub drawing_offset: Point,
    /// The anchor of a tile object, as a fraction of its size from the top left.
    pub anchor: Point,
    pub fits_grid: bool,
    pub keeps_aspect: bool,
    /// The size of the isometric cell on which collision shapes are drawn, if they are.
    pub isometric_cell: Option<[u32; 2]>,
}

pub(super) struct Sheet {
    pub image: Image,
    pub margin: u32,
    pub spacing: u32,
}

impl Sheet {
    /// How many tiles fit along a side of the image.
    pub fn fitting(&self, image_side: u32, tile_side: u32) -> u32 {
        let room = u64::from(image_side.saturating_sub(self.margin)) + u64::from(self.spacing);
        (room / (u64::from(tile_side) + u64::from(self.spacing)).max(1)) as u32
    }

    pub fn tile_count(&self, image_size: [u32; 2], tile_size: [u32; 2]) -> u32 {
        let [columns, rows] = [0, 1].map(|axis| self.fitting(image_size[axis], tile_size[axis]));
        columns.saturating_mul(rows)
    }
}

#[derive(Default)]
pub(super) struct Tile {
    pub label: Label,
    pub image: Option<Image>,
    /// The part of the image that is the tile. No size means all of it.
    pub corner: [u32; 2],
    pub size: Option<[u32; 2]>,
    pub collision: Vec<Object>,
}

pub(super) struct Image {
    pub location: Location,
    pub source: ImageSource,
    pub size: Option<[u32; 2]>,
    /// A color that counts as clear.
    pub color_key: Option<[u8; 3]>,
}

pub(super) enum ImageSource {
    File(PathBuf),
    Base64(Box<str>),
}
