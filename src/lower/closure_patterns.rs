//! Recognises the usual ways of writing "no cycle", which need no closure to be built.
//!
//! `no ^r & iden` and `all x: d | !(x in x.^r)` say that no atom (of `d`) lies on a cycle of `r`.

use super::{Arena, Kind, Ref, VarId};
use crate::technique::Technique;

impl Arena {
    pub(super) fn subset(&mut self, part: Ref, whole: Ref) -> Ref {
        self.intern(Kind::Subset, &[part, whole])
    }

    pub(super) fn no(&mut self, expr: Ref) -> Ref {
        let diagonal_of = |[iden, closure]: [Ref; 2]| {
            (self[iden].kind == Kind::Iden && self[closure].kind == Kind::Closure).then_some(closure)
        };
        let closure =
            self.operands_of(expr, Kind::Intersection).and_then(|[a, b]| diagonal_of([a, b]).or(diagonal_of([b, a])));
        match closure {
            Some(closure) if self.switchboard.fire(Technique::ClosurePatterns) => {
                let univ = self.univ();
                self.intern(Kind::Acyclic, &[closure, univ])
            }
            _ => self.intern(Kind::No, &[expr]),
        }
    }

    /// `all variable: domain | body` as a statement of acyclicity, if it is one.
    pub(super) fn as_acyclic(&mut self, variable: VarId, domain: Ref, body: Ref) -> Option<Ref> {
        let is_variable = |node: Ref| self[node].kind == Kind::Variable(variable);
        let beside_variable = |[a, b]: [Ref; 2]| is_variable(a).then_some(b).or(is_variable(b).then_some(a));
        let reached = match (self.operands_of(!body, Kind::Subset), self.operands_of(body, Kind::No)) {
            (Some([member, reached]), _) if is_variable(member) => reached,
            (_, Some([common])) => beside_variable(self.operands_of(common, Kind::Intersection)?)?,
            _ => return None,
        };
        let closure = beside_variable(self.operands_of(reached, Kind::Join)?)?;
        let applies = self[domain].arity == 1 && self[closure].kind == Kind::Closure && !self[closure].uses(variable);
        (applies && self.switchboard.fire(Technique::ClosurePatterns))
            .then(|| self.intern(Kind::Acyclic, &[closure, domain]))
    }
}
