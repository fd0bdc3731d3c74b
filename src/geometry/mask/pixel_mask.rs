//! Building, flipping and reading a mask.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::bits::Bits;
use super::rectangles::Rectangles;
use crate::error::Error;
use crate::geometry::{Aabb, Fault};

/// A picture in which each pixel is solid or clear. Clones share their pixels.
///
/// In a mask's own coordinates, pixel `(x, y)` covers `x..x + 1` by `y..y + 1`.
///
/// ```
/// use hitgrid::{Aabb, PixelMask};
///
/// let slope = PixelMask::from_rows(&["..#", ".##", "###"])?;
/// assert!(slope.overlaps_box(Aabb::new([0.5, 0.5], [1.5, 1.5])));
/// assert!(!slope.overlaps_box(Aabb::new([0.0, 0.0], [2.0, 1.0])));
/// assert!(slope.flipped_horizontally().is_solid(0, 0));
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct PixelMask(Arc<Pixels>);

struct Pixels {
    bits: Bits,
    solid_count: usize,
    solid_bounds: Option<Aabb>,
    /// Built on first use, since box and mask tests never need it.
    rectangles: OnceLock<Rectangles>,
}

impl PixelMask {
    /// The greatest width or height.
    pub const MAX_SIDE: u32 = 32_768;
    /// The most pixels in a mask: 8,192 by 8,192.
    pub const MAX_PIXELS: u32 = 1 << 26;

    /// A mask that is solid wherever `is_solid(x, y)` says so.
    ///
    /// # Errors
    /// If a side is zero or above [`Self::MAX_SIDE`], or the area is above [`Self::MAX_PIXELS`].
    /// The other constructors have the same limits.
    pub fn from_fn(
        width: u32,
        height: u32,
        is_solid: impl FnMut(u32, u32) -> bool,
    ) -> Result<Self, Error> {
        check_size(width, height)?;
        Ok(Self::new(Bits::from_fn(width, height, is_solid)))
    }

    /// A mask from a flag for each pixel, row after row.
    ///
    /// # Errors
    /// If there are not `width * height` flags.
    pub fn from_bits(width: u32, height: u32, bits: &[bool]) -> Result<Self, Error> {
        Self::from_pixels(width, height, bits, "one flag for each pixel", |&bit| bit)
    }

    /// A mask from an alpha value for each pixel, row after row. Alpha of `threshold` or more
    /// is solid.
    ///
    /// # Errors
    /// If there are not `width * height` values.
    pub fn from_alpha(width: u32, height: u32, alpha: &[u8], threshold: u8) -> Result<Self, Error> {
        Self::from_pixels(width, height, alpha, "one byte for each pixel", |&a| a >= threshold)
    }

    /// A mask from an image with four bytes to a pixel, alpha last. Alpha of `threshold` or more
    /// is solid.
    ///
    /// # Errors
    /// If there are not `4 * width * height` bytes.
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8], threshold: u8) -> Result<Self, Error> {
        const LAYOUT: &str = "four bytes for each pixel";
        let (pixels, []) = rgba.as_chunks::<4>() else { return Err(invalid("length", LAYOUT)) };
        Self::from_pixels(width, height, pixels, LAYOUT, |pixel| pixel[3] >= threshold)
    }

    /// A mask from text, starting with the row at y = 0. A `.` or a space is clear, and any
    /// other character is solid.
    ///
    /// # Errors
    /// If the rows differ in length.
    pub fn from_rows(rows: &[impl AsRef<str>]) -> Result<Self, Error> {
        let pixels_of = |row| AsRef::<str>::as_ref(row).chars().map(|c| !matches!(c, '.' | ' '));
        let width = rows.first().map_or(0, |row| pixels_of(row).count());
        if rows.iter().any(|row| pixels_of(row).count() != width) {
            return Err(invalid("each row", "as long as the first"));
        }
        let side = |length| u32::try_from(length).unwrap_or(u32::MAX);
        let mut pixels = rows.iter().flat_map(pixels_of);
        Self::from_fn(side(width), side(rows.len()), |_, _| pixels.next() == Some(true))
    }

    fn from_pixels<T>(
        width: u32,
        height: u32,
        pixels: &[T],
        layout: &'static str,
        is_solid: impl Fn(&T) -> bool,
    ) -> Result<Self, Error> {
        check_size(width, height)?;
        if pixels.len() != (width * height) as usize {
            return Err(invalid("length", layout));
        }
        Self::from_fn(width, height, |x, y| is_solid(&pixels[(y * width + x) as usize]))
    }

    fn new(bits: Bits) -> Self {
        let row_bounds = (0..bits.height).filter_map(|y| {
            let columns = bits.row(y).extent()?;
            Some(Aabb::new([columns.start as f32, y as f32], [columns.end as f32, (y + 1) as f32]))
        });
        let solid_bounds = row_bounds.reduce(Aabb::union);
        let solid_count = bits.count();
        Self(Arc::new(Pixels { bits, solid_count, solid_bounds, rectangles: OnceLock::new() }))
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> u32 {
        self.bits().width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> u32 {
        self.bits().height
    }

    /// Whether a pixel is solid. Those outside the mask are clear.
    #[inline]
    pub fn is_solid(&self, x: u32, y: u32) -> bool {
        y < self.height() && self.bits().row(y).get(x)
    }

    /// The number of solid pixels.
    #[inline]
    pub fn solid_count(&self) -> usize {
        self.0.solid_count
    }

    /// The smallest box around the solid pixels, if there are any.
    #[inline]
    pub fn solid_bounds(&self) -> Option<Aabb> {
        self.0.solid_bounds
    }

    /// Whether every pixel is solid.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.solid_count() == (self.width() * self.height()) as usize
    }

    /// The mask with its columns in reverse order.
    #[must_use]
    pub fn flipped_horizontally(&self) -> Self {
        let (width, height) = (self.width(), self.height());
        Self::new(Bits::from_fn(width, height, |x, y| self.is_solid(width - 1 - x, y)))
    }

    /// The mask with its rows in reverse order.
    #[must_use]
    pub fn flipped_vertically(&self) -> Self {
        let (width, height) = (self.width(), self.height());
        Self::new(Bits::from_fn(width, height, |x, y| self.is_solid(x, height - 1 - y)))
    }

    /// The mask with x and y swapped. Follow it with another flip for a quarter turn.
    #[must_use]
    pub fn flipped_diagonally(&self) -> Self {
        Self::new(Bits::from_fn(self.height(), self.width(), |x, y| self.is_solid(y, x)))
    }

    /// The solid pixels as rectangles that do not overlap. Each spans a whole run of pixels in
    /// its rows, so no two share a left or right side.
    pub fn rectangles(&self) -> impl ExactSizeIterator<Item = Aabb> + Clone + '_ {
        self.merged().all()
    }

    /// Those of [`Self::rectangles`] that overlap or touch a region, in the same order.
    pub(crate) fn rectangles_near(&self, region: Aabb) -> impl Iterator<Item = Aabb> + Clone + '_ {
        self.merged().near(region)
    }

    fn merged(&self) -> &Rectangles {
        self.0.rectangles.get_or_init(|| Rectangles::of(self.bits()))
    }

    #[inline]
    pub(super) fn bits(&self) -> &Bits {
        &self.0.bits
    }
}

fn invalid(name: &'static str, must_be: &'static str) -> Error {
    Error::argument("pixel mask")(Fault::OutOfRange { name, must_be })
}

fn check_size(width: u32, height: u32) -> Result<(), Error> {
    for (name, side) in [("width", width), ("height", height)] {
        if !(1..=PixelMask::MAX_SIDE).contains(&side) {
            return Err(invalid(name, "from 1 to 32768"));
        }
    }
    if width * height > PixelMask::MAX_PIXELS {
        return Err(invalid("area", "at most 67108864 pixels"));
    }
    Ok(())
}

impl PartialEq for PixelMask {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.bits() == other.bits()
    }
}

impl Eq for PixelMask {}

impl Hash for PixelMask {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

impl fmt::Debug for PixelMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PixelMask")
            .field("width", &self.width())
            .field("height", &self.height())
            .field("solid_count", &self.solid_count())
            .finish_non_exhaustive()
    }
}
