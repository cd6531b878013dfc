//! Each public question, asked so that a stop or a refusal comes back as an error.

use relfind::action::{self, Action, Triple};
use relfind::dimacs::Symmetry;
use relfind::signature::{self, Model};
use relfind::trace::{Invariance, Trace, TraceBounds, TransitionSystem};
use relfind::{
    CoreOptions, Decomposition, Diagnosis, Explorer, Expr, Instance, Objective, Proposition, Result, Search, Solver,
};

use crate::Case;

pub type Ask = fn(&Solver, &Case) -> Result<()>;

pub const QUESTIONS: &[(&str, Ask)] = &[
    ("Solver::solve", |solver, case| done(solver.solve(&case.formula, &case.bounds)?.decided())),
    ("Solver::check", |solver, case| done(solver.check(false, &case.formula, &case.bounds)?.decided())),
    ("Solver::solve_with_statistics", |solver, case| {
        done(solver.solve_with_statistics(&case.formula, &case.bounds)?.0.decided())
    }),
    ("Solver::instances", |solver, case| first(solver.instances(&case.formula, &case.bounds))),
    ("Solver::instances_of", |solver, case| first(solver.instances_of([&case.free], &case.formula, &case.bounds))),
    ("Solver::count", |solver, case| done(solver.count(&case.formula, &case.bounds))),
    ("Solver::classes", |solver, case| first(solver.classes(&case.formula, &case.bounds))),
    ("Solver::classes_of", |solver, case| first(solver.classes_of([&case.free], &case.formula, &case.bounds))),
    ("Solver::count_classes", |solver, case| done(solver.count_classes(&case.formula, &case.bounds))),
    ("Solver::count_classes_of", |solver, case| {
        done(solver.count_classes_of([&case.free], &case.formula, &case.bounds))
    }),
    ("Solver::split", |solver, case| first(solver.split(&decomposition(case)?))),
    ("Solver::solve_decomposed", |solver, case| done(solver.solve_decomposed(&decomposition(case)?)?.decided())),
    ("Solver::diagnose", |solver, case| diagnosed(solver.diagnose(&case.formula, &case.bounds, CoreOptions::new()))),
    ("Solver::dimacs", |solver, case| done(solver.dimacs(&case.formula, &case.bounds, Symmetry::Broken))),
    ("Solver::evaluator", |solver, case| done(solver.evaluator(&fullest(case)?).holds(&case.formula))),
    ("Solver::envelope", |solver, case| {
        // Its conditions are not evaluated, so this is costly in another way.
        let spread = |tuples: Expr, _| (tuples * Expr::univ()).project([4, 0, 1, 2]);
        done(solver.envelope(&(0..100).fold(&case.free * &case.free, spread), &case.bounds))
    }),
    ("Search::solve", |solver, case| done(search(solver, case)?.solve()?.decided())),
    ("Search::solve_assuming", |solver, case| {
        done(solver.search(&case.bounds).solve_assuming(&case.formula)?.decided())
    }),
    ("Search::decide", |solver, case| done(search(solver, case)?.decide(&[]))),
    ("Search::instances", |solver, case| first(search(solver, case)?.instances())),
    ("Search::diagnose", |solver, case| diagnosed(search(solver, case)?.diagnose(true, CoreOptions::new()))),
    ("Search::proposition", |solver, case| assuming(solver, case, |search| search.proposition(&case.formula))),
    ("Search::selector", |solver, case| assuming(solver, case, |search| search.selector(&case.formula))),
    ("Search::members", |solver, case| {
        done(solver.search(&case.bounds).members(case.formula.then_expr(Expr::univ(), Expr::none(1))))
    }),
    ("Search::explore", |solver, case| done(search(solver, case)?.explore().maximal()?.proved())),
    ("Explorer::minimal", |solver, case| done(explore(solver, case).minimal()?.proved())),
    ("Explorer::maximal", |solver, case| done(explore(solver, case).maximal()?.proved())),
    ("Explorer::all_minimal", |solver, case| first(explore(solver, case).all_minimal())),
    ("Explorer::all_maximal", |solver, case| first(explore(solver, case).all_maximal())),
    ("Explorer::minimal_classes", |solver, case| first(explore(solver, case).minimal_classes())),
    ("Explorer::maximal_classes", |solver, case| first(explore(solver, case).maximal_classes())),
    ("Explorer::augment", |solver, case| {
        first(explore(solver, case).augment(&case.bounds.least_instance(), &case.free, [0_usize, 1]))
    }),
    ("Explorer::optimal", |solver, case| {
        done(explore(solver, case).optimal([Objective::greatest(case.free.count())])?.proved())
    }),
    ("Explorer::possible_tuples", |solver, case| {
        done(explore(solver, case).possible_tuples(&case.bounds.least_instance())?.proved())
    }),
    ("Explorer::tight_bounds", |solver, case| done(explore(solver, case).tight_bounds()?.proved())),
    ("Explorer::which_can_hold", |solver, case| {
        explore(solver, case).which_can_hold([case.free.some()])?.into_iter().try_for_each(|it| done(it.decided()))
    }),
    ("Explorer::why", |solver, case| first(explore(solver, case).why(&fullest(case)?, &case.free, [0_usize, 1]))),
    ("Solver::solve_trace", |solver, case| done(solver.solve_trace(&case.formula, &over_time(case)?)?.decided())),
    ("Solver::check_trace", |solver, case| {
        done(solver.check_trace(false, case.formula.always(), &over_time(case)?)?.decided())
    }),
    ("Solver::solve_trace_with_statistics", |solver, case| {
        done(solver.solve_trace_with_statistics(&case.formula, &over_time(case)?)?.0.decided())
    }),
    ("Solver::trace_core", |solver, case| {
        done(solver.trace_core(&case.formula, &over_time(case)?, CoreOptions::new()))
    }),
    ("Solver::prove_invariant", |solver, case| {
        let system = TransitionSystem::new(&case.bounds, [&case.free], &case.formula, true)?;
        match solver.prove_invariant(case.free.no(), &system, 3)? {
            Invariance::Stopped(reason) => Err(reason.into()),
            _ => Ok(()),
        }
    }),
    ("Traces::next_trace", |solver, case| done(solver.traces(&case.formula, &over_time(case)?)?.next_trace())),
    ("Traces::next_configuration", |solver, case| {
        done(solver.traces(&case.formula, &over_time(case)?)?.next_configuration())
    }),
    ("Traces::next_path", |solver, case| {
        done(solver.traces(&case.formula, &over_time(case)?)?.next_path(&idle(case)?))
    }),
    ("Traces::fork", |solver, case| done(solver.traces(&case.formula, &over_time(case)?)?.fork(&idle(case)?, 1))),
    ("Triple::check_with", |solver, case| {
        let step = Action::new("step").requires(&case.formula).assign(&case.free, &case.free);
        checked(Triple::new(true, step, false).check_with(solver, &case.bounds, 1))
    }),
    ("Model::run", |solver, case| {
        let (model, scope, goal) = model(solver, case);
        done(modelled(model.run(goal, scope))?.decided())
    }),
    ("Model::check", |solver, case| {
        let (model, scope, goal) = model(solver, case);
        done(modelled(model.check(!goal, scope))?.decided())
    }),
    ("Model::run_growing", |solver, case| {
        let (model, scope, goal) = model(solver, case);
        done(modelled(model.run_growing(goal, [scope]))?.outcome.decided())
    }),
    ("Model::check_growing", |solver, case| {
        let (model, scope, goal) = model(solver, case);
        done(modelled(model.check_growing(!goal, [scope]))?.outcome.decided())
    }),
];

pub fn done<T>(result: Result<T>) -> Result<()> {
    result.map(drop)
}

fn first<T>(items: Result<impl Iterator<Item = Result<T>>>) -> Result<()> {
    done(items?.next().transpose())
}

fn diagnosed(diagnosis: Result<Diagnosis>) -> Result<()> {
    match diagnosis? {
        Diagnosis::Stopped(reason) => Err(reason.into()),
        Diagnosis::Sat(_) | Diagnosis::Unsat(_) => Ok(()),
    }
}

pub fn checked(verdict: Result<action::Verdict, action::Error>) -> Result<()> {
    match verdict? {
        action::Verdict::Stopped(reason) => Err(reason.into()),
        _ => Ok(()),
    }
}

pub fn modelled<T>(result: Result<T, signature::Error>) -> Result<T> {
    Ok(result?)
}

fn search(solver: &Solver, case: &Case) -> Result<Search> {
    let mut search = solver.search(&case.bounds);
    search.add(&case.formula).map(|()| search)
}

fn assuming(solver: &Solver, case: &Case, state: impl Fn(&mut Search) -> Result<Proposition>) -> Result<()> {
    let mut search = solver.search(&case.bounds);
    let stated = state(&mut search)?;
    done(search.decide(&[stated]))
}

fn explore(solver: &Solver, case: &Case) -> Explorer<'static> {
    solver.explore(&case.formula, &case.bounds)
}

fn decomposition(case: &Case) -> Result<Decomposition> {
    Decomposition::new([&case.free], &case.formula, &case.bounds)
}

fn over_time(case: &Case) -> Result<TraceBounds> {
    TraceBounds::new(&case.bounds, [&case.free], 1..=2)
}

pub fn fullest(case: &Case) -> Result<Instance> {
    let mut instance = case.bounds.least_instance();
    instance.set(&case.free, case.bounds.upper(&case.free).unwrap())?;
    Ok(instance)
}

fn idle(case: &Case) -> Result<Trace> {
    Trace::new([case.bounds.least_instance()], 0)
}

/// A set of as many atoms, the scope for that, and the formula over a field of the set.
fn model(solver: &Solver, case: &Case) -> (Model, signature::Scope, relfind::Formula) {
    let mut model = Model::new();
    model.set_solver(solver);
    let node = model.set("Node");
    let field = model.field("free", &node, signature::set(&node));
    let goal = case.formula.substitute(&relfind::Substitution::new().relation(&case.free, field));
    (model, signature::Scope::of(0).exactly(&node, case.bounds.universe().size()), goal)
}
