//! Moving platforms: kinematic solids that nothing stops, which carry their riders and push the
//! bodies in their path.
//!
//! Pushes come from shape casts in the platform's frame of reference, so they work at any speed. A
//! pushed body then acts as a platform in turn, which passes the push along a chain.

use super::carriers::Surroundings;
use super::moved::Pushed;
use super::push::{MAX_SLIDES, PASSIVE};
use super::respond::deflected;
use super::rules::Mover;
use super::scene::{MoveScene, SceneSource};
use super::settle::float_past;
use super::sweep::{PROBE_LENGTH, float_gap, moving_shape_of};
use crate::bodies::{BodyRef, WorldTileLayer};
use crate::broad::layers::Layers;
use crate::error::Error;
use crate::geometry::cast::{
    Collider, ContactFeature, Face, GO_ON, MovingShape, Obstacles, Path, Solid, is_along_axis,
};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Fault, PlacedShape, Sides, Vec2};
use crate::hash::HashSet;
use crate::ids::{BodyHandle, TileLayerId};
use crate::query::Filter;
use crate::sort::ShortSort;
use crate::tiles::TileLayer;

/// A body rides on a face if the upward component of the face's normal is at least this.
const LEAST_UPWARD: f64 = 0.1;
/// A rider may be this many times `float_gap` above the surface that carries it.
const HOVER: f64 = 4.0;
/// A pushed body slides along a surface that turns it by up to 50 degrees, whose squared cosine
/// this is. A surface that opposes it more crushes it.
const LEAST_SLIDE: f64 = 0.41;
/// The most times that pushed bodies push others, in one call.
const MAX_CHAINED_PUSHES: usize = 1 << 14;

/// What moving a platform did to other bodies. Each list is in order of handle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlatformMoved {
    carried: Vec<BodyHandle>,
    pushed: Vec<BodyHandle>,
    crushed: Vec<BodyHandle>,
}

impl PlatformMoved {
    /// The bodies that rode on it, or on others that it moved. A wall may have held one back.
    pub fn carried(&self) -> &[BodyHandle] {
        &self.carried
    }

    /// The other bodies that it moved: those in its way, and in theirs.
    pub fn pushed(&self) -> &[BodyHandle] {
        &self.pushed
    }

    /// The bodies that had no room. Each overlaps the platform, or another crushed body.
    pub fn crushed(&self) -> &[BodyHandle] {
        &self.crushed
    }
}

/// All that a platform's move changes.
pub(crate) struct PlatformPlan {
    /// Where the platform ends.
    pub end: Vec2,
    pub moved: PlatformMoved,
    pub displaced: Vec<Pushed>,
    /// How far each carrier moved with its riders.
    pub travels: Vec<(BodyHandle, DVec2)>,
}

impl Surroundings<'_> {
    pub fn move_platform(
        &self,
        platform: BodyHandle,
        by: Vec2,
        up: Vec2,
    ) -> Result<PlatformPlan, Error> {
        let body = self.body(platform)?;
        let (end, mut solver) = self.begin_platform_move(body.position(), by, up)?;
        solver.shift_body(body, body.position(), end);
        solver.scene.displaced.set(body, end);
        Ok(solver.finish(Some(platform), end))
    }

    pub fn move_tile_platform(
        &self,
        platform: TileLayerId,
        by: Vec2,
        up: Vec2,
    ) -> Result<PlatformPlan, Error> {
        let WorldTileLayer { tiles, layers, .. } = self.queries.tiles.get(platform)?;
        let (end, mut solver) = self.begin_platform_move(tiles.origin(), by, up)?;
        solver.scene.ignored_layer = Some(platform);
        solver.shift(Carrier::Layer(tiles, *layers), DVec2::from(end) - tiles.origin().into());
        Ok(solver.finish(None, end))
    }

    fn begin_platform_move(
        &self,
        from: Vec2,
        by: Vec2,
        up: Vec2,
    ) -> Result<(Vec2, PlatformSolver<'_>), Error> {
        by.check().map_err(Error::argument("displacement"))?;
        (from + by).check().map_err(Error::argument("end of the move"))?;
        let no_direction = Fault::OutOfRange { name: "up", must_be: "finite and not zero" };
        up.normalized().ok_or(no_direction).map_err(Error::argument("up"))?;
        Ok((
            from + by,
            PlatformSolver::new(self, DVec2::from(up) / DVec2::from(up).length(), f64::INFINITY),
        ))
    }
}

/// A platform, or a body that it pushes, at its position before the move.
#[derive(Clone, Copy)]
enum Carrier<'a> {
    Body(BodyRef<'a>, Vec2),
    Layer(&'a TileLayer, Layers),
}

impl<'a> Carrier<'a> {
    fn placed(body: BodyRef<'a>, at: Vec2) -> PlacedShape<'a> {
        PlacedShape { position: at.into(), ..body.placed() }
    }

    fn bounds(self) -> DAabb {
        match self {
            Self::Body(body, at) => Self::placed(body, at).bounds().into(),
            Self::Layer(layer, _) => layer.bounds().unwrap_or_default().into(),
        }
    }

    fn meets(self, other: BodyRef) -> bool {
        match self {
            Self::Body(body, _) => {
                let is_solid =
                    body.is_enabled() && !body.is_sensor() && body.handle() != other.handle();
                is_solid
                    && body.mask().intersects(other.layers())
                    && other.mask().intersects(body.layers())
            }
            Self::Layer(_, layers) => other.mask().intersects(layers),
        }
    }
}

/// The colliders of one carrier against one moving shape.
struct CarrierColliders<'a>(Carrier<'a>, MovingShape<'a>);

impl Obstacles for CarrierColliders<'_> {
    type Name = ();

    fn visit(&self, path: &Path, mut visit: impl FnMut(&Collider<()>) -> f64) {
        let visit: &mut dyn FnMut(&Collider<()>) -> f64 = &mut visit;
        let mut visit = |solid: &Solid| self.1.visit_colliders(solid, (), path, &mut *visit);
        match self.0 {
            Carrier::Body(body, at) => {
                _ = visit(&Solid::placed(Carrier::placed(body, at), body.solid_sides()))
            }
            Carrier::Layer(layer, _) => {
                layer.visit_solids(self.1.bounds, path, false, |tile, solid| {
                    if tile.passable { GO_ON } else { visit(solid) }
                })
            }
        }
    }
}

pub(super) struct Rider<'a> {
    pub body: BodyRef<'a>,
    /// The index of the rider that it stands on, or `None` if it stands on the carrier.
    below: Option<usize>,
    /// The gap between it and what it stands on.
    gap: f64,
}

/// Resolves one move of a platform: all the carrying, pushing and crushing that it causes.
pub(super) struct PlatformSolver<'a> {
    /// The scene ignores the platform and the chain of bodies that is passing on the current push.
    pub scene: MoveScene<'a>,
    up: DVec2,
    /// Bodies wider than this, measured perpendicular to `up`, are not moved unless they are
    /// pushable.
    widest: f64,
    pub travels: Vec<(BodyHandle, DVec2)>,
    carried: HashSet<BodyHandle>,
    crushed: Vec<BodyHandle>,
    pushes_left: usize,
}

impl<'a> PlatformSolver<'a> {
    pub fn new(world: &'a Surroundings<'a>, up: DVec2, widest: f64) -> Self {
        let scene = MoveScene::new(SceneSource::Filtered(world, const { &Filter::ALL }), &PASSIVE);
        let (travels, carried, crushed) = Default::default();
        Self { scene, up, widest, travels, carried, crushed, pushes_left: MAX_CHAINED_PUSHES }
    }

    fn finish(self, platform: Option<BodyHandle>, end: Vec2) -> PlatformPlan {
        let Self { carried, mut crushed, travels, scene: MoveScene { displaced, .. }, .. } = self;
        let mut carried = Vec::from_iter(carried);
        carried.sort_unstable();
        let is_pushed =
            |body: &BodyHandle| Some(*body) != platform && carried.binary_search(body).is_err();
        let mut pushed: Vec<_> =
            displaced.bodies.iter().map(|moved| moved.body).filter(is_pushed).collect();
        pushed.sort_unstable();
        crushed.retain(|&body| Some(body) != platform);
        crushed.sort_unstable();
        crushed.dedup();
        let moved = PlatformMoved { carried, pushed, crushed };
        PlatformPlan { end, moved, displaced: displaced.bodies, travels }
    }

    /// The bodies that a carrier's move may affect, in order of handle.
    fn movable_near(
        &self,
        carrier: Carrier,
        by: DVec2,
        is_wanted: impl Fn(BodyRef) -> bool,
    ) -> Vec<BodyRef<'a>> {
        let area = carrier.bounds().plus(DAabb::around([DVec2::ZERO, by]));
        let area = area.grown(area.scale() * 4.0 * HOVER * f64::from(f32::EPSILON));
        let mut bodies = Vec::new();
        let here = Path::new(DVec2::ZERO, DVec2::ZERO, 0.0, 0.0);
        self.scene.visit_body_refs(area, &here, &mut |body| {
            bodies.extend(is_wanted(body).then_some(body));
            0.0
        });
        bodies.retain(|&body| {
            let placed = self.scene.displaced.placed(body);
            !body.is_fixed()
                && area.touches(placed.bounds().into())
                && carrier.meets(body)
                && !body.is_sensor()
                && body.solid_sides() == Sides::ALL
                && (body.is_pushable()
                    || self.widest.is_infinite()
                    || moving_shape_of(placed).width(self.up.outward()) <= self.widest)
        });
        bodies.sort_short_by_key(|body| body.handle());
        bodies
    }

    pub fn riders_of(&self, body: BodyRef<'a>, at: Vec2) -> Vec<Rider<'a>> {
        self.riders(Carrier::Body(body, at))
    }

    /// The bodies that stand on a carrier, then those stacked on them, breadth first. None is
    /// carried twice.
    fn riders(&self, carrier: Carrier<'a>) -> Vec<Rider<'a>> {
        let (mut riders, mut below, mut under) = (Vec::<Rider>::new(), None, carrier);
        let mut known = HashSet::default();
        if let Carrier::Body(own, _) = carrier {
            known.insert(own.handle());
        }
        loop {
            let is_new = |body: BodyRef| {
                !known.contains(&body.handle()) && !self.carried.contains(&body.handle())
            };
            for body in self.movable_near(under, DVec2::ZERO, is_new) {
                let placed = self.scene.displaced.placed(body);
                let against = CarrierColliders(under, moving_shape_of(placed));
                let hover = float_gap(&against.1, placed.position) * HOVER;
                let path = against.1.path(placed.position, -self.up, hover * PROBE_LENGTH);
                let Some(impact) = against.first_impact(&path) else {
                    continue;
                };
                let holds_it = |face: &Face<()>| {
                    let upward = face.normal.dot(self.up);
                    // A round body stands on the edge of a step at any angle.
                    (upward >= LEAST_UPWARD || face.feature == ContactFeature::Arc)
                        && impact.t * upward <= hover
                };
                if impact.faces.iter().any(holds_it) {
                    known.insert(body.handle());
                    riders.push(Rider { body, below, gap: impact.t.least(hover) });
                }
            }
            let next = below.map_or(0, |index| index + 1);
            let Some(&Rider { body, .. }) = riders.get(next) else { return riders };
            (below, under) = (Some(next), Carrier::Body(body, self.scene.displaced.position(body)));
        }
    }

    /// Carries and pushes for a body that goes from one position to another.
    pub fn shift_body(&mut self, body: BodyRef<'a>, from: Vec2, to: Vec2) {
        let by = DVec2::from(to) - from.into();
        self.travels.push((body.handle(), by));
        self.scene.ignored.chain.push(body.handle());
        self.shift(Carrier::Body(body, from), by);
        self.scene.ignored.chain.pop();
    }

    fn shift(&mut self, carrier: Carrier<'a>, by: DVec2) {
        let near = self.movable_near(carrier, by, |_| true);
        let starts: Vec<_> = near.iter().map(|&body| self.scene.displaced.position(body)).collect();
        self.carry(carrier, by);
        let is_chained = self.scene.ignored.chain.len() > 1;
        for (&body, start) in near.iter().zip(starts) {
            // In a concave corner, rounding a push out of one face can move the body into the
            // other, so repeat until no push is needed.
            for _ in 0..MAX_SLIDES {
                let from = self.scene.displaced.position(body);
                let push = self.push_needed(carrier, by, body, start);
                let is_spent = self.scene.ignored.chain.len() > Mover::MAX_PUSHED
                    || is_chained && self.pushes_left == 0;
                if push == DVec2::ZERO || is_spent {
                    break;
                }
                self.pushes_left -= usize::from(is_chained);
                let end = self.pushed_position(body, push);
                if !self.scene.displaced.set(body, end) {
                    break;
                }
                self.shift_body(body, from, end);
            }
        }
        for body in near {
            if self.is_crushed(carrier, by, body) {
                self.crushed.push(body.handle());
                self.crushed.extend(self.scene.ignored.chain.last());
            }
        }
    }

    /// Moves each rider by as much as the one below it moves. Obstacles stop riders.
    fn carry(&mut self, carrier: Carrier<'a>, by: DVec2) {
        let riders = self.riders(carrier);
        let starts: Vec<_> =
            riders.iter().map(|rider| self.scene.displaced.position(rider.body)).collect();
        self.scene.ignored.set_riders(riders.iter().map(|rider| rider.body.handle()));
        let mut goals: Vec<(BodyRef, Vec2)> = Vec::new();
        for &Rider { body, below, gap } in &riders {
            let by = below.map_or(by, |index| DVec2::from(goals[index].1) - starts[index].into());
            // Close the gap, or rounding errors would add up and lift the rider off.
            let goal = self.scene.as_body(body, &PASSIVE, |own| {
                own.slide(by - self.up * gap);
                own.moved.position
            });
            goals.push((body, goal));
        }
        self.scene.ignored.set_riders([]);
        let mut front_first = goals.clone();
        front_first.sort_short_by(|a, b| by.dot(b.1.into()).total_cmp(&by.dot(a.1.into())));
        self.scene.move_together(front_first);
        // If one rider was blocked by another, shift those on top of it back by the same amount.
        for (rider, below) in
            riders.iter().filter_map(|rider| Some((rider.body, goals[rider.below?])))
        {
            let lag = DVec2::from(self.scene.displaced.position(below.0)) - below.1.into();
            let lag = lag - self.up * lag.dot(self.up);
            if lag != DVec2::ZERO {
                let goal = DVec2::from(self.scene.displaced.position(rider)) + lag;
                self.scene.move_together(vec![(rider, goal.rounded())]);
            }
        }
        for (Rider { body, .. }, start) in riders.into_iter().zip(starts) {
            self.carried.insert(body.handle());
            self.travels.push((
                body.handle(),
                DVec2::from(self.scene.displaced.position(body)) - start.into(),
            ));
        }
    }

    /// The further displacement that keeps a body that began at `start` out of a moving carrier. It
    /// is found in the carrier's frame of reference, where the body moves and slides along the
    /// carrier.
    #[inline(never)]
    fn push_needed(&self, carrier: Carrier, by: DVec2, body: BodyRef, start: Vec2) -> DVec2 {
        let placed = self.scene.displaced.placed(body);
        let against = CarrierColliders(carrier, moving_shape_of(placed));
        let (mut from, mut push) = (DVec2::from(start), DVec2::ZERO);
        for _ in 0..MAX_SLIDES {
            let end = placed.position - by + push;
            let path = against.1.path(from, end - from, 1.0).among(end.extent());
            let Some(impact) = against.first_impact(&path) else { break };
            let face = impact.sliding_face(&path);
            let margin = if is_along_axis(face.normal) { 0.0 } else { HOVER * path.tolerance };
            push = push + face.normal * ((face.position - end).dot(face.normal) + margin).most(0.0);
            from = face.position;
        }
        push
    }

    /// Where a push takes a body. Only tiles and fixed bodies stop it, since it pushes the others
    /// in turn.
    fn pushed_position(&mut self, body: BodyRef<'a>, push: DVec2) -> Vec2 {
        let heading = push / push.length();
        self.scene.as_body(body, &PASSIVE, |own| {
            own.scene.only_fixed = true;
            let goal = DVec2::from(float_past(own.position() + push, push));
            let mut by = goal - own.position();
            for _ in 0..MAX_SLIDES {
                let Some(stop) = own.advance(by) else { break };
                let along = deflected(heading, stop.face.normal, 0.0);
                if along.dot(heading) < LEAST_SLIDE {
                    break;
                }
                by = along
                    * (((goal - own.position()).dot(heading) + own.float_gap())
                        / along.dot(heading));
            }
            own.moved.position
        })
    }

    /// Whether a body ends in a solid part of a carrier, by more than rounding.
    #[inline(never)]
    fn is_crushed(&self, carrier: Carrier, by: DVec2, body: BodyRef) -> bool {
        let placed = self.scene.displaced.placed(body);
        let (against, at) =
            (CarrierColliders(carrier, moving_shape_of(placed)), placed.position - by);
        let (depth, mut is_inside) = (float_gap(&against.1, placed.position), false);
        against.visit(&against.1.resting_at(at), |collider| {
            is_inside |= !collider.is_one_way() && collider.difference.contains(at, depth);
            GO_ON
        });
        is_inside
    }
}
