//! Sorts, recursive rules and acyclic expressions lose no instance but to an isomorphic one.
//!
//! Each case plants an instance, states facts that are true of it, and describes it without naming
//! an atom. Only its permutations are then instances, so any that is wrongly lost shows.

use std::cell::{Cell, RefCell};

use relfind::{Bounds, Evaluator, Expr, Formula, Instance, Relation, Solver, Technique, Universe, Variable};

use crate::common::theories::{self, for_all};
use crate::common::{Problem, Random, brute_force, for_seeds, note, solver_without};

/// A type, with a set of its values, steps between them, and a relation that may follow the steps.
struct Type {
    values: Expr,
    marked: Expr,
    step: Expr,
    reach: Expr,
}

struct Planted {
    random: Random,
    bounds: Bounds,
    instance: Instance,
    /// Each relation, with the type of each column.
    relations: Vec<(Relation, Vec<usize>)>,
    facts: Vec<Formula>,
}

impl Planted {
    fn new(seed: u64, atoms: usize, types: usize) -> Self {
        let mut bounds = Bounds::new(&Universe::new(0..atoms).unwrap());
        let mut relations = Vec::new();
        for sort in 0..types {
            let shapes = [("values", 1), ("marked", 1), ("step", 2), ("reach", 2)];
            relations.extend(
                shapes.map(|(name, arity)| (Relation::nary(format!("{name}{sort}"), arity), vec![sort; arity])),
            );
        }
        relations.extend((types > 1).then(|| (Relation::binary("link"), vec![0, 1])));
        for (relation, _) in &relations {
            bounds.at_most(relation, bounds.universe().all(relation.arity()).unwrap()).unwrap();
        }
        let instance = bounds.least_instance();
        let mut planted = Self { random: Random::new(seed), bounds, instance, relations, facts: Vec::new() };
        planted.plant();
        let types = Vec::from_iter(planted.relations.chunks_exact(4).map(|own| {
            let [values, marked, step, reach] = [0, 1, 2, 3].map(|index| Expr::from(&own[index].0));
            Type { values, marked, step, reach }
        }));
        let candidates = Vec::from_iter(types.iter().flat_map(candidates));
        planted.facts = planted.random.some_of(35, candidates);
        planted.facts.retain(|fact| planted.instance.satisfies(fact).unwrap());
        note(format_args!("facts: {}\n{}", Formula::all(&planted.facts), planted.instance));
        planted
    }

    fn plant(&mut self) {
        for index in 0..self.relations.len() {
            let relation = self.relations[index].0.clone();
            let percent = if relation.arity() == 1 { 75 } else { self.random.pick(&[10, 20, 30]) };
            let mut value = self.bounds.upper(&relation).unwrap().filter(|_| self.random.chance(percent));
            if index % 4 == 3 && self.random.chance(70) {
                let (marked, step) = (&self.relations[index - 2].0, &self.relations[index - 1].0);
                let steps =
                    [step.into(), step.transpose(), step.transpose().intersection(Expr::univ().product(marked))];
                value = Evaluator::new(&self.instance).tuples(&self.random.pick(&steps).closure()).unwrap();
            }
            self.instance.set(&relation, value).unwrap();
        }
        if let Some((link, _)) = self.relations.get(8).filter(|_| self.random.chance(20)) {
            // A bound that is no product ties the two types together.
            let pairs = Expr::univ().product(Expr::univ());
            let upper = self.random.pick(&[Expr::iden(), pairs - Expr::iden()]);
            let value = Evaluator::new(&self.instance).tuples(&link.intersection(&upper)).unwrap();
            self.bounds = self.bounds.relations().fold(Bounds::new(self.bounds.universe()), |mut bounds, relation| {
                let narrower = (relation == link).then(|| Evaluator::new(&self.instance).tuples(&upper).unwrap());
                bounds.at_most(relation, narrower.unwrap_or(self.bounds.upper(relation).unwrap().clone())).unwrap();
                bounds
            });
            self.instance.set(link, value).unwrap();
        }
    }

    /// The instance up to a permutation of each type, or up to one permutation for all.
    fn description(&mut self, is_shared: bool) -> Formula {
        let atoms = self.bounds.universe().size();
        let names = [0, 1].map(|_| Vec::from_iter((0..atoms).map(|_| Variable::unary("atom"))));
        let name = |sort: usize, atom: usize| Expr::from(&names[if is_shared { 0 } else { sort }][atom]);
        let values = self.relations.iter().map(|(relation, sorts)| {
            let tuples = self.instance.tuples(relation).unwrap().iter().map(|tuple| {
                tuple
                    .indices()
                    .zip(sorts)
                    .map(|(atom, &sort)| name(sort, atom))
                    .reduce(|head, last| head.product(last))
                    .unwrap()
            });
            relation.equals(Expr::union_of(relation.arity(), tuples))
        });
        let distinct = names.iter().map(|names| Expr::union_of(1, names).equals(Expr::univ()));
        let described = Formula::exists(
            names.iter().flatten().map(|name| name.one_of(Expr::univ())),
            Formula::all(values.chain(distinct)),
        );
        // An equivalence has no witnesses, so the predicate must do without them.
        if atoms <= 3 && self.random.chance(50) { described.iff(true) } else { described }
    }
}

/// Statements of acyclicity in many spellings, and others that come close.
fn candidates(Type { values, marked, step, reach }: &Type) -> Vec<Formula> {
    let pair = |x: &Expr, y: &Expr| y.is_in(x.join(reach));
    vec![
        reach.intersection(Expr::iden()).no(),
        reach.intersection(reach.transpose()).no(),
        for_all([values], |[x]| !pair(x, x)),
        for_all([marked], |[x]| x.join(reach).intersection(x).no()),
        for_all([values; 2], |[x, y]| pair(x, y).implies(!y.product(x).is_in(reach))),
        for_all([values, marked], |[x, y]| !pair(x, y) | !pair(y, x)),
        for_all([values], |[x]| !pair(x, x) | x.is_in(marked)),
        (step + reach.join(step)).is_in(reach),
        step.transpose().join(reach).is_in(reach),
        reach.join(reach).is_in(reach),
        for_all([values; 3], |[x, y, z]| (pair(x, y) & pair(y, z)).implies(pair(x, z))),
        for_all([marked, values, values], |[x, y, z]| (pair(x, y) & z.is_in(y.join(step))).implies(pair(x, z))),
        for_all([values; 3], |[x, y, z]| (pair(y, z) & x.product(y).is_in(step)).implies(x.is_in(reach.join(z)))),
        for_all([values; 3], |[x, y, z]| (pair(x, y) & pair(y, z) & !x.equals(z)).implies(pair(x, z))),
        for_all([values; 3], |[x, y, z]| (pair(x, y) & pair(y, z)).implies(pair(z, x))),
        for_all([values; 2], |[x, y]| {
            (y.is_in(marked) & (x.equals(y.join(step)) | pair(x, &y.join(step)))).implies(pair(x, y))
        }),
        for_all([values; 2], |[x, y]| pair(x, y).implies(pair(x, &y.join(step)))),
        step.acyclic(),
        step.join(reach).acyclic(),
        (step + reach.transpose()).acyclic(),
        for_all([marked], |[x]| !x.is_in(x.join((step - reach).closure()))),
        step.is_in(values.product(values)),
        for_all([values], |[x]| !x.is_in(x.join(step.closure()))),
        step.total_order(values),
    ]
}

#[test]
fn a_planted_instance_is_found_in_some_permutation() {
    let idle = RefCell::new(vec![Technique::Sorts, Technique::Recursion, Technique::Ascents, Technique::OrderedBounds]);
    for_seeds(600, |seed| {
        let mut planted = Planted::new(seed, 3 + (seed % 3 / 2) as usize, 2);
        let is_shared = planted.random.chance(25);
        let formula = Formula::all(&planted.facts) & planted.description(is_shared);
        for solver in [solver_without(&[]), planted.random.solver()] {
            let (outcome, statistics) = solver.solve_with_statistics(&formula, &planted.bounds).unwrap();
            assert_eq!(outcome.decided().unwrap().map(|instance| instance.satisfies(&formula)), Some(Ok(true)));
            idle.borrow_mut().retain(|&technique| !statistics.used(technique));
        }
    });
    assert_eq!(*idle.borrow(), []);
}

#[test]
fn a_later_formula_may_join_the_sorts() {
    for_seeds(200, |seed| {
        let mut planted = Planted::new(seed, 3, 2);
        let mut search = solver_without(&[Technique::SmallScopes]).search(&planted.bounds);
        for formula in [Formula::all(&planted.facts), planted.description(false), planted.description(true)] {
            search.add(formula).unwrap();
            assert!(search.solve().unwrap().is_sat());
        }
    });
}

#[test]
fn verdicts_and_classes_are_those_of_brute_force() {
    for_seeds(25, |seed| {
        let Planted { facts, bounds, relations, mut random, .. } = Planted::new(seed, 2, 1);
        let demand = random.pick(&relations).0.count().ge(random.below(3));
        let formula = Formula::all(facts) & demand;
        let instances = brute_force(&formula, &bounds);
        assert_eq!(random.solver().solve(&formula, &bounds).unwrap().is_sat(), !instances.is_empty());
        let classes = |solver: Solver| solver.classes(&formula, &bounds).unwrap().count();
        assert_eq!(classes(Solver::new()), classes(solver_without(Technique::ALL)));
    });
}

#[test]
fn cells_are_emptied_only_where_no_formula_reads_them() {
    let (universe, f) = (Universe::new(0..2).unwrap(), Relation::binary("f"));
    let (mut bounds, sets) = (Bounds::new(&universe), ["d", "r", "c"].map(Relation::unary));
    for relation in sets.iter().chain([&f]) {
        bounds.at_most(relation, universe.all(relation.arity()).unwrap()).unwrap();
    }
    let ([d, r, c], fired) = (sets.each_ref().map(Expr::from), Cell::new(0));
    for_seeds(300, |seed| {
        let mut random = Random::new(seed);
        let mut term = || {
            let start =
                random.pick(&[c.clone(), d.clone(), r.clone(), d.some().then_expr(&c, &d), c.no().then_expr(&r, &d)]);
            (0..random.between(1, 2)).fold(start, |term, _| term.join(&f))
        };
        let demands = [term().some(), !term().is_in(&r), !term().lone(), !term().is_in(term()), f.join(&c).some()];
        let types =
            [c.is_in(&d), r.is_in(&d), d.lone(), d.forall(|x| x.join(&f).one()), r.forall(|x| x.join(&f).some())];
        let facts = Formula::all(random.some_of(50, types)) & d.forall(|x| x.join(&f).is_in(&r));
        let (mut search, mut formula) = (random.solver().search(&bounds), Formula::from(true));
        for more in [facts & random.pick(&demands), random.pick(&demands)] {
            formula = formula & &more;
            search.add(more).unwrap();
            assert_eq!(search.solve().unwrap().is_sat(), !brute_force(&formula, &bounds).is_empty(), "{formula}");
        }
        fired.update(|count| count + u32::from(search.statistics().used(Technique::UnusedCells)));
    });
    assert!(fired.get() > 30);
}

#[test]
fn cheap_facts_refute_only_what_has_no_instance() {
    for is_total in [false, true] {
        let Problem { formula, bounds } = theories::lists_and_numbers(8, is_total).unwrap();
        let (outcome, statistics) =
            solver_without(&[Technique::SmallScopes]).solve_with_statistics(&formula, &bounds).unwrap();
        assert_eq!((outcome.is_unsat(), statistics.used(Technique::CheapFacts)), (is_total, true));
    }
}

#[test]
fn choices_between_the_same_values_have_the_instances_of_brute_force() {
    let (universe, sets) = (Universe::new(0..2).unwrap(), ["a", "b", "c", "d"].map(Relation::unary));
    let mut bounds = Bounds::new(&universe);
    for set in &sets {
        bounds.at_most(set, universe.all(1).unwrap()).unwrap();
    }
    let [a, b, c, d] = sets.each_ref().map(Expr::from);
    let (first, second) = (c.exists(|x| x.is_in(&d)), d.lone());
    let choice = first.then_expr(&a, &b);
    for (other, fires) in [
        (second.then_expr(&a, &b), true),
        (second.then_expr(&b, &a), true),
        (a.clone(), true),
        (b, true),
        (second.then_expr(&a, &c), false),
    ] {
        for formula in [choice.equals(&other), !other.equals(&choice)] {
            assert_eq!(Solver::new().count(&formula, &bounds), Ok(brute_force(&formula, &bounds).len().into()));
            let (_, statistics) = Solver::new().solve_with_statistics(&formula, &bounds).unwrap();
            assert_eq!(statistics.used(Technique::SharedBranches), fires);
        }
    }
}

#[test]
fn an_infinite_datatype_is_refuted_in_few_conflicts() {
    let Problem { formula, bounds } = theories::lists_and_numbers(12, true).unwrap();
    assert!(Solver::new().conflict_budget(5000).solve(&formula, &bounds).unwrap().is_unsat());
}

#[test]
fn an_acyclic_expression_costs_what_a_named_relation_does() {
    let (universe, [r, s, named]) = (Universe::new(0..12).unwrap(), ["r", "s", "named"].map(Relation::binary));
    let mut bounds = Bounds::new(&universe);
    for relation in [&r, &s, &named] {
        bounds.at_most(relation, universe.all(2).unwrap()).unwrap();
    }
    let clauses = |edges: Expr, definition: Formula| {
        let formula = definition & edges.acyclic() & Expr::univ().forall(|x| x.join(&edges).some());
        let (outcome, statistics) = Solver::new().solve_with_statistics(formula, &bounds).unwrap();
        assert!(outcome.is_unsat());
        (statistics.clauses, statistics.conflicts)
    };
    assert!(clauses(&r - &s, true.into()) <= clauses((&named).into(), named.equals(&r - &s)));
}

#[test]
fn a_rule_with_a_quantifier_over_sets_is_not_taken_for_a_recursion() -> relfind::Result<()> {
    let (r, pair, all) = (Relation::binary("r"), Variable::unary("pair"), Expr::univ());
    let universe = Universe::new(0..2)?;
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&r, universe.all(2)?)?;
    let always = |y: &Variable, z: &Variable| Formula::exists([pair.set_of(&all)], pair.equals(y + z));
    let rule =
        all.forall(|x| all.forall(|y| all.forall(|z| y.is_in(x.join(&r)).implies(z.is_in(x.join(&r)) | always(y, z)))));
    let formula = r.intersection(Expr::iden()).no() & (&all * &all - Expr::iden()).is_in(&r) & rule;
    assert_eq!(Solver::new().count(formula, &bounds)?, 1_u8.into());
    Ok(())
}
