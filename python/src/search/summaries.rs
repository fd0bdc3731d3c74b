//! Results that need no list of pairs: counts, a histogram and clusters.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hitgrid::PointSearch;
use pyo3::prelude::*;

use super::request::{Float, Sets};
use crate::arrays::{Array, column};

/// Space is cut into this many parts for each thread, so that dense parts even out.
const PARTS_PER_THREAD: usize = 4;

fn part_count() -> usize {
    rayon::current_thread_index().map_or(1, |_| PARTS_PER_THREAD * rayon::current_num_threads())
}

pub fn counts<'py, const D: usize, T: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
) -> PyResult<Vec<Array<'py>>> {
    let (mut near, mut counts) = (sets.sort(py, search)?, vec![0; sets.len()]);
    sets.run(py, || near.count_neighbors(&mut counts))?;
    Ok(vec![column(py, &counts, |count| count.cast_signed())?])
}

/// Finds the bin of a distance from a table of equal steps, and then the edges themselves.
struct Bins<'a> {
    edges: &'a [f64],
    steps_per_length: f64,
    /// For each step, a number of edges that are surely no greater than any distance in it.
    passed: Vec<usize>,
}

impl<'a> Bins<'a> {
    fn new(edges: &'a [f64]) -> Self {
        let steps = (8 * edges.len()).clamp(1 << 12, 1 << 20);
        let steps_per_length = steps as f64 / edges.last().map_or(1.0, |&last| last);
        let passed =
            |step| edges.partition_point(|edge| ((edge * steps_per_length) as usize) < step);
        Self { edges, steps_per_length, passed: (0..=steps).map(passed).collect() }
    }

    /// The number of edges that are no greater than the distance.
    fn rank(&self, distance: f64) -> usize {
        let step = (distance * self.steps_per_length) as usize;
        let mut rank = self.passed[step.min(self.passed.len() - 1)];
        while self.edges.get(rank).is_some_and(|&edge| edge <= distance) {
            rank += 1;
        }
        rank
    }
}

/// The number of pairs between each two edges, of which the last is the cutoff.
pub fn histogram<'py, const D: usize, T: Float, Out: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
    edges: &[f64],
) -> PyResult<Vec<Array<'py>>> {
    let (mut near, bins) = (sets.sort(py, search)?, Bins::new(edges));
    let parts = sets.run(py, || {
        let mut parts = vec![vec![0i64; edges.len() + 1]; part_count()];
        near.fold_batches(&mut parts, |counts, batch| {
            for &square in batch.distances_squared {
                counts[bins.rank(Out::rounded(square.into().sqrt()).into())] += 1;
            }
        })?;
        Ok(parts)
    })?;
    // A pair whose distance was rounded up to the cutoff belongs in the last bin.
    let ranks = |bin: usize| bin..=if bin + 1 == edges.len() { bin + 1 } else { bin };
    let total = |&bin: &usize| parts.iter().flat_map(|counts| &counts[ranks(bin)]).sum::<i64>();
    Ok(vec![column(py, &Vec::from_iter(1..edges.len()), total)?])
}

/// A union-find forest that threads share. A parent never has a higher index than its child, so each root is
/// its cluster's first point, in whatever order the pairs come.
struct Forest(Vec<AtomicU32>);

impl Forest {
    fn root(&self, mut point: u32) -> u32 {
        loop {
            let parent = self.0[point as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if grandparent == parent {
                return parent;
            }
            self.0[point as usize].store(grandparent, Relaxed);
            point = grandparent;
        }
    }

    fn join(&self, mut a: u32, mut b: u32) {
        loop {
            (a, b) = (self.root(a), self.root(b));
            let (low, high) = (a.min(b), a.max(b));
            if low == high
                || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
            {
                return;
            }
        }
    }
}

/// Each point's cluster. Clusters are numbered in the order of their first points.
pub fn clusters<'py, const D: usize, T: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
) -> PyResult<Vec<Array<'py>>> {
    let mut near = sets.sort(py, search)?;
    let labels = sets.run(py, || {
        let forest = Forest((0..sets.len() as u32).map(AtomicU32::new).collect());
        near.fold_batches(&mut vec![(); part_count()], |(), batch| {
            batch.a.iter().zip(batch.b).for_each(|(&a, &b)| forest.join(a, b));
        })?;
        let (mut labels, mut count) =
            (Vec::from_iter(forest.0.into_iter().map(AtomicU32::into_inner)), 0);
        for point in 0..labels.len() {
            let parent = labels[point] as usize;
            labels[point] = if parent == point { count } else { labels[parent] };
            count += u32::from(parent == point);
        }
        Ok(labels)
    })?;
    Ok(vec![column(py, &labels, |&label| label as isize)?])
}
