//! How the bodies of a crowd (agents) respond to each other.
//!
//! Pushing alone cannot hold back a crowd that keeps pressing inward, because a round carries a push
//! across only one body. So an agent slows for those ahead of it, and pressure never builds up. Its
//! pace returns only slowly, which keeps a packed crowd from shimmering. It lets those that are
//! moving on come much closer, so that a door draws a crowd through, up to a limit on its
//! overlaps in all. And it steps around those that
//! stand or come at it, on the side where it already is, or else always on the same hand.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::flock::BLOCK;
use super::neighbors::Neighbors;
use crate::broad::Gather;
use crate::error::Error;
use crate::geometry::real::Real;
use crate::geometry::{Fault, Vec2};
use crate::simd::{LANES, bits, load, load_rows, store};

// Lengths here are in inner radii. The constants were chosen on circles that press toward a point,
// cross each other and go through doors, for the least overlap and shimmer that let them flow.

/// The longest step. Two agents that meet head-on then stop well short of each other's centers.
pub(super) const LONGEST_STEP: f32 = 0.4;
/// A displacement is cut into at most this many steps. Longer ones are cast.
pub(super) const MOST_STEPS: f32 = 32.0;
/// The farthest that pushes move an agent in a step.
pub(super) const LONGEST_PUSH: f32 = 0.75;
/// The share of an overlap that the two agents undo in a step. Undoing all of it makes them shimmer.
const EASE: f32 = 0.6;
/// Pushes are scaled down if their shares add up to more than this, or they would overshoot.
const MOST_STIFFNESS: f32 = 1.8;
/// How much deeper an overlap must be to stop an agent, if the one ahead keeps pace with it. That falls
/// with the fourth power of the other's pace. More lets more through a door.
const FLOW_DEPTH: f32 = 250.0;
/// A flowing crowd that converges would be compressed without end, so an agent also brakes once its
/// overlaps with all its neighbors add up to this. Among circles, that is about 1.3 times a perfect packing.
const MOST_CRUSH: f32 = 2.4;
/// The share of its speed that it loses for each radius more.
const CRUSH_BRAKING: f32 = 0.8;
/// An agent brakes at once, and regains this share of the pace that it has room for in a step. A
/// quicker rise makes a packed crowd shimmer.
const SPEEDING_UP: f32 = 0.09;
/// A blocked agent still leans on those ahead by this share of its speed, which closes gaps.
const LEAST_PACE: f32 = 0.005;
/// The share of its speed at which a blocked agent steps aside.
pub(super) const SIDESTEP: f32 = 0.6;
/// A sidestep fades between these two depths of an agent's deepest overlap, down to a share of itself.
/// Otherwise it would drive the agents in the middle of a pack into each other.
const WEDGED: [f32; 2] = [0.26, 0.66];
const LEAST_SIDESTEP: f32 = 0.1;
/// The sine of the angle within which an obstacle counts as dead ahead.
const DEAD_AHEAD: f32 = 0.05;
/// An agent feels one of lower priority once it is this deep in it, if that has room to give way.
const CORNERED_DEPTH: f32 = 0.6;
/// The share of a push that an agent takes from one of lower priority that moves along with it. Otherwise one
/// that is caught between two such would never get room.
const LEAST_YIELD: f32 = 0.05;
/// Shallower overlaps are ignored as rounding error, so that they do not slow a formation.
const LEAST_DEPTH: f32 = 1.0 / 1024.0;

/// The overlap that stops an agent, as a share of its radius.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Softness(f32);

impl Softness {
    pub const DEFAULT: Self = Self(1.0 / 6.0);

    pub fn new(share: f32) -> Result<Self, Error> {
        let fault = Fault::OutOfRange { name: "the softness", must_be: "from 0.01 to 1" };
        (0.01..=1.0)
            .contains(&share)
            .then_some(Self(share))
            .ok_or(Error::argument("softness")(fault))
    }

    pub fn get(self) -> f32 {
        self.0
    }
}

/// An agent's displacement along x and y, one over its length or else zero, and its pace.
pub(super) type Intent = [f32; 4];

#[inline(always)]
pub(super) fn intent(by: Vec2, pace: f32) -> Intent {
    let length = by.dot(by).sqrt();
    [by.x, by.y, if length > 1e-18 { length.recip() } else { 0.0 }, pace]
}

/// The share of its displacement that an agent covers in a step: one over a power of two, so that the
/// steps of all agents line up.
#[inline(always)]
pub(super) fn step_share(intent: Intent, inner_radius: f32) -> f32 {
    let speed = (intent[0] * intent[0] + intent[1] * intent[1]) * intent[2];
    let steps = (speed / (inner_radius * LONGEST_STEP)).most(1.0).least(MOST_STEPS);
    // Round the exponent up, and negate it.
    const MANTISSA: u32 = (1 << (f32::MANTISSA_DIGITS - 1)) - 1;
    f32::from_bits(2 * 1f32.to_bits() - ((steps.to_bits() + MANTISSA) & !MANTISSA))
}

/// Which way an agent steps around an obstacle: along the normal's perpendicular, or against it.
#[inline]
pub(super) fn sidestep_sign(from_obstacle: Vec2, closing: Vec2) -> f32 {
    let size = |Vec2 { x, y }: Vec2| x.abs() + y.abs();
    if from_obstacle.cross(closing) + DEAD_AHEAD * size(from_obstacle) * size(closing) >= 0.0 {
        1.0
    } else {
        -1.0
    }
}

/// The columns of a round that steering reads, by slot.
#[derive(Clone, Copy)]
pub(super) struct Steering<'a> {
    pub softness: Softness,
    pub discs: &'a [[f32; 4]],
    pub intents: &'a [Intent],
}

/// The agents of a block, as columns.
pub(super) struct Agents {
    /// The slot of the first.
    pub first: usize,
    pub step_shares: [f32; BLOCK],
    /// What their neighbors add up to: pushes and sidesteps along x and y, how far they block the agent,
    /// and the sum of the shares of their pushes. The pushes become the whole move.
    pub moves: [[f32; BLOCK]; 2],
    sidesteps: [[f32; BLOCK]; 2],
    blocked: [f32; BLOCK],
    stiffness: [f32; BLOCK],
    deepest: [f32; BLOCK],
    /// The sum of its overlaps, each over the mean of the two radii, but for those of higher priority.
    crush: [f32; BLOCK],
    pub paces: [f32; BLOCK],
    /// A bit for each agent.
    rights_of_way: [u32; BLOCK / LANES],
}

impl Agents {
    /// Whether an agent that is no circle and another press against each other, and it has less far
    /// to go that way. Circles need no such rule, since they roll off each other.
    #[inline]
    pub fn has_right_of_way(&self, at: usize) -> bool {
        self.rights_of_way[at / LANES] >> (at % LANES) & 1 == 1
    }

    #[inline(always)]
    pub fn new(first: usize) -> Self {
        let zeros = [0.0; BLOCK];
        Self {
            first,
            step_shares: zeros,
            moves: [zeros; 2],
            sidesteps: [zeros; 2],
            deepest: zeros,
            crush: zeros,
            blocked: zeros,
            stiffness: zeros,
            paces: zeros,
            rights_of_way: [0; _],
        }
    }
}

#[inline(always)]
fn add_to<S: Simd>(column: &mut [f32], start: usize, terms: f32x16<S>) {
    let sums: f32x16<S> = load(terms.simd, column, start);
    store(sums + terms, column, start);
}

impl Steering<'_> {
    /// Adds a batch of neighbors to their agents' sums. A precedence is one where the neighbor
    /// has the higher priority, minus one where the agent has, and otherwise zero.
    #[inline(always)]
    pub fn add<S: Simd>(
        &self,
        simd: S,
        pairs: &Neighbors,
        precedences: &[f32],
        agents: &mut Agents,
    ) {
        let (zero, one, stop) =
            (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0), self.softness.0);
        for (at, vector) in pairs.vectors.iter().enumerate() {
            let (start, first) = (at * LANES, vector.first as usize);
            let [.., radius, inner] = load_rows(simd, self.discs, first);
            let [dx, dy, per_speed, _] = load_rows(simd, self.intents, first);
            let [their_dx, their_dy, their_per_speed, their_pace] =
                Gather::new(simd, self.intents, &pairs.other[start..]).columns(|_, _| {});
            let their_radius: f32x16<S> = load(simd, &pairs.other_radii, start);
            let (away_x, away_y): (f32x16<S>, f32x16<S>) =
                (load(simd, &pairs.away[0], start), load(simd, &pairs.away[1], start));
            let (depth, precedence): (f32x16<S>, f32x16<S>) =
                (load(simd, &pairs.depths, start), load(simd, precedences, start));
            let (gives_way, has_way) = (precedence.simd_gt(0.0), precedence.simd_lt(0.0));
            let size = inner.min(their_radius).max(1e-18);
            let depth = depth.simd_gt(size * LEAST_DEPTH).select(depth, zero);

            let closing = (-(dx * away_x + dy * away_y)).max(0.0);
            let their_closing = (their_dx * away_x + their_dy * away_y).max(0.0);
            let along = (dx * their_dx + dy * their_dy) * per_speed;
            let opposed = (along * their_per_speed * -2.0).max(0.0).min(1.0);
            let keeping_pace = (along * per_speed).max(0.0).min(1.0) * their_pace;

            let felt = has_way
                .select((depth - size * their_pace.max(opposed) * CORNERED_DEPTH).max(0.0), depth);
            let both_radii = (radius + their_radius).max(1e-18);
            let share = gives_way.select(one, their_radius / both_radii) * EASE;
            let per_size = one / size;
            let flow = keeping_pace * keeping_pace;
            let (ahead, their_ahead) = (closing * per_speed, their_closing * their_per_speed);
            let blocked = ahead * felt * per_size / (flow * flow * FLOW_DEPTH + stop);
            let has_right_of_way = ahead.simd_gt(0.0)
                & ahead.simd_le(their_ahead)
                & depth.simd_gt(0.0)
                & radius.simd_gt(inner);

            let per_stop = per_size * stop.recip();
            let going_around = closing
                * their_per_speed.simd_eq(0.0).select(one, opposed)
                * (felt * per_stop).min(1.0);
            let making_way = per_speed.simd_eq(0.0).select(one, gives_way.select(opposed, zero));
            let sidestep = going_around
                .max(their_closing * making_way * (depth * per_stop).min(1.0))
                * SIDESTEP;
            // This is `sidestep_sign`.
            let (off_x, off_y): (f32x16<S>, f32x16<S>) =
                (load(simd, &pairs.offsets[0], start), load(simd, &pairs.offsets[1], start));
            let (rel_x, rel_y) = (dx - their_dx, dy - their_dy);
            let bias = (off_x.abs() + off_y.abs()) * (rel_x.abs() + rel_y.abs()) * DEAD_AHEAD;
            let sidestep =
                (off_x * rel_y - off_y * rel_x + bias).simd_ge(0.0).select(sidestep, -sidestep);

            let agent = first - agents.first;
            let step_share: f32x16<S> = load(simd, &agents.step_shares, agent);
            let eased = felt + (depth - felt) * flow * LEAST_YIELD;
            let (push, sidestep) = (eased * share, sidestep * step_share);
            add_to(&mut agents.moves[0], agent, away_x * push);
            add_to(&mut agents.sidesteps[0], agent, -away_y * sidestep);
            let deepest: f32x16<S> = load(simd, &agents.deepest, agent);
            store(deepest.max(felt * per_size), &mut agents.deepest, agent);
            add_to(&mut agents.moves[1], agent, away_y * push);
            add_to(&mut agents.sidesteps[1], agent, away_x * sidestep);
            add_to(&mut agents.blocked, agent, blocked);
            add_to(&mut agents.crush, agent, gives_way.select(zero, felt * 2.0 / both_radii));
            agents.rights_of_way[agent / LANES] |= bits(has_right_of_way);
            add_to(&mut agents.stiffness, agent, felt.simd_gt(0.0).select(share, zero));
        }
    }

    /// Works out the whole move and the new pace of each of `len` agents.
    #[inline(always)]
    pub fn resolve<S: Simd>(&self, simd: S, len: usize, agents: &mut Agents) {
        let one = f32x16::splat(simd, 1.0);
        for start in (0..len).step_by(LANES) {
            let [move_x, move_y, blocked, stiffness]: [f32x16<S>; 4] = [
                load(simd, &agents.moves[0], start),
                load(simd, &agents.moves[1], start),
                load(simd, &agents.blocked, start),
                load(simd, &agents.stiffness, start),
            ];
            let [dx, dy, _, pace] = load_rows(simd, self.intents, agents.first + start);
            let [.., inner] = load_rows(simd, self.discs, agents.first + start);
            let share: f32x16<S> = load(simd, &agents.step_shares, start);
            let [aside_x, aside_y, deepest]: [f32x16<S>; 3] = [
                load(simd, &agents.sidesteps[0], start),
                load(simd, &agents.sidesteps[1], start),
                load(simd, &agents.deepest, start),
            ];
            let room = ((-deepest + WEDGED[1]) * (WEDGED[1] - WEDGED[0]).recip())
                .min(1.0)
                .max(LEAST_SIDESTEP);
            let (move_x, move_y) = (move_x + aside_x * room, move_y + aside_y * room);
            let crush: f32x16<S> = load(simd, &agents.crush, start);
            let blocked = blocked + (crush - MOST_CRUSH).max(0.0) * CRUSH_BRAKING;
            let change = (one - blocked).max(LEAST_PACE) - pace;
            let pace = pace + change.simd_lt(0.0).select(change, change * SPEEDING_UP);
            let pace = (blocked + stiffness).simd_eq(0.0).select(one, pace.min(1.0));
            let (step_x, step_y, damping) =
                (dx * share, dy * share, one / (stiffness * MOST_STIFFNESS.recip()).max(1.0));
            let (x, y) = (step_x * pace + move_x * damping, step_y * pace + move_y * damping);
            let most = (step_x * step_x + step_y * step_y)
                .max(inner * inner * (LONGEST_PUSH * LONGEST_PUSH));
            let square = x * x + y * y;
            let scale = square.simd_gt(most).select((most / square).sqrt(), one);
            store(x * scale, &mut agents.moves[0], start);
            store(y * scale, &mut agents.moves[1], start);
            store(pace, &mut agents.paces, start);
        }
    }
}
