//! Running a query on one tile layer, and converting its results to the world's types.

use super::cast::Caster;
use super::filter::Filter;
use super::results::{Hit, Target};
use crate::bodies::WorldTileLayer;
use crate::geometry::{PlacedShape, Ray, Vec2};
use crate::ids::TileRef;
use crate::tiles::{QuickCast, TileHit};

impl WorldTileLayer {
    pub(super) fn accepted_by(&self, filter: &Filter<'_>) -> impl Fn(TileRef) -> bool {
        |tile| filter.accepts_tile(tile.in_layer(self.id))
    }

    fn target(&self, tile: TileRef) -> Target {
        Target::Tile(tile.in_layer(self.id))
    }

    #[inline]
    pub(super) fn hit(
        &self,
        TileHit { tile, t, point, normal, side, started_inside }: TileHit,
    ) -> Hit {
        Hit {
            target: self.target(tile),
            user_data: tile.user_data,
            t,
            point,
            normal,
            side,
            started_inside,
            part: 0,
        }
    }

    pub(crate) fn overlaps(&self, shape: PlacedShape, filter: &Filter<'_>) -> bool {
        self.tiles.search(self.accepted_by(filter)).overlaps(shape)
    }

    pub(super) fn tile_at(&self, point: Vec2, filter: &Filter<'_>) -> Option<TileRef> {
        let tile = self.tiles.search(self.accepted_by(filter)).tile_at(point.into());
        tile.map(|tile| tile.in_layer(self.id))
    }

    /// Visits the tiles that a shape overlaps, in order of cell. `spare` is an empty scratch list,
    /// and is left empty.
    pub(super) fn overlapping(
        &self,
        shape: PlacedShape,
        filter: &Filter<'_>,
        spare: &mut Vec<TileRef>,
        visit: impl FnMut(TileRef),
    ) {
        self.tiles.search(self.accepted_by(filter)).overlapping_into(shape, spare);
        spare.drain(..).map(|tile| tile.in_layer(self.id)).for_each(visit);
    }

    #[inline]
    pub(crate) fn first_hit(&self, caster: &Caster, filter: &Filter<'_>) -> Option<Hit> {
        let quick = match *caster {
            Caster::Ray(ray) => self.tiles.cast_ray_quickly(ray, filter.is_solid_only()),
            Caster::Shape(..) => QuickCast::InDoubt,
        };
        self.settle(quick, caster, filter)
    }

    /// The first hit, given what the bitmaps say.
    #[inline(always)]
    pub(super) fn settle(
        &self,
        quick: QuickCast,
        caster: &Caster,
        filter: &Filter<'_>,
    ) -> Option<Hit> {
        match quick {
            QuickCast::Miss => None,
            QuickCast::Hit(hit) if self.accepted_by(filter)(hit.tile) => Some(self.hit(hit)),
            _ => self.cast_exactly(caster, filter),
        }
    }

    #[inline(never)]
    fn cast_exactly(&self, caster: &Caster, filter: &Filter<'_>) -> Option<Hit> {
        let search = self.tiles.search(self.accepted_by(filter));
        let hit = match *caster {
            Caster::Ray(ray) => search.cast_ray(ray),
            Caster::Shape(shape, motion) => search.cast_shape(shape, motion),
        };
        hit.map(|hit| self.hit(hit))
    }

    pub(super) fn all_hits(&self, ray: Ray, filter: &Filter<'_>) -> impl Iterator<Item = Hit> {
        let hits = self.tiles.search(self.accepted_by(filter)).cast_ray_all(ray);
        hits.into_iter().map(|hit| self.hit(hit))
    }
}
