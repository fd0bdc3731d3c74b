//! Whole shapes: the figure that moves, and the solids that it meets.

use smallvec::SmallVec;

use super::keepout::Keepout;
use super::piece::{Meeting, Piece, Points};
use super::touch::{Path, Spot, Touch};
use crate::geometry::real::Real;
use crate::geometry::{
    Aabb, Convex, Extent, Kind, PlacedShape, Precise, Rotation, Shape, Sides, Vec2,
};
use crate::tiles::flip::Flip;

/// A part of a shape that lies at the origin, flipped and then moved.
#[inline]
fn piece_of(part: Convex, flip: Flip, offset: Precise) -> Piece {
    if let Some(edges) = part.as_box() {
        return Piece::Box(flip.extent(edges.into()).moved(offset));
    }
    let place =
        |&point: &Vec2| flip.point(Precise::from(point).turned(part.rotation.into())) + offset;
    let mut points: Points = part.core.with_points(|points| points.iter().map(place).collect());
    points.dedup();
    if points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    if flip.is_mirror() {
        points.reverse();
    }
    match points[..] {
        [point] if part.radius == 0.0 => Piece::Box(Extent::around([point])),
        _ => Piece::Hull { points, radius: part.radius.into() },
    }
}

fn at_origin(shape: &Shape, rotation: Rotation) -> PlacedShape<'_> {
    PlacedShape { shape, position: Precise::ZERO, rotation }
}

/// The least `f32` box that holds an extent.
#[inline]
pub(crate) fn enclosing(extent: Extent) -> Aabb {
    let (min, max) = (extent.min.rounded(), extent.max.rounded());
    Aabb::new([min.x.next_down(), min.y.next_down()], [max.x.next_up(), max.y.next_up()])
}

/// The shape that moves, about its position.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub pieces: SmallVec<[Piece; 1]>,
    pub bounds: Extent,
}

impl Figure {
    #[inline]
    pub fn new(shape: &Shape, rotation: Rotation) -> Self {
        if let (Kind::Box(edges), Rotation::IDENTITY) = (&shape.0, rotation) {
            return Self::of_box((*edges).into());
        }
        let mut pieces = SmallVec::new();
        let add = |_, part| pieces.push(piece_of(part, Flip::NONE, Precise::ZERO));
        at_origin(shape, rotation).for_each_part(add);
        Self::of_pieces(pieces)
    }

    #[inline]
    pub fn of_box(bounds: Extent) -> Self {
        Self { pieces: SmallVec::from_buf([Piece::Box(bounds)]), bounds }
    }

    pub fn point() -> Self {
        Self::of_box(Extent::around([Precise::ZERO]))
    }

    pub fn of_pieces(pieces: SmallVec<[Piece; 1]>) -> Self {
        let corners = pieces.iter().map(Piece::bounds).flat_map(|bounds| [bounds.min, bounds.max]);
        let bounds = Extent::around(corners.chain(pieces.is_empty().then_some(Precise::ZERO)));
        Self { pieces, bounds }
    }

    #[inline]
    pub fn path(&self, from: Precise, by: Precise, limit: f64) -> Path {
        Path::new(from, by, limit, self.bounds.scale())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form<'a> {
    /// In world coordinates.
    Box(Extent),
    /// Turned, flipped, then moved to the solid's origin.
    Shape { shape: &'a Shape, rotation: Rotation, flip: Flip },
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
        Self { form: Form::Shape { shape, rotation, flip: Flip::NONE }, origin, sides }
    }

    #[inline]
    pub fn is_one_way(&self) -> bool {
        self.sides != Sides::ALL
    }

    /// The longer side of a pixel, if this is a mask.
    pub fn pixel_size(&self) -> Option<f64> {
        match self.form {
            Form::Shape { shape: Shape(Kind::Mask(mask)), .. } => Some(mask.pixel_size.extent()),
            _ => None,
        }
    }

    /// Visits at least the pieces that touch a region, in world coordinates.
    pub fn for_each_piece(&self, region: Extent, visit: &mut dyn FnMut(&Piece)) {
        let (shape, rotation, flip) = match self.form {
            Form::Box(extent) => return visit(&Piece::Box(extent)),
            Form::Shape { shape, rotation, flip } => (shape, rotation, flip),
        };
        let placed = at_origin(shape, rotation);
        if let Some(part) = placed.as_convex() {
            return visit(&piece_of(part, flip, self.origin));
        }
        let region = enclosing(flip.inverse().extent(region.moved(-self.origin)));
        placed.for_each_part_near(region, |_, part| visit(&piece_of(part, flip, self.origin)));
    }

    /// Visits each piece of a figure at a position with each piece of this solid that it overlaps.
    pub fn for_each_overlap(
        &self,
        figure: &Figure,
        position: Precise,
        mut visit: impl FnMut(&Piece, &Piece),
    ) {
        self.for_each_piece(figure.bounds.moved(position), &mut |target| {
            let overlapping = figure.pieces.iter().filter(|own| own.overlaps(position, target));
            overlapping.for_each(|own| visit(own, target));
        });
    }

    /// The direction of the shortest way out of the piece that a figure is deepest in, and a
    /// point where they overlap.
    pub fn way_out(&self, figure: &Figure, position: Precise) -> [Vec2; 2] {
        let center = position + (figure.bounds.min + figure.bounds.max) * 0.5;
        let mut deepest = (f64::NEG_INFINITY, Precise::new(1.0, 0.0), center);
        self.for_each_overlap(figure, position, |own, target| {
            let (normal, depth) = Keepout::new(own, target).way_out(position);
            if depth > deepest.0 {
                deepest = (depth, normal, own.shared_point(position, target));
            }
        });
        [deepest.1.rounded(), deepest.2.rounded()]
    }

    #[inline]
    pub fn overlaps(&self, figure: &Figure, position: Precise) -> bool {
        if let (Form::Box(extent), [own]) = (self.form, &figure.pieces[..]) {
            return own.overlaps(position, &Piece::Box(extent));
        }
        let mut found = false;
        self.for_each_overlap(figure, position, |_, _| found = true);
        found
    }

    /// Moves a figure along a path that should end at `end`. Only solid sides are touched, and
    /// none by a figure that starts inside.
    #[inline]
    pub fn meet(&self, figure: &Figure, path: &Path, end: Precise) -> Meeting {
        let path = &path.among(self.origin.extent());
        let mut meeting = match (self.form, &figure.pieces[..]) {
            (Form::Box(extent), [own]) => own.meet(path, end, &Piece::Box(extent)),
            _ => self.meet_pieces(figure, path, end),
        };
        if self.is_one_way() {
            meeting.touch = meeting.touch.and_then(|touch| touch.on_sides(self.sides));
        }
        meeting
    }

    fn meet_pieces(&self, figure: &Figure, path: &Path, end: Precise) -> Meeting {
        let rounding = (end - path.at(path.limit)).extent();
        let mut all = Meeting::default();
        self.for_each_piece(path.cover(figure.bounds).grown(rounding), &mut |target| {
            for own in &figure.pieces {
                let meeting = own.meet(path, end, target);
                all.starts_inside |= meeting.starts_inside;
                all.ends_inside |= meeting.ends_inside;
                if let Some(touch) = meeting.touch {
                    touch.merge_into(&mut all.touch, path);
                }
            }
        });
        Meeting { touch: all.touch.filter(|_| !all.starts_inside), ..all }
    }
}

/// The first touch among many solids, whatever the order in which they come.
pub(crate) struct FirstTouch<N> {
    first: Option<Touch<N>>,
    /// A round figure that is partway through a row of one-way tiles can come down on the corner
    /// of the next one. That corner is inside the row, so it counts only for a figure outside.
    one_way_corner: Option<Touch<N>>,
    is_inside_one_way: bool,
}

impl<N: Copy + Ord> FirstTouch<N> {
    #[inline]
    pub fn new() -> Self {
        Self { first: None, one_way_corner: None, is_inside_one_way: false }
    }

    #[inline]
    pub fn add(&mut self, name: N, solid: &Solid, meeting: &Meeting, path: &Path) {
        self.is_inside_one_way |= solid.is_one_way() && meeting.starts_inside;
        if let Some(touch) = &meeting.touch {
            let is_corner = solid.is_one_way() && touch.faces[0].spot == Spot::Rounded;
            let kept = if is_corner { &mut self.one_way_corner } else { &mut self.first };
            touch.named(name).merge_into(kept, path);
        }
    }

    pub fn add_touch(&mut self, touch: Touch<N>, path: &Path) {
        touch.merge_into(&mut self.first, path);
    }

    /// Nothing that is first touched after this `t` matters.
    #[inline]
    pub fn limit(&self, path: &Path) -> f64 {
        self.first.as_ref().map_or(path.limit, |touch| touch.t.least(path.limit))
    }

    #[inline]
    pub fn finish(&mut self, path: &Path) -> Option<&Touch<N>> {
        if let Some(corner) = &self.one_way_corner
            && !self.is_inside_one_way
        {
            corner.merge_into(&mut self.first, path);
        }
        self.first.as_ref()
    }
}
