//! Atomic actions: what a caller declares, and the checked form that programs hold.

use super::transition::{Transition, expect_one_state};
use super::{Error, Proof, Result};
use crate::control::hash::IndexSet;
use crate::logic::syntax::{Decl, Expr, Formula, Relation, Variable};

/// One step from a state to the next, for some values of its parameters.
///
/// It changes the relations that its postcondition [primes](Expr::prime), and leaves all others
/// alone. It converts to a [`Program`](super::Program).
#[derive(Clone, Debug)]
#[must_use]
pub struct Action {
    name: String,
    parameters: Vec<Decl>,
    pre: Vec<Formula>,
    post: Vec<Formula>,
    assigned: Vec<Relation>,
    /// What it changes, if that is not to be read off the primes.
    listed: Option<Vec<Relation>>,
    pub(super) proof: Option<Proof>,
}

impl Action {
    /// An action that can always run, and changes nothing.
    pub fn new(name: impl Into<String>) -> Self {
        let (parameters, pre, post, assigned) = Default::default();
        Self { name: name.into(), parameters, pre, post, assigned, listed: None, proof: None }
    }

    /// Adds a parameter, chosen anew at each step. Its domain is read in the state before, and may
    /// use earlier parameters.
    pub fn parameter(mut self, declaration: Decl) -> Self {
        self.parameters.push(declaration);
        self
    }

    /// Runs only where `condition` holds. Elsewhere it blocks, which is no failure.
    pub fn requires(mut self, condition: impl Into<Formula>) -> Self {
        self.pre.push(condition.into());
        self
    }

    /// Leads only to states for which `effect` holds. There, [`Expr::prime`] and [`Formula::after`]
    /// speak of the state after, and all else of the state before.
    pub fn ensures(mut self, effect: impl Into<Formula>) -> Self {
        self.post.push(effect.into());
        self
    }

    /// Gives `relation` the value that `value` has in the state before.
    #[track_caller]
    pub fn assign(mut self, relation: &Relation, value: impl Into<Expr>) -> Self {
        self.assigned.push(relation.clone());
        self.ensures(relation.prime().equals(value))
    }

    /// Changes these relations and the assigned ones, and no others, whatever is primed. One that
    /// the postcondition does not constrain may take any value.
    pub fn changes<'r>(mut self, relations: impl IntoIterator<Item = &'r Relation>) -> Self {
        self.listed.get_or_insert_default().extend(relations.into_iter().cloned());
        self
    }
}

#[derive(Debug)]
pub(super) struct Atomic {
    pub(super) name: String,
    pub(super) parameters: IndexSet<Variable>,
    /// That some arguments meet the pre- and the postcondition.
    pub(super) transition: Transition,
    pub(super) changed: IndexSet<Relation>,
    pub(super) proof: Option<Proof>,
}

impl Atomic {
    pub(super) fn new(action: Action) -> Result<Self> {
        let Action { name, parameters: decls, pre, post, assigned, listed, proof } = action;
        let mut parameters = IndexSet::default();
        if let Some(repeated) = decls.iter().map(Decl::variable).find(|&variable| !parameters.insert(variable.clone()))
        {
            return Err(Error::DuplicateParameter { action: name, parameter: repeated.to_string() });
        }
        let enabled = Formula::exists(decls.clone(), Formula::all(&pre));
        expect_one_state(&enabled, || format!("the precondition of `{name}`"))?;
        let formula = Formula::exists(decls, Formula::all(pre.iter().chain(&post)));
        let transition = Transition::new(&formula, || format!("the action `{name}`"))?;
        let changed = listed.unwrap_or_else(|| transition.primed.values().cloned().collect());
        Ok(Self { name, parameters, transition, changed: changed.into_iter().chain(assigned).collect(), proof })
    }
}
