//! `relfind solve` and `relfind count`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{CONFLICT, NONEMPTY, RELFIND, Run, UNIQUE, endless, objects, run};

const BLINKING: &str = "steps: 1 .. 4 univ: u1 bounds s0: [{}, u1] var: s0 solve no s0 && ALWAYS(PRIME(s0) = A0 - s0);";

fn solve(flags: &[&str], input: &str) -> Run {
    run(RELFIND, &[&["solve", "-"], flags].concat(), input)
}

fn json(flags: &[&str], input: &str) -> Vec<Value> {
    objects(&solve(&[&["--json"], flags].concat(), input).success())
}

#[test]
fn json_has_a_line_for_each_problem() {
    let answers = json(&["--threads", "2", "--timeout", "60"], &[UNIQUE, CONFLICT, BLINKING].concat());
    assert_eq!(Vec::from_iter(answers.iter().map(|answer| &answer["outcome"])), ["sat", "unsat", "sat"]);
    assert_eq!(answers[0]["instance"], json!({"s0": [["A2"]], "r0": [["A0", "A2"], ["A1", "A2"]]}));
    let trace = ["states", "loop", "trace", "instance"].map(|key| answers[2][key].clone());
    assert_eq!(trace, [json!(2), json!(0), json!([{"s0": []}, {"s0": [["A0"]]}]), Value::Null]);
    for answer in answers {
        assert!(["total_ms", "translate_ms", "variables", "clauses"].iter().all(|&key| answer[key].is_number()));
    }
}

#[test]
fn each_format_shows_the_instance() {
    assert_eq!(solve(&[], UNIQUE).success(), "satisfiable\ns0 = {A2}\nr0 = {A0->A2, A1->A2}\n");
    assert_eq!(
        solve(&["--format", "table", "--hide", "r0,r0"], UNIQUE).success(),
        "satisfiable\nrelation  tuple\ns0        A2\n"
    );
    let projected = objects(&solve(&["--format", "json", "--project", "s0"], UNIQUE).success());
    assert_eq!(projected[0]["trace"], json!([{"r0": [["A0"], ["A1"]]}]));
    assert_eq!(solve(&["--format", "dot"], UNIQUE).success().matches(" -> ").count(), 2);
    assert!(solve(&["--format", "dot", "--label", "r0"], UNIQUE).success().contains("r0: A2"));
    let nothing = solve(&["--format", "dot"], CONFLICT);
    assert_eq!((nothing.code, &*nothing.out, &*nothing.err), (Some(0), "", "unsatisfiable\n"));
}

#[test]
fn enumerations_end_with_their_count() {
    for (flags, count) in [(&["--all"][..], 7), (&["--all", "--up-to-isomorphism"], 3), (&["--all", "--minimal"], 3)] {
        let mut answers = json(flags, NONEMPTY);
        assert_eq!(answers.pop(), Some(json!({"outcome": "complete", "instances": count})));
        assert_eq!(answers.iter().map(|answer| answer["instance"].to_string()).collect::<HashSet<_>>().len(), count);
        assert_eq!(json(flags, CONFLICT), [json!({"outcome": "unsat"})]);
    }
    assert_eq!(run(RELFIND, &["count", "-"], &[NONEMPTY, CONFLICT].concat()).success(), "7\n0\n");
    assert_eq!(run(RELFIND, &["count", "--up-to-isomorphism", "-"], NONEMPTY).success(), "3\n");
}

#[test]
fn a_minimal_instance_has_nothing_to_spare() {
    let problem = "univ: u3 bounds s0: [{}, u3] solve A1 in s0 && (A0 in s0 => A2 in s0);";
    assert_eq!(json(&["--minimal"], problem)[0]["instance"], json!({"s0": [["A1"]]}));
}

#[test]
fn a_core_names_constraints_and_bounds() {
    assert_eq!(solve(&["--core"], CONFLICT).success(), "unsatisfiable\nminimal core:\n  full\n  empty\n");
    assert_eq!(json(&["--core"], UNIQUE)[0]["outcome"], "sat");
    let cramped = "univ: u3 bounds s0: [{}, u1] bounds s1: [{}, u3] solve some s1 && A2 in s0;";
    let expected = json!({
        "constraints": [{"number": 2, "label": null}],
        "bounds": [{"bound": "upper", "relation": "s0"}],
        "minimal": true,
    });
    assert_eq!(json(&["--core", "--blame-bounds"], cramped)[0]["core"], expected);
}

#[test]
fn a_stop_is_never_an_answer() {
    for mode in ["--verify", "--all", "--minimal", "--core"] {
        let stopped = solve(&["--json", "--timeout", "0.05", mode], &endless());
        assert_eq!((stopped.code, &objects(&stopped.out)[0]["outcome"]), (Some(3), &json!("unknown")), "{mode}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_run_and_keeps_earlier_answers() {
    let run = crate::interrupt(RELFIND, &["count", "-"], &[NONEMPTY, &endless(), NONEMPTY].concat());
    assert!(run.code == Some(130) && ["7\n", "7\nstopped: cancelled\n"].contains(&&*run.out), "{run:?}");
}

#[test]
fn mistakes_are_named() {
    solve(&[], "univ: u3\nsolve some;").assert_failure(1, "line 2");
    solve(&["--format", "dot", "--hide", "r9"], UNIQUE).assert_failure(1, "no relation \"r9\"");
    solve(&["--hide", "r0"], UNIQUE).assert_failure(1, "--format");
    solve(&["--all"], BLINKING).assert_failure(1, "traces");
    solve(&["--problem", "2"], UNIQUE).assert_failure(1, "ends with problem 1");
    solve(&["--core", "--all"], UNIQUE).assert_failure(2, "cannot be used with");
    solve(&["--up-to-isomorphism"], UNIQUE).assert_failure(2, "--all");
    run(RELFIND, &["solve", "no such file"], "").assert_failure(1, "cannot read no such file");
}

#[test]
fn a_text_can_turn_symmetry_breaking_off() {
    let problem = "univ: u6 bounds s0, s1: [u0, u6] bounds s2: u6 solve s0 + s1 = s2 && no s0 & s1;";
    let answers = json(&[], &format!("{problem} symmetry_breaking: 0 {problem}"));
    assert!(answers[0]["clauses"].as_u64() > answers[1]["clauses"].as_u64(), "{answers:?}");
}
