//! Searching space that wraps around.
//!
//! Bodies are moved into one period, and those near an edge get copies, or images, beyond the
//! far edge. After an ordinary search, each pair is kept only where it is nearest.

use super::{Wrap, survey};
use crate::broad::{Bodies, Kind, Pair, Sets};
use crate::geometry::{Aabb, Vec2};
use crate::ids::BodyIndex;
use crate::narrow::Finding;
use crate::profile::zone;
use crate::simd::Isa;

/// A number of periods along each axis.
type Turns = [i8; 2];

/// Within one set, a pair needs an image of only one of its bodies, so half the turns serve.
const TURNS: [Turns; 8] = [[1, 0], [0, 1], [1, 1], [1, -1], [-1, 0], [0, -1], [-1, -1], [-1, 1]];

/// The wrapped bodies of the last search, and their images.
#[derive(Default)]
pub(in crate::detector) struct Images {
    wrap: Wrap,
    same_set: bool,
    /// Whether no body spans half a period, so that two that overlap are each other's nearest.
    all_small: bool,
    /// The bodies that may need moving, and then those that may need an image.
    near_seam: Vec<usize>,
    sets: [Copied; 2],
    /// For each image, which follow the bodies of the last set, its body and how it was moved.
    origins: Vec<(BodyIndex, Turns)>,
}

#[derive(Default)]
struct Copied {
    kind: Kind,
    /// The number of bodies, without images.
    len: usize,
    columns: [Vec<f32>; 4],
}

impl Images {
    /// The sets to search in place of `sets`.
    pub fn add<'a>(&'a mut self, isa: Isa, wrap: Wrap, sets: Sets<'a>) -> Sets<'a> {
        self.wrap = wrap;
        if wrap == Wrap::NONE {
            return sets;
        }
        zone!("wrap");
        self.same_set = sets.second.is_none();
        let period = wrap.span(|period, _| [period.start, period.start + period.length]);
        for (copy, set) in self.sets.iter_mut().zip(sets.iter()) {
            survey::not_inside(isa, set, period, &mut self.near_seam);
            copy.fill(wrap, set, &self.near_seam);
        }
        let (reach, size) = survey::measure(isa, self.sets[0].bodies());
        let other_size =
            sets.second.map_or(size, |_| survey::measure(isa, self.sets[1].bodies()).1);
        let halves = wrap.span(|period, _| [0.0, period.length / 2.0]).max;
        self.all_small =
            [size, other_size].iter().all(|size| size.x < halves.x && size.y < halves.y);

        let last = &mut self.sets[usize::from(!self.same_set)];
        let [lows, highs] = [reach.min, reach.max].map(<[f32; 2]>::from);
        let inner = wrap.span(|period, axis| period.beyond_images(lows[axis], highs[axis]));
        survey::not_inside(isa, last.bodies(), inner, &mut self.near_seam);
        self.origins.clear();
        for &turns in &TURNS[..if self.same_set { 4 } else { 8 }] {
            let shift = [0, 1].map(|axis| match wrap.axes[axis] {
                Some(period) => Some(period.length * f64::from(turns[axis])),
                None => (turns[axis] == 0).then_some(0.0),
            });
            let [Some(x), Some(y)] = shift else { continue };
            for &index in &self.near_seam {
                let image = last.shifted(last.row(index), [x, y]);
                if last.outer_bounds(image).overlaps(reach) {
                    last.push(image);
                    self.origins.push((BodyIndex(index as u32), turns));
                }
            }
        }
        Sets { first: self.sets[0].bodies(), second: sets.second.map(|_| self.sets[1].bodies()) }
    }

    /// Names images by their bodies, and drops what is not a pair of nearest images.
    pub fn resolve<T: Finding>(&self, found: &mut Vec<T>) {
        self.retain(
            found,
            self.all_small,
            |item| (item.parts().0, item.parts().1),
            |item, a, b| {
                let (first, _, direction, measure) = item.parts();
                T::new(a, b, if a == first { direction } else { Vec2::ZERO - direction }, measure)
            },
        );
    }

    pub fn resolve_pairs(&self, pairs: &mut Vec<Pair>) {
        // A custom broad phase may list pairs that are far apart.
        self.retain(pairs, false, |pair| (pair.a, pair.b), |_, a, b| Pair { a, b });
    }

    fn retain<T: Copy>(
        &self,
        items: &mut Vec<T>,
        only_images_in_doubt: bool,
        bodies: impl Fn(T) -> (BodyIndex, BodyIndex),
        renamed: impl Fn(T, BodyIndex, BodyIndex) -> T,
    ) {
        if self.wrap == Wrap::NONE {
            return;
        }
        zone!("wrap");
        let (first, last) = (&self.sets[0], &self.sets[usize::from(!self.same_set)]);
        items.retain_mut(|item| {
            let (a, b) = bodies(*item);
            if only_images_in_doubt && a.get() < first.len && b.get() < last.len {
                return true;
            }
            let (b, turns) =
                b.get().checked_sub(last.len).map_or((b, [0, 0]), |image| self.origins[image]);
            let is_nearest = |axis: usize| {
                self.wrap.axes[axis].is_none_or(|period| {
                    let (from, to) = (first.center(a.get(), axis), last.center(b.get(), axis));
                    period.turns_toward(from, to) == turns[axis]
                })
            };
            let keep = a.get() < first.len && is_nearest(0) && is_nearest(1);
            *item =
                if self.same_set && b < a { renamed(*item, b, a) } else { renamed(*item, a, b) };
            keep
        });
    }
}

impl Copied {
    /// Those in `outside` are moved into the period, if they are not in it.
    fn fill(&mut self, wrap: Wrap, bodies: Bodies<'_>, outside: &[usize]) {
        (self.kind, self.len) = (bodies.kind, bodies.len());
        for (column, values) in self.columns.iter_mut().zip(bodies.columns) {
            column.clear();
            column.extend_from_slice(values);
        }
        for &index in outside {
            let shift = [0, 1].map(|axis| {
                wrap.axes[axis].map_or(0.0, |period| period.shift_into(self.center(index, axis)))
            });
            if shift != [0.0; 2] {
                let row = self.shifted(self.row(index), shift);
                self.columns.iter_mut().zip(row).for_each(|(column, value)| column[index] = value);
            }
        }
    }

    fn bodies(&self) -> Bodies<'_> {
        Bodies { kind: self.kind, columns: self.columns.each_ref().map(Vec::as_slice) }
    }

    fn row(&self, index: usize) -> [f32; 4] {
        self.bodies().row(index)
    }

    fn push(&mut self, row: [f32; 4]) {
        self.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
    }

    fn center(&self, index: usize, axis: usize) -> f64 {
        let value = |column: usize| f64::from(self.columns[column][index]);
        match self.kind {
            Kind::Circles => value(axis),
            Kind::Boxes => (value(axis) + value(axis + 2)) / 2.0,
        }
    }

    fn shifted(&self, [a, b, c, d]: [f32; 4], [x, y]: [f64; 2]) -> [f32; 4] {
        let add = |value: f32, shift: f64| (f64::from(value) + shift) as f32;
        match self.kind {
            Kind::Circles => [add(a, x), add(b, y), c, d],
            Kind::Boxes => [add(a, x), add(b, y), add(c, x), add(d, y)],
        }
    }

    fn outer_bounds(&self, row: [f32; 4]) -> Aabb {
        let Aabb { min, max } = self.kind.rough_bounds(row);
        Aabb::new([min.x.next_down(), min.y.next_down()], [max.x.next_up(), max.y.next_up()])
    }
}
