//! A Verlet list: the pairs of circles that are within a margin, the skin, of touching. It contains
//! every contact for as long as each circle stays inside the enlarged circle that it was listed
//! with, so until then no broad phase is needed.

use std::collections::TryReserveError;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x16};

use super::resize;
use crate::broad::Bodies;
use crate::detector::{Contact, Detector};
use crate::error::Error;
use crate::geometry::basic_overlap::{self, Disc, NEAR_TANGENT, TINY_SQUARE};
use crate::geometry::{MAX_COORDINATE, Vec2};
use crate::ids::BodyIndex;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::reserve;
use crate::scratch::try_reserve;
use crate::scratch::{Scratch, room};
use crate::simd::load_rows;
use crate::simd::{Isa, LANES, bits, dispatch, lanes_below, load_padded, store, to_rows};

/// Pairs that are tested together, with a bit for each.
pub(super) const GROUP: usize = u64::BITS as usize;
/// With fewer pairs than this for each task, waking a thread costs more than it saves.
const PAIRS_PER_TASK: usize = 32_000;
/// A circle may move by this fraction of its allowed distance, both squared. The rest covers
/// rounding.
const SAFE_SHARE: f32 = 0.999;

#[derive(Clone, Default)]
pub(super) struct VerletList {
    /// The x, y and enlarged radius of each circle when the list was made.
    listed: [Vec<f32>; 3],
    /// The indices `a` and `b` of the pairs, sorted by `a` and then `b`, and padded to whole
    /// groups.
    pairs: [Vec<u32>; 2],
    len: usize,
    buffers: Scratch<Buffers>,
}

#[derive(Default)]
struct Buffers {
    enlarged_radii: Vec<f32>,
    starts: [Vec<u32>; 2],
    by_second: Vec<[u32; 2]>,
    /// This frame's circles, a row each, so that a pair's test takes two loads.
    rows: Vec<[f32; 4]>,
    later_parts: Vec<Vec<Contact>>,
}

impl VerletList {
    /// Takes in this frame's circles, and says whether the list still holds all their contacts.
    pub fn load(&mut self, isa: Isa, circles: Bodies<'_>) -> bool {
        zone!("verlet check");
        let rows = room(&mut self.buffers.rows, circles.len().next_multiple_of(LANES));
        let [xs, ys, radii] = &self.listed;
        let is_same_count = xs.len() == circles.len();
        dispatch!(isa, simd => {
            let mut inside = mask32x16::splat(simd, is_same_count);
            for start in (0..circles.len()).step_by(LANES) {
                // Overwrite the spare field: it holds the index, which read as a float is subnormal
                // and slow.
                let [x, y, radius, _] = circles.block(simd, start);
                to_rows([x, y, radius, radius], &mut rows[start..]);
                if is_same_count {
                    let dx = x - load_padded(simd, xs, start);
                    let dy = y - load_padded(simd, ys, start);
                    let room = load_padded(simd, radii, start) - radius;
                    let moved_squared = dx * dx + dy * dy + TINY_SQUARE;
                    inside &= moved_squared.simd_le(room * room.abs() * SAFE_SHARE);
                }
            }
            inside.all_true()
        })
    }

    /// Rebuilds the list, once `make_room` has made room for the most contacts that it can give. After an
    /// error it is unchanged.
    pub fn rebuild(
        &mut self,
        detector: &mut Detector,
        [xs, ys, radii]: [&[f32]; 3],
        skin: f32,
        make_room: impl FnOnce(usize) -> Result<(), TryReserveError>,
    ) -> Result<(), Error> {
        zone!("verlet list");
        let Buffers { enlarged_radii, starts, by_second, .. } = &mut *self.buffers;
        let enlarged_radii = room(enlarged_radii, radii.len());
        for (enlarged, radius) in enlarged_radii.iter_mut().zip(radii) {
            *enlarged = (radius + skin / 2.0).min(MAX_COORDINATE);
        }
        let near = detector.circles(xs, ys, enlarged_radii)?;
        try_reserve(by_second, near.len())?;
        for column in &mut self.pairs {
            try_reserve(column, near.len() + GROUP)?;
        }
        make_room(near.len() + GROUP)?;
        for (listed, column) in self.listed.iter_mut().zip([xs, ys, enlarged_radii]) {
            resize(listed, column.len(), f32::default);
            listed.copy_from_slice(column);
        }

        // Two counting sorts (a radix sort by `b`, then `a`) give an order that does not depend on
        // when the list was built, and in which a force loop goes through the caller's arrays once.
        let [first_starts, second_starts] = starts.each_mut().map(|starts| room(starts, xs.len()));
        first_starts.fill(0);
        second_starts.fill(0);
        for pair in near {
            first_starts[pair.a] += 1;
            second_starts[pair.b] += 1;
        }
        counts_to_starts(first_starts);
        counts_to_starts(second_starts);
        by_second.resize(near.len(), [0; 2]);
        for pair in near {
            by_second[take_next(&mut second_starts[pair.b])] = [pair.a.0, pair.b.0];
        }
        self.len = near.len();
        let [firsts, seconds] = self.pairs.each_mut().map(|column| {
            resize(column, near.len().next_multiple_of(GROUP), u32::default);
            column[near.len()..].fill(0);
            &mut column[..near.len()]
        });
        for &[a, b] in &*by_second {
            let at = take_next(&mut first_starts[a as usize]);
            (firsts[at], seconds[at]) = (a, b);
        }
        Ok(())
    }

    /// Fills `contacts` from the circles of the last [`load`](Self::load), and `touching` with a
    /// bit for each pair that gave one.
    pub fn test(&mut self, isa: Isa, contacts: &mut Vec<Contact>, touching: &mut Vec<u64>) {
        zone!("verlet narrow");
        let Buffers { rows, later_parts, .. } = &mut *self.buffers;
        let (groups, task_count) =
            (self.len.div_ceil(GROUP), parallel::task_count(self.len, PAIRS_PER_TASK));
        resize(touching, groups, u64::default);
        let later_parts = parallel::states(later_parts, task_count - 1);
        let mut touching = &mut touching[..];
        let lists = std::iter::once(&mut *contacts).chain(&mut *later_parts).enumerate();
        let mut tasks: super::Tasks<_> = lists
            .map(|(task, list)| {
                let own = parallel::share(groups, task, task_count);
                list.clear();
                // The other lists are appended to the first, so it needs room for all.
                reserve(list, GROUP * if task == 0 { groups } else { own.len() });
                (own.start, touching.split_off_mut(..own.len()).expect("shares add up"), list)
            })
            .collect();
        let pairs = Pairs { rows, firsts: &self.pairs[0], seconds: &self.pairs[1] };
        parallel::for_each(&mut tasks, |_, (first_group, touching, list)| {
            let groups = (*first_group..).map(|at| at * GROUP..self.len.min((at + 1) * GROUP));
            if isa.is_scalar() {
                for (group, touching) in groups.zip(&mut **touching) {
                    *touching = pairs.test_each(group, list);
                }
                return;
            }
            dispatch!(vector isa, simd => {
                let mut results = Results {
                    offsets: [[0.0; 4]; GROUP],
                    distances: [0.0; GROUP],
                    depths: [0.0; GROUP],
                };
                for (group, touching) in groups.zip(&mut **touching) {
                    *touching = pairs.test_group(simd, group, &mut results, list);
                }
            });
        });
        drop(tasks);
        later_parts.iter_mut().for_each(|part| parallel::append(contacts, part));
    }
}

fn counts_to_starts(counts: &mut [u32]) {
    counts.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total));
}

#[inline]
fn take_next(next: &mut u32) -> usize {
    *next += 1;
    *next as usize - 1
}

#[derive(Clone, Copy)]
struct Pairs<'a> {
    rows: &'a [[f32; 4]],
    firsts: &'a [u32],
    seconds: &'a [u32],
}

/// What each pair of a group would give if it touched.
#[repr(align(64))]
struct Results {
    offsets: [[f32; 4]; GROUP],
    distances: [f32; GROUP],
    depths: [f32; GROUP],
}

impl Pairs<'_> {
    /// Appends the contacts of a group by the plain test, and returns a bit for each.
    #[inline(never)]
    fn test_each(self, group: Range<usize>, contacts: &mut Vec<Contact>) -> u64 {
        let disc = |body: BodyIndex| {
            let [x, y, radius, _] = self.rows[body];
            Disc { center: Vec2::new(x, y), radius }
        };
        let mut touching = 0;
        for pair in group {
            let (a, b) = (BodyIndex(self.firsts[pair]), BodyIndex(self.seconds[pair]));
            if let Some(overlap) = basic_overlap::discs(disc(a), disc(b)) {
                contacts.push(Contact { a, b, normal: overlap.normal, depth: overlap.depth });
                touching |= 1 << (pair % GROUP);
            }
        }
        touching
    }

    /// The SIMD form of [`Self::test_each`], with bit-identical results. It falls back to that test
    /// if any pair of the group is too close to call in `f32`.
    #[inline(always)]
    fn test_group<S: Simd>(
        self,
        simd: S,
        group: Range<usize>,
        results: &mut Results,
        contacts: &mut Vec<Contact>,
    ) -> u64 {
        let firsts = &self.firsts[group.start..][..GROUP];
        let seconds = &self.seconds[group.start..][..GROUP];
        // One signed sum of two rows gives the offset and the sum of the radii, so only that row
        // needs transposing.
        let signs = f32x4::load_array(simd, [-1.0, -1.0, 1.0, 0.0]);
        for ((offset, &a), &b) in results.offsets.iter_mut().zip(firsts).zip(seconds) {
            let a = f32x4::load_array_ref(simd, &self.rows[a as usize]);
            let b = f32x4::load_array_ref(simd, &self.rows[b as usize]);
            (b + a * signs).store_slice(offset);
        }
        let (mut touching, mut undecided) = (0u64, 0);
        for at in (0..group.len()).step_by(LANES) {
            let live = lanes_below(group.len() - at);
            let [dx, dy, reach, _] = load_rows(simd, &results.offsets, at);
            let (distance_squared, reach_squared) = (dx * dx + dy * dy, reach * reach);
            let near_tangent =
                (distance_squared - reach_squared).abs().simd_le(reach_squared * NEAR_TANGENT);
            undecided |= bits(near_tangent | distance_squared.simd_lt(TINY_SQUARE)) & live;
            touching |= u64::from(bits(distance_squared.simd_lt(reach_squared)) & live) << at;
            let distance = distance_squared.sqrt();
            store(distance, &mut results.distances, at);
            store(reach - distance, &mut results.depths, at);
        }
        if undecided != 0 {
            return self.test_each(group, contacts);
        }
        let mut left = touching;
        contacts.extend((0..touching.count_ones()).map(|_| {
            let at = left.trailing_zeros() as usize % GROUP;
            left &= left.wrapping_sub(1);
            let [dx, dy, ..] = results.offsets[at];
            let (a, b) = (BodyIndex(firsts[at]), BodyIndex(seconds[at]));
            let normal = Vec2::new(dx, dy) / results.distances[at];
            Contact { a, b, normal, depth: results.depths[at] }
        }));
        touching
    }
}
