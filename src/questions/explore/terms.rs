//! Terms that are the same in every instance.

use crate::logic::bounds::Tuple;
use crate::logic::syntax::{Expr, Op, Term};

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

/// Whether `term` mentions no relation, and so is the same in every instance.
pub(super) fn is_constant(term: &Term) -> bool {
    !term.subterms().iter().any(|part| matches!(part.op(), Op::Relation { .. }))
}
