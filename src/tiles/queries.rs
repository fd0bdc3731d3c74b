//! The public queries on a layer: overlaps, ray casts and shape casts.

use super::hit::TileHit;
use super::layer::TileLayer;
use super::quick_rays::QuickCast;
use super::search::TileSearch;
use crate::error::Error;
use crate::geometry::{Pose, Ray, Shape, Vec2};
use crate::ids::TileRef;

/// Which tiles a query sees, and whether it uses their shapes or whole cells. The default is
/// [`Self::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileFilter {
    solid: bool,
    passable: bool,
    by_cell: bool,
}

impl TileFilter {
    /// Every tile, and the closed edges.
    pub const ALL: Self = Self { solid: true, passable: true, by_cell: false };
    /// The tiles that can block, one-way tiles among them, and the closed edges.
    pub const SOLID: Self = Self { passable: false, ..Self::ALL };
    /// The passable tiles.
    pub const PASSABLE: Self = Self { solid: false, ..Self::ALL };

    /// Takes each tile as its whole cell, whatever its shape or mask.
    #[must_use]
    pub const fn by_cell(self) -> Self {
        Self { by_cell: true, ..self }
    }
}

impl Default for TileFilter {
    fn default() -> Self {
        Self::ALL
    }
}

/// A one-way tile overlaps as any other does, but stops only casts that come at a solid side.
impl TileLayer {
    /// Whether a shape at a pose or a position would overlap the layer.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn overlaps(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: TileFilter,
    ) -> Result<bool, Error> {
        Ok(self.filtered(filter).overlaps(shape.at(pose)?))
    }

    /// The tiles that a shape would overlap, in order of cell. The layer may be edited while they
    /// are read.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_shape<P: Into<Pose>>(
        &self,
        shape: &Shape,
        pose: P,
        filter: TileFilter,
    ) -> Result<impl ExactSizeIterator<Item = TileRef> + use<P>, Error> {
        Ok(self.filtered(filter).overlapping(shape.at(pose)?).into_iter())
    }

    /// The tile that a point is inside. On a seam within the layer, that is the first of the tiles
    /// around it; on the layer's surface there is none.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_point(
        &self,
        point: impl Into<Vec2>,
        filter: TileFilter,
    ) -> Result<Option<TileRef>, Error> {
        let point = point.into();
        point.check().map_err(Error::argument("point"))?;
        Ok(self.filtered(filter).tile_at(point.into()))
    }

    /// Where a ray first meets the layer.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_ray(&self, ray: Ray, filter: TileFilter) -> Result<Option<TileHit>, Error> {
        ray.check().map_err(Error::argument("ray"))?;
        Ok(match self.cast_ray_quickly(ray, !filter.passable) {
            QuickCast::Miss => None,
            QuickCast::Hit(hit) if filter.solid || hit.tile.passable && filter.passable => {
                Some(hit)
            }
            _ => self.filtered(filter).cast_ray(ray),
        })
    }

    /// Each place where a ray goes into the layer, nearest first. Going from one solid tile to
    /// the next is no hit, nor is going on through passable tiles of one kind.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_ray_all(
        &self,
        ray: Ray,
        filter: TileFilter,
    ) -> Result<impl ExactSizeIterator<Item = TileHit> + use<>, Error> {
        ray.check().map_err(Error::argument("ray"))?;
        Ok(self.filtered(filter).cast_ray_all(ray).into_iter())
    }

    /// Where a shape that moves by `motion`, without turning, first meets the layer.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        motion: impl Into<Vec2>,
        filter: TileFilter,
    ) -> Result<Option<TileHit>, Error> {
        let (placed, motion) = (shape.at(pose)?, motion.into());
        motion.check().map_err(Error::argument("motion"))?;
        Ok(self.filtered(filter).cast_shape(placed, motion))
    }

    fn filtered(&self, filter: TileFilter) -> TileSearch<'_, impl Fn(TileRef) -> bool> {
        let accept =
            move |tile: TileRef| if tile.passable { filter.passable } else { filter.solid };
        TileSearch { layer: self, by_cell: filter.by_cell, accept }
    }

    /// The same queries for validated arguments, limited to the tiles that `accept` passes.
    pub(crate) fn search<F: Fn(TileRef) -> bool>(&self, accept: F) -> TileSearch<'_, F> {
        TileSearch { layer: self, by_cell: false, accept }
    }
}
