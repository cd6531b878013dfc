//! Reads an integer expression as a constant plus weighted propositions, where it is one.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::session::Session;
use crate::control::Pulse;
use crate::control::error::Result;
use crate::control::hash::{HashMap, HashSet, IndexMap};
use crate::engine::Proposition;
use crate::logic::eval::Evaluator;
use crate::logic::syntax::{Binder, Expr, Formula, IntExpr, Op, Relation, Term, Variable};

/// `least`, plus the weight of each penalty that holds.
///
/// Invariant: no weight is negative, and no penalty is the negation of another.
#[derive(Default)]
pub(super) struct Linear {
    pub(super) least: BigInt,
    pub(super) penalties: IndexMap<Proposition, BigInt>,
}

impl Linear {
    /// Takes apart sums, differences and constant multiples of counts, of sums with constant
    /// terms, and of choices between constants. What depends on exact relations alone is constant.
    pub(super) fn of(integer: &IntExpr, search: &mut Session) -> Result<Option<Self>> {
        let (subterms, bounds) = (integer.0.subterms(), search.bounds().clone());
        let mut varying = HashSet::<&Term>::default();
        for &term in &subterms {
            let is_open = |relation: Relation| bounds.lower(&relation) != bounds.upper(&relation);
            if Relation::of(term).is_some_and(is_open) || term.operands().iter().any(|part| varying.contains(part)) {
                varying.insert(term);
            }
        }
        let mut evaluator = search.solver().evaluator(&bounds.least_instance());
        let constant = |evaluator: &Evaluator, term: &Term| evaluator.integer(&IntExpr(term.clone()));
        let pulse = &mut Pulse::new(search.solver().interrupt());
        let (mut linear, mut factors) = (Self::default(), HashMap::<&Term, BigInt>::default());
        factors.insert(&integer.0, 1.into());
        // Users come before their operands, so a shared term has its whole factor when it is reached.
        for &term in subterms.iter().rev() {
            let Some(factor) = factors.remove(term) else { continue };
            let mut pass = |operand, factor: BigInt| *factors.entry(operand).or_default() += factor;
            match (term.op(), term.operands()) {
                _ if !varying.contains(term) => linear.least += factor * constant(&evaluator, term)?,
                (Op::Add, terms) => terms.iter().for_each(|term| pass(term, factor.clone())),
                (Op::Negate, [operand]) => pass(operand, -factor),
                (Op::Subtract, [left, right]) => {
                    pass(right, -&factor);
                    pass(left, factor);
                }
                (Op::Multiply, [scale, operand]) | (Op::Multiply, [operand, scale]) if !varying.contains(scale) => {
                    pass(operand, factor * constant(&evaluator, scale)?);
                }
                (Op::IfElse, [condition, then, otherwise])
                    if !varying.contains(then) && !varying.contains(otherwise) =>
                {
                    let (then, otherwise) = (constant(&evaluator, then)?, constant(&evaluator, otherwise)?);
                    linear.add(search.proposition(Formula(condition.clone()))?, &factor * (then - &otherwise));
                    linear.least += factor * otherwise;
                }
                (Op::Count, [set]) => {
                    for (_, present) in search.weighable_members(Expr(set.clone()))? {
                        pulse.beat(4)?;
                        linear.add(present, factor.clone());
                    }
                }
                (Op::SumOfAtoms, [set]) => {
                    let members = search.weighable_members(Expr(set.clone()))?;
                    let present: HashMap<_, _> =
                        members.iter().map(|(atom, present)| (atom.row()[0], *present)).collect();
                    for (value, present) in
                        bounds.integers.iter().filter_map(|(value, atom)| Some((value, present.get(atom)?)))
                    {
                        linear.add(*present, &factor * value);
                    }
                }
                (Op::Bind(Binder::Sum), [variable, domain, body]) if !varying.contains(body) => {
                    let variable = Variable(Expr(variable.clone()));
                    for (tuple, present) in search.weighable_members(Expr(domain.clone()))? {
                        evaluator.bind(&variable, bounds.universe().tuples(tuple.arity(), [&tuple])?)?;
                        linear.add(present, &factor * constant(&evaluator, body)?);
                    }
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(linear.with_positive_weights(pulse)?))
    }

    /// Adds `weight`, of either sign, for when `proposition` holds.
    fn add(&mut self, proposition: Proposition, weight: BigInt) {
        if let Some(opposite) = self.penalties.get_mut(&!proposition) {
            *opposite -= &weight;
            self.least += weight;
        } else {
            *self.penalties.entry(proposition).or_default() += weight;
        }
    }

    fn with_positive_weights(self, pulse: &mut Pulse) -> Result<Self> {
        let mut positive = Self { least: self.least, penalties: IndexMap::default() };
        for (proposition, weight) in self.penalties.into_iter().filter(|(_, weight)| !weight.is_zero()) {
            pulse.beat(4)?;
            if weight.is_negative() {
                positive.least += &weight;
                positive.penalties.insert(!proposition, -weight);
            } else {
                positive.penalties.insert(proposition, weight);
            }
        }
        Ok(positive)
    }
}
