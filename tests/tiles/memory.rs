//! Short moves and casts stay off the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use hitgrid::{Body, Character, Layers, Ray, Response, TileFilter, World};

use crate::support::{each_shape, level, slide};

thread_local!(static BLOCKS: Cell<u64> = const { Cell::new(0) });

#[global_allocator]
static HEAP: Tally = Tally;

struct Tally;

// SAFETY: it only counts, and the system's allocator does the work.
unsafe impl GlobalAlloc for Tally {
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from there.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BLOCKS.set(BLOCKS.get() + 1);
        // SAFETY: the layout is the caller's.
        unsafe { System.alloc(layout) }
    }
}

#[test]
fn a_short_move_a_step_a_ray_and_a_clone_allocate_nothing() {
    let layer = level(16.0, &["#../#", "#####"]);
    for shape in each_shape(8.0, 12.0) {
        let (mut world, mut character) = (World::new(), Character::new([0.0, -1.0]));
        world.insert_tile_layer(layer.clone(), Layers::DEFAULT);
        let body = world.insert(Body::new(shape.clone()).at([30.0, 8.0])).unwrap();
        world.move_body(body, [0.0, 1.0], Response::Slide).unwrap();

        let before = BLOCKS.get();
        assert_eq!(slide(&layer.clone(), &shape, [24.0, 8.0], [-9.0, 9.0]).hits().len(), 2);
        assert!(
            layer.cast_ray(Ray::new([20.0, 1.0], [3.0, 1.0]), TileFilter::ALL).unwrap().is_some()
        );
        for _ in 0..40 {
            world.move_character(body, &mut character, [1.0, 1.0], Response::Slide).unwrap();
        }
        assert_eq!(BLOCKS.get(), before, "{shape:?}");
    }
}
