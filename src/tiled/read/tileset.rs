//! Tilesets, embedded or in files of their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Reader;
use crate::tiled::error::Result;
use crate::tiled::model::{Image, ImageSource, Label, Point, Sheet, Tile, Tileset, Tilesets};
use crate::tiled::syntax::{Element, Scalar};

impl Reader<'_, '_> {
    pub(super) fn tilesets_of(&mut self, owner: &Element<'_>) -> Result<Tilesets> {
        let mut tilesets = Vec::new();
        for element in owner.children_named("tileset") {
            tilesets
                .push((element.required_size("firstgid")?, self.embedded_or_external(element)?));
        }
        tilesets.sort_by_key(|(first_gid, _)| *first_gid);
        Ok(Tilesets(tilesets))
    }

    fn embedded_or_external(&mut self, element: &Element<'_>) -> Result<Arc<Tileset>> {
        let Some(path) = Self::path_in(element, "source")? else { return self.tileset(element) };
        if let Some(known) = self.tilesets.get(&path) {
            return Ok(known.clone());
        }
        let tileset =
            self.follow("tileset", &path, &element.location_of("source"), Self::tileset)?;
        self.tilesets.insert(path, tileset.clone());
        Ok(tileset)
    }

    fn tileset(&mut self, element: &Element<'_>) -> Result<Arc<Tileset>> {
        let tile_size = counts(element, ["tilewidth", "tileheight"])?;
        let sheet = sheet_of(element)?;
        let mut tiles = BTreeMap::new();
        for listed in element.children_named("tile") {
            let index = listed.count("id")?.ok_or_else(|| listed.missing("id"))?;
            let mut tile = self.tile(listed)?;
            // Old JSON files list a tile's properties apart from the rest of it.
            if let Some(earlier) = tiles.remove(&index) {
                tile = merged(earlier, tile);
            }
            tiles.insert(index, tile);
        }
        let stated_count = element.count("tilecount")?;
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
            location: element.location.clone(),
            label: self.label(element)?,
            tile_size,
            sheet,
            count,
            tiles,
            drawing_offset: element
                .child("tileoffset")
                .map_or(Ok([0.0; 2]), |by| by.pair("x", "y"))?,
            anchor: element
                .parsed("objectalignment", "a side, a corner or center", anchor)?
                .unwrap_or(BOTTOM_LEFT),
            fits_grid: element.keyword("tilerendersize").as_deref() == Some("grid"),
            keeps_aspect: element.keyword("fillmode").as_deref() == Some("preserve-aspect-fit"),
        }))
    }

    fn tile(&mut self, element: &Element<'_>) -> Result<Tile> {
        let mut collision = Vec::new();
        if let Some(group) = element.child("objectgroup") {
            collision = self.objects(group, &Tilesets::default())?;
        }
        Ok(Tile {
            label: self.label(element)?,
            image: image_of(element)?,
            corner: counts(element, ["x", "y"])?,
            size: size_of(element)?,
            collision,
        })
    }
}

/// The entry with a picture or shapes, and the label of the one with properties.
fn merged(first: Tile, second: Tile) -> Tile {
    let label = if second.label.properties.is_empty() { &first } else { &second }.label.clone();
    let class = second.label.class.clone().or(first.label.class.clone());
    let has_only_a_label = second.image.is_none() && second.collision.is_empty();
    Tile { label: Label { class, ..label }, ..if has_only_a_label { first } else { second } }
}

fn counts(element: &Element<'_>, [first, second]: [&str; 2]) -> Result<[u32; 2]> {
    Ok([element.count(first)?, element.count(second)?].map(Option::unwrap_or_default))
}

fn size_of(element: &Element<'_>) -> Result<Option<[u32; 2]>> {
    Ok(Some(counts(element, ["width", "height"])?).filter(|size| !size.contains(&0)))
}

fn sheet_of(tileset: &Element<'_>) -> Result<Option<Sheet>> {
    let Some(image) = image_of(tileset)? else { return Ok(None) };
    tileset.required_size("tilewidth").and(tileset.required_size("tileheight"))?;
    let [margin, spacing] = counts(tileset, ["margin", "spacing"])?;
    let columns = tileset.count("columns")?.filter(|&columns| columns > 0);
    Ok(Some(Sheet { image, margin, spacing, columns }))
}

fn image_of(owner: &Element<'_>) -> Result<Option<Image>> {
    let Some(image) = owner.child("image") else { return Ok(None) };
    let inline = image
        .string("source")
        .and_then(|source| Some(source.strip_prefix("data:")?.split_once(";base64,")?.1.into()));
    let source = match inline.or_else(|| Some((*image.child("data")?.text).into())) {
        Some(text) => ImageSource::Base64(text),
        None => match Reader::path_in(image, "source")? {
            Some(path) => ImageSource::File(path),
            None => return Ok(None),
        },
    };
    let color_key = match image.string("trans") {
        Some(_) => image.parsed("trans", "a color such as ff00ff", color)?,
        None => None,
    };
    Ok(Some(Image { location: image.location.clone(), source, size: size_of(image)?, color_key }))
}

fn color(value: &Scalar<'_>) -> Option<[u8; 3]> {
    let [_alpha, rgb @ ..] =
        u32::from_str_radix(value.text().trim().trim_start_matches('#'), 16).ok()?.to_be_bytes();
    Some(rgb)
}

const BOTTOM_LEFT: Point = [0.0, 1.0];

fn anchor(alignment: &Scalar<'_>) -> Option<Point> {
    Some(match alignment.text().trim().to_ascii_lowercase().as_str() {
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
