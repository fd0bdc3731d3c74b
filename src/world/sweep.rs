//! Sweeping fast bodies over their way since the last update.

use super::World;
use super::body::Flags;
use super::bounds::{Reach, grown};
use super::buffers::keep_headroom;
use super::layers::Class;
use super::query::{Caster, Hit, QueryFilter, Target};
use super::set::BodySet;
use super::slots::FIXED;
use super::store::{BodyId, Store};
use super::tile_layers::TileLayers;
use super::tree::{Builder, Entry, Path, SpatialOrder, Tree, unsorted};
use super::view::{BodyRef, FETCHED_TOGETHER};
use crate::broad::sort::Keyed;
use crate::detector::Detector;
use crate::error::Error;
use crate::geometry::{Aabb, PlacedShape, Vec2};
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// With no more fast bodies than this, it pays to index only the bodies near one of them.
const FEW_FAST_BODIES: usize = 16;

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
}

/// The buffers for sweeping.
#[derive(Default)]
pub(super) struct Sweeper {
    /// A column for each edge of the boxes that hold the moving bodies' whole ways.
    edges: [Vec<f32>; 4],
    /// The fast bodies, with those boxes.
    fast: Vec<Entry>,
    /// Neighbors walk the same nodes, so fast bodies take turns along a curve.
    order: Vec<Keyed>,
    curve: SpatialOrder,
    /// The moving bodies that the fast ones may meet, with their boxes.
    ways: Tree,
    builder: Builder,
    candidates: Vec<[BodyId; 2]>,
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
        if store.moving.census.fast == 0 {
            return Ok(());
        }
        zone!("fast bodies");
        self.index_ways(detector.isa(), &store.moving);
        self.find_candidates(store, detector)?;
        keep_headroom(&mut self.fast);
        keep_headroom(&mut self.candidates);
        for pairs in self.candidates.chunks(FETCHED_TOGETHER) {
            pairs.as_flattened().iter().for_each(|&id| store.get(id).prefetch());
            let met = |&[fast, other]: &[BodyId; 2]| impact(store.get(fast), store.get(other));
            impacts.extend(pairs.iter().filter_map(met));
        }
        for fast in &self.fast {
            add_tile_impacts(store.get(fast.id), tiles, impacts);
        }
        impacts.sort_unstable_by(|a, b| a.body.cmp(&b.body).then_with(|| a.hit.order(&b.hit)));
        Ok(())
    }

    fn index_ways(&mut self, isa: Isa, set: &BodySet) {
        let [min_x, min_y, max_x, max_y] = self.edges.each_mut().map(|edge| room(edge, set.len()));
        dispatch!(isa, _simd => set.fill_bounds(0, [min_x, min_y, max_x, max_y], whole_way));
        let way = |row: usize| Entry {
            bounds: Aabb::new([min_x[row], min_y[row]], [max_x[row], max_y[row]]),
            class: set.classes[row],
            id: row as u32,
        };
        let is_fast =
            |&row: &usize| set.flags[row].any(Flags::FAST) && set.classes[row] != Class::NONE;
        self.fast.clear();
        self.fast.extend((0..set.len()).filter(is_fast).map(way));

        let all = [self.fast.iter().copied().fold(Entry::VACANT, Entry::including)];
        let seekers = if self.fast.len() <= FEW_FAST_BODIES { &self.fast[..] } else { &all };
        let sought = |entry: &Entry| {
            seekers
                .iter()
                .any(|fast| fast.class.meets(entry.class) & touch(fast.bounds, entry.bounds))
        };
        self.builder.build(isa, &mut self.ways, set.len(), (0..set.len()).map(way).filter(sought));
    }

    fn find_candidates(&mut self, store: &Store, detector: &Detector) -> Result<(), Error> {
        let limit = detector.pair_limit();
        self.candidates.clear();
        let order = unsorted(&mut self.order, self.fast.len());
        self.curve.sort(detector.isa(), order, &self.fast);
        for &[_, position] in &*order {
            let fast = &self.fast[position as usize];
            let body = store.get(fast.id);
            let path = Path::new(start_bounds(body.set, body.row), motion(body));
            for (tree, tag) in [(Some(&self.ways), 0), (store.fixed().tree(detector.isa()), FIXED)]
            {
                let Some(tree) = tree else { continue };
                tree.visit_ranked(detector.isa(), path, fast.class.mask, 1.0, &mut |row| {
                    let other = store.get(row | tag);
                    if row | tag != fast.id && fast.class.meets(other.set.classes[other.row]) {
                        self.candidates.push([fast.id, row | tag]);
                    }
                    1.0
                });
            }
            if self.candidates.len() > limit {
                return Err(Error::TooManyPairs { limit });
            }
        }
        Ok(())
    }
}

/// The box that holds a body all the way from `start` to `end`.
#[inline(always)]
fn whole_way(reach: Reach, end: Vec2, start: Vec2) -> Aabb {
    let positions = Aabb::new(start, start).union(Aabb::new(end, end));
    // A motion is rounded, so it may end a little off the body's position.
    let slack = (positions.size().x + positions.size().y) * (4.0 * f32::EPSILON);
    grown(reach.bounds_over(positions), slack)
}

fn touch(a: Aabb, b: Aabb) -> bool {
    (a.min.x <= b.max.x) & (b.min.x <= a.max.x) & (a.min.y <= b.max.y) & (b.min.y <= a.max.y)
}

fn start_bounds(set: &BodySet, row: usize) -> Aabb {
    set.reaches[row].bounds_at(set.start(row))
}

/// A fixed body counts as having been where it is now all along.
fn start(body: BodyRef) -> Vec2 {
    if body.is_fixed() { body.position() } else { body.set.start(body.row) }
}

fn motion(body: BodyRef) -> Vec2 {
    body.position() - start(body)
}

fn at_start(body: BodyRef<'_>) -> PlacedShape<'_> {
    body.set.placed_at(body.row, start(body))
}

fn impact(fast: BodyRef, other: BodyRef) -> Option<BodyImpact> {
    if motion(fast) == motion(other) {
        return None;
    }
    let sides = other.solid_sides();
    let impact = at_start(fast).cast_on_sides(motion(fast), at_start(other), motion(other), sides)?;
    Some(BodyImpact::new(fast, Hit::on_body(other, impact)))
}

/// In each layer, the first solid tile and the first passable one.
fn add_tile_impacts(fast: BodyRef, tiles: &TileLayers, impacts: &mut Vec<BodyImpact>) {
    for held in tiles.in_mask(fast.mask()).filter(|_| motion(fast) != Vec2::ZERO) {
        let caster = Caster::Shape(at_start(fast), motion(fast));
        let passable = |target: Target| target.tile().is_some_and(|tile| tile.passable);
        for filter in [QueryFilter::new().solid_only(), QueryFilter::new().predicate(&passable)] {
            impacts.extend(held.first_hit(caster, &filter).map(|hit| BodyImpact::new(fast, hit)));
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
        }
    }
}

impl World {
    /// What the [fast](crate::Body::fast) bodies met between the last two updates, in order of
    /// body and then of time.
    ///
    /// Every body is taken to have moved in a straight line, with its final shape and rotation.
    /// Nothing stops a fast body, so the list has each body along its way, and the first solid and
    /// first passable tile of each layer. Two fast bodies that meet have an impact each.
    /// Bodies that did not move relative to each other have none.
    pub fn impacts(&self) -> &[BodyImpact] {
        &self.impacts
    }
}
