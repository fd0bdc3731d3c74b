//! Ids: any text, turned into keys that sort as people expect.

use std::cmp::Ordering;
use std::io::{self, Write};

use csv::{QuoteStyle, WriterBuilder};
use rayon::slice::ParallelSliceMut;

use crate::table::Numbers;

/// The most text in a column of labels that are not plain integers.
const MAX_TEXT_BYTES: usize = 256 << 20;
/// Whole numbers of this size or more may have been rounded when they were converted to `f64`.
const EXACT_BELOW: f64 = (1u64 << 53) as f64;

/// Stands for a label and sorts as it does: numbers by value, then other text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub i64);

/// Strings stored end to end.
#[derive(Clone, Debug, Default)]
struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len() as u32);
    }

    fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start as usize..self.ends[index] as usize]
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|index| self.get(index))
    }
}

/// A column of labels being read. It holds integers until it meets anything else.
#[derive(Clone, Debug, Default)]
pub struct LabelColumn {
    integers: Vec<Key>,
    texts: Texts,
}

impl LabelColumn {
    pub fn push(&mut self, text: &str) -> Result<(), String> {
        if self.texts.ends.is_empty()
            && let Some(key) = plain_integer(text)
        {
            self.integers.push(key);
            return Ok(());
        }
        for Key(earlier) in std::mem::take(&mut self.integers) {
            self.texts.push(&earlier.to_string());
        }
        if self.texts.joined.len() + text.len() > MAX_TEXT_BYTES {
            return Err(format!("more id text than the limit of {MAX_TEXT_BYTES} bytes"));
        }
        self.texts.push(text);
        Ok(())
    }

    pub fn are_whole_numbers(&self) -> bool {
        self.texts.iter().all(|text| whole_number(text).is_some())
    }

    pub fn has_repeats(&self) -> bool {
        let (mut keys, _) = self.clone().finish(false);
        keys.par_sort_unstable();
        keys.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// Returns the key of each row, and the table that maps keys back to labels. Whole numbers lose their
    /// spelling, unless the file has other labels too.
    pub fn finish(self, has_other_labels: bool) -> (Vec<Key>, Labels) {
        if self.texts.ends.is_empty() {
            return (self.integers, Labels::default());
        }
        match self
            .texts
            .iter()
            .map(|text| whole_number(text).filter(|_| !has_other_labels))
            .collect()
        {
            Some(keys) => (keys, Labels::default()),
            None => ranked(&self.texts),
        }
    }
}

fn ranked(texts: &Texts) -> (Vec<Key>, Labels) {
    // Other text counts as infinity, which puts it after the numbers.
    let values = texts.iter().map(|text| number(text).unwrap_or(f64::INFINITY));
    let mut order: Vec<(f64, usize)> = values.zip(0..).collect();
    order.par_sort_unstable_by(|&(a_value, a), &(b_value, b)| {
        a_value.total_cmp(&b_value).then_with(|| break_tie(a_value, texts.get(a), texts.get(b)))
    });
    let mut keys = vec![Key(0); order.len()];
    let mut distinct = Texts::default();
    for same in order.chunk_by(|&(_, a), &(_, b)| texts.get(a) == texts.get(b)) {
        for &(_, row) in same {
            keys[row] = Key(distinct.ends.len() as i64);
        }
        distinct.push(texts.get(same[0].1));
    }
    (keys, Labels(Some(distinct)))
}

/// Orders labels with the same `f64` value: long integers exactly, and the rest as text.
fn break_tie(value: f64, a: &str, b: &str) -> Ordering {
    let exact = |text: &str| value.is_finite().then(|| text.parse::<i128>().ok());
    (exact(a), a).cmp(&(exact(b), b))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Parses an integer only if it would print as it was written, which rules out `007`.
fn plain_integer(text: &str) -> Option<Key> {
    let is_plain = matches!(text.as_bytes(), b"0" | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    text.parse().ok().filter(|_| is_plain).map(Key)
}

/// Parses an integer, also in the forms that a column of floats gives it: `12.0`, `12,0` or
/// `1.2e+01`.
fn whole_number(text: &str) -> Option<Key> {
    plain_integer(text).or_else(|| {
        // Leave ambiguous ids as text: `1e5` could be hexadecimal, `1,000` a thousand and
        // `1.100.200` a version.
        let marks = text.matches(['.', ',']).count();
        let is_float = marks == 1 || text.contains("e+") || text.contains("E+");
        let is_plain = !text.ends_with(",000") && !text.contains([' ', '\'']) && text.is_ascii();
        let value = Some(text).filter(|_| is_float && is_plain).and_then(Numbers::parse_alone)?;
        (value.fract() == 0.0 && value.abs() < EXACT_BELOW).then_some(Key(value as i64))
    })
}

/// Maps keys back to their labels. With no texts, each key is its own label.
#[derive(Debug, Default)]
pub struct Labels(Option<Texts>);

impl Labels {
    pub fn text(&self, Key(key): Key) -> String {
        self.0.as_ref().map_or_else(|| key.to_string(), |texts| texts.get(key as usize).to_owned())
    }

    /// Writes a label as a CSV field that a spreadsheet will not run as a formula.
    #[inline]
    pub fn write(&self, Key(key): Key, out: &mut impl Write) -> io::Result<()> {
        let Some(texts) = &self.0 else {
            return out.write_all(itoa::Buffer::new().format(key).as_bytes());
        };
        let text = texts.get(key as usize);
        let is_formula = text.starts_with(['=', '+', '-', '@']) && number(text).is_none();
        let guard = if is_formula { "'" } else { "" };
        // Semicolons and tabs are quoted too, since a spreadsheet may split at them.
        if !text.contains([',', ';', '\t', '"', '\n']) {
            return write!(out, "{guard}{text}");
        }
        let mut row = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::new());
        row.write_record([format!("{guard}{text}")])?;
        row.flush()?;
        out.write_all(row.get_ref().trim_ascii_end())
    }
}
