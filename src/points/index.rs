//! Sorted points, with their Verlet lists if there is a skin.

use super::block::Block;
use super::candidates::Stencil;
use super::cutoff::Cutoff;
use super::input::Points;
use super::real::Real;
use super::rows::{RowBuilder, Rows};
use super::space::Space;
use super::sweep::{PickLists, Sweep};
use super::verlet;
use super::worker::{Worker, workers_for};
use crate::broad::DEFAULT_PAIR_LIMIT;
use crate::error::Error;
use crate::scratch::snug_room;
use crate::simd::Isa;

/// Verlet lists reach farther by this share, which covers the rounding of distances and moves.
const ROUNDING_ALLOWANCE: f64 = 1e-5;

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct Settings<T, const D: usize> {
    pub isa: Isa,
    pub space: Space<T, D>,
    pub skin: T,
    pub pair_limit: usize,
}

impl<T: Real, const D: usize> Default for Settings<T, D> {
    fn default() -> Self {
        Self {
            isa: Isa::default(),
            space: Space::default(),
            skin: T::ZERO,
            pair_limit: DEFAULT_PAIR_LIMIT,
        }
    }
}

/// What an index was built for. Its Verlet lists serve only a search of the same.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Purpose<T: Real, const D: usize> {
    space: Space<T, D>,
    cutoff: T,
    skin: T,
    queries: usize,
    /// Unless they are the queries.
    targets: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Index<T: Real, const D: usize> {
    purpose: Purpose<T, D>,
    /// The queries, and the targets if they are another set.
    sets: [Rows<T, D>; 2],
    builder: RowBuilder<T, D>,
    has_lists: bool,
    lists: PickLists,
    /// Each set's blocks as they were when the lists were made.
    originals: [Vec<Block<T, D>>; 2],
}

impl<T: Real, const D: usize> Index<T, D> {
    /// Takes in new positions, and tells whether it had to sort them.
    pub fn update(
        &mut self,
        settings: &Settings<T, D>,
        (queries, targets): (Points<'_, T, D>, Option<Points<'_, T, D>>),
        cutoff: T,
        workers: &mut Vec<Worker<T, D>>,
    ) -> Result<bool, Error> {
        let Settings { isa, space, skin, pair_limit } = *settings;
        let purpose = Purpose {
            space,
            cutoff,
            skin,
            queries: queries.len(),
            targets: targets.map(|set| set.len()),
        };
        let sets = || std::iter::once(queries).chain(targets);
        let leeway = T::nearest_to(skin.into() / 2.0);
        // The square of a shorter move is too rough to trust.
        let has_skin = leeway * leeway > T::TINY_SQUARE;
        if self.has_lists && purpose == self.purpose {
            let mut each = sets().zip(&mut self.sets).zip(&self.originals);
            if each.all(|((points, rows), originals)| {
                verlet::renew(isa, &space, points, (rows.blocks_mut(), originals), leeway)
            }) {
                return Ok(false);
            }
        }
        (self.purpose, self.has_lists) = (purpose, false);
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
            let sweep = Sweep { cutoff, ..self.sweep(isa, Stencil::Full) };
            let filled =
                lists.fill(&sweep, workers_for(workers, sweep.queries.blocks().len()), pair_limit);
            self.lists = lists;
            filled?;
            for (originals, rows) in self.originals.iter_mut().zip(&self.sets) {
                snug_room(originals, rows.blocks().len()).copy_from_slice(rows.blocks());
            }
            self.has_lists = true;
        }
        Ok(true)
    }

    /// A sweep with this stencil if there is one set, and of the queries against the targets otherwise.
    pub fn sweep(&self, isa: Isa, stencil: Stencil) -> Sweep<'_, T, D> {
        let Purpose { space, cutoff, targets, .. } = self.purpose;
        Sweep {
            isa,
            cutoff: Cutoff::new(space, cutoff),
            queries: &self.sets[0],
            targets: &self.sets[usize::from(targets.is_some())],
            stencil: if targets.is_some() { Stencil::OtherSet } else { stencil },
            known: self.has_lists.then_some(&self.lists),
        }
    }
}
