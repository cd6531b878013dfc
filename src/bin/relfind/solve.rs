//! `relfind solve`.

use std::io::Write;

use anyhow::Result;
use relfind::trace::TraceBounds;

use crate::Status;
use crate::input::Input;
use crate::report::Report;
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Solve {
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
}

impl Solve {
    pub fn run(&self, out: &mut impl Write) -> Result<Status> {
        self.input.for_each(out, |problem, out| {
            let solver = self.settings.solver(problem);
            if let Some(steps) = &problem.steps {
                let bounds = TraceBounds::new(&problem.bounds, &problem.varying, steps.clone())?;
                let (outcome, statistics) = solver.solve_trace_with_statistics(&problem.formula, &bounds)?;
                return self.report.write(out, &outcome, &statistics);
            }
            let (outcome, statistics) = solver.solve_with_statistics(&problem.formula, &problem.bounds)?;
            self.report.write(out, &outcome, &statistics)
        })
    }
}
