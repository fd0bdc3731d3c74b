//! A tile layer's data, in every encoding and compression.

use std::io::{self, Read};
use std::mem;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::Reader;
use crate::tiled::error::{Location, Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::Block;
use crate::tiled::syntax::{Element, parse_number, tile_id};

const GID_BYTES: usize = size_of::<u32>();

#[derive(Clone, Copy)]
enum Encoding {
    /// XML elements, a JSON array or CSV.
    Plain,
    Base64(Option<Compression>),
}

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zlib,
    Zstd,
}

impl Reader<'_, '_> {
    pub(super) fn blocks(
        &mut self,
        layer: &mut Element<'_>,
        map_size: Option<[u32; 2]>,
    ) -> Result<Vec<Block>> {
        let (corner, size) = (corner_of(layer)?, size_of_block(layer, map_size));
        let Some(data) = layer.children.iter_mut().find(|child| child.name == "data") else {
            return if map_size.is_some() { Err(layer.missing("data")) } else { Ok(Vec::new()) };
        };
        let encoding = encoding_of(data)?;
        let is_bare = data.tile_ids.is_empty() && data.text.trim().is_empty();
        if data.child("chunk").is_none() && !(is_bare && map_size.is_none()) {
            return Ok(vec![self.block(data, corner.map(i64::from), size?, encoding)?]);
        }
        let chunks = data.children.iter_mut().filter(|child| child.name == "chunk");
        let blocks = chunks.map(|chunk| {
            let (within, size) = (corner_of(chunk)?, size_of_block(chunk, None)?);
            let corner = [0, 1].map(|axis| i64::from(corner[axis]) + i64::from(within[axis]));
            self.block(chunk, corner, size, encoding)
        });
        blocks.collect()
    }

    fn block(
        &mut self,
        data: &mut Element<'_>,
        corner: [i64; 2],
        [width, height]: [u32; 2],
        encoding: Encoding,
    ) -> Result<Block> {
        let location = data.location.clone();
        let cells = u64::from(width) * u64::from(height);
        self.load.budget.spend(Limit::Cells, cells, &location)?;
        let fits =
            |start: i64, length| i32::try_from(start).and(i32::try_from(start + i64::from(length)));
        if fits(corner[0], width).and(fits(corner[1], height)).is_err() {
            return Err(location.invalid("the cells lie beyond the coordinate limit"));
        }
        let cells = cells as usize;
        let gids = match encoding {
            _ if !data.tile_ids.is_empty() => mem::take(&mut data.tile_ids),
            Encoding::Plain => parse_csv(&data.text, &location)?,
            Encoding::Base64(compression) => {
                let packed = decode_base64(&data.text, &location)?;
                unpack(&packed, compression, cells)
                    .map_err(|error| location.invalid(format_args!("broken tile data: {error}")))?
            }
        };
        if gids.len() != cells {
            let found =
                if gids.len() < cells { format!("only {}", gids.len()) } else { "more".into() };
            let cause =
                format!("{width} by {height} cells need {cells} tiles, but the data has {found}");
            return Err(location.invalid(cause));
        }
        Ok(Block { location, corner: corner.map(|start| start as i32), width, gids })
    }
}

fn corner_of(element: &Element<'_>) -> Result<[i32; 2]> {
    let read = |name| element.integer(name, i32::MIN.into()..=i32::MAX.into());
    Ok([read("x")?, read("y")?].map(|start| start.unwrap_or(0) as i32))
}

fn size_of_block(element: &Element<'_>, default: Option<[u32; 2]>) -> Result<[u32; 2]> {
    let side = |name, axis: usize| {
        element.count(name)?.or(default.map(|size| size[axis])).ok_or_else(|| element.missing(name))
    };
    Ok([side("width", 0)?, side("height", 1)?])
}

fn encoding_of(data: &Element<'_>) -> Result<Encoding> {
    let unknown = |what, name: &str, known| {
        data.location_of(what)
            .unsupported(format!("unknown {what} {}; expected {known}", quoted(name)))
    };
    let compression = match data.keyword("compression").as_deref() {
        None => None,
        Some("gzip") => Some(Compression::Gzip),
        Some("zlib") => Some(Compression::Zlib),
        Some("zstd") => Some(Compression::Zstd),
        Some(other) => return Err(unknown("compression", other, "gzip, zlib or zstd")),
    };
    match data.keyword("encoding").as_deref() {
        None | Some("csv") => Ok(Encoding::Plain),
        Some("base64") => Ok(Encoding::Base64(compression)),
        Some(other) => Err(unknown("encoding", other, "csv or base64")),
    }
}

fn parse_csv(text: &str, start: &Location) -> Result<Vec<u32>> {
    let mut gids = Vec::new();
    for (line, row) in (start.line.unwrap_or(1)..).zip(text.lines()) {
        let fields = row.split(|c: char| c == ',' || c == ';' || c.is_whitespace());
        for field in fields.filter(|field| !field.is_empty()) {
            let gid = field.parse().ok().or_else(|| tile_id(parse_number(field)?));
            let not_an_id =
                || start.at_line(line).invalid(format!("{} is not a tile id", quoted(field)));
            gids.push(gid.ok_or_else(not_an_id)?);
        }
    }
    gids.shrink_to_fit();
    Ok(gids)
}

/// Decodes base64 that may be wrapped or indented, and may lack its padding.
pub fn decode_base64(text: &str, at: &Location) -> Result<Vec<u8>> {
    let symbols = text.trim().trim_end_matches('=');
    let decoded = if symbols.contains(char::is_whitespace) {
        STANDARD_NO_PAD.decode(symbols.split_whitespace().collect::<String>())
    } else {
        STANDARD_NO_PAD.decode(symbols)
    };
    decoded.map_err(|error| at.invalid(format_args!("broken base64: {error}")))
}

/// Reads one gid more than `cells` at most, so that a small file cannot unpack into a huge one.
fn unpack(packed: &[u8], compression: Option<Compression>, cells: usize) -> io::Result<Vec<u32>> {
    match compression {
        None => read_gids(packed, cells),
        // Tiled takes either of these under either name.
        Some(Compression::Gzip | Compression::Zlib) if packed.starts_with(&[0x1f, 0x8b]) => {
            read_gids(GzDecoder::new(packed), cells)
        }
        Some(Compression::Gzip | Compression::Zlib) => read_gids(ZlibDecoder::new(packed), cells),
        Some(Compression::Zstd) => {
            let mut decoder = StreamingDecoder::new(packed).map_err(io::Error::other)?;
            let gids = read_gids(&mut decoder, cells)?;
            let frame = decoder.into_frame_decoder();
            match frame.get_checksum_from_data().zip(frame.get_calculated_checksum()) {
                Some((stored, actual)) if stored != actual && gids.len() == cells => {
                    Err(io::Error::other("the checksum does not match"))
                }
                _ => Ok(gids),
            }
        }
    }
}

fn read_gids(mut source: impl Read, cells: usize) -> io::Result<Vec<u32>> {
    let mut gids = vec![0_u32; cells + 1];
    let mut room: &mut [u8] = bytemuck::cast_slice_mut(&mut gids);
    let capacity = room.len() as u64;
    let length = io::copy(&mut source.by_ref().take(capacity), &mut room)? as usize;
    if !length.is_multiple_of(GID_BYTES) {
        return Err(io::Error::other(format!("{length} bytes are not a whole number of tiles")));
    }
    gids.truncate(length / GID_BYTES);
    gids.iter_mut().for_each(|gid| *gid = u32::from_le(*gid));
    Ok(gids)
}
