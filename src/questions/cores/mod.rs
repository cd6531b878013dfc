//! Says why a formula has no instance: which of its constraints conflict, and with which bounds.
//!
//! Invariant: every core that is handed out, however early the work ended, is unsatisfiable.

mod diagnosis;
mod relaxation;
mod scopes;
mod suspects;

pub use diagnosis::{Blame, Core, CoreOptions, Diagnosis};

use crate::control::error::{Misuse, Result};
use crate::engine::{Search, Solver};
use crate::logic::bounds::Bounds;
use crate::logic::syntax::Formula;
use suspects::Suspects;

/// A call within narrower bounds that needs more conflicts than this is given up.
const TRIAL_CONFLICTS: u64 = 3000;

impl Solver {
    /// An instance of `formula`, or else a core of its [constraints](Formula::constraints).
    ///
    /// The timeout covers the whole job. A stop that comes after the proof of unsatisfiability gives
    /// the core so far.
    pub fn diagnose(&self, formula: impl Into<Formula>, bounds: &Bounds, options: CoreOptions) -> Result<Diagnosis> {
        let (solver, formula) = (self.started(), formula.into());
        let mut diagnosis = Diagnosis::of(solver.find_core(&formula, bounds, options))?;
        if options.bounds
            && let Diagnosis::Unsat(core) = &mut diagnosis
        {
            relaxation::blame_bounds(&solver, &formula, bounds, options, core)?;
        }
        Ok(diagnosis)
    }

    /// A conflict within far narrower bounds is often the real one, and is much quicker to shrink.
    /// What is needed there is needed anywhere, so one plain solve shows whether it is a core.
    fn find_core(&self, formula: &Formula, bounds: &Bounds, options: CoreOptions) -> Result<Diagnosis> {
        let mut search = self.search(bounds);
        search.add(formula)?;
        let trying = self.clone().conflict_budget(self.conflict_budget.unwrap_or(u64::MAX).min(TRIAL_CONFLICTS));
        for smaller in search.smaller_bounds()? {
            match examine(&mut trying.search(&smaller), formula, options) {
                Ok(Diagnosis::Unsat(core)) if core.stop.is_none() => {
                    if self.solve(Formula::all(&core.constraints), bounds)?.decided()?.is_none() {
                        return Ok(Diagnosis::Unsat(core));
                    }
                }
                Ok(Diagnosis::Sat(instance)) => return Ok(Diagnosis::Sat(instance)),
                // Whatever went wrong will do so again if it matters.
                _ => break,
            }
        }
        let mut search = self.search(bounds);
        let mut suspects = suspects_of(&mut search, formula)?;
        if options.minimal {
            suspects.solve_few_afresh();
        }
        judge(suspects, options)
    }
}

impl Search {
    /// Like [`solve_assuming`](Self::solve_assuming), with a core of the assumption's constraints.
    ///
    /// What has been added is taken for granted, so the core is empty if that alone is to blame.
    /// The bounds of a search are fixed, and asking to name them is an error.
    pub fn diagnose(&mut self, assumption: impl Into<Formula>, options: CoreOptions) -> Result<Diagnosis> {
        if options.bounds {
            return Err(Misuse::BlameInSearch.into());
        }
        let settings = self.solver().clone();
        self.set_limits(&settings.started());
        self.lend();
        let found = examine(self, &assumption.into(), options);
        self.take_back();
        self.set_limits(&settings);
        Diagnosis::of(found)
    }
}

/// Diagnoses `formula` on top of what `search` holds, within its bounds.
fn examine(search: &mut Search, formula: &Formula, options: CoreOptions) -> Result<Diagnosis> {
    judge(suspects_of(search, formula)?, options)
}

fn suspects_of<'s>(search: &'s mut Search, formula: &Formula) -> Result<Suspects<'s, Formula>> {
    Suspects::new(search, formula.constraints().into_iter().map(|part| (part.clone(), part)))
}

fn judge(mut suspects: Suspects<Formula>, options: CoreOptions) -> Result<Diagnosis> {
    if !suspects.conflict()? {
        return suspects.instance().map(Diagnosis::Sat);
    }
    let stop = if options.minimal { suspects.minimise()? } else { None };
    let minimal = options.minimal && stop.is_none();
    Ok(Diagnosis::Unsat(Core { constraints: suspects.remaining(), bounds: None, minimal, stop }))
}
