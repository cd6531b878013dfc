//! The command with other programs: SAT solvers, and `xargs`.
#![cfg(unix)]

use serde_json::json;

use crate::programs::is_installed;
use crate::{CONFLICT, NONEMPTY, RELFIND, UNIQUE, objects, run};

/// Satisfiable, and not by the translation alone.
const RING: &str = "univ: u4 bounds r0: [{}, u4 -> u4] solve all [S0: one univ] | one S0.r0 && univ in S0.^r0;";

#[test]
fn an_external_solver_gets_its_arguments_as_given() {
    let solve = |flags: &[&str]| run(RELFIND, &[&["count", "-", "--solver"], flags].concat(), RING);
    solve(&["no such solver; true"]).assert_failure(1, "cannot be started");
    let echo = ["sh", "--solver-arg", "-c", "--solver-arg", "echo \"$0\" >&2; exit 7", "--solver-arg", "$HOME *"];
    solve(&echo).assert_failure(1, "$HOME *");
    if is_installed("cadical") {
        assert_eq!(solve(&["cadical", "--solver-arg", "-q"]).success(), "6\n");
        assert_eq!(solve(&["cadical", "--solver-file"]).success(), "6\n");
    }
}

#[test]
fn minisat_works_by_name_through_a_wrapper_and_on_an_export() {
    if !is_installed("minisat") {
        return;
    }
    let count = |flags: &[&str]| run(RELFIND, &[&["count", "-", "--solver"], flags].concat(), RING).success();
    assert_eq!(count(&["minisat"]), "6\n");
    assert_eq!(count(&["env", "--solver-arg", "minisat", "--solver-result-file"]), "6\n");

    let directory = tempfile::tempdir().unwrap();
    let [cnf, result] = ["cnf", "result"].map(|name| directory.path().join(name).to_str().unwrap().to_owned());
    std::fs::write(&cnf, run(RELFIND, &["dimacs", "-"], UNIQUE).success()).unwrap();
    assert_eq!(run("minisat", &[&cnf, &result], "").code, Some(10));
    let answers = objects(&run(RELFIND, &["dimacs", "-", "--json", "--model", &result], UNIQUE).success());
    assert_eq!(answers[0]["instance"]["r0"], json!([["A0", "A2"], ["A1", "A2"]]));
}

#[test]
fn a_model_of_an_export_reads_back() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("two problems.kki");
    std::fs::write(&path, [UNIQUE, CONFLICT].concat()).unwrap();
    let dimacs =
        |flags: &[&str], input: &str| run(RELFIND, &[&["dimacs", path.to_str().unwrap()], flags].concat(), input);
    dimacs(&[], "").assert_failure(1, "--problem");
    dimacs(&["--json"], "").assert_failure(2, "--model");
    dimacs(&["--problem", "1", "--model", "-"], "s SATISFIABLE\nv -1 -2 0\n").assert_failure(1, "cannot read a model");
    if is_installed("cadical") {
        let found = json!({"outcome": "sat", "instance": {"s0": [["A2"]], "r0": [["A0", "A2"], ["A1", "A2"]]}});
        for (problem, expected) in [("1", found), ("2", json!({"outcome": "unsat"}))] {
            let model = run("cadical", &[], &dimacs(&["--problem", problem], "").success()).out;
            assert_eq!(
                objects(&dimacs(&["--problem", problem, "--model", "-", "--json"], &model).success()),
                [expected]
            );
        }
    }
}

#[test]
fn parts_are_solved_in_parallel_by_xargs() {
    let directory = tempfile::tempdir().unwrap();
    let into = directory.path().to_str().unwrap();
    // There are four sizes of `s0`, and only in the two largest can `r0` link two different atoms.
    let problem = "univ: u3 bounds s0: [{}, u3] bounds r0: [{}, u3 -> u3] solve r0 in s0 -> s0 && some r0 - iden;";
    let split =
        |flags: &[&str]| run(RELFIND, &[&["split", "-", "--by", "s0", "--into", into], flags].concat(), problem);
    split(&["--max-parts", "3"]).assert_failure(1, "over 3 parts");
    let paths = split(&[]).success();
    let answers = objects(&run("xargs", &["-P", "2", "-n", "1", RELFIND, "solve", "--json"], &paths).success());
    let mut sizes = Vec::from_iter(answers.iter().map(|answer| answer["instance"]["s0"].as_array().map(Vec::len)));
    sizes.sort();
    assert_eq!(sizes, [None, None, Some(2), Some(3)]);
    split(&[]).assert_failure(1, "not empty");
    run(RELFIND, &["split", "-", "--by", "s1", "--into", into], NONEMPTY).assert_failure(1, "no relation");
}
