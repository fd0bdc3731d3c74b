//! The state of one build, with its caches.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::geometry::PixelMask;
use crate::geometry::Shape;
use crate::hash::HashMap;
use crate::ids::TileId;
use crate::tiled::affine::Flips;
use crate::tiled::affine::Point;
use crate::tiled::files::LoadContext;
use crate::tiled::grid::{MapGrid, WideCell};
use crate::tiled::loader::{Loader, TileSolid};
use crate::tiled::map::Tile;
use crate::tiled::model::Tilesets;

pub(super) struct MapBuilder<'a> {
    pub loader: &'a Loader,
    pub load: LoadContext<'a>,
    pub grid: MapGrid,
    pub size: Option<[u32; 2]>,
    pub tilesets: Tilesets,
    /// The lattice cell that becomes cell (0, 0).
    pub origin_cell: WideCell,
    pub images: HashMap<ImageKey, PixelMask>,
    pub image_sizes: HashMap<ImageKey, [u32; 2]>,
    pub masks: HashMap<TileKey, PixelMask>,
    pub solids: HashMap<(TileKey, TileSolid, TileFrame), TileCollider>,
    pub tiles: BTreeMap<TileId, Tile>,
}

/// A cache key that is equal for images that give the same mask.
#[derive(PartialEq, Eq, Hash)]
pub enum ImageKey {
    File(PathBuf, Option<[u8; 3]>),
    /// The address of the base64 text. The text itself may be megabytes long.
    Embedded(usize),
}

/// Identifies a flipped tile: its tileset's serial number, its index and its flips.
pub type TileKey = (usize, u32, Flips);

/// Where a tile is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TileFrame {
    /// In a cell of a tile layer. The top left of the box around it is the origin.
    Cell,
    /// As an object whose anchor is the origin. It holds the bits of the object's size.
    Object([u64; 2]),
}

#[derive(Clone)]
pub enum TileCollider {
    Nothing,
    WholeCell,
    Shape(OffsetShape),
}

/// A shape, and the position of its local origin.
#[derive(Clone)]
pub struct OffsetShape {
    pub shape: Shape,
    pub offset: Point,
}
