//! Broad phases that a user plugs in.

use hitgrid::{Bounds, BroadPhase, Detector, Error, PairList, Quadtree, Strategy};

use crate::oracle::*;
use crate::sets::{Random, awkward};

#[derive(Clone)]
struct Custom(fn(Bounds<'_>, &mut PairList) -> Result<(), Error>);

impl BroadPhase for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn find_pairs(&mut self, bounds: Bounds<'_>, pairs: &mut PairList) -> Result<(), Error> {
        self.0(bounds, pairs)
    }
}

const EVERY_PAIR: Custom = Custom(|bounds, pairs| {
    (0..bounds.len()).try_for_each(|a| (0..a).try_for_each(|b| pairs.push(a, b)))
});
const DELEGATING: Custom = Custom(|bounds, pairs| Quadtree::new().find_pairs(bounds, pairs));

#[test]
fn a_custom_broad_phase_gives_the_same_contacts() {
    let sorted = |contacts: &[hitgrid::Contact]| {
        let mut bits = contact_bits(contacts);
        bits.sort_unstable();
        bits
    };
    for (seed, custom) in (0..16).zip([EVERY_PAIR, DELEGATING].into_iter().cycle()) {
        let [first, second] = [seed & 2 == 0, seed & 4 == 0]
            .map(|is_boxes| awkward(&mut Random(seed), is_boxes, 401));
        let mut detector = Detector::default();
        let run = |detector: &mut Detector| {
            let within = sorted(detector.contacts(first.bodies()).unwrap());
            (within, sorted(detector.contacts_between(first.bodies(), second.bodies()).unwrap()))
        };
        let expected = run(&mut detector);
        detector.set_broad_phase(custom);
        assert!(run(&mut detector.clone()) == expected && run(&mut detector) == expected);
        assert_eq!((detector.strategy(), detector.stats().strategy), (None, "custom"));
        detector.set_strategy(Strategy::RTree);
        assert!(run(&mut detector) == expected);
    }
}

#[test]
fn a_pair_that_does_not_exist_is_an_error() {
    let set = Set::circles([[0.0, 0.0, 1.0]; 2]);
    for custom in [
        Custom(|_, p| p.push(0, 2)),
        Custom(|_, p| p.push(1, 1)),
        Custom(|_, p| p.push(usize::MAX, 0)),
    ] {
        let mut detector = Detector::with_broad_phase(custom);
        assert!(matches!(detector.contacts(set.bodies()), Err(Error::InvalidPair { .. })));
    }
}

#[test]
fn the_pair_limit_holds_even_if_the_broad_phase_drops_the_error() {
    let careless = Custom(|bounds, pairs| EVERY_PAIR.0(bounds, pairs).or(Ok(())));
    let mut detector = Detector::with_broad_phase(careless);
    detector.set_pair_limit(2);
    let result = detector.contacts(Set::circles([[0.0, 0.0, 1.0]; 3]).bodies()).map(drop);
    assert!(matches!(result, Err(Error::TooManyPairs { limit: 2, .. })));
}

#[test]
fn a_built_in_broad_phase_runs_without_a_detector() {
    let bounds = Bounds::new(&[0.0, 1.0, 5.0], &[0.0; 3], &[2.0, 3.0, 6.0], &[1.0; 3]).unwrap();
    let mut pairs = PairList::new();
    hitgrid::Grid::new().find_pairs(bounds, &mut pairs).unwrap();
    assert_eq!(
        pairs.as_slice().iter().map(|p| (p.a.get(), p.b.get())).collect::<Vec<_>>(),
        [(0, 1)]
    );
}

#[test]
fn a_generous_broad_phase_lists_a_pair_across_a_seam_once() {
    let mut detector = Detector::with_broad_phase(EVERY_PAIR);
    detector.set_wrap(hitgrid::Wrap::NONE.with_x(0.0..100.0).unwrap());
    let pair = hitgrid::Bodies::circles(&[0.5, 99.5], &[0.0; 2], &[1.0; 2]);
    assert_eq!(detector.candidates(pair).unwrap().len(), 1);
    assert_eq!(detector.contacts(pair).unwrap().len(), 1);
    assert_eq!(detector.candidates_between(pair, pair).unwrap().len(), 4);
}
