//! A contact for each touching face of a compound.

use hitgrid::{Body, BodyContact, Rotation, Shape, Vec2, World};

use crate::long_run::Random;
use crate::{add, area, assert_near, ball, block};

fn polyline<const N: usize>(points: [[f32; 2]; N]) -> Shape {
    Shape::polyline(points).unwrap()
}

/// The contacts of a body with a compound, which are the same whichever of them asks or comes first.
fn faces(compound: &Shape, body: &Body) -> Vec<BodyContact> {
    let wall = Body::new(compound.clone());
    let contacts = |wall: Body, body: Body, wall_first: bool| {
        let mut world = World::new();
        let [first, second] =
            add(&mut world, if wall_first { [wall, body.events()] } else { [body.events(), wall] });
        world.update().unwrap();
        let contacts =
            Vec::from_iter(world.contacts_of(if wall_first { first } else { second }).unwrap());
        assert_eq!(
            (world.events().len(), world.stats().contacts),
            (contacts.len().min(1), contacts.len())
        );
        contacts
    };
    let found = contacts(wall.clone().face_contacts(), body.clone(), true);
    let other_way = contacts(wall.clone().fixed(), body.clone().face_contacts(), false);
    assert_eq!(found.len(), other_way.len());
    let push = |contact: &BodyContact| (contact.normal, contact.depth, contact.part_a());
    assert!(contacts(wall, body.clone(), true).iter().map(push).eq(found.first().map(push)));
    found
}

#[track_caller]
fn assert_pushes<const N: usize>(contacts: Vec<BodyContact>, expected: [[f32; 2]; N]) {
    assert_eq!(contacts.len(), N, "{contacts:?}");
    contacts
        .iter()
        .zip(expected)
        .for_each(|(contact, push)| assert_near(contact.normal * contact.depth, push));
}

#[test]
fn a_corner_gives_two_contacts_and_a_joint_in_a_floor_gives_one() {
    let corner = polyline([[0.0, 5.0], [0.0, 0.0], [5.0, 0.0]]);
    assert_pushes(faces(&corner, &ball(0.99, 0.98, 1.0)), [[0.0, 0.02], [0.01, 0.0]]);
    assert_pushes(faces(&corner, &block([-0.01, 2.0], [-0.02, 2.0])), [[0.0, 0.02], [0.01, 0.0]]);
    assert_pushes(faces(&corner, &ball(-0.3, -0.4, 1.0)), [[-0.3, -0.4]]);

    let floor = polyline([[-5.0, 0.0], [0.0, 0.0], [5.0, 0.0]]);
    let slabs =
        [[-5.0, 0.0], [0.0, 5.0]].map(|xs| (Shape::aabb(area(xs, [-1.0, 0.0])), Vec2::ZERO));
    for floor in [floor, Shape::compound(slabs).unwrap()] {
        assert_pushes(faces(&floor, &ball(0.05, 0.99, 1.0)), [[0.0, 0.01]]);
        assert_pushes(faces(&floor, &block([-1.0, 1.0], [-0.01, 2.0])), [[0.0, 0.01]]);
        // Its shortest way out of the second part is sideways, through the seam.
        assert_pushes(faces(&floor, &block([-2.0, 0.005], [-0.01, 2.0])), [[0.0, 0.01]]);
    }
}

#[test]
fn a_face_of_many_parts_has_its_two_outermost_points() {
    let slab = |x: u8| (Shape::aabb(area([x.into(), f32::from(x) + 1.0], [0.0, 1.0])), Vec2::ZERO);
    let floor = Shape::compound((0..8).map(slab)).unwrap();
    let xs_of = |contact: &BodyContact| {
        let mut xs = Vec::from_iter(contact.points().iter().map(|point| point.x));
        xs.sort_by(f32::total_cmp);
        xs
    };
    let [plank] = faces(&floor, &block([2.0, 6.0], [-0.99, 0.01]))[..] else { panic!("not one") };
    assert_eq!(xs_of(&plank), [2.0, 6.0]);
    let [wheel] = faces(&floor, &ball(3.001, -0.99, 1.0))[..] else { panic!("not one") };
    assert_eq!(wheel.points().len(), 1);

    // The same holds for a face that is not the deepest.
    let wall = (Shape::aabb(area([8.0, 9.0], [-9.0, 0.0])), Vec2::ZERO);
    let room = Shape::compound((0..8).map(slab).chain([wall])).unwrap();
    let [_, plank] = faces(&room, &block([4.0, 8.1], [-0.99, 0.01]))[..] else { panic!("not two") };
    assert_eq!(xs_of(&plank), [4.0, 8.0]);
}

#[test]
fn each_leg_of_a_table_rests_on_the_floor_and_a_wall_behind_another_is_hidden() {
    let legs = [[0.0, 1.0], [8.0, 9.0]].map(|xs| area(xs, [0.0, 4.0]));
    let parts = legs.into_iter().chain([area([0.0, 9.0], [4.0, 5.0])]);
    let table = Shape::compound(parts.map(|part| (Shape::aabb(part), Vec2::ZERO))).unwrap();
    assert_pushes(faces(&table, &block([-9.0, 20.0], [-3.0, 0.25])), [[0.0, -0.25]; 2]);

    let walls = [0.0, -0.1].map(|y| (Shape::segment([-5.0, y], [5.0, y]), Vec2::ZERO));
    assert_pushes(faces(&Shape::compound(walls).unwrap(), &ball(0.0, 0.5, 1.0)), [[0.0, 0.5]]);
}

#[test]
fn a_circle_gets_a_contact_at_each_local_minimum_of_its_distance_to_a_curve() {
    let (mut random, mut several) = (Random(11), 0);
    for _ in 0..300 {
        // A curve that rises and falls gently hides none of itself from a circle above it.
        let points = Vec::from_iter(
            (-8..=8).map(|x| Vec2::new(x as f32 * 0.5, random.below(5) as f32 * 0.06)),
        );
        let center = Vec2::new(random.below(2000) as f32 / 997.0 - 1.0, 3.0);
        let nearest = |ends: &[Vec2]| {
            let along = ends[1] - ends[0];
            let share = ((center - ends[0]).dot(along) / along.dot(along)).clamp(0.0, 1.0);
            (share, (ends[0] + along * share - center).length())
        };
        let nearest = Vec::from_iter(points.windows(2).map(nearest));
        if nearest
            .iter()
            .any(|(share, _)| *share > 0.0 && *share < 1.0 && (share - 0.5).abs() > 0.4)
        {
            // So near a joint, two minima may count as one direction.
            continue;
        }
        let minima =
            nearest.windows(2).filter(|two| two[0].0 > 0.0 && (two[0].0 < 1.0 || two[1].0 == 0.0));
        let mut depths =
            Vec::from_iter(minima.map(|two| 3.2 - two[0].1).filter(|&depth| depth > 0.0));
        depths.sort_by(|a, b| b.total_cmp(a));

        let turn = Rotation::from_degrees(random.within(180.0));
        let curve = Shape::polyline(points.iter().map(|&point| turn.apply(point))).unwrap();
        let found = faces(&curve, &Body::new(Shape::circle(3.2)).at(turn.apply(center)));
        assert_eq!(found.len(), depths.len(), "{points:?} and {center:?}");
        assert!(
            found.iter().zip(&depths).all(|(contact, depth)| (contact.depth - depth).abs() < 1e-4)
        );
        several += usize::from(found.len() > 1);
    }
    assert!(several > 50, "{several}");
}
