//! Bounds on an expression that follow from the bounds on its relations.
//!
//! Invariant: in every instance, the expression holds all of the lower bound and nothing outside the upper.

use crate::control::error::Result;
use crate::control::hash::HashMap;
use crate::engine::Solver;
use crate::logic::bounds::{Bound, Bounds};
use crate::logic::syntax::{Binder, Expr, Op, Relation, Sort, Term};

/// `expr` must be free of mistakes.
pub(crate) fn envelope(expr: &Expr, bounds: &Bounds, solver: &Solver) -> Result<Bound> {
    let mut extremes = Bounds::new(bounds.universe());
    extremes.integers = bounds.integers.clone();
    let mut known = HashMap::<&Term, [Expr; 2]>::default();
    for term in expr.0.subterms_where(|term| matches!(term.sort(), Sort::Relation { .. })) {
        let side = |side: usize, position: usize| &known[&term.operands()[position]][side];
        let (lower, upper, none) =
            (|position| side(0, position), |position| side(1, position), Expr::none(term.arity()));
        let anything = || (1..term.arity()).fold(Expr::univ(), |columns, _| columns * Expr::univ());
        let is_number = |column: &Term| matches!(column.op(), Op::Number(_));
        let pair = match term.op() {
            Op::Relation { name, arity } => {
                let bound = &bounds.relations[bounds.position(&Relation(Expr(term.clone())))?];
                let pair = [(); 2].map(|()| Relation::nary(&**name, *arity));
                extremes.exactly(&pair[0], &bound.lower)?.exactly(&pair[1], &bound.upper)?;
                pair.map(Expr::from)
            }
            Op::Variable { .. } => [none, anything()],
            Op::Project if !term.operands()[1..].iter().all(is_number) => [none, anything()],
            Op::IntToAtom | Op::IntToBits { .. } => [none, Expr::ints()],
            Op::Difference => [lower(0) - upper(1), upper(0) - lower(1)],
            Op::Override => [lower(1).clone(), upper(0) + upper(1)],
            Op::IfElse => [lower(1).intersection(lower(2)), upper(1) + upper(2)],
            Op::Bind(Binder::Comprehension) if term.operands()[2].sort() == Sort::Formula => [none, upper(1).clone()],
            Op::Bind(Binder::Comprehension) => [none, upper(1) * upper(2)],
            // What is left grows with its operands.
            monotone => [0, 1].map(|side| {
                let operands = term.operands().iter();
                let operands = operands.map(|operand| known.get(operand).map_or(operand, |pair| &pair[side].0).clone());
                Expr(Term::new(monotone.clone(), operands))
            }),
        };
        known.insert(term, pair);
    }
    let (evaluator, [lower, upper]) = (solver.evaluator(&extremes.least_instance()), &known[&expr.0]);
    Ok(Bound { lower: evaluator.tuples(lower)?, upper: evaluator.tuples(upper)? })
}
