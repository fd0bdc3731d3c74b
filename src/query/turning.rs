//! Shape casts with rotation.
//!
//! The BVH is searched with a swept box that encloses the shape throughout its turn, and each
//! candidate then gets an exact time-of-impact test.

use smallvec::SmallVec;

use super::cast::{Caster, keep_earlier};
use super::filter::Filter;
use super::queries::Queries;
use super::results::{Hit, Matches};
use crate::bodies::WorldTileLayer;
use crate::bvh::SweptBox;
use crate::error::Error;
use crate::geometry::{DAabb, DVec2, PlacedShape, Pose, RigidMotion, Shape};
use crate::sort::ShortSort;

impl Queries<'_> {
    pub fn cast_turning(
        &self,
        shape: &Shape,
        from: Pose,
        to: Pose,
        filter: &Filter<'_>,
    ) -> Result<Option<Hit>, Error> {
        let (start, travel) = checked(shape, from, to)?;
        if travel.angle == 0.0 {
            return Ok(self.first_hit(Caster::Shape(start, travel.motion.rounded()), filter));
        }
        let mut first = None;
        self.visit_turning_hits(start, travel, filter, &mut |hit| keep_earlier(&mut first, hit));
        Ok(first)
    }

    pub fn cast_turning_all(
        &self,
        shape: &Shape,
        from: Pose,
        to: Pose,
        filter: &Filter<'_>,
    ) -> Result<Matches<Hit>, Error> {
        let ((start, travel), mut hits) = (checked(shape, from, to)?, SmallVec::new());
        self.visit_turning_hits(start, travel, filter, &mut |hit| {
            hits.push(hit);
            1.0
        });
        hits.sort_short_by(Hit::cast_order);
        Ok(Matches::new(hits))
    }

    /// `visit` returns the latest time that is still of interest.
    fn visit_turning_hits(
        &self,
        start: PlacedShape,
        travel: RigidMotion,
        filter: &Filter<'_>,
        visit: &mut dyn FnMut(Hit) -> f32,
    ) {
        let local_bounds = DAabb::from(start.reach_while_turning(travel.angle));
        let rounding = (travel.motion - travel.motion.rounded().into()).extent();
        let path = SweptBox::new(
            local_bounds.grown(rounding).moved(start.position).enclosing(),
            travel.motion.rounded(),
        );
        let mut limit = self.visit_ranked(&self.store.sets(), path, filter, 1.0, |body| {
            let hit = start.cast_turning(
                travel,
                body.placed(),
                RigidMotion::default(),
                body.solid_sides(),
            )?;
            Some(visit(Hit::on_body(body, hit)))
        });
        self.tiles.visit_along(
            self.isa,
            || path,
            filter.layers(),
            limit,
            |layer| {
                layer.tiles.search(layer.accepted_by(filter)).visit_turning_hits(
                    start,
                    travel,
                    |hit| {
                        limit = visit(layer.hit(hit));
                        limit
                    },
                );
                limit
            },
        );
    }
}

impl WorldTileLayer {
    pub(crate) fn first_turning_hit(
        &self,
        start: PlacedShape,
        travel: RigidMotion,
        filter: &Filter<'_>,
    ) -> Option<Hit> {
        let search = self.tiles.search(self.accepted_by(filter));
        if travel.angle == 0.0 {
            return search.cast_shape(start, travel.motion).map(|hit| self.hit(hit));
        }
        let mut first = None;
        search.visit_turning_hits(start, travel, |hit| keep_earlier(&mut first, self.hit(hit)));
        first
    }
}

fn checked(shape: &Shape, from: Pose, to: Pose) -> Result<(PlacedShape<'_>, RigidMotion), Error> {
    from.check().map_err(Error::argument("from"))?;
    to.check().map_err(Error::argument("to"))?;
    let motion = DVec2::from(to.position) - from.position.into();
    Ok((shape.at(from)?, RigidMotion { motion, angle: from.rotation.angle_to(to.rotation) }))
}
