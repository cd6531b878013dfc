//! `relfind solve`.

use anyhow::Result;
use relfind::kodkodi::Problem;
use relfind::trace::TraceBounds;
use relfind::{CoreOptions, Diagnosis, Error, Finding, Instance, Outcome, Solver};

use crate::answer::Answer;
use crate::input::{Input, expect_one_state};
use crate::report::Report;
use crate::settings::Settings;
use crate::{Status, terminal};

#[derive(clap::Args)]
pub struct Solve {
    /// Print every instance
    #[arg(long)]
    all: bool,
    /// With --all, print one instance of each isomorphism class
    #[arg(long, requires = "all", conflicts_with_all = ["minimal", "core", "stats"])]
    up_to_isomorphism: bool,
    /// Print an instance from which no tuples can be taken
    #[arg(long)]
    minimal: bool,
    /// If there is no instance, print a minimal set of constraints that conflict
    #[arg(long, conflicts_with_all = ["all", "minimal"])]
    core: bool,
    /// With --core, also name the bounds that take part in the conflict
    #[arg(long, requires = "core", conflicts_with_all = ["all", "minimal", "stats"])]
    blame_bounds: bool,
    /// Print sizes and times after each answer
    #[arg(long, conflicts_with_all = ["all", "minimal", "core"])]
    stats: bool,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
}

impl Solve {
    pub fn run(&self) -> Result<Status> {
        let (problems, is_plain) = (self.input.read()?, !(self.all || self.minimal || self.core));
        terminal::start(!is_plain || self.settings.starts_programs())?;
        problems.for_each(|problem| {
            self.report.check(problem)?;
            let solver = self.settings.solver(problem);
            if is_plain {
                return self.plain(&solver, problem);
            }
            expect_one_state(problem)?;
            let last = if self.all { self.enumerate(&solver, problem) } else { self.refined(&solver, problem) };
            let last = last.or_else(|error| match error.downcast_ref::<Error>() {
                Some(Error::Stopped(reason)) => Ok(Answer::State(Outcome::Stopped(reason.clone()))),
                _ => Err(error),
            })?;
            self.report.write(problem, &last, None)
        })
    }

    fn plain(&self, solver: &Solver, problem: &Problem) -> Result<Status> {
        let (answer, statistics) = if let Some(steps) = &problem.steps {
            let bounds = TraceBounds::new(&problem.bounds, &problem.varying, steps.clone())?;
            let (outcome, statistics) = solver.solve_trace_with_statistics(&problem.formula, &bounds)?;
            (Answer::Trace(outcome), statistics)
        } else {
            let (outcome, statistics) = solver.solve_with_statistics(&problem.formula, &problem.bounds)?;
            (Answer::State(outcome), statistics)
        };
        let status = self.report.write(problem, &answer, Some(&statistics))?;
        if self.stats {
            self.report.write_statistics(&statistics)?;
        }
        Ok(status)
    }

    /// A minimal instance, or an instance or a core.
    fn refined(&self, solver: &Solver, Problem { formula, bounds, .. }: &Problem) -> Result<Answer> {
        if self.minimal {
            return Ok(match solver.explore(formula, bounds).minimal()? {
                Finding::Unproved(instance, reason) => Answer::MaybeMinimal(instance, reason),
                other => Answer::State(other.proved()?.map_or(Outcome::Unsat, Outcome::Sat)),
            });
        }
        Ok(match solver.diagnose(formula, bounds, CoreOptions::new().minimal(true).bounds(self.blame_bounds))? {
            Diagnosis::Sat(instance) => Answer::State(Outcome::Sat(instance)),
            Diagnosis::Unsat(core) => Answer::Core(core),
            Diagnosis::Stopped(reason) => Answer::State(Outcome::Stopped(reason)),
        })
    }

    /// Prints each instance, and gives the answer that closes the list.
    fn enumerate(&self, solver: &Solver, problem: &Problem) -> Result<Answer> {
        let Problem { formula, bounds, .. } = problem;
        let instances: Box<dyn Iterator<Item = relfind::Result<Instance>>> = if self.minimal {
            Box::new(solver.explore(formula, bounds).all_minimal()?)
        } else if self.up_to_isomorphism {
            Box::new(solver.classes(formula, bounds)?)
        } else {
            Box::new(solver.instances(formula, bounds)?)
        };
        let mut count = 0;
        for instance in instances {
            self.report.write(problem, &Answer::State(Outcome::Sat(instance?)), None)?;
            count += 1;
        }
        Ok(if count == 0 { Answer::State(Outcome::Unsat) } else { Answer::Complete(count) })
    }
}
