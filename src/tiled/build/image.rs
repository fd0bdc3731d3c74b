//! Reading a PNG image as a mask.

use std::io::Cursor;
use std::path::PathBuf;

use png::{ColorType, Decoder, Limits, Transformations};

use crate::geometry::PixelMask;
use crate::tiled::error::{Location, Result};
use crate::tiled::files::Load;
use crate::tiled::limits::Limit;
use crate::tiled::model::{Image, ImageSource};
use crate::tiled::read::decode_base64;

const PNG_SIGNATURE: &[u8] = b"\x89PNG";

/// Equal for images that give the same mask.
#[derive(PartialEq, Eq, Hash)]
pub enum ImageKey {
    File(PathBuf, Option<[u8; 3]>),
    /// The address of the text, which may be megabytes long.
    Embedded(usize),
}

impl ImageKey {
    pub fn of(image: &Image) -> Self {
        match &image.source {
            ImageSource::File(path) => Self::File(path.clone(), image.color_key),
            ImageSource::Base64(text) => Self::Embedded(text.as_ptr().addr()),
        }
    }
}

/// The pixels whose alpha is `threshold` or more, and whose color is not the image's key.
pub fn read_mask(image: &Image, threshold: u8, load: &mut Load<'_>) -> Result<PixelMask> {
    let at = &image.location;
    let (bytes, name) = match &image.source {
        ImageSource::File(path) => (load.fetch("image", path, at)?, format!("image {path:?}")),
        ImageSource::Base64(text) => (decode_base64(text, at)?, "embedded image".into()),
    };
    decode(&bytes, image.color_key, threshold, at, load).map_err(|error| error.within(name))
}

fn decode(
    bytes: &[u8],
    color_key: Option<[u8; 3]>,
    threshold: u8,
    at: &Location,
    load: &mut Load<'_>,
) -> Result<PixelMask> {
    if !bytes.starts_with(PNG_SIGNATURE) {
        return Err(at.unsupported("not a PNG file; only PNG images can be read as masks"));
    }
    let broken = |error| at.invalid(format_args!("broken PNG: {error}"));
    let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), Limits::default());
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(broken)?.size();
    let pixel_count = u64::from(width) * u64::from(height);
    Limit::ImagePixels.check(pixel_count, at)?;
    load.budget.spend(Limit::TotalPixels, pixel_count, at)?;

    let mut reader = decoder.read_info().map_err(broken)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(broken)?;
    let channels = frame.color_type.samples();
    let is_solid = |x: u32, y: u32| {
        let pixel = &samples[y as usize * frame.line_size + x as usize * channels..][..channels];
        let (color, alpha) = match frame.color_type {
            ColorType::Rgba => ([pixel[0], pixel[1], pixel[2]], pixel[3]),
            ColorType::Rgb => ([pixel[0], pixel[1], pixel[2]], u8::MAX),
            ColorType::GrayscaleAlpha => ([pixel[0]; 3], pixel[1]),
            ColorType::Grayscale | ColorType::Indexed => ([pixel[0]; 3], u8::MAX),
        };
        alpha >= threshold && color_key != Some(color)
    };
    PixelMask::from_fn(frame.width, frame.height, is_solid).map_err(|error| at.invalid(error))
}
