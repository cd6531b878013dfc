//! Depth costs no stack, and sharing and length cost no more than their size.

use relfind::kodkodi::{self, Problem};
use relfind::limits::MAX_NESTING;
use relfind::{Bounds, Expr, Formula, Universe};

use crate::common::on_small_stack;
use crate::{error, holds, problem, reread};

const MILLION: usize = 1_000_000;

fn over_one_atom(formula: Formula) -> Problem {
    Problem::new(formula, Bounds::new(&Universe::new(["a"]).unwrap()))
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_past_it() {
    on_small_stack(|| {
        for (before, open, core, close, after) in [
            ("solve", "(", "true", ")", ";"),
            ("solve", "!", "true", "", ";"),
            ("solve", "true => ", "true", "", ";"),
            ("solve", "LABEL(\"\",", "true", ")", ";"),
            ("solve", "let [$f0 := true] |", "$f0", "", ";"),
            ("solve", "all [S0: one univ] |", "true", "", ";"),
            ("bounds s0:", "(", "u1", ")", "solve true;"),
        ] {
            let text = |depth| format!("univ: u1 {before} {}{core}{} {after}", open.repeat(depth), close.repeat(depth));
            assert!(holds(&problem(&text(MAX_NESTING - 2))), "{open}");
            assert!(error(&text(MILLION)).cause.contains("nesting passes the limit"), "{open}");
        }
    });
}

#[test]
fn a_million_levels_are_written_and_read_back() {
    on_small_stack(|| {
        let deep = (0..MILLION).fold(Expr::univ().some(), |formula, _| !formula);
        assert!(holds(&reread(&over_one_atom(deep))));
    });
}

#[test]
fn a_dag_is_written_by_its_nodes() {
    let doubled = |leaf| (0..100).fold(leaf, |formula: Formula, _| &formula & &formula);
    let original = over_one_atom(Expr::univ().forall(|atom| doubled(atom.one())));
    assert!(kodkodi::write(&original).unwrap().len() < 3000);
    assert!(holds(&reread(&original)));
}

#[test]
fn chains_become_one_node() {
    let read = problem(&format!("univ: u1 solve {}true;", "no none && ".repeat(2 * MAX_NESTING)));
    assert_eq!(read.formula.constraints().len(), 2 * MAX_NESTING);
}

#[test]
fn small_changes_to_a_large_set_stay_within_the_budget() {
    let changes = (0..100_000).map(|atom| format!("$a0 := {{A{atom}}} + $a0 - {{A{}}}\n", atom / 2));
    let bounds =
        problem(&format!("univ: u100000 $a0 := {{}} {} bounds s0: $a0 solve true;", String::from_iter(changes))).bounds;
    assert_eq!(
        bounds.upper(bounds.relations().next().unwrap()),
        bounds.universe().range(50_000..100_000).ok().as_ref()
    );
}
