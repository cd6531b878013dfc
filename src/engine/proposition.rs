//! The boolean level of a search, on which cores, minimal instances and optimisation are built.

use super::lowering::Constraint;
use super::preparation::Plan;
use super::record::{Definition, DefinitionId, Proposition};
use super::{Search, Verdict};
use crate::control::Pulse;
use crate::control::error::{Error, Misuse, Result};
use crate::logic::bounds::{IntoTuple, Tuple};
use crate::logic::syntax::{Expr, Formula, Relation};
use crate::translate::circuit::{Built, Lit};
use crate::translate::ground::{Grounder, Polarity};
use crate::translate::lower::Ref;
use crate::translate::technique::{Keep, Technique};

impl Search {
    /// A proposition that holds exactly when `formula` does.
    ///
    /// If `formula` quantifies over sets, the last call's instance is forgotten.
    pub fn proposition(&mut self, formula: impl Into<Formula>) -> Result<Proposition> {
        let proposition = self.state(formula.into(), Polarity::Both)?;
        self.notice(proposition);
        Ok(proposition)
    }

    /// A proposition that can hold whenever `formula` does, and only then. Its negation means nothing.
    ///
    /// It is cheaper than [`proposition`](Self::proposition), and its existentials get witnesses.
    pub fn selector(&mut self, formula: impl Into<Formula>) -> Result<Proposition> {
        self.state(formula.into(), Polarity::Positive)
    }

    /// A proposition that nothing constrains yet.
    pub fn fresh(&mut self) -> Proposition {
        self.define(Definition::Fresh(self.record.definitions.len()), false)
    }

    /// That `relation` holds the tuple with these keys.
    pub fn tuple(&mut self, relation: &Relation, keys: impl IntoTuple) -> Result<Proposition> {
        let (tuple, first) = (self.bounds().universe().tuple(keys)?, self.tuples(relation)?);
        if tuple.arity() != relation.arity() {
            let what = format!("the tuple {tuple}");
            return Err(Error::TupleArity { what, found: tuple.arity(), expected: relation.arity() });
        }
        let position = self.bounds().relations[relation].upper.rows().position(tuple.row());
        Ok(position.map_or_else(|| !self.truth(), |position| nth(first, position)))
    }

    /// Each tuple that the bounds leave `relation` free to hold or not, in order, with its proposition.
    pub fn optional_tuples(&mut self, relation: &Relation) -> Result<Vec<(Tuple, Proposition)>> {
        let (first, bound) = (self.tuples(relation)?, &self.bounds().relations[relation]);
        let optional = bound.upper.iter().enumerate().filter(|(_, tuple)| !bound.lower.rows().contains(tuple.row()));
        self.list(
            bound.upper.len() - bound.lower.len(),
            optional.map(|(position, tuple)| (tuple, nth(first, position))),
        )
    }

    /// Each tuple that `expr` may hold, in order, with the proposition that it does.
    pub fn members(&mut self, expr: impl Into<Expr>) -> Result<Vec<(Tuple, Proposition)>> {
        let some = expr.into().some();
        let (set, matrix) = self.read_operand(&some, |grounder, set| grounder.matrix(set))?;
        let (first, truth) =
            (self.define(Definition::Members(some, Box::new(matrix.rows.clone())), true), self.truth());
        self.lowering.roots.entry(first.definition).or_insert(Some(set));
        self.notice(first);
        let member = |(position, (row, lit))| {
            (Tuple::new(self.bounds().universe(), row), if lit == Lit::TRUE { truth } else { nth(first, position) })
        };
        self.list(matrix.len(), matrix.iter().enumerate().map(member))
    }

    /// Collects so many `tuples`, within the limits.
    fn list(
        &self,
        len: usize,
        tuples: impl Iterator<Item = (Tuple, Proposition)>,
    ) -> Result<Vec<(Tuple, Proposition)>> {
        let mut pulse = Pulse::new(self.solver().interrupt());
        self.solver().reserve("listing the tuples").grow(len.saturating_mul(size_of::<(Tuple, Proposition)>()))?;
        let mut list = Vec::with_capacity(len);
        for tuple in tuples {
            pulse.beat(2)?;
            list.push(tuple);
        }
        Ok(list)
    }

    /// That all of `parts` hold.
    pub fn all(&mut self, parts: &[Proposition]) -> Result<Proposition> {
        let asymmetric = self.check(parts)?;
        Ok(self.define(Definition::All(parts.into()), asymmetric))
    }

    /// Entry `k` says that more than `k` of `parts` hold, for `k` below `cutoff` and their number.
    pub fn tally(&mut self, parts: &[Proposition], cutoff: usize) -> Result<Vec<Proposition>> {
        let asymmetric = self.check(parts)?;
        let first = self.define(Definition::Tally(parts.into(), cutoff), asymmetric);
        Ok((0..cutoff.min(parts.len())).map(|k| nth(first, k)).collect())
    }

    /// Requires, at the current level, that one of `clause` holds.
    pub fn add_clause(&mut self, clause: &[Proposition]) -> Result<()> {
        let asymmetric = self.check(clause)?;
        self.admit(clause)?;
        let level = self.record.top();
        level.asymmetric |= asymmetric;
        level.clauses.push(clause.iter().copied());
        Ok(())
    }

    /// Solves under `assumptions`, and builds no instance until [`instance`](Self::instance) asks.
    pub fn decide(&mut self, assumptions: &[Proposition]) -> Result<Verdict> {
        self.check(assumptions)?;
        self.call(|search, solver| search.run(assumptions, solver))
    }

    /// The value of `proposition` in the instance that the last call found.
    pub fn holds(&mut self, proposition: Proposition) -> Result<bool> {
        self.check(&[proposition])?;
        if let Some(value) = self.live.as_mut().and_then(|live| live.known_value(proposition)) {
            return Ok(value);
        }
        self.admit(&[proposition])?;
        self.call(|Self { record, lowering, live, .. }, _| {
            let live = live.as_mut().filter(|live| live.translation.model.is_some()).ok_or(Misuse::NoInstance)?;
            live.value(record, lowering, proposition)
        })
    }

    /// Whether the last call was unsatisfiable and needed this assumption. Those that it needed are
    /// unsatisfiable without the others, though maybe not minimal.
    pub fn failed(&self, assumption: Proposition) -> bool {
        self.failed.contains(&assumption)
    }

    /// A proposition that can hold for at least one of each isomorphism class of values of the
    /// `chosen` relations, and for few others. The search must have no clauses over propositions yet.
    pub(crate) fn leading<'r>(&mut self, chosen: impl IntoIterator<Item = &'r Relation>) -> Result<Proposition> {
        self.as_formula()?;
        let partition = self.call(|search, solver| search.lowering.symmetries_within(&search.record.bounds, solver))?;
        let (bounds, is_on) = (self.bounds(), self.solver().techniques().allows(Technique::Symmetry));
        let varying = chosen.into_iter().filter(|relation| is_on && bounds.lower(relation) != bounds.upper(relation));
        // The search's own predicate may follow another order, so it stays off while this is assumed.
        Ok(self.define(Definition::Leading(varying.cloned().collect(), Box::new(partition)), true))
    }

    /// Lowers the first operand of `formula`, and lets `read` ground it.
    pub(super) fn read_operand<T>(
        &mut self,
        formula: &Formula,
        read: impl FnOnce(&mut Grounder, Ref) -> Built<T>,
    ) -> Result<(Constraint, T)> {
        self.call(|search, solver| {
            let lifetime = search.record.lifetime_of(search.record.next_definition());
            let operand = search.lowering.lower_set(formula, lifetime, solver)?;
            let (lowering, mut spare) = (&mut search.lowering, None);
            // Only a translation that has lost no instance knows all that an expression may hold.
            let live = match search.live.as_mut().filter(|live| live.reliance.levels == 1 && !live.has_lost_instances())
            {
                Some(live) => live,
                None => {
                    let partition = lowering.symmetries.partition.clone();
                    let plan = Plan::new(lowering, solver, Keep::Everything, partition, 1, &[]);
                    spare.insert(plan.whole(lowering).open(solver))
                }
            };
            live.translation.scope.adopt(&lowering.bounds);
            let value = live.translation.ground(&lowering.arena, |grounder| read(grounder, operand.root))?;
            Ok((operand, value))
        })
    }

    fn state(&mut self, formula: Formula, polarity: Polarity) -> Result<Proposition> {
        let known = self.record.definitions.len();
        let proposition = self.define(Definition::Formula(formula, polarity), false);
        self.admit(&[proposition]).inspect_err(|_| self.record.definitions.truncate(known))?;
        Ok(proposition)
    }

    /// Forgets the last instance if it cannot tell whether `proposition` holds.
    fn notice(&mut self, proposition: Proposition) {
        if self.lowering.is_relaxed(proposition.definition) {
            self.forget_answer();
        }
    }

    fn admit(&mut self, propositions: &[Proposition]) -> Result<()> {
        if propositions.iter().all(|it| self.lowering.roots.contains_key(&it.definition)) {
            return Ok(());
        }
        self.call(|search, solver| {
            search.clear_garbage(solver)?;
            search.lowering.admit(&search.record, propositions, solver)
        })
    }

    pub(super) fn tuples(&mut self, relation: &Relation) -> Result<Proposition> {
        self.bounds().position(relation)?;
        Ok(self.define(Definition::Tuples(relation.clone()), true))
    }

    fn truth(&mut self) -> Proposition {
        self.define(Definition::All(Box::default()), false)
    }

    /// The first truth value of `definition`.
    fn define(&mut self, definition: Definition, asymmetric: bool) -> Proposition {
        let definition = DefinitionId(self.record.definitions.insert_full(definition).0 as u32);
        Proposition { search: self.identity, definition, item: 0, negated: false, asymmetric }
    }

    /// Fails unless `propositions` are this search's, and says whether one depends on a tuple.
    fn check(&self, propositions: &[Proposition]) -> Result<bool> {
        if propositions.iter().any(|proposition| proposition.search != self.identity) {
            return Err(Misuse::ForeignProposition.into());
        }
        Ok(propositions.iter().any(|proposition| proposition.asymmetric))
    }
}

pub(super) fn nth(first: Proposition, item: usize) -> Proposition {
    Proposition { item: item as u32, ..first }
}
