//! Walking on tiles. Each scene is written with y down, and run for every choice of up.

use hitgrid::{
    Body, Character, Moved, Mover, PixelMask, Pose, QueryFilter, Response, Rotation, Shape,
    TileFilter, TileKind, TileLayer, Vec2, World,
};

use crate::support::{Turn, assert_near, each_shape, level, ramp, v};

const GRAVITY: f32 = 0.3;

struct Walker {
    layer: TileLayer,
    shape: Shape,
    character: Character,
    turn: Turn,
    position: Vec2,
    fall: f32,
}

impl Walker {
    /// One of each shape for each way up, each dropped onto the ground below a point.
    fn all(layer: &TileLayer, from: [f32; 2], set: fn(Character) -> Character) -> Vec<Self> {
        let for_turn = |turn: Turn| {
            each_shape(8.0, 12.0).map(|shape| {
                let (character, layer) =
                    (set(Character::new(turn.point([0.0, -1.0]))), turn.layer(layer));
                let shape = turn.shape(&shape);
                let mut walker =
                    Self { layer, shape, character, turn, position: from.into(), fall: 0.0 };
                (0..60).for_each(|_| drop(walker.step(0.0)));
                assert!(walker.character.on_ground(), "{walker}");
                walker
            })
        };
        Turn::all().flat_map(for_turn).collect()
    }

    fn step(&mut self, run: f32) -> Moved {
        self.step_by(v(run, self.fall + GRAVITY))
    }

    fn step_by(&mut self, by: Vec2) -> Moved {
        let (from, by) = (self.turn.point(self.position), self.turn.point(by));
        let moved =
            self.layer.move_character(&self.shape, from, &mut self.character, by, Mover::default());
        let moved = moved.unwrap();
        (self.position, self.fall) =
            (self.turn.back(moved.position), self.turn.back(moved.velocity).y);
        moved
    }

    /// Walks to an x at a steady pace, never off the ground or against a wall.
    fn cross(&mut self, pace: f32, to: f32) {
        while (to - self.position.x) * pace > 0.0 {
            let before = self.position;
            self.step(pace);
            assert!(self.character.on_ground() && !self.character.on_wall(), "{self}, pace {pace}");
            assert!((self.position.x - before.x - pace).abs() < 1e-3, "{self}, pace {pace}");
            let sunk = self.turn.point(self.position + v(0.0, 0.01));
            assert!(self.layer.overlaps(&self.shape, sunk, TileFilter::SOLID).unwrap(), "{self}");
        }
    }

    fn press(&mut self, pace: f32, steps: usize) {
        (0..steps).for_each(|_| drop(self.step(pace)));
    }
}

impl std::fmt::Display for Walker {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?} {:?} at {:?}", self.turn, self.shape, self.position)
    }
}

/// Solid below a height that is given for the middle of each column.
fn terrain(height: impl Fn(f32) -> f32) -> TileKind {
    let is_solid = |x, y| 16.0 - (y as f32 + 0.5) <= height(x as f32 + 0.5);
    TileKind::mask(PixelMask::from_fn(16, 16, is_solid).unwrap())
}

/// Hills of 45 and of 27 degrees, made by a function of the heights at a cell's two sides.
fn hills(slope: impl Fn(f32, f32) -> TileKind) -> TileLayer {
    let rows = ["...../\\.....cd#DC....", "..../##\\/\\ab#####BA..", "#####################"];
    let rising =
        [('/', 0.0, 1.0), ('a', 0.0, 0.5), ('b', 0.5, 1.0), ('c', 0.0, 0.5), ('d', 0.5, 1.0)];
    let legend = rising.into_iter().flat_map(|(symbol, left, right)| {
        let mirrored = if symbol == '/' { '\\' } else { symbol.to_ascii_uppercase() };
        [(symbol, slope(left, right)), (mirrored, slope(left, right).flipped_horizontally())]
    });
    TileLayer::from_rows([16.0, 16.0], &rows, legend).unwrap()
}

fn both_hills() -> [TileLayer; 2] {
    let masked = |left: f32, right: f32| terrain(|x| left * 16.0 + (right - left) * x);
    [hills(|left, right| ramp(16.0, left, right)), hills(masked)]
}

#[test]
fn it_walks_over_shaped_and_masked_hills_at_a_steady_pace_without_hopping() {
    for layer in both_hills() {
        for mut walker in Walker::all(&layer, [16.0, 20.0], |character| character) {
            let start = walker.position;
            for pace in [1.0, 0.37, 5.3] {
                walker.cross(pace, 320.0);
                walker.cross(-pace, 16.0);
            }
            assert_eq!(walker.position.y, start.y);
        }
    }
}

#[test]
fn it_walks_over_a_masked_curve() {
    let wave = |cell: f32| terrain(move |x| 7.0 - 7.0 * ((cell * 16.0 + x) * 0.130_9).cos());
    let legend = [('a', wave(0.0)), ('b', wave(1.0)), ('c', wave(2.0))];
    let layer = TileLayer::from_rows([16.0, 16.0], &[".abcabc.", "########"], legend).unwrap();
    for mut walker in Walker::all(&layer, [8.0, 0.0], |character| character) {
        walker.cross(0.9, 120.0);
        walker.cross(-2.0, 8.0);
    }
}

#[test]
fn it_stands_on_a_slope_without_creeping() {
    for (layer, x) in both_hills().iter().flat_map(|layer| [(layer, 73.3), (layer, 200.1)]) {
        for mut walker in Walker::all(layer, [x, -20.0], |character| character) {
            let start = walker.position;
            for fall in [5.0, 0.0, 0.001].repeat(10) {
                walker.step_by(v(0.0, fall));
                assert!(walker.character.on_ground() && walker.position == start, "{walker}");
            }
        }
    }
}

#[test]
fn a_slope_past_the_steepest_is_a_wall_that_it_slides_down() {
    for layer in both_hills() {
        for mut walker in
            Walker::all(&layer, [40.0, 20.0], |character| character.max_slope_degrees(30.0))
        {
            let floor = walker.position.y;
            walker.press(1.0, 50);
            for _ in 0..10 {
                walker.step(1.0);
                assert!(walker.character.on_ground() && walker.character.on_wall(), "{walker}");
                assert!(walker.position.y >= floor - 5.0, "{walker}");
            }
            walker.position = v(82.0, -10.0);
            walker.press(0.0, 150);
            assert!(walker.character.on_ground() && walker.position.y >= floor - 5.0, "{walker}");
        }
    }
    let layer = &both_hills()[0];
    for mut walker in
        Walker::all(layer, [40.0, 20.0], |character| character.max_slope_degrees(45.0))
    {
        walker.cross(1.0, 120.0);
    }
}

#[test]
fn it_takes_steps_up_to_its_step_height_and_no_taller() {
    let block = |height: f32| ramp(16.0, height / 16.0, height / 16.0);
    let legend = [('1', block(3.0)), ('2', block(6.0)), ('3', block(9.5))];
    let layer = TileLayer::from_rows([16.0, 16.0], &["..123", "#####"], legend).unwrap();
    for pace in [0.2, 1.0, 7.0] {
        for mut walker in Walker::all(&layer, [8.0, 0.0], |character| character.step_height(3.0)) {
            let floor = walker.position.y;
            walker.cross(pace, 52.0);
            walker.press(pace, 100);
            assert!(walker.character.on_wall() && walker.position.y == floor - 6.0, "{walker}");
            walker.cross(-pace, 12.0);
        }
    }
    for mut walker in Walker::all(&layer, [8.0, 0.0], |character| character.step_height(1.0)) {
        walker.press(1.0, 60);
        assert!(walker.position.x < 30.0, "{walker}");
    }
}

#[test]
fn its_flags_hold_steady_and_its_velocity_follows_them() {
    let layer = level(16.0, &["####", "...#", "...#", "####"]);
    for mut walker in Walker::all(&layer, [30.0, 30.0], |character| character) {
        let flags = |walker: &Walker| {
            let character = &walker.character;
            (character.on_ground(), character.on_wall(), character.on_ceiling())
        };
        let moved = walker.step(30.0);
        assert_eq!((moved.velocity, moved.blocked_x, moved.blocked_y), (Vec2::ZERO, true, true));
        assert_eq!(walker.character.wall_normal(), Some(walker.turn.point([-1.0, 0.0])));
        let script = [
            ([0.0, 0.0], (true, true, false)),
            ([0.0, -2.0], (false, true, false)),
            ([-1.0, -40.0], (false, false, true)),
            ([-1.0, 0.0], (false, false, true)),
            ([0.0, 1.0], (false, false, false)),
            ([-3.0, 99.0], (true, false, false)),
        ];
        for (by, expected) in script {
            walker.step_by(by.into());
            assert_eq!(flags(&walker), expected, "{walker} after {by:?}");
        }
        assert_eq!((walker.position.x, walker.fall), (39.0, 0.0));
    }
}

#[test]
fn it_falls_off_a_ledge_and_jumps_along_a_hill_without_losing_pace() {
    for mut walker in Walker::all(&level(16.0, &["", "#"]), [8.0, 0.0], |character| character) {
        walker.press(1.0, 30);
        assert!(!walker.character.on_ground() && walker.fall > 3.0, "{walker}");
    }
    for layer in both_hills() {
        for mut walker in Walker::all(&layer, [16.0, 20.0], |character| character) {
            for frame in 1..=150 {
                walker.fall = if walker.character.on_ground() { -1.5 } else { walker.fall };
                walker.step(2.0);
                assert!((walker.position.x - 16.0 - 2.0 * frame as f32).abs() < 0.01, "{walker}");
            }
        }
    }
}

#[test]
fn it_jumps_up_through_one_way_tiles_and_drops_through_one_row_at_a_time() {
    let layer = level(16.0, &["", "----", "", "----", "", "####"]);
    for mut walker in Walker::all(&layer, [16.0, 70.0], |character| character) {
        let floor = walker.position.y;
        walker.fall = -7.0;
        walker.press(0.0, 60);
        assert_eq!(walker.position.y, floor - 64.0, "{walker}");
        walker.cross(0.7, 40.0);
        for height in [32.0, 0.0, 0.0] {
            walker.character.drop_through();
            walker.press(-0.2, 40);
            assert!(
                walker.character.on_ground() && walker.position.y == floor - height,
                "{walker}"
            );
        }
    }
}

#[test]
fn it_walks_on_one_way_slopes() {
    let one_way = |kind: TileKind| kind.solid_sides(hitgrid::Side::MinY);
    let legend = [('/', one_way(ramp(16.0, 0.0, 1.0))), ('-', one_way(TileKind::full()))];
    let layer = TileLayer::from_rows([16.0, 16.0], &[".../--", "../", "--"], legend).unwrap();
    for mut walker in Walker::all(&layer, [8.0, 20.0], |character| character) {
        walker.cross(0.37, 90.0);
        walker.cross(-1.1, 8.0);
    }
}

#[test]
fn up_can_be_any_direction() {
    for degrees in [17.0, 133.0, 250.5] {
        let (turn, mut world) = (Rotation::from_degrees(degrees), World::new());
        let ground =
            [[-99.0, 0.0], [20.0, 0.0], [40.0, -10.0], [99.0, -10.0], [99.0, 9.0], [-99.0, 9.0]];
        world.insert(Body::new(Shape::polygon(ground).unwrap()).rotated(turn).fixed()).unwrap();
        for shape in each_shape(8.0, 8.0) {
            let body = Body::new(shape.clone()).at(turn.apply([0.0, -5.0])).rotated(turn);
            let (body, mut character) =
                (world.insert(body).unwrap(), Character::new(turn.apply([0.0, -1.0])));
            let mut step = |by: [f32; 2]| {
                let moved =
                    world.move_character(body, &mut character, turn.apply(by), Response::Slide);
                assert!(character.on_ground() && !character.on_wall(), "{degrees} {shape:?}");
                moved.unwrap().position
            };
            let rest = step([0.0, 2.0]);
            assert!((0..50).all(|_| step([0.0, 2.0]) == rest));
            let end = (0..60).map(|_| step([1.0, 0.3])).last().unwrap();
            assert_near(end, turn.apply([60.0, -14.0]), 1e-3);
            assert!(
                world.fits(&shape, Pose::new(end, turn), QueryFilter::new().ignore(body)).unwrap()
            );
            world.remove(body).unwrap();
        }
    }
}

#[test]
fn bad_settings_are_refused() {
    let up = || Character::new([0.0, 1.0]);
    let table = [
        (Character::new([0.0, 0.0]), "up"),
        (up().max_slope_degrees(90.0), "max_slope_degrees"),
        (up().step_height(-1.0), "step_height"),
    ];
    for (mut character, name) in table {
        let (layer, shape) = (level(1.0, &[]), Shape::point());
        let result =
            layer.move_character(&shape, [0.0; 2], &mut character, [0.0; 2], Response::Slide);
        assert!(result.unwrap_err().to_string().contains(name));
    }
}

#[test]
fn wedged_between_steep_slopes_it_is_on_ground_and_can_jump() {
    let layer = level(16.0, &["\\/", "##"]);
    for mut walker in
        Walker::all(&layer, [12.0, -9.0], |character| character.max_slope_degrees(20.0))
    {
        for _ in 0..10 {
            walker.step(0.0);
            assert!(walker.character.on_ground() && walker.fall == 0.0, "{walker}");
        }
        assert_near(v(walker.position.x, 0.0), [16.0, 0.0], 1e-3);
    }
}

#[test]
fn it_walks_over_a_body_that_is_a_mask_far_from_the_origin() {
    let mound = PixelMask::from_fn(200, 40, |x, y| y >= 10 + x.abs_diff(100).min(50) / 2).unwrap();
    let (mut world, middle) = (World::new(), v(100_000.3, -7000.7));
    world.insert(Body::new(Shape::mask(mound)).at(middle).fixed()).unwrap();
    for shape in each_shape(8.0, 12.0) {
        let body = world.insert(Body::new(shape).at(middle - v(80.0, 0.0))).unwrap();
        let mut character = Character::new([0.0, -1.0]);
        let start =
            world.move_character(body, &mut character, [0.0, 30.0], Response::Slide).unwrap();
        for _ in 0..128 {
            world.move_character(body, &mut character, [1.25, 0.3], Response::Slide).unwrap();
            assert!(character.on_ground() && !character.on_wall());
        }
        assert_near(world.body(body).unwrap().position(), start.position + v(160.0, 0.0), 0.2);
        world.remove(body).unwrap();
    }
}

#[test]
fn a_slope_that_rises_to_a_ceiling_stops_it_and_says_so() {
    let attic = level(16.0, &["####", "../#", "####"]);
    for (turn, shape) in Turn::all().flat_map(|turn| each_shape(6.0, 9.3).map(|s| (turn, s))) {
        let (layer, shape) = (turn.layer(&attic), turn.shape(&shape));
        let mut character = Character::new(turn.point([0.0, -1.0]));
        let (mut position, by) = (turn.point([8.0, 27.0]), turn.point([1.3, GRAVITY]));
        for frame in 0..60 {
            let moved = layer.move_character(&shape, position, &mut character, by, Response::Slide);
            let moved = moved.unwrap();
            if frame > 40 {
                assert_near(moved.position, position, 1e-4);
                assert!(character.on_ground() && character.on_ceiling(), "{turn:?} {shape:?}");
                assert!(moved.blocked_x && moved.blocked_y && moved.velocity == Vec2::ZERO);
            }
            position = moved.position;
        }
    }
}
