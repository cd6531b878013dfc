//! Moves out of a quantifier the disjuncts that do not use its variable.
//!
//! `all x: d | p || q(x)` is `p || all x: d | q(x)`, also when `d` is empty, as both then hold.
//! Denied, this takes conjuncts out of an existential. A `p` that folds to true then skips the loop.

use smallvec::SmallVec;

use super::{Arena, Kind, Ref, VarId};
use crate::logic::syntax::Multiplicity;
use crate::translate::technique::Technique;

/// Nested disjunctions opened for one quantifier, which keeps lowering linear.
const MOST_OPENED: usize = 16;

impl Arena {
    pub(super) fn forall(&mut self, variable: VarId, multiplicity: Multiplicity, domain: Ref, body: Ref) -> Ref {
        if multiplicity == Multiplicity::One
            && let Some(acyclic) = self.as_acyclic(variable, domain, body)
        {
            let quantifier = self.intern(Kind::ForAll(variable, multiplicity), &[domain, body]);
            return self.intern(Kind::Shortcut, &[acyclic, quantifier]);
        }
        let (mut outside, mut inside) = (SmallVec::<[Ref; 8]>::new(), SmallVec::<[Ref; 8]>::new());
        let (mut pending, mut opened) = (SmallVec::<[Ref; 8]>::from_slice(&[body]), 0);
        while let Some(part) = pending.pop() {
            let node = &self[part];
            // An existential stays inside, so that its witness is reported along with this one.
            if !node.uses(variable) && !node.quantified {
                outside.push(part);
            } else if node.kind == Kind::And && part.is_negated() && opened < MOST_OPENED {
                opened += 1;
                pending.extend(node.operands.iter().rev().map(|&operand| !operand));
            } else {
                inside.push(part);
            }
        }
        let kind = Kind::ForAll(variable, multiplicity);
        if outside.is_empty() || inside.is_empty() || !self.switchboard.fire(Technique::Miniscoping) {
            return self.intern(kind, &[domain, body]);
        }
        let body = self.or(&inside);
        outside.push(self.intern(kind, &[domain, body]));
        self.or(&outside)
    }
}
