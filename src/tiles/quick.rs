//! The tests of small areas that a layer's bitmaps answer, where the answer is beyond doubt.

use super::bits::CellBits;
use super::layer::{TileLayer, tile_ref};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2};
use crate::ids::{Cell, TileId};
use crate::simd::{Isa, dispatch};

/// Anything within this many cells of a tile counts as touching it. That is far more than the
/// rounding here, and than the tolerance of the general cast.
const NEAR: f64 = 1.0 / (1 << 20) as f64;
/// The same holds up to this many cells from the origin of the world.
const FARTHEST: f64 = (1 << 22) as f64;
/// A hit this many cells from a corner, or from an end of the ray, is left to the general cast.
pub(super) const CLEAR: f64 = 64.0 * NEAR;

/// The boxes that are tested together.
pub(crate) const AREA_BLOCK: usize = u64::BITS as usize;

impl TileLayer {
    #[inline(always)]
    pub(super) fn bits(&self) -> Option<&CellBits> {
        self.bits.get(self.len(), 1, || self.make_bits())
    }

    /// Makes the bitmaps now, if a batch of this many queries will repay that.
    pub(crate) fn expect_queries(&self, count: usize) {
        self.bits.get(self.len(), count, || self.make_bits());
    }

    #[cold]
    fn make_bits(&self) -> Option<CellBits> {
        let mut last = (TileId::EMPTY, false);
        let tiles = self.store.iter().map(|(cell, id)| {
            if id != last.0 {
                last = (id, self.kinds[&id].kind.passable);
            }
            (cell, last.1)
        });
        let range = self.store.ever_filled().filter(|_| self.overhang == DVec2::ZERO)?;
        CellBits::new(range, self.len(), tiles)
    }

    /// A point in cells from the corner of the bitmaps.
    #[inline(always)]
    fn in_cells(&self, bits: &CellBits, point: DVec2) -> DVec2 {
        let (offset, scale, corner) =
            (point - self.origin().into(), self.cells_per_unit, bits.range.min);
        DVec2::new(
            offset.x * scale.x - f64::from(corner.column),
            offset.y * scale.y - f64::from(corner.row),
        )
    }

    /// Whether the bitmaps hold all that there is between two points, and are precise enough there.
    #[inline(always)]
    fn is_plain_between(&self, a: DVec2, b: DVec2) -> bool {
        let scale = (a.extent().most(b.extent()) + DVec2::from(self.origin()).extent())
            * self.cells_per_unit.extent();
        scale < FARTHEST && (self.closed_edges().is_empty() || self.is_within_edges(a, b))
    }

    pub(super) fn is_within_edges(&self, a: DVec2, b: DVec2) -> bool {
        self.extent.is_some_and(|extent| {
            let inside = DAabb {
                min: self.cell_extent(extent.min).min,
                max: self.cell_extent(extent.max).max,
            };
            inside.surrounds(
                DAabb::around([a, b]).grown(DVec2::from(self.tile_size()).extent() * NEAR),
            )
        })
    }

    /// Whether a small box comes near any tile that blocks, and near any passable one.
    #[inline]
    pub(super) fn classes_near(&self, area: DAabb) -> Option<[bool; 2]> {
        let bits = self.bits().filter(|_| self.is_plain_between(area.min, area.max))?;
        let cells =
            DAabb { min: self.in_cells(bits, area.min), max: self.in_cells(bits, area.max) };
        let (DAabb { min, max }, [width, height]) =
            (cells.grown(NEAR), CellBits::size_of(bits.range));
        let ([left, right], [top, bottom]) =
            (between(min.x, max.x, width), between(min.y, max.y, height));
        let is_outside =
            (max.x < 0.0) | (max.y < 0.0) | (min.x >= width as f64) | (min.y >= height as f64);
        if is_outside { Some([false; 2]) } else { bits.classes_in([left, top], [right, bottom]) }
    }

    /// A bit for each of `len` boxes that may come near a tile. They are given by their left, top,
    /// right and bottom edges, which may have been rounded.
    pub(crate) fn areas_near_tiles(
        &self,
        isa: Isa,
        edges: &[[f32; AREA_BLOCK]; 4],
        len: usize,
    ) -> u64 {
        /// A margin for rounding in `f32`, relative to the coordinates.
        const ROUNDING: f32 = 1.0 / (1 << 19) as f32;
        let Some(bits) = self.bits().filter(|_| self.closed_edges().is_empty()) else {
            return u64::MAX;
        };
        let (size, corner) =
            (CellBits::size_of(bits.range), [bits.range.min.column, bits.range.min.row]);
        let (origin, scale): ([f32; 2], [f32; 2]) =
            (self.origin().into(), self.cells_per_unit.rounded().into());
        let mut cells = [[0u32; AREA_BLOCK]; 4];
        dispatch!(isa, _simd => {
            for axis in 0..2 {
                let (origin, scale, corner) = (origin[axis], scale[axis], corner[axis] as f32);
                let last = (size[axis] as f32).next_down().least(i32::MAX as f32 / 2.0);
                // SAFETY: the value is clamped, and `most` turns NaN into its other argument.
                let cell = |at: f32| unsafe { at.most(0.0).least(last).to_int_unchecked::<i32>() }.cast_unsigned();
                for at in 0..AREA_BLOCK {
                    let (low, high) = (edges[axis][at], edges[axis + 2][at]);
                    let margin = ((low.abs() + high.abs() + origin.abs()) * scale + corner.abs() + 1.0) * ROUNDING;
                    cells[axis][at] = cell((low - origin) * scale - corner - margin);
                    cells[axis + 2][at] = cell((high - origin) * scale - corner + margin);
                }
            }
            let mut near = 0;
            #[expect(clippy::needless_range_loop, reason = "it indexes four columns")]
            for at in 0..len.min(AREA_BLOCK) {
                let (min, max) = ([cells[0][at] as usize, cells[1][at] as usize], [cells[2][at] as usize, cells[3][at] as usize]);
                near |= u64::from(bits.may_have_tile_in(min, max)) << at;
            }
            near
        })
    }

    /// The kind of passable tile that a convex body surely overlaps all along a short, straight move,
    /// if it comes near no other. `core` is a box within the body, which is `radius` larger.
    pub(crate) fn steady_kind(&self, core: DAabb, radius: f64, ends: [DVec2; 2]) -> Option<TileId> {
        let area = core.grown(radius).plus(DAabb::around(ends));
        let bits = self.bits().filter(|_| self.is_plain_between(area.min, area.max))?;
        let DAabb { min, max } =
            DAabb { min: self.in_cells(bits, area.min), max: self.in_cells(bits, area.max) }
                .grown(NEAR);
        let [width, height] = CellBits::size_of(bits.range);
        let ([left, right], [top, bottom]) =
            (between(min.x, max.x, width), between(min.y, max.y, height));
        if (right - left).max(bottom - top) > 2 {
            return None;
        }
        let clear = DVec2::from(self.tile_size()).extent() * CLEAR;
        let (mut kind, mut is_inside) = (None, false);
        for (column, row) in
            (top..=bottom).flat_map(|row| (left..=right).map(move |column| (column, row)))
        {
            if !bits.is_passable(column, row) {
                continue;
            }
            let cell =
                Cell::new(bits.range.min.column + column as i32, bits.range.min.row + row as i32);
            let id = self.store.get(cell);
            if *kind.get_or_insert(id) != id {
                return None;
            }
            // Both are convex, so if they overlap at both ends, they do in between.
            let blocked = self.cell_extent(cell).grown(-clear).minus(core);
            is_inside |= ends.iter().all(|&at| {
                let (below, above) = (blocked.min - at, at - blocked.max);
                let gap =
                    DVec2::new(below.x.most(above.x).most(0.0), below.y.most(above.y).most(0.0));
                gap.dot(gap) <= radius * radius
            });
        }
        let id = kind.filter(|_| is_inside)?;
        let fitted = self.kinds.get(&id).filter(|fitted| fitted.is_full())?;
        Some(tile_ref(Cell::new(0, 0), id, &fitted.kind).unflipped_kind())
    }
}

/// The cells of two coordinates, within a line of `len` cells.
#[inline(always)]
fn between(low: f64, high: f64, len: usize) -> [usize; 2] {
    [low, high].map(|along| index(along.most(0.0).least(len as f64 - 0.5)))
}

/// The cell of a coordinate that is within the bitmaps.
#[inline(always)]
fn index(along: f64) -> usize {
    // Magic-number rounding, which is quicker than a cast: the sum's low bits are the coordinate in
    // fixed point. It may round up by far less than the margin that each caller has.
    const FRACTION_BITS: u32 = 24;
    const ROUNDER: f64 = (1u64 << (f64::MANTISSA_DIGITS - 1 - FRACTION_BITS)) as f64;
    (((along + ROUNDER).to_bits() - ROUNDER.to_bits()) >> FRACTION_BITS) as usize
}
