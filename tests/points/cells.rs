//! Any cell, any cutoff and a size for each point, against the brute force over images.

use std::sync::Mutex;

use hitgrid::{
    IndexAnswers, NearPoints, PeriodicCell, PointNeighbor, PointPair, PointSearch, PointSystem,
    Reach, SimdLevel,
};

use crate::outputs::{rows, seeds};
use crate::scenes::{Float, Random, columns, in_every_form};
use crate::systems::{Image, Sizing, System, dot};
use crate::threads::on_threads;

/// The two points of a result, and its offset.
type Found<const D: usize> = ([usize; 2], [f64; D]);

/// Matches each result with an image of its own, and returns those in the order of the results.
#[track_caller]
fn matched<const D: usize, T: Float>(
    system: &System<D, T>,
    found: impl IntoIterator<Item = Found<D>>,
    right: &[Image<D>],
) -> Vec<Image<D>> {
    let (mut is_taken, tolerance) = (vec![false; right.len()], system.tolerance());
    let mut images = Vec::new();
    for (points, offset) in found {
        let start = right.partition_point(|image| [image.a, image.b] < points);
        let at = (start..right.len()).take_while(|&at| [right[at].a, right[at].b] == points).find(
            |&at| {
                let is_near = |sign: f64| {
                    (0..D).all(|axis| {
                        (offset[axis] - sign * right[at].offset[axis]).abs() <= tolerance
                    })
                };
                // A point and its own image make one pair, which may lead either way.
                !is_taken[at]
                    && (is_near(1.0)
                        || system.points.is_none() && points[0] == points[1] && is_near(-1.0))
            },
        );
        let Some(at) = at else { panic!("{points:?} at {offset:?} is no pair") };
        is_taken[at] = true;
        images.push(right[at]);
    }
    let missed = right.iter().zip(is_taken).find(|(_, is_taken)| !is_taken);
    assert!(missed.is_none(), "{missed:?}");
    images
}

fn halved<const D: usize, T>(system: &System<D, T>, images: &[Image<D>]) -> Vec<Image<D>> {
    let is_first = |image: &Image<D>| (image.a, [0; D]) < (image.b, image.shift);
    images.iter().copied().filter(|image| system.points.is_some() || is_first(image)).collect()
}

fn listed<'a, const D: usize, T: Float>(
    lists: impl Iterator<Item = &'a [PointNeighbor<D, T>]>,
) -> Vec<Found<D>> {
    let all = lists.enumerate().flat_map(|(a, list)| list.iter().map(move |near| (a, near)));
    all.map(|(a, near)| ([a, near.index.get()], near.offset.map(T::into))).collect()
}

fn check_all<const D: usize, T: Float>(system: &System<D, T>, near: &mut NearPoints<'_, D, T>) {
    let full = system.images();
    check_pairs(system, near, &halved(system, &full));
    check_lists(system, near, &full);
    check_sums(system, near, &full);
}

fn check_pairs<const D: usize, T: Float>(
    system: &System<D, T>,
    near: &mut NearPoints<'_, D, T>,
    right: &[Image<D>],
) {
    let tolerance = 2.0 * system.tolerance();
    let mut pairs: Vec<_> =
        near.pairs().unwrap().iter().map(|it| [it.a.get(), it.b.get()]).collect();
    pairs.sort_unstable();
    assert!(pairs.into_iter().eq(right.iter().map(|image| [image.a, image.b])));

    let pairs = near.pairs_with_offsets().unwrap().to_vec();
    let found = pairs.iter().map(|pair| ([pair.a.get(), pair.b.get()], pair.offset.map(T::into)));
    let images = matched(system, found, right);
    for (pair, image) in pairs.iter().zip(&images) {
        assert!((pair.distance.into() - image.distance).abs() <= tolerance);
    }
    let (mut runs, streamed) = (0, Mutex::new(Vec::new()));
    let count = near.stream(
        |_| {
            runs += 1;
            runs
        },
        |run, pairs: &[PointPair<D, T>]| streamed.lock().unwrap().push((run, pairs.to_vec())),
    );
    let mut streamed = streamed.into_inner().unwrap();
    streamed.sort_by_key(|(run, _)| *run);
    assert!(streamed.into_iter().flat_map(|(_, run)| run).eq(pairs) && count == Ok(right.len()));

    let contacts = near.contacts().unwrap();
    assert_eq!(contacts.len(), images.len());
    for (contact, image) in contacts.iter().zip(&images) {
        let (normal, depth) = (contact.normal.map(T::into), contact.depth.into());
        assert_eq!([contact.a.get(), contact.b.get()], [image.a, image.b]);
        assert!(depth > 0.0 && (depth - (image.reach - image.distance)).abs() <= tolerance);
        assert!((dot(normal, normal) - 1.0).abs() <= 8.0 * T::PRECISION, "{contact:?}");
        let along = dot(normal, image.offset);
        let along = if image.a == image.b { along.abs() } else { along };
        assert!((along - image.distance).abs() <= 2.0 * tolerance);
    }

    let mut batches = Vec::new();
    near.for_each_batch(|batch| batches.extend(rows(batch)));
    matched(system, batches.iter().map(|&(a, b, offset, _)| ([a, b], offset.map(T::into))), right);
}

fn check_lists<const D: usize, T: Float>(
    system: &System<D, T>,
    near: &mut NearPoints<'_, D, T>,
    right: &[Image<D>],
) {
    let len = system.queries[0].len();
    let lists: Vec<_> = near.neighbors_with_offsets().unwrap().iter().map(<[_]>::to_vec).collect();
    matched(system, listed(lists.iter().map(Vec::as_slice)), right);
    for (plain, list) in near.neighbors().unwrap().iter().zip(&lists) {
        assert!(plain.iter().eq(list.iter().map(|near| &near.index)));
    }
    let (mut counts, visited) = (vec![usize::MAX; len], Mutex::new(vec![Vec::new(); len]));
    near.count_neighbors(&mut counts).unwrap();
    assert!(counts.into_iter().eq(lists.iter().map(Vec::len)));
    near.for_each_list(|query, list| visited.lock().unwrap()[query.get()].extend_from_slice(list))
        .unwrap();
    assert!(visited.into_inner().unwrap() == lists);
    let mut order: Vec<_> = near.spatial_order().iter().map(|index| index.get()).collect();
    order.sort_unstable();
    assert!(order.into_iter().eq(0..len));
}

fn check_sums<const D: usize, T: Float>(
    system: &System<D, T>,
    near: &mut NearPoints<'_, D, T>,
    right: &[Image<D>],
) {
    let own: Vec<u8> = (0..system.queries[0].len()).map(|query| (query % 7) as u8).collect();
    let others: Vec<u8> = (0..system.targets()[0].len()).map(|index| (index % 251) as u8).collect();
    let mut totals = vec![[T::of(f64::NAN); 3]; own.len()];
    near.sum_with(&mut totals, &own, &others, |offset, _, own, other| {
        [T::of(1.0), T::of(f64::from(own) * f64::from(other)), offset[D - 1]]
    })
    .unwrap();
    let mut expected = vec![[0.0; 3]; own.len()];
    for image in right {
        let term = [1.0, f64::from(own[image.a]) * f64::from(others[image.b]), image.offset[D - 1]];
        (0..3).for_each(|part| expected[image.a][part] += term[part]);
    }
    for (total, right) in totals.iter().zip(expected) {
        let total = total.map(T::into);
        assert_eq!(total[..2], right[..2]);
        assert!(
            (total[2] - right[2]).abs()
                <= right[0] * (system.tolerance() + right[0] * T::PRECISION)
        );
    }
}

#[test]
fn every_result_has_every_image_within_reach() {
    fn check<const D: usize, T: Float>() {
        let mut search = PointSearch::new();
        for seed in seeds(150) {
            println!("seed {seed} in {D}D");
            let system = System::<D, T>::random(seed, if seed % 10 == 0 { 500 } else { 80 });
            check_all(&system, &mut system.sort(&mut search));
        }
    }
    in_every_form!(check());
}

#[test]
fn shifts_lead_to_the_images_alone_and_in_many_systems() {
    fn check<const D: usize, T: Float>(sizing: Sizing) {
        let (mut search, mut expected) = (PointSearch::new(), Vec::new());
        let (mut points, mut sizes, mut systems) =
            ([(); D].map(|()| Vec::new()), Vec::new(), Vec::new());
        for seed in seeds(60) {
            println!("seed {seed} in {D}D");
            let system = System {
                points: None,
                sizing,
                cutoff: T::of(1.5),
                ..System::<D, T>::random(seed, 60)
            };
            search.set_cell(system.cell());
            let pairs = search.pairs_with_shifts(columns(&system.queries), system.reach()).unwrap();
            let pairs: Vec<_> = pairs.iter().map(|it| (it.a.get(), it.b.get(), it.shift)).collect();
            let mut ordered = pairs.clone();
            for (_, _, shift) in ordered.iter_mut().filter(|(a, b, _)| a == b) {
                *shift = shift.map(|along| -along).max(*shift);
            }
            ordered.sort_unstable();
            let right = halved(&system, &system.images());
            assert!(ordered.into_iter().eq(right.iter().map(|it| (it.a, it.b, it.shift))));

            let start = sizes.len();
            expected.push(Vec::from_iter(
                pairs.iter().map(|&(a, b, shift)| (a + start, b + start, shift)),
            ));
            points
                .iter_mut()
                .zip(&system.queries)
                .for_each(|(all, own)| all.extend_from_slice(own));
            sizes.extend_from_slice(&system.sizes[0]);
            systems.push(PointSystem::new(sizes.len() - start, system.cell()));
        }
        let reach =
            if sizing == Sizing::Radii { Reach::Radii(&sizes) } else { Reach::Cutoff(T::of(1.5)) };
        for threads in [1, 3] {
            let found = on_threads(threads, || {
                search
                    .pairs_in_systems(columns(&points), reach, &systems)
                    .unwrap()
                    .iter()
                    .map(<[_]>::to_vec)
                    .collect::<Vec<_>>()
            });
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.iter().zip(&expected) {
                assert!(
                    found
                        .iter()
                        .map(|it| (it.a.get(), it.b.get(), it.shift))
                        .eq(expected.iter().copied())
                );
            }
        }
    }
    in_every_form!(check(Sizing::Cutoff));
    in_every_form!(check(Sizing::Radii));
}

#[test]
fn a_skin_outlasts_small_moves_of_the_points_the_sizes_and_the_cell() {
    fn check<const D: usize, T: Float>() {
        let (mut reused, mut rebuilt) = (0, 0);
        for seed in seeds(40) {
            println!("seed {seed} in {D}D");
            let (mut system, random) = (System::<D, T>::random(seed, 60), &mut Random(seed));
            let mut search = PointSearch::new();
            search.set_skin(T::of(0.3)).unwrap();
            for step in 0..7 {
                check_all(&system, &mut system.sort(&mut search));
                *(if search.stats().rebuilt { &mut rebuilt } else { &mut reused }) +=
                    usize::from(step > 0);
                // Every value stays on a grid on which wrapping is exact.
                let snap = |value: f64| (value * 4096.0).round() / 4096.0;
                let scales = [(); D].map(|()| f64::from(random.between(0.99, 1.01)));
                for vector in system.vectors.iter_mut().flatten() {
                    *vector = std::array::from_fn(|axis| snap(vector[axis] * scales[axis]));
                }
                let mut jitter = || 0.08 * f64::from(random.unit() - 0.5);
                for set in [&mut system.queries].into_iter().chain(&mut system.points) {
                    for (column, scale) in set.iter_mut().zip(scales) {
                        column
                            .iter_mut()
                            .for_each(|at| *at = T::of(snap((*at).into() * scale + jitter())));
                    }
                }
                for size in system.sizes.iter_mut().flatten() {
                    *size = T::of(((*size).into() + jitter() / 4.0).max(0.0));
                }
            }
        }
        assert!(reused > rebuilt && rebuilt > 10, "{reused} and {rebuilt}");
    }
    in_every_form!(check());
}

#[track_caller]
fn check_nearest<'a, const D: usize, T: Float>(
    system: &System<D, T>,
    found: impl ExactSizeIterator<Item = &'a [PointNeighbor<D, T>]>,
    right: &[Vec<Image<D>>],
    (k, bound): (usize, Option<T>),
) {
    let tolerance = 2.0 * system.tolerance();
    assert_eq!(found.len(), right.len());
    for (list, right) in found.zip(right) {
        let within = |slack: f64| {
            let bound = bound.map_or(f64::INFINITY, T::into) + slack;
            right.iter().take(k).filter(|image| image.distance < bound).count()
        };
        assert!((within(-1e-12)..=within(1e-12)).contains(&list.len()), "{list:?}");
        for (at, (near, image)) in list.iter().zip(right).enumerate() {
            let own = right.iter().find(|image| image.b == near.index.get()).unwrap();
            let offset = near.offset.map(T::into);
            assert!((own.distance - image.distance).abs() <= 1e-11, "{near:?} for {image:?}");
            assert!((near.distance.into() - own.distance).abs() <= tolerance);
            assert!((dot(offset, offset).sqrt() - own.distance).abs() <= tolerance);
            assert!(list[..at].iter().all(|earlier| earlier.index != near.index));
        }
    }
}

#[test]
fn the_nearest_are_found_in_any_cell_and_in_an_index() {
    fn check<const D: usize, T: Float>() {
        let (mut search, mut answers) = (PointSearch::new(), IndexAnswers::new());
        for seed in seeds(50) {
            println!("seed {seed} in {D}D");
            let mut system = System::<D, T>::random(seed, if seed % 10 == 0 { 150 } else { 40 });
            let question @ (k, bound) =
                ([1, 6, 20, 999][seed as usize % 4], (seed % 3 == 0).then_some(system.cutoff));
            search.set_cell(system.cell());
            let (queries, points) = (columns(&system.queries), columns(system.targets()));
            let found = match system.points {
                None => search.nearest(points, k, bound),
                Some(_) => search.nearest_between(queries, points, k, bound),
            };
            let found: Vec<_> = found.unwrap().iter().map(<[_]>::to_vec).collect();
            check_nearest(&system, found.iter().map(Vec::as_slice), &system.nearest(), question);
            let visited = Mutex::new(vec![Vec::new(); found.len()]);
            let given = system.points.is_some().then_some(queries);
            search
                .for_each_nearest(given, points, k, bound, |query, list| {
                    visited.lock().unwrap()[query.get()].extend_from_slice(list)
                })
                .unwrap();
            assert!(visited.into_inner().unwrap() == found);

            let index = search.index(points).unwrap();
            system.points = Some(system.targets().clone());
            system.sizing = [Sizing::Cutoff, Sizing::Cutoffs][seed as usize % 2];
            let queries = columns(&system.queries);
            let found = index.nearest(queries, k, bound, &mut answers).unwrap();
            check_nearest(&system, found.iter(), &system.nearest(), question);
            let found = index.within(queries, system.reach(), &mut answers).unwrap();
            matched(&system, listed(found.iter()), &system.images());
        }
    }
    in_every_form!(check());
}

#[test]
fn an_index_answers_many_threads_as_the_search_does() {
    let system = crate::scenes::Scene::<3, f32>::fluid(20_000);
    let (mut search, points) = (system.search(), columns(&system.queries));
    let index = search.index(points).unwrap();
    let right = search.nearest_between(points, points, 7, None).unwrap();
    std::thread::scope(|scope| {
        for batch in [1, 300, 20_000] {
            let index = &index;
            scope.spawn(move || {
                let mut answers = IndexAnswers::new();
                for start in (0..=20_000 - batch).step_by(batch * 7) {
                    let queries = points.map(|column| &column[start..start + batch]);
                    let found = index.nearest(queries, 7, None, &mut answers).unwrap();
                    for (found, right) in found.iter().zip(right.iter().skip(start)) {
                        assert!(
                            found.iter().map(|it| it.index).eq(right.iter().map(|it| it.index))
                        );
                    }
                }
            });
        }
    });
}

#[test]
fn cells_and_sizes_give_the_same_bits_everywhere() {
    fn check<const D: usize, T: Float>() {
        for seed in 0..10 {
            let system = System::<D, T>::random(seed, 5_000);
            let results = |level: SimdLevel, threads: usize| {
                on_threads(threads, || {
                    let mut search = PointSearch::new();
                    search.set_simd(level).unwrap();
                    search.set_skin(T::of([0.0, 0.2][seed as usize % 2])).unwrap();
                    let mut near = system.sort(&mut search);
                    let mut totals = vec![[T::of(0.0); D]; system.queries[0].len()];
                    near.sum(&mut totals, |offset, square| offset.map(|along| along * square))
                        .unwrap();
                    (
                        totals,
                        near.contacts().unwrap().to_vec(),
                        near.neighbors().unwrap().items().to_vec(),
                    )
                })
            };
            let expected = results(SimdLevel::Scalar, 1);
            for (level, threads) in SimdLevel::available().zip([2, 3, 1].into_iter().cycle()) {
                assert!(results(level, threads) == expected, "seed {seed} at {level:?}");
            }
        }
    }
    in_every_form!(check());
}

#[test]
fn lengths_and_angles_make_the_usual_cell() {
    let upright = PeriodicCell::from_lengths_and_angles([2.0, 3.0, 4.0], [90.0; 3]).unwrap();
    assert_eq!(upright.vectors(), [[2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 4.0]].map(Some));
    let cell = PeriodicCell::from_lengths_and_angles([2.0; 3], [60.0, 60.0, 90.0]).unwrap();
    let [x, y, z] = cell.vectors()[2].unwrap();
    assert!((x - 1.0).abs() + (y - 1.0).abs() + (z - 2f64.sqrt()).abs() < 1e-14);
}
