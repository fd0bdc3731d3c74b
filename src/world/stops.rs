//! Time-of-impact (TOI) clamping: moves each body that stops at solids back to its first solid
//! impact, and drops the impacts that would have followed.

use super::body::Flags;
use super::buffers::keep_headroom;
use super::query::{QueryFilter, Target};
use super::store::BodyStore;
use super::sweep::BodyImpact;
use super::tile_layers::TileLayers;
use super::view::BodyRef;
use crate::geometry::{MAX_COORDINATE, PlacedShape, Pose, Vec2};
use crate::hash::HashMap;
use crate::ids::BodyHandle;
use crate::profile::zone;

/// If rounding leaves a stopped body inside the solid, it is nudged out along the normal up to this
/// many times. The first nudge is the spacing of floats there, and each later one is doubled.
const MOST_NUDGES: u32 = 6;

#[derive(Default)]
pub(super) struct Stops {
    /// The impacts that may stop a body: their times, and their positions in the list.
    solid: Vec<(f32, usize)>,
    /// The time at which each body stopped, by its slot.
    times: HashMap<u32, f32>,
    /// The row of each body that stopped, and where it would have ended.
    goals: Vec<(usize, Pose)>,
    logged_marks: usize,
}

impl Stops {
    /// Moves the bodies that stop back to their impacts, and drops what would have come after.
    pub fn apply(
        &mut self,
        store: &mut BodyStore,
        tiles: &TileLayers,
        impacts: &mut Vec<BodyImpact>,
    ) {
        self.goals.clear();
        self.logged_marks = store.moving.path_log.marks.len();
        if store.moving.counts.stopping == 0 {
            return;
        }
        zone!("stops");
        self.list_solid_impacts(store, impacts);
        self.times.clear();
        // Go in order of time, since a body that has stopped cannot block others further along the
        // path that it would have taken.
        for &(time, at) in &self.solid {
            let impact = &mut impacts[at];
            if !self.times.contains_key(&impact.body.slot) && happens(&self.times, impact) {
                self.times.insert(impact.body.slot, time);
                impact.stopped = true;
            }
        }
        if self.times.is_empty() {
            return;
        }
        impacts.retain(|impact| happens(&self.times, impact));
        for impact in impacts.iter().filter(|impact| impact.stopped) {
            store.find(impact.body).into_iter().for_each(BodyRef::prefetch);
        }
        for impact in impacts.iter_mut().filter(|impact| impact.stopped) {
            let Ok(body) = store.find(impact.body) else { continue };
            let (row, time) = (body.row, f64::from(impact.hit.t));
            let rotation =
                body.curved_path().map_or(body.rotation(), |path| path.pose_at(time).rotation);
            let pose = Pose::new(impact.position, rotation);
            impact.position = just_outside((store, tiles), body, pose, impact);
            self.goals.push((row, body.pose()));
            store.cut_path_short(row, time);
            place(store, row, Pose { position: impact.position, ..pose });
        }
        keep_headroom(&mut self.goals);
    }

    /// Reverts [`Self::apply`], when a later step of the update fails.
    pub fn undo(&self, store: &mut BodyStore) {
        self.goals.iter().for_each(|&(row, pose)| place(store, row, pose));
        store.moving.path_log.marks.truncate(self.logged_marks);
    }

    fn list_solid_impacts(&mut self, store: &BodyStore, impacts: &[BodyImpact]) {
        let has =
            |body: BodyHandle, flag| store.id_of(body).is_ok_and(|id| store.has_flag(id, flag));
        let is_solid = |target| match target {
            Target::Body(body) => !has(body, Flags::SENSOR),
            Target::Tile(tile) => !tile.passable,
        };
        let solid = impacts.iter().enumerate().filter(|(_, impact)| {
            has(impact.body, Flags::STOPS_AT_SOLIDS) && is_solid(impact.hit.target)
        });
        self.solid.clear();
        self.solid.extend(solid.map(|(at, impact)| (impact.hit.t, at)));
        self.solid.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        keep_headroom(&mut self.solid);
    }
}

/// Whether neither body of an impact has stopped before it.
fn happens(stop_times: &HashMap<u32, f32>, impact: &BodyImpact) -> bool {
    let mut bodies = impact.hit.target.body().into_iter().chain([impact.body]);
    bodies.all(|body| stop_times.get(&body.slot).is_none_or(|&stop| impact.hit.t <= stop))
}

fn place(store: &mut BodyStore, row: usize, pose: Pose) {
    store.moving.set_position(row, pose.position);
    if store.moving.records[row].rotation != pose.rotation {
        store.moving.set_rotation(row, pose.rotation);
    }
}

/// The position of the impact, nudged along the normal if rounding left it overlapping what was
/// hit. If no nudge clears it, the position is not moved.
fn just_outside(
    (store, tiles): (&BodyStore, &TileLayers),
    body: BodyRef,
    pose: Pose,
    impact: &BodyImpact,
) -> Vec2 {
    let is_clear = |&position: &Vec2| {
        let placed = PlacedShape::new(body.shape(), Pose { position, ..pose });
        !match impact.hit.target {
            Target::Body(other) => store
                .find(other)
                .is_ok_and(|other| other.with_placed(|other| placed.overlaps(other))),
            Target::Tile(tile) => {
                let blocks = |target: Target| target == impact.hit.target;
                let filter = QueryFilter::new().predicate(&blocks);
                tiles.get(tile.layer).is_ok_and(|held| held.overlaps(placed, &filter))
            }
        }
    };
    let largest = [pose.position, impact.hit.point, body.set.start(body.row)]
        .map(|at| at.x.abs().max(at.y.abs()));
    let spacing = largest.into_iter().fold(f32::MIN_POSITIVE, f32::max) * f32::EPSILON;
    let nudges = (0..MOST_NUDGES).map(|nudge| spacing * (1 << nudge) as f32);
    let within_limit = |value: f32| value.clamp(-MAX_COORDINATE, MAX_COORDINATE);
    let moved = |by: f32| {
        Vec2::from(<[f32; 2]>::from(pose.position + impact.hit.normal * by).map(within_limit))
    };
    if impact.hit.started_inside {
        return moved(0.0);
    }
    [0.0].into_iter().chain(nudges).map(moved).find(is_clear).unwrap_or(moved(0.0))
}
