//! From bytes to a tree of elements. JSON is rearranged into the tree that the same map would
//! have as XML, so that one reader serves both formats.

mod element;
mod json;
mod json_layout;
mod xml;

pub(super) use element::{Element, Scalar, parse_number, tile_id};

use super::error::{Location, Result, quoted};
use super::limits::{Budget, Limit};
use super::text::{self, NotText};

/// Two levels for each group, as JSON needs, and room for what the innermost one holds.
/// It is below serde_json's own limit, and it bounds every recursion over the tree.
const MAX_DEPTH: usize = 2 * Limit::GroupDepth.max() as usize + 20;

pub(super) fn decode<'a>(
    bytes: &'a [u8],
    file: &Location,
    budget: &mut Budget,
) -> Result<std::borrow::Cow<'a, str>> {
    budget.spend(Limit::FileBytes, bytes.len() as u64, file)?;
    let text = text::decode(bytes).map_err(|error| match error {
        NotText::Utf32 => file.unsupported("the file is UTF-32; save it as UTF-8"),
        NotText::Malformed { encoding, line } => {
            file.at_line(line as u32).invalid(format_args!("not valid {encoding}"))
        }
    })?;
    budget.spend(Limit::FileBytes, text.len().saturating_sub(bytes.len()) as u64, file)?;
    Ok(text)
}

/// Parses a file whose root should be `expected`. The content decides the format, not the name.
pub(super) fn parse<'a>(
    text: &'a str,
    expected: &'static str,
    file: &Location,
    budget: &mut Budget,
) -> Result<Element<'a>> {
    // Some tools pad a file with NUL, or end it with DOS's end-of-file mark.
    let text = text.trim_end_matches(['\0', '\x1a']);
    let root = match text.trim_start().chars().next() {
        Some('<') => xml::parse(text, file, budget)?,
        Some('{') => json_layout::as_xml(json::parse(text, file, budget)?, expected, budget)?,
        Some(_) => {
            let start = text.trim_start().lines().next().unwrap_or_default();
            let cause =
                format!("not a Tiled {expected}: expected XML or JSON, found {}", quoted(start));
            return Err(file
                .at_line(Lines::new(text).at(text.len() - text.trim_start().len()))
                .invalid(cause));
        }
        None => return Err(file.invalid("the file is empty")),
    };
    if root.name != expected {
        let cause = format!("expected a Tiled {expected}, found {}", quoted(&root.name));
        return Err(root.location.invalid(cause));
    }
    Ok(root)
}

/// Turns rising offsets into line numbers, in one pass over the text.
struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    fn at(&mut self, offset: usize) -> u32 {
        if let Some(passed) = self.text.get(self.offset..offset) {
            self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
            self.offset = offset;
        }
        self.line
    }
}
