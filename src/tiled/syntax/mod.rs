//! From bytes to [`SyntaxNode`]s, through which one reader sees both XML and JSON.

mod json;
mod node;
mod source;
mod values;
mod xml;

use std::borrow::Cow;

pub(super) use node::SyntaxNode;
pub(super) use values::{parse_flag, parse_gid, parse_number};

use self::source::Source;
use super::budget::LoadBudget;
use super::error::{Location, Result, quoted};
use super::limits::Limit;

/// The text of a file in UTF-8, or in what its byte-order mark says, with LF for every kind of line end.
pub(super) fn decode<'a>(
    bytes: &'a [u8],
    file: &Location,
    budget: &mut LoadBudget,
) -> Result<Cow<'a, str>> {
    budget.spend(Limit::FileBytes, bytes.len() as u64, file)?;
    let (mut text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.chars().take(2).any(|letter| letter == '\0') {
        return Err(file.unsupported(
            "the file is UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8",
        ));
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if is_malformed {
        let line =
            text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
        return Err(file
            .at_line(line as u32)
            .invalid(format_args!("not valid {}; save it as UTF-8", encoding.name())));
    }
    budget.spend(Limit::FileBytes, text.len().saturating_sub(bytes.len()) as u64, file)?;
    Ok(text)
}

/// A file whose syntax is sound. Its content decides the format, not its name.
pub(super) struct Parsed<'a> {
    source: Source<'a>,
    /// JSON needs no tree: it is read from the source on demand.
    xml: Option<roxmltree::Document<'a>>,
    expected: &'static str,
}

impl<'a> Parsed<'a> {
    /// `expected` is what the file should hold: a map, a tileset or a template.
    pub fn new(
        text: &'a str,
        expected: &'static str,
        file: &Location,
        budget: &mut LoadBudget,
    ) -> Result<Self> {
        let source = Source::new(text, file);
        let xml = match source.text.lines().next() {
            Some(line) if line.starts_with('<') => Some(xml::parse(&source, budget)?),
            Some(line) if line.starts_with('{') => json::check(&source, budget).map(|()| None)?,
            Some(line) => {
                let found = quoted(line);
                let cause = format!("not a Tiled {expected}: expected XML or JSON, found {found}");
                return Err(source.at_offset(0).invalid(cause));
            }
            None => return Err(file.invalid("the file is empty")),
        };
        Ok(Self { source, xml, expected })
    }

    pub fn root(&self) -> Result<SyntaxNode<'_>> {
        let Self { source, expected, .. } = self;
        let root = match &self.xml {
            Some(document) => SyntaxNode::of_xml(source, document.root_element()),
            None => {
                SyntaxNode::of_json(source, expected, json::Value { text: source.text, offset: 0 })
            }
        };
        // JSON from before Tiled 1.0 does not say what it holds.
        let found = root.kind().unwrap_or((*expected).into());
        if found != *expected {
            let cause = format!("expected a Tiled {expected}, found {}", quoted(&found));
            return Err(root.location().invalid(cause));
        }
        Ok(root)
    }
}
