//! Turns the circuit's assertions into clauses, on demand and by polarity.
//!
//! A gate's variable only implies the gate, in each direction that some clause needs; the other is
//! added if a later clause needs it. So in any model, what is asserted or assumed is true of the
//! inputs, while the variables of gates say nothing: read those by simulating the circuit.
//! A gate with one user gets no variable, and is written out in that user's clause.

use smallvec::SmallVec;

use crate::circuit::{Built, Circuit, Clauses, Lit, Shape};
use crate::sat::Literal;
use crate::technique::Technique;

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
    /// For the first of those, whether to pass over it.
    pub(crate) skipped: Vec<bool>,
    variables: usize,
    /// Clauses that the back end has not been given yet.
    pub(crate) output: Clauses<Literal>,
    spelled: Clauses,
    open: Vec<Lit>,
    flat: Vec<Lit>,
    clause: Vec<Literal>,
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

    /// A SAT literal that implies `lit`, once [`Self::encode`] has run.
    #[inline]
    pub(crate) fn literal(&mut self, circuit: &Circuit, lit: Lit) -> Literal {
        if self.gates.len() <= lit.index() {
            self.gates.resize(circuit.len(), Encoded::default());
        }
        let encoded = &mut self.gates[lit.index()];
        let positive = *encoded.literal.get_or_insert_with(|| {
            self.variables += 1;
            // Solvers try a variable true first, and instances with few tuples come sooner.
            !Literal::of_variable(self.variables)
        });
        let literal = if lit.is_negated() { !positive } else { positive };
        if circuit.shape(lit) != Shape::Input
            && !std::mem::replace(&mut encoded.scheduled[usize::from(lit.is_negated())], true)
        {
            self.agenda.push((Prefix::from_slice(&[!literal]), lit));
        }
        literal
    }

    /// Encodes the asserted clauses before index `end`, and whatever else is scheduled.
    pub(crate) fn encode(&mut self, circuit: &mut Circuit, end: usize) -> Built {
        loop {
            circuit.tick(1)?;
            circuit.afford_variables(self.variables)?;
            if let Some((prefix, lit)) = self.agenda.pop() {
                let mut spelled = std::mem::take(&mut self.spelled);
                circuit.spell_out(lit, &mut spelled);
                for clause in spelled.iter() {
                    self.open.extend_from_slice(clause);
                    self.write(circuit, &prefix);
                }
                let work = spelled.len();
                self.spelled = spelled;
                circuit.tick(work)?;
            } else if self.taken < end {
                match *circuit.asserted.get(self.taken) {
                    _ if self.skipped.get(self.taken) == Some(&true) => {}
                    [unit] => self.existing(unit).into_iter().for_each(|unit| self.output.push([unit])),
                    ref clause => {
                        self.open.extend_from_slice(clause);
                        self.write(circuit, &[]);
                    }
                }
                self.taken += 1;
            } else {
                return Ok(());
            }
        }
    }

    /// Ends a pass over the circuit's asserted clauses, and drops them unless some were skipped.
    pub(crate) fn forget_taken(&mut self, circuit: &mut Circuit) {
        if self.skipped.is_empty() {
            circuit.asserted.clear();
        }
        self.taken = 0;
    }

    /// Writes the clause of `prefix` and the open literals, or schedules what it stands for.
    #[inline]
    fn write(&mut self, circuit: &mut Circuit, prefix: &[Literal]) {
        self.flat.clear();
        let mut spread = None;
        while let Some(lit) = self.open.pop() {
            match circuit.resolve(lit) {
                Lit::TRUE => return self.open.clear(),
                Lit::FALSE => continue,
                _ => {}
            }
            let shape = circuit.shape(lit);
            let inline = shape != Shape::Input
                && circuit.has_one_user(lit)
                && self.existing(lit).is_none()
                && circuit.switchboard.fire(Technique::Inlining);
            match (shape, lit.is_negated()) {
                (Shape::And, true) if inline => self.open.extend(circuit.operands(lit).iter().map(|&operand| !operand)),
                _ if inline && spread.is_none() => spread = Some(lit),
                _ => self.flat.push(lit),
            }
        }
        if prefix.len() + self.flat.len() > LONGEST_COPIED {
            self.flat.extend(spread.take());
        }
        self.clause.clear();
        self.clause.extend_from_slice(prefix);
        for index in (0..self.flat.len()).rev() {
            let literal = self.literal(circuit, self.flat[index]);
            self.clause.push(literal);
        }
        match spread {
            Some(lit) => self.agenda.push((Prefix::from_slice(&self.clause), lit)),
            None => self.output.push(self.clause.iter().copied()),
        }
    }
}
