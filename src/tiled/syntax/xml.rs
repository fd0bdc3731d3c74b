//! XML, parsed by roxmltree.

use std::collections::BTreeSet;

use roxmltree::{Document, Error, ParsingOptions};

use super::source::Source;
use crate::tiled::budget::LoadBudget;
use crate::tiled::error::Result;
use crate::tiled::limits::Limit;

/// Tiled writes fewer than twenty attributes on an element. The limit is needed because the
/// parser's check for duplicates takes quadratic time.
const MAX_ATTRIBUTES_OF_ELEMENT: u64 = 256;
/// Tiled writes no namespaces. The limit is needed because the parser copies all that are in scope
/// to each element that declares one.
const MAX_NAMESPACE_PREFIXES: usize = 32;

pub fn parse<'a>(source: &Source<'a>, budget: &mut LoadBudget) -> Result<Document<'a>> {
    check_limits(source, budget)?;
    // Old versions of Tiled wrote a DOCTYPE.
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    Document::parse_with_options(source.text, options).map_err(|error| {
        let at = match error {
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                source.at_offset(source.text.len())
            }
            _ => source.at_line(error.pos().row),
        };
        let cause = match &error {
            Error::DuplicatedAttribute(name, _) => format!("duplicate attribute '{name}'"),
            _ => error.to_string().replace(&format!(" at {}", error.pos()), ""),
        };
        // The message may quote any amount of the file.
        let cause: String = cause.chars().filter(|c| !c.is_control()).take(200).collect();
        at.invalid(format_args!("broken XML: {cause}"))
    })
}

/// Counts elements and attributes before the parser spends memory on them.
fn check_limits(source: &Source<'_>, budget: &mut LoadBudget) -> Result<()> {
    let mut prefixes = BTreeSet::new();
    for declaration in source.text.split("xmlns:").skip(1) {
        prefixes.insert(declaration.split('=').next());
        if prefixes.len() > MAX_NAMESPACE_PREFIXES {
            let cause = format!("broken XML: over {MAX_NAMESPACE_PREFIXES} namespace prefixes");
            return Err(source.file.invalid(cause));
        }
    }
    for (offset, _) in source.text.match_indices('<') {
        let tag = &source.text[offset + 1..];
        let attributes = if tag.starts_with(['/', '!', '?']) { 0 } else { attribute_count(tag) };
        let is_cell = tag.strip_prefix("tile").map(str::trim_start).is_some_and(|rest| {
            attributes <= 1 && (rest.starts_with(['/', '>']) || rest.starts_with("gid"))
        });
        if is_cell || tag.starts_with('/') {
            continue;
        }
        let at = source.at_offset(offset);
        if tag.starts_with("!ENTITY") {
            return Err(at.invalid("broken XML: a Tiled file cannot declare entities"));
        }
        if attributes > MAX_ATTRIBUTES_OF_ELEMENT {
            let cause = format!("broken XML: over {MAX_ATTRIBUTES_OF_ELEMENT} attributes");
            return Err(at.invalid(cause));
        }
        budget.spend(Limit::Elements, 1, &at)?;
        budget.spend(Limit::Attributes, attributes, &at)?;
    }
    Ok(())
}

/// Counts the quoted values in the tag at the start of `text`.
fn attribute_count(text: &str) -> u64 {
    let (mut count, mut open_quote) = (0, None);
    for byte in text.bytes() {
        match (open_quote, byte) {
            (_, b'<') | (None, b'>') => break,
            (None, b'"' | b'\'') => (count, open_quote) = (count + 1, Some(byte)),
            _ if open_quote == Some(byte) => open_quote = None,
            _ => {}
        }
    }
    count
}
