//! Which term to decide next: one that the program leaves in doubt, and that matters most.
//!
//! At first that is the heaviest, which finds instances quickly. After a restart it is the one whose
//! two values have narrowed the program's margin most (pseudo-costs), which keeps refutations small.

use super::inequality::Inequality;
use crate::sat::Literal;

/// A narrower loss of margin than this tells nothing.
const LEAST_LOSS: f64 = 1e-4;

pub(super) struct Branching {
    /// The variables of the sums, heaviest first.
    pub(super) terms: Vec<Literal>,
    /// For each variable, its weights in the sums, each over that sum's mean.
    weights: Vec<f64>,
    /// For each variable and value: the margins lost per unit of change, and how many were added up.
    losses: Vec<[(f64, u32); 2]>,
}

impl Branching {
    pub(super) fn new(variables: usize, inequalities: &[Inequality]) -> Self {
        let mut weights = vec![0.; variables + 1];
        for Inequality { terms, .. } in inequalities.iter().filter(|inequality| inequality.is_sum) {
            let mean = terms.iter().map(|term| term.1 as f64).sum::<f64>() / terms.len() as f64;
            terms.iter().for_each(|(literal, weight)| weights[literal.variable()] += *weight as f64 / mean);
        }
        let mut terms = Vec::from_iter((1..=variables).filter(|&it| weights[it] > 0.).map(Literal::of_variable));
        terms.sort_by(|a, b| weights[b.variable()].total_cmp(&weights[a.variable()]));
        Self { terms, losses: vec![Default::default(); weights.len()], weights }
    }

    pub(super) fn is_term(&self, literal: Literal) -> bool {
        self.weights[literal.variable()] > 0.
    }

    pub(super) fn is_untried(&self, literal: Literal) -> bool {
        self.losses[literal.variable()][usize::from(literal.is_positive())].1 == 0
    }

    /// Notes that making `literal` true, from `value`, lost this much margin.
    pub(super) fn note(&mut self, literal: Literal, value: f64, loss: f64) {
        let (total, count) = &mut self.losses[literal.variable()][usize::from(literal.is_positive())];
        (*total, *count) = (*total + loss.max(0.) / (1. - value), count.saturating_add(1));
    }

    /// How much deciding a term with this `value` is expected to do.
    pub(super) fn promise(&self, term: Literal, value: f64) -> f64 {
        let [down, up] = self.losses[term.variable()].map(|(total, count)| total / f64::from(count.max(1)));
        (down * value).max(LEAST_LOSS) * (up * (1. - value)).max(LEAST_LOSS) * self.weights[term.variable()]
    }
}
