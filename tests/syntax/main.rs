//! Reading and rebuilding terms. Substitution means evaluating with the replacements' values.

#[path = "../common/mod.rs"]
mod common;
mod view;

use common::{Generator, Random, for_seeds, on_small_stack};
use relfind::{Bounds, Error, Evaluator, Expr, Formula, Relation, Substitution, Universe, Variable};

#[test]
fn replacing_relations_is_giving_them_the_replacements_values() {
    for_seeds(300, |seed| {
        let mut generator = Generator::new(seed);
        let (formula, bounds) = (generator.first_order_formula(), generator.bounds().clone());
        let instance = generator.random.pick(&common::all_instances(&bounds));
        let (mut substitution, mut changed) = (Substitution::new(), instance.clone());
        for relation in generator.random.some_of(70, bounds.relations()) {
            let replacement = generator.expr(relation.arity());
            changed.set(relation, Evaluator::new(&instance).tuples(&replacement).unwrap()).unwrap();
            substitution = substitution.relation(relation, replacement);
        }
        assert_eq!(instance.satisfies(&formula.substitute(&substitution)), changed.satisfies(&formula), "{formula}");
    });
}

/// Sets that share their parts, and use a few variables both inside and outside binders of them.
fn tangled_sets(random: &mut Random, variables: &[Variable], edge: &Relation) -> Vec<Expr> {
    let mut sets = Vec::from_iter(variables.iter().map(Expr::from));
    for _ in 0..8 {
        let [a, b, c] = [(); 3].map(|()| random.pick(&sets));
        sets.push(match random.below(5) {
            0 => a - b,
            1 => a.join(edge) + b,
            _ => Expr::comprehension([random.pick(variables).one_of(a)], b.intersection(c.join(edge)).no()),
        });
    }
    sets
}

#[test]
fn variables_are_neither_captured_nor_replaced_under_their_binders() {
    for_seeds(1000, |seed| {
        let random = &mut Random::new(seed);
        let (universe, edge) = (Universe::new(0..4).unwrap(), Relation::binary("edge"));
        let edges = universe.all(2).unwrap().filter(|_| random.chance(30));
        let mut before = Evaluator::new(&Bounds::new(&universe).exactly(&edge, edges).unwrap().least_instance());
        let variables = ["x", "y", "z"].map(Variable::unary);
        for variable in &variables {
            before.bind(variable, universe.set(random.some_of(60, 0..4)).unwrap()).unwrap();
        }
        let sets = tangled_sets(random, &variables, &edge);
        let (mut substitution, mut after) = (Substitution::new(), before.clone());
        for variable in random.some_of(60, &variables) {
            let replacement = random.pick(&sets);
            after.bind(variable, before.tuples(&replacement).unwrap()).unwrap();
            substitution = substitution.variable(variable, replacement);
        }
        for set in &sets {
            assert_eq!(before.tuples(&set.substitute(&substitution)), after.tuples(set), "{set} {substitution:?}");
        }
    });
}

#[test]
fn a_variable_that_captures_nothing_keeps_its_witness() {
    let (set, x, universe) = (Relation::unary("set"), Variable::unary("x"), Universe::new(["a"]).unwrap());
    let closed = Expr::comprehension([x.one_of(Expr::univ())], x.some());
    let formula = Formula::exists([x.one_of(&set)], x.is_in(&set));
    let formula = formula.substitute(&Substitution::new().relation(&set, closed));
    let instance = relfind::solve(formula, &Bounds::new(&universe)).unwrap().decided().unwrap().unwrap();
    assert_eq!(instance.witness(&x), universe.all(1).ok().as_ref());
}

#[test]
fn depth_and_sharing_cost_their_nodes() {
    on_small_stack(|| {
        let [old, new, other] = ["old", "new", "other"].map(Relation::unary);
        let deep = (0..100_000).fold(Expr::from(&old), |set, _| &set + &set);
        assert_eq!(deep.substitute(&Substitution::new().relation(&old, &new)).relations(), [new]);
        assert!(deep.substitute(&Substitution::new().relation(&other, &old)) == deep);
    });
}

#[test]
fn a_wrong_arity_is_a_mistake_at_its_line() {
    let set = Relation::unary("set");
    let formula = set.some().substitute(&Substitution::new().relation(&set, Expr::iden()));
    let error = relfind::solve(formula, &Bounds::new(&Universe::new([0]).unwrap())).unwrap_err();
    assert!(matches!(error, Error::Operands { location, .. } if location.file() == file!()), "{error}");
}
