//! The steps of `World::move_crowd`: position-based crowd movement with predicted positions.
//!
//! Pushing alone cannot hold back a crowd that keeps pressing inward, because a Jacobi iteration
//! carries a push across only one body. So the bodies of the crowd (agents) avoid pressing.
//! Overlaps are found at the positions where they are about to be, and each agent shortens its
//! stride (its move in one step) by its own share of them. An agent that is already squeezed waits
//! for room.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::extremes::Extremes;
use super::nearby::NearbyWalls;
use super::overlaps::{MOST_IN_BATCH, Overlap, for_each_batch, takes_part};
use super::shares::for_each_share;
use super::walls::{Moves, WorldWalls};
use crate::bodies::{BodyRef, BodySet, BodyStore, Flags};
use crate::detector::Contact;
use crate::error::{Culprit, Error};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Fault, MAX_COORDINATE, Vec2};
use crate::ids::BodyHandle;
use crate::mover::{Mover, Surroundings};
use crate::profile::zone;
use crate::scratch::keep_headroom;
use crate::simd::prefetch;

// Lengths here are fractions of a body's inner radius. They were chosen on circles that press
// toward a point and through a door, for the least overlap and jitter that still lets the crowd
// flow.

/// The longest stride. Two that meet head-on then cannot pass each other's centers.
const LONGEST_STRIDE: f32 = 0.75;
/// A move is cut into at most this many strides, however long they then are.
const MOST_STEPS: f32 = 32.0;
/// An overlap this deep stops an agent that is heading into it.
const STOPPING_DEPTH: f32 = 0.15;
/// The fraction by which such an overlap slows an agent that is moving at right angles to it.
const SIDEWAYS_SLOWING: f32 = 0.6;
/// How fast that fraction rises with the cosine between the stride and the direction to the
/// neighbor.
const SLOWING_PER_COSINE: f32 = 2.0;
/// Under-relaxation: the fraction of an existing overlap that one step removes. Removing all of it
/// makes a packed crowd jitter.
const RELAXATION: f32 = 0.5;
/// A body of lower priority counts as cornered once a higher one is this deep in it.
const CORNERED_DEPTH: f32 = 0.8;
/// A cornered body resists one of higher priority by this multiple of the depth by which it is
/// squeezed.
const HOLD_PER_PINCH: f32 = 8.0;
/// Shallower overlaps are ignored as rounding error, so that they do not slow a formation.
const LEAST_DEPTH: f32 = 1.0 / 1024.0;

#[derive(Default)]
pub(super) struct WalkBuffers {
    /// These have an item for each row.
    agents: Vec<Agent>,
    displacements: Vec<Vec2>,
    responses: Vec<StrideResponse>,
    tasks: Vec<Task>,
}

#[derive(Default)]
struct Task {
    shoves: Vec<Shove>,
    moves: Moves,
    nearby: NearbyWalls,
}

/// The per-body inputs of a step.
#[derive(Clone, Copy)]
struct Agent {
    stride: Vec2,
    /// One over the stride's length, or zero.
    per_length: f32,
    radius: f32,
    /// Wider than a body's `i32`, so that a bystander can be above all of them.
    priority: i64,
}

impl Agent {
    /// A body that is not in the crowd stands still, and outranks all that are.
    const BYSTANDER: Self =
        Self { stride: Vec2::ZERO, per_length: 0.0, radius: f32::INFINITY, priority: i64::MAX };

    fn is_listed(&self) -> bool {
        self.priority != Self::BYSTANDER.priority
    }
}

/// What a body's neighbors do to its stride.
#[derive(Clone, Copy, Default)]
struct StrideResponse {
    /// Corrections that cancel the parts of the stride that lead into neighbors.
    brakes: Extremes,
    pushes: Extremes,
    /// The overlaps with bodies of higher priority.
    pressure: Extremes,
    /// The share of the stride that it gives up.
    slowing: f32,
}

/// An agent's overlap with one of lower priority.
#[derive(Clone, Copy)]
struct Shove {
    overlap: Overlap,
    /// How far the old depth is past [`CORNERED_DEPTH`].
    excess: f32,
}

type OverlapColumn = [f32; MOST_IN_BATCH];

/// A batch of overlaps between the ends of strides, in columns so that its arithmetic vectorizes.
struct OverlapBatch {
    depth: OverlapColumn,
    /// How far each of the two strides leads toward the other body.
    inward: OverlapColumn,
    their_inward: OverlapColumn,
    cosine: OverlapColumn,
    /// The smaller of the two bodies' radii.
    radius: OverlapColumn,
    /// One if the other body has the higher priority, minus one if the lower, and otherwise zero.
    precedence: OverlapColumn,

    // The outputs of `solve`.
    brake: OverlapColumn,
    push: OverlapColumn,
    slowing: OverlapColumn,
    old_depth: OverlapColumn,
}

impl WalkBuffers {
    /// Checks the arguments, and returns the number of steps that the move takes.
    pub fn register_agents(
        &mut self,
        store: &BodyStore,
        priorities: &[i32],
        bodies: &[BodyHandle],
        [dxs, dys]: [&[f32]; 2],
    ) -> Result<u32, Error> {
        Error::check_len("dxs", dxs.len(), bodies.len())?;
        Error::check_len("dys", dys.len(), bodies.len())?;
        let rows = store.moving.len();
        self.agents.clear();
        self.agents.resize(rows, Agent::BYSTANDER);
        self.displacements.resize(rows, Vec2::ZERO);
        self.responses.resize(rows, StrideResponse::default());
        let mut radii_squared = 0.0;
        let (set, agents, displacements) =
            (&store.moving, &mut self.agents[..], &mut self.displacements[..]);
        let (radii, flags) = (set.radii.flat(), set.flags.flat());
        for ((&handle, &x), &y) in bodies.iter().zip(dxs).zip(dys) {
            let (id, displacement) = (store.id_of(handle)?, Vec2::new(x, y));
            let (row, blame) = (id as usize, Error::body(Culprit::Handle(handle)));
            let Some(agent) = agents.get_mut(row).filter(|agent| !agent.is_listed()) else {
                let must_be = if row >= rows { "unfixed" } else { "listed only once" };
                return Err(blame(Fault::OutOfRange { name: "a body in a crowd", must_be }));
            };
            displacement.check().map_err(blame)?;
            let body = BodyRef { set, row };
            let radius = if radii[row] > 0.0 { radii[row] } else { inner_radius(body) };
            (agent.radius, agent.priority) =
                (radius, priorities.get(row).map_or(0, |&priority| priority.into()));
            displacements[row] = displacement;
            if radius > 0.0 && takes_part(body) && !flags[row].any(Flags::DISABLED) {
                let in_radii = displacement / radius;
                radii_squared = in_radii.dot(in_radii).most(radii_squared);
            }
        }
        let steps = (radii_squared.sqrt() / LONGEST_STRIDE).least(MOST_STEPS).ceil().most(1.0);
        Ok(if bodies.is_empty() { 0 } else { steps as u32 })
    }

    /// Moves each agent's body to its predicted position: the end of its next stride.
    pub fn predict_positions(
        &mut self,
        set: &mut BodySet,
        [original, now]: [&[Vec2]; 2],
        step: u32,
        steps: u32,
    ) {
        let share = |step: u32| f64::from(step) / f64::from(steps);
        let (done, due) = (share(step), share(step + 1));
        let (xs, ys) = (set.xs.flat_mut(), set.ys.flat_mut());
        for (row, agent) in self.agents.iter_mut().enumerate() {
            if agent.is_listed() {
                // Measure from the original position, so that an unobstructed move is rounded only
                // once.
                let plan = |share| {
                    DVec2::from(original[row]) + DVec2::from(self.displacements[row]) * share
                };
                let lag = DVec2::from(now[row]) - plan(done).rounded().into();
                let goal = within_limit((plan(due) + lag).rounded());
                (xs[row], ys[row]) = goal.into();
                agent.stride = goal - now[row];
                let length = agent.stride.dot(agent.stride).sqrt();
                agent.per_length = if length > 0.0 { length.recip() } else { 0.0 };
            }
        }
        set.discard_index();
    }

    pub fn step(&mut self, walls: WorldWalls, contacts: &[Contact], positions: &mut [Vec2]) {
        zone!("crowd step");
        let (world, agents) = (walls.world, &self.agents[..]);
        for_each_share(&mut self.tasks, &mut self.responses, |task, rows, responses| {
            task.respond(contacts, rows, agents, responses);
        });
        let (responses, set) = (&self.responses[..], &world.queries.store.moving);
        let (goal_xs, goal_ys) = (set.xs.flat(), set.ys.flat());
        for_each_share(&mut self.tasks, positions, |task, rows, positions| {
            task.moves.restart(rows.len());
            let mut shoves = &task.shoves[..];
            for (row, position) in rows.clone().zip(&*positions) {
                let (stride, response) = (agents[row].stride, &responses[row]);
                if !agents[row].is_listed() {
                    continue;
                }
                let mut motion = (stride + response.brakes.net()) * (1.0 - response.slowing)
                    + response.pushes.net();
                let own =
                    shoves.iter().take_while(|shove| shove.overlap.row as usize == row).count();
                if own > 0 {
                    motion = held_back(motion, &shoves[..own], responses);
                    shoves = &shoves[own..];
                }
                let goal = select_unpredictable(
                    (motion.x == stride.x) & (motion.y == stride.y),
                    Vec2::new(goal_xs[row], goal_ys[row]),
                    within_limit(*position + motion),
                );
                task.moves.push(row, goal);
            }
            walls.make_clear_moves(&mut task.moves, rows.start, positions);
            for (row, goal) in task.moves.iter() {
                let (from, body) = (positions[row - rows.start], BodyRef { set, row });
                let end = walls.end_of_walk(row, [from, goal], &mut task.nearby);
                positions[row - rows.start] =
                    end.unwrap_or_else(|| slide(world, body, from, goal - from));
            }
        });
    }
}

impl Task {
    /// Works out the responses of some rows, and lists their shoves in order of row.
    fn respond(
        &mut self,
        contacts: &[Contact],
        rows: Range<usize>,
        agents: &[Agent],
        responses: &mut [StrideResponse],
    ) {
        responses.fill(StrideResponse::default());
        self.shoves.clear();
        let mut batch = OverlapBatch::EMPTY;
        for_each_batch(contacts, rows.clone(), |overlaps| {
            for overlap in overlaps {
                prefetch(agents, overlap.row as usize);
                prefetch(agents, overlap.other as usize);
                prefetch(responses, overlap.row as usize - rows.start);
            }
            batch.fill(overlaps, agents);
            batch.solve(overlaps.len());
            for (at, &overlap) in overlaps.iter().enumerate().take(MOST_IN_BATCH) {
                let (response, away) =
                    (&mut responses[overlap.row as usize - rows.start], overlap.away);
                if batch.precedence[at] > 0.0 {
                    response.pressure.add(away * batch.depth[at]);
                } else if batch.precedence[at] < 0.0 {
                    if agents[overlap.row as usize].is_listed() {
                        let excess = batch.old_depth[at] - batch.radius[at] * CORNERED_DEPTH;
                        self.shoves.push(Shove { overlap, excess });
                    }
                    continue;
                }
                response.brakes.add(away * batch.brake[at]);
                response.pushes.add(away * batch.push[at]);
                response.slowing = batch.slowing[at].most(response.slowing);
            }
        });
        keep_headroom(&mut self.shoves);
        self.shoves.sort_unstable_by_key(|shove| shove.overlap.row);
    }
}

impl OverlapBatch {
    const EMPTY: Self = {
        let zeros = [0.0; MOST_IN_BATCH];
        Self {
            depth: zeros,
            inward: zeros,
            their_inward: zeros,
            cosine: zeros,
            radius: zeros,
            precedence: zeros,
            brake: zeros,
            push: zeros,
            slowing: zeros,
            old_depth: zeros,
        }
    };

    #[inline(always)]
    fn fill(&mut self, overlaps: &[Overlap], agents: &[Agent]) {
        for (at, overlap) in overlaps.iter().enumerate().take(MOST_IN_BATCH) {
            let own = &agents[overlap.row as usize];
            // Fixed bodies are handled later, by the slide, so their overlaps count as zero depth.
            let (theirs, depth) = match agents.get(overlap.other as usize) {
                Some(theirs) => (theirs, overlap.depth),
                None => (own, 0.0),
            };
            self.depth[at] = depth;
            self.inward[at] = -own.stride.dot(overlap.away);
            self.their_inward[at] = theirs.stride.dot(overlap.away);
            self.cosine[at] = self.inward[at] * own.per_length;
            self.radius[at] = own.radius.least(theirs.radius);
            self.precedence[at] = f32::from(theirs.priority.cmp(&own.priority) as i8);
        }
    }

    #[inline(never)]
    fn solve(&mut self, len: usize) {
        for at in 0..len.next_multiple_of(8).min(MOST_IN_BATCH) {
            let (depth, radius) = (self.depth[at], self.radius[at]);
            let (inward, their_inward) = (self.inward[at], self.their_inward[at]);
            let (counts, gives_way) = (depth > radius * LEAST_DEPTH, self.precedence[at] > 0.0);
            let depth = f32::select(counts, depth, 0.0);
            let old_depth = f32::select(counts, (depth - (inward + their_inward)).most(0.0), 0.0);

            // Agents of equal priority share the correction in proportion to how far each advanced.
            let advance = inward.most(0.0);
            let closing = advance + f32::select(gives_way, 0.0, their_inward.most(0.0));
            let brake = advance * (depth / closing.most(depth).most(f32::MIN_POSITIVE));
            let shoved = (depth - brake - old_depth * (1.0 - RELAXATION)).most(0.0);
            let eased = old_depth.least(depth) * (0.5 * RELAXATION);

            let stopping_depth = (radius * STOPPING_DEPTH).most(old_depth).most(f32::MIN_POSITIVE);
            let ahead = (SIDEWAYS_SLOWING + self.cosine[at] * SLOWING_PER_COSINE).least(1.0);
            self.brake[at] = brake;
            self.push[at] = f32::select(gives_way, shoved, eased);
            self.slowing[at] = old_depth / stopping_depth * ahead;
            self.old_depth[at] = old_depth;
        }
    }
}

/// What is left of an agent's motion where the bodies that it shoves are cornered. They can stop
/// it, but never move it.
fn held_back(motion: Vec2, shoves: &[Shove], responses: &[StrideResponse]) -> Vec2 {
    let mut holds = Extremes::default();
    for &Shove { overlap, excess } in shoves {
        let pinch = responses[overlap.other as usize].pressure.opposed().most(excess);
        holds.add(overlap.away * (-pinch * HOLD_PER_PINCH));
    }
    motion - holds.clamp(motion)
}

#[inline]
fn within_limit(Vec2 { x, y }: Vec2) -> Vec2 {
    let clamp = |value: f32| value.least(MAX_COORDINATE).most(-MAX_COORDINATE);
    Vec2::new(clamp(x), clamp(y))
}

/// The radius of the largest disc that fits around the mean of the vertices of one of a body's
/// parts.
#[inline(never)]
fn inner_radius(body: BodyRef) -> f32 {
    let mut largest = 0.0;
    body.placed().for_each_part(|_, part| {
        let of_core = part.core.with_points(|points| {
            let mean =
                points.iter().fold(Vec2::ZERO, |sum, &point| sum + point) / points.len() as f32;
            let edges = points.iter().zip(points.iter().cycle().skip(1));
            let depth = |(&from, &to): (&Vec2, &Vec2)| {
                (to - from).normalized().map_or(0.0, |along| along.cross(mean - from).abs())
            };
            edges.map(depth).fold(f32::INFINITY, f32::least)
        });
        largest = f32::most(largest, of_core + part.radius);
    });
    largest
}

/// A move that would pass the coordinate limit is not made.
fn slide(world: &Surroundings, body: BodyRef, from: Vec2, by: Vec2) -> Vec2 {
    let moved = world.slide_among_fixed(body, from, by, &Mover::default());
    moved.map_or(from, |moved| moved.position)
}
