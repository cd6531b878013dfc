//! A constant plus weighted literals: what every way of writing a sum or a count comes to.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::{Built, Circuit, Lit};

#[derive(Clone, Default)]
pub(crate) struct Sum {
    pub(crate) constant: BigInt,
    /// No literal is negated or constant. Once merged, they ascend and no weight is zero.
    terms: Vec<(Lit, BigInt)>,
}

impl Sum {
    pub(crate) fn of(constant: BigInt) -> Self {
        Self { constant, terms: Vec::new() }
    }

    pub(crate) fn terms(&self) -> &[(Lit, BigInt)] {
        &self.terms
    }

    /// Adds `weight` if `lit` holds.
    pub(crate) fn add(&mut self, lit: Lit, weight: BigInt) {
        match lit {
            Lit::FALSE => {}
            Lit::TRUE => self.constant += weight,
            _ if lit.is_negated() => {
                self.constant += &weight;
                self.terms.push((!lit, -weight));
            }
            _ => self.terms.push((lit, weight)),
        }
    }

    pub(crate) fn add_multiple(&mut self, other: &Self, factor: &BigInt) {
        self.constant += &other.constant * factor;
        self.terms.extend(other.terms.iter().map(|(lit, weight)| (*lit, weight * factor)));
    }

    /// With one term for each gate, so that equal sums are written alike.
    pub(crate) fn merged(mut self) -> Self {
        self.terms.sort_by_key(|term| term.0);
        self.terms.dedup_by(|later, first| {
            let is_repeat = later.0 == first.0;
            if is_repeat {
                first.1 += &later.1;
            }
            is_repeat
        });
        self.terms.retain(|term| !term.1.is_zero());
        self
    }

    /// The value when every literal takes the side that makes it least.
    pub(crate) fn least(&self) -> BigInt {
        self.terms.iter().map(|term| &term.1).filter(|weight| weight.is_negative()).sum::<BigInt>() + &self.constant
    }

    pub(crate) fn greatest(&self) -> BigInt {
        self.terms.iter().map(|term| &term.1).filter(|weight| weight.is_positive()).sum::<BigInt>() + &self.constant
    }

    /// The terms with positive weights, which add up to the value less [`Self::least`].
    pub(crate) fn gains(&self) -> impl Iterator<Item = (Lit, BigInt)> {
        self.terms.iter().map(|(lit, weight)| (lit.negated_if(weight.is_negative()), weight.abs()))
    }

    /// The greatest common divisor of the weights.
    pub(crate) fn step(&self) -> BigInt {
        let divide = |step: BigInt, weight| if step.is_one() { step } else { step.gcd(weight) };
        self.terms.iter().map(|term| &term.1).fold(BigInt::zero(), divide).max(BigInt::one())
    }

    /// How many times `step`, which divides every weight, the value exceeds [`Self::least`] by.
    pub(crate) fn in_steps(&self, step: &BigInt) -> Self {
        let terms = self.terms.iter().map(|(lit, weight)| (*lit, weight / step)).collect();
        Self { constant: (&self.constant - self.least()) / step, terms }
    }

    /// The same value, with each disjunction of inputs that exclude each other written as their sum.
    pub(crate) fn by_cases(&self, circuit: &mut Circuit) -> Built<Self> {
        let mut spread = Self::of(self.constant.clone());
        for (gate, weight) in &self.terms {
            let gate = circuit.resolve(*gate);
            let cases = circuit.exclusive_cases(!gate).unwrap_or_else(|| vec![!gate]);
            circuit.tick(cases.len())?;
            spread.constant += weight;
            cases.into_iter().for_each(|case| spread.add(circuit.resolve(case), -weight));
        }
        Ok(spread.merged())
    }
}
