//! Lowers an upper bound on any integer cost, by asking for a cheaper instance.
//!
//! The bound is a formula, so the search may go on breaking whatever symmetry the cost has.

use num_bigint::BigInt;

use super::session::Session;
use crate::control::error::Result;
use crate::logic::syntax::IntExpr;

/// Gains double while they succeed, and never pass half of the known gap, so a wide range takes few calls.
#[derive(Default)]
pub(super) struct Improving {
    doublings: usize,
}

impl Improving {
    /// Says whether the search then holds an instance that costs less than `upper`. If not, `lower` rises.
    pub(super) fn step(
        &mut self,
        session: &mut Session,
        cost: &IntExpr,
        lower: &mut Option<BigInt>,
        upper: &BigInt,
    ) -> Result<bool> {
        // A stop starts again from the least gain.
        let doublings = std::mem::take(&mut self.doublings);
        let mut aim = upper - (BigInt::from(1) << doublings);
        if let Some(lower) = lower {
            aim = aim.max((&*lower + upper - 1) >> 1);
        }
        let cheaper = session.selector(cost.le(aim.clone()))?;
        let improved = session.is_satisfiable(&[cheaper])?;
        if improved {
            self.doublings = doublings + 1;
        } else {
            (*lower, self.doublings) = (Some(aim + 1), doublings);
        }
        Ok(improved)
    }
}
