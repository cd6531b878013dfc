//! Turns the circuit's assertions into clauses, on demand and by polarity.
//!
//! A gate's variable only implies the gate, in each direction that some clause needs; the other is
//! added if a later clause needs it. So in any model, what is asserted or assumed is true of the
//! inputs, while the variables of gates say nothing: read those by simulating the circuit.
//! A gate with one user gets no variable, and is written out in that user's clause.

use std::collections::VecDeque;
use std::ops::Range;

use smallvec::SmallVec;

use crate::sat::Literal;
use crate::translate::circuit::{Built, Circuit, Clauses, Lit, Shape};
use crate::translate::technique::Technique;

/// A conjunction is spread over a clause only if it has at most this many other literals to copy.
const LONGEST_COPIED: usize = 3;

type Prefix = SmallVec<[Literal; 4]>;

#[derive(Clone, Copy, Default)]
struct Encoded {
    literal: Option<Literal>,
    /// Whether the gate's clauses have been scheduled, when asserted and when denied.
    scheduled: [bool; 2],
}

#[derive(Default)]
pub(crate) struct Encoder {
    gates: Vec<Encoded>,
    /// Each entry stands for the clauses of `prefix || lit`. It survives an interruption.
    agenda: Vec<(Prefix, Lit)>,
    /// How many of the circuit's asserted clauses have been taken.
    taken: usize,
    /// Runs of them, ascending, of which only the units are to be encoded.
    pub(crate) held_back: VecDeque<Range<usize>>,
    variables: usize,
    /// Clauses that the back end has not been given yet.
    pub(crate) output: Clauses<Literal>,
    /// Operands of inlined disjunctions that are still to join the clause being written.
    open: Vec<Lit>,
    has_inlined: bool,
}

impl Encoder {
    pub(crate) fn variables(&self) -> usize {
        self.variables
    }

    /// The SAT literal of `lit`, if it has one.
    #[inline]
    pub(crate) fn existing(&self, lit: Lit) -> Option<Literal> {
        let literal = self.gates.get(lit.index())?.literal?;
        Some(if lit.is_negated() { !literal } else { literal })
    }

    /// Whether some clause or assumption has needed `lit` to hold.
    pub(crate) fn is_needed(&self, lit: Lit) -> bool {
        self.gates.get(lit.index()).is_some_and(|gate| gate.scheduled[usize::from(lit.is_negated())])
    }

    /// A SAT literal that implies `lit`, once [`Self::encode`] has run.
    #[inline]
    pub(crate) fn literal(&mut self, circuit: &Circuit, lit: Lit) -> Literal {
        match self.gates.get(lit.index()) {
            Some(&Encoded { literal: Some(literal), scheduled }) if scheduled[usize::from(lit.is_negated())] => {
                literal.negated_if(lit.is_negated())
            }
            _ => self.introduce(circuit, lit),
        }
    }

    fn introduce(&mut self, circuit: &Circuit, lit: Lit) -> Literal {
        if self.gates.len() <= lit.index() {
            self.gates.resize(circuit.len(), Encoded::default());
        }
        let encoded = &mut self.gates[lit.index()];
        let positive = *encoded.literal.get_or_insert_with(|| {
            self.variables += 1;
            // Solvers try a variable true first, and instances with few tuples come sooner.
            !Literal::of_variable(self.variables)
        });
        let literal = positive.negated_if(lit.is_negated());
        encoded.scheduled[usize::from(lit.is_negated())] = true;
        if circuit.shape(lit) != Shape::Input {
            self.agenda.push((std::iter::once(!literal).collect(), lit));
        }
        literal
    }

    /// Encodes the asserted clauses before index `end`, and whatever else is scheduled.
    pub(crate) fn encode(&mut self, circuit: &mut Circuit, end: usize) -> Built {
        let (mut spelled, mut counted) = (Clauses::default(), self.output.len());
        loop {
            circuit.clauses += self.output.len() - std::mem::replace(&mut counted, self.output.len());
            if let Some((prefix, lit)) = self.agenda.pop() {
                circuit.spell_out(lit, &mut spelled);
                spelled.iter().for_each(|clause| self.write(circuit, &prefix, clause));
                circuit.tick(spelled.len())?;
            } else if self.taken < end {
                match *circuit.asserted.get(self.taken) {
                    [unit] => self.existing(unit).into_iter().for_each(|unit| self.output.push([unit])),
                    _ if self.held_back.front().is_some_and(|run| run.start <= self.taken) => {}
                    ref clause => self.write(circuit, &[], clause),
                }
                self.taken += 1;
                self.held_back.pop_front_if(|run| run.end == self.taken);
                circuit.tick(1)?;
            } else {
                if self.has_inlined {
                    circuit.switchboard.used.insert(Technique::Inlining);
                }
                return circuit.charge();
            }
        }
    }

    /// Ends a pass over the circuit's asserted clauses, and drops them.
    pub(crate) fn forget_taken(&mut self, circuit: &mut Circuit) {
        circuit.retire_asserted();
        self.taken = 0;
    }

    /// Writes the clause of `prefix` and `lits`, or schedules what it stands for.
    #[inline]
    fn write(&mut self, circuit: &Circuit, prefix: &[Literal], lits: &[Lit]) {
        // Looked for first, so that nothing is scheduled for a clause that is not needed.
        if lits.iter().any(|&lit| circuit.resolve(lit) == Lit::TRUE) {
            return;
        }
        prefix.iter().for_each(|&literal| self.output.add(literal));
        let (mut lits, mut spread) = (lits.iter(), None);
        while let Some(lit) = self.open.pop().or_else(|| lits.next().copied()) {
            let lit = circuit.resolve(lit);
            if lit.is_constant() {
                if lit == Lit::TRUE {
                    self.open.clear();
                    return self.output.discard_open();
                }
            } else if !self.can_inline(circuit, lit) {
                self.add(circuit, lit);
            } else if circuit.shape(lit) == Shape::And && lit.is_negated() {
                self.has_inlined = true;
                self.open.extend(circuit.operands(lit).iter().rev().map(|&operand| !operand));
            } else if let Some(other) = spread.replace(lit) {
                self.add(circuit, other);
            }
        }
        match spread {
            Some(lit) if self.output.open().len() <= LONGEST_COPIED => {
                self.has_inlined = true;
                self.agenda.push((self.output.open().iter().copied().collect(), lit));
                return self.output.discard_open();
            }
            Some(lit) => self.add(circuit, lit),
            None => {}
        }
        self.output.close();
    }

    #[inline]
    fn can_inline(&self, circuit: &Circuit, lit: Lit) -> bool {
        circuit.shape(lit) != Shape::Input
            && circuit.has_one_user(lit)
            && self.existing(lit).is_none()
            && circuit.switchboard.allows(Technique::Inlining)
    }

    #[inline]
    fn add(&mut self, circuit: &Circuit, lit: Lit) {
        let literal = self.literal(circuit, lit);
        self.output.add(literal);
    }
}
