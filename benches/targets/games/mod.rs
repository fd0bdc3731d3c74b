//! The jobs of a game other than the horde, each against what its author would write instead.

mod resting;
mod resting_grid;
mod tile_rays;

use hitgrid::{Body, BodyHandle, QueryFilter, Response, Shape, Vec2, World};

pub use self::resting::{moving_share, resting};
pub use self::tile_rays::tile_rays;
use crate::Options;
use crate::figures::grouped;
use crate::race::{Race, timed};
use crate::random::Random;
use crate::results::Results;
use crate::results::Target::Within;

const VALID: &str = "the scene is valid";

fn point_in(side: f32, random: &mut Random) -> Vec2 {
    Vec2::new(random.unit(), random.unit()) * side
}

fn direction(random: &mut Random) -> Vec2 {
    hitgrid::Rotation::from_degrees(random.unit() * 360.0).apply(Vec2::X)
}

fn columns(points: impl Iterator<Item = Vec2>) -> (Vec<f32>, Vec<f32>) {
    points.map(<(f32, f32)>::from).unzip()
}

/// Bullets that would cross most of the world in one step, among bodies that all move a little.
pub fn long_bullets(options: &Options, results: &mut Results) {
    const FLIGHT: f32 = 2000.0;
    const TARGETS: u32 = 1;
    let (targets, bullets, mut random) = (options.size(20_000), options.size(3000), Random(1));
    let side = (targets as f32).sqrt() * 28.0;
    let target = |_| Body::new(Shape::circle(5.0)).at(point_in(side, &mut random)).layers(TARGETS);
    let mut cast = World::new();
    let crowd = cast.insert_many(&Vec::from_iter((0..targets).map(target))).expect(VALID);
    let (mut swept, shape) = (cast.clone(), Shape::circle(1.0));
    let bullet = Body::new(shape.clone()).layers(2).mask(TARGETS).stops_at_solids();
    let handles = swept.insert_many(&vec![bullet; bullets]).expect(VALID);

    struct Frame {
        random: Random,
        side: f32,
        targets: (Vec<f32>, Vec<f32>),
        shots: Vec<[Vec2; 2]>,
    }
    let step = |Frame { random, side, targets: (xs, ys), shots }: &mut Frame| {
        xs.iter_mut().chain(ys).for_each(|along| *along += random.between(-1.0, 1.0));
        shots.fill_with(|| [point_in(*side, random), direction(random) * FLIGHT]);
    };
    let places = (cast.positions().0.to_vec(), cast.positions().1.to_vec());
    let mut frame = Frame { random, side, targets: places, shots: vec![[Vec2::ZERO; 2]; bullets] };
    step(&mut frame);
    let times = Race::new(frame, step)
        // A sweep follows the targets' motion, and a cast takes them where they end.
        .unlike()
        .with_own_clock("update", |frame| {
            let starts = columns(frame.shots.iter().map(|&[from, _]| from));
            let ends = columns(frame.shots.iter().map(|&[from, by]| from + by));
            timed(|| {
                swept.set_positions_of(&crowd, &frame.targets.0, &frame.targets.1).expect(VALID);
                swept.teleport_many(&handles, &starts.0, &starts.1).expect(VALID);
                swept.set_positions_of(&handles, &ends.0, &ends.1).expect(VALID);
                swept.update().expect(VALID);
                swept.impacts().len()
            })
        })
        .with("`cast_shape` for each", |frame| {
            cast.set_positions(&frame.targets.0, &frame.targets.1).expect(VALID);
            let hits = |&&[from, by]: &&[Vec2; 2]| {
                cast.cast_shape(&shape, from, by, QueryFilter::new()).expect(VALID).is_some()
            };
            frame.shots.iter().filter(hits).count()
        })
        .run();
    let case = format!("{} among {} bodies", grouped(bullets), grouped(targets));
    results.compare("Bullets that fly 2,000 and stop", &case, times[0], times[1], Within(3.0, 1.0));
}

/// A long platform goes to and fro under a row of boxes.
pub fn riders(options: &Options, results: &mut Results) {
    const PITCH: f32 = 12.0;
    let (count, mut carried) = (options.size(2000), World::new());
    let rider = |at: usize| Body::new(Shape::rectangle([8.0, 8.0])).at([at as f32 * PITCH, -4.0]);
    let riders: Vec<BodyHandle> =
        carried.insert_many(&Vec::from_iter((0..count).map(rider))).expect(VALID);
    let deck = hitgrid::Aabb::new([-PITCH, 0.0], [count as f32 * PITCH, 8.0]);
    let platform = carried.insert(Body::new(Shape::aabb(deck))).expect(VALID);
    let mut moved = carried.clone();
    let times = Race::new(Vec2::X * 2.0, |by| *by = -*by)
        .with("`move_platform`", |&by| {
            carried.move_platform(platform, by, -Vec2::Y).expect(VALID).carried().len()
        })
        .with("`move_body` for each", |&by| {
            let at = moved.body(platform).expect(VALID).position();
            moved.set_position(platform, at + by).expect(VALID);
            let arrives = |&&rider: &&BodyHandle| {
                !moved.move_body(rider, by, Response::Slide).expect(VALID).blocked_x
            };
            riders.iter().filter(arrives).count()
        })
        .run();
    let case = format!("{} riders", grouped(count));
    results.compare("A moving platform", &case, times[0], times[1], Within(5.0, 2.0));
}
