//! Reading a PNG image as a mask, or only for its size.

use std::io::Cursor;

use png::{ColorType, Decoder, DecodingError, Limits, Transformations};

use super::builder::ImageKey;
use super::builder::MapBuilder;
use crate::geometry::PixelMask;
use crate::tiled::error::{LoadError, Location, Result};
use crate::tiled::files::LoadContext;
use crate::tiled::limits::Limit;
use crate::tiled::model::{Image, ImageSource};
use crate::tiled::read::decode_base64;

const PNG_SIGNATURE: &[u8] = b"\x89PNG";

type PngDecoder<'b> = Decoder<Cursor<&'b [u8]>>;

impl ImageKey {
    pub fn of(image: &Image) -> Self {
        match &image.source {
            ImageSource::File(path) => Self::File(path.clone(), image.color_key),
            ImageSource::Base64(text) => Self::Embedded(text.as_ptr().addr()),
        }
    }
}

impl MapBuilder<'_> {
    /// The pixels whose alpha reaches the threshold, and whose color is not the image's key.
    pub(super) fn image_mask(&mut self, image: &Image) -> Result<PixelMask> {
        let key = ImageKey::of(image);
        if let Some(known) = self.images.get(&key) {
            return Ok(known.clone());
        }
        let (bytes, name) = fetch(image, &mut self.load)?;
        let threshold = self.loader.alpha_threshold;
        let mask = decode(&bytes, image.color_key, threshold, &image.location, &mut self.load)
            .map_err(|error| error.within(name))?;
        self.images.insert(key, mask.clone());
        Ok(mask)
    }

    pub(super) fn image_size(&mut self, image: &Image) -> Result<[u32; 2]> {
        // Decode the whole mask, because a layer may need it later and the resolver is asked only
        // once for each file.
        if self.loader.uses_alpha() {
            return self.image_mask(image).map(|mask| [mask.width(), mask.height()]);
        }
        let key = ImageKey::of(image);
        if let Some(&known) = self.image_sizes.get(&key) {
            return Ok(known);
        }
        let (bytes, name) = fetch(image, &mut self.load)?;
        let (_, size) = open(&bytes, &image.location).map_err(|error| error.within(name))?;
        self.image_sizes.insert(key, size);
        Ok(size)
    }
}

/// An image's bytes, and what to call it in an error.
fn fetch(image: &Image, load: &mut LoadContext<'_>) -> Result<(Vec<u8>, String)> {
    let at = &image.location;
    Ok(match &image.source {
        ImageSource::File(path) => (load.fetch("image", path, at)?, format!("image {path:?}")),
        ImageSource::Base64(text) => (decode_base64(text, at)?, "embedded image".into()),
    })
}

/// A decoder that has read the header, and the size that it found there.
fn open<'b>(bytes: &'b [u8], at: &Location) -> Result<(PngDecoder<'b>, [u32; 2])> {
    if !bytes.starts_with(PNG_SIGNATURE) {
        return Err(at.unsupported("not a PNG file; only PNG images can be read"));
    }
    let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), Limits::default());
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = decoder.read_header_info().map_err(|error| broken(at, error))?.size();
    Ok((decoder, size.into()))
}

fn broken(at: &Location, error: DecodingError) -> LoadError {
    at.invalid(format_args!("broken PNG: {error}"))
}

fn decode(
    bytes: &[u8],
    color_key: Option<[u8; 3]>,
    threshold: u8,
    at: &Location,
    load: &mut LoadContext<'_>,
) -> Result<PixelMask> {
    let (decoder, [width, height]) = open(bytes, at)?;
    let pixel_count = u64::from(width) * u64::from(height);
    Limit::ImagePixels.check(pixel_count, at)?;
    load.budget.spend(Limit::TotalPixels, pixel_count, at)?;

    let mut reader = decoder.read_info().map_err(|error| broken(at, error))?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(|error| broken(at, error))?;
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
