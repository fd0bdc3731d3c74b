//! XML into elements.

use std::borrow::Cow;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesRef, Event};
use quick_xml::{Reader, XmlVersion};

use super::element::{Attribute, Element, Scalar};
use super::{Lines, MAX_DEPTH};
use crate::tiled::error::{LoadError, Location, Result, quoted};
use crate::tiled::limits::{Budget, Limit};

/// Tiled writes fewer than twenty. The bound keeps the search for a repeated one cheap.
const MAX_ATTRIBUTES_OF_ELEMENT: usize = 256;

pub fn parse<'a>(text: &'a str, file: &Location, budget: &mut Budget) -> Result<Element<'a>> {
    let mut reader = Reader::from_str(text);
    let mut lines = Lines::new(text);
    let mut tree = Tree { open: Vec::new(), root: None, budget };
    let mut here = file.clone();
    loop {
        let start = reader.buffer_position() as usize;
        here.line = Some(lines.at(start));
        // The tag again, but borrowed from the text rather than from the event.
        let tag_of = |length: usize| text.get(start + 1..start + 1 + length).unwrap_or_default();
        match reader.read_event().map_err(|error| broken(&here, error))? {
            Event::Start(tag) => tree.open(tag_of(tag.len()), tag.name().0.len(), &here)?,
            Event::Empty(tag) => {
                tree.open(tag_of(tag.len()), tag.name().0.len(), &here)?;
                tree.close()?;
            }
            Event::End(_) => tree.close()?,
            Event::Text(content) => tree.add_text(content.into_inner()),
            Event::CData(content) => tree.add_text(content.into_inner()),
            Event::GeneralRef(name) => tree.add_text(entity(&name, &here)?),
            Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
            Event::Eof => return tree.finish(&here),
        }
    }
}

fn broken(at: &Location, cause: impl std::fmt::Display) -> LoadError {
    // The parser's message may quote any amount of the file.
    let cause: String = cause.to_string().chars().filter(|c| !c.is_control()).take(200).collect();
    at.invalid(format_args!("broken XML: {cause}"))
}

fn entity(name: &BytesRef<'_>, at: &Location) -> Result<Cow<'static, str>> {
    if let Some(character) = name.resolve_char_ref().map_err(|error| broken(at, error))? {
        return Ok(character.to_string().into());
    }
    let text = resolve_predefined_entity(name).map(Cow::Borrowed);
    text.ok_or_else(|| broken(at, format_args!("unknown entity {}", quoted(name))))
}

struct Tree<'a, 'b> {
    open: Vec<Element<'a>>,
    root: Option<Element<'a>>,
    budget: &'b mut Budget,
}

impl<'a> Tree<'a, '_> {
    fn open(&mut self, tag: &'a str, name_length: usize, at: &Location) -> Result<()> {
        if self.root.is_some() {
            return Err(broken(at, "a second root element"));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(at.too_large(Limit::GroupDepth));
        }
        let mut element = Element::new(tag.get(..name_length).unwrap_or_default(), at.clone());
        let mut lines = Lines { line: at.line.unwrap_or(1), ..Lines::new(tag) };
        for attribute in Attributes::new(tag, element.name.len()) {
            let attribute = attribute.map_err(|error| broken(at, error))?;
            if element.attributes.len() == MAX_ATTRIBUTES_OF_ELEMENT {
                return Err(broken(
                    at,
                    format_args!("over {MAX_ATTRIBUTES_OF_ELEMENT} attributes"),
                ));
            }
            let name = attribute.key.0;
            let line = lines.at(name.as_ptr().addr() - tag.as_ptr().addr());
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            let value = Scalar::Text(value.map_err(|error| broken(&at.at_line(line), error))?);
            element.attributes.push(Attribute { name: name.into(), value, line });
        }
        self.open.push(element);
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        let Some(mut element) = self.open.pop() else { return Ok(()) };
        match self.open.last_mut() {
            Some(parent) if element.name == "tile" && matches!(&*parent.name, "data" | "chunk") => {
                parent.tile_ids.push(element.tile_id("gid")?.unwrap_or(0));
            }
            Some(parent) => {
                element.finish(self.budget)?;
                parent.children.push(element);
            }
            None => self.root = Some(element),
        }
        Ok(())
    }

    fn add_text(&mut self, text: Cow<'a, str>) {
        match self.open.last_mut() {
            // White space between elements only lays the file out.
            Some(element) if element.children.is_empty() && element.tile_ids.is_empty() => {
                if element.text.is_empty() {
                    element.text = text;
                } else {
                    element.text.to_mut().push_str(&text);
                }
            }
            _ => {}
        }
    }

    fn finish(self, end: &Location) -> Result<Element<'a>> {
        if let Some(unclosed) = self.open.last() {
            return Err(broken(end, format_args!("the file ends inside <{}>", unclosed.name)));
        }
        self.root.ok_or_else(|| broken(end, "no root element"))
    }
}
