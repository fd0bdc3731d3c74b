//! Ending a call early, and keeping its work on the calling thread.

use std::sync::atomic::{AtomicUsize, Ordering};

use hitgrid::{
    Bodies, Detector, Error, MatchLists, Overlaps, PointSearch, Ray, Strategy, Vec2, Wall, Walls,
    World, interruptible, keep_work_on_this_thread,
};

use crate::long_run::Random;
use crate::{ALL, ball, on_threads};

fn points() -> Vec<Vec2> {
    let mut random = Random(5);
    (0..6_000).map(|_| Vec2::new(random.unit(), random.unit()) * 150.0).collect()
}

/// Interrupts a call at its first check and at later ones. Each time it must fail or be whole, and
/// leave `state` fit to give the right answer.
fn check<S: Send, R: PartialEq + Send>(
    make: impl Fn() -> S + Sync,
    call: impl Fn(&mut S) -> Result<R, Error> + Sync,
) {
    let expected = call(&mut make()).unwrap();
    for (threads, patience) in [(1, 0), (1, 3), (3, 0), (3, 2), (3, 40)] {
        let (mut state, asked) = (make(), AtomicUsize::new(0));
        let should_stop = || asked.fetch_add(1, Ordering::Relaxed) == patience;
        let first = on_threads(threads, || interruptible(&should_stop, || call(&mut state)));
        if asked.into_inner() > patience {
            assert!(first == Err(Error::Interrupted));
            assert!(call(&mut state).unwrap() == expected);
        } else {
            assert!(patience > 0 && first.unwrap() == expected);
        }
    }
}

#[test]
fn an_interrupted_world_is_as_it_was() {
    let points = points();
    let world = || {
        let mut world = World::new();
        let bodies = points.iter().map(|at| ball(at.x, at.y, 0.8).events());
        let bullet = ball(-9.0, 70.0, 1.0).stops_at_solids();
        let handles = world.insert_many(&Vec::from_iter(bodies.chain([bullet]))).unwrap();
        world.set_position(handles[points.len()], [99.0, 70.0]).unwrap();
        world
    };
    check(world, |world| world.update().map(|()| world.state_hash()));
    check(world, |world| world.separate(3).map(|_| world.state_hash()));
    check(world, |world| {
        let (bodies, moves) = (world.handles().to_vec(), vec![1.0; world.len()]);
        world.move_crowd(&bodies, &moves, &moves).map(|()| world.state_hash())
    });
    check(world, |world| {
        let (rays, mut hits) =
            (Vec::from_iter(points.iter().map(|&at| Ray::new(at, Vec2::X))), Vec::new());
        world.cast_rays(&rays, ALL, &mut hits).map(|()| hits)
    });
    check(world, |world| {
        let mut found = Overlaps::new();
        world.query_points(&points, ALL, &mut found).map(|()| found.bodies.items().to_vec())
    });
    check(world, |world| {
        let mut found = MatchLists::new();
        world.nearest_many(&points, 3, 9.0, ALL, &mut found).map(|()| found.items().to_vec())
    });
}

#[test]
fn an_interrupted_search_can_be_used_again() {
    let (xs, ys): (Vec<f32>, Vec<f32>) = points().iter().map(|at| (at.x, at.y)).unzip();
    let radii = vec![0.8; xs.len()];
    for &strategy in Strategy::ALL {
        let circles = Bodies::circles(&xs, &ys, &radii);
        check(|| Detector::new(strategy), |detector| detector.contacts(circles).map(<[_]>::len));
    }
    let search = || {
        let mut search = PointSearch::<2>::new();
        search.set_skin(0.5).unwrap();
        search
    };
    check(search, |search| Ok(search.within([&xs, &ys], 3.0)?.pairs()?.len()));
    check(search, |search| Ok(search.within([&xs, &ys], 3.0)?.neighbors()?.items().to_vec()));
    check(search, |search| Ok(search.nearest([&xs, &ys], 4, None)?.of(5_000usize).to_vec()));
    check(
        || (),
        |()| {
            let mut walls =
                Walls::new([Wall::polyline(xs.iter().zip(&ys).map(|(&x, &y)| [x, y]).take(9))])?;
            Ok(walls.contacts(&xs, &ys, &radii)?.to_vec())
        },
    );
}

#[test]
fn a_thread_can_keep_its_work() {
    let (points, mut world, mut found) = (points(), World::new(), Overlaps::new());
    world.insert(ball(0.0, 0.0, 999.0)).unwrap();
    let caller = std::thread::current().id();
    let is_on_caller = |_, _| std::thread::current().id() == caller;
    keep_work_on_this_thread(true);
    world.query_points(&points, ALL.batch_predicate(&is_on_caller), &mut found).unwrap();
    keep_work_on_this_thread(false);
    assert_eq!(found.bodies.items().len(), points.len());
}
