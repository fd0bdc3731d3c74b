//! Overlap tests on a mask's bits, 64 pixels at a time.

use std::ops::Range;

use super::PixelMask;
use super::bits::{WORD_BITS, words_of};
use crate::geometry::{Aabb, Vec2};

impl PixelMask {
    /// Whether a box, in the mask's coordinates, overlaps the solid pixels.
    ///
    /// Touching is not overlapping. The pixels are one solid, so a box of no size on the line
    /// between two solid pixels overlaps. A box that is inside out, or holds NaN, does not.
    pub fn overlaps_box(&self, region: Aabb) -> bool {
        self.overlaps_edges(widen(region.min), widen(region.max))
    }

    /// [`Self::overlaps_box`] for edges that `f32` would round.
    pub(crate) fn overlaps_edges(&self, min: [f64; 2], max: [f64; 2]) -> bool {
        if !(min[0] <= max[0] && min[1] <= max[1]) {
            return false;
        }
        let (columns, rows) = (pixels_between(min[0], max[0]), pixels_between(min[1], max[1]));
        let (on_column_line, on_row_line) = (min[0] == max[0], min[1] == max[1]);
        if !(on_column_line && columns.is_empty() || on_row_line && rows.is_empty()) {
            return self.any_solid(columns, rows);
        }
        // A box with no thickness, on a line between pixels, needs solid on both sides of it.
        let past_line = |span: Range<i32>| {
            let on_line = span.is_empty();
            (span.start..span.end.saturating_add(on_line.into()), i32::from(on_line))
        };
        let ((columns, left), (rows, up)) = (past_line(columns), past_line(rows));
        let words = words_of(clip(columns, self.width()));
        clip(rows, self.height()).filter(|&y| y as i32 >= up).any(|y| {
            let both_rows = [self.bits().row(y), self.bits().row(y - up as u32)];
            words.clone().any(|(index, wanted)| {
                let solid = both_rows
                    .map(|row| row.word(index) & row.window(index * WORD_BITS as i32 - left));
                solid[0] & solid[1] & wanted != 0
            })
        })
    }

    /// Whether any pixel in these columns and rows is solid. They may reach outside the mask.
    #[inline]
    fn any_solid(&self, columns: Range<i32>, rows: Range<i32>) -> bool {
        let words = words_of(clip(columns, self.width()));
        clip(rows, self.height()).any(|y| {
            let row = self.bits().row(y);
            words.clone().any(|(index, wanted)| row.word(index) & wanted != 0)
        })
    }

    /// Whether the solid pixels overlap those of `other`, whose corner `(0, 0)` lies at `offset`
    /// in this mask's coordinates. The offset need not be whole.
    pub fn overlaps_mask(&self, other: &Self, offset: impl Into<Vec2>) -> bool {
        self.overlaps_mask_at(other, widen(offset.into()))
    }

    /// [`Self::overlaps_mask`] for an offset that `f32` would round.
    pub(crate) fn overlaps_mask_at(&self, other: &Self, offset: [f64; 2]) -> bool {
        let (Some(ours), Some(theirs)) = (self.solid_bounds(), other.solid_bounds()) else {
            return false;
        };
        if !offset.iter().all(|shift| shift.abs() < f64::from(Self::MAX_SIDE)) {
            return false;
        }
        // At a fractional offset each pixel of `other` straddles two pixels of this mask, so test
        // the offset rounded both down and up.
        let [near_x, near_y] = offset.map(|shift| shift.floor() as i32);
        let [far_x, far_y] = offset.map(|shift| shift.ceil() as i32);
        let shared = |ours: Range<f32>, theirs: Range<f32>, near: i32, far: i32| {
            let start = (ours.start as i32).max(theirs.start as i32 + near);
            start..(ours.end as i32).min(theirs.end as i32 + far)
        };
        let columns = shared(ours.min.x..ours.max.x, theirs.min.x..theirs.max.x, near_x, far_x);
        let words = words_of(clip(columns, self.width()));
        (near_y..=far_y).any(|down| {
            let rows = shared(ours.min.y..ours.max.y, theirs.min.y..theirs.max.y, down, down);
            rows.into_iter().any(|y| {
                let our_row = self.bits().row(y as u32);
                let their_row = other.bits().row((y - down) as u32);
                words.clone().any(|(index, _)| {
                    let x = index * WORD_BITS as i32;
                    let covered = their_row.window(x - near_x) | their_row.window(x - far_x);
                    our_row.word(index) & covered != 0
                })
            })
        })
    }
}

fn widen(point: Vec2) -> [f64; 2] {
    [point.x.into(), point.y.into()]
}

#[inline]
fn pixels_between(min: f64, max: f64) -> Range<i32> {
    min.floor() as i32..max.ceil() as i32
}

#[inline]
fn clip(span: Range<i32>, size: u32) -> Range<u32> {
    let inside = |edge: i32| edge.clamp(0, size as i32) as u32;
    inside(span.start)..inside(span.end)
}
