//! Rewrites a closed formula into a first-order one, with a flag for each universal over sets.
//!
//! The binders above such a universal give way to relations or to one copy for each tuple, so every
//! term met here is closed, and one flag can stand for it.

use super::obligation::{Obligation, Origin, block_length};
use crate::control::error::Result;
use crate::control::hash::HashMap;
use crate::control::stack::descend;
use crate::control::{Charge, TERM_BYTES};
use crate::engine::Draft;
use crate::logic::bounds::TupleSet;
use crate::logic::syntax::{Binder, Expr, Formula, Multiplicity, Op, Relation, Sort, Substitution, Term, Variable};

/// How the formula around a term uses its value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sign {
    Asserted,
    Denied,
    Either,
}

impl Sign {
    const ALL: [Self; 3] = [Self::Asserted, Self::Denied, Self::Either];

    fn of_operand(self, term: &Term, position: usize) -> Self {
        match (term.op(), position, self) {
            (Op::Not | Op::Implies, 0, Self::Asserted) => Self::Denied,
            (Op::Not | Op::Implies, 0, Self::Denied) => Self::Asserted,
            (Op::And | Op::Or | Op::Label(_) | Op::Implies, ..) => self,
            (Op::Bind(Binder::ForAll(_) | Binder::Exists(_)), 2, _) => self,
            (Op::IfElse, 1.., _) if term.sort() == Sort::Formula => self,
            _ => Self::Either,
        }
    }

    /// Whether a witness can replace the variable of `binder`.
    fn has_witness(self, binder: Binder) -> bool {
        matches!((binder, self), (Binder::Exists(_), Self::Asserted) | (Binder::ForAll(_), Self::Denied))
    }
}

/// The body of `binder`, with `value` for its variable.
pub(super) fn body_for(binder: &Term, value: &Expr) -> Result<Term> {
    let (variable, body) = (Variable(Expr(binder.operands()[0].clone())), Expr(binder.operands()[2].clone()));
    let body = body.substitute(&Substitution::new().variable(&variable, value)).0;
    body.validate().map(|()| body)
}

pub(super) struct Relaxation<'a, 'd> {
    origin: Origin,
    obligations: &'a mut Vec<Obligation>,
    draft: &'a mut Draft<'d>,
    /// For each sign, whether the translator cannot take the term as it is.
    higher_order: HashMap<Term, [bool; 3]>,
    relaxed: HashMap<(Term, Sign), Term>,
    /// For the copies of bodies, until an arena takes them over.
    copied: Charge,
}

impl<'a, 'd> Relaxation<'a, 'd> {
    pub(super) fn new(origin: Origin, obligations: &'a mut Vec<Obligation>, draft: &'a mut Draft<'d>) -> Self {
        let copied = draft.solver.account().open();
        Self { origin, obligations, draft, higher_order: HashMap::default(), relaxed: HashMap::default(), copied }
    }

    pub(super) fn apply(mut self, formula: &Formula, sign: Sign) -> Result<Formula> {
        self.relax(&formula.0, sign).map(Formula)
    }

    fn is_higher_order(&mut self, root: &Term, sign: Sign) -> bool {
        for term in root.subterms_where(|term| !self.higher_order.contains_key(term)) {
            let signs = Sign::ALL.map(|sign| {
                let within =
                    |(position, operand)| self.higher_order[operand][sign.of_operand(term, position) as usize];
                matches!(*term.op(), Op::Bind(binder) if binder.multiplicity() != Multiplicity::One && !sign.has_witness(binder))
                    || term.operands().iter().enumerate().any(within)
            });
            self.higher_order.insert(term.clone(), signs);
        }
        self.higher_order[root][sign as usize]
    }

    fn relax(&mut self, term: &Term, sign: Sign) -> Result<Term> {
        if !self.is_higher_order(term, sign) {
            return Ok(term.clone());
        }
        if let Some(known) = self.relaxed.get(&(term.clone(), sign)) {
            return Ok(known.clone());
        }
        self.draft.solver.interrupt().check()?;
        let relaxed = descend(term.height(), || match *term.op() {
            Op::Bind(binder) => self.binder(term, binder, sign),
            _ => {
                let operands = term.operands().iter().enumerate();
                let operands = operands.map(|(position, operand)| self.relax(operand, sign.of_operand(term, position)));
                Ok(Term::new(term.op().clone(), operands.collect::<Result<Vec<_>>>()?))
            }
        })?;
        self.relaxed.insert((term.clone(), sign), relaxed.clone());
        Ok(relaxed)
    }

    fn binder(&mut self, term: &Term, binder: Binder, sign: Sign) -> Result<Term> {
        let (variable, domain) = (&term.operands()[0], Expr(term.operands()[1].clone()));
        let upper = self.draft.bounds.envelope_within(self.draft.solver.interrupt(), &domain)?.upper;
        let may_be_empty = matches!(binder.multiplicity(), Multiplicity::Lone | Multiplicity::Set);
        if upper.is_empty() && may_be_empty && !sign.has_witness(binder) {
            self.body(term, &Expr::none(upper.arity()), sign)
        } else if upper.is_empty() && !may_be_empty {
            self.expand(term, binder, sign, &upper)
        } else if sign.has_witness(binder) {
            // The binder stays, so that it declares the value and has its witness reported.
            let value = Relation::nary(variable.op().symbol(), upper.arity());
            self.draft.bounds.at_most(&value, upper)?;
            let (is_value, body) = (value.equals(Expr(variable.clone())), Formula(self.body(term, &value, sign)?));
            let body = if sign == Sign::Asserted { is_value & body } else { is_value.implies(body) };
            Ok(Term::new(Op::Bind(binder), [variable.clone(), self.relax(&domain.0, Sign::Either)?, body.0]))
        } else if sign != Sign::Either && block_length(term) > 0 {
            let flag = self.flag()?;
            self.obligations.push(Obligation::new(flag.clone(), term.clone(), self.origin.clone()));
            Ok(if sign == Sign::Asserted { flag.some() } else { flag.no() }.0)
        } else if binder.multiplicity() == Multiplicity::One {
            self.expand(term, binder, sign, &upper)
        } else {
            let holds = self.flag()?.some();
            let (asserted, denied) = (self.relax(term, Sign::Asserted)?, self.relax(term, Sign::Denied)?);
            let definition = holds.implies(Formula(asserted)) & Formula(denied).implies(&holds);
            self.draft.lemmas.push((self.origin.lifetime, definition));
            Ok(holds.0)
        }
    }

    /// One copy of a binder for each tuple of `upper`, over that tuple alone.
    fn expand(&mut self, term: &Term, binder: Binder, sign: Sign, upper: &TupleSet) -> Result<Term> {
        let (variable, mut copies) = (&term.operands()[0], Vec::new());
        for tuple in upper.iter() {
            let (tuple, domain) = (Expr::from(&tuple), Expr(self.relax(&term.operands()[1], Sign::Either)?));
            let operands = [variable.clone(), tuple.intersection(domain).0, self.body(term, &tuple, sign)?];
            copies.push(Term::new(Op::Bind(binder), operands));
        }
        Ok(match binder {
            Binder::ForAll(_) => Term::new(Op::And, copies),
            Binder::Exists(_) => Term::new(Op::Or, copies),
            Binder::Sum => Term::new(Op::Add, copies),
            Binder::Comprehension => Expr::union_of(term.arity(), copies.into_iter().map(Expr)).0,
        })
    }

    /// The relaxed body of the binder `term`, for this value of its variable.
    fn body(&mut self, term: &Term, value: &Expr, sign: Sign) -> Result<Term> {
        self.draft.solver.interrupt().check()?;
        let body = body_for(term, value)?;
        // Each term also has its entries in the two tables.
        let bytes = body.subterms().len() * 2 * TERM_BYTES;
        self.copied.grow(bytes).map_err(|refusal| refusal.by(format!("expanding {}", term.excerpt())))?;
        self.relax(&body, sign.of_operand(term, 2))
    }

    /// A relation of at most one tuple. The universe is not empty, as some domain is not.
    fn flag(&mut self) -> Result<Relation> {
        let (flag, first) = (Relation::unary("flag"), self.draft.bounds.universe().range(0..1)?);
        self.draft.bounds.at_most(&flag, first)?;
        Ok(flag)
    }
}
