//! A core of a signature model blames the scope that the caller wrote.

use relfind::signature::{Model, Problem, Scope, Set, lone, one};
use relfind::{Blame, CoreOptions, Expr, Formula, Result, Solver};

fn blamed(problem: &Problem, goal: impl Into<Formula>) -> Vec<Blame> {
    let options = CoreOptions::new().minimal(true).bounds(true);
    let diagnosis = Solver::new().diagnose(problem.formula() & goal, problem.bounds(), options).unwrap();
    diagnosis.core().unwrap().bounds().unwrap().to_vec()
}

#[test]
fn the_set_that_is_too_small_is_named() -> Result<()> {
    let mut model = Model::new();
    let (person, desk, other) = (model.set("Person"), model.set("Desk"), model.set("Other"));
    let sits = model.field("sits", lone(&person), one(&desk));
    let too_few_desks = [Blame::Scope(desk.clone())];
    assert_eq!(blamed(&model.problem(Scope::of(3).at_most(&desk, 2))?, person.count().ge(3)), too_few_desks);
    assert_eq!(blamed(&model.problem(Scope::of(2).exactly(&person, 3))?, true), too_few_desks);
    let named = model.problem(Scope::of(1).atoms(&person, ["ann", "bob", "cy"]).atoms(&desk, [1, 2]))?;
    assert_eq!(blamed(&named, Expr::atom("ann").join(&sits).equals(Expr::atom(2))), too_few_desks);

    let (problem, [person_scope, desk_scope, other_scope]) =
        (model.problem(2)?, [&person, &desk, &other].map(|set| Blame::Scope(set.clone())));
    assert_eq!(blamed(&problem, other.count().equals(9)), std::slice::from_ref(&other_scope));
    assert_eq!(blamed(&problem, sits.count().ge(3)), [person_scope, desk_scope.clone()]);
    assert_eq!(blamed(&problem, (&desk + &other).count().ge(5)), [desk_scope, other_scope.clone()]);
    assert_eq!(blamed(&model.problem(Scope::of(2).exactly(&other, 2))?, other.lone()), [other_scope]);
    assert_eq!(blamed(&problem, person.some() & desk.no()), []);
    Ok(())
}

#[test]
fn extensions_orders_integers_and_narrowings_are_named() -> Result<()> {
    let mut model = Model::new();
    let (object, time) = (model.set(Set::new_abstract("Object")), model.set("Time"));
    let (file, _folder) =
        (model.set(Set::new("File").extends(&object)), model.set(Set::new("Folder").extends(&object)));
    let (order, size) = (model.order(&time), model.field("size", &file, one(Expr::ints())));
    let scope = Scope::of(3).integers(0..=2);
    let mut problem = model.problem(&scope)?;
    assert_eq!(blamed(&problem, file.count().ge(4)), [Blame::Scope(object)]);
    assert_eq!(blamed(&problem, order.next().count().ge(3)), [Blame::Scope(time)]);
    assert_eq!(blamed(&problem, file.exists(|it| it.join(&size).sum().equals(5))), [Blame::Integers]);
    assert_eq!(blamed(&model.problem(scope.at_most(&file, 1))?, file.count().ge(2)), [Blame::Scope(file.clone())]);
    let nothing = problem.universe().none(2)?;
    assert_eq!(blamed(problem.exactly(&size, nothing)?, file.some()), [Blame::Upper(size)]);
    Ok(())
}
