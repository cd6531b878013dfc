//! Bounds on an expression that follow from the bounds on its relations.
//!
//! Invariant: in every instance, the expression holds all of the lower bound and nothing outside the upper.

use super::Evaluator;
use crate::control::Interrupt;
use crate::control::error::Result;
use crate::control::hash::HashMap;
use crate::logic::bounds::{Bound, Bounds};
use crate::logic::syntax::{Binder, Expr, Op, Relation, Sort, Temporal, Term, formula_op, integer_op};

impl Bounds {
    pub(crate) fn envelope_within(&self, interrupt: Interrupt, expr: &Expr) -> Result<Bound> {
        expr.0.validate()?;
        let mut extremes = Bounds::new(self.universe());
        extremes.integers = self.integers.clone();
        extremes.allow_untied(true);
        let mut known = HashMap::<&Term, [Expr; 2]>::default();
        for term in expr.0.subterms_where(|term| matches!(term.sort(), Sort::Relation { .. })) {
            let side = |side: usize, position: usize| &known[&term.operands()[position]][side];
            let (lower, upper, none) =
                (|position| side(0, position), |position| side(1, position), Expr::none(term.arity()));
            let anything = || (1..term.arity()).fold(Expr::univ(), |columns, _| columns * Expr::univ());
            let is_number = |column: &Term| matches!(column.op(), Op::Number(_));
            let pair = match term.op() {
                Op::Relation { name, arity } => {
                    let bound = self.bound(&Relation(Expr(term.clone())))?;
                    let pair = [(); 2].map(|()| Relation::nary(&**name, *arity));
                    extremes.exactly(&pair[0], &bound.lower)?.exactly(&pair[1], &bound.upper)?;
                    pair.map(Expr::from)
                }
                Op::Atoms(_) | Op::Univ | Op::Iden | Op::Ints | Op::None { .. } => [term.into(), term.into()],
                Op::Variable { .. } => [none, anything()],
                Op::Project if !term.operands()[1..].iter().all(is_number) => [none, anything()],
                Op::IntToAtom | Op::IntToBits { .. } => [none, Expr::ints()],
                Op::Difference => [lower(0) - upper(1), upper(0) - lower(1)],
                Op::Override => [lower(1).clone(), upper(0) + upper(1)],
                Op::IfElse => [lower(1).intersection(lower(2)), upper(1) + upper(2)],
                Op::Bind(Binder::Comprehension) if term.operands()[2].arity() == 0 => [none, upper(1).clone()],
                Op::Bind(Binder::Comprehension) => [none, upper(1) * upper(2)],
                Op::Temporal(Temporal::Prime) => [lower(0).clone(), upper(0).clone()],
                // These grow with their operands.
                Op::Union
                | Op::Intersection
                | Op::Join
                | Op::Product
                | Op::Transpose
                | Op::Closure
                | Op::ReflexiveClosure
                | Op::Project => [0, 1].map(|side| {
                    let operands = term.operands().iter();
                    Expr(term.with_operands(operands.map(|part| known.get(part).map_or(part, |pair| &pair[side].0))))
                }),
                Op::Invalid(_) | Op::Bind(_) | Op::Temporal(_) | formula_op!() | integer_op!() => {
                    unreachable!("the walk keeps to expressions")
                }
            };
            known.insert(term, pair);
        }
        let (evaluator, [lower, upper]) = (Evaluator::within(interrupt, &extremes.least_instance()), &known[&expr.0]);
        Ok(Bound { lower: evaluator.tuples(lower)?, upper: evaluator.tuples(upper)? })
    }
}
