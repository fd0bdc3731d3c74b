//! Rearranges a parsed JSON file into the elements that Tiled's XML would have.

use std::borrow::Cow;
use std::mem;

use super::element::{Attribute, Element, Scalar};
use super::json::ITEM;

pub fn as_xml<'a>(mut root: Element<'a>, expected: &'static str) -> Element<'a> {
    // Files from before Tiled 1.0 do not say what they are.
    let name = root.keyword("type").map_or(expected.into(), Cow::Owned);
    root.attributes.retain(|attribute| attribute.name != "type");
    rearranged(root, name)
}

fn rearranged<'a>(mut element: Element<'a>, name: impl Into<Cow<'a, str>>) -> Element<'a> {
    element.name = name.into();
    for member in mem::take(&mut element.children) {
        let children = &mut element.children;
        match &*member.name {
            "layers" => children.extend(member.children.into_iter().map(layer)),
            "tilesets" => children.extend(each_as("tileset", member)),
            "objects" => children.extend(each_as("object", member)),
            "chunks" => children.extend(each_as("chunk", member)),
            "tiles" => children.extend(member.children.into_iter().map(tile)),
            "tileproperties" => {
                children.extend(member.children.into_iter().map(old_tile_properties))
            }
            "properties" => children.push(properties(member)),
            "data" => element.tile_ids = member.tile_ids,
            "text" => children.push(with_attribute_as_text(member, "text")),
            "object" | "objectgroup" | "tileset" => {
                let name = member.name.clone();
                children.push(rearranged(member, name));
            }
            _ => children.push(member),
        }
    }
    for shape in ["ellipse", "capsule", "point"] {
        if element.scalar(shape).and_then(Scalar::flag) == Some(true) {
            element.children.push(Element::new(shape, element.location.clone()));
        }
    }
    if element.string("image").is_some() {
        let names = [
            ("image", "source"),
            ("imagewidth", "width"),
            ("imageheight", "height"),
            ("transparentcolor", "trans"),
        ];
        let image = split_off(&mut element, "image", &names);
        element.children.push(image);
    }
    if element.name == "chunk" { with_attribute_as_text(element, "data") } else { element }
}

fn each_as<'a>(name: &'static str, array: Element<'a>) -> impl Iterator<Item = Element<'a>> {
    array.children.into_iter().map(move |item| rearranged(item, name))
}

fn layer(element: Element<'_>) -> Element<'_> {
    let kind = element.keyword("type");
    if kind.as_deref().is_some_and(|kind| kind != "tilelayer") {
        return rearranged(element, kind.unwrap_or_default());
    }
    let mut layer = rearranged(element, "layer");
    let names = ["data", "encoding", "compression"].map(|name| (name, name));
    let mut data = with_attribute_as_text(split_off(&mut layer, "data", &names), "data");
    data.tile_ids = mem::take(&mut layer.tile_ids);
    data.children = layer.children.extract_if(.., |child| child.name == "chunk").collect();
    layer.children.push(data);
    layer
}

/// Before Tiled 1.2, tiles were the members of an object, named by their ids.
fn tile(mut element: Element<'_>) -> Element<'_> {
    if element.name != ITEM {
        let id = Scalar::Text(element.name.clone());
        set(&mut element, "id", id);
    }
    rearranged(element, "tile")
}

fn old_tile_properties(members: Element<'_>) -> Element<'_> {
    let mut element = Element::new(members.name.clone(), members.location.clone());
    element.children.push(Element { name: "properties".into(), ..members });
    tile(element)
}

/// An array of typed properties, or an object of untyped ones: a class's members, or any
/// properties from before Tiled 1.2.
fn properties(source: Element<'_>) -> Element<'_> {
    let mut all = Element::new("properties", source.location);
    for Attribute { name, value, line } in source.attributes {
        let mut property = Element::new("property", all.location.at_line(line));
        set(&mut property, "name", Scalar::Text(name));
        set(&mut property, "value", value);
        all.children.push(property);
    }
    all.children.extend(source.children.into_iter().map(|member| {
        if member.name == ITEM {
            return typed_property(member, "property");
        }
        let mut property = Element::new("property", member.location.clone());
        set(&mut property, "name", Scalar::Text(member.name.clone()));
        let is_list = member.children.first().is_some_and(|first| first.name == ITEM);
        set(&mut property, "type", Scalar::Text(if is_list { "list" } else { "class" }.into()));
        property.children.push(Element { name: "value".into(), ..member });
        typed_property(property, "property")
    }));
    all
}

fn typed_property<'a>(mut property: Element<'a>, name: &'static str) -> Element<'a> {
    property.name = name.into();
    let value = mem::take(&mut property.children).into_iter().find(|child| child.name == "value");
    property.children = match value {
        Some(list) if property.keyword("type").as_deref() == Some("list") => {
            list.children.into_iter().map(|item| typed_property(item, "item")).collect()
        }
        Some(members) => vec![properties(members)],
        None => Vec::new(),
    };
    property
}

fn set<'a>(element: &mut Element<'a>, name: &'static str, value: Scalar<'a>) {
    let line = element.location.line.unwrap_or(1);
    element.attributes.reserve_exact(1);
    element.attributes.push(Attribute { name: name.into(), value, line });
}

/// Moves some attributes, under new names, to a new element.
fn split_off<'a>(
    element: &mut Element<'a>,
    name: &'static str,
    old_and_new_names: &[(&str, &'static str)],
) -> Element<'a> {
    let mut part = Element::new(name, element.location_of(name));
    for (old, new) in old_and_new_names {
        let moved = element.attributes.extract_if(.., |attribute| attribute.name == *old);
        part.attributes
            .extend(moved.map(|attribute| Attribute { name: (*new).into(), ..attribute }));
    }
    part
}

fn with_attribute_as_text<'a>(mut element: Element<'a>, name: &str) -> Element<'a> {
    let found = element.attributes.extract_if(.., |attribute| attribute.name == name).next();
    if let Some(Attribute { value: Scalar::Text(text), .. }) = found {
        element.text = text;
    }
    element
}
