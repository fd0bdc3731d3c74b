//! A character that is given the same input in every frame comes to steady flags.

use hitgrid::{Character, Mover, TileFilter};

use crate::maps::Map;
use crate::support::{Random, seeds, v};

const SETTLING_FRAMES: usize = 80;
const WATCHED_FRAMES: usize = 30;
/// It may still land, go over an edge and land again.
const MOST_CHANGES: usize = 3;

/// Whether it goes on and off the ground without getting anywhere.
fn flickers(seed: u64) -> bool {
    let mut random = Random(seed);
    let map = Map::random(&mut random);
    let (shape, tile) = (map.shape(&mut random), map.layer.tile_size().y);
    let is_free = |at: &_| !map.layer.overlaps(&shape, *at, TileFilter::SOLID).unwrap();
    let Some(mut position) = (0..20).map(|_| map.place(&mut random)).find(is_free) else {
        return false;
    };
    let mut character = Character::new([0.0, -1.0])
        .max_slope_degrees(random.pick(&[30.0, 50.0, 50.0, 70.0]))
        .step_height(tile * random.pick(&[0.0, 0.0, 0.25, 0.5]));
    let run = tile * random.between(-0.3, 0.3) * random.pick(&[0.0, 0.3, 1.0, 1.0]);
    let mut fall = 0.0;
    let step = |_| {
        let by = v(run, fall + tile * 0.02);
        let moved =
            map.layer.move_character(&shape, position, &mut character, by, Mover::default());
        let moved = moved.unwrap();
        (position, fall) = (moved.position, moved.velocity.y);
        (position, character.on_ground())
    };
    let frames: Vec<_> = (0..SETTLING_FRAMES + WATCHED_FRAMES).map(step).collect();
    let watched = &frames[SETTLING_FRAMES..];
    let changes = watched.windows(2).filter(|pair| pair[0].1 != pair[1].1).count();
    let stays = watched.iter().all(|frame| (frame.0 - position).length() < tile * 0.3);
    changes > MOST_CHANGES && stays
}

#[test]
fn a_character_at_rest_on_a_random_map_does_not_flicker() {
    // These press up a mask that is too steep, and seed 2052 into a notch beside a round tile.
    let steep_masks = [706, 738, 824, 885, 1272, 1455, 1566, 2268, 2432, 2732, 2944, 3675];
    let flickering: Vec<_> = seeds(500).chain(steep_masks).chain([2052]).filter(|&seed| flickers(seed)).collect();
    assert!(flickering.is_empty(), "seeds {flickering:?}");
}
