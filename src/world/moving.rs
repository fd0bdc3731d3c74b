//! Moving single bodies, characters and platforms.

use super::World;
use crate::error::Error;
use crate::geometry::{DVec2, Pose, Shape, Vec2};
use crate::ids::{BodyHandle, TileLayerId};
use crate::mover::{Character, Moved, Mover, PlatformMoved, PlatformPlan, Pushed};
use crate::query::QueryFilter;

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
        self.surroundings().move_body(self.body(body)?, displacement.into(), &mover.into())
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
        let (placed, filter) = (shape.at(pose)?, filter.checked()?);
        self.surroundings().move_shape(placed, displacement.into(), &mover.into(), &filter)
    }

    /// Moves a body by one step of a [`Character`].
    ///
    /// The platform that it stood on carries it first, so move platforms before characters. On the
    /// ground it covers the sideways part of the displacement and follows the surface; the
    /// downward part counts only in the air, and any upward part is a jump. Of the mover's
    /// responses, [`Pass`](crate::Response::Pass) passes and all others block.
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
        self.surroundings().move_character(
            self.body(body)?,
            character,
            displacement.into(),
            &mover.into(),
        )
    }

    /// Gives a body another shape and position, as for standing up, if it fits there. Returns
    /// whether it did.
    ///
    /// It fits if it overlaps nothing that would block the mover. It may reach into a one-way
    /// solid, but not grow in through a solid side. If it overlaps only because of rounding, it is
    /// placed at the next free `f32` position.
    ///
    /// # Errors
    /// If the handle is stale, or an argument breaks the rules of geometry.
    pub fn try_set_shape<'a>(
        &mut self,
        body: BodyHandle,
        shape: &Shape,
        position: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<bool, Error> {
        let Some(position) =
            self.surroundings().fit(body, shape, position.into(), &mover.into())?
        else {
            return Ok(false);
        };
        self.set_shape(body, shape.clone())?;
        self.set_position(body, position)?;
        Ok(true)
    }

    /// What [`Self::try_set_shape`] would return. Nothing changes.
    ///
    /// # Errors
    /// If the handle is stale, or an argument breaks the rules of geometry.
    pub fn can_set_shape<'a>(
        &self,
        body: BodyHandle,
        shape: &Shape,
        position: impl Into<Vec2>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<bool, Error> {
        Ok(self.surroundings().fit(body, shape, position.into(), &mover.into())?.is_some())
    }

    fn apply_move(&mut self, body: BodyHandle, moved: Moved) -> Result<Moved, Error> {
        self.store.log_move(body, moved.corners());
        self.finish_move(body, moved.position)?;
        self.carriers.set_intrusions(&self.store, body, &moved.intrusions);
        self.apply_changes(moved.pushed(), &moved.travels)?;
        Ok(moved)
    }

    /// Moves the pushed and carried bodies. Also records how far each carrier took its riders, so
    /// that a character's next step does not apply that motion again.
    fn apply_changes(
        &mut self,
        moved: &[Pushed],
        travels: &[(BodyHandle, DVec2)],
    ) -> Result<(), Error> {
        for &(body, by) in travels {
            self.carriers.add_carried_travel(body, by);
        }
        moved.iter().try_for_each(|pushed| self.set_position(pushed.body, pushed.position))
    }
}

/// Moving platforms. A platform always moves by its whole displacement. It moves only bodies that
/// it could have a contact with and that are not fixed, sensors or one-way.
impl World {
    /// Moves a body as a platform. It carries the bodies that stand on it and those stacked on
    /// them, and pushes what is in its way at any speed. A rider's next
    /// [step](Self::move_character) does not carry it again.
    ///
    /// ```
    /// use hitgrid::{Body, Shape, Vec2, World};
    ///
    /// let mut world = World::new();
    /// let lift = world.insert(Body::new(Shape::rectangle([40.0, 4.0])).at([0.0, 2.0]))?;
    /// let parcel = world.insert(Body::new(Shape::rectangle([8.0, 8.0])).at([0.0, -4.0]))?;
    /// let moved = world.move_platform(lift, [3.0, -20.0], [0.0, -1.0])?;
    /// assert_eq!((moved.carried(), moved.crushed()), (&[parcel][..], &[][..]));
    /// assert_eq!(world.body(parcel)?.position(), Vec2::new(3.0, -24.0));
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the handle is stale, an argument breaks the rules of geometry, `up` is zero, or the move
    /// would end beyond the coordinate limit.
    pub fn move_platform(
        &mut self,
        platform: BodyHandle,
        displacement: impl Into<Vec2>,
        up: impl Into<Vec2>,
    ) -> Result<PlatformMoved, Error> {
        let plan = self.surroundings().move_platform(platform, displacement.into(), up.into())?;
        let moved = self.apply_platform_move(plan)?;
        self.carriers.mark_as_press(platform);
        Ok(moved)
    }

    /// As [`Self::move_platform`], for a tile layer, whose origin moves.
    ///
    /// # Errors
    /// If the world has no such layer, or as for [`Self::move_platform`].
    pub fn move_tile_platform(
        &mut self,
        platform: TileLayerId,
        displacement: impl Into<Vec2>,
        up: impl Into<Vec2>,
    ) -> Result<PlatformMoved, Error> {
        let plan =
            self.surroundings().move_tile_platform(platform, displacement.into(), up.into())?;
        self.tile_layer_mut(platform)?.set_origin(plan.end)?;
        self.carriers.mark_layer_as_press(platform);
        self.apply_platform_move(plan)
    }

    fn apply_platform_move(&mut self, plan: PlatformPlan) -> Result<PlatformMoved, Error> {
        self.apply_changes(&plan.displaced, &plan.travels)?;
        plan.moved.crushed().iter().for_each(|&body| self.carriers.mark_as_press(body));
        Ok(plan.moved)
    }
}
