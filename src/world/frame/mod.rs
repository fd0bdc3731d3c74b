//! From the columns to contacts: bounds, candidates and the narrow phase.

mod columns;
mod passes;
mod plan;

use self::columns::Columns;
use self::passes::Passes;
use self::plan::Plan;
use super::buffers::{clone_by_field, keep_headroom};
use super::slots::FIXED;
use super::store::{BodyId, Store};
use super::tree::{Builder, Join, Tree};
use crate::detector::{Contact, Detector, FrameStats};
use crate::error::Error;
use crate::geometry::Manifold;
use crate::narrow::shapes::ShapeNarrow;
use crate::profile::{Stopwatch, zone};

/// A frame's contacts as the kernels leave them. Each index is a [`BodyId`].
#[derive(Default)]
pub(super) struct Found {
    /// Among moving circles that a pass took by themselves. `a` may have the greater handle.
    pub circles: Vec<Contact>,
    /// All others. `a` has the lesser handle.
    pub shapes: Vec<([BodyId; 2], Manifold)>,
}
clone_by_field!(Found { circles, shapes });

impl Found {
    pub fn len(&self) -> usize {
        self.circles.len() + self.shapes.len()
    }

    pub fn clear(&mut self) {
        self.circles.clear();
        self.shapes.clear();
    }

    pub fn pairs(&self) -> impl Iterator<Item = [BodyId; 2]> {
        let circles = self.circles.iter().map(|contact| [contact.a.0, contact.b.0]);
        circles.chain(self.shapes.iter().map(|&(pair, _)| pair))
    }
}

/// The buffers of a frame, and its plan.
#[derive(Default)]
pub(super) struct Pipeline {
    plan: Plan,
    columns: [Columns; 2],
    candidates: Vec<[BodyId; 2]>,
    join: Join,
    pool_tree: (Tree, Builder),
    narrow: ShapeNarrow<[BodyId; 2]>,
}

impl Clone for Pipeline {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _source: &Self) {
        self.plan.forget();
    }
}

impl Pipeline {
    pub fn detect(
        &mut self,
        store: &mut Store,
        detector: &mut Detector,
        found: &mut Found,
    ) -> Result<FrameStats, Error> {
        let stopwatch = Stopwatch::start();
        if std::mem::take(&mut store.moving.plan_is_stale) {
            self.plan.forget();
        }
        let store = &*store;
        found.clear();
        self.candidates.clear();

        let mut passes = Passes::new(detector, &store.moving);
        self.pair_moving(&mut passes, &mut found.circles)?;
        self.pair_with_fixed(&mut passes, store)?;
        let mut stats = passes.finish();
        keep_headroom(&mut self.candidates);

        let narrow_stopwatch = Stopwatch::start();
        if !self.candidates.is_empty() {
            let posed = |id| (store.get(id).shape(), store.get(id).pose());
            let bodies = |[a, b]: [BodyId; 2]| [posed(a), posed(b)];
            self.narrow.contacts(detector.isa(), &self.candidates, bodies, &mut found.shapes);
        }
        stats.narrow_time += narrow_stopwatch.elapsed();
        stats.broad_time = stopwatch.elapsed().saturating_sub(stats.narrow_time);
        stats.bodies = store.moving.len() + store.fixed().len();
        stats.contacts = found.len();
        Ok(stats)
    }

    /// Nothing here takes time for the fixed bodies that no moving body is near.
    fn pair_with_fixed(&mut self, passes: &mut Passes, store: &Store) -> Result<(), Error> {
        zone!("fixed bodies");
        let Some(tree) = store.fixed().tree(passes.isa()) else { return Ok(()) };
        let probes = store.moving.entries();
        let pairs = self.join.run(passes.isa(), tree, probes, &|_, _| true, passes.pairs_left());
        let pairs = pairs.ok_or_else(|| passes.too_many())?;
        passes.count(pairs.len());
        self.candidates.extend(pairs.iter().map(|&[moving, fixed]| {
            let [a, b] = [moving, fixed | FIXED];
            if store.handle(a) < store.handle(b) { [a, b] } else { [b, a] }
        }));
        Ok(())
    }
}
