//! Each body's neighbors, and how it overlaps them.
//!
//! Where geometry leaves the direction of a push ambiguous, the tie is broken by the bodies' own
//! properties before their handles, so that the order of insertion does not decide it.

use std::cmp::Ordering;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::candidates::{Candidates, Searchers};
use super::flock::{BLOCK, Flock, Part, Role};
use crate::bodies::{BodyRef, BodySet, CellGroups};
use crate::broad::{Budget, Gather};
use crate::geometry::basic_overlap::{self, Disc, NEAR_TANGENT, TINY_SQUARE};
use crate::geometry::{Manifold, Pose, Rotation, Vec2};
use crate::narrow::shapes::{Colliders, ShapeNarrow, ShapePair};
use crate::scratch::{keep_headroom, reserve, room};
use crate::simd::{Isa, LANES, bits, dispatch, load, load_rows, set_lanes, store};
use crate::sort::ShortSort;

/// Pairs are handed on once there are this many vectors of them, so that they stay in the cache.
const BATCH: usize = 32;
/// In degrees. Its multiples spread evenly around a circle, however many are taken.
const GOLDEN_ANGLE: f32 = 137.507_77;

/// What the tasks of a round read.
#[derive(Clone, Copy)]
pub(super) struct FlockView<'a> {
    pub isa: Isa,
    pub set: &'a BodySet,
    pub groups: &'a CellGroups,
    pub flock: &'a Flock,
    /// Each pair is charged once from each of its bodies.
    pub pairs: &'a Budget,
}

impl<'a> FlockView<'a> {
    #[inline(always)]
    pub fn body(&self, slot: u32) -> BodyRef<'a> {
        BodyRef { set: self.set, row: self.flock.rows[slot as usize] as usize }
    }

    /// Whether the second body has the higher priority. A bystander has the highest.
    #[inline(always)]
    pub fn precedence(&self, [own, other]: [u32; 2]) -> Ordering {
        let priority = |slot: u32| self.flock.priorities.get(slot as usize);
        match self.flock.roles[other as usize].has(Role::BYSTANDER) {
            true => Ordering::Greater,
            false => priority(other).cmp(&priority(own)),
        }
    }

    /// Which of two bodies goes in which direction, where geometry does not say.
    fn tie_order(&self, a: u32, b: u32) -> Ordering {
        let place = |slot: u32| <[f32; 2]>::from(self.flock.position(slot as usize));
        let key = |body: BodyRef| {
            let bounds = body.set.local_bounds[body.row].local();
            (
                [bounds.min, bounds.max].map(<[f32; 2]>::from),
                body.priority(),
                body.user_data(),
                body.handle(),
            )
        };
        let by_place = place(a).partial_cmp(&place(b)).filter(|order| order.is_ne());
        by_place
            .or_else(|| key(self.body(a)).partial_cmp(&key(self.body(b))))
            .unwrap_or(Ordering::Equal)
    }
}

/// A vector of pairs: one for each of some bodies in consecutive slots.
#[derive(Clone, Copy, Default)]
pub(super) struct PairVector {
    pub first: u32,
    /// A bit for each lane that holds a pair.
    pub lanes: u32,
}

/// A batch of pairs. The columns have a vector of values for each of `vectors`.
#[derive(Default)]
pub(super) struct Neighbors {
    pub vectors: Vec<PairVector>,
    pub other: Vec<u32>,
    /// From the center of the other's disc to that of the body's own.
    pub offsets: [Vec<f32>; 2],
    pub other_radii: Vec<f32>,
    /// A unit vector: the shortest way out of the other body.
    pub away: [Vec<f32>; 2],
    /// Zero if they do not overlap, or there is no pair.
    pub depths: Vec<f32>,
    candidates: Candidates,
    /// The pairs that the test of discs does not decide, each as its position twice.
    of_shapes: Vec<[u32; 2]>,
    contacts: Vec<([u32; 2], Manifold)>,
    /// The pairs whose centers coincide, each as its own slot above its position.
    concentric: Vec<u64>,
    narrow: ShapeNarrow,
}

impl Neighbors {
    /// Calls `visit` with batches of the pairs of a block's moving bodies with the solid ones of a part,
    /// out to margins that depend on that part.
    pub fn search<'m>(
        &mut self,
        view: &FlockView<'_>,
        (part, slots): &(usize, Range<usize>),
        margins: &dyn Fn(&Part) -> &'m [f32; BLOCK],
        visit: &mut dyn FnMut(&Self, &Part),
    ) {
        let FlockView { flock, groups, .. } = *view;
        let (part, own_grid) = (&flock.parts[*part], &groups.grids()[flock.parts[*part].group]);
        for others in flock.parts.iter().filter(|others| others.roles.has(Role::SOLID)) {
            let (grid, margins) = (&groups.grids()[others.group], margins(others));
            let mut starts = slots.clone().step_by(LANES);
            while own_grid.filter.meets(grid.filter) && starts.len() > 0 {
                let Self { vectors, other, candidates, .. } = self;
                vectors.clear();
                reserve(vectors, 2 * BATCH);
                dispatch!(view.isa, simd => while vectors.len() < BATCH && let Some(first) = starts.next() {
                    let lanes = (Role::MOVING | Role::SOLID).lanes(&flock.roles[first..]);
                    if lanes == 0 {
                        continue;
                    }
                    let ([xs, ys, radii, _], margins): (_, f32x16<_>) = (load_rows(simd, &flock.discs, first), load(simd, margins, first - slots.start));
                    let in_grid = (others.group == part.group).then(|| first - part.slots.start);
                    candidates.find(grid, Searchers { xs, ys, radii: radii + margins, lanes, first: in_grid });
                    candidates.drain(simd, #[inline(always)] |slots, lanes| {
                        let at = vectors.len() * LANES;
                        store(slots + others.slots.start as u32, room(other, (at + LANES).max(2 * BATCH * LANES)), at);
                        vectors.push(PairVector { first: first as u32, lanes });
                    });
                });
                if vectors.is_empty() {
                    break;
                }
                if !(others.shared_roles.has(Role::SOLID)
                    && grid.has_one_filter
                    && own_grid.has_one_filter)
                {
                    self.drop_unmet(view);
                }
                if !view.pairs.spend(
                    self.vectors.iter().map(|pairs| u64::from(pairs.lanes.count_ones())).sum(),
                ) {
                    return;
                }
                self.measure(view);
                visit(self, others);
            }
        }
    }

    /// Visits each pair's position in the columns, and its two slots.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, [u32; 2])) {
        for (vector, start) in self.vectors.iter().zip((0..).step_by(LANES)) {
            for lane in set_lanes(vector.lanes) {
                visit(start + lane, [vector.first + lane as u32, self.other[start + lane]]);
            }
        }
    }

    fn drop_unmet(&mut self, view: &FlockView<'_>) {
        let filters = view.set.layer_filters.flat();
        for (vector, others) in self.vectors.iter_mut().zip(self.other.chunks(LANES)) {
            for lane in set_lanes(vector.lanes) {
                let (own, other) = (vector.first + lane as u32, others[lane]);
                let do_meet = filters[view.body(own).row].meets(filters[view.body(other).row]);
                vector.lanes ^=
                    u32::from(!(do_meet & view.flock.roles[other as usize].has(Role::SOLID)))
                        << lane;
            }
        }
    }

    /// Works out each pair's direction and depth.
    fn measure(&mut self, view: &FlockView<'_>) {
        let (len, discs) = (self.vectors.len().max(2 * BATCH) * LANES, &view.flock.discs[..]);
        self.of_shapes.clear();
        self.concentric.clear();
        let [[away_xs, away_ys], [dxs, dys]] = [&mut self.away, &mut self.offsets]
            .map(|columns| columns.each_mut().map(|column| room(column, len)));
        let (depths, other_radii) = (room(&mut self.depths, len), room(&mut self.other_radii, len));
        dispatch!(view.isa, simd => for (at, vector) in self.vectors.iter().enumerate() {
            let (start, [x, y, radius, inner]) = (at * LANES, load_rows(simd, discs, vector.first as usize));
            let [other_x, other_y, other_radius, other_inner] = Gather::new(simd, discs, &self.other[start..]).columns(|_, _| {});
            let (dx, dy, reach) = (x - other_x, y - other_y, radius + other_radius);
            let (square, limit) = (dx * dx + dy * dy, reach * reach);
            let (distance, zero) = (square.max(TINY_SQUARE).sqrt(), f32x16::splat(simd, 0.0));
            store(dx, dxs, start);
            store(dy, dys, start);
            store(other_radius, other_radii, start);
            store(dx / distance, away_xs, start);
            store(dy / distance, away_ys, start);
            let is_pair = mask32x16::from_bitmask(simd, vector.lanes.into());
            store(is_pair.select((reach - distance).max(zero), zero), depths, start);
            let is_clear = (square - limit).abs().simd_gt(limit * NEAR_TANGENT) & square.simd_ge(TINY_SQUARE);
            let are_circles = radius.simd_eq(inner) & other_radius.simd_eq(other_inner);
            for at in set_lanes(!bits(is_clear & are_circles) & vector.lanes).map(|lane| start + lane) {
                self.of_shapes.push([at as u32; 2]);
            }
        });
        if !self.of_shapes.is_empty() {
            self.measure_shapes(view);
        }
    }

    #[inline(never)]
    fn measure_shapes(&mut self, view: &FlockView<'_>) {
        let pairs = Pairs { view, vectors: &self.vectors, other: &self.other };
        let [away_xs, away_ys] = &mut self.away;
        keep_headroom(&mut self.of_shapes);
        self.of_shapes.retain(|&[at, _]| {
            let ([own, other], at) =
                (pairs.slots(at).map(|slot| view.flock.discs[slot as usize]), at as usize);
            if own[..2] == other[..2] {
                self.concentric.push(u64::from(pairs.slots(at as u32)[0]) << 32 | at as u64);
            }
            self.depths[at] = 0.0;
            let are_circles = own[2] == own[3] && other[2] == other[3];
            let disc = |[x, y, radius, _]: [f32; 4]| Disc { center: Vec2::new(x, y), radius };
            if let Some(found) =
                are_circles.then(|| basic_overlap::discs(disc(other), disc(own))).flatten()
            {
                (away_xs[at], away_ys[at], self.depths[at]) =
                    (found.normal.x, found.normal.y, found.depth);
            }
            !are_circles
        });
        self.contacts.clear();
        self.narrow.contacts(view.isa, &self.of_shapes, &pairs, &mut self.contacts);
        for &([at, own_is_first], Manifold { normal, depth, .. }) in &self.contacts {
            let (at, away) = (at as usize, if own_is_first == 1 { -normal } else { normal });
            (away_xs[at], away_ys[at], self.depths[at]) = (away.x, away.y, depth);
        }
        self.concentric.sort_unstable();
        for pile in self.concentric.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            fan_out(&pairs, pile, |at, away| (away_xs[at], away_ys[at]) = away.into());
        }
    }
}

/// Gives a body's pairs with others on the same spot their directions. Ties all resolve along one
/// axis, so a pile would otherwise spread into a line and stay in it. The bodies part as if they stood
/// on a sunflower (Vogel) spiral, in the order that breaks ties.
fn fan_out(pairs: &Pairs<'_>, pile: &mut [u64], mut set_away: impl FnMut(usize, Vec2)) {
    let slots = |pair: u64| pairs.slots(pair as u32);
    let (view, [own, _]) = (pairs.view, slots(pile[0]));
    pile.sort_short_by(|&a, &b| view.tie_order(slots(a)[1], slots(b)[1]));
    let own_rank = pile.partition_point(|&at| view.tie_order(slots(at)[1], own).is_lt());
    let place = |rank: usize| {
        Rotation::from_degrees(rank as f32 * GOLDEN_ANGLE).apply(Vec2::X)
            * (rank as f32 + 0.5).sqrt()
    };
    let own_place = place(own_rank);
    match *pile {
        [at] => {
            let [own, other] = slots(at).map(|slot| view.flock.discs[slot as usize]);
            // The narrow phase has already parted any other two shapes.
            if own[2] == own[3] && other[2] == other[3] {
                set_away(at as u32 as usize, if own_rank == 0 { -Vec2::X } else { Vec2::X });
            }
        }
        _ => {
            for (rank, &at) in pile.iter().enumerate() {
                let away = own_place - place(rank + usize::from(rank >= own_rank));
                set_away(at as u32 as usize, away.normalized().unwrap_or(Vec2::X));
            }
        }
    }
}

/// A batch's pairs for the narrow phase. Each body of a pair must get the same contact, so the two
/// come in the order that breaks ties.
struct Pairs<'a> {
    view: &'a FlockView<'a>,
    vectors: &'a [PairVector],
    other: &'a [u32],
}

impl Pairs<'_> {
    #[inline(always)]
    fn slots(&self, at: u32) -> [u32; 2] {
        [self.vectors[at as usize / LANES].first + at % LANES as u32, self.other[at as usize]]
    }
}

impl Colliders for Pairs<'_> {
    #[inline(always)]
    fn prefetch(&self, [at, _]: [u32; 2]) {
        self.slots(at)
            .into_iter()
            .for_each(|slot| self.view.set.records.prefetch(self.view.body(slot).row));
    }

    /// The ids are the pair's position, and one if its own body comes first.
    #[inline]
    fn get(&self, [at, _]: [u32; 2]) -> ShapePair<'_> {
        let [own, other] = self.slots(at);
        let own_is_first = self.view.tie_order(own, other).is_lt();
        let slots = if own_is_first { [own, other] } else { [other, own] };
        let [first, second] = slots
            .map(|slot| (self.view.body(slot).record(), self.view.flock.position(slot as usize)));
        let posed = [first, second].map(|(record, position)| {
            (&record.shape, Pose { position, rotation: record.rotation })
        });
        ShapePair {
            ids: [at, own_is_first.into()],
            posed,
            classes: [first.0.shape_class, second.0.shape_class],
        }
    }
}
