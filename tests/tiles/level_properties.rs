//! What must hold on every random level.

use hitgrid::{
    Body, BodyHandle, Character, Moved, Mover, QueryFilter, Response, Shape, Sides, Vec2, World,
};

use crate::levels::{Handle, Hills, LENGTH, Make, ROOM, UP, mover, room};
use crate::support::{Random, seeds, v};

const GRAVITY: f32 = 0.3;
const ALL: QueryFilter = QueryFilter::new();

/// Runs a check for each seed, and names the first few that fail, with their number.
fn for_each_seed(
    seeds: impl Iterator<Item = u64>,
    check: impl Fn(&mut Random) -> Result<(), String>,
) {
    let failure = |seed| check(&mut Random(seed)).err().map(|why| format!("seed {seed}: {why}"));
    let failures: Vec<_> = seeds.filter_map(failure).collect();
    assert!(
        failures.is_empty(),
        "{} fail:\n{}",
        failures.len(),
        failures[..failures.len().min(6)].join("\n")
    );
}

macro_rules! ensure {
    ($holds:expr, $($why:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($why)+));
        }
    };
}

struct Walker {
    body: BodyHandle,
    character: Character,
    fall: f32,
}

impl Walker {
    fn new(world: &mut World, shape: &Shape, at: Vec2, character: &Character) -> Self {
        let body = world.insert(Body::new(shape.clone()).at(at)).unwrap();
        Self { body, character: character.clone(), fall: 0.0 }
    }

    fn step(&mut self, world: &mut World, run: f32) -> Moved {
        let by = v(run, self.fall + GRAVITY);
        let moved =
            world.move_character(self.body, &mut self.character, by, Mover::default()).unwrap();
        self.fall = moved.velocity.y;
        moved
    }

    fn is_free(&self, world: &World) -> bool {
        let body = world.body(self.body).unwrap();
        world.fits(body.shape(), body.position(), ALL.ignore(self.body)).unwrap()
    }
}

/// Whether a shape gets across some hills, which sway if `sway` is not zero.
fn crosses(
    hills: &Hills,
    shape: &Shape,
    character: &Character,
    origin: Vec2,
    pace: f32,
    sway: (Vec2, bool),
) -> Result<bool, String> {
    let (mut world, x) = (World::new(), if pace > 0.0 { 16.0 } else { LENGTH - 16.0 });
    let ground = hills.insert(&mut world, origin);
    let mut walker =
        Walker::new(&mut world, shape, origin + v(x, hills.surface(x) - 45.0), character);
    (0..40).for_each(|_| drop(walker.step(&mut world, 0.0)));
    let mut now = origin;
    for frame in 0..(1.5 * LENGTH / pace.abs()) as usize {
        let goal = origin + sway.0 * (frame as f32 * 0.2).sin();
        match ground {
            Handle::Body(body) if !sway.1 => world.set_position(body, goal).unwrap(),
            Handle::Body(body) => drop(world.move_platform(body, goal - now, UP).unwrap()),
            Handle::Layer(layer) => drop(world.move_tile_platform(layer, goal - now, UP).unwrap()),
        }
        now = match ground {
            Handle::Body(body) => world.body(body).unwrap().position(),
            Handle::Layer(layer) => world.tile_layer(layer).unwrap().origin(),
        };
        let moved = walker.step(&mut world, pace);
        let at = moved.position - now;
        let context = || {
            format!(
                "{:?} {:?} {shape:?} {character:?} pace {pace} {sway:?} {origin:?} frame {frame} at {at:?}",
                hills.make, hills.sides
            )
        };
        ensure!(!moved.crushed && walker.is_free(&world), "inside: {}", context());
        ensure!(at.y < hills.surface(at.x) + 1.0, "below the ground: {}", context());
        ensure!(walker.character.on_ground(), "off the ground: {}", context());
        if (at.x - x).abs() > LENGTH - 40.0 {
            return Ok(true);
        }
    }
    Ok(false)
}

#[test]
fn every_shape_keeps_to_the_ground_and_gets_as_far_as_a_box() {
    // On these levels, rounding leaves a character one float past an edge or short of the ground.
    let rare = [842, 906, 1156, 2689, 3467, 4627];
    for_each_seed(seeds(450).chain(rare), |random| {
        let step_height = random.pick(&[0.0, 2.0, 4.0]);
        let (hills, character) =
            (Hills::random(random, step_height), Character::new(UP).step_height(step_height));
        let width = random.pick(&[3.0, 8.0, 8.0, 13.7, 24.0]);
        let (shape, origin) = (
            mover(random, width, width * 1.5),
            v(0.7, -0.3) * random.pick(&[0.0, 0.0, 11.1, 5000.0]),
        );
        let pace = random.pick(&[0.6, 1.0, 3.3, 7.0]) * random.pick(&[1.0, -1.0]);
        let sway =
            (v(random.between(-9.0, 9.0), 9.0) * random.pick(&[0.0, 1.0]), random.below(2) == 0);
        let cross = |shape: &Shape| crosses(&hills, shape, &character, origin, pace, sway);
        let box_crosses = cross(&Shape::rectangle([width, width * 1.5]))?;
        // The lip of a mask adds to the riser of the pixel after it.
        ensure!(
            box_crosses || hills.make == Make::Mask,
            "a box sticks: {hills:?} {width} {pace} {origin:?} {sway:?}"
        );
        ensure!(
            cross(&shape)? || !box_crosses,
            "sticks: {hills:?} {shape:?} {step_height} {pace} {origin:?} {sway:?}"
        );
        Ok(())
    });
}

#[test]
fn nothing_falls_through_one_way_hills_however_it_moves() {
    for_each_seed(seeds(150), |random| {
        let (mut hills, mut world) = (Hills::random(random, 0.0), World::new());
        if hills.make != Make::Mask {
            hills.sides = hitgrid::Side::MinY.into();
        }
        hills.insert(&mut world, Vec2::ZERO);
        let width = random.between(2.0, 20.0);
        let (shape, mut at) = (mover(random, width, width * 1.5), v(LENGTH / 2.0, -250.0));
        for _ in 0..60 {
            let by = v(
                random.between(-2.0, 2.0) * random.pick(&[0.0, 1.0]),
                random.pick(&[0.1, 4.0, 4.0, 300.0]),
            );
            at = world.move_shape(&shape, at, by, Response::Slide, ALL).unwrap().position;
            if !(12.0..LENGTH - 12.0).contains(&at.x) {
                break;
            }
            ensure!(
                world.fits(&shape, at, ALL).unwrap() && at.y < hills.surface(at.x),
                "{hills:?} {shape:?} at {at:?} by {by:?}"
            );
        }
        Ok(())
    });
}

fn free_place(random: &mut Random, world: &World, shape: &Shape) -> Option<Vec2> {
    let mut place = |_| {
        let at = v(random.between(2.0, ROOM - 2.0), random.between(2.0, ROOM - 2.0));
        random.pick(&[at, v(at.x.round(), at.y.round())])
    };
    (0..30).map(&mut place).find(|&at| world.fits(shape, at, ALL).unwrap())
}

#[test]
fn a_stick_move_ends_where_a_cast_hits_to_one_float() {
    for_each_seed(seeds(300), |random| {
        let (world, width) = (room(random, true), random.pick(&[2.0, 4.0, 8.0, 5.3]));
        let shape = mover(random, width, 8.0);
        for _ in 0..20 {
            let Some(from) = free_place(random, &world, &shape) else { continue };
            let any = v(random.between(-60.0, 60.0), random.between(-60.0, 60.0));
            let by = (from + random.pick(&[any, any, v(any.x, 0.0), v(0.0, any.y), v(32.0, 32.0)]))
                - from;
            let hit = world.cast_shape(&shape, from, by, ALL).unwrap();
            let moved = world.move_shape(&shape, from, by, Response::Stick, ALL).unwrap();
            let off = moved.position - (from + by * hit.map_or(1.0, |hit| hit.t));
            // One float for the mover, and the rounding of `t` and of the sum above.
            let float = ROOM.next_up() - ROOM;
            ensure!(
                off.x.abs().max(off.y.abs()) <= 2.0 * float,
                "{shape:?} at {from:?} by {by:?}: {hit:?} {moved:?}"
            );
        }
        Ok(())
    });
}

#[test]
fn no_mover_ends_inside_anything_or_outside_its_room() {
    for_each_seed(seeds(150), |random| {
        let (mut world, width) = (room(random, true), random.pick(&[0.0, 2.0, 4.0, 8.0, 5.3]));
        let shape = if width == 0.0 {
            random.pick(&[Shape::point(), Shape::segment([0.0, -2.0], [1.0, 2.0])])
        } else {
            mover(random, width, 8.0)
        };
        // A point or a segment needs a float of room all around.
        let needs = if width == 0.0 { Shape::rectangle([2.1, 4.1]) } else { shape.clone() };
        let Some(from) = free_place(random, &world, &needs) else { return Ok(()) };
        let mut walker = Walker::new(
            &mut world,
            &shape,
            from,
            &Character::new(UP).step_height(random.pick(&[0.0, 3.0])),
        );
        for _ in 0..60 {
            let by = v(random.between(-1.0, 1.0), random.between(-0.7, 1.0))
                * random.pick(&[1.0, 8.0, 200.0]);
            let moved = match random.pick(&[
                None,
                None,
                Some(Response::Slide),
                Some(Response::Bounce(0.8)),
            ]) {
                Some(response) => world.move_body(walker.body, by, response),
                None => {
                    world.move_character(walker.body, &mut walker.character, by, Response::Slide)
                }
            };
            let Moved { position: at, crushed, .. } = moved.unwrap();
            let is_solid = |target: hitgrid::Target| match target.body() {
                Some(body) => world.body(body).unwrap().solid_sides() == Sides::ALL,
                None => target.tile().is_some_and(|tile| tile.kind != '-'),
            };
            let is_free =
                world.fits(&shape, at, ALL.ignore(walker.body).predicate(&is_solid)).unwrap();
            let is_in_room = [at.x, at.y].iter().all(|value| (0.0..ROOM).contains(value));
            ensure!(is_free && is_in_room && !crushed, "{shape:?} at {at:?} by {by:?}");
        }
        Ok(())
    });
}

#[test]
fn a_character_that_has_come_to_rest_is_on_the_ground_and_stays_there() {
    for_each_seed(seeds(200), |random| {
        let (mut world, width) = (room(random, true), random.pick(&[2.0, 4.0, 8.0, 5.3]));
        let shape = mover(random, width, 8.0);
        let Some(from) = free_place(random, &world, &shape) else { return Ok(()) };
        let character = Character::new(UP)
            .max_slope_degrees(random.pick(&[30.0, 50.0, 50.0, 70.0]))
            .step_height(random.pick(&[0.0, 0.0, 3.0]));
        let (mut walker, run) = (
            Walker::new(&mut world, &shape, from, &character),
            random.pick(&[0.0, 0.0, 0.9, -2.0]),
        );
        let step = |_| (walker.step(&mut world, run).position, walker.character.on_ground());
        let frames: Vec<_> = (0..150).map(step).collect();
        let (last, watched) = (frames[149].0, &frames[130..]);
        let stays = watched.iter().all(|frame| (frame.0 - last).length() < 1.0);
        ensure!(
            !stays || watched[5..15].iter().all(|frame| frame.1),
            "{shape:?} {character:?} run {run}: {:?}",
            &watched[5..11]
        );
        Ok(())
    });
}
