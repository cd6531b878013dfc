//! Lets a layer above decide what the translator cannot, by inspecting candidates and adding lemmas.
//!
//! Invariant: every instance extends, over the refiner's own relations, to one that satisfies the
//! stand-ins and all lemmas. So lemmas hold for good, "unsatisfiable" is final, and a symmetry
//! predicate over the caller's relations stays sound though lemmas name atoms.

use super::{Solver, Statistics};
use crate::control::error::{Result, Stop};
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::Formula;
use crate::translate::ground::Polarity;

/// The number of pushed levels that must stay for a formula to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lifetime(pub(super) usize);

/// What a refiner works with during one call.
pub(crate) struct Draft<'a> {
    /// The refiner may bind new relations here, which the caller never sees.
    pub(crate) bounds: &'a mut Bounds,
    pub(crate) lemmas: &'a mut Vec<(Lifetime, Formula)>,
    /// The limits of the call. Searches of the refiner's own [spend](Solver::spend) from them.
    pub(crate) solver: &'a mut Solver,
    /// What those searches have cost.
    pub(crate) cost: &'a mut Statistics,
}

pub(crate) trait Refiner: Send {
    /// A first-order formula that means `formula`, in this polarity, in any candidate that passes inspection.
    /// If `formula` is `some e`, the result is `some` of a stand-in for `e`.
    fn relax(
        &mut self,
        formula: &Formula,
        polarity: Polarity,
        lifetime: Lifetime,
        draft: &mut Draft,
    ) -> Result<Formula>;

    /// Passes `candidate` by adding no lemma.
    fn inspect(&mut self, candidate: &Instance, draft: &mut Draft) -> Result<()>;

    /// Forgets the formulas that need more than `kept`.
    fn retire(&mut self, kept: Lifetime);

    /// One like this that has seen no formula.
    fn restarted(&self) -> Box<dyn Refiner>;
}

impl Solver {
    /// Takes `conflicts` out of the budget, if there is one, and stops when it has run out.
    pub(crate) fn spend(&mut self, conflicts: u64) -> Result<()> {
        if let Some(left) = &mut self.conflict_budget {
            *left = left.checked_sub(conflicts).ok_or(Stop::Conflicts)?;
        }
        Ok(())
    }
}
