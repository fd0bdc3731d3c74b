//! The pairs of bodies within a distance of each other.
//!
//! This is a spatial join: the bounds of each unfixed body are grown by the distance and tested
//! against the BVHs, and the exact distance then decides each candidate.

use smallvec::SmallVec;

use super::filter::Filter;
use super::queries::Queries;
use super::results::{Matches, NearBodies};
use crate::bodies::{BodyRef, FETCHED_TOGETHER, FIXED, grown};
use crate::bvh::{BvhEntry, Join};
use crate::error::Error;
use crate::geometry::check_length;
use crate::profile::zone;

impl Queries<'_> {
    pub fn pairs_within(
        &self,
        distance: f32,
        filter: &Filter<'_>,
    ) -> Result<Matches<NearBodies>, Error> {
        zone!("pairs within");
        check_length("distance", distance).map_err(Error::argument("distance"))?;
        let sees = |body: BodyRef| {
            body.set.layer_filters[body.row].layers.intersects(filter.layers())
                && filter.accepts_body(body)
        };
        let moving = &self.store.moving;
        let seen: Vec<bool> =
            (0..moving.len()).map(|row| sees(BodyRef { set: moving, row })).collect();
        let probes = || {
            moving
                .entries()
                .filter(|entry| seen[entry.id as usize])
                .map(|entry| BvhEntry { bounds: grown(entry.bounds, distance), ..entry })
        };

        let (mut join, mut found) = (Join::default(), SmallVec::new());
        let (limit, mut candidates) = (self.pair_limit, 0);
        for tag in [0, FIXED] {
            let Some(tree) = self.store.set(tag == FIXED).tree(self.isa) else {
                continue;
            };
            let keep = |a, b| tag == FIXED || (a < b && seen[b as usize]);
            let pairs = join.run(self.isa, tree, probes(), &keep, limit - candidates);
            let pairs = pairs.ok_or_else(|| Error::gave_up(limit))?;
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
