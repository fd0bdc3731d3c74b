//! Time-of-impact (TOI) clamping: moves each body that stops at solids back to its first solid
//! impact, and drops the impacts that would have followed. A solid that goes on moving toward the
//! stopped body pushes it, so that it ends on the side that it hit.

use super::impact::BodyImpact;
use super::paths::TracedPaths;
use crate::bodies::{BodyRef, BodyStore, Flags, TileLayers};
use crate::geometry::{DVec2, MAX_COORDINATE, PlacedShape, Pose, Vec2};
use crate::hash::HashMap;
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::query::{Caster, Filter, Target};
use crate::scratch::keep_headroom;
use crate::simd::Isa;
use crate::sort::ShortSort;

/// If rounding leaves a stopped body inside the solid, it is nudged out along the normal up to this
/// many times. The first nudge is the spacing of floats there, and each later one is doubled.
const MOST_NUDGES: u32 = 6;

#[derive(Default)]
pub(crate) struct Stops {
    /// The impacts that may stop a body: their times, and their positions in the list.
    solid: Vec<(f32, usize)>,
    /// The time at which each body stopped, by its slot.
    times: HashMap<u32, f32>,
    stopped: Vec<Stop>,
    logged_marks: usize,
}

struct Stop {
    /// The position of its impact in the list.
    impact: usize,
    row: usize,
    /// Where the body would have ended.
    goal: Pose,
    /// Where the body was at the impact.
    pose: Pose,
    /// Where the body that it hit was then. Tiles have none.
    target_pose: Option<Pose>,
}

impl Stops {
    /// Moves the bodies that stop back to their impacts, and drops what would have come after.
    pub fn apply(
        &mut self,
        isa: Isa,
        store: &mut BodyStore,
        paths: &mut TracedPaths,
        tiles: &TileLayers,
        impacts: &mut Vec<BodyImpact>,
    ) {
        self.stopped.clear();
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
        let stops = impacts.iter().enumerate().filter(|(_, impact)| impact.stopped);
        self.stopped.extend(stops.filter_map(|(at, impact)| Stop::of(store, paths, at, impact)));
        keep_headroom(&mut self.stopped);
        for stop in &self.stopped {
            paths.cut_short(store.get(stop.row as u32), impacts[stop.impact].hit.t.into());
            place(store, stop.row, stop.pose);
        }
        // What a body hit may itself stop later and be pushed, so go backward in time.
        self.stopped.sort_short_by_key(|stop| (!impacts[stop.impact].hit.t.to_bits(), stop.impact));
        for stop in &self.stopped {
            let impact = &mut impacts[stop.impact];
            impact.position = StoppedBody { isa, store, tiles, stop, impact }.end();
            store.moving.relocate(stop.row, impact.position);
        }
    }

    /// Reverts [`Self::apply`], when a later step of the update fails.
    pub fn undo(&self, store: &mut BodyStore) {
        self.stopped.iter().for_each(|stop| place(store, stop.row, stop.goal));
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
        self.solid.sort_short_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        keep_headroom(&mut self.solid);
    }
}

/// Whether neither body of an impact has stopped before it.
fn happens(stop_times: &HashMap<u32, f32>, impact: &BodyImpact) -> bool {
    let mut bodies = impact.hit.target.body().into_iter().chain([impact.body]);
    bodies.all(|body| stop_times.get(&body.slot).is_none_or(|&stop| impact.hit.t <= stop))
}

fn place(store: &mut BodyStore, row: usize, pose: Pose) {
    store.moving.relocate(row, pose.position);
    if store.moving.records[row].rotation != pose.rotation {
        store.moving.set_rotation(row, pose.rotation);
    }
}

impl Stop {
    fn of(store: &BodyStore, paths: &TracedPaths, at: usize, impact: &BodyImpact) -> Option<Self> {
        let (body, time) = (store.find(impact.body).ok()?, f64::from(impact.hit.t));
        let rotation =
            paths.curved(body).map_or(body.rotation(), |path| path.pose_at(time).rotation);
        let target = impact.hit.target.body().and_then(|target| store.find(target).ok());
        Some(Self {
            impact: at,
            row: body.row,
            goal: body.pose(),
            pose: Pose::new(impact.position, rotation),
            target_pose: target.map(|target| paths.swept(target).pose_at(time)),
        })
    }
}

/// A body at its impact, once what it hit is in its final place.
struct StoppedBody<'a> {
    isa: Isa,
    store: &'a BodyStore,
    tiles: &'a TileLayers,
    stop: &'a Stop,
    impact: &'a BodyImpact,
}

impl StoppedBody<'_> {
    /// Where it ends.
    fn end(&self) -> Vec2 {
        let (at, hit) = (self.stop.pose.position, self.impact.hit);
        if hit.started_inside {
            return within_limit(at.into());
        }
        let (Some(then), Some(target)) = (self.stop.target_pose, self.target()) else {
            return self.nudged_out(at.into(), hit.normal).unwrap_or(within_limit(at.into()));
        };
        let now = target.pose();
        let turned = |vector: DVec2| match then.rotation == now.rotation {
            true => vector,
            false => vector.turned_back(then.rotation.into()).turned(now.rotation.into()),
        };
        let arm = DVec2::from(hit.point) - then.position.into();
        let shift = DVec2::from(now.position) - then.position.into() + (turned(arm) - arm);
        // The surface pushes along its normal. Where that leaves the body in another part of the
        // solid, or the solid has turned, the body goes with the spot that it hit.
        let advance = shift.dot(hit.normal.into()).max(0.0);
        let pushed = (advance == 0.0 || then.rotation == now.rotation).then(|| {
            self.nudged_out(DVec2::from(at) + DVec2::from(hit.normal) * advance, hit.normal)
        });
        let end = pushed.flatten().unwrap_or_else(|| {
            self.lowered_onto(target, DVec2::from(at) + shift, turned(hit.normal.into()))
        });
        if then == now { end } else { self.held_by_walls(within_limit(at.into()), end) }
    }

    /// Puts the body on a solid near `spot`, coming in against the normal there. The body has not
    /// turned with the solid, so at `spot` itself a corner of it may be inside.
    fn lowered_onto(&self, solid: BodyRef, spot: DVec2, normal: DVec2) -> Vec2 {
        self.nudged_out(spot, normal.rounded()).unwrap_or_else(|| {
            let lift = normal * f64::from(self.body().bounds().size().length());
            let raised = self.placed_at(within_limit(spot + lift));
            let hit = raised.cast_unchecked((-lift).rounded(), solid.placed());
            let touching = spot + lift * hit.map_or(0.0, |hit| 1.0 - f64::from(hit.t));
            self.nudged_out(touching, normal.rounded()).unwrap_or(within_limit(spot))
        })
    }

    fn body(&self) -> BodyRef<'_> {
        BodyRef { set: &self.store.moving, row: self.stop.row }
    }

    fn target(&self) -> Option<BodyRef<'_>> {
        self.store.find(self.impact.hit.target.body()?).ok()
    }

    fn placed_at(&self, position: Vec2) -> PlacedShape<'_> {
        self.store.moving.placed_at(self.stop.row, position)
    }

    /// A position, nudged along a normal if rounding has left it overlapping what was hit. There is
    /// none if no nudge clears it.
    fn nudged_out(&self, position: DVec2, normal: Vec2) -> Option<Vec2> {
        let (position, target) = (position.rounded(), self.target());
        let starts =
            [self.body(), target.unwrap_or(self.body())].map(|body| body.set.start(body.row));
        let largest = [position, self.impact.hit.point, starts[0], starts[1]]
            .map(|at| at.x.abs().max(at.y.abs()));
        let spacing = largest.into_iter().fold(f32::MIN_POSITIVE, f32::max) * f32::EPSILON;
        let nudges = (0..MOST_NUDGES).map(|nudge| spacing * (1 << nudge) as f32);
        let mut places =
            [0.0].into_iter().chain(nudges).map(|by| within_limit((position + normal * by).into()));
        places.find(|&place| !self.overlaps_target(place))
    }

    fn overlaps_target(&self, position: Vec2) -> bool {
        let (placed, hit) = (self.placed_at(position), self.impact.hit.target);
        match hit {
            Target::Body(_) => {
                self.target().is_some_and(|other| other.with_placed(|other| placed.overlaps(other)))
            }
            Target::Tile(tile) => self.tiles.get(tile.layer).is_ok_and(|held| {
                held.overlaps(placed, &Filter::accepting(&[&|target| target == hit]))
            }),
        }
    }

    /// How far a push gets. It never takes the body through a solid tile or a fixed body.
    fn held_by_walls(&self, from: Vec2, to: Vec2) -> Vec2 {
        if from == to {
            return to;
        }
        let (own, mut share) = (self.store.moving.layer_filters[self.stop.row], 1.0);
        let (caster, fixed) = (Caster::Shape(self.placed_at(from), to - from), self.store.fixed());
        if let Some(tree) = fixed.tree(self.isa) {
            tree.visit_ranked(self.isa, caster.path(), own.mask, share, &mut |row| {
                let wall = BodyRef { set: fixed, row: row as usize };
                if own.meets(fixed.layer_filters[wall.row]) && !wall.is_sensor() {
                    share = caster.hit(wall).map_or(share, |hit| hit.t.min(share));
                }
                share
            });
        }
        self.tiles.visit_along(
            self.isa,
            || caster.path(),
            own.mask,
            share,
            |held| {
                let hit = held.first_hit(&caster, &Filter::ALL.solid_only());
                share = hit.map_or(share, |hit| hit.t.min(share));
                share
            },
        );
        if share < 1.0 { from + (to - from) * share } else { to }
    }
}

fn within_limit(position: DVec2) -> Vec2 {
    let limit = f64::from(MAX_COORDINATE);
    DVec2::new(position.x.clamp(-limit, limit), position.y.clamp(-limit, limit)).rounded()
}
