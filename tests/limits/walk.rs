//! Asks every question under each limit, and reads the source to see that none is left out.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use relfind::{Cancel, Error, Expr, Result, Solver, Stop};

use crate::questions::QUESTIONS;
use crate::{Case, endless};

/// The types that hold a solver's limits. Any other function that takes a solver counts too.
const HOLDERS: [&str; 6] = ["Solver", "Search", "Explorer", "Traces", "Triple", "Model"];

/// Their functions that only set, read or prepare something, or that take no solver's limits.
const NO_QUESTIONS: [(&str, &str); 6] = [
    (
        "Solver",
        "new backend timeout deadline cancel_with conflict_budget memory_budget on_progress symmetry_breaking \
         threads verify verifies interrupt eager with_limits_of without started reserve search explore traces",
    ),
    (
        "Search",
        "new add declare push pop instance constraints bounds solver set_limits statistics fresh tuple \
         optional_tuples all tally add_clause holds failed",
    ),
    ("Explorer", "over assuming"),
    ("Traces", "set_limits"),
    ("Triple", "new ensures check violation"),
    ("Model", "new set enumeration field relation order fact univ set_solver problem"),
];

/// Runs `ask` on a thread, so that one which never ends fails the test and does not hang it.
pub fn in_good_time(name: &str, ask: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(ask()));
    receiver.recv_timeout(Duration::from_secs(60)).unwrap_or_else(|_| panic!("{name} goes on"))
}

fn walk(case: fn() -> Case, solver: fn() -> Solver, expected: impl Fn(&Error) -> bool) {
    for &(name, ask) in QUESTIONS {
        let ending = in_good_time(name, move || ask(&solver(), &case()));
        assert!(ending.as_ref().is_err_and(&expected), "{name}: {ending:?}");
    }
}

fn endless_case() -> Case {
    Case::new(2, 30, |free| endless() & free.some())
}

const SOON: Duration = Duration::from_millis(20);

#[test]
fn every_question_meets_a_deadline_and_a_timeout() {
    let out_of_time = |error: &Error| *error == Stop::Timeout.into();
    walk(endless_case, || Solver::new().deadline(Instant::now() + SOON), out_of_time);
    walk(endless_case, || Solver::new().timeout(SOON), out_of_time);
}

#[test]
fn every_question_can_be_cancelled() {
    let cancelled_soon = || {
        let cancel = Cancel::new();
        let solver = Solver::new().cancel_with(&cancel);
        thread::spawn(move || {
            thread::sleep(SOON);
            cancel.cancel();
        });
        solver
    };
    walk(endless_case, cancelled_soon, |error| *error == Stop::Cancelled.into());
}

#[test]
fn every_question_keeps_to_a_small_budget() {
    const BUDGET: usize = 1 << 20;
    let wide = || {
        let cube = (Expr::univ() * Expr::univ() * Expr::univ() * Expr::univ()).project([3, 0, 1, 2]);
        Case::new(2, 30, |free| cube.count().gt(free.count()) & free.some())
    };
    let refused = |error: &Error| matches!(error, Error::TooLarge { limit: BUDGET, .. });
    walk(wide, || Solver::new().memory_budget(BUDGET), refused);
}

/// `Type::function` for each public function under `folder` that has or takes a solver's limits.
fn limited_functions(folder: &Path, found: &mut Vec<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            if !path.ends_with("bin") {
                limited_functions(&path, found);
            }
            continue;
        }
        let (source, mut owner) = (fs::read_to_string(&path).unwrap(), "");
        let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let mut offset = 0;
        for line in source.split_inclusive('\n') {
            if line.starts_with("impl") {
                owner = line.split([' ', '<', ':']).find(|word| word.starts_with(char::is_uppercase)).unwrap_or("");
            } else if line.starts_with('}') {
                owner = "";
            } else if let Some(rest) = line.trim_start().strip_prefix("pub fn ") {
                let signature = source[offset..].split('{').next().unwrap();
                if HOLDERS.contains(&owner) || signature.contains("&Solver") {
                    found.push(format!("{owner}::{}", rest.split(|letter| !is_name(letter)).next().unwrap()));
                }
            }
            offset += line.len();
        }
    }
}

#[test]
fn no_question_is_left_out() {
    let mut public = Vec::new();
    limited_functions(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut public);
    let others =
        NO_QUESTIONS.iter().flat_map(|(owner, names)| names.split(' ').map(move |name| format!("{owner}::{name}")));
    let listed = Vec::from_iter(QUESTIONS.iter().map(|(name, _)| name.to_string()).chain(others));
    let missing = |from: &[String], all: &[String]| Vec::from_iter(all.iter().filter(|it| !from.contains(it)).cloned());
    assert_eq!(missing(&listed, &public), [""; 0], "add these to `QUESTIONS`, or else to `NO_QUESTIONS`");
    assert_eq!(missing(&public, &listed), [""; 0], "these are not in the source");
}
