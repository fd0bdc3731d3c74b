//! `ContactTracker` against a detector and a hash map.

use std::sync::Arc;

use hitgrid::{Contact, ContactTracker, Detector, Error, SimdLevel};

use crate::support::{Circles, Oracle, Random};
use crate::threads::on_threads;

fn bits(contacts: &[Contact]) -> Vec<[u32; 5]> {
    let bits = |one: &Contact| {
        let [x, y, depth] = [one.normal.x, one.normal.y, one.depth].map(f32::to_bits);
        [one.a.into(), one.b.into(), x, y, depth]
    };
    contacts.iter().map(bits).collect()
}

/// Grains jiggle, and now and then one jumps, grows or leaves, or all change places.
fn run(seed: u64, count: usize, steps: usize, (scale, skin): (f32, f32), level: SimdLevel) {
    let mut random = Random(seed);
    let reach = (count as f32).sqrt() / 2.0 * scale;
    let mut grains: Vec<_> = (0..count as u32)
        .map(|id| (id, random.point(reach), random.between(0.0, 0.7) * scale))
        .collect();
    let tracker = ContactTracker::new(skin * scale).unwrap();
    let mut tracker = tracker.on_swap(|value: &mut i64| *value = -*value);
    tracker.set_simd(level).unwrap();
    let (mut detector, mut oracle) = (Detector::default(), Oracle::default());
    for step in 0..steps {
        grains.iter_mut().for_each(|grain| grain.1 += random.point(0.03 * scale));
        let one = random.below(grains.len());
        match step % 30 {
            3 => random.shuffle(&mut grains),
            9 => grains[one].1 = grains[0].1,
            14 => grains[one].2 += 2.0 * scale,
            19 => drop(grains.swap_remove(one)),
            // Another grain takes the very place of one that left.
            22 => grains[one].0 += count as u32,
            _ => {}
        }
        let ids: Vec<u32> = grains.iter().map(|grain| grain.0).collect();
        let Circles { xs, ys, radii } = grains.iter().map(|grain| (grain.1, grain.2)).collect();
        let (contacts, values) = tracker.circles(&ids, &xs, &ys, &radii).unwrap();
        let mut expected = bits(detector.circles(&xs, &ys, &radii).unwrap());
        expected.sort_unstable();
        assert!(bits(contacts) == expected, "seed {seed}, step {step}, {level}");
        let keys: Vec<_> = contacts.iter().map(|one| (ids[one.a], ids[one.b])).collect();
        oracle.check(&keys, values);
        tracker = if step == 6 { tracker.clone() } else { tracker };
    }
    assert!(oracle.kept > 0 && oracle.swapped > 0);
}

#[test]
fn it_gives_a_detectors_contacts_and_keeps_their_values_with_any_skin() {
    let settings = [(1.0, 0.0), (1.0, 0.2), (1.0, 0.6), (1.0, 5.0), (1e-24, 0.3), (1e6, 0.3)];
    for (seed, level) in (0..).zip(SimdLevel::available()) {
        for (at, setting) in settings.into_iter().enumerate() {
            run(seed * 10 + at as u64, 100 + 77 * at, 90, setting, level);
        }
    }
}

#[test]
fn and_so_it_does_on_several_threads() {
    on_threads(3, || run(1, 40_000, 6, (1.0, 0.6), SimdLevel::best()));
}

#[test]
fn a_pair_that_parts_within_the_skin_loses_its_value() {
    let (mut tracker, token) = (ContactTracker::new(4.0).unwrap(), Arc::new(()));
    let mut at = |x: f32| {
        let (_, values) = tracker.circles(&[1, 2], &[0.0, x], &[0.0; 2], &[1.0; 2]).unwrap();
        values.first_mut().map(|value: &mut Option<_>| value.replace(token.clone()).is_some())
    };
    assert_eq!([1.5, 1.9, 2.0].map(&mut at), [Some(false), Some(true), None]);
    assert_eq!(Arc::strong_count(&token), 1);
    assert_eq!(at(1.9), Some(false));
    assert!(tracker.circles(&[], &[], &[], &[]).unwrap().0.is_empty());
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn bad_input_is_named_and_loses_no_value() {
    let skin = ContactTracker::<u32, u8>::new(-1.0).unwrap_err();
    assert_eq!(skin.to_string(), "skin: skin is negative (-1)");
    let mut tracker = ContactTracker::new(0.5).unwrap();
    tracker.set_pair_limit(2);
    let (ids, xs, ys, radii) = ([1, 2, 3], [0.0, 1.5, 9.0], [0.0; 3], [1.0; 3]);
    tracker.circles(&ids, &xs, &ys, &radii).unwrap().1[0] = 7;
    let mut refusal = |ids: &[u32], xs: &[f32], radii: &[f32]| {
        let error = tracker.circles(ids, xs, &ys, radii).unwrap_err();
        assert_eq!(tracker.circles(&[1, 2, 3], &[0.0, 1.5, 9.0], &ys, &[1.0; 3]).unwrap().1, [7]);
        error
    };
    assert_eq!(refusal(&ids[1..], &xs, &radii).to_string(), "ids has 2 values for 3 bodies");
    assert!(refusal(&ids, &[0.0, f32::NAN, 9.0], &radii).to_string().starts_with("body 1: x"));
    assert!(refusal(&ids, &xs, &[1.0, 1.0, -0.1]).to_string().starts_with("body 2: radius"));
    assert!(matches!(refusal(&ids, &[0.0; 3], &radii), Error::TooManyPairs { limit: 2, .. }));
}
