//! Deciding which sets of bodies go to the broad phase together, so that bodies whose layers
//! cannot meet are never paired, and a few other shapes do not slow a crowd of circles.

use std::cmp::Reverse;
use std::ops::Range;

use crate::hash::HashMap;
use crate::profile::zone;
use crate::world::buffers::keep_headroom;
use crate::world::layers::{Class, Layers};
use crate::world::set::BodySet;

/// One bit for each class.
type ClassSet = u128;
/// Separate passes are worth it while they handle each body no more often than this.
const MOST_PASSES_PER_BODY: usize = 4;
/// Circles get passes of their own while no more than one body in this many is something else.
/// At one in 20, the extra pass costs what it saves.
const CIRCLES_PER_OTHER: usize = 32;
/// Among fewer bodies, another pass costs more than it saves.
const LEAST_BODIES_TO_PART: usize = 512;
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

/// One side of a pass.
#[derive(Clone, Copy)]
pub(super) struct Party<'a> {
    pub rows: &'a [u32],
    pub all_circles: bool,
}

#[derive(Clone, Default)]
struct Span {
    rows: Range<usize>,
    all_circles: bool,
}

/// What the plan tells bodies apart by.
#[derive(Clone, Copy, PartialEq)]
struct Sort {
    class: Class,
    is_circle: bool,
}

/// It depends only on the classes and on which bodies are circles, so it is kept until they change.
#[derive(Default)]
pub(super) struct Plan {
    method: Option<Method>,
    /// The rows that the passes or the pool take.
    rows: Vec<u32>,
    /// One range of `rows` against another, or against itself if the other is empty.
    passes: Vec<[Span; 2]>,
    ids: HashMap<(u32, u32, bool), u32>,
    /// Each class in order of first appearance, with its number of bodies.
    classes: Vec<(Sort, usize)>,
    class_of_row: Vec<u32>,
    groups: Vec<Group>,
}

/// Classes that meet the same classes, and so can be treated as one.
#[derive(Clone)]
struct Group {
    members: ClassSet,
    partners: ClassSet,
    bodies: usize,
    span: Span,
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

    pub fn method(&mut self, set: &BodySet) -> Method {
        let method = self.method.unwrap_or_else(|| self.choose(set));
        keep_headroom(&mut self.rows);
        keep_headroom(&mut self.class_of_row);
        *self.method.insert(method)
    }

    /// Smallest first, which leaves the detector showing the regions of the largest.
    pub fn passes(&self) -> impl Iterator<Item = (Party<'_>, Option<Party<'_>>)> {
        let party = |span: &Span| Party {
            rows: &self.rows[span.rows.clone()],
            all_circles: span.all_circles,
        };
        self.passes.iter().rev().map(move |[first, second]| {
            (party(first), (!second.rows.is_empty()).then(|| party(second)))
        })
    }

    pub fn pool(&self) -> &[u32] {
        &self.rows
    }

    fn choose(&mut self, set: &BodySet) -> Method {
        zone!("plan");
        let (classes, others) = (set.classes.flat(), set.census.not_circles);
        let few_others = (1..=set.len() / CIRCLES_PER_OTHER).contains(&others);
        if few_others
            && set.len() >= LEAST_BODIES_TO_PART
            && self.try_passes(classes, |row| set.radii[row] > 0.0)
        {
            return Method::Passes;
        }
        let shared = classes.iter().fold(Layers::ALL, |all, class| all & class.layers & class.mask);
        if shared != Layers::NONE {
            return Method::Everyone;
        }
        if self.try_passes(classes, |_| others == 0) {
            return Method::Passes;
        }
        let everyone = union_of(classes);
        let sociable = (0..).zip(classes).filter(|(_, class)| class.meets(everyone));
        self.rows.extend(sociable.map(|(row, _)| row));
        Method::Pool
    }

    /// Lists the passes, unless they would cost too much.
    fn try_passes(&mut self, classes: &[Class], is_circle: impl Fn(usize) -> bool) -> bool {
        self.rows.clear();
        self.passes.clear();
        let is_cheap = self.name_classes(classes, is_circle) && self.form_groups();
        if is_cheap {
            self.list_passes();
        }
        is_cheap
    }

    /// Numbers the distinct classes, with circles apart, unless there are too many.
    fn name_classes(&mut self, classes: &[Class], is_circle: impl Fn(usize) -> bool) -> bool {
        self.ids.clear();
        self.classes.clear();
        self.class_of_row.clear();
        let (everyone, mut row) = (union_of(classes), 0);
        let sort_of = |row: usize| Sort { class: classes[row], is_circle: is_circle(row) };
        while row < classes.len() {
            let first = sort_of(row);
            let run = (row..classes.len()).take_while(|&row| sort_of(row) == first).count();
            // Bits that nobody answers to make no difference.
            let class = Class {
                layers: first.class.layers & everyone.mask,
                mask: first.class.mask & everyone.layers,
            };
            let mut id = NO_CLASS;
            if class.meets(everyone) {
                let key = (class.layers.to_bits(), class.mask.to_bits(), first.is_circle);
                id = *self.ids.entry(key).or_insert_with(|| {
                    self.classes.push((Sort { class, ..first }, 0));
                    self.classes.len() as u32 - 1
                });
                if id >= ClassSet::BITS {
                    return false;
                }
                self.classes[id as usize].1 += run;
            }
            self.class_of_row.extend(std::iter::repeat_n(id, run));
            row += run;
        }
        true
    }

    /// Merges classes into groups, largest first, and says whether passes over them are cheap.
    fn form_groups(&mut self) -> bool {
        self.groups.clear();
        for (id, &(Sort { class, is_circle }, bodies)) in self.classes.iter().enumerate() {
            let met =
                self.classes.iter().enumerate().filter(|(_, other)| class.meets(other.0.class));
            let partners = met.fold(0, |set: ClassSet, (other, _)| set | 1 << other);
            let span = Span { rows: 0..0, all_circles: is_circle };
            let is_alike = |group: &&mut Group| {
                (group.partners, group.span.all_circles) == (partners, is_circle)
            };
            match self.groups.iter_mut().find(is_alike) {
                Some(group) => {
                    group.members |= 1 << id;
                    group.bodies += bodies;
                }
                None => self.groups.push(Group { members: 1 << id, partners, bodies, span }),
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
            group.span.rows = total..total;
            total += group.bodies;
        }
        self.rows.resize(total, 0);
        for (row, &id) in (0..).zip(&self.class_of_row).filter(|(_, id)| **id != NO_CLASS) {
            let filled = &mut self.groups[group_of_class[id as usize]].span.rows;
            self.rows[filled.end] = row;
            filled.end += 1;
        }

        for (at, group) in self.groups.iter().enumerate() {
            if group.meets(group) {
                self.passes.push([group.span.clone(), Span::default()]);
            }
            let (start, mut all_circles) = (self.rows.len(), true);
            for other in self.groups[at + 1..].iter().filter(|other| group.meets(other)) {
                self.rows.extend_from_within(other.span.rows.clone());
                all_circles &= other.span.all_circles;
            }
            if self.rows.len() > start {
                self.passes
                    .push([group.span.clone(), Span { rows: start..self.rows.len(), all_circles }]);
            }
        }
        if self.passes.is_empty() {
            // Even so the detector must forget the last frame's regions.
            self.passes.push(Default::default());
        }
    }
}

fn union_of(classes: &[Class]) -> Class {
    classes.iter().copied().fold(Class::NONE, Class::union)
}
