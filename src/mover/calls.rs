//! The public entry points for moving a shape, a body or a character.

use std::borrow::Cow;

use super::carriers::Surroundings;
use super::character::{Character, LastStep};
use super::moved::Moved;
use super::nearby::ColliderCache;
use super::rules::Mover;
use super::scene::{MoveScene, SceneSource};
use super::short_slide::short_slide;
use super::step::CharacterStep;
use super::sweep::MoveSweep;
use crate::bodies::BodyRef;
use crate::error::Error;
use crate::geometry::{PlacedShape, Pose, Shape, Vec2};
use crate::query::Filter;
use crate::tiles::TileLayer;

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
    let (now, nearby) = (scene.world().map(Surroundings::now), &mut ColliderCache::default());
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

    /// Where a character with this shape ends after one step. See [`World::move_character`](crate::World::move_character).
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

/// Each is described where a world calls it.
impl Surroundings<'_> {
    #[inline]
    pub fn move_body(&self, body: BodyRef, by: Vec2, mover: &Mover) -> Result<Moved, Error> {
        travel_in_world(MoveScene::new(SceneSource::Body(self, body), mover), body.placed(), by)
    }

    #[inline]
    pub fn move_shape(
        &self,
        placed: PlacedShape,
        by: Vec2,
        mover: &Mover,
        filter: &Filter,
    ) -> Result<Moved, Error> {
        travel_in_world(MoveScene::new(SceneSource::Filtered(self, filter), mover), placed, by)
    }

    pub fn move_character(
        &self,
        body: BodyRef,
        character: &mut Character,
        by: Vec2,
        mover: &Mover,
    ) -> Result<Moved, Error> {
        step(MoveScene::new(SceneSource::Body(self, body), mover), body.placed(), character, by)
    }

    /// [`Self::move_body`] from another position, against tiles and fixed bodies only. Sensors
    /// and passable tiles are not reported.
    pub fn slide_among_fixed(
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
}
