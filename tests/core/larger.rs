//! Problems too large for brute force, judged by the evaluator and by the solver without its techniques.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use relfind::sat::{Answer, Backend, Cadical, Failure, Limits, Literal};
use relfind::{
    Bounds, Evaluator, Expr, Formula, Instance, IntExpr, Relation, Result, Search, Solver, Technique, TupleSet,
    Universe, Variable, Verdict,
};

use crate::common::{Generator, Random, for_seeds, solver_without};

/// The generator's relations, with this many atoms in each class. A column ranges over whole classes.
fn enlarged(small: &Bounds, atoms_in_class: usize) -> Result<Bounds> {
    let class_of = |atom: &relfind::Atom| atom.key::<String>().unwrap()[..1].to_owned();
    let members = |class: String| (0..atoms_in_class).map(move |index| format!("{class}{index}"));
    let mut atoms = Vec::from_iter(small.universe().atoms().map(class_of).flat_map(members));
    atoms.extend(small.universe().atoms().map(|atom| atom.key::<String>().unwrap().clone()));
    atoms.sort();
    atoms.dedup();
    let universe = Universe::new(atoms)?;
    let mut bounds = Bounds::new(&universe);
    for relation in small.relations() {
        let mut upper = universe.none(relation.arity())?;
        if let Some(tuple) = small.upper(relation).unwrap().iter().next() {
            let mut columns = tuple.atoms().map(|atom| universe.set(members(class_of(atom))));
            let first = columns.next().unwrap()?;
            upper = columns.try_fold(first, |head, column| head.product(&column?))?;
        }
        let is_exact_set = relation.arity() == 1 && small.lower(relation) == small.upper(relation);
        if is_exact_set {
            bounds.exactly(relation, upper)?
        } else {
            bounds.at_most(relation, upper)?
        };
    }
    bounds.allow_untied(true);
    for (value, atom) in small.integers() {
        bounds.tie_integer(value.clone(), atom.key::<String>().unwrap().clone())?;
    }
    Ok(bounds)
}

fn sample(bounds: &Bounds, random: &mut Random) -> Result<Instance> {
    let mut instance = bounds.least_instance();
    for relation in bounds.relations() {
        let percent = random.pick(&[10, 30, 60]);
        let chosen = bounds.upper(relation).unwrap().filter(|_| random.chance(percent));
        instance.set(relation, chosen.union(bounds.lower(relation).unwrap())?)?;
    }
    Ok(instance)
}

/// A search whose only instance is `instance`. The values are pinned behind a level's selector, so
/// that the circuit cannot fold them, and only `facts` simplify it.
struct Pinned {
    search: Search,
    evaluator: Evaluator,
}

impl Pinned {
    fn new(solver: &Solver, bounds: &Bounds, instance: &Instance, facts: Formula) -> Result<Self> {
        let mut pinned = Self { search: solver.search(bounds), evaluator: Evaluator::new(instance) };
        pinned.search.add(facts)?;
        pinned.search.push();
        for (relation, value) in instance.relations() {
            let value = pinned.constant(value.clone())?;
            pinned.search.add(relation.equals(value))?;
        }
        Ok(pinned)
    }

    fn constant(&mut self, value: TupleSet) -> Result<Relation> {
        let constant = Relation::nary("constant", value.arity());
        let mut bounds = Bounds::new(value.universe());
        self.search.declare(bounds.exactly(&constant, value)?)?;
        Ok(constant)
    }

    fn expect_true(&mut self, formula: Formula) -> Result<()> {
        assert!(self.search.solve_assuming(&formula)?.is_sat(), "cannot hold: {formula}");
        assert!(self.search.solve_assuming(!&formula)?.is_unsat(), "can fail: {formula}");
        Ok(())
    }

    fn compare_formula(&mut self, formula: Formula) -> Result<()> {
        let holds = self.evaluator.holds(&formula)?;
        self.expect_true(if holds { formula } else { !formula })
    }

    fn compare_expr(&mut self, expr: Expr) -> Result<()> {
        let value = self.evaluator.tuples(&expr)?;
        let value = self.constant(value)?;
        self.expect_true(expr.equals(value))
    }

    fn compare_integer(&mut self, integer: IntExpr) -> Result<()> {
        let value = self.evaluator.integer(&integer)?;
        self.expect_true(integer.equals(value))
    }
}

#[test]
fn random_terms_over_pinned_relations_have_the_evaluators_values() {
    let property = |seed| -> Result<()> {
        let mut generator = Generator::new(seed);
        let bounds = enlarged(generator.bounds(), 5)?;
        let instance = sample(&bounds, &mut generator.random)?;
        let solver = generator.random.solver();
        let mut pinned = Pinned::new(&solver, &bounds, &instance, true.into())?;
        pinned.compare_expr(generator.expr(1))?;
        pinned.compare_expr(generator.expr(2))?;
        pinned.compare_integer(generator.integer())?;
        pinned.compare_formula(generator.first_order_formula())
    };
    for_seeds(600, |seed| property(seed).unwrap());
}

#[test]
fn large_joins_closures_and_counts_have_the_evaluators_values() {
    let property = |seed| -> Result<()> {
        const ATOMS: usize = 24;
        let (mut random, universe) = (Random::new(seed), Universe::new(0..ATOMS)?);
        let [dense, sparse, function] = ["dense", "sparse", "function"].map(Relation::binary);
        let (set, few, table) = (Relation::unary("set"), Relation::unary("few"), Relation::ternary("table"));
        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&dense, universe.all(2)?)?.at_most(&function, universe.all(2)?)?;
        bounds.at_most(&sparse, universe.all(2)?.filter(|_| random.chance(12)))?;
        bounds.at_most(&set, universe.all(1)?)?.at_most(&few, universe.range(3..4)?)?;
        bounds.at_most(&table, universe.all(3)?.filter(|_| random.chance(4)))?;
        let mut instance = sample(&bounds, &mut random)?;
        instance.set(&function, universe.pairs((0..ATOMS).map(|atom| (atom, random.below(ATOMS))))?)?;
        instance.set(&few, universe.range(3..4)?)?;

        let (all, solver) = (Expr::univ(), random.solver());
        let mut pinned = Pinned::new(&solver, &bounds, &instance, function.function(&all, &all))?;
        // Joins through an index by last atom, with ranked and dense tails, and as multiplexers.
        pinned.compare_expr(all.filter(|x| dense.join(x).intersection(sparse.join(x)).is_in(&set)))?;
        pinned.compare_expr(all.filter(|x| dense.join(x + &few).intersection(x.join(&sparse)).some()))?;
        pinned.compare_expr(few.join(&table))?;
        pinned.compare_expr(sparse.join(&table))?;
        pinned.compare_expr(function.join(&function).join(&set))?;
        // Elimination with fill-in, in both directions and by all pairs.
        pinned.compare_expr(sparse.closure())?;
        pinned.compare_expr(set.join(sparse.closure()) - sparse.closure().join(&set))?;
        pinned.compare_expr(few.join(function.closure()))?;
        pinned.compare_formula(sparse.acyclic())?;
        pinned.compare_formula(set.forall(|x| !x.is_in(x.join(sparse.closure()))))?;
        // Counts in unary, past the totalizer's cutoff, and within products.
        pinned.compare_integer(sparse.count())?;
        pinned.compare_integer(dense.count() - table.count())?;
        pinned.compare_integer(set.sum_by(|x| x.join(&sparse).count()) * set.count() / sparse.count())?;
        // A guard of more literals than are copied into each clause.
        let step = |x: &Variable, body: &dyn Fn(&Variable) -> Formula| x.join(&sparse).forall(body);
        pinned.compare_formula(set.forall(|a| step(a, &|b| step(b, &|c| step(c, &|d| (a + b + c + d).is_in(&set))))))
    };
    for_seeds(24, |seed| property(seed).unwrap());
}

/// Deep enough that existentials run out of witnesses, and are expanded in some copies only.
#[test]
fn games_over_pinned_moves_have_the_evaluators_winners() {
    let property = |seed| -> Result<()> {
        let (mut random, universe) = (Random::new(seed), Universe::new(0..4_usize)?);
        let (moves, goal) = (Relation::ternary("moves"), Relation::unary("goal"));
        let mut bounds = Bounds::new(&universe);
        bounds.at_most(&moves, universe.all(3)?)?.at_most(&goal, universe.all(1)?)?;
        let (state, attack) = (Variable::unary("state"), Variable::unary("attack"));
        let round = |wins: Formula| {
            let answer = Formula::exists([state.one_of(attack.join(state.join(&moves)))], wins);
            Formula::forall([attack.one_of(Expr::univ() - &state)], answer)
        };
        let wins = (0..9).fold(state.is_in(&goal), |wins, _| round(wins));
        let mut pinned = Pinned::new(&solver_without(&[]), &bounds, &sample(&bounds, &mut random)?, true.into())?;
        pinned.compare_formula(Formula::exists([state.one_of(Expr::univ())], wins))
    };
    for_seeds(20, |seed| property(seed).unwrap());
}

#[test]
fn values_survive_the_eviction_of_the_cache() -> Result<()> {
    // One matrix of all pairs for each atom is more than the cache keeps.
    let universe = Universe::new(0..210_usize)?;
    let (pairs, set, x) = (Relation::binary("pairs"), Relation::unary("set"), Variable::unary("x"));
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&pairs, universe.all(2)?)?.at_most(&set, universe.range(0..3)?)?;
    let mut instance = bounds.least_instance();
    instance.set(&set, universe.range(1..3)?)?;
    let (updated, last) = (pairs.override_with(&x * &set), Expr::atoms([208_usize, 209]));
    let total = IntExpr::sum_over([x.one_of(Expr::univ())], last.sum_by(|y| y.join(&updated).count()));
    let mut pinned = Pinned::new(&solver_without(&[]), &bounds, &instance, true.into())?;
    pinned.expect_true(total.equals(2 * (209 * 210 + 2)))
}

#[test]
fn long_rows_of_a_closure_answer_for_their_own_start() -> Result<()> {
    const ATOMS: usize = 1100;
    let universe = Universe::new(0..ATOMS)?;
    let (next, asked) = (Relation::binary("next"), Relation::binary("asked"));
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&next, universe.pairs((1..ATOMS).map(|atom| (atom - 1, atom)))?)?;
    bounds.exactly(&asked, universe.range(0..3)?.product(&universe.all(1)?)?)?;
    let unreached = (&asked - next.closure()).count();
    assert!(solver_without(&[]).solve(unreached.equals(1 + 2 + 3), &bounds)?.is_sat());
    Ok(())
}

#[test]
fn verdicts_agree_with_and_without_the_techniques() {
    let (decided, small_scopes) = ([AtomicUsize::new(0), AtomicUsize::new(0)], AtomicUsize::new(0));
    let property = |seed| -> Result<()> {
        let mut generator = Generator::new(seed);
        let bounds = enlarged(generator.bounds(), 5)?;
        let mut conjuncts = Vec::from_iter((0..3).map(|_| generator.fact()));
        // The evaluator would try every subset for a declaration over sets.
        conjuncts.retain(|fact| ![": set ", ": some ", ": lone "].iter().any(|kind| fact.to_string().contains(kind)));
        let formula = Formula::all(conjuncts) & generator.first_order_formula();
        let mut verdicts = Vec::new();
        for off in [vec![], Technique::ALL.to_vec(), generator.random.some_of(40, Technique::ALL.iter().copied())] {
            let (outcome, statistics) =
                solver_without(&off).conflict_budget(2000).solve_with_statistics(&formula, &bounds)?;
            small_scopes.fetch_add(statistics.used(Technique::SmallScopes).into(), Ordering::Relaxed);
            let Ok(found) = outcome.decided() else { continue };
            if let Some(instance) = &found {
                assert!(bounds.admit(instance) && instance.satisfies(&formula)?, "{formula} without {off:?}");
            }
            verdicts.push(found.is_some());
        }
        if let [first, second, ..] = verdicts[..] {
            assert!(first == second && verdicts.last() == Some(&first), "{verdicts:?} for {formula}");
            decided[usize::from(first)].fetch_add(1, Ordering::Relaxed);
        }
        Ok(())
    };
    for_seeds(500, |seed| property(seed).unwrap());
    if std::env::var_os("RELFIND_SEED").is_none() {
        assert!(decided.iter().chain([&small_scopes]).all(|count| count.load(Ordering::Relaxed) >= 10));
    }
}

/// Counts the calls that it passes on.
struct Counted(Cadical, Arc<AtomicUsize>);

impl Backend for Counted {
    fn add_clause(&mut self, clause: &[Literal]) {
        self.0.add_clause(clause);
    }

    fn solve(&mut self, assumptions: &[Literal], limits: &Limits) -> std::result::Result<Answer, Failure> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.solve(assumptions, limits)
    }

    fn value(&self, literal: Literal) -> bool {
        self.0.value(literal)
    }
}

#[test]
fn orbits_save_calls_and_split_spaces_lose_no_instance() -> Result<()> {
    // Cayley's formula: there are (n + 1)^(n - 1) rooted forests on n atoms.
    let (parent, universe) = (Relation::binary("parent"), Universe::new(0..5_usize)?);
    let (mut bounds, forests) = (Bounds::new(&universe), 6_usize.pow(4));
    bounds.at_most(&parent, universe.all(2)?)?;
    let formula = parent.partial_function(Expr::univ(), Expr::univ()) & parent.acyclic();
    let calls_without = |off: &[Technique]| -> Result<usize> {
        let calls = Arc::new(AtomicUsize::new(0));
        let counter = calls.clone();
        let solver = solver_without(off).backend(move || Counted(Cadical::default(), counter.clone()));
        let mut found = Vec::new();
        for instance in solver.instances(&formula, &bounds)? {
            let instance = instance?;
            assert!(instance.satisfies(&formula)?, "{instance}");
            found.push(instance.to_string());
        }
        assert_eq!(found.len(), forests);
        found.sort();
        found.dedup();
        assert_eq!(found.len(), forests);
        Ok(calls.load(Ordering::Relaxed))
    };
    // Each part of a split space ends with one call that finds nothing.
    assert!(calls_without(&[Technique::Orbits])? > forests + 1);
    assert!(calls_without(&[])? < forests / 20);
    Ok(())
}

#[test]
fn an_old_instance_judges_a_proposition_that_newer_constraints_decide() -> Result<()> {
    let (set, universe) = (Relation::unary("set"), Universe::new(0..2_usize)?);
    let mut search = Search::new(Bounds::new(&universe).at_most(&set, universe.all(1)?)?);
    let first = search.tuple(&set, [0_usize])?;
    assert_eq!(search.decide(&[first])?, Verdict::Sat);
    let earlier = search.proposition(set.some())?;
    search.add(set.no())?;
    let later = search.proposition(set.count().gt(0) & set.intersection(Expr::univ()).some())?;
    assert!(search.holds(first)? && search.holds(earlier)?);
    assert!(search.holds(later)?);
    assert_eq!(search.decide(&[])?, Verdict::Sat);
    assert!(!search.holds(later)?);
    Ok(())
}
