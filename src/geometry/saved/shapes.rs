//! The saved form of a shape. It cannot nest, so no input makes loading recurse.

use serde::{Deserialize, Serialize};

use super::ShapeNumber;
use super::document::{Loaded, MaskNumber, Tables, saved_as_document};
use crate::geometry::polygon::Polygon;
use crate::geometry::{Aabb, Fault, Shape, ShapeKind, Vec2};
use crate::saved::{Checked, Refusal, load_each, require};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedShape {
    Convex(SavedConvex),
    Compound(Vec<SavedConvex>),
    Mask { pixels: MaskNumber, area: Aabb },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Convex", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum SavedConvex {
    Circle { center: Vec2, radius: f32 },
    Box(Aabb),
    Capsule { ends: [Vec2; 2], radius: f32 },
    Polygon(Vec<Vec2>),
}

saved_as_document!(Shape => ShapeNumber,
    save: |shape, tables| tables.shape(shape),
    load: |number, loaded| loaded.shape(number),
);

impl SavedShape {
    pub fn of(shape: &Shape, tables: &mut Tables) -> Checked<Self> {
        shape.check()?;
        Ok(match &shape.0 {
            ShapeKind::Compound(compound) => {
                let parts = compound.parts().iter().map(SavedConvex::of);
                Self::Compound(parts.collect::<Checked<_>>()?)
            }
            ShapeKind::Mask(mask) => {
                Self::Mask { pixels: tables.mask(&mask.pixels), area: mask.area }
            }
            _ => Self::Convex(SavedConvex::of(shape)?),
        })
    }

    pub fn load(self, loaded: &Loaded) -> Checked<Shape> {
        match self {
            Self::Convex(convex) => convex.load(),
            Self::Compound(parts) => {
                require(!parts.is_empty(), "a compound must have a part")?;
                at_most("parts", parts.len(), Shape::MAX_PARTS)?;
                load_each("part", parts, SavedConvex::load).map(Shape::from_parts)
            }
            Self::Mask { pixels, area } => checked(Shape::mask_in(loaded.mask(pixels)?, area)),
        }
    }
}

impl SavedConvex {
    fn of(shape: &Shape) -> Checked<Self> {
        Ok(match &shape.0 {
            &ShapeKind::Circle { center, radius } => Self::Circle { center, radius },
            &ShapeKind::Box(edges) => Self::Box(edges),
            &ShapeKind::Capsule { ends, radius } => Self::Capsule { ends, radius },
            ShapeKind::Polygon(polygon) => Self::Polygon(polygon.points().to_vec()),
            ShapeKind::Compound(_) | ShapeKind::Mask(_) => {
                return Err(Refusal::new("a part is not convex"));
            }
        })
    }

    fn load(self) -> Checked<Shape> {
        checked(match self {
            Self::Circle { center, radius } => Shape(ShapeKind::Circle { center, radius }),
            Self::Box(edges) => Shape::aabb(edges),
            Self::Capsule { ends: [a, b], radius } => Shape::capsule(a, b, radius),
            Self::Polygon(corners) => {
                at_most("corners", corners.len(), Shape::MAX_CONVEX_POINTS)?;
                corners.iter().try_for_each(|corner| corner.check())?;
                Shape::from_polygon(Polygon::around(corners)?)
            }
        })
    }
}

fn checked(shape: Shape) -> Checked<Shape> {
    shape.check()?;
    Ok(shape)
}

fn at_most(name: &'static str, count: usize, limit: usize) -> Result<(), Fault> {
    if count <= limit { Ok(()) } else { Err(Fault::TooMany(name, limit)) }
}
