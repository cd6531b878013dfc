//! Builds the terms that name particular tuples.

use crate::bounds::Tuple;
use crate::hash::HashMap;
use crate::syntax::{Expr, Op, Term};

/// The expression that holds just `tuples`. Neighbours that differ in the last atom alone share one product.
pub(super) fn literal(arity: usize, tuples: &[Tuple]) -> Expr {
    let last = arity - 1;
    let products = tuples.chunk_by(|a, b| a.row()[..last] == b.row()[..last]).map(|run| {
        let ends = Expr::atoms(run.iter().flat_map(|tuple| tuple.atoms().skip(last).cloned()));
        let heads = Vec::from_iter(run[0].atoms().take(last).cloned());
        heads.into_iter().rfold(ends, |tail, head| Expr::atom(head) * tail)
    });
    Expr::union_of(arity, products)
}

/// `term` with `value` wherever the relation or variable `leaf` is free. `value` has no free variable.
pub(super) fn substitute(term: &Term, leaf: &Term, value: &Term) -> Term {
    let mut changed = HashMap::from_iter([(leaf, value.clone())]);
    for part in term.subterms() {
        if part.operands().iter().any(|operand| changed.contains_key(operand)) {
            // A binder of the same variable hides it everywhere but in the domain.
            let hides = matches!(part.op(), Op::Bind(_)) && part.operands()[0] == *leaf;
            let operands = part.operands().iter().enumerate();
            let operands =
                operands.map(|(place, old)| changed.get(old).filter(|_| !hides || place == 1).unwrap_or(old));
            changed.insert(part, Term::new(part.op().clone(), operands.cloned()));
        }
    }
    changed.remove(term).unwrap_or_else(|| term.clone())
}

/// Whether `term` mentions no relation, and so is the same in every instance.
pub(super) fn is_constant(term: &Term) -> bool {
    !term.subterms().iter().any(|part| matches!(part.op(), Op::Relation { .. }))
}
