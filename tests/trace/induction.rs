//! Invariants, against a search of the explicit states.

use std::cell::RefCell;
use std::collections::BTreeSet;

use relfind::trace::{Invariance, Proof, TransitionSystem};
use relfind::{Bounds, Expr, Relation, Result, Universe};

use crate::common::{Random, for_seeds};
use crate::logic::{Claim, Logic, Reach};
use crate::solver;
use crate::world::{Lasso, State, World};

fn holds(claim: &Claim, states: &[State]) -> bool {
    claim.on(&Lasso { states: states.to_vec(), loop_state: 0 }, 0)
}

#[test]
fn verdicts_agree_with_the_reachable_states() {
    let kinds = RefCell::new(BTreeSet::new());
    for_seeds(1000, |seed| {
        let mut random = Random::new(seed);
        let world = World::new(0b11, random.chance(70));
        let mut part = |reach, depth| Logic::new(&mut random, &world, reach).formula(depth);
        let (initial, step) =
            (part(Reach::State, 0).and(part(Reach::State, 1)), part(Reach::Step, 1).and(part(Reach::Step, 2)));
        let (facts, invariant, most) = (part(Reach::State, 1), part(Reach::State, 2), random.pick(&[1, 2, 3, 17]));

        let states = Vec::from_iter(world.states().into_iter().filter(|&state| holds(&facts, &[state])));
        let steps = |from: State, to: State| world.may_follow(from, to) && holds(&step, &[from, to]);
        let first = Vec::from_iter(states.iter().copied().filter(|&state| holds(&initial, &[state])));
        let layers = std::iter::successors(Some(first.clone()), |layer| {
            Some(states.iter().copied().filter(|&to| layer.iter().any(|&from| steps(from, to))).collect())
        });
        let breaks = layers.take(16).position(|layer| layer.iter().any(|&state| !holds(&invariant, &[state])));

        let system = TransitionSystem::new(&world.bounds, world.varying(), &initial.syntax, &step.syntax).unwrap();
        let verdict =
            random.solver().prove_invariant(&invariant.syntax, &system.assuming(&facts.syntax), most).unwrap();
        kinds.borrow_mut().insert(match verdict {
            Invariance::Broken(run) => {
                let run = Vec::from_iter(run.iter().map(|state| world.state(state)));
                assert!(Some(run.len() - 1) == breaks && run.len() <= most);
                assert!(first.contains(&run[0]) && !holds(&invariant, &run[run.len() - 1..]));
                assert!(run.windows(2).all(|pair| steps(pair[0], pair[1]) && states.contains(&pair[1])));
                if run.len() > 1 { "broken later" } else { "broken at once" }
            }
            Invariance::HoldsFor(length) => {
                assert!(length == most && most <= states.len() && breaks.is_none_or(|time| time >= most));
                "bounded"
            }
            Invariance::HoldsAlways(proof) => {
                assert_eq!(breaks, None, "{proof:?}");
                if matches!(proof, Proof::Induction { .. }) { "induction" } else { "diameter" }
            }
            Invariance::Stopped(reason) => panic!("{reason}"),
        });
    });
    assert_eq!(kinds.into_inner().len(), 5);
}

/// A token that starts at 0, and stays put or follows one of `edges`.
fn token(edges: &[(i32, i32)]) -> Result<(Relation, TransitionSystem)> {
    let (universe, at, next) = (Universe::new(0..9)?, Relation::unary("at"), Relation::binary("next"));
    let mut bounds = Bounds::new(&universe);
    bounds.at_most(&at, universe.all(1)?)?.exactly(&next, universe.pairs(edges.iter().copied())?)?;
    let step = at.prime().is_in(&at + at.join(&next));
    let system = TransitionSystem::new(&bounds, [&at], at.equals(Expr::atom(0)), step)?;
    Ok((at.clone(), system.assuming(at.one())))
}

#[test]
fn a_bounded_answer_differs_from_a_proof_and_from_a_counterexample() -> Result<()> {
    let (at, system) = token(&[(0, 1), (1, 2), (2, 3), (3, 4)])?;
    let avoids = !at.equals(Expr::atom(4));
    assert_eq!(solver().prove_invariant(&avoids, &system, 4)?, Invariance::HoldsFor(4));
    let Invariance::Broken(run) = solver().prove_invariant(&avoids, &system, 5)? else { panic!("4 is reachable") };
    assert_eq!(run.len(), 5);
    Ok(())
}

#[test]
fn whichever_of_the_two_proofs_is_shorter_is_found() -> Result<()> {
    // Unreachable states lead to 8, and could stay put for ever if a path could repeat a state.
    let cases = [
        (&[(0, 1), (1, 2), (2, 3), (3, 4), (6, 7), (7, 8)], Proof::Induction { depth: 3 }),
        (&[(0, 1), (3, 4), (4, 5), (5, 6), (6, 7), (7, 8)], Proof::Diameter { states: 2 }),
    ];
    for (edges, proof) in cases {
        let (at, system) = token(edges)?;
        assert_eq!(solver().prove_invariant(!at.equals(Expr::atom(8)), &system, 20)?, Invariance::HoldsAlways(proof));
    }
    Ok(())
}
