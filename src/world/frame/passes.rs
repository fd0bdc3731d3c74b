//! Pairing the moving bodies with each other, in as many passes of the detector as the plan asks.

use super::Pipeline;
use super::plan::{Method, Party};
use crate::broad::{Bodies, Pair};
use crate::detector::{Contact, Detector, FrameStats};
use crate::error::Error;
use crate::geometry::basic_overlap::{Disc, WayOut, discs};
use crate::ids::BodyIndex;
use crate::profile::zone;
use crate::simd::Isa;
use crate::world::set::BodySet;
use crate::world::store::BodyId;

/// Sifting more pairs than this for each body is slower than a tree that knows about layers.
const MOST_SIFTED_PER_BODY: usize = 8;

/// A detector whose passes share one pair limit and add up their statistics.
pub(super) struct Passes<'a> {
    detector: &'a mut Detector,
    set: &'a BodySet,
    limit: usize,
    stats: FrameStats,
}

impl<'a> Passes<'a> {
    pub fn new(detector: &'a mut Detector, set: &'a BodySet) -> Self {
        let stats = FrameStats::new(detector.stats().strategy, detector.simd());
        Self { limit: detector.pair_limit(), detector, set, stats }
    }

    pub fn isa(&self) -> Isa {
        self.detector.isa()
    }

    pub fn pairs_left(&self) -> usize {
        self.limit.saturating_sub(self.stats.candidates)
    }

    pub fn too_many(&self) -> Error {
        Error::TooManyPairs { limit: self.limit }
    }

    pub fn count(&mut self, candidates: usize) {
        self.stats.candidates += candidates;
    }

    pub fn finish(self) -> FrameStats {
        self.stats
    }

    /// Runs a pass whose candidates all count.
    fn run(&mut self, pass: impl FnOnce(&mut Detector) -> Result<(), Error>) -> Result<(), Error> {
        self.run_within(self.pairs_left(), pass)?;
        let stats = self.detector.stats();
        self.count(stats.candidates);
        self.stats.narrow_time += stats.narrow_time;
        Ok(())
    }

    fn run_within(
        &mut self,
        limit: usize,
        pass: impl FnOnce(&mut Detector) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.detector.set_pair_limit(limit);
        let outcome = pass(self.detector);
        self.detector.set_pair_limit(self.limit);
        self.stats.strategy = self.detector.stats().strategy;
        match outcome {
            Err(Error::TooManyPairs { .. }) => Err(self.too_many()),
            other => other,
        }
    }
}

impl Pipeline {
    /// Circles go through the detector's own narrow phase. Other shapes become candidates.
    pub(super) fn pair_moving(
        &mut self,
        passes: &mut Passes,
        circles: &mut Vec<Contact>,
    ) -> Result<(), Error> {
        let set = passes.set;
        let all_circles = set.census.not_circles == 0;
        match self.plan.method(set) {
            Method::Everyone if all_circles => {
                let bodies = Bodies::circles(set.xs.flat(), set.ys.flat(), set.radii.flat());
                passes.run(|detector| detector.contacts_into(bodies, circles))
            }
            Method::Everyone => {
                let bodies = self.columns[0].all_bounds(passes.isa(), set);
                passes.run(|detector| {
                    let pairs = detector.candidates(bodies)?;
                    add_by_handle(&mut self.candidates, set, rows_of(pairs, |a| a, |b| b));
                    Ok(())
                })
            }
            Method::Passes => self.run_passes(passes, circles),
            Method::Pool => self.sift_pool(passes, circles),
        }
    }

    fn run_passes(&mut self, passes: &mut Passes, circles: &mut Vec<Contact>) -> Result<(), Error> {
        let ([firsts, seconds], set) = (&mut self.columns, passes.set);
        self.plan.passes().try_for_each(|(first, second)| {
            let (bodies, others) =
                (firsts.of(set, first), second.map(|party| seconds.of(set, party)));
            let second = second.unwrap_or(first);
            passes.run(|detector| {
                if first.all_circles && second.all_circles {
                    let contacts = match others {
                        None => detector.contacts(bodies)?,
                        Some(others) => detector.contacts_between(bodies, others)?,
                    };
                    zone!("name pairs");
                    circles.extend(with_rows(contacts, first.rows, second.rows));
                } else {
                    let pairs = match others {
                        None => detector.candidates(bodies)?,
                        Some(others) => detector.candidates_between(bodies, others)?,
                    };
                    let rows =
                        rows_of(pairs, |a| first.rows[a] as usize, |b| second.rows[b] as usize);
                    add_by_handle(&mut self.candidates, set, rows);
                }
                Ok(())
            })
        })
    }

    /// Lets the strategy pair everyone and drops the pairs that cannot meet. If a crowd makes that
    /// too many, a tree that prunes by layer finds the pairs instead.
    fn sift_pool(&mut self, passes: &mut Passes, circles: &mut Vec<Contact>) -> Result<(), Error> {
        let (pool, set) = (self.plan.pool(), passes.set);
        let all_circles = set.census.not_circles == 0;
        let bodies = self.columns[0].of(set, Party { rows: pool, all_circles });
        let budget = (pool.len() * MOST_SIFTED_PER_BODY).min(passes.pairs_left());
        let mut circle_pairs = 0;
        let sifted = passes.run_within(budget, |detector| {
            let row = |index: usize| pool[index] as usize;
            let rows = rows_of(detector.candidates(bodies)?, row, row);
            let meeting = rows.filter(|&(a, b)| set.classes[a].meets(set.classes[b]));
            if all_circles {
                zone!("narrow scalar");
                let counted = meeting.inspect(|_| circle_pairs += 1);
                circles.extend(counted.filter_map(|rows| circle_contact(set, rows)));
            } else {
                add_by_handle(&mut self.candidates, set, meeting);
            }
            Ok(())
        });
        if let Err(Error::TooManyPairs { .. }) = sifted {
            zone!("layer tree");
            let entries = || pool.iter().map(|&row| set.entry(row as usize));
            let (tree, builder) = &mut self.pool_tree;
            builder.build(passes.isa(), tree, set.len(), entries());
            let pairs = self.join.run(passes.isa(), tree, entries(), &|a, b| a < b, passes.limit);
            let rows = pairs.ok_or_else(|| passes.too_many())?;
            add_by_handle(
                &mut self.candidates,
                set,
                rows.iter().map(|&[a, b]| (a as usize, b as usize)),
            );
        } else {
            sifted?;
        }
        passes.count(self.candidates.len() + circle_pairs);
        Ok(())
    }
}

fn with_rows(contacts: &[Contact], first: &[u32], second: &[u32]) -> impl Iterator<Item = Contact> {
    contacts.iter().map(|&contact| Contact {
        a: BodyIndex(first[contact.a]),
        b: BodyIndex(second[contact.b]),
        ..contact
    })
}

/// The bits that the detector would give.
fn circle_contact(set: &BodySet, (a, b): (usize, usize)) -> Option<Contact> {
    let disc = |row: usize| Disc { center: set.position(row), radius: set.radii[row] };
    let WayOut { normal, depth } = discs(disc(a), disc(b))?;
    Some(Contact { a: BodyIndex(a as u32), b: BodyIndex(b as u32), normal, depth })
}

fn rows_of(
    pairs: &[Pair],
    first: impl Fn(usize) -> usize,
    second: impl Fn(usize) -> usize,
) -> impl Iterator<Item = (usize, usize)> {
    pairs.iter().map(move |pair| (first(pair.a.get()), second(pair.b.get())))
}

/// Puts the lesser handle first, so that ties in the narrow phase follow the handles.
fn add_by_handle(
    pairs: &mut Vec<[BodyId; 2]>,
    set: &BodySet,
    rows: impl Iterator<Item = (usize, usize)>,
) {
    zone!("name pairs");
    pairs.extend(rows.map(|(a, b)| {
        let in_order = set.handles[a].slot < set.handles[b].slot;
        let (a, b) = (a as BodyId, b as BodyId);
        std::hint::select_unpredictable(in_order, [a, b], [b, a])
    }));
}
