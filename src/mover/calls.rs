//! The public entry points for moving a shape, a body or a character.

use std::borrow::Cow;

use super::character::{Character, LastStep};
use super::moved::{Moved, Pushed};
use super::nearby::ColliderCache;
use super::rules::Mover;
use super::scene::{MoveScene, SceneSource};
use super::short_slide::short_slide;
use super::step::CharacterStep;
use super::sweep::MoveSweep;
use crate::error::Error;
use crate::geometry::{DVec2, PlacedShape, Pose, Shape, Vec2};
use crate::ids::BodyHandle;
use crate::tiles::TileLayer;
use crate::world::{BodyRef, QueryFilter, World};

/// Checks a move's arguments, and returns the velocity that it starts with.
#[inline]
fn starting_velocity(displacement: Vec2, mover: &Mover) -> Result<Vec2, Error> {
    displacement.check().map_err(Error::argument("displacement"))?;
    mover.check()?;
    Ok(mover.velocity.unwrap_or(displacement))
}

#[inline(always)]
fn travel(scene: MoveScene, placed: PlacedShape, by: Vec2) -> Result<Moved, Error> {
    let velocity = starting_velocity(by, scene.rules)?;
    let mut moved = Moved::at(placed, velocity);
    if short_slide(&scene, placed, by, &mut moved).is_none() {
        moved = Moved::at(placed, velocity);
        sweep(scene, placed, by, &mut moved)?;
    }
    Ok(moved)
}

/// [`travel`] is inlined here and in [`travel_in_world`], so that a move in a standalone layer pays
/// nothing for a world's filters.
fn travel_in_layer(
    layer: &TileLayer,
    placed: PlacedShape,
    by: Vec2,
    mover: &Mover,
) -> Result<Moved, Error> {
    travel(MoveScene::new(SceneSource::Layer(layer), mover), placed, by)
}

fn travel_in_world(scene: MoveScene, placed: PlacedShape, by: Vec2) -> Result<Moved, Error> {
    travel(scene, placed, by)
}

#[inline(never)]
fn sweep(scene: MoveScene, placed: PlacedShape, by: Vec2, moved: &mut Moved) -> Result<(), Error> {
    let nearby = &mut ColliderCache::default();
    let mut sweep = MoveSweep::new(scene, placed, moved, nearby);
    sweep.collide_and_slide(by.into())?;
    sweep.finish()
}

fn step(
    scene: MoveScene,
    placed: PlacedShape,
    character: &mut Character,
    by: Vec2,
) -> Result<Moved, Error> {
    character.check()?;
    let mut moved = Moved::at(placed, starting_velocity(by, scene.rules)?);
    let mut before = Cow::Borrowed(&*character);
    if let (SceneSource::Body(world, own), Some(last)) = (scene.place, character.last_step)
        && last.position != moved.position
        && world.was_placed_after(own, last.at)
    {
        before.to_mut().reset();
    }
    let (now, nearby) = (scene.world().map(World::now), &mut ColliderCache::default());
    let scene = MoveScene { intrusions: &before.intrusions, ..scene };
    let (footing, drop_left) = {
        let mut sweep = MoveSweep::new(scene, placed, &mut moved, nearby);
        let outcome = CharacterStep::new(&mut sweep, &before).take(by.into())?;
        sweep.finish()?;
        outcome
    };
    (character.footing, character.drop_left) = (footing, drop_left);
    character.last_step = now.map(|at| LastStep { position: moved.position, at });
    character.intrusions.clone_from(&moved.intrusions);
    Ok(moved)
}

/// Moving through a layer alone. Nothing is changed: the caller keeps the position.
impl TileLayer {
    /// Where a shape at a pose or a position ends, if it is moved by a displacement.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry, or the move would end beyond the coordinate
    /// limit.
    #[inline]
    pub fn move_shape<'a>(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        displacement: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<Moved, Error> {
        travel_in_layer(self, shape.at(pose)?, displacement.into(), &mover.into())
    }

    /// Where a character with this shape ends after one step. See [`World::move_character`].
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry, or the move would end beyond the coordinate
    /// limit.
    pub fn move_character<'a>(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        character: &mut Character,
        displacement: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<Moved, Error> {
        let placed = shape.at(pose)?;
        step(
            MoveScene::new(SceneSource::Layer(self), &mover.into()),
            placed,
            character,
            displacement.into(),
        )
    }
}

/// Moving through tiles and bodies. A body meets the tile layers in its mask, and the bodies whose
/// layers and mask match its own.
impl World {
    /// Moves a body by a displacement as far as it can go, along with any that it pushes.
    ///
    /// The move is swept, so no speed goes through a wall, and it never ends inside what blocks
    /// it. A body that starts inside something first gets out by the shortest way, which never
    /// leads through a solid that has run into it.
    ///
    /// ```
    /// use hitgrid::{Body, Response, Shape, Side, Vec2, World};
    ///
    /// let mut world = World::new();
    /// let player = world.insert(Body::new(Shape::circle(8.0)).at([20.0, 4.0]))?;
    /// let wall = world.insert(Body::new(Shape::rectangle([4.0, 99.0])).at([40.0, 0.0]).fixed())?;
    ///
    /// let moved = world.move_body(player, [25.0, 5.0], Response::Slide)?;
    /// assert_eq!((moved.position, moved.blocked_x), (Vec2::new(30.0, 9.0), true));
    /// assert_eq!((moved.hits()[0].target.body(), moved.hits()[0].side), (Some(wall), Side::MinX));
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the handle is stale, an argument breaks the rules of geometry, or the move would end
    /// beyond the coordinate limit.
    pub fn move_body<'a>(
        &mut self,
        body: BodyHandle,
        displacement: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<Moved, Error> {
        let moved = self.preview_move(body, displacement, mover)?;
        self.apply_move(body, moved)
    }

    /// What [`Self::move_body`] would do. Any number of threads can ask at once.
    ///
    /// # Errors
    /// If the handle is stale, an argument breaks the rules of geometry, or the move would end
    /// beyond the coordinate limit.
    pub fn preview_move<'a>(
        &self,
        body: BodyHandle,
        displacement: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<Moved, Error> {
        let body = self.body(body)?;
        travel_in_world(
            MoveScene::new(SceneSource::Body(self, body), &mover.into()),
            body.placed(),
            displacement.into(),
        )
    }

    /// Where a shape that is not in the world would end, among what the filter accepts.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry, or the move would end beyond the coordinate
    /// limit.
    pub fn move_shape<'a>(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        displacement: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
        filter: QueryFilter,
    ) -> Result<Moved, Error> {
        let filter = filter.checked()?;
        let place = SceneSource::Filtered(self, &filter);
        travel_in_world(MoveScene::new(place, &mover.into()), shape.at(pose)?, displacement.into())
    }

    /// [`Self::preview_move`] from another position, against tiles and fixed bodies only. Sensors
    /// and passable tiles are not reported.
    pub(crate) fn slide_among_fixed(
        &self,
        body: BodyRef,
        from: Vec2,
        by: Vec2,
        mover: &Mover,
    ) -> Result<Moved, Error> {
        let scene =
            MoveScene { only_fixed: true, ..MoveScene::new(SceneSource::Body(self, body), mover) };
        travel_in_world(scene, PlacedShape { position: from.into(), ..body.placed() }, by)
    }

    /// Moves a body by one step of a [`Character`].
    ///
    /// The platform that it stood on carries it first, so move platforms before characters. On the
    /// ground it covers the sideways part of the displacement and follows the surface; the
    /// downward part counts only in the air, and any upward part is a jump. Of the mover's
    /// responses, [`Pass`](super::Response::Pass) passes and all others block.
    ///
    /// # Errors
    /// If the handle is stale, an argument breaks the rules of geometry, or the move would end
    /// beyond the coordinate limit.
    pub fn move_character<'a>(
        &mut self,
        body: BodyHandle,
        character: &mut Character,
        displacement: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<Moved, Error> {
        let moved = self.preview_character(body, character, displacement, mover)?;
        self.apply_move(body, moved)
    }

    /// What [`Self::move_character`] would do. The character takes the step, but no body moves.
    ///
    /// # Errors
    /// If the handle is stale, an argument breaks the rules of geometry, or the move would end
    /// beyond the coordinate limit.
    pub fn preview_character<'a>(
        &self,
        body: BodyHandle,
        character: &mut Character,
        displacement: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<Moved, Error> {
        let body = self.body(body)?;
        let (place, by) = (SceneSource::Body(self, body), displacement.into());
        step(MoveScene::new(place, &mover.into()), body.placed(), character, by)
    }

    fn apply_move(&mut self, body: BodyHandle, moved: Moved) -> Result<Moved, Error> {
        self.log_move(body, moved.corners());
        self.finish_move(body, moved.position)?;
        self.set_intrusions(body, &moved.intrusions);
        self.apply_changes(moved.pushed(), &moved.travels)?;
        Ok(moved)
    }

    /// Moves the pushed and carried bodies. Also records how far each carrier took its riders, so
    /// that a character's next step does not apply that motion again.
    pub(super) fn apply_changes(
        &mut self,
        moved: &[Pushed],
        travels: &[(BodyHandle, DVec2)],
    ) -> Result<(), Error> {
        for &(body, by) in travels {
            self.add_carried_travel(body, by);
        }
        moved.iter().try_for_each(|pushed| self.set_position(pushed.body, pushed.position))
    }
}
