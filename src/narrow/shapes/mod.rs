//! The world's narrow phase: contacts of shapes of every kind, a vector of pairs at a time.
//!
//! Pairs are taken in batches that stay in the cache. A batch is sorted by the kinds of its shapes,
//! and each family of pairs runs its SIMD kernel. Small compounds take a second pass, part against
//! part. The remaining pairs, and the rare lane that `f32` cannot decide, go to the scalar test.
//! Every path gives the same bits as `PlacedShape::contact`.

mod batch;
mod boxes;
mod circles;
mod compounds;
mod groups;
mod hulls;
mod lanes;
mod outcomes;
mod posed;

use self::batch::ShapeBatch;
pub(crate) use self::batch::{Colliders, ShapePair};
pub(crate) use self::boxes::precise_exits;
pub(crate) use self::groups::ShapeClass;
use self::outcomes::{CAPACITY, Outcomes};
use self::posed::contact;
use crate::geometry::Manifold;
use crate::parallel;
use crate::profile::zone;
use crate::simd::{Isa, LANES};

/// Each task gets at least this many pairs, some tens of microseconds of work.
const PAIRS_PER_TASK: usize = 4 * CAPACITY;

/// The working memory of the narrow phase.
#[derive(Default)]
pub(crate) struct ShapeNarrow {
    tasks: Vec<Task>,
}

#[derive(Default)]
struct Task {
    found: Vec<([u32; 2], Manifold)>,
    of_pairs: Outcomes,
    of_parts: Outcomes,
}

impl ShapeNarrow {
    /// Appends the pairs that overlap, with their contacts, in the order given.
    pub fn contacts(
        &mut self,
        isa: Isa,
        pairs: &[[u32; 2]],
        colliders: &impl Colliders,
        found: &mut Vec<([u32; 2], Manifold)>,
    ) {
        let count = parallel::task_count(pairs.len(), PAIRS_PER_TASK);
        let tasks = parallel::states(&mut self.tasks, count);
        // The first task appends in place, so a lone task copies nothing.
        std::mem::swap(found, &mut tasks[0].found);
        parallel::for_each(tasks, |index, task| {
            task.run(isa, &pairs[parallel::share(pairs.len(), index, count)], colliders);
        });
        std::mem::swap(found, &mut tasks[0].found);
        zone!("join");
        tasks[1..].iter_mut().for_each(|task| parallel::append(found, &mut task.found));
    }
}

impl Task {
    fn run(&mut self, isa: Isa, pairs: &[[u32; 2]], colliders: &impl Colliders) {
        if isa.is_scalar() || pairs.len() < LANES {
            zone!("narrow scalar");
            let contacts = pairs.iter().map(|&pair| colliders.get(pair));
            let contacts = contacts.filter_map(|pair| Some((pair.ids, contact(pair.posed)?)));
            return self.found.extend(contacts);
        }
        let (mut batch, mut parts, mut ids) =
            (ShapeBatch::new(), ShapeBatch::new(), [[0; 2]; CAPACITY]);
        for pairs in (0..pairs.len()).step_by(CAPACITY).map(|start| &pairs[start..]) {
            batch.fill(pairs, colliders, &mut ids);
            batch.run(isa, &mut self.of_pairs);
            compounds::settle(isa, &batch, &mut self.of_pairs, &mut parts, &mut self.of_parts);
            self.found.extend(self.of_pairs.hits().map(|(index, contact)| (ids[index], contact)));
        }
    }
}
