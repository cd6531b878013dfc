//! The one boolean circuit: hash-consed gates in flat arrays, and the clauses asserted over them.
//!
//! Every gate is an exact function of the inputs, and operands come before their users. What is
//! asserted is permanent, so gates built later may be simplified by it.

mod adder;
mod assertion;
mod cardinality;
mod diagram;
mod facts;
mod gates;
mod ledger;
mod lit;
mod sum;

use hashbrown::HashTable;

pub(crate) use adder::Columns;
pub(crate) use ledger::{Goal, Sign};
pub(crate) use lit::Lit;
pub(crate) use sum::Sum;

pub(crate) use crate::control::Halt;
use crate::control::Meter;
use crate::control::hash::hash_of;
use crate::control::sort::sort_by;
use crate::translate::technique::Switchboard;

/// What a gate or an input, and each wire, is taken to cost in bytes, here and in the back end.
const GATE_BYTES: usize = 288;
const WIRE_BYTES: usize = 32;
/// What a short clause takes in the back end. A multiplexer has one for each pair of wires, or more.
const CLAUSE_BYTES: usize = 128;
/// Wires and gates are numbered in 32 bits.
pub(crate) const LARGEST_BUDGET: usize = (WIRE_BYTES / 2).saturating_mul(u32::MAX as usize);

/// Room for a small problem, which would otherwise spend much of its time regrowing arrays.
const INITIAL_GATES: usize = 512;

pub(crate) type Clauses<L = Lit> = crate::sat::clauses::Clauses<L>;

pub(crate) type Built<T = ()> = Result<T, Halt>;

/// All kinds but the first two hold pairs `(a, b)` and mean "some pair is true". They differ in
/// what is known of the pairs, and so in the clauses that assert them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Input,
    And,
    Products,
    /// At most one `a` is true.
    Select,
    /// Each `a` implies the one before it, and each `b` the one after it.
    Staircase,
}

#[derive(Clone, Copy)]
struct Gate {
    /// Where the operands start among the wires; for an input, its entry among the facts.
    start: u32,
    len: u32,
    shape: Shape,
    /// How many gates and clauses use this one, saturating.
    users: u8,
    /// The value that the assertions force.
    fixed: Option<bool>,
    has_facts: bool,
}

pub(crate) struct Circuit {
    gates: Vec<Gate>,
    wires: Vec<Lit>,
    pub(crate) inputs: Vec<Lit>,
    /// Each gate with its hash, so that growing the table reads no operands.
    table: HashTable<(u32, Lit)>,
    facts: facts::Facts,
    pub(crate) ledger: ledger::Ledger,
    scratch: Vec<Lit>,
    /// Asserted clauses that the encoder has not taken yet.
    pub(crate) asserted: Clauses,
    asserted_wires: usize,
    /// How many clauses the encoder has written.
    pub(crate) clauses: usize,

    /// Whether the assertions are known to contradict each other.
    pub(crate) contradictory: bool,
    pub(crate) fixed_inputs: usize,
    pub(crate) switchboard: Switchboard,
    pub(crate) meter: Meter,
}

impl Circuit {
    pub(crate) fn new(switchboard: Switchboard, meter: Meter) -> Self {
        let truth = Gate { start: 0, len: 0, shape: Shape::And, users: u8::MAX, fixed: Some(true), has_facts: false };
        let mut gates = Vec::with_capacity(INITIAL_GATES);
        gates.push(truth);
        Self {
            gates,
            wires: Vec::with_capacity(2 * INITIAL_GATES),
            inputs: Vec::with_capacity(INITIAL_GATES / 2),
            table: HashTable::with_capacity(INITIAL_GATES / 2),
            facts: facts::Facts::default(),
            ledger: ledger::Ledger::default(),
            scratch: Vec::new(),
            asserted: Clauses::default(),
            asserted_wires: 0,
            clauses: 0,

            contradictory: false,
            fixed_inputs: 0,
            switchboard,
            meter,
        }
    }

    /// The number of gates and inputs.
    pub(crate) fn len(&self) -> usize {
        self.gates.len()
    }

    pub(crate) fn input(&mut self) -> Lit {
        let input = self.push(Shape::Input, &[]);
        self.inputs.push(input);
        input
    }

    #[inline]
    pub(crate) fn shape(&self, lit: Lit) -> Shape {
        self.gates[lit.index()].shape
    }

    #[inline]
    pub(crate) fn operands(&self, lit: Lit) -> &[Lit] {
        let gate = &self.gates[lit.index()];
        if gate.shape == Shape::Input { &[] } else { &self.wires[gate.start as usize..][..gate.len as usize] }
    }

    #[inline]
    pub(crate) fn has_one_user(&self, lit: Lit) -> bool {
        self.gates[lit.index()].users <= 1
    }

    /// A constant if the assertions force one, and otherwise `lit`.
    #[inline]
    pub(crate) fn resolve(&self, lit: Lit) -> Lit {
        match self.gates[lit.index()].fixed {
            Some(value) => Lit::from(value != lit.is_negated()),
            None => lit,
        }
    }

    /// Extends `values`, which holds the first gates' values, to every gate.
    pub(crate) fn simulate(&self, values: &mut bitvec::vec::BitVec, input: impl Fn(Lit) -> bool) {
        for gate in (values.len()..self.len()).map(Lit::new) {
            let holds = |lit: &Lit| values[lit.index()] != lit.is_negated();
            let value = match self.shape(gate) {
                Shape::Input => input(gate),
                Shape::And => self.operands(gate).iter().all(holds),
                _ => self.operands(gate).chunks_exact(2).any(|pair| pair.iter().all(holds)),
            };
            values.push(value);
        }
    }

    /// Accounts for `work` done. Every loop whose length the caller controls must call this.
    #[inline]
    pub(crate) fn tick(&mut self, work: usize) -> Built {
        if self.meter.pulse.beat(work)? {
            self.meter.report(self.len());
            self.charge()?;
        }
        Ok(())
    }

    /// A stable sort that keeps to the limits.
    pub(crate) fn sort_by_key<T: Copy, K: Ord>(&mut self, items: &mut [T], key: impl Fn(&T) -> K) -> Built {
        sort_by(items, &|a, b| key(a).cmp(&key(b)), &mut |work| self.tick(work))
    }

    /// Brings the charge to the memory account up to date.
    pub(crate) fn charge(&mut self) -> Built {
        Ok(self.meter.charge.set(self.footprint())?)
    }

    /// The estimated memory, were every gate to reach the back end.
    pub(crate) fn footprint(&self) -> usize {
        let wires = (self.wires.len() + self.asserted_wires) * WIRE_BYTES;
        self.gates.len() * GATE_BYTES + wires.max(self.clauses * CLAUSE_BYTES) + self.ledger.bytes()
    }

    /// Fails unless `bytes` more would stay within the budget.
    pub(crate) fn afford(&self, bytes: usize) -> Built {
        Ok(self.meter.charge.afford(self.footprint().saturating_add(bytes))?)
    }

    /// Fails unless `count` more gates or inputs would stay within the budget.
    pub(crate) fn afford_gates(&self, count: usize) -> Built {
        self.afford(count.saturating_mul(GATE_BYTES))
    }

    #[inline]
    pub(crate) fn count_use(&mut self, lit: Lit) {
        let users = &mut self.gates[lit.index()].users;
        *users = users.saturating_add(1);
    }

    fn push(&mut self, shape: Shape, operands: &[Lit]) -> Lit {
        let (start, len) = (self.wires.len() as u32, operands.len() as u32);
        for &operand in operands {
            self.count_use(operand);
            self.wires.push(operand);
        }
        self.gates.push(Gate { start, len, shape, users: 0, fixed: None, has_facts: false });
        Lit::new(self.gates.len() - 1)
    }

    /// The gate with exactly these operands.
    fn intern(&mut self, shape: Shape, operands: &[Lit]) -> Lit {
        let hash = hash_of((shape, Lit::digest(operands))) as u32;
        // The table reads both ends of a 64-bit hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let same =
            |&(other, gate): &(u32, Lit)| other == hash && self.shape(gate) == shape && self.operands(gate) == operands;
        if let Some(&(_, gate)) = self.table.find(widen(hash), same) {
            return self.resolve(gate);
        }
        let gate = self.push(shape, operands);
        self.table.insert_unique(widen(hash), (hash, gate), |&(hash, _)| widen(hash));
        gate
    }
}
