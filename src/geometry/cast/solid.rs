//! Whole shapes: the figure that moves, the solids that it meets, and the pairs of their parts.

use std::ops::ControlFlow;

use super::collider::{Collider, Source};
use super::edges::Edges;
use super::minkowski::MinkowskiDifference;
use super::obstacles::Obstacles;
use super::part::Part;
use super::path::{GO_ON, NOISE, Path, STOP};
use super::seams::Blade;
use crate::geometry::parts::Reach;
use crate::geometry::real::Real;
use crate::geometry::{Convex, Extent, Kind, PlacedShape, Precise, Rotation, Shape, Sides, Vec2};

/// The shape that moves, about its position.
#[derive(Clone, Debug)]
pub(crate) struct Figure<'a> {
    parts: Parts<'a>,
    pub bounds: Extent,
    /// How far its bounds reach from its position.
    pub scale: f64,
}

#[derive(Clone, Debug)]

enum Parts<'a> {
    One(Part<'a>),
    /// They are found through the shape's own tree, and thickened to this half width.
    Many(PlacedShape<'a>, f64),
}

impl<'a> From<Part<'a>> for Figure<'a> {
    #[inline]
    fn from(part: Part<'a>) -> Self {
        Self { bounds: part.bounds(), scale: part.bounds().scale(), parts: Parts::One(part) }
    }
}

impl<'a> Figure<'a> {
    #[inline]
    pub fn new(placed: PlacedShape<'a>) -> Self {
        Self::thickened(placed, 0.0)
    }

    /// Each part that is thinner than this half width gets that much each way.
    #[inline(always)]
    pub fn thickened(placed: PlacedShape<'a>, half_width: f64) -> Self {
        let shape = PlacedShape { position: Precise::ZERO, ..placed };
        let Some(convex) = shape.as_convex() else {
            let bounds = Extent::from(shape.bounds()).grown(half_width);
            return Self { parts: Parts::Many(shape, half_width), bounds, scale: bounds.scale() };
        };
        let mut part = Part::new(&convex);
        part.thicken(half_width);
        part.into()
    }

    #[inline]
    pub fn point() -> &'static Figure<'static> {
        static POINT: Figure = Figure {
            parts: Parts::One(Part::circle(0.0)),
            bounds: Extent::at(Precise::ZERO),
            scale: 0.0,
        };
        &POINT
    }

    #[inline]
    pub fn as_part(&self) -> Option<&Part<'a>> {
        if let Parts::One(part) = &self.parts { Some(part) } else { None }
    }

    pub fn for_each_part(&self, mut visit: impl FnMut(&Part)) {
        match &self.parts {
            Parts::One(part) => visit(part),
            Parts::Many(shape, _) => shape.for_each_part(|_, convex| visit(&Part::new(&convex))),
        }
    }

    /// How far it reaches from its position along a unit direction.
    pub fn support(&self, direction: Precise) -> f64 {
        let mut farthest = None;
        self.for_each_part(|part| {
            let reach = part.support(direction);
            farthest = Some(reach.most(farthest.unwrap_or(reach)));
        });
        farthest.unwrap_or(0.0)
    }

    /// Its size along a unit direction.
    pub fn width(&self, direction: Precise) -> f64 {
        self.support(direction) + self.support(-direction)
    }

    #[inline]
    pub fn path(&self, from: Precise, by: Precise, limit: f64) -> Path {
        Path::new(from, by, limit, self.scale)
    }

    /// A path that stays at one position.
    #[inline]
    pub fn resting_at(&self, position: Precise) -> Path {
        self.path(position, Precise::ZERO, 0.0)
    }

    /// Visits at least the colliders with a solid that the figure touches on a path, and returns
    /// the last limit that the visitor gave.
    #[inline(always)]
    pub fn visit_colliders<N: Copy>(
        &self,
        solid: &Solid,
        name: N,
        path: &Path,
        visit: impl FnMut(&Collider<N>) -> f64,
    ) -> f64 {
        self.visit_colliders_around(solid, name, path, Extent::at(Precise::ZERO), visit)
    }

    /// As [`Self::visit_colliders`], from all positions within a box around those on the path.
    #[inline(always)]
    pub fn visit_colliders_around<N: Copy>(
        &self,
        solid: &Solid,
        name: N,
        path: &Path,
        around: Extent,
        mut visit: impl FnMut(&Collider<N>) -> f64,
    ) -> f64 {
        let (sides, scale) = (solid.sides, solid.origin.extent());
        let source = Source { name, part: 0, sides, roughness: 0.0, scale };
        match (&self.parts, solid.form) {
            (Parts::One(own), Form::Box(edges)) if own.has_box_core() => {
                let difference = MinkowskiDifference::of_bounds(own, &edges.into());
                visit(&Collider { difference, own, source: &source, blade: blade(own, Some(0)) })
            }
            _ => self.visit_parts(solid, source, path, around, &mut visit),
        }
    }

    fn visit_parts<N: Copy>(
        &self,
        solid: &Solid,
        source: Source<N>,
        path: &Path,
        around: Extent,
        visit: &mut dyn FnMut(&Collider<N>) -> f64,
    ) -> f64 {
        let source = Source { roughness: solid.roughness(), ..source };
        let noise = 4.0 * path.among(source.scale).tolerance;
        let (positions, reach) =
            (path.bounds().plus(around).grown(noise), Reach::along(path.by, path.limit));
        let mut limit = GO_ON;
        let mut try_pair = |own: &Part, target: &Part, part: u32, blade| {
            if target.bounds().minus(own.bounds()).touches(positions) {
                limit = collide(own, target, Source { part, ..source }, blade, visit).least(limit);
                // Parts that are met at the same moment, to within noise, must still be visited.
                if limit < path.limit {
                    let tie = noise / path.by.extent() + limit.abs() * NOISE;
                    reach.max_t.set((limit + tie).least(path.limit));
                }
            }
            if limit < 0.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut try_target = |part: u32, target: &Part| match self.parts {
            Parts::One(ref own) => try_pair(own, target, part, blade(own, Some(0))),
            Parts::Many(shape, half_width) => {
                let seeker =
                    target.bounds().minus(around.moved(path.from)).grown(half_width + noise);
                let seeker = Convex::aabb(seeker.enclosing());
                shape.visit_parts(&seeker, -path.by, &reach, &mut |index, convex| {
                    let mut own = Part::new(&convex);
                    own.thicken(half_width);
                    try_pair(&own, target, part, blade(&own, Some(index)).or(blade(target, None)))
                })
            }
        };
        let _ = match solid.form {
            Form::Box(edges) => try_target(0, &edges.into()),
            Form::Shape { shape, rotation } => {
                let placed = PlacedShape { shape, position: solid.origin, rotation };
                let visit = &mut |part, convex: Convex| try_target(part, &Part::new(&convex));
                match placed.as_convex() {
                    Some(convex) => visit(0, convex),
                    None => {
                        let seeker =
                            Convex::aabb(self.bounds.plus(around).grown(noise).enclosing());
                        placed.visit_parts(&seeker.moved(path.from), path.by, &reach, visit)
                    }
                }
            }
        };
        limit
    }
}

#[inline(always)]
fn blade(part: &Part, own_part: Option<u32>) -> Option<Blade> {
    part.as_segment().map(|[start, end]| Blade { run: end - start, own_part })
}

fn collide<N: Copy>(
    own: &Part,
    target: &Part,
    mut source: Source<N>,
    blade: Option<Blade>,
    visit: &mut dyn FnMut(&Collider<N>) -> f64,
) -> f64 {
    // A box's far edges, such as those of a vast floor, add no noise to its near ones.
    if !target.has_box_core() {
        source.scale += target.core.scale();
    }
    let mut room = Edges::new();
    let difference = MinkowskiDifference::new(own, target, &mut room);
    visit(&Collider { difference, own, source: &source, blade })
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form<'a> {
    /// In world coordinates.
    Box(Extent),
    /// Turned, then moved to the solid's origin.
    Shape { shape: &'a Shape, rotation: Rotation },
}

/// A tile or a body, in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid<'a> {
    pub form: Form<'a>,
    pub origin: Precise,
    pub sides: Sides,
}

impl<'a> Solid<'a> {
    #[inline]
    pub fn placed(placed: PlacedShape<'a>, sides: Sides) -> Self {
        let PlacedShape { shape, position: origin, rotation } = placed;
        Self { form: Form::Shape { shape, rotation }, origin, sides }
    }

    #[inline]
    pub fn is_one_way(&self) -> bool {
        self.sides != Sides::ALL
    }

    #[inline]
    pub fn bounds(&self) -> Extent {
        match self.form {
            Form::Box(edges) => edges,
            Form::Shape { shape, rotation } => {
                Extent::from(shape.turned_bounds(rotation)).moved(self.origin)
            }
        }
    }

    /// As in [`Source::roughness`].
    pub fn roughness(&self) -> f32 {
        match self.form {
            Form::Shape { shape: Shape(Kind::Mask(mask)), .. } => mask.pixel_size.extent() as f32,
            _ => 0.0,
        }
    }

    /// Visits at least the parts that touch a region, in world coordinates.
    pub fn for_each_part(&self, region: Extent, mut visit: impl FnMut(&Part)) {
        match self.form {
            Form::Box(edges) => visit(&edges.into()),
            Form::Shape { shape, rotation } => {
                PlacedShape { shape, position: self.origin, rotation }
                    .for_each_part_near(region.enclosing(), |_, convex| visit(&Part::new(&convex)))
            }
        }
    }

    /// This solid alone, as a figure meets it.
    #[inline]
    pub fn met_by<'b>(&'b self, figure: &'b Figure) -> impl Obstacles<Name = ()> + 'b {
        Alone { figure, solid: self }
    }

    #[inline]
    pub fn overlaps(&self, figure: &Figure, position: Precise) -> bool {
        let stop_inside =
            |collider: &Collider<()>| if collider.contains(position) { STOP } else { GO_ON };
        figure.visit_colliders(self, (), &figure.resting_at(position), stop_inside) < 0.0
    }

    /// The direction of the shortest way out of the part that a figure is deepest in, and a point
    /// where they overlap.
    pub fn penetration(&self, figure: &Figure, position: Precise) -> [Vec2; 2] {
        let center = position + figure.bounds.center();
        let mut deepest = (f64::NEG_INFINITY, Precise::new(1.0, 0.0), center);
        figure.visit_colliders(self, (), &figure.resting_at(position), |collider| {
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

struct Alone<'a> {
    figure: &'a Figure<'a>,
    solid: &'a Solid<'a>,
}

impl Obstacles for Alone<'_> {
    type Name = ();

    #[inline]
    fn visit(&self, path: &Path, visit: impl FnMut(&Collider<()>) -> f64) {
        self.figure.visit_colliders(self.solid, (), path, visit);
    }
}
