//! The intermediate model of a map, the same for XML and JSON. `read` produces it and `build`
//! consumes it. Lengths are pixels, in `f64`.
//!
//! A gid is Tiled's global tile id: a tile's number across all of the map's tilesets, with flip
//! flags in the top four bits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::affine::Affine;
use super::affine::Flips;
use super::affine::Point;
use super::error::{Location, Result};
use super::grid::{MapGrid, Orientation};
use super::properties::Properties;
use crate::geometry::Sides;

pub(super) struct MapData {
    pub location: Location,
    pub grid: MapGrid,
    /// The size in cells. An infinite map has none.
    pub size: Option<[u32; 2]>,
    pub metadata: Metadata,
    pub tilesets: Tilesets,
    pub tile_layers: Vec<(LayerHeader, Vec<GidBlock>)>,
    pub object_layers: Vec<(LayerHeader, Vec<ObjectData>)>,
}

/// The name, class and custom properties of a map, layer, tileset, tile or object.
#[derive(Clone, Debug, Default)]
pub(super) struct Metadata {
    pub name: Option<Arc<str>>,
    pub class: Option<Arc<str>>,
    pub properties: Properties,
    pub behavior: Behavior,
}

impl Metadata {
    /// This metadata, with anything unset inherited from `base`.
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

/// The custom properties that affect collision. `None` means that one is not set.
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

/// The fields common to all layers and groups, combined with the offset, visibility and behavior of
/// the enclosing groups.
#[derive(Clone, Debug)]
pub(super) struct LayerHeader {
    pub location: Location,
    pub metadata: Metadata,
    pub groups: Arc<[Arc<str>]>,
    pub offset: Point,
    pub is_visible: bool,
}

/// A whole finite layer, or one chunk of an infinite one.
pub(super) struct GidBlock {
    pub location: Location,
    pub corner: [i32; 2],
    pub width: u32,
    /// The cells' gids, in row-major order.
    pub gids: Vec<u32>,
}

#[derive(Clone)]
pub(super) struct ObjectData {
    pub location: Location,
    pub id: u32,
    pub metadata: Metadata,
    pub position: Point,
    /// A negative side runs left or up from the position.
    pub size: Point,
    pub degrees: f64,
    pub is_visible: bool,
    pub geometry: ObjectGeometry,
}

impl ObjectData {
    /// The transform from the object's local coordinates to pixels. Tiled rotates an object after
    /// projecting it.
    pub fn placement(&self, projection: Affine) -> Affine {
        let position = Affine::shift(projection.point(self.position));
        projection.without_shift().then(Affine::turn(self.degrees)).then(position)
    }
}

#[derive(Clone)]
pub(super) enum ObjectGeometry {
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Polygon(Arc<[Point]>),
    Polyline(Arc<[Point]>),
    Text(Arc<str>),
    Tile(PlacedTile),
}

/// A decoded gid: a tile of a tileset, and its flips.
#[derive(Clone)]
pub(super) struct PlacedTile {
    /// Where the gid appears in its file.
    pub location: Location,
    /// The gid without its flips.
    pub number: u32,
    pub tileset: Arc<Tileset>,
    pub index: u32,
    pub flips: Flips,
}

impl PlacedTile {
    pub fn details(&self) -> Option<&TileData> {
        self.tileset.tiles.get(&self.index)
    }

    /// The tile's class and properties, over the tileset's properties.
    pub fn metadata(&self) -> Metadata {
        let tileset = Metadata { name: None, class: None, ..self.tileset.metadata.clone() };
        self.details().map_or_else(|| tileset.clone(), |tile| tile.metadata.over(&tileset))
    }
}

const HORIZONTAL_BIT: u32 = 1 << 31;
const VERTICAL_BIT: u32 = 1 << 30;
/// In a hexagonal map, a turn by 60 degrees instead.
const DIAGONAL_BIT: u32 = 1 << 29;
/// Turns a hexagonal tile by 120 degrees. It can be left behind when a map's orientation is
/// changed.
const HEXAGONAL_BIT: u32 = 1 << 28;
pub(super) const NUMBER_BITS: u32 = crate::ids::TileId::NUMBER_BITS;

/// Clears the flag bits that this orientation does not use. Returns 0 for no tile.
pub(super) fn clean_gid(stored: u32, orientation: Orientation) -> u32 {
    match orientation {
        _ if stored & NUMBER_BITS == 0 => 0,
        Orientation::Hexagonal => stored,
        _ => stored & !HEXAGONAL_BIT,
    }
}

/// The tilesets of a map or template, each with its first gid, in ascending order. One that could
/// not be read holds its error, which is reported only if a gid refers to it.
#[derive(Default)]
pub(super) struct Tilesets(pub Vec<(u32, Result<Arc<Tileset>>)>);

impl Tilesets {
    /// Decodes a gid. Whether the tileset has such a tile may depend on its image, so that is
    /// checked later.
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
    /// An id that is unique within one load, for cache keys.
    pub serial: usize,
    pub location: Location,
    pub metadata: Metadata,
    pub tile_size: [u32; 2],
    /// The image that holds all tiles, or `None` if each tile has its own (an image collection).
    pub sheet: Option<Sheet>,
    /// How many tiles exist without being listed, if the file says.
    pub count: Option<u32>,
    pub tiles: BTreeMap<u32, TileData>,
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
pub(super) struct TileData {
    pub metadata: Metadata,
    pub image: Option<Image>,
    /// The part of the image that is the tile. No size means all of it.
    pub corner: [u32; 2],
    pub size: Option<[u32; 2]>,
    pub collision: Vec<ObjectData>,
}

pub(super) struct Image {
    pub location: Location,
    pub source: ImageSource,
    pub size: Option<[u32; 2]>,
    /// A color that counts as transparent.
    pub color_key: Option<[u8; 3]>,
}

pub(super) enum ImageSource {
    File(PathBuf),
    Base64(Box<str>),
}
