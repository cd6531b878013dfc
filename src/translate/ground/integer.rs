//! The number of each integer operator, and the casts between integers and atoms.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{One, Zero};
use smallvec::SmallVec;

use super::matrix::Lits;
use super::number::{Number, bit, width};
use super::{Grounder, Matrix, Polarity, arithmetic, comparison};
use crate::logic::bounds::AtomId;
use crate::translate::circuit::{Built, Circuit, Lit, Sum};
use crate::translate::lower::{Kind, Ref, Reuse};
use crate::translate::technique::Technique;

/// A long sum that has been copied this often is added up, or a chain of sums would cost its length squared.
const MOST_COPIES: usize = 12;

impl Grounder<'_> {
    /// The value of `integer` as a sum over tuples and gates, if it is one.
    pub(crate) fn linear(&mut self, integer: Ref) -> Built<Option<Sum>> {
        self.number(integer)?.sum.as_ref().map(|sum| sum.by_cases(self.circuit)).transpose()
    }

    pub(super) fn number(&mut self, integer: Ref) -> Built<Arc<Number>> {
        let node = integer.positive();
        let number = self.cached(node, |entry| &mut entry.number, |this| this.calculate(node))?;
        if integer.is_negated() { arithmetic::sum([(&*number, true)], self.circuit).map(Arc::new) } else { Ok(number) }
    }

    /// The number of an operand whose terms may be copied into another sum.
    fn addend(&mut self, integer: Ref) -> Built<Arc<Number>> {
        let number = self.number(integer)?;
        let recurs = number.copies >= MOST_COPIES || self.arena[integer].reuse == Reuse::Invariant;
        if recurs && number.is_long() { number.added_up(self.circuit).map(Arc::new) } else { Ok(number) }
    }

    fn calculate(&mut self, integer: Ref) -> Built<Arc<Number>> {
        let node = &self.arena[integer];
        let operands = &node.operands;
        Ok(Arc::new(match node.kind {
            Kind::Number(index) => Number::constant(self.arena.numbers[index].clone()),
            Kind::Count => {
                let (set, mut count) = (self.matrix(operands[0])?, Sum::default());
                self.circuit.tick(set.len())?;
                set.lits.iter().for_each(|&lit| count.add(lit, BigInt::one()));
                Number::of(count)?
            }
            Kind::SumOfAtoms => self.sum_of_atoms(operands[0])?,
            Kind::Add => {
                let terms = self
                    .flatten(integer, |_| true)
                    .into_iter()
                    .map(|term| Ok((self.addend(term.positive())?, term.is_negated())));
                let terms = terms.collect::<Built<SmallVec<[_; 4]>>>()?;
                arithmetic::sum(terms.iter().map(|(term, subtract)| (&**term, *subtract)), self.circuit)?
            }
            Kind::Sum(variable) => {
                let (domain, zero, mut terms) =
                    (self.matrix(operands[0])?, Number::constant(BigInt::zero()), Vec::new());
                self.for_each_tuple(variable, &domain, |this, _, present| {
                    let term = this.addend(operands[1])?;
                    terms.push(arithmetic::choose(present, &term, &zero, this.circuit)?);
                    Ok(())
                })?;
                arithmetic::sum(terms.iter().map(|term| (term, false)), self.circuit)?
            }
            Kind::IfElse => match self.literal(operands[0], Polarity::Both)? {
                Lit::TRUE => return self.number(operands[1]),
                Lit::FALSE => return self.number(operands[2]),
                condition => arithmetic::choose(
                    condition,
                    &*self.addend(operands[1])?,
                    &*self.addend(operands[2])?,
                    self.circuit,
                )?,
            },
            Kind::Abs => arithmetic::abs(&*self.number(operands[0])?, self.circuit)?,
            Kind::Wrap { width } => arithmetic::wrap(&*self.number(operands[0])?, width, self.circuit)?,
            Kind::Multiply => {
                arithmetic::multiply(&*self.addend(operands[0])?, &*self.addend(operands[1])?, self.circuit)?
            }
            kind => binary(kind, &*self.number(operands[0])?, &*self.number(operands[1])?, self.circuit)?,
        }))
    }

    fn sum_of_atoms(&mut self, set: Ref) -> Built<Number> {
        let set = self.matrix(set)?;
        let bounds = self.bounds;
        let weights = self.state.weights.get_or_insert_with(|| {
            let mut weights = BTreeMap::<AtomId, BigInt>::new();
            bounds.integers.iter().for_each(|(value, &atom)| *weights.entry(atom).or_default() += value);
            weights
        });
        let terms: Vec<(Lit, &BigInt)> =
            set.iter().filter_map(|(row, lit)| Some((lit, weights.get(&row[0])?))).collect();
        self.circuit.tick(set.len())?;
        if terms.len() > 1 && set.is_lone(self.circuit) && self.circuit.switchboard.fire(Technique::LoneSets) {
            // At most one term is present, so each bit is a disjunction and nothing is added.
            let (mut low, mut high) = (BigInt::zero(), BigInt::zero());
            for &(_, weight) in &terms {
                (low, high) = (low.min(weight.clone()), high.max(weight.clone()));
            }
            let with_bit = |index: usize| terms.iter().filter(move |term| term.1.bit(index as u64)).map(|term| term.0);
            let bits: Lits = (0..width(&low, &high)?).map(|index| self.circuit.or(with_bit(index))).collect();
            return Number::within(&bits, low, high);
        }
        let mut sum = Sum::default();
        terms.into_iter().for_each(|(lit, weight)| sum.add(lit, weight.clone()));
        Number::of(sum)
    }

    /// The atom tied to the value of `integer`.
    pub(super) fn tied_atom(&mut self, integer: Ref) -> Built<Matrix> {
        let (number, mut atoms, mut lits) = (self.number(integer)?, Vec::new(), Vec::new());
        for (value, &atom) in self.bounds.integers.range(&number.low..=&number.high) {
            atoms.push(atom);
            lits.push(comparison::equal(&number, &Number::constant(value.clone()), self.circuit)?);
        }
        Ok(Matrix::from_unsorted(1, &atoms, &lits, self.circuit)?.known_lone(true))
    }

    /// The atoms tied to the weights of the ones among the low `width` bits of `integer`.
    pub(super) fn bit_atoms(&mut self, integer: Ref, width: usize) -> Built<Matrix> {
        let number = self.number(integer)?;
        let bits = number.bits(self.circuit)?;
        let weight = |index: usize| BigInt::from(if index == width - 1 { -1 } else { 1 }) << index;
        let tied = (0..width).filter_map(|index| Some((*self.bounds.integers.get(&weight(index))?, bit(bits, index))));
        let (atoms, lits): (Vec<_>, Vec<_>) = tied.unzip();
        Matrix::from_unsorted(1, &atoms, &lits, self.circuit)
    }
}

fn binary(kind: Kind, left: &Number, right: &Number, circuit: &mut Circuit) -> Built<Number> {
    match kind {
        Kind::Divide => arithmetic::divide(left, right, circuit).map(|[quotient, _]| quotient),
        Kind::Remainder => arithmetic::divide(left, right, circuit).map(|[_, remainder]| remainder),
        Kind::BitAnd => arithmetic::bitwise(left, right, Circuit::and2, circuit),
        Kind::BitOr => arithmetic::bitwise(left, right, Circuit::or2, circuit),
        Kind::BitXor => arithmetic::bitwise(left, right, Circuit::xor, circuit),
        _ => arithmetic::shift(left, right, kind == Kind::ShiftLeft, circuit),
    }
}
