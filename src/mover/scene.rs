//! What a mover can meet: a layer alone, or the tiles and bodies of a world.

use super::moved::Pushed;
use super::rules::{Mover, Obstacle, Response};
use crate::geometry::real::Real;
use crate::geometry::{Extent, PlacedShape, Precise};
use crate::ids::{BodyHandle, TileRef};
use crate::tiles::sweep::{Figure, Meeting, Path, Solid, enclosing};
use crate::tiles::{GO_ON, TileLayer};
use crate::world::{BodyRef, QueryFilter, Target, World};

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Layer(&'a TileLayer),
    /// The mover is this body, and meets what it could have a contact with.
    Body(&'a World, BodyRef<'a>),
    /// The mover is not in the world.
    Filtered(&'a World, &'a QueryFilter<'a>),
}

/// An obstacle, and what the mover makes of it.
#[derive(Clone, Copy)]
pub(super) struct Thing {
    pub obstacle: Obstacle,
    pub response: Response,
    pub is_pushable: bool,
}

impl Thing {
    #[inline]
    pub fn tile(tile: TileRef, response: Response) -> Self {
        let obstacle = Obstacle { target: Target::Tile(tile), user_data: tile.user_data };
        Self { obstacle, response, is_pushable: false }
    }

    #[inline]
    pub fn blocks(&self) -> bool {
        !matches!(self.response, Response::Pass)
    }
}

/// One-way solids do not stop a mover that is above a height.
#[derive(Clone, Copy)]
pub(super) struct Dropping {
    pub up: Precise,
    pub above: f64,
}

pub(super) struct Scene<'a> {
    pub place: Place<'a>,
    pub rules: &'a Mover<'a>,
    /// Bodies that are not where the world has them. The world itself is never changed.
    pub displaced: Vec<Pushed>,
    /// A platform that is carrying the mover.
    pub ignored: Option<BodyHandle>,
    pub dropping: Option<Dropping>,
}

impl<'a> Scene<'a> {
    #[inline]
    pub fn new(place: Place<'a>, rules: &'a Mover<'a>) -> Self {
        Self { place, rules, displaced: Vec::new(), ignored: None, dropping: None }
    }

    #[inline]
    pub fn world(&self) -> Option<&'a World> {
        match self.place {
            Place::Layer(_) => None,
            Place::Body(world, _) | Place::Filtered(world, _) => Some(world),
        }
    }

    pub fn body(&self, target: Target) -> Option<BodyRef<'a>> {
        let Target::Body(handle) = target else { return None };
        self.world()?.body(handle).ok()
    }

    /// A body where it is by now.
    pub fn placed(&self, body: BodyRef<'a>) -> PlacedShape<'a> {
        let displaced = self.displaced.iter().find(|pushed| pushed.body == body.handle());
        let position = displaced.map_or(body.position(), |pushed| pushed.position).into();
        PlacedShape { position, ..body.placed() }
    }

    /// The size of a target's pixels, if it is a mask.
    pub fn pixel_size(&self, target: Target) -> Option<f64> {
        match (target, self.place) {
            (Target::Tile(tile), Place::Layer(layer)) => layer.solid_of(tile)?.pixel_size(),
            (Target::Tile(tile), _) => {
                self.world()?.tile_layer(tile.layer).ok()?.solid_of(tile)?.pixel_size()
            }
            _ => self.body(target).and_then(|body| self.solid(body).pixel_size()),
        }
    }

    pub fn solid(&self, body: BodyRef<'a>) -> Solid<'a> {
        Solid::placed(self.placed(body), body.solid_sides())
    }

    /// What the mover makes of something that it has met.
    #[inline]
    pub fn thing(&self, target: Target) -> Thing {
        match (target, self.body(target)) {
            (Target::Tile(tile), _) => self.tile_thing(tile),
            (_, Some(body)) => self.body_thing(body),
            (_, None) => self.judge(Obstacle { target, user_data: 0 }, true, false),
        }
    }

    #[inline]
    fn tile_thing(&self, tile: TileRef) -> Thing {
        self.judge(Thing::tile(tile, Response::Pass).obstacle, tile.passable, false)
    }

    fn body_thing(&self, body: BodyRef) -> Thing {
        let obstacle =
            Obstacle { target: Target::Body(body.handle()), user_data: body.user_data() };
        self.judge(obstacle, body.is_sensor(), body.is_pushable())
    }

    #[inline]
    fn judge(&self, obstacle: Obstacle, is_passable: bool, is_pushable: bool) -> Thing {
        let response = if is_passable { Response::Pass } else { self.rules.response_to(obstacle) };
        Thing { obstacle, response, is_pushable: is_pushable && response == Response::Slide }
    }

    /// Visits all that a mover with these bounds may touch on a path. The visitor returns the `t`
    /// past which it wants no more, or a negative number if it has seen enough.
    #[inline(always)]
    pub fn visit(&self, bounds: Extent, path: &Path, mut visit: impl FnMut(&Thing, &Solid) -> f64) {
        let own_filter;
        let (world, filter, own) = match self.place {
            Place::Layer(layer) => {
                return layer.visit_solids(
                    bounds,
                    path,
                    false,
                    #[inline(always)]
                    |tile, solid| visit(&self.tile_thing(tile), solid),
                );
            }
            Place::Body(world, body) => {
                own_filter = QueryFilter::new().mask(body.mask()).ignore(body.handle());
                (world, &own_filter, Some(body.layers()))
            }
            Place::Filtered(world, filter) => (world, filter, None),
        };

        let mut path = *path;
        for (id, layer, layers) in world.tile_layers() {
            if !filter.layers().intersects(layers) || path.limit < 0.0 {
                continue;
            }
            layer.visit_solids(
                bounds,
                &{ path },
                false,
                #[inline(always)]
                |tile, solid| {
                    let tile = tile.in_layer(id);
                    if !filter.accepts_tile(tile) {
                        return GO_ON;
                    }
                    path.limit = visit(&self.tile_thing(tile), solid).least(path.limit);
                    path.limit
                },
            );
        }
        if path.limit < 0.0 || world.is_empty() {
            return;
        }

        let mut visit_body = |body: BodyRef<'a>| {
            let meets_mover = own.is_none_or(|own| body.mask().intersects(own));
            if meets_mover && self.ignored != Some(body.handle()) {
                visit(&self.body_thing(body), &self.solid(body));
            }
        };
        world.visit_near(enclosing(path.cover(bounds)), filter, |body| {
            if self.displaced.iter().all(|pushed| pushed.body != body.handle()) {
                visit_body(body);
            }
        });
        let displaced = self.displaced.iter().filter_map(|pushed| world.body(pushed.body).ok());
        let seen = displaced.filter(|body| filter.layers().intersects(body.layers()));
        seen.filter(|&body| filter.accepts_body(body)).for_each(visit_body);
    }

    /// [`Solid::meet`], without the one-way solids that the mover is dropping through.
    #[inline]
    pub fn meet(&self, solid: &Solid, figure: &Figure, path: &Path, end: Precise) -> Meeting {
        let mut meeting = solid.meet(figure, path, end);
        if let Some(Dropping { up, above }) = self.dropping
            && solid.is_one_way()
        {
            meeting.touch.take_if(|touch| touch.faces[0].position.dot(up) > above);
        }
        meeting
    }
}
