//! The constraints of a formula and their labels, by which cores, explanations and statistics speak of it.

use std::cell::LazyCell;

use super::{Formula, Op, Term};
use crate::control::hash::{HashSet, IndexSet};

impl Formula {
    /// The same statement under a name that errors, statistics, cores and explanations give back.
    pub fn labelled(&self, label: impl Into<String>) -> Self {
        Self(Term::new(Op::Label(label.into().into()), [self.0.clone()]))
    }

    /// The label that [`labelled`](Self::labelled) gave to this formula, or to the one that it negates.
    pub fn label(&self) -> Option<&str> {
        label_of(self.without_negations().0)
    }

    /// The distinct labels in this formula that stand under no other, from left to right.
    pub fn labels(&self) -> Vec<&str> {
        let (mut labels, mut seen, mut pending) = (IndexSet::default(), HashSet::default(), vec![&self.0]);
        while let Some(term) = pending.pop() {
            match label_of(term) {
                Some(label) => drop(labels.insert(label)),
                None if seen.insert(term) => pending.extend(term.operands().iter().rev()),
                None => {}
            }
        }
        labels.into_iter().collect()
    }

    /// The distinct conjuncts, in order. A labelled formula is one constraint, whatever it holds.
    ///
    /// A negation is opened where that sets a label free: with `a` labelled, `!(a | b)` gives `!a` and `!b`.
    /// Those are new terms, and no subterms of this formula.
    pub fn constraints(&self) -> Vec<Formula> {
        let labelled = LazyCell::new(|| self.labelled_subterms());
        let (mut found, mut seen, mut pending) = (IndexSet::default(), HashSet::default(), vec![(&self.0, true)]);
        while let Some((term, holds)) = pending.pop() {
            match (term.op(), term.operands(), holds) {
                _ if !seen.insert((term, holds)) => {}
                (Op::And, parts, true) => pending.extend(parts.iter().rev().map(|part| (part, true))),
                (Op::Not, [denied], true)
                    if matches!(denied.op(), Op::Not | Op::Or | Op::Implies) && labelled.contains(denied) =>
                {
                    pending.push((denied, false));
                }
                (Op::Not, [asserted], false) => pending.push((asserted, true)),
                (Op::Or, parts, false) => pending.extend(parts.iter().rev().map(|part| (part, false))),
                (Op::Implies, [premise, conclusion], false) => pending.extend([(conclusion, false), (premise, true)]),
                (_, _, true) => drop(found.insert(Self(term.clone()))),
                (_, _, false) => drop(found.insert(!Self(term.clone()))),
            }
        }
        found.into_iter().collect()
    }

    /// Whether this is an odd number of negations around a labelled formula.
    pub(crate) fn denies_its_label(&self) -> bool {
        let (term, is_denied) = self.without_negations();
        is_denied && label_of(term).is_some()
    }

    fn without_negations(&self) -> (&Term, bool) {
        let (mut term, mut is_denied) = (&self.0, false);
        while let (Op::Not, [denied]) = (term.op(), term.operands()) {
            (term, is_denied) = (denied, !is_denied);
        }
        (term, is_denied)
    }

    /// The subterms that have a label or hold one.
    fn labelled_subterms(&self) -> HashSet<&Term> {
        let mut labelled = HashSet::default();
        for term in self.0.subterms() {
            if label_of(term).is_some() || term.operands().iter().any(|operand| labelled.contains(operand)) {
                labelled.insert(term);
            }
        }
        labelled
    }
}

fn label_of(term: &Term) -> Option<&str> {
    if let Op::Label(label) = term.op() { Some(label) } else { None }
}
