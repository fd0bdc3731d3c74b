//! Sweeping fast bodies over their way since the last update.

mod curved;
mod occupancy;
mod search;
mod way;

use self::search::WaySearch;
use self::way::Way;
use super::World;
use super::body::Flags;
use super::buffers::keep_headroom;
use super::layers::Class;
use super::pair_table::{Buckets, PairTable, SlotPair};
use super::query::{Caster, Hit, QueryFilter, Target};
use super::slots::{FIXED, NO_BODY};
use super::store::{BodyId, Store};
use super::tile_layers::TileLayers;
use super::tree::{Entry, Path, SpatialOrder, unsorted};
use super::view::BodyRef;
use crate::broad::Budget;
use crate::broad::sort::Keyed;
use crate::detector::Detector;
use crate::error::Error;
use crate::geometry::{Extent, PlacedShape, Precise, Shape, Vec2};
use crate::ids::BodyHandle;
use crate::parallel;
use crate::profile::zone;
use crate::simd::Isa;

/// With fewer casts or walks than this for each task, waking a thread costs more than it saves.
const CASTS_PER_TASK: usize = 512;
/// The index of fewer fixed bodies stays in the cache, in whatever order it is walked.
const LEAST_FIXED_TO_SORT_FOR: usize = 8192;
/// Bodies are asked for this many casts ahead.
const FETCH_AHEAD: usize = 8;

/// Something that a fast body met on its way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyImpact {
    /// The fast body.
    pub body: BodyHandle,
    /// The fast body's user data.
    pub user_data: u64,
    /// Where the fast body was at that moment.
    pub position: Vec2,
    /// What it met. `t` is the fraction of the time from one update to the next.
    pub hit: Hit,
    /// Whether the body [stopped](crate::Body::stops_at_solids) here, and is now at `position`.
    pub stopped: bool,
}

/// A fast body, and a body that it may meet.
#[derive(Clone, Copy)]
struct Candidate {
    /// The fast body's.
    slot: u32,
    fast: BodyId,
    /// [`NO_BODY`] stands for the tiles.
    other: BodyId,
}

impl SlotPair for Candidate {
    #[inline(always)]
    fn key(&self) -> u64 {
        u64::from(self.slot) << 32 | u64::from(self.other)
    }
}

/// The buffers for sweeping.
#[derive(Default)]
pub(super) struct Sweeper {
    /// The rows of the fast bodies.
    fast: Vec<u32>,
    search: WaySearch,
    among_unfixed: Vec<Candidate>,
    /// The buffers for putting `fast` in order along a curve.
    curve: (Vec<Entry>, Vec<Keyed>, SpatialOrder),
    table: PairTable<Candidate>,
    parts: Vec<Vec<BodyImpact>>,
}

impl Sweeper {
    pub fn sweep(
        &mut self,
        store: &Store,
        tiles: &TileLayers,
        detector: &Detector,
        impacts: &mut Vec<BodyImpact>,
    ) -> Result<(), Error> {
        impacts.clear();
        let (isa, limit, set) = (detector.isa(), detector.pair_limit(), &store.moving);
        self.fast.clear();
        if set.census.fast > 0 {
            self.fast.reserve(set.census.fast);
            for (flags, first) in set.flags.flat().chunks(32).zip((0..).step_by(32)) {
                let is_fast =
                    |(at, flags): (usize, &Flags)| u32::from(flags.any(Flags::FAST)) << at;
                let mut rest: u32 = flags.iter().enumerate().map(is_fast).sum();
                while rest != 0 {
                    self.fast.push(first + rest.trailing_zeros());
                    rest &= rest - 1;
                }
            }
            if set.census.off_default_layer > 0 {
                self.fast.retain(|&row| set.classes[row as usize] != Class::NONE);
            }
            keep_headroom(&mut self.fast);
        }
        if self.fast.is_empty() {
            return Ok(());
        }
        zone!("fast bodies");
        self.search.run(isa, (set, &self.fast), limit, &mut self.among_unfixed)?;
        self.list_candidates(isa, store, !tiles.held.is_empty(), limit)?;

        zone!("casts");
        let later = self.table.visit(
            CASTS_PER_TASK,
            (&mut *impacts, &mut self.parts),
            |impacts, bucket| {
                let mut coming = bucket.pairs.iter().skip(FETCH_AHEAD);
                for of_one_body in bucket.pairs.chunk_by(|a, b| a.fast == b.fast) {
                    let (fast, first) = (store.get(of_one_body[0].fast), impacts.len());
                    for candidate in of_one_body {
                        if let Some(coming) = coming.next().filter(|coming| coming.other != NO_BODY)
                        {
                            store.get(coming.other).prefetch_way();
                            store.get(coming.fast).prefetch_shape();
                        }
                        match candidate.other {
                            NO_BODY => add_tile_impacts(isa, fast, tiles, impacts),
                            other => impacts.extend(impact(fast, store.get(other))),
                        }
                    }
                    impacts[first..].sort_unstable_by(|a, b| a.hit.order(&b.hit));
                }
            },
        );
        later.iter_mut().for_each(|part| parallel::append(impacts, part));
        Ok(())
    }

    /// Fills the table with the candidates among unfixed bodies, fixed ones and tiles.
    fn list_candidates(
        &mut self,
        isa: Isa,
        store: &Store,
        has_tiles: bool,
        limit: usize,
    ) -> Result<(), Error> {
        let tree = store.fixed().tree(isa);
        if store.fixed().len() >= LEAST_FIXED_TO_SORT_FOR {
            // Neighbors walk the same nodes, so they take turns.
            let (entries, order, curve) = &mut self.curve;
            entries.clear();
            entries.extend(self.fast.iter().map(|&row| store.moving.entry(row as usize)));
            keep_headroom(entries);
            let order = unsorted(order, entries.len());
            curve.sort(isa, order, entries);
            self.fast
                .iter_mut()
                .zip(order)
                .for_each(|(row, [_, at])| *row = entries[*at as usize].id);
        }
        let (listed, walkers) =
            (&self.among_unfixed, if tree.is_some() || has_tiles { &self.fast[..] } else { &[] });
        let budget = Budget::new((limit - listed.len()) as u64);
        let tasks = parallel::task_count(listed.len() / 16 + walkers.len(), CASTS_PER_TASK);
        self.table.fill(store, tasks, |task, buckets: &mut Buckets<Candidate>| {
            listed[parallel::share(listed.len(), task, tasks)]
                .iter()
                .for_each(|&pair| buckets.push(pair));
            for &fast in &walkers[parallel::share(walkers.len(), task, tasks)] {
                let body = store.get(fast);
                if motion(body) == Vec2::ZERO && body.curved_path().is_none() {
                    continue;
                }
                let (slot, class, mut found) = (body.handle().slot, body.set.classes[body.row], 0);
                if has_tiles {
                    buckets.push(Candidate { slot, fast, other: NO_BODY });
                }
                let Some(tree) = tree else { continue };
                let path = Path::new(body.swept_reach().bounds_at(start(body)), motion(body));
                tree.visit_ranked(isa, path, class.mask, 1.0, &mut |row| {
                    if class.meets(store.fixed().classes[row as usize]) {
                        buckets.push(Candidate { slot, fast, other: row | FIXED });
                        found += 1;
                    }
                    1.0
                });
                if found > 0 && !budget.spend(found) {
                    return;
                }
            }
        });
        if budget.is_exceeded() { Err(Error::TooManyPairs { limit }) } else { Ok(()) }
    }
}

impl BodyRef<'_> {
    /// Asks for what a cast against it reads.
    #[inline(always)]
    fn prefetch_way(self) {
        let Self { set, row } = self;
        [&set.xs, &set.ys, &set.start_xs, &set.start_ys]
            .into_iter()
            .for_each(|column| column.prefetch(row));
        set.handles.prefetch(row);
        set.user_data.prefetch(row);
        self.prefetch_shape();
    }

    #[inline(always)]
    fn prefetch_shape(self) {
        match self.set.census.not_circles {
            0 => self.set.radii.prefetch(self.row),
            _ => self.set.records.prefetch(self.row),
        }
    }
}

/// A fixed body counts as having been where it is now all along.
#[inline(always)]
fn start(body: BodyRef) -> Vec2 {
    if body.is_fixed() { body.position() } else { body.set.start(body.row) }
}

#[inline(always)]
fn motion(body: BodyRef) -> Vec2 {
    body.position() - start(body)
}

#[inline(always)]
fn at_start(body: BodyRef<'_>) -> PlacedShape<'_> {
    body.set.placed_at(body.row, start(body))
}

/// The one place where a candidate becomes an exact impact.
fn impact(fast: BodyRef, other: BodyRef) -> Option<BodyImpact> {
    if fast.curved_path().is_some() || other.curved_path().is_some() {
        return curved::body_impact(fast.swept_path(), other.swept_path());
    }
    if motion(fast) == motion(other) {
        return None;
    }
    // Among circles alone, this spares the cache misses on their records.
    let circles;
    let (own, target) = if fast.set.census.not_circles + other.set.census.not_circles == 0 {
        let circle = |body: BodyRef| Shape::circle(body.set.radii[body.row]);
        circles = [circle(fast), circle(other)];
        let placed = |at: usize, body| PlacedShape::new(&circles[at], start(body).into());
        (placed(0, fast), placed(1, other))
    } else {
        (at_start(fast), at_start(other))
    };
    let impact = own.cast_on_sides(motion(fast), target, motion(other), other.solid_sides())?;
    Some(BodyImpact::new(fast, Hit::on_body(other, impact)))
}

/// In each layer, the first solid tile and the first passable one.
fn add_tile_impacts(isa: Isa, fast: BodyRef, tiles: &TileLayers, impacts: &mut Vec<BodyImpact>) {
    let (reach, from) = (fast.swept_reach(), Precise::from(start(fast)));
    let way = Way::new(reach, [start(fast), fast.position()], Vec2::ZERO);
    // The motion of a straight cast is rounded, and so may end a little off the body's position.
    let rounding = Precise::from(motion(fast)).extent() * f64::from(f32::EPSILON);
    let reach = Extent::from(reach.local()).grown(rounding);
    for held in tiles.near(isa, way.whole().bounds(Vec2::ZERO), fast.mask()) {
        // One walk that tests nothing spares most bodies both casts.
        let is_near = held.tiles.has_tiles_along(reach, from, motion(fast).into());
        let caster = Caster::Shape(at_start(fast), motion(fast));
        let passable = |target: Target| target.tile().is_some_and(|tile| tile.passable);
        let filters = [QueryFilter::new().solid_only(), QueryFilter::new().predicate(&passable)];
        for (filter, _) in filters.into_iter().zip(is_near).filter(|&(_, is_near)| is_near) {
            impacts.extend(match fast.curved_path() {
                Some(path) => curved::tile_impact(path, held, &filter),
                None => held.first_hit(caster, &filter).map(|hit| BodyImpact::new(fast, hit)),
            });
        }
    }
}

impl BodyImpact {
    fn new(fast: BodyRef, hit: Hit) -> Self {
        Self {
            body: fast.handle(),
            user_data: fast.user_data(),
            position: start(fast) + motion(fast) * hit.t,
            hit,
            stopped: false,
        }
    }
}

impl World {
    /// What the [fast](crate::Body::fast) bodies met between the last two updates, in order of
    /// body and then of time.
    ///
    /// A body is taken to have moved in a straight line, with its final shape and rotation, unless
    /// it asks to be swept [along its moves](crate::Body::swept_along_moves) or
    /// [with rotation](crate::Body::swept_with_rotation). The list has each body along its way, and
    /// the first solid and first passable tile of each layer, up to where it
    /// [stops](crate::Body::stops_at_solids), if it does. Two fast bodies that meet have an impact
    /// each. Bodies that did not move relative to each other have none.
    pub fn impacts(&self) -> &[BodyImpact] {
        &self.impacts
    }
}
