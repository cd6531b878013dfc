//! The Kodkodi text format, judged by the evaluator.

#[path = "../common/mod.rs"]
mod common;

mod bounds;
mod errors;
mod expressions;
mod scale;
mod standard;
mod writing;

use std::collections::BTreeSet;

use relfind::Instance;
use relfind::kodkodi::{self, Problem, ReadError};

/// The only problem in `text`.
#[track_caller]
fn problem(text: &str) -> Problem {
    let mut problems =
        kodkodi::read(text).collect::<Result<Vec<_>, _>>().unwrap_or_else(|error| panic!("{error} in {text:.2000}"));
    assert_eq!(problems.len(), 1);
    problems.remove(0)
}

#[track_caller]
fn error(text: &str) -> ReadError {
    kodkodi::read(text).find_map(Result::err).unwrap_or_else(|| panic!("no error in {text:.2000}"))
}

/// Whether the formula is true of the lower bounds.
#[track_caller]
fn holds(problem: &Problem) -> bool {
    problem.bounds.least_instance().satisfies(&problem.formula).unwrap()
}

#[track_caller]
fn reread(original: &Problem) -> Problem {
    problem(&kodkodi::write(original).unwrap())
}

fn indices(set: &relfind::TupleSet) -> Vec<Vec<usize>> {
    set.iter().map(|tuple| tuple.indices().collect()).collect()
}

/// Every instance, by the positions of its atoms, which writing keeps.
fn instances(problem: &Problem) -> BTreeSet<Vec<Vec<Vec<usize>>>> {
    let values = |instance: &Instance| Vec::from_iter(instance.relations().map(|(_, tuples)| indices(tuples)));
    BTreeSet::from_iter(common::brute_force(&problem.formula, &problem.bounds).iter().map(values))
}
