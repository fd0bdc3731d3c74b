//! Holding a load to its limits.

use super::error::{Location, Result};
use super::limits::Limit;
use crate::hash::HashMap;

impl Limit {
    pub(super) fn check(self, amount: u64, at: &Location) -> Result<()> {
        if amount <= self.max() { Ok(()) } else { Err(at.too_large(self)) }
    }
}

/// How much of each limit a load has used.
#[derive(Default)]
pub(super) struct LoadBudget(HashMap<Limit, u64>);

impl LoadBudget {
    pub fn spend(&mut self, limit: Limit, amount: u64, at: &Location) -> Result<()> {
        let spent = self.0.entry(limit).or_default();
        *spent = spent.saturating_add(amount);
        limit.check(*spent, at)
    }
}
