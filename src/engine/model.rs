//! A solution of the SAT back end, read as values of the circuit and as an instance.

use std::sync::Arc;

use bitvec::vec::BitVec;

use crate::logic::bounds::{Instance, Rows, TupleSet};
use crate::logic::syntax::Variable;
use crate::sat::Literal;
use crate::translate::circuit::{Circuit, Lit, Shape};
use crate::translate::cnf::Encoder;
use crate::translate::ground::Matrix;
use crate::translate::lower::RelationId;

/// The values of the inputs in one solution, and of the gates as far as they have been asked for.
pub(crate) struct Model {
    inputs: BitVec,
    gates: BitVec,
}

impl Model {
    /// `value` reads the back end. An input that no clause mentions is false, unless it is fixed.
    pub(crate) fn read(circuit: &Circuit, encoder: &Encoder, value: impl Fn(Literal) -> bool) -> Self {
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
    pub(crate) fn input(&self, lit: Lit) -> bool {
        lit == Lit::TRUE || self.inputs.get(lit.index()).is_some_and(|bit| *bit)
    }

    pub(crate) fn holds(&mut self, circuit: &Circuit, lit: Lit) -> bool {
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
pub(crate) fn present(matrix: &Matrix, holds: impl Fn(Lit) -> bool) -> Rows {
    Rows::from_sorted(matrix.arity(), matrix.iter().filter(|&(_, lit)| holds(lit)).map(|(row, _)| row))
}

/// The value of each variable that has a witness.
pub(crate) type Witnesses = Vec<(Variable, Rows)>;

/// Turns the values of cells into instances.
pub(crate) struct Reader {
    pub(super) least: Instance,
    /// The relations that have cells to read, by their places in the instance.
    pub(crate) varying: Vec<(RelationId, Arc<Matrix>)>,
}

impl Reader {
    pub(crate) fn instance(&self, holds: impl Fn(Lit) -> bool, witnesses: Witnesses) -> Instance {
        let (mut instance, set) = (self.least.clone(), |rows| TupleSet::new(self.least.universe(), rows));
        for (relation, cells) in &self.varying {
            instance.values[relation.0] = set(present(cells, |lit| lit == Lit::TRUE || holds(lit)));
        }
        instance.witnesses = witnesses.into_iter().map(|(variable, rows)| (variable, set(rows))).collect();
        instance
    }
}
