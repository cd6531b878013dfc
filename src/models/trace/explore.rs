//! Steps from trace to trace: any other, another configuration, another path, or a fork.
//!
//! Each question is put in terms of where the infinite traces agree, so it is the same question at
//! every length, and no trace comes back with its loop drawn differently.

use std::fmt;

use super::search::LassoSearch;
use super::{Trace, TraceBounds};
use crate::control::error::{Misuse, Result};
use crate::control::hash::HashMap;
use crate::engine::{Proposition, Solver};
use crate::logic::syntax::Formula;

/// The time before which two traces agree if they are the same.
const FOR_EVER: usize = usize::MAX;

/// The traces of a formula, found on demand by one live search.
///
/// Each method returns a shortest trace that meets its condition and is *new*: this has neither
/// returned it nor been given it. `None` means that the bounds hold no such trace. A stop is an
/// [`Error::Stopped`](crate::Error::Stopped), after which any method may be called again. Each call has the whole timeout.
pub struct Traces {
    solver: Solver,
    lassos: LassoSearch,
    seen: Vec<Trace>,
    /// For each length, a proposition that rules out the first so many of `seen`.
    novelty: HashMap<usize, (Proposition, usize)>,
}

impl Solver {
    /// Prepares to step through the traces of `formula` within `bounds`.
    pub fn traces(&self, formula: impl Into<Formula>, bounds: &TraceBounds) -> Result<Traces> {
        let lassos = LassoSearch::new(formula.into(), bounds, self)?;
        Ok(Traces { solver: self.clone(), lassos, seen: Vec::new(), novelty: HashMap::default() })
    }
}

impl Traces {
    /// Any new trace. Calling this until it gives `None` lists every trace exactly once.
    pub fn next_trace(&mut self) -> Result<Option<Trace>> {
        self.find(None, None)
    }

    /// A trace whose configuration, the values of the relations that do not vary, is new.
    pub fn next_configuration(&mut self) -> Result<Option<Trace>> {
        self.find(None, Some(0))
    }

    /// A new trace with the configuration of `trace`.
    pub fn next_path(&mut self, trace: &Trace) -> Result<Option<Trace>> {
        self.find(Some((trace, 0)), None)
    }

    /// A trace with the configuration of `trace` and its states before `time`, and then a state that no
    /// trace so far has had after that start. At time 0, that is another initial state.
    pub fn fork(&mut self, trace: &Trace, time: usize) -> Result<Option<Trace>> {
        self.find(Some((trace, time)), Some(time.saturating_add(1)))
    }

    /// Gives later calls the limits of `solver`, as [`Search::set_limits`](crate::Search::set_limits) does.
    pub fn set_limits(&mut self, solver: &Solver) {
        self.solver = solver.clone();
    }

    /// A new trace that agrees with `kept` before its time, and with none seen before `differs_by`.
    fn find(&mut self, kept: Option<(&Trace, usize)>, differs_by: Option<usize>) -> Result<Option<Trace>> {
        let Self { solver, lassos, seen, novelty } = self;
        if let Some((trace, _)) = kept {
            if !lassos.bounds.admit(trace) {
                return Err(Misuse::TraceOutsideBounds.into());
            }
            if !seen.contains(trace) {
                seen.push(trace.clone());
            }
        }
        lassos.search.set_limits(&solver.started());
        let found = lassos.shortest(|lassos, length| {
            let (is_new, excluded) = novelty.entry(length).or_insert_with(|| (lassos.search.fresh(), 0));
            while let Some(trace) = seen.get(*excluded) {
                let repeats = lassos.agrees(trace, FOR_EVER, length)?;
                lassos.search.add_clause(&[!*is_new, !repeats])?;
                *excluded += 1;
            }
            let mut assumptions = vec![*is_new];
            if let Some((trace, end)) = kept {
                assumptions.push(lassos.agrees(trace, end, length)?);
            }
            if let Some(end) = differs_by {
                for trace in seen.iter() {
                    assumptions.push(!lassos.agrees(trace, end, length)?);
                }
            }
            Ok(assumptions)
        })?;
        seen.extend(found.clone());
        Ok(found)
    }
}

impl LassoSearch {
    /// That the lasso of this length has the configuration of `trace`, and its states before `end`.
    fn agrees(&mut self, trace: &Trace, end: usize, length: usize) -> Result<Proposition> {
        let mut parts = Vec::new();
        for relation in self.bounds.bounds.relations() {
            let states = if self.bounds.varying.contains(relation) { end.min(length) } else { 1 };
            for state in 0..states {
                let value = trace.state(state).tuples(relation)?;
                let tuples = self.search.optional_tuples(self.copies.in_state(relation, state))?.into_iter();
                parts.extend(tuples.map(|(tuple, held)| if value.contains(&tuple) { held } else { !held }));
            }
        }
        let starts = self.copies.starts_loop(length).into_iter().enumerate();
        let astray = starts.filter(|&(start, _)| !trace.can_loop(length, start, end)).map(|(_, starts)| starts);
        parts.push(!self.search.proposition(Formula::any(astray))?);
        self.search.all(&parts)
    }
}

impl fmt::Debug for Traces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Traces").field("seen", &self.seen.len()).finish_non_exhaustive()
    }
}
