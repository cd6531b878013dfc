//! The best instance by objectives in order of priority.
//!
//! Cores are quick where few penalties must be paid, and improving where weights vary or symmetry
//! matters. Nothing tells which beforehand, so on a linear cost they take turns of doubling length,
//! counted in conflicts so that runs repeat. They share the bounds, and the best instance so far.

use num_bigint::BigInt;

use super::core_guided::CoreGuided;
use super::explorer::Explorer;
use super::finding::Finding;
use super::improving::Improving;
use super::objective::Objective;
use super::session::Session;
use crate::control::error::{Error, Result, Stop};
use crate::engine::Solver;
use crate::logic::bounds::Instance;
use crate::logic::syntax::IntExpr;

/// The length of the first turn, in conflicts. A call counts as one more.
const FIRST_TURN: u64 = 2000;

/// An instance, and how it scores.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Optimum {
    /// The instance.
    pub instance: Instance,
    /// For each objective: the distance, the integer's value, or the weight of the false soft constraints.
    pub values: Vec<BigInt>,
}

impl Explorer<'_> {
    /// The best instance by the first of `objectives`; among those, by the second; and so on.
    pub fn optimal(self, objectives: impl IntoIterator<Item = Objective>) -> Result<Finding<Optimum>> {
        let (objectives, chosen) = (Vec::from_iter(objectives), self.chosen()?);
        Finding::of(|best| {
            let mut session = self.open()?;
            let measure = |objective: &Objective| objective.measure(session.bounds(), &chosen, session.solver());
            let measures = objectives.iter().map(measure).collect::<Result<Vec<_>>>()?;
            // A mistake in an objective is an error even if there is no instance.
            score(session.bounds().least_instance(), &measures, session.solver())?;
            if !session.is_satisfiable(&[])? {
                return Ok(());
            }
            let best = best.insert(score(session.found()?, &measures, session.solver())?);
            for (rank, objective) in objectives.iter().enumerate() {
                Level::new(&mut session, &measures, rank, objective.maximise, best)?.solve()?;
            }
            Ok(())
        })
    }
}

fn score(instance: Instance, measures: &[IntExpr], solver: &Solver) -> Result<Optimum> {
    let evaluator = solver.evaluator(&instance);
    Ok(Optimum { values: measures.iter().map(|measure| evaluator.integer(measure)).collect::<Result<_>>()?, instance })
}

#[derive(Clone, Copy)]
enum Method {
    Cores,
    Improving,
}

/// The work on one objective, as a cost to minimise.
struct Level<'a, 's> {
    session: &'a mut Session<'s>,
    measures: &'a [IntExpr],
    rank: usize,
    sign: i8,
    cost: IntExpr,
    best: &'a mut Optimum,
    /// No instance costs less.
    lower: Option<BigInt>,
    cores: Option<CoreGuided>,
    improving: Improving,
}

impl<'a, 's> Level<'a, 's> {
    fn new(
        session: &'a mut Session<'s>,
        measures: &'a [IntExpr],
        rank: usize,
        maximise: bool,
        best: &'a mut Optimum,
    ) -> Result<Self> {
        let (sign, cost) = if maximise { (-1, -&measures[rank]) } else { (1, measures[rank].clone()) };
        let cores = session.weighable(&cost)?.map(CoreGuided::new);
        let lower = cores.as_ref().map(|cores| cores.lower.clone());
        Ok(Self { session, measures, rank, sign, cost, best, lower, cores, improving: Improving::default() })
    }

    /// Makes the best instance optimal, and keeps later objectives to instances that are as good.
    fn solve(mut self) -> Result<()> {
        let counts_conflicts = self.session.solver().new_backend()?.conflicts().is_some();
        let mut length = FIRST_TURN;
        while !self.is_solved()? {
            if self.cores.is_some() && counts_conflicts {
                self.turn(Method::Cores, length)?;
                self.turn(Method::Improving, length)?;
                length = length.saturating_mul(2);
            } else {
                self.step(Method::Cores)?;
            }
        }
        let upper = self.upper();
        match self.cores {
            _ if self.rank + 1 == self.measures.len() => Ok(()),
            Some(cores) if cores.lower == upper => cores.harden(self.session),
            _ => self.session.add(self.cost.le(upper)),
        }
    }

    fn upper(&self) -> BigInt {
        &self.best.values[self.rank] * self.sign
    }

    fn is_solved(&self) -> Result<bool> {
        match (&self.lower, self.upper()) {
            (Some(lower), upper) if *lower > upper => {
                Err(Error::Unsound(format!("it costs {upper}, below the proved bound of {lower}")))
            }
            (lower, upper) => Ok(*lower == Some(upper)),
        }
    }

    /// Takes steps for about `length` conflicts. Only the caller's own conflict budget is a stop.
    fn turn(&mut self, method: Method, length: u64) -> Result<()> {
        let limits = self.session.solver().clone();
        let mut left = length;
        while left > 0 && !self.is_solved()? {
            let before = self.session.statistics().conflicts;
            let budget_is_ours = limits.conflict_budget.is_none_or(|theirs| left < theirs);
            if budget_is_ours {
                self.session.set_limits(&limits.clone().conflict_budget(left));
            }
            let step = self.step(method);
            self.session.set_limits(&limits);
            match step {
                Err(Error::Stopped(Stop::Conflicts)) if budget_is_ours => break,
                step => step?,
            }
            left = left.saturating_sub(self.session.statistics().conflicts.saturating_sub(before) + 1);
        }
        Ok(())
    }

    /// A cost that is not linear is improved, whatever the `method`.
    fn step(&mut self, method: Method) -> Result<()> {
        let upper = self.upper();
        let found = match (method, &mut self.cores) {
            (Method::Cores, Some(cores)) => {
                let found = cores.step(self.session)?;
                self.lower = self.lower.take().max(Some(cores.lower.clone()));
                found
            }
            _ => self.improving.step(self.session, &self.cost, &mut self.lower, &upper)?,
        };
        if found {
            let candidate = score(self.session.found()?, self.measures, self.session.solver())?;
            if &candidate.values[self.rank] * self.sign < upper {
                *self.best = candidate;
            }
        }
        Ok(())
    }
}
