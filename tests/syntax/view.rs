//! The view shows what was built, and whatever it builds is either a mistake or has one meaning everywhere.

use std::cell::Cell;
use std::collections::HashSet;

use relfind::kodkodi::{self, Problem};
use relfind::view::{Binder, Op, Sort, Temporal, Term};
use relfind::{Bounds, Error, Evaluator, Expr, Formula, IntExpr, Multiplicity, Relation, Universe, Variable};

use crate::common::{self, Generator, Random, for_seeds, on_small_stack};

#[test]
fn a_copy_made_node_by_node_means_the_same() {
    for_seeds(200, |seed| {
        let mut generator = Generator::new(seed);
        let formula = generator.first_order_formula();
        let mut visited = Vec::new();
        let copy = formula.term().fold(|term, operands: &[Term]| {
            visited.push(term);
            if Relation::of(term).is_some() { term.clone() } else { Term::new(term.op().clone(), operands) }
        });
        assert_eq!(visited, formula.term().subterms());
        assert_eq!(HashSet::<&Term>::from_iter(visited.iter().copied()).len(), visited.len());
        assert_eq!(formula.term().rewrite(|_| None), *formula.term());

        let instance = generator.random.pick(&common::all_instances(&generator.bounds().clone()));
        assert_eq!(copy.to_string(), formula.to_string());
        assert_eq!(instance.satisfies(&copy.into()), instance.satisfies(&formula));
    });
}

#[test]
fn walks_cost_nodes_and_no_stack() {
    on_small_stack(|| {
        let (a, b, levels) = (Relation::unary("a"), Relation::unary("b"), 200_000);
        let deep = (0..levels).fold(Expr::from(&a), |set, _| &set + &set);
        let mut steps = 0;
        let height = deep.term().fold(|_, heights| {
            steps += 1;
            heights.iter().max().map_or(0, |height| height + 1)
        });
        assert_eq!((height, steps), (levels, levels + 1));
        let renamed = deep.term().rewrite(|term| (term == a.term()).then(|| Term::from(&b)));
        assert_eq!((renamed.relations(), renamed.subterms().len()), (vec![b], levels + 1));
        assert_eq!(deep.term().try_fold(|term, _| if term.height() < 3 { Ok(()) } else { Err(term.height()) }), Err(3));
    });
}

#[test]
fn a_variable_is_free_in_its_own_domain_and_outside_its_binder() {
    let [x, y, z] = ["x", "y", "z"].map(Variable::unary);
    let formula =
        Formula::forall([x.one_of(&x), z.one_of(&y)], z.is_in(&x)) & Formula::exists([y.one_of(Expr::univ())], y.no());
    assert_eq!(formula.term().free_variables(), Ok(vec![x, y]));
}

#[test]
fn a_term_of_the_wrong_sort_or_shape_is_a_mistake_at_the_callers_line() {
    let set = Relation::unary("set");
    let mistakes: [Term; 7] = [
        Formula::from(set.term()).into(),
        Expr::from(set.count().term()).into(),
        IntExpr::from(set.no().term()).into(),
        set.no().term().with_operands([&set, &set]),
        Term::leaf(Op::Union),
        Term::new(Op::Bind(Binder::Sum), [set.term(), set.term(), set.count().term()]),
        Term::new(Op::IfElse, [set.no().term(), set.term(), set.count().term()]),
    ];
    for mistake in mistakes {
        assert!(matches!(mistake.validate(), Err(Error::Operands { location, .. }) if location.file() == file!()));
    }
}

/// Terms that come of applying operators to anything at all, without those that are mistakes.
fn blind_terms(random: &mut Random, leaves: &[Term], variables: &[Variable]) -> Vec<Term> {
    use Op::*;
    let relational = [Union, Intersection, Difference, Override, Join, Product, Transpose, Closure, ReflexiveClosure];
    let casts =
        [Project, IntToAtom, IntToBits { width: 2 }, Count, SumOfAtoms, IfElse, Temporal(self::Temporal::Prime)];
    let logical = [And, Or, Not, Implies, Iff, Subset, Equal, No, One, Acyclic, Function { total: true }, TotalOrder];
    let arithmetic = [Less, Add, Subtract, Multiply, Negate, BitXor, Wrap { width: 3 }, Univ];
    let binders =
        [Binder::ForAll(Multiplicity::One), Binder::Exists(Multiplicity::One), Binder::Sum, Binder::Comprehension];
    let operators = [&relational[..], &casts, &logical, &arithmetic].concat();
    let mut terms = leaves.to_vec();
    for _ in 0..150 {
        let mut operands = Vec::from_iter((0..random.below(4)).map(|_| random.pick(&terms)));
        let op = if random.chance(30) { Bind(random.pick(&binders)) } else { random.pick(&operators) };
        if matches!(op, Bind(_)) {
            operands.insert(0, random.pick(variables).into());
        }
        let term = Term::new(op, operands);
        terms.extend((term.validate().is_ok() && term.arity() <= 4).then_some(term));
    }
    terms.split_off(leaves.len())
}

#[test]
fn whatever_can_be_built_is_solved_and_written_as_it_is_evaluated() {
    let open_comprehensions = Cell::new(0);
    for_seeds(60, |seed| {
        let (set, edge) = (Relation::unary("set"), Relation::binary("edge"));
        let (variables, universe) = ([Variable::unary("x"), Variable::binary("p")], Universe::new(0..2).unwrap());
        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&set, universe.all(1).unwrap()).unwrap().at_most(&edge, universe.all(2).unwrap()).unwrap();
        bounds.allow_untied(true).tie_integer(1, 1).unwrap();
        let mut random = Random::new(seed);
        let instance = random.pick(&common::all_instances(&bounds));
        let fixed = bounds.relations().map(|relation| relation.equals(instance.tuples(relation).unwrap()));
        let (fixed, evaluator) = (Formula::all(fixed), Evaluator::new(&instance));
        let leaves: [Term; 6] = [
            (&set).into(),
            (&edge).into(),
            set.some().into(),
            set.count().into(),
            (&variables[0]).into(),
            (&variables[1]).into(),
        ];
        for term in blind_terms(&mut random, &leaves, &variables) {
            let fact = match term.sort() {
                Sort::Formula => evaluator.holds(&Formula::from(&term)).map(|truth| Formula::from(truth).iff(&term)),
                Sort::Integer => {
                    evaluator.integer(&IntExpr::from(&term)).map(|value| IntExpr::from(value).equals(&term))
                }
                Sort::Relation { .. } => evaluator.tuples(&Expr::from(&term)).map(|value| {
                    let envelope = relfind::Solver::new().envelope(&Expr::from(&term), &bounds).unwrap();
                    assert!(envelope.lower.is_subset(&value) && value.is_subset(&envelope.upper), "{term}");
                    Expr::from(&value).equals(&term)
                }),
            };
            let denied = match fact {
                Ok(fact) => &fixed & !fact,
                Err(Error::EscapedVariable { .. } | Error::Temporal { .. }) => continue,
                Err(error) => panic!("{error}, in {term}"),
            };
            assert!(relfind::solve(&denied, &bounds).unwrap().is_unsat(), "{term}");
            let text = kodkodi::write(&Problem::new(denied, bounds.clone())).unwrap();
            let read = kodkodi::read(&text).next().unwrap().unwrap();
            assert!(relfind::solve(&read.formula, &read.bounds).unwrap().is_unsat(), "{text}");
            if let (Op::Bind(Binder::Comprehension), [.., body]) = (term.op(), term.operands()) {
                open_comprehensions.update(|count| count + usize::from(body.arity() > 0));
            }
        }
    });
    assert!(open_comprehensions.get() > 10, "the terms include those that the typed methods cannot build");
}

#[test]
fn a_shared_inner_comprehension_is_written_in_linear_space() {
    let (x, universe) = (Variable::unary("x"), Universe::new(0..2).unwrap());
    let outer = |inner: &Expr| {
        Expr::from(Term::new(Op::Bind(Binder::Comprehension), [x.term(), Expr::univ().term(), inner.term()]))
    };
    let formula = (0..40).fold(Formula::from(true), |formula, _| {
        let inner = Expr::univ().filter(|_| formula);
        outer(&inner).equals(outer(&inner))
    });
    assert!(kodkodi::write(&Problem::new(formula, Bounds::new(&universe))).unwrap().len() < 20_000);
}
