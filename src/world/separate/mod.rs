//! Pushing overlapping bodies apart.
//!
//! Each round finds every overlap first and then moves every body at once, so no body has the
//! advantage of going first.

mod walls;

use std::cmp::Ordering;

use self::walls::{Walls, takes_part};
use super::World;
use super::buffers::keep_headroom;
use super::frame::Found;
use super::paged::PagedVec;
use super::sort::PairSorter;
use super::store::{BodyId, Store};
use super::tile_layers::TileLayers;
use super::view::{BodyRef, FETCHED_TOGETHER};
use crate::error::Error;
use crate::geometry::{Precise, Rotation, Vec2};
use crate::profile::zone;
use crate::simd::Isa;

/// In degrees. Its multiples spread evenly around a circle, however many are taken.
const GOLDEN_ANGLE: f32 = 137.507_77;

/// How far [`World::separate`] got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The number of rounds that moved something.
    pub rounds: u32,
    /// The depth of the deepest overlap that is left: zero if none is.
    pub deepest: f32,
}

/// One body's share of getting out of another.
#[derive(Clone, Copy)]
struct Push {
    /// The other body's slot, which fixes the order of a sum whatever the strategy.
    from: u32,
    by_wall: bool,
    direction: Vec2,
    distance: f32,
    /// Whether the two are equals on one spot, so that only a tie gave the direction.
    stacked: bool,
}

/// The buffers for separating.
#[derive(Default)]
pub(super) struct Separator {
    pushes: Vec<Push>,
    /// The row of the body that each push is for, and the push's position.
    order: PairSorter,
    original: [PagedVec<f32>; 2],
}

impl World {
    /// Pushes overlapping bodies apart, in up to `max_rounds` rounds that each cost about as much
    /// as an update. A pair parts in a round or two; a packed crowd takes many to get close.
    ///
    /// Fixed bodies stay, the body of lower [priority](crate::Body::priority) gives way, and equals
    /// share the move. Sensors and bodies with open sides take no part. No body is pushed into the
    /// tiles that it meets, and no circle, box or capsule through a fixed body, however thin.
    /// Unless two bodies are alike in place, size, priority and user data, the result does not
    /// depend on the order of insertion beyond rounding.
    ///
    /// Contacts and events change only at the next update.
    ///
    /// # Errors
    /// As for [`update`](Self::update). Every body is then back where it was.
    pub fn separate(&mut self, max_rounds: u32) -> Result<Separation, Error> {
        zone!("separate");
        let [xs, ys] = &mut self.scratch.separator.original;
        xs.clone_from(&self.store.moving.xs);
        ys.clone_from(&self.store.moving.ys);
        self.run_rounds(max_rounds).inspect_err(|_| {
            let ([xs, ys], set) = (&self.scratch.separator.original, &mut self.store.moving);
            set.xs.clone_from(xs);
            set.ys.clone_from(ys);
            set.discard_index();
        })
    }

    fn run_rounds(&mut self, max_rounds: u32) -> Result<Separation, Error> {
        let super::Buffers { found, separator, .. } = &mut *self.scratch;
        let mut rounds = 0;
        loop {
            self.pipeline.detect(&self.store, &mut self.detector, found)?;
            let deepest = separator.list_pushes(&self.store, found);
            if rounds == max_rounds
                || !separator.apply(self.detector.isa(), &mut self.store, &self.tiles)
            {
                return Ok(Separation { rounds, deepest });
            }
            rounds += 1;
        }
    }
}

impl Separator {
    /// Returns the depth of the deepest overlap.
    fn list_pushes(&mut self, store: &Store, found: &Found) -> f32 {
        self.pushes.clear();
        self.order.clear();
        let circles = found.circles.iter().map(|c| ([c.a.0, c.b.0], c.normal, c.depth));
        let shapes = found.shapes.iter().map(|(ids, found)| (*ids, found.normal, found.depth));
        let mut deepest = 0.0f32;
        let mut coming = found.pairs().skip(FETCHED_TOGETHER);
        for (ids, normal, depth) in circles.chain(shapes) {
            coming.next().into_iter().flatten().for_each(|id| store.get(id).prefetch());
            let [a, b] = ids.map(|id: BodyId| store.get(id));
            if !takes_part(a) || !takes_part(b) {
                continue;
            }
            let (normal, depth) = impartial(a, b).unwrap_or((normal, depth));
            deepest = deepest.max(depth);
            let share_of_b = match (b.is_fixed(), b.priority()).cmp(&(a.is_fixed(), a.priority())) {
                Ordering::Less => 1.0,
                Ordering::Equal => 0.5,
                Ordering::Greater => 0.0,
            };
            let stacked = share_of_b == 0.5 && on_one_spot(a, b);
            for (body, other, direction, share) in
                [(a, b, -normal, 1.0 - share_of_b), (b, a, normal, share_of_b)]
            {
                if share > 0.0 {
                    self.order.push([body.row as u32, self.pushes.len() as u32]);
                    let from = other.handle().slot;
                    self.pushes.push(Push {
                        from,
                        by_wall: other.is_fixed(),
                        direction,
                        distance: depth * share,
                        stacked,
                    });
                }
            }
        }
        keep_headroom(&mut self.pushes);
        deepest
    }

    /// Returns whether anything moved.
    fn apply(&mut self, isa: Isa, store: &mut Store, tiles: &TileLayers) -> bool {
        let order = self.order.sorted_by(isa, |at| self.pushes[at as usize].from);
        let push = |&[_, at]: &[u32; 2]| self.pushes[at as usize];
        let mut moved = false;
        for of_one_body in order.chunk_by(|a, b| a[0] == b[0]) {
            let body = store.get(of_one_body[0][0]);
            let pushes = fanned_out(of_one_body.iter().map(push));
            let by_walls_alone = of_one_body.iter().all(|at| push(at).by_wall);
            let walls = Walls { isa, fixed: store.fixed(), tiles };
            let (row, position) = (body.row, walls.end_of(body, combined(pushes), by_walls_alone));
            moved |= position != body.position();
            store.moving.set_position(row, position);
        }
        moved
    }
}

/// Where two ways out are as good, the narrow phase favors its first body. If the bodies' own
/// traits put `b` first, this is the normal from `a` to `b` and the depth when asked that way.
fn impartial(a: BodyRef, b: BodyRef) -> Option<(Vec2, f32)> {
    let are_circles = a.shape().as_circle().and(b.shape().as_circle()).is_some();
    if a.is_fixed() || b.is_fixed() || (are_circles && a.position() != b.position()) {
        return None;
    }
    let traits = |body: BodyRef| {
        let (bounds, at) = (body.bounds(), body.position());
        let place = [bounds.min, bounds.max, at].map(<[f32; 2]>::from);
        (place, body.priority(), body.user_data(), body.handle())
    };
    let reversed = (traits(b) < traits(a)).then(|| b.placed().contact(a.placed()))??;
    Some((-reversed.normal, reversed.depth))
}

/// Shapes that are placed by their own coordinates share a position without sharing a spot.
fn on_one_spot(a: BodyRef, b: BodyRef) -> bool {
    let middle = |body: BodyRef| body.shape().turned_bounds(body.rotation()).center();
    a.position() == b.position() && middle(a) == middle(b)
}

/// Ties all fall along one axis, so a pile of three or more would spread into a line and never
/// leave it. Each body's pushes out of the pile are turned by an angle that follows from its rank.
fn fanned_out(pushes: impl Iterator<Item = Push> + Clone) -> impl Iterator<Item = Push> {
    let pile = pushes.clone().filter(|push| push.stacked);
    let turn = pile.clone().nth(1).map(|_| {
        let rank = pile.filter(|push| (push.direction.x, push.direction.y) > (0.0, 0.0)).count();
        Rotation::from_degrees(rank as f32 * GOLDEN_ANGLE)
    });
    pushes.map(move |push| match turn {
        Some(turn) if push.stacked => Push { direction: turn.apply(push.direction), ..push },
        _ => push,
    })
}

/// The sum of the pushes, scaled down by as much as they repeat each other: two floor boxes lift a
/// body once, while a floor and a wall both have their full effect.
fn combined(pushes: impl Iterator<Item = Push>) -> Precise {
    let (mut sum, mut squares) = (Precise::ZERO, 0.0);
    for push in pushes {
        let push = Precise::from(push.direction) * f64::from(push.distance);
        (sum, squares) = (sum + push, squares + push.dot(push));
    }
    if sum.dot(sum) > squares { sum * (squares / sum.dot(sum)) } else { sum }
}
