//! Asserts clauses, and spells out the clauses that make a gate take a value.

use smallvec::SmallVec;

use super::{Circuit, Clauses, Lit, Shape};

impl Circuit {
    /// Requires for good that some literal of `clause` holds.
    #[inline]
    pub(crate) fn assert(&mut self, clause: impl IntoIterator<Item = Lit>) {
        if let Some(unit) = self.record(clause) {
            self.assert_unit(unit);
        }
    }

    /// Fixes `unit`. A fixed gate is a constant from then on, so its own clauses are asserted.
    fn assert_unit(&mut self, unit: Lit) {
        let (mut units, mut clauses) = (SmallVec::<[Lit; 8]>::from_slice(&[unit]), Clauses::default());
        while let Some(unit) = units.pop() {
            if self.resolve(unit).is_constant() {
                self.contradictory |= self.resolve(unit) == Lit::FALSE;
                continue;
            }
            self.gates[unit.index()].fixed = Some(!unit.is_negated());
            // The encoder needs this if the gate already has a variable.
            self.asserted.push([unit]);
            if self.shape(unit) == Shape::Input {
                self.fixed_inputs += 1;
            } else {
                self.spell_out(unit, &mut clauses);
                // The clauses take the gate's place as users of its operands.
                self.release_operands(unit);
                units.extend(clauses.iter().filter_map(|clause| self.record(clause.iter().copied())));
            }
        }
    }

    fn release_operands(&mut self, gate: Lit) {
        for position in 0..self.operands(gate).len() {
            let operand = self.operands(gate)[position];
            let users = &mut self.gates[operand.index()].users;
            if *users < u8::MAX {
                *users = users.saturating_sub(1);
            }
        }
    }

    /// Simplifies and stores a clause. A unit is returned instead.
    #[inline]
    fn record(&mut self, clause: impl IntoIterator<Item = Lit>) -> Option<Lit> {
        let mut denied = std::mem::take(&mut self.scratch);
        let mut unit = None;
        if self.simplify_conjunction(clause.into_iter().map(|lit| !lit), &mut denied) {
            match denied[..] {
                [] => self.contradictory = true,
                [only] => unit = Some(!only),
                _ => {
                    denied.iter().for_each(|&lit| self.count_use(lit));
                    self.asserted.push(denied.iter().map(|&lit| !lit));
                    self.asserted_wires += denied.len();
                    if let [a, b] = denied[..] {
                        self.note_clause(!a, !b);
                    }
                }
            }
        }
        self.scratch = denied;
        unit
    }

    /// Replaces `clauses` by ones over the operands of a gate that hold exactly when `lit` does.
    pub(crate) fn spell_out(&mut self, lit: Lit, clauses: &mut Clauses) {
        clauses.clear();
        let operands = self.operands(lit);
        let pairs = || operands.chunks_exact(2).map(|pair| (pair[0], pair[1]));
        match (self.shape(lit), lit.is_negated()) {
            (Shape::Input, _) => clauses.push([lit]),
            (Shape::And, false) => operands.iter().for_each(|&operand| clauses.push([operand])),
            (Shape::And, true) => clauses.push(operands.iter().map(|&operand| !operand)),
            (_, true) => pairs().for_each(|(a, b)| clauses.push([!a, !b])),
            (Shape::Products, false) => {
                let pairs: SmallVec<[(Lit, Lit); 16]> = pairs().collect();
                clauses
                    .push(pairs.into_iter().map(|(a, b)| self.auxiliary(|circuit| circuit.and2(a, b), b != Lit::TRUE)));
            }
            (Shape::Select, false) => {
                pairs().for_each(|(selector, value)| clauses.push([!selector, value]));
                if operands[0] != !operands[2] {
                    let selectors: SmallVec<[Lit; 32]> = pairs().map(|(selector, _)| selector).collect();
                    clauses.push([self.auxiliary(|circuit| circuit.or(selectors), true)]);
                }
            }
            (Shape::Staircase, false) => {
                let [first, inner @ .., last] = operands else { return };
                clauses.push([*first]);
                inner.chunks_exact(2).for_each(|step| clauses.push([step[0], step[1]]));
                clauses.push([*last]);
            }
        }
    }

    /// Builds a gate for one clause, and counts that use if the gate is `distinct` from an operand.
    fn auxiliary(&mut self, build: impl FnOnce(&mut Self) -> Lit, distinct: bool) -> Lit {
        let gate = build(self);
        if distinct {
            self.count_use(gate);
        }
        gate
    }
}
