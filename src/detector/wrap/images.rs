//! Pair search under periodic boundary conditions, with ghost copies (images).
//!
//! An ordinary search finds the pairs that do not cross a seam, so any broad phase works unchanged.
//! A second, small search finds the rest: it tests the bodies near a seam against images of the
//! bodies near the opposite seam. A pair is kept only between its nearest images (the minimum-image
//! convention).

use super::Wrap;
use super::fold::Folded;
use super::survey::{self, SetBounds};
use crate::broad::Output;
use crate::broad::{Bodies, Pair, RowLayout, Sets};
use crate::detector::engine::PairEngine;
use crate::detector::stats::FrameStats;
use crate::error::Error;
use crate::ids::BodyIndex;
use crate::narrow::Contact;
use crate::narrow::precise::{RoundedBoxF64, test_pair};
use crate::profile::zone;
use crate::simd::Isa;

/// How many periods an image is shifted by, along each axis.
type ImageOffset = [i8; 2];

/// The eight neighboring images. Within one set the first four are enough, because a pair needs an
/// image of only one of its bodies.
const IMAGE_OFFSETS: [ImageOffset; 8] =
    [[1, 0], [0, 1], [1, 1], [1, -1], [-1, 0], [0, -1], [-1, -1], [-1, 1]];

/// The memory for searching space that wraps.
#[derive(Default)]
pub(crate) struct Images {
    folded: [Folded; 2],
    seams: Seams,
}

/// The search across the seams. It works in `f64`, where moving an image loses nothing.
#[derive(Default)]
struct Seams {
    engine: PairEngine,
    near: Vec<BodyIndex>,
    /// The first set's bodies near a seam, and the images of the last set's.
    sides: [Copies; 2],
}

#[derive(Default)]
struct Copies {
    kind: RowLayout,
    columns: [Vec<f64>; 4],
    /// For each copy, its body and how it was moved.
    origins: Vec<(BodyIndex, ImageOffset)>,
}

/// Bodies that lie within about one period, and the space that they wrap in.
#[derive(Clone, Copy)]
struct WrappedSets<'a> {
    wrap: Wrap,
    sets: Sets<'a>,
    bounds: SetBounds,
}

impl Images {
    /// Fills `found`. The engine itself knows nothing of wrapping.
    pub fn find(
        &mut self,
        (engine, wrap): (&mut PairEngine, Wrap),
        sets: Sets<'_>,
        parts: &mut Output<Contact>,
        found: &mut Vec<Contact>,
    ) -> Result<FrameStats, Error> {
        if wrap == Wrap::NONE {
            return engine.find(sets, parts, found);
        }
        let wrapped = WrappedSets::new(engine.isa(), wrap, sets, &mut self.folded);
        let mut stats = engine.find(wrapped.sets, parts, found)?;
        zone!("wrap");
        if !wrapped.has_only_small_bodies() {
            found.retain(|item| wrapped.is_nearest(Pair { a: item.a, b: item.b }, [0, 0]));
        }
        let crossing = self.seams.search(engine, wrapped, stats.candidates, |a, b| {
            found.extend(test_pair(a, b));
        });
        stats.candidates += crossing.inspect_err(|_| found.clear())?;
        Ok(stats)
    }

    /// Fills the engine's list of candidates.
    pub fn candidates(
        &mut self,
        (engine, wrap): (&mut PairEngine, Wrap),
        sets: Sets<'_>,
    ) -> Result<FrameStats, Error> {
        if wrap == Wrap::NONE {
            return engine.candidates(sets);
        }
        let wrapped = WrappedSets::new(engine.isa(), wrap, sets, &mut self.folded);
        let stats = engine.candidates(wrapped.sets)?;
        zone!("wrap");
        // Even among small bodies, a custom broad phase may list pairs that are far apart.
        let mut pairs = std::mem::take(&mut engine.list.pairs);
        pairs.retain(|&pair| wrapped.is_nearest(pair, [0, 0]));
        let crossing = self.seams.search(engine, wrapped, stats.candidates, |(a, _), (b, _)| {
            pairs.push(Pair { a, b });
        });
        engine.list.pairs = pairs;
        crossing.map(|_| stats)
    }
}

impl<'a> WrappedSets<'a> {
    fn new(isa: Isa, wrap: Wrap, sets: Sets<'a>, [first, second]: &'a mut [Folded; 2]) -> Self {
        zone!("wrap");
        let bounds = survey::measure(isa, sets);
        let folds = [0, 1]
            .map(|axis| wrap.axes[axis].filter(|period| !period.nearly_holds(bounds.axes[axis])));
        if folds == [None; 2] {
            return Self { wrap, sets, bounds };
        }
        let second = sets.second.map(|set| second.of(isa, set, folds));
        let sets = Sets { first: first.of(isa, sets.first, folds), second };
        Self { wrap, sets, bounds: survey::measure(isa, sets) }
    }

    /// Whether no body spans half a period, so that two that overlap are each other's nearest.
    fn has_only_small_bodies(&self) -> bool {
        self.wrap.axes.iter().zip(self.bounds.axes).all(|(period, span)| {
            period.is_none_or(|period| span.widest_body < period.length / 2.0)
        })
    }

    /// Whether moving `b` by this offset brings it nearest to `a`.
    fn is_nearest(&self, Pair { a, b }: Pair, offset: ImageOffset) -> bool {
        let (first, last) = (self.sets.first, self.sets.last());
        let (a, b) = (first.precise_row(a.get()), last.precise_row(b.get()));
        (0..2).all(|axis| {
            self.wrap.axes[axis].is_none_or(|period| {
                let from = first.kind.center(a[axis], a[axis + 2]);
                period.periods_toward(from, last.kind.center(b[axis], b[axis + 2])) == offset[axis]
            })
        })
    }

    /// For each axis, the range within which a body has no image that reaches any body.
    fn interior(&self) -> [[f64; 2]; 2] {
        [0, 1].map(|axis| {
            let span = self.bounds.axes[axis];
            self.wrap.axes[axis].map_or([f64::NEG_INFINITY, f64::INFINITY], |period| {
                [span.max - period.length, span.min + period.length]
            })
        })
    }
}

impl Seams {
    /// Visits each pair whose nearest images' bounds overlap across a seam, and returns the number
    /// of candidates. They count toward the pair limit of `main`, of which `spent` is already used.
    fn search(
        &mut self,
        main: &PairEngine,
        wrapped: WrappedSets<'_>,
        spent: usize,
        mut visit: impl FnMut((BodyIndex, RoundedBoxF64), (BodyIndex, RoundedBoxF64)),
    ) -> Result<usize, Error> {
        let limit = main.list.limit;
        (self.engine.list.isa, self.engine.list.limit) = (main.isa(), limit.saturating_sub(spent));
        self.copy(main.isa(), wrapped);
        let [bodies, images] = &self.sides;
        let sets = Sets::between(bodies.bodies(), images.bodies());
        let stats = self.engine.candidates(sets).map_err(|_| Error::gave_up(limit))?;
        for pair in &self.engine.list.pairs {
            let ((a, _), (b, offset)) = (bodies.origins[pair.a], images.origins[pair.b]);
            if wrapped.is_nearest(Pair { a, b }, offset) {
                let (a, b) = ((a, bodies.shape(pair.a)), (b, images.shape(pair.b)));
                if wrapped.sets.second.is_none() && b.0 < a.0 { visit(b, a) } else { visit(a, b) }
            }
        }
        Ok(stats.candidates)
    }

    fn copy(&mut self, isa: Isa, wrapped: WrappedSets<'_>) {
        let (WrappedSets { wrap, sets, bounds }, [bodies, images]) = (wrapped, &mut self.sides);
        let (first, last) = (sets.first, sets.last());
        survey::not_inside(isa, first, wrapped.interior(), &mut self.near);
        bodies.clear(first.kind);
        self.near.iter().for_each(|&body| bodies.push(first.precise_row(body.get()), body, [0, 0]));
        if let Some(second) = sets.second {
            survey::not_inside(isa, second, wrapped.interior(), &mut self.near);
        }
        images.clear(last.kind);
        for &offset in &IMAGE_OFFSETS[..if sets.second.is_none() { 4 } else { 8 }] {
            let shift = [0, 1].map(|axis| match wrap.axes[axis] {
                Some(period) => Some(period.length * f64::from(offset[axis])),
                None => (offset[axis] == 0).then_some(0.0),
            });
            let [Some(x), Some(y)] = shift else { continue };
            for &body in &self.near {
                let [a, b, c, d] = last.precise_row(body.get());
                let image = match last.kind {
                    RowLayout::Circles | RowLayout::Centered => [a + x, b + y, c, d],
                    RowLayout::Boxes => [a + x, b + y, c + x, d + y],
                };
                if bounds.meets(last.kind, image) {
                    images.push(image, body, offset);
                }
            }
        }
    }
}

impl Copies {
    fn clear(&mut self, kind: RowLayout) {
        self.kind = kind;
        self.columns.iter_mut().for_each(Vec::clear);
        self.origins.clear();
    }

    fn push(&mut self, row: [f64; 4], body: BodyIndex, offset: ImageOffset) {
        self.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        self.origins.push((body, offset));
    }

    fn bodies(&self) -> Bodies<'_> {
        Bodies::precise(self.kind, self.columns.each_ref().map(Vec::as_slice))
    }

    fn shape(&self, copy: BodyIndex) -> RoundedBoxF64 {
        RoundedBoxF64::new(self.kind, self.columns.each_ref().map(|column| column[copy]))
    }
}
