//! A ride ends by itself, with no call to `Character::reset`.

use hitgrid::{Body, BodyHandle, Character, Response, Shape, Vec2, World};

use crate::levels::UP;
use crate::support::v;

/// An 8 by 12 character that stands on a platform at x = 500.
struct Ride {
    world: World,
    platform: BodyHandle,
    rider: BodyHandle,
    character: Character,
}

impl Ride {
    fn new(fixed: bool) -> Self {
        let mut world = World::new();
        let platform =
            world.insert(Body::new(Shape::rectangle([40.0, 4.0])).at([500.0, 2.0])).unwrap();
        world.set_fixed(platform, fixed).unwrap();
        let rider =
            world.insert(Body::new(Shape::rectangle([8.0, 12.0])).at([500.0, -6.0])).unwrap();
        let mut ride = Self { world, platform, rider, character: Character::new(UP) };
        ride.step();
        assert!(ride.character.on_ground());
        ride
    }

    fn step(&mut self) -> Vec2 {
        let moved =
            self.world.move_character(self.rider, &mut self.character, [0.0, 1.0], Response::Slide);
        moved.unwrap().position
    }

    fn shift_platform(&mut self, x: f32) {
        let to = self.world.body(self.platform).unwrap().position() + v(x, 0.0);
        self.world.set_position(self.platform, to).unwrap();
    }
}

#[test]
fn a_platform_that_jumps_or_stops_blocking_leaves_its_rider_behind() {
    let endings: [fn(&mut World, BodyHandle); 5] = [
        |world, platform| world.teleport(platform, [0.0, 2.0]).unwrap(),
        |world, platform| world.teleport_many(&[platform], &[0.0], &[2.0]).unwrap(),
        |world, platform| {
            world.body_mut(platform).unwrap().set_enabled(false);
            world.set_position(platform, [0.0, 2.0]).unwrap();
            world.body_mut(platform).unwrap().set_enabled(true);
        },
        |world, platform| _ = world.body_mut(platform).unwrap().set_sensor(true),
        |world, platform| _ = world.body_mut(platform).unwrap().set_mask(0),
    ];
    for (case, end) in endings.into_iter().enumerate() {
        for (fixed, updates) in [(false, false), (false, true), (true, false)] {
            let mut ride = Ride::new(fixed);
            end(&mut ride.world, ride.platform);
            ride.shift_platform(3.0);
            if updates {
                ride.world.update().unwrap();
            }
            assert_eq!(ride.step(), v(500.0, -5.0), "{case}");
        }
    }
}

#[test]
fn a_short_teleport_carries_nothing_and_the_ride_then_goes_on() {
    let mut ride = Ride::new(false);
    ride.world.teleport(ride.platform, [505.0, 2.0]).unwrap();
    assert_eq!((ride.step(), ride.character.ground_velocity()), (v(500.0, -6.0), Vec2::ZERO));
    ride.shift_platform(2.0);
    ride.world.set_fixed(ride.platform, true).unwrap();
    assert_eq!((ride.step(), ride.character.ground_velocity()), (v(502.0, -6.0), v(2.0, 0.0)));
}

#[test]
fn a_rider_that_is_put_elsewhere_is_not_carried() {
    for put in [World::teleport, World::set_position] {
        let mut ride = Ride::new(false);
        put(&mut ride.world, ride.rider, v(0.0, -6.0)).unwrap();
        ride.shift_platform(30.0);
        assert_eq!(ride.step(), v(0.0, -5.0));
    }
    let mut ride = Ride::new(false);
    ride.shift_platform(3.0);
    ride.world.teleport(ride.rider, [510.0, -6.0]).unwrap();
    assert_eq!(ride.step(), v(510.0, -6.0));
}

#[test]
fn a_rider_that_previews_its_steps_and_is_teleported_to_them_still_rides() {
    let mut ride = Ride::new(false);
    for frame in 1..5 {
        ride.shift_platform(2.0);
        let Ride { world, rider, character, .. } = &mut ride;
        let moved =
            world.preview_character(*rider, character, [0.0, 1.0], Response::Slide).unwrap();
        world.teleport(*rider, moved.position).unwrap();
        assert_eq!(moved.position, v(500.0 + 2.0 * frame as f32, -6.0));
    }
}
