//! Respells what Kodkodi itself cannot read, or reads with another meaning, in forms that it has.
//!
//! The result is only for printing: at a numeric width, its integer operators are the format's own.

use super::ordering;
use super::plain_width::PlainWidth;
use crate::control::error::Result;
use crate::control::hash::HashMap;
use crate::logic::bounds::Universe;
use crate::logic::syntax::{Binder, Expr, Formula, IntExpr, Multiplicity, Op, Substitution, Term, Variable};

/// The standard form of `formula`, whose `subterms` come operands first.
pub(super) fn standard(
    formula: &Term,
    subterms: &[&Term],
    universe: &Universe,
    width: Option<&PlainWidth>,
) -> Result<Term> {
    let mut changed: HashMap<&Term, Term> = HashMap::default();
    for &term in subterms.iter().filter(|term| ordering::arguments(term, universe).is_none()) {
        let same = term.with_operands(term.operands().iter().map(|old| changed.get(old).unwrap_or(old).clone()));
        let new = predicate(&same).or_else(|| declaration(&same)).or_else(|| integer(term, &same, width?));
        let new = new.unwrap_or(same);
        if new != *term {
            new.validate()?;
            changed.insert(term, new);
        }
    }
    Ok(changed.remove(formula).unwrap_or_else(|| formula.clone()))
}

/// The most quantifiers around one over sets. Kodkodi solves that only if `skolem_depth` reaches it.
pub(super) fn skolem_depth(subterms: &[&Term]) -> usize {
    let mut depths: HashMap<&Term, usize> = HashMap::default();
    for &term in subterms {
        let inner = term.operands().iter().filter_map(|operand| depths.get(operand).copied()).max();
        let depth = match term.op() {
            Op::Bind(Binder::ForAll(multiplicity) | Binder::Exists(multiplicity)) => {
                inner.map(|depth| depth + 1).or((*multiplicity != Multiplicity::One).then_some(0))
            }
            _ => inner,
        };
        depths.extend(depth.map(|depth| (term, depth)));
    }
    depths.into_values().max().unwrap_or(0)
}

/// Kodkodi's predicates take only a relation's name, and its order needs names for both ends too.
fn predicate(term: &Term) -> Option<Term> {
    let operand = |position: usize| Expr(term.operands()[position].clone());
    let is_name = matches!(term.operands().first()?.op(), Op::Relation { .. });
    let formula = match *term.op() {
        Op::Acyclic if !is_name => operand(0).closure().intersection(Expr::iden()).no(),
        Op::Function { total } if !is_name => {
            let (relation, domain, size) = (operand(0), operand(1), if total { Expr::one } else { Expr::lone });
            relation.is_in(&domain * operand(2)) & domain.forall(|atom| size(&atom.join(&relation)))
        }
        Op::TotalOrder => {
            let parts = ordering::definition(&operand(0), &operand(1));
            Formula::all(parts.map(|part| predicate(&part.0).map_or(part, Formula)))
        }
        _ => return None,
    };
    Some(formula.0)
}

/// Above arity 1, Kodkodi declares nothing but `set`.
fn declaration(term: &Term) -> Option<Term> {
    let (&Op::Bind(binder), [variable, domain, body]) = (term.op(), term.operands()) else { return None };
    let (variable, domain) = (Variable::of(variable).filter(|variable| variable.arity() > 1)?, Expr(domain.clone()));
    let size = match binder {
        Binder::ForAll(Multiplicity::Set) | Binder::Exists(Multiplicity::Set) => return None,
        Binder::ForAll(Multiplicity::Lone) | Binder::Exists(Multiplicity::Lone) => variable.lone(),
        Binder::ForAll(Multiplicity::Some) | Binder::Exists(Multiplicity::Some) => variable.some(),
        _ => return Some(by_columns(binder, &variable, domain, body)),
    };
    let (subsets, body) = ([variable.set_of(domain)], Formula(body.clone()));
    Some(match binder {
        Binder::ForAll(_) => Formula::forall(subsets, size.implies(body)).0,
        _ => Formula::exists(subsets, size & body).0,
    })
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
    let body = Expr(body.clone()).substitute(&Substitution::new().variable(tuple, product)).0;
    columns.into_iter().rfold(body, |body, (atom, atoms)| Term::new(Op::Bind(binder), [atom.0, atoms.0, body]))
}

/// The format's operators have one width, shift one way only, and do not make `x / 0` zero.
fn integer(original: &Term, term: &Term, plain: &PlainWidth) -> Option<Term> {
    let operand = |position: usize| IntExpr(term.operands()[position].clone());
    let values = |position: usize| plain.values(&original.operands()[position]);
    Some(match *term.op() {
        Op::Wrap { width } if width < plain.bits => (operand(0) << (plain.bits - width) >> (plain.bits - width)).0,
        Op::IntToBits { width } if width < plain.bits => {
            let (value, top) = (operand(0), 1_i64 << (width - 1));
            let sign = (&value & top).equals(0).then_expr(Expr::none(1), IntExpr::from(-top).to_atom());
            ((value & (top - 1)).to_bits(plain.bits) + sign).0
        }
        Op::Divide if values(1).contains(&0) => operand(1).equals(0).then_int(0, IntExpr(term.clone())).0,
        Op::ShiftLeft | Op::ShiftRight if *values(1).start() < 0 => {
            let opposite = if matches!(term.op(), Op::ShiftLeft) { Op::ShiftRight } else { Op::ShiftLeft };
            let back = IntExpr(Term::new(opposite, [operand(0).0, (-operand(1)).0]));
            operand(1).lt(0).then_int(back, IntExpr(term.clone())).0
        }
        _ => return None,
    })
}
