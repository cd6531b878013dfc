//! Decides quantifiers over sets that no witness replaces, by counterexample-guided search.
//!
//! Each such universal becomes a flag, which a candidate may raise freely. A verifier then looks for
//! a value that breaks the universal, and a lemma makes the flag imply the body for that value.
//! Verifiers and lemmas may hold such universals again.

mod obligation;
mod relax;

use crate::control::error::Result;
use crate::control::hash::HashMap;
use crate::control::limits::MAX_ALTERNATIONS;
use crate::engine::{Draft, Lifetime, Refiner, Search};
use crate::logic::bounds::Instance;
use crate::logic::syntax::{Formula, Relation};
use crate::translate::ground::Polarity;
use obligation::{Obligation, Origin};
use relax::{Relaxation, Sign};

/// The refiner of one search.
pub(crate) struct Quantifiers {
    /// Each comes after the one whose lemma gave rise to it.
    obligations: Vec<Obligation>,
    /// How many verifiers stand around this search.
    nesting: usize,
}

impl Quantifiers {
    pub(crate) fn outermost() -> Box<dyn Refiner> {
        Box::new(Self { obligations: Vec::new(), nesting: 0 })
    }

    /// The obligations that `candidate` relies on, each with the number of lemmas above it, deepest first.
    fn relied_on(&self, candidate: &Instance) -> Result<Vec<(usize, usize)>> {
        let (mut depths, mut found) = (HashMap::<&Relation, usize>::default(), Vec::new());
        for (index, Obligation { flag, origin, .. }) in self.obligations.iter().enumerate() {
            let depth = origin.parent.as_ref().map_or(Some(0), |parent| depths.get(parent).map(|depth| depth + 1));
            if let Some(depth) = depth
                && !candidate.tuples(flag)?.is_empty()
            {
                depths.insert(flag, depth);
                found.push((index, depth));
            }
        }
        found.sort_by_key(|&(_, depth)| std::cmp::Reverse(depth));
        Ok(found)
    }

    /// Adds a lemma if `candidate` breaks this obligation.
    fn enforce(&mut self, index: usize, candidate: &Instance, draft: &mut Draft) -> Result<()> {
        let (obligation, nesting) = (&mut self.obligations[index], self.nesting + 1);
        if nesting > MAX_ALTERNATIONS {
            return Err(obligation.too_deep());
        }
        let inner = || Box::new(Self { obligations: Vec::new(), nesting });
        let search = |solver: &_, bounds: &_| Search::with_refiner(solver, bounds, inner());
        if let Some(lemma) = obligation.refute(candidate, draft, search)? {
            let origin = Origin { lifetime: obligation.origin.lifetime, parent: Some(obligation.flag.clone()) };
            let lifetime = origin.lifetime;
            let lemma = Relaxation::new(origin, &mut self.obligations, draft).apply(&lemma, Sign::Asserted)?;
            draft.lemmas.push((lifetime, lemma));
        }
        Ok(())
    }
}

impl Refiner for Quantifiers {
    fn relax(
        &mut self,
        formula: &Formula,
        polarity: Polarity,
        lifetime: Lifetime,
        draft: &mut Draft,
    ) -> Result<Formula> {
        let sign = if polarity == Polarity::Both { Sign::Either } else { Sign::Asserted };
        Relaxation::new(Origin { lifetime, parent: None }, &mut self.obligations, draft).apply(formula, sign)
    }

    /// A verifier is asked only once its earlier lemmas truly hold, so that its counterexample is new.
    fn inspect(&mut self, candidate: &Instance, draft: &mut Draft) -> Result<()> {
        for alike in self.relied_on(candidate)?.chunk_by(|a, b| a.1 == b.1) {
            alike.iter().try_for_each(|&(index, _)| self.enforce(index, candidate, draft))?;
            if !draft.lemmas.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn restarted(&self) -> Box<dyn Refiner> {
        Box::new(Self { obligations: Vec::new(), nesting: self.nesting })
    }

    fn retire(&mut self, kept: Lifetime) {
        self.obligations.retain(|obligation| obligation.origin.lifetime <= kept);
    }
}
