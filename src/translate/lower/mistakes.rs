//! Finds misplaced variables and declarations, and says where a mistake stands.

use super::{Arena, Ref};
use crate::control::error::{Error, Result};
use crate::control::hash::HashMap;
use crate::control::limits::MAX_FREE_VARIABLES;
use crate::logic::syntax::{Binder, Op, Sort, Term};

/// Names the place of `culprit` in `root`: the nearest formula around it, and the nearest label.
pub(super) fn within(root: &Term, culprit: &Term) -> String {
    let mut users = HashMap::default();
    for term in root.subterms() {
        for operand in term.operands() {
            users.entry(operand).or_insert(term);
        }
    }
    describe(&Vec::from_iter(std::iter::successors(Some(culprit), |term| users.get(term).copied())))
}

/// `path` leads from a culprit out to its root.
fn describe(path: &[&Term]) -> String {
    let formula = path.iter().find(|term| term.sort() == Sort::Formula).unwrap_or(&path[path.len() - 1]);
    match path.iter().find(|term| matches!(term.op(), Op::Label(_))) {
        Some(labelled) => format!("{} of {:?}", formula.excerpt(), labelled.op().symbol()),
        None => formula.excerpt(),
    }
}

impl Arena {
    pub(super) fn check_free_variables(&self, node: Ref) -> Result<()> {
        if self[node].free.len() > MAX_FREE_VARIABLES {
            return Err(Error::TooLarge {
                what: self.source.excerpt(),
                limit: MAX_FREE_VARIABLES,
                unit: "free variables",
            });
        }
        Ok(())
    }

    pub(super) fn check_closed(&self, node: Ref, root: &Term) -> Result<()> {
        let Some(&variable) = self[node].free.first() else { return Ok(()) };
        let escaped = self.variable(variable);
        let leaks = |user: &Term, position: usize| {
            let binds = matches!(user.op(), Op::Bind(_))
                && (position == 0 || position == 2 && user.operands()[0] == *escaped.term());
            !binds && self[self.lowered[&user.operands()[position]]].uses(variable)
        };
        let mut path = Vec::from_iter(std::iter::successors(Some(root), |user| {
            (0..user.operands().len())
                .find(|&position| leaks(user, position))
                .map(|position| &user.operands()[position])
        }));
        path.reverse();
        Err(Error::EscapedVariable { variable: escaped.name().to_owned(), within: describe(&path) })
    }

    pub(crate) fn is_first_order(&self, formula: Ref) -> bool {
        self[formula].higher_order[usize::from(formula.is_negated())].is_none()
    }

    /// Fails if asserting `formula`, lowered from `root`, takes a quantifier over sets that no witness replaces.
    pub(crate) fn check_first_order(&self, formula: Ref, root: &Term) -> Result<()> {
        let Some(binder) = self[formula].higher_order[usize::from(formula.is_negated())] else { return Ok(()) };
        // The node's own source may belong to an earlier formula, or be the other quantifier.
        let is_culprit = |term: &&Term| matches!(term.op(), Op::Bind(_)) && self.lowered[*term].positive() == binder;
        let term = root.subterms().into_iter().find(is_culprit).unwrap_or(&self[binder].source);
        let declaration = match (term.op(), term.operands()) {
            (Op::Bind(Binder::ForAll(multiplicity) | Binder::Exists(multiplicity)), [variable, domain, _]) => {
                format!("{variable}: {multiplicity} {}", domain.excerpt().trim_matches('`'))
            }
            _ => term.excerpt(),
        };
        Err(Error::HigherOrder { declaration, within: within(root, term) })
    }
}
