//! Finding the stretches of each body's path that lie in passable tiles.

use std::hash::Hasher;

use super::{Stay, StayKey};
use crate::geometry::real::Real;
use crate::geometry::{Aabb, DAabb, DVec2, PlacedShape, Vec2};
use crate::hash::Digest;
use crate::ids::{TileId, TileRef};
use crate::parallel;
use crate::scratch::room_of;
use crate::simd::{Isa, dispatch};
use crate::world::body::Flags;
use crate::world::bounds::LocalBounds;
use crate::world::buffers::keep_headroom;
use crate::world::layers::{LayerFilter, Layers};
use crate::world::set::BodySet;
use crate::world::tile_layers::{TileLayers, WorldTileLayer};
use crate::world::view::BodyRef;

const ROWS_PER_TASK: usize = 2048;
/// This many bodies are tested against their clearings in one vector loop.
const RUN: usize = 256;
/// A clearing reaches this many of a body's moves beyond its path, and at least one tile.
const MOVES_PER_CLEARING: f32 = 64.0;
/// Finding a clearing takes time for each tile in it, so it reaches at most this many tiles.
const TILES_PER_CLEARING: f32 = 4.0;
const NO_CLEARING: Aabb = Aabb { min: Vec2::new(1.0, 1.0), max: Vec2::new(0.0, 0.0) };

/// A stretch of a path within one kind of tile. Times count the legs of the path, from 0.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub stay: Stay,
    pub enter: f64,
    pub leave: f64,
    /// Whether the body is still inside at the end of its path.
    pub lasts: bool,
}

#[derive(Default)]
pub(super) struct VisitSearch {
    /// For each row, a box with no passable tile of any layer in it. A body that stays within its
    /// box needs no search. Such a box is as true for any other body that takes over the row.
    clearings: Vec<Aabb>,
    /// The checksum of the tiles for which the clearings hold.
    tiles_then: u64,
    tasks: Vec<Task>,
    visits: Vec<Visit>,
}

#[derive(Default)]
struct Task {
    visits: Vec<Visit>,
    /// For each passable tile near a leg, its kind and the times between which bounds touch.
    spans: Vec<(TileId, [f64; 2])>,
}

#[derive(Clone, Copy)]
struct Scene<'a> {
    isa: Isa,
    set: &'a BodySet,
    tiles: &'a TileLayers,
    running: &'a [Stay],
    /// The least side of a tile, unless the tiles have just changed. They may do so on every
    /// frame, and then clearings would be found in vain.
    steady_tile_size: Option<f32>,
}

impl VisitSearch {
    /// The visits, in order of key and then of time.
    pub fn run(
        &mut self,
        isa: Isa,
        set: &BodySet,
        tiles: &TileLayers,
        running: &[Stay],
    ) -> &[Visit] {
        let mut checksum = Digest::default();
        tiles.hash_into(&mut checksum);
        let is_unchanged =
            std::mem::replace(&mut self.tiles_then, checksum.finish()) == checksum.finish();
        if !is_unchanged {
            self.clearings.fill(NO_CLEARING);
        }
        let sides = tiles.held.iter().flat_map(|held| <[f32; 2]>::from(held.tiles.tile_size()));
        let steady_tile_size = sides.reduce(f32::min).filter(|_| is_unchanged);
        let scene = Scene { isa, set, tiles, running, steady_tile_size };

        let count = parallel::uneven_task_count(set.counts.tile_events, ROWS_PER_TASK);
        let tasks = parallel::states(&mut self.tasks, count);
        let mut clearings = room_of(&mut self.clearings, set.len(), NO_CLEARING);
        let jobs = tasks.iter_mut().enumerate().map(|(at, task)| {
            let rows = parallel::share(set.len(), at, count);
            (task, parallel::take(&mut clearings, rows.len()), rows.start)
        });
        parallel::for_each_job(jobs, |(task, clearings, first)| {
            task.search(scene, first, clearings)
        });

        self.visits.clear();
        tasks.iter_mut().for_each(|task| self.visits.append(&mut task.visits));
        self.visits.sort_unstable_by_key(|visit| (visit.stay.key(), visit.enter.to_bits()));
        keep_headroom(&mut self.visits);
        &self.visits
    }
}

impl Task {
    /// The rows start at `first`, and have a clearing each.
    fn search(&mut self, scene: Scene, first: usize, clearings: &mut [Aabb]) {
        let set = scene.set;
        for (clearings, first) in clearings.chunks_mut(RUN).zip((first..).step_by(RUN)) {
            let len = clearings.len();
            let (flags, reaches) =
                (&set.flags.flat()[first..][..len], &set.reaches.flat()[first..][..len]);
            let [start_xs, start_ys, xs, ys] = [&set.start_xs, &set.start_ys, &set.xs, &set.ys]
                .map(|column| &column.flat()[first..][..len]);
            let are_straight = set.paths.are_straight();
            let mut doubtful = [0u8; RUN];
            dispatch!(scene.isa, _simd => for at in 0..len.min(RUN) {
                let ends = Aabb {
                    min: Vec2::new(start_xs[at].least(xs[at]), start_ys[at].least(ys[at])),
                    max: Vec2::new(start_xs[at].most(xs[at]), start_ys[at].most(ys[at])),
                };
                let is_clear = are_straight & stays_within(clearings[at], reaches[at], ends);
                doubtful[at] = u8::from(flags[at].any(Flags::TILE_EVENTS) & !is_clear);
            });
            for (word, bytes) in doubtful.as_chunks::<8>().0.iter().enumerate() {
                let mut rest = u64::from_le_bytes(*bytes);
                while rest != 0 {
                    let at = word * 8 + rest.trailing_zeros() as usize / 8;
                    rest &= rest - 1;
                    self.search_body(scene, BodyRef { set, row: first + at }, &mut clearings[at]);
                }
            }
        }
        keep_headroom(&mut self.visits);
        keep_headroom(&mut self.spans);
    }

    fn search_body(&mut self, scene: Scene, body: BodyRef, clearing: &mut Aabb) {
        let (reach, class) = (body.set.reaches[body.row], body.set.classes[body.row]);
        let end = Aabb::new(body.position(), body.position());
        let positions = body.waypoints().fold(end, |all, at| all.union(Aabb::new(at, at)));
        if class == LayerFilter::NONE || stays_within(*clearing, reach, positions) {
            return;
        }
        let (area, before) = (reach.bounds_over(positions), self.visits.len());
        scene.tiles.for_each_near(
            scene.isa,
            || area,
            class.mask,
            |held| self.follow_path(scene, body, held),
        );
        if let Some(tile_size) = scene.steady_tile_size
            && self.visits.len() == before
        {
            *clearing = scene.clearing_around(area, tile_size, positions.size());
        }
    }

    #[inline(never)]
    fn follow_path(&mut self, scene: Scene, body: BodyRef, held: &WorldTileLayer) {
        let (positions, reach) = (body.waypoints(), body.set.reaches[body.row].local());
        let last_leg = positions.clone().count() - 2;
        for (leg, (from, to)) in positions.clone().zip(positions.skip(1)).enumerate() {
            let motion = DVec2::from(to) - from.into();
            self.spans.clear();
            held.tiles.for_each_passable_span(reach.into(), from.into(), motion, |tile, times| {
                self.spans.push((tile.kind, times));
            });
            // Tiles whose spans join make one run, which holds at most one visit.
            self.spans.sort_unstable_by_key(|&(kind, [enter, _])| (kind, enter.to_bits()));
            self.spans.dedup_by(|next, run| {
                let joins = next.0 == run.0 && next.1[0] <= run.1[1];
                run.1[1] = if joins { run.1[1].max(next.1[1]) } else { run.1[1] };
                joins
            });
            for &(kind, times) in &self.spans {
                let key = (body.handle(), held.id, kind);
                let known = (leg == 0).then(|| scene.stay_of(key)).flatten();
                let start = body.set.placed_at(body.row, from);
                let visit = visit_within(held, key, known, (start, motion), times);
                self.visits.extend(visit.map(|Visit { stay, enter, leave, lasts }| Visit {
                    stay,
                    enter: enter + leg as f64,
                    leave: leave + leg as f64,
                    lasts: lasts && leg == last_leg,
                }));
            }
        }
    }
}

/// Whether a body is strictly inside a box at all of some positions. Rounding is safe here, since it
/// cannot carry an edge strictly past another float.
#[inline(always)]
fn stays_within(clearing: Aabb, reach: LocalBounds, positions: Aabb) -> bool {
    let (min, max) = (positions.min + reach.local().min, positions.max + reach.local().max);
    (clearing.min.x < min.x)
        & (clearing.min.y < min.y)
        & (max.x < clearing.max.x)
        & (max.y < clearing.max.y)
}

impl Scene<'_> {
    fn stay_of(self, key: StayKey) -> Option<Stay> {
        self.running.binary_search_by_key(&key, Stay::key).ok().map(|at| self.running[at])
    }

    /// A box about an area, cut back until it touches no passable tile.
    #[inline(never)]
    fn clearing_around(self, area: Aabb, tile_size: f32, travel: Vec2) -> Aabb {
        let margin = travel.x.max(travel.y) * MOVES_PER_CLEARING;
        let margin = margin.clamp(tile_size, tile_size * TILES_PER_CLEARING);
        if travel.x.max(travel.y) > margin {
            return NO_CLEARING;
        }
        let whole = DAabb::from(area).grown(margin.into());
        let mut clearing = whole.enclosing();
        for held in self.tiles.near(self.isa, clearing, Layers::ALL) {
            held.tiles.for_each_passable_box(clearing, |tile| {
                // Cutting on the side of the widest gap gives up the least room around the body.
                let gaps = [
                    area.min.x - tile.max.x,
                    area.min.y - tile.max.y,
                    tile.min.x - area.max.x,
                    tile.min.y - area.max.y,
                ];
                match (0..4).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])) {
                    Some(0) => clearing.min.x = clearing.min.x.max(tile.max.x),
                    Some(1) => clearing.min.y = clearing.min.y.max(tile.max.y),
                    Some(2) => clearing.max.x = clearing.max.x.min(tile.min.x),
                    _ => clearing.max.y = clearing.max.y.min(tile.min.y),
                }
            });
        }
        clearing
    }
}

/// The exact visit within a run of tiles, by a cast from each end of the run. `known` is the stay
/// that the body is in at the start, which spares both casts if it is still inside at the end.
fn visit_within(
    held: &WorldTileLayer,
    (body, layer, kind): StayKey,
    known: Option<Stay>,
    (start, motion): (PlacedShape, DVec2),
    [first, last]: [f64; 2],
) -> Option<Visit> {
    let search = held.tiles.search(|tile: TileRef| tile.kind == kind);
    let lasts = last == 1.0 && search.overlaps(start.moved(motion));
    if let Some(stay) = known.filter(|_| lasts && first == 0.0) {
        return Some(Visit { stay, enter: 0.0, leave: 1.0, lasts });
    }
    let meet = |from: f64, to: f64| {
        let (tile, share) =
            search.first_overlap(start.moved(motion * from), motion * (to - from))?;
        Some((tile, from + (to - from) * share))
    };
    // A body that gets there at the very end only touches.
    let entry = meet(first, last).filter(|&(_, time)| (time as f32) < 1.0);
    let (tile, enter) = entry.or_else(|| lasts.then(|| meet(1.0, 1.0))?)?;
    let leave = if lasts { 1.0 } else { meet(last, first).map_or(enter, |(_, time)| time) };
    Some(Visit { stay: Stay { body, tile: tile.in_layer(layer) }, enter, leave, lasts })
}
