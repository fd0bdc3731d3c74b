//! Worlds in which only some bodies move.

use hitgrid::{Aabb, Body, BodyHandle, QueryFilter, Ray, Response, Shape, Vec2, World};

use super::resting_grid::{HALF, RestingGrid};
use super::{VALID, columns, direction, point_in};
use crate::Options;
use crate::figures::grouped;
use crate::race::Race;
use crate::random::Random;
use crate::results::Results;
use crate::results::Target::Within;

/// The side of the square that each box has to itself, on average.
const SPACING: f32 = 40.0;
const STRIDE: f32 = 3.0;
/// A frame has this many queries of each kind: boxes of this half size, and rays of this length.
const QUERIES: usize = 5;
const VIEW: Vec2 = Vec2::new(40.0, 40.0);
const SIGHT: f32 = 100.0;

/// The same bodies move in each frame. Half are placed, and half slide.
struct Frame {
    random: Random,
    side: f32,
    moves: Vec<(usize, Vec2)>,
    queries: [[Vec2; 2]; QUERIES],
}

impl Frame {
    fn step(&mut self) {
        let Self { random, side, moves, queries } = self;
        moves.iter_mut().for_each(|(_, by)| *by = direction(random) * STRIDE);
        queries.fill_with(|| [point_in(*side, random), direction(random) * SIGHT]);
    }

    fn play(&self, world: &mut World, handles: &[BodyHandle]) -> usize {
        let (placed, slid) = self.moves.split_at(self.moves.len() / 2);
        for &(body, by) in placed {
            let at = world.body(handles[body]).expect(VALID).position();
            world.set_position(handles[body], at + by).expect(VALID);
        }
        for &(body, by) in slid {
            world.move_body(handles[body], by, Response::Slide).expect(VALID);
        }
        world.update().expect(VALID);
        let found = self.queries.iter().map(|&[at, way]| {
            let near = world.query_box(Aabb::new(at - VIEW, at + VIEW), QueryFilter::new());
            let hit = world.cast_ray(Ray::between(at, at + way), QueryFilter::new());
            near.expect(VALID).count() + usize::from(hit.expect(VALID).is_some())
        });
        world.events().len() + found.sum::<usize>()
    }

    fn play_by_hand(&self, grid: &mut RestingGrid) -> usize {
        let (placed, slid) = self.moves.split_at(self.moves.len() / 2);
        placed.iter().for_each(|&(body, by)| grid.place(body, grid.places[body] + by));
        slid.iter().for_each(|&(body, by)| grid.slide(body, by));
        grid.update();
        let mut found = grid.events.len();
        for &[at, way] in &self.queries {
            grid.overlapping(at, VIEW, |_| found += 1);
            found += usize::from(grid.ray_hits(at, way));
        }
        found
    }
}

fn scatter(count: usize, random: &mut Random) -> (f32, Vec<Vec2>, World, Vec<BodyHandle>) {
    let (side, mut world) = ((count as f32).sqrt() * SPACING, World::new());
    let places = Vec::from_iter((0..count).map(|_| point_in(side, random)));
    let body = Body::new(Shape::rectangle([2.0 * HALF; 2])).events();
    let bodies = Vec::from_iter(places.iter().map(|&at| body.clone().at(at)));
    let handles = world.insert_many(&bodies).expect(VALID);
    (side, places, world, handles)
}

pub fn resting(options: &Options, results: &mut Results) {
    for (moving, count) in [(50, 5000), (200, 200_000)] {
        let (count, mut random) = (options.size(count), Random(1));
        let (side, places, mut world, handles) = scatter(count, &mut random);
        let mut grid = RestingGrid::new(side, places);
        let moves = Vec::from_iter((0..moving).map(|_| (random.below(count), Vec2::ZERO)));
        let mut frame = Frame { random, side, moves, queries: [[Vec2::X; 2]; QUERIES] };
        frame.step();
        let times = Race::new(frame, Frame::step)
            // The grid slides along x and then y, and leaves a box inside what it starts in.
            .unlike()
            .with("world", |frame| frame.play(&mut world, &handles))
            .with("a grid by hand", |frame| frame.play_by_hand(&mut grid))
            .run();
        let case = format!("{moving} of {} boxes move", grouped(count));
        results.compare("A world at rest", &case, times[0], times[1], Within(4.0, 2.0));
        results.program(format!("A world in which {case}"), times[0], times[1]);
    }
}

/// No share of moving bodies should take much longer than all of them do.
pub fn moving_share(options: &Options, results: &mut Results) {
    let (count, mut random) = (options.size(100_000), Random(1));
    let (_, places, world, handles) = scatter(count, &mut random);
    let mover = |moving: usize| {
        let (mut world, handles) = (world.clone(), &handles[..moving]);
        let ends = [0.0, STRIDE].map(|by| {
            let end = |(at, place): (usize, &Vec2)| *place + [Vec2::X, Vec2::Y][at % 2] * by;
            columns(places[..moving].iter().enumerate().map(end))
        });
        move |&frame: &usize| {
            let (xs, ys) = &ends[frame % 2];
            world.set_positions_of(handles, xs, ys).and_then(|()| world.update()).expect(VALID);
            world.events().len()
        }
    };
    for percent in [1, 2, 4, 8, 16, 50] {
        let times = Race::new(0, |frame| *frame += 1)
            .unlike()
            .within(std::time::Duration::from_millis(300))
            .with("some", mover(count * percent / 100))
            .with("all", mover(count))
            .run();
        let case = format!("{percent}% of {}", grouped(count));
        results.compare(
            "Some bodies move, against all",
            &case,
            times[0],
            times[1],
            Within(1.1, 1.0),
        );
    }
}
