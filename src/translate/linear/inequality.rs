//! Pseudo-boolean inequalities, in exact integers.

use crate::sat::Literal;

/// The weights of the true literals add up to at least `degree`.
///
/// Invariant: weights are positive and descend, and no variable is there twice.
pub(super) struct Inequality {
    pub(super) terms: Vec<(Literal, i128)>,
    pub(super) degree: i128,
    /// Whether it compares a sum of the caller's.
    pub(super) is_sum: bool,
}

impl Inequality {
    /// From terms of any sign and order.
    pub(super) fn new(mut terms: Vec<(Literal, i128)>, mut degree: i128) -> Self {
        let mut flip = |(literal, weight): &mut (Literal, i128)| {
            degree -= *weight;
            (*literal, *weight) = (!*literal, -*weight);
        };
        terms.iter_mut().filter(|term| !term.0.is_positive()).for_each(&mut flip);
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, first| {
            let is_repeat = later.0 == first.0;
            if is_repeat {
                first.1 += later.1;
            }
            is_repeat
        });
        terms.retain(|term| term.1 != 0);
        terms.iter_mut().filter(|term| term.1 < 0).for_each(&mut flip);
        terms.sort_by_key(|term| std::cmp::Reverse(term.1));
        Self { terms, degree, is_sum: false }
    }

    pub(super) fn clause(literals: impl IntoIterator<Item = Literal>) -> Self {
        Self::new(literals.into_iter().map(|literal| (literal, 1)).collect(), 1)
    }

    /// The same solutions and a tighter relaxation: no weight need pass the degree.
    pub(super) fn saturated(mut self) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 = term.1.min(self.degree));
        self
    }
}
