//! The index for a fixed-radius search: a cell list for each set of points, which a Verlet skin lets
//! outlast a step.

use super::block::PointBlock;
use super::candidates::{Labels, Stencil};
use super::cell::PeriodicCell;
use super::cutoff::Cutoff;
use super::images::{Images, Layout, check_images};
use super::input::Points;
use super::lattice::Lattice;
use super::reach::{Combine, Sizes};
use super::real::SimdScalar;
use super::rows::{CellList, CellListBuilder, SectionKind};
use super::rule::{Band, PairRule};
use super::settings::{Method, Settings};
use super::space::{Space, magnitude};
use super::sweep::RowSweep;
use super::verlet;
use crate::error::Error;
use crate::scratch::room;
use crate::simd::Isa;

/// A skin covers no greater change of the cell than this share, so that coordinates keep their scale.
const MOST_STRAIN: f64 = 0.25;

/// What must stay the same for a sort to be reused.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Parameters<T> {
    method: Method,
    combine: Combine,
    cutoff: Option<T>,
    /// Zero if there is none.
    skin: T,
    /// A bit for each periodic axis.
    periodic_axes: u8,
    queries: usize,
    /// The number of targets, or `None` if the queries are also the targets.
    targets: Option<usize>,
}

/// What may change a little without a new sort.
#[derive(Clone, Copy, Debug)]
struct Frame<T, const D: usize> {
    /// Open if there are images.
    space: Space<T, D>,
    cell: PeriodicCell<D>,
    longest_reach: f64,
    /// A bound on how far rounding in `f64` moves an image.
    rounding: f64,
}

impl<T: SimdScalar, const D: usize> Default for Frame<T, D> {
    fn default() -> Self {
        Self {
            space: Space::default(),
            cell: PeriodicCell::OPEN,
            longest_reach: 0.0,
            rounding: 0.0,
        }
    }
}

pub type CheckedSets<'a, T, const D: usize> = (Points<'a, T, D>, Option<Points<'a, T, D>>);

#[derive(Debug, Default)]
pub struct SortedPoints<T: SimdScalar, const D: usize> {
    parameters: Parameters<T>,
    /// At the sort, and now.
    sorted_in: Frame<T, D>,
    frame: Frame<T, D>,
    /// A bound on how far rounding to `T` changes a distance between images.
    image_rounding: f64,
    /// The queries, and the targets if they are another set.
    sets: [CellList<T, D>; 2],
    images: [Images<T, D>; 2],
    builder: CellListBuilder<T, D>,
    /// With a skin, each set's blocks as they are now.
    moved: [Vec<PointBlock<T, D>>; 2],
}

impl<T: SimdScalar, const D: usize> SortedPoints<T, D> {
    /// Takes new positions. Returns whether they had to be sorted.
    pub fn update(
        &mut self,
        settings: &Settings<T, D>,
        method: Method,
        sets @ (queries, targets): CheckedSets<'_, T, D>,
        sizes: &Sizes<'_, T>,
    ) -> Result<bool, Error> {
        let Settings { isa, space, cell, skin, .. } = *settings;
        // A smaller skin is ignored, because squared moves of that size lose bits to underflow.
        let skin =
            if skin.into() * skin.into() / 4.0 > T::TINY_SQUARE.into() { skin } else { T::ZERO };
        let parameters = Parameters {
            method,
            combine: sizes.combine,
            cutoff: sizes.cutoff,
            skin,
            periodic_axes: cell
                .periodic_axes()
                .iter()
                .fold(0, |bits, &is_periodic| 2 * bits + u8::from(is_periodic)),
            queries: queries.len(),
            targets: targets.map(|set| set.len()),
        };
        let mut frame = Frame { space, cell, longest_reach: sizes.longest(), rounding: 0.0 };
        let lattice = (method != Method::NearestImage).then(|| Lattice::new(cell));
        if let Some(lattice) = &lattice {
            let magnitude = queries.magnitude().max(targets.map_or(0.0, |set| set.magnitude()));
            let reach = frame.longest_reach + skin.into();
            check_images(lattice, targets.unwrap_or(queries).len(), reach, magnitude)?;
            lattice.check_magnitude(magnitude).map_err(Error::argument("cell"))?;
            (frame.space, frame.rounding) = (Space::default(), lattice.rounding(magnitude + reach));
        }
        self.frame = frame;
        if skin > T::ZERO
            && parameters == self.parameters
            && self.refresh(isa, lattice.as_ref(), sets, sizes)
        {
            return Ok(false);
        }
        (self.parameters, self.sorted_in) = (parameters, frame);
        self.sort(isa, lattice.as_ref(), sets, sizes);
        Ok(true)
    }

    fn sort(
        &mut self,
        isa: Isa,
        lattice: Option<&Lattice<D>>,
        (queries, targets): CheckedSets<'_, T, D>,
        sizes: &Sizes<'_, T>,
    ) {
        use SectionKind::{Ahead, Behind, Home};
        let (Parameters { method, combine, skin, .. }, mut extent) = (self.parameters, 0.0f64);
        let margin = skin.into() + 2.0 * self.frame.rounding;
        for (at, points) in std::iter::once(queries).chain(targets).enumerate() {
            let list = &mut self.sets[at];
            if let Some(lattice) = lattice {
                let kinds: &[_] = match (method, at == 0 && targets.is_some()) {
                    (_, true) => &[Home],
                    (Method::HalfOfImages, _) => &[Home, Ahead],
                    _ => &[Home, Ahead, Behind],
                };
                let other = sizes.sets[1 - at].largest.into();
                // Points of no size are spaced for those that search among them.
                let reaches = |size: f64| {
                    [if size > 0.0 { size } else { other }, other]
                        .map(|other| combine.of(size, other) + margin)
                };
                let layout = Layout { isa, lattice, kinds, reaches: &reaches };
                self.images[at].sort(&layout, points, sizes.sets[at], &mut self.builder, list);
                extent = list.rows.iter().map(|row| magnitude(row.bounds)).fold(extent, f64::max);
            } else {
                list.clear(points.len());
                self.builder.append(isa, points, sizes.longest() + margin, (Home, 0.0), list);
            }
            if skin > T::ZERO {
                room(&mut self.moved[at], list.blocks().len()).copy_from_slice(list.blocks());
            }
        }
        let has_images = lattice.is_some_and(|lattice| !lattice.is_open());
        self.image_rounding =
            if has_images { (extent + margin) * (1.0 + MOST_STRAIN) * T::EPSILON } else { 0.0 };
    }

    /// Copies in the new positions, if the skin still covers every pair: if the strain times the
    /// reach, plus twice the longest move against the cell, is within it.
    fn refresh(
        &mut self,
        isa: Isa,
        lattice: Option<&Lattice<D>>,
        (queries, targets): CheckedSets<'_, T, D>,
        sizes: &Sizes<'_, T>,
    ) -> bool {
        let (then, now, skin) = (self.sorted_in, self.frame, self.parameters.skin.into());
        let strain = then.cell.strain_to(&now.cell);
        let rounding = self.image_rounding
            + then.rounding
            + now.rounding
            + verlet::rounding(&then.space, &now.space);
        let allowance = (skin - strain.bound() * (then.longest_reach + skin)) / 2.0 - rounding;
        let mut each = std::iter::once(queries).chain(targets).enumerate();
        strain.bound() <= MOST_STRAIN
            && allowance > 0.0
            && each.all(|(at, points)| {
                let list = &self.sets[at];
                let blocks = &mut self.moved[at][..list.blocks().len()];
                match lattice {
                    Some(lattice) => self.images[at].refresh(
                        (lattice, strain),
                        (points, sizes.sets[at]),
                        (blocks, list),
                        allowance,
                    ),
                    None => verlet::refresh(
                        isa,
                        [&then.space, &now.space],
                        points,
                        (blocks, list.blocks()),
                        T::nearest_to(allowance),
                    ),
                }
            })
    }

    pub fn has_skin(&self) -> bool {
        self.parameters.skin > T::ZERO
    }

    /// A sweep with this stencil if there is one set, and of the queries against the targets
    /// otherwise.
    pub fn sweep(&self, isa: Isa, stencil: Stencil) -> RowSweep<'_, T, D> {
        let Parameters { method, combine, cutoff, skin, targets, .. } = self.parameters;
        let (second, has_skin) = (usize::from(targets.is_some()), self.has_skin());
        let (lists, slack) =
            ([&self.sets[0], &self.sets[second]], self.image_rounding + 2.0 * self.frame.rounding);
        let rule = (method != Method::NearestImage).then(|| PairRule {
            cell: &self.frame.cell,
            images: [&self.images[0], &self.images[second]],
            band: Band { combine, slack: T::nearest_to(slack) },
            is_uniform: cutoff.is_some(),
            is_listing: false,
        });
        // The sum of two radii may have been rounded down.
        let cutoff = Cutoff::new(
            self.frame.space,
            cutoff.unwrap_or(T::nearest_to(self.frame.longest_reach * (1.0 + T::EPSILON))),
        );
        let margin = skin.into() + self.image_rounding + 2.0 * self.sorted_in.rounding;
        RowSweep {
            isa,
            cutoff,
            queries: lists[0],
            targets: lists[1],
            stencil: if targets.is_some() { Stencil::OtherSet } else { stencil },
            picking: if has_skin {
                Cutoff::covering(self.sorted_in.space, self.sorted_in.longest_reach + margin)
            } else {
                cutoff
            },
            margin,
            has_skin,
            moved: has_skin
                .then(|| [0, second].map(|at| &self.moved[at][..self.sets[at].blocks().len()])),
            rule,
            labels: Labels::Ids,
        }
    }

    /// A sweep for the pairs that the skin covers, among the points as they were sorted.
    pub fn sweep_with_skin(&self, isa: Isa) -> RowSweep<'_, T, D> {
        let sweep = self.sweep(isa, Stencil::Full);
        let band = |rule: PairRule<'_, T, D>| Band {
            slack: T::nearest_to(sweep.margin * (1.0 + T::EPSILON)),
            ..rule.band
        };
        let rule = sweep.rule.map(|rule| PairRule { band: band(rule), is_listing: true, ..rule });
        RowSweep { cutoff: sweep.picking, moved: None, rule, labels: Labels::Places, ..sweep }
    }
}
