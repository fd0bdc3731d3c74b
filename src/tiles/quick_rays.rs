//! The rays that a layer's bitmaps answer, where the answer is beyond doubt.
//!
//! A ray steps along its shorter axis in fixed point, and tests the whole run of cells that it comes
//! near in each row or column. Setting that up has no branch, so a batch does it in vector code.

use std::hint::select_unpredictable;

use super::bits::{CellBits, TileClass};
use super::hit::TileHit;
use super::layer::{TileLayer, tile_ref};
use super::quick::CLEAR;
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Ray, Side, Vec2};
use crate::ids::Cell;
use crate::simd::{Isa, dispatch};

/// The rays of a batch that are set up together.
pub(crate) const RAY_BLOCK: usize = 64;
/// A ray comes near whatever is within this many cells of it, for each cell of its coordinates' size.
/// That is several times the rounding here, and more than the tolerance of the general cast.
const NEAR: f32 = 1.0 / (1 << 20) as f32;
/// With larger coordinates, in cells, a ray would come near too much.
const FARTHEST: f32 = (1 << 17) as f32;
const FRACTION_BITS: u32 = 32;

/// What the bitmaps say of a ray.
pub(crate) enum QuickCast {
    Miss,
    Hit(TileHit),
    InDoubt,
}

/// A layer's grid, in cells from the corner of its bitmaps.
#[derive(Clone, Copy)]
struct Frame {
    origin: Vec2,
    cells_per_unit: Vec2,
    corner: Vec2,
    size: Vec2,
    /// Whether it has no closed edge.
    is_open: bool,
}

/// A ray's walk. Lines lie along the longer axis of the ray.
#[derive(Clone, Copy)]
struct Walk {
    /// The first line, and the number of lines, which is negative if the walk cannot be trusted.
    line: f32,
    lines: f32,
    /// The middle of the run in the first line, its change from line to line, and half its length.
    middle: f32,
    advance: f32,
    half_run: f32,
    /// Every run lies between these cells.
    first: f32,
    last: f32,
    /// The ray's motion along the lines and across them, and one if the lines are columns.
    along: f32,
    across: f32,
    is_steep: f32,
}

impl Frame {
    #[inline(always)]
    fn walk(self, [x, y, dx, dy, max_t]: [f32; 5]) -> Walk {
        let Self { origin, cells_per_unit: scale, corner, size, is_open } = self;
        let start =
            Vec2::new((x - origin.x) * scale.x - corner.x, (y - origin.y) * scale.y - corner.y);
        let heading = Vec2::new(dx * scale.x, dy * scale.y);
        let is_steep = heading.y.abs() > heading.x.abs();
        let turned = |Vec2 { x, y }: Vec2| {
            Vec2::new(f32::select(is_steep, y, x), f32::select(is_steep, x, y))
        };
        let sum = |Vec2 { x, y }: Vec2| x.abs() + y.abs();
        let (start, heading, size) = (turned(start), turned(heading), turned(size));
        let past_the_end = (start.x.abs() + size.x + 1.0) / heading.x.abs();
        let by = heading * f32::select(is_open, max_t.least(past_the_end), max_t);
        let magnitude = (sum(Vec2::new(x, y)) + sum(origin)) * scale.x.most(scale.y)
            + sum(corner)
            + sum(by)
            + 2.0;
        let (near, end) = (magnitude * NEAR, start + by);
        let min = Vec2::new(
            (start.x.least(end.x) - near).most(0.0),
            (start.y.least(end.y) - near).most(0.0),
        );
        let max = Vec2::new(
            (start.x.most(end.x) + near).floor().least(size.x - 1.0),
            (start.y.most(end.y) + near).floor().least(size.y - 1.0),
        );
        let (first, low) = (min.x.floor(), min.y.floor());
        let lines = f32::select(first <= max.x, (max.y - low + 1.0).most(0.0), 0.0);
        let (is_up, is_level) = (heading.y >= 0.0, by.y.abs() <= near);
        let (line, slope) =
            (f32::select(is_up, low, max.y), f32::select(is_level, 0.0, heading.x / heading.y));
        let is_trusted = (magnitude < FARTHEST) & (heading.x.abs() > 1e-30);
        Walk {
            line,
            lines: f32::select(is_trusted, lines, -1.0),
            middle: start.x + (line + 0.5 - start.y) * slope,
            advance: f32::select(is_up, slope, -slope),
            // A ray that is nearly level runs its whole length in each line that it is near.
            half_run: f32::select(is_level, 2.0 * FARTHEST, slope.abs() * (0.5 + near) + near),
            first,
            last: max.x,
            along: heading.x,
            across: heading.y,
            is_steep: f32::select(is_steep, 1.0, 0.0),
        }
    }
}

#[inline(always)]
fn fields(ray: Ray) -> [f32; 5] {
    [ray.origin().x, ray.origin().y, ray.direction().x, ray.direction().y, ray.max_t()]
}

impl TileLayer {
    #[inline(always)]
    fn frame(&self, bits: &CellBits) -> Frame {
        let ([width, height], corner) = (CellBits::size_of(bits.range), bits.range.min);
        Frame {
            origin: self.origin(),
            cells_per_unit: self.cells_per_unit.rounded(),
            corner: Vec2::new(corner.column as f32, corner.row as f32),
            size: Vec2::new(width as f32, height as f32),
            is_open: self.closed_edges().is_empty(),
        }
    }

    /// Casts a ray at the tiles that block, or at all of them.
    #[inline]
    pub(crate) fn cast_ray_quickly(&self, ray: Ray, solid_only: bool) -> QuickCast {
        let Some(bits) = self.bits() else { return QuickCast::InDoubt };
        self.follow(bits, self.frame(bits).walk(fields(ray)), ray, solid_only)
    }

    /// As [`Self::cast_ray_quickly`], for a block of rays. `visit` gets those that may not miss.
    #[inline]
    pub(crate) fn cast_rays_quickly(
        &self,
        isa: Isa,
        rays: &[Ray],
        solid_only: bool,
        mut visit: impl FnMut(usize, QuickCast),
    ) {
        let Some(bits) = self.bits() else {
            return (0..rays.len()).for_each(|at| visit(at, QuickCast::InDoubt));
        };
        let (frame, len) = (self.frame(bits), rays.len().min(RAY_BLOCK));
        let (mut inputs, mut walks) = ([[0.0; RAY_BLOCK]; 5], [[0.0; RAY_BLOCK]; 10]);
        for at in 0..len {
            [inputs[0][at], inputs[1][at], inputs[2][at], inputs[3][at], inputs[4][at]] =
                fields(rays[at]);
        }
        let [line, lines, middle, advance, half_run, first, last, along, across, is_steep] =
            &mut walks;
        macro_rules! walk {
            ($at:expr) => {
                Walk {
                    line: line[$at],
                    lines: lines[$at],
                    middle: middle[$at],
                    advance: advance[$at],
                    half_run: half_run[$at],
                    first: first[$at],
                    last: last[$at],
                    along: along[$at],
                    across: across[$at],
                    is_steep: is_steep[$at],
                }
            };
        }
        dispatch!(isa, _simd => {
            for at in 0..RAY_BLOCK {
                walk!(at) = frame.walk([inputs[0][at], inputs[1][at], inputs[2][at], inputs[3][at], inputs[4][at]]);
            }
            for at in 0..len {
                match self.follow(bits, walk!(at), rays[at], solid_only) {
                    QuickCast::Miss => {}
                    outcome => visit(at, outcome),
                }
            }
        });
    }

    #[inline(always)]
    fn follow(&self, bits: &CellBits, walk: Walk, ray: Ray, solid_only: bool) -> QuickCast {
        let (from, by) = (DVec2::from(ray.origin()), DVec2::from(ray.direction()));
        let is_inside = || self.is_within_edges(from, from + by * f64::from(ray.max_t()));
        if walk.lines < 0.0 || !self.closed_edges().is_empty() && !is_inside() {
            return QuickCast::InDoubt;
        }
        // Magic-number rounding, which is quicker than a cast: the sum's low bits are the value.
        const ROUNDER: f64 = (3u64 << (f64::MANTISSA_DIGITS - 2)) as f64;
        let whole = |value: f32| {
            (f64::from(value) + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
        };
        let fixed = |value: f32| (value * (1u64 << FRACTION_BITS) as f32) as i64;
        let (is_steep, is_back) = (walk.is_steep != 0.0, walk.along < 0.0);
        let cells =
            bits.lines(if solid_only { TileClass::Solid } else { TileClass::Any }, is_steep);
        let (mut line, step) =
            (whole(walk.line) as usize, select_unpredictable(walk.across >= 0.0, 1, -1));
        let (mut middle, advance, half_run) =
            (fixed(walk.middle), fixed(walk.advance), fixed(walk.half_run));
        let (first, last) = (whole(walk.first), whole(walk.last));
        for _ in 0..whole(walk.lines) {
            let enter = ((middle - half_run) >> FRACTION_BITS).max(first);
            let leave = ((middle + half_run) >> FRACTION_BITS).min(last);
            if enter <= leave
                && let Some(at) = cells.find(line, enter as usize, leave as usize, is_back)
            {
                let [column, row] = select_unpredictable(is_steep, [line, at], [at, line]);
                let corner = bits.range.min;
                return self.clear_hit(
                    Cell::new(corner.column + column as i32, corner.row + row as i32),
                    ray,
                );
            }
            (line, middle) = (line.wrapping_add_signed(step), middle + advance);
        }
        QuickCast::Miss
    }

    /// The hit on the first tile that a ray comes near, if that is a full one and the ray enters it
    /// well within a face. It has the bits of the general cast's.
    #[inline(always)]
    fn clear_hit(&self, cell: Cell, ray: Ray) -> QuickCast {
        let (from, by) = (DVec2::from(ray.origin()), DVec2::from(ray.direction()));
        let (DAabb { min, max }, id) = (self.cell_extent(cell), self.store.get(cell));
        let Some(fitted) = self.kinds.get(&id).filter(|fitted| fitted.is_full()) else {
            return QuickCast::InDoubt;
        };
        let face = DVec2::new(
            f64::select(by.x > 0.0, min.x, max.x),
            f64::select(by.y > 0.0, min.y, max.y),
        );
        let time =
            |gap: f64, speed: f64| if speed == 0.0 { f64::NEG_INFINITY } else { gap / speed };
        let times = DVec2::new(time(face.x - from.x, by.x), time(face.y - from.y, by.y));
        let (t, is_side) = (times.x.most(times.y), times.x > times.y);
        let at = from + by * t;
        let point =
            DVec2::new(f64::select(is_side, face.x, at.x), f64::select(is_side, at.y, face.y));
        let inset = f64::select(
            is_side,
            (at.y - min.y).least(max.y - at.y),
            (at.x - min.x).least(max.x - at.x),
        );
        let (clear, closing) =
            (DVec2::from(self.tile_size()).extent() * CLEAR, f64::select(is_side, by.x, by.y));
        let lead = t.least(f64::from(ray.max_t()) - t) * closing.abs();
        // A glancing ray may have come within the tolerance of the face long before.
        let is_steady = closing.abs() * CLEAR.recip().sqrt() > by.extent();
        if !((inset > clear) & (lead > clear) & is_steady) {
            return QuickCast::InDoubt;
        }
        let outward = -closing.signum();
        let normal =
            DVec2::new(f64::select(is_side, outward, 0.0), f64::select(is_side, 0.0, outward))
                .rounded();
        QuickCast::Hit(TileHit {
            tile: tile_ref(cell, id, &fitted.kind),
            t: t as f32,
            point: point.rounded(),
            normal,
            side: Side::facing(normal),
            started_inside: false,
        })
    }
}
