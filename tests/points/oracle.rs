//! Every pair tested in `f64`, with none of the library's code.

use std::ops::Range;

use crate::scenes::{Float, Scene, Set};

#[derive(Clone, Copy, Debug)]
pub struct Near<const D: usize> {
    pub index: usize,
    pub offset: [f64; D],
    pub square: f64,
}

/// As the manual says, a point outside its period is moved into it and rounded.
fn wrapped<const D: usize, T: Float>(
    set: &Set<D, T>,
    periods: &[Option<Range<T>>; D],
) -> Vec<[f64; D]> {
    let along = |index: usize, axis: usize| {
        let value: f64 = set[axis][index].into();
        match periods[axis].as_ref().map(|range| (range.start.into(), range.end.into())) {
            Some((start, end)) if value < start || value > end => {
                let moved = value - ((value - start) / (end - start)).floor() * (end - start);
                T::of(moved).into().clamp(start, end)
            }
            _ => value,
        }
    };
    (0..set[0].len()).map(|index| std::array::from_fn(|axis| along(index, axis))).collect()
}

/// For each query, the points that are less than `distance` away, in the order of their indices.
pub fn within<const D: usize, T: Float>(scene: &Scene<D, T>, distance: f64) -> Vec<Vec<Near<D>>> {
    let [queries, points] =
        [&scene.queries, scene.targets()].map(|set| wrapped(set, &scene.periods));
    let ends = scene
        .periods
        .clone()
        .map(|range| range.map(|range| (range.start.into(), range.end.into())));
    let near = |from: [f64; D], index: usize| {
        let offset: [f64; D] = std::array::from_fn(|axis| {
            let (from, to) = (from[axis], points[index][axis]);
            match ends[axis] {
                Some((start, end)) if to - from > (end - start) / 2.0 => {
                    (to - end) - (from - start)
                }
                Some((start, end)) if from - to > (end - start) / 2.0 => {
                    (to - start) - (from - end)
                }
                _ => to - from,
            }
        });
        Near { index, offset, square: offset.iter().map(|along| along * along).sum() }
    };
    let list = |(query, &from): (usize, &[f64; D])| {
        let others = (0..points.len()).filter(|&index| scene.points.is_some() || index != query);
        others
            .map(|index| near(from, index))
            .filter(|near| near.square < distance * distance)
            .collect()
    };
    queries.iter().enumerate().map(list).collect()
}

/// Each pair once, in order.
pub fn pairs<const D: usize, T: Float>(
    scene: &Scene<D, T>,
    lists: &[Vec<Near<D>>],
) -> Vec<(usize, Near<D>)> {
    let all =
        lists.iter().enumerate().flat_map(|(a, list)| list.iter().map(move |&near| (a, near)));
    all.filter(|(a, near)| scene.points.is_some() || *a < near.index).collect()
}

impl<const D: usize> Near<D> {
    /// Holds a result to this one, to within a few roundings of its own length.
    pub fn assert_is<T: Float>(
        &self,
        scene: &Scene<D, T>,
        index: usize,
        offset: [T; D],
        distance: f64,
    ) {
        let tolerance = 4.0 * T::PRECISION * self.square.sqrt() + 1e-44;
        assert_eq!(index, self.index);
        assert!((distance - self.square.sqrt()).abs() <= tolerance, "{distance} for {self:?}");
        for (axis, (found, right)) in offset.map(T::into).into_iter().zip(self.offset).enumerate() {
            // Half a period away, both images are as near.
            let period =
                scene.periods[axis].as_ref().map(|range| range.end.into() - range.start.into());
            let is_either =
                period.is_some_and(|period| (right.abs() - period / 2.0).abs() <= tolerance);
            let error = if is_either { found.abs() - right.abs() } else { found - right };
            assert!(error.abs() <= 2.0 * tolerance, "{offset:?} for {self:?}");
        }
    }
}
