//! A grid of bits, stored by rows of 64-bit words.

use std::ops::Range;

pub(super) const WORD_BITS: u32 = u64::BITS;

/// Bit `i` of a word is the `i`th pixel from the left. Bits past the width are clear.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Bits {
    pub width: u32,
    pub height: u32,
    words: Box<[u64]>,
}

impl Bits {
    pub fn from_fn(width: u32, height: u32, mut is_set: impl FnMut(u32, u32) -> bool) -> Self {
        let mut words = Vec::with_capacity((width.div_ceil(WORD_BITS) * height) as usize);
        for y in 0..height {
            for start in (0..width).step_by(WORD_BITS as usize) {
                let columns = start..width.min(start + WORD_BITS);
                words
                    .push(columns.fold(0, |word, x| word | u64::from(is_set(x, y)) << (x - start)));
            }
        }
        Self { width, height, words: words.into() }
    }

    #[inline]
    pub fn row(&self, y: u32) -> BitRow<'_> {
        let length = self.width.div_ceil(WORD_BITS) as usize;
        BitRow(&self.words[y as usize * length..][..length])
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }
}

/// One row. Everything outside it reads as clear.
#[derive(Clone, Copy)]
pub(super) struct BitRow<'a>(&'a [u64]);

impl BitRow<'_> {
    #[inline]
    pub fn word(self, index: i32) -> u64 {
        // A negative index wraps to one that is out of range too.
        self.0.get(index as usize).copied().unwrap_or(0)
    }

    /// The 64 pixels that start at column `x`.
    #[inline]
    pub fn window(self, x: i32) -> u64 {
        let index = x.div_euclid(WORD_BITS as i32);
        let pair = u128::from(self.word(index + 1)) << WORD_BITS | u128::from(self.word(index));
        (pair >> x.rem_euclid(WORD_BITS as i32)) as u64
    }

    #[inline]
    pub fn get(self, x: u32) -> bool {
        self.word((x / WORD_BITS) as i32) >> (x % WORD_BITS) & 1 == 1
    }

    /// The first unbroken run of set pixels at or after column `from`.
    pub fn next_run(self, from: u32) -> Option<Range<u32>> {
        let start = self.next_difference(from, 0)?;
        let end = self.next_difference(start, u64::MAX);
        Some(start..end.unwrap_or(self.0.len() as u32 * WORD_BITS))
    }

    /// The columns from the first set pixel to the last.
    pub fn extent(self) -> Option<Range<u32>> {
        let last = self.0.iter().rposition(|&word| word != 0)?;
        let end = (last as u32 + 1) * WORD_BITS - self.0[last].leading_zeros();
        Some(self.next_difference(0, 0)?..end)
    }

    fn next_difference(self, from: u32, background: u64) -> Option<u32> {
        let mut wanted = u64::MAX << (from % WORD_BITS);
        for index in from / WORD_BITS..self.0.len() as u32 {
            let found = (self.0[index as usize] ^ background) & wanted;
            if found != 0 {
                return Some(index * WORD_BITS + found.trailing_zeros());
            }
            wanted = u64::MAX;
        }
        None
    }
}

/// The index of each word that covers a range of columns, with a bit mask of those columns in it.
#[inline]
pub(super) fn words_of(columns: Range<u32>) -> impl Iterator<Item = (i32, u64)> + Clone {
    let Range { start, end } = columns;
    let past_last = if start < end { end.div_ceil(WORD_BITS) } else { 0 };
    (start / WORD_BITS..past_last).map(move |index| {
        let first = index * WORD_BITS;
        let from_start = u64::MAX << start.saturating_sub(first);
        let up_to_end = u64::MAX >> (first + WORD_BITS).saturating_sub(end);
        (index as i32, from_start & up_to_end)
    })
}
