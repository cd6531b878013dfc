//! Sums that a SAT solver alone takes very long on. A budget of conflicts stands in for a clock.

use relfind::{BigInt, Bounds, Expr, Formula, IntExpr, Objective, Relation, Solver, Universe};

use crate::workloads::{Placement, placement};

fn two_sets(atoms: usize) -> ([Relation; 2], Bounds) {
    let (universe, sets) = (Universe::new(0..atoms).unwrap(), ["s", "t"].map(Relation::unary));
    let mut bounds = Bounds::new(&universe);
    for set in &sets {
        bounds.at_most(set, universe.all(1).unwrap()).unwrap();
    }
    (sets, bounds)
}

#[test]
fn large_cardinalities_take_no_search() {
    type Sizes = fn(usize, usize) -> bool;
    let ([s, t], bounds) = two_sets(10_000);
    let cases: [(Formula, Sizes); 6] = [
        (s.count().equals(5000), |s, _| s == 5000),
        (!s.count().lt(7000), |s, _| s >= 7000),
        (s.count().gt(3000) & !s.count().ge(3002), |s, _| s == 3001),
        ((Expr::univ() - &s).count().equals(4000), |s, _| s == 6000),
        (s.count().equals(5000) | s.count().equals(6000), |s, _| s == 5000 || s == 6000),
        (s.count().equals(t.count() + 3000), |s, t| s == t + 3000),
    ];
    for (formula, is_right) in cases {
        let found = Solver::new().conflict_budget(50).solve(&formula, &bounds).unwrap().decided().unwrap().unwrap();
        assert!(is_right(found.tuples(&s).unwrap().len(), found.tuples(&t).unwrap().len()), "{formula}");
    }
    let impossible = s.count().gt(5000) & (Expr::univ() - &s).count().ge(5000);
    assert!(Solver::new().conflict_budget(50).solve(impossible, &bounds).unwrap().is_unsat());
}

#[test]
fn hosts_that_are_too_small_together_are_refuted_at_once() {
    let Placement { bounds, fits, .. } = placement(60, 99, 1).unwrap();
    assert!(Solver::new().conflict_budget(5).solve(fits, &bounds).unwrap().is_unsat());
}

#[test]
fn the_least_cost_and_rent_are_the_least_budgets() {
    let Placement { bounds, fits, cost, rent } = placement(25, 150, 1).unwrap();
    let solver = Solver::new().conflict_budget(20_000);
    for total in [cost, rent] {
        let best = solver.explore(&fits, &bounds).optimal([Objective::least(&total)]).unwrap().proved().unwrap();
        let least = best.unwrap().values.remove(0);
        assert!(solver.solve(&fits & total.le(least.clone()), &bounds).unwrap().is_sat());
        assert!(solver.solve(&fits & total.lt(least), &bounds).unwrap().is_unsat());
    }
}

#[test]
fn every_spelling_of_an_objective_costs_the_same() {
    const SIDE: usize = 12;
    let (universe, pairs) = (Universe::new(0..SIDE).unwrap(), Relation::binary("pairs"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&pairs, universe.all(2).unwrap()).unwrap();
    for atom in 0..SIDE {
        bounds.tie_integer(atom + 1, atom).unwrap();
    }
    let cells = || (0..SIDE).flat_map(|row| (0..SIDE).map(move |column| (row, column)));
    let has = |(row, column)| (Expr::atom(row) * Expr::atom(column)).is_in(&pairs);
    let weight = |(row, column): (usize, usize)| ((row + 1) * (column + 1)) as u64;
    let spellings = [
        Objective::soft(cells().map(|cell| (!has(cell), weight(cell)))),
        Objective::least(IntExpr::sum_of(cells().map(|cell| has(cell).then_int(weight(cell), 0)))),
        Objective::least(Expr::univ().sum_by(|row| row.join(&pairs).sum_by(|column| row.sum() * column.sum()))),
        Objective::least(Expr::univ().sum_by(|row| row.join(&pairs).sum() * row.sum())),
    ];
    let calls = spellings.map(|objective| {
        let mut search = Solver::new().search(&bounds);
        search.add(Expr::univ().forall(|row| row.join(&pairs).count().ge(2))).unwrap();
        let best = search.explore().optimal([objective]).unwrap().proved().unwrap().unwrap();
        assert_eq!(best.values, [BigInt::from((1 + 2) * SIDE * (SIDE + 1) / 2)]);
        search.statistics().sat_calls
    });
    assert!(calls.iter().all(|&count| count == calls[0]), "{calls:?}");
}

#[test]
fn a_chain_of_running_totals_costs_its_length() {
    let gates = |length: usize| {
        let ([s, _], bounds) = two_sets(length);
        let totals = (0..length).scan(IntExpr::from(0), |total, atom| {
            *total = &*total + Expr::atom(atom).is_in(&s).then_int(atom % 7 + 1, -3);
            Some(total.clone())
        });
        let solver = Solver::new().conflict_budget(0);
        solver.solve_with_statistics(Formula::all(totals.map(|total| total.le(20))), &bounds).unwrap().1.gates
    };
    assert!(gates(800) < 7 * gates(200));
}
