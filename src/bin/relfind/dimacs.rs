//! `relfind dimacs`.
//!
//! A problem always gives the same clauses, so reading a model back needs the problem and no map.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use relfind::dimacs::{Export, Symmetry};
use relfind::{Error, Outcome};

use crate::answer::Answer;
use crate::input::{Input, expect_one_state};
use crate::report::Report;
use crate::settings::Translation;
use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(group(
    clap::ArgGroup::new("looks").args(["format", "json", "hide", "label", "project"]).multiple(true).requires("model")
))]
pub struct Dimacs {
    /// Add a symmetry predicate, which speeds up solving and spoils counting
    #[arg(long)]
    break_symmetry: bool,
    /// Print the instance in this output of a SAT solver, or - for standard input. Repeat the flags of the export
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    translation: Translation,
    #[command(flatten)]
    input: Input,
}

impl Dimacs {
    pub fn run(&self) -> Result<Status> {
        let both_piped = self.input.file.as_os_str() == "-" && self.model.as_ref() == Some(&self.input.file);
        ensure!(!both_piped, "the problem and the model cannot both come from standard input");
        let problems = self.input.read()?;
        terminal::start(true)?;
        problems.for_one(|problem| {
            expect_one_state(problem)?;
            self.report.check(problem)?;
            let symmetry = if self.break_symmetry { Symmetry::Broken } else { Symmetry::Kept };
            let export = match self.translation.solver(problem).dimacs(&problem.formula, &problem.bounds, symmetry) {
                Err(stop @ Error::Stopped(_)) => {
                    terminal::remark(stop);
                    return Ok(Status::Stopped);
                }
                export => export?,
            };
            // What follows waits for other programs, which may be using the terminal.
            terminal::finish();
            let Some(model) = &self.model else {
                return Ok(terminal::emit(|out| export.write(out)).map(|()| Status::Answered)?);
            };
            let outcome =
                read(&export, model).with_context(|| format!("cannot read a model from {}", model.display()))?;
            self.report.write(problem, &Answer::State(outcome), None)
        })
    }
}

fn read(export: &Export, model: &Path) -> Result<Outcome> {
    Ok(if model.as_os_str() == "-" {
        export.read_outcome(io::stdin())
    } else {
        export.read_outcome(File::open(model)?)
    }?)
}
