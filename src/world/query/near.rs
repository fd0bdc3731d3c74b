//! The bodies nearest to a point, and the bodies near each other.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::results::INLINE_MATCHES;
use super::{Matches, NearBodies, NearBody, QueryFilter};
use crate::error::Error;
use crate::geometry::{Vec2, check_length};
use crate::profile::zone;
use crate::simd::Isa;
use crate::world::World;
use crate::world::bounds::grown;
use crate::world::lookup::Lookup;
use crate::world::set::BodySet;
use crate::world::slots::FIXED;
use crate::world::sort::sort_by_upper_half;
use crate::world::tree::{Around, Ball, Entry, Join, ROW_BATCH, Tree};
use crate::world::view::{BodyRef, FETCHED_TOGETHER};

/// Up to this many of the nearest are kept in order as they turn up.
const MOST_KEPT_IN_ORDER: usize = 64;
/// The leaves around a point seldom hold more than this many.
const MOST_GUESSED: usize = 20;

/// Queries for nearness. They measure to the surfaces of bodies, and do not see tiles.
impl World {
    /// The `count` bodies nearest to a point, or as many as there are: nearest first, and then in
    /// order of handle.
    ///
    /// # Errors
    /// If the point is invalid.
    pub fn nearest(
        &self,
        point: impl Into<Vec2>,
        count: usize,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<NearBody>, Error> {
        let point = point.into();
        point.check().map_err(Error::argument("point"))?;
        let mut best = Best { kept: SmallVec::new(), count, farthest: f32::INFINITY };
        for set in self.store.sets().into_iter().filter(|_| count > 0) {
            let Some(lookup) = set.lookup(self.detector.isa()) else { continue };
            let (isa, limit) = (self.detector.isa(), best.limit());
            if let Lookup::Tree(tree) = lookup
                && best.offer_from_guess(isa, (set, tree), point, &filter).is_some()
            {
                continue;
            }
            lookup.visit_ranked(isa, Around(point), filter.layers(), limit, &mut |row| {
                let body = BodyRef { set, row: row as usize };
                if filter.accepts_body(body) {
                    best.offer(body, body.with_placed(|placed| placed.distance_to_point(point)));
                }
                best.limit()
            });
        }
        best.trim();
        Ok(Matches::new(best.kept))
    }

    /// The pairs of bodies less than `distance` apart that the filter sees, in order of their
    /// handles. As with contacts, the two must be able to meet, and one must not be fixed.
    ///
    /// # Errors
    /// If the distance is invalid, or there are more candidates than the
    /// [pair limit](Self::set_pair_limit).
    pub fn pairs_within(
        &self,
        distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<NearBodies>, Error> {
        zone!("pairs within");
        check_length("distance", distance).map_err(Error::argument("distance"))?;
        let sees = |body: BodyRef| {
            body.set.classes[body.row].layers.intersects(filter.layers())
                && filter.accepts_body(body)
        };
        let moving = &self.store.moving;
        let seen: Vec<bool> =
            (0..moving.len()).map(|row| sees(BodyRef { set: moving, row })).collect();
        let probes = || {
            moving
                .entries()
                .filter(|entry| seen[entry.id as usize])
                .map(|entry| Entry { bounds: grown(entry.bounds, distance), ..entry })
        };

        let (mut join, mut found) = (Join::default(), SmallVec::new());
        let (limit, mut candidates) = (self.pair_limit(), 0);
        for tag in [0, FIXED] {
            let Some(tree) = self.store.set(tag == FIXED).tree(self.detector.isa()) else {
                continue;
            };
            let keep = |a, b| tag == FIXED || (a < b && seen[b as usize]);
            let pairs = join.run(self.detector.isa(), tree, probes(), &keep, limit - candidates);
            let pairs = pairs.ok_or(Error::TooManyPairs { limit })?;
            candidates += pairs.len();
            for pairs in pairs.chunks(FETCHED_TOGETHER) {
                let pairs =
                    pairs.iter().map(|&[a, b]| (self.store.get(a), self.store.get(b | tag)));
                pairs.clone().for_each(|(_, b)| b.prefetch());
                let pairs = pairs.filter(|&(_, b)| tag != FIXED || sees(b));
                found.extend(pairs.map(gap_between).filter(|pair| pair.distance < distance));
            }
        }
        found.sort_unstable_by_key(|pair: &NearBodies| (pair.a.slot, pair.b.slot));
        Ok(Matches::new(found))
    }
}

fn gap_between((a, b): (BodyRef, BodyRef)) -> NearBodies {
    let (a, b) = if a.handle() < b.handle() { (a, b) } else { (b, a) };
    NearBodies {
        a: a.handle(),
        b: b.handle(),
        user_data_a: a.user_data(),
        user_data_b: b.user_data(),
        distance: a.placed().distance(b.placed()).distance,
    }
}

/// The nearest bodies so far.
struct Best {
    kept: SmallVec<[NearBody; INLINE_MATCHES]>,
    count: usize,
    /// No body farther than this can be among the nearest.
    farthest: f32,
}

/// Distances are not negative, so they order as their bits do.
#[inline]
fn rank(near: &NearBody) -> u64 {
    u64::from(near.distance.to_bits()) << 32 | u64::from(near.body.slot)
}

impl Best {
    /// The farthest distance of interest, squared.
    #[inline]
    fn limit(&self) -> f32 {
        self.farthest * self.farthest + f32::MIN_POSITIVE
    }

    #[inline]
    fn offer(&mut self, body: BodyRef, distance: f32) {
        if distance > self.farthest || distance.is_infinite() {
            return;
        }
        let near = NearBody { body: body.handle(), user_data: body.user_data(), distance };
        if self.count > MOST_KEPT_IN_ORDER {
            self.kept.push(near);
            if self.kept.len() / 2 >= self.count {
                self.trim();
            }
            return;
        }
        if self.kept.len() < self.count {
            self.kept.push(near);
        } else if rank(&near) > rank(&self.kept[self.count - 1]) {
            return;
        }
        let kept = &mut self.kept[..];
        let mut at = kept.len() - 1;
        while at > 0 && rank(&kept[at - 1]) > rank(&near) {
            kept[at] = kept[at - 1];
            at -= 1;
        }
        kept[at] = near;
        self.note_farthest();
    }

    /// Offers the nearest bodies of a set, if a guessed ball turns out to hold them. Measuring a
    /// few too many costs far less than the branches of a walk that goes nearest first.
    #[inline]
    fn offer_from_guess(
        &mut self,
        isa: Isa,
        (set, tree): (&BodySet, &Tree),
        point: Vec2,
        filter: &QueryFilter<'_>,
    ) -> Option<()> {
        let ball: Ball =
            (self.count <= MOST_GUESSED).then(|| tree.guess_ball(isa, point, self.count))??;
        let (mut rows, mut seen) = ([0; ROW_BATCH], 0);
        let gathered = tree.gather(isa, ball, filter.layers(), &mut |batch| {
            let Some(room) = rows.get_mut(seen..seen + batch.len()) else {
                return ControlFlow::Break(());
            };
            set.prefetch(batch);
            room.copy_from_slice(batch);
            seen += batch.len();
            ControlFlow::Continue(())
        });
        gathered.continue_value()?;
        let (mut ranks, mut count) = ([0; ROW_BATCH], 0);
        for &row in &rows[..seen] {
            let body = BodyRef { set, row: row as usize };
            let distance = body.with_placed(|placed| placed.distance_to_point(point));
            ranks[count] = u64::from(distance.to_bits()) << 32 | u64::from(row);
            let is_in_ball = distance * distance + f32::MIN_POSITIVE <= ball.radius_squared;
            count += usize::from(is_in_ball & filter.accepts_body(body));
        }
        if count < self.count {
            return None;
        }
        sort_by_upper_half(isa, &mut ranks[..count]);
        // Those that tie with the last are offered too, since handles settle ties.
        let farthest = ranks[self.count - 1] >> 32;
        for &rank in ranks[..count].iter().take_while(|&&rank| rank >> 32 <= farthest) {
            self.offer(
                BodyRef { set, row: rank as u32 as usize },
                f32::from_bits((rank >> 32) as u32),
            );
        }
        Some(())
    }

    fn trim(&mut self) {
        if self.count > MOST_KEPT_IN_ORDER {
            self.kept.sort_unstable_by_key(rank);
            self.kept.truncate(self.count);
            self.note_farthest();
        }
    }

    #[inline]
    fn note_farthest(&mut self) {
        if let Some(last) = self.kept.get(self.count - 1) {
            self.farthest = last.distance;
        }
    }
}
