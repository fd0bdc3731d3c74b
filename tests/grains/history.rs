//! `ContactHistory` against a hash map.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hitgrid::{Body, BodyContact, ContactHistory, Shape, World};

use crate::support::{Oracle, Random};
use crate::threads::on_threads;

/// Changes a list of distinct pairs in one of the ways that a simulation does.
fn change(pairs: &mut Vec<(u64, u64)>, way: usize, next_id: &mut u64, random: &mut Random) {
    let len = pairs.len();
    let mut fresh = |random: &mut Random| {
        *next_id += 1;
        (*next_id << 40, random.below(50) as u64)
    };
    match way {
        0 => pairs.extend((0..len / 2 + 3).map(|_| fresh(random))),
        1 => pairs.chunks_mut(40).for_each(|run| random.shuffle(run)),
        2 => pairs.retain(|_| random.below(10) > 0),
        3 => pairs.iter_mut().step_by(3).for_each(|pair| *pair = (pair.1, pair.0)),
        4 => random.shuffle(pairs),
        5 => drop(pairs.drain(len / 3..len / 2)),
        6 => drop(pairs.splice(0..0, (0..len / 5).map(|_| fresh(random)))),
        7 => pairs.iter_mut().step_by(17).for_each(|pair| *pair = fresh(random)),
        _ => {}
    }
}

#[test]
fn values_follow_their_pairs_through_any_change() {
    for (seed, count) in (0..40).map(|seed| (seed, seed * seed)).chain([(40, 140_000)]) {
        let (mut random, mut next_id) = (Random(seed), count);
        let mut pairs: Vec<(u64, u64)> = (1..=count).map(|id| (id << 40, id % 7)).collect();
        let mut history = ContactHistory::new().on_swap(|value: &mut i64| *value = -*value);
        let mut oracle = Oracle::default();
        let mut ways: Vec<usize> = (0..9).collect();
        random.shuffle(&mut ways);
        on_threads(1 + seed as usize % 3, || {
            for way in [0, 3].into_iter().chain(ways) {
                change(&mut pairs, way, &mut next_id, &mut random);
                oracle.check(&pairs, history.update(&pairs, |&pair| pair).unwrap());
            }
        });
        assert!(oracle.kept > 0 && oracle.swapped > 0);
        assert!(history.iter().map(|(key, _)| key).eq(&pairs));
    }
}

#[test]
fn between_two_sets_a_swapped_pair_is_another_contact() {
    let mut history = ContactHistory::new();
    history.update_by_key(&[(3, 5), (1, 2)], |&key| key).unwrap().copy_from_slice(&[35, 12]);
    assert_eq!(history.update_by_key(&[(2, 1), (5, 3), (3, 5)], |&key| key).unwrap(), [0, 0, 35]);
}

#[test]
fn equal_keys_keep_a_value_each_and_match_alike_on_any_threads() {
    let run = |kinds: usize| {
        let (mut random, mut history, mut stamp) = (Random(7), ContactHistory::new(), 0);
        let (mut old, mut seen) = (HashMap::<_, HashSet<u32>>::new(), Vec::new());
        for count in [150_000, 140_000, 160_000] {
            let keys: Vec<_> = (0..count).map(|_| (0, random.below(kinds))).collect();
            let values = history.update(&keys, |&key| key).unwrap();
            seen.extend_from_slice(values);
            for (key, value) in keys.iter().zip(&*values).filter(|(_, value)| **value != 0) {
                assert!(old.get_mut(key).unwrap().remove(value));
            }
            // A contact starts afresh only when its key has no value left.
            for (key, _) in keys.iter().zip(&*values).filter(|(_, value)| **value == 0) {
                assert!(old.get(key).is_none_or(HashSet::is_empty));
            }
            old.clear();
            for (key, value) in keys.iter().zip(values) {
                stamp += 1;
                *value = stamp;
                old.entry(*key).or_default().insert(stamp);
            }
        }
        seen
    };
    for kinds in [1, 20_000] {
        assert!(on_threads(1, || run(kinds)) == on_threads(3, || run(kinds)));
    }
}

#[test]
fn the_value_of_a_contact_that_ends_is_dropped_and_does_not_come_back() {
    let (mut history, token) = (ContactHistory::new(), Arc::new(()));
    let pairs = [(1, 2), (2, 3), (3, 4)];
    history.update(&pairs, |&pair| pair).unwrap().fill(Some(token.clone()));
    history.update(&pairs[1..], |&pair| pair).unwrap();
    assert_eq!(Arc::strong_count(&token), 3);
    let mut copy = history.clone();
    let values = copy.update(&pairs, |&pair| pair).unwrap();
    assert_eq!(values.iter().map(Option::is_some).collect::<Vec<_>>(), [false, true, true]);
    drop(copy);
    assert!(history.update(&pairs[..0], |&pair| pair).unwrap().is_empty());
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn handles_survive_a_removal_and_a_reused_slot_starts_afresh() {
    let mut world = World::new();
    let disc = |x: f32| Body::new(Shape::circle(1.0)).at([x, 0.0]);
    let handles = [0.0, 1.5, 3.0].map(|x| world.insert(disc(x)).unwrap());
    let mut history = ContactHistory::new();
    let mut ages = |world: &mut World| {
        world.update().unwrap();
        let contacts: Vec<BodyContact> = world.contacts().collect();
        let ages = history.update(&contacts, |contact| (contact.a, contact.b)).unwrap();
        ages.iter_mut().for_each(|age: &mut u32| *age += 1);
        let has_last = contacts.iter().map(|contact| contact.a.max(contact.b) == handles[2]);
        has_last.zip(ages.to_vec()).collect::<HashMap<_, _>>()
    };
    ages(&mut world);
    world.remove(handles[0]).unwrap();
    world.insert(disc(0.0)).unwrap();
    assert_eq!(ages(&mut world), HashMap::from([(true, 2), (false, 1)]));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn too_many_contacts_are_refused_and_nothing_is_lost() {
    let mut history = ContactHistory::new();
    history.update(&[()], |()| (1, 2)).unwrap()[0] = 5;
    let error = history.update(&[(); 1 << 32], |()| (1, 2)).unwrap_err();
    assert!(error.to_string().contains("more contacts than the limit"), "{error}");
    assert_eq!(history.update(&[()], |()| (1, 2)).unwrap(), [5]);
}
