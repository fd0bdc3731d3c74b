//! A small game with one of everything that is saved, and a way to play it on.

use hitgrid::{
    Aabb, Body, BodyHandle, Character, Error, EventKind, Grid, PixelMask, QueryFilter, Ray,
    Response, Rotation, Shape, Side, TileKind, TileLayer, Vec2, World,
};

pub type Level = (World, Character, BodyHandle);

fn tiles() -> TileLayer {
    let slope = Shape::polygon([[0.0, 4.0], [4.0, 0.0], [4.0, 4.0]]).unwrap();
    let steps = PixelMask::from_rows(&["..#", "###"]).unwrap();
    let legend = [
        ('/', TileKind::shape(slope).flipped_diagonally().flipped_horizontally()),
        ('s', TileKind::mask(steps).flipped_vertically().at([0.5, 0.0])),
        ('-', TileKind::full().solid_sides(Side::MinY)),
        ('~', TileKind::full().passable().user_data(9)),
        ('*', TileKind::empty()),
    ];
    let mut tiles =
        TileLayer::from_rows([4.0, 4.0], &["*--..~", "s../.~", "######"], legend).unwrap();
    tiles.set_name("ground");
    tiles.set_origin([-8.0, 2.0]).unwrap();
    tiles.set_closed_edges(Side::MinX | Side::MaxY).unwrap();
    tiles
}

/// It stops between two updates, with moves to sweep, events to come and a platform to ride.
pub fn level() -> Level {
    let mut world = World::new();
    world.set_broad_phase(Grid::with_cell_size(5.0).unwrap());
    world.set_pair_limit(10_000);
    let dropped = world.insert_tile_layer(tiles(), 1);
    world.insert_tile_layer(tiles(), 3);
    world.remove_tile_layer(dropped).unwrap();

    let notched = Shape::polygon([[0.0, 0.0], [4.0, 0.0], [4.0, 3.0], [2.0, 1.0], [0.0, 3.0]]);
    let sprite = Shape::mask(PixelMask::from_rows(&["#........#", "##########"]).unwrap());
    let bodies = [
        Body::new(Shape::capsule([0.0, -1.0], [0.0, 1.0], 0.5)).at([0.0, -12.0]).events(),
        Body::new(Shape::rectangle([8.0, 1.0]))
            .at([0.0, -10.0])
            .solid_sides(Side::MinY | Side::MinX),
        Body::new(Shape::circle(0.5)).at([-5.0, -4.0]).fast().events(),
        Body::new(Shape::circle(0.5)).at([9.5, -4.0]).sensor(),
        Body::new(Shape::circle(0.5)).at([9.0, -4.5]).pushable().priority(-2),
        Body::new(notched.unwrap()).at([7.0, -5.0]).rotated(Rotation::from_degrees(10.0)),
        Body::new(Shape::point()).disabled().layers(6).mask(5).user_data(u64::MAX),
        Body::new(sprite).at([6.0, -4.0]).fixed(),
        Body::new(Shape::segment([0.0, -6.0], [0.0, -2.0])).fixed(),
    ];
    let handles = world.insert_many(&bodies).unwrap();
    let &[hero, platform, bullet, coin, ..] = &handles[..] else { unreachable!() };
    let mut character = Character::new([0.0, -1.0]).step_height(1.0);
    world.move_character(hero, &mut character, [0.0, 1.0], Response::Slide).unwrap();
    assert!(character.on_ground());
    world.set_position(bullet, [3.0, -4.0]).unwrap();
    world.update().unwrap();
    assert!(
        world.contacts().len() > 0 && !world.events().is_empty() && !world.impacts().is_empty()
    );

    world.remove(coin).unwrap();
    world.set_position(bullet, [3.0, 12.0]).unwrap();
    world.set_position(platform, [1.0, -10.5]).unwrap();
    (world, character, hero)
}

/// Plays on, and gives every whole number and position on the way.
pub fn play((world, character, hero): &mut Level, frames: usize) -> Result<Vec<u64>, Error> {
    let mut log = Vec::new();
    let bits = |point: Vec2| u64::from(point.x.to_bits()) << 32 | u64::from(point.y.to_bits());
    for frame in 0..frames {
        let mut pairs: Vec<_> = world.contacts().map(|c| [c.a.to_bits(), c.b.to_bits()]).collect();
        pairs.sort_unstable();
        log.extend(pairs.concat());
        for event in world.events() {
            log.extend([
                (event.kind == EventKind::Began).into(),
                event.a.to_bits(),
                event.b.to_bits(),
            ]);
        }
        log.extend(world.impacts().iter().map(|impact| bits(impact.position)));
        for body in world.bodies() {
            log.extend([body.user_data(), world.contacts_of(body.handle())?.count() as u64]);
        }

        log.push(bits(
            world.move_character(*hero, character, [1.0, 1.5], Response::Slide)?.position,
        ));
        let ball = Body::new(Shape::circle(1.0)).at([frame as f32, -4.0]).events();
        log.push(world.insert(ball)?.to_bits());
        world.update()?;
        log.push(
            world.query_box(Aabb::new([-9.0; 2], [9.0; 2]), QueryFilter::new())?.count() as u64
        );
        let hit =
            world.cast_ray(Ray::new([frame as f32 - 7.0, 6.5], [1.0, 1.0]), QueryFilter::new())?;
        log.extend(hit.map(|hit| bits(hit.point)));
    }
    Ok(log)
}
