//! Characters and slides on a real map, against rapier's character controller. Each side keeps its
//! own walkers, and both get the same input, which differs in every frame.

use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use hitgrid::draw::{Canvas, Painter, Role};
use hitgrid::tiled::{Loader, TileSolid};
use hitgrid::{Aabb, Body, Character, Mover, Shape, TileFilter, TileLayer, Vec2, World};
use rapier2d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, Pose, SharedShape, Vector};

use crate::race::{Race, fastest};
use crate::rapier::vector;
use crate::results::Results;
use crate::results::Target::Faster;

/// Within the folder that `HITGRID_TEST_DATA` names.
const MAP: &str = "tiled/bevy-platformer/demo.tmx";
const WALKERS: usize = 200;
/// The walkers go back to their starts after this many frames, so that they stay on their terrain.
const LAP: usize = 24;
const STEP_HEIGHT: f32 = 4.0;
const PACE: f32 = 200.0 / 60.0;

fn between(seed: (usize, usize, u8), low: f32, high: f32) -> f32 {
    let bits = BuildHasherDefault::<DefaultHasher>::new().hash_one(seed);
    low + (high - low) * (bits >> 40) as f32 / (1 << 24) as f32
}

/// The outlines of a layer's convex parts.
struct Outlines(Vec<Vec<Vec2>>);

impl Canvas for Outlines {
    fn line(&mut self, _: Vec2, _: Vec2, _: Role) {}

    fn polygon(&mut self, corners: &[Vec2], _: Role) {
        self.0.push(corners.to_vec());
    }
}

/// A part as rapier does best with it: a box as a cuboid.
fn collider(corners: &[Vec2]) -> (Pose, SharedShape) {
    let bounds = corners.iter().map(|&at| Aabb::new(at, at)).reduce(Aabb::union).expect("corners");
    let on_corner = |at: &Vec2| {
        [bounds.min.x, bounds.max.x].contains(&at.x) && [bounds.min.y, bounds.max.y].contains(&at.y)
    };
    let (center, half) = (bounds.center(), bounds.size() / 2.0);
    let shape = match corners.len() == 4 && corners.iter().all(on_corner) {
        true => SharedShape::cuboid(half.x, half.y),
        false => {
            let points: Vec<_> = corners.iter().map(|&at| vector(at - center)).collect();
            SharedShape::convex_hull(&points).expect("the part has area")
        }
    };
    (Pose::from_translation(vector(center)), shape)
}

struct Frame {
    number: usize,
    moves: Vec<Vec2>,
}

impl Frame {
    fn advance(&mut self) {
        self.number += 1;
        let (number, lap) = (self.number, self.number / LAP);
        let by = |walker| {
            let way = between((walker, lap, 0), -1.0, 1.0).signum();
            Vec2::new(
                way * PACE * between((walker, number, 1), 0.5, 1.5),
                between((walker, number, 2), 1.0, 6.0),
            )
        };
        self.moves = (0..WALKERS).map(by).collect();
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Slide,
    Character,
    CharacterInWorld,
}

struct Case<'a> {
    layer: &'a TileLayer,
    call: Call,
    shapes: (Shape, SharedShape),
    starts: Vec<Vec2>,
}

impl Case<'_> {
    /// Places just above the ground, on slopes alone if that is asked for.
    fn starts(layer: &TileLayer, area: Aabb, shape: &Shape, on_slopes: bool) -> Vec<Vec2> {
        let start = |at| {
            let from = Vec2::new(
                between((at, 0, 3), area.min.x, area.max.x),
                between((at, 0, 4), area.min.y, area.max.y),
            );
            let hit =
                layer.cast_shape(shape, from, [0.0, 256.0], TileFilter::SOLID).expect("valid")?;
            let is_wanted =
                !hit.started_inside && hit.normal.y < -0.7 && (!on_slopes || hit.normal.y > -0.8);
            is_wanted.then_some(from + Vec2::new(0.0, 256.0 * hit.t - 0.5))
        };
        (0..).filter_map(start).take(WALKERS).collect()
    }

    /// Moves each walker with `step`, and adds up how far they get.
    fn contender<'b>(
        &'b self,
        covered: &'b Cell<f64>,
        mut step: impl FnMut(usize, Vec2, Vec2) -> Vec2 + 'b,
    ) -> impl FnMut(&Frame) -> usize + 'b {
        let mut positions = self.starts.clone();
        move |frame| {
            if frame.number % LAP == 0 {
                positions.clone_from(&self.starts);
            }
            for (walker, (position, &by)) in positions.iter_mut().zip(&frame.moves).enumerate() {
                let end = step(walker, *position, by);
                covered.set(covered.get() + f64::from((end.x - position.x).abs()));
                *position = end;
            }
            WALKERS
        }
    }

    fn ours(&self) -> impl FnMut(usize, Vec2, Vec2) -> Vec2 {
        const WALLS: u32 = 2;
        let (shape, mut world) = (&self.shapes.0, World::new());
        let mut characters = vec![Character::new([0.0, -1.0]).step_height(STEP_HEIGHT); WALKERS];
        world.insert_tile_layer(self.layer.clone(), WALLS);
        let bodies =
            world.insert_many(&vec![Body::new(shape.clone()).mask(WALLS); WALKERS]).expect("valid");
        move |walker, from, by| {
            let (character, mover) = (&mut characters[walker], Mover::default());
            let moved = match self.call {
                Call::Slide => self.layer.move_shape(shape, from, by, mover),
                Call::Character => self.layer.move_character(shape, from, character, by, mover),
                Call::CharacterInWorld => {
                    if world.body(bodies[walker]).expect("valid").position() != from {
                        world.teleport(bodies[walker], from).expect("valid");
                    }
                    world.move_character(bodies[walker], character, by, mover)
                }
            };
            moved.expect("valid").position
        }
    }

    fn rapier(
        &self,
        colliders: impl IntoIterator<Item = ColliderBuilder>,
    ) -> impl FnMut(usize, Vec2, Vec2) -> Vec2 {
        let mut world = PhysicsWorld::new();
        for collider in colliders {
            world.colliders.insert(collider);
        }
        world.detect_collisions(&(), &());
        let (height, walks) = (CharacterLength::Absolute(STEP_HEIGHT), self.call != Call::Slide);
        let steps = CharacterAutostep {
            max_height: height,
            min_width: CharacterLength::Absolute(1.0),
            include_dynamic_bodies: false,
        };
        let controller = KinematicCharacterController {
            up: Vector::new(0.0, -1.0),
            offset: CharacterLength::Absolute(0.1),
            autostep: walks.then_some(steps),
            snap_to_ground: walks.then_some(height),
            max_slope_climb_angle: if walks { 50f32.to_radians() } else { std::f32::consts::PI },
            min_slope_slide_angle: if walks { 50f32.to_radians() } else { 0.0 },
            ..Default::default()
        };
        move |_, from, by| {
            let (queries, pose) = (world.query_pipeline(), Pose::from_translation(vector(from)));
            let moved = controller.move_shape(
                1.0 / 60.0,
                &queries,
                &*self.shapes.1,
                &pose,
                vector(by),
                |_| {},
            );
            from + Vec2::new(moved.translation.x, moved.translation.y)
        }
    }
}

pub fn walkers(results: &mut Results) {
    let Some(data) = std::env::var_os("HITGRID_TEST_DATA") else {
        return eprintln!("The moves on a real map are left out: HITGRID_TEST_DATA is not set.");
    };
    let map = Loader::new()
        .solid(TileSolid::Shapes)
        .load(Path::new(&data).join(MAP))
        .expect("the map loads");
    let layer = map.tile_layers()[0].tiles();
    let cells = layer.filled_range().expect("the map has tiles");
    let (area, mut outlines) =
        (layer.cell_bounds(cells.min).union(layer.cell_bounds(cells.max)), Outlines(Vec::new()));
    Painter::new(&mut outlines, area).tile_layer(layer);
    let parts: Vec<_> = outlines.0.iter().map(|corners| collider(corners)).collect();

    let rectangle = || (Shape::rectangle([50.0, 90.0]), SharedShape::cuboid(25.0, 45.0));
    let circle = || (Shape::circle(25.0), SharedShape::ball(25.0));
    let capsule =
        || (Shape::capsule([0.0, -20.0], [0.0, 20.0], 25.0), SharedShape::capsule_y(20.0, 25.0));
    let cases = [
        ("box characters", Call::Character, rectangle(), false),
        ("capsule characters", Call::Character, capsule(), false),
        ("capsule characters, in a world", Call::CharacterInWorld, capsule(), false),
        ("capsule characters on slopes", Call::Character, capsule(), true),
        ("circle slides", Call::Slide, circle(), false),
        ("capsule slides", Call::Slide, capsule(), false),
        ("box slides on slopes", Call::Slide, rectangle(), true),
    ];
    for (name, call, shapes, on_slopes) in cases {
        let case =
            Case { layer, call, starts: Case::starts(layer, area, &shapes.0, on_slopes), shapes };
        let apart =
            parts.iter().map(|(pose, shape)| ColliderBuilder::new(shape.clone()).position(*pose));
        let (covered, mut frame) =
            ([0.0; 3].map(Cell::new), Frame { number: 0, moves: Vec::new() });
        frame.advance();
        let times = Race::new(frame, Frame::advance)
            .with("hitgrid", case.contender(&covered[0], case.ours()))
            .with("rapier colliders", case.contender(&covered[1], case.rapier(apart)))
            .with(
                "rapier compound",
                case.contender(
                    &covered[2],
                    case.rapier([ColliderBuilder::compound(parts.clone())]),
                ),
            )
            .run();
        // The two differ in how they take a slope, but ours must not save time by stopping short.
        let covered = covered.map(Cell::into_inner);
        assert!(covered[0] >= 0.9 * covered[1].max(covered[2]), "{name} cover {covered:?}");
        let rapier = fastest(&times, &["rapier colliders", "rapier compound"]).expect("both ran");
        let name = format!("{WALKERS} {name}");
        if name.ends_with("box characters") {
            results.program(format!("A platformer's map, {name}"), times[0], rapier);
        }
        results.compare(
            "Moves on a real map against rapier",
            &name,
            times[0],
            rapier,
            Faster(5.0, 15.0),
        );
    }
}
