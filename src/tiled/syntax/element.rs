//! The tree that both formats are parsed into, and typed access to its attributes.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::tiled::error::{LoadError, Location, Result, quoted};
use crate::tiled::limits::{Budget, Limit};

pub struct Element<'a> {
    pub name: Cow<'a, str>,
    pub location: Location,
    pub attributes: Vec<Attribute<'a>>,
    pub children: Vec<Element<'a>>,
    pub text: Cow<'a, str>,
    /// Tiles that were listed one by one. As elements they would take forty times the room.
    pub tile_ids: Vec<u32>,
}

pub struct Attribute<'a> {
    pub name: Cow<'a, str>,
    pub value: Scalar<'a>,
    pub line: u32,
}

/// XML has only text; JSON has all of these.
#[derive(Clone)]
pub enum Scalar<'a> {
    Text(Cow<'a, str>),
    Integer(i64),
    Float(f64),
    Bool(bool),
}

impl Scalar<'_> {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Integer(number) => number.to_string().into(),
            Self::Float(number) => number.to_string().into(),
            Self::Bool(flag) => flag.to_string().into(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Text(text) => parse_number(text),
            Self::Integer(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            Self::Bool(_) => None,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        match self.text().trim().to_ascii_lowercase().as_str() {
            "1" | "true" | "yes" => Some(true),
            "0" | "false" | "no" => Some(false),
            _ => None,
        }
    }
}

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
pub fn tile_id(number: f64) -> Option<u32> {
    let fits = (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&number);
    (fits && number as i64 as f64 == number).then_some(number as i64 as u32)
}

impl<'a> Element<'a> {
    pub fn new(name: impl Into<Cow<'a, str>>, location: Location) -> Self {
        let (attributes, children, tile_ids) = Default::default();
        Self { name: name.into(), location, attributes, children, text: "".into(), tile_ids }
    }

    /// Counts a fully parsed element against the limits, and gives back its spare room.
    pub fn finish(&mut self, budget: &mut Budget) -> Result<()> {
        self.attributes.shrink_to_fit();
        self.children.shrink_to_fit();
        self.tile_ids.shrink_to_fit();
        budget.spend(Limit::Elements, 1, &self.location)?;
        budget.spend(Limit::Attributes, self.attributes.len() as u64, &self.location)
    }

    pub fn children_named(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    fn attribute(&self, name: &str) -> Option<&Attribute<'a>> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn scalar(&self, name: &str) -> Option<&Scalar<'a>> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    /// Where an attribute is, or else where the element is.
    pub fn location_of(&self, name: &str) -> Location {
        self.attribute(name).map_or(self.location.clone(), |at| self.location.at_line(at.line))
    }

    /// An attribute's text, unless it is absent or empty.
    pub fn string(&self, name: &str) -> Option<Cow<'_, str>> {
        self.scalar(name).map(Scalar::text).filter(|text| !text.is_empty())
    }

    /// An attribute that is one of a fixed set of words, in lower case.
    pub fn keyword(&self, name: &str) -> Option<String> {
        self.string(name).map(|word| word.trim().to_ascii_lowercase())
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        self.parsed(name, "a finite number, such as 1234.5", Scalar::number)
    }

    /// Two numbers that are zero when absent.
    pub fn pair(&self, x: &str, y: &str) -> Result<[f64; 2]> {
        Ok([self.number(x)?.unwrap_or(0.0), self.number(y)?.unwrap_or(0.0)])
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.parsed(name, "true or false", Scalar::flag)
    }

    pub fn tile_id(&self, name: &str) -> Result<Option<u32>> {
        self.parsed(name, "a tile id", |value| tile_id(value.number()?))
    }

    pub fn integer(&self, name: &str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        let (least, most) = (*range.start(), *range.end());
        self.parsed(name, format_args!("a whole number from {least} to {most}"), |value| {
            let number = value.number().filter(|number| number.fract() == 0.0)? as i64;
            range.contains(&number).then_some(number)
        })
    }

    /// A whole number that is not negative.
    pub fn count(&self, name: &str) -> Result<Option<u32>> {
        Ok(self.integer(name, 0..=u32::MAX.into())?.map(|count| count as u32))
    }

    /// A whole number above zero that must be there.
    pub fn required_size(&self, name: &str) -> Result<u32> {
        let size = self.integer(name, 1..=i32::MAX.into())?;
        size.map(|size| size as u32).ok_or_else(|| self.missing(name))
    }

    pub fn missing(&self, name: &str) -> LoadError {
        self.location.invalid(format_args!("the {} has no {name}", self.name))
    }

    pub fn parsed<T>(
        &self,
        name: &str,
        expected: impl std::fmt::Display,
        parse: impl FnOnce(&Scalar<'a>) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(value) = self.scalar(name) else { return Ok(None) };
        parse(value).map(Some).ok_or_else(|| {
            let (owner, found) = (&self.name, quoted(&value.text()));
            self.location_of(name)
                .invalid(format!("{owner} {name} is {found}; expected {expected}"))
        })
    }
}
