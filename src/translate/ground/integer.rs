//! The number of each integer operator, and the casts between integers and atoms.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use smallvec::SmallVec;

use super::matrix::Lits;
use super::number::{Number, Sum, bit, width};
use super::{Grounder, Matrix, Polarity, arithmetic, comparison};
use crate::logic::bounds::AtomId;
use crate::translate::circuit::{Built, Circuit, Lit};
use crate::translate::lower::{Kind, Ref};
use crate::translate::technique::Technique;

impl Grounder<'_> {
    pub(super) fn number(&mut self, integer: Ref) -> Built<Arc<Number>> {
        let node = integer.positive();
        let number = self.cached(node, |entry| &mut entry.number, |this| this.calculate(node))?;
        if integer.is_negated() { arithmetic::sum([(&*number, true)], self.circuit).map(Arc::new) } else { Ok(number) }
    }

    fn calculate(&mut self, integer: Ref) -> Built<Arc<Number>> {
        let node = &self.arena[integer];
        let operands = &node.operands;
        Ok(Arc::new(match node.kind {
            Kind::Number(index) => Number::constant(self.arena.numbers[index].clone()),
            Kind::Count => Number::count(BigInt::zero(), self.matrix(operands[0])?.lits.iter().copied()),
            Kind::SumOfAtoms => self.sum_of_atoms(operands[0])?,
            Kind::Add => {
                let terms = self
                    .flatten(integer, |_| true)
                    .into_iter()
                    .map(|term| Ok((self.number(term.positive())?, term.is_negated())));
                let terms = terms.collect::<Built<SmallVec<[_; 4]>>>()?;
                arithmetic::sum(terms.iter().map(|(term, subtract)| (&**term, *subtract)), self.circuit)?
            }
            Kind::Sum(variable) => {
                let (domain, zero, mut terms) =
                    (self.matrix(operands[0])?, Number::constant(BigInt::zero()), Vec::new());
                self.for_each_tuple(variable, &domain, |this, _, present| {
                    let term = this.number(operands[1])?;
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
                    &*self.number(operands[1])?,
                    &*self.number(operands[2])?,
                    self.circuit,
                )?,
            },
            Kind::Abs => arithmetic::abs(&*self.number(operands[0])?, self.circuit)?,
            Kind::Wrap { width } => arithmetic::wrap(&*self.number(operands[0])?, width, self.circuit)?,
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
        let (mut low, mut high) = (BigInt::zero(), BigInt::zero());
        if terms.len() > 1 && set.is_lone(self.circuit) && self.circuit.switchboard.fire(Technique::LoneSets) {
            // At most one term is present, so each bit is a disjunction and nothing is added.
            for &(_, weight) in &terms {
                (low, high) = (low.min(weight.clone()), high.max(weight.clone()));
            }
            let with_bit = |index: usize| terms.iter().filter(move |term| term.1.bit(index as u64)).map(|term| term.0);
            let bits: Lits = (0..width(&low, &high)?).map(|index| self.circuit.or(with_bit(index))).collect();
            return Number::within(&bits, low, high);
        }
        let mut sum = Sum::default();
        for (lit, weight) in terms {
            sum.add_weighted(lit, weight);
            if lit == Lit::TRUE || weight.is_negative() {
                low += weight;
            }
            if lit == Lit::TRUE || weight.is_positive() {
                high += weight;
            }
        }
        sum.total(low, high, self.circuit)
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
        Kind::Multiply => arithmetic::multiply(left, right, circuit),
        Kind::Divide => arithmetic::divide(left, right, circuit).map(|[quotient, _]| quotient),
        Kind::Remainder => arithmetic::divide(left, right, circuit).map(|[_, remainder]| remainder),
        Kind::BitAnd => arithmetic::bitwise(left, right, Circuit::and2, circuit),
        Kind::BitOr => arithmetic::bitwise(left, right, Circuit::or2, circuit),
        Kind::BitXor => arithmetic::bitwise(left, right, Circuit::xor, circuit),
        _ => arithmetic::shift(left, right, kind == Kind::ShiftLeft, circuit),
    }
}
