//! Moving the points of an upright box into their blocks, while a Verlet skin spares the sort.

use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::prelude::*;

use super::block::PointBlock;
use super::input::Points;
use super::real::{SimdScalar, WIDTH, count_true};
use super::space::{Space, length_squared};
use crate::parallel;
use crate::profile::zone;
use crate::simd::{Isa, dispatch, prefetch};

/// With fewer blocks than this for each task, waking a thread costs more than it saves.
const BLOCKS_PER_TASK: usize = 1_000;
/// The prefetch distance, in blocks. Without prefetching, each read of a coordinate would miss the
/// cache.
const PREFETCH_DISTANCE: usize = 4;

/// A bound on the rounding of a point that is scaled from one box to another.
pub fn rounding<T: SimdScalar, const D: usize>(then: &Space<T, D>, now: &Space<T, D>) -> f64 {
    let periods = then.periods.iter().chain(&now.periods).flatten().filter(|_| then != now);
    periods.fold(0.0, |sum, period| {
        sum + (period.start.into().abs() + period.end.into().abs()) * T::EPSILON
    })
}

/// Copies the new coordinates into the blocks. Returns whether every point is still within
/// `max_displacement` of its position in `originals`, scaled with the box. If not, the blocks are only partly updated.
pub fn refresh<T: SimdScalar, const D: usize>(
    isa: Isa,
    [then, now]: [&Space<T, D>; 2],
    points: Points<'_, T, D>,
    (blocks, originals): (&mut [PointBlock<T, D>], &[PointBlock<T, D>]),
    max_displacement: T,
) -> bool {
    zone!("renew");
    let per_task =
        blocks.len().div_ceil(parallel::task_count(blocks.len(), BLOCKS_PER_TASK)).max(1);
    let moved_too_far = AtomicBool::new(false);
    // For each axis that has changed: its old start, its scale and its new start.
    let scalings: [_; D] = std::array::from_fn(|axis| {
        let (then, now) =
            then.periods[axis].zip(now.periods[axis]).filter(|(then, now)| then != now)?;
        let scale = (now.end.into() - now.start.into()) / (then.end.into() - then.start.into());
        Some((then.start, T::nearest_to(scale), now.start))
    });
    parallel::for_each_job(
        blocks.chunks_mut(per_task).zip(originals.chunks(per_task)),
        |(blocks, originals)| {
            dispatch!(isa, simd => for (number, (block, original)) in
                blocks.iter_mut().zip(originals).enumerate()
            {
                let (ids, coming) = (
                    original.points(),
                    originals.get(number + PREFETCH_DISTANCE).unwrap_or(original),
                );
                for (along, column) in block.at.iter_mut().zip(points.columns) {
                    for (lane, &id) in ids.iter().enumerate().take(WIDTH) {
                        prefetch(column, coming.ids[lane] as usize);
                        along[lane] = column[id as usize];
                    }
                }
                let mut expected = original.vectors(simd);
                for (along, scaling) in expected.iter_mut().zip(scalings) {
                    if let Some((old_start, scale, start)) = scaling {
                        *along = (*along - old_start) * scale + start;
                    }
                }
                // A spare lane's displacement is NaN, so it is never counted.
                let moves = now.offsets(simd, &expected, &block.vectors(simd));
                if count_true(length_squared(moves).simd_le(max_displacement * max_displacement))
                    < ids.len()
                {
                    return moved_too_far.store(true, Ordering::Relaxed);
                }
            });
        },
    );
    !moved_too_far.into_inner()
}
