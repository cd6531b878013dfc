//! Puts values in place of variables. The values are closed, so no binder can capture them.

use crate::bounds::TupleSet;
use crate::hash::HashMap;
use crate::syntax::{Expr, Op, Term};

/// `body` with `value` for each free use of `variable`, and the work that took. Other subterms stay shared.
pub(super) fn substitute(body: &Term, variable: &Term, value: &Expr) -> (Term, usize) {
    let (mut changed, subterms) = (HashMap::default(), body.subterms());
    changed.insert(variable, value.0.clone());
    for &term in &subterms {
        let is_open = |position: usize| match term.op() {
            Op::Bind(_) => position == 1 || position == 2 && term.operands()[0] != *variable,
            _ => true,
        };
        let operands = || {
            let all = term.operands().iter().enumerate();
            all.map(|(position, operand)| changed.get(operand).filter(|_| is_open(position)).unwrap_or(operand))
        };
        if !operands().eq(term.operands()) {
            let new = Term::new(term.op().clone(), operands().cloned());
            changed.insert(term, new);
        }
    }
    (changed.remove(body).unwrap_or_else(|| body.clone()), subterms.len())
}

/// The expression that holds just these tuples.
pub(super) fn literal(tuples: &TupleSet) -> Expr {
    match tuples.arity() {
        1 => Expr::atoms(tuples.rows().atoms().iter().map(|&atom| tuples.universe().atom(atom).clone())),
        arity => Expr::union_of(arity, tuples.iter().map(|tuple| Expr::from(&tuple))),
    }
}
