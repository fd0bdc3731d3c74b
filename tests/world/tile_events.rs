//! Entering and leaving passable tiles.

use std::collections::BTreeSet;

use hitgrid::{
    Body, BodyHandle, Response, Shape, Side, TileEventKind, TileId, TileKind, TileLayer,
    TileLayerId, Vec2, World,
};

use crate::long_run::Random;
use crate::{ALL, add, ball, on_threads};

fn level(rows: &[&str]) -> (World, TileLayerId) {
    let legend = [
        ('w', TileKind::full().passable()),
        ('l', TileKind::full().passable().user_data(7)),
        ('o', TileKind::shape(Shape::circle(5.0)).at([8.0, 8.0]).passable()),
        ('-', TileKind::full().passable().solid_sides(Side::MinY)),
    ];
    let mut world = World::new();
    let layer = world.insert_tile_layer(TileLayer::from_rows([16.0; 2], rows, legend).unwrap(), 1);
    (world, layer)
}

/// Updates, and writes each event as `+w` or `-w`.
fn events(world: &mut World) -> String {
    world.update().unwrap();
    let words = world.tile_events().iter().map(|event| {
        let sign = if event.kind == TileEventKind::Entered { '+' } else { '-' };
        format!("{sign}{}", char::from_u32(event.tile.kind.get()).unwrap())
    });
    words.collect::<Vec<_>>().join(" ")
}

fn events_of_move(world: &mut World, body: BodyHandle, to: [f32; 2]) -> String {
    world.set_position(body, to).unwrap();
    events(world)
}

#[test]
fn a_body_enters_and_leaves_each_kind_along_its_path() {
    for shape in [Shape::circle(2.0), Shape::rectangle([4.0; 2]), Shape::point()] {
        // At y = 16 it runs along a seam.
        for y in [8.0, 16.0] {
            let (mut world, _) = level(&[".ww.ll.w-."; 2]);
            let [body, _] = add(
                &mut world,
                [Body::new(shape.clone()).at([4.0, y]).tile_events(), ball(20.0, y, 1.0)],
            );
            assert_eq!(events_of_move(&mut world, body, [104.0, y]), "+w -w +l -l");
            assert_eq!(events_of_move(&mut world, body, [40.0, y]), "+l -l +w");
            assert_eq!(events_of_move(&mut world, body, [24.0, y]), "");
            assert_eq!(events_of_move(&mut world, body, [120.0, y]), "-w +l -l +w");
        }
    }
}

#[test]
fn touching_is_not_entering_and_sides_play_no_part() {
    let (mut world, _) = level(&["....", ".w-."]);
    let [body] =
        add(&mut world, [Body::new(Shape::rectangle([4.0; 2])).at([0.0, 14.0]).tile_events()]);
    assert_eq!(events_of_move(&mut world, body, [60.0, 14.0]), "");
    assert_eq!(events_of_move(&mut world, body, [60.0, 24.0]), "");
    assert_eq!(events_of_move(&mut world, body, [50.0, 24.0]), "");
    assert_eq!(events_of_move(&mut world, body, [14.0, 24.0]), "+- +w -- -w");
}

#[test]
fn events_follow_the_mover_but_not_a_teleport() {
    let (mut world, _) = level(&["...w#", ".....", ".l..."]);
    let [body] = add(&mut world, [ball(24.0, -20.0, 2.0).tile_events()]);
    world.move_body(body, [76.0, 56.0], Response::Bounce(1.0)).unwrap();
    assert_eq!(events(&mut world), "+w -w +l");
    world.move_body(body, [76.0, -56.0], Response::Bounce(1.0)).unwrap();
    world.teleport(body, [8.0, 8.0]).unwrap();
    assert_eq!(events(&mut world), "-l");
}

#[test]
fn every_way_of_ending_a_stay_gives_its_event() {
    let endings: [fn(&mut World, BodyHandle, TileLayerId); 8] = [
        |world, body, _| drop(world.remove(body)),
        |world, body, _| world.set_fixed(body, true).unwrap(),
        |world, body, _| world.teleport(body, [99.0, 8.0]).unwrap(),
        |world, body, _| _ = world.body_mut(body).unwrap().set_enabled(false),
        |world, body, _| _ = world.body_mut(body).unwrap().set_tile_events(false),
        |world, body, _| _ = world.body_mut(body).unwrap().set_mask(2),
        |world, _, layer| _ = world.tile_layer_mut(layer).unwrap().remove([0, 0]),
        |world, _, layer| drop(world.remove_tile_layer(layer)),
    ];
    for end in endings {
        let (mut world, layer) = level(&["l"]);
        let [body] = add(&mut world, [ball(8.0, 8.0, 2.0).tile_events().user_data(42)]);
        assert_eq!([events(&mut world), events(&mut world)], ["+l", ""]);
        end(&mut world, body, layer);
        assert_eq!(events(&mut world), "-l");
        let event = world.tile_events()[0];
        assert_eq!((event.body, event.user_data), (body, 42));
        assert_eq!((event.tile.layer, event.tile.user_data), (layer, 7));
        assert_eq!(events(&mut world), "");
    }
}

/// The oracle asks at many points of each move which kinds a body overlaps.
#[test]
fn events_agree_with_queries_along_random_walks_through_edits_and_rollbacks() {
    const SAMPLES: usize = 24;
    let kinds_at = |world: &World, body: BodyHandle, at: Vec2| -> BTreeSet<TileId> {
        let body = world.body(body).unwrap();
        let found =
            world.query_shape(body.shape(), hitgrid::Pose::new(at, body.rotation()), ALL).unwrap();
        found
            .filter_map(|target| target.tile())
            .filter(|tile| tile.passable)
            .map(|tile| tile.kind)
            .collect()
    };
    let mut passed_through = 0;
    for seed in 0..6 {
        let mut random = Random(seed);
        let mut symbol = || "wlo-#...................".chars().nth(random.below(24)).unwrap();
        let rows: Vec<String> = (0..14).map(|_| (0..14).map(|_| symbol()).collect()).collect();
        let (mut world, layer) = level(&rows.iter().map(String::as_str).collect::<Vec<_>>());
        let mut bodies: Vec<(BodyHandle, BTreeSet<TileId>)> = (0..20)
            .map(|_| {
                let at = [112.0 + random.within(112.0), 112.0 + random.within(112.0)];
                (
                    world.insert(Body::new(random.shape()).at(at).tile_events()).unwrap(),
                    BTreeSet::new(),
                )
            })
            .collect();
        for frame in 0..40 {
            if frame % 9 == 8 {
                let cell = [random.below(14) as i32, random.below(14) as i32];
                world.tile_layer_mut(layer).unwrap().set(cell, 'w').unwrap();
            }
            let mut seen = Vec::new();
            for &(body, _) in &bodies {
                let (from, speed) =
                    (world.body(body).unwrap().position(), [1.5, 4.0, 50.0][random.below(3)]);
                let by = Vec2::new(random.within(speed), random.within(speed));
                world.set_position(body, from + by).unwrap();
                let along =
                    |step| kinds_at(&world, body, from + by * (step as f32 / SAMPLES as f32));
                seen.push((1..SAMPLES).flat_map(along).collect::<BTreeSet<_>>());
            }
            let mut copy = world.clone();
            world.update().unwrap();
            copy.update().unwrap();
            assert_eq!(
                (copy.tile_events(), copy.state_hash()),
                (world.tile_events(), world.state_hash())
            );
            for ((body, inside), seen) in bodies.iter_mut().zip(seen) {
                let mut met = inside.clone();
                for event in world.tile_events().iter().filter(|event| event.body == *body) {
                    let kind = event.tile.kind;
                    let pairs_up = if event.kind == TileEventKind::Entered {
                        inside.insert(kind)
                    } else {
                        inside.remove(&kind)
                    };
                    assert!(pairs_up, "seed {seed}, frame {frame}");
                    passed_through += usize::from(!met.insert(kind) && !inside.contains(&kind));
                }
                assert!(
                    met.is_superset(&seen),
                    "seed {seed}, frame {frame}: {met:?} lacks {seen:?}"
                );
                assert_eq!(*inside, kinds_at(&world, *body, world.body(*body).unwrap().position()));
            }
        }
    }
    assert!(passed_through > 100, "{passed_through}");
}

#[test]
fn a_large_crowd_gives_the_same_events_on_any_number_of_threads() {
    let run = |threads| {
        let ((mut world, _), mut random) = (level(&["w.l#.o"; 6]), Random(3));
        for _ in 0..6000 {
            world
                .insert(
                    ball(random.within(200.0), random.within(200.0), 1.0)
                        .tile_events()
                        .mask(1)
                        .layers(2),
                )
                .unwrap();
        }
        let (mut xs, ys) = (world.positions().0.to_vec(), world.positions().1.to_vec());
        let frames = (0..6).map(|_| {
            xs.iter_mut().for_each(|x| *x += 3.0);
            world.set_positions(&xs, &ys).unwrap();
            on_threads(threads, || world.update()).unwrap();
            world.tile_events().to_vec()
        });
        frames.collect::<Vec<_>>()
    };
    let alone = run(1);
    assert!(alone.iter().all(|events| !events.is_empty()) && alone == run(3));
}
