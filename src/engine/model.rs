//! A solution of the SAT back end, read as values of the circuit.

use bitvec::vec::BitVec;

use crate::logic::bounds::Rows;
use crate::sat::Literal;
use crate::translate::circuit::{Circuit, Lit, Shape};
use crate::translate::cnf::Encoder;
use crate::translate::ground::Matrix;

/// The values of the inputs in one solution, and of the gates as far as they have been asked for.
pub(super) struct Model {
    inputs: BitVec,
    gates: BitVec,
}

impl Model {
    /// `value` reads the back end. An input that no clause mentions is false, unless it is fixed.
    pub(super) fn read(circuit: &Circuit, encoder: &Encoder, value: impl Fn(Literal) -> bool) -> Self {
        let mut inputs = BitVec::repeat(false, circuit.len());
        for &input in &circuit.inputs {
            let known = circuit.resolve(input);
            inputs.set(
                input.index(),
                if known.is_constant() { known == Lit::TRUE } else { encoder.existing(input).is_some_and(&value) },
            );
        }
        Self { inputs, gates: BitVec::new() }
    }

    /// `lit` must be an input or true. Inputs made since the solution are false.
    pub(super) fn input(&self, lit: Lit) -> bool {
        lit == Lit::TRUE || self.inputs.get(lit.index()).is_some_and(|bit| *bit)
    }

    pub(super) fn holds(&mut self, circuit: &Circuit, lit: Lit) -> bool {
        if circuit.shape(lit) == Shape::Input {
            return self.input(lit.positive()) != lit.is_negated();
        }
        let mut gates = std::mem::take(&mut self.gates);
        circuit.simulate(&mut gates, |input| self.input(input));
        self.gates = gates;
        self.gates[lit.index()] != lit.is_negated()
    }
}

/// The tuples of a matrix of inputs whose literals hold.
pub(super) fn present(matrix: &Matrix, holds: impl Fn(Lit) -> bool) -> Rows {
    Rows::from_sorted(matrix.arity(), matrix.iter().filter(|&(_, lit)| holds(lit)).map(|(row, _)| row))
}
