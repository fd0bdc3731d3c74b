//! Moves and turns, gathered so that the world can take them in bulk.

use bevy_math::Vec2;
use hitgrid::{BodyHandle, Error, Rotation, World};

/// With a move for this many bodies, replacing whole columns is quicker than moving each body.
const BODIES_PER_MOVE: usize = 8;

#[derive(Default)]
pub(crate) struct Batch {
    moves: Vec<(BodyHandle, Vec2)>,
    turned: Vec<BodyHandle>,
    rotations: Vec<Rotation>,
    xs: Vec<f32>,
    ys: Vec<f32>,
}

impl Batch {
    #[inline]
    pub fn move_to(&mut self, body: BodyHandle, position: Vec2) {
        self.moves.push((body, position));
    }

    pub fn turn_to(&mut self, body: BodyHandle, rotation: Rotation) {
        self.turned.push(body);
        self.rotations.push(rotation);
    }

    /// It leaves the batch empty.
    pub fn apply(&mut self, world: &mut World) -> Result<(), Error> {
        let outcome = self
            .apply_moves(world)
            .and_then(|()| world.set_rotations_of(&self.turned, &self.rotations));
        self.moves.clear();
        self.turned.clear();
        self.rotations.clear();
        outcome
    }

    fn apply_moves(&mut self, world: &mut World) -> Result<(), Error> {
        let Self { moves, xs, ys, .. } = self;
        if moves.len() * BODIES_PER_MOVE > world.handles().len() {
            world.positions().0.clone_into(xs);
            world.positions().1.clone_into(ys);
            // Static bodies are in no column, so they are left for the loop below.
            moves.retain(|&(body, position)| {
                world.index_of(body).map(|row| (xs[row], ys[row]) = position.into()).is_none()
            });
            world.set_positions(xs, ys)?;
        }
        moves.iter().try_for_each(|&(body, position)| world.set_position(body, position.to_array()))
    }
}
