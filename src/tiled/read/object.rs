//! Objects and their templates.

use std::sync::Arc;

use super::Reader;
use crate::tiled::affine::Point;
use crate::tiled::error::{Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::{ObjectData, ObjectGeometry, Tilesets, clean_gid};
use crate::tiled::syntax::{SyntaxNode, parse_flag, parse_number};

impl Reader<'_, '_> {
    pub(super) fn objects(
        &mut self,
        group: &SyntaxNode<'_>,
        tilesets: &Tilesets,
    ) -> Result<Vec<ObjectData>> {
        group.list("object", "objects").map(|node| self.object(&node, tilesets)).collect()
    }

    fn object(&mut self, node: &SyntaxNode<'_>, tilesets: &Tilesets) -> Result<ObjectData> {
        let template = self.template_of(node)?;
        let base = template.as_ref();
        let metadata = self.metadata(node)?;
        // As in Tiled, only a size with both sides above zero overrides the template's.
        let size = node.pair("width", "height")?;
        let size = base.filter(|_| size[0] <= 0.0 || size[1] <= 0.0).map_or(size, |base| base.size);
        let geometry = self.geometry(node, tilesets)?.or_else(|| Some(base?.geometry.clone()));
        Ok(ObjectData {
            location: node.location(),
            id: node.count("id")?.unwrap_or(0),
            metadata: match base {
                Some(base) => metadata.over(&base.metadata),
                None => metadata,
            },
            position: node.pair("x", "y")?,
            size,
            degrees: node.number("rotation")?.or(base.map(|base| base.degrees)).unwrap_or(0.0),
            is_visible: node.flag("visible")?.unwrap_or(base.is_none_or(|base| base.is_visible)),
            geometry: geometry.unwrap_or(ObjectGeometry::Rectangle),
        })
    }

    fn template_of(&mut self, instance: &SyntaxNode<'_>) -> Result<Option<ObjectData>> {
        let Some(path) = Self::path_in(instance, "template")? else { return Ok(None) };
        if let Some(known) = self.templates.get(&path) {
            return Ok(Some(known.clone()));
        }
        let template =
            self.follow("template", &path, &instance.location_of("template"), |reader, root| {
                let tilesets = reader.tilesets_of(root)?;
                reader
                    .object(&root.child("object").ok_or_else(|| root.missing("object"))?, &tilesets)
            })?;
        self.templates.insert(path, template.clone());
        Ok(Some(template))
    }

    fn geometry(
        &mut self,
        node: &SyntaxNode<'_>,
        tilesets: &Tilesets,
    ) -> Result<Option<ObjectGeometry>> {
        if let gid @ 1.. = clean_gid(node.gid()?, self.orientation) {
            return Ok(Some(ObjectGeometry::Tile(tilesets.tile(
                gid,
                self.orientation,
                &node.location_of("gid"),
            )?)));
        }
        if let Some(points) = points_of(node, "polygon")? {
            return Ok(Some(ObjectGeometry::Polygon(points)));
        }
        if let Some(points) = points_of(node, "polyline")? {
            return Ok(Some(ObjectGeometry::Polyline(points)));
        }
        if let Some(text) = node.child("text") {
            return Ok(Some(ObjectGeometry::Text(text.text("text").into())));
        }
        let plain = [
            ("ellipse", ObjectGeometry::Ellipse),
            ("capsule", ObjectGeometry::Capsule),
            ("point", ObjectGeometry::Point),
        ];
        // XML has an empty element where JSON has a flag.
        let is_set = |name| node.attribute(name).and_then(|text| parse_flag(&text)) == Some(true);
        let found = plain.into_iter().find(|(name, _)| node.child(name).is_some() || is_set(name));
        Ok(found.map(|(_, geometry)| geometry))
    }
}

/// XML lists the points in an attribute, and JSON in an array.
fn points_of(object: &SyntaxNode<'_>, geometry: &'static str) -> Result<Option<Arc<[Point]>>> {
    if object.raw_json(geometry).is_none_or(|text| !text.starts_with('[')) {
        return object.child(geometry).map(|node| parse_points(&node)).transpose();
    }
    let points = object.list("point", geometry).map(|point| point.pair("x", "y"));
    let points: Arc<[Point]> = points.collect::<Result<_>>()?;
    Limit::PolygonPoints.check(points.len() as u64, &object.location_of(geometry))?;
    Ok(Some(points))
}

fn parse_points(node: &SyntaxNode<'_>) -> Result<Arc<[Point]>> {
    let (list, at) = (node.string("points").unwrap_or_default(), node.location_of("points"));
    // Hand-edited lists have spaces beside their commas.
    let mut numbers = list.split_whitespace().flat_map(|word| word.split_inclusive(','));
    let mut points = Vec::new();
    while let Some(x) = numbers.next() {
        let has_comma = x.ends_with(',') || numbers.next() == Some(",");
        let y = numbers.next().filter(|_| has_comma).and_then(|y| y.parse().ok());
        let point = parse_number(x.trim_end_matches(',')).zip(y.filter(|y: &f64| y.is_finite()));
        points.push(point.map(Point::from).ok_or_else(|| {
            let (name, number) = (&node.name, points.len() + 1);
            let cause =
                format!("{name} point {number}, at {}, is not of the form 1.5,2.5", quoted(x));
            at.invalid(cause)
        })?);
        Limit::PolygonPoints.check(points.len() as u64, &at)?;
    }
    Ok(points.into())
}
