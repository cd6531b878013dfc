//! Proves an invariant of a transition system for runs of every length, or finds a run that breaks it.
//!
//! A shortest such run repeats no state and keeps the invariant until its last. So the search grows
//! one path of that kind, and asks whether it can start in an initial state, end in a bad one, or
//! both (Sheeran, Singh and Stålmarck). If either alone is impossible, no longer run breaks it.

use std::fmt;

use super::copies::Copies;
use super::unroll::Unrolling;
use super::{Trace, TraceBounds, lasso, rules};
use crate::control::answer::answer_methods;
use crate::control::error::{Error, Misuse, Result, Stop};
use crate::engine::{Solver, Verdict};
use crate::logic::bounds::{Bounds, Instance};
use crate::logic::syntax::{Formula, Op, Relation, Temporal};

/// Initial states and a step from one state to the next. A run may end in a state that has no step.
#[derive(Clone, Debug)]
pub struct TransitionSystem {
    bounds: TraceBounds,
    initial: Formula,
    step: Formula,
    facts: Formula,
}

/// Why an invariant holds in runs of every length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    /// It holds in the first `depth` states, and after any `depth` distinct states in a row that keep it.
    Induction {
        /// 1 for an invariant that each step keeps, and 0 for one that no state can break.
        depth: usize,
    },
    /// It holds in the first `states` states, and every longer run repeats a state.
    Diameter {
        /// 0 if there is no initial state at all.
        states: usize,
    },
}

/// Whether an invariant holds. Every answer is about the universe and the bounds of the system.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Invariance {
    /// It holds in every reachable state.
    HoldsAlways(Proof),
    /// It holds in runs of up to this many states. A longer one may break it.
    HoldsFor(usize),
    /// This run, a shortest one, leads from an initial state to one that breaks it.
    Broken(Vec<Instance>),
    /// The search ended without finding out.
    Stopped(Stop),
}

answer_methods!(
    Invariance,
    found "a run that breaks the invariant", run: Vec<Instance> = Self::Broken(run),
    none: Self::HoldsAlways(_) | Self::HoldsFor(_)
);

impl TransitionSystem {
    /// `initial` speaks of one state. `step` also speaks of the next, by `prime` or `after`.
    pub fn new<'a>(
        bounds: &Bounds,
        varying: impl IntoIterator<Item = &'a Relation>,
        initial: impl Into<Formula>,
        step: impl Into<Formula>,
    ) -> Result<Self> {
        let bounds = TraceBounds::new(bounds, varying, 1..=usize::MAX)?;
        // A constraint can be a new negation, which the unrolling must know.
        let initial = Formula::all(initial.into().constraints());
        Ok(Self { bounds, initial, step: step.into(), facts: true.into() })
    }

    /// Keeps to the states in which `facts` holds. An invariant that is already proved rules out no
    /// run, and can make the induction for another far shorter.
    #[must_use]
    pub fn assuming(self, facts: impl Into<Formula>) -> Self {
        Self { facts: self.facts & facts, ..self }
    }

    fn prove(&self, invariant: &Formula, most_states: usize, solver: &Solver) -> Result<Invariance> {
        let Self { bounds, initial, step, facts } = self;
        let (mut copies, broken) = (Copies::new(bounds, solver)?, !invariant);
        let parts = Formula::all([initial, step, facts, invariant, &broken]);
        rules::check(&parts, &bounds.bounds, solver)?;
        copies.reach(1, solver)?;
        let unrolling = Unrolling::new(&parts, &copies, 1, solver)?;
        for (formula, lookahead) in [(initial, 0), (facts, 0), (invariant, 0), (step, 1)] {
            expect_local(formula, lookahead, &unrolling)?;
        }
        // What the initial state says of the configuration holds in every later one too.
        let configuration = Formula::all(initial.constraints().iter().filter(|part| unrolling.is_rigid(part)));

        let mut search = solver.search(&copies.bounds);
        search.add(unrolling.in_state(facts, 0) & configuration)?;
        let starts = search.selector(unrolling.in_state(initial, 0))?;
        for last in 0..most_states {
            copies.reach(last + 1, solver)?;
            search.declare(&copies.bounds)?;
            let unrolling = Unrolling::new(&parts, &copies, last + 1, solver)?;
            if let Some(previous) = last.checked_sub(1) {
                search.add(unrolling.in_state(facts, last))?;
                search.add(unrolling.in_state(invariant, previous) & unrolling.in_state(step, previous))?;
                search.add(Formula::all((0..last).map(|earlier| !copies.same(earlier, last))))?;
            }
            let breaks = search.selector(unrolling.in_state(&broken, last))?;
            if search.decide(&[starts, breaks])? == Verdict::Sat {
                let run = copies.states(&search.instance().expect("the last call was satisfiable"), last + 1)?;
                self.confirm(&run, &broken, solver)?;
                return Ok(Invariance::Broken(run));
            }
            if search.decide(&[starts])? == Verdict::Unsat {
                return Ok(Invariance::HoldsAlways(Proof::Diameter { states: last }));
            }
            if search.decide(&[breaks])? == Verdict::Unsat {
                return Ok(Invariance::HoldsAlways(Proof::Induction { depth: last }));
            }
        }
        Ok(Invariance::HoldsFor(most_states))
    }

    /// If verification is on, fails unless `run` is one of this system and ends in a `broken` state.
    fn confirm(&self, run: &[Instance], broken: &Formula, solver: &Solver) -> Result<()> {
        if !solver.verifies() {
            return Ok(());
        }
        let confirm = |states: &[Instance], formula: &Formula| {
            Trace::new(states.to_vec(), 0)?.confirm(formula, &self.bounds, solver)
        };
        confirm(&run[..1], &self.initial)?;
        run.chunks(1).try_for_each(|state| confirm(state, &self.facts))?;
        run.windows(2).try_for_each(|pair| confirm(pair, &self.step))?;
        confirm(&run[run.len() - 1..], broken)
    }
}

/// Fails if `formula` reads the past, or more than `lookahead` states ahead.
fn expect_local(formula: &Formula, lookahead: usize, unrolling: &Unrolling) -> Result<()> {
    let is_distant = |op: &Op| matches!(op, Op::Temporal(op) if !matches!(op, Temporal::Prime | Temporal::After));
    if unrolling.lookahead(formula) > lookahead || formula.term().subterms().iter().any(|term| is_distant(term.op())) {
        let within = formula.term().excerpt();
        return Err(if lookahead == 0 { Misuse::NotOneState { within } } else { Misuse::NotOneStep { within } }.into());
    }
    Ok(())
}

impl Solver {
    /// Decides whether `invariant` holds in every reachable state, from paths of up to `most_states` states.
    pub fn prove_invariant(
        &self,
        invariant: impl Into<Formula>,
        system: &TransitionSystem,
        most_states: usize,
    ) -> Result<Invariance> {
        match system.prove(&invariant.into(), most_states, &self.started()) {
            Err(Error::Stopped(reason)) => Ok(Invariance::Stopped(reason)),
            decided => decided,
        }
    }
}

impl fmt::Display for Invariance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HoldsAlways(Proof::Induction { depth }) => write!(f, "holds always, by {depth}-induction"),
            Self::HoldsAlways(Proof::Diameter { states }) => {
                write!(f, "holds always, as no run has more than {} before it repeats one", lasso::count(*states))
            }
            Self::HoldsFor(states) => write!(f, "holds for {}, and may fail later", lasso::count(*states)),
            Self::Broken(run) => {
                lasso::write_states(f, run, &[])?;
                f.write_str("the last state breaks the invariant")
            }
            Self::Stopped(reason) => write!(f, "stopped: {reason}"),
        }
    }
}
