//! Lines of sight among full tiles, against a walk from cell to cell.

use hitgrid::{QueryFilter, Ray, TileKind, TileLayer, Vec2, World};

use super::{VALID, direction};
use crate::Options;
use crate::race::Race;
use crate::random::Random;
use crate::results::Results;
use crate::results::Target::Within;

const COLUMNS: usize = 96;
const ROWS: usize = 64;
const SOLID_SHARE: f32 = 0.03;

/// Amanatides and Woo's walk over a byte for each cell, as most games write it. The ray must stay on
/// the map.
fn is_clear(cells: &[bool], from: Vec2, to: Vec2) -> bool {
    let axis = |from: f32, to: f32, stride: isize| {
        let (per_cell, part) = (1.0 / (to - from).abs().max(1e-12), from - (from as isize) as f32);
        let (stride, ahead) = if to > from { (stride, 1.0 - part) } else { (-stride, part) };
        (stride, ahead * per_cell, per_cell)
    };
    let (step_x, mut next_x, per_x) = axis(from.x, to.x, 1);
    let (step_y, mut next_y, per_y) = axis(from.y, to.y, COLUMNS as isize);
    let mut index = from.y as isize * COLUMNS as isize + from.x as isize;
    while next_x.min(next_y) < 1.0 {
        if next_x < next_y {
            (index, next_x) = (index + step_x, next_x + per_x);
        } else {
            (index, next_y) = (index + step_y, next_y + per_y);
        }
        if cells[index as usize] {
            return false;
        }
    }
    true
}

pub fn tile_rays(options: &Options, results: &mut Results) {
    let (mut random, mut world) = (Random(1), World::new());
    let cells = Vec::from_iter((0..COLUMNS * ROWS).map(|_| random.unit() < SOLID_SHARE));
    let tiles = TileLayer::from_ids([1.0, 1.0], COLUMNS, &cells, |_| TileKind::full());
    world.insert_tile_layer(tiles.expect(VALID), 1);
    for (length, target) in [(5.0, Within(1.0, 0.5)), (25.0, Within(0.7, 0.3))] {
        let sights = std::iter::repeat_with(|| {
            let from = Vec2::new(random.between(26.0, 70.0), random.between(26.0, 38.0));
            [from, from + direction(&mut random) * length]
        });
        let is_open = |[from, _]: &[Vec2; 2]| !cells[from.y as usize * COLUMNS + from.x as usize];
        let sights = Vec::from_iter(sights.filter(is_open).take(options.size(20_000)));
        let rays = Vec::from_iter(sights.iter().map(|&[from, to]| Ray::between(from, to)));
        let mut hits = Vec::new();
        let times = Race::new((), |()| {})
            .with("`cast_rays`", |()| {
                world.cast_rays(&rays, QueryFilter::new(), &mut hits).expect(VALID);
                hits.iter().filter(|hit| hit.is_none()).count()
            })
            .with("a walk by hand", |()| {
                sights.iter().filter(|&&[from, to]| is_clear(&cells, from, to)).count()
            })
            .run();
        let case = format!("{length} cells long");
        results.compare("Rays among full tiles", &case, times[0], times[1], target);
    }
}
