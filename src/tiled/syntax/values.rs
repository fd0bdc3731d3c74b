//! A node's attributes as numbers, flags and keywords.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::SyntaxNode;
use crate::tiled::error::{LoadError, Result, quoted};

/// A finite number. Exporters that follow the locale write a decimal comma, which is accepted
/// unless it could as well separate thousands.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.parse().ok().or_else(|| {
        let (whole, fraction) = text.split_once(',')?;
        let digits = whole.trim_start_matches(['-', '+']);
        let is_ambiguous = fraction.len() == 3 && digits.len() <= 3 && digits != "0";
        format!("{whole}.{fraction}").parse().ok().filter(|_| !is_ambiguous)
    });
    number.filter(|number: &f64| number.is_finite())
}

/// A global tile id with its flags. Some exporters write the 32 bits as a signed number.
pub fn parse_gid(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| {
        let number = parse_number(text)?;
        let fits = (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&number);
        (fits && number.fract() == 0.0).then_some(number as i64 as u32)
    })
}

pub fn parse_flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" => Some(true),
        "0" | "false" | "no" => Some(false),
        _ => None,
    }
}

impl<'a> SyntaxNode<'a> {
    /// An attribute's text, unless it is absent or empty.
    pub fn string(&self, key: &str) -> Option<Cow<'a, str>> {
        self.attribute(key).filter(|text| !text.is_empty())
    }

    /// An attribute that is one of a fixed set of words, in lower case.
    pub fn keyword(&self, key: &str) -> Option<String> {
        self.string(key).map(|word| word.trim().to_ascii_lowercase())
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        self.parsed(key, "a finite number, such as 1234.5", parse_number)
    }

    /// Two numbers that are zero when absent.
    pub fn pair(&self, x: &str, y: &str) -> Result<[f64; 2]> {
        Ok([self.number(x)?.unwrap_or(0.0), self.number(y)?.unwrap_or(0.0)])
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.parsed(key, "true or false", parse_flag)
    }

    /// The stored gid, or 0 for none.
    pub fn gid(&self) -> Result<u32> {
        Ok(self.parsed("gid", "a tile id", parse_gid)?.unwrap_or(0))
    }

    pub fn integer(&self, key: &str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        let (least, most) = (*range.start(), *range.end());
        self.parsed(key, format_args!("a whole number from {least} to {most}"), |text| {
            let number = parse_number(text).filter(|number| number.fract() == 0.0)? as i64;
            range.contains(&number).then_some(number)
        })
    }

    /// A whole number that is not negative.
    pub fn count(&self, key: &str) -> Result<Option<u32>> {
        Ok(self.integer(key, 0..=u32::MAX.into())?.map(|count| count as u32))
    }

    /// A whole number above zero that must be there.
    pub fn required_size(&self, key: &str) -> Result<u32> {
        let size = self.integer(key, 1..=i32::MAX.into())?;
        size.map(|size| size as u32).ok_or_else(|| self.missing(key))
    }

    pub fn missing(&self, key: &str) -> LoadError {
        self.location().invalid(format_args!("the {} has no {key}", self.name))
    }

    pub fn parsed<T>(
        &self,
        key: &str,
        expected: impl Display,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(text) = self.attribute(key) else { return Ok(None) };
        parse(&text).map(Some).ok_or_else(|| {
            let (owner, found) = (self.name, quoted(&text));
            self.location_of(key).invalid(format!("{owner} {key} is {found}; expected {expected}"))
        })
    }
}
