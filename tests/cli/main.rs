//! The two programs, run as their users run them.

mod clients;
mod endings;
mod kodkodi;
mod pipelines;
#[cfg(unix)]
#[path = "../backends/programs.rs"]
mod programs;
mod solve;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

const RELFIND: &str = env!("CARGO_BIN_EXE_relfind");
const KODKODI: &str = env!("CARGO_BIN_EXE_kodkodi");

/// Its one instance has `s0 = {A2}` and `r0 = {A0->A2, A1->A2}`.
const UNIQUE: &str = "univ: u3 bounds s0: {A2} bounds r0: [{}, u2 -> u1@2] solve r0.s0 = A0 + A1;\n";
/// Seven instances, in three isomorphism classes, of which three instances are minimal.
const NONEMPTY: &str = "univ: u3 bounds s0: [{}, u3] solve some s0;\n";
/// The first and the last constraint conflict.
const CONFLICT: &str = "univ: u3 bounds s0: [{}, u3] bounds s1: [{}, u3] \
                        solve LABEL(\"full\", some s0) && some s1 && LABEL(\"empty\", no s0);\n";

/// Unsatisfiable, and beyond any SAT solver: too many pigeons for the holes. A fixed chain tells all atoms apart.
fn endless() -> String {
    let chain = Vec::from_iter((0..60).map(|atom| format!("[A{atom}, A{}]", atom + 1))).join(", ");
    format!(
        "univ: u61 bounds s0: u31 bounds s1: u30@31 bounds r0: [{{}}, u31 -> u30@31] bounds r1: {{{chain}}} solve \
         (all [S0: one s0] | some S0.r0) && (all [S1: one s1] | lone r0.S1) && (all [S0: one s0] | S0.r0 in S0.^r1);\n"
    )
}

#[derive(Debug)]
struct Run {
    code: Option<i32>,
    out: String,
    err: String,
}

fn start(program: &str, arguments: &[&str], input: &str) -> Child {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{program}: {error}"));
    // A program that refuses its flags reads nothing.
    drop(child.stdin.take().unwrap().write_all(input.as_bytes()));
    child
}

fn finish(child: Child) -> Run {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code(), out, err }
}

fn run(program: &str, arguments: &[&str], input: &str) -> Run {
    finish(start(program, arguments, input))
}

#[cfg(unix)]
fn signal(child: &Child, name: &str) {
    run("sh", &["-c", "kill -$0 $1", name, &child.id().to_string()], "").success();
}

/// Sends Ctrl-C's signal once the program has printed a line.
#[cfg(unix)]
fn interrupt(program: &str, arguments: &[&str], input: &str) -> Run {
    let mut child = start(program, arguments, input);
    let (mut reader, mut out) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    reader.read_line(&mut out).unwrap();
    signal(&child, "INT");
    reader.read_to_string(&mut out).unwrap();
    Run { out, ..finish(child) }
}

impl Run {
    /// The output of a run that went well.
    #[track_caller]
    fn success(self) -> String {
        assert!(self.code == Some(0) && self.err.is_empty(), "{self:?}");
        self.out
    }

    #[track_caller]
    fn assert_failure(&self, code: i32, message: &str) {
        assert!(self.code == Some(code) && self.err.contains(message), "{self:?}");
    }
}

fn objects(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
