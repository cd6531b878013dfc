//! The flags that configure the solver.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use relfind::kodkodi::Problem;
use relfind::{Solver, Technique};

#[derive(clap::Args)]
pub struct Settings {
    /// Give up on a problem after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Race strategies on up to this many threads
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    /// Confirm each instance with the independent evaluator
    #[arg(long)]
    verify: bool,
    /// Switch optimisations off, to measure them
    #[arg(long, hide = true, value_delimiter = ',', value_parser = technique, env = "RELFIND_WITHOUT")]
    without: Vec<Technique>,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn technique(name: &str) -> Result<Technique, String> {
    let found = Technique::ALL.iter().find(|technique| format!("{technique:?}") == name);
    found.copied().ok_or_else(|| format!("the techniques are {:?}", Technique::ALL))
}

impl Settings {
    /// The solver for `problem`, whose clock starts now.
    pub fn solver(&self, problem: &Problem) -> Solver {
        let mut solver = self.without.iter().copied().fold(Solver::new(), Solver::without).threads(self.threads.get());
        if self.verify {
            solver = solver.verify(true);
        }
        if let Some(timeout) = self.timeout.into_iter().chain(problem.timeout).min() {
            solver = solver.timeout(timeout);
        }
        solver.started()
    }
}
