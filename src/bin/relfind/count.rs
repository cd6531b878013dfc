//! `relfind count`.

use std::io::Write;

use anyhow::{Result, ensure};
use relfind::Error;

use crate::Status;
use crate::input::Input;
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Count {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
}

impl Count {
    pub fn run(&self, out: &mut impl Write) -> Result<Status> {
        self.input.for_each(out, |problem, out| {
            ensure!(problem.steps.is_none(), "a problem with `steps` has traces, which cannot be counted: use `solve`");
            match self.settings.solver(problem).count(&problem.formula, &problem.bounds) {
                Ok(count) => Ok(writeln!(out, "{count}").map(|()| Status::Answered)?),
                Err(stop @ Error::Stopped(_)) => Ok(writeln!(out, "{stop}").map(|()| Status::Stopped)?),
                Err(error) => Err(error.into()),
            }
        })
    }
}
