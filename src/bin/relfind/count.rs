//! `relfind count`.

use std::io::Write;

use anyhow::Result;
use relfind::{Error, Solver};

use crate::input::{Input, expect_one_state};
use crate::settings::Settings;
use crate::{Status, terminal};

#[derive(clap::Args)]
pub struct Count {
    /// Count instances that differ only by a renaming of interchangeable atoms as one
    #[arg(long)]
    up_to_isomorphism: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
}

impl Count {
    pub fn run(&self) -> Result<Status> {
        let problems = self.input.read()?;
        terminal::start(true)?;
        problems.for_each(|problem| {
            expect_one_state(problem)?;
            let count = if self.up_to_isomorphism { Solver::count_classes } else { Solver::count };
            let (status, line) = match count(&self.settings.solver(problem), &problem.formula, &problem.bounds) {
                Ok(count) => (Status::Answered, count.to_string()),
                Err(Error::Stopped(reason)) => (Status::of(Some(&reason))?, format!("stopped: {reason}")),
                Err(error) => return Err(error.into()),
            };
            terminal::emit(|out| writeln!(out, "{line}"))?;
            Ok(status)
        })
    }
}
