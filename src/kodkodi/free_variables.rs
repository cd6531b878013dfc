//! Finds a variable that escapes its binders, visiting each node of a DAG once.

use std::rc::Rc;

use crate::error::{Error, Result};
use crate::hash::{HashMap, IndexSet};
use crate::limits::MAX_FREE_VARIABLES;
use crate::syntax::{Op, Term};

/// Positions among the suspects, ascending. Terms with the same variables share one.
type Variables = Rc<[u32]>;

/// The position of the first of the `suspects` that is free in `root`.
pub(super) fn first_free(root: &Term, suspects: &IndexSet<&Term>) -> Result<Option<usize>> {
    if suspects.is_empty() {
        return Ok(None);
    }
    // Closed terms have no entry, and one with a single user loses its entry to that user.
    let mut free: HashMap<&Term, Variables> = HashMap::default();
    for term in root.subterms() {
        let position = |variable: &Term| suspects.get_index_of(&variable).map(|position| position as u32);
        let mut of = |operand| if Term::is_shared(operand) { free.get(operand).cloned() } else { free.remove(operand) };
        let variables = match (term.op(), term.operands()) {
            (Op::Variable { .. }, _) => position(term).map(|position| Variables::from([position])),
            (Op::Bind(_), [variable, domain, body]) => {
                let (bound, in_body) = (position(variable), of(body));
                let in_body = in_body.map(|all| all.iter().copied().filter(|&other| Some(other) != bound).collect());
                union(of(domain).into_iter().chain(in_body).collect())
            }
            (_, operands) => union(operands.iter().filter_map(of).collect()),
        };
        if let Some(variables) = variables {
            if variables.len() > MAX_FREE_VARIABLES {
                return Err(Error::TooLarge {
                    what: term.excerpt(),
                    limit: MAX_FREE_VARIABLES,
                    unit: "free variables",
                });
            }
            free.insert(term, variables);
        }
    }
    Ok(free.get(root).map(|variables| variables[0] as usize))
}

fn union(sets: Vec<Variables>) -> Option<Variables> {
    let largest = sets.iter().max_by_key(|set| set.len()).filter(|set| !set.is_empty())?;
    let others = sets.iter().filter(|set| !Rc::ptr_eq(set, largest)).flat_map(|set| set.iter().copied());
    let mut added: Vec<u32> = others.filter(|variable| largest.binary_search(variable).is_err()).collect();
    if added.is_empty() {
        return Some(largest.clone());
    }
    added.extend(largest.iter());
    added.sort();
    added.dedup();
    Some(added.into())
}
