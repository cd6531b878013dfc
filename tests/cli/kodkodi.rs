//! The `kodkodi` program.

use std::collections::BTreeSet;

use crate::clients::{Instance, Nunchaku, nitpick, nunchaku};
use crate::{CONFLICT, KODKODI, NONEMPTY, Run, UNIQUE, endless, finish, run};

const NITPICK_OPTIONS: &str =
    "solver: \"DefaultSAT4J\"\nbit_width: 16\nsymmetry_breaking: 20\nsharing: 3\nflatten: false\ndelay: 0\n";

fn kodkodi(flags: &str, problems: &[&str]) -> Run {
    run(KODKODI, &Vec::from_iter(flags.split_whitespace()), &problems.concat())
}

fn numbers(instances: &[(usize, Instance)]) -> Vec<usize> {
    instances.iter().map(|(number, _)| *number).collect()
}

#[test]
fn a_block_has_its_sections_in_order() {
    let out = kodkodi("-clean-up-inst", &[UNIQUE]).success();
    let (answer, statistics) = out.split_once("---STATS---\n").unwrap();
    let instance = "relations: {s0=[[A2]], r0=[[A0, A2], [A1, A2]]}";
    assert_eq!(answer, format!("*** PROBLEM 1 ***\n\n---OUTCOME---\nSATISFIABLE\n\n---INSTANCE---\n{instance}\n\n"));
    assert_eq!(
        statistics.replace(|character: char| character.is_ascii_digit(), ""),
        "p cnf  \nprimary variables: \nparsing time:  ms\ntranslation time:  ms\nsolving time:  ms\n\n"
    );
}

#[test]
fn nitpick_reads_many_problems_from_many_threads() {
    let problems = [NITPICK_OPTIONS, CONFLICT, NITPICK_OPTIONS, UNIQUE].repeat(20);
    let run = kodkodi("-max-msecs 60000 -max-solutions 100 -max-threads 4", &problems);
    let mut learnt = nitpick(&run);
    learnt.refuted.sort();
    learnt.instances.sort();
    assert_eq!((run.code, learnt.warning), (Some(0), None));
    assert_eq!(learnt.refuted, Vec::from_iter((1..=40).step_by(2)));
    assert_eq!(numbers(&learnt.instances), Vec::from_iter((2..=40).step_by(2)));
    assert!(learnt.instances.iter().all(|(_, instance)| instance["r0"] == [[0, 2], [1, 2]]));
}

#[test]
fn nunchaku_reads_every_outcome() {
    let ask = |flags, problem: &str| nunchaku(&kodkodi(flags, &["solver: \"Lingeling\"\nbit_width : 32\n", problem]));
    let trivial = "univ: u2 bounds s0: [{A1}, {A1}] bounds s1': [{}, {}] solve true;";
    let expected = Instance::from([("s0".into(), vec![vec![1]]), ("s1'".into(), vec![])]);
    assert_eq!(ask("-max-msecs 60000", trivial), Nunchaku::Sat(expected));
    assert_eq!(ask("", "univ: u1 solve false;"), Nunchaku::Unsat);
    assert_eq!(ask("-max-msecs 100", &endless()), Nunchaku::Timeout);
    assert_eq!(ask("", "univ: u1 solve some s0;"), Nunchaku::Error);
}

#[test]
fn solve_all_gives_classes_or_instances_and_no_closing_refutation() {
    for (options, flags, count) in [("", "", 3), ("symmetry_breaking: 0 ", "", 7), ("", "-max-solutions 2", 2)] {
        let run = kodkodi(&format!("-solve-all {flags}"), &[options, NONEMPTY]);
        let learnt = nitpick(&run);
        assert_eq!((learnt.instances.len(), BTreeSet::from_iter(&learnt.instances).len()), (count, count));
        assert_eq!((learnt.refuted, run.success().matches("*** PROBLEM").count()), (vec![], 1));
    }
    let learnt =
        nitpick(&kodkodi("-solve-all -max-solutions 4 -max-threads 1", &[NONEMPTY, CONFLICT, NONEMPTY, NONEMPTY]));
    assert_eq!((numbers(&learnt.instances), learnt.refuted), (vec![1, 1, 1, 3], vec![2]));
}

#[test]
fn enough_instances_end_the_run_after_the_delay() {
    let hasty = kodkodi("-max-solutions 1 -max-threads 2", &[&endless(), UNIQUE]);
    assert_eq!((hasty.code, numbers(&nitpick(&hasty).instances)), (Some(0), vec![2]));
    // The third problem has no delay, so its instance ends the wait.
    let patient = kodkodi("-max-solutions 1 -max-threads 1", &["delay: 600000 ", UNIQUE, CONFLICT, UNIQUE, &endless()]);
    let learnt = nitpick(&patient);
    assert_eq!((patient.code, numbers(&learnt.instances), learnt.refuted), (Some(0), vec![1, 3], vec![2]));
}

#[test]
fn answers_before_the_time_limit_stand() {
    let run = kodkodi("-max-msecs 2000 -max-threads 1", &[CONFLICT, &endless()]);
    run.assert_failure(2, "Ran out of time");
    assert_eq!((nitpick(&run).refuted, run.out.contains("PROBLEM 2")), (vec![1], false));

    let run = kodkodi("-max-threads 1", &["timeout: 50 ", &endless(), UNIQUE]);
    let learnt = nitpick(&run);
    assert_eq!((run.code, numbers(&learnt.instances), learnt.refuted), (Some(2), vec![2], vec![]));
    assert_eq!(learnt.warning.as_deref(), Some("problem timed out"));
}

#[test]
fn an_unanswered_problem_never_passes_for_a_refuted_one() {
    let too_large = "univ: u2000 bounds r0: [{}, {[A0, A1]}] \
                     solve some (univ -> univ -> univ -> univ -> univ -> r0)[0, 1, 2, 3, 4, 5];";
    let run = kodkodi("-max-threads 1", &[too_large, CONFLICT, "timeout: 1 ", &endless()]);
    run.assert_failure(1, "Solve error: ");
    assert_eq!(nitpick(&run).refuted, [2]);
    assert_eq!(nunchaku(&kodkodi("", &[too_large])), Nunchaku::Error);
    let run = kodkodi("-max-threads 1 -max-solutions 1", &[too_large, UNIQUE]);
    assert_eq!((run.code, numbers(&nitpick(&run).instances)), (Some(0), vec![2]));
}

#[test]
fn a_time_limit_below_one_is_no_limit() {
    for flags in ["-max-msecs 0", "-max-msecs -1", "-max-msecs 1 -max-msecs 0"] {
        assert!(kodkodi(flags, &[UNIQUE]).success().contains("---INSTANCE---"));
    }
}

#[test]
fn input_with_no_problem_is_no_error() {
    for input in ["", " \r\n", "\u{feff}// none\n/* at all */"] {
        assert_eq!(kodkodi("", &[input]).success(), "");
    }
}

#[test]
fn the_time_limit_covers_waiting_for_input() {
    let (reader, _kept_open) = std::io::pipe().unwrap();
    let mut command = std::process::Command::new(KODKODI);
    command.args(["-max-msecs", "50"]).stdin(reader).stderr(std::process::Stdio::piped());
    finish(command.spawn().unwrap()).assert_failure(2, "Ran out of time");
}

#[cfg(unix)]
#[test]
fn an_interrupt_exits_with_130() {
    let run = crate::interrupt(KODKODI, &[], &[CONFLICT, &endless()].concat());
    assert_eq!((run.code, nitpick(&run).refuted), (Some(130), vec![1]));
}

#[test]
fn prove_and_verbose_add_sections_that_clients_skip() {
    let run = kodkodi("-prove -verbose", &[CONFLICT]);
    assert_eq!(nitpick(&run).refuted, [1]);
    let out = run.success();
    let sections = Vec::from_iter(out.lines().filter_map(|line| line.strip_prefix("---")?.strip_suffix("---")));
    assert_eq!(sections, ["UNIVERSE", "BOUNDS", "FORMULA", "OUTCOME", "PROOF", "STATS"]);
    assert!(out.contains("minimal core:\n    full\n    empty\n\n"), "{out}");
}

#[test]
fn faults_exit_with_1_and_get_no_answer() {
    let run = kodkodi("", &[UNIQUE, "univ: u3 solve ?;"]);
    run.assert_failure(1, "line 2:15 ");
    assert_eq!(numbers(&nitpick(&run).instances), [1]);
    kodkodi("", &["steps: 1 .. 2 univ: u1\n  solve true;"]).assert_failure(1, "line 2:2 ");
    kodkodi("", &["/* unclosed"]).assert_failure(1, "line 1:0 ");
    for flags in ["-nonsense", "-max-msecs", "-max-threads 0", "-max-solutions many", "-server"] {
        kodkodi(flags, &[UNIQUE]).assert_failure(1, "Usage: kodkodi");
    }
    assert!(kodkodi("-version", &[]).success().starts_with("Kodkodi version 1.5.7 (07-Oct-2021)\n"));
    assert!(kodkodi("-help", &[]).success().starts_with("Usage: kodkodi"));
}
