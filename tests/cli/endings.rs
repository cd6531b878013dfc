//! Runs that a signal or an unwritable stream cuts short.
#![cfg(target_os = "linux")]

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Child;
use std::time::Duration;
use std::{fs, thread};

use signal_hook::consts::{SIGHUP, SIGTERM};

use crate::clients::nitpick;
use crate::{KODKODI, NONEMPTY, RELFIND, Run, UNIQUE, endless, finish, run, signal, start};

/// Runs a line of shell, in which `$0` is `program`.
fn shell(program: &str, line: &str, input: &str) -> Run {
    run("sh", &["-c", line, program], input)
}

fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..6000).inspect(|_| thread::sleep(Duration::from_millis(10))).any(|_| holds()));
}

fn entries(directory: &Path) -> usize {
    fs::read_dir(directory).map_or(0, Iterator::count)
}

/// Starts a solve after the shell's `preamble`, and gives the process number of its solver, which never answers.
fn stuck_solve(preamble: &str, directory: &Path) -> (Child, String) {
    let (record, solver) = (directory.join("pid"), r#"echo $$ > "$0.new"; mv "$0.new" "$0"; exec sleep 600"#);
    let line =
        format!(r#"{preamble} exec "$0" solve - --solver sh --solver-arg -c --solver-arg "$1" --solver-arg "$2""#);
    // The tests may themselves run under `nohup`.
    let child =
        start("env", &["--default-signal", "sh", "-c", &line, RELFIND, solver, record.to_str().unwrap()], &endless());
    wait_until(|| record.exists());
    (child, fs::read_to_string(record).unwrap().trim().to_owned())
}

#[test]
fn a_signal_ends_the_external_solver_and_then_the_command() {
    for (name, number) in [("TERM", SIGTERM), ("HUP", SIGHUP)] {
        let directory = tempfile::tempdir().unwrap();
        let (child, solver) = stuck_solve("", directory.path());
        signal(&child, name);
        assert_eq!(child.wait_with_output().unwrap().status.signal(), Some(number));
        assert!(!Path::new("/proc").join(solver).exists());
    }
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    let directory = tempfile::tempdir().unwrap();
    let (child, _) = stuck_solve("trap '' HUP;", directory.path());
    signal(&child, "HUP");
    signal(&child, "TERM");
    assert_eq!(child.wait_with_output().unwrap().status.signal(), Some(SIGTERM));
}

#[test]
fn unwritable_output_is_an_error_and_no_panic() {
    for command in ["solve -", "solve - --json", "solve - --all", "count -", "dimacs -", "solve /no/such/file"] {
        assert_eq!(shell(RELFIND, &format!("\"$0\" {command} >/dev/full 2>&1"), UNIQUE).code, Some(1), "{command}");
    }
    for flags in ["", "-help", "-nonsense"] {
        assert_eq!(shell(KODKODI, &format!("\"$0\" {flags} >/dev/full 2>&1"), UNIQUE).code, Some(1), "{flags}");
    }
}

#[test]
fn an_unwritable_standard_error_costs_no_answer_and_no_exit_code() {
    let problems = ["timeout: 1 ", &endless(), UNIQUE].concat();
    let run = shell(KODKODI, "\"$0\" -max-threads 1 2>/dev/full", &problems);
    assert_eq!((run.code, nitpick(&run).instances.len()), (Some(2), 1));
    let run = shell(RELFIND, "\"$0\" solve - --format dot 2>/dev/full", &problems);
    assert_eq!((run.code, run.out.contains("digraph")), (Some(3), true));
}

#[test]
fn a_split_that_cannot_print_its_paths_leaves_no_parts() {
    let directory = tempfile::tempdir().unwrap();
    let line = format!("\"$0\" split - --by s0 --into '{}' >/dev/full", directory.path().display());
    shell(RELFIND, &line, NONEMPTY).assert_failure(1, "No space left");
    assert_eq!(entries(directory.path()), 0);
}

#[test]
fn a_split_that_a_signal_ends_leaves_no_parts() {
    for (name, code) in [("INT", Some(130)), ("TERM", None)] {
        let directory = tempfile::tempdir().unwrap();
        let arguments = ["split", "-", "--by", "r0", "--into", directory.path().to_str().unwrap()];
        let child = start(RELFIND, &arguments, "univ: u6 bounds r0: [{}, all] solve true;");
        wait_until(|| entries(directory.path()) > 0);
        signal(&child, name);
        let run = finish(child);
        assert_eq!((run.code, &*run.out, entries(directory.path())), (code, "", 0));
    }
}
