//! Compares the conditions of two choices between the same values, in place of the values.
//!
//! `(c ? a : b) = (d ? a : b)` holds if `c` and `d` agree, and otherwise says `a = b`. Either side
//! may also be plain `a` or `b`. Tools that encode truth values as atoms write equivalence so.

use super::{Arena, Kind, Ref};
use crate::translate::technique::Technique;

impl Arena {
    pub(super) fn equal(&mut self, left: Ref, right: Ref) -> Ref {
        for (choice, other) in [(left, right), (right, left)] {
            let Some([condition, then, otherwise]) = self.operands_of(choice, Kind::IfElse) else { continue };
            let other_condition = match self.operands_of(other, Kind::IfElse) {
                _ if other == then || other == otherwise => self.and(&[]).negated_if(other != then),
                Some([second, a, b]) if [a, b] == [then, otherwise] => second,
                Some([second, a, b]) if [b, a] == [then, otherwise] => !second,
                _ => continue,
            };
            if self.switchboard.fire(Technique::SharedBranches) {
                let agree = self.intern(Kind::Iff, &[condition, other_condition]);
                let same = self.intern(Kind::Equal, &[then, otherwise]);
                return self.or(&[same, agree]);
            }
        }
        self.intern(Kind::Equal, &[left, right])
    }
}
