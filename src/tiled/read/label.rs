//! Names, classes and custom properties.

use std::collections::BTreeMap;

use super::Reader;
use crate::geometry::{Side, Sides};
use crate::tiled::error::{Result, quoted};
use crate::tiled::model::{Behavior, Label};
use crate::tiled::properties::{Properties, Property};
use crate::tiled::syntax::{Element, Scalar};

impl Reader<'_, '_> {
    pub(super) fn label(&mut self, element: &Element<'_>) -> Result<Label> {
        // All but Tiled 1.9 save the class of a tile or object as its type.
        let has_type = matches!(&*element.name, "tile" | "object");
        let class = element.string("class").or_else(|| element.string("type").filter(|_| has_type));
        Ok(Label {
            name: element.string("name").map(Into::into),
            class: class.map(Into::into),
            properties: properties_of(element)?,
            behavior: self.behavior(element),
        })
    }

    /// A game may have its own use for these names, so a strange value is only a warning.
    fn behavior(&mut self, element: &Element<'_>) -> Behavior {
        let mut behavior = Behavior::default();
        for property in property_elements(element) {
            let name = property.keyword("name").unwrap_or_default();
            let value = || value_of(property);
            let (is_understood, expected) = match name.as_str() {
                "solid_sides" => {
                    let sides = parse_sides(&value().text());
                    behavior.solid_sides = sides.or(behavior.solid_sides);
                    (sides.is_some(), "a list of top, bottom, left and right, or all or none")
                }
                "one_way" => {
                    let sides =
                        value().flag().map(|on| if on { Side::MinY.into() } else { Sides::ALL });
                    behavior.solid_sides = behavior.solid_sides.or(sides);
                    (sides.is_some(), "true or false")
                }
                "passable" => {
                    behavior.passable = value().flag();
                    (behavior.passable.is_some(), "true or false")
                }
                _ => continue,
            };
            if !is_understood {
                let found = quoted(&value().text());
                let cause =
                    format!("property {name} is {found} and has no effect; expected {expected}");
                self.load.warn(&property.location, cause);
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

fn property_elements<'e, 'a>(owner: &'e Element<'a>) -> impl Iterator<Item = &'e Element<'a>> {
    owner.children_named("properties").flat_map(|all| all.children_named("property"))
}

fn properties_of(owner: &Element<'_>) -> Result<Properties> {
    let named = property_elements(owner).map(|element| {
        let name = element.string("name").unwrap_or_default();
        let value = property(element).map_err(|error| error.within(quoted(&name)))?;
        Ok((name.into_owned(), value))
    });
    named.collect::<Result<BTreeMap<_, _>>>().map(Properties::new)
}

/// Text of several lines is the element's content.
fn value_of<'e>(property: &'e Element<'_>) -> Scalar<'e> {
    match property.scalar("value") {
        Some(Scalar::Text(text)) => Scalar::Text((&**text).into()),
        Some(other) => other.clone(),
        None => Scalar::Text((&*property.text).into()),
    }
}

fn property(element: &Element<'_>) -> Result<Property> {
    let value = value_of(element);
    let text = || value.text().into_owned();
    let is_unset = element.string("value").is_none();
    Ok(match (element.keyword("type").as_deref(), &value) {
        (Some("bool"), _) | (None, Scalar::Bool(_)) => {
            Property::Bool(!is_unset && element.flag("value")? == Some(true))
        }
        (Some("int"), _) if is_unset => Property::Int(0),
        (Some("int"), _) | (None, Scalar::Integer(_)) => {
            Property::Int(element.integer("value", i64::MIN..=i64::MAX)?.unwrap_or(0))
        }
        (Some("float"), _) if is_unset => Property::Float(0.0),
        (Some("float"), _) | (None, Scalar::Float(_)) => {
            // Unlike a coordinate, a property may be infinite.
            let parse = |value: &Scalar<'_>| value.number().or_else(|| value.text().parse().ok());
            Property::Float(element.parsed("value", "a number", parse)?.unwrap_or(0.0))
        }
        (Some("object"), _) if is_unset => Property::Object(0),
        (Some("object"), _) => Property::Object(element.count("value")?.unwrap_or(0)),
        (Some("color"), _) => Property::Color(text()),
        (Some("file"), _) => Property::File(text()),
        (Some("class"), _) => Property::Class(properties_of(element)?),
        (Some("list"), _) => {
            Property::List(element.children_named("item").map(property).collect::<Result<_>>()?)
        }
        _ => Property::String(text()),
    })
}
