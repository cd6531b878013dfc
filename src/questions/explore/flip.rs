//! An instance, and its neighbour in which one tuple is flipped.

use crate::control::error::{Error, Result};
use crate::engine::Solver;
use crate::logic::bounds::{AtomId, Bounds, Instance, Tuple, TupleSet};
use crate::logic::syntax::{Expr, Formula, Relation, Substitution};

/// One thing in both instances.
#[derive(Clone, Copy)]
pub(super) struct Change<T> {
    pub(super) before: T,
    pub(super) after: T,
}

pub(super) struct Flip {
    pub(super) relation: Relation,
    pub(super) tuple: Tuple,
    /// Whether the tuple is there before the flip.
    pub(super) present: bool,
    pub(super) solver: Solver,
    instances: Change<Instance>,
}

impl Flip {
    pub(super) fn new(solver: Solver, before: &Instance, relation: &Relation, tuple: Tuple) -> Result<Self> {
        let mut before = before.clone();
        before.integers.allow_untied = true;
        let (held, single) = (before.tuples(relation)?, before.universe().tuples(relation.arity(), [&tuple])?);
        let (present, mut after) = (held.contains(&tuple), before.clone());
        after.set(relation, if present { held.difference(&single)? } else { held.union(&single)? })?;
        // The evaluator checks a witness before it trusts it, and most still work.
        after.witnesses.clone_from(&before.witnesses);
        let instances = Change { before, after };
        Ok(Self { relation: relation.clone(), tuple, present, solver, instances })
    }

    pub(super) fn truth(&self, formula: &Formula) -> Result<Change<bool>> {
        self.in_both(|instance| match self.solver.evaluator(instance).holds(formula) {
            // The solver is not held to the evaluator's limit on quantifiers over sets.
            Err(Error::TooLarge { .. }) => {
                let mut bounds = Bounds::new(instance.universe());
                bounds.fix(instance)?.integers = instance.integers.clone();
                Ok(self.solver.solve(formula, &bounds)?.decided()?.is_some())
            }
            truth => truth,
        })
    }

    pub(super) fn tuples(&self, expr: &Expr) -> Result<Change<TupleSet>> {
        let tuples = self.in_both(|instance| self.solver.evaluator(instance).tuples(expr))?;
        // Each may become a goal or a term.
        self.solver.reserve("explaining a tuple").grow_by_terms(tuples.before.len() + tuples.after.len())?;
        Ok(tuples)
    }

    /// A formula that says, in both instances, what `formula` says after the flip.
    pub(super) fn anticipate(&self, formula: &Formula) -> Formula {
        let flipped =
            if self.present { self.relation.difference(&self.tuple) } else { self.relation.union(&self.tuple) };
        formula.substitute(&Substitution::new().relation(&self.relation, flipped))
    }

    pub(super) fn tuple_of(&self, row: &[AtomId]) -> Tuple {
        Tuple::new(self.instances.before.universe(), row)
    }

    fn in_both<T>(&self, read: impl Fn(&Instance) -> Result<T>) -> Result<Change<T>> {
        Ok(Change { before: read(&self.instances.before)?, after: read(&self.instances.after)? })
    }
}
