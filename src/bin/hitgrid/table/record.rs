//! Splitting text into the fields of one row.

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
        let ascii = str::from_utf8(bytes).ok().filter(|text| text.is_ascii());
        self.text.push_str(ascii.unwrap_or_default());
        let mut start = 0;
        for &end in &self.ends[..self.field_count] {
            let mut span = (start, end);
            if ascii.is_none() {
                span.0 = self.text.len();
                self.text.push_str(&decode(&bytes[start..end]));
                span.1 = self.text.len();
            }
            let span = trimmed(&self.text, span);
            // A run of spaces is one separator.
            if self.separator != b' ' || span.0 < span.1 {
                self.fields.push(span);
            }
            start = end;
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

/// Narrows a span of `text` to leave out padding, and quotes that padding hid from the reader.
fn trimmed(text: &str, (start, end): (usize, usize)) -> (usize, usize) {
    // Besides spaces: a stray byte-order mark, a zero-width space and the DOS end-of-file mark.
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '\x1A');
    let rest = text[start..end].trim_start_matches(is_padding);
    let field = rest.trim_end_matches(is_padding);
    let first = end - rest.len();
    let quoted = first > start && field.len() > 1 && field.starts_with('"') && field.ends_with('"');
    (first + usize::from(quoted), first + field.len() - usize::from(quoted))
}
