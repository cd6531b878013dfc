//! A search on loan to one question.
//!
//! Invariant: whatever the question adds to a borrowed search lies in one level, which is popped
//! on every way out.

use std::ops::{Deref, DerefMut};

use crate::control::error::{Error, Result};
use crate::control::hash::IndexSet;
use crate::control::{Pulse, Reservation};
use crate::engine::{Linear, Proposition, Search, Solver, Verdict};
use crate::logic::bounds::{Instance, Tuple};
use crate::logic::syntax::{IntExpr, Relation};

/// What a question takes for each open tuple: its lists of goals, and the back end's record of assumptions.
const CHOICE_BYTES: usize = 384;

#[derive(Debug)]
pub(super) struct Session<'s> {
    search: Held<'s>,
    /// The limits that the search came with.
    limits: Solver,
    reservation: Reservation,
    /// For the loops over all open tuples.
    pulse: Pulse,
}

#[derive(Debug)]
enum Held<'s> {
    Owned(Box<Search>),
    Borrowed(&'s mut Search),
}

/// A tuple that the bounds leave open.
pub(super) struct Choice {
    pub(super) relation: Relation,
    pub(super) tuple: Tuple,
    pub(super) present: Proposition,
}

impl<'s> Session<'s> {
    pub(super) fn owning(search: Search) -> Self {
        Self::start(search.solver().clone(), Held::Owned(Box::new(search)))
    }

    pub(super) fn borrowing(search: &'s mut Search) -> Self {
        search.lend();
        Self::start(search.solver().clone(), Held::Borrowed(search))
    }

    fn start(limits: Solver, search: Held<'s>) -> Self {
        let mut session =
            Self { search, reservation: limits.reserve("exploring the instances"), limits, pulse: Pulse::default() };
        session.restart_clock();
        session
    }

    /// Makes one timeout span the calls from now on.
    pub(super) fn restart_clock(&mut self) {
        let started = self.limits.started();
        self.set_limits(&started);
        self.pulse = Pulse::new(started.interrupt());
    }

    /// The open tuples of `relations`, in order.
    pub(super) fn choices(&mut self, relations: &IndexSet<Relation>) -> Result<Vec<Choice>> {
        let mut choices = Vec::new();
        for relation in relations {
            let bound = &self.bounds().relations[self.bounds().position(relation)?];
            if let count @ 1.. = bound.upper.len() - bound.lower.len() {
                self.reservation.grow(count.saturating_mul(CHOICE_BYTES))?;
                for (tuple, present) in self.optional_tuples(relation)? {
                    self.pulse.beat(1)?;
                    choices.push(Choice { relation: relation.clone(), tuple, present });
                }
            }
        }
        Ok(choices)
    }

    /// `cost` as a [sum](Search::linear), with room to make each term a goal that has a weight.
    pub(super) fn weighable(&mut self, cost: &IntExpr) -> Result<Option<Linear>> {
        let linear = self.linear(cost)?;
        self.reservation.grow(linear.as_ref().map_or(0, |it| it.penalties.len()).saturating_mul(CHOICE_BYTES))?;
        Ok(linear)
    }

    /// Whether the search's instance meets `goal`. It polls, as there may be millions to ask about.
    pub(super) fn meets(&mut self, goal: Proposition) -> Result<bool> {
        self.pulse.beat(1)?;
        self.holds(goal)
    }

    /// Requires the tuples that a (partial) `instance` has in the `chosen` relations.
    pub(super) fn keep_above(&mut self, instance: &Instance, chosen: &IndexSet<Relation>) -> Result<()> {
        self.bounds().universe().expect_same(instance.universe(), || "the instance".into())?;
        for (relation, tuples) in instance.relations() {
            let required = self.bounds().relations[self.bounds().position(relation)?].lower.clone();
            if chosen.contains(relation) {
                for tuple in tuples.difference(&required)?.iter() {
                    self.pulse.beat(8)?;
                    let present = self.tuple(relation, tuple)?;
                    self.add_clause(&[present])?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn is_satisfiable(&mut self, assumptions: &[Proposition]) -> Result<bool> {
        Ok(self.decide(assumptions)? == Verdict::Sat)
    }

    /// The instance that the last call found, verified if the solver asks for that.
    pub(super) fn found(&mut self) -> Result<Instance> {
        let instance = self.instance().ok_or_else(|| Error::Unsound("a satisfiable call left no instance".into()))?;
        self.solver().confirm(&instance, self.constraints(), self.bounds())?;
        Ok(instance)
    }
}

impl Deref for Session<'_> {
    type Target = Search;
    fn deref(&self) -> &Search {
        match &self.search {
            Held::Owned(search) => search,
            Held::Borrowed(search) => search,
        }
    }
}

impl DerefMut for Session<'_> {
    fn deref_mut(&mut self) -> &mut Search {
        match &mut self.search {
            Held::Owned(search) => search,
            Held::Borrowed(search) => search,
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if let Held::Borrowed(search) = &mut self.search {
            search.set_limits(&self.limits);
            search.take_back();
        }
    }
}
