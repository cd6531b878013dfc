//! The text of the sections of an answer.
//!
//! Invariant: a section ends with its only empty line, which is how clients find its end.

use std::fmt::{self, Display};
use std::time::Duration;

use relfind::kodkodi::Problem;
use relfind::{Core, Instance, Statistics, TupleSet};

pub fn header(number: usize) -> String {
    format!("*** PROBLEM {number} ***\n\n")
}

fn section(name: &str, body: impl Display) -> String {
    format!("---{name}---\n{body}\n\n")
}

/// For text that may hold a label's line breaks. Indented, no line of it is empty or starts a section.
fn free_section(name: &str, body: impl Display) -> String {
    section(name, format!("  {}", body.to_string().replace('\n', "\n  ")))
}

fn separated<I: Iterator<Item: Display>>(items: impl Fn() -> I) -> impl Display {
    fmt::from_fn(move |f| {
        items().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}

fn tuples(set: &TupleSet) -> String {
    let rows = || set.iter().map(|tuple| format!("[{}]", separated(|| tuple.atoms())));
    format!("[{}]", separated(rows))
}

pub fn problem(Problem { formula, bounds, .. }: &Problem) -> String {
    let bound = |relation: &relfind::Relation| {
        let [lower, upper] =
            [bounds.lower(relation), bounds.upper(relation)].map(|set| set.map(tuples).unwrap_or_default());
        format!("{}: [{lower}, {upper}]", relation.name())
    };
    section("UNIVERSE", format!("[{}]", separated(|| bounds.universe().atoms())))
        + &section("BOUNDS", format!("{{{}}}", separated(|| bounds.relations().map(bound))))
        + &free_section("FORMULA", formula)
}

/// Never `TRIVIALLY_SATISFIABLE`, which Nunchaku cannot read.
pub fn satisfiable(instance: &Instance) -> String {
    let values = || instance.relations().map(|(relation, value)| format!("{}={}", relation.name(), tuples(value)));
    section("OUTCOME", "SATISFIABLE") + &section("INSTANCE", format!("relations: {{{}}}", separated(values)))
}

pub fn unsatisfiable(is_trivial: bool) -> String {
    section("OUTCOME", if is_trivial { "TRIVIALLY_UNSATISFIABLE" } else { "UNSATISFIABLE" })
}

pub fn proof(core: &Core) -> String {
    free_section("PROOF", core)
}

pub fn statistics(parsing: Duration, statistics: &Statistics) -> String {
    let Statistics { variables, clauses, inputs, translation_time, solving_time, .. } = *statistics;
    let [parsing, translation, solving] = [parsing, translation_time, solving_time].map(|time| time.as_millis());
    let sizes = format!("p cnf {variables} {clauses}\nprimary variables: {inputs}");
    let times = format!("parsing time: {parsing} ms\ntranslation time: {translation} ms\nsolving time: {solving} ms");
    section("STATS", format!("{sizes}\n{times}"))
}

/// The statistics of one step of an enumeration, which has no sizes to give.
pub fn times(parsing: Duration, solving: Duration) -> String {
    section("STATS", format!("parsing time: {} ms\nsolving time: {} ms", parsing.as_millis(), solving.as_millis()))
}
