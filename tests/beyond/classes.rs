//! One instance of each isomorphism class, and the number of classes.

use std::cell::Cell;
use std::time::Duration;

use relfind::{BigUint, Bounds, Error, Expr, Formula, Isomorphism, Relation, Result, Solver, Stop, Universe};

use crate::common::structures::{self, BINARY_RELATIONS, PARTIAL_ORDERS, SIMPLE_GRAPHS};
use crate::common::{Generator, Problem, Random, brute_force, for_seeds, has_symmetry};
use crate::permutations::Symmetric;

#[test]
fn classes_agree_with_trying_every_permutation() {
    let without_swaps = Cell::new(0);
    for_seeds(400, |seed| {
        let random = &mut Random::new(seed);
        let symmetric = Symmetric::random(random);
        let Problem { formula, bounds } = &symmetric.problem;
        let (all, percent) = (brute_force(formula, bounds), random.pick(&[50, 100]));
        let (chosen, solver) = (random.some_of(percent, bounds.relations()), random.solver());
        let solver = solver.symmetry_breaking(!random.chance(15));
        let found: Vec<_> = solver.classes_of(chosen.clone(), formula, bounds).unwrap().map(Result::unwrap).collect();
        assert!(found.iter().all(|instance| all.contains(instance)), "{}", symmetric.problem);
        symmetric.expect_one_of_each(&found, &all, &chosen);
        let count = solver.count_classes_of(chosen.clone(), formula, bounds).unwrap();
        assert_eq!(count, found.len().into(), "{}\nover {chosen:?}", symmetric.problem);

        let filter = Isomorphism::new(formula, bounds).unwrap().over(chosen.clone()).unwrap();
        let kept: Vec<_> = filter.distinct(all.iter().cloned().map(Ok)).map(Result::unwrap).collect();
        symmetric.expect_one_of_each(&kept, &all, &chosen);
        without_swaps.update(|count| count + usize::from(symmetric.permutations.len() > 1 && !has_symmetry(bounds)));
    });
    assert!(without_swaps.get() > 30, "{without_swaps:?}");
}

#[test]
fn the_predicate_and_burnside_lose_no_class_of_a_random_problem() {
    for_seeds(300, |seed| {
        let mut generator = Generator::with_most_free(seed, 9);
        let (problem, solver) = (generator.problem(), generator.random.solver());
        let Problem { formula, bounds } = &problem;
        let all = brute_force(formula, bounds).into_iter().map(Ok);
        let expected = Isomorphism::new(formula, bounds).unwrap().distinct(all).count();
        assert_eq!(solver.classes(formula, bounds).unwrap().map(Result::unwrap).count(), expected, "{problem}");
        assert_eq!(solver.count_classes(formula, bounds), Ok(expected.into()), "{problem}");
    });
}

/// The largest graphs and partial orders are asserted in the benchmark.
#[test]
fn known_structures_have_their_known_numbers() -> Result<()> {
    for structure in structures::ALL {
        let is_slow = [SIMPLE_GRAPHS.name, PARTIAL_ORDERS.name].contains(&structure.name);
        for (&expected, n) in structure.unlabelled.iter().zip(1..=structure.unlabelled.len() - usize::from(is_slow)) {
            let (Problem { formula, bounds }, _) = structure.on(n)?;
            assert_eq!(Solver::new().count_classes(formula, &bounds)?, expected.into(), "{} on {n}", structure.name);
        }
    }
    Ok(())
}

#[test]
fn untouched_tuples_are_counted_without_enumerating_them() -> Result<()> {
    // OEIS A000595.
    let (Problem { formula, bounds }, _) = BINARY_RELATIONS.on(10)?;
    let expected: BigUint = "349390545493499839161856".parse().unwrap();
    assert_eq!(Solver::new().count_classes(formula, &bounds)?, expected);

    // Necklaces of 101 beads: the constant ones, and the rest in groups of 101.
    let (universe, black) = (Universe::new(0..101)?, Relation::unary("black"));
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&Relation::binary("next"), universe.pairs((0..101).map(|i| (i, (i + 1) % 101)))?)?;
    bounds.at_most(&black, universe.all(1)?)?;
    let labelled = BigUint::from(1_u8) << 101;
    assert_eq!(Solver::new().count_classes(true, &bounds)?, (&labelled - 2_u8) / 101_u8 + 2_u8);
    assert_eq!(Solver::new().count_classes(Expr::atom(0).some(), &bounds)?, labelled);
    Ok(())
}

#[test]
fn a_sum_with_too_many_terms_gives_way_to_enumeration() -> Result<()> {
    // The twelve couples can be permuted in 12! ways.
    let (universe, set) = (Universe::new(0..24)?, Relation::unary("set"));
    let mut bounds = Bounds::new(&universe);
    bounds.exactly(&Relation::binary("couples"), universe.pairs((0..12).map(|first| (first, first + 12)))?)?;
    assert_eq!(Solver::new().count_classes(true, bounds.at_most(&set, universe.range(0..12)?)?)?, 13_u8.into());
    Ok(())
}

#[test]
fn free_sets_of_many_atoms_cost_little() -> Result<()> {
    let (universe, solver) = (Universe::new(0..1000)?, Solver::new());
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&Relation::unary("first"), universe.all(1)?)?;
    let sizes = solver.classes(true, &bounds)?.map(|class| Ok(class?.relations().next().unwrap().1.len()));
    let mut sizes = sizes.collect::<Result<Vec<_>>>()?;
    sizes.sort_unstable();
    assert_eq!(sizes, Vec::from_iter(0..=1000));
    // Only how many atoms lie in each region of the Venn diagram matters: C(1000 + regions - 1, 1000).
    for expected in [1001_u64, 167_668_501, 204_032_533_091_695_451] {
        assert_eq!(solver.count_classes(true, &bounds)?, expected.into());
        bounds.at_most(&Relation::unary("another"), universe.all(1)?)?;
    }
    Ok(())
}

#[test]
fn classes_come_lazily_and_a_stop_is_no_end() -> Result<()> {
    let (Problem { formula, bounds }, _) = SIMPLE_GRAPHS.on(20)?;
    assert_eq!(Solver::new().classes(&formula, &bounds)?.take(20).collect::<Result<Vec<_>>>()?.len(), 20);
    let hurried = Solver::new().timeout(Duration::from_millis(50));
    assert_eq!(hurried.count_classes(&formula, &bounds), Err(Stop::Timeout.into()));

    let cancel = relfind::Cancel::new();
    let mut classes = Solver::new().cancel_with(&cancel).classes(&formula, &bounds)?;
    cancel.cancel();
    assert_eq!((classes.next(), classes.next()), (Some(Err(Stop::Cancelled.into())), None));
    Ok(())
}

#[test]
fn mistakes_are_errors() -> Result<()> {
    let (Problem { formula, bounds }, _) = SIMPLE_GRAPHS.on(3)?;
    let (stranger, isomorphism) = (Relation::unary("stranger"), Isomorphism::new(&formula, &bounds)?);
    assert!(matches!(isomorphism.clone().over([&stranger]), Err(Error::UnboundRelation { .. })));
    assert!(matches!(Isomorphism::new(Formula::all([stranger.no()]), &bounds), Err(Error::UnboundRelation { .. })));
    let foreign = SIMPLE_GRAPHS.on(3)?.0.bounds.least_instance();
    assert!(matches!(isomorphism.canonical_form(&foreign), Err(Error::ForeignUniverse { .. })));
    let partial = bounds.least_instance().retaining(|_| false);
    assert!(matches!(isomorphism.canonical_form(&partial), Err(Error::UnboundRelation { .. })));
    Ok(())
}
