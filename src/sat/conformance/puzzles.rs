//! Formulas whose answers are known without a SAT solver. Literals are DIMACS numbers.

use std::hash::{DefaultHasher, Hasher};

use crate::sat::Answer;
use crate::sat::formula::Query;

/// The same choices on every run.
#[derive(Default)]
pub(super) struct Dice(DefaultHasher);

impl Dice {
    pub(super) fn below(&mut self, end: i32) -> i32 {
        self.0.write_u8(0);
        (self.0.finish() % end as u64) as i32
    }

    fn signed(&mut self, variable: i32) -> i32 {
        if self.below(2) == 0 { variable } else { -variable }
    }

    /// Literals of the first `variables`, which may repeat or oppose each other.
    pub(super) fn literals(&mut self, count: i32, variables: i32) -> Vec<i32> {
        let literal = |_| {
            let variable = 1 + self.below(variables);
            self.signed(variable)
        };
        (0..count).map(literal).collect()
    }
}

/// Tries every assignment, of which there must be few.
pub(super) fn brute_force(query: Query) -> Answer {
    let satisfies = |bits: u32| {
        query.clauses().all(|clause| {
            clause.iter().any(|literal| (bits >> (literal.variable() - 1) & 1 == 1) == literal.is_positive())
        })
    };
    if (0..1 << query.variables()).any(satisfies) { Answer::Sat } else { Answer::Unsat }
}

/// One pigeon more than there are holes, so that a refutation needs all pigeons and many conflicts.
pub(super) struct Pigeons {
    pub(super) clauses: Vec<Vec<i32>>,
    /// Each demands a hole for one pigeon.
    pub(super) selectors: Vec<i32>,
}

impl Pigeons {
    const HOLES: i32 = 5;

    /// Over the variables that follow `last_used`.
    pub(super) fn after(last_used: i32) -> Self {
        let selector = |pigeon| last_used + 1 + pigeon * (Self::HOLES + 1);
        let sits = |pigeon, hole| selector(pigeon) + 1 + hole;
        let mut clauses = Vec::new();
        for pigeon in 0..=Self::HOLES {
            clauses.push((0..Self::HOLES).map(|hole| sits(pigeon, hole)).chain([-selector(pigeon)]).collect());
            for other in 0..pigeon {
                clauses.extend((0..Self::HOLES).map(|hole| vec![-sits(pigeon, hole), -sits(other, hole)]));
            }
        }
        Self { clauses, selectors: (0..=Self::HOLES).map(selector).collect() }
    }
}

/// Asks for the input of a one-way function, each of whose output bits is `a ^ b ^ c ^ (d & e)`.
///
/// It keeps a solver busy until it is stopped, and yet it is satisfiable, so that a stop which is
/// reported as "unsatisfiable" shows.
pub(super) struct Lock {
    /// They apply when [`Self::SELECTOR`] is true.
    pub(super) clauses: Vec<Vec<i32>>,
    /// The selector, and literals that satisfy all clauses.
    pub(super) key: Vec<i32>,
}

impl Lock {
    const INPUTS: i32 = 400;
    const OUTPUTS: i32 = 600;
    pub(super) const SELECTOR: i32 = Self::INPUTS + 1;

    pub(super) fn new() -> Self {
        let mut dice = Dice::default();
        let key = Vec::from_iter((1..=Self::INPUTS).map(|variable| dice.signed(variable)).chain([Self::SELECTOR]));
        let output = |[a, b, c, d, e]: [bool; 5]| a ^ b ^ c ^ (d & e);
        let mut clauses = Vec::new();
        for _ in 0..Self::OUTPUTS {
            let inputs: [i32; 5] = std::array::from_fn(|_| 1 + dice.below(Self::INPUTS));
            let wanted = output(inputs.map(|variable| key[variable as usize - 1] > 0));
            let rows = (0..32).map(|row| std::array::from_fn(|column| row >> column & 1 == 1));
            for row in rows.filter(|&row| output(row) != wanted) {
                let differs = inputs.iter().zip(row).map(|(&variable, value)| if value { -variable } else { variable });
                clauses.push(differs.chain([-Self::SELECTOR]).collect());
            }
        }
        Self { clauses, key }
    }
}
