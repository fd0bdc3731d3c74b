//! Each output against the brute force, on awkward scenes.

use hitgrid::{BodyIndex, NearPoints, PairBatch};

use crate::oracle::{self, Near};
use crate::scenes::{Float, Scene, in_every_form};

/// `HITGRID_SEEDS` is a factor on the number of seeds.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("HITGRID_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

type Row<const D: usize, T> = (usize, usize, [T; D], T);

pub fn rows<const D: usize, T: Copy>(
    batch: PairBatch<'_, D, T>,
) -> impl Iterator<Item = Row<D, T>> {
    (0..batch.a.len()).map(move |at| {
        let offset = batch.offsets.map(|column| column[at]);
        (batch.a[at] as usize, batch.b[at] as usize, offset, batch.distances_squared[at])
    })
}

/// Holds every output of sorted points to the brute force.
pub fn check_all<const D: usize, T: Float>(scene: &Scene<D, T>, near: &mut NearPoints<'_, D, T>) {
    let lists = oracle::within(scene, scene.cutoff.into());
    let pairs = oracle::pairs(scene, &lists);
    check_pairs(scene, near, &pairs);
    check_batches(scene, near, &pairs);
    check_lists(scene, near, &lists);
    check_sums(scene, near, &lists);
    let mut order: Vec<_> = near.spatial_order().iter().map(|index| index.get()).collect();
    order.sort_unstable();
    assert!(order.into_iter().eq(0..lists.len()));
}

fn check_pairs<const D: usize, T: Float>(
    scene: &Scene<D, T>,
    near: &mut NearPoints<'_, D, T>,
    right: &[(usize, Near<D>)],
) {
    let mut pairs = near.pairs().unwrap().to_vec();
    pairs.sort_unstable();
    assert!(
        pairs
            .iter()
            .map(|pair| (pair.a.get(), pair.b.get()))
            .eq(right.iter().map(|(a, near)| (*a, near.index)))
    );

    let mut pairs = near.pairs_with_offsets().unwrap().to_vec();
    pairs.sort_unstable_by_key(|pair| (pair.a, pair.b));
    assert_eq!(pairs.len(), right.len());
    for (pair, (a, right)) in pairs.iter().zip(right) {
        assert!(pair.a.get() == *a && pair.distance < scene.cutoff);
        right.assert_is(scene, pair.b.get(), pair.offset, pair.distance.into());
    }
}

fn check_batches<const D: usize, T: Float>(
    scene: &Scene<D, T>,
    near: &mut NearPoints<'_, D, T>,
    right: &[(usize, Near<D>)],
) {
    let (mut in_turn, mut parts) = (Vec::new(), vec![Vec::new(); 3]);
    near.for_each_batch(|batch| in_turn.extend(rows(batch)));
    near.fold_batches(&mut parts, |part, batch| part.extend(rows(batch))).unwrap();
    assert!(parts.concat() == in_turn);
    in_turn.sort_unstable_by_key(|&(a, b, ..)| (a, b));
    assert_eq!(in_turn.len(), right.len());
    for (&(a, b, offset, square), &(right_a, right)) in in_turn.iter().zip(right) {
        assert!(
            a == right_a
                && (square.into() - right.square).abs()
                    <= 8.0 * T::PRECISION * right.square + 1e-44
        );
        right.assert_is(scene, b, offset, right.square.sqrt());
    }
}

fn check_lists<const D: usize, T: Float>(
    scene: &Scene<D, T>,
    near: &mut NearPoints<'_, D, T>,
    right: &[Vec<Near<D>>],
) {
    let lists = near.neighbors().unwrap();
    assert_eq!((lists.iter().len(), lists.starts()[0]), (right.len(), 0));
    assert_eq!(lists.starts()[right.len()], lists.items().len());
    for (list, right) in lists.iter().zip(right) {
        let mut list = list.to_vec();
        list.sort_unstable();
        assert!(list.into_iter().map(BodyIndex::get).eq(right.iter().map(|near| near.index)));
    }
    let lists = near.neighbors_with_offsets().unwrap();
    assert_eq!(lists.of(right.len()), []);
    for (query, right) in right.iter().enumerate() {
        let mut list = lists.of(query).to_vec();
        list.sort_unstable_by_key(|near| near.index);
        assert_eq!(list.len(), right.len());
        for (near, right) in list.iter().zip(right) {
            right.assert_is(scene, near.index.get(), near.offset, near.distance.into());
        }
    }
}

fn check_sums<const D: usize, T: Float>(
    scene: &Scene<D, T>,
    near: &mut NearPoints<'_, D, T>,
    right: &[Vec<Near<D>>],
) {
    // Small whole numbers add up exactly.
    let own: Vec<u8> = (0..right.len()).map(|query| (query % 7) as u8).collect();
    let others: Vec<T> =
        (0..scene.targets()[0].len()).map(|index| T::of((index % 251) as f64)).collect();
    let mut totals = vec![[T::of(f64::NAN); 4]; right.len()];
    let term = |offset: [T; D], square: T, own: u8, other: T| {
        [T::of(1.0), T::of(own.into()) * other, square, offset[D - 1]]
    };
    near.sum_with(&mut totals, &own, &others, term).unwrap();
    for ((total, list), &own) in totals.iter().zip(right).zip(&own) {
        let [count, product, squares, along] = total.map(T::into);
        let sum = |term: &dyn Fn(&Near<D>) -> f64| list.iter().map(term).sum::<f64>();
        assert_eq!(
            (count, product),
            (list.len() as f64, sum(&|near| f64::from(own) * (near.index % 251) as f64))
        );
        let rounding = (count + 8.0) * T::PRECISION;
        assert!((squares - sum(&|near| near.square)).abs() <= rounding * squares + 1e-40);
        assert!(
            (along - sum(&|near| near.offset[D - 1])).abs()
                <= rounding * count * scene.cutoff.into()
        );
    }
}

#[test]
fn sums_batches_and_lists_hold_every_pair() {
    fn check<const D: usize, T: Float>() {
        // One search serves all scenes, so that anything left from the last would show.
        let mut search = hitgrid::PointSearch::new();
        for seed in seeds(120) {
            println!("seed {seed} in {D}D");
            let scene = Scene::<D, T>::awkward(seed, if seed % 10 == 0 { 900 } else { 200 });
            search.set_periods(scene.periods.clone()).unwrap();
            check_all(&scene, &mut scene.sort(&mut search));
        }
    }
    in_every_form!(check());
}

#[test]
fn a_fluid_has_the_right_pairs_across_every_seam() {
    fn check<const D: usize, T: Float>() {
        let scene = Scene::<D, T>::fluid(3_000);
        check_all(&scene, &mut scene.sort(&mut scene.search()));
    }
    in_every_form!(check());
}

#[test]
fn the_nearest_come_in_order_with_ties_to_the_lower_index() {
    fn check<const D: usize, T: Float>() {
        let mut search = hitgrid::PointSearch::new();
        let awkward = seeds(90)
            .map(|seed| Scene::<D, T>::awkward(seed, if seed % 10 == 0 { 600 } else { 150 }));
        for (seed, scene) in awkward.chain([Scene::fluid(700), Scene::fluid(701)]).enumerate() {
            println!("seed {seed} in {D}D");
            search.set_periods(scene.periods.clone()).unwrap();
            let bound = (seed % 2 == 0).then_some(scene.cutoff);
            let mut right = oracle::within(&scene, bound.map_or(f64::INFINITY, T::into));
            right.iter_mut().for_each(|list| list.sort_by(|a, b| a.square.total_cmp(&b.square)));
            for k in [10, [0, 1, 5, 6, 40, 130, usize::MAX][seed % 7]] {
                let nearest = scene.nearest(&mut search, k, bound);
                assert_eq!((nearest.iter().len(), nearest.of(right.len())), (right.len(), &[][..]));
                for (list, right) in nearest.iter().zip(&right) {
                    assert_eq!(list.len(), right.len().min(k));
                    assert!(list.is_sorted_by_key(|near| near.distance));
                    for (near, right) in list.iter().zip(right) {
                        right.assert_is(
                            &scene,
                            near.index.get(),
                            near.offset,
                            near.distance.into(),
                        );
                    }
                }
            }
        }
    }
    in_every_form!(check());
}
