//! The two spellings of a total order in standard text, each with the way to know it again.

use crate::logic::atom::Atom;
use crate::logic::bounds::Universe;
use crate::logic::syntax::{Expr, Formula, Op, Term};

/// An order with no names for its ends. With no cycle, the one start reaches every atom, and with no
/// fork, it does so along one path.
pub(super) fn definition(next: &Expr, set: &Expr) -> [Formula; 3] {
    [next.partial_function(set, set), next.acyclic(), (set - set.join(next)).lone()]
}

/// The order of which these `conjuncts` are the [`definition`], if they are. It is far cheaper to solve.
pub(super) fn defined_by(conjuncts: &[Term]) -> Option<Term> {
    let [function, acyclic, lone] = conjuncts else { return None };
    let (Op::Function { total: false }, [next, set, range]) = (function.op(), function.operands()) else { return None };
    let is_acyclic = matches!((acyclic.op(), acyclic.operands()), (Op::Acyclic, [operand]) if operand == next);
    let has_one_start =
        matches!((lone.op(), lone.operands()), (Op::Lone, [starts]) if is_rest(starts, set, [set, next]));
    (range == set && is_acyclic && has_one_start).then(|| Term::new(Op::TotalOrder, [next, set]))
}

/// What the four-argument `TOTAL_ORDERING` is read as.
pub(super) fn with_ends(next: &Expr, set: &Expr, first: &Expr, last: &Expr) -> Formula {
    let (starts, ends) = (first.equals(set - set.join(next)), last.equals(set - next.join(set)));
    Formula::all([next.total_order(set), set.some(), starts, ends])
}

/// The arguments from which [`with_ends`] built `term`, if it did, and Kodkodi takes them all.
pub(super) fn arguments<'t>(term: &'t Term, universe: &Universe) -> Option<[&'t Term; 4]> {
    let (Op::And, [order, some, starts, ends]) = (term.op(), term.operands()) else { return None };
    let (Op::TotalOrder, [next, set]) = (order.op(), order.operands()) else { return None };
    let (first, last) = (end(starts, set, [set, next])?, end(ends, set, [next, set])?);
    let is_relation = |term: &Term| matches!(term.op(), Op::Relation { .. });
    let is_name = |term: &Term| is_relation(term) || matches!(term.op(), Op::Atoms(atoms) if atoms.len() == 1);
    let is_nonempty = matches!((some.op(), some.operands()), (Op::Some, [operand]) if operand == set);
    let has_names = is_relation(next) && is_name(first) && is_name(last);
    (is_nonempty && has_names && (is_relation(set) || is_run(set, universe))).then_some([next, set, first, last])
}

/// Whether `set` is written as one name, such as `u3@5`.
fn is_run(set: &Term, universe: &Universe) -> bool {
    let Op::Atoms(atoms) = set.op() else { return false };
    let position = |atom: &Atom| universe.index_of(atom.clone());
    atoms.len() > 1 && atoms.windows(2).all(|pair| position(&pair[0]).map(|at| at + 1) == position(&pair[1]))
}

/// The `e` of `e = set - a.b`.
fn end<'t>(equation: &'t Term, set: &Term, join: [&Term; 2]) -> Option<&'t Term> {
    let (Op::Equal, [end, rest]) = (equation.op(), equation.operands()) else { return None };
    is_rest(rest, set, join).then_some(end)
}

/// Whether `term` is `set - a.b`.
fn is_rest(term: &Term, set: &Term, [a, b]: [&Term; 2]) -> bool {
    let (Op::Difference, [whole, inner]) = (term.op(), term.operands()) else { return false };
    matches!((inner.op(), inner.operands()), (Op::Join, [left, right]) if [whole, left, right] == [set, a, b])
}
