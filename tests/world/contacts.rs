//! Contacts in the situations that have tripped other engines.

use hitgrid::{Body, Error, MAX_COORDINATE, Shape, ShapeView, Vec2, World};

use crate::{add, area, assert_near, ball, block, bodies_in, pairs, worlds};

/// How `second` gets out of `first`, which is the same for every strategy and if `first` is fixed.
fn way_out(first: &Shape, second: &Body) -> Vec2 {
    let first = Body::new(first.clone());
    let ways =
        worlds().flat_map(|world| [(world.clone(), first.clone()), (world, first.clone().fixed())]);
    let ways = Vec::from_iter(ways.map(|(mut world, first)| {
        let [first, _] = add(&mut world, [first, second.clone()]);
        assert_eq!(pairs(&mut world).len(), 1);
        let contact = world.contacts_of(first).unwrap().next().unwrap();
        contact.normal * contact.depth
    }));
    ways.iter().for_each(|&way| assert_near(way, ways[0]));
    ways[0]
}

#[test]
fn coincident_bodies_pair_up_and_coincident_points_do_not() {
    for mut world in worlds() {
        let mut points = world.clone();
        world.insert_many(&vec![block([37.0, 38.0], [91.0, 92.0]); 40]).unwrap();
        assert_eq!(pairs(&mut world).len(), 780);
        assert!(world.contacts().all(|contact| contact.normal == Vec2::X));

        let all = points.insert_many(&vec![block([37.3, 37.3], [91.3, 91.3]); 40]).unwrap();
        assert_eq!(pairs(&mut points), []);
        assert_eq!(bodies_in(&points, area([37.0, 38.0], [91.0, 92.0])), all);
    }
}

#[test]
fn a_pair_is_reported_once_and_touching_is_not_overlapping() {
    for mut world in worlds() {
        let (first, second) = (block([5.0, 35.0], [5.0, 35.0]), block([15.0, 45.0], [15.0, 45.0]));
        let [a, b, c] = add(&mut world, [first, second, block([45.0, 55.0], [15.0, 45.0])]);
        assert_eq!(pairs(&mut world), [(a, b)]);
        assert_eq!(bodies_in(&world, area([0.0, 60.0], [0.0, 60.0])), [a, b, c]);
    }
}

#[test]
fn a_huge_body_is_no_trouble_and_one_beyond_the_limit_is_refused() {
    for (mut world, fixed) in worlds().flat_map(|world| [(world.clone(), false), (world, true)]) {
        let floor = block([-1e9, 1e9], [0.0, 1e9]);
        let floor = if fixed { floor.fixed() } else { floor };
        let [a, _, floor] = add(
            &mut world,
            [block([3.0, 4.0], [-0.5, 0.5]), block([6.0, 7.0], [-1.0, 0.0]), floor],
        );
        for i in 0..10_000 {
            let at = [(i % 100) as f32 * 2.0, (i / 100) as f32 * -2.0 - 5.0];
            world.insert(block([0.0, 1.0], [0.0, 1.0]).at(at)).unwrap();
        }
        assert_eq!(pairs(&mut world), [(a, floor)]);
        let error = world.insert_many(&vec![block([2e38, 3e38], [0.0, 1.0]); 20]).unwrap_err();
        assert!(error.to_string().contains("coordinate limit"), "{error}");
    }
}

#[test]
fn small_bodies_far_away_and_bodies_that_reach_past_the_limit_still_meet() {
    for mut world in worlds() {
        let speck = |x: f32| Body::new(Shape::rectangle([1.0, 1.0])).at([x, 1e7]);
        let beyond = block([100.0, 300.0], [0.0, 1.0]).at([MAX_COORDINATE, 0.0]);
        let [a, b, c, d, _] =
            add(&mut world, [speck(1e7), speck(1e7), beyond.clone(), beyond, speck(1e7 + 1.0)]);
        assert_eq!(pairs(&mut world), [(a, b), (c, d)]);
    }
}

#[test]
fn a_shape_wholly_inside_another_leaves_by_the_shortest_way() {
    let outline = Shape::polygon([[0.0, 0.0], [20.0, 0.0], [20.0, 10.0], [0.0, 10.0]]).unwrap();
    for outer in [Shape::aabb(area([0.0, 20.0], [0.0, 10.0])), outline] {
        assert_near(way_out(&outer, &ball(17.0, 4.0, 1.0)), [4.0, 0.0]);
        assert_near(way_out(&outer, &block([2.0, 4.0], [4.0, 7.0])), [-4.0, 0.0]);
    }
}

#[test]
fn collinear_and_repeated_polygon_points_do_no_harm() {
    assert!(Shape::polygon([[1.0, 2.0], [3.0, 5.0], [7.0, 11.0], [5.0, 8.0]]).is_err());
    let outline = [[0.0, 0.0], [3.0, 0.0], [6.0, 0.0], [6.0, 4.0], [6.0, 4.0], [0.0, 4.0]];
    let polygon = Shape::polygon(outline).unwrap();
    assert!(matches!(polygon.view(), ShapeView::Polygon(corners) if corners.len() == 4));
    for probe in [ball(3.0, -0.5, 1.0), ball(6.3, 4.4, 1.0), block([5.0, 9.0], [1.0, 3.0])] {
        let as_box = way_out(&Shape::aabb(area([0.0, 6.0], [0.0, 4.0])), &probe);
        assert_near(way_out(&polygon, &probe), as_box);
    }
}

#[test]
fn the_order_of_a_polygons_points_does_not_matter() {
    let corners = [[0.0, 0.0], [12.0, 0.0], [0.0, 9.0]];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let triangle = Shape::polygon(order.map(|i| corners[i])).unwrap();
        assert_near(way_out(&triangle, &ball(7.0, 5.0, 2.0)), [0.6, 0.8]);
        assert_near(way_out(&triangle, &ball(3.0, 2.0, 1.0)), [0.0, -3.0]);
    }
}

#[test]
fn a_contact_has_points_and_names_the_part_of_a_compound() {
    let mut world = World::new();
    let parts = [0.0, 10.0].map(|x| (Shape::rectangle([2.0, 2.0]), [x, 0.0]));
    add(&mut world, [Body::new(Shape::compound(parts).unwrap()), block([9.5, 10.5], [0.5, 2.0])]);
    world.update().unwrap();
    let contact = world.contacts().next().unwrap();
    assert_eq!((contact.normal, contact.depth, contact.part_a()), (Vec2::Y, 0.5, 1));
    assert_eq!(contact.points().iter().map(|point| point.y).collect::<Vec<_>>(), [0.75; 2]);
}

#[test]
fn too_many_pairs_is_an_error_that_keeps_the_last_results() {
    let crowds = [ball(0.0, 0.0, 1.0), block([0.0, 1.0], [0.0, 1.0]), ball(0.0, 0.0, 1.0).fixed()];
    for (mut world, crowd) in worlds().flat_map(|w| crowds.clone().map(|crowd| (w.clone(), crowd)))
    {
        add(&mut world, [ball(0.0, 0.0, 1.0).events(), ball(0.5, 0.0, 1.0)]);
        world.set_pair_limit(100);
        assert_eq!(pairs(&mut world).len(), 1);
        let pile = world.insert_many(&vec![crowd; 50]).unwrap();
        let hash = world.state_hash();
        assert!(matches!(world.update(), Err(Error::TooManyPairs { limit: 100, .. })));
        // Separation lists no pairs with fixed bodies.
        if !world.body(pile[0]).unwrap().is_fixed() {
            assert!(matches!(world.separate(3), Err(Error::TooManyPairs { limit: 100, .. })));
        }
        assert!(matches!(world.pairs_within(1.0, crate::ALL), Err(Error::TooManyPairs { .. })));
        assert_eq!((world.contacts().len(), world.events().len()), (1, 1));
        assert_eq!((world.state_hash(), world.pair_limit()), (hash, 100));
    }
}
