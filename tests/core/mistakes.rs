//! Each mistake is a typed error that says what is wrong and where, from every call that can meet it.

use relfind::limits::{MAX_ARITY, MAX_ATOMS, MAX_FREE_VARIABLES, MAX_INTEGER_BITS};
use relfind::{Bounds, Error, Evaluator, Expr, Formula, IntExpr, Relation, Result, Solver, Universe, Variable};

struct World {
    people: Relation,
    likes: Relation,
    bounds: Bounds,
}

fn world() -> World {
    let (people, likes) = (Relation::unary("Person"), Relation::binary("likes"));
    let universe = Universe::new(["a", "b"]).unwrap();
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&people, universe.all(1).unwrap()).unwrap().at_most(&likes, universe.all(2).unwrap()).unwrap();
    World { people, likes, bounds }
}

/// The formula alone, and in places where its value cannot matter.
fn settings(formula: &Formula) -> [Formula; 4] {
    [
        formula.clone(),
        Formula::from(false) & formula,
        Formula::from(true) | formula,
        Expr::none(1).forall(|_| formula.clone()),
    ]
}

fn solver_errors(formula: &Formula, bounds: &Bounds) -> Vec<Error> {
    let (solver, truth) = (Solver::new(), Formula::from(true));
    let errors = [
        solver.solve(formula, bounds).err(),
        solver.check(&!formula, &truth, bounds).err(),
        solver.check(&truth, formula, bounds).err(),
        solver.instances(formula, bounds).err(),
        solver.count(formula, bounds).err(),
    ];
    errors.into_iter().map(|error| error.unwrap_or_else(|| panic!("no error for {formula}"))).collect()
}

/// The errors from the solver and the evaluator, in every setting.
fn errors(formula: &Formula, bounds: &Bounds) -> Vec<Error> {
    let each = |formula: &Formula| {
        solver_errors(formula, bounds).into_iter().chain([bounds.least_instance().satisfies(formula).unwrap_err()])
    };
    settings(formula).iter().flat_map(each).collect()
}

#[track_caller]
fn expect_message<T>(result: Result<T>, expected: &str) {
    assert_eq!(result.err().map(|error| error.to_string()).as_deref(), Some(expected));
}

#[test]
fn wrong_operands_give_the_rule_the_operands_and_the_line() {
    let World { people, likes, bounds } = world();
    let (x, count) = (Variable::unary("x"), people.count());
    let mistakes = [
        (line!(), (&people + &likes).some(), "`+` needs operands of one arity"),
        (line!(), (&people - &likes).some(), "`-` needs operands of one arity"),
        (line!(), people.intersection(&likes).some(), "`&` needs operands of one arity"),
        (line!(), people.override_with(&likes).some(), "`++` needs operands of one arity"),
        (line!(), Expr::union_of(2, [&people]).some(), "`+` needs operands of one arity"),
        (line!(), people.is_in(&likes), "`in` needs operands of one arity"),
        (line!(), people.equals(&likes), "`=` needs operands of one arity"),
        (line!(), people.no().then_expr(&people, &likes).some(), "`if` needs operands of one arity"),
        (line!(), people.join(&people).some(), "`.` needs an operand of arity 2 or more"),
        (line!(), people.transpose().some(), "`~` needs a binary operand"),
        (line!(), people.closure().some(), "`^` needs a binary operand"),
        (line!(), people.reflexive_closure().some(), "`*` needs a binary operand"),
        (line!(), people.acyclic(), "`acyclic` needs a binary operand"),
        (line!(), likes.function(&people, &likes), "`function` needs a binary relation and two sets"),
        (line!(), people.total_order(&people), "`total_order` needs a binary relation and a set"),
        (line!(), likes.sum().equals(0), "`sum` needs a unary operand"),
        (line!(), Formula::forall([x.one_of(&likes)], true), "`all` needs a variable and a domain of one arity"),
        (line!(), Expr::comprehension([x.set_of(&people)], true).some(), "need `one` declarations"),
        (line!(), IntExpr::sum_over([x.lone_of(&people)], 1).equals(0), "need `one` declarations"),
        (line!(), Expr::comprehension([], true).some(), "a comprehension needs a declaration"),
        (line!(), likes.project([0; 0]).some(), "an arity must lie between 1 and"),
        (line!(), Relation::nary("empty", 0).some(), "an arity must lie between 1 and"),
        (line!(), Expr::none(MAX_ARITY + 1).some(), "an arity must lie between 1 and"),
        (line!(), count.wrap(0).equals(0), "a width must lie between 1 and"),
        (line!(), count.to_bits(usize::MAX).some(), "a width must lie between 1 and"),
        (line!(), count.shr_zero_fill(1, usize::MAX).equals(0), "a width must lie between 1 and"),
    ];
    for (line, formula, expected) in mistakes {
        for error in errors(&formula, &bounds) {
            let Error::Operands { rule, location, .. } = &error else { panic!("{error}") };
            assert!(rule.contains(expected), "{error}");
            assert_eq!((location.file(), location.line()), (file!(), line), "{error}");
        }
    }
    let message = errors(&people.is_in(likes.transpose()), &bounds)[0].to_string();
    assert!(message.starts_with(file!()) && message.ends_with("\n  got `Person` (arity 1)\n  got `~likes` (arity 2)"));
}

#[test]
fn an_unbound_relation_is_named_with_its_formula() {
    let World { people, likes, bounds } = world();
    // Relations go by identity, so a second one of the same name is unbound.
    let stranger = Relation::binary("likes");
    for error in errors(&(likes.some() & people.join(&stranger).one()), &bounds) {
        assert_eq!(error, Error::UnboundRelation { relation: "likes".into(), within: "`one Person.likes`".into() });
    }
    let chosen = Solver::new().instances_of(std::slice::from_ref(&stranger), likes.some(), &bounds);
    assert!(matches!(chosen, Err(Error::UnboundRelation { relation, .. }) if relation == "likes"));
    expect_message(bounds.least_instance().tuples(&stranger), "the relation `likes` is not bound, in the instance");
}

#[test]
fn an_escaped_variable_is_named_with_its_formula() {
    let World { people, likes, bounds } = world();
    let x = Variable::unary("x");
    let declared = Formula::forall([x.one_of(&people)], x.join(&likes).some());
    let leaks = [
        (declared & likes.join(&x).no(), "`no likes.x`"),
        (Formula::exists([x.one_of(x.join(&likes))], x.some()), "`some x: x.likes | some x`"),
    ];
    for (formula, within) in leaks {
        for error in errors(&formula, &bounds) {
            assert_eq!(error, Error::EscapedVariable { variable: "x".into(), within: within.into() });
        }
    }
}

#[test]
fn the_solver_adds_the_label_around_a_mistake() {
    let World { bounds, .. } = world();
    for mistaken in [Relation::unary("Pet").some(), Variable::unary("x").some()] {
        for error in solver_errors(&mistaken.labelled("ownership"), &bounds) {
            assert!(error.to_string().contains("ownership"), "{error}");
        }
    }
}

#[test]
fn an_unknown_atom_is_named_with_its_type() {
    let World { people, bounds, .. } = world();
    for error in errors(&Expr::atom(7_u8).is_in(people), &bounds) {
        assert_eq!(error, Error::UnknownAtom { atom: "7".into(), key_type: "u8" });
    }
}

#[test]
fn a_temporal_operator_is_refused_in_one_state() {
    let World { people, bounds, .. } = world();
    for (formula, quoted) in [(people.some().always(), "always"), (people.prime().no(), "Person'")] {
        for error in errors(&formula, &bounds) {
            assert!(matches!(&error, Error::Temporal { within } if within.contains(quoted)), "{error}");
        }
    }
}

#[test]
fn terms_past_a_limit_are_refused() {
    let World { people, mut bounds, .. } = world();
    bounds.require(&people, bounds.universe().set(["a"]).unwrap()).unwrap();
    let variables = Vec::from_iter((0..=MAX_FREE_VARIABLES).map(|_| Variable::unary("x")));
    let crowded = Formula::forall(variables.iter().map(|x| x.one_of(&people)), Expr::union_of(1, &variables).one());
    let huge = (people.count() << MAX_INTEGER_BITS).gt(people.count());
    for (formula, passed) in [(crowded, (MAX_FREE_VARIABLES, "free variables")), (huge, (MAX_INTEGER_BITS, "bits"))] {
        let errors = [relfind::solve(&formula, &bounds).err(), bounds.least_instance().satisfies(&formula).err()];
        for error in errors {
            assert!(matches!(error, Some(Error::TooLarge { limit, unit, .. }) if (limit, unit) == passed), "{error:?}");
        }
    }
}

#[test]
fn mistakes_in_universes_and_tuple_sets_fail_at_once() -> Result<()> {
    let (universe, other) = (Universe::new(["a", "b"])?, Universe::new(["a", "b"])?);
    expect_message(Universe::new(["a", "b", "a"]), "the atom `a` is listed twice");
    expect_message(Universe::new(0..=MAX_ATOMS), &format!("the universe passes the limit of {MAX_ATOMS} atoms"));
    expect_message(universe.set([3]), "the universe has no atom `3` of type i32");
    expect_message(universe.range(0..3), "there is no atom at index 2 in a universe of 2");
    expect_message(
        universe.tuples(2, [vec!["a", "b"], vec!["a"]]),
        "the tuple at index 1 has arity 1, where 2 is needed",
    );
    expect_message(universe.all(1)?.union(&other.all(1)?), "the second tuple set belongs to another universe");
    expect_message(universe.all(1)?.union(&universe.all(2)?), "the second tuple set has arity 2, where 1 is needed");
    assert!(matches!(universe.all(64), Err(Error::TooLarge { unit: "tuples", .. })));
    Ok(())
}

#[test]
fn mistakes_in_bounds_and_values_fail_at_once() -> Result<()> {
    let World { people, likes, mut bounds } = world();
    let (universe, foreign) = (bounds.universe().clone(), Universe::new(["a", "b"])?.all(1)?);
    let (a, b) = (universe.set(["a"])?, universe.set(["b"])?);
    expect_message(
        bounds.between(&people, &a, &b),
        "the tuple a is required of `Person` but lies outside its upper bound",
    );
    expect_message(bounds.at_most(&likes, &a), "the bound of `likes` has arity 1, where 2 is needed");
    expect_message(bounds.exactly(&people, &foreign), "the bound of `Person` belongs to another universe");
    expect_message(bounds.require(&Relation::unary("Pet"), &a), "the relation `Pet` is not bound, in the bounds");
    expect_message(bounds.tie_integer(1, 'c'), "the universe has no atom `'c'` of type char");

    let mut instance = bounds.least_instance();
    expect_message(instance.set(&likes, &a), "the value of `likes` has arity 1, where 2 is needed");
    let mut evaluator = Evaluator::new(&instance);
    expect_message(evaluator.bind(&Variable::binary("x"), &a), "the value of `x` has arity 1, where 2 is needed");
    expect_message(evaluator.bind(&Variable::unary("x"), &foreign), "the value of `x` belongs to another universe");
    Ok(())
}
