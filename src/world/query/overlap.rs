//! What is at a point, in a box or under a shape.

use smallvec::SmallVec;

use super::{Matches, QueryFilter, Target};
use crate::error::Error;
use crate::geometry::basic_overlap::{self, Disc};
use crate::geometry::{Aabb, Kind, PlacedShape, Pose, Shape, Vec2};
use crate::ids::BodyHandle;
use crate::world::World;
use crate::world::tile_layers::HeldLayer;
use crate::world::view::BodyRef;

/// Handles that are sorted without allocating.
const INLINE_HANDLES: usize = 64;

/// Queries for overlap. Touching is not overlapping. Answers list bodies in order of handle, then
/// tiles in order of layer and cell. A value that breaks the rules of geometry gives
/// [`Error::InvalidArgument`].
impl World {
    /// The bodies that a point is strictly inside, and the tile of each layer that it is in.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_point(
        &self,
        point: impl Into<Vec2>,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<Target>, Error> {
        let point = point.into();
        point.check().map_err(Error::argument("point"))?;
        let holds = |body: BodyRef, _| body.placed().contains_unchecked(point);
        let tile = |held: &HeldLayer| held.tile_at(point, &filter);
        Ok(self.overlapping(Aabb::new(point, point), &filter, holds, tile))
    }

    /// Everything that overlaps a box.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_box(&self, area: Aabb, filter: QueryFilter<'_>) -> Result<Matches<Target>, Error> {
        area.check().map_err(Error::argument("box"))?;
        let shape = Shape::aabb(area);
        let probe = PlacedShape::new(&shape, Pose::IDENTITY);
        let overlaps = |body: BodyRef, bounds: Aabb| {
            let well_inside = (area.min.x < bounds.min.x)
                & (area.min.y < bounds.min.y)
                & (bounds.max.x < area.max.x)
                & (bounds.max.y < area.max.y);
            if body.set.census.not_circles == 0 {
                let disc = || Disc { center: body.position(), radius: body.set.radii[body.row] };
                return well_inside || basic_overlap::box_and_disc(area, disc()).is_some();
            }
            // A mask may have no solid pixel.
            (well_inside && !matches!(body.shape().0, Kind::Mask(_)))
                || probe.overlaps(body.placed())
        };
        Ok(self.overlapping(area, &filter, overlaps, |held| held.overlapping(probe, &filter)))
    }

    /// Everything that a shape would overlap at a pose or a position.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_shape(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<Target>, Error> {
        let probe = shape.at(pose)?;
        let overlaps = |body: BodyRef, _| probe.overlaps(body.placed());
        Ok(self.overlapping(probe.bounds(), &filter, overlaps, |held| {
            held.overlapping(probe, &filter)
        }))
    }

    /// Whether a shape would be clear of everything solid at a pose or a position. Sensors and
    /// passable tiles are never in the way.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn fits(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: QueryFilter<'_>,
    ) -> Result<bool, Error> {
        let (probe, filter) = (shape.at(pose)?, filter.solid_only());
        let mut clear = true;
        self.visit_near(probe.bounds(), &filter, |body| {
            clear = clear && !probe.overlaps(body.placed());
        });
        let mut layers = self.tiles.in_mask(filter.layers());
        Ok(clear && !layers.any(|held| held.overlaps(probe, &filter)))
    }

    /// Visits, in no stated order, each body that the filter accepts whose bounds overlap or touch
    /// `area`. It allocates nothing once the index is built.
    #[inline]
    pub(crate) fn visit_near<'a>(
        &'a self,
        area: Aabb,
        filter: &QueryFilter<'_>,
        mut visit: impl FnMut(BodyRef<'a>),
    ) {
        self.visit_bounds(area, filter, |body, _| visit(body));
    }

    #[inline]
    fn visit_bounds<'a>(
        &'a self,
        area: Aabb,
        filter: &QueryFilter<'_>,
        mut visit: impl FnMut(BodyRef<'a>, Aabb),
    ) {
        for set in self.store.sets() {
            let Some(tree) = set.tree(self.detector.isa()) else { continue };
            tree.visit_area(self.detector.isa(), area, filter.layers(), &mut |row, bounds| {
                let body = BodyRef { set, row: row as usize };
                if filter.accepts_body(body) {
                    visit(body, bounds);
                }
            });
        }
    }

    /// `overlaps` judges each body near `area`, given its bounds; `tiles` lists a layer's, in order.
    #[inline]
    fn overlapping<'a, I: IntoIterator<Item = Target>>(
        &'a self,
        area: Aabb,
        filter: &QueryFilter<'_>,
        overlaps: impl Fn(BodyRef, Aabb) -> bool,
        tiles: impl Fn(&'a HeldLayer) -> I,
    ) -> Matches<Target> {
        let mut handles = SmallVec::<[u64; INLINE_HANDLES]>::new();
        self.visit_bounds(area, filter, |body, bounds| {
            if overlaps(body, bounds) {
                handles.push(body.handle().to_bits());
            }
        });
        handles.sort_unstable();
        let mut found = SmallVec::new();
        found.extend(handles.iter().map(|&bits| Target::Body(BodyHandle::from_bits(bits))));
        for held in self.tiles.in_mask(filter.layers()) {
            found.extend(tiles(held));
        }
        Matches::new(found)
    }
}
