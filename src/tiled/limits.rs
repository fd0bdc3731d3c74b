//! The limits that keep a load's time and memory bounded.

use std::fmt;

use crate::geometry::{PixelMask, Shape};

/// A limit on what one load takes in. Most count a map together with the files that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes of maps, tilesets and templates; and bytes in any one image file. A group's name
    /// counts again for each layer in it.
    FileBytes,
    /// XML elements, apart from a layer's tiles. In JSON, opening brackets and untyped properties.
    Elements,
    /// XML attributes, apart from those of a layer's tiles. In JSON, colons.
    Attributes,
    /// Layers and groups.
    Layers,
    /// Groups within groups, or properties within properties.
    GroupDepth,
    /// Cells in all tile layers, filled or not. Data is never decompressed past four bytes for
    /// each cell, so this limits decompressed size too.
    Cells,
    /// Blocks of 32 by 32 cells that hold a tile, in all layers. Only scattered tiles reach this
    /// before [`Self::Cells`].
    Blocks,
    /// Different tiles in use, counted again for each flip and each layer.
    Kinds,
    /// Points in one polygon, polyline or ellipse.
    PolygonPoints,
    /// Corners in all shapes, counted again for each use. A polygon of n corners counts n²/1024
    /// more, for the work of cutting it into convex parts.
    TotalPoints,
    /// Pixels in one image.
    ImagePixels,
    /// Pixels in all images that are read and all masks that are cut from them. Each of a mask's
    /// rectangles counts as four more in each layer that uses it.
    TotalPixels,
}

impl Limit {
    /// The most that is allowed.
    pub const fn max(self) -> u64 {
        match self {
            Self::FileBytes => 1 << 28,
            Self::Elements => 2_000_000,
            Self::Attributes => 6_000_000,
            Self::Layers => 100_000,
            Self::GroupDepth => 50,
            Self::Cells => 1 << 27,
            Self::Blocks => 150_000,
            Self::Kinds => 1_000_000,
            Self::PolygonPoints => Shape::MAX_OUTLINE_POINTS as u64,
            Self::TotalPoints => 4_000_000,
            Self::ImagePixels => PixelMask::MAX_PIXELS as u64,
            Self::TotalPixels => 1 << 28,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self {
            Self::FileBytes => "bytes of file size",
            Self::Elements => "elements",
            Self::Attributes => "attributes",
            Self::Layers => "layers and groups",
            Self::GroupDepth => "levels of nested groups or properties",
            Self::Cells => "map cells",
            Self::Blocks => "filled blocks of 32 by 32 map cells",
            Self::Kinds => "different tiles in all layers",
            Self::PolygonPoints => "points in a polygon",
            Self::TotalPoints => "points in all shapes",
            Self::ImagePixels => "pixels in an image",
            Self::TotalPixels => "pixels in all images and masks",
        };
        write!(f, "{} {unit}", self.max())
    }
}
