//! A scene for a world, with every kind of shape.

use std::f32::consts::TAU;

use super::motion::Drift;
use super::random::Random;
use super::scene::check_size;
use crate::bodies::Body;
use crate::error::Error;
use crate::geometry::{Pose, Rotation, Shape, Vec2};
use crate::world::World;

/// Bodies share this many shapes, as those of a game do.
const PALETTE: usize = 252;
const KINDS: usize = 7;
/// The kind of box that never turns.
const UPRIGHT_BOX: usize = 1;
/// The most that a body turns in a frame, in radians.
const TOP_SPIN: f32 = 0.05;

/// Circles, upright boxes, rotated boxes, capsules, segments, polygons and compounds in equal
/// shares. For n bodies, each is about 1 across, and moves and turns in a square of side 2√n.
///
/// ```
/// use hitgrid::World;
/// use hitgrid::scenes::ShapesScene;
///
/// let mut scene = ShapesScene::new(1000, 7)?;
/// let mut world = World::new();
/// world.insert_many(&scene.bodies())?;
/// scene.step();
/// scene.move_bodies(&mut world)?;
/// world.update()?;
/// assert!(world.contacts().len() > 100);
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ShapesScene {
    palette: Vec<Shape>,
    centers: Drift,
    rotations: Vec<Rotation>,
    /// Each body's turn in a frame.
    spins: Vec<Rotation>,
}

impl ShapesScene {
    /// The first frame.
    ///
    /// # Errors
    /// If `bodies` is above [`Scene::MAX_BODIES`](super::Scene::MAX_BODIES).
    pub fn new(bodies: usize, seed: u64) -> Result<Self, Error> {
        check_size(bodies)?;
        let random = &mut Random::new(seed);
        let palette = (0..PALETTE).map(|at| shape(at % KINDS, random)).collect::<Result<_, _>>()?;
        let centers = Drift::in_square(bodies, 2.0 * (bodies as f32).sqrt(), random);
        let mut turns = |most: f32| {
            let turn = |body: usize| match body % KINDS {
                UPRIGHT_BOX => Rotation::IDENTITY,
                _ => Rotation::from_radians(random.between(-most, most)),
            };
            (0..bodies).map(turn).collect()
        };
        Ok(Self { palette, centers, rotations: turns(TAU / 2.0), spins: turns(TOP_SPIN) })
    }

    /// Moves on by one frame.
    pub fn step(&mut self) {
        self.centers.step();
        for (rotation, &spin) in self.rotations.iter_mut().zip(&self.spins) {
            *rotation = rotation.then(spin);
        }
    }

    /// The bodies as they are in this frame, to insert into an empty world.
    pub fn bodies(&self) -> Vec<Body> {
        let body = |(body, (shape, &rotation)): (usize, (&Shape, &Rotation))| {
            Body::new(shape.clone()).at(self.centers.position(body)).rotated(rotation)
        };
        self.palette.iter().cycle().zip(&self.rotations).enumerate().map(body).collect()
    }

    /// The columns of x and of y.
    pub fn positions(&self) -> (&[f32], &[f32]) {
        (&self.centers.x.positions, &self.centers.y.positions)
    }

    /// The column of rotations.
    pub fn rotations(&self) -> &[Rotation] {
        &self.rotations
    }

    /// Gives this frame's poses to a world whose moving bodies are those of [`Self::bodies`].
    ///
    /// # Errors
    /// If the world has another number of moving bodies.
    pub fn move_bodies(&self, world: &mut World) -> Result<(), Error> {
        let (xs, ys) = self.positions();
        world.set_positions(xs, ys)?;
        world.set_rotations(&self.rotations)
    }
}

fn shape(kind: usize, random: &mut Random) -> Result<Shape, Error> {
    let (long, short) = (random.between(0.4, 0.7), random.between(0.2, 0.4));
    let (end, slab) = (Vec2::X * long, Shape::rectangle([2.0 * long, 2.0 * short]));
    Ok(match kind {
        0 => Shape::circle(long),
        UPRIGHT_BOX | 2 => slab,
        3 => Shape::capsule(-end, end, short / 2.0),
        4 => Shape::segment(-end, end),
        5 => {
            let corners = 3 + random.below(6);
            Shape::convex_hull((0..corners).map(|corner| {
                let turns = (corner as f32 + random.between(0.0, 0.5)) / corners as f32;
                Rotation::from_radians(TAU * turns).apply(end)
            }))?
        }
        _ => {
            let head = Pose::new(end, Rotation::IDENTITY);
            Shape::compound([(slab, Pose::default()), (Shape::circle(1.2 * short), head)])?
        }
    })
}
