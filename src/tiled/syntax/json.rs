//! JSON into elements: a plain value becomes an attribute, and an object or array a child.

use std::borrow::Cow;
use std::fmt;

use serde_core::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::element::{Attribute, Element, Scalar, tile_id};
use super::{Lines, MAX_DEPTH};
use crate::tiled::error::{LoadError, Location, Result, quoted};
use crate::tiled::limits::{Budget, Limit};

/// The name of an array's items.
pub const ITEM: &str = "";

pub fn parse<'a>(text: &'a str, file: &Location, budget: &mut Budget) -> Result<Element<'a>> {
    let mut state = State { text, lines: Lines::new(text), file, budget, refusal: None };
    let mut parser = serde_json::Deserializer::from_str(text);
    let root = Value { state: &mut state, depth: 0, holds_tiles: false }.deserialize(&mut parser);
    match root.and_then(|root| parser.end().map(|()| root)) {
        Ok(Parsed::Element(root)) => Ok(*root),
        Ok(_) => Err(file.invalid("expected a JSON object")),
        Err(error) => {
            let line = error.line().max(1) as u32;
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let broken =
                || file.invalid(format!("broken JSON: {cause} (column {})", error.column()));
            Err(state.refusal.unwrap_or_else(broken).at_line(line))
        }
    }
}

struct State<'a, 'b> {
    text: &'a str,
    lines: Lines<'a>,
    file: &'b Location,
    budget: &'b mut Budget,
    /// Our own error, kept here because serde can only carry text.
    refusal: Option<LoadError>,
}

impl State<'_, '_> {
    fn pass<E: de::Error>(&mut self, outcome: Result<()>) -> std::result::Result<(), E> {
        outcome.map_err(|error| {
            self.refusal = Some(error);
            E::custom("refused")
        })
    }
}

enum Parsed<'a> {
    Null,
    Scalar(Scalar<'a>),
    Element(Box<Element<'a>>),
}

/// Parses any one value.
struct Value<'s, 'a, 'b> {
    state: &'s mut State<'a, 'b>,
    depth: usize,
    holds_tiles: bool,
}

impl<'a, 'b> Value<'_, 'a, 'b> {
    fn inner(&mut self, holds_tiles: bool) -> Value<'_, 'a, 'b> {
        Value { state: self.state, depth: self.depth + 1, holds_tiles }
    }

    fn start<E: de::Error>(&mut self) -> std::result::Result<Element<'a>, E> {
        let location = self.state.file.at_line(self.state.lines.line);
        if self.depth == MAX_DEPTH {
            self.state.pass(Err(location.too_large(Limit::GroupDepth)))?;
        }
        Ok(Element::new(ITEM, location))
    }

    fn finish<E: de::Error>(self, mut element: Element<'a>) -> std::result::Result<Parsed<'a>, E> {
        let counted = element.finish(self.state.budget);
        self.state.pass(counted).map(|()| Parsed::Element(Box::new(element)))
    }
}

impl<'a> DeserializeSeed<'a> for Value<'_, 'a, '_> {
    type Value = Parsed<'a>;

    fn deserialize<D: Deserializer<'a>>(
        self,
        parser: D,
    ) -> std::result::Result<Parsed<'a>, D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($visit:ident($value:ident: $type:ty) => $scalar:expr;)*) => {$(
        fn $visit<E>(self, $value: $type) -> std::result::Result<Parsed<'a>, E> {
            Ok(Parsed::Scalar($scalar))
        }
    )*};
}

impl<'a> Visitor<'a> for Value<'_, 'a, '_> {
    type Value = Parsed<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars! {
        visit_bool(flag: bool) => Scalar::Bool(flag);
        visit_i64(number: i64) => Scalar::Integer(number);
        visit_u64(number: u64) => number.try_into().map_or(Scalar::Float(number as f64), Scalar::Integer);
        visit_f64(number: f64) => Scalar::Float(number);
        visit_borrowed_str(text: &'a str) => Scalar::Text(text.into());
        visit_str(text: &str) => Scalar::Text(text.to_owned().into());
    }

    fn visit_unit<E>(self) -> std::result::Result<Parsed<'a>, E> {
        Ok(Parsed::Null)
    }

    fn visit_seq<A: SeqAccess<'a>>(
        mut self,
        mut items: A,
    ) -> std::result::Result<Parsed<'a>, A::Error> {
        let mut array = self.start()?;
        while let Some(item) = items.next_element_seed(self.inner(false))? {
            match item {
                Parsed::Element(item) => array.children.push(*item),
                Parsed::Scalar(value) if self.holds_tiles => match value.number().and_then(tile_id)
                {
                    Some(id) => array.tile_ids.push(id),
                    None => {
                        let cause = format!("{} is not a tile id", quoted(&value.text()));
                        self.state.pass(Err(array.location.invalid(cause)))?;
                    }
                },
                Parsed::Scalar(_) | Parsed::Null => {}
            }
        }
        self.finish(array)
    }

    fn visit_map<A: MapAccess<'a>>(
        mut self,
        mut members: A,
    ) -> std::result::Result<Parsed<'a>, A::Error> {
        let mut object = self.start()?;
        while let Some(Parsed::Scalar(Scalar::Text(name))) =
            members.next_key_seed(self.inner(false))?
        {
            // serde_json tells no positions, but a borrowed key's address gives its own.
            if let Cow::Borrowed(key) = name {
                self.state.lines.at(key.as_ptr().addr() - self.state.text.as_ptr().addr());
            }
            let line = self.state.lines.line;
            if object.attributes.is_empty() && object.children.is_empty() {
                object.location.line = Some(line);
            }
            match members.next_value_seed(self.inner(name == "data"))? {
                Parsed::Scalar(value) => object.attributes.push(Attribute { name, value, line }),
                Parsed::Element(child) => object.children.push(Element { name, ..*child }),
                Parsed::Null => {}
            }
            let count = object.attributes.len() as u64;
            self.state.pass(Limit::Attributes.check(count, &object.location))?;
        }
        self.finish(object)
    }
}
