//! One incremental search for the lassos of a formula, at any length and in any order of lengths.
//!
//! The copies stand for the first states of an infinite trace, and only what holds of those is
//! asserted. So the states that a long lasso needed rule out no shorter one: it runs on through them.

use std::time::Instant;

use super::copies::Copies;
use super::rules::{self, Rule};
use super::unroll::Unrolling;
use super::{Trace, TraceBounds};
use crate::control::error::Result;
use crate::control::hash::{HashMap, HashSet};
use crate::engine::{Proposition, Search, Solver, Statistics, Verdict};
use crate::logic::syntax::{Formula, Variable};

pub(super) struct LassoSearch {
    formula: Formula,
    pub(super) bounds: TraceBounds,
    rules: Vec<Rule>,
    transient: HashSet<Variable>,
    pub(super) copies: Copies,
    pub(super) search: Search,
    /// The greatest length whose settled rules are asserted.
    reached: Option<usize>,
    /// For each length tried, that the first states close into a lasso of the formula.
    selectors: HashMap<usize, Proposition>,
}

impl LassoSearch {
    pub(super) fn new(formula: Formula, bounds: &TraceBounds, solver: &Solver) -> Result<Self> {
        rules::check(&formula, &bounds.bounds, solver)?;
        let formula = rules::with_transients_apart(formula);
        let solver = &solver.accounted();
        let copies = Copies::new(bounds, solver)?;
        Ok(Self {
            rules: Rule::split(&formula),
            transient: rules::transient_variables(&formula),
            formula,
            bounds: bounds.clone(),
            search: solver.search(&copies.bounds),
            copies,
            reached: None,
            selectors: HashMap::default(),
        })
    }

    /// A shortest lasso under the assumptions that `restrict` gives for each length. They must say the
    /// same of the infinite trace at every length, so that a lasso of one length is one of all greater.
    pub(super) fn shortest(
        &mut self,
        mut restrict: impl FnMut(&mut Self, usize) -> Result<Vec<Proposition>>,
    ) -> Result<Option<Trace>> {
        let (least, most) = self.bounds.lengths().into_inner();
        let (mut refuted, mut length, mut best) = (least - 1, least, None::<Trace>);
        loop {
            let mut assumptions = vec![self.selector(length)?];
            assumptions.extend(restrict(self, length)?);
            match self.search.decide(&assumptions)? {
                Verdict::Sat => best = Some(self.trace(length)?.folded(least)),
                Verdict::Unsat => refuted = length,
            }
            length = match best.as_ref().map(|trace| trace.states().len()) {
                Some(found) if found <= refuted + 1 => break,
                Some(found) => refuted.midpoint(found),
                None if refuted == most => break,
                // The greatest length alone settles that there is none, so one close to it is wasted.
                None if refuted.saturating_mul(3) > most => most,
                None => refuted * 2,
            };
        }
        if let Some(trace) = &best {
            trace.confirm(&self.formula, &self.bounds, self.search.solver())?;
        }
        Ok(best)
    }

    /// The cost of the search, if it has been at work since `start`.
    pub(super) fn statistics(&self, start: Instant) -> Statistics {
        let statistics = self.search.statistics();
        Statistics { translation_time: start.elapsed().saturating_sub(statistics.solving_time), ..statistics }
    }

    fn selector(&mut self, length: usize) -> Result<Proposition> {
        if let Some(&selector) = self.selectors.get(&length) {
            return Ok(selector);
        }
        self.copies.reach(length, self.search.solver())?;
        self.search.declare(&self.copies.bounds)?;
        let bodies = Formula::all(self.rules.iter().map(|rule| &rule.body));
        let unrolling = Unrolling::new(&bodies, &self.copies, length, self.search.solver())?;
        if self.reached < Some(length) {
            let settled = self.rules.iter().map(|rule| rule.settled(&unrolling, self.reached, length));
            self.search.add(Formula::all(settled))?;
            self.reached = Some(length);
        }
        let unsettled = self.rules.iter().map(|rule| rule.unsettled(&unrolling, length));
        let selector = self.search.selector(unrolling.closes() & Formula::all(unsettled))?;
        self.selectors.insert(length, selector);
        Ok(selector)
    }

    fn trace(&mut self, length: usize) -> Result<Trace> {
        let solution = self.search.instance().expect("the last call was satisfiable");
        let states = self.copies.states(&solution, length)?;
        let loop_state = self.copies.loop_state(&solution, length);
        let lasting = solution.witnesses().filter(|(variable, _)| !self.transient.contains(*variable));
        let witnesses = lasting.map(|(variable, value)| (variable.clone(), value.clone())).collect();
        Ok(Trace { states, loop_state, witnesses })
    }
}
