//! Space that wraps around.
//!
//! Bodies are moved into one period, and those near an edge get copies, or images, beyond the
//! far edge. After an ordinary search, each pair is kept only where it is nearest.

use std::ops::Range;

use crate::broad::{Bodies, Kind, Pair, Sets};
use crate::error::Error;
use crate::geometry::{Aabb, Fault, Vec2, check_coordinate};
use crate::ids::BodyIndex;
use crate::narrow::Finding;
use crate::profile::zone;

/// The axes on which space wraps around. Bodies may lie outside the range; they are wrapped.
/// Each pair is tested once, between its nearest images.
///
/// ```
/// use hitgrid::{Detector, Vec2, Wrap};
///
/// let mut detector = Detector::default();
/// detector.set_wrap(Wrap::NONE.with_x(0.0..100.0)?);
/// let contacts = detector.circles(&[0.5, 99.5], &[0.0; 2], &[1.0; 2])?;
/// assert_eq!(contacts[0].normal, Vec2::new(-1.0, 0.0));
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wrap {
    axes: [Option<Period>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Period {
    start: f64,
    length: f64,
}

impl Wrap {
    /// Space that does not wrap.
    pub const NONE: Self = Self { axes: [None; 2] };

    /// Also wraps x, so that the ends of the range are the same place.
    ///
    /// # Errors
    /// If the range is empty or beyond the coordinate limit.
    pub fn with_x(self, range: Range<f32>) -> Result<Self, Error> {
        Ok(Self { axes: [Some(Period::new(range)?), self.axes[1]] })
    }

    /// Also wraps y, so that the ends of the range are the same place.
    ///
    /// # Errors
    /// If the range is empty or beyond the coordinate limit.
    pub fn with_y(self, range: Range<f32>) -> Result<Self, Error> {
        Ok(Self { axes: [self.axes[0], Some(Period::new(range)?)] })
    }

    /// For x and y, a start and an end that give this same wrap.
    #[cfg(feature = "serde")]
    pub(super) fn ranges(self) -> [Option<[f32; 2]>; 2] {
        let ends = |Period { start, length }| [start as f32, (start + length) as f32];
        self.axes.map(|period| period.map(ends))
    }
}

impl Period {
    fn new(Range { start, end }: Range<f32>) -> Result<Self, Error> {
        let in_order = if start < end {
            Ok(())
        } else {
            Err(Fault::OutOfRange { name: "end", must_be: "above start" })
        };
        let checked =
            check_coordinate("start", start).and(check_coordinate("end", end)).and(in_order);
        checked.map_err(Error::argument("range"))?;
        Ok(Self { start: start.into(), length: f64::from(end) - f64::from(start) })
    }

    /// What to add to a coordinate to bring it into the period.
    fn shift_into(self, value: f64) -> f64 {
        let offset = value - self.start;
        if (0.0..self.length).contains(&offset) {
            0.0
        } else {
            -libm::floor(offset / self.length) * self.length
        }
    }

    /// How many periods to add to `to` to bring it nearest to `from`.
    fn turns_toward(self, from: f64, to: f64) -> i8 {
        i8::from(from - to > self.length / 2.0) - i8::from(to - from > self.length / 2.0)
    }
}

/// A number of periods along each axis.
type Turns = [i8; 2];

/// Within one set, a pair needs an image of only one of its bodies, so half the turns serve.
const TURNS: [Turns; 8] = [[1, 0], [0, 1], [1, 1], [1, -1], [-1, 0], [0, -1], [-1, -1], [-1, 1]];

/// The wrapped bodies of the last search, and their images.
#[derive(Default)]
pub(super) struct Images {
    wrap: Wrap,
    same_set: bool,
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
    pub fn add<'a>(&'a mut self, wrap: Wrap, sets: Sets<'a>) -> Sets<'a> {
        self.wrap = wrap;
        if wrap == Wrap::NONE {
            return sets;
        }
        zone!("wrap");
        self.same_set = sets.second.is_none();
        self.sets.iter_mut().zip(sets.iter()).for_each(|(copy, set)| copy.fill(wrap, set));
        self.origins.clear();
        let first = &self.sets[0];
        let reach =
            (0..first.len).map(|index| first.outer_bounds(first.row(index))).reduce(Aabb::union);
        let last = &mut self.sets[usize::from(!self.same_set)];
        for &turns in &TURNS[..if self.same_set { 4 } else { 8 }] {
            let shift = [0, 1].map(|axis| match wrap.axes[axis] {
                Some(period) => Some(period.length * f64::from(turns[axis])),
                None => (turns[axis] == 0).then_some(0.0),
            });
            let ([Some(x), Some(y)], Some(reach)) = (shift, reach) else { continue };
            for index in 0..last.len {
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
            |item| (item.parts().0, item.parts().1),
            |item, a, b| {
                let (first, _, direction, measure) = item.parts();
                T::new(a, b, if a == first { direction } else { Vec2::ZERO - direction }, measure)
            },
        );
    }

    pub fn resolve_pairs(&self, pairs: &mut Vec<Pair>) {
        self.retain(pairs, |pair| (pair.a, pair.b), |_, a, b| Pair { a, b });
    }

    fn retain<T: Copy>(
        &self,
        items: &mut Vec<T>,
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
    fn fill(&mut self, wrap: Wrap, bodies: Bodies<'_>) {
        (self.kind, self.len) = (bodies.kind, bodies.len());
        for (column, values) in self.columns.iter_mut().zip(bodies.columns) {
            column.clear();
            column.extend_from_slice(values);
        }
        for index in 0..self.len {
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
