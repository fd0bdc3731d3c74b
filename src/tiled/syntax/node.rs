//! One interface to an XML element or a JSON object, so that the readers handle both formats.

use std::borrow::Cow;

use super::json::Value;
use super::source::Source;
use crate::tiled::error::Location;

pub struct SyntaxNode<'a> {
    /// The XML tag, or for JSON the tag that was asked for.
    pub name: &'a str,
    source: &'a Source<'a>,
    offset: usize,
    element: Option<roxmltree::Node<'a, 'a>>,
    /// Empty for XML.
    members: Vec<(Cow<'a, str>, Value<'a>)>,
}

impl<'a> SyntaxNode<'a> {
    pub(super) fn of_xml(source: &'a Source<'a>, element: roxmltree::Node<'a, 'a>) -> Self {
        let (name, offset) = (element.tag_name().name(), element.range().start);
        Self { name, source, offset, element: Some(element), members: Vec::new() }
    }

    pub(super) fn of_json(source: &'a Source<'a>, name: &'a str, object: Value<'a>) -> Self {
        let members = object.members().map(|(key, value)| (key.unquoted(), value)).collect();
        Self { name, source, offset: object.offset, element: None, members }
    }

    pub fn is_json(&self) -> bool {
        self.element.is_none()
    }

    /// The declared kind of a file or layer: its tag in XML, and its `type` in JSON.
    pub fn kind(&self) -> Option<String> {
        if self.is_json() { self.keyword("type") } else { Some(self.name.into()) }
    }

    pub fn location(&self) -> Location {
        self.source.at_offset(self.offset)
    }

    /// Where an attribute or member is, or else where the node is.
    pub fn location_of(&self, key: &str) -> Location {
        let offset = match self.element {
            Some(element) => element.attribute_node(key).map(|found| found.range().start),
            None => self.member(key).map(|value| value.offset),
        };
        self.source.at_offset(offset.unwrap_or(self.offset))
    }

    fn member(&self, key: &str) -> Option<Value<'a>> {
        self.members.iter().find(|(name, _)| name == key).map(|&(_, value)| value)
    }

    /// A member as it is written, with any quotes or brackets.
    pub fn raw_json(&self, key: &str) -> Option<&'a str> {
        self.member(key).map(|value| value.text)
    }

    /// The text of an attribute, or of a member that is neither an object nor an array.
    pub fn attribute(&self, key: &str) -> Option<Cow<'a, str>> {
        match self.element {
            Some(element) => element.attribute(key).map(Cow::Borrowed),
            None => {
                self.member(key).filter(|v| !v.is_object() && !v.is_array()).map(Value::unquoted)
            }
        }
    }

    /// The text inside an element, which JSON keeps in the member `key`.
    pub fn text(&self, key: &str) -> Cow<'a, str> {
        let Some(element) = self.element else { return self.attribute(key).unwrap_or_default() };
        let pieces = element.children().filter(|child| child.is_text()).filter_map(|c| c.text());
        pieces.fold(Cow::Borrowed(""), |text, piece| text + piece)
    }

    /// Every child element, or the objects in the array `key`, which get this name.
    pub fn children(&self, name: &'a str, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        let source = self.source;
        let elements = self.element.into_iter().flat_map(|element| element.children());
        let items = self.member(key).filter(Value::is_array).into_iter().flat_map(Value::items);
        let elements = elements.filter(|e| e.is_element()).map(move |e| Self::of_xml(source, e));
        elements.chain(items.filter(Value::is_object).map(move |v| Self::of_json(source, name, v)))
    }

    /// The child elements with this name, or the objects in the array `key`.
    pub fn list(&self, name: &'a str, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.children(name, key).filter(move |child| child.name == name)
    }

    /// The first child element with this name, or the object in that member.
    pub fn child(&self, name: &'a str) -> Option<Self> {
        match self.element {
            Some(_) => self.list(name, name).next(),
            None => self
                .member(name)
                .filter(Value::is_object)
                .map(|object| Self::of_json(self.source, name, object)),
        }
    }

    /// Each member of the JSON object `key`, as a node that has a `name` and a `value`.
    pub fn entries(&self, name: &'a str, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        let source = self.source;
        let members =
            self.member(key).filter(Value::is_object).into_iter().flat_map(Value::members);
        members.map(move |(key, value)| {
            let members = vec![("name".into(), key), ("value".into(), value)];
            Self { name, source, offset: key.offset, element: None, members }
        })
    }
}
