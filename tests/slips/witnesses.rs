//! An existential that an instance depends on has a witness, in every question and under any techniques.

use relfind::action::{Action, Triple};
use relfind::trace::TraceBounds;
use relfind::*;

use crate::common::{Random, for_seeds};
use crate::free;

/// An existential, and what a witness of it must satisfy.
struct Sought {
    variable: Variable,
    formula: Formula,
    requirement: Formula,
}

/// One of the forms that techniques rewrite. It may read `outer`.
fn sought(random: &mut Random, edge: &Relation, set: &Relation, outer: &Expr) -> Sought {
    let (x, subset) = (Variable::unary("x"), Variable::unary("subset"));
    let domain = random.pick(&[Expr::univ(), set.into(), outer.join(edge), Expr::none(1)]);
    let body = random.pick(&[
        x.is_in(x.join(edge.closure())),
        x.intersection(edge.closure().join(&x)).some(),
        x.join(edge.closure()).intersection(set).some(),
        set.some() & x.join(edge).no(),
        x.join(edge).is_in(outer) & edge.some(),
        set.lone(),
        true.into(),
        Formula::forall([subset.set_of(set)], subset.join(edge).is_in(x.join(edge))),
    ]);
    let multiplicity = random.pick(&[Multiplicity::One, Multiplicity::One, Multiplicity::One, Multiplicity::Set]);
    let (declared, size) = ([x.declare(multiplicity, &domain)], x.one() | (multiplicity == Multiplicity::Set));
    let formula = if random.chance(50) { Formula::exists(declared, &body) } else { !Formula::forall(declared, !&body) };
    Sought { requirement: x.is_in(domain) & size & body, variable: x, formula }
}

/// An instance from each kind of question.
fn instances(solver: &Solver, formula: &Formula, bounds: &Bounds) -> Result<Vec<(&'static str, Option<Instance>)>> {
    let (first, explore) = (bounds.relations().next().unwrap(), || solver.explore(formula, bounds));
    let mut search = solver.search(bounds);
    let assumed = search.solve_assuming(formula)?.decided()?;
    search.push();
    search.add(formula)?;
    Ok(vec![
        ("solve", solver.solve(formula, bounds)?.decided()?),
        ("assumed", assumed),
        ("added", search.solve()?.decided()?),
        ("listed", solver.instances(formula, bounds)?.take(9).last().transpose()?),
        ("class", solver.classes(formula, bounds)?.take(4).last().transpose()?),
        ("diagnosed", solver.diagnose(formula, bounds, CoreOptions::new())?.decided()?),
        ("minimal", explore().minimal()?.decided()?),
        ("maximal", explore().maximal()?.decided()?),
        ("optimal", explore().optimal([Objective::least(first.count())])?.decided()?.map(|best| best.instance)),
        ("split", solver.solve_decomposed(&Decomposition::new([first], formula, bounds)?)?.decided()?),
    ])
}

#[test]
fn witnesses_survive_every_technique() {
    for_seeds(300, |seed| {
        let (random, edge, set) = (&mut Random::new(seed), Relation::binary("edge"), Relation::unary("set"));
        let (bounds, outer) = (free(3, &[&set, &edge]), Variable::unary("outer"));
        let read = random.pick(&[Expr::from(&outer), Expr::from(&set)]);
        let inner = sought(random, &edge, &set, &read);
        // Each branch needs the one inner existential, which is first met under a witness of its own.
        let branches = Vec::from_iter((0..random.between(1, 3)).map(|_| {
            let other = sought(random, &edge, &set, &read);
            let (guard, between) = (other.formula, Variable::unary("between"));
            let body = guard & random.pick(&[between.is_in(&set), between.no(), edge.join(&between).no()]);
            Formula::exists([between.one_of(Expr::univ())], body & &inner.formula)
        }));
        let formula = Formula::exists([outer.one_of(Expr::univ())], Formula::any(branches));
        for (question, instance) in instances(&random.solver(), &formula, &bounds).unwrap() {
            let Some(instance) = instance else { continue };
            let mut evaluator = Evaluator::new(&instance);
            for variable in [&outer, &inner.variable] {
                let witness = instance.witness(variable);
                let witness = witness.unwrap_or_else(|| panic!("{question} has no {variable}: {formula}\n{instance}"));
                evaluator.bind(variable, witness).unwrap();
            }
            assert_eq!(evaluator.holds(&inner.requirement), Ok(true), "{question}: {formula}\n{instance}");
        }
    });
}

#[test]
fn a_cycle_has_its_witness_in_checks_traces_and_actions() -> Result<()> {
    let (edge, node) = (Relation::binary("edge"), Variable::unary("node"));
    let (bounds, declared) = (free(3, &[&edge]), node.one_of(Expr::univ()));
    let on_cycle = node.is_in(node.join(edge.closure()));
    let acyclic = Formula::forall([declared.clone()], !&on_cycle);
    let (only_loop, expected) = (edge.equals(Expr::atom(2) * Expr::atom(2)), bounds.universe().set([2])?);
    assert_eq!(check(&acyclic, &only_loop, &bounds)?.decided()?.unwrap().witness(&node), Some(&expected));
    let trace = Solver::new().check_trace(&acyclic, &only_loop, &TraceBounds::new(&bounds, [&edge], 1..=2)?)?;
    assert_eq!(trace.decided()?.unwrap().witness(&node), Some(&expected));
    let pick = Action::new("pick").parameter(declared).requires(on_cycle);
    let run = Triple::new(only_loop, pick, &acyclic).check(&bounds, 1)?.decided()?.unwrap();
    assert_eq!((run.steps()[0].argument(&node), run.last().witness(&node)), (Some(&expected), Some(&expected)));
    Ok(())
}

#[test]
fn a_variable_that_is_also_declared_in_each_state_keeps_its_outer_witness() -> Result<()> {
    let (set, x) = (Relation::unary("set"), Variable::unary("x"));
    let (bounds, some) = (free(2, &[&set]), |body| Formula::exists([x.one_of(Expr::univ())], body));
    let formula = some(x.is_in(&set)).always() & some((!x.is_in(&set)).always());
    let trace = Solver::new().solve_trace(formula, &TraceBounds::new(&bounds, [&set], 1..=2)?)?.decided()?.unwrap();
    assert_eq!(trace.witness(&x), Some(&bounds.universe().all(1)?.difference(trace.state(0).tuples(&set)?)?));
    Ok(())
}

#[test]
fn asserted_acyclicity_costs_what_the_predicate_does() -> Result<()> {
    let edge = Relation::binary("edge");
    let (bounds, spelled) = (free(12, &[&edge]), Expr::univ().forall(|node| !node.is_in(node.join(edge.closure()))));
    let clauses = |acyclic: Formula, solver: Solver| {
        let solver = solver.without(Technique::SmallScopes).symmetry_breaking(false);
        solver.solve_with_statistics(acyclic & edge.some(), &bounds).map(|(_, statistics)| statistics.clauses)
    };
    let expected = clauses(edge.acyclic(), Solver::new())?;
    assert_eq!(clauses(spelled.clone(), Solver::new())?, expected);
    assert!(clauses(spelled, Solver::new().without(Technique::ClosurePatterns))? > expected);
    Ok(())
}
