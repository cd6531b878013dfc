//! The numbers of labelled structures are those that the OEIS lists.

use relfind::Solver;

use crate::common::structures::{self, Structure};
use crate::common::{Problem, brute_force};
use crate::instance_of;

/// Longer enumerations are counted and not also listed.
const MOST_LISTED: u64 = 5000;

fn expect_counts(structure: &Structure) {
    for (points, &expected) in (1..).zip(structure.labelled) {
        let (Problem { formula, bounds }, _) = structure.on(points).unwrap();
        let case = format!("{} on {points} points", structure.name);
        assert_eq!(Solver::new().count(&formula, &bounds), Ok(expected.into()), "{case}");
        assert_eq!(instance_of(relfind::solve(&formula, &bounds).unwrap()).is_some(), expected > 0, "{case}");
        if expected <= MOST_LISTED {
            let instances = Solver::new().instances(&formula, &bounds).unwrap();
            assert_eq!(instances.map(Result::unwrap).count() as u64, expected, "{case}");
        }
    }
}

#[test]
fn brute_force_gives_the_first_counts() {
    for structure in structures::ALL {
        for (points, &expected) in (1..).zip(structure.labelled) {
            let (Problem { formula, bounds }, relation) = structure.on(points).unwrap();
            if bounds.upper(&relation).unwrap().len() <= 16 {
                assert_eq!(
                    brute_force(&formula, &bounds).len() as u64,
                    expected,
                    "{} on {points} points",
                    structure.name
                );
            }
        }
    }
}

macro_rules! counted {
    ($($test:ident: $structure:ident),+ $(,)?) => {$(
        #[test]
        fn $test() {
            expect_counts(&structures::$structure);
        }
    )+};
}

counted! {
    binary_relations: BINARY_RELATIONS,
    simple_graphs: SIMPLE_GRAPHS,
    acyclic_digraphs: ACYCLIC_DIGRAPHS,
    partial_orders: PARTIAL_ORDERS,
    equivalences: EQUIVALENCES,
    functions: FUNCTIONS,
    trees: TREES,
    semigroups: SEMIGROUPS,
    queens: QUEENS,
}
