//! Rearranges a parsed JSON file into the elements that Tiled's XML would have.

use std::borrow::Cow;
use std::mem;

use super::element::{Attribute, Element, Scalar};
use super::json::ITEM;
use crate::tiled::error::{Location, Result};
use crate::tiled::limits::{Budget, Limit};

pub fn as_xml<'a>(
    mut root: Element<'a>,
    expected: &'static str,
    budget: &mut Budget,
) -> Result<Element<'a>> {
    // Files from before Tiled 1.0 do not say what they are.
    let name = root.keyword("type").map_or(expected.into(), Cow::Owned);
    root.attributes.retain(|attribute| attribute.name != "type");
    Layout { budget }.rearranged(root, name)
}

struct Layout<'b> {
    budget: &'b mut Budget,
}

impl<'a> Layout<'_> {
    /// What is a value in JSON may be an element in XML, which is larger and must be counted.
    fn element(&mut self, name: impl Into<Cow<'a, str>>, at: Location) -> Result<Element<'a>> {
        self.budget.spend(Limit::Elements, 1, &at)?;
        Ok(Element::new(name, at))
    }

    fn rearranged(
        &mut self,
        mut element: Element<'a>,
        name: impl Into<Cow<'a, str>>,
    ) -> Result<Element<'a>> {
        element.name = name.into();
        let mut children = Vec::new();
        for member in mem::take(&mut element.children) {
            match &*member.name {
                "layers" | "tilesets" | "objects" | "chunks" | "tiles" | "tileproperties" => {
                    for item in member.children {
                        children.push(self.item_of(&member.name, item)?);
                    }
                }
                "properties" => children.push(self.properties(member)?),
                "data" => element.tile_ids = member.tile_ids,
                "text" => children.push(with_attribute_as_text(member, "text")),
                "object" | "objectgroup" | "tileset" => {
                    let name = member.name.clone();
                    children.push(self.rearranged(member, name)?);
                }
                _ => children.push(member),
            }
        }
        for shape in ["ellipse", "capsule", "point"] {
            if element.scalar(shape).and_then(Scalar::flag) == Some(true) {
                children.push(self.element(shape, element.location.clone())?);
            }
        }
        if element.string("image").is_some() {
            let names = [
                ("image", "source"),
                ("imagewidth", "width"),
                ("imageheight", "height"),
                ("transparentcolor", "trans"),
            ];
            children.push(self.split_off(&mut element, "image", &names)?);
        }
        children.shrink_to_fit();
        Ok(Element { children, ..element })
    }

    fn item_of(&mut self, collection: &str, item: Element<'a>) -> Result<Element<'a>> {
        match collection {
            "layers" => self.layer(item),
            "tilesets" => self.rearranged(item, "tileset"),
            "objects" => self.rearranged(item, "object"),
            "chunks" => Ok(with_attribute_as_text(self.rearranged(item, "chunk")?, "data")),
            "tiles" => self.tile(item),
            _ => {
                let mut tile = self.element(item.name.clone(), item.location.clone())?;
                tile.children = vec![Element { name: "properties".into(), ..item }];
                self.tile(tile)
            }
        }
    }

    fn layer(&mut self, element: Element<'a>) -> Result<Element<'a>> {
        if let Some(kind) = element.keyword("type").filter(|kind| kind != "tilelayer") {
            return self.rearranged(element, kind);
        }
        let mut layer = self.rearranged(element, "layer")?;
        let names = ["data", "encoding", "compression"].map(|name| (name, name));
        let mut data = with_attribute_as_text(self.split_off(&mut layer, "data", &names)?, "data");
        data.tile_ids = mem::take(&mut layer.tile_ids);
        data.children = layer.children.extract_if(.., |child| child.name == "chunk").collect();
        push_exactly(&mut layer.children, data);
        Ok(layer)
    }

    /// Before Tiled 1.2, tiles and their properties were members of objects, named by their ids.
    fn tile(&mut self, mut element: Element<'a>) -> Result<Element<'a>> {
        if element.name != ITEM {
            let id = Scalar::Text(element.name.clone());
            set(&mut element, "id", id);
        }
        self.rearranged(element, "tile")
    }

    /// An array of typed properties, or an object of untyped ones: a class's members, or any
    /// properties from before Tiled 1.2.
    fn properties(&mut self, source: Element<'a>) -> Result<Element<'a>> {
        let mut all = Element::new("properties", source.location);
        for Attribute { name, value, line } in source.attributes {
            let mut property = self.element("property", all.location.at_line(line))?;
            set(&mut property, "name", Scalar::Text(name));
            set(&mut property, "value", value);
            all.children.push(property);
        }
        for member in source.children {
            let typed = if member.name == ITEM { member } else { self.with_type(member)? };
            all.children.push(self.typed_property(typed, "property")?);
        }
        all.children.shrink_to_fit();
        Ok(all)
    }

    /// A class's member that is itself a class or a list, as a typed property.
    fn with_type(&mut self, member: Element<'a>) -> Result<Element<'a>> {
        let mut property = self.element(ITEM, member.location.clone())?;
        set(&mut property, "name", Scalar::Text(member.name.clone()));
        let is_list = member.children.first().is_some_and(|first| first.name == ITEM);
        set(&mut property, "type", Scalar::Text(if is_list { "list" } else { "class" }.into()));
        property.children = vec![Element { name: "value".into(), ..member }];
        Ok(property)
    }

    fn typed_property(
        &mut self,
        mut property: Element<'a>,
        name: &'static str,
    ) -> Result<Element<'a>> {
        let value =
            mem::take(&mut property.children).into_iter().find(|child| child.name == "value");
        let children = match value {
            Some(list) if property.keyword("type").as_deref() == Some("list") => {
                let items = list.children.into_iter().map(|item| self.typed_property(item, "item"));
                items.collect::<Result<_>>()?
            }
            Some(members) => vec![self.properties(members)?],
            None => Vec::new(),
        };
        Ok(Element { name: name.into(), children, ..property })
    }

    /// Moves some attributes, under new names, to a new element.
    fn split_off(
        &mut self,
        element: &mut Element<'a>,
        name: &'static str,
        old_and_new_names: &[(&str, &'static str)],
    ) -> Result<Element<'a>> {
        let mut part = self.element(name, element.location_of(name))?;
        for (old, new) in old_and_new_names {
            if let Some(attribute) = take_attribute(element, old) {
                push_exactly(&mut part.attributes, Attribute { name: (*new).into(), ..attribute });
            }
        }
        Ok(part)
    }
}

/// There may be millions of these short lists, so none gets room to spare.
fn push_exactly<T>(list: &mut Vec<T>, item: T) {
    list.reserve_exact(1);
    list.push(item);
}

fn set<'a>(element: &mut Element<'a>, name: &'static str, value: Scalar<'a>) {
    let line = element.location.line.unwrap_or(1);
    push_exactly(&mut element.attributes, Attribute { name: name.into(), value, line });
}

fn take_attribute<'a>(element: &mut Element<'a>, name: &str) -> Option<Attribute<'a>> {
    element.attributes.extract_if(.., |attribute| attribute.name == name).next()
}

fn with_attribute_as_text<'a>(mut element: Element<'a>, name: &str) -> Element<'a> {
    if let Some(Attribute { value: Scalar::Text(text), .. }) = take_attribute(&mut element, name) {
        element.text = text;
    }
    element
}
