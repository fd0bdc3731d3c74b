//! A tile layer's data, in every encoding and compression.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::Reader;
use crate::tiled::error::{Location, Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::GidBlock;
use crate::tiled::syntax::{SyntaxNode, parse_gid};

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
        layer: &SyntaxNode<'_>,
        map_size: Option<[u32; 2]>,
    ) -> Result<Vec<GidBlock>> {
        let (corner, child) = (corner_of(layer)?, layer.child("data"));
        // JSON keeps on the layer what XML keeps on its <data>.
        let data = child.as_ref().unwrap_or(layer);
        let encoding = encoding_of(data)?;
        let mut chunks = data.list("chunk", "chunks").peekable();
        if chunks.peek().is_none() {
            let is_bare = data.raw_json("data").is_none_or(|text| text == "[]" || text == "\"\"")
                && data.child("tile").is_none()
                && data.text("data").trim().is_empty();
            // A finite layer that declares data but has none is broken, and fails below. In an
            // infinite map it is just empty.
            let is_announced = data.raw_json("data").is_some()
                || (!data.is_json() && data.string("encoding").is_some());
            if is_bare && !(is_announced && map_size.is_some()) {
                return Ok(Vec::new());
            }
            let size = size_of_block(layer, map_size)?;
            return Ok(vec![self.block(data, corner.map(i64::from), size, encoding)?]);
        }
        let blocks = chunks.map(|chunk| {
            let (within, size) = (corner_of(&chunk)?, size_of_block(&chunk, None)?);
            let corner = [0, 1].map(|axis| i64::from(corner[axis]) + i64::from(within[axis]));
            self.block(&chunk, corner, size, encoding)
        });
        blocks.collect()
    }

    fn block(
        &mut self,
        data: &SyntaxNode<'_>,
        corner: [i64; 2],
        [width, height]: [u32; 2],
        encoding: Encoding,
    ) -> Result<GidBlock> {
        let location = data.location_of("data");
        let cells = u64::from(width) * u64::from(height);
        self.load.budget.spend(Limit::Cells, cells, &location)?;
        let fits =
            |start: i64, length| i32::try_from(start).and(i32::try_from(start + i64::from(length)));
        if fits(corner[0], width).and(fits(corner[1], height)).is_err() {
            return Err(location.invalid("the cells lie beyond the coordinate limit"));
        }
        let cells = cells as usize;
        let array =
            data.raw_json("data").and_then(|text| text.strip_prefix('[')?.strip_suffix(']'));
        let gids = match (array, encoding) {
            (Some(items), _) => parse_csv(items, &location)?,
            _ if data.child("tile").is_some() => {
                data.list("tile", "tiles").map(|tile| tile.gid()).collect::<Result<_>>()?
            }
            (None, Encoding::Plain) => parse_csv(&data.text("data"), &location)?,
            (None, Encoding::Base64(compression)) => {
                let packed = decode_base64(&data.text("data"), &location)?;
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
        Ok(GidBlock { location, corner: corner.map(|start| start as i32), width, gids })
    }
}

fn corner_of(node: &SyntaxNode<'_>) -> Result<[i32; 2]> {
    let read = |name| node.integer(name, i32::MIN.into()..=i32::MAX.into());
    Ok([read("x")?, read("y")?].map(|start| start.unwrap_or(0) as i32))
}

fn size_of_block(node: &SyntaxNode<'_>, default: Option<[u32; 2]>) -> Result<[u32; 2]> {
    let side = |name, axis: usize| {
        node.count(name)?.or(default.map(|size| size[axis])).ok_or_else(|| node.missing(name))
    };
    Ok([side("width", 0)?, side("height", 1)?])
}

fn encoding_of(data: &SyntaxNode<'_>) -> Result<Encoding> {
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
        let fields = row.split(|c: char| matches!(c, ',' | ';' | '"') || c.is_whitespace());
        for field in fields.filter(|field| !field.is_empty()) {
            let gid = parse_gid(field);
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
        // Tiled accepts gzip and zlib data under either name, so check for gzip's magic number.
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
