//! Every strategy, setting and SIMD level against the oracle.

use hitgrid::{Contact, Detector, Grid, Quadtree, RTree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::oracle::*;
use crate::sets::{Random, awkward};

pub fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

fn detectors(random: &mut Random) -> Vec<Detector> {
    let mut detectors: Vec<_> = each_strategy().collect();
    let cell_size = random.pick(&[1e-9, 0.25, 1.0, 4.0, 1e9]);
    let leaf_size = random.pick(&[1, 3, 17, 100, usize::MAX]);
    detectors.push(Detector::with_broad_phase(Grid::with_cell_size(cell_size).unwrap()));
    detectors.push(Detector::with_broad_phase(Quadtree::with_leaf_size(leaf_size).unwrap()));
    detectors.push(Detector::with_broad_phase(RTree::with_leaf_size(leaf_size).unwrap()));
    detectors
}

fn count(random: &mut Random) -> usize {
    let most = random.pick(&[2, 4, 40, 300, 700]);
    random.below(most)
}

/// Runs a search on every detector at every level, and returns the contacts that all agree on.
fn agreed(
    detectors: &mut [Detector],
    search: impl Fn(&mut Detector) -> Vec<Contact>,
) -> Vec<Contact> {
    let mut reference = None;
    for detector in detectors {
        let mut contacts = search(detector);
        for mut other in at_each_level(detector) {
            assert!(contact_bits(&search(&mut other)) == contact_bits(&contacts), "{other:?}");
        }
        contacts.sort_by_key(|contact| (contact.a, contact.b));
        let reference = reference.get_or_insert_with(|| contacts.clone());
        assert!(contact_bits(&contacts) == contact_bits(reference), "{detector:?}");
    }
    reference.unwrap()
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn contacts_within_a_set_match_the_oracle_frame_after_frame(seed: u64) {
        let random = &mut Random(seed);
        let mut detectors = detectors(random);
        for frame in 0..4 {
            let count = count(random);
            let set = awkward(random, frame % 2 == 0, count);
            let contacts = agreed(&mut detectors, |d| d.contacts(set.bodies()).unwrap().to_vec());
            prop_assert!(sorted_pairs(&contacts) == pairs_within(&set));
            contacts.iter().for_each(|c| assert_way_out(c, set.body(c.a.get()), set.body(c.b.get())));
        }
    }

    #[test]
    fn contacts_between_sets_of_any_kinds_match_the_oracle(seed: u64) {
        let random = &mut Random(seed);
        let mut detectors = detectors(random);
        for kinds in [[false, false], [false, true], [true, false], [true, true]] {
            let place = random.below(1 << 30) as u64;
            let [first, second] = kinds.map(|is_boxes| awkward(&mut Random(place), is_boxes, count(random)));
            let search = |d: &mut Detector| d.contacts_between(first.bodies(), second.bodies()).unwrap().to_vec();
            let contacts = agreed(&mut detectors, search);
            prop_assert!(sorted_pairs(&contacts) == pairs_between(&first, &second));
            contacts.iter().for_each(|c| assert_way_out(c, first.body(c.a.get()), second.body(c.b.get())));
        }
    }

    #[test]
    fn the_candidates_of_boxes_are_their_overlaps(seed: u64) {
        let random = &mut Random(seed);
        let [first, second] = [(); 2].map(|()| awkward(&mut Random(seed), true, count(random)));
        let sorted = |pairs: &[hitgrid::Pair]| {
            let mut pairs: Vec<_> = pairs.iter().map(|pair| (pair.a.get(), pair.b.get())).collect();
            pairs.sort_unstable();
            pairs
        };
        for mut detector in detectors(random) {
            prop_assert!(sorted(detector.candidates(first.bodies()).unwrap()) == pairs_within(&first));
            let between = detector.candidates_between(first.bodies(), second.bodies()).unwrap();
            prop_assert!(sorted(between) == pairs_between(&first, &second));
        }
    }
}

proptest! {
    #![proptest_config(config(10))]

    /// Enough bodies for the grid to use several bands.
    #[test]
    fn large_awkward_sets_match_brute_force(seed: u64, is_boxes: bool) {
        let [first, second] = [9_001, 4_000].map(|count| awkward(&mut Random(seed), is_boxes, count));
        let results = each_strategy().map(|mut detector| {
            detector.set_pair_limit(1_000_000);
            let within = detector.contacts(first.bodies()).map(sorted_pairs);
            (within, detector.contacts_between(first.bodies(), second.bodies()).map(sorted_pairs))
        });
        let results: Vec<_> = results.collect();
        prop_assert!(results.iter().all(|result| Some(result) == results.last()));
    }
}
