//! The peers, each used in the fastest way that we know, with a plain scalar test on its
//! candidates. Both benchmarks include this module.

mod broccoli;
pub mod cell_list;
mod hash_grid;
pub mod parry;
pub mod rstar;
mod sets;

use hitgrid::scenes::{Columns, Scene, SceneKind};
use hitgrid::{Detector, Strategy};
pub use sets::{Bounds, Circles, Set};
use sets::{Boxes, Contact};

/// Finds a frame's contacts and returns how many there are.
pub type Engine = Box<dyn FnMut(&Scene) -> usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    CellList,
    HashGrid,
    Parry,
    Broccoli,
    Rstar,
}

impl Peer {
    pub const ALL: [Self; 5] =
        [Self::CellList, Self::HashGrid, Self::Parry, Self::Broccoli, Self::Rstar];

    pub fn name(self) -> &'static str {
        match self {
            Self::CellList => "cell list",
            Self::HashGrid => "hash grid",
            Self::Parry => "parry",
            Self::Broccoli => "broccoli",
            Self::Rstar => "rstar",
        }
    }

    /// Why this peer is left out of a scene, if it is.
    pub fn reason_not_to_run(self, scene: SceneKind) -> Option<&'static str> {
        use SceneKind::{Bullets, Far, Giants, Islands, Line, Mixed, Shaft, Thin};
        match (self, scene) {
            // Its cells are as wide as the largest body, and no more than a few for each body. Here
            // that puts thousands of bodies into one cell.
            (Self::CellList, Islands | Mixed | Far | Giants) => Some("overfull cells"),
            (Self::CellList, Thin) => Some("circles only"),
            (Self::CellList, Bullets) => Some("one set only"),
            (Self::Broccoli, Line | Shaft) => Some("quadratic"),
            _ => None,
        }
    }

    pub fn can_run(self, scene: SceneKind) -> bool {
        self.reason_not_to_run(scene).is_none()
    }

    pub fn engine(self, scene: SceneKind) -> Engine {
        match self {
            Self::CellList => cell_list(),
            Self::HashGrid => engine(hash_grid::HashGrid::for_scene(scene)),
            Self::Parry => engine(parry::Parry::for_scene(scene)),
            Self::Broccoli => engine(broccoli::Broccoli::default()),
            Self::Rstar => engine(rstar::Rstar),
        }
    }
}

/// One of our own strategies, in the same form as a peer.
pub fn hitgrid(strategy: Strategy) -> Engine {
    let mut detector = Detector::new(strategy);
    Box::new(move |scene| count_contacts(scene, &mut detector))
}

pub fn count_contacts(scene: &Scene, detector: &mut Detector) -> usize {
    std::hint::black_box(scene.contacts(detector).expect("scenes are valid")).len()
}

/// The cell list has no separate broad phase: it tests the circles in its inner loop.
fn cell_list() -> Engine {
    let mut list = cell_list::CellList::default();
    Box::new(move |scene| {
        let Columns::Circles([xs, ys, radii]) = scene.columns() else {
            unreachable!("it is not run on boxes")
        };
        std::hint::black_box(list.contacts(xs, ys, radii)).len()
    })
}

/// A peer's broad phase. It reports each pair with overlapping bounds once.
trait Index: 'static {
    fn pairs(&mut self, set: impl Set, found: impl FnMut(u32, u32));

    /// Indexes only the few and looks up each of the many, which beats indexing both.
    fn pairs_between(&mut self, many: impl Set, few: impl Set, found: impl FnMut(u32, u32));
}

fn engine(mut index: impl Index) -> Engine {
    let mut contacts: Vec<Contact> = Vec::new();
    Box::new(move |scene| {
        contacts.clear();
        match (scene.columns(), scene.targets()) {
            (Columns::Circles(columns), None) => {
                let set = Circles(columns);
                index.pairs(set, |a, b| contacts.extend(set.contact(a, set, b)));
            }
            (Columns::Boxes(columns), None) => {
                let set = Boxes(columns);
                index.pairs(set, |a, b| contacts.extend(set.contact(a, set, b)));
            }
            (Columns::Circles(many), Some(Columns::Circles(few))) => {
                let (many, few) = (Circles(many), Circles(few));
                index.pairs_between(many, few, |a, b| contacts.extend(many.contact(a, few, b)));
            }
            _ => unreachable!("only circles come in two sets"),
        }
        std::hint::black_box(&contacts).len()
    })
}

/// Panics unless two engines found the same number of contacts. The peers' plain `f32` test may
/// misjudge a pair within rounding of touching, which is about one contact in a million.
pub fn assert_agree((name, count): (&str, usize), (other_name, other_count): (&str, usize)) {
    let near_touches = 1 + count / 50_000;
    assert!(
        count.abs_diff(other_count) <= near_touches,
        "{name} found {count} contacts, but {other_name} found {other_count}"
    );
}
