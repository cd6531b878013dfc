//! External programs that misbehave, played by shell scripts.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Duration;

use relfind::sat::{Answer, Backend, External, Limits, Literal};
use relfind::{Cancel, Error, Outcome, Solver, Stop};

use crate::common::Problem;
use crate::common::structures::SIMPLE_GRAPHS;

fn script(text: &str) -> External {
    External::new("sh").args(["-c", text, "mock"])
}

fn literals(numbers: &[i32]) -> Vec<Literal> {
    numbers.iter().map(|&number| Literal::from_dimacs(number).unwrap()).collect()
}

/// Asks a question whose only model is `-1 2 3`.
fn ask(mut backend: External) -> Result<Answer, String> {
    backend.add_clause(&literals(&[1, 2]));
    backend.add_clause(&literals(&[-1]));
    backend.solve(&literals(&[3]), &Limits::default()).map_err(|failure| failure.to_string())
}

fn solve_with(solver: Solver, backend: External) -> relfind::Result<Outcome> {
    let (Problem { formula, bounds }, _) = SIMPLE_GRAPHS.on(3).unwrap();
    solver.backend(move || backend.clone()).solve(formula, &bounds)
}

/// The state that `ps` shows, which is empty once a process is reaped.
fn state_of(pid: &str) -> String {
    let output = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let tries = (0..2000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    assert!(tries.into_iter().any(|_| holds()), "never happened: {what}");
}

/// Runs a wrapper and its child, both of which would outlast the test, and then `rest`.
fn lingering(record: &Path, rest: &str) -> External {
    script(&format!("trap '' TERM INT; sleep 600 & echo $$ $! > \"$1.new\"; mv \"$1.new\" \"$1\"; {rest}"))
        .args([record])
}

fn expect_gone(record: &Path) {
    let pids = fs::read_to_string(record).unwrap();
    let (wrapper, child) = pids.trim().split_once(' ').unwrap();
    assert_eq!(state_of(wrapper), "");
    // An orphan is for the system to reap.
    eventually("the child ends", || state_of(child).chars().next().is_none_or(|state| state == 'Z'));
}

#[test]
fn good_replies_are_accepted() {
    for (text, answer) in [
        ("echo s SATISFIABLE; echo v -1 2 3 0; exit 10", Answer::Sat),
        (r"printf 'c \377\r\n\r\nv 3\r\nc\r\nv 2 0\r\ns SATISFIABLE'", Answer::Sat),
        ("echo s UNSATISFIABLE; exit 20", Answer::Unsat),
        ("echo s UNSATISFIABLE; echo s UNSATISFIABLE; echo warning >&2", Answer::Unsat),
    ] {
        assert_eq!(ask(script(text)), Ok(answer), "{text}");
    }
}

#[test]
fn bad_replies_are_errors_that_name_the_cause() {
    for (text, cause) in [
        ("true", "has no status line"),
        ("exit 20", "has no status line"),
        ("echo out of memory >&2; exit 1", "exit status: 1; its standard error ends with \"out of memory\""),
        ("echo s UNSATISFIABLE; kill -KILL $$", "signal: 9"),
        ("echo s UNSATISFIABLE; exit 3", "exit status: 3"),
        ("echo s UNSATISFIABLE; exit 10", "exit code 10 contradicts"),
        ("echo s SATISFIABLE; echo v -1 2 3 0; exit 20", "exit code 20 contradicts"),
        ("echo s UNSATISFIABLE; echo cannot go on", "line 2 of the output is no `c`, `s` or `v` line"),
        ("echo s UNSATISFIABLE; echo s SATISFIABLE", "contradicts an earlier status"),
        ("echo s SATISFIABLE; echo s UNSATISFIABLE", "contradicts an earlier status"),
        ("echo s UNSATISFIABLE; echo v -1 2 3 0", "and yet has a model"),
        ("echo s UNSATISFIABLE, perhaps", "unknown status"),
        ("echo s UNKNOWN", "gave up"),
        ("echo s SATISFIABLE", "has no model"),
        ("echo s SATISFIABLE; echo v -1 2 3", "cut short"),
        ("echo s SATISFIABLE; echo v 1 2 3 0", "falsifies clause 2, [-1]"),
        ("echo s SATISFIABLE; echo v -1 2 -3 0", "falsifies clause 3, [3]"),
        ("echo s SATISFIABLE; echo v 1 -1 2 3 0", "both values"),
        ("echo s SATISFIABLE; echo v -1 2 3 4 0", "has variable 4, but the formula has only 3"),
        ("echo s SATISFIABLE; echo v -2147483648 0", "in place of a literal"),
        ("echo s SATISFIABLE; echo v -1 2 0 3 0", "after the 0"),
        ("yes", "line 1 of the output"),
        (r"yes | tr -d '\n'", "is longer than"),
        ("cat /dev/zero", "zero byte"),
    ] {
        let error = ask(script(text)).expect_err(text);
        assert!(error.starts_with("`sh`: ") && error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_result_file_is_the_whole_reply() {
    let ask = |result: &str, code| {
        // The output closes before the result is written.
        let text =
            format!("echo chatter; exec >&-; grep -q 'p cnf 3 3' \"$1\" && printf -- '{result}' > \"$2\"; exit {code}");
        ask(script(&text).result_file())
    };
    assert_eq!(ask(r"SAT\n-1 2 3 0\n", 10), Ok(Answer::Sat));
    assert_eq!(ask(r"-1 2 3 0\n", 10), Ok(Answer::Sat));
    assert_eq!(ask(r"UNSAT\n", 20), Ok(Answer::Unsat));
    for (result, code, cause) in [
        ("", 20, "in its result file, the output has no status line"),
        (r"INDET\n", 0, "gave up"),
        (r"UNSAT\n", 10, "contradicts"),
        (r"UNSAT\n-1 2 3 0", 20, "and yet has a model"),
        (r"SAT\n-1 2", 10, "cut short"),
        (r"1 2 3 0", 10, "falsifies"),
    ] {
        assert!(ask(result, code).unwrap_err().contains(cause), "{result}");
    }
}

#[test]
fn a_descendant_of_minisat_gets_a_result_file_by_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("glucose");
    std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    let text = "echo s SATISFIABLE; echo SAT; echo -1 2 3 0 > \"$2\"; exit 10";
    assert_eq!(ask(External::new(program).args(["-c", text, "mock"])), Ok(Answer::Sat));
}

#[test]
fn a_missing_program_stops_the_search() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = solve_with(Solver::new(), External::new(folder.path().join("absent")));
    assert!(matches!(&outcome, Ok(Outcome::Stopped(Stop::Backend(why))) if why.contains("absent`: cannot be started")));
}

#[test]
fn a_conflict_budget_is_refused() {
    assert!(matches!(solve_with(Solver::new().conflict_budget(9), script("true")), Err(Error::Usage(_))));
}

#[test]
fn the_formula_and_the_arguments_arrive_as_given() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("a b; $HOME 'c' *");
    for backend in [
        script("cat > \"$1\"; echo s UNSATISFIABLE").args([&copy]),
        script("cat \"${2#--in=}\" - > \"$1\"; echo \"$2\" > \"$1.name\"; echo s UNSATISFIABLE")
            .args([&copy])
            .file_argument("--in="),
    ] {
        assert_eq!(ask(backend), Ok(Answer::Unsat));
        assert_eq!(fs::read_to_string(&copy).unwrap(), "p cnf 3 3\n1 2 0\n-1 0\n3 0\n");
        fs::remove_file(&copy).unwrap();
    }
    let argument = fs::read_to_string(copy.with_extension("name")).unwrap();
    assert!(!Path::new(argument.trim().strip_prefix("--in=").unwrap()).exists());
}

#[test]
fn large_input_and_output_cannot_deadlock() {
    const VARIABLES: i32 = 200_000;
    let noise = r"yes c | head -n 200000; yes | head -n 200000 >&2; yes 'c ' | head -n 4000000 | tr -d '\n'; echo";
    let model = format!(r"echo s SATISFIABLE; printf 'v '; seq {VARIABLES} | tr '\n' ' '; echo 0");
    for text in [format!("{noise}; sed 's/^/c /'; {model}"), model] {
        let mut backend = script(&text);
        (1..=VARIABLES).for_each(|variable| backend.add_clause(&literals(&[variable])));
        assert_eq!(backend.solve(&[], &Limits::default()).unwrap(), Answer::Sat);
    }
}

#[test]
fn cancelling_kills_the_program_and_its_children() {
    // The second has answered and closed its output, but does not exit.
    for rest in ["wait", "kill -KILL $!; echo s UNSATISFIABLE; exec sleep 600 >&-"] {
        let (folder, cancel) = (tempfile::tempdir().unwrap(), Cancel::new());
        let record = folder.path().join("pids");
        thread::scope(|scope| {
            scope.spawn(|| {
                eventually("the program starts", || record.exists());
                cancel.cancel();
            });
            let outcome = solve_with(Solver::new().cancel_with(&cancel), lingering(&record, rest));
            assert_eq!(outcome, Ok(Outcome::Stopped(Stop::Cancelled)));
        });
        expect_gone(&record);
    }
}

#[test]
fn a_timeout_kills_the_program_and_its_children() {
    let folder = tempfile::tempdir().unwrap();
    let record = folder.path().join("pids");
    // On a busy machine, a short timeout may pass before the program has started.
    for timeout in (0..8).map(|doublings| Duration::from_millis(200 << doublings)).take_while(|_| !record.exists()) {
        let outcome = solve_with(Solver::new().timeout(timeout), lingering(&record, "wait"));
        assert_eq!(outcome, Ok(Outcome::Stopped(Stop::Timeout)));
    }
    expect_gone(&record);
}

#[test]
fn nothing_outlives_an_answer_or_an_error() {
    for (rest, answer) in [("echo s UNSATISFIABLE", Some(Answer::Unsat)), ("echo garbage; wait", None)] {
        let folder = tempfile::tempdir().unwrap();
        let record = folder.path().join("pids");
        assert_eq!(ask(lingering(&record, rest)).ok(), answer);
        expect_gone(&record);
    }
}
