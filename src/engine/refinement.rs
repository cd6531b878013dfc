//! Lets a layer above decide what the translator cannot, by inspecting candidates and adding lemmas.
//!
//! Invariant: every instance extends, over the refiner's own relations, to one that satisfies the
//! stand-ins and all lemmas. So lemmas hold for good, "unsatisfiable" is final, and a symmetry
//! predicate over the caller's relations stays sound though lemmas name atoms.

use super::agenda::Constraint;
use super::translation::Translation;
use super::{Solver, Statistics};
use crate::control::error::{Result, Stop};
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::Formula;
use crate::translate::circuit::{Built, Lit};
use crate::translate::ground::Polarity;
use crate::translate::lower::Arena;

/// The number of pushed levels that must stay for a formula to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lifetime(pub(super) usize);

impl Lifetime {
    pub(super) const FOREVER: Self = Self(0);
}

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

/// What a refinement changes in the search that it serves.
pub(super) struct Host<'a> {
    pub(super) arena: &'a mut Arena,
    pub(super) bounds: &'a mut Bounds,
    pub(super) translation: &'a mut Translation,
}

/// A refiner, with the lemmas that are still to translate.
pub(super) struct Refinement {
    refiner: Box<dyn Refiner>,
    lemmas: Vec<(Lifetime, Formula)>,
    pub(super) cost: Statistics,
}

impl Refinement {
    pub(super) fn new(refiner: Box<dyn Refiner>) -> Self {
        Self { refiner, lemmas: Vec::new(), cost: Statistics::default() }
    }

    /// The stand-in for `formula`, which must have been lowered, so that it is free of mistakes.
    pub(super) fn relax(
        &mut self,
        formula: &Formula,
        polarity: Polarity,
        lifetime: Lifetime,
        solver: &mut Solver,
        Host { arena, bounds, translation }: Host,
    ) -> Result<Constraint> {
        // A relation that only the refiner reads needs cells too, for the symmetry predicate.
        translation.ground(arena, bounds, |grounder| -> Built {
            arena.mentioned().try_for_each(|relation| grounder.cells(relation).map(drop))
        })?;
        let mut draft = Draft { bounds, lemmas: &mut self.lemmas, solver, cost: &mut self.cost };
        let stand_in = self.refiner.relax(formula, polarity, lifetime, &mut draft)?;
        Constraint::lower(stand_in, arena, &bounds.lenient(), &mut translation.circuit.meter.pulse)
    }

    pub(super) fn translate_lemmas(&mut self, Host { arena, bounds, translation }: Host) -> Result<()> {
        while let Some((_, lemma)) = self.lemmas.last() {
            let lemma =
                Constraint::lower(lemma.clone(), arena, &bounds.lenient(), &mut translation.circuit.meter.pulse)?;
            translation.assert(arena, bounds, &[lemma], Lit::TRUE)?;
            self.lemmas.pop();
        }
        Ok(())
    }

    /// Whether the translation's solution passes. If not it is dropped, and lemmas are asserted.
    pub(super) fn passes(&mut self, solver: &mut Solver, host: Host) -> Result<bool> {
        let Some(candidate) = host.translation.instance(host.arena, host.bounds, []) else { return Ok(false) };
        let model = host.translation.model.take();
        let mut draft = Draft { bounds: host.bounds, lemmas: &mut self.lemmas, solver, cost: &mut self.cost };
        self.refiner.inspect(&candidate, &mut draft)?;
        if self.lemmas.is_empty() {
            host.translation.model = model;
            return Ok(true);
        }
        // A refuted candidate counts as a conflict, so that a budget ends even a loop of easy rounds.
        solver.spend(1)?;
        self.translate_lemmas(host).map(|()| false)
    }

    pub(super) fn retire(&mut self, kept: Lifetime) {
        self.lemmas.retain(|&(lifetime, _)| lifetime <= kept);
        self.refiner.retire(kept);
    }
}
