//! The map loader's options.

use std::collections::BTreeMap;

/// What part of a tile is solid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TileSolid {
    /// The whole cell, whatever the size of the picture: a rectangle, a diamond or a hexagon. For
    /// a tile object, the object's box.
    #[default]
    Cell,
    /// The shapes from Tiled's collision editor. A tile that has none is not solid.
    Shapes,
    /// The shapes from Tiled's collision editor, or the whole cell for a tile that has none.
    ShapesOrCell,
    /// The opaque pixels of the picture. This is the only choice that reads an image's pixels.
    Alpha,
}

/// Loads maps. The content of each file decides whether it is read as XML or as JSON.
///
/// ```
/// use hitgrid::tiled::Loader;
///
/// let level = r#"<map width="2" height="1" tilewidth="16" tileheight="16">
///   <tileset firstgid="1" source="ground.tsj"/>
///   <layer name="Walls"><data encoding="csv">0,1</data></layer>
/// </map>"#;
/// let map = Loader::new().load_bytes(level.as_bytes(), "maps/level.tmx", |path| {
///     assert_eq!(path, "maps/ground.tsj");
///     Ok(br#"{"tilewidth": 16, "tileheight": 16, "image": "ground.png"}"#.to_vec())
/// })?;
/// assert_eq!(map.tile_layers()[0].tiles().len(), 1);
/// # Ok::<(), hitgrid::tiled::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loader {
    solid: TileSolid,
    solid_by_layer: BTreeMap<String, TileSolid>,
    pub(super) alpha_threshold: u8,
    pub(super) curve_tolerance: f32,
    pub(super) recenter: bool,
}

impl Default for Loader {
    fn default() -> Self {
        Self::new()
    }
}

impl Loader {
    /// A loader with the defaults that its methods name.
    pub fn new() -> Self {
        Self {
            solid: TileSolid::default(),
            solid_by_layer: BTreeMap::new(),
            alpha_threshold: 128,
            curve_tolerance: 0.1,
            recenter: false,
        }
    }

    /// Chooses what part of a tile is solid, in tile layers and tile objects. The default is
    /// [`TileSolid::Cell`].
    #[must_use]
    pub fn solid(self, solid: TileSolid) -> Self {
        Self { solid, ..self }
    }

    /// Overrides [`Self::solid`] for the layers with this name.
    #[must_use]
    pub fn layer_solid(mut self, layer: impl Into<String>, solid: TileSolid) -> Self {
        self.solid_by_layer.insert(layer.into(), solid);
        self
    }

    /// Sets the least alpha that [`TileSolid::Alpha`] counts as solid. The default is 128.
    #[must_use]
    pub fn alpha_threshold(self, alpha_threshold: u8) -> Self {
        Self { alpha_threshold, ..self }
    }

    /// Sets how far, in pixels, the polygon that stands for an ellipse may lie inside it. The
    /// default is 0.1. Loading fails unless it is above zero.
    #[must_use]
    pub fn curve_tolerance(self, curve_tolerance: f32) -> Self {
        Self { curve_tolerance, ..self }
    }

    /// Lets a map that lies far from (0, 0) be moved there, so that `f32` keeps its detail.
    /// [`Map::origin`](super::Map::origin) says by how much. The default is `false`.
    #[must_use]
    pub fn recenter(self, recenter: bool) -> Self {
        Self { recenter, ..self }
    }

    pub(super) fn uses_alpha(&self) -> bool {
        self.solid_by_layer.values().chain([&self.solid]).any(|&solid| solid == TileSolid::Alpha)
    }

    pub(super) fn solid_in(&self, layer: &str) -> TileSolid {
        self.solid_by_layer.get(layer).copied().unwrap_or(self.solid)
    }
}
