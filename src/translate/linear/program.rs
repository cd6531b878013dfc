//! The inequalities as a linear program, and the exact inequality that its solution suggests.
//!
//! The program maximises the margin by which every sum holds, so its point rounds well where there is
//! room, and its duals single out the sums that bind where there is none. An inequality becomes a row
//! only once a point has broken it.

use super::inequality::Inequality;
use super::simplex::{Simplex, Step};
use super::trail::Trail;
use crate::control::hash::hash_of;
use crate::sat::Literal;
use crate::translate::circuit::{Built, Circuit, Goal};

/// The inverse of the basis takes the square of this many floats.
pub(super) const MOST_ROWS: usize = 1024;
/// The column of the margin. Each variable has the column of its number.
const MARGIN: usize = 0;
/// A margin of more mean weights than this is no better.
const WIDEST_MARGIN: f64 = 2.;
/// Every variable costs about this much, so that ties are rare and fall to false.
const TIE_BREAK: f64 = 1e-6;
const BROKEN: f64 = 1e-6;
/// Short clauses that hold when every variable is false are many, and bound little. So few become rows.
const MOST_MINOR_ROWS: usize = 32;
const MINOR_ROWS_AT_ONCE: usize = 8;
const LONGEST_MINOR: usize = 3;
/// No sum of multiples overflows: an inequality's weights and degree add up to under eight times the limit.
const LARGEST_FACTOR: i128 = i128::MAX / (8 * Goal::LIMIT as i128) / MOST_ROWS as i128 / 16;

struct Row {
    inequality: usize,
    /// What the inequality was divided by.
    unit: f64,
    limit: f64,
}

pub(super) struct Program {
    simplex: Simplex,
    variables: usize,
    rows: Vec<Row>,
    /// The inequalities that are not rows yet.
    major: Vec<usize>,
    minor: Vec<usize>,
    minor_rows: usize,
}

impl Program {
    /// Over the inequalities that `trail` leaves open, if their open literals are `usable`.
    ///
    /// With a `seed` of 0 ties fall to the first variables, as lex-leader predicates would have it.
    pub(super) fn new(variables: usize, trail: &Trail, usable: impl Fn(Literal) -> bool, seed: usize) -> Self {
        let rank =
            |variable| if seed == 0 { variable } else { hash_of((seed, variable, seed)) as u32 as usize % variables };
        let costs = (1..=variables).map(|variable| TIE_BREAK * (1. + rank(variable) as f64 / variables as f64));
        let (mut major, mut minor) = (Vec::new(), Vec::new());
        for (index, inequality) in trail.inequalities.iter().enumerate() {
            let open = || inequality.terms.iter().map(|term| term.0).filter(|&literal| trail.value(literal).is_none());
            if !trail.satisfies(inequality) && open().all(&usable) {
                let is_minor =
                    !inequality.is_sum && open().count() <= LONGEST_MINOR && !open().all(Literal::is_positive);
                if is_minor && inequality.degree == 1 { minor.push(index) } else { major.push(index) }
            }
        }
        Self {
            simplex: Simplex::new([-1.].into_iter().chain(costs)),
            variables,
            rows: Vec::new(),
            major,
            minor,
            minor_rows: 0,
        }
    }

    /// How true `literal` is at the last point.
    pub(super) fn value(&self, literal: Literal) -> f64 {
        let value = self.simplex.value(literal.variable());
        if literal.is_positive() { value } else { 1. - value }
    }

    pub(super) fn margin(&self) -> f64 {
        self.simplex.value(MARGIN)
    }

    /// Finds the best point that agrees with `trail`, and adds to `work`. The inequality that comes
    /// back is true in any case. There is none if the method stalls.
    pub(super) fn solve(
        &mut self,
        trail: &Trail,
        work: &mut usize,
        circuit: &mut Circuit,
    ) -> Built<Option<Inequality>> {
        let bounds = (1..=self.variables).map(|variable| match trail.value(Literal::of_variable(variable)) {
            Some(value) => [f64::from(u8::from(value)); 2],
            None => [0., 1.],
        });
        for (index, row) in self.rows.iter().enumerate() {
            let inequality = &trail.inequalities[row.inequality];
            if inequality.is_sum {
                // A sum that is settled needs no margin.
                self.simplex.set_limit(index, row.limit + if trail.satisfies(inequality) { WIDEST_MARGIN } else { 0. });
                *work += 2 * inequality.terms.len();
            }
        }
        self.simplex.set_bounds([[0., WIDEST_MARGIN]].into_iter().chain(bounds));
        for _ in 0..20 * MOST_ROWS {
            let multipliers = match self.simplex.step() {
                Step::Pivoted => None,
                Step::Optimal => (!self.add_broken_rows(trail)).then(|| self.simplex.duals()),
                Step::Infeasible(multipliers) => Some(multipliers),
            };
            let done = std::mem::take(&mut self.simplex.work);
            *work += done;
            circuit.tick(done / 64)?;
            if let Some(multipliers) = multipliers {
                return Ok(Some(self.combine(&multipliers, trail)));
            }
        }
        Ok(None)
    }

    /// Says whether there were any.
    fn add_broken_rows(&mut self, trail: &Trail) -> bool {
        let mut chosen = self.broken(&self.major, trail);
        if chosen.is_empty() && self.minor_rows < MOST_MINOR_ROWS {
            chosen = self.broken(&self.minor, trail);
            chosen.sort_by(|a, b| b.1.total_cmp(&a.1));
            chosen.truncate(MINOR_ROWS_AT_ONCE);
            self.minor_rows += chosen.len();
            self.simplex.work += 16 * self.minor.len();
            self.minor.retain(|index| chosen.iter().all(|other| other.0 != *index));
        } else {
            self.major.retain(|index| chosen.binary_search_by_key(index, |other| other.0).is_err());
        }
        self.simplex.work += 32 * self.major.len();
        chosen.truncate(MOST_ROWS - self.rows.len());
        chosen.iter().for_each(|&(index, _)| self.add_row(index, trail));
        !chosen.is_empty()
    }

    /// Each with how far the point falls short. Every sum counts, as it has a say in the margin.
    fn broken(&self, inequalities: &[usize], trail: &Trail) -> Vec<(usize, f64)> {
        let shortfall = |&index: &usize| {
            let Inequality { terms, degree, is_sum } = &trail.inequalities[index];
            let reached: f64 = terms.iter().map(|&(literal, weight)| weight as i64 as f64 * self.value(literal)).sum();
            Some((index, *degree as i64 as f64 - reached)).filter(|&(_, shortfall)| *is_sum || shortfall > BROKEN)
        };
        inequalities.iter().filter_map(shortfall).collect()
    }

    fn add_row(&mut self, index: usize, trail: &Trail) {
        let Inequality { terms, degree, is_sum } = &trail.inequalities[index];
        let unit = terms.get(terms.len() / 2).map_or(1., |median| median.1 as f64);
        let (mut entries, mut limit) = (Vec::from_iter(is_sum.then_some((MARGIN, 1.))), -degree);
        for &(literal, weight) in terms {
            limit += if literal.is_positive() { 0 } else { weight };
            entries.push((literal.variable(), if literal.is_positive() { -weight } else { weight } as f64 / unit));
        }
        let limit = limit as f64 / unit;
        self.simplex.add_row(entries, limit);
        self.rows.push(Row { inequality: index, unit, limit });
    }

    /// The sum of the rows' inequalities, each times an integer near its share of `multipliers`.
    fn combine(&mut self, multipliers: &[f64], trail: &Trail) -> Inequality {
        let shares = self.rows.iter().zip(multipliers).map(|(row, multiplier)| (row.inequality, multiplier / row.unit));
        let largest = shares.clone().map(|(_, share)| share).fold(0., f64::max);
        let (mut weights, mut degree) = (vec![0; self.variables + 1], 0);
        for (index, share) in shares {
            let factor = ((share / largest * LARGEST_FACTOR as f64) as i128).clamp(0, LARGEST_FACTOR);
            let inequality = &trail.inequalities[index];
            degree += factor * inequality.degree;
            for &(literal, weight) in inequality.terms.iter().take_while(|_| factor > 0) {
                weights[literal.variable()] += factor * if literal.is_positive() { weight } else { -weight };
                degree -= if literal.is_positive() { 0 } else { factor * weight };
            }
        }
        self.simplex.work += 32 * self.variables;
        let terms = (1..=self.variables).map(|variable| (Literal::of_variable(variable), weights[variable]));
        Inequality::new(terms.filter(|term| term.1 != 0).collect(), degree)
    }
}
