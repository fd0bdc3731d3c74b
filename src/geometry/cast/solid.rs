//! Casts of whole shapes: pairing the convex parts of a moving shape with those of a solid.

use std::ops::ControlFlow;

use super::collider::ThinPart;
use super::collider::{Collider, ColliderInfo};
use super::edges::EdgeBuffer;
use super::minkowski::MinkowskiDifference;
use super::obstacles::Obstacles;
use super::part::ConvexPart;
use super::path::{GO_ON, NOISE, Path, STOP};
use crate::geometry::part_search::SearchLimits;
use crate::geometry::real::Real;
use crate::geometry::{Convex, DAabb, DVec2, PlacedShape, Rotation, Shape, ShapeKind, Sides, Vec2};

/// The shape that moves, relative to its position.
#[derive(Clone, Debug)]
pub(crate) struct MovingShape<'a> {
    parts: MovingParts<'a>,
    pub bounds: DAabb,
    /// How far its bounds reach from its position.
    pub scale: f64,
}

#[derive(Clone, Debug)]
enum MovingParts<'a> {
    One(ConvexPart<'a>),
    /// A compound or a mask. Its parts are found through its own BVH, and thickened to this half
    /// width.
    Many(PlacedShape<'a>, f64),
}

impl<'a> From<ConvexPart<'a>> for MovingShape<'a> {
    #[inline]
    fn from(part: ConvexPart<'a>) -> Self {
        Self { bounds: part.bounds(), scale: part.bounds().scale(), parts: MovingParts::One(part) }
    }
}

impl<'a> MovingShape<'a> {
    #[inline]
    pub fn new(placed: PlacedShape<'a>) -> Self {
        Self::thickened(placed, 0.0)
    }

    /// As [`Self::new`], but each part that is thinner than `half_width` grows by that much on both
    /// sides.
    #[inline(always)]
    pub fn thickened(placed: PlacedShape<'a>, half_width: f64) -> Self {
        let shape = PlacedShape { position: DVec2::ZERO, ..placed };
        let Some(convex) = shape.as_convex() else {
            let bounds = DAabb::from(shape.bounds()).grown(half_width);
            return Self {
                parts: MovingParts::Many(shape, half_width),
                bounds,
                scale: bounds.scale(),
            };
        };
        let mut part = ConvexPart::new(&convex);
        part.thicken(half_width);
        part.into()
    }

    #[inline]
    pub fn point() -> &'static MovingShape<'static> {
        static POINT: MovingShape = MovingShape {
            parts: MovingParts::One(ConvexPart::circle(0.0)),
            bounds: DAabb::at(DVec2::ZERO),
            scale: 0.0,
        };
        &POINT
    }

    #[inline]
    pub fn as_part(&self) -> Option<&ConvexPart<'a>> {
        if let MovingParts::One(part) = &self.parts { Some(part) } else { None }
    }

    pub fn for_each_part(&self, mut visit: impl FnMut(&ConvexPart)) {
        match &self.parts {
            MovingParts::One(part) => visit(part),
            MovingParts::Many(shape, _) => {
                shape.for_each_part(|_, convex| visit(&ConvexPart::new(&convex)))
            }
        }
    }

    /// How far it reaches from its position along a unit direction.
    pub fn support(&self, direction: DVec2) -> f64 {
        let mut farthest = None;
        self.for_each_part(|part| {
            let reach = part.support(direction);
            farthest = Some(reach.most(farthest.unwrap_or(reach)));
        });
        farthest.unwrap_or(0.0)
    }

    /// Its size along a unit direction.
    pub fn width(&self, direction: DVec2) -> f64 {
        self.support(direction) + self.support(-direction)
    }

    #[inline]
    pub fn path(&self, from: DVec2, by: DVec2, limit: f64) -> Path {
        Path::new(from, by, limit, self.scale)
    }

    /// A path that stays at one position.
    #[inline]
    pub fn resting_at(&self, position: DVec2) -> Path {
        self.path(position, DVec2::ZERO, 0.0)
    }

    /// Visits at least the colliders with a solid that this shape touches on a path, and returns
    /// the last limit that the visitor gave.
    #[inline(always)]
    pub fn visit_colliders<N: Copy>(
        &self,
        solid: &Solid,
        name: N,
        path: &Path,
        visit: impl FnMut(&Collider<N>) -> f64,
    ) -> f64 {
        self.visit_colliders_around(solid, name, path, DAabb::at(DVec2::ZERO), visit)
    }

    /// As [`Self::visit_colliders`], from all positions within a box around those on the path.
    #[inline(always)]
    pub fn visit_colliders_around<N: Copy>(
        &self,
        solid: &Solid,
        name: N,
        path: &Path,
        around: DAabb,
        mut visit: impl FnMut(&Collider<N>) -> f64,
    ) -> f64 {
        let (sides, scale) = (solid.sides, solid.origin.extent());
        let source = ColliderInfo { name, part: 0, sides, roughness: 0.0, scale };
        match (&self.parts, solid.form) {
            (MovingParts::One(own), SolidShape::Box(edges)) if own.has_box_core() => {
                let difference = MinkowskiDifference::of_bounds(own, &edges.into());
                visit(&Collider {
                    difference,
                    own,
                    source: &source,
                    thin_part: thin_part(own, Some(0)),
                })
            }
            _ => self.visit_parts(solid, source, path, around, &mut visit),
        }
    }

    fn visit_parts<N: Copy>(
        &self,
        solid: &Solid,
        source: ColliderInfo<N>,
        path: &Path,
        around: DAabb,
        visit: &mut dyn FnMut(&Collider<N>) -> f64,
    ) -> f64 {
        let source = ColliderInfo { roughness: solid.roughness(), ..source };
        let tolerance = 4.0 * path.among(source.scale).tolerance;
        let (positions, limits) =
            (path.bounds().plus(around).grown(tolerance), SearchLimits::along(path.by, path.limit));
        let mut limit = GO_ON;
        let mut try_pair = |own: &ConvexPart, target: &ConvexPart, part: u32, thin_part| {
            if target.bounds().minus(own.bounds()).touches(positions) {
                limit = collide(own, target, ColliderInfo { part, ..source }, thin_part, visit)
                    .least(limit);
                // Parts that are hit at the same time, to within rounding error, must still be
                // visited.
                if limit < path.limit {
                    let tie = tolerance / path.by.extent() + limit.abs() * NOISE;
                    limits.max_t.set((limit + tie).least(path.limit));
                }
            }
            if limit < 0.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut try_target = |part: u32, target: &ConvexPart| match self.parts {
            MovingParts::One(ref own) => try_pair(own, target, part, thin_part(own, Some(0))),
            MovingParts::Many(shape, half_width) => {
                let query =
                    target.bounds().minus(around.moved(path.from)).grown(half_width + tolerance);
                let query = Convex::aabb(query.enclosing());
                shape.visit_parts(&query, -path.by, &limits, &mut |index, convex| {
                    let mut own = ConvexPart::new(&convex);
                    own.thicken(half_width);
                    try_pair(
                        &own,
                        target,
                        part,
                        thin_part(&own, Some(index)).or(thin_part(target, None)),
                    )
                })
            }
        };
        let _ = match solid.form {
            SolidShape::Box(edges) => try_target(0, &edges.into()),
            SolidShape::Shape { shape, rotation } => {
                let placed = PlacedShape { shape, position: solid.origin, rotation };
                let visit = &mut |part, convex: Convex| try_target(part, &ConvexPart::new(&convex));
                match placed.as_convex() {
                    Some(convex) => visit(0, convex),
                    None => {
                        let query =
                            Convex::aabb(self.bounds.plus(around).grown(tolerance).enclosing());
                        placed.visit_parts(&query.moved(path.from), path.by, &limits, visit)
                    }
                }
            }
        };
        limit
    }
}

#[inline(always)]
fn thin_part(part: &ConvexPart, own_part: Option<u32>) -> Option<ThinPart> {
    part.as_segment().map(|[start, end]| ThinPart { run: end - start, own_part })
}

fn collide<N: Copy>(
    own: &ConvexPart,
    target: &ConvexPart,
    mut source: ColliderInfo<N>,
    thin_part: Option<ThinPart>,
    visit: &mut dyn FnMut(&Collider<N>) -> f64,
) -> f64 {
    // A box does not widen the tolerance: its far edges, such as those of a vast floor, add no
    // rounding error to its near ones.
    if !target.has_box_core() {
        source.scale += target.core.scale();
    }
    let mut buffer = EdgeBuffer::new();
    let difference = MinkowskiDifference::new(own, target, &mut buffer);
    visit(&Collider { difference, own, source: &source, thin_part })
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SolidShape<'a> {
    /// In world coordinates.
    Box(DAabb),
    /// Turned, then moved to the solid's origin.
    Shape { shape: &'a Shape, rotation: Rotation },
}

/// A tile or a body, in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid<'a> {
    pub form: SolidShape<'a>,
    pub origin: DVec2,
    pub sides: Sides,
}

impl<'a> Solid<'a> {
    #[inline]
    pub fn placed(placed: PlacedShape<'a>, sides: Sides) -> Self {
        let PlacedShape { shape, position: origin, rotation } = placed;
        Self { form: SolidShape::Shape { shape, rotation }, origin, sides }
    }

    #[inline]
    pub fn is_one_way(&self) -> bool {
        self.sides != Sides::ALL
    }

    #[inline]
    pub fn bounds(&self) -> DAabb {
        match self.form {
            SolidShape::Box(edges) => edges,
            SolidShape::Shape { shape, rotation } => {
                DAabb::from(shape.turned_bounds(rotation)).moved(self.origin)
            }
        }
    }

    /// As in [`ColliderInfo::roughness`].
    pub fn roughness(&self) -> f32 {
        match self.form {
            SolidShape::Shape { shape: Shape(ShapeKind::Mask(mask)), .. } => {
                mask.pixel_size.extent() as f32
            }
            _ => 0.0,
        }
    }

    /// Visits at least the parts that touch a region, in world coordinates.
    pub fn for_each_part(&self, region: DAabb, mut visit: impl FnMut(&ConvexPart)) {
        match self.form {
            SolidShape::Box(edges) => visit(&edges.into()),
            SolidShape::Shape { shape, rotation } => {
                PlacedShape { shape, position: self.origin, rotation }
                    .for_each_part_near(region.enclosing(), |_, convex| {
                        visit(&ConvexPart::new(&convex))
                    })
            }
        }
    }

    /// This solid as the only obstacle of a moving shape.
    #[inline]
    pub fn met_by<'b>(&'b self, mover: &'b MovingShape) -> impl Obstacles<Name = ()> + 'b {
        SingleSolid { mover, solid: self }
    }

    #[inline]
    pub fn overlaps(&self, mover: &MovingShape, position: DVec2) -> bool {
        let stop_inside =
            |collider: &Collider<()>| if collider.contains(position) { STOP } else { GO_ON };
        mover.visit_colliders(self, (), &mover.resting_at(position), stop_inside) < 0.0
    }

    /// The contact normal of the part that the mover is deepest in, and a point where they overlap.
    pub fn penetration(&self, mover: &MovingShape, position: DVec2) -> [Vec2; 2] {
        let center = position + mover.bounds.center();
        let mut deepest = (f64::NEG_INFINITY, DVec2::new(1.0, 0.0), center);
        mover.visit_colliders(self, (), &mover.resting_at(position), |collider| {
            if collider.contains(position) {
                let (normal, depth) = collider.difference.penetration(position);
                if depth > deepest.0 {
                    deepest = (depth, normal, collider.shared_point(position));
                }
            }
            GO_ON
        });
        [deepest.1.rounded(), deepest.2.rounded()]
    }
}

struct SingleSolid<'a> {
    mover: &'a MovingShape<'a>,
    solid: &'a Solid<'a>,
}

impl Obstacles for SingleSolid<'_> {
    type Name = ();

    #[inline]
    fn visit(&self, path: &Path, visit: impl FnMut(&Collider<()>) -> f64) {
        self.mover.visit_colliders(self.solid, (), path, visit);
    }
}
