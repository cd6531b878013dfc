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

impl Solver {
    /// An instance of `formula`, or else a core of its [constraints](Formula::constraints).
    ///
    /// The timeout covers the whole job. A stop that comes after the proof of unsatisfiability gives
    /// the core so far.
    pub fn diagnose(&self, formula: impl Into<Formula>, bounds: &Bounds, options: CoreOptions) -> Result<Diagnosis> {
        let (solver, formula) = (self.started(), formula.into());
        let mut diagnosis = Diagnosis::of(examine(&mut solver.search(bounds), &formula, options))?;
        if options.bounds
            && let Diagnosis::Unsat(core) = &mut diagnosis
        {
            relaxation::blame_bounds(&solver, &formula, bounds, options, core)?;
        }
        Ok(diagnosis)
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
        let found = examine(self, &assumption.into(), options);
        self.set_limits(&settings);
        Diagnosis::of(found)
    }
}

/// Diagnoses `formula` on top of what `search` holds, within its bounds.
fn examine(search: &mut Search, formula: &Formula, options: CoreOptions) -> Result<Diagnosis> {
    let mut suspects = Suspects::new(search, formula.constraints().into_iter().map(|part| (part.clone(), part)))?;
    if !suspects.conflict()? {
        let instance = search.instance().expect("the last call was satisfiable");
        search.solver().confirm(&instance, search.constraints().chain([formula]), search.bounds())?;
        return Ok(Diagnosis::Sat(instance));
    }
    let stop = if options.minimal { suspects.minimise()? } else { None };
    let minimal = options.minimal && stop.is_none();
    Ok(Diagnosis::Unsat(Core { constraints: suspects.remaining(), bounds: None, minimal, stop }))
}
