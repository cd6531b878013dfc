//! Respells what Kodkodi itself cannot read, or reads with another meaning, in forms that it has.
//!
//! The result is only for printing: at a numeric width, its integer operators are the format's own.

use super::ordering;
use super::plain_width::PlainWidth;
use crate::control::error::Result;
use crate::logic::bounds::Universe;
use crate::logic::syntax::{Binder, Expr, Formula, IntExpr, Multiplicity, Op, Substitution, Term, Variable};

/// The standard form of `formula`.
pub(super) fn standard(formula: &Term, universe: &Universe, width: Option<&PlainWidth>) -> Result<Term> {
    formula.try_fold(|term, operands| {
        if ordering::arguments(term, universe).is_some() {
            return Ok(term.clone());
        }
        let same = with_declared_columns(term.with_operands(operands));
        let new = predicate(&same).or_else(|| declaration(&same)).or_else(|| integer(term, &same, width?));
        let new = new.unwrap_or(same);
        new.validate().map(|()| new)
    })
}

/// The most quantifiers around one over sets. Kodkodi solves that only if `skolem_depth` reaches it.
pub(super) fn skolem_depth(formula: &Term) -> usize {
    let depth = formula.fold(|term, depths: &[Option<usize>]| {
        let inner = depths.iter().flatten().copied().max();
        let Op::Bind(Binder::ForAll(multiplicity) | Binder::Exists(multiplicity)) = term.op() else { return inner };
        inner.map(|depth| depth + 1).or((*multiplicity != Multiplicity::One).then_some(0))
    });
    depth.unwrap_or(0)
}

/// Kodkodi's comprehension declares a variable for each column.
fn with_declared_columns(term: Term) -> Term {
    match (term.op(), term.operands()) {
        (Op::Bind(Binder::Comprehension), [variable, domain, rest])
            if rest.arity() > 0 && !matches!(rest.op(), Op::Bind(_)) =>
        {
            let rest = Term::from(Expr::from(rest).filter(|_| true.into()));
            term.with_operands([variable, domain, &declaration(&rest).unwrap_or(rest)])
        }
        _ => term,
    }
}

/// Kodkodi's predicates take only a relation's name, and its order needs names for both ends too.
fn predicate(term: &Term) -> Option<Term> {
    let operand = |position: usize| Expr::from(&term.operands()[position]);
    let is_name = matches!(term.operands().first()?.op(), Op::Relation { .. });
    let formula = match *term.op() {
        Op::Acyclic if !is_name => operand(0).closure().intersection(Expr::iden()).no(),
        Op::Function { total } if !is_name => {
            let (relation, domain, size) = (operand(0), operand(1), if total { Expr::one } else { Expr::lone });
            relation.is_in(&domain * operand(2)) & domain.forall(|atom| size(&atom.join(&relation)))
        }
        Op::TotalOrder => {
            let parts = ordering::definition(&operand(0), &operand(1));
            Formula::all(parts.map(|part| predicate(part.term()).map_or(part, Formula::from)))
        }
        _ => return None,
    };
    Some(formula.into())
}

/// Above arity 1, Kodkodi declares nothing but `set`.
fn declaration(term: &Term) -> Option<Term> {
    let (&Op::Bind(binder), [variable, domain, body]) = (term.op(), term.operands()) else { return None };
    let (variable, domain) = (Variable::of(variable).filter(|variable| variable.arity() > 1)?, Expr::from(domain));
    let size = match binder.multiplicity() {
        Multiplicity::One => return Some(by_columns(binder, &variable, domain, body)),
        Multiplicity::Lone => variable.lone(),
        Multiplicity::Some => variable.some(),
        Multiplicity::Set => return None,
    };
    let subsets = [variable.set_of(domain)];
    Some(Term::from(match binder {
        Binder::ForAll(_) => Formula::forall(subsets, size.implies(body)),
        Binder::Exists(_) => Formula::exists(subsets, size & body),
        Binder::Sum | Binder::Comprehension => return None,
    }))
}

/// Binds a tuple's atoms in turn, each among those that can follow the earlier ones in `domain`.
fn by_columns(binder: Binder, tuple: &Variable, mut domain: Expr, body: &Term) -> Term {
    let mut columns: Vec<(Expr, Expr)> = Vec::new();
    for _ in 0..tuple.arity() {
        if let Some((previous, _)) = columns.last() {
            domain = previous.join(domain);
        }
        let atoms = (1..domain.arity()).fold(domain.clone(), |rest, _| rest.join(Expr::univ()));
        columns.push((Variable::unary(tuple.name()).into(), atoms));
    }
    let product = columns[1..].iter().fold(columns[0].0.clone(), |product, (atom, _)| product * atom);
    let body = body.substitute(&Substitution::new().variable(tuple, product));
    columns
        .into_iter()
        .rfold(body, |body, (atom, atoms)| Term::new(Op::Bind(binder), [atom.into(), atoms.into(), body]))
}

/// The format's operators have one width, shift one way only, and do not make `x / 0` zero.
fn integer(original: &Term, term: &Term, plain: &PlainWidth) -> Option<Term> {
    let operand = |position: usize| IntExpr::from(&term.operands()[position]);
    let values = |position: usize| plain.values(&original.operands()[position]);
    Some(match *term.op() {
        Op::Wrap { width } if width < plain.bits => (operand(0) << (plain.bits - width) >> (plain.bits - width)).into(),
        Op::IntToBits { width } if width < plain.bits => {
            let (value, top) = (operand(0), 1_i64 << (width - 1));
            let sign = (&value & top).equals(0).then_expr(Expr::none(1), IntExpr::from(-top).to_atom());
            ((value & (top - 1)).to_bits(plain.bits) + sign).into()
        }
        Op::Divide if values(1).contains(&0) => operand(1).equals(0).then_int(0, term).into(),
        Op::ShiftLeft | Op::ShiftRight if *values(1).start() < 0 => {
            let opposite = if matches!(term.op(), Op::ShiftLeft) { Op::ShiftRight } else { Op::ShiftLeft };
            let back = Term::new(opposite, [operand(0), -operand(1)]);
            operand(1).lt(0).then_int(back, term).into()
        }
        _ => return None,
    })
}
