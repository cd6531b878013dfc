//! Tight bounds, orders, growing scopes and partial instances.

use relfind::signature::{Error, Model, Scope, Set, lone, one};
use relfind::trace::TraceBounds;
use relfind::{BigUint, Bounds, Cancel, Evaluator, Expr, Formula, Outcome, Solver, Stop};

type Tested = Result<(), Error>;

fn count(model: &Model, scope: Scope) -> Result<BigUint, Error> {
    let problem = model.problem(scope)?;
    Ok(Solver::new().count(problem.formula(), problem.bounds())?)
}

#[test]
fn exact_sets_need_no_constraint() -> Tested {
    let mut model = Model::new();
    let (colour, [red, _]) = model.enumeration("Colour", ["Red", "Black"]);
    let node = model.set("Node");
    let root = model.set(Set::new("Root").extends(&node).one());
    let problem = model.problem(Scope::of(9).exactly(&node, 3))?;
    assert_eq!(format!("{:?}", problem.universe()), "{Red, Black, Root, Node$0, Node$1}");
    assert!(problem.declarations().constraints().is_empty());
    for (set, size) in [(colour, 2), (red, 1), (node, 3), (root, 1)] {
        let bounds = problem.bounds();
        assert_eq!([bounds.lower(&set), bounds.upper(&set)].map(|bound| bound.unwrap().len()), [size; 2]);
    }
    Ok(())
}

#[test]
fn extensions_that_fill_their_parent_get_atoms_of_their_own() -> Tested {
    let mut model = Model::new();
    let object = model.set(Set::new_abstract("Object"));
    let [file, folder] = ["File", "Folder"].map(|name| model.set(Set::new(name).extends(&object)));
    let parent = model.field("parent", &object, lone(&folder));
    let problem = model.problem(Scope::of(1).at_most(&file, 3).at_most(&folder, 2))?;
    assert_eq!(problem.bounds().upper(&folder).unwrap().to_string(), "{Folder$0, Folder$1}");
    assert_eq!(problem.bounds().upper(&parent).unwrap().len(), 5 * 2);
    Ok(())
}

#[test]
fn an_order_is_exact_unless_the_scope_says_otherwise() -> Tested {
    let mut model = Model::new();
    let time = model.set("Time");
    let order = model.order(&time);
    assert_eq!(count(&model, Scope::of(4))?, 24u32.into());
    assert_eq!(count(&model, Scope::of(4).at_most(&time, 3))?, (1u32 + 3 + 6 + 6).into());

    let mut problem = model.problem(Scope::of(0).atoms(&time, [1, 2, 3, 4]))?;
    let universe = problem.universe().clone();
    problem.exactly(order.next(), universe.pairs([(1, 2), (2, 3), (3, 4)])?)?;
    let evaluator = Evaluator::new(&problem.run(true)?.decided()?.unwrap());
    let [two, three, middle] = [Expr::atom(2), Expr::atom(3), Expr::atoms([2, 3])];
    let terms = [order.first(), order.last(), order.after(&two), order.before(&two), three.join(order.previous())];
    let values = terms.into_iter().chain([order.min(&middle), order.max(&middle)]);
    let values = Vec::from_iter(values.map(|term| evaluator.tuples(&term).unwrap().to_string()));
    assert_eq!(values, ["{1}", "{4}", "{3, 4}", "{1}", "{2}", "{2}", "{3}"]);
    assert!(evaluator.holds(&(order.lt(&two, &three) & order.le(&two, &two) & order.le(&two, &three)))?);
    assert!(!evaluator.holds(&(order.lt(&two, &two) | order.le(&three, &two)))?);
    Ok(())
}

#[test]
fn growing_scopes_stop_at_the_first_answer() -> Tested {
    let mut model = Model::new();
    let node = model.set("Node");
    let found = model.check_growing(node.count().lt(4), 1..=9)?;
    assert!(found.outcome.is_sat() && found.scope.overall() == 4);
    let none = model.run_growing(node.count().gt(3), Scope::of(3).growing())?;
    assert!(none.outcome.is_unsat() && none.scope.overall() == 3);

    let cancel = Cancel::new();
    cancel.cancel();
    model.set_solver(&Solver::new().cancel_with(&cancel));
    let stopped = model.run_growing(node.count().gt(3), 1..=9)?;
    assert_eq!((stopped.outcome, stopped.scope.overall()), (Outcome::Stopped(Stop::Cancelled), 1));
    Ok(())
}

#[test]
fn a_partial_instance_narrows_and_never_widens() -> Tested {
    let mut model = Model::new();
    let (host, port) = (model.set("Host"), model.set("Port"));
    let listens = model.field("listens", lone(&host), one(&port));
    let mut problem = model.problem(Scope::of(0).atoms(&host, ["web", "db"]).atoms(&port, [80, 443, 5432]))?;
    let universe = problem.universe().clone();
    problem.require(&listens, universe.pairs([("db", 5432)])?)?.forbid(&listens, universe.pairs([("web", 80)])?)?;
    let instance = problem.run(true)?.decided()?.unwrap();
    assert_eq!(instance.tuples(&listens)?, &universe.pairs([("web", 443), ("db", 5432)])?);

    let wider = Bounds::new(&universe).exactly(&host, universe.all(1)?)?.least_instance();
    assert!(matches!(problem.fix(&wider), Err(Error::Core(relfind::Error::OutsideUpperBound { .. }))));
    problem.fix(&instance)?;
    assert_eq!(problem.bounds().lower(&listens), problem.bounds().upper(&listens));
    Ok(())
}

#[test]
fn a_field_can_hold_integers() -> Tested {
    let mut model = Model::new();
    let die = model.set("Die");
    let shows = model.field("shows", &die, one(Expr::ints()));
    model.fact("seven", die.sum_by(|d| d.join(&shows).sum()).equals(7));
    assert_eq!(count(&model, Scope::of(0).exactly(&die, 2).integers(1..=6))?, 6u32.into());
    Ok(())
}

#[test]
fn only_the_declarations_of_what_varies_hold_always() -> Tested {
    let mut model = Model::new();
    let node = model.set("Node");
    let [_, holds] = ["next", "holds"].map(|name| model.field(name, &node, one(&node)));
    model.fact("busy", holds.some());
    let problem = model.problem(2)?;
    let is_temporal = |formula: &Formula| formula.to_string().contains("always");
    let declarations = problem.declarations_over_time([&holds]).constraints();
    let found = Vec::from_iter(declarations.iter().map(|formula| (formula.label().unwrap(), is_temporal(formula))));
    assert_eq!(found, [("declaration of next", false), ("declaration of holds", true)]);
    assert_eq!(problem.facts().constraints()[0].label(), Some("busy"));

    let bounds = TraceBounds::new(problem.bounds(), [&holds], 1..=3)?;
    let lapses = (!holds.function(&node, &node)).eventually();
    let can_lapse = |declarations: Formula| Solver::new().solve_trace(declarations & &lapses, &bounds)?.decided();
    assert!(can_lapse(problem.declarations())?.is_some());
    assert!(can_lapse(problem.declarations_over_time([&holds]))?.is_none());
    Ok(())
}
