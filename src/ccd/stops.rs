//! Time-of-impact (TOI) clamping: moves each body that stops at solids back to its first solid
//! impact, and drops the impacts that would have followed. A solid that goes on moving toward the
//! stopped body pushes it, so that it ends on the side that it hit.

use super::impact::{BodyImpact, start};
use super::paths::TracedPaths;
use crate::bodies::{BodyId, FIXED, NO_BODY};
use crate::bodies::{BodyRef, BodyStore, Flags, TileLayers};
use crate::bvh::SweptBox;
use crate::geometry::basic_overlap::{self, Disc};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, MAX_COORDINATE, PlacedShape, Pose, Rotation, Vec2};
use crate::profile::zone;
use crate::query::{Caster, Filter, Target};
use crate::scratch::keep_headroom;
use crate::scratch::room_of;
use crate::simd::Isa;

/// If rounding leaves a stopped body inside the solid, it is nudged out along the normal up to this
/// many times. The first nudge is the spacing of floats there, and each later one is doubled.
const MOST_NUDGES: u32 = 6;

#[derive(Default)]
pub(crate) struct Stops {
    /// The bodies of each impact.
    pairs: Vec<ImpactRows>,
    /// The solid impacts on bodies that may stop too, each as the key that it is ordered by.
    in_doubt: Vec<StopKey>,
    /// For each row, the impact at which it stops. Between updates, none does.
    stops: Vec<StopKey>,
    stopped: Vec<Stop>,
    logged_marks: usize,
}

/// The bits of an impact's time, above its position in the list. The earlier impact has the less.
type StopKey = u64;
const NO_STOP: StopKey = u64::MAX;

/// The row of an impact's fast body, and the id of what it hit, which is [`NO_BODY`] for a tile.
#[derive(Clone, Copy)]
struct ImpactRows {
    fast: u32,
    other: BodyId,
}

struct Stop {
    /// The position of its impact in the list.
    impact: usize,
    row: usize,
    /// Where the body would have ended, and where it was at the impact.
    goal: Whereabouts,
    pose: Whereabouts,
    target: BodyId,
    /// Where the body that it hit was then, unless it started inside. Tiles have none.
    target_pose: Option<Whereabouts>,
}

/// A body's pose. Reading its rotation misses the cache, so that is left out unless its path turns.
#[derive(Clone, Copy)]
struct Whereabouts {
    position: Vec2,
    rotation: Option<Rotation>,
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
        self.choose(store, impacts);
        let mut kept = 0;
        for at in 0..impacts.len() {
            let (mut impact, ImpactRows { fast, other }) = (impacts[at], self.pairs[at]);
            if self.happens(self.pairs[at], impact.hit.t) {
                impact.stopped = self.stops[fast as usize] as u32 as usize == at;
                if impact.stopped {
                    self.stopped.push(Stop::of(store, paths, kept, &impact, [fast, other]));
                }
                (impacts[kept], kept) = (impact, kept + 1);
            }
        }
        impacts.truncate(kept);
        keep_headroom(&mut self.stopped);
        store.expect_moves(false, self.stopped.len());
        for stop in &self.stopped {
            self.stops[stop.row] = NO_STOP;
            paths.cut_short(store.get(stop.row as u32), impacts[stop.impact].hit.t.into());
            place(store, stop.row, stop.pose);
        }
        if !self.in_doubt.is_empty() {
            // What a body hit may itself stop later and be pushed, so go backward in time.
            self.stopped
                .sort_unstable_by_key(|stop| (!impacts[stop.impact].hit.t.to_bits(), stop.impact));
        }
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

    /// Finds the impact at which each body stops.
    fn choose(&mut self, store: &BodyStore, impacts: &[BodyImpact]) {
        room_of(&mut self.stops, store.moving.len(), NO_STOP);
        self.pairs.clear();
        self.in_doubt.clear();
        let (bodies, id_of) = (store.reader(), |body| store.id_of(body).unwrap_or(NO_BODY));
        for (at, impact) in impacts.iter().enumerate() {
            let (fast, other) =
                (id_of(impact.body), impact.hit.target.body().map_or(NO_BODY, id_of));
            self.pairs.push(ImpactRows { fast, other });
            let (is_solid, may_stop) = match impact.hit.target {
                Target::Tile(tile) => (!tile.passable, false),
                _ => (
                    !bodies.has_flag(other, Flags::SENSOR),
                    other < FIXED && bodies.has_flag(other, Flags::STOPS_AT_SOLIDS),
                ),
            };
            if is_solid && bodies.has_flag(fast, Flags::STOPS_AT_SOLIDS) {
                let key = u64::from((impact.hit.t + 0.0).to_bits()) << 32 | at as u64;
                match may_stop {
                    true => self.in_doubt.push(key),
                    false => self.stops[fast as usize] = self.stops[fast as usize].min(key),
                }
            }
        }
        keep_headroom(&mut self.pairs);
        keep_headroom(&mut self.in_doubt);
        // Go in order of time, since a body that has stopped cannot block others further along the
        // path that it would have taken.
        self.in_doubt.sort_unstable();
        for &key in &self.in_doubt {
            let pair = self.pairs[key as u32 as usize];
            if self.happens(pair, f32::from_bits((key >> 32) as u32)) {
                self.stops[pair.fast as usize] = self.stops[pair.fast as usize].min(key);
            }
        }
    }

    /// Whether neither body of an impact has stopped before its time.
    #[inline]
    fn happens(&self, ImpactRows { fast, other }: ImpactRows, time: f32) -> bool {
        let stop_time = |id: BodyId| (self.stops.get(id as usize).unwrap_or(&NO_STOP) >> 32) as u32;
        (time + 0.0).to_bits() <= stop_time(fast).min(stop_time(other))
    }
}

fn place(store: &mut BodyStore, row: usize, pose: Whereabouts) {
    store.edit(row as BodyId).0.relocate(row, pose.position);
    if let Some(rotation) = pose.rotation.filter(|&new| new != store.moving.records[row].rotation) {
        store.moving.set_rotation(row, rotation);
    }
}

impl Stop {
    #[inline]
    fn of(
        store: &BodyStore,
        paths: &TracedPaths,
        at: usize,
        impact: &BodyImpact,
        [fast, other]: [BodyId; 2],
    ) -> Self {
        let (body, time) = (store.get(fast), f64::from(impact.hit.t));
        let rotation = paths.curved(body).map(|path| path.pose_at(time).rotation);
        let then = |other: BodyRef| match paths.curved(other).map(|path| path.pose_at(time)) {
            Some(Pose { position, rotation }) => Whereabouts { position, rotation: Some(rotation) },
            None => {
                let [from, to] = [start(other), other.position()].map(DVec2::from);
                Whereabouts { position: (from + (to - from) * time).rounded(), rotation: None }
            }
        };
        let is_pushed = other != NO_BODY && !impact.hit.started_inside;
        Self {
            impact: at,
            row: body.row,
            goal: Whereabouts {
                position: body.position(),
                rotation: rotation.map(|_| body.rotation()),
            },
            pose: Whereabouts { position: impact.position, rotation },
            target: other,
            target_pose: is_pushed.then(|| then(store.get(other))),
        }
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
        let turn =
            then.rotation.map(|then| [then, target.rotation()]).filter(|[then, now]| then != now);
        let turned = |vector: DVec2| {
            turn.map_or(vector, |[then, now]| vector.turned_back(then.into()).turned(now.into()))
        };
        let arm = DVec2::from(hit.point) - then.position.into();
        let shift = DVec2::from(target.position()) - then.position.into() + (turned(arm) - arm);
        // The surface pushes along its normal. Where that leaves the body in another part of the
        // solid, or the solid has turned, the body goes with the spot that it hit.
        let advance = shift.dot(hit.normal.into()).max(0.0);
        let pushed = (advance == 0.0 || turn.is_none()).then(|| {
            self.nudged_out(DVec2::from(at) + DVec2::from(hit.normal) * advance, hit.normal)
        });
        let end = pushed.flatten().unwrap_or_else(|| {
            self.lowered_onto(target, DVec2::from(at) + shift, turned(hit.normal.into()))
        });
        if then.position == target.position() && turn.is_none() {
            end
        } else {
            self.held_by_walls(within_limit(at.into()), end)
        }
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
        (self.stop.target != NO_BODY).then(|| self.store.get(self.stop.target))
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
        let disc = |body: BodyRef, center| Disc { center, radius: body.set.radii[body.row] };
        if let Some(other) = self.target().map(|other| disc(other, other.position()))
            && other.radius.least(disc(self.body(), position).radius) > 0.0
        {
            return basic_overlap::discs(disc(self.body(), position), other).is_some();
        }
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
        // The shape is read only if a wall is near, since that misses the cache.
        let (caster, fixed) =
            (|| Caster::Shape(self.placed_at(from), to - from), self.store.fixed());
        let reach = self.store.moving.local_bounds[self.stop.row];
        let path = SweptBox::new(reach.bounds_at(from), to - from);
        if let Some(tree) = fixed.lookup(self.isa, own.mask) {
            tree.visit_ranked(self.isa, path, own.mask, share, &mut |row| {
                let wall = BodyRef { set: fixed, row: row as usize };
                if own.meets(fixed.layer_filters[wall.row]) && !wall.is_sensor() {
                    share = caster().hit(wall).map_or(share, |hit| hit.t.min(share));
                }
                share
            });
        }
        self.tiles.visit_along(
            self.isa,
            || path,
            own.mask,
            share,
            |held| {
                let [is_near, _] = held.tiles.has_tiles_along(
                    reach.local().into(),
                    from.into(),
                    (to - from).into(),
                );
                let hit =
                    is_near.then(|| held.first_hit(&caster(), &Filter::ALL.solid_only())).flatten();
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
