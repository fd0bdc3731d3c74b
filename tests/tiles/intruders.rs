//! A solid that is moved into a mover never lets it out on the far side.

use hitgrid::{Aabb, Body, BodyHandle, Character, Moved, Response, Rotation, Shape, Vec2, World};

use crate::levels::UP;
use crate::support::{each_shape, level, v};

#[derive(Clone, Copy, Debug)]
enum Steps {
    Character,
    Preview,
    Slide,
}

const ALL_STEPS: [Steps; 3] = [Steps::Character, Steps::Preview, Steps::Slide];

/// A mover of up to 8 by 12 on a floor at y = 0.
struct Room {
    world: World,
    mover: BodyHandle,
    character: Character,
    steps: Steps,
    start: Vec2,
}

impl Room {
    fn new(shape: &Shape, steps: Steps) -> Self {
        let mut world = World::new();
        world.insert(block([-900.0, 0.0], [900.0, 99.0]).fixed()).unwrap();
        let start = v(0.0, -shape.at(Vec2::ZERO).unwrap().bounds().max.y);
        let mover = world.insert(Body::new(shape.clone()).at(start)).unwrap();
        Self { world, mover, character: Character::new(UP), steps, start }
    }

    fn step(&mut self) -> Moved {
        let (Self { world, mover, character, steps, .. }, down) = (self, [0.0, 0.3]);
        let moved = match steps {
            Steps::Character => world.move_character(*mover, character, down, Response::Slide),
            Steps::Preview => world.preview_character(*mover, character, down, Response::Slide),
            Steps::Slide => world.move_body(*mover, down, Response::Slide),
        };
        let moved = moved.unwrap();
        world.set_position(*mover, moved.position).unwrap();
        moved
    }
}

fn block(min: [f32; 2], max: [f32; 2]) -> Body {
    Body::new(Shape::aabb(Aabb::new(min, max)))
}

type Lower = Box<dyn Fn(&mut World, f32)>;

/// Adds a slab 128 wide whose underside is at y = 0, and returns a way to lower it to a height.
fn slab(world: &mut World, kind: usize, thickness: f32) -> Lower {
    if kind == 3 {
        let row = "#".repeat((128.0 / thickness) as usize);
        let layer = world.insert_tile_layer(level(thickness, &[&row]), 1);
        let lower = move |world: &mut World, y: f32| {
            world.tile_layer_mut(layer).unwrap().set_origin([-64.0, y - thickness]).unwrap();
        };
        return Box::new(lower);
    }
    let body = world.insert(block([-64.0, -thickness], [64.0, 0.0])).unwrap();
    world.set_fixed(body, kind == 0).unwrap();
    Box::new(move |world, y| match world.index_of(body).filter(|_| kind == 2) {
        Some(row) => {
            let (xs, mut ys) = (world.positions().0.to_vec(), world.positions().1.to_vec());
            ys[row] = y;
            world.set_positions(&xs, &ys).unwrap();
            world.update().unwrap();
        }
        None => world.set_position(body, [0.0, y]).unwrap(),
    })
}

#[test]
fn a_mover_under_a_slab_stays_crushed_until_the_slab_is_off_it() {
    for (shape, steps) in
        each_shape(8.0, 12.0).iter().flat_map(|it| ALL_STEPS.map(|steps| (it, steps)))
    {
        for (kind, thickness) in (0..4).flat_map(|kind| [(kind, 16.0), (kind, 2.0)]) {
            for speed in [1, 4, 7] {
                let mut room = Room::new(shape, steps);
                let (lower, head) = (slab(&mut room.world, kind, thickness), 2.0 * room.start.y);
                lower(&mut room.world, head);
                assert!(!room.step().crushed);
                let down = Vec::from_iter((speed..=-head as usize).step_by(speed));
                for &depth in down.iter().chain(down.iter().rev()).chain(&[0]) {
                    lower(&mut room.world, head + depth as f32);
                    let moved = room.step();
                    let case = format!("{steps:?}, kind {kind}, {thickness} thick, {depth} deep");
                    assert_eq!((moved.position, moved.crushed), (room.start, depth > 0), "{case}");
                }
            }
        }
    }
}

#[test]
fn a_wall_that_runs_into_a_mover_pushes_it_ahead() {
    for steps in ALL_STEPS {
        for (thickness, speed, substeps) in [(2.0, 7.0, 1), (40.0, 30.0, 1), (8.0, 3.0, 4)] {
            let mut room = Room::new(&Shape::rectangle([8.0, 12.0]), steps);
            let wall = room.world.insert(block([-4.0 - thickness, -99.0], [-4.0, 0.0])).unwrap();
            let mut x = 0.0;
            for _ in 0..5 {
                for _ in 0..substeps {
                    x += speed;
                    room.world.set_position(wall, [x, 0.0]).unwrap();
                }
                assert_eq!(room.step().position, v(x, -6.0), "{steps:?}, {thickness} thick");
            }
        }
    }
}

#[test]
fn a_door_that_swings_down_on_a_mover_crushes_it() {
    for steps in ALL_STEPS {
        let mut room = Room::new(&Shape::rectangle([8.0, 12.0]), steps);
        let door = room.world.insert(block([0.0, -2.0], [800.0, 0.0]).at([-400.0, -12.0])).unwrap();
        for frame in 1..=10 {
            room.world.set_rotation(door, Rotation::from_radians(frame as f32 / 400.0)).unwrap();
            assert!(room.step().crushed, "{steps:?} {frame}");
        }
    }
}

#[test]
fn a_mover_that_came_last_takes_the_nearest_way_out() {
    for steps in ALL_STEPS {
        let mut room = Room::new(&Shape::rectangle([8.0, 12.0]), steps);
        let rock = room.world.insert(block([0.0, -300.0], [200.0, 0.0]).at([-700.0, 0.0])).unwrap();
        room.world.set_position(rock, [100.0, 0.0]).unwrap();
        room.world.set_position(room.mover, [140.0, -6.0]).unwrap();
        assert_eq!(room.step().position, v(96.0, -6.0));
        // A solid that appears came from no side.
        room.world.teleport(rock, [60.0, 0.0]).unwrap();
        assert_eq!(room.step().position, v(56.0, -6.0));
    }
}

#[test]
fn two_placements_in_a_row_count_as_one_move() {
    for (ys, is_bulk) in [([-2.0, -2.5], false), ([-4.0, -4.01], false), ([-4.0, -4.01], true)] {
        let mut world = World::new();
        world.insert(Body::new(Shape::rectangle([400.0, 2.0])).at([0.0, 1.0]).fixed()).unwrap();
        let body = world.insert(Body::new(Shape::rectangle([8.0, 12.0])).at([0.0, -6.0])).unwrap();
        let slab =
            world.insert(Body::new(Shape::rectangle([200.0, 4.0])).at([0.0, -40.0])).unwrap();
        for y in ys {
            match is_bulk {
                true => world.set_positions(&[0.0; 2], &[-6.0, y]).unwrap(),
                false => world.set_position(slab, [0.0, y]).unwrap(),
            }
        }
        let moved = world.move_body(body, [0.0, 1.0], Response::Slide).unwrap();
        assert!(moved.crushed && moved.position == Vec2::new(0.0, -6.0), "{moved:?}");
    }
}
