//! What is at a point, in a box or under a shape.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::{Matches, QueryFilter, Target};
use crate::error::Error;
use crate::geometry::basic_overlap::{self, Disc};
use crate::geometry::{Aabb, Kind, PlacedShape, Pose, Shape, Vec2};
use crate::ids::BodyHandle;
use crate::world::World;
use crate::world::set::BodySet;
use crate::world::sort::sort_by_upper_half;
use crate::world::tile_layers::HeldLayer;
use crate::world::tree::{BoxAmongCircles, ROW_BATCH, SETTLED};
use crate::world::view::BodyRef;

/// The box that a query looks in.
#[derive(Clone, Copy)]
enum Span {
    Around(Aabb),
    /// The box is the query's own shape.
    Exactly(Aabb),
}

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
        let holds = |body: BodyRef| body.placed().contains_unchecked(point);
        let tile = |held: &HeldLayer| held.tile_at(point, &filter);
        Ok(self.overlapping(Span::Around(Aabb::new(point, point)), &filter, holds, tile))
    }

    /// Everything that overlaps a box.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_box(&self, area: Aabb, filter: QueryFilter<'_>) -> Result<Matches<Target>, Error> {
        area.check().map_err(Error::argument("box"))?;
        let shape = Shape::aabb(area);
        let probe = PlacedShape::new(&shape, Pose::IDENTITY);
        let overlaps = |body: BodyRef| {
            if body.set.census.not_circles == 0 {
                let disc = Disc { center: body.position(), radius: body.set.radii[body.row] };
                return basic_overlap::box_and_disc(area, disc).is_some();
            }
            let bounds = body.bounds();
            let well_inside = (area.min.x < bounds.min.x)
                & (area.min.y < bounds.min.y)
                & (bounds.max.x < area.max.x)
                & (bounds.max.y < area.max.y);
            // A mask may have no solid pixel.
            (well_inside && !matches!(body.shape().0, Kind::Mask(_)))
                || probe.overlaps(body.placed())
        };
        Ok(self.overlapping(Span::Exactly(area), &filter, overlaps, |held| {
            held.overlapping(probe, &filter)
        }))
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
        let overlaps = |body: BodyRef| probe.overlaps(body.placed());
        Ok(self.overlapping(Span::Around(probe.bounds()), &filter, overlaps, |held| {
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
        self.visit_rows(Span::Around(area), filter, |set, rows| {
            let bodies = rows.iter().map(|&row| BodyRef { set, row: row as usize });
            bodies.filter(|&body| filter.accepts_body(body)).for_each(&mut visit);
        });
    }

    #[inline]
    fn visit_rows<'a>(
        &'a self,
        span: Span,
        filter: &QueryFilter<'_>,
        mut visit: impl FnMut(&'a BodySet, &[u32]),
    ) {
        for set in self.store.sets() {
            let Some(lookup) = set.lookup(self.detector.isa()) else { continue };
            let (isa, mask) = (self.detector.isa(), filter.layers());
            let visit = &mut |rows: &[u32]| {
                visit(set, rows);
                ControlFlow::Continue(())
            };
            let _ = match span {
                Span::Exactly(area) if set.census.not_circles == 0 => {
                    lookup.gather(isa, BoxAmongCircles::new(area), mask, visit)
                }
                Span::Exactly(area) | Span::Around(area) => lookup.gather(isa, area, mask, visit),
            };
        }
    }

    /// `overlaps` judges each body near `span`; `tiles` lists a layer's, in order.
    #[inline]
    fn overlapping<'a, I: IntoIterator<Item = Target>>(
        &'a self,
        span: Span,
        filter: &QueryFilter<'_>,
        overlaps: impl Fn(BodyRef) -> bool,
        tiles: impl Fn(&'a HeldLayer) -> I,
    ) -> Matches<Target> {
        let mut handles = SmallVec::<[u64; ROW_BATCH]>::new();
        self.visit_rows(span, filter, |set, rows| {
            let body = |row: u32| BodyRef { set, row: (row & !SETTLED) as usize };
            // Without a branch on each row, the cache misses of the bodies overlap.
            let (mut doubtful, mut doubts) = ([0; ROW_BATCH], 0);
            let (mut settled, mut count) = ([0; ROW_BATCH], 0);
            for &row in rows {
                set.handles.prefetch(body(row).row);
                (doubtful[doubts], settled[count]) = (row, row);
                let accepted = filter.accepts_body(body(row));
                doubts += usize::from(accepted & (row & SETTLED == 0));
                count += usize::from(accepted & (row & SETTLED != 0));
            }
            set.prefetch(&doubtful[..doubts]);
            let mut kept = [0; ROW_BATCH];
            for (kept, &row) in kept.iter_mut().zip(&settled[..count]) {
                *kept = body(row).handle().to_bits();
            }
            for &row in &doubtful[..doubts] {
                kept[count] = body(row).handle().to_bits();
                count += usize::from(overlaps(body(row)));
            }
            handles.extend_from_slice(&kept[..count]);
        });
        sort_by_upper_half(self.detector.isa(), &mut handles);
        let mut found = SmallVec::with_capacity(handles.len());
        found.extend(handles.iter().map(|&bits| Target::Body(BodyHandle::from_bits(bits))));
        for held in self.tiles.in_mask(filter.layers()) {
            found.extend(tiles(held));
        }
        Matches::new(found)
    }
}
