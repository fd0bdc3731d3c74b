//! Short moves and casts stay off the heap.

use hitgrid::{Body, Character, Layers, Ray, Response, TileFilter, World};

use crate::counting::ALLOCATIONS;
use crate::support::{each_shape, level, slide};

#[test]
fn a_short_move_a_step_a_ray_and_a_clone_allocate_nothing() {
    let layer = level(16.0, &["#../#", "#####"]);
    for shape in each_shape(8.0, 12.0) {
        let (mut world, mut character) = (World::new(), Character::new([0.0, -1.0]));
        world.insert_tile_layer(layer.clone(), Layers::DEFAULT);
        let body = world.insert(Body::new(shape.clone()).at([30.0, 8.0])).unwrap();
        world.move_body(body, [0.0, 1.0], Response::Slide).unwrap();

        let before = ALLOCATIONS.get();
        assert_eq!(slide(&layer.clone(), &shape, [24.0, 8.0], [-9.0, 9.0]).hits().len(), 2);
        assert!(
            layer.cast_ray(Ray::new([20.0, 1.0], [3.0, 1.0]), TileFilter::ALL).unwrap().is_some()
        );
        for _ in 0..40 {
            world.move_character(body, &mut character, [1.0, 1.0], Response::Slide).unwrap();
        }
        assert_eq!(ALLOCATIONS.get(), before, "{shape:?}");
    }
}
