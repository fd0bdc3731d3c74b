//! The tile ids of a layer: a sparse hierarchical grid, shared between clones by copy-on-write.
//!
//! A chunk holds 32 by 32 cells, a region holds 8 by 8 chunks, and a hash map holds the regions.
//! Chunks and regions have an occupancy bitmask of their children, so that a traversal skips empty
//! space.

use std::sync::Arc;

use crate::hash::HashMap;
use crate::hash::digest;
use crate::ids::{Cell, CellRange, TileId};
use crate::sort::ShortSort;

/// A chunk is 32 cells wide, so that the occupancy of one row fits a `u32`.
pub(super) const CHUNK_SHIFT: u32 = 5;
const CHUNK_SIDE: usize = 1 << CHUNK_SHIFT;
/// A region is 8 chunks wide, so that the occupancy of all its chunks fits a `u64`.
pub(super) const CHUNKS_SHIFT: u32 = 3;
const REGION_SIDE: usize = 1 << CHUNKS_SHIFT;
pub(super) const REGION_SHIFT: u32 = CHUNK_SHIFT + CHUNKS_SHIFT;

#[derive(Clone)]
pub(super) struct TileChunk {
    ids: Ids,
    filled: [u32; CHUNK_SIDE],
}

/// Collision layers mostly hold one kind. Their chunks then take 150 bytes and not 4,000, which
/// keeps a large map in the cache.
#[derive(Clone)]
enum Ids {
    Same(TileId),
    Each(Box<[[TileId; CHUNK_SIDE]; CHUNK_SIDE]>),
}

#[inline]
fn in_chunk(index: i32) -> usize {
    index as usize % CHUNK_SIDE
}

/// A few cells within one chunk: few enough to be the bits of a `u64`, row by row.
#[derive(Clone, Copy)]
pub(super) struct CellWindow(CellRange);

impl CellWindow {
    const ROWS: u32 = 4;
    const COLUMNS: u32 = u64::BITS / Self::ROWS;

    #[inline]
    pub fn of(cells: CellRange) -> Option<Self> {
        let CellRange { min, max } = cells;
        let is_in_one_chunk = ((min.column ^ max.column) | (min.row ^ max.row)) >> CHUNK_SHIFT == 0;
        let is_small = (max.column.wrapping_sub(min.column) as u32) < Self::COLUMNS
            && (max.row.wrapping_sub(min.row) as u32) < Self::ROWS;
        (is_in_one_chunk && is_small).then_some(Self(cells))
    }

    #[inline]
    pub fn cell(self, bit: u32) -> Cell {
        let Cell { column, row } = self.0.min;
        Cell::new(column + (bit % Self::COLUMNS) as i32, row + (bit / Self::COLUMNS) as i32)
    }
}

impl TileChunk {
    /// A bit for each filled cell of a window. It reads a fixed number of rows, since a branch on
    /// their number is hard to predict.
    #[inline]
    pub fn filled_in(&self, CellWindow(CellRange { min, max }): CellWindow) -> u64 {
        let columns = (2 << (max.column - min.column)) - 1;
        let mut bits = 0;
        for step in 0..CellWindow::ROWS {
            let row = self.filled(min.row.wrapping_add(step as i32)) >> in_chunk(min.column);
            bits |= u64::from(row & columns) << (step * CellWindow::COLUMNS);
        }
        bits & u64::MAX >> (u64::BITS - (max.row - min.row + 1) as u32 * CellWindow::COLUMNS)
    }

    /// A bit for each filled cell in a row of the layer.
    #[inline]
    pub fn filled(&self, row: i32) -> u32 {
        self.filled[in_chunk(row)]
    }

    /// The id in a cell that is filled.
    #[inline]
    pub fn id(&self, cell: Cell) -> TileId {
        match &self.ids {
            Ids::Same(id) => *id,
            Ids::Each(ids) => ids[in_chunk(cell.row)][in_chunk(cell.column)],
        }
    }

    fn set(&mut self, cell: Cell, id: TileId) {
        let (row, column) = (in_chunk(cell.row), in_chunk(cell.column));
        if id == TileId::EMPTY {
            self.filled[row] &= !(1 << column);
            return;
        }
        self.filled[row] |= 1 << column;
        if let Ids::Same(same) = self.ids
            && same != id
        {
            self.ids = Ids::Each(Box::new([[same; CHUNK_SIDE]; CHUNK_SIDE]));
        }
        if let Ids::Each(ids) = &mut self.ids {
            ids[row][column] = id;
        }
    }
}

#[derive(Clone)]
pub(super) struct Region {
    filled: u64,
    chunks: [Option<Arc<TileChunk>>; REGION_SIDE * REGION_SIDE],
}

impl Region {
    #[inline]
    fn slot(chunk: Cell) -> usize {
        chunk.row as usize % REGION_SIDE * REGION_SIDE + chunk.column as usize % REGION_SIDE
    }

    /// A bit for each chunk in a row of chunks.
    #[inline]
    pub fn filled(&self, row: i32) -> u32 {
        u32::from((self.filled >> Self::slot(Cell::new(0, row))) as u8)
    }

    #[inline]
    pub fn chunk(&self, chunk: Cell) -> Option<&TileChunk> {
        self.chunks[Self::slot(chunk)].as_deref()
    }
}

/// The block of `1 << shift` cells a side that holds a cell.
#[inline]
pub(super) fn block_of(cell: Cell, shift: u32) -> Cell {
    Cell::new(cell.column >> shift, cell.row >> shift)
}

#[derive(Clone, Default)]
pub(super) struct TileStore {
    regions: Arc<HashMap<Cell, Arc<Region>>>,
    len: usize,
    /// The sum of the cells' hashes. A sum does not depend on the order of edits.
    digest: u64,
    /// Bounds every cell that has ever been filled. Searches are clipped to it, so a range that is
    /// too large costs only time.
    ever_filled: Option<CellRange>,
}

impl TileStore {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn ever_filled(&self) -> Option<CellRange> {
        self.ever_filled
    }

    /// In no particular order.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = (Cell, &Region)> {
        self.regions.iter().map(|(key, region)| (*key, &**region))
    }

    #[inline]
    pub fn region(&self, key: Cell) -> Option<&Region> {
        self.regions.get(&key).map(|region| &**region)
    }

    #[inline(always)]
    pub fn chunk(&self, key: Cell) -> Option<&TileChunk> {
        self.region(block_of(key, CHUNKS_SHIFT))?.chunk(key)
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> TileId {
        self.chunk(block_of(cell, CHUNK_SHIFT))
            .filter(|chunk| chunk.filled(cell.row) >> in_chunk(cell.column) & 1 == 1)
            .map_or(TileId::EMPTY, |chunk| chunk.id(cell))
    }

    /// Returns the id that was there.
    pub fn set(&mut self, cell: Cell, id: TileId) -> TileId {
        let old = self.get(cell);
        if old == id {
            return old;
        }
        let digest_of = |id: TileId| digest([cell.column as u32, cell.row as u32, id.get()]);
        if old != TileId::EMPTY {
            self.len -= 1;
            self.digest = self.digest.wrapping_sub(digest_of(old));
        }
        if id != TileId::EMPTY {
            self.len += 1;
            self.digest = self.digest.wrapping_add(digest_of(id));
            self.ever_filled = Some(CellRange::around(cell, self.ever_filled));
        }
        self.write(cell, id);
        old
    }

    fn write(&mut self, cell: Cell, id: TileId) {
        let regions = Arc::make_mut(&mut self.regions);
        let key = block_of(cell, REGION_SHIFT);
        let new_region = || Arc::new(Region { filled: 0, chunks: [const { None }; _] });
        let region = Arc::make_mut(regions.entry(key).or_insert_with(new_region));
        let slot = Region::slot(block_of(cell, CHUNK_SHIFT));
        let new_chunk = || Arc::new(TileChunk { ids: Ids::Same(id), filled: [0; _] });
        let chunk = Arc::make_mut(region.chunks[slot].get_or_insert_with(new_chunk));
        chunk.set(cell, id);
        region.filled |= 1 << slot;
        if id == TileId::EMPTY && chunk.filled == [0; CHUNK_SIDE] {
            region.chunks[slot] = None;
            region.filled &= !(1 << slot);
            if region.filled == 0 {
                regions.remove(&key);
            }
        }
    }

    /// Every filled cell, chunk by chunk, in an order that depends only on the cells.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, TileId)> {
        let mut regions: Vec<_> = self.regions().collect();
        regions.sort_short_by_key(|&(key, _)| key);
        let chunks = regions.into_iter().flat_map(|(key, region)| {
            children(key, CHUNKS_SHIFT).filter_map(|key| Some((key, region.chunk(key)?)))
        });
        chunks.flat_map(|(key, chunk)| {
            children(key, CHUNK_SHIFT)
                .filter(|cell| chunk.filled(cell.row) >> in_chunk(cell.column) & 1 == 1)
                .map(|cell| (cell, chunk.id(cell)))
        })
    }
}

/// The `1 << shift` by `1 << shift` parts of a block.
#[inline]
pub(super) fn parts_of(block: Cell, shift: u32) -> CellRange {
    let (column, row, last) = (block.column << shift, block.row << shift, (1 << shift) - 1);
    CellRange::new([column, row], [column + last, row + last])
}

fn children(block: Cell, shift: u32) -> impl Iterator<Item = Cell> {
    let CellRange { min, max } = parts_of(block, shift);
    (min.row..=max.row)
        .flat_map(move |row| (min.column..=max.column).map(move |column| Cell::new(column, row)))
}
