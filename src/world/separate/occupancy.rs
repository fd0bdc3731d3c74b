//! An occupancy grid: a bit for each cell around a crowd that a tile or a fixed body may reach into.
//! Most bodies learn from it, with no branch, that nothing is in their way.

use std::ops::ControlFlow;

use crate::geometry::real::Real;
use crate::geometry::{Aabb, Extent, Vec2};
use crate::profile::zone;
use crate::world::World;
use crate::world::layers::Layers;
use crate::world::view::BodyRef;

/// For fewer bodies than this, asking about each costs less than a grid.
const LEAST_BODIES: usize = 128;
/// The same goes for more parts of walls than this for each body.
const MOST_WALLS_PER_BODY: usize = 2;
const MOST_CELLS_PER_BODY: usize = 32;
const MOST_CELLS_ACROSS: f32 = 32_768.0;
/// The place and size of the bodies are judged from this many.
const SAMPLES: usize = 64;
/// As a share of a large body's width. Its stride then spans no more rows than are read.
const LEAST_CELL: f32 = 0.5;
/// A question reads this many rows, and of each as many columns as any eight bytes hold.
const ROWS_READ: usize = 4;
const COLUMNS_READ: usize = 56;

/// Whatever is off the grid counts as in its outermost cells, which are all occupied.
#[derive(Default)]
pub(super) struct Occupancy {
    origin: Vec2,
    cells_per_unit: f32,
    /// The last column and row.
    last: Vec2,
    row_bytes: usize,
    bits: Vec<u8>,
}

impl Occupancy {
    /// Whether no wall can touch a box.
    #[inline(always)]
    pub fn is_clear(&self, area: Aabb) -> bool {
        let [left, top, right, bottom] = self.cells(area);
        let mut found = 0;
        for row in 0..ROWS_READ {
            let at = (top + row).min(bottom) * self.row_bytes + left / 8;
            found |= self.bits[at..].first_chunk().map_or(!0, |&bytes| u64::from_le_bytes(bytes));
        }
        let columns = (2 << (right - left).min(COLUMNS_READ)) - 1;
        (found >> (left % 8) & columns == 0)
            & (right - left < COLUMNS_READ)
            & (bottom - top < ROWS_READ)
    }

    /// Every step here is monotonic, so boxes that touch share a cell whatever the rounding.
    #[inline(always)]
    fn cells(&self, Aabb { min, max }: Aabb) -> [usize; 4] {
        // Adding this leaves the nearest whole number in the low bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        let cell = |at: f32, origin: f32, last: f32| {
            let cell = ((at - origin) * self.cells_per_unit).most(0.0).least(last);
            ((cell + ROUNDER).to_bits() - ROUNDER.to_bits()) as usize
        };
        let (column, row) =
            (|x| cell(x, self.origin.x, self.last.x), |y| cell(y, self.origin.y, self.last.y));
        [column(min.x), row(min.y), column(max.x), row(max.y)]
    }

    /// Covers where most of the unfixed bodies are.
    pub fn build(&mut self, world: &World) {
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
        self.row_bytes = right / 8 + 1;
        self.bits.clear();
        // The room is for any shape of grid, so that a crowd that drifts allocates nothing.
        self.bits.reserve(most_cells / 4 + size_of::<u64>());
        self.bits.resize(self.row_bytes * (bottom + 1) + size_of::<u64>(), 0);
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
    fn mark_walls(&mut self, world: &World, most: usize) -> ControlFlow<()> {
        let end = self.origin + self.last / self.cells_per_unit;
        let area = Aabb::new(self.origin, [end.x.next_up(), end.y.next_up()]);
        let (isa, set, mut count) = (world.detector.isa(), world.store.fixed(), 0);
        let go_on =
            |count| if count <= most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        for held in world.tiles.near(isa, area, Layers::ALL) {
            let (size, tile) = (area.size(), held.tiles.tile_size());
            count += held.tiles.len().min((size.x / tile.x * size.y / tile.y) as usize);
            go_on(count)?;
            held.tiles.for_each_solid_in(area, |tile, solid| {
                if !tile.passable {
                    solid.for_each_part(area.into(), |part| {
                        let Extent { min, max } = part.bounds();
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
        let (first, last) = (u8::MAX << (left % 8), u8::MAX >> (7 - right % 8));
        for row in top..=bottom {
            match &mut self.bits[row * self.row_bytes..][left / 8..=right / 8] {
                [only] => *only |= first & last,
                [head, middle @ .., tail] => {
                    (*head, *tail) = (*head | first, *tail | last);
                    middle.fill(u8::MAX);
                }
                [] => {}
            }
        }
    }
}

/// A box around nearly all of the unfixed bodies, and a width that few of them exceed.
fn sample(world: &World) -> (Aabb, f32) {
    let set = &world.store.moving;
    let bounds: [Aabb; SAMPLES] = std::array::from_fn(|at| set.bounds(at * (set.len() / SAMPLES)));
    let sorted = |measure: fn(Aabb) -> f32| {
        let mut values = bounds.map(measure);
        values.sort_unstable_by(f32::total_cmp);
        values
    };
    let (xs, ys) = (sorted(|bounds| bounds.center().x), sorted(|bounds| bounds.center().y));
    let width = sorted(|bounds| bounds.size().x.most(bounds.size().y))[SAMPLES * 7 / 8];
    // The outermost are left out, in case they are far away, and a margin makes up for that.
    let (min, max) = (Vec2::new(xs[1], ys[1]), Vec2::new(xs[SAMPLES - 2], ys[SAMPLES - 2]));
    let margin = (max - min) * 0.25 + Vec2::new(width, width) * 4.0;
    (Aabb::new(min - margin, max + margin), width)
}
