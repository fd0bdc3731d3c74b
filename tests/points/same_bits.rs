//! The same bits in the same order, at every SIMD level and on any number of threads.

use std::fmt::Write;

use hitgrid::SimdLevel;

use crate::outputs::rows;
use crate::scenes::{Float, Scene, in_every_form};
use crate::threads::on_threads;

/// Each output, as its length and a hash of its bits.
fn outputs<const D: usize, T: Float>(scene: &Scene<D, T>, level: SimdLevel, skin: f64) -> String {
    let mut text = String::new();
    let mut add = |name: &str, values: &mut dyn Iterator<Item = (usize, [T; D], T)>| {
        let bits = values.flat_map(|(index, offset, length)| {
            offset
                .into_iter()
                .chain([length])
                .map(|value| value.into().to_bits())
                .chain([index as u64])
        });
        let (count, hash) = bits.fold((0, 0u64), |(count, hash), bits| {
            (count + 1, (hash.rotate_left(9) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15))
        });
        writeln!(text, "{name} {count} {hash:x}").unwrap();
    };
    let (mut search, zero) = (scene.search(), T::of(0.0));
    search.set_simd(level).unwrap();
    search.set_skin(T::of(skin * scene.cutoff.into())).unwrap();
    let mut near = scene.sort(&mut search);
    let mut totals = vec![[zero; D]; scene.queries[0].len()];
    near.sum(&mut totals, |offset, square| offset.map(|along| along / (square + T::of(0.1))))
        .unwrap();
    add("sum", &mut totals.iter().map(|&total| (0, total, zero)));
    let mut parts = vec![Vec::new(); 5];
    near.fold_batches(&mut parts, |part, batch| part.extend(rows(batch))).unwrap();
    parts.iter().for_each(|part| {
        add("batches", &mut part.iter().map(|&(a, b, offset, square)| (a + 7 * b, offset, square)))
    });
    add(
        "pairs",
        &mut near
            .pairs_with_offsets()
            .unwrap()
            .iter()
            .map(|pair| (pair.a.get() + 7 * pair.b.get(), pair.offset, pair.distance)),
    );
    add(
        "lists",
        &mut near
            .neighbors_with_offsets()
            .unwrap()
            .items()
            .iter()
            .map(|near| (near.index.get(), near.offset, near.distance)),
    );
    add("order", &mut near.spatial_order().iter().map(|index| (index.get(), [zero; D], zero)));
    add(
        "nearest",
        &mut scene
            .nearest(&mut search, 7, None)
            .iter()
            .flatten()
            .map(|near| (near.index.get(), near.offset, near.distance)),
    );
    text
}

#[test]
fn at_every_level() {
    fn check<const D: usize, T: Float>() {
        for (seed, scene) in (0..20)
            .map(|seed| Scene::<D, T>::awkward(seed, 150))
            .chain([Scene::fluid(1_000)])
            .enumerate()
        {
            let skin = [0.0, 0.0, 0.3][seed % 3];
            let right = outputs(&scene, SimdLevel::Scalar, skin);
            SimdLevel::available().skip(1).for_each(|level| {
                assert_eq!(outputs(&scene, level, skin), right, "{level} {seed}")
            });
        }
    }
    in_every_form!(check());
}

#[test]
fn on_any_number_of_threads() {
    fn check<const D: usize, T: Float>(count: usize, skin: f64) {
        let mut scene = Scene::<D, T>::fluid(count);
        // A far point, and one outside its period.
        scene.periods[D - 1] = None;
        (scene.queries[D - 1][3], scene.queries[0][4]) = (T::of(1e8), T::of(-0.5));
        let [one, five] =
            [1, 5].map(|threads| on_threads(threads, || outputs(&scene, SimdLevel::best(), skin)));
        assert_eq!(one, five);
    }
    check::<2, f32>(41_000, 0.0);
    check::<3, f64>(33_000, 0.2);
}
