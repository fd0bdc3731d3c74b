//! JSON, as spans of the text that serde_json delimits.
//!
//! A deserialized value would forget its line, which an error needs long after parsing. Numbers
//! stay text, so they read the same whichever of serde_json's features a build turns on.

use std::borrow::Cow;
use std::iter;

use serde::de::IgnoredAny;
use serde_json::Deserializer;

use super::source::Source;
use crate::tiled::budget::LoadBudget;
use crate::tiled::error::Result;
use crate::tiled::limits::Limit;

/// Checks the limits and the syntax. Everything else here relies on it.
pub fn check(source: &Source<'_>, budget: &mut LoadBudget) -> Result<()> {
    /// After a syntax error, a file up to this size is parsed again in full. That gives a better
    /// message than the validating pass, but takes 16 times the file's size in memory.
    const MOST_BYTES_TO_PARSE_AGAIN: usize = 1 << 24;

    let (text, start) = (source.text, source.at_offset(0));
    let count = |symbol| text.bytes().filter(|&byte| byte == symbol).count() as u64;
    budget.spend(Limit::Elements, count(b'{') + count(b'['), &start)?;
    budget.spend(Limit::Attributes, count(b':'), &start)?;
    let Err(mut error) = serde_json::from_str::<IgnoredAny>(text) else { return Ok(()) };
    if text.len() <= MOST_BYTES_TO_PARSE_AGAIN {
        error = serde_json::from_str::<serde_json::Value>(text).err().unwrap_or(error);
    }
    let cause = error.to_string().replace(&format!(" line {}", error.line()), "");
    Err(source.at_line(error.line() as u32).invalid(format_args!("broken JSON: {cause}")))
}

/// A value as it is written, and where in the file it starts.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub text: &'a str,
    pub offset: usize,
}

impl<'a> Value<'a> {
    pub fn is_object(&self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_array(&self) -> bool {
        self.text.starts_with('[')
    }

    /// A string without its quotes and escapes, or anything else as it is written.
    pub fn unquoted(self) -> Cow<'a, str> {
        match self.text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            // An unpaired surrogate cannot be decoded, so such a string keeps its escapes.
            Some(inner) if inner.contains('\\') => {
                serde_json::from_str(self.text).map_or(inner.into(), Cow::Owned)
            }
            inner => inner.unwrap_or(self.text).into(),
        }
    }

    /// An array's items, or an object's keys and values alternately.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let mut rest = &self.text[1..];
        iter::from_fn(move || {
            rest = rest.trim_start_matches([',', ':', ' ', '\t', '\n']);
            let offset = self.offset + self.text.len() - rest.len();
            let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            // Parsing fails at the closing bracket, which ends the iteration.
            values.next()?.ok()?;
            let (text, after) = rest.split_at(values.byte_offset());
            rest = after;
            Some(Self { text, offset })
        })
    }

    /// An object's keys, each with its value. Null counts as absent.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut items = self.items();
        iter::from_fn(move || items.next().zip(items.next()))
            .filter(|(_, value)| value.text != "null")
    }
}
