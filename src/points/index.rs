//! The index for a fixed-radius search: a cell list for each set of points, and Verlet lists if
//! there is a skin.

use super::block::PointBlock;
use super::candidates::Stencil;
use super::cutoff::Cutoff;
use super::input::Points;
use super::real::SimdScalar;
use super::rows::{CellList, CellListBuilder};
use super::space::Space;
use super::sweep::{RowSweep, VerletLists};
use super::verlet;
use super::worker::{Worker, workers_for};
use crate::broad::DEFAULT_PAIR_LIMIT;
use crate::error::Error;
use crate::scratch::room;
use crate::simd::Isa;

/// The radius of the Verlet lists is enlarged by this fraction, to cover rounding in distances and
/// displacements.
const ROUNDING_ALLOWANCE: f64 = 1e-5;

/// The settings that persist from one search to the next.
#[derive(Clone, Copy, Debug)]
pub struct Settings<T, const D: usize> {
    pub isa: Isa,
    pub space: Space<T, D>,
    pub skin: T,
    pub pair_limit: usize,
}

impl<T: SimdScalar, const D: usize> Default for Settings<T, D> {
    fn default() -> Self {
        Self {
            isa: Isa::default(),
            space: Space::default(),
            skin: T::ZERO,
            pair_limit: DEFAULT_PAIR_LIMIT,
        }
    }
}

/// The parameters that an index was built for. Its Verlet lists can be reused only while they stay
/// the same.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct BuildParameters<T: SimdScalar, const D: usize> {
    space: Space<T, D>,
    cutoff: T,
    skin: T,
    queries: usize,
    /// The number of targets, or `None` if the queries are also the targets.
    targets: Option<usize>,
}

#[derive(Debug, Default)]
pub struct PointIndex<T: SimdScalar, const D: usize> {
    parameters: BuildParameters<T, D>,
    /// The queries, and the targets if they are another set.
    sets: [CellList<T, D>; 2],
    builder: CellListBuilder<T, D>,
    has_lists: bool,
    lists: VerletLists,
    /// Each set's blocks as they were when the lists were made.
    originals: [Vec<PointBlock<T, D>>; 2],
}

impl<T: SimdScalar, const D: usize> PointIndex<T, D> {
    /// Updates the index with new positions. Returns whether it had to be rebuilt.
    pub fn update(
        &mut self,
        settings: &Settings<T, D>,
        (queries, targets): (Points<'_, T, D>, Option<Points<'_, T, D>>),
        cutoff: T,
        workers: &mut Vec<Worker<T, D>>,
    ) -> Result<bool, Error> {
        let Settings { isa, space, skin, pair_limit } = *settings;
        let parameters = BuildParameters {
            space,
            cutoff,
            skin,
            queries: queries.len(),
            targets: targets.map(|set| set.len()),
        };
        let sets = || std::iter::once(queries).chain(targets);
        let max_displacement = T::nearest_to(skin.into() / 2.0);
        // A smaller skin is ignored, because squared displacements of that size lose bits to
        // underflow.
        let has_skin = max_displacement * max_displacement > T::TINY_SQUARE;
        if self.has_lists && parameters == self.parameters {
            let mut each = sets().zip(&mut self.sets).zip(&self.originals);
            if each.all(|((points, rows), originals)| {
                verlet::refresh(
                    isa,
                    &space,
                    points,
                    (rows.blocks_mut(), originals),
                    max_displacement,
                )
            }) {
                return Ok(false);
            }
        }
        (self.parameters, self.has_lists) = (parameters, false);
        let reach = if has_skin {
            (cutoff.into() + skin.into()) * (1.0 + ROUNDING_ALLOWANCE)
        } else {
            cutoff.into()
        };
        for (points, rows) in sets().zip(&mut self.sets) {
            self.builder.build(isa, points, reach, rows);
        }
        if has_skin {
            let mut lists = std::mem::take(&mut self.lists);
            let cutoff = Cutoff::new(space, T::nearest_to(reach));
            let sweep = RowSweep { cutoff, ..self.sweep(isa, Stencil::Full) };
            let filled =
                lists.fill(&sweep, workers_for(workers, sweep.queries.blocks().len()), pair_limit);
            self.lists = lists;
            filled?;
            for (originals, rows) in self.originals.iter_mut().zip(&self.sets) {
                room(originals, rows.blocks().len()).copy_from_slice(rows.blocks());
            }
            self.has_lists = true;
        }
        Ok(true)
    }

    /// A sweep with this stencil if there is one set, and of the queries against the targets
    /// otherwise.
    pub fn sweep(&self, isa: Isa, stencil: Stencil) -> RowSweep<'_, T, D> {
        let BuildParameters { space, cutoff, targets, .. } = self.parameters;
        RowSweep {
            isa,
            cutoff: Cutoff::new(space, cutoff),
            queries: &self.sets[0],
            targets: &self.sets[usize::from(targets.is_some())],
            stencil: if targets.is_some() { Stencil::OtherSet } else { stencil },
            verlet_lists: self.has_lists.then_some(&self.lists),
        }
    }
}
