//! The variables that each subterm uses from the binders around it.

use std::ops::Deref;
use std::sync::Arc;

use super::{Op, Term, Variable};
use crate::control::error::{Error, Result};
use crate::control::limits::MAX_FREE_VARIABLES;

/// The free variables of a term, ascending, under some numbering of those that matter.
#[derive(Clone)]
pub(crate) struct Free<V>(Arc<[V]>);

impl<V> Deref for Free<V> {
    type Target = [V];
    fn deref(&self) -> &[V] {
        &self.0
    }
}

impl<V: Copy + Ord> Free<V> {
    /// Those of `term`, from those of its operand at each position. `number` is called if it is a variable.
    pub(crate) fn of<'a>(
        term: &Term,
        number: impl FnOnce() -> Option<V>,
        operand: impl Fn(usize) -> &'a Self + Clone,
    ) -> Result<Self>
    where
        V: 'a,
    {
        let free = match term.op() {
            Op::Variable { .. } => Self(number().into_iter().collect()),
            Op::Bind(_) => {
                let outer = Self(operand(2).iter().copied().filter(|used| !operand(0).contains(used)).collect());
                Self::union([operand(1), &outer].into_iter())
            }
            _ => Self::union((0..term.operands().len()).map(operand)),
        };
        if free.len() > MAX_FREE_VARIABLES {
            return Err(Error::TooLarge { what: term.excerpt(), limit: MAX_FREE_VARIABLES, unit: "free variables" });
        }
        Ok(free)
    }

    /// Shares the largest set where that holds the rest, as it nearly always does.
    fn union<'a>(sets: impl Iterator<Item = &'a Self> + Clone) -> Self
    where
        V: 'a,
    {
        let Some(largest) = sets.clone().max_by_key(|set| set.len()) else { return Self(Arc::default()) };
        let others = sets.filter(|set| !Arc::ptr_eq(&set.0, &largest.0)).flat_map(|set| set.iter().copied());
        let mut all: Vec<V> = others.filter(|variable| largest.binary_search(variable).is_err()).collect();
        if all.is_empty() {
            return largest.clone();
        }
        all.extend_from_slice(largest);
        all.sort();
        all.dedup();
        Self(all.into())
    }
}

impl Term {
    /// The variables that are used outside any declaration of theirs, in the order in which they first appear.
    ///
    /// It is an error if some part has more than the [limit](crate::limits::MAX_FREE_VARIABLES).
    pub fn free_variables(&self) -> Result<Vec<Variable>> {
        let mut variables = Vec::new();
        let free = self.try_fold(|term, operands| {
            variables.extend(Variable::of(term));
            Free::of(term, || Some(variables.len() - 1), |position| &operands[position])
        })?;
        Ok(free.iter().map(|&number| variables[number].clone()).collect())
    }
}
