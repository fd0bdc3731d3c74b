//! The broad phase of continuous collision detection: finds the unfixed bodies that each fast body
//! may hit.
//!
//! The swept AABBs of the paths' pieces go through the same broad phase as contacts do. Slow bodies
//! (those not marked fast) are passive there, so two of them never pair.

use super::moving_box::{MovingBox, PathPiece, rough_bounds};
use super::occupancy::CellBitmap;
use crate::bodies::{BodyRef, BodySet, Flags, LocalBounds, SlotPair};
use crate::broad::layers::LayerFilter;
use crate::broad::{
    Bodies, CandidateBatch, DEFAULT_PAIR_LIMIT, Filter, LABEL_INDEX, Method, Output, PASSIVE,
    PairSearch, Sets, Workspace,
};
use crate::ccd::paths::TracedPaths;
use crate::error::Error;
use crate::geometry::basic_overlap::Disc;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, Sides, Vec2};
use crate::ids::BodyHandle;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{CACHE_LINE, keep_headroom, room_of};
use crate::simd::{Isa, LANES, dispatch, lanes_below, load, prefetch, set_lanes};

/// A piece is at least this many typical bodies long.
const BODIES_PER_PIECE: f32 = 4.0;
/// The most pieces for one path, of a slow body and of a fast one. Slow bodies get fewer, because
/// the piece size is fitted to only a sample of their paths.
const MOST_PIECES: [usize; 2] = [32, 256];
/// Pieces can give the same pair many times, so the raw search may give this many times the pair
/// limit.
const MOST_REPEATS: usize = 16;
/// The bitmap pays once there are this many bodies for each fast one.
const BODIES_PER_FAST_TO_CULL: usize = 4;
/// The bitmap's cells are this many typical swept AABBs wide. A wider one is never culled.
const SWEPT_BOXES_PER_CELL: f32 = 1.5;
const ROWS_PER_TASK: usize = 8192;
/// The bounds of this many slow bodies are worked out at a time.
const RUN: usize = 16 * LANES;
/// Entries are prefetched this many pairs ahead.
const FETCH_AHEAD: usize = 12;

/// A fast body, and a body that it may meet.
#[derive(Clone, Copy)]
pub(super) struct SweepCandidate {
    /// The slot of the fast body's handle.
    pub slot: u32,
    /// The index of one of the fast body's entries in the search.
    pub fast: u32,
    /// The index of an unfixed body's entry, the id of a fixed body, or [`NO_BODY`] for the tiles.
    pub other: u32,
}

impl SlotPair for SweepCandidate {
    #[inline(always)]
    fn key(&self) -> u64 {
        // A body's impacts are sorted by time later, so its candidates may come in any order.
        u64::from(self.slot) << 32
    }
}

/// A piece, with all that a cast between circles reads of its body, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct SweepEntry {
    pub piece: PathPiece,
    pub row: u32,
    pub handle: BodyHandle,
    pub user_data: u64,
    /// Where the body started. The radius is zero unless it is a circle that is solid all round.
    pub circle: Disc,
}

const _: () = assert!(size_of::<SweepEntry>() == 64);

/// The drift and sizes, estimated for each frame, with which paths become boxes.
#[derive(Clone, Copy)]
struct SweepScales {
    /// The median motion of the bodies, which the reference frame follows.
    drift: Vec2,
    piece_size: f32,
    /// The size of a typical swept AABB.
    swept_size: f32,
}

#[derive(Default)]
pub(super) struct SweepSearch {
    /// Those of the fast bodies come first.
    pub entries: Vec<SweepEntry>,
    pub first_slow: usize,
    /// The entries that each task has yet to add.
    parts: Vec<Vec<SweepEntry>>,
    occupancy: CellBitmap,
    edges: [Vec<f32>; 4],
    labels: Vec<u32>,
    layer_filters: Vec<LayerFilter>,
    workspace: Workspace,
    output: Output<SweepCandidate>,
}

impl SweepSearch {
    /// Fills `candidates`, in no set order. `fast` has the rows of the fast bodies.
    pub fn run(
        &mut self,
        isa: Isa,
        set: &BodySet,
        paths: &TracedPaths,
        fast: &[u32],
        limit: usize,
        candidates: &mut Vec<SweepCandidate>,
    ) -> Result<(), Error> {
        let scales = SweepScales::of(set, fast);
        self.entries.clear();
        add_entries(&mut self.entries, &mut self.parts, fast.len(), |share, entries| {
            scales.enter(set, paths, fast[share].iter().map(|&row| row as usize), true, entries);
        });
        let first_slow = self.entries.len();
        self.first_slow = first_slow;
        if fast.len() < set.len() {
            self.add_slow(isa, set, paths, fast, scales);
        }
        let has_layers = set.counts.off_default_layer > 0;
        self.fill_columns(set, scales.drift, first_slow, has_layers);

        let (entries, len) = (&self.entries, self.entries.len());
        let [min_x, min_y, max_x, max_y] = self.edges.each_ref().map(|edge| &edge[..len]);
        let bodies =
            Bodies { labels: &self.labels[..len], ..Bodies::boxes(min_x, min_y, max_x, max_y) };
        let layer_filters = has_layers.then_some([&self.layer_filters[..]; 2]);
        let filter = (has_layers || first_slow < len).then_some(Filter { layer_filters });
        let most_pairs = limit.max(DEFAULT_PAIR_LIMIT).saturating_mul(MOST_REPEATS);
        self.output.limit = limit;
        let outcome = self.output.collect(
            candidates,
            |batch, candidates| add_candidates(entries, batch, candidates),
            |sink| {
                let mut search =
                    PairSearch::new(isa, Sets::within(bodies), most_pairs, sink).filtered(filter);
                self.workspace.run(Method::Auto, &mut search)
            },
        );
        match outcome {
            Ok(_) if candidates.len() <= limit => Ok(()),
            Ok(_) | Err(Error::TooManyPairs { .. }) => Err(Error::gave_up(limit)),
            Err(other) => Err(other),
        }
    }

    /// Adds the slow bodies, but for those that surely meet no fast one.
    fn add_slow(
        &mut self,
        isa: Isa,
        set: &BodySet,
        paths: &TracedPaths,
        fast: &[u32],
        scales: SweepScales,
    ) {
        zone!("slow bodies");
        let (flags, layer_filters) = (set.flags.flat(), set.layer_filters.flat());
        let fast_filters = (set.counts.off_default_layer > 0).then(|| {
            fast.iter().fold(LayerFilter::NONE, |all, &row| all.union(layer_filters[row as usize]))
        });
        let boxes = self.entries.iter().map(|entry| entry.piece.bounds(scales.drift));
        let culls = fast.len() * BODIES_PER_FAST_TO_CULL <= set.len()
            && self.occupancy.mark(set.len(), scales.swept_size * SWEPT_BOXES_PER_CELL, boxes);
        let occupancy = &self.occupancy;
        add_entries(&mut self.entries, &mut self.parts, set.len(), |rows, entries| {
            // Admitted rows are prefetched at once and entered a run later, when they have arrived.
            let (mut slow, mut count) = ([0; RUN], 0);
            for first in rows.clone().step_by(RUN) {
                let len = RUN.min(rows.end - first);
                (0..len)
                    .step_by(CACHE_LINE / size_of::<Flags>())
                    .for_each(|at| prefetch(flags, first + at));
                let mut admitted = [u32::MAX; RUN / LANES];
                if culls {
                    let mut edges = [[0.0; RUN]; 4];
                    dispatch!(isa, simd => {
                        let [min_x, min_y, max_x, max_y] = &mut edges;
                        set.fill_bounds(
                            first,
                            [&mut min_x[..len], min_y, max_x, max_y],
                            #[inline(always)]
                            |local, end, start| rough_bounds(local, [start, end], scales.drift),
                        );
                        for (lanes, at) in admitted.iter_mut().zip((0..len).step_by(LANES)) {
                            *lanes = occupancy.admits([
                                load(simd, &min_x[..], at),
                                load(simd, &min_y[..], at),
                                load(simd, &max_x[..], at),
                                load(simd, &max_y[..], at),
                            ]);
                        }
                    });
                }
                scales.enter(set, paths, slow[..count].iter().copied(), false, entries);
                count = 0;
                for (lanes, at) in admitted.into_iter().zip((0..len).step_by(LANES)) {
                    for row in
                        set_lanes(lanes & lanes_below(len - at)).map(|lane| first + at + lane)
                    {
                        slow[count % RUN] = row;
                        let can_pair = fast_filters
                            .is_none_or(|fast_filters| layer_filters[row].meets(fast_filters));
                        count += usize::from(!flags[row].any(Flags::FAST) & can_pair);
                    }
                }
                for &row in &slow[..count] {
                    set.radii.prefetch(row);
                    set.handles.prefetch(row);
                    set.user_data.prefetch(row);
                }
            }
            scales.enter(set, paths, slow[..count].iter().copied(), false, entries);
        });
    }

    fn fill_columns(&mut self, set: &BodySet, drift: Vec2, first_slow: usize, has_layers: bool) {
        zone!("bounds");
        let (entries, len) = (&self.entries, self.entries.len());
        let mut edges = self.edges.each_mut().map(|edge| room_of(edge, len, 0.0));
        let mut labels = room_of(&mut self.labels, len, 0);
        let mut layer_filters =
            room_of(&mut self.layer_filters, if has_layers { len } else { 0 }, LayerFilter::NONE);
        let tasks = parallel::task_count(len, ROWS_PER_TASK);
        let jobs = (0..tasks).map(|task| {
            let share = parallel::share(len, task, tasks);
            let edges = edges.each_mut().map(|edge| parallel::take(edge, share.len()));
            let layer_filters =
                parallel::take(&mut layer_filters, if has_layers { share.len() } else { 0 });
            (edges, parallel::take(&mut labels, share.len()), layer_filters, share)
        });
        parallel::for_each_job(
            jobs,
            |([min_x, min_y, max_x, max_y], labels, layer_filters, share)| {
                for (at, position) in share.clone().enumerate() {
                    let Aabb { min, max } = entries[position].piece.bounds(drift);
                    (min_x[at], min_y[at], max_x[at], max_y[at]) = (min.x, min.y, max.x, max.y);
                    labels[at] = position as u32 | if position < first_slow { 0 } else { PASSIVE };
                }
                for (layer_filter, entry) in layer_filters.iter_mut().zip(&entries[share]) {
                    *layer_filter = set.layer_filters[entry.row as usize];
                }
            },
        );
    }
}

impl SweepScales {
    fn of(set: &BodySet, fast: &[u32]) -> Self {
        let [xs, ys, start_xs, start_ys] = [&set.xs, &set.ys, &set.start_xs, &set.start_ys]
            .map(|column| &column.flat()[..set.len()]);
        let motion = |row: usize| Vec2::new(xs[row] - start_xs[row], ys[row] - start_ys[row]);
        let drift = Vec2::new(set.median(|row| motion(row).x), set.median(|row| motion(row).y));
        let longer = |size: Vec2| size.x.abs().most(size.y.abs());
        let (size, travel) = (
            |row: usize| longer(set.local_bounds[row].local().size()),
            |row| longer(motion(row) - drift),
        );
        // Pieces at least twice the mean path long keep the number of extra pieces below the number
        // of bodies. They also keep fast bodies' pieces from being far shorter than those that they
        // meet.
        let of_all = set.sample().map(travel).sum::<f32>() / set.sample().len() as f32;
        let of_fast =
            fast.iter().map(|&row| f64::from(travel(row as usize))).sum::<f64>() / set.len() as f64;
        let piece_size =
            (set.median(size) * BODIES_PER_PIECE).max(2.0 * of_all.max(of_fast as f32));
        // If most bodies are points at rest, the median size is zero, so the fast bodies' paths set
        // a lower bound.
        let least = (of_fast * set.len() as f64 / fast.len() as f64) as f32 / MOST_PIECES[0] as f32;
        Self { drift, piece_size, swept_size: set.median(|row| size(row) + travel(row)).max(least) }
    }

    /// The one place where bodies become the boxes that enter the search.
    #[inline(always)]
    fn enter(
        self,
        set: &BodySet,
        paths: &TracedPaths,
        rows: impl Iterator<Item = usize>,
        is_fast: bool,
        entries: &mut Vec<SweepEntry>,
    ) {
        let (len, most) = (set.len(), MOST_PIECES[usize::from(is_fast)]);
        let [xs, ys, start_xs, start_ys, radii] =
            [&set.xs, &set.ys, &set.start_xs, &set.start_ys, &set.radii]
                .map(|column| &column.flat()[..len]);
        let (handles, user_data) = (&set.handles.flat()[..len], &set.user_data.flat()[..len]);
        let local_bounds = &set.local_bounds.flat()[..len];
        let is_plain = paths.are_straight() && set.counts.partly_solid == 0;
        for row in rows {
            let (start, end) =
                (Vec2::new(start_xs[row], start_ys[row]), Vec2::new(xs[row], ys[row]));
            let (local_bounds, radius, is_curved) = match is_plain {
                true => (local_bounds[row], radii[row], false),
                false => sweep_geometry(paths, BodyRef { set, row }),
            };
            let (circle, handle, user_data) =
                (Disc { center: start, radius }, handles[row], user_data[row]);
            MovingBox::new(local_bounds, [start, end], self.drift).cut(
                self.drift,
                self.piece_size,
                most,
                #[inline(always)]
                |mut piece| {
                    piece.is_curved = is_curved;
                    entries.push(SweepEntry { piece, row: row as u32, handle, user_data, circle });
                },
            );
        }
    }
}

/// A body's swept bounds, its radius as in [`SweepEntry::circle`], and whether its path is curved.
#[inline(never)]
fn sweep_geometry(paths: &TracedPaths, body: BodyRef) -> (LocalBounds, f32, bool) {
    let radius = if body.solid_sides() == Sides::ALL { body.set.radii[body.row] } else { 0.0 };
    (paths.swept_local_bounds(body), radius, paths.curved(body).is_some())
}

/// Shares `0..len` among tasks, and appends the entries that they make in order.
fn add_entries(
    entries: &mut Vec<SweepEntry>,
    parts: &mut Vec<Vec<SweepEntry>>,
    len: usize,
    add: impl Fn(std::ops::Range<usize>, &mut Vec<SweepEntry>) + Sync,
) {
    let tasks = parallel::task_count(len, ROWS_PER_TASK);
    let parts = parallel::states(parts, tasks);
    std::mem::swap(entries, &mut parts[0]);
    parallel::for_each(parts, |task, part| add(parallel::share(len, task, tasks), part));
    std::mem::swap(entries, &mut parts[0]);
    parts[1..].iter_mut().for_each(|part| parallel::append(entries, part));
    keep_headroom(entries);
}

/// Adds a candidate for each fast body of each pair whose pieces meet.
fn add_candidates(
    entries: &[SweepEntry],
    batch: &CandidateBatch<'_>,
    candidates: &mut Vec<SweepCandidate>,
) {
    zone!("ways");
    let labels = |at: usize| {
        [batch.first.indices[batch.a[at] as usize], batch.second.indices[batch.b[at] as usize]]
    };
    for at in 0..batch.len {
        for label in labels(at + FETCH_AHEAD) {
            prefetch(entries, (label & LABEL_INDEX) as usize);
        }
        let labels = labels(at);
        let [a, b] = labels.map(|label| &entries[(label & LABEL_INDEX) as usize]);
        let differ = (a.piece.moving_box.motion != b.piece.moving_box.motion)
            | a.piece.is_curved
            | b.piece.is_curved;
        if differ && a.piece.meets(b.piece) {
            for (fast, other, entry) in [(labels[0], labels[1], a), (labels[1], labels[0], b)] {
                if fast & PASSIVE == 0 {
                    candidates.push(SweepCandidate {
                        slot: entry.handle.slot,
                        fast,
                        other: other & LABEL_INDEX,
                    });
                }
            }
        }
    }
}
