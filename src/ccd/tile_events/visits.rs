//! Finds the intervals of each body's path that lie in passable tiles.
//!
//! Sweeping the body's AABB through the tile grid gives rough intervals, and a shape cast from each
//! end makes them exact. To exploit temporal coherence, each body caches an empty box around
//! itself, like a fat AABB, and is skipped for as long as it stays inside.

use crate::bodies::{BodyRef, BodySet, Flags, LocalBounds, TileLayers, WorldTileLayer};
use crate::broad::layers::{LayerFilter, Layers};
use crate::ccd::paths::TracedPaths;
use crate::ccd::sweep::SweepScene;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, DAabb, DVec2, PlacedShape, Vec2};
use crate::ids::{BodyHandle, TileId, TileLayerId, TileRef};
use crate::narrow::labeled::RowShape;
use crate::parallel;
use crate::scratch::{keep_headroom, room_of};
use crate::simd::{Isa, dispatch};
use crate::sort::ShortSort;

const ROWS_PER_TASK: usize = 2048;
/// This many bodies are tested against their empty boxes in one vector loop.
const RUN: usize = 256;
/// An empty box extends this many of a body's moves beyond its path, and at least one tile.
const MARGIN_IN_MOVES: f32 = 64.0;
/// Finding an empty box takes time for each tile in it, so it extends at most this many tiles.
const MAX_MARGIN_IN_TILES: f32 = 4.0;
const NO_EMPTY_BOX: Aabb = Aabb { min: Vec2::new(1.0, 1.0), max: Vec2::new(0.0, 0.0) };

/// A body's continuing overlap with one kind of tile, and the tile by which it entered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileOverlap {
    pub body: BodyHandle,
    pub tile: TileRef,
}

pub(crate) type OverlapKey = (BodyHandle, TileLayerId, TileId);

impl TileOverlap {
    #[inline]
    pub fn key(&self) -> OverlapKey {
        (self.body, self.tile.layer, self.tile.unflipped_kind())
    }
}

/// A stretch of a path within one kind of tile. Times count the legs of the path, from 0.
#[derive(Clone, Copy)]
pub(super) struct TileVisit {
    pub overlap: TileOverlap,
    pub enter: f64,
    pub leave: f64,
    /// Whether the body is still inside at the end of its path.
    pub lasts: bool,
}

#[derive(Default)]
pub(super) struct VisitSearch {
    /// For each row, a box with no passable tile of any layer in it. A body that stays within its
    /// box needs no search. The box depends only on the tiles, so it stays valid if another body
    /// takes over the row.
    empty_boxes: Vec<Aabb>,
    /// The checksum of the tiles for which the empty boxes are valid.
    tiles_checksum: u64,
    tasks: Vec<Task>,
    visits: Vec<TileVisit>,
}

#[derive(Default)]
struct Task {
    visits: Vec<TileVisit>,
    /// For each passable tile near a leg, its kind and the times between which bounds touch.
    spans: Vec<(TileId, [f64; 2])>,
    /// Where in the running overlaps the last search ended.
    cursor: usize,
}

#[derive(Clone, Copy)]
struct VisitContext<'a> {
    isa: Isa,
    set: &'a BodySet,
    paths: &'a TracedPaths,
    tiles: &'a TileLayers,
    running: &'a [TileOverlap],
    /// The shortest side of any tile, or `None` if the tiles have just changed. They may change on
    /// every frame, and finding empty boxes would then be wasted work.
    steady_tile_size: Option<f32>,
}

impl VisitSearch {
    /// The visits, in order of key and then of time: of the bodies in some rows, or else of all.
    pub fn run(
        &mut self,
        SweepScene { isa, store, paths, tiles, .. }: SweepScene<'_>,
        tiles_checksum: u64,
        rows: Option<&[u32]>,
        running: &[TileOverlap],
    ) -> &[TileVisit] {
        let set = &store.moving;
        let is_unchanged =
            std::mem::replace(&mut self.tiles_checksum, tiles_checksum) == tiles_checksum;
        if !is_unchanged {
            self.empty_boxes.fill(NO_EMPTY_BOX);
        }
        let sides = tiles.held.iter().flat_map(|held| <[f32; 2]>::from(held.tiles.tile_size()));
        let steady_tile_size = sides.reduce(f32::min).filter(|_| is_unchanged);
        let context = VisitContext { isa, set, paths, tiles, running, steady_tile_size };

        let count = rows.map_or_else(
            || parallel::uneven_task_count(set.counts.tile_events, ROWS_PER_TASK),
            |_| 1,
        );
        let tasks = parallel::states(&mut self.tasks, count);
        let mut empty_boxes = room_of(&mut self.empty_boxes, set.len(), NO_EMPTY_BOX);
        if let Some(rows) = rows {
            for row in rows.iter().map(|&row| row as usize) {
                tasks[0].search_body(context, BodyRef { set, row }, &mut empty_boxes[row]);
            }
            keep_headroom(&mut tasks[0].visits);
        } else {
            let jobs = tasks.iter_mut().enumerate().map(|(at, task)| {
                let rows = parallel::share(set.len(), at, count);
                (task, parallel::take(&mut empty_boxes, rows.len()), rows.start)
            });
            parallel::for_each_job(jobs, |(task, empty_boxes, first)| {
                task.search(context, first, empty_boxes)
            });
        }

        self.visits.clear();
        tasks.iter_mut().for_each(|task| self.visits.append(&mut task.visits));
        self.visits.sort_unstable_by_key(|visit| (visit.overlap.key(), visit.enter.to_bits()));
        keep_headroom(&mut self.visits);
        &self.visits
    }
}

impl Task {
    /// Searches the rows from `first` on, one for each of `empty_boxes`.
    fn search(&mut self, context: VisitContext, first: usize, empty_boxes: &mut [Aabb]) {
        let set = context.set;
        for (empty_boxes, first) in empty_boxes.chunks_mut(RUN).zip((first..).step_by(RUN)) {
            let len = empty_boxes.len();
            let (flags, local_bounds) =
                (&set.flags.flat()[first..][..len], &set.local_bounds.flat()[first..][..len]);
            let [start_xs, start_ys, xs, ys] = [&set.start_xs, &set.start_ys, &set.xs, &set.ys]
                .map(|column| &column.flat()[first..][..len]);
            let are_straight = context.paths.are_straight();
            let mut needs_search = [0u8; RUN];
            dispatch!(context.isa, _simd => for at in 0..len.min(RUN) {
                let ends = Aabb {
                    min: Vec2::new(start_xs[at].least(xs[at]), start_ys[at].least(ys[at])),
                    max: Vec2::new(start_xs[at].most(xs[at]), start_ys[at].most(ys[at])),
                };
                let is_clear = are_straight & stays_within(empty_boxes[at], local_bounds[at], ends);
                needs_search[at] = u8::from(flags[at].any(Flags::TILE_EVENTS) & !is_clear);
            });
            for (word, bytes) in needs_search.as_chunks::<8>().0.iter().enumerate() {
                let mut rest = u64::from_le_bytes(*bytes);
                while rest != 0 {
                    let at = word * 8 + rest.trailing_zeros() as usize / 8;
                    rest &= rest - 1;
                    self.search_body(
                        context,
                        BodyRef { set, row: first + at },
                        &mut empty_boxes[at],
                    );
                }
            }
        }
        keep_headroom(&mut self.visits);
        keep_headroom(&mut self.spans);
    }

    fn search_body(&mut self, context: VisitContext, body: BodyRef, empty_box: &mut Aabb) {
        let (local_bounds, layer_filter) =
            (body.set.local_bounds[body.row], body.set.layer_filters[body.row]);
        let end = Aabb::new(body.position(), body.position());
        let positions =
            context.paths.waypoints(body).fold(end, |all, at| all.union(Aabb::new(at, at)));
        if layer_filter == LayerFilter::NONE || stays_within(*empty_box, local_bounds, positions) {
            return;
        }
        let (area, before) = (local_bounds.bounds_over(positions), self.visits.len());
        context.tiles.for_each_near(
            context.isa,
            || area,
            layer_filter.mask,
            |held| self.follow_path(context, body, held),
        );
        if let Some(tile_size) = context.steady_tile_size
            && self.visits.len() == before
        {
            *empty_box = context.empty_box_around(area, tile_size, positions.size());
        }
    }

    #[inline(never)]
    fn follow_path(&mut self, context: VisitContext, body: BodyRef, held: &WorldTileLayer) {
        let (positions, local_bounds) =
            (context.paths.waypoints(body), body.set.local_bounds[body.row].local());
        let last_leg = positions.clone().count() - 2;
        if last_leg == 0
            && let Some(kind) = steady_kind(body, held)
            && let Some(overlap) =
                open_overlap(context.running, &mut self.cursor, (body.handle(), held.id, kind))
        {
            return self.visits.push(TileVisit { overlap, enter: 0.0, leave: 1.0, lasts: true });
        }
        for (leg, (from, to)) in positions.clone().zip(positions.skip(1)).enumerate() {
            let motion = DVec2::from(to) - from.into();
            self.spans.clear();
            held.tiles.for_each_passable_span(
                local_bounds.into(),
                from.into(),
                motion,
                |tile, times| {
                    self.spans.push((tile.unflipped_kind(), times));
                },
            );
            // Tiles whose spans join make one run, which holds at most one visit.
            self.spans.sort_short_by_key(|&(kind, [enter, _])| (kind, enter.to_bits()));
            self.spans.dedup_by(|next, run| {
                let joins = next.0 == run.0 && next.1[0] <= run.1[1];
                run.1[1] = if joins { run.1[1].max(next.1[1]) } else { run.1[1] };
                joins
            });
            for &(kind, times) in &self.spans {
                let key = (body.handle(), held.id, kind);
                let known = (leg == 0)
                    .then(|| open_overlap(context.running, &mut self.cursor, key))
                    .flatten();
                let start = body.set.placed_at(body.row, from);
                let visit = visit_within(held, key, known, (start, motion), times);
                self.visits.extend(visit.map(|TileVisit { overlap, enter, leave, lasts }| {
                    TileVisit {
                        overlap,
                        enter: enter + leg as f64,
                        leave: leave + leg as f64,
                        lasts: lasts && leg == last_leg,
                    }
                }));
            }
        }
    }
}

/// Rows mostly come in order of handle, so the overlap is first looked for just after the last one.
fn open_overlap(
    running: &[TileOverlap],
    cursor: &mut usize,
    key: OverlapKey,
) -> Option<TileOverlap> {
    let is_before = |overlap: &TileOverlap| overlap.key() < key;
    let is_next = |&at: &usize| {
        running.get(at.wrapping_sub(1)).is_some_and(is_before)
            && !running.get(at).is_some_and(is_before)
    };
    *cursor = [*cursor + 1, *cursor]
        .into_iter()
        .find(is_next)
        .unwrap_or_else(|| running.partition_point(is_before));
    running.get(*cursor).copied().filter(|overlap| overlap.key() == key)
}

/// The kind of tile that a circle or an upright box has surely stayed in, on a straight path.
#[inline]
fn steady_kind(BodyRef { set, row }: BodyRef, held: &WorldTileLayer) -> Option<TileId> {
    let core = match set.row_shapes[row] {
        RowShape::Circle => DAabb::at(DVec2::ZERO),
        RowShape::Box => set.local_bounds[row].local().into(),
        _ => return None,
    };
    held.tiles.steady_kind(
        core,
        set.radii[row].into(),
        [set.start(row).into(), set.position(row).into()],
    )
}

/// Whether a body is strictly inside a box at every position within `positions`. Rounding is safe
/// here, since it cannot carry an edge strictly past another float.
#[inline(always)]
fn stays_within(empty_box: Aabb, local_bounds: LocalBounds, positions: Aabb) -> bool {
    let (min, max) =
        (positions.min + local_bounds.local().min, positions.max + local_bounds.local().max);
    (empty_box.min.x < min.x)
        & (empty_box.min.y < min.y)
        & (max.x < empty_box.max.x)
        & (max.y < empty_box.max.y)
}

impl VisitContext<'_> {
    /// A box about an area, cut back until it touches no passable tile.
    #[inline(never)]
    fn empty_box_around(self, area: Aabb, tile_size: f32, travel: Vec2) -> Aabb {
        let margin = travel.x.max(travel.y) * MARGIN_IN_MOVES;
        let margin = margin.clamp(tile_size, tile_size * MAX_MARGIN_IN_TILES);
        if travel.x.max(travel.y) > margin {
            return NO_EMPTY_BOX;
        }
        let whole = DAabb::from(area).grown(margin.into());
        let mut empty_box = whole.enclosing();
        for held in self.tiles.near(self.isa, empty_box, Layers::ALL) {
            held.tiles.for_each_passable_box(empty_box, |tile| {
                // Cutting on the side of the widest gap gives up the least room around the body.
                let gaps = [
                    area.min.x - tile.max.x,
                    area.min.y - tile.max.y,
                    tile.min.x - area.max.x,
                    tile.min.y - area.max.y,
                ];
                match (0..4).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])) {
                    Some(0) => empty_box.min.x = empty_box.min.x.max(tile.max.x),
                    Some(1) => empty_box.min.y = empty_box.min.y.max(tile.max.y),
                    Some(2) => empty_box.max.x = empty_box.max.x.min(tile.min.x),
                    _ => empty_box.max.y = empty_box.max.y.min(tile.min.y),
                }
            });
        }
        empty_box
    }
}

/// The exact visit within a run of tiles, by a cast from each end of the run. `known` is the
/// overlap that was open at the start, which makes both casts needless if the body is still inside
/// at the end.
fn visit_within(
    held: &WorldTileLayer,
    (body, layer, kind): OverlapKey,
    known: Option<TileOverlap>,
    (start, motion): (PlacedShape, DVec2),
    [first, last]: [f64; 2],
) -> Option<TileVisit> {
    let search = held.tiles.search(|tile: TileRef| tile.unflipped_kind() == kind);
    let lasts = last == 1.0 && search.overlaps(start.moved(motion));
    if let Some(overlap) = known.filter(|_| lasts && first == 0.0) {
        return Some(TileVisit { overlap, enter: 0.0, leave: 1.0, lasts });
    }
    let meet = |from: f64, to: f64| {
        let (tile, share) =
            search.first_overlap(start.moved(motion * from), motion * (to - from))?;
        Some((tile, from + (to - from) * share))
    };
    // Arriving at the very end of the leg is a touch and not an overlap.
    let entry = meet(first, last).filter(|&(_, time)| (time as f32) < 1.0);
    let (tile, enter) = entry.or_else(|| lasts.then(|| meet(1.0, 1.0))?)?;
    let leave = if lasts { 1.0 } else { meet(last, first).map_or(enter, |(_, time)| time) };
    Some(TileVisit {
        overlap: TileOverlap { body, tile: tile.in_layer(layer) },
        enter,
        leave,
        lasts,
    })
}
