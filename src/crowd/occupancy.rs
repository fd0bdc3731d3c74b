//! An occupancy grid over a crowd: one bit per cell, set if a tile or a fixed body may touch it.
//!
//! For most bodies, one branchless lookup shows that no wall is near, which saves a search. The
//! grid is stored as overlapping vertical strips, 16 cells wide, so that a small box is tested with
//! a single 64-bit read.

use std::hint::select_unpredictable;
use std::ops::ControlFlow;

use crate::bodies::BodyRef;
use crate::broad::layers::Layers;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, DAabb, Vec2};
use crate::profile::zone;
use crate::query::Queries;
use crate::simd::prefetch;
use crate::sort::ShortSort;

/// With fewer bodies than this, searching around each costs less than building a grid.
const LEAST_BODIES: usize = 128;
/// With more wall parts per body than this, the grid also costs more than it saves.
const MOST_WALLS_PER_BODY: usize = 2;
const MOST_CELLS_PER_BODY: usize = 32;
const MOST_CELLS_ACROSS: f32 = 32_768.0;
/// How many bodies are sampled to estimate the crowd's location and body size.
const SAMPLES: usize = 64;
/// The smallest cell, as a fraction of a large body's width. That body's step then spans no more
/// than [`ROWS_READ`] rows.
const LEAST_CELL: f32 = 0.5;
/// A lookup reads this many rows of one strip.
const ROWS_READ: usize = 4;
/// A strip starts every `STRIDE` columns and is twice as wide, so any `STRIDE` consecutive columns
/// lie within one strip.
const STRIDE: usize = 8;

/// The grid. Anything outside it is clamped to the border cells, which are all marked occupied.
#[derive(Default)]
pub(super) struct WallOccupancy {
    origin: Vec2,
    cells_per_unit: f32,
    /// The last column and row.
    last: Vec2,
    rows: usize,
    /// One `u16` for each row of each strip, indexed by `strip * rows + row`.
    bits: Vec<u16>,
}

/// The cells that a box covers, as a mask over [`ROWS_READ`] rows of one strip.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    at: usize,
    mask: u64,
}

impl Footprint {
    /// The first cell, which is always occupied.
    pub const BLOCKED: Self = Self { at: 0, mask: 1 };
}

impl WallOccupancy {
    /// The cells that a box covers. This prefetches them, so compute many footprints before testing
    /// any.
    #[inline(always)]
    pub fn footprint(&self, area: Aabb) -> Footprint {
        const EACH_ROW: u64 = 0x0001_0001_0001_0001;
        let [left, top, right, bottom] = self.cells(area);
        let (width, height) = (right - left, bottom - top);
        let columns = (((2 << (width % STRIDE)) - 1) << (left % STRIDE)) * EACH_ROW;
        let mask = columns & u64::MAX >> (48 - 16 * (height % ROWS_READ));
        let at = left / STRIDE * self.rows + top;
        prefetch(&self.bits, at);
        select_unpredictable(
            (width < STRIDE) & (height < ROWS_READ),
            Footprint { at, mask },
            Footprint::BLOCKED,
        )
    }

    /// Whether no wall can touch the box.
    #[inline(always)]
    pub fn is_clear(&self, Footprint { at, mask }: Footprint) -> bool {
        let word = |&[a, b, c, d]: &[u16; ROWS_READ]| {
            u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48
        };
        self.bits[at..].first_chunk().is_some_and(|rows| word(rows) & mask == 0)
    }

    /// The left, top, right and bottom cells of a box. Every operation is monotonic, so boxes that
    /// touch share a cell whatever the rounding.
    #[inline(always)]
    fn cells(&self, Aabb { min, max }: Aabb) -> [usize; 4] {
        // Magic-number rounding: adding this leaves the nearest integer in the low mantissa bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        let (edges, Self { origin, last, .. }) = ([min.x, min.y, max.x, max.y], self);
        let (origins, lasts) =
            ([origin.x, origin.y, origin.x, origin.y], [last.x, last.y, last.x, last.y]);
        let cells: [f32; 4] = std::array::from_fn(|at| {
            ((edges[at] - origins[at]) * self.cells_per_unit).most(0.0).least(lasts[at]) + ROUNDER
        });
        cells.map(|cell| (cell.to_bits() - ROUNDER.to_bits()) as usize)
    }

    /// Rebuilds the grid over the area that holds most of the unfixed bodies.
    pub fn build(&mut self, world: &Queries) {
        zone!("wall occupancy");
        let bodies = world.store.moving.len();
        if bodies >= LEAST_BODIES && world.has_walls() {
            let (area, width) = sample(world);
            self.reset(area, width * LEAST_CELL, bodies * MOST_CELLS_PER_BODY);
            if self.mark_walls(world, bodies * MOST_WALLS_PER_BODY).is_continue() {
                return;
            }
        }
        self.reset(Aabb::default(), 1.0, 1);
    }

    fn reset(&mut self, area: Aabb, least_cell: f32, most_cells: usize) {
        let size = area.size();
        let cell = (size.x * size.y / most_cells as f32).sqrt().most(least_cell);
        let cell = cell.most(size.x.most(size.y) / MOST_CELLS_ACROSS).most(f32::MIN_POSITIVE);
        (self.origin, self.cells_per_unit) = (area.min, cell.recip());
        self.last = Vec2::new((size.x / cell).ceil(), (size.y / cell).ceil());
        let (right, bottom) = (self.last.x as usize, self.last.y as usize);
        self.rows = bottom + 1;
        self.bits.clear();
        // Reserve for a grid of any aspect ratio, so that a drifting crowd causes no allocation.
        self.bits.reserve(most_cells / 4 + ROWS_READ);
        self.bits.resize((right / STRIDE + 1) * self.rows + ROWS_READ, 0);
        for edge in [
            [0, 0, right, 0],
            [0, bottom, right, bottom],
            [0, 0, 0, bottom],
            [right, 0, right, bottom],
        ] {
            self.mark(edge);
        }
    }

    /// Breaks off if there are more than `most` parts.
    fn mark_walls(&mut self, world: &Queries, most: usize) -> ControlFlow<()> {
        let end = self.origin + self.last / self.cells_per_unit;
        let area = Aabb::new(self.origin, [end.x.next_up(), end.y.next_up()]);
        let (isa, set, mut count) = (world.isa, world.store.fixed(), 0);
        let go_on =
            |count| if count <= most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        for layer in world.tiles.near(isa, area, Layers::ALL) {
            let (size, tile) = (area.size(), layer.tiles.tile_size());
            count += layer.tiles.len().min((size.x / tile.x * size.y / tile.y) as usize);
            go_on(count)?;
            layer.tiles.for_each_solid_in(area, |tile, solid| {
                if !tile.passable {
                    solid.for_each_part(area.into(), |part| {
                        let DAabb { min, max } = part.bounds();
                        self.mark(self.cells(Aabb::new(min.rounded(), max.rounded())));
                    });
                }
            });
        }
        let Some(tree) = set.tree(isa) else { return ControlFlow::Continue(()) };
        tree.gather(isa, area, Layers::ALL, &mut |rows| {
            count += rows.len();
            for wall in rows.iter().map(|&row| BodyRef { set, row: row as usize }) {
                if !wall.is_sensor() {
                    wall.placed().for_each_part_near(area, |_, part| {
                        self.mark(self.cells(part.bounds()));
                    });
                }
            }
            go_on(count)
        })
    }

    fn mark(&mut self, [left, top, right, bottom]: [usize; 4]) {
        for strip in (left / STRIDE).saturating_sub(1)..=right / STRIDE {
            let (first, last) =
                (left.saturating_sub(strip * STRIDE), (right - strip * STRIDE).min(2 * STRIDE - 1));
            let columns = u16::MAX << first & u16::MAX >> (2 * STRIDE - 1 - last);
            self.bits[strip * self.rows..][top..=bottom].iter_mut().for_each(|row| *row |= columns);
        }
    }
}

/// A box around nearly all of the unfixed bodies, and a width that few of them exceed.
fn sample(world: &Queries) -> (Aabb, f32) {
    let set = &world.store.moving;
    let bounds: [Aabb; SAMPLES] = std::array::from_fn(|at| set.bounds(at * (set.len() / SAMPLES)));
    let sorted = |measure: fn(Aabb) -> f32| {
        let mut values = bounds.map(measure);
        values.sort_short_by(f32::total_cmp);
        values
    };
    let (xs, ys) = (sorted(|bounds| bounds.center().x), sorted(|bounds| bounds.center().y));
    let width = sorted(|bounds| bounds.size().x.most(bounds.size().y))[SAMPLES * 7 / 8];
    // Drop the outermost samples, which may be outliers, and add a margin to make up for them.
    let (min, max) = (Vec2::new(xs[1], ys[1]), Vec2::new(xs[SAMPLES - 2], ys[SAMPLES - 2]));
    let margin = (max - min) * 0.25 + Vec2::new(width, width) * 4.0;
    (Aabb::new(min - margin, max + margin), width)
}
