//! Deciding which sets of bodies go to the broad phase together, so that bodies whose layers
//! cannot meet are never paired.

use std::cmp::Reverse;
use std::ops::Range;

use crate::hash::HashMap;
use crate::profile::zone;
use crate::world::buffers::keep_headroom;
use crate::world::layers::{Class, Layers};

/// One bit for each class.
type ClassSet = u128;
/// Separate passes are worth it while they handle each body no more often than this.
const MOST_PASSES_PER_BODY: usize = 4;
const NO_CLASS: u32 = u32::MAX;

/// How the moving bodies are paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Every body meets every other.
    Everyone,
    /// Every pair within each of [`Plan::passes`] meets, and no other.
    Passes,
    /// There are too many classes to pass separately: pairs among [`Plan::pool`] are sifted.
    Pool,
}

/// It depends on the classes alone, so it is kept until they change.
#[derive(Default)]
pub(super) struct Plan {
    method: Option<Method>,
    /// The rows that the passes or the pool take.
    rows: Vec<u32>,
    /// One range of `rows` against another, or against itself if the other is empty.
    passes: Vec<[Range<usize>; 2]>,
    ids: HashMap<(u32, u32), u32>,
    /// Each class in order of first appearance, with its number of bodies.
    classes: Vec<(Class, usize)>,
    class_of_row: Vec<u32>,
    groups: Vec<Group>,
}

/// Classes that meet the same classes, and so can be treated as one.
#[derive(Clone)]
struct Group {
    members: ClassSet,
    partners: ClassSet,
    bodies: usize,
    rows: Range<usize>,
}

impl Group {
    fn meets(&self, other: &Self) -> bool {
        self.partners & other.members != 0
    }
}

impl Plan {
    pub fn forget(&mut self) {
        self.method = None;
    }

    pub fn method(&mut self, classes: &[Class]) -> Method {
        let method = self.method.unwrap_or_else(|| self.choose(classes));
        keep_headroom(&mut self.rows);
        keep_headroom(&mut self.class_of_row);
        *self.method.insert(method)
    }

    /// Smallest first, which leaves the detector showing the regions of the largest.
    pub fn passes(&self) -> impl Iterator<Item = (&[u32], Option<&[u32]>)> {
        self.passes.iter().rev().map(|[first, second]| {
            (&self.rows[first.clone()], (!second.is_empty()).then(|| &self.rows[second.clone()]))
        })
    }

    pub fn pool(&self) -> &[u32] {
        &self.rows
    }

    fn choose(&mut self, classes: &[Class]) -> Method {
        zone!("plan");
        let shared = classes.iter().fold(Layers::ALL, |all, class| all & class.layers & class.mask);
        if shared != Layers::NONE {
            return Method::Everyone;
        }
        let everyone = classes.iter().copied().fold(Class::NONE, Class::union);
        self.rows.clear();
        self.passes.clear();
        if self.name_classes(classes, everyone) && self.form_groups() {
            self.list_passes();
            return Method::Passes;
        }
        let sociable = (0..).zip(classes).filter(|(_, class)| class.meets(everyone));
        self.rows.extend(sociable.map(|(row, _)| row));
        Method::Pool
    }

    /// Numbers the distinct classes, unless there are too many.
    fn name_classes(&mut self, classes: &[Class], everyone: Class) -> bool {
        self.ids.clear();
        self.classes.clear();
        self.class_of_row.clear();
        for run in classes.chunk_by(|a, b| a == b) {
            // Bits that nobody answers to make no difference.
            let class = Class {
                layers: run[0].layers & everyone.mask,
                mask: run[0].mask & everyone.layers,
            };
            let mut id = NO_CLASS;
            if class.meets(everyone) {
                let key = (class.layers.to_bits(), class.mask.to_bits());
                id = *self.ids.entry(key).or_insert_with(|| {
                    self.classes.push((class, 0));
                    self.classes.len() as u32 - 1
                });
                if id >= ClassSet::BITS {
                    return false;
                }
                self.classes[id as usize].1 += run.len();
            }
            self.class_of_row.extend(std::iter::repeat_n(id, run.len()));
        }
        true
    }

    /// Merges classes into groups, largest first, and says whether passes over them are cheap.
    fn form_groups(&mut self) -> bool {
        self.groups.clear();
        for (id, &(class, bodies)) in self.classes.iter().enumerate() {
            let met = self.classes.iter().enumerate().filter(|(_, other)| class.meets(other.0));
            let partners = met.fold(0, |set: ClassSet, (other, _)| set | 1 << other);
            match self.groups.iter_mut().find(|group| group.partners == partners) {
                Some(group) => {
                    group.members |= 1 << id;
                    group.bodies += bodies;
                }
                None => self.groups.push(Group { members: 1 << id, partners, bodies, rows: 0..0 }),
            }
        }
        self.groups.sort_unstable_by_key(|group| (Reverse(group.bodies), group.members));

        let (mut bodies, mut handled) = (0, 0u64);
        for (at, group) in self.groups.iter().enumerate() {
            let partners = self.groups[at..].iter().filter(|other| group.meets(other));
            bodies += group.bodies;
            handled += (group.bodies + partners.map(|other| other.bodies).sum::<usize>()) as u64;
        }
        handled <= (bodies * MOST_PASSES_PER_BODY) as u64
    }

    /// Each group goes against itself, and against all the smaller groups that it meets at once.
    fn list_passes(&mut self) {
        let mut group_of_class = [0; ClassSet::BITS as usize];
        let mut total = 0;
        for (at, group) in self.groups.iter_mut().enumerate() {
            let members = (0..self.classes.len()).filter(|id| group.members >> id & 1 == 1);
            members.for_each(|id| group_of_class[id] = at);
            group.rows = total..total;
            total += group.bodies;
        }
        self.rows.resize(total, 0);
        for (row, &id) in (0..).zip(&self.class_of_row).filter(|(_, id)| **id != NO_CLASS) {
            let filled = &mut self.groups[group_of_class[id as usize]].rows;
            self.rows[filled.end] = row;
            filled.end += 1;
        }

        for (at, group) in self.groups.iter().enumerate() {
            if group.meets(group) {
                self.passes.push([group.rows.clone(), 0..0]);
            }
            let start = self.rows.len();
            for other in self.groups[at + 1..].iter().filter(|other| group.meets(other)) {
                self.rows.extend_from_within(other.rows.clone());
            }
            if self.rows.len() > start {
                self.passes.push([group.rows.clone(), start..self.rows.len()]);
            }
        }
        if self.passes.is_empty() {
            // Even so the detector must forget the last frame's regions.
            self.passes.push([0..0, 0..0]);
        }
    }
}
