//! Tile layers and kinds of tile.
