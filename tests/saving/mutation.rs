//! Whatever loads, however it was damaged, can be played and saved again.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use crate::level::{Level, level, play};
use crate::long_run::Random;
use crate::{binary, json};

const ROUNDS: usize = 4000;

fn exercise(mut level: Level) {
    let text = json(&level);
    let played = catch_unwind(AssertUnwindSafe(|| {
        let mut copy: Level = postcard::from_bytes(&binary(&level)).unwrap();
        assert_eq!(play(&mut level, 2), play(&mut copy, 2));
        let (world, ..) = &mut level;
        // These may be refused, as with a pair limit of zero, but must return.
        let _ = (world.separate(2), world.update());
        world.retain(|body| body.handle().to_bits() >> 32 & 1 == 0);
        let _ = world.update();
        let again: Level = postcard::from_bytes(&binary(&level)).unwrap();
        assert_eq!(again.0.state_hash(), level.0.state_hash());
    }));
    assert!(played.is_ok(), "{text}");
}

fn assert_both_outcomes_are_common(loaded: usize) {
    assert!((ROUNDS / 10..ROUNDS * 9 / 10).contains(&loaded), "{loaded} loaded");
}

#[test]
fn damaged_bytes_are_refused_or_harmless() {
    let (good, mut random) = (binary(&level()), Random(3));
    let damaged = (0..ROUNDS).filter_map(|_| {
        let mut bytes = good.clone();
        for _ in 0..=random.below(2) {
            let at = random.below(bytes.len());
            match random.below(8) {
                0 => _ = bytes.remove(at),
                1..4 => bytes[at] ^= 1 << random.below(8),
                _ => bytes[at] = random.below(256) as u8,
            }
        }
        postcard::from_bytes(&bytes).ok()
    });
    assert_both_outcomes_are_common(damaged.map(exercise).count());
}

fn paths(value: &Value, path: String, found: &mut Vec<String>) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        paths(item, format!("{path}/{index}"), found);
    }
    for (key, item) in value.as_object().into_iter().flatten() {
        paths(item, format!("{path}/{key}"), found);
    }
    found.push(path);
}

fn damage(value: &mut Value, random: &mut Random) {
    const REALS: [f64; 10] = [0.0, -0.0, 1e-45, 1e-30, 1e-6, -1.0, 1e6, 1e9, -1e9, 3e38];
    const WHOLE: [i64; 9] = [0, 1, 2, 3, -1, 255, (1 << 31) - 1, -(1 << 31), (1 << 32) - 1];
    match value {
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(number) if number.is_f64() => {
            *value = json!(REALS[random.below(REALS.len())])
        }
        Value::Number(_) => *value = json!(WHOLE[random.below(WHOLE.len())]),
        Value::Array(items) if !items.is_empty() => {
            let [a, b] = [(); 2].map(|()| random.below(items.len()));
            match random.below(3) {
                0 => items.swap(a, b),
                1 => items.insert(a, items[b].clone()),
                _ => _ = items.remove(a),
            }
        }
        _ => *value = Value::Null,
    }
}

#[test]
fn extreme_values_and_shuffled_lists_are_refused_or_harmless() {
    let (good, mut random) = (serde_json::to_value(level()).unwrap(), Random(4));
    let mut places = Vec::new();
    paths(&good, String::new(), &mut places);
    let damaged = (0..ROUNDS).filter_map(|_| {
        let mut saved = good.clone();
        for _ in 0..=random.below(3) {
            if let Some(value) = saved.pointer_mut(&places[random.below(places.len())]) {
                damage(value, &mut random);
            }
        }
        serde_json::from_value(saved).ok()
    });
    assert_both_outcomes_are_common(damaged.map(exercise).count());
}
