//! Claims of partial correctness, and their check.

use std::fmt;
use std::sync::Arc;

use super::proof::Established;
use super::replay::Replay;
use super::states::States;
use super::survey::Survey;
use super::transition::{Transition, expect_one_state};
use super::unroll::{ClaimId, Unrolling};
use super::{Error, Program, Proof, Result, Run};
use crate::control::answer::answer_methods;
use crate::control::error::Stop;
use crate::engine::Solver;
use crate::logic::bounds::Bounds;
use crate::logic::syntax::Formula;

/// The claim `{pre} program {post}`: each run that starts where `pre` holds, and ends, ends where `post` holds.
#[derive(Clone, Debug)]
#[must_use]
pub struct Triple {
    pre: Formula,
    program: Program,
    post: Formula,
    effect: Formula,
}

/// The answer for a [`Triple`].
#[derive(Clone, Debug)]
#[must_use]
pub enum Verdict {
    /// It holds of every run within the bounds, however long.
    Holds(Proof),
    /// It holds of the runs within the bound on iterations, but [some go on](Proof::cut).
    HoldsUpToBound(Proof),
    /// This run breaks it.
    Fails(Run),
    /// The check ended without finding out.
    Stopped(Stop),
}

answer_methods!(
    Verdict,
    found "a run that breaks the triple", run: Run = Self::Fails(run),
    none: Self::Holds(_) | Self::HoldsUpToBound(_)
);

impl Verdict {
    /// The proof, if no run within the bound on iterations breaks the triple.
    pub fn proof(&self) -> Option<&Proof> {
        if let Self::Holds(proof) | Self::HoldsUpToBound(proof) = self { Some(proof) } else { None }
    }

    /// The run that breaks the triple, if one was found.
    pub fn counterexample(&self) -> Option<&Run> {
        if let Self::Fails(run) = self { Some(run) } else { None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds(_) => f.write_str("holds for all runs"),
            Self::HoldsUpToBound(_) => f.write_str("holds up to the bound, which cut some runs short"),
            Self::Fails(run) => write!(f, "fails\n{run}"),
            Self::Stopped(reason) => write!(f, "stopped: {reason}"),
        }
    }
}

impl Triple {
    /// `pre` is read in the first state of a run, and `post` in the last.
    pub fn new(pre: impl Into<Formula>, program: impl Into<Program>, post: impl Into<Formula>) -> Self {
        Self { pre: pre.into(), program: program.into(), post: post.into(), effect: true.into() }
    }

    /// Also claims `effect`, in which what is primed is read in the last state, and the rest in the first.
    pub fn ensures(self, effect: impl Into<Formula>) -> Self {
        Self { effect: &self.effect & effect, ..self }
    }

    /// Checks the runs whose states all lie within `bounds`, and which take no loop more than
    /// `iterations` times in a row. A counterexample keeps to the least such bound that has one.
    pub fn check(&self, bounds: &Bounds, iterations: usize) -> Result<Verdict> {
        self.check_with(&Solver::new(), bounds, iterations)
    }

    /// Like [`check`](Self::check), with these settings. One timeout covers the whole check.
    pub fn check_with(&self, solver: &Solver, bounds: &Bounds, iterations: usize) -> Result<Verdict> {
        match Check::new(self, solver, bounds, iterations)?.verdict(iterations) {
            Err(Error::Core(crate::Error::Stopped(reason))) => Ok(Verdict::Stopped(reason)),
            verdict => verdict,
        }
    }

    /// The formula whose instances are the counterexamples, and its bounds, to solve or export as you like.
    ///
    /// The relations of `bounds` hold the first state, and `name@n` is the n-th new value of `name`.
    pub fn violation(&self, bounds: &Bounds, iterations: usize) -> Result<(Formula, Bounds)> {
        let (unrolling, root) =
            Check::new(self, &Solver::new(), bounds, iterations)?.unroll(Goal::Violation, iterations)?;
        Ok((unrolling.claims[root.0].formula.clone(), unrolling.states.bounds))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Violation,
    Overrun,
}

struct Check<'t> {
    triple: &'t Triple,
    bounds: &'t Bounds,
    solver: Solver,
    survey: Survey,
    /// The postcondition and the effect.
    promise: Transition,
}

impl<'t> Check<'t> {
    fn new(triple: &'t Triple, solver: &Solver, bounds: &'t Bounds, iterations: usize) -> Result<Self> {
        let solver = solver.started();
        expect_one_state(&triple.pre, || "the precondition".into())?;
        expect_one_state(&triple.post, || "the postcondition".into())?;
        let promise = Transition::new(&(triple.post.after() & &triple.effect), || "the triple".into())?;
        Ok(Self { triple, bounds, solver, survey: Survey::new(&triple.program, bounds, iterations)?, promise })
    }

    fn verdict(self, iterations: usize) -> Result<Verdict> {
        if let Some(run) = self.find(Goal::Violation, iterations)? {
            return self.shorten(run, iterations).map(Verdict::Fails);
        }
        let own_cut = if self.survey.has_loop { self.find(Goal::Overrun, iterations)? } else { None };
        let cut = own_cut.or(self.survey.inherited_cut);
        let verdict = if cut.is_some() { Verdict::HoldsUpToBound } else { Verdict::Holds };
        let Triple { pre, post, effect, .. } = self.triple.clone();
        let (changed, bounds) = (self.survey.changed, self.bounds.clone());
        Ok(verdict(Proof(Arc::new(Established { pre, post, effect, changed, bounds, cut }))))
    }

    /// A counterexample within the least bound that has one. A stop leaves the best so far.
    fn shorten(&self, mut run: Run, mut enough: usize) -> Result<Run> {
        let mut least = 0;
        while self.survey.has_loop && least < enough {
            // Small bounds are cheap, and most often suffice.
            let tried = least.midpoint(enough).min(2 * least);
            match self.find(Goal::Violation, tried) {
                Ok(Some(shorter)) => (run, enough) = (shorter, tried),
                Ok(None) => least = tried + 1,
                Err(Error::Core(crate::Error::Stopped(_))) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(run)
    }

    fn find(&self, goal: Goal, iterations: usize) -> Result<Option<Run>> {
        let (unrolling, root) = self.unroll(goal, iterations)?;
        let found = self.solver.solve(&unrolling.claims[root.0].formula, &unrolling.states.bounds)?.decided()?;
        let solver = &self.solver;
        let replay = |instance| {
            Replay { unrolling: &unrolling, instance, solver, blank: unrolling.states.bounds.retaining(|_| false) }
                .run(root, self.bounds)
        };
        found.as_ref().map(replay).transpose()
    }

    fn unroll(&self, goal: Goal, iterations: usize) -> Result<(Unrolling<'t>, ClaimId)> {
        let states = States::new(&self.survey.changed, self.bounds);
        let (first, interrupt) = (states.first(), self.solver.interrupt());
        let seeks_overrun = goal == Goal::Overrun;
        let reservation = self.solver.reserve("the unrolled program");
        let mut unrolling = Unrolling { states, claims: Vec::new(), iterations, seeks_overrun, interrupt, reservation };
        let starts = unrolling.condition(self.triple.pre.clone());
        let piece = unrolling.piece(&self.triple.program, &first)?;
        let parts = match goal {
            Goal::Violation => {
                let breaks = unrolling.condition(!unrolling.states.holds_between(&self.promise, &first, &piece.end));
                vec![starts, piece.completes, breaks]
            }
            Goal::Overrun => vec![starts, piece.overruns.unwrap_or_else(|| unrolling.condition(false.into()))],
        };
        let root = unrolling.all(parts);
        Ok((unrolling, root))
    }
}
