//! Tilesets, embedded or in files of their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Reader;
use crate::tiled::error::Result;
use crate::tiled::model::{Image, ImageSource, Point, Sheet, Tile, Tileset, Tilesets};
use crate::tiled::syntax::Node;

impl Reader<'_, '_> {
    pub(super) fn tilesets_of(&mut self, owner: &Node<'_>) -> Result<Tilesets> {
        let mut tilesets = Vec::new();
        // A JSON template has one tileset, and no array.
        let single = owner.child("tileset").filter(|_| owner.is_json());
        for node in owner.list("tileset", "tilesets").chain(single) {
            tilesets.push((node.required_size("firstgid")?, self.embedded_or_external(&node)?));
        }
        tilesets.sort_by_key(|(first_gid, _)| *first_gid);
        Ok(Tilesets(tilesets))
    }

    fn embedded_or_external(&mut self, node: &Node<'_>) -> Result<Arc<Tileset>> {
        let Some(path) = Self::path_in(node, "source")? else { return self.tileset(node) };
        if let Some(known) = self.tilesets.get(&path) {
            return Ok(known.clone());
        }
        let tileset = self.follow("tileset", &path, &node.location_of("source"), Self::tileset)?;
        self.tilesets.insert(path, tileset.clone());
        Ok(tileset)
    }

    fn tileset(&mut self, node: &Node<'_>) -> Result<Arc<Tileset>> {
        let tile_size = counts(node, ["tilewidth", "tileheight"])?;
        let sheet = sheet_of(node)?;
        let tiles = self.tiles_of(node)?;
        let stated_count = node.count("tilecount")?;
        let count = match &sheet {
            Some(sheet) => stated_count.max(sheet.image.size.map(|size| {
                let [columns, rows] = [0, 1].map(|axis| sheet.fitting(size[axis], tile_size[axis]));
                columns.saturating_mul(rows)
            })),
            // A collection has only the tiles that it lists, and their ids may have gaps.
            None if tiles.values().any(|tile| tile.image.is_some()) => Some(0),
            None => stated_count,
        };
        self.tileset_count += 1;
        Ok(Arc::new(Tileset {
            serial: self.tileset_count,
            location: node.location(),
            label: self.label(node)?,
            tile_size,
            sheet,
            count,
            tiles,
            drawing_offset: node
                .child("tileoffset")
                .map_or(Ok([0.0; 2]), |by| by.pair("x", "y"))?,
            anchor: node
                .parsed("objectalignment", "a side, a corner or center", anchor)?
                .unwrap_or(BOTTOM_LEFT),
            fits_grid: node.keyword("tilerendersize").as_deref() == Some("grid"),
            keeps_aspect: node.keyword("fillmode").as_deref() == Some("preserve-aspect-fit"),
        }))
    }

    fn tiles_of(&mut self, tileset: &Node<'_>) -> Result<BTreeMap<u32, Tile>> {
        let index = |node: &Node<'_>, key| node.count(key)?.ok_or_else(|| node.missing(key));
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
            let tile: &mut Tile = tiles.entry(index(&entry, "name")?).or_default();
            tile.label = self.unnamed_label(&entry, "value")?.over(&tile.label);
        }
        Ok(tiles)
    }

    fn tile(&mut self, node: &Node<'_>) -> Result<Tile> {
        let mut collision = Vec::new();
        if let Some(group) = node.child("objectgroup") {
            collision = self.objects(&group, &Tilesets::default())?;
        }
        Ok(Tile {
            label: self.label(node)?,
            image: image_of(node)?,
            corner: counts(node, ["x", "y"])?,
            size: size_of(node, ["width", "height"])?,
            collision,
        })
    }
}

fn counts(node: &Node<'_>, [first, second]: [&str; 2]) -> Result<[u32; 2]> {
    Ok([node.count(first)?, node.count(second)?].map(Option::unwrap_or_default))
}

fn size_of(node: &Node<'_>, keys: [&str; 2]) -> Result<Option<[u32; 2]>> {
    Ok(Some(counts(node, keys)?).filter(|size| !size.contains(&0)))
}

fn sheet_of(tileset: &Node<'_>) -> Result<Option<Sheet>> {
    let Some(image) = image_of(tileset)? else { return Ok(None) };
    tileset.required_size("tilewidth").and(tileset.required_size("tileheight"))?;
    let [margin, spacing] = counts(tileset, ["margin", "spacing"])?;
    let columns = tileset.count("columns")?.filter(|&columns| columns > 0);
    Ok(Some(Sheet { image, margin, spacing, columns }))
}

fn image_of(owner: &Node<'_>) -> Result<Option<Image>> {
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

const BOTTOM_LEFT: Point = [0.0, 1.0];

fn anchor(alignment: &str) -> Option<Point> {
    Some(match alignment.trim().to_ascii_lowercase().as_str() {
        "topleft" => [0.0, 0.0],
        "top" => [0.5, 0.0],
        "topright" => [1.0, 0.0],
        "left" => [0.0, 0.5],
        "center" => [0.5, 0.5],
        "right" => [1.0, 0.5],
        "bottomleft" | "unspecified" | "" => BOTTOM_LEFT,
        "bottom" => [0.5, 1.0],
        "bottomright" => [1.0, 1.0],
        _ => return None,
    })
}
