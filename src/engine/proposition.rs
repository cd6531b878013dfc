//! The boolean level of a search, on which cores, minimal instances and optimisation are built.

use super::refinement::Lifetime;
use super::{Search, Verdict};
use crate::control::error::{Error, Misuse, Result};
use crate::logic::bounds::{IntoTuple, Tuple};
use crate::logic::syntax::{Expr, Formula, Relation};
use crate::translate::circuit::{Built, Circuit, Lit};
use crate::translate::ground::Polarity;
use crate::translate::lower::{Ref, RelationId};

/// A truth value within one [`Search`], already translated: a formula, a tuple or a free choice.
///
/// `!` negates it. It outlives the level in which it was made.
#[derive(Clone, Copy, Debug)]
pub struct Proposition {
    search: u64,
    pub(super) lit: Lit,
    /// Whether it depends on a tuple, so that symmetry cannot be broken while it is in play.
    pub(super) asymmetric: bool,
    /// The formula whose witnesses to report when this is assumed.
    pub(super) formula: Option<Ref>,
    /// The search's additions that may have simplified it. An instance from before them may break them.
    additions: usize,
}

/// Equal propositions have the same value in every instance. Unequal ones may too.
impl PartialEq for Proposition {
    fn eq(&self, other: &Self) -> bool {
        (self.search, self.lit) == (other.search, other.lit)
    }
}

impl Eq for Proposition {}

impl std::hash::Hash for Proposition {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.lit.hash(state);
    }
}

impl std::ops::Not for Proposition {
    type Output = Self;
    fn not(self) -> Self {
        Self { lit: !self.lit, formula: None, ..self }
    }
}

impl Search {
    /// A proposition that holds exactly when `formula` does.
    ///
    /// If `formula` quantifies over sets, the last call's instance is forgotten.
    pub fn proposition(&mut self, formula: impl Into<Formula>) -> Result<Proposition> {
        self.call(|search| {
            let constraint = search.lower(formula.into(), Polarity::Both, Lifetime::FOREVER)?;
            search.ground(constraint.root, Polarity::Both)
        })
    }

    /// A proposition that can hold whenever `formula` does, and only then. Its negation means nothing.
    ///
    /// It is cheaper than [`proposition`](Self::proposition), and its existentials get witnesses.
    pub fn selector(&mut self, formula: impl Into<Formula>) -> Result<Proposition> {
        self.call(|search| search.select(formula.into(), Lifetime::FOREVER))
    }

    /// A proposition that nothing constrains yet.
    pub fn fresh(&mut self) -> Proposition {
        let input = self.translation.circuit.input();
        self.wrap_input(input, false)
    }

    /// That `relation` holds the tuple with these keys.
    pub fn tuple(&mut self, relation: &Relation, keys: impl IntoTuple) -> Result<Proposition> {
        let (tuple, cells) = (self.bounds.universe().tuple(keys)?, self.cells(relation)?);
        if tuple.arity() != cells.arity() {
            return Err(Error::TupleArity {
                what: format!("the tuple {tuple}"),
                found: tuple.arity(),
                expected: cells.arity(),
            });
        }
        Ok(self.wrap_input(cells.get(tuple.row()), true))
    }

    /// Each tuple that the bounds leave `relation` free to hold or not, in order, with its proposition.
    pub fn optional_tuples(&mut self, relation: &Relation) -> Result<Vec<(Tuple, Proposition)>> {
        let cells = self.cells(relation)?;
        let optional = cells.iter().filter(|&(_, lit)| lit != Lit::TRUE);
        Ok(optional.map(|(row, lit)| (Tuple::new(self.bounds.universe(), row), self.wrap_input(lit, true))).collect())
    }

    /// Each tuple that `expr` may hold, in order, with the proposition that it does.
    pub fn members(&mut self, expr: impl Into<Expr>) -> Result<Vec<(Tuple, Proposition)>> {
        let some = expr.into().some();
        let matrix = self.call(|search| {
            let some = search.lower(some, Polarity::Both, Lifetime::FOREVER)?.formula;
            let expr = search.arena.lower(
                &some.0.operands()[0],
                &search.bounds,
                &mut search.translation.circuit.meter.pulse,
            )?;
            search.translate_pending()?;
            search.translation.ground(&search.arena, &search.bounds, |grounder| grounder.matrix(expr))
        })?;
        Ok(matrix.iter().map(|(row, lit)| (Tuple::new(self.bounds.universe(), row), self.wrap(lit, true))).collect())
    }

    /// That all of `parts` hold.
    pub fn all(&mut self, parts: &[Proposition]) -> Result<Proposition> {
        Ok(self.build(parts, |circuit, lits| Ok([circuit.and(lits)]))?[0])
    }

    /// Entry `k` says that more than `k` of `parts` hold, for `k` below `cutoff` and their number.
    pub fn tally(&mut self, parts: &[Proposition], cutoff: usize) -> Result<Vec<Proposition>> {
        self.build(parts, |circuit, lits| circuit.unary_count(&lits, cutoff))
    }

    /// Requires, at the current level, that one of `clause` holds.
    pub fn add_clause(&mut self, clause: &[Proposition]) -> Result<()> {
        let lits = self.lits(clause)?;
        let level = self.extend_top();
        level.asymmetric |= clause.iter().any(|proposition| proposition.asymmetric);
        level.has_clauses = true;
        let selector = level.selector;
        self.translation.circuit.assert(lits.into_iter().chain([!selector]));
        Ok(())
    }

    /// Solves under `assumptions`, and builds no instance until [`instance`](Self::instance) asks.
    pub fn decide(&mut self, assumptions: &[Proposition]) -> Result<Verdict> {
        self.lits(assumptions)?;
        self.call(|search| search.run(assumptions))
    }

    /// The value of `proposition` in the instance that the last call found.
    ///
    /// It is an error if, since that call, the base level was added to and then `proposition` translated.
    pub fn holds(&mut self, proposition: Proposition) -> Result<bool> {
        self.expect_own(proposition)?;
        let model = self.translation.model.as_mut().ok_or(Misuse::NoInstance)?;
        if proposition.additions > self.additions_solved {
            return Err(Misuse::StaleInstance.into());
        }
        Ok(model.holds(&self.translation.circuit, proposition.lit))
    }

    /// Whether the last call was unsatisfiable and needed this assumption. Those that it needed are
    /// unsatisfiable without the others, though maybe not minimal.
    pub fn failed(&self, assumption: Proposition) -> bool {
        assumption.search == self.identity && self.failed.contains(&assumption.lit)
    }

    pub(super) fn select(&mut self, formula: Formula, lifetime: Lifetime) -> Result<Proposition> {
        let root = self.lower(formula, Polarity::Positive, lifetime)?.root;
        self.ground(root, Polarity::Positive)
    }

    fn ground(&mut self, root: Ref, polarity: Polarity) -> Result<Proposition> {
        self.translate_pending()?;
        let lit = self.translation.ground(&self.arena, &self.bounds, |grounder| grounder.literal(root, polarity))?;
        Ok(Proposition { formula: Some(root), ..self.wrap(lit, false) })
    }

    fn cells(&mut self, relation: &Relation) -> Result<std::sync::Arc<crate::translate::ground::Matrix>> {
        let id = RelationId(self.bounds.position(relation)?);
        self.call(|search| search.translation.ground(&search.arena, &search.bounds, |grounder| grounder.cells(id)))
    }

    fn build<G: IntoIterator<Item = Lit>>(
        &mut self,
        parts: &[Proposition],
        gates: impl FnOnce(&mut Circuit, Vec<Lit>) -> Built<G>,
    ) -> Result<Vec<Proposition>> {
        let (lits, asymmetric) = (self.lits(parts)?, parts.iter().any(|part| part.asymmetric));
        let gates = self.call(|search| {
            search.translation.ground(&search.arena, &search.bounds, |grounder| gates(grounder.circuit, lits))
        })?;
        Ok(gates.into_iter().map(|lit| self.wrap(lit, asymmetric)).collect())
    }

    fn wrap(&self, lit: Lit, asymmetric: bool) -> Proposition {
        Proposition { search: self.identity, lit, asymmetric, formula: None, additions: self.additions }
    }

    fn wrap_input(&self, lit: Lit, asymmetric: bool) -> Proposition {
        Proposition { additions: 0, ..self.wrap(lit, asymmetric) }
    }

    fn lits(&self, propositions: &[Proposition]) -> Result<Vec<Lit>> {
        propositions.iter().map(|&proposition| self.expect_own(proposition).map(|()| proposition.lit)).collect()
    }

    fn expect_own(&self, proposition: Proposition) -> Result<()> {
        if proposition.search == self.identity { Ok(()) } else { Err(Misuse::ForeignProposition.into()) }
    }
}
