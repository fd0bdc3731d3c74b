//! Plugging in a broad phase of your own: sweep and prune along x, checked against the grid.
//!
//!     cargo run --release --example custom_broad_phase

mod profiling;

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Bounds, BroadPhase, Contact, Detector, Error, PairList, Strategy};

const FRAMES: usize = 20;

#[derive(Clone, Default)]
struct SweepAndPrune {
    /// The bodies from left to right. It is kept because last frame's order is nearly right.
    order: Vec<usize>,
}

impl BroadPhase for SweepAndPrune {
    fn name(&self) -> &'static str {
        "sweep and prune"
    }

    fn find_pairs(&mut self, bounds: Bounds<'_>, pairs: &mut PairList) -> Result<(), Error> {
        let (min_x, max_x) = (bounds.min_x(), bounds.max_x());
        let (min_y, max_y) = (bounds.min_y(), bounds.max_y());
        if self.order.len() != bounds.len() {
            self.order = (0..bounds.len()).collect();
        }
        self.order.sort_by(|&a, &b| min_x[a].total_cmp(&min_x[b]));
        for (place, &a) in self.order.iter().enumerate() {
            for &b in self.order[place + 1..].iter().take_while(|&&b| min_x[b] < max_x[a]) {
                if min_y[a] < max_y[b] && min_y[b] < max_y[a] {
                    pairs.push(a, b)?;
                }
            }
        }
        Ok(())
    }
}

/// Every broad phase finds the same contacts, but in its own order.
fn sorted(contacts: &[Contact]) -> Vec<Contact> {
    let mut contacts = contacts.to_vec();
    contacts.sort_by_key(|contact| (contact.a, contact.b));
    contacts
}

fn main() -> Result<(), Error> {
    let mut scene = Scene::new(SceneKind::Mixed, 10_000, 1)?;
    let mut custom = Detector::with_broad_phase(SweepAndPrune::default());
    let mut grid = Detector::new(Strategy::Grid);
    for _ in 0..FRAMES {
        scene.step();
        let found = sorted(custom.contacts(scene.bodies())?);
        assert!(found == sorted(grid.contacts(scene.bodies())?), "the broad phases disagree");
        profiling::mark_frame();
    }
    println!("the same contacts in all {FRAMES} frames; in the last:");
    for stats in [custom.stats(), grid.stats()] {
        println!(
            "  {}: {} contacts, broad phase {:.2?}",
            stats.strategy, stats.contacts, stats.broad_time
        );
    }
    Ok(())
}
