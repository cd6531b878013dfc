//! Turns nodes into circuit literals: formulas into clauses, expressions into sparse matrices,
//! integers into bits. Quantifiers are expanded or given witnesses as they are met.

mod arithmetic;
mod cache;
mod comparison;
mod confinement;
mod elimination;
mod expression;
mod formula;
mod integer;
mod join;
mod matrix;
mod membership;
mod number;
mod paths;
mod predicate;
mod quantifier;
mod sink;
mod symmetry;

use std::collections::BTreeMap;
use std::sync::Arc;

use num_bigint::BigInt;
use smallvec::SmallVec;

pub(crate) use confinement::Confinement;
pub(crate) use formula::Polarity;
pub(crate) use matrix::Matrix;
pub(crate) use quantifier::{Instantiation, Witness};

use crate::control::error::Error;
use crate::control::hash::HashMap;
use crate::control::limits::MAX_INTEGER_BITS;
use crate::control::stack::descend;
use crate::logic::bounds::{AtomId, Bounds};
use crate::translate::circuit::{Built, Circuit, Halt, Lit};
use crate::translate::lower::{Arena, Ref, RelationId, Reuse};
use crate::translate::symmetry::Layers;

/// What grounding keeps from one formula to the next.
#[derive(Default)]
pub(crate) struct Grounding {
    /// For each relation that has been met: its upper bound, with an input for each optional tuple.
    cells: Vec<Option<Arc<Matrix>>>,
    /// The same, less what the assertions had decided when it was last needed.
    relations: Vec<Option<Arc<Matrix>>>,
    singletons: Vec<Option<Arc<Matrix>>>,
    bindings: Vec<Option<quantifier::Binding>>,
    values_bound: u64,
    cache: cache::Cache,
    sink: sink::Sink,
    buckets: join::Buckets,
    /// For each tied atom, the sum of its integers.
    weights: Option<BTreeMap<AtomId, BigInt>>,
    /// The witnesses that stand under no expanded quantifier, in the order made.
    pub(crate) witnesses: Vec<Witness>,
    pub(crate) confinement: Option<Confinement>,
    /// Those whose clauses have not been encoded yet, in order.
    pub(crate) instantiations: Vec<Instantiation>,
    is_instantiating: bool,
    layers: Layers,
    /// The innermost node at which grounding was abandoned.
    culprit: Option<Ref>,
}

impl Grounding {
    pub(crate) fn new(layers: Layers) -> Self {
        Self { layers, ..Self::default() }
    }

    /// The cells of a relation that grounding has met.
    pub(crate) fn cells(&self, relation: RelationId) -> Option<&Arc<Matrix>> {
        self.cells.get(relation.0)?.as_ref()
    }

    /// Makes later formulas see, as constants, the tuples that have been decided since.
    pub(crate) fn refresh(&mut self) {
        self.relations.clear();
        self.cache.clear();
    }

    /// The error to give for `halt`.
    pub(crate) fn explain(&mut self, halt: Halt, arena: &Arena) -> Error {
        let what = self.culprit.take().map_or("the problem".to_owned(), |node| arena[node].source.excerpt());
        match halt {
            Halt::Interrupted(reason) => reason.into(),
            Halt::OverBudget(refusal) => refusal.by(format!("translating {what}")),
            Halt::TooWide => {
                Error::TooLarge { what: format!("the range of {what}"), limit: MAX_INTEGER_BITS, unit: "bits" }
            }
        }
    }
}

pub(crate) struct Grounder<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) bounds: &'a Bounds,
    pub(crate) circuit: &'a mut Circuit,
    pub(crate) state: &'a mut Grounding,
    /// How often each existential has been met under a witness.
    pub(crate) copies: HashMap<Ref, usize>,
}

/// The entry at `index`, which is made if the vector is too short.
fn slot<T: Default>(entries: &mut Vec<T>, index: usize) -> &mut T {
    if entries.len() <= index {
        entries.resize_with(index + 1, T::default);
    }
    &mut entries[index]
}

impl Grounder<'_> {
    /// The upper bound of a relation, each tuple with the literal that says it is there.
    pub(crate) fn cells(&mut self, relation: RelationId) -> Built<Arc<Matrix>> {
        if let Some(cells) = self.state.cells(relation) {
            return Ok(cells.clone());
        }
        let bound = &self.bounds.relations[relation.0];
        let (lower, upper) = (bound.lower.rows(), bound.upper.rows());
        self.circuit.afford_gates(upper.len() - lower.len())?;
        let mut required = lower.iter().peekable();
        let lits = upper.iter().map(|row| {
            self.circuit.tick(1)?;
            Ok(if required.next_if_eq(&row).is_some() { Lit::TRUE } else { self.circuit.input() })
        });
        let cells = Arc::new(Matrix::new(upper.clone(), lits.collect::<Built<_>>()?));
        Ok(slot(&mut self.state.cells, relation.0).insert(cells).clone())
    }

    fn relation(&mut self, relation: RelationId) -> Built<Arc<Matrix>> {
        if let Some(matrix) = slot(&mut self.state.relations, relation.0) {
            return Ok(matrix.clone());
        }
        let mut matrix = self.cells(relation)?;
        if self.circuit.fixed_inputs > 0 && matrix.lits.iter().any(|&lit| self.circuit.resolve(lit) != lit) {
            matrix = Arc::new(matrix.map(|_, lit| self.circuit.resolve(lit)));
        }
        Ok(self.state.relations[relation.0].insert(matrix).clone())
    }

    fn singleton(&mut self, atom: AtomId) -> Arc<Matrix> {
        slot(&mut self.state.singletons, atom.index()).get_or_insert_with(|| Arc::new(Matrix::single(&[atom]))).clone()
    }

    /// Grounds `node` by `work`, with room on the stack, and takes the blame if that fails first.
    #[inline]
    fn visit<T>(&mut self, node: Ref, work: impl FnOnce(&mut Self) -> Built<T>) -> Built<T> {
        let result = self.circuit.tick(1).and_then(|()| descend(self.arena[node].height, || work(self)));
        if result.is_err() {
            self.state.culprit.get_or_insert(node);
        }
        result
    }

    /// The operands of an associative `node`, with its sign, and in place of each that is an
    /// unshared node of the same kind which `opens` accepts, that one's operands.
    fn flatten(&self, node: Ref, opens: impl Fn(Ref) -> bool) -> SmallVec<[Ref; 8]> {
        let (mut flat, mut pending) = (SmallVec::new(), SmallVec::<[Ref; 8]>::new());
        pending.push(node);
        while let Some(part) = pending.pop() {
            let inner = &self.arena[part];
            if part == node || inner.kind == self.arena[node].kind && inner.reuse == Reuse::Once && opens(part) {
                inner.operands.iter().rev().for_each(|operand| pending.push(operand.negated_if(part.is_negated())));
            } else {
                flat.push(part);
            }
        }
        flat
    }
}
