//! Plays the game, and measures how crowds flow through doors, cross, and come to rest.

use hitgrid::{Body, Shape, Vec2, World};

use crate::arcade::{Result, expect, mark_frame};
use crate::random::Random;
use crate::rules::{
    Army, Field, SIZE, SPEED, UNITS_IN_ARMY, stride_by, stride_toward, wall_with_gate,
};

const RADIUS: f32 = 5.0;

pub fn run() -> Result {
    [swap_sides, pass_a_wide_door, pass_random_doors, cross, come_to_rest]
        .iter()
        .try_for_each(|check| check())
}

/// Moves every unfixed body by what `stride` makes of its row and its position.
fn walk(world: &mut World, mut stride: impl FnMut(usize, Vec2) -> Vec2) -> Result {
    let (crowd, (xs, ys)) = (world.handles().to_vec(), world.positions());
    let strides = (0..crowd.len()).map(|row| stride(row, Vec2::new(xs[row], ys[row])));
    let (dxs, dys): (Vec<f32>, Vec<f32>) = strides.map(<(f32, f32)>::from).unzip();
    Ok(world.move_crowd(&crowd, &dxs, &dys)?)
}

/// The place of a body in a square of them around the origin.
fn in_square(at: usize, count: usize, spacing: f32) -> Vec2 {
    let side = (count - 1).isqrt() + 1;
    let place = |line: usize| (line as f32 - (side - 1) as f32 / 2.0) * spacing;
    Vec2::new(place(at / side), place(at % side))
}

fn swap_sides() -> Result {
    let mut field = Field::new()?;
    field.send(Army::Blue, Vec2::new(SIZE.x, SIZE.y / 2.0));
    field.send(Army::Red, Vec2::new(0.0, SIZE.y / 2.0));
    let all = 2 * UNITS_IN_ARMY;
    let (mut steps, mut arrived) = (0, 0);
    while arrived < all && steps < 20_000 {
        field.step()?;
        mark_frame();
        (steps, arrived) = (steps + 1, field.arrived(Army::Blue) + field.arrived(Army::Red));
    }
    expect(
        &format!("two armies pass the gate head-on: {arrived} form up in {steps} steps"),
        arrived == all,
    )
}

/// How many of some units get through a door within some calls.
fn pass_door(width: f32, units: Vec<Body>, calls: usize) -> Result<usize> {
    const SPACING: f32 = 21.0;
    let (count, mut world, mut random) = (units.len(), World::new(), Random(2));
    let corner = in_square(count - 1, count, SPACING).x + 3.0 * SPACING;
    for (at, unit) in units.into_iter().enumerate() {
        let jitter = Vec2::new(random.share() - corner, random.share());
        world.insert(unit.at(in_square(at, count, SPACING) + jitter))?;
    }
    world.insert_many(&wall_with_gate(Vec2::ZERO, width))?;
    for _ in 0..calls {
        walk(&mut world, |_, at| stride_by(Vec2::ZERO, at, Vec2::new(1e4, at.y)))?;
        world.retain(|body| body.position().x < 64.0);
    }
    Ok(count - world.handles().len())
}

fn pass_a_wide_door() -> Result {
    [(0, "equal"), (1, "mixed")].into_iter().try_for_each(|(rank, name)| {
        let mut random = Random(1);
        let radii = std::iter::repeat_with(|| 4.0 + 6.0 * random.share()).take(5000);
        let units =
            radii.map(|radius| Body::new(Shape::circle(radius)).priority(rank * radius as i32));
        let passed = pass_door(64.0, units.collect(), 3000)?;
        expect(
            &format!("a door 64 wide passes {passed} of 5,000 units of {name} priority"),
            passed >= 1800,
        )
    })
}

fn pass_random_doors() -> Result {
    const DOORS: usize = 192;
    const UNITS: usize = 40;
    let mut jams = Vec::new();
    for seed in 0..DOORS {
        let mut random = Random(seed as u64);
        let width = [32.0, 20.5, 20.5 + 28.0 * random.share()][seed % 3];
        let unit = |_| {
            let radius = [[4.0, 6.0, 10.0][random.below(3)], 3.0 + 7.0 * random.share()][seed % 2];
            let priority = [radius as i32, 0, -radius as i32, random.below(3) as i32][seed / 6 % 4];
            let is_box = seed >= DOORS / 2 && random.below(3) == 0;
            let shape =
                if is_box { Shape::rectangle([1.6 * radius; 2]) } else { Shape::circle(radius) };
            Body::new(shape).priority(priority)
        };
        if pass_door(width, (0..UNITS).map(unit).collect(), 5000)? < UNITS {
            jams.push(seed);
        }
    }
    expect(&format!("of {DOORS} random doors and crowds, these jam: {jams:?}"), jams.is_empty())
}

fn cross() -> Result {
    const GROUP: usize = 100;
    const DISTANCE: f32 = 300.0;
    [11.0, 12.0, 16.0].into_iter().try_for_each(|spacing| {
        let place = |row: usize, way: f32| {
            let side = if row < GROUP { -way } else { way };
            in_square(row % GROUP, GROUP, spacing) + Vec2::X * (side * DISTANCE / 2.0)
        };
        let (mut world, unit) = (World::new(), Body::new(Shape::circle(RADIUS)));
        world.insert_many(&Vec::from_iter((0..2 * GROUP).map(|row| unit.clone().at(place(row, 1.0)))))?;
        let (mut has_arrived, mut depths) = ([false; 2 * GROUP], Vec::new());
        for _ in 0..(4.0 * DISTANCE / SPEED) as usize {
            walk(&mut world, |row, at| {
                has_arrived[row] |= at.distance(place(row, -1.0)) < 2.0 * RADIUS;
                stride_toward(at, place(row, -1.0))
            })?;
            world.update()?;
            depths.extend(world.contacts().map(|contact| contact.depth / RADIUS));
        }
        let arrived = has_arrived.iter().filter(|&&has| has).count();
        let overlap = depths.iter().sum::<f32>() / depths.len() as f32;
        let claim = format!("{arrived} of two groups of {GROUP} cross in time, at a mean overlap of {overlap:.2} radii");
        expect(&claim, arrived * 10 >= 2 * GROUP * 9 && overlap <= 0.25)
    })
}

fn come_to_rest() -> Result {
    const UNITS: usize = 2000;
    let (mut world, unit) = (World::new(), Body::new(Shape::circle(RADIUS)));
    world.insert_many(&Vec::from_iter(
        (0..UNITS).map(|at| unit.clone().at(in_square(at, UNITS, 13.0))),
    ))?;
    let (mut places, mut moves, mut reversed) = ([Vec2::ZERO; UNITS], [Vec2::ZERO; UNITS], 0);
    for _ in 0..600 {
        reversed = 0;
        walk(&mut world, |row, at| {
            let moved = at - std::mem::replace(&mut places[row], at);
            let last = std::mem::replace(&mut moves[row], moved);
            reversed += usize::from(moved.length() > 0.25 && moved.dot(last) < 0.0);
            stride_toward(at, Vec2::ZERO)
        })?;
    }
    let claim = format!("a packed crowd rests: {reversed} of {UNITS} reverse a move");
    expect(&claim, reversed < UNITS / 200)
}

#[test]
fn the_scripted_run_holds() -> Result {
    run()
}
