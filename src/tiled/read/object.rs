//! Objects and their templates.

use std::sync::Arc;

use super::Reader;
use crate::tiled::error::{Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::{Figure, Object, Point, Tilesets, clean_gid};
use crate::tiled::syntax::{Element, parse_number};

impl Reader<'_, '_> {
    pub(super) fn objects(
        &mut self,
        group: &Element<'_>,
        tilesets: &Tilesets,
    ) -> Result<Vec<Object>> {
        group.children_named("object").map(|element| self.object(element, tilesets)).collect()
    }

    fn object(&mut self, element: &Element<'_>, tilesets: &Tilesets) -> Result<Object> {
        let template = self.template_of(element)?;
        let base = template.as_ref();
        let label = self.label(element)?;
        let side = |name, axis: usize| {
            let own = element.parsed(name, "a number that is not negative", |value| {
                value.number().filter(|&length| length >= 0.0)
            });
            Ok(own?
                .filter(|&length| length > 0.0)
                .or(base.map(|base| base.size[axis]))
                .unwrap_or(0.0))
        };
        let figure = self.figure(element, tilesets)?.or_else(|| Some(base?.figure.clone()));
        Ok(Object {
            location: element.location.clone(),
            id: element.count("id")?.unwrap_or(0),
            label: match base {
                Some(base) => label.over(&base.label),
                None => label,
            },
            position: element.pair("x", "y")?,
            size: [side("width", 0)?, side("height", 1)?],
            degrees: element.number("rotation")?.or(base.map(|base| base.degrees)).unwrap_or(0.0),
            is_visible: element.flag("visible")?.unwrap_or(base.is_none_or(|base| base.is_visible)),
            figure: figure.unwrap_or(Figure::Rectangle),
        })
    }

    fn template_of(&mut self, instance: &Element<'_>) -> Result<Option<Object>> {
        let Some(path) = Self::path_in(instance, "template")? else { return Ok(None) };
        if let Some(known) = self.templates.get(&path) {
            return Ok(Some(known.clone()));
        }
        let template =
            self.follow("template", &path, &instance.location_of("template"), |reader, root| {
                let tilesets = reader.tilesets_of(root)?;
                reader
                    .object(root.child("object").ok_or_else(|| root.missing("object"))?, &tilesets)
            })?;
        self.templates.insert(path, template.clone());
        Ok(Some(template))
    }

    fn figure(&mut self, element: &Element<'_>, tilesets: &Tilesets) -> Result<Option<Figure>> {
        if let Some(gid @ 1..) = element.tile_id("gid")?.map(clean_gid) {
            return Ok(Some(Figure::Tile(tilesets.tile(gid, &element.location_of("gid"))?)));
        }
        for child in &element.children {
            return Ok(Some(match &*child.name {
                "ellipse" => Figure::Ellipse,
                "capsule" => Figure::Capsule,
                "point" => Figure::Point,
                "polygon" => Figure::Polygon(points_of(child)?),
                "polyline" => Figure::Polyline(points_of(child)?),
                "text" => Figure::Text((*child.text).into()),
                _ => continue,
            }));
        }
        Ok(None)
    }
}

/// XML lists the points in an attribute, and JSON as children.
fn points_of(element: &Element<'_>) -> Result<Arc<[Point]>> {
    let list = element.string("points").unwrap_or_default();
    // Hand-edited lists have spaces beside their commas.
    let mut numbers = list.split_whitespace().flat_map(|word| word.split_inclusive(','));
    let mut points = Vec::new();
    while let Some(x) = numbers.next() {
        let has_comma = x.ends_with(',') || numbers.next() == Some(",");
        let y = numbers.next().filter(|_| has_comma).and_then(|y| y.parse().ok());
        let point = parse_number(x.trim_end_matches(',')).zip(y.filter(|y: &f64| y.is_finite()));
        points.push(point.map(Point::from).ok_or_else(|| {
            let (name, number) = (&element.name, points.len() + 1);
            let cause =
                format!("{name} point {number}, at {}, is not of the form 1.5,2.5", quoted(x));
            element.location_of("points").invalid(cause)
        })?);
        Limit::PolygonPoints.check(points.len() as u64, &element.location)?;
    }
    Limit::PolygonPoints.check(element.children.len() as u64, &element.location)?;
    for point in &element.children {
        points.push(point.pair("x", "y")?);
    }
    Ok(points.into())
}
