//! Random moves on random maps, held to the oracle.

use hitgrid::{Cell, Character, MoveHit, Moved, Response, Shape, TileFilter, Vec2};

use crate::maps::Map;
use crate::oracle::{Blob, wide};
use crate::support::{Random, seeds};

const MOVES: usize = 30;

fn free_start(map: &Map, random: &mut Random) -> Option<(Shape, Vec2)> {
    let mut tries = (0..20).map(|_| (map.shape(random), map.place(random)));
    tries.find(|(shape, at)| map.depth(&Blob::of(shape).at(wide(*at))) <= 0.0)
}

fn assert_free(map: &Map, shape: &Shape, moved: &Moved, context: &str) {
    let depth = map.depth(&Blob::of(shape).at(wide(moved.position)));
    assert!(depth <= map.noise(), "ends {depth} inside: {context}");
    assert!(!map.layer.overlaps(shape, moved.position, TileFilter::ALL).unwrap(), "{context}");
    assert!(!moved.crushed && moved.hits().iter().all(|hit| !hit.started_inside), "{context}");
}

/// The body must touch the tile that is named, on a face that no full tile shares.
fn assert_outer_face(map: &Map, body: &Blob, hit: &MoveHit, seed: u64) {
    let context = format_args!("seed {seed}, {body:?}, {hit:?}");
    let cell = hit.target.tile().unwrap().cell;
    let ([x, y], [nx, ny]) = (wide(hit.position), wide(hit.normal));
    let pressed = body.at([x - nx * 4.0 * map.spacing, y - ny * 4.0 * map.spacing]);
    let mut own = map.pieces.iter().filter(|(owner, _)| *owner == cell);
    assert!(
        own.any(|(_, piece)| pressed.is_within(2.0 * map.spacing, piece)),
        "no contact: {context}"
    );
    if hit.normal == hit.side.normal() && map.is_full(cell) {
        let beside = Cell::new(cell.column + nx as i32, cell.row + ny as i32);
        assert!(!map.is_full(beside), "an inner face of {cell}: {context}");
    }
}

#[test]
fn no_move_ends_inside_tunnels_or_meets_an_inner_face() {
    let mut hits = 0;
    for seed in seeds(600) {
        let random = &mut Random(seed);
        let map = Map::random(random);
        let Some((shape, mut position)) = free_start(&map, random) else { continue };
        let body = Blob::of(&shape);
        for _ in 0..MOVES {
            let by = map.motion(random);
            let responses =
                [Response::Slide, Response::Slide, Response::Bounce(0.5), Response::Stick];
            let response = random.pick(&responses);
            let moved = map.layer.move_shape(&shape, position, by, response).unwrap();
            let context = format!("seed {seed}, {shape:?} at {position:?} by {by:?}: {moved:?}");
            assert_free(&map, &shape, &moved, &context);

            let stops = moved.hits().iter().map(|hit| hit.position).chain([moved.position]);
            let mut from = position;
            for to in stops {
                let depth = map.depth(&body.swept(wide(from), wide(to)));
                assert!(depth <= 2.0 * map.spacing, "goes {depth} through: {context}");
                from = to;
            }
            moved.hits().iter().for_each(|hit| assert_outer_face(&map, &body, hit, seed));
            if moved.hits().is_empty() {
                let short = f64::from((position + by - moved.position).length());
                assert!(short <= 2.0 * map.spacing, "stops {short} short: {context}");
            }
            hits += moved.hits().len();
            position = moved.position;
        }
    }
    assert!(hits > 10_000, "only {hits} hits");
}

#[test]
fn a_way_that_the_oracle_finds_clear_is_never_blocked() {
    let mut grazes = 0;
    for seed in seeds(400) {
        let random = &mut Random(seed);
        let map = Map::random(random);
        let Some((shape, mut position)) = free_start(&map, random) else { continue };
        for _ in 0..MOVES {
            let by = (position + map.motion(random)) - position;
            let moved = map.layer.move_shape(&shape, position, by, Response::Slide).unwrap();
            let depth = map.depth(&Blob::of(&shape).swept(wide(position), wide(position + by)));
            if depth <= 0.0 {
                let context = format!("seed {seed}, {shape:?} at {position:?} by {by:?}");
                assert_eq!((moved.position, moved.hits()), (position + by, &[][..]), "{context}");
                grazes += usize::from(depth == 0.0);
            }
            position = moved.position;
        }
    }
    assert!(grazes > 300, "only {grazes} moves touched anything");
}

#[test]
fn no_character_ends_inside_or_leaves_a_closed_room() {
    for seed in seeds(300) {
        let random = &mut Random(seed);
        let map = Map::random(random);
        let Some((shape, mut position)) = free_start(&map, random) else { continue };
        let up = random.pick(&[[0.0, -1.0], [0.0, 1.0], [1.0, 0.0], [-0.6, 0.8]]);
        let step = map.layer.tile_size().y * random.pick(&[0.0, 0.5]);
        let mut character = Character::new(up).step_height(step);
        for _ in 0..MOVES {
            let by = map.motion(random);
            let moved =
                map.layer.move_character(&shape, position, &mut character, by, Response::Slide);
            let moved = moved.unwrap();
            let context = format!("seed {seed}, {shape:?} at {position:?} by {by:?}: {moved:?}");
            assert_free(&map, &shape, &moved, &context);
            position = moved.position;
            let room = map.layer.filled_range().unwrap();
            assert!(room.contains(map.layer.cell_at(position)), "{context}");
        }
    }
}
