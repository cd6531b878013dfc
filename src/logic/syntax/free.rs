//! The variables that each subterm uses from the binders around it.

use std::rc::Rc;

use super::{Op, Term};
use crate::control::error::{Error, Result};
use crate::control::hash::{HashMap, IndexSet};
use crate::control::limits::MAX_FREE_VARIABLES;

/// Which of some watched variables are free in each subterm of one root.
pub(crate) struct FreeVariables<'t>(HashMap<&'t Term, Rc<[usize]>>);

impl<'t> FreeVariables<'t> {
    pub(crate) fn among(watched: &IndexSet<&Term>, root: &'t Term) -> Result<Self> {
        let mut free = Self(HashMap::default());
        for term in root.subterms_where(|_| !watched.is_empty()) {
            let mut used: Vec<usize> = match (term.op(), term.operands()) {
                (Op::Variable { .. }, _) => Vec::from_iter(watched.get_index_of(&term)),
                (Op::Bind(_), [variable, domain, body]) => {
                    let bound = watched.get_index_of(&variable);
                    free.of(body).iter().filter(|&&used| Some(used) != bound).chain(free.of(domain)).copied().collect()
                }
                (_, operands) => operands.iter().flat_map(|operand| free.of(operand)).copied().collect(),
            };
            used.sort();
            used.dedup();
            if used.len() > MAX_FREE_VARIABLES {
                let (limit, unit) = (MAX_FREE_VARIABLES, "free variables");
                return Err(Error::TooLarge { what: term.excerpt(), limit, unit });
            }
            if !used.is_empty() {
                // Sharing keeps a long chain of terms over many variables small.
                let mut known = term.operands().iter().filter_map(|operand| free.0.get(operand));
                let same = known.find(|known| ***known == *used).cloned();
                free.0.insert(term, same.unwrap_or_else(|| used.into()));
            }
        }
        Ok(free)
    }

    /// Positions among the watched variables, ascending.
    pub(crate) fn of(&self, term: &Term) -> &[usize] {
        self.0.get(term).map_or(&[], |used| used)
    }
}

impl Term {
    /// The variables that are used outside any declaration of theirs.
    pub(crate) fn free_variables(&self) -> Result<Vec<&Term>> {
        let is_variable = |term: &&Term| matches!(term.op(), Op::Variable { .. });
        let variables: IndexSet<&Term> = self.subterms().into_iter().filter(is_variable).collect();
        Ok(FreeVariables::among(&variables, self)?.of(self).iter().map(|&position| variables[position]).collect())
    }
}
