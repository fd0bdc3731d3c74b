use hitgrid::{
    Body, Bounds, BroadPhase, BruteForce, Error, EventKind, PairList, PixelMask, Response,
    Rotation, Shape, ShapeView, SimdLevel, Strategy, TileKind, TileLayer, World,
};
use serde_json::{Value, json};

use crate::level::{level, play};
use crate::long_run::Game;
use crate::{binary, reloaded};

#[track_caller]
fn assert_same(a: &World, b: &World) {
    assert_eq!(a.state_hash(), b.state_hash());
    assert!(a.contacts().eq(b.contacts()));
    assert_eq!(a.tile_events(), b.tile_events());
    assert_eq!((a.events(), a.impacts(), a.handles()), (b.events(), b.impacts(), b.handles()));
    assert_eq!((a.strategy(), a.pair_limit()), (b.strategy(), b.pair_limit()));
}

#[test]
fn a_loaded_world_replays_bit_for_bit_whatever_simd_level_saved_it() {
    for &strategy in Strategy::ALL {
        let mut game = Game::new(World::with_strategy(strategy));
        game.world.set_simd(SimdLevel::Scalar).unwrap();
        for start in [0, 20, 60] {
            let mut copies = reloaded(&game.world).map(|world| Game { world, ..game.clone() });
            for copy in &copies {
                assert_same(&copy.world, &game.world);
                assert_eq!(copy.world.simd(), SimdLevel::best());
            }
            for frame in start..start + 8 {
                game.step(frame);
                for copy in &mut copies {
                    copy.step(frame);
                    assert_same(&copy.world, &game.world);
                    assert_eq!(copy.hash, game.hash);
                }
            }
        }
    }
}

#[test]
fn a_save_between_updates_keeps_what_is_still_to_be_reported() {
    for mut copy in reloaded(&level()) {
        let mut original = level();
        assert_same(&copy.0, &original.0);
        assert_eq!(copy.1, original.1);
        assert_eq!(play(&mut copy, 1), play(&mut original, 1));
        let (world, ..) = &copy;
        assert!(world.events().iter().any(|e| e.kind == EventKind::Ended && !world.contains(e.a)));
        assert!(world.impacts().iter().any(|impact| impact.hit.target.tile().is_some()));
        assert_eq!(play(&mut copy, 20).unwrap(), play(&mut original, 20).unwrap());

        let id = original.0.find_tile_layer("ground").unwrap();
        let tiles = copy.0.tile_layer(id).unwrap().clone();
        assert_eq!(
            copy.0.insert_tile_layer(tiles.clone(), 1),
            original.0.insert_tile_layer(tiles, 1)
        );
        assert_same(&copy.0, &original.0);
    }
}

#[test]
fn equal_shapes_and_masks_are_written_once_and_load_shared() {
    let pixels = || PixelMask::from_fn(64, 64, |x, y| x > y).unwrap();
    let wall = Shape::polyline((0..500).map(|x| [x as f32, (x % 2) as f32])).unwrap();
    let stretched = Shape::mask_in(pixels(), hitgrid::Aabb::new([0.0; 2], [1.0; 2]));
    let mut world = World::new();
    for _ in 0..100 {
        let circles = [Shape::circle(0.0), Shape::circle(-0.0)];
        for shape in
            [wall.clone(), Shape::mask(pixels()), stretched.clone()].into_iter().chain(circles)
        {
            world.insert(Body::new(shape)).unwrap();
        }
    }
    let saved = serde_json::to_value(&world).unwrap();
    assert_eq!(["masks", "shapes"].map(|list| saved[list].as_array().unwrap().len()), [1, 5]);
    for copy in reloaded(&world) {
        assert_same(&copy, &world);
        let parts = |row: usize| match copy.body(copy.handles()[row]).unwrap().shape().view() {
            ShapeView::Compound(parts) => parts.as_ptr(),
            other => panic!("{other:?}"),
        };
        assert_eq!(parts(0), parts(495));
    }
}

#[test]
fn indexes_leave_no_trace() {
    let (world, ..) = level();
    let before = binary(&world);
    world.nearest([0.0, 0.0], 3, hitgrid::QueryFilter::new()).unwrap();
    assert!(world.contacts_of(world.handles()[3]).is_ok());
    assert_eq!(binary(&world), before);
}

#[test]
fn a_custom_broad_phase_loads_as_auto() {
    #[derive(Clone)]
    struct Custom;

    impl BroadPhase for Custom {
        fn name(&self) -> &'static str {
            "custom"
        }

        fn find_pairs(&mut self, bounds: Bounds<'_>, pairs: &mut PairList) -> Result<(), Error> {
            BruteForce::new().find_pairs(bounds, pairs)
        }
    }

    let mut original = level();
    original.0.set_broad_phase(Custom);
    let [mut copy, _] = reloaded(&original);
    assert_eq!(copy.0.strategy(), Some(Strategy::Auto));
    assert_eq!(play(&mut copy, 5).unwrap(), play(&mut original, 5).unwrap());
}

#[test]
fn a_slot_that_used_up_its_generations_stays_retired() {
    let mut saved: Value = serde_json::to_value(World::new()).unwrap();
    saved["value"]["moving"]["generations"] = json!([u32::MAX]);
    let mut world: World = serde_json::from_value(saved).unwrap();
    assert_eq!(world.insert(Body::new(Shape::point())).unwrap().to_bits(), 1 << 32);
}

#[test]
fn switched_bodies_and_the_user_data_of_changed_and_removed_ones_are_kept() {
    let mut world = World::new();
    let ball = |user_data| Body::new(Shape::circle(1.0)).events().fast().user_data(user_data);
    let handles = world.insert_many(&[ball(1), ball(2), ball(3).fixed(), ball(4)]).unwrap();
    world.set_fixed(handles[0], true).unwrap();
    world.set_fixed(handles[2], false).unwrap();
    world.set_position(handles[1], [0.5, 0.0]).unwrap();
    world.update().unwrap();
    world.body_mut(handles[1]).unwrap().set_user_data(20);
    world.body_mut(handles[3]).unwrap().set_user_data(40);
    world.remove(handles[1]).unwrap();
    for mut copy in reloaded(&world) {
        assert_same(&copy, &world);
        assert_eq!(copy.handles(), [handles[3], handles[2]]);
        copy.update().unwrap();
        let ended = copy.events().iter().map(|event| [event.user_data_a, event.user_data_b]);
        assert!(ended.eq([[1, 20], [20, 40], [20, 3]]));
    }
}

#[test]
fn paths_stops_and_tile_events_are_kept() {
    let mut world = World::new();
    let legend = [('w', TileKind::full().passable())];
    world
        .insert_tile_layer(TileLayer::from_rows([8.0; 2], &["w.w.#", "w...."], legend).unwrap(), 1);
    let ball =
        |y: f32| Body::new(Shape::rectangle([2.0; 2])).at([4.0, y]).tile_events().user_data(5);
    let bodies = [
        ball(2.0).stops_at_solids(),
        ball(5.0).swept_along_moves().swept_with_rotation(),
        ball(12.0),
    ];
    let [bullet, bouncer, swimmer] = bodies.map(|body| world.insert(body).unwrap());
    world.set_position(bullet, [50.0, 2.0]).unwrap();
    world.update().unwrap();
    world.remove(swimmer).unwrap();
    world.move_body(bouncer, [54.0, 0.0], Response::Bounce(1.0)).unwrap();
    world.set_rotation(bouncer, Rotation::from_degrees(5.0)).unwrap();
    assert!(world.impacts().iter().any(|impact| impact.stopped));
    let copies = reloaded(&world);
    copies.iter().for_each(|copy| assert_same(copy, &world));
    world.update().unwrap();
    assert_eq!(world.tile_events().len(), 7);
    for mut copy in copies {
        copy.update().unwrap();
        assert_same(&copy, &world);
    }
}
