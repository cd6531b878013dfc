//! Nearest and farthest instances, integer objectives, and soft constraints.

use relfind::{BigInt, Evaluator, Expr, Formula, Instance, IntExpr, Objective, Optimum, Solver, Target};

use crate::common::structures::SIMPLE_GRAPHS;
use crate::common::{Problem, Random, all_instances, for_seeds};
use crate::workloads::{broken_selection, cliques};
use crate::{Case, free_sets, has};

/// An objective, its value worked out apart from the library's own formula, and whether more is better.
type Judged = (Objective, Box<dyn Fn(&Instance) -> BigInt>, bool);

fn weight(random: &mut Random) -> u64 {
    random.pick(&[0, 1, 1, 1, 2, 3, 7, 100, u64::MAX])
}

fn distance(case: &mut Case) -> Judged {
    let (random, bounds) = (&mut case.generator.random, &case.problem.bounds);
    let mut wanted = random.pick(&all_instances(bounds)).retaining(|_| random.chance(85));
    let relations = Vec::from_iter(wanted.relations().map(|(relation, _)| relation.clone()));
    for relation in random.some_of(15, &relations) {
        wanted.set(relation, bounds.universe().all(relation.arity()).unwrap().filter(|_| random.chance(30))).unwrap();
    }
    let (mut target, mut weights) = (Target::new(&wanted), Vec::new());
    for relation in relations {
        let all = bounds.universe().all(relation.arity()).unwrap();
        let (special, [usual, own]) = (all.filter(|_| random.chance(30)), [weight(random), weight(random)]);
        let is_weighted = random.chance(60);
        if is_weighted {
            target = target.weigh_tuples(&relation, &special, own).weigh(&relation, usual);
        }
        for tuple in all.iter().filter(|_| case.chosen.contains(&relation)) {
            let weight = if special.contains(&tuple) { own } else { usual };
            weights.push((relation.clone(), tuple, if is_weighted { weight } else { 1 }));
        }
    }
    let judge = move |instance: &Instance| {
        let differing = weights.iter().filter(|(r, tuple, _)| has(instance, r, tuple) != has(&wanted, r, tuple));
        differing.map(|&(_, _, weight)| BigInt::from(weight)).sum()
    };
    let farthest = random.chance(40);
    (if farthest { Objective::farthest(target) } else { Objective::nearest(target) }, Box::new(judge), farthest)
}

fn integer(case: &mut Case) -> Judged {
    let generator = &mut case.generator;
    let [a, b] = [1, 2].map(|arity| generator.expr(arity));
    let integer = match generator.random.below(5) {
        0 => a.count() * 3 - b.count(),
        1 => a.sum() - b.sum_by(|pair| pair.intersection(Expr::iden()).count() * 5 - 2),
        2 => generator.integer() * a.count() + b.count(),
        _ => generator.integer(),
    };
    let greatest = generator.random.chance(50);
    let objective = if greatest { Objective::greatest(&integer) } else { Objective::least(&integer) };
    (objective, Box::new(move |instance| Evaluator::new(instance).integer(&integer).unwrap()), greatest)
}

fn soft(case: &mut Case) -> Judged {
    let mut constraints: Vec<(Formula, u64)> = Vec::new();
    for _ in 0..case.generator.random.below(8) {
        let formula = match case.generator.random.try_pick(&constraints) {
            Some((earlier, _)) if case.generator.random.chance(15) => earlier.clone(),
            Some((earlier, _)) if case.generator.random.chance(15) => !earlier,
            _ => case.generator.first_order_formula(),
        };
        constraints.push((formula, weight(&mut case.generator.random)));
    }
    let objective = Objective::soft(constraints.clone());
    let judge = move |instance: &Instance| {
        let violated = constraints.iter().filter(|(formula, _)| !instance.satisfies(formula).unwrap());
        violated.map(|&(_, weight)| BigInt::from(weight)).sum()
    };
    (objective, Box::new(judge), false)
}

#[test]
fn optima_agree_with_brute_force() {
    for_seeds(400, |seed| {
        let mut case = Case::new(seed);
        let kinds: [fn(&mut Case) -> Judged; 3] = [distance, integer, soft];
        let levels = case.generator.random.between(1, 3);
        let judged = Vec::from_iter((0..levels).map(|_| case.generator.random.pick(&kinds)(&mut case)));
        let costs = |instance: &Instance| {
            Vec::from_iter(judged.iter().map(|(_, judge, more)| if *more { -judge(instance) } else { judge(instance) }))
        };
        let found = case.explore().optimal(judged.iter().map(|(objective, ..)| objective.clone()));
        let found = found.unwrap().proved().unwrap();
        let least = case.instances.iter().map(costs).min();
        assert_eq!(found.as_ref().map(|found| costs(&found.instance)), least, "{}", case.problem);
        if let Some(Optimum { instance, values, .. }) = found {
            assert!(case.instances.contains(&instance));
            assert_eq!(values, Vec::from_iter(judged.iter().map(|(_, judge, _)| judge(&instance))));
        }
    });
}

fn optimum(problem: &Problem, objectives: impl IntoIterator<Item = Objective>) -> Optimum {
    Solver::new().explore(&problem.formula, &problem.bounds).optimal(objectives).unwrap().proved().unwrap().unwrap()
}

/// Many overlapping cores, so that counts are counted in turn and weights are split.
#[test]
fn weighted_covers_agree_with_brute_force() {
    const ATOMS: usize = 12;
    for_seeds(150, |seed| {
        let (mut random, ([set], bounds)) = (Random::new(seed), free_sets(["S"], ATOMS));
        let groups = Vec::from_iter((0..40).map(|_| Vec::from_iter((0..3).map(|_| random.below(ATOMS)))));
        let formula = Formula::all(groups.iter().map(|group| Expr::atoms(group.clone()).intersection(&set).some()));
        let weights = [0, 1].map(|_| {
            let heaviest = random.pick(&[1, 3, 50]);
            Vec::from_iter((0..ATOMS).map(|_| random.between(1, heaviest)))
        });
        let objectives = weights.each_ref().map(|weights| {
            Objective::soft((0..ATOMS).map(|atom| (!Expr::atom(atom).is_in(&set), weights[atom] as u64)))
        });
        let holds = |cover: usize, atom: &usize| cover >> atom & 1 == 1;
        let covers = (0..1 << ATOMS).filter(|&cover| groups.iter().all(|group| group.iter().any(|a| holds(cover, a))));
        let cost =
            |cover, weights: &Vec<usize>| (0..ATOMS).filter(|a| holds(cover, a)).map(|a| weights[a]).sum::<usize>();
        let least = covers.map(|cover| weights.each_ref().map(|weights| cost(cover, weights))).min().unwrap();
        assert_eq!(optimum(&Problem { formula, bounds }, objectives).values, least.map(BigInt::from));
    });
}

/// Cores alone are slow on a knapsack, so both methods have turns.
#[test]
fn knapsacks_agree_with_dynamic_programming() {
    const ITEMS: usize = 18;
    const CAPACITY: usize = 250;
    let most_conflicts = std::cell::Cell::new(0);
    for_seeds(3, |seed| {
        let (mut random, ([packed], bounds)) = (Random::new(seed), free_sets(["packed"], ITEMS));
        let items = Vec::from_iter((0..ITEMS).map(|_| [random.between(10, 50), random.between(1, 200)]));
        let [size, worth] = [0, 1].map(|column| {
            IntExpr::sum_of((0..ITEMS).map(|item| Expr::atom(item).is_in(&packed).then_int(items[item][column], 0)))
        });
        // For each exact size, the most that it can be worth.
        let mut best = vec![None; CAPACITY + 1];
        best[0] = Some(0);
        for &[size, worth] in &items {
            for total in (size..=CAPACITY).rev() {
                best[total] = best[total].max(best[total - size].map(|rest| rest + worth));
            }
        }
        let most = *best.iter().max().unwrap();
        let expected = [most.unwrap(), best.iter().position(|&worth| worth == most).unwrap()];
        let mut search = relfind::Search::new(&bounds);
        search.add(size.le(CAPACITY)).unwrap();
        let found = search.explore().optimal([Objective::greatest(worth), Objective::least(size)]).unwrap();
        assert_eq!(found.proved().unwrap().unwrap().values, expected.map(BigInt::from));
        most_conflicts.set(most_conflicts.get().max(search.statistics().conflicts));
    });
    assert!(most_conflicts.get() > 2000, "the first turn settled every one: {most_conflicts:?}");
}

#[test]
fn a_triangle_free_graph_has_at_most_a_quarter_of_n_squared_edges() {
    for n in 1..=9 {
        let (mut graphs, edges) = SIMPLE_GRAPHS.on(n).unwrap();
        graphs.formula = graphs.formula & edges.join(&edges).intersection(&edges).no();
        assert_eq!(optimum(&graphs, [Objective::greatest(edges.count())]).values, [BigInt::from(n * n / 4 * 2)]);
    }
}

#[test]
fn no_clique_is_larger_than_the_greatest() {
    let (problem, clique) = cliques(50, 1).unwrap();
    let size = optimum(&problem, [Objective::greatest(clique.count())]).instance.tuples(&clique).unwrap().len();
    assert!(relfind::check(clique.count().le(size), &problem.formula, &problem.bounds).unwrap().is_unsat());
}

#[test]
fn a_repair_takes_no_more_changes_than_the_damage() {
    let (problem, broken) = broken_selection(300, 10, 1).unwrap();
    assert!(!broken.satisfies(&problem.formula).unwrap());
    let repair = optimum(&problem, [Objective::nearest(&broken)]);
    assert!((BigInt::from(1)..=BigInt::from(10)).contains(&repair.values[0]));
}

#[test]
fn a_wide_range_takes_few_calls() {
    let ([set], bounds) = free_sets(["S"], 40);
    let number = IntExpr::sum_of((0..40_usize).map(|bit| Expr::atom(bit).is_in(&set).then_int(1_u64 << bit, 0)));
    let mut search = relfind::Search::new(&bounds);
    let miss = (number - 123_456_789_012_u64).abs();
    let found = search.explore().optimal([Objective::least(miss)]).unwrap().proved().unwrap().unwrap();
    assert_eq!(found.values, [BigInt::from(0)]);
    assert!(search.statistics().sat_calls < 200, "{:?}", search.statistics());
}
