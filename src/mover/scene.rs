//! The obstacles that a mover can hit: a standalone tile layer, or the tiles and bodies of a world.

use super::carriers::{Intrusion, Surroundings};
use super::displaced::{Displaced, Ignored};
use super::response::Response;
use super::rules::{Mover, Obstacle};
use crate::bodies::{BodyRef, WorldTileLayer};
use crate::geometry::DAabb;
use crate::geometry::cast::{Collider, GO_ON, MovingShape, Obstacles, Path, Solid};
use crate::geometry::real::Real;
use crate::ids::TileLayerId;
use crate::query::{Filter, Queries, Target};
use crate::tiles::TileLayer;

#[derive(Clone, Copy)]
pub(super) enum SceneSource<'a> {
    Layer(&'a TileLayer),
    /// The mover is this body, and meets what it could have a contact with.
    Body(&'a Surroundings<'a>, BodyRef<'a>),
    /// The mover is not in the world.
    Filtered(&'a Surroundings<'a>, &'a Filter<'a>),
}

pub(super) struct MoveScene<'a> {
    pub place: SceneSource<'a>,
    pub rules: &'a Mover<'a>,
    pub displaced: Displaced,
    pub ignored: Ignored,
    pub ignored_layer: Option<TileLayerId>,
    /// If set, the mover hits only tiles and fixed bodies, and reports nothing that it passes
    /// through.
    pub only_fixed: bool,
    /// What crushed a character in its last step. The world knows that only if the step was made.
    pub intrusions: &'a [Intrusion],
}

impl<'a> MoveScene<'a> {
    #[inline]
    pub fn new(place: SceneSource<'a>, rules: &'a Mover<'a>) -> Self {
        let (displaced, ignored) = (Displaced::default(), Ignored::default());
        Self {
            place,
            rules,
            displaced,
            ignored,
            ignored_layer: None,
            only_fixed: false,
            intrusions: &[],
        }
    }

    #[inline]
    pub fn world(&self) -> Option<&'a Surroundings<'a>> {
        match self.place {
            SceneSource::Layer(_) => None,
            SceneSource::Body(world, _) | SceneSource::Filtered(world, _) => Some(world),
        }
    }

    #[inline]
    pub fn body(&self, target: Target) -> Option<BodyRef<'a>> {
        self.world()?.body(target.body()?).ok()
    }

    #[inline]
    pub fn solid(&self, body: BodyRef<'a>) -> Solid<'a> {
        Solid::placed(self.displaced.placed(body), body.solid_sides())
    }

    /// An obstacle's user data, and the mover's response to it.
    #[inline]
    pub fn response_to(&self, target: Target) -> (u64, Response) {
        let (user_data, is_passable) = match target {
            Target::Tile(tile) => (tile.user_data, tile.passable),
            _ => self.body(target).map_or((0, true), |body| (body.user_data(), body.is_sensor())),
        };
        let response = || self.rules.response_to(Obstacle { target, user_data });
        (user_data, if is_passable { Response::Pass } else { response() })
    }

    #[inline]
    pub fn blocks(&self, target: Target) -> bool {
        !matches!(self.response_to(target).1, Response::Pass)
    }

    /// The body, if the target is one that this mover pushes. A mover that blocks nothing pushes
    /// nothing.
    #[inline]
    pub fn pushable(&self, target: Target) -> Option<BodyRef<'a>> {
        let is_solid = || match self.place {
            SceneSource::Body(_, own) => own.is_enabled() && !own.is_sensor(),
            _ => true,
        };
        self.body(target).filter(|body| {
            body.is_pushable()
                && !body.is_fixed()
                && is_solid()
                && self.response_to(target).1 == Response::Slide
        })
    }

    #[inline]
    fn filter(&self) -> Filter<'a> {
        let filter = match self.place {
            SceneSource::Layer(_) => Filter::ALL,
            SceneSource::Body(_, body) => Filter::seen_by(body),
            SceneSource::Filtered(_, filter) => *filter,
        };
        filter.within(self.rules.mask)
    }

    /// Whether a body would block the mover, if it were in the way.
    #[inline]
    pub fn is_obstacle(&self, body: BodyRef) -> bool {
        body.is_enabled()
            && self.filter().layers().intersects(body.layers())
            && self.is_in_mask_of(body)
            && self.blocks(Target::Body(body.handle()))
    }

    #[inline]
    fn is_in_mask_of(&self, body: BodyRef) -> bool {
        match self.place {
            SceneSource::Body(_, own) => body.mask().intersects(own.layers()),
            _ => true,
        }
    }

    /// Visits every solid that a mover with these bounds may touch on a path, roughly nearest
    /// first. The visitor returns the greatest `t` still of interest, or a negative number to stop.
    #[inline(always)]
    pub fn visit(&self, bounds: DAabb, path: &Path, mut visit: impl FnMut(Target, &Solid) -> f64) {
        match self.place {
            SceneSource::Layer(layer) => layer.visit_solids(
                bounds,
                path,
                false,
                #[inline(always)]
                |tile, solid| visit(Target::Tile(tile), solid),
            ),
            SceneSource::Body(world, _) | SceneSource::Filtered(world, _) => {
                self.visit_world(world, bounds, *path, &mut visit);
            }
        }
    }

    fn visit_world(
        &self,
        world: &Surroundings,
        bounds: DAabb,
        mut path: Path,
        visit: &mut SolidVisitor,
    ) {
        let filter = self.filter();
        let area = move || path.bounds().plus(bounds).enclosing();
        let Queries { isa, tiles, .. } = world.queries;
        tiles.for_each_near(
            isa,
            area,
            filter.layers(),
            |&WorldTileLayer { id, tiles: ref layer, .. }| {
                if path.limit < 0.0 || self.ignored_layer == Some(id) {
                    return;
                }
                layer.visit_solids(bounds, &{ path }, false, |tile, solid| {
                    let tile = tile.in_layer(id);
                    if filter.accepts_tile(tile) {
                        path.limit = visit(Target::Tile(tile), solid).least(path.limit);
                    }
                    path.limit
                });
            },
        );
        self.visit_bodies(bounds, &path, visit);
    }

    /// False if the mover is alone, or no body has been on the layers that it meets.
    #[inline]
    pub fn may_meet_bodies(&self) -> bool {
        self.world().is_some_and(|world| {
            world.queries.store.len() > 1
                && world.queries.may_have_bodies_on(self.filter().layers())
        })
    }

    /// [`Self::visit`], without the tiles.
    pub fn visit_bodies(&self, bounds: DAabb, path: &Path, visit: &mut SolidVisitor) {
        self.visit_body_refs(bounds, path, &mut |body| {
            visit(Target::Body(body.handle()), &self.solid(body))
        });
    }

    /// Visits at least the bodies that a box touches on a path, where this move has left them.
    #[inline(always)]
    pub fn visit_body_refs(
        &self,
        bounds: DAabb,
        path: &Path,
        visit: &mut impl FnMut(BodyRef<'a>) -> f64,
    ) {
        let (filter, mut path) = (self.filter(), *path);
        let Some(world) =
            self.world().filter(|world| world.queries.may_have_bodies_on(filter.layers()))
        else {
            return;
        };
        // The index has the displaced bodies where they were, so look for those back by their shifts.
        let shifted = self.displaced.shifts.map(|shifts| {
            let scale = bounds.scale() + shifts.scale() + path.bounds().scale();
            bounds.minus(shifts).grown(scale * 4.0 * f64::from(f32::EPSILON))
        });
        for (bounds, is_displaced) in [(Some(bounds), false), (shifted, true)] {
            let Some(bounds) = bounds.filter(|_| path.limit >= 0.0) else { return };
            world.queries.visit_along(bounds, &{ path }, &filter, self.only_fixed, &mut |body| {
                if self.is_in_mask_of(body)
                    && path.limit >= 0.0
                    && self.displaced.find(body).is_some() == is_displaced
                    && !self.ignored.contains(body.handle())
                {
                    path.limit = visit(body).least(path.limit);
                }
                path.limit
            });
        }
    }
}

type SolidVisitor<'v> = dyn FnMut(Target, &Solid) -> f64 + 'v;

/// The colliders in a scene that block a moving shape.
pub(super) struct Blockers<'s, 'a> {
    pub scene: &'s MoveScene<'a>,
    pub shape: &'s MovingShape<'a>,
}

impl Blockers<'_, '_> {
    #[inline(never)]
    pub fn search(&self, path: &Path, visit: &mut dyn FnMut(&Collider<Target>) -> f64) {
        self.scene.visit(self.shape.bounds, path, |target, solid| {
            match self.scene.blocks(target) {
                true => self.shape.visit_colliders(solid, target, path, &mut *visit),
                false => GO_ON,
            }
        });
    }
}

impl Obstacles for Blockers<'_, '_> {
    type Name = Target;

    fn visit(&self, path: &Path, mut visit: impl FnMut(&Collider<Target>) -> f64) {
        self.search(path, &mut visit);
    }
}
