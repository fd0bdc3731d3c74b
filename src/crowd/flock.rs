//! The bodies of a round, as columns in the order of their grids. A place in that order is a slot.

use std::ops::{BitOr, Range};

use crate::bodies::{BodyRef, BodySet, CellGroups, Flags};
use crate::broad::layers::LayerFilter;
use crate::geometry::real::Real;
use crate::geometry::{Sides, Vec2};
use crate::scratch::{keep_headroom, room};
use crate::simd::{Isa, LANES, dispatch, load, to_rows};

/// The slots that are worked on together, so that their neighbors stay in the first-level cache.
pub(super) const BLOCK: usize = 256;
/// A shape with no thickness is treated as this share of its size thick.
const LEAST_THICKNESS: f32 = 1.0 / 64.0;

/// What a body does in a round.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Role(u8);

impl Role {
    pub const NONE: Self = Self(0);
    /// It meets other unfixed bodies.
    pub const SOLID: Self = Self(1);
    /// It moves in this round.
    pub const MOVING: Self = Self(2);
    /// It is solid and is not in the crowd, so nothing moves it.
    pub const BYSTANDER: Self = Self(4);

    #[inline(always)]
    pub fn has(self, all: Self) -> bool {
        self.0 & all.0 == all.0
    }

    /// A bit for each of a vector of bodies that has all of this role.
    #[inline(always)]
    pub fn lanes(self, roles: &[Role]) -> u32 {
        let bit = |(lane, role): (usize, &Role)| u32::from(role.has(self)) << lane;
        roles[..LANES].iter().enumerate().map(bit).fold(0, BitOr::bitor)
    }

    #[inline(always)]
    pub fn when(self, condition: bool) -> Self {
        Self(self.0 * u8::from(condition))
    }
}

impl BitOr for Role {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a crowd reads of each unfixed body's record. That is slow, so it is kept until they change.
#[derive(Default)]
pub(super) struct Traits {
    version: Option<u64>,
    /// [`Role::SOLID`] or nothing.
    pub roles: Vec<Role>,
    /// Empty if every body is a circle.
    inner_radii: Vec<f32>,
    /// Empty if all are zero.
    pub priorities: Vec<i32>,
}

impl Traits {
    pub fn refresh(&mut self, set: &BodySet, bounding_radii: &[f32]) {
        if self.version.replace(set.version.get()) == Some(set.version.get()) {
            return;
        }
        let bodies = || (0..set.len()).map(|row| BodyRef { set, row });
        self.roles.clear();
        let is_solid =
            |body: BodyRef| takes_part(body) && !set.flags[body.row].any(Flags::DISABLED);
        self.roles.extend(bodies().map(|body| Role::SOLID.when(is_solid(body))));
        self.inner_radii.clear();
        if set.counts.not_circles > 0 {
            let radii = set.radii.flat().iter().zip(bounding_radii);
            self.inner_radii.extend(bodies().zip(radii).map(|(body, (&radius, &bounding))| {
                if radius > 0.0 {
                    radius
                } else {
                    inner_radius(body).most(bounding * LEAST_THICKNESS)
                }
            }));
        }
        self.priorities.clear();
        if set.counts.ranked > 0 {
            self.priorities.extend(bodies().map(BodyRef::priority));
        }
    }
}

#[inline]
pub(super) fn takes_part(body: BodyRef) -> bool {
    !body.set.flags[body.row].any(Flags::SENSOR) && body.solid_sides() == Sides::ALL
}

/// The bodies of a round, by their ids in the grids.
#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    /// Empty if each one's id is its row.
    pub rows: &'a [u32],
    pub xs: &'a [f32],
    pub ys: &'a [f32],
    pub roles: &'a [Role],
}

/// The slots of one grid.
#[derive(Clone)]
pub(super) struct Part {
    pub group: usize,
    /// It starts on a whole vector.
    pub slots: Range<usize>,
    /// The union of its bodies' roles.
    pub roles: Role,
    /// The roles that they all have.
    pub shared_roles: Role,
    /// Their priority, if they all have the same.
    pub priority: Option<i32>,
}

#[derive(Default)]
pub(super) struct Flock {
    pub parts: Vec<Part>,
    /// The blocks of slots in which bodies move, each with its part.
    pub blocks: Vec<(usize, Range<usize>)>,
    /// The center and radius of each bounding disc, and the radius of a disc within the body. They
    /// are equal only for a circle.
    pub discs: Vec<[f32; 4]>,
    /// The bodies' positions.
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub rows: Vec<u32>,
    pub roles: Vec<Role>,
    /// Empty if all are zero.
    pub priorities: Vec<i32>,
}

impl Flock {
    /// Chooses the groups that move or are in the way. They must be sorted before [`Self::fill`].
    pub fn choose_parts(&mut self, groups: &CellGroups, roles: &[Role]) {
        self.parts.clear();
        for (group, grid) in groups.grids().iter().enumerate() {
            let merge = |(any, all): (u8, u8), role: &Role| (any | role.0, all & role.0);
            let (any, all) = match grid.run_of_members() {
                Some(run) => roles[run].iter().fold((0, u8::MAX), merge),
                None => {
                    grid.members.iter().map(|&id| &roles[id as usize]).fold((0, u8::MAX), merge)
                }
            };
            self.parts.push(Part {
                group,
                slots: 0..grid.len(),
                roles: Role(any),
                shared_roles: Role(all),
                priority: Some(0),
            });
        }
        let filter = |part: &Part| groups.grids()[part.group].filter;
        let movers = self.parts.iter().filter(|part| part.roles.has(Role::MOVING | Role::SOLID));
        let movers = movers.map(filter).fold(LayerFilter::NONE, LayerFilter::union);
        self.parts.retain(|part| {
            part.roles.has(Role::MOVING)
                || part.roles.has(Role::SOLID) && filter(part).meets(movers)
        });
        self.blocks.clear();
        let mut first = 0;
        for (index, part) in self.parts.iter_mut().enumerate() {
            part.slots = first..first + part.slots.len();
            first = part.slots.end.next_multiple_of(LANES);
            if part.roles.has(Role::MOVING) {
                let starts = part.slots.clone().step_by(BLOCK);
                self.blocks
                    .extend(starts.map(|start| (index, start..part.slots.end.min(start + BLOCK))));
            }
        }
        keep_headroom(&mut self.blocks);
    }

    /// The number of slots, with the padding that lets every block be read in whole vectors.
    pub fn padded_len(&self) -> usize {
        self.parts.last().map_or(0, |part| part.slots.end) + LANES
    }

    #[inline(always)]
    pub fn position(&self, slot: usize) -> Vec2 {
        Vec2::new(self.xs[slot], self.ys[slot])
    }

    pub fn fill(&mut self, isa: Isa, groups: &CellGroups, members: Members<'_>, traits: &Traits) {
        let len = self.padded_len();
        let (discs, rows, roles) =
            (room(&mut self.discs, len), room(&mut self.rows, len), room(&mut self.roles, len));
        let (xs, ys) = (room(&mut self.xs, len), room(&mut self.ys, len));
        self.priorities.resize(if traits.priorities.is_empty() { 0 } else { len }, 0);
        for part in &mut self.parts {
            let (grid, slots) = (&groups.grids()[part.group], part.slots.clone());
            let (ids, padding) =
                (&grid.ids[..slots.len()], slots.end..slots.end.next_multiple_of(LANES));
            let (rows, discs) = (&mut rows[slots.clone()], &mut discs[slots.start..]);
            match members.rows {
                [] => rows.copy_from_slice(ids),
                of_ids => look_up(ids, of_ids, rows),
            }
            match part.roles == part.shared_roles {
                true => roles[slots.clone()].fill(part.roles),
                false => look_up(ids, members.roles, &mut roles[slots.clone()]),
            }
            roles[padding].fill(Role::NONE);
            dispatch!(isa, simd => for start in (0..ids.len()).step_by(LANES) {
                let radii = load(simd, &grid.radii, start);
                to_rows([load(simd, &grid.xs, start), load(simd, &grid.ys, start), radii, radii], &mut discs[start..]);
            });
            if traits.inner_radii.is_empty() {
                xs[slots.clone()].copy_from_slice(&grid.xs[..ids.len()]);
                ys[slots.clone()].copy_from_slice(&grid.ys[..ids.len()]);
            } else {
                look_up(ids, members.xs, &mut xs[slots.clone()]);
                look_up(ids, members.ys, &mut ys[slots.clone()]);
                discs
                    .iter_mut()
                    .zip(&*rows)
                    .for_each(|(disc, &row)| disc[3] = traits.inner_radii[row as usize]);
            }
            if let Some(priorities) = self.priorities.get_mut(slots) {
                // The members are in the order of their rows, which is quicker to read.
                let of = |&id: &u32| {
                    traits.priorities[members.rows.get(id as usize).map_or(id, |&row| row) as usize]
                };
                let first = of(&ids[0]);
                let is_shared = match grid.run_of_members().filter(|_| members.rows.is_empty()) {
                    Some(run) => {
                        traits.priorities[run].iter().fold(true, |all, &own| all & (own == first))
                    }
                    None => grid.members.iter().all(|id| of(id) == first),
                };
                part.priority = is_shared.then_some(first);
                match is_shared {
                    true => priorities.fill(first),
                    false => look_up(rows, &traits.priorities, priorities),
                }
            }
        }
    }
}

/// Copies the item of a table at each index.
#[inline]
pub(super) fn look_up<T: Copy>(indices: &[u32], table: &[T], items: &mut [T]) {
    items.iter_mut().zip(indices).for_each(|(item, &index)| *item = table[index as usize]);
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
