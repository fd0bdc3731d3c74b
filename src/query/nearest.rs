//! k-nearest-neighbor (kNN) search for the bodies nearest to a point.
//!
//! The general method is a branch-and-bound traversal of the BVH, nearest child first. For a small
//! k, a range query with an estimated radius is tried first, because it has far fewer branches:
//! among 100,000 circles, that is 1.2 times as fast for one neighbor, and 2.7 times for eight.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::filter::Filter;
use super::queries::Queries;
use super::results::{INLINE_MATCHES, Matches, NearBody};
use crate::bodies::{BodyRef, BodySet, Lookup};
use crate::broad::rank_sort::sort_by_upper_half;
use crate::bvh::{Ball, Bvh, PointProbe, ROW_BATCH};
use crate::error::Error;
use crate::geometry::basic_overlap::Disc;
use crate::geometry::{Fault, MAX_COORDINATE, PlacedShape, ShapeKind, Vec2};
use crate::simd::Isa;

/// Up to this `count`, the results are kept in order by insertion sort. Above it they are
/// collected, and sorted and truncated from time to time.
const MOST_KEPT_IN_ORDER: usize = 64;
/// The largest `count` for which a search radius is estimated. The leaves around a point seldom
/// hold more bodies than this.
const MOST_GUESSED: usize = 20;
/// No body is this far from a valid point, except a mask with no solid pixel.
const UNLIMITED_DISTANCE: f32 = 16.0 * MAX_COORDINATE;

impl Queries<'_> {
    pub fn nearest_within(
        &self,
        point: Vec2,
        count: usize,
        max_distance: f32,
        filter: &Filter<'_>,
    ) -> Result<Matches<NearBody>, Error> {
        point.check().map_err(Error::argument("point"))?;
        let mut best = KNearest::default();
        best.restart(point, NearestLimits::new(count, max_distance)?);
        best.search(self, filter);
        best.finish();
        Ok(Matches::new(best.kept))
    }
}

/// How many bodies a search is for, and how far it looks.
#[derive(Clone, Copy)]
pub(crate) struct NearestLimits {
    pub count: usize,
    /// Always finite: it is clamped to [`UNLIMITED_DISTANCE`].
    pub max_distance: f32,
}

impl NearestLimits {
    #[inline]
    pub fn new(count: usize, max_distance: f32) -> Result<Self, Error> {
        if max_distance >= 0.0 {
            return Ok(Self { count, max_distance: max_distance.min(UNLIMITED_DISTANCE) });
        }
        let fault = Fault::OutOfRange { name: "the distance", must_be: "zero or more" };
        Err(Error::argument("max_distance")(fault))
    }
}

/// The distance from a point to a body, and the body's point at that distance.
#[inline(always)]
fn closest(body: BodyRef, point: Vec2) -> (f32, Vec2) {
    let radius = body.set.radii[body.row];
    if radius > 0.0 {
        return closest_on_circle(Disc { center: body.position(), radius }, point);
    }
    let (distance, on_surface) = closest_on_shape(body, point);
    (distance, if distance > 0.0 { on_surface } else { point })
}

/// As [`closest`], for a circle. The distance is bit-identical to that of the general test, and a
/// loop of these calls vectorizes.
#[inline(always)]
pub(super) fn closest_on_circle(Disc { center, radius }: Disc, point: Vec2) -> (f32, Vec2) {
    let dx = f64::from(point.x) - f64::from(center.x);
    let dy = f64::from(point.y) - f64::from(center.y);
    let distance = ((dx * dx + dy * dy).sqrt() - f64::from(radius)) as f32;
    let on_surface = center + (point - center) * (radius / (radius + distance));
    let outside_or = |outside: f32, inside: f32| if distance > 0.0 { outside } else { inside };
    let closest = Vec2::new(outside_or(on_surface.x, point.x), outside_or(on_surface.y, point.y));
    (outside_or(distance, 0.0), closest)
}

fn closest_on_shape(body: BodyRef, point: Vec2) -> (f32, Vec2) {
    let fills_bounds = body.shape().as_circle().is_some()
        || matches!(body.shape().0, ShapeKind::Box(_)) && body.rotation().keeps_axes();
    if !fills_bounds {
        let gap = body.placed().distance(PlacedShape::point(point.into()));
        return (gap.distance, gap.point_a);
    }
    // Unlike f32::min, a comparison picks the same signed zero on every platform.
    let clamp = |v: f32, min: f32, max: f32| match (v < min, v > max) {
        (true, _) => min,
        (_, true) => max,
        _ => v,
    };
    let (min, max) = (body.bounds().min, body.bounds().max);
    let on_surface = Vec2::new(clamp(point.x, min.x, max.x), clamp(point.y, min.y, max.y));
    (body.placed().distance_to_point(point), on_surface)
}

/// A sort key: by distance, then by handle. Non-negative floats order as their bits do.
#[inline]
fn rank(near: &NearBody) -> u64 {
    u64::from(near.distance.to_bits()) << 32 | u64::from(near.body.slot)
}

/// The state of one kNN search: the nearest bodies found so far.
#[derive(Default)]
pub(super) struct KNearest {
    point: Vec2,
    kept: SmallVec<[NearBody; INLINE_MATCHES]>,
    count: usize,
    farthest: f32,
}

impl KNearest {
    #[inline]
    pub fn restart(&mut self, point: Vec2, wanted: NearestLimits) {
        self.kept.clear();
        (self.point, self.count, self.farthest) = (point, wanted.count, wanted.max_distance);
    }

    #[inline]
    pub fn point(&self) -> Vec2 {
        self.point
    }

    /// No body farther than this can be among the nearest.
    #[inline]
    pub fn farthest(&self) -> f32 {
        self.farthest
    }

    /// [`Self::farthest`] as a limit for BVH traversal, which compares squared distances.
    #[inline]
    pub fn limit(&self) -> f32 {
        self.farthest * self.farthest + f32::MIN_POSITIVE
    }

    /// Considers every body of a world that may be among the nearest.
    pub fn search(&mut self, queries: &Queries<'_>, filter: &Filter<'_>) {
        if self.count == 0 {
            return;
        }
        for set in queries.store.sets() {
            self.search_set(queries.isa, set, filter);
        }
    }

    #[inline]
    pub fn search_set(&mut self, isa: Isa, set: &BodySet, filter: &Filter<'_>) {
        let Some(lookup) = set.lookup(isa, filter.layers()) else { return };
        if let Lookup::Tree(tree) = lookup
            && self.offer_from_guess(isa, (set, tree), filter).is_some()
        {
            return;
        }
        lookup.visit_ranked(
            isa,
            PointProbe(self.point),
            filter.layers(),
            self.limit(),
            &mut |row| {
                self.consider(BodyRef { set, row: row as usize }, filter);
                self.limit()
            },
        );
    }

    /// Filters, measures and offers a body. It must be in the layer mask, and must not have been
    /// considered before.
    #[inline(always)]
    pub fn consider(&mut self, body: BodyRef, filter: &Filter<'_>) {
        if filter.accepts_body(body) {
            self.offer(body, closest(body, self.point));
        }
    }

    /// The answers, in order.
    #[inline]
    pub fn finish(&mut self) -> &[NearBody] {
        self.trim();
        &self.kept
    }

    /// Takes a body that the filter accepts, with what [`closest`] gives for it.
    #[inline(always)]
    pub fn offer(&mut self, body: BodyRef, (distance, point): (f32, Vec2)) {
        if distance <= self.farthest {
            self.keep(NearBody {
                body: body.handle(),
                user_data: body.user_data(),
                distance,
                point,
            });
        }
    }

    /// As [`Self::offer`], for a body that is no farther than [`Self::farthest`].
    #[inline(always)]
    pub fn keep(&mut self, near: NearBody) {
        // Bodies mostly arrive nearest first, so most can simply be appended.
        let len = self.kept.len();
        if len < self.count && self.kept.last().is_none_or(|last| rank(last) < rank(&near)) {
            self.kept.push(near);
            if len + 1 == self.count && self.count <= MOST_KEPT_IN_ORDER {
                self.farthest = near.distance;
            }
        } else {
            self.insert(near);
        }
    }

    fn insert(&mut self, near: NearBody) {
        if self.count > MOST_KEPT_IN_ORDER {
            self.kept.push(near);
            if self.kept.len() / 2 >= self.count {
                self.trim();
            }
            return;
        }
        if self.kept.len() < self.count {
            self.kept.push(near);
        } else if rank(&near) > rank(&self.kept[self.count - 1]) {
            return;
        }
        let kept = &mut self.kept[..];
        let mut at = kept.len() - 1;
        while at > 0 && rank(&kept[at - 1]) > rank(&near) {
            kept[at] = kept[at - 1];
            at -= 1;
        }
        kept[at] = near;
        self.note_farthest();
    }

    /// Tries a range query with an estimated radius. Returns `None`, having offered nothing, if
    /// that cannot find the set's nearest bodies. Measuring a few extra bodies costs far less than
    /// the branches of a nearest-first traversal.
    #[inline]
    fn offer_from_guess(
        &mut self,
        isa: Isa,
        (set, tree): (&BodySet, &Bvh),
        filter: &Filter<'_>,
    ) -> Option<()> {
        let (point, mask) = (self.point, filter.layers());
        let guessed = (self.count <= MOST_GUESSED)
            .then(|| tree.guess_ball(isa, point, self.count, mask))??;
        let ball = Ball { radius_squared: guessed.radius_squared.min(self.limit()), ..guessed };
        let (mut rows, mut seen) = ([0; ROW_BATCH], 0);
        let gathered = tree.gather(isa, ball, mask, &mut |batch| {
            let Some(room) = rows.get_mut(seen..seen + batch.len()) else {
                return ControlFlow::Break(());
            };
            batch.iter().for_each(|&row| set.prefetch_with_user_data(row));
            room.copy_from_slice(batch);
            seen += batch.len();
            ControlFlow::Continue(())
        });
        gathered.continue_value()?;
        let body = |at: usize| BodyRef { set, row: rows[at] as usize };
        let (mut ranks, mut count) = ([0; ROW_BATCH], 0);
        let mut points = SmallVec::<[Vec2; ROW_BATCH]>::new();
        for at in 0..seen {
            let (distance, on_body) = closest(body(at), point);
            points.push(on_body);
            ranks[count] = u64::from(distance.to_bits()) << 32 | at as u64;
            let is_in_ball = distance * distance + f32::MIN_POSITIVE <= ball.radius_squared;
            count += usize::from(is_in_ball & filter.accepts_body(body(at)));
        }
        if count < self.count && ball.radius_squared < self.limit() {
            return None;
        }
        sort_by_upper_half(isa, &mut ranks[..count]);
        for &rank in &ranks[..count] {
            let (distance, at) = (f32::from_bits((rank >> 32) as u32), rank as u32 as usize);
            // Those that tie with the last are offered too, since handles settle ties.
            if distance > self.farthest {
                break;
            }
            self.offer(body(at), (distance, points[at]));
        }
        Some(())
    }

    #[inline]
    fn trim(&mut self) {
        if self.count > MOST_KEPT_IN_ORDER {
            self.kept.sort_unstable_by_key(rank);
            self.kept.truncate(self.count);
            self.note_farthest();
        }
    }

    #[inline]
    fn note_farthest(&mut self) {
        if let Some(last) = self.kept.get(self.count - 1) {
            self.farthest = last.distance;
        }
    }
}
