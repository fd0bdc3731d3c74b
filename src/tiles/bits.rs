//! A layer's filled cells as dense bitmaps, by row and by column, so that a whole run of cells is
//! one test.
//!
//! They only rule tiles out, or find a hit that is beyond doubt. Anything near a seam or a corner is
//! left to the general cast, so no result depends on whether the bitmaps have been made.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::ids::{Cell, CellRange};

/// A larger range would take over 40 MB.
const MOST_CELLS: u64 = 1 << 26;
/// Nor may a few scattered tiles take much more memory than their chunks do.
const MOST_CELLS_PER_TILE: u64 = 1024;
/// Making the bitmaps takes as long, for this many tiles, as they save in one query. Allocating them
/// takes as long as they save in some more.
const TILES_PER_QUERY: usize = 16;
const LEAST_QUERIES: usize = 32;
/// An unaligned word holds at least this many bits from any position on.
const WINDOW: usize = 56;

/// Lines of bits, each of which starts on a byte.
#[derive(Clone, Default)]
pub(super) struct BitLines {
    bytes: Vec<u8>,
    pitch: usize,
}

impl BitLines {
    fn new(lines: usize, len: usize) -> Self {
        let pitch = len.div_ceil(8);
        Self { bytes: vec![0; lines * pitch + size_of::<u64>()], pitch }
    }

    fn set(&mut self, line: usize, at: usize, is_on: bool) {
        let byte = &mut self.bytes[line * self.pitch + at / 8];
        *byte = *byte & !(1 << (at % 8)) | u8::from(is_on) << (at % 8);
    }

    /// The bits from `first` to `last`, which are at most a window apart.
    #[inline(always)]
    fn window(&self, line: usize, first: usize, last: usize) -> u64 {
        let bytes = self.bytes[line * self.pitch + first / 8..].first_chunk();
        bytes.map_or(0, |&bytes| {
            u64::from_le_bytes(bytes) >> (first % 8) & ((2 << (last - first)) - 1)
        })
    }

    /// The lowest set bit from `first` to `last`, or the highest.
    #[inline(always)]
    pub fn find(&self, line: usize, first: usize, last: usize, highest: bool) -> Option<usize> {
        if last - first <= WINDOW && self.window(line, first, last) == 0 {
            return None;
        }
        self.find_in_windows(line, first, last, highest)
    }

    #[inline]
    fn find_in_windows(
        &self,
        line: usize,
        mut first: usize,
        mut last: usize,
        highest: bool,
    ) -> Option<usize> {
        loop {
            let len = (last - first).min(WINDOW);
            let start = if highest { last - len } else { first };
            let bits = self.window(line, start, start + len);
            if bits != 0 {
                return Some(
                    start + if highest { bits.ilog2() } else { bits.trailing_zeros() } as usize,
                );
            }
            if len == last - first {
                return None;
            }
            (first, last) = if highest { (first, start - 1) } else { (start + len + 1, last) };
        }
    }
}

/// The tiles that a search is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TileClass {
    Solid = 0,
    Any = 1,
}

#[derive(Clone)]
pub(super) struct CellBits {
    pub range: CellRange,
    /// For each class, its rows and its columns.
    lines: [[BitLines; 2]; 2],
    passable_rows: BitLines,
}

impl CellBits {
    /// `tiles` says of each filled cell whether it is passable.
    pub fn new(
        range: CellRange,
        count: usize,
        tiles: impl Iterator<Item = (Cell, bool)>,
    ) -> Option<Self> {
        let [width, height] = Self::size_of(range);
        let cells = (width as u64).saturating_mul(height as u64);
        if cells > MOST_CELLS.min(MOST_CELLS_PER_TILE * (count as u64 + 64)) {
            return None;
        }
        let both = || [BitLines::new(height, width), BitLines::new(width, height)];
        let mut bits =
            Self { range, lines: [both(), both()], passable_rows: BitLines::new(height, width) };
        tiles.for_each(|(cell, is_passable)| bits.set(cell, Some(is_passable)));
        Some(bits)
    }

    #[inline(always)]
    pub fn size_of(CellRange { min, max }: CellRange) -> [usize; 2] {
        [max.column.abs_diff(min.column), max.row.abs_diff(min.row)]
            .map(|last| (last as usize).saturating_add(1))
    }

    /// `is_passable` is `None` for an empty cell.
    fn set(&mut self, cell: Cell, is_passable: Option<bool>) {
        let (column, row) = (
            cell.column.abs_diff(self.range.min.column) as usize,
            cell.row.abs_diff(self.range.min.row) as usize,
        );
        for ([rows, columns], is_on) in
            self.lines.iter_mut().zip([is_passable == Some(false), is_passable.is_some()])
        {
            rows.set(row, column, is_on);
            columns.set(column, row, is_on);
        }
        self.passable_rows.set(row, column, is_passable == Some(true));
    }

    #[inline(always)]
    pub fn lines(&self, class: TileClass, by_column: bool) -> &BitLines {
        &self.lines[class as usize][usize::from(by_column)]
    }

    #[inline(always)]
    pub fn is_passable(&self, column: usize, row: usize) -> bool {
        self.passable_rows.window(row, column, column) != 0
    }

    /// False only if a block of cells, counted from the range's corner, has no tile.
    #[inline(always)]
    pub fn may_have_tile_in(&self, [left, top]: [usize; 2], [right, bottom]: [usize; 2]) -> bool {
        if right - left > WINDOW || bottom - top > 2 {
            return true;
        }
        let row = |row: usize| self.lines(TileClass::Any, false).window(row, left, right);
        row(top) | row(top.midpoint(bottom)) | row(bottom) != 0
    }

    /// Whether a small block of cells, counted from the range's corner, has a solid tile, and a
    /// passable one. `None` if it is not small.
    #[inline(always)]
    pub fn classes_in(
        &self,
        [left, top]: [usize; 2],
        [right, bottom]: [usize; 2],
    ) -> Option<[bool; 2]> {
        const MOST_ROWS: usize = 4;
        if right - left > WINDOW || bottom - top >= MOST_ROWS {
            return None;
        }
        let (mut solid, mut passable) = (0, 0);
        // A fixed number of rows is read, since a branch on their number is hard to predict.
        for pair in (top..=bottom).step_by(2) {
            for row in [pair, bottom.min(pair + 1)] {
                solid |= self.lines(TileClass::Solid, false).window(row, left, right);
                passable |= self.passable_rows.window(row, left, right);
            }
        }
        Some([solid != 0, passable != 0])
    }
}

/// The bitmaps, once enough queries have come to repay making them.
#[derive(Default)]
pub(super) struct LazyBits {
    bits: OnceLock<Option<CellBits>>,
    queries: AtomicUsize,
}

impl LazyBits {
    #[inline(always)]
    pub fn get(
        &self,
        tiles: usize,
        queries: usize,
        make: impl FnOnce() -> Option<CellBits>,
    ) -> Option<&CellBits> {
        match self.bits.get() {
            Some(bits) => bits.as_ref(),
            None if self.queries.fetch_add(queries, Ordering::Relaxed) + queries
                <= LEAST_QUERIES + tiles / TILES_PER_QUERY =>
            {
                None
            }
            None => self.bits.get_or_init(make).as_ref(),
        }
    }

    /// Follows an edit of one cell, as [`CellBits::set`] takes it.
    pub fn edit(&mut self, cell: Cell, is_passable: impl FnOnce() -> Option<bool>) {
        match self.bits.get_mut() {
            Some(Some(bits)) if CellRange::around(cell, Some(bits.range)) == bits.range => {
                bits.set(cell, is_passable())
            }
            None => {}
            _ => *self = Self::default(),
        }
    }
}
