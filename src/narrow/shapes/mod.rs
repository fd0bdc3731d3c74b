//! The world's narrow phase: contacts of shapes of every kind, a vector of pairs at a time.
//!
//! Pairs are taken in batches that stay in the cache. A batch is sorted by the kinds of its
//! shapes, and each family runs its kernel. Small compounds go round again, part against part.
//! What is left, and the rare lane that `f32` cannot decide, is settled one pair at a time.
//! Whichever way a pair goes, it gets the bits that [`PlacedShape::contact`] gives.

mod batch;
mod boxes;
mod circles;
mod compounds;
mod groups;
mod hulls;
mod lanes;

use self::batch::{Batch, CAPACITY, Outcomes};
pub(crate) use self::boxes::precise_exits;
pub(crate) use self::groups::ShapeClass;
use crate::geometry::{Manifold, PlacedShape, Pose, Shape};
use crate::parallel;
use crate::profile::zone;
use crate::simd::{Isa, LANES};

/// Each task gets at least this many pairs, some tens of microseconds of work.
const PAIRS_PER_TASK: usize = 4 * CAPACITY;

/// The checked shapes and poses of a pair.
pub(crate) type Posed<'a> = [(&'a Shape, Pose); 2];

/// Two bodies in the order in which they are tested.
pub(crate) struct ShapePair<'a> {
    pub ids: [u32; 2],
    pub posed: Posed<'a>,
    pub classes: [ShapeClass; 2],
}

/// Holds the shapes of bodies, by their ids.
pub(crate) trait Colliders: Sync {
    /// Asks for the cache lines that [`get`](Self::get) reads.
    fn prefetch(&self, pair: [u32; 2]);

    /// It may swap the two.
    fn get(&self, pair: [u32; 2]) -> ShapePair<'_>;
}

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
        let (mut batch, mut parts, mut ids) = (Batch::new(), Batch::new(), [[0; 2]; CAPACITY]);
        for pairs in (0..pairs.len()).step_by(CAPACITY).map(|start| &pairs[start..]) {
            batch.fill(pairs, colliders, &mut ids);
            batch.run(isa, &mut self.of_pairs);
            compounds::settle(isa, &batch, &mut self.of_pairs, &mut parts, &mut self.of_parts);
            self.found.extend(self.of_pairs.hits().map(|(index, contact)| (ids[index], contact)));
        }
    }
}

/// The scalar reference.
fn contact([(a, pose_a), (b, pose_b)]: Posed) -> Option<Manifold> {
    PlacedShape::new(a, pose_a).contact(PlacedShape::new(b, pose_b))
}
