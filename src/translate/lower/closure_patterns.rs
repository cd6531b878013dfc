//! Recognises statements about a closure that need far less than all of its pairs.
//!
//! `no ^r & iden & (d -> univ)` and `all x: d | !(x in x.^r)` say that no atom of `d` lies on a cycle of `r`.
//! `x.^r` meets `s` exactly when `x` meets `^r.s`, so where `x` varies in a loop and `s` does not,
//! one search backward from `s` replaces a search from each `x`.

use super::{Arena, Kind, Ref, VarId};
use crate::logic::syntax::{Multiplicity, Op, Term};
use crate::translate::technique::Technique;

impl Arena {
    /// `part in whole`. A part of at most one tuple is inside if it is empty or meets the whole.
    pub(super) fn subset_of_image(&mut self, part: Ref, whole: &Term) -> Ref {
        let is_lone = matches!(self[part].kind, Kind::Relation(_) | Kind::Constant(_)) && self[part].extent <= 1.0;
        match is_lone.then(|| self.disjoint_from_image(part, whole)).flatten() {
            Some(disjoint) => {
                let empty = self.no(part);
                self.or(&[empty, !disjoint])
            }
            None => self.intern(Kind::Subset, &[part, self.lowered[whole]]),
        }
    }

    pub(super) fn no_of(&mut self, expr: &Term) -> Ref {
        if let (Op::Intersection, [a, b]) = (expr.op(), expr.operands())
            && let Some(disjoint) =
                self.disjoint_from_image(self.lowered[a], b).or_else(|| self.disjoint_from_image(self.lowered[b], a))
        {
            return disjoint;
        }
        self.no(self.lowered[expr])
    }

    /// `no target & image`, turned round, if `image` is a loop's atom joined with a closure.
    fn disjoint_from_image(&mut self, target: Ref, image: &Term) -> Option<Ref> {
        let (Op::Join, [left, right]) = (image.op(), image.operands()) else { return None };
        let is_closure = |term: &Term| matches!(term.op(), Op::Closure | Op::ReflexiveClosure);
        let (forward, left, right) = (is_closure(right), self.lowered[left], self.lowered[right]);
        let (source, paths) = if forward { (left, right) } else { (right, left) };
        let varies = self[source].free.iter().any(|&variable| !self[paths].uses(variable));
        let applies = image.operands().iter().any(is_closure)
            && self[source].arity == 1
            && varies
            && self[target].free.is_empty();
        (applies && self.switchboard.fire(Technique::ClosurePatterns)).then(|| {
            let sources = if forward { self.join(paths, target) } else { self.join(target, paths) };
            let common = self.intern(Kind::Intersection, &[source, sources]);
            self.no(common)
        })
    }

    pub(super) fn no(&mut self, expr: Ref) -> Ref {
        match self.as_loops(expr) {
            Some((closure, sets))
                if self[closure].kind == Kind::Closure && self.switchboard.fire(Technique::ClosurePatterns) =>
            {
                let univ = self.univ();
                let sets = sets.into_iter().filter(|&set| set != univ);
                let set = sets.reduce(|a, b| if a == b { a } else { self.intern(Kind::Intersection, &[a, b]) });
                self.intern(Kind::Acyclic, &[closure, set.unwrap_or(univ)])
            }
            _ => self.intern(Kind::No, &[expr]),
        }
    }

    /// The `r` and the sets of `r & iden & (a -> b) & ...`, in any order: the loops of `r` within all the sets.
    pub(crate) fn as_loops(&self, expr: Ref) -> Option<(Ref, Vec<Ref>)> {
        const MOST_PARTS: usize = 12;
        let mut pending = self.operands_of::<2>(expr, Kind::Intersection).filter(|_| self[expr].arity == 2)?.to_vec();
        let (mut pairs, mut has_iden, mut sets) = (None, false, Vec::new());
        for _ in 0..MOST_PARTS {
            let Some(part) = pending.pop() else { return Some((pairs.filter(|_| has_iden)?, sets)) };
            match self[part].kind {
                Kind::Intersection => pending.extend(&self[part].operands),
                Kind::Product => sets.extend(&self[part].operands),
                Kind::Iden => has_iden = true,
                _ if pairs.is_none() => pairs = Some(part),
                _ => return None,
            }
        }
        None
    }

    pub(super) fn forall(&mut self, variable: VarId, multiplicity: Multiplicity, domain: Ref, body: Ref) -> Ref {
        let acyclic = (multiplicity == Multiplicity::One).then(|| self.as_acyclic(variable, domain, body)).flatten();
        let quantifier = self.intern(Kind::ForAll(variable, multiplicity), &[domain, body]);
        acyclic.map_or(quantifier, |acyclic| self.intern(Kind::Shortcut, &[acyclic, quantifier]))
    }

    /// `all variable: domain | body` as a statement of acyclicity, if it is one.
    fn as_acyclic(&mut self, variable: VarId, domain: Ref, body: Ref) -> Option<Ref> {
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
