//! Raises a lower bound on a linear cost, by OLL with stratification and delayed totalizers.
//!
//! Invariant: in every instance the cost is `lower` plus what the goals and the deferred counts
//! charge. A plain goal charges its weight if it is false. A limit on a count charges its weight for
//! each step past the limit, of which only the first has a proposition yet.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::session::Session;
use crate::control::error::{Error, Result, Stop};
use crate::control::hash::IndexMap;
use crate::engine::{Linear, Proposition};

pub(super) struct CoreGuided {
    pub(super) lower: BigInt,
    goals: Vec<Goal>,
    /// For each core, its goals' negations.
    counts: Vec<Vec<Proposition>>,
    /// The goal of each limit that has one.
    limits: IndexMap<Limit, usize>,
    /// Weights of limits that wait until the other goals yield no more cores, which keeps cores small.
    deferred: Vec<(Limit, BigInt)>,
    /// Lighter goals are not assumed yet.
    threshold: BigInt,
}

struct Goal {
    proposition: Proposition,
    weight: BigInt,
    limit: Option<Limit>,
}

/// That no more than `most` of a count's propositions hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Limit {
    count: usize,
    most: usize,
}

impl CoreGuided {
    pub(super) fn new(cost: Linear) -> Self {
        let goals =
            cost.penalties.into_iter().map(|(penalty, weight)| Goal { proposition: !penalty, weight, limit: None });
        let mut this = Self {
            lower: cost.least,
            goals: goals.collect(),
            counts: Vec::new(),
            limits: IndexMap::default(),
            deferred: Vec::new(),
            threshold: BigInt::zero(),
        };
        this.threshold = this.stratum(|_| true);
        this
    }

    /// Assumes the heavy goals, and says whether the search then holds an instance. A step that
    /// runs out of conflicts can be taken again.
    pub(super) fn step(&mut self, session: &mut Session) -> Result<bool> {
        let heavy = |&goal: &usize| self.goals[goal].weight >= self.threshold;
        let assumed: Vec<usize> = (0..self.goals.len()).filter(heavy).collect();
        if let Some(core) = self.core(session, &assumed)? {
            let core = self.trim(session, core)?;
            self.relax(&core)?;
            return Ok(false);
        }
        if self.deferred.is_empty() {
            self.threshold = self.stratum(|weight| *weight < self.threshold);
        }
        self.state_limits(session)?;
        Ok(true)
    }

    /// Admits from now on only the instances whose cost is `lower`.
    pub(super) fn harden(mut self, session: &mut Session) -> Result<()> {
        self.state_limits(session)?;
        let mut charging = self.goals.iter().filter(|goal| goal.weight.is_positive());
        charging.try_for_each(|goal| session.add_clause(&[goal.proposition]))
    }

    /// The positive threshold that admits the heaviest `eligible` weight, and those above half of it.
    fn stratum(&self, eligible: impl Fn(&BigInt) -> bool) -> BigInt {
        let heaviest = self.goals.iter().map(|goal| &goal.weight).filter(|weight| eligible(weight)).max();
        heaviest.cloned().unwrap_or_default() / 2 + 1
    }

    /// Some of `goals` that cannot hold together, unless all can.
    fn core(&self, session: &mut Session, goals: &[usize]) -> Result<Option<Vec<usize>>> {
        let proposition = |goal: &usize| self.goals[*goal].proposition;
        if session.is_satisfiable(&Vec::from_iter(goals.iter().map(proposition)))? {
            return Ok(None);
        }
        Ok(Some(goals.iter().copied().filter(|goal| session.failed(proposition(goal))).collect()))
    }

    /// Refutes a core again in the opposite order, for as long as that makes it smaller.
    fn trim(&self, session: &mut Session, mut core: Vec<usize>) -> Result<Vec<usize>> {
        while core.len() > 2 {
            core.reverse();
            match self.core(session, &core) {
                Ok(Some(smaller)) if smaller.len() < core.len() => core = smaller,
                Ok(_) | Err(Error::Stopped(Stop::Conflicts)) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(core)
    }

    /// One goal of `core` must fail: pays for that one, and charges for each further one.
    fn relax(&mut self, core: &[usize]) -> Result<()> {
        let paid = core.iter().map(|&goal| &self.goals[goal].weight).min().cloned();
        let paid = paid.ok_or_else(|| Error::Unsound("constraints with an instance were refuted".into()))?;
        for &goal in core {
            let goal = &mut self.goals[goal];
            goal.weight -= &paid;
            self.deferred.extend(goal.limit.map(|limit| (Limit { most: limit.most + 1, ..limit }, paid.clone())));
        }
        self.deferred.push((Limit { count: self.counts.len(), most: 1 }, paid.clone()));
        self.counts.push(core.iter().map(|&goal| !self.goals[goal].proposition).collect());
        self.lower += paid;
        Ok(())
    }

    /// Turns the deferred limits into goals. A limit that no count can pass needs none.
    fn state_limits(&mut self, session: &mut Session) -> Result<()> {
        for (limit, weight) in std::mem::take(&mut self.deferred) {
            if let Some(&goal) = self.limits.get(&limit) {
                self.goals[goal].weight += weight;
            } else if let Some(&more) = session.tally(&self.counts[limit.count], limit.most + 1)?.get(limit.most) {
                self.limits.insert(limit, self.goals.len());
                self.goals.push(Goal { proposition: !more, weight, limit: Some(limit) });
            }
        }
        Ok(())
    }
}
