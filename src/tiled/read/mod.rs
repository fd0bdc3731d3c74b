//! The first stage of a load: reads syntax nodes into the model, following references to tilesets
//! and templates.

mod cells;
mod collision;
mod layers;
mod metadata;
mod object;
mod tileset;

use std::path::PathBuf;
use std::sync::Arc;

pub(super) use cells::decode_base64;

use super::error::{Location, Result, quoted};
use super::files::{LoadContext, resolve};
use super::grid::{MapGrid, Orientation};
use super::model::{LayerHeader, MapData, ObjectData, Tileset};
use super::syntax::{self, Parsed, SyntaxNode};
use crate::hash::HashMap;

struct Reader<'a, 'b> {
    load: &'a mut LoadContext<'b>,
    /// The map's orientation, which decides what the flag bits of a gid mean, in templates too.
    orientation: Orientation,
    tilesets: HashMap<PathBuf, Result<Arc<Tileset>>>,
    tileset_count: usize,
    templates: HashMap<PathBuf, ObjectData>,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
}

/// The longest chain of file references. A map's template can have a tileset, whose collision
/// shapes have a template, and so on, but real maps stop at three.
const MAX_OPEN_FILES: usize = 8;

pub(super) fn read_map(
    bytes: &[u8],
    file: &Location,
    load: &mut LoadContext<'_>,
) -> Result<MapData> {
    let (tilesets, templates, open) = Default::default();
    let orientation = Orientation::Orthogonal;
    let mut reader = Reader { load, orientation, tilesets, tileset_count: 0, templates, open };
    reader.parse(bytes, "map", file, Reader::map)
}

impl Reader<'_, '_> {
    fn map(&mut self, map: &SyntaxNode<'_>) -> Result<MapData> {
        let metadata = self.metadata(map)?;
        let grid = grid_of(map)?;
        self.orientation = grid.orientation;
        let is_infinite = map.flag("infinite")? == Some(true);
        let size = map.count("width")?.zip(map.count("height")?).filter(|_| !is_infinite);
        let mut document = MapData {
            location: Location::whole(&map.location().file),
            grid,
            size: size.map(Into::into),
            metadata,
            tilesets: self.tilesets_of(map)?,
            tile_layers: Vec::new(),
            object_layers: Vec::new(),
        };
        let top = LayerHeader {
            location: map.location(),
            metadata: Default::default(),
            groups: Arc::new([]),
            offset: [0.0; 2],
            is_visible: true,
        };
        self.layers_in(map, &top, &mut document)?;
        Ok(document)
    }

    /// The path in an attribute, if there is one.
    fn path_in(node: &SyntaxNode<'_>, name: &str) -> Result<Option<PathBuf>> {
        node.string(name).map(|path| resolve(&path, &node.location_of(name))).transpose()
    }

    /// Parses another file, and hands its root to `read`.
    fn follow<T>(
        &mut self,
        what: &'static str,
        path: &PathBuf,
        from: &Location,
        read: impl FnOnce(&mut Self, &SyntaxNode<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.open.contains(path) || self.open.len() == MAX_OPEN_FILES {
            let cause = "files refer to each other in a circle or too long a chain";
            return Err(from.invalid(format_args!("{what} {path:?}: {cause}")));
        }
        let bytes = self.load.fetch(what, path, from)?;
        self.open.push(path.clone());
        let outcome = self.parse(&bytes, what, &Location::whole(path), read);
        self.open.pop();
        outcome
    }

    fn parse<T>(
        &mut self,
        bytes: &[u8],
        what: &'static str,
        file: &Location,
        read: impl FnOnce(&mut Self, &SyntaxNode<'_>) -> Result<T>,
    ) -> Result<T> {
        let text = syntax::decode(bytes, file, &mut self.load.budget)?;
        let parsed = Parsed::new(&text, what, file, &mut self.load.budget)?;
        read(self, &parsed.root()?)
    }
}

fn grid_of(map: &SyntaxNode<'_>) -> Result<MapGrid> {
    let orientation = match map.keyword("orientation").as_deref() {
        None | Some("orthogonal") => Orientation::Orthogonal,
        Some("isometric") => Orientation::Isometric,
        Some("staggered") => Orientation::Staggered,
        Some("hexagonal") => Orientation::Hexagonal,
        Some(other) => {
            let (found, known) = (quoted(other), "orthogonal, isometric, staggered or hexagonal");
            let cause = format!("the orientation is {found}; expected {known}");
            return Err(map.location_of("orientation").unsupported(cause));
        }
    };
    let mut grid = MapGrid {
        orientation,
        tile_size: [map.required_size("tilewidth")?, map.required_size("tileheight")?],
        rows: map.count("height")?.unwrap_or(0),
        stagger_axis: 1,
        shifts_even: false,
        side_length: 0,
    };
    if matches!(orientation, Orientation::Staggered | Orientation::Hexagonal) {
        let is_second = |key, [default, second]: [&str; 2]| match map.keyword(key) {
            Some(word) if word != default && word != second => {
                let cause = format!("{key} is {}; expected {default} or {second}", quoted(&word));
                Err(map.location_of(key).invalid(cause))
            }
            word => Ok(word.as_deref() == Some(second)),
        };
        grid.stagger_axis = if is_second("staggeraxis", ["y", "x"])? { 0 } else { 1 };
        grid.shifts_even = is_second("staggerindex", ["odd", "even"])?;
    }
    if orientation == Orientation::Hexagonal {
        grid.side_length = map.count("hexsidelength")?.unwrap_or(0);
    }
    if grid.step().contains(&0.0) {
        return Err(map.location().invalid("staggered cells must be at least 2 pixels across"));
    }
    Ok(grid)
}
