//! Splitting text into the fields of one row.

use std::borrow::Cow;
use std::ops::Range;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::text::decode;

/// The most text in one row.
const MAX_LINE_BYTES: usize = 1 << 20;
/// The most fields in one row.
const MAX_COLUMNS: usize = 1 << 16;

/// One row, filled a piece at a time.
pub struct Record {
    reader: Reader,
    separator: u8,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    byte_count: usize,
    field_count: usize,
    /// The fields end to end as UTF-8, and where each lies once trimmed.
    text: String,
    fields: Vec<(usize, usize)>,
}

impl Record {
    pub fn new(separator: u8) -> Self {
        Self {
            reader: ReaderBuilder::new().delimiter(separator).build(),
            separator,
            // The reader reports a full buffer before it looks for the line end.
            bytes: vec![0; MAX_LINE_BYTES + 1],
            ends: vec![0; MAX_COLUMNS],
            byte_count: 0,
            field_count: 0,
            text: String::new(),
            fields: Vec::new(),
        }
    }

    pub fn separator(&self) -> u8 {
        self.separator
    }

    /// Forgets a row that was begun.
    pub fn reset(&mut self) {
        self.reader.reset();
        (self.byte_count, self.field_count) = (0, 0);
    }

    /// How many line ends have been fed so far.
    pub fn lines_fed(&self) -> u64 {
        self.reader.line() - 1
    }

    /// Takes more text, which must not be empty. Returns how much of it was used, and whether
    /// the row is complete.
    pub fn feed(&mut self, input: &[u8]) -> Result<(usize, bool), String> {
        let (bytes, ends) =
            (&mut self.bytes[self.byte_count..], &mut self.ends[self.field_count..]);
        let (result, used, new_bytes, new_fields) = self.reader.read_record(input, bytes, ends);
        self.byte_count += new_bytes;
        self.field_count += new_fields;
        match result {
            ReadRecordResult::InputEmpty | ReadRecordResult::End => Ok((used, false)),
            ReadRecordResult::OutputFull if self.bytes.contains(&b'\n') => Err(format!(
                "a quote is not closed within the line length limit of {MAX_LINE_BYTES} bytes"
            )),
            ReadRecordResult::OutputFull => Err(too_long()),
            ReadRecordResult::OutputEndsFull => {
                Err(format!("more columns than the limit of {MAX_COLUMNS}"))
            }
            ReadRecordResult::Record => {
                self.collect_fields();
                Ok((used, true))
            }
        }
    }

    fn collect_fields(&mut self) {
        self.text.clear();
        self.fields.clear();
        let bytes = &self.bytes[..self.byte_count];
        let is_plain = bytes.is_ascii() && !bytes.contains(&b'"');
        if is_plain {
            self.text.push_str(str::from_utf8(bytes).unwrap_or_default());
        }
        let ends = &self.ends[..self.field_count];
        let range = |index: usize| index.checked_sub(1).map_or(0, |last| ends[last])..ends[index];
        let mut next = 0;
        while next < ends.len() {
            let span = if is_plain {
                next += 1;
                trimmed(&self.text, range(next - 1))
            } else {
                let pieces = (next..ends.len()).map(|index| &bytes[range(index)]);
                let (field, used) = whole_field(pieces, self.separator);
                let start = self.text.len();
                self.text.push_str(&field);
                next += used;
                trimmed(&self.text, start..self.text.len())
            };
            // A run of spaces is one separator.
            if self.separator != b' ' || span.0 < span.1 {
                self.fields.push(span);
            }
        }
        (self.byte_count, self.field_count) = (0, 0);
    }

    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// A field without its padding; empty if the row is too short.
    pub fn field(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", |&(start, end)| &self.text[start..end])
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.field(index))
    }
}

fn too_long() -> String {
    format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes")
}

pub fn check_length(line: &[u8]) -> Result<(), String> {
    if line.len() > MAX_LINE_BYTES { Err(too_long()) } else { Ok(()) }
}

/// Besides spaces: a stray byte-order mark, a zero-width space and the DOS end-of-file mark.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '\x1A')
}

/// The next field, and how many of the reader's pieces it takes. Padding hides an opening quote
/// from the reader, which then keeps the quotes and splits at the separators between them.
fn whole_field<'a>(
    mut pieces: impl Iterator<Item = &'a [u8]>,
    separator: u8,
) -> (Cow<'a, str>, usize) {
    let first = decode(pieces.next().unwrap_or_default());
    let unpadded = first.trim_start_matches(is_padding);
    let Some(opened) = unpadded.strip_prefix('"').filter(|_| unpadded.len() < first.len()) else {
        return (first, 1);
    };
    let (mut field, mut used) = (opened.to_owned(), 1);
    let has_odd_quotes = |text: &str| text.matches('"').count() % 2 == 1;
    let mut is_closed = has_odd_quotes(opened);
    while !is_closed && let Some(piece) = pieces.next().map(decode) {
        is_closed = has_odd_quotes(&piece);
        field.push(separator.into());
        field.push_str(&piece);
        used += 1;
    }
    match field.trim_end_matches(is_padding).strip_suffix('"').filter(|_| is_closed) {
        Some(inside) => (inside.replace("\"\"", "\"").into(), used),
        None => (first, 1),
    }
}

/// Narrows a span of `text` to leave out padding.
fn trimmed(text: &str, span: Range<usize>) -> (usize, usize) {
    let rest = text[span.clone()].trim_start_matches(is_padding);
    let first = span.end - rest.len();
    (first, first + rest.trim_end_matches(is_padding).len())
}
