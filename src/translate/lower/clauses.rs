//! Reads a small formula as clauses, so that a rule is the same however it is spelled.

use smallvec::SmallVec;

use super::{Arena, Kind, Ref, VarId};
use crate::logic::syntax::Multiplicity;

/// Larger facts are not read as clauses.
const LARGEST_READ: u32 = 400;
const MOST_CLAUSES: usize = 32;

/// A disjunction that holds for all values of its variables, each of which has a closed domain.
#[derive(Clone, Default)]
pub(super) struct Clause {
    pub(super) variables: SmallVec<[(VarId, Ref); 3]>,
    pub(super) literals: SmallVec<[Ref; 4]>,
}

impl Arena {
    /// Clauses that follow from `formula`, unless it is large.
    pub(super) fn clauses(&self, formula: Ref) -> Option<Vec<Clause>> {
        let (node, negated) = (&self[formula], formula.is_negated());
        if node.size > LARGEST_READ {
            return None;
        }
        let mut parts = node.operands.iter().map(|operand| self.clauses(operand.negated_if(negated)));
        let mut clauses = match node.kind {
            Kind::And if !negated => parts.flatten().flatten().collect(),
            Kind::And => parts.try_fold(vec![Clause::default()], |so_far, part| {
                let part = part.filter(|part| part.len() * so_far.len() <= MOST_CLAUSES)?;
                Some(so_far.iter().flat_map(|a| part.iter().filter_map(|b| self.either(a, b))).collect())
            })?,
            Kind::ForAll(variable, Multiplicity::One)
                if !negated && self[node.operands[0]].free.is_empty() && self[node.operands[0]].arity == 1 =>
            {
                let mut clauses = self.clauses(node.operands[1])?;
                clauses.retain(|clause| clause.variables.iter().all(|entry| entry.0 != variable));
                clauses.iter_mut().for_each(|clause| clause.variables.push((variable, node.operands[0])));
                clauses
            }
            _ => vec![Clause { variables: SmallVec::new(), literals: SmallVec::from_slice(&[formula]) }],
        };
        clauses.truncate(MOST_CLAUSES);
        Some(clauses)
    }

    /// The disjunction of two clauses, unless one would capture a variable of the other.
    fn either(&self, a: &Clause, b: &Clause) -> Option<Clause> {
        let captures = |a: &Clause, b: &Clause| {
            a.variables.iter().any(|&(variable, _)| {
                b.variables.iter().any(|other| other.0 == variable)
                    || b.literals.iter().any(|&literal| self[literal].uses(variable))
            })
        };
        (!captures(a, b) && !captures(b, a)).then(|| Clause {
            variables: a.variables.iter().chain(&b.variables).copied().collect(),
            literals: a.literals.iter().chain(&b.literals).copied().collect(),
        })
    }
}
