//! Overlap queries: the bodies and tiles at a point, in a box or under a shape.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::filter::Filter;
use super::queries::Queries;
use super::results::{Matches, Target};
use crate::bodies::{BodyRef, BodySet, grown};
use crate::broad::rank_sort::sort_by_upper_half;
use crate::bvh::{BoxAmongCircles, ROW_BATCH, SETTLED};
use crate::error::Error;
use crate::geometry::basic_overlap::{self, Disc};
use crate::geometry::{Aabb, PlacedShape, Pose, Shape, ShapeKind, Vec2};
use crate::ids::{BodyHandle, TileRef};

/// The [bits](BodyHandle::to_bits) of some handles.
pub(super) type HandleBits = SmallVec<[u64; ROW_BATCH]>;

/// The validated region of an overlap query.
#[derive(Clone, Copy)]
pub(super) enum QueryArea<'a> {
    Point(Vec2),
    Box(Aabb),
    Circle(Disc),
    Shape(PlacedShape<'a>),
}

impl QueryArea<'_> {
    #[inline(always)]
    pub fn bounds(self) -> Aabb {
        match self {
            Self::Point(point) => Aabb::new(point, point),
            Self::Box(edges) => edges,
            Self::Circle(Disc { center, radius }) => grown(Aabb::new(center, center), radius),
            Self::Shape(shape) => shape.bounds(),
        }
    }

    #[inline(always)]
    fn with_placed<T>(self, test: impl FnOnce(PlacedShape) -> T) -> T {
        let (shape, position) = match self {
            Self::Point(point) => (Shape::point(), point),
            Self::Box(edges) => (Shape::aabb(edges), Vec2::ZERO),
            Self::Circle(Disc { center, radius }) => (Shape::circle(radius), center),
            Self::Shape(shape) => return test(shape),
        };
        test(PlacedShape::new(&shape, position.into()))
    }

    /// The exact test.
    #[inline(always)]
    pub fn overlaps(self, body: BodyRef) -> bool {
        match self {
            Self::Point(point) => body.with_placed(|placed| placed.contains_unchecked(point)),
            Self::Box(edges) if body.set.counts.not_circles == 0 => {
                let disc = Disc { center: body.position(), radius: body.set.radii[body.row] };
                basic_overlap::box_and_disc(edges, disc).is_some()
            }
            // A body whose bounds lie inside the box must overlap it, unless it is a pixel mask,
            // which may have no solid pixel.
            Self::Box(edges)
                if surrounds(edges, body.bounds())
                    && !matches!(body.shape().0, ShapeKind::Mask(_)) =>
            {
                true
            }
            _ => self.with_placed(|probe| body.with_placed(|placed| probe.overlaps(placed))),
        }
    }
}

#[inline]
fn surrounds(outer: Aabb, inner: Aabb) -> bool {
    (outer.min.x < inner.min.x)
        & (outer.min.y < inner.min.y)
        & (inner.max.x < outer.max.x)
        & (inner.max.y < outer.max.y)
}

impl<'a> Queries<'a> {
    pub fn query_point(&self, point: Vec2, filter: &Filter<'_>) -> Result<Matches<Target>, Error> {
        point.check().map_err(Error::argument("point"))?;
        Ok(self.overlapping(QueryArea::Point(point), filter))
    }

    pub fn query_box(&self, area: Aabb, filter: &Filter<'_>) -> Result<Matches<Target>, Error> {
        area.check().map_err(Error::argument("box"))?;
        Ok(self.overlapping(QueryArea::Box(area), filter))
    }

    pub fn query_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        filter: &Filter<'_>,
    ) -> Result<Matches<Target>, Error> {
        Ok(self.overlapping(QueryArea::Shape(shape.at(pose)?), filter))
    }

    pub fn fits(&self, shape: &Shape, pose: Pose, filter: &Filter<'_>) -> Result<bool, Error> {
        let (probe, filter) = (shape.at(pose)?, filter.solid_only());
        let mut clear = true;
        self.visit_near(probe.bounds(), &filter, |body| {
            clear = clear && !probe.overlaps(body.placed());
        });
        let mut layers = self.tiles.near(self.isa, probe.bounds(), filter.layers());
        Ok(clear && !layers.any(|layer| layer.overlaps(probe, &filter)))
    }

    /// Visits, in no stated order, each body that the filter accepts whose bounds overlap or touch
    /// `area`. It allocates nothing once the index is built.
    #[inline]
    pub fn visit_near(&self, area: Aabb, filter: &Filter<'_>, mut visit: impl FnMut(BodyRef<'a>)) {
        self.visit_rows(area, false, filter, |set, rows| {
            let bodies = rows.iter().map(|&row| BodyRef { set, row: row as usize });
            bodies.filter(|&body| filter.accepts_body(body)).for_each(&mut visit);
        });
    }

    /// Visits the rows of the bodies whose bounds reach `area`, in batches. If `area` is the
    /// query's exact shape (`is_own_shape`), rows that are certain to overlap it may be marked
    /// [`SETTLED`].
    #[inline]
    fn visit_rows(
        &self,
        area: Aabb,
        is_own_shape: bool,
        filter: &Filter<'_>,
        mut visit: impl FnMut(&'a BodySet, &[u32]),
    ) {
        for set in self.store.sets() {
            let Some(lookup) = set.lookup(self.isa, filter.layers()) else { continue };
            let (isa, mask) = (self.isa, filter.layers());
            let visit = &mut |rows: &[u32]| {
                visit(set, rows);
                ControlFlow::Continue(())
            };
            let _ = if is_own_shape && set.counts.not_circles == 0 {
                lookup.gather(isa, BoxAmongCircles::new(area), mask, visit)
            } else {
                lookup.gather(isa, area, mask, visit)
            };
        }
    }

    #[inline]
    fn overlapping(&self, area: QueryArea, filter: &Filter<'_>) -> Matches<Target> {
        let mut handles = HandleBits::new();
        self.bodies_in(area, filter, &mut handles);
        let mut found = SmallVec::with_capacity(handles.len());
        found.extend(handles.iter().map(|&bits| Target::Body(BodyHandle::from_bits(bits))));
        if !self.tiles.held.is_empty() {
            self.visit_tiles_in(area, filter, &mut Vec::new(), |tile| {
                found.push(Target::Tile(tile))
            });
        }
        Matches::new(found)
    }

    /// Visits the tiles that overlap an area, in order. `spare` is an empty list to work in.
    pub(super) fn visit_tiles_in(
        &self,
        area: QueryArea,
        filter: &Filter<'_>,
        spare: &mut Vec<TileRef>,
        mut visit: impl FnMut(TileRef),
    ) {
        for layer in self.tiles.near(self.isa, area.bounds(), filter.layers()) {
            match area {
                QueryArea::Point(point) => {
                    layer.tile_at(point, filter).into_iter().for_each(&mut visit)
                }
                _ => area.with_placed(|shape| layer.overlapping(shape, filter, spare, &mut visit)),
            }
        }
    }

    /// Replaces a list with the bodies that overlap an area, in order.
    pub(super) fn bodies_in(&self, area: QueryArea, filter: &Filter<'_>, handles: &mut HandleBits) {
        handles.clear();
        self.visit_rows(area.bounds(), matches!(area, QueryArea::Box(_)), filter, |set, rows| {
            let body = |row: u32| BodyRef { set, row: (row & !SETTLED) as usize };
            // Partition the rows without branching, so that the bodies' cache misses overlap.
            let (mut untested, mut untested_count) = ([0; ROW_BATCH], 0);
            let (mut settled, mut count) = ([0; ROW_BATCH], 0);
            for &row in rows {
                set.handles.prefetch(body(row).row);
                (untested[untested_count], settled[count]) = (row, row);
                let accepted = filter.accepts_body(body(row));
                untested_count += usize::from(accepted & (row & SETTLED == 0));
                count += usize::from(accepted & (row & SETTLED != 0));
            }
            set.prefetch(&untested[..untested_count]);
            let mut kept = [0; ROW_BATCH];
            for (kept, &row) in kept.iter_mut().zip(&settled[..count]) {
                *kept = body(row).handle().to_bits();
            }
            for &row in &untested[..untested_count] {
                kept[count] = body(row).handle().to_bits();
                count += usize::from(area.overlaps(body(row)));
            }
            handles.extend_from_slice(&kept[..count]);
        });
        sort_by_upper_half(self.isa, handles);
    }
}
