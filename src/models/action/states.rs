//! Single assignment: a relation of its own for each value that a changed relation takes in a run.
//!
//! Only one branch of a choice need hold, so branches share their relations: the n-th value of a
//! relation is the same one in all. A branch that has assigned less often catches up at the merge.

use std::rc::Rc;

use super::Result;
use super::transition::Transition;
use crate::control::hash::IndexMap;
use crate::logic::bounds::Bounds;
use crate::logic::syntax::{Formula, Relation, Substitution};

/// For each changed relation, which of its values is the current one.
#[derive(Clone)]
pub(super) struct State(Rc<[u32]>);

impl State {
    /// The earliest state that neither is ahead of.
    pub(super) fn merge(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&*other.0).map(|(&mine, &theirs)| mine.max(theirs)).collect())
    }
}

pub(super) struct States {
    /// The values of each changed relation. The first is the relation itself.
    values: IndexMap<Relation, Vec<Relation>>,
    /// The caller's bounds, and each value with those of its relation.
    pub(super) bounds: Bounds,
}

impl States {
    pub(super) fn new<'r>(changed: impl IntoIterator<Item = &'r Relation>, bounds: &Bounds) -> Self {
        let values = changed.into_iter().map(|relation| (relation.clone(), vec![relation.clone()])).collect();
        Self { values, bounds: bounds.clone() }
    }

    /// How many relations change.
    pub(super) fn width(&self) -> usize {
        self.values.len()
    }

    pub(super) fn first(&self) -> State {
        State(self.values.values().map(|_| 0).collect())
    }

    /// The state in which the `changed` relations have their next values.
    pub(super) fn advance<'r>(&mut self, state: &State, changed: impl Iterator<Item = &'r Relation>) -> Result<State> {
        let mut next = state.0.to_vec();
        for relation in changed {
            let (position, _, values) = self.values.get_full_mut(relation).expect("the survey saw every action");
            next[position] += 1;
            if values.len() == next[position] as usize {
                let value = Relation::nary(format!("{relation}@{}", values.len()), relation.arity());
                let bound = self.bounds.bound(relation)?.clone();
                self.bounds.between(&value, bound.lower, bound.upper)?;
                values.push(value);
            }
        }
        Ok(State(next.into()))
    }

    pub(super) fn value<'a>(&'a self, relation: &'a Relation, state: &State) -> &'a Relation {
        self.values.get_full(relation).map_or(relation, |(position, _, values)| &values[state.0[position] as usize])
    }

    /// That the later state `to` has the same tuples as `from`.
    pub(super) fn copy(&self, from: &State, to: &State) -> Formula {
        let behind = self.values.values().zip(from.0.iter().zip(&*to.0)).filter(|(_, (from, to))| from != to);
        Formula::all(behind.map(|(values, (&from, &to))| values[to as usize].equals(&values[from as usize])))
    }

    pub(super) fn holds_in(&self, formula: &Formula, state: &State) -> Formula {
        self.read(formula, |relation| self.value(relation, state).clone())
    }

    pub(super) fn holds_between(&self, transition: &Transition, before: &State, after: &State) -> Formula {
        self.read(&transition.formula, |relation| match transition.primed.get(relation) {
            Some(original) => self.value(original, after).clone(),
            None => self.value(relation, before).clone(),
        })
    }

    fn read(&self, formula: &Formula, value: impl Fn(&Relation) -> Relation) -> Formula {
        let replace =
            |substitution: Substitution, relation: &Relation| substitution.relation(relation, value(relation));
        formula.substitute(&formula.relations().iter().fold(Substitution::new(), replace))
    }
}
