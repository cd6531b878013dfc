//! Builds gates. Constants fold away here, so they reach no gate but as the filler of a pair.

use super::{Circuit, Lit, Shape};

impl Circuit {
    #[inline]
    pub(crate) fn and2(&mut self, a: Lit, b: Lit) -> Lit {
        match self.conjoin(a, b) {
            (only, Lit::TRUE) => only,
            (a, b) => self.intern(Shape::And, &[a.min(b), a.max(b)]),
        }
    }

    #[inline]
    pub(crate) fn or2(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and2(!a, !b)
    }

    pub(crate) fn and(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        let mut operands = std::mem::take(&mut self.scratch);
        let gate = match (self.simplify_conjunction(lits, &mut operands), &operands[..]) {
            (false, _) => Lit::FALSE,
            (true, []) => Lit::TRUE,
            (true, [only]) => *only,
            (true, operands) => self.intern(Shape::And, operands),
        };
        self.scratch = operands;
        gate
    }

    pub(crate) fn or(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(lits.into_iter().map(|lit| !lit))
    }

    pub(crate) fn ite(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let (condition, then, otherwise) = (self.resolve(condition), self.resolve(then), self.resolve(otherwise));
        if condition.is_negated() {
            self.ite(!condition, otherwise, then)
        } else if condition == Lit::TRUE || then == otherwise {
            then
        } else if then.is_negated() {
            !self.ite(condition, !then, !otherwise)
        } else if then == Lit::TRUE || then == condition {
            self.or2(condition, otherwise)
        } else if otherwise == Lit::TRUE || otherwise == !condition {
            self.or2(!condition, then)
        } else if otherwise == Lit::FALSE || otherwise == condition {
            self.and2(condition, then)
        } else {
            self.intern(Shape::Select, &[condition, then, !condition, otherwise])
        }
    }

    pub(crate) fn iff(&mut self, a: Lit, b: Lit) -> Lit {
        self.ite(a.min(b), a.max(b), !a.max(b))
    }

    pub(crate) fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        !self.iff(a, b)
    }

    pub(crate) fn majority(&mut self, a: Lit, b: Lit, c: Lit) -> Lit {
        let mut sorted = [a, b, c].map(|lit| self.resolve(lit));
        sorted.sort_unstable();
        let [a, b, c] = sorted;
        match a {
            Lit::TRUE => self.or2(b, c),
            Lit::FALSE => self.and2(b, c),
            _ if a == b || a == !c => b,
            _ if b == c || a == !b => c,
            _ if b == !c => a,
            _ => {
                let (both, either) = (self.and2(b, c), self.or2(b, c));
                self.pairs(Shape::Staircase, &[(Lit::TRUE, both), (a, either)])
            }
        }
    }

    /// Whether both literals of some pair hold. The caller vouches for what `shape` says of them.
    pub(crate) fn pairs(&mut self, shape: Shape, pairs: &[(Lit, Lit)]) -> Lit {
        if let [(a, b)] = *pairs {
            return self.and2(a, b);
        }
        let mut operands = std::mem::take(&mut self.scratch);
        operands.clear();
        let (mut holds, mut all_single) = (false, true);
        for &(a, b) in pairs {
            let simplest = self.conjoin(a, b);
            match simplest {
                (Lit::FALSE, _) => continue,
                (Lit::TRUE, _) => holds = true,
                (a, b) if shape == Shape::Products => operands.extend([a.max(b), a.min(b)]),
                _ => operands.extend([self.resolve(a), self.resolve(b)]),
            }
            all_single &= simplest.1 == Lit::TRUE;
        }
        let gate = match operands[..] {
            _ if holds => Lit::TRUE,
            [a, b] => self.and2(a, b),
            _ if all_single => {
                let singles: smallvec::SmallVec<[Lit; 32]> =
                    operands.chunks_exact(2).map(|pair| self.conjoin(pair[0], pair[1]).0).collect();
                self.or(singles)
            }
            _ => self.intern(shape, &operands),
        };
        self.scratch = operands;
        gate
    }

    /// The simplest pair with the conjunction of `a` and `b`. If one literal does, true is second.
    #[inline]
    fn conjoin(&mut self, a: Lit, b: Lit) -> (Lit, Lit) {
        let (a, b) = (self.resolve(a), self.resolve(b));
        if b == Lit::TRUE || a == b {
            (a, Lit::TRUE)
        } else if a == Lit::TRUE {
            (b, Lit::TRUE)
        } else if a == Lit::FALSE || b == Lit::FALSE || a == !b {
            (Lit::FALSE, Lit::TRUE)
        } else {
            match (self.consequence(a, b), self.consequence(b, a)) {
                (Some(false), _) | (_, Some(false)) => (Lit::FALSE, Lit::TRUE),
                (Some(true), _) => (a, Lit::TRUE),
                (_, Some(true)) => (b, Lit::TRUE),
                _ => (a, b),
            }
        }
    }

    /// Leaves in `kept` sorted, distinct literals with the same conjunction, or returns false.
    #[inline]
    pub(super) fn simplify_conjunction(&mut self, lits: impl IntoIterator<Item = Lit>, kept: &mut Vec<Lit>) -> bool {
        kept.clear();
        for lit in lits {
            match self.resolve(lit) {
                Lit::TRUE => {}
                Lit::FALSE => return false,
                lit => kept.push(lit),
            }
        }
        kept.sort_unstable();
        kept.dedup();
        kept.windows(2).all(|pair| pair[0] != !pair[1]) && self.drop_consequences(kept)
    }
}
