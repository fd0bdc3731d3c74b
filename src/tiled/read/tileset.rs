//! Tilesets, embedded or in files of their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Reader;
use crate::sort::ShortSort;
use crate::tiled::affine::Point;
use crate::tiled::error::{LoadErrorKind, Location, Result};
use crate::tiled::grid::Orientation;
use crate::tiled::model::{Image, ImageSource, Sheet, TileData, Tileset, Tilesets};
use crate::tiled::syntax::SyntaxNode;

/// Tiled has this tileset built in, for the maps that hold its automapping rules.
const AUTOMAP_PATH: &str = ":/automap-tiles.tsx";
const AUTOMAP_TILESET: &str = r#"{"name": "AutoMap Rules", "tilewidth": 32, "tileheight": 32,
    "tilecount": 5, "tileproperties": {
        "0": {"MatchType": "Negate"}, "1": {"MatchType": "Ignore"}, "2": {"MatchType": "NonEmpty"},
        "3": {"MatchType": "Empty"}, "4": {"MatchType": "Other"}}}"#;

impl Reader<'_, '_> {
    pub(super) fn tilesets_of(&mut self, owner: &SyntaxNode<'_>) -> Result<Tilesets> {
        let mut tilesets = Vec::new();
        // A JSON template has one tileset, and no array.
        let single = owner.child("tileset").filter(|_| owner.is_json());
        for node in owner.list("tileset", "tilesets").chain(single) {
            let first_gid = node.required_size("firstgid")?;
            let tileset = self.embedded_or_external(&node);
            match &tileset {
                // Tiled opens a map with a missing tileset, so defer the error until a tile needs
                // it.
                Err(error) if error.kind() == LoadErrorKind::Unreadable => {
                    let cause = format!("an unused tileset is left out: {}", error.cause());
                    self.load.warn(&node.location(), cause);
                }
                Err(error) => return Err(error.clone()),
                Ok(_) => {}
            }
            tilesets.push((first_gid, tileset));
        }
        tilesets.sort_short_by_key(|(first_gid, _)| *first_gid);
        Ok(Tilesets(tilesets))
    }

    fn embedded_or_external(&mut self, node: &SyntaxNode<'_>) -> Result<Arc<Tileset>> {
        let Some(path) = Self::path_in(node, "source")? else { return self.tileset(node) };
        if let Some(known) = self.tilesets.get(&path) {
            return known.clone();
        }
        let source = node.string("source").unwrap_or_default();
        let tileset = if source.trim_start_matches("qrc") == AUTOMAP_PATH {
            let file = Location::whole(AUTOMAP_PATH.as_ref());
            self.parse(AUTOMAP_TILESET.as_bytes(), "tileset", &file, Self::tileset)
        } else {
            self.follow("tileset", &path, &node.location_of("source"), Self::tileset)
        };
        self.tilesets.insert(path, tileset.clone());
        tileset
    }

    fn tileset(&mut self, node: &SyntaxNode<'_>) -> Result<Arc<Tileset>> {
        let tile_size = counts(node, ["tilewidth", "tileheight"])?;
        let sheet = sheet_of(node)?;
        let tiles = self.tiles_of(node)?;
        let stated_count = node.count("tilecount")?;
        let count = match &sheet {
            Some(sheet) => {
                stated_count.max(sheet.image.size.map(|size| sheet.tile_count(size, tile_size)))
            }
            // A collection has only the tiles that it lists, and their ids may have gaps.
            None if tiles.values().any(|tile| tile.image.is_some()) => Some(0),
            None => stated_count,
        };
        let anchor = node.parsed("objectalignment", "a side, a corner or center", anchor)?;
        let usual_anchor =
            [if self.orientation == Orientation::Isometric { 0.5 } else { 0.0 }, 1.0];
        self.tileset_count += 1;
        Ok(Arc::new(Tileset {
            serial: self.tileset_count,
            location: node.location(),
            metadata: self.metadata(node)?,
            tile_size,
            sheet,
            count,
            tiles,
            drawing_offset: node
                .child("tileoffset")
                .map_or(Ok([0.0; 2]), |by| by.pair("x", "y"))?,
            anchor: anchor.flatten().unwrap_or(usual_anchor),
            fits_grid: node.keyword("tilerendersize").as_deref() == Some("grid"),
            keeps_aspect: node.keyword("fillmode").as_deref() == Some("preserve-aspect-fit"),
            isometric_cell: isometric_cell(node, tile_size)?,
        }))
    }

    fn tiles_of(&mut self, tileset: &SyntaxNode<'_>) -> Result<BTreeMap<u32, TileData>> {
        let index = |node: &SyntaxNode<'_>, key| node.count(key)?.ok_or_else(|| node.missing(key));
        let mut tiles = BTreeMap::new();
        for node in tileset.list("tile", "tiles") {
            tiles.insert(index(&node, "id")?, self.tile(&node)?);
        }
        // JSON from before Tiled 1.2 has an object of tiles and one of their properties, by id.
        for entry in tileset.entries("tile", "tiles") {
            let Some(mut node) = entry.child("value") else { continue };
            node.name = entry.name;
            tiles.insert(index(&entry, "name")?, self.tile(&node)?);
        }
        for entry in tileset.entries("tile", "tileproperties") {
            let tile: &mut TileData = tiles.entry(index(&entry, "name")?).or_default();
            tile.metadata = self.unnamed_metadata(&entry, "value")?.over(&tile.metadata);
        }
        tiles.values_mut().for_each(|tile| self.adopt_behavior_of_shapes(tile));
        Ok(tiles)
    }

    fn tile(&mut self, node: &SyntaxNode<'_>) -> Result<TileData> {
        let (mut metadata, mut collision) = (self.metadata(node)?, Vec::new());
        if let Some(group) = node.child("objectgroup") {
            collision = self.objects(&group, &Tilesets::default())?;
            // Tiled moves the properties of the shapes' group to the tile.
            metadata = metadata.over(&self.unnamed_metadata(&group, "properties")?);
        }
        Ok(TileData {
            metadata,
            image: image_of(node)?,
            corner: counts(node, ["x", "y"])?,
            size: size_of(node, ["width", "height"])?,
            collision,
        })
    }
}

fn counts(node: &SyntaxNode<'_>, [first, second]: [&str; 2]) -> Result<[u32; 2]> {
    Ok([node.count(first)?, node.count(second)?].map(Option::unwrap_or_default))
}

fn size_of(node: &SyntaxNode<'_>, keys: [&str; 2]) -> Result<Option<[u32; 2]>> {
    Ok(Some(counts(node, keys)?).filter(|size| !size.contains(&0)))
}

fn sheet_of(tileset: &SyntaxNode<'_>) -> Result<Option<Sheet>> {
    let Some(image) = image_of(tileset)? else { return Ok(None) };
    tileset.required_size("tilewidth").and(tileset.required_size("tileheight"))?;
    let [margin, spacing] = counts(tileset, ["margin", "spacing"])?;
    Ok(Some(Sheet { image, margin, spacing }))
}

fn isometric_cell(tileset: &SyntaxNode<'_>, tile_size: [u32; 2]) -> Result<Option<[u32; 2]>> {
    let is_isometric =
        |grid: &SyntaxNode<'_>| grid.keyword("orientation").as_deref() == Some("isometric");
    let Some(grid) = tileset.child("grid").filter(is_isometric) else { return Ok(None) };
    let size = size_of(&grid, ["width", "height"])?.unwrap_or(tile_size);
    if size.contains(&0) { Err(grid.missing("size")) } else { Ok(Some(size)) }
}

fn image_of(owner: &SyntaxNode<'_>) -> Result<Option<Image>> {
    let child = owner.child("image");
    let (image, [source, width, height, trans]) = match &child {
        Some(image) => (image, ["source", "width", "height", "trans"]),
        // JSON keeps these on the tileset or tile.
        None => (owner, ["image", "imagewidth", "imageheight", "transparentcolor"]),
    };
    let location = image.location_of(source);
    let inline = image
        .string(source)
        .and_then(|source| Some(source.strip_prefix("data:")?.split_once(";base64,")?.1.into()));
    let source = match inline.or_else(|| Some(image.child("data")?.text("data").into())) {
        Some(text) => ImageSource::Base64(text),
        None => match Reader::path_in(image, source)? {
            Some(path) => ImageSource::File(path),
            None => return Ok(None),
        },
    };
    let color_key = image.parsed(trans, "a color such as ff00ff", color)?.flatten();
    Ok(Some(Image { location, source, size: size_of(image, [width, height])?, color_key }))
}

/// Hexadecimal digits, as Qt reads them: one to four for each channel, or eight with alpha
/// first. Any other number of digits is no color.
fn color(text: &str) -> Option<Option<[u8; 3]>> {
    let digits = text.trim().trim_start_matches('#').chars().map(|c| Some(c.to_digit(16)? as u8));
    let digits: Vec<u8> = digits.collect::<Option<_>>()?;
    let channels = if digits.len() == 8 { &digits[2..] } else { &digits };
    Some(matches!(channels.len(), 3 | 6 | 9 | 12).then(|| {
        let width = channels.len() / 3;
        [0, width, 2 * width].map(|at| 16 * channels[at] + channels[at + usize::from(width > 1)])
    }))
}

/// Parses `objectalignment`. It gives `Some(None)` if the map's orientation decides the anchor, and
/// `None` for an unknown value.
fn anchor(alignment: &str) -> Option<Option<Point>> {
    Some(Some(match alignment.trim().to_ascii_lowercase().as_str() {
        "topleft" => [0.0, 0.0],
        "top" => [0.5, 0.0],
        "topright" => [1.0, 0.0],
        "left" => [0.0, 0.5],
        "center" => [0.5, 0.5],
        "right" => [1.0, 0.5],
        "bottomleft" => [0.0, 1.0],
        "bottom" => [0.5, 1.0],
        "bottomright" => [1.0, 1.0],
        "unspecified" | "" => return Some(None),
        _ => return None,
    }))
}
