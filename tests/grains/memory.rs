//! What a step allocates, counted on the calling thread.

use hitgrid::{ContactHistory, ContactTracker, Wall, Walls};

use crate::counting::ALLOCATIONS;
use crate::support::{Circles, Random};
use crate::threads::on_threads;

#[test]
fn a_warm_step_on_one_thread_allocates_nothing_even_after_a_shuffle() {
    on_threads(1, || {
        let mut random = Random(1);
        let mut grains: Vec<_> = (0..20_000u32).map(|id| (id, random.point(70.0))).collect();
        let mut walls = Walls::new([Wall::outline((0..30).map(|_| random.point(70.0)))]).unwrap();
        let mut tracker = ContactTracker::<_, f32>::new(0.5).unwrap();
        let mut history = ContactHistory::<_, f32>::new();
        let step = |step: usize| {
            grains.iter_mut().for_each(|grain| grain.1 += random.point(0.05));
            if step == 12 {
                random.shuffle(&mut grains);
            }
            let ids: Vec<u32> = grains.iter().map(|grain| grain.0).collect();
            let Circles { xs, ys, radii } = grains.iter().map(|grain| (grain.1, 0.5)).collect();
            let before = ALLOCATIONS.get();
            let (contacts, _) = tracker.circles(&ids, &xs, &ys, &radii).unwrap();
            history.update(contacts, |one| (ids[one.a], ids[one.b])).unwrap();
            walls.contacts(&xs, &ys, &radii).unwrap();
            walls.nearest(&xs, &ys, 3.0).unwrap();
            ALLOCATIONS.get() - before
        };
        let allocations: Vec<usize> = (0..20).map(step).collect();
        assert!(allocations[0] > 0);
        assert_eq!(allocations[2..], [0; 18]);
    });
}
