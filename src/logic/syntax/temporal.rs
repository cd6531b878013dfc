//! The temporal operators. They are syntax only: a search over one state refuses them.

use super::{Expr, Formula, Op, Temporal, Term};

impl Expr {
    /// The value in the next state.
    pub fn prime(&self) -> Self {
        Self(self.under(Op::Temporal(Temporal::Prime)))
    }
}

impl Formula {
    /// This holds in the next state.
    pub fn after(&self) -> Self {
        self.temporal(Temporal::After, None)
    }

    /// This holds now and in every later state.
    pub fn always(&self) -> Self {
        self.temporal(Temporal::Always, None)
    }

    /// This holds now or in some later state.
    pub fn eventually(&self) -> Self {
        self.temporal(Temporal::Eventually, None)
    }

    /// `goal` holds now or later, and this holds in every state before that one.
    pub fn until(&self, goal: impl Into<Formula>) -> Self {
        self.temporal(Temporal::Until, Some(goal.into()))
    }

    /// `held` holds up to and including the first state in which this does, or for ever.
    pub fn releases(&self, held: impl Into<Formula>) -> Self {
        self.temporal(Temporal::Releases, Some(held.into()))
    }

    /// There is a state before this one, and this held in it.
    pub fn before(&self) -> Self {
        self.temporal(Temporal::Before, None)
    }

    /// This holds now and held in every earlier state.
    pub fn historically(&self) -> Self {
        self.temporal(Temporal::Historically, None)
    }

    /// This holds now or held in some earlier state.
    pub fn once(&self) -> Self {
        self.temporal(Temporal::Once, None)
    }

    /// `start` holds now or held earlier, and this in every state after that one, up to now.
    pub fn since(&self, start: impl Into<Formula>) -> Self {
        self.temporal(Temporal::Since, Some(start.into()))
    }

    /// `held` has held from the last state in which this did, or from the start.
    pub fn triggered(&self, held: impl Into<Formula>) -> Self {
        self.temporal(Temporal::Triggered, Some(held.into()))
    }

    fn temporal(&self, operator: Temporal, right: Option<Formula>) -> Self {
        let operands = std::iter::once(self.0.clone()).chain(right.map(|right| right.0));
        Self(Term::new(Op::Temporal(operator), operands))
    }
}
