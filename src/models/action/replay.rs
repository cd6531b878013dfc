//! Reads a run off an instance of an unrolled program.
//!
//! The instance gives the states. Solving a step within them says whether it was taken and with
//! which arguments, even where those are sets too large for the evaluator to try.

use super::atomic::Atomic;
use super::unroll::{ClaimId, Outline, Unrolling};
use super::{Result, Run, Step};
use crate::engine::Solver;
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::Formula;

pub(super) struct Replay<'a> {
    pub(super) unrolling: &'a Unrolling<'a>,
    pub(super) instance: &'a Instance,
    pub(super) solver: &'a Solver,
    /// The tied integers, and no relation.
    pub(super) blank: Bounds,
}

impl Replay<'_> {
    /// A run that makes `root` true, over the relations of the caller's `bounds`.
    pub(super) fn run(&self, root: ClaimId, bounds: &Bounds) -> Result<Run> {
        let (claims, holds) = (&self.unrolling.claims, self.truths()?);
        let mut state = self.instance.retaining(|relation| bounds.upper(relation).is_some());
        let (mut states, mut steps, mut pending) = (Vec::new(), Vec::new(), vec![root]);
        state.set_witnesses([])?;
        if !holds[root.0] {
            return Err(crate::Error::Unsound("it is no run of the program".into()).into());
        }
        let mut last_condition = None;
        while let Some(ClaimId(claim)) = pending.pop() {
            match &claims[claim].outline {
                Outline::Condition => last_condition = Some(&claims[claim].formula),
                Outline::All(parts) => pending.extend(parts.iter().rev()),
                Outline::Any(parts) => pending.extend(parts.iter().find(|part| holds[part.0])),
                Outline::Step { action, after } => {
                    last_condition = None;
                    steps.push(self.step(action, &claims[claim].formula)?);
                    states.push(state.clone());
                    for relation in &action.changed {
                        state.set(relation, self.instance.tuples(self.unrolling.states.value(relation, after))?)?;
                    }
                }
            }
        }
        if let Some(condition) = last_condition {
            state.set_witnesses(self.solve(condition)?.iter().flat_map(Instance::witnesses))?;
        }
        states.push(state);
        Ok(Run { states, steps })
    }

    fn truths(&self) -> Result<Vec<bool>> {
        let mut holds = Vec::new();
        for claim in &self.unrolling.claims {
            holds.push(match &claim.outline {
                Outline::All(parts) => parts.iter().all(|part| holds[part.0]),
                Outline::Any(parts) => parts.iter().any(|part| holds[part.0]),
                Outline::Condition | Outline::Step { .. } => self.solve(&claim.formula)?.is_some(),
            });
        }
        Ok(holds)
    }

    fn step(&self, action: &Atomic, formula: &Formula) -> Result<Step> {
        let found = self.solve(formula)?;
        let argument = |parameter| {
            let value = found.as_ref().and_then(|found| found.witness(parameter));
            let missing = || crate::Error::Unsound(format!("`{}` has no argument for `{parameter}`", action.name));
            Ok((parameter.clone(), value.ok_or_else(missing)?.clone()))
        };
        let arguments = action.parameters.iter().map(argument).collect::<Result<_>>()?;
        Ok(Step { action: action.name.clone(), arguments, is_summary: action.proof.is_some() })
    }

    fn solve(&self, formula: &Formula) -> Result<Option<Instance>> {
        let mut fixed = self.blank.clone();
        for relation in formula.relations() {
            fixed.exactly(&relation, self.instance.tuples(&relation)?)?;
        }
        Ok(self.solver.solve(formula, &fixed)?.decided()?)
    }
}
