//! The horde on rapier, with the player standing still.
//!
//! It gets the cheapest form of each phase. Bullets are shape casts and not bodies. Sight rays see
//! a world that holds only the walls, and runs of wall tiles are one box. Lava is a look at the cell
//! under each walker, with no events.

use hitgrid::{TileLayer, Vec2};
use rapier2d::parry::query::ShapeCastOptions;
use rapier2d::prelude::*;

use super::actors::{Actors, BULLET_RADIUS, HOMING_RANGE, PLAYER, TOWER_RADIUS, WALKER_RADIUS};
use super::arcade::STEP;
use super::level::{LAVA, Level};
use super::rules::{Horde, SNAPSHOTS, places};
use crate::rapier::vector;

/// The user data of colliders that are not walkers. A walker's is its number.
const WALL: u128 = u128::MAX;
const TOWER: u128 = u128::MAX - 1;
/// An overlap ahead that is this deep stops a walker.
const STOPPING_DEPTH: f32 = 0.75;

/// What keeps the walkers apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Crowding {
    /// They are dynamic bodies, with one iteration of the solver.
    Solver,
    /// They are bare colliders, which their contacts slow and push. This can press them into walls.
    ByHand,
}

#[derive(Clone)]
#[allow(dead_code, reason = "it is taken for its cost, and never restored")]
struct Snapshot {
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    actors: Actors,
    places: Vec<Vec2>,
}

pub struct RapierHorde {
    crowding: Crowding,
    level: Level,
    world: PhysicsWorld,
    walls: PhysicsWorld,
    actors: Actors,
    /// Of the walkers and then the bullets.
    places: Vec<Vec2>,
    walkers: Vec<(ColliderHandle, Option<RigidBodyHandle>)>,
    /// For each walker: its stride, the share of that which it keeps, and its push.
    moves: Vec<(Vec2, f32, Vec2)>,
    snapshots: Vec<Option<Snapshot>>,
}

fn point(vector: Vector) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

fn wall_boxes(tiles: &TileLayer) -> Vec<ColliderBuilder> {
    let mut cells =
        Vec::from_iter(tiles.tiles().filter(|tile| !tile.passable).map(|tile| tile.cell));
    cells.sort_by_key(|cell| (cell.row, cell.column));
    let runs = cells.chunk_by(|a, b| a.row == b.row && a.column + 1 == b.column);
    let boxes = runs.map(|run| {
        let edges = tiles.cell_bounds(run[0]).union(tiles.cell_bounds(run[run.len() - 1]));
        let half = edges.size() / 2.0;
        ColliderBuilder::cuboid(half.x, half.y).translation(vector(edges.center())).user_data(WALL)
    });
    boxes.collect()
}

impl RapierHorde {
    /// Takes over a game as it stands.
    pub fn new(game: &Horde, crowding: Crowding) -> Self {
        let (mut world, mut walls) = (PhysicsWorld::new(), PhysicsWorld::new());
        world.gravity = Vector::ZERO;
        let settings = &mut world.integration_parameters;
        (settings.num_solver_iterations, settings.max_ccd_substeps) = (1, 0);
        settings.length_unit = 2.0 * WALKER_RADIUS;
        for wall in wall_boxes(&game.level.tiles) {
            walls.colliders.insert(wall.clone());
            world.colliders.insert(wall);
        }
        for &tower in &game.level.towers {
            let ball = ColliderBuilder::ball(TOWER_RADIUS).translation(vector(tower));
            world.colliders.insert(ball.user_data(TOWER));
        }
        let places = Vec::from_iter(places(&game.world, 0));
        let mut add_walker = |number: usize| {
            let at = vector(places[number]);
            let ball = ColliderBuilder::ball(WALKER_RADIUS).friction(0.0).user_data(number as u128);
            if crowding == Crowding::ByHand || number == PLAYER {
                let ball = ball.translation(at).active_collision_types(ActiveCollisionTypes::all());
                return (world.colliders.insert(ball), None);
            }
            let body =
                RigidBodyBuilder::dynamic().translation(at).lock_rotations().can_sleep(false);
            let (body, collider) = world.insert(body, ball);
            (collider, Some(body))
        };
        let walkers = Vec::from_iter((0..game.actors.walkers.len()).map(&mut add_walker));
        walls.detect_collisions(&(), &());
        match crowding {
            Crowding::Solver => world.step(),
            Crowding::ByHand => world.detect_collisions(&(), &()),
        }
        let (level, actors) = (game.level.clone(), game.actors.clone());
        let (moves, snapshots) = (Vec::new(), vec![None; SNAPSHOTS]);
        Self { crowding, level, world, walls, actors, places, walkers, moves, snapshots }
    }

    /// Returns how many enemies have fallen.
    pub fn step(&mut self) -> usize {
        self.take_snapshot();
        self.look_and_home_in();
        match self.crowding {
            Crowding::Solver => self.walk_by_solver(),
            Crowding::ByHand => self.walk_by_hand(),
        }
        self.shoot();
        self.suffer();
        self.actors.tally.kills
    }

    fn take_snapshot(&mut self) {
        let world = &self.world;
        self.snapshots[self.actors.tally.steps % SNAPSHOTS] = Some(Snapshot {
            islands: world.islands.clone(),
            broad_phase: world.broad_phase.clone(),
            narrow_phase: world.narrow_phase.clone(),
            bodies: world.bodies.clone(),
            colliders: world.colliders.clone(),
            actors: self.actors.clone(),
            places: self.places.clone(),
        });
    }

    fn look_and_home_in(&mut self) {
        let (walls, player) = (self.walls.query_pipeline(), self.places[PLAYER]);
        for enemy in self.actors.lookouts() {
            let ray = Ray::new(vector(self.places[enemy]), vector(player - self.places[enemy]));
            self.actors.walkers[enemy].sees_player = walls.cast_ray(&ray, 1.0, true).is_none();
        }
        let is_enemy = |_, collider: &Collider| (1..TOWER).contains(&collider.user_data);
        let enemies =
            self.world.query_pipeline_with_filter(QueryFilter::new().predicate(&is_enemy));
        let seekers = &self.places[self.walkers.len()..][..self.actors.homing()];
        for (bullet, &at) in self.actors.bullets.iter_mut().zip(seekers) {
            if let Some((_, nearest)) = enemies.project_point(vector(at), HOMING_RANGE, true) {
                bullet.turn_toward(point(nearest.point) - at);
            }
        }
    }

    fn walk_by_solver(&mut self) {
        let bodies = || self.walkers.iter().enumerate().filter_map(|(at, it)| Some((at, it.1?)));
        for (number, body) in bodies() {
            let stride =
                self.actors.walkers[number].stride(self.places[number], self.places[PLAYER]);
            self.world.bodies[body].set_linvel(vector(stride / STEP), false);
        }
        self.world.step();
        for (number, body) in bodies() {
            self.places[number] = point(self.world.bodies[body].translation());
        }
    }

    fn walk_by_hand(&mut self) {
        let (player, walkers) = (self.places[PLAYER], self.actors.walkers.iter().zip(&self.places));
        self.moves.clear();
        self.moves
            .extend(walkers.map(|(walker, &at)| (walker.stride(at, player), 1.0, Vec2::ZERO)));
        for pair in self.world.contact_pairs() {
            let Some((manifold, contact)) = pair.find_deepest_contact() else { continue };
            let (normal, depth) = (point(manifold.data.normal), (-contact.dist).max(0.0));
            for (collider, toward) in [(pair.collider1, normal), (pair.collider2, -normal)] {
                let number = usize::try_from(self.world.colliders[collider].user_data);
                if let Some((stride, share, push)) =
                    number.ok().and_then(|at| self.moves.get_mut(at))
                {
                    *push -= toward * (depth / 4.0);
                    if stride.dot(toward) > 0.0 {
                        *share = share.min(1.0 - depth / STOPPING_DEPTH).max(0.0);
                    }
                }
            }
        }
        for (number, &(stride, share, push)) in self.moves.iter().enumerate().skip(PLAYER + 1) {
            self.places[number] += stride * share + push;
            self.world.colliders[self.walkers[number].0]
                .set_translation(vector(self.places[number]));
        }
        self.world.detect_collisions(&(), &());
    }

    fn shoot(&mut self) {
        let stops = |_, collider: &Collider| ![PLAYER as u128, TOWER].contains(&collider.user_data);
        let solids = self.world.query_pipeline_with_filter(QueryFilter::new().predicate(&stops));
        let (ball, options) =
            (Ball::new(BULLET_RADIUS), ShapeCastOptions::with_max_time_of_impact(1.0));
        let places = &mut self.places[self.walkers.len()..];
        for (bullet, at) in self.actors.bullets.iter_mut().zip(places) {
            let pose = Pose::from_translation(vector(*at));
            *at += bullet.velocity;
            if let Some((struck, _)) =
                solids.cast_shape(&pose, vector(bullet.velocity), &ball, options)
            {
                bullet.steps_left = 0;
                if let Ok(enemy) = usize::try_from(self.world.colliders[struck].user_data) {
                    self.actors.walkers[enemy].health -= 1;
                }
            }
        }
    }

    fn suffer(&mut self) {
        let tiles = &self.level.tiles;
        for (walker, &at) in self.actors.walkers.iter_mut().zip(&self.places) {
            walker.is_burning = tiles.get(tiles.cell_at(at)) == LAVA;
        }
        self.actors.respawn(&self.level, self.places[PLAYER], |number, at| {
            self.places[number] = at;
            match self.walkers.get(number) {
                Some(&(_, Some(body))) => {
                    self.world.bodies[body].set_translation(vector(at), false)
                }
                Some(&(collider, None)) => {
                    self.world.colliders[collider].set_translation(vector(at))
                }
                None => {}
            }
        });
    }
}
