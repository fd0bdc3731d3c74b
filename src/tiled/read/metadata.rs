//! Names, classes and custom properties.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Reader;
use crate::geometry::{Side, Sides};
use crate::tiled::error::{Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::{Behavior, Metadata};
use crate::tiled::properties::{Properties, Property};
use crate::tiled::syntax::{SyntaxNode, parse_flag, parse_number};

impl Reader<'_, '_> {
    pub(super) fn metadata(&mut self, node: &SyntaxNode<'_>) -> Result<Metadata> {
        // Every version of Tiled but 1.9 saves the class of a tile or object as `type`.
        let has_type = matches!(node.name, "tile" | "object");
        let class = node.string("class").or_else(|| node.string("type").filter(|_| has_type));
        Ok(Metadata {
            name: node.string("name").map(Into::into),
            class: class.map(Into::into),
            ..self.unnamed_metadata(node, "properties")?
        })
    }

    /// Only the properties, which JSON has in the member `key`.
    pub(super) fn unnamed_metadata(
        &mut self,
        node: &SyntaxNode<'_>,
        key: &str,
    ) -> Result<Metadata> {
        let properties = self.properties(node, key, 0)?;
        Ok(Metadata { properties, behavior: self.behavior(node, key), ..Metadata::default() })
    }

    fn properties(&mut self, owner: &SyntaxNode<'_>, key: &str, depth: u64) -> Result<Properties> {
        // An untyped property has no brackets of its own in JSON, so count it as an element here.
        let untyped = owner.entries("property", key).count() as u64;
        if untyped > 0 {
            self.load.budget.spend(Limit::Elements, untyped, &owner.location_of(key))?;
        }
        let named = property_nodes(owner, key).map(|node| {
            let name = node.string("name").unwrap_or_default();
            let value = self.property(&node, depth).map_err(|error| error.within(quoted(&name)))?;
            Ok((name.into_owned(), value))
        });
        named.collect::<Result<BTreeMap<_, _>>>().map(Properties::new)
    }

    fn property(&mut self, node: &SyntaxNode<'_>, depth: u64) -> Result<Property> {
        if depth > Limit::GroupDepth.max() {
            return Err(node.location().too_large(Limit::GroupDepth));
        }
        let text = || value_of(node).into_owned();
        let is_unset = node.string("value").is_none();
        Ok(match node.keyword("type").as_deref().unwrap_or_else(|| implied_type(node)) {
            "bool" => Property::Bool(!is_unset && node.flag("value")? == Some(true)),
            "int" if is_unset => Property::Int(0),
            "int" => Property::Int(node.integer("value", i64::MIN..=i64::MAX)?.unwrap_or(0)),
            "float" if is_unset => Property::Float(0.0),
            "float" => {
                // Unlike a coordinate, a property may be infinite.
                let parse = |text: &str| parse_number(text).or_else(|| text.parse().ok());
                Property::Float(node.parsed("value", "a number", parse)?.unwrap_or(0.0))
            }
            "object" if is_unset => Property::Object(0),
            "object" => Property::Object(node.count("value")?.unwrap_or(0)),
            "color" => Property::Color(text()),
            "file" => Property::File(text()),
            "class" => Property::Class(self.properties(node, "value", depth + 1)?),
            "list" => {
                let items = node.list("item", "value").map(|item| self.property(&item, depth + 1));
                Property::List(items.collect::<Result<_>>()?)
            }
            _ => Property::String(text()),
        })
    }

    /// Reads the properties that affect collision. A game may use the same names for something
    /// else, so an unknown value is only a warning.
    fn behavior(&mut self, owner: &SyntaxNode<'_>, key: &str) -> Behavior {
        let mut behavior = Behavior::default();
        for property in property_nodes(owner, key) {
            let name = property.keyword("name").unwrap_or_default();
            let value = || value_of(&property);
            let (is_understood, expected) = match name.as_str() {
                "solid_sides" => {
                    let sides = parse_sides(&value());
                    behavior.solid_sides = sides.or(behavior.solid_sides);
                    (sides.is_some(), "a list of top, bottom, left and right, or all or none")
                }
                "one_way" => {
                    let sides = parse_flag(&value())
                        .map(|on| if on { Side::MinY.into() } else { Sides::ALL });
                    behavior.solid_sides = behavior.solid_sides.or(sides);
                    (sides.is_some(), "true or false")
                }
                "passable" => {
                    behavior.passable = parse_flag(&value());
                    (behavior.passable.is_some(), "true or false")
                }
                _ => continue,
            };
            if !is_understood {
                let found = quoted(&value());
                let cause =
                    format!("property {name} is {found} and has no effect; expected {expected}");
                self.load.warn(&property.location(), cause);
            }
        }
        behavior
    }
}

fn parse_sides(list: &str) -> Option<Sides> {
    let words = list.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let sides = words.map(|word| match word.to_ascii_lowercase().as_str() {
        "top" => Some(Side::MinY.into()),
        "bottom" => Some(Side::MaxY.into()),
        "left" => Some(Side::MinX.into()),
        "right" => Some(Side::MaxX.into()),
        "all" => Some(Sides::ALL),
        "none" => Some(Sides::NONE),
        _ => None,
    });
    sides.reduce(|a, b| Some(a? | b?))?
}

/// JSON has an array of typed properties, or an object of untyped ones: a class's members, or any
/// properties from before Tiled 1.2.
fn property_nodes<'a>(owner: &SyntaxNode<'a>, key: &str) -> impl Iterator<Item = SyntaxNode<'a>> {
    let in_xml = (!owner.is_json()).then(|| owner.list("properties", key)).into_iter().flatten();
    let in_json = owner.is_json().then(|| owner.list("property", key)).into_iter().flatten();
    let typed = in_xml.flat_map(|all| all.list("property", "")).chain(in_json);
    typed.chain(owner.entries("property", key))
}

/// A property's value. XML stores multi-line text as the element's content.
fn value_of<'a>(property: &SyntaxNode<'a>) -> Cow<'a, str> {
    property.attribute("value").unwrap_or_else(|| property.text("value"))
}

/// The type of a property that states none.
fn implied_type(property: &SyntaxNode<'_>) -> &'static str {
    match property.raw_json("value") {
        Some("true" | "false") => "bool",
        Some(text) if text.starts_with('{') => "class",
        Some(text) if text.starts_with('[') => "list",
        Some(text) if text.parse::<i64>().is_ok() => "int",
        Some(text) if !text.starts_with('"') => "float",
        _ => "string",
    }
}
