//! The flags that configure the solver.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use relfind::kodkodi::Problem;
use relfind::sat::External;
use relfind::{Solver, Technique};

use crate::terminal;

// Those of any job that translates. (Clap would take a doc comment for the command's own.)
#[derive(clap::Args)]
pub struct Translation {
    /// Give up on a problem after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Confirm each instance with the independent evaluator
    #[arg(long)]
    verify: bool,
    /// Switch optimisations off, to measure them
    #[arg(long, hide = true, value_delimiter = ',', value_parser = technique, env = "RELFIND_WITHOUT")]
    without: Vec<Technique>,
}

// Those of a job that also searches.
#[derive(clap::Args)]
pub struct Settings {
    #[command(flatten)]
    translation: Translation,
    /// Split a hard search among this many threads
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    /// Use this SAT solver: MiniSat, or a program that answers in `s` and `v` lines. No shell is involved
    #[arg(long, value_name = "PROGRAM")]
    solver: Option<OsString>,
    /// Give the program this argument. Repeat for each one
    #[arg(long, value_name = "ARGUMENT", requires = "solver", allow_hyphen_values = true)]
    solver_arg: Vec<OsString>,
    /// Give the program a file's path, after any prefix, in place of standard input
    #[arg(long, value_name = "PREFIX", requires = "solver", num_args = 0..=1, require_equals = true)]
    solver_file: Option<Option<OsString>>,
    /// Run the program as MiniSat is run: with the formula's path, and then a path for its answer
    #[arg(long, requires = "solver")]
    solver_result_file: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn technique(name: &str) -> Result<Technique, String> {
    let found = Technique::ALL.iter().find(|technique| format!("{technique:?}") == name);
    found.copied().ok_or_else(|| format!("the techniques are {:?}", Technique::ALL))
}

impl Translation {
    /// The solver for `problem`, whose clock starts now.
    pub fn solver(&self, problem: &Problem) -> Solver {
        let solver = Solver::new().symmetry_breaking(problem.symmetry_breaking);
        let mut solver = self.without.iter().copied().fold(solver, Solver::without);
        if self.verify {
            solver = solver.verify(true);
        }
        if let Some(timeout) = self.timeout.into_iter().chain(problem.timeout).min() {
            solver = solver.timeout(timeout);
        }
        terminal::attach(solver).started()
    }
}

impl Settings {
    /// The solver for `problem`, whose clock starts now.
    pub fn solver(&self, problem: &Problem) -> Solver {
        let solver = self.translation.solver(problem).threads(self.threads.get());
        let Some(program) = &self.solver else { return solver };
        let mut external = External::new(program).args(&self.solver_arg);
        if let Some(prefix) = &self.solver_file {
            external = external.file_argument(prefix.clone().unwrap_or_default());
        }
        if self.solver_result_file {
            external = external.result_file();
        }
        solver.backend(move || external.clone())
    }

    pub fn starts_programs(&self) -> bool {
        self.solver.is_some()
    }
}
