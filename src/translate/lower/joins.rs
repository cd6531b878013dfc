//! Moves a join with a set toward the leaves, so that only the set's image is ever built.
//!
//! Each rule is an identity of relational algebra, given here for a set `s` on the left:
//! `s.iden = s`, `s.~r = r.s`, `s.(p + q) = s.p + s.q`, `s.(p.q) = (s.p).q` and
//! `s.(p -> q) = (s.p) -> q`, which for unary `p` is `q` if `s` meets `p`, and nothing otherwise.

use smallvec::SmallVec;

use super::{Arena, Kind, Ref};
use crate::logic::bounds::Rows;
use crate::translate::technique::Technique;

/// Rules applied for one join in the syntax, which keeps lowering linear.
const MOST_STEPS: u32 = 24;

/// Where the set stands in its join.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

impl Side {
    /// Turns `[nearer the set, farther]` into left-to-right order, or back.
    fn arrange(self, [near, far]: [Ref; 2]) -> [Ref; 2] {
        if self == Self::Left { [near, far] } else { [far, near] }
    }
}

impl Arena {
    pub(super) fn join(&mut self, left: Ref, right: Ref) -> Ref {
        let mut steps = MOST_STEPS;
        match (self[left].arity, self[right].arity) {
            (1, _) => self.image(left, right, Side::Left, &mut steps),
            (_, 1) => self.image(right, left, Side::Right, &mut steps),
            _ => self.intern(Kind::Join, &[left, right]),
        }
    }

    /// `^~r` becomes `~^r`, so that both directions share one closure.
    pub(super) fn closure(&mut self, relation: Ref) -> Ref {
        match self.operands_of(relation, Kind::Transpose) {
            Some([original]) if self.switchboard.fire(Technique::JoinPushing) => {
                let closure = self.intern(Kind::Closure, &[original]);
                self.intern(Kind::Transpose, &[closure])
            }
            _ => self.intern(Kind::Closure, &[relation]),
        }
    }

    fn image(&mut self, set: Ref, relation: Ref, side: Side, steps: &mut u32) -> Ref {
        let operands = self[relation].operands.clone();
        let applies = match self[relation].kind {
            Kind::Iden | Kind::Transpose | Kind::Product => true,
            Kind::Union => self[relation].implicit && operands.len() <= *steps as usize,
            Kind::Join => operands.iter().all(|&operand| self[operand].arity > 1),
            _ => false,
        };
        if !applies || *steps == 0 || !self.switchboard.fire(Technique::JoinPushing) {
            return self.intern(Kind::Join, &side.arrange([set, relation]));
        }
        *steps -= 1;
        match self[relation].kind {
            Kind::Transpose => {
                let other_side = if side == Side::Left { Side::Right } else { Side::Left };
                self.image(set, operands[0], other_side, steps)
            }
            Kind::Union => {
                let images: SmallVec<[Ref; 4]> =
                    operands.iter().map(|&part| self.image(set, part, side, steps)).collect();
                self.intern(Kind::Union, &images)
            }
            kind @ (Kind::Join | Kind::Product) => {
                let [near, far] = side.arrange([operands[0], operands[1]]);
                if self[near].arity == 1 {
                    let common = self.intern(Kind::Intersection, &[set, near]);
                    let cases = [self.no(common), self.constant(Rows::new(self[far].arity)), far];
                    return self.intern(Kind::IfElse, &cases);
                }
                let near = self.image(set, near, side, steps);
                if kind == Kind::Join && self[near].arity == 1 {
                    self.image(near, far, side, steps)
                } else {
                    self.intern(kind, &side.arrange([near, far]))
                }
            }
            _ => set,
        }
    }
}
