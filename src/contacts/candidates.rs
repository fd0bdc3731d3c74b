//! Collects the broad phase's candidate pairs, batch by batch, and concatenates the results of its
//! parallel tasks.
//!
//! Pairs of circles and of centered boxes become contacts at once. The rest are listed for the
//! general narrow phase.

use std::mem::swap;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::raw::RawContacts;
use crate::bodies::BodyId;
use crate::broad::pair_sort::PairSorter;
use crate::broad::{CandidateBatch, Sink};
use crate::detector::FrameStats;
use crate::error::Error;
use crate::narrow::labeled::PartitionedPairs;
use crate::parallel;
use crate::profile::{Stopwatch, zone};
use crate::scratch::keep_headroom;
use crate::simd::Isa;

#[derive(Default)]
pub(super) struct CandidateCollector {
    /// A task takes only its own lock, so none ever waits.
    tasks: Vec<Mutex<Task>>,
    /// The pairs that need the general narrow phase, because their entries do not decide them.
    undecided: Vec<[BodyId; 2]>,
    of_pieces: PairSorter,
}

#[derive(Default)]
struct Task {
    sorted: PartitionedPairs,
    /// The number of candidate pairs. Pairs that involve pieces are counted later, once duplicates
    /// are removed.
    candidates: usize,
    narrow_time: Duration,
}

struct TaskSink<'a> {
    tasks: &'a mut Vec<Mutex<Task>>,
    only_boxes: bool,
    limit: usize,
    /// The lengths of the first task's circles, boxes and shapes before this search.
    kept: [usize; 3],
}

impl CandidateCollector {
    pub fn clear(&mut self) {
        self.undecided.clear();
    }

    /// Runs `search`, and adds to `found` the contacts that the entries alone decide.
    pub fn collect(
        &mut self,
        isa: Isa,
        only_boxes: bool,
        limit: usize,
        found: &mut RawContacts,
        search: impl FnOnce(&mut dyn Sink) -> Result<(FrameStats, usize), Error>,
    ) -> Result<FrameStats, Error> {
        let kept = [found.circles.len(), found.shapes.len(), self.undecided.len()];
        self.swap_with_first_task(found);
        let mut sink = TaskSink { tasks: &mut self.tasks, only_boxes, limit, kept };
        sink.start(1);
        let outcome = search(&mut sink);
        self.swap_with_first_task(found);
        let (mut stats, tasks) = outcome?;

        zone!("join");
        let tasks = &mut self.tasks[..tasks];
        stats.candidates = tasks.iter_mut().map(|task| task_mut(task).candidates).sum();
        stats.narrow_time = tasks.iter_mut().map(|task| task_mut(task).narrow_time).sum();
        stats.narrow_time /= tasks.len() as u32;
        if stats.candidates > limit {
            return Err(Error::gave_up(limit));
        }
        self.of_pieces.clear();
        for Task { sorted, .. } in tasks.iter_mut().map(task_mut) {
            sorted.keep_headroom();
            parallel::append(&mut found.circles, &mut sorted.circles);
            parallel::append(&mut found.shapes, &mut sorted.boxes);
            parallel::append(&mut self.undecided, &mut sorted.shapes);
            for &[a, b] in sorted.pieces.iter().filter(|[a, b]| a != b) {
                self.of_pieces.push([a.min(b), a.max(b)]);
            }
        }

        for Task { sorted, .. } in tasks.iter_mut().map(task_mut) {
            self.undecided.extend(&sorted.ties);
        }
        let before = self.undecided.len();
        let repeats = self.of_pieces.sorted_by(isa, |second| second).chunk_by(|a, b| a == b);
        self.undecided.extend(repeats.map(|same| same[0]));

        stats.candidates += self.undecided.len() - before;
        if stats.candidates > limit { Err(Error::gave_up(limit)) } else { Ok(stats) }
    }

    /// Adds pairs that did not come from the broad phase, such as those from the fixed bodies' BVH.
    pub fn extend(&mut self, pairs: impl Iterator<Item = [BodyId; 2]>) {
        self.undecided.extend(pairs);
    }

    pub fn undecided(&mut self) -> &[[BodyId; 2]] {
        keep_headroom(&mut self.undecided);
        &self.undecided
    }

    /// The first task writes straight into the final lists, so a lone task copies nothing.
    fn swap_with_first_task(&mut self, found: &mut RawContacts) {
        let sorted = &mut task_mut(&mut parallel::states(&mut self.tasks, 1)[0]).sorted;
        swap(&mut sorted.circles, &mut found.circles);
        swap(&mut sorted.boxes, &mut found.shapes);
        swap(&mut sorted.shapes, &mut self.undecided);
    }
}

impl PartitionedPairs {
    fn keep_headroom(&mut self) {
        keep_headroom(&mut self.circles);
        keep_headroom(&mut self.boxes);
        for pairs in [&mut self.ties, &mut self.shapes, &mut self.pieces] {
            keep_headroom(pairs);
        }
    }
}

impl Sink for TaskSink<'_> {
    fn start(&mut self, tasks: usize) {
        parallel::states(self.tasks, tasks);
        for (index, task) in self.tasks.iter_mut().map(task_mut).enumerate() {
            let [circles, boxes, shapes] = if index == 0 { self.kept } else { [0; 3] };
            task.sorted.circles.truncate(circles);
            task.sorted.boxes.truncate(boxes);
            task.sorted.shapes.truncate(shapes);
            task.sorted.ties.clear();
            task.sorted.pieces.clear();
            (task.candidates, task.narrow_time) = (0, Duration::ZERO);
        }
    }

    fn accept(&self, task: usize, batch: &CandidateBatch<'_>) -> ControlFlow<()> {
        let stopwatch = Stopwatch::start();
        let task = &mut *self.tasks[task].lock().unwrap_or_else(PoisonError::into_inner);
        let pieces = task.sorted.pieces.len();
        match self.only_boxes {
            true => task.sorted.add_boxes(batch),
            false => task.sorted.add(batch),
        }
        task.candidates += batch.len - (task.sorted.pieces.len() - pieces);
        task.narrow_time += stopwatch.elapsed();
        if task.candidates > self.limit {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

fn task_mut(task: &mut Mutex<Task>) -> &mut Task {
    task.get_mut().unwrap_or_else(PoisonError::into_inner)
}
