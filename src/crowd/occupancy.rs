//! An occupancy grid over a crowd: one bit per cell, set if a tile or a fixed body may touch it.
//!
//! For most bodies, one branchless lookup shows that no wall is near, which saves a search. The
//! grid is stored as overlapping vertical strips, 16 cells wide, so that a small box is tested with
//! a single 64-bit read.

use std::hash::Hasher;
use std::hint::select_unpredictable;
use std::ops::ControlFlow;

use crate::bodies::BodyRef;
use crate::broad::layers::Layers;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, DAabb, Vec2};
use crate::hash::Digest;
use crate::profile::zone;
use crate::query::Queries;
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
    /// The checksum of the tiles and the version of the fixed bodies, and the crowd.
    made_for: Option<([u64; 2], Sample)>,
}

/// The first row of a strip to read, which is past the end for a large box. The mask has the columns
/// in its low half, and the number of further rows in its high half.
#[derive(Clone, Copy)]
pub(super) struct Lookup {
    pub word: u32,
    pub mask: u32,
}

/// Where a crowd is.
#[derive(Clone, Copy)]
struct Sample {
    /// A box around most of it, and one around nearly all.
    core: Aabb,
    area: Aabb,
    /// A width that few of its bodies exceed.
    width: f32,
}

impl Sample {
    /// Whether a crowd has stayed about as it was.
    fn serves(&self, core: Aabb, width: f32) -> bool {
        let (shifts, room) = (
            [core.min - self.core.min, core.max - self.core.max],
            (self.core.min - self.area.min) * 0.5,
        );
        shifts.iter().all(|shift| shift.x.abs() <= room.x && shift.y.abs() <= room.y)
            && (self.width * 0.5..=self.width * 1.1).contains(&width)
    }
}

impl WallOccupancy {
    /// What to read for a box. This has no branch, so that it vectorizes.
    #[inline(always)]
    pub fn lookup(&self, area: Aabb) -> Lookup {
        let [left, top, right, bottom] = self.cells(area);
        let (width, height, stride) =
            (right.wrapping_sub(left), bottom.wrapping_sub(top), STRIDE as u32);
        let columns = ((2 << (width % stride)) - 1) << (left % stride);
        let word = (left / stride).wrapping_mul(self.rows as u32).wrapping_add(top);
        let is_small = (width < stride) & (height < ROWS_READ as u32);
        Lookup {
            word: select_unpredictable(is_small, word, u32::MAX),
            mask: columns | height << u16::BITS,
        }
    }

    /// Whether no wall can touch the box.
    #[inline(always)]
    pub fn is_clear(&self, Lookup { word, mask }: Lookup) -> bool {
        const EACH_ROW: [u64; ROWS_READ] = [0x1, 0x1_0001, 0x1_0001_0001, 0x1_0001_0001_0001];
        let mask = u64::from(mask as u16) * EACH_ROW[(mask >> u16::BITS) as usize % ROWS_READ];
        match self.bits.get(word as usize..).and_then(<[u16]>::first_chunk) {
            Some(&[a, b, c, d]) => {
                (u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48) & mask
                    == 0
            }
            None => false,
        }
    }

    /// The left, top, right and bottom cells of a box. Every operation is monotonic, so boxes that
    /// touch share a cell whatever the rounding.
    #[inline(always)]
    fn cells(&self, Aabb { min, max }: Aabb) -> [u32; 4] {
        // Magic-number rounding: adding this leaves the nearest integer in the low mantissa bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        let cell = |along: f32, origin: f32, last: f32| {
            let cell = ((along - origin) * self.cells_per_unit).most(0.0).least(last) + ROUNDER;
            cell.to_bits().wrapping_sub(ROUNDER.to_bits())
        };
        let Self { origin, last, .. } = *self;
        [
            cell(min.x, origin.x, last.x),
            cell(min.y, origin.y, last.y),
            cell(max.x, origin.x, last.x),
            cell(max.y, origin.y, last.y),
        ]
    }

    /// Makes the grid cover the area that holds most of the unfixed bodies, unless it still does.
    pub fn refresh(&mut self, world: &Queries) {
        zone!("wall occupancy");
        let bodies = world.store.moving.len();
        if bodies >= LEAST_BODIES && world.has_walls() {
            let (Sample { core, area, width }, mut tiles) = (sample(world), Digest::default());
            world.tiles.hash_into(&mut tiles);
            let walls = [tiles.finish(), world.store.fixed_version()];
            if self
                .made_for
                .is_some_and(|(old_walls, old)| old_walls == walls && old.serves(core, width))
            {
                return;
            }
            self.reset(area, width * LEAST_CELL, bodies * MOST_CELLS_PER_BODY);
            if self.mark_walls(world, bodies * MOST_WALLS_PER_BODY).is_continue() {
                self.made_for = Some((walls, Sample { core, area, width }));
                return;
            }
        }
        self.made_for = None;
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
                        self.mark_area(Aabb::new(min.rounded(), max.rounded()));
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
                        self.mark_area(part.bounds());
                    });
                }
            }
            go_on(count)
        })
    }

    fn mark_area(&mut self, area: Aabb) {
        self.mark(self.cells(area).map(|cell| cell as usize));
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

fn sample(world: &Queries) -> Sample {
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
    Sample { core: Aabb::new(min, max), area: Aabb::new(min - margin, max + margin), width }
}
