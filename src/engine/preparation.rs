//! Prepares a translation for a call: narrows the bounds as far as what the call must keep allows,
//! and notes what that relied on.

use super::Solver;
use super::agenda::conjuncts;
use super::live::Live;
use super::lowering::Lowering;
use super::record::Proposition;
use super::translation::Translation;
use crate::control::hash::HashSet;
use crate::translate::lower::{Consequence, Ref};
use crate::translate::scope::{Premises, Scope};
use crate::translate::small_scopes::{is_far_smaller, small_scope};
use crate::translate::symmetry::{Partition, lay_out_orders};
use crate::translate::technique::{Keep, Switchboard, Technique};

/// The techniques that narrow a scope by its facts, in the order tried.
const NARROWINGS: &[fn(&mut Premises)] = &[lay_out_orders];

/// A smaller scope whose translation takes more memory than this is given up.
const TRIAL_BYTES: usize = 256 << 20;

/// What a translation takes for granted. An instance of it is one of the search whatever happens,
/// but its "unsatisfiable" counts only while all this holds.
#[derive(Clone, Default)]
pub(super) struct Reliance {
    /// The first so many levels, which it asserts outright.
    pub(super) levels: usize,
    /// That the symmetries have been refined just so many times.
    pub(super) refinements: usize,
    /// Assumptions whose facts narrowed it.
    pub(super) assumptions: HashSet<Proposition>,
    /// That the caller's formulas have just so many nodes, as any other could join two sorts or read an unused cell.
    pub(super) nodes: Option<usize>,
    /// Its place among the smaller scopes, which prove nothing, if it is one.
    pub(super) trial: Option<usize>,
}

/// What one call lets the techniques know and lose.
pub(super) struct Plan {
    keep: Keep,
    pub(super) switchboard: Switchboard,
    reliance: Reliance,
    pub(super) given: Scope,
    /// The formulas that every instance satisfies.
    pub(super) facts: Vec<Ref>,
    /// For each fact, the assumption that it comes from, if no level has it.
    sources: Vec<Option<Proposition>>,
    /// What else the facts imply, which is of use only for narrowing.
    consequences: Vec<Consequence>,
    /// What may be added to the formulas that there are.
    restriction: Option<Consequence>,
}

/// A scope that is ready to be translated.
#[derive(Clone)]
pub(super) struct Prepared {
    pub(super) keep: Keep,
    pub(super) scope: Scope,
    switchboard: Switchboard,
    reliance: Reliance,
}

impl Plan {
    /// For a call that takes the first `levels` for good. `partition` holds its symmetries.
    pub(super) fn new(
        lowering: &mut Lowering,
        solver: &Solver,
        keep: Keep,
        partition: Partition,
        levels: usize,
        assumptions: &[Proposition],
    ) -> Self {
        let asserted = lowering.levels[..levels].iter().flatten().map(|constraint| (constraint, None));
        let assumed = assumptions.iter().filter_map(|&source| Some((lowering.claim(source)?, Some(source))));
        let known = Vec::from_iter(asserted.chain(assumed).filter(|(it, _)| it.is_stated && keep != Keep::Everything));
        let found = conjuncts(&lowering.arena, known.iter().map(|&(constraint, _)| constraint));
        let (facts, sources): (Vec<_>, _) = found.into_iter().map(|fact| (fact.formula, known[fact.owner].1)).unzip();
        let mut switchboard = solver.techniques().keeping(keep);
        let is_symmetric = partition.symmetric_classes().next().is_some();
        Self {
            consequences: if is_symmetric {
                lowering.arena.implied_acyclicity(&facts, &mut switchboard)
            } else {
                Vec::new()
            },
            restriction: lowering.arena.unused_cells(&facts, &lowering.bounds, &mut switchboard),
            keep,
            switchboard,
            reliance: Reliance { levels, refinements: lowering.symmetries.refinements, ..Reliance::default() },
            given: Scope::new(lowering.bounds.clone(), partition),
            facts,
            sources,
        }
    }

    /// The real scope.
    pub(super) fn whole(&self, lowering: &Lowering) -> Prepared {
        self.narrow(lowering, self.given.clone())
    }

    /// The smaller scope of this rank, if it is worth trying before `whole`.
    pub(super) fn trial(&self, lowering: &Lowering, rank: usize, whole: &Prepared) -> Option<Prepared> {
        if !self.switchboard.allows(Technique::SmallScopes) {
            return None;
        }
        let mut trial = self.narrow(lowering, small_scope(&self.given, &lowering.arena, rank)?);
        trial.reliance.trial = Some(rank);
        let pays = is_far_smaller(&trial.scope, &whole.scope, &lowering.arena);
        (pays && trial.switchboard.fire(Technique::SmallScopes)).then_some(trial)
    }

    /// A scope to try, into which `technique` turns the real one by `guess`.
    pub(super) fn guess(&self, technique: Technique, guess: impl FnOnce(&mut Scope)) -> Prepared {
        let mut trial = self.relying_on_all();
        trial.reliance.trial = Some(0);
        trial.switchboard.used.insert(technique);
        guess(&mut trial.scope);
        trial
    }

    /// The real scope as given, for a verdict that was reached from all the facts.
    pub(super) fn relying_on_all(&self) -> Prepared {
        let reliance =
            Reliance { assumptions: self.sources.iter().flatten().copied().collect(), ..self.reliance.clone() };
        Prepared { keep: self.keep, scope: self.given.clone(), switchboard: self.switchboard, reliance }
    }

    fn narrow(&self, lowering: &Lowering, scope: Scope) -> Prepared {
        let implied = self.consequences.iter().map(|it| it.formula);
        let (arena, facts) = (&lowering.arena, &Vec::from_iter(self.facts.iter().copied().chain(implied)));
        let mut premises = Premises { arena, facts, scope, switchboard: self.switchboard, relied_on: Vec::new() };
        NARROWINGS.iter().for_each(|narrow| narrow(&mut premises));
        let Premises { mut scope, switchboard, relied_on, .. } = premises;
        let mut relied_on = HashSet::from_iter(relied_on);
        scope.restriction = self.restriction.as_ref().map(|it| it.formula);
        relied_on.extend(self.restriction.iter().flat_map(|it| &it.premises));
        for Consequence { formula, premises } in &self.consequences {
            relied_on.extend(if relied_on.contains(formula) { &premises[..] } else { &[] });
        }
        let sources = self.facts.iter().zip(&self.sources).filter(|(fact, _)| relied_on.contains(fact));
        let assumptions = sources.filter_map(|(_, &source)| source).collect();
        let has_read_all = switchboard.used.contains(Technique::Sorts) || scope.restriction.is_some();
        let nodes = has_read_all.then_some(lowering.symmetries.nodes);
        Prepared {
            keep: self.keep,
            scope,
            switchboard,
            reliance: Reliance { assumptions, nodes, ..self.reliance.clone() },
        }
    }
}

impl Prepared {
    pub(super) fn is_narrowed(&self) -> bool {
        self.switchboard.has_lost_instances()
    }

    /// A translation of nothing yet.
    pub(super) fn open(self, solver: &Solver) -> Live {
        let solver = if self.reliance.trial.is_some() { &solver.allowing(TRIAL_BYTES) } else { solver };
        Live::new(Translation::new(solver, self.scope, self.switchboard), self.reliance)
    }
}
