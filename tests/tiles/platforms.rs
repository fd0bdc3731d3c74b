//! Riding bodies that move.

use hitgrid::{
    Body, BodyHandle, Character, Layers, Moved, Response, Rotation, Shape, Side, Sides, Vec2, World,
};

use crate::support::{Turn, assert_near, each_shape, level, v};

/// A platform whose top is at y = 0, and a rider 8 tall, written with y down.
struct Ride {
    world: World,
    platform: BodyHandle,
    rider: BodyHandle,
    character: Character,
    turn: Turn,
}

impl Ride {
    fn all() -> impl Iterator<Item = (Self, bool)> {
        let kinds = |turn| [true, false].map(|is_one_way| (turn, is_one_way));
        Turn::all().flat_map(kinds).flat_map(|(turn, is_one_way)| {
            each_shape(6.0, 8.0).map(|shape| (Self::new(turn, is_one_way, &shape), is_one_way))
        })
    }

    fn new(turn: Turn, is_one_way: bool, shape: &Shape) -> Self {
        let (mut world, up) = (World::new(), turn.point([0.0, -1.0]));
        let sides = if is_one_way { Side::facing(up).into() } else { Sides::ALL };
        let deck = turn.shape(&Shape::aabb(hitgrid::Aabb::new([-30.0, 0.0], [30.0, 3.3])));
        let platform = world.insert(Body::new(deck).solid_sides(sides)).unwrap();
        let rider = world.insert(Body::new(turn.shape(shape)).at(up * 5.0)).unwrap();
        let mut ride = Self { world, platform, rider, character: Character::new(up), turn };
        ride.step(Vec2::ZERO, [0.0, 3.0]);
        ride
    }

    fn step(&mut self, platform_at: Vec2, by: [f32; 2]) -> Moved {
        self.world.set_position(self.platform, self.turn.point(platform_at)).unwrap();
        let by = self.turn.point(by);
        self.world.move_character(self.rider, &mut self.character, by, Response::Slide).unwrap()
    }

    fn position(&self) -> Vec2 {
        self.turn.back(self.world.body(self.rider).unwrap().position())
    }

    fn add_tiles(&mut self, origin: [f32; 2], rows: &[&str]) {
        let mut layer = level(16.0, rows);
        layer.set_origin(origin).unwrap();
        self.world.insert_tile_layer(self.turn.layer(&layer), Layers::DEFAULT);
    }
}

#[test]
fn a_rider_keeps_its_place_on_a_platform_that_goes_every_way() {
    for (mut ride, _) in Ride::all() {
        let seat = ride.position();
        for frame in 1..200 {
            let angle = frame as f32 * 0.21;
            let (at, walked) =
                (v(angle.sin() * 70.0, angle.cos() * 90.0 - 90.0), frame as f32 * 0.1);
            let moved = ride.step(at, [0.1, 0.3]);
            assert_eq!(
                ride.character.ground().and_then(|ground| ground.body()),
                Some(ride.platform)
            );
            assert!(!moved.crushed);
            assert_near(ride.position() - at, seat + v(walked, 0.0), 0.01);
        }
    }
}

#[test]
fn a_rising_platform_catches_a_falling_rider() {
    for (mut ride, _) in Ride::all() {
        let seat = ride.position();
        ride.step(Vec2::ZERO, [0.0, -2.0]);
        assert!(!ride.character.on_ground());
        ride.step(v(0.0, -15.0), [0.0, 0.5]);
        assert!(ride.character.on_ground());
        assert_near(ride.position(), seat + v(0.0, -15.0), 1e-4);
    }
}

#[test]
fn a_wall_scrapes_a_rider_off_and_a_ceiling_crushes_it() {
    for (mut ride, _) in Ride::all() {
        ride.add_tiles([10.0, -17.0], &["#"]);
        (1..=20).for_each(|frame| drop(ride.step(v(frame as f32, 0.0), [0.0, 1.0])));
        assert_eq!((ride.position().x, ride.character.on_ground()), (7.0, true));
    }
    for (mut ride, is_one_way) in Ride::all() {
        ride.add_tiles([-48.0, -28.0], &["######"]);
        let crushed = (1..=7).any(|frame| ride.step(v(0.0, -(frame as f32)), [0.0, 1.0]).crushed);
        assert_eq!(crushed, !is_one_way);
    }
}

#[test]
fn a_rider_drops_through_a_one_way_platform_only() {
    for (mut ride, is_one_way) in Ride::all() {
        ride.character.drop_through();
        (1..=20).for_each(|frame| drop(ride.step(v(frame as f32, 0.0), [0.0, 0.9])));
        assert_eq!(ride.character.on_ground(), !is_one_way);
    }
}

#[test]
fn a_turning_platform_takes_its_rider_round() {
    let mut ride = Ride::new(Turn::all().next().unwrap(), false, &Shape::circle(3.0));
    ride.step(Vec2::ZERO, [20.0, 1.0]);
    for degrees in 1..=30 {
        ride.world.set_rotation(ride.platform, Rotation::from_degrees(degrees as f32)).unwrap();
        ride.step(Vec2::ZERO, [0.0, 0.3]);
        assert!(ride.character.on_ground());
    }
    // The ball does not turn with the platform, so it rolls a little.
    assert_near(ride.position(), Rotation::from_degrees(30.0).apply([20.0, -3.0]), 2.0);
}

#[test]
fn a_rising_platform_lifts_a_rider_off_a_ledge_of_tiles() {
    for (mut ride, _) in Ride::all() {
        let seat = ride.position();
        ride.add_tiles([-15.0, 0.0], &["#"]);
        for frame in 0..30 {
            ride.step(v(0.0, 10.0 - frame as f32 * 0.7), [0.0, 0.3]);
            assert!(ride.character.on_ground());
        }
        assert_near(ride.position(), seat + v(0.0, 10.0 - 29.0 * 0.7), 0.01);
    }
}

#[test]
fn a_rising_platform_lifts_a_rider_off_another_body() {
    for (is_ledge_one_way, ledge_pace) in
        [(false, 0.0), (true, 0.0), (false, 0.4), (true, 0.4), (false, -0.3), (true, -0.3)]
    {
        for (mut ride, is_one_way) in Ride::all() {
            let (seat, turn) = (ride.position(), ride.turn);
            let top = Side::facing(turn.point([0.0, -1.0]));
            let sides = if is_ledge_one_way { top.into() } else { Sides::ALL };
            let ledge = turn.shape(&Shape::aabb(hitgrid::Aabb::new([-9.0, 0.0], [9.0, 2.0])));
            let ledge = ride.world.insert(Body::new(ledge).solid_sides(sides)).unwrap();
            for frame in 0..40 {
                let (ledge_y, platform_y) = (frame as f32 * ledge_pace, 10.0 - frame as f32 * 0.7);
                ride.world.set_position(ledge, turn.point([0.0, ledge_y])).unwrap();
                ride.step(v(0.0, platform_y), [0.0, 0.3]);
                let case = (is_one_way, is_ledge_one_way, ledge_pace, frame);
                let off = ride.position() - seat - v(0.0, ledge_y.min(platform_y));
                assert!(ride.character.on_ground() && off.length() < 0.01, "{case:?}: {off:?}");
            }
        }
    }
}
