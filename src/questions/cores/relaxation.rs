//! Finds the bounds that a conflict needs, by lifting them and putting each back as a constraint.
//!
//! A bound is named until a refutation has done without it, so giving up at any point is safe.

use super::suspects::Suspects;
use super::{Blame, Core, CoreOptions, Diagnosis, examine, scopes};
use crate::control::error::{Error, Result, Stop};
use crate::control::hash::HashSet;
use crate::engine::{Outcome, Solver};
use crate::logic::atom::Atom;
use crate::logic::bounds::{Bounds, TupleSet, Universe};
use crate::logic::syntax::{Formula, Relation};

/// A bound stays, and is named, if lifting it would leave more tuples than this to choose.
const MAX_RELAXED_TUPLES: usize = 1 << 16;
/// Lifted bounds can make a small problem huge, which the caller's own budget did not foresee.
const MAX_RELAXED_BYTES: usize = 1 << 29;
/// Only an instance in the larger universe tells anything, so a refutation there is not waited for.
const LARGER_UNIVERSE_CONFLICTS: u64 = 10_000;

/// Names the bounds of `core`, a core of `formula` within `bounds`, or swaps it for one that needs none.
pub(super) fn blame_bounds(
    solver: &Solver,
    formula: &Formula,
    bounds: &Bounds,
    options: CoreOptions,
    core: &mut Core,
) -> Result<()> {
    let (solver, bounds) = (solver.allowing(MAX_RELAXED_BYTES), &bounds.lenient());
    let origin = scopes::origin_of(bounds);
    core.bounds = Some(match origin {
        Some(origin) => scopes::suspects(origin, bounds),
        None => restrictions(&core.constraints, bounds).into_iter().map(|bound| bound.blame).collect(),
    });
    if core.stop.is_some() {
        return Ok(());
    }
    let refined = match origin {
        Some(origin) => {
            scopes::culprits(&solver, origin, bounds, &core.constraints).map(|found| core.bounds = Some(found))
        }
        None => refine(&solver, formula, bounds, options, core),
    };
    match refined {
        Ok(()) => return Ok(()),
        Err(Error::Stopped(stop)) => core.stop = Some(stop),
        Err(Error::TooLarge { .. }) => {}
        Err(error) => return Err(error),
    }
    core.minimal = false;
    Ok(())
}

fn refine(solver: &Solver, formula: &Formula, bounds: &Bounds, options: CoreOptions, core: &mut Core) -> Result<()> {
    match contradiction(solver, formula, bounds, options) {
        Ok(Some(found)) => *core = found,
        // The core alone may still be small enough.
        Ok(None) | Err(Error::TooLarge { .. }) => keep_needed_bounds(solver, bounds, core)?,
        Err(error) => return Err(error),
    }
    if core.bounds() == Some(&[]) && fits_larger_universe(solver, &core.constraints, bounds)? {
        core.bounds = Some(vec![Blame::Universe]);
    }
    Ok(())
}

/// A core that needs no bound, among the constraints whose bounds can all be lifted.
fn contradiction(solver: &Solver, formula: &Formula, bounds: &Bounds, options: CoreOptions) -> Result<Option<Core>> {
    let mut constraints = formula.constraints();
    let fixed: HashSet<Relation> =
        restrictions(&constraints, bounds).into_iter().filter(|bound| !bound.liftable).map(|it| it.relation).collect();
    if !fixed.is_empty() {
        let whole = Formula::all(&constraints);
        let mut tainted = HashSet::default();
        for term in whole.0.subterms() {
            if Relation::of(term).is_some_and(|relation| fixed.contains(&relation))
                || term.operands().iter().any(|operand| tainted.contains(operand))
            {
                tainted.insert(term);
            }
        }
        constraints.retain(|constraint| !tainted.contains(&constraint.0));
    }
    let lifted = lift(bounds, &restrictions(&constraints, bounds))?;
    let diagnosis = examine(&mut solver.search(&lifted), &Formula::all(constraints), options)?;
    Ok(if let Diagnosis::Unsat(core) = diagnosis { Some(Core { bounds: Some(Vec::new()), ..core }) } else { None })
}

/// A constraint that was needed under all bounds is needed under fewer, so only bounds are tried.
fn keep_needed_bounds(solver: &Solver, bounds: &Bounds, core: &mut Core) -> Result<()> {
    let all = restrictions(&core.constraints, bounds);
    let (mut lifted, mut guarded) = (lift(bounds, &all)?, Vec::new());
    for (index, bound) in all.iter().enumerate().filter(|(_, bound)| bound.liftable) {
        // A constant relation, unlike a list of atoms, keeps the symmetry of the bound.
        let constant = Relation::nary(bound.blame.to_string(), bound.tuples.arity());
        lifted.exactly(&constant, &bound.tuples)?;
        let is_lower = matches!(bound.blame, Blame::Lower(_));
        guarded.push((index, if is_lower { constant.is_in(&bound.relation) } else { bound.relation.is_in(&constant) }));
    }
    let mut search = solver.search(&lifted);
    search.add(Formula::all(&core.constraints))?;
    let mut suspects = Suspects::new(&mut search, guarded)?;
    if !suspects.conflict()? {
        return Err(Error::Unsound("it satisfies a core".into()));
    }
    core.stop = suspects.minimise()?;
    core.minimal &= core.stop.is_none() && all.iter().all(|bound| bound.liftable);
    let needed = suspects.remaining();
    let named = all.into_iter().enumerate().filter(|(index, bound)| !bound.liftable || needed.contains(index));
    core.bounds = Some(named.map(|(_, bound)| bound.blame).collect());
    Ok(())
}

/// Whether an instance turns up, with no bounds, among twice as many atoms.
fn fits_larger_universe(solver: &Solver, constraints: &[Formula], bounds: &Bounds) -> Result<bool> {
    #[derive(Debug, PartialEq, Eq, Hash)]
    struct Spare(usize);

    let (size, relations) = (bounds.universe().size(), mentioned(constraints, bounds));
    let spares = size.max(1);
    if !relations.iter().all(|relation| is_small(size + spares, relation.arity())) {
        return Ok(false);
    }
    let spare_atoms = (0..spares).map(|index| Atom::new(Spare(index)));
    let universe = Universe::new(bounds.universe().atoms().cloned().chain(spare_atoms))?;
    let mut larger = Bounds::new(&universe);
    // The old atoms keep their positions.
    larger.integers = bounds.integers.clone();
    for relation in &relations {
        larger.at_most(relation, universe.all(relation.arity())?)?;
    }
    has_instance_soon(solver, Formula::all(constraints), &larger)
}

/// Whether a short search finds an instance.
pub(super) fn has_instance_soon(solver: &Solver, formula: Formula, bounds: &Bounds) -> Result<bool> {
    let mut solver = solver.clone();
    if solver.new_backend()?.conflicts().is_some() {
        solver.conflict_budget = Some(solver.conflict_budget.unwrap_or(u64::MAX).min(LARGER_UNIVERSE_CONFLICTS));
    }
    match solver.solve(formula, bounds) {
        Ok(Outcome::Sat(_)) => Ok(true),
        Ok(Outcome::Unsat | Outcome::Stopped(Stop::Conflicts)) => Ok(false),
        // At another scope, a generated name of an atom may be gone.
        Err(Error::TooLarge { .. } | Error::UnknownAtom { .. } | Error::AmbiguousAtom { .. }) => Ok(false),
        Ok(Outcome::Stopped(stop)) => Err(stop.into()),
        Err(error) => Err(error),
    }
}

/// A bound that rules something out.
struct Restriction {
    blame: Blame,
    relation: Relation,
    tuples: TupleSet,
    /// Whether doing without it leaves few enough tuples to choose.
    liftable: bool,
}

/// The bounds of the relations that `constraints` mention, but for empty lower and full upper ones.
fn restrictions(constraints: &[Formula], bounds: &Bounds) -> Vec<Restriction> {
    let (atoms, mut found) = (bounds.universe().size(), Vec::new());
    for relation in mentioned(constraints, bounds) {
        let (bound, arity) = (&bounds.relations[&relation], relation.arity());
        let mut note = |blame: fn(Relation) -> Blame, tuples: &TupleSet, liftable| {
            let (blame, relation) = (blame(relation.clone()), relation.clone());
            found.push(Restriction { blame, relation, tuples: tuples.clone(), liftable });
        };
        if !bound.lower.is_empty() {
            note(Blame::Lower, &bound.lower, bound.lower.len() <= MAX_RELAXED_TUPLES);
        }
        if bound.upper.len() < all_tuples(atoms, arity) {
            note(Blame::Upper, &bound.upper, is_small(atoms, arity));
        }
    }
    found
}

/// `bounds` without those of `restrictions` that are liftable.
fn lift(bounds: &Bounds, restrictions: &[Restriction]) -> Result<Bounds> {
    let (mut lifted, universe) = (bounds.clone(), bounds.universe());
    for Restriction { blame, relation, .. } in restrictions.iter().filter(|bound| bound.liftable) {
        let bound = &mut lifted.relations[relation];
        match blame {
            Blame::Lower(_) => bound.lower = universe.none(relation.arity())?,
            _ => bound.upper = universe.all(relation.arity())?,
        }
    }
    Ok(lifted)
}

/// The relations in `constraints`, in the order of the bounds.
fn mentioned(constraints: &[Formula], bounds: &Bounds) -> Vec<Relation> {
    let found: HashSet<Relation> =
        Formula::all(constraints).0.subterms().into_iter().filter_map(Relation::of).collect();
    bounds.relations().filter(|relation| found.contains(*relation)).cloned().collect()
}

fn all_tuples(atoms: usize, arity: usize) -> usize {
    atoms.saturating_pow(arity as u32)
}

fn is_small(atoms: usize, arity: usize) -> bool {
    all_tuples(atoms, arity) <= MAX_RELAXED_TUPLES
}
