//! Moving a crowd. Every agent takes its first step in one round, and the `quick` ones then take
//! their others.

use super::flock::{BLOCK, Part, Role, look_up};
use super::nearby::NearbyWalls;
use super::neighbors::Neighbors;
use super::obstacles::slide_among;
use super::quick::QuickAgents;
use super::rounds::{Round, Rounds};
use super::steering::{
    Agents, Intent, LONGEST_PUSH, LONGEST_STEP, MOST_STEPS, Softness, Steering, intent, step_share,
};
use crate::bodies::{BodyCells, BodyStore, Flags};
use crate::error::{Culprit, Error};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Fault, MAX_COORDINATE, Vec2};
use crate::ids::BodyHandle;
use crate::mover::Surroundings;
use crate::profile::zone;
use crate::scratch::{keep_headroom, room};
use crate::simd::{LANES, dispatch};

#[derive(Default)]
pub(crate) struct Walker {
    /// These have an item for each row.
    roles: Vec<Role>,
    intents: Vec<Intent>,
    /// Where each body ends, and its pace then.
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub paces: Vec<f32>,
    intents_by_slot: Vec<Intent>,
    work: (Vec<Task>, Vec<Step>),
    quick: QuickAgents,
}

#[derive(Default)]
struct Task {
    neighbors: Neighbors,
    precedences: Vec<f32>,
    /// The slots of an agent and of a body that it slides along.
    obstacles: Vec<u64>,
    nearby: NearbyWalls,
}

/// The outcome of an agent's step.
#[derive(Clone, Copy, Default)]
struct Step {
    end: Vec2,
    pace: f32,
    /// The share of the displacement that it was for.
    share: f32,
}

impl Walker {
    /// Works out where every unfixed body ends. The world is not changed.
    pub fn walk(
        &mut self,
        world: &Surroundings<'_>,
        cells: &mut BodyCells,
        rounds: &mut Rounds,
        softness: Softness,
        bodies: &[BodyHandle],
        displacements: [&[f32]; 2],
    ) -> Result<(), Error> {
        zone!("move crowd");
        let set = &world.queries.store.moving;
        rounds.begin(world, cells);
        self.enlist(world, &rounds.traits.roles, bodies, displacements)?;
        let Self { roles, intents, xs, ys, paces, intents_by_slot, work, quick } = self;
        for (ours, column) in [&mut *xs, ys, paces].into_iter().zip([&set.xs, &set.ys, &set.paces])
        {
            ours.clear();
            ours.extend_from_slice(column.flat());
        }
        rounds.line_up_first(world, cells, roles);
        quick.clear();
        let mut time = 0.0;
        loop {
            zone!("crowd step");
            let by_slot = room(intents_by_slot, rounds.flock.padded_len());
            for slots in rounds.flock.parts.iter().map(|part| part.slots.clone()) {
                look_up(&rounds.flock.rows[slots.clone()], intents, &mut by_slot[slots]);
            }
            let steering = Steering { softness, discs: &rounds.flock.discs, intents: by_slot };
            let step = |task: &mut Task, round: &Round<'_>, steps: &mut [Step]| {
                task.step(round, steering, time, steps)
            };
            let (xs, ys, paces) =
                (&mut xs[..set.len()], &mut ys[..set.len()], &mut paces[..set.len()]);
            rounds.run(
                world,
                cells,
                work,
                step,
                #[inline(always)]
                |id, Step { end, pace, share }| {
                    let row = if time == 0.0 { id } else { quick.arrive(id, end) };
                    (xs[row], ys[row], paces[row]) = (end.x, end.y, pace);
                    if share < 1.0 && time == 0.0 {
                        quick.add(row, share);
                    }
                },
            )?;
            if time == 0.0 {
                quick.gather_neighbors(set, cells, &rounds.flock, roles, intents, [xs, ys]);
            }
            let Some(next) = quick.advance() else { return Ok(()) };
            time = next;
            quick.moving_rows().for_each(|row| intents[row][3] = paces[row]);
            rounds.line_up_later(world, cells, quick.members());
        }
    }

    /// Checks the arguments, and gives each row its role and its intent.
    fn enlist(
        &mut self,
        world: &Surroundings<'_>,
        solid: &[Role],
        bodies: &[BodyHandle],
        [dxs, dys]: [&[f32]; 2],
    ) -> Result<(), Error> {
        Error::check_len("dxs", dxs.len(), bodies.len())?;
        Error::check_len("dys", dys.len(), bodies.len())?;
        let (store, set): (&BodyStore, _) = (world.queries.store, &world.queries.store.moving);
        let (roles, intents) =
            (room(&mut self.roles, set.len()), room(&mut self.intents, set.len()));
        let (flags, paces) = (set.flags.flat(), set.paces.flat());
        // Most games list the bodies as the columns have them, which needs no lookup.
        let run = store.run_of(bodies);
        let (is_run, run) = (run.is_some(), run.unwrap_or_default());
        let are_valid = dispatch!(world.queries.isa, _simd => {
            for rows in [0..run.start, run.end..set.len()] {
                intents[rows.clone()].fill(intent(Vec2::ZERO, 1.0));
                for ((role, solid), flags) in roles[rows.clone()].iter_mut().zip(&solid[rows.clone()]).zip(&flags[rows]) {
                    // A bullet hits a crowd, but does not hold it up.
                    *role = (Role::SOLID | Role::BYSTANDER).when(solid.has(Role::SOLID) & !flags.any(Flags::STOPS_AT_SOLIDS));
                }
            }
            let (roles, solid) = (&mut roles[run.clone()], &solid[run.clone()]);
            roles.iter_mut().zip(solid).for_each(|(role, &solid)| *role = solid | Role::MOVING);
            let mut are_valid = true;
            for ((own, &pace), (&x, &y)) in intents[run.clone()].iter_mut().zip(&paces[run]).zip(dxs.iter().zip(dys)) {
                *own = intent(Vec2::new(x, y), pace);
                are_valid &= (x.abs() <= MAX_COORDINATE) & (y.abs() <= MAX_COORDINATE);
            }
            are_valid
        });
        if is_run && are_valid {
            return Ok(());
        }
        for ((&handle, &x), &y) in bodies.iter().zip(dxs).zip(dys) {
            let (row, blame) =
                (store.id_of(handle)? as usize, Error::body(Culprit::Handle(handle)));
            if roles.get(row).is_none_or(|role| role.has(Role::MOVING) && !is_run) {
                let must_be = if row >= set.len() { "unfixed" } else { "listed only once" };
                return Err(blame(Fault::OutOfRange { name: "a body in a crowd", must_be }));
            }
            Vec2::new(x, y).check().map_err(blame)?;
            (roles[row], intents[row]) =
                (solid[row] | Role::MOVING, intent(Vec2::new(x, y), paces[row]));
        }
        Ok(())
    }
}

impl Task {
    /// Takes the step that starts at a share `time` of the call, for the agents of a block.
    fn step(&mut self, round: &Round<'_>, steering: Steering<'_>, time: f32, steps: &mut [Step]) {
        let Round { view, walls, block: (part, slots) } = round;
        let (flock, first, len) = (view.flock, slots.start, slots.len().min(BLOCK));
        let (discs, intents) = (&flock.discs[first..][..len], &steering.intents[first..][..len]);
        let (roles, xs, ys) =
            (&flock.roles[first..][..len], &flock.xs[first..][..len], &flock.ys[first..][..len]);
        let (mut agents, mut has_long_steps) = (Agents::new(first), false);
        dispatch!(view.isa, _simd => for at in 0..len {
            // A body that meets no other needs only one step.
            let share = f32::select(roles[at].has(Role::SOLID), step_share(intents[at], discs[at][3]), 1.0);
            agents.step_shares[at] = share;
            has_long_steps |= share == MOST_STEPS.recip();
        });
        let shares = agents.step_shares;
        let step_of = |slot: usize, share: f32| {
            Vec2::new(steering.intents[slot][0], steering.intents[slot][1]) * share
        };
        let own_step = |slot: usize| step_of(slot, shares[slot - first]);
        let is_long = |slot: usize| {
            has_long_steps && own_step(slot).length() > flock.discs[slot][3] * LONGEST_STEP * 1.01
        };
        let has_bystanders = flock.parts.iter().any(|part| part.roles.has(Role::BYSTANDER));
        let (mut margins, mut bystander_margins) = ([0.0; BLOCK], [0.0; BLOCK]);
        for at in 0..if has_bystanders || has_long_steps { len } else { 0 } {
            (margins[at], bystander_margins[at]) = match is_long(first + at) {
                // Another may come toward it as fast.
                true => [2.0 * own_step(first + at).length(); 2].into(),
                false => (0.0, discs[at][3] * LONGEST_PUSH),
            };
        }
        let margins = |others: &Part| {
            if others.roles.has(Role::BYSTANDER) { &bystander_margins } else { &margins }
        };

        let Self { neighbors, precedences, obstacles, nearby } = self;
        obstacles.clear();
        neighbors.search(view, round.block, &margins, &mut |batch, others| {
            let precedences =
                &mut room(precedences, batch.depths.len())[..batch.vectors.len() * LANES];
            let has_bystanders = others.roles.has(Role::BYSTANDER);
            match (flock.parts[*part].priority, others.priority) {
                (Some(own), Some(theirs)) if !has_bystanders => {
                    precedences.fill(f32::from(theirs.cmp(&own) as i8))
                }
                _ => batch
                    .for_each(|at, pair| precedences[at] = f32::from(view.precedence(pair) as i8)),
            }
            if has_bystanders || has_long_steps {
                batch.for_each(|_, [own, other]| {
                    if flock.roles[other as usize].has(Role::BYSTANDER) || is_long(own as usize) {
                        obstacles.push(u64::from(own) << 32 | u64::from(other));
                    }
                });
            }
            dispatch!(view.isa, simd => steering.add(simd, batch, precedences, &mut agents));
        });

        let (steps, mut ends) = (&mut steps[..len], [[0.0; BLOCK]; 2]);
        dispatch!(view.isa, simd => {
            steering.resolve(simd, len, &mut agents);
            for at in 0..len {
                let end = within_limit(Vec2::new(xs[at] + agents.moves[0][at], ys[at] + agents.moves[1][at]));
                (ends[0][at], ends[1][at]) = (end.x, end.y);
                steps[at] = Step { end, pace: agents.paces[at], share: shares[at] };
            }
        });
        for at in (0..if time > 0.0 { len } else { 0 }).filter(|&at| roles[at].has(Role::MOVING)) {
            // Measure from the original position, so that an unobstructed move is rounded only once.
            let origin = DVec2::from(view.body((first + at) as u32).position());
            let plan = |time: f32| {
                within_limit(
                    (origin + DVec2::from(step_of(first + at, 1.0)) * f64::from(time)).rounded(),
                )
            };
            if flock.position(first + at) == plan(time)
                && Vec2::new(agents.moves[0][at], agents.moves[1][at]) == own_step(first + at)
            {
                steps[at].end = plan(time + shares[at]);
            }
        }
        for at in walls.near_moves(flock, slots.clone(), &ends) {
            let (row, from) = (flock.rows[first + at] as usize, flock.position(first + at));
            steps[at].end = walls.end_of_walk(row, [from, steps[at].end], nearby);
            // Boxes that stand side by side against a door's posts would hold each other there for good.
            // So one that a wall would hold up goes on as if it were alone.
            if agents.has_right_of_way(at) {
                let step = own_step(first + at);
                let mut step_from = |start: Vec2| {
                    walls.end_of_walk(row, [start, within_limit(start + step)], nearby)
                };
                if (step_from(steps[at].end) - steps[at].end).dot(step)
                    < 0.5 * step.length_squared()
                {
                    steps[at].end = step_from(from);
                }
            }
        }
        obstacles.sort_unstable();
        keep_headroom(obstacles);
        for own in obstacles.chunk_by(|a, b| a >> 32 == b >> 32) {
            let (slot, others) = ((own[0] >> 32) as u32, own.iter().map(|&pair| pair as u32));
            let at = slot as usize - first;
            let end = slide_among(view, slot, steps[at].end, others, |other| {
                step_of(other as usize, shares[at])
            });
            if end != steps[at].end {
                steps[at].end = walls.end_of_walk(
                    view.body(slot).row,
                    [flock.position(first + at), within_limit(end)],
                    nearby,
                );
            }
        }
    }
}

#[inline]
fn within_limit(Vec2 { x, y }: Vec2) -> Vec2 {
    let clamp = |value: f32| value.least(MAX_COORDINATE).most(-MAX_COORDINATE);
    Vec2::new(clamp(x), clamp(y))
}
