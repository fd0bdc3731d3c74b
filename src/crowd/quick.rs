//! The agents that need several steps, and the bodies that they may meet on the way. A move's later rounds have
//! only these, so a quick agent pays for its own steps.
//!
//! Time runs from 0 to 1 over a call. A body whose step is longer than the round's is taken to be as
//! far along that step as the time is.

use super::flock::{Flock, Members, Role};
use super::steering::Intent;
use crate::bodies::{BodyCells, BodySet};
use crate::geometry::Vec2;
use crate::geometry::real::Real;
use crate::scratch::{keep_headroom, room};

/// With a quick agent for this many bodies, it costs less to take them all than to search.
const BODIES_PER_AGENT: usize = 16;
/// A body that takes one step moves by less than this many of its radii.
const SLOW_REACH: f32 = 1.0;

/// A body's latest step.
#[derive(Clone, Copy)]
struct Leg {
    from: Vec2,
    to: Vec2,
    /// How long it takes, and when it ends.
    share: f32,
    until: f32,
    role: Role,
}

#[derive(Default)]
pub(super) struct QuickAgents {
    /// These are by id. The quick agents come first.
    rows: Vec<u32>,
    legs: Vec<Leg>,
    xs: Vec<f32>,
    ys: Vec<f32>,
    roles: Vec<Role>,
    /// Whether each row has an id. Between calls, none has.
    is_member: Vec<bool>,
    time: f32,
    shortest_share: f32,
}

impl QuickAgents {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.legs.clear();
        (self.time, self.shortest_share) = (0.0, 1.0);
    }

    /// Adds an agent that has taken its first step, or with a share of one, any other body.
    #[inline]
    pub fn add(&mut self, row: usize, share: f32) {
        self.rows.push(row as u32);
        self.legs.push(Leg {
            from: Vec2::ZERO,
            to: Vec2::ZERO,
            share,
            until: share,
            role: Role::NONE,
        });
        self.shortest_share = share.least(self.shortest_share);
    }

    /// Adds the bodies within the agents' reach. `flock` is that of the first round, and `ends` are
    /// where that left each row.
    pub fn gather_neighbors(
        &mut self,
        set: &BodySet,
        cells: &BodyCells,
        flock: &Flock,
        roles: &[Role],
        intents: &[Intent],
        ends: [&[f32]; 2],
    ) {
        let agents = self.rows.len();
        if agents == 0 {
            return;
        }
        let mut is_member = std::mem::take(&mut self.is_member);
        room(&mut is_member, set.len());
        self.rows.iter().for_each(|&row| is_member[row as usize] = true);
        let mut admit = |this: &mut Self, row: usize| {
            if roles[row].has(Role::SOLID) && !std::mem::replace(&mut is_member[row], true) {
                this.add(row, 1.0);
            }
        };
        for grid in flock.parts.iter().map(|part| &cells.groups.grids()[part.group]) {
            // Searching also ends once it has cost as much as taking every body would.
            let mut work_left =
                if agents * BODIES_PER_AGENT > set.len() { 0 } else { 2 * set.len() };
            for agent in 0..agents {
                let row = self.rows[agent] as usize;
                let (center, [dx, dy, ..]) = (set.position(row) + cells.offset(row), intents[row]);
                // It may be turned aside, and pushed on by as much again.
                let reach = 1.25 * Vec2::new(dx, dy).length()
                    + 2.0 * cells.radii(set)[row]
                    + grid.largest_radius * (1.0 + SLOW_REACH);
                for run in grid
                    .runs(center - Vec2::new(reach, reach), center + Vec2::new(reach, reach))
                    .take(work_left)
                {
                    work_left = work_left.saturating_sub(run.len() + 1);
                    grid.ids[run].iter().for_each(|&row| admit(self, row as usize));
                }
            }
            if work_left == 0 {
                grid.members.iter().for_each(|&row| admit(self, row as usize));
            }
        }
        for (leg, &row) in self.legs.iter_mut().zip(&self.rows) {
            let row = row as usize;
            (leg.from, leg.to) = (set.position(row), Vec2::new(ends[0][row], ends[1][row]));
            leg.role = Role::SOLID | Role::BYSTANDER.when(roles[row].has(Role::BYSTANDER));
            is_member[row] = false;
        }
        self.is_member = is_member;
        keep_headroom(&mut self.rows);
        keep_headroom(&mut self.legs);
    }

    /// Puts everyone where they are at the next round, and returns its time, if there is one.
    pub fn advance(&mut self) -> Option<f32> {
        self.time += self.shortest_share;
        if self.time >= 1.0 {
            return None;
        }
        let len = self.rows.len();
        let (xs, ys, roles) =
            (room(&mut self.xs, len), room(&mut self.ys, len), room(&mut self.roles, len));
        for (id, &Leg { from, to, share, until, role }) in self.legs.iter().enumerate() {
            (xs[id], ys[id]) = (to + (from - to) * ((until - self.time) / share)).into();
            roles[id] = role | Role::MOVING.when(until == self.time);
        }
        Some(self.time)
    }

    pub fn members(&self) -> Members<'_> {
        let len = self.rows.len();
        Members {
            rows: &self.rows,
            xs: &self.xs[..len],
            ys: &self.ys[..len],
            roles: &self.roles[..len],
        }
    }

    /// The rows of the agents that have taken a step, and have another to take.
    pub fn moving_rows(&self) -> impl Iterator<Item = usize> {
        let rows = self.rows.iter().zip(&self.legs).take_while(|(_, leg)| leg.share < 1.0);
        rows.map(|(&row, _)| row as usize)
    }

    /// Records the end of a member's step in this round, and returns its row.
    #[inline]
    pub fn arrive(&mut self, id: usize, end: Vec2) -> usize {
        let leg = &mut self.legs[id];
        (leg.from, leg.to, leg.until) = (leg.to, end, leg.until + leg.share);
        self.rows[id] as usize
    }
}
