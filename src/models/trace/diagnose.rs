//! Says which constraints of a temporal formula leave it no trace.
//!
//! A lasso can be drawn with more states, so what conflicts at the greatest length does so at all.

use super::copies::Copies;
use super::unroll::Unrolling;
use super::{TraceBounds, rules};
use crate::control::error::{Misuse, Result};
use crate::control::hash::IndexMap;
use crate::engine::Solver;
use crate::logic::syntax::Formula;
use crate::questions::cores::{Core, CoreOptions, Diagnosis};

impl Solver {
    /// Some of the [constraints](Formula::constraints) of `formula` that no trace within `bounds`
    /// satisfies together, or `None` if the formula has a trace.
    ///
    /// It works at the greatest length only. A stop before the conflict is proved is an
    /// [`Error::Stopped`](crate::Error::Stopped), and a later one gives the core so far. Bounds cannot be blamed.
    pub fn trace_core(
        &self,
        formula: impl Into<Formula>,
        bounds: &TraceBounds,
        options: CoreOptions,
    ) -> Result<Option<Core>> {
        if options != options.bounds(false) {
            return Err(Misuse::BlameInTrace.into());
        }
        let (solver, length) = (self.started(), *bounds.lengths.end());
        // A constraint can be a new negation, which the unrolling must know.
        let formula = Formula::all(formula.into().constraints());
        rules::check(&formula, &bounds.bounds, &solver)?;
        let mut copies = Copies::new(bounds, &solver)?;
        copies.reach(length, &solver)?;
        let unrolling = Unrolling::new(&formula, &copies, length, &solver)?;
        // A label keeps the parts of one constraint together.
        let unrolled = |constraint: Formula| (unrolling.in_state(&constraint, 0).labelled(""), constraint);
        let originals: IndexMap<Formula, Formula> = formula.constraints().into_iter().map(unrolled).collect();

        let mut search = solver.search(&copies.bounds);
        search.add(unrolling.closes())?;
        match search.diagnose(Formula::all(originals.keys()), options)? {
            Diagnosis::Sat(_) => Ok(None),
            Diagnosis::Stopped(reason) => Err(reason.into()),
            Diagnosis::Unsat(core) => Ok(Some(core.map(|constraint| originals[&constraint].clone()))),
        }
    }
}
