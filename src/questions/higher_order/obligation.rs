//! A universal over sets that must hold whenever its flag is raised, and the verifier that checks it.
//!
//! The verifier is translated once, and takes each candidate as assumptions. It never breaks
//! symmetry, because a candidate names atoms.

use super::relax::body_for;
use crate::control::Reservation;
use crate::control::error::{Error, Result};
use crate::control::limits::MAX_ALTERNATIONS;
use crate::engine::{Draft, Lifetime, Proposition, Search, Solver, Verdict};
use crate::logic::bounds::{Bound, Bounds, Instance, Tuple, TupleSet};
use crate::logic::syntax::{Binder, Expr, Formula, Multiplicity, Op, Relation, Term};

/// What a verifier takes before it holds anything, here and in the back end.
const VERIFIER_BYTES: usize = 48 << 10;
/// What a verifier takes for each tuple that a candidate decides, beside its input.
const INPUT_BYTES: usize = 160;

#[derive(Clone)]
pub(super) struct Origin {
    pub(super) lifetime: Lifetime,
    /// The flag of the obligation in whose lemma this one stands.
    pub(super) parent: Option<Relation>,
}

pub(super) struct Obligation {
    pub(super) flag: Relation,
    /// A closed universal to assert, or a closed existential to deny.
    pub(super) quantifier: Term,
    pub(super) origin: Origin,
    verifier: Option<Verifier>,
}

struct Verifier {
    search: Search,
    /// The relations that a candidate decides, with their optional tuples.
    inputs: Vec<(Relation, Vec<(Tuple, Proposition)>)>,
    /// One for each variable of the block.
    counterexample: Vec<Relation>,
    /// The values of the inputs that last had no counterexample.
    passed: Option<Vec<TupleSet>>,
    _reservation: Reservation,
}

/// The quantifiers of one kind that nest directly from `term` on, down to the last over sets.
pub(super) fn block_length(term: &Term) -> usize {
    let kind = |term: &Term| if let Op::Bind(binder) = *term.op() { Some(binder) } else { None };
    let is_universal = matches!(kind(term), Some(Binder::ForAll(_)));
    let binders = std::iter::successors(Some(term), |term| term.operands().get(2)).map_while(kind);
    let block = binders.take_while(|binder| matches!(binder, Binder::ForAll(_)) == is_universal);
    let over_sets = block.zip(1..).filter(|&(binder, _)| binder.multiplicity() != Multiplicity::One);
    over_sets.last().map_or(0, |(_, length)| length)
}

impl Obligation {
    pub(super) fn new(flag: Relation, quantifier: Term, origin: Origin) -> Self {
        Self { flag, quantifier, origin, verifier: None }
    }

    pub(super) fn too_deep(&self) -> Error {
        let (variable, domain) = (&self.quantifier.operands()[0], self.quantifier.operands()[1].excerpt());
        let Op::Bind(binder) = *self.quantifier.op() else { unreachable!("an obligation is a quantifier") };
        Error::HigherOrder {
            declaration: format!("{variable}: {} {}", binder.multiplicity(), domain.trim_matches('`')),
            within: format!("{}, under {MAX_ALTERNATIONS} alternations of such quantifiers", self.quantifier.excerpt()),
        }
    }

    /// A lemma that `candidate` breaks, if it breaks the universal. `new_search` makes the verifier's.
    pub(super) fn refute(
        &mut self,
        candidate: &Instance,
        draft: &mut Draft,
        new_search: impl FnOnce(&Solver, &Bounds) -> Search,
    ) -> Result<Option<Formula>> {
        let solver = draft.solver.clone().symmetry_breaking(false);
        let verifier = match self.verifier.take() {
            Some(verifier) => verifier,
            None => self.new_verifier(draft.bounds, &solver, new_search)?,
        };
        let verifier = self.verifier.insert(verifier);
        verifier.search.set_limits(&solver);
        let Some(values) = verifier.counterexample(candidate, draft)? else { return Ok(None) };
        // Cut down to its domain, a value says something about candidates whose domain is smaller too.
        let case = self.case(&solver, |index, _, domain| Ok(Expr::from(&values[index]).intersection(domain)))?;
        Ok(Some(self.flag.some().implies(case)))
    }

    /// The universal for the values that `choose(index, variable, domain)` gives, each within its domain.
    fn case(&self, solver: &Solver, mut choose: impl FnMut(usize, &Term, Expr) -> Result<Expr>) -> Result<Formula> {
        let (mut rest, mut declared) = (self.quantifier.clone(), Vec::new());
        for index in 0..block_length(&self.quantifier) {
            solver.interrupt().check()?;
            let (&Op::Bind(binder), [variable, domain, _]) = (rest.op(), rest.operands()) else { break };
            let value = choose(index, variable, Expr(domain.clone()))?;
            declared.push(match binder.multiplicity() {
                Multiplicity::One => value.one(),
                Multiplicity::Lone => value.lone(),
                Multiplicity::Some => value.some(),
                Multiplicity::Set => true.into(),
            });
            rest = body_for(&rest, &value)?;
        }
        let is_denied = matches!(self.quantifier.op(), Op::Bind(Binder::Exists(_)));
        Ok(Formula::all(declared).implies(if is_denied { !Formula(rest) } else { Formula(rest) }))
    }

    fn new_verifier(
        &self,
        outer: &Bounds,
        solver: &Solver,
        new_search: impl FnOnce(&Solver, &Bounds) -> Search,
    ) -> Result<Verifier> {
        let mut bounds = Bounds::new(outer.universe());
        bounds.integers = outer.integers.clone();
        bounds.allow_untied(true);
        let read = Vec::from_iter(self.quantifier.subterms().into_iter().filter_map(Relation::of));
        bounds.relations.extend(read.iter().map(|relation| (relation.clone(), outer.relations[relation].clone())));
        let (mut counterexample, mut within) = (Vec::new(), Vec::new());
        let case = self.case(solver, |_, variable, domain| {
            let (value, upper) = (
                Relation::nary(variable.op().symbol(), domain.arity()),
                bounds.envelope_within(solver.interrupt(), &domain)?.upper,
            );
            bounds.at_most(&value, upper)?;
            within.push(value.is_in(domain));
            counterexample.push(value.clone());
            Ok(value.into())
        })?;
        let (mut reservation, optional) =
            (solver.reserve("verifying quantifiers over sets"), |bound: &Bound| bound.upper.len() - bound.lower.len());
        let inputs: usize = read.iter().map(|relation| optional(&bounds.relations[relation])).sum();
        reservation.grow(VERIFIER_BYTES.saturating_add(inputs.saturating_mul(INPUT_BYTES)))?;
        let mut search = new_search(solver, &bounds);
        search.add(Formula::all(within) & !case)?;
        let varying = read.into_iter().filter(|relation| !bounds.relations[relation].is_exact());
        let inputs = varying.map(|relation| search.optional_tuples(&relation).map(|tuples| (relation, tuples)));
        Ok(Verifier {
            inputs: inputs.collect::<Result<_>>()?,
            search,
            counterexample,
            passed: None,
            _reservation: reservation,
        })
    }
}

impl Verifier {
    fn counterexample(&mut self, candidate: &Instance, draft: &mut Draft) -> Result<Option<Vec<TupleSet>>> {
        let values = self.inputs.iter().map(|(relation, _)| candidate.tuples(relation).cloned());
        let values = values.collect::<Result<Vec<_>>>()?;
        if self.passed.as_ref() == Some(&values) {
            return Ok(None);
        }
        let assumptions = Vec::from_iter(self.inputs.iter().zip(&values).flat_map(|((_, tuples), value)| {
            tuples.iter().map(|&(ref tuple, holds)| if value.rows().contains(tuple.row()) { holds } else { !holds })
        }));
        let before = self.search.statistics();
        let verdict = self.search.decide(&assumptions);
        let after = self.search.statistics();
        let conflicts = after.conflicts.saturating_sub(before.conflicts);
        draft.cost.conflicts += conflicts;
        draft.cost.sat_calls += after.sat_calls - before.sat_calls;
        draft.cost.solving_time += after.solving_time - before.solving_time;
        if verdict? == Verdict::Unsat {
            self.passed = Some(values);
        }
        draft.solver.spend(conflicts)?;
        let values = |instance: Instance| {
            self.counterexample.iter().map(|relation| instance.tuples(relation).cloned()).collect::<Result<_>>()
        };
        self.search.instance().map(values).transpose()
    }
}
