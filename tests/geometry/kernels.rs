//! The batched kernels, reached through a world, against the scalar tests.

use hitgrid::{Body, BodyHandle, Pose, Shape, SimdLevel, Vec2, World};

use crate::support::*;

/// Both bodies, their parts, and the bits of every number.
type Record = ([BodyHandle; 2], [usize; 2], Vec<u32>);

fn records(world: &mut World, level: SimdLevel) -> Vec<Record> {
    world.set_simd(level).unwrap();
    world.update().unwrap();
    let records = world.contacts().map(|contact| {
        let vectors = contact.points().iter().chain([&contact.normal]);
        let numbers = vectors.flat_map(|vector| [vector.x, vector.y]).chain([contact.depth]);
        let bits = numbers.map(f32::to_bits).collect();
        ([contact.a, contact.b], [contact.part_a(), contact.part_b()], bits)
    });
    records.collect()
}

fn check_every_level(bodies: &[(Shape, Pose)]) {
    let mut world = World::new();
    for (shape, pose) in bodies {
        world.insert(Body::new(shape.clone()).at(pose.position).rotated(pose.rotation)).unwrap();
    }
    let expected = records(&mut world.clone(), SimdLevel::Scalar);
    let placed: Vec<_> = bodies.iter().map(|(shape, pose)| at(shape, *pose)).collect();
    let earlier =
        |index: usize| placed[..index].iter().filter(|a| a.overlaps(placed[index])).count();
    assert_eq!(expected.len(), (0..placed.len()).map(earlier).sum::<usize>());
    assert!(expected.len() > bodies.len());
    for (level, threads) in SimdLevel::available().flat_map(|level| [(level, 1), (level, 3)]) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found = pool.install(|| records(&mut world.clone(), level));
        assert_eq!(found.iter().zip(&expected).find(|(a, b)| a != b), None, "{level} {threads}");
        assert_eq!(found.len(), expected.len(), "{level} {threads}");
    }
}

#[test]
fn every_level_gives_the_same_bits_for_mixed_shapes() {
    let mut random = Random(19);
    for center in [Vec2::ZERO, Vec2::new(3e6, -3e6)] {
        let bodies = (0..900).map(|_| {
            let kind = random.pick(&Kind::ALL);
            let (shape, pose) = random.posed(kind, 17.0);
            (shape, Pose::new(pose.position + center, pose.rotation))
        });
        check_every_level(&bodies.collect::<Vec<_>>());
    }
}

#[test]
fn every_level_gives_the_same_bits_for_small_polygons() {
    let mut random = Random(20);
    check_every_level(&(0..900).map(|_| random.posed(Kind::Polygon, 14.0)).collect::<Vec<_>>());
}

#[test]
fn every_level_gives_the_same_bits_through_ties_touches_and_seams() {
    let mut random = Random(21);
    let halves = compound([aabb([-2.0, 0.0], [-2.0, 2.0]), aabb([0.0, 2.0], [-2.0, 2.0])]);
    let bodies = (0..1200).map(|_| {
        let shape = match random.below(8) {
            0 => halves.clone(),
            1 => compound([random.lattice_shape(), random.lattice_shape()]),
            _ => random.lattice_shape(),
        };
        // Negating gives positions of -0 too.
        (shape, Pose::new(-random.lattice(18), random.quarter_turn()))
    });
    check_every_level(&bodies.collect::<Vec<_>>());
}
