//! Kinds of tile.

use std::hash::Hasher;

use super::flip::Flip;
use crate::geometry::cast::{Solid, SolidShape};
use crate::geometry::real::Real;
use crate::geometry::{
    Aabb, DAabb, DVec2, Fault, PixelMask, PlacedShape, Pose, Rotation, Shape, Sides, Vec2,
};
use crate::hash::Digest;
use crate::ids::TileId;

/// What a tile is: its solid, the sides on which it blocks, and the caller's data.
///
/// ```
/// use hitgrid::{Shape, Side, TileKind};
///
/// let rising = TileKind::shape(Shape::polygon([[0.0, 16.0], [16.0, 0.0], [16.0, 16.0]])?);
/// let falling = rising.clone().flipped_horizontally();
/// let ledge = TileKind::full().solid_sides(Side::MinY);
/// let water = TileKind::full().passable().user_data(7);
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TileKind {
    pub(super) fill: Fill,
    pub(super) offset: Vec2,
    pub(super) flip: Flip,
    pub(super) sides: Sides,
    pub(super) passable: bool,
    pub(super) user_data: u64,
}

#[derive(Clone, Debug)]
pub(super) enum Fill {
    Empty,
    Full,
    Shape(Shape),
    Mask(PixelMask),
}

impl TileKind {
    fn new(fill: Fill) -> Self {
        let (offset, flip) = (Vec2::ZERO, Flip::NONE);
        Self { fill, offset, flip, sides: Sides::ALL, passable: false, user_data: 0 }
    }

    /// A tile that nothing meets, such as decoration. Its cells still remember its id.
    pub fn empty() -> Self {
        Self::new(Fill::Empty)
    }

    /// A tile that fills its cell.
    pub fn full() -> Self {
        Self::new(Fill::Full)
    }

    /// A tile with a shape whose origin is the cell's least corner. It may reach out of the cell.
    pub fn shape(shape: Shape) -> Self {
        Self::new(Fill::Shape(shape))
    }

    /// A tile with a mask that is stretched over the cell. For any other size, give
    /// [`Shape::mask_in`] to [`Self::shape`].
    pub fn mask(mask: PixelMask) -> Self {
        Self::new(if mask.is_full() { Fill::Full } else { Fill::Mask(mask) })
    }

    /// Sets the solid's offset within its cell, or out of it. Flips apply to the moved solid.
    pub fn at(self, offset: impl Into<Vec2>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// Makes it block only what comes at these sides from outside, as a one-way platform does.
    pub fn solid_sides(self, sides: impl Into<Sides>) -> Self {
        Self { sides: sides.into(), ..self }
    }

    /// Makes it reported but never blocking, as water, spikes and ladders are.
    pub fn passable(self) -> Self {
        Self { passable: true, ..self }
    }

    /// Sets a number that every report of the tile carries.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    /// The mirror image across the middle of the cell's width, solid sides included.
    pub fn flipped_horizontally(self) -> Self {
        self.flipped(Flip::HORIZONTAL)
    }

    /// The mirror image across the middle of the cell's height, solid sides included.
    pub fn flipped_vertically(self) -> Self {
        self.flipped(Flip::VERTICAL)
    }

    /// The kind with x and y swapped. Follow it with another flip for a quarter turn.
    pub fn flipped_diagonally(self) -> Self {
        self.flipped(Flip::DIAGONAL)
    }

    pub(super) fn flipped(self, flip: Flip) -> Self {
        Self { flip: self.flip.then(flip), sides: flip.sides(self.sides), ..self }
    }

    /// Checks the kind and fits it to cells of a size.
    pub(super) fn fitted(self, id: TileId, tile_size: Vec2) -> Result<FittedKind, Fault> {
        self.offset.check()?;
        let (cell, size) = (Aabb::new(Vec2::ZERO, tile_size), DVec2::from(tile_size));
        let mut origin = self.flip.point(self.offset.into());
        let mut digest = Digest::default();
        let mut geometry_of = |shape: &Shape, flip: Flip| {
            shape.check_at(Pose::IDENTITY)?;
            shape.hash_into(&mut digest);
            digest.write_u32(flip.bits());
            Ok::<_, Fault>(TileGeometry::Shape(flip.shape(shape)))
        };
        let geometry = match &self.fill {
            Fill::Empty => TileGeometry::Empty,
            Fill::Full => TileGeometry::Cell,
            Fill::Mask(mask) => {
                geometry_of(&Shape::mask_in(self.flip.mask(mask), cell), Flip::NONE)?
            }
            Fill::Shape(shape) => {
                origin = origin + self.flip.corner(size);
                geometry_of(shape, self.flip)?
            }
        };
        let bounds = DAabb::from(match &geometry {
            TileGeometry::Shape(shape) => PlacedShape::new(shape, Pose::IDENTITY).bounds(),
            _ => cell,
        });

        let is_empty = matches!(geometry, TileGeometry::Empty);
        for word in [id.get(), is_empty.into(), self.sides.bits().into(), self.passable.into()] {
            digest.write_u32(word);
        }
        for word in [(origin.x + 0.0).to_bits(), (origin.y + 0.0).to_bits(), self.user_data] {
            digest.write_u64(word);
        }

        let DAabb { min, max } = bounds.moved(origin);
        let overhang = DVec2::new(
            (-min.x).most(max.x - size.x).most(0.0),
            (-min.y).most(max.y - size.y).most(0.0),
        );
        Ok(FittedKind { kind: self, geometry, origin, overhang, digest: digest.finish() })
    }
}

#[derive(Clone, Debug)]
enum TileGeometry {
    Empty,
    Cell,
    Shape(Shape),
}

/// A kind with its flips applied and its geometry fitted to one layer's cell size.
#[derive(Clone, Debug)]
pub(super) struct FittedKind {
    pub kind: TileKind,
    geometry: TileGeometry,
    /// The geometry's origin, relative to the cell's minimum corner.
    origin: DVec2,
    /// How far it reaches out of its cell along each axis.
    pub overhang: DVec2,
    pub digest: u64,
}

impl FittedKind {
    /// Whether it fills its cell exactly, and has all its sides.
    #[inline]
    pub fn is_full(&self) -> bool {
        matches!(self.geometry, TileGeometry::Cell)
            && self.origin == DVec2::ZERO
            && self.kind.sides == Sides::ALL
    }

    /// The solid in the cell with this least corner, or else the whole cell if `by_cell`.
    #[inline]
    pub fn solid(&self, corner: DVec2, size: DVec2, by_cell: bool) -> Option<Solid<'_>> {
        let origin = if by_cell { corner } else { corner + self.origin };
        let form = match &self.geometry {
            TileGeometry::Empty => return None,
            TileGeometry::Shape(shape) if !by_cell => {
                SolidShape::Shape { shape, rotation: Rotation::IDENTITY }
            }
            _ => SolidShape::Box(DAabb { min: origin, max: origin + size }),
        };
        Some(Solid { form, origin, sides: self.kind.sides })
    }
}
