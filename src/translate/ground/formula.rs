//! The connectives, and the two ways to ground a formula: as clauses, and as one literal.

use smallvec::SmallVec;

use super::Grounder;
use crate::logic::syntax::Multiplicity;
use crate::translate::circuit::{Built, Lit};
use crate::translate::lower::{Kind, Ref, Reuse};

/// How clauses or a literal stand to their formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Polarity {
    /// They imply it, and can be made to hold whenever it does. So they may use witnesses.
    Positive,
    /// They are equivalent to it.
    Both,
}

impl Grounder<'_> {
    /// Asserts `formula` for whenever `selector` holds.
    pub(crate) fn assert(&mut self, formula: Ref, selector: Lit) -> Built {
        self.unless(&[!selector], |this| this.require(formula, Polarity::Positive))
    }

    pub(crate) fn literal(&mut self, formula: Ref, polarity: Polarity) -> Built<Lit> {
        let node = &self.arena[formula];
        // One literal for both signs lets the solver see that they are opposites.
        let polarity = if node.reuse > Reuse::Once && !node.quantified { Polarity::Both } else { polarity };
        let work = |this: &mut Self, formula| match this.atomic_literal(formula, polarity)? {
            Some(lit) => Ok(lit),
            None => this.conjunction(|this| this.expand(formula, polarity)),
        };
        let lit = match polarity {
            Polarity::Positive => self.cached(
                formula,
                |entry| &mut entry.lits[usize::from(formula.is_negated())],
                |this| work(this, formula),
            )?,
            Polarity::Both => self
                .cached(formula, |entry| &mut entry.lits[2], |this| work(this, formula.positive()))?
                .negated_if(formula.is_negated()),
        };
        Ok(self.circuit.resolve(lit))
    }

    /// Emits clauses for `formula`.
    pub(super) fn require(&mut self, formula: Ref, polarity: Polarity) -> Built {
        let node = &self.arena[formula];
        let is_compound =
            matches!(node.kind, Kind::And | Kind::Iff | Kind::ForAll(..) | Kind::TotalOrder | Kind::Shortcut);
        let sign = usize::from(formula.is_negated());
        if node.reuse > Reuse::Once && self.is_unconditional() {
            if self.entry(formula).lits[sign] != Some(Lit::TRUE) {
                self.visit(formula, |this| this.expand(formula, polarity))?;
                self.entry(formula).lits[sign] = Some(Lit::TRUE);
            }
            Ok(())
        } else if polarity == Polarity::Both && (formula.is_negated() || node.reuse > Reuse::Once)
            || node.reuse == Reuse::Invariant
            || node.reuse == Reuse::Shared && is_compound
        {
            let lit = self.literal(formula, polarity)?;
            self.emit(&[lit])
        } else {
            self.visit(formula, |this| this.expand(formula, polarity))
        }
    }

    /// Emits clauses for `formula` by its own operator. With both polarities it is not negated.
    fn expand(&mut self, formula: Ref, polarity: Polarity) -> Built {
        let (node, negated) = (&self.arena[formula], formula.is_negated());
        match node.kind {
            Kind::And if negated => self.disjunction(formula),
            Kind::And => {
                for conjunct in self.flatten(formula, |part| !part.is_negated()) {
                    if !self.is_refuted() {
                        self.require(conjunct, polarity)?;
                    }
                }
                Ok(())
            }
            Kind::Iff => {
                let left = self.literal(node.operands[0], Polarity::Both)?;
                let right = self.literal(node.operands[1].negated_if(negated), Polarity::Both)?;
                self.equate(left, right)
            }
            Kind::Shortcut if negated && self.is_outermost(formula) => self.require(!node.operands[1], polarity),
            Kind::TotalOrder | Kind::Shortcut => self.require(node.operands[0].negated_if(negated), polarity),
            Kind::ForAll(variable, multiplicity) if negated => self.existential(formula, variable, multiplicity),
            Kind::ForAll(variable, multiplicity) => {
                debug_assert_eq!(multiplicity, Multiplicity::One, "a universal over sets never reaches grounding");
                self.universal(formula, variable, polarity)
            }
            _ => match self.atomic_literal(formula, polarity)? {
                Some(lit) => self.emit(&[lit]),
                None => self.atomic_clauses(formula),
            },
        }
    }

    /// The largest disjunct that is many clauses keeps that form, guarded by the others.
    fn disjunction(&mut self, formula: Ref) -> Built {
        let mut disjuncts = self.flatten(formula, Ref::is_negated);
        disjuncts.sort_by_key(|&part| (self.arena[part].quantified, self.arena[part].size));
        let spread = disjuncts.iter().rposition(|part| !part.is_negated()).map(|index| disjuncts.remove(index));
        let mut others = SmallVec::<[Lit; 8]>::new();
        for disjunct in disjuncts {
            match self.literal(disjunct, Polarity::Positive)? {
                Lit::TRUE => return Ok(()),
                lit => others.push(lit),
            }
        }
        match spread {
            Some(spread) => self.unless(&others, |this| this.require(spread, Polarity::Positive)),
            None => self.emit(&others),
        }
    }
}
