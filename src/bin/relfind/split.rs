//! `relfind split`.
//!
//! Invariant: paths are printed only once all parts are written, so that a pipeline never takes
//! some of the parts for the whole.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use relfind::kodkodi::{self, Problem};
use relfind::{Decomposition, Error};

use crate::input::{Input, expect_one_state, relation};
use crate::settings::Settings;
use crate::{Status, parts, terminal};

#[derive(clap::Args)]
pub struct Split {
    /// Write one part for each value of these relations, up to isomorphism
    #[arg(long, value_name = "RELATIONS", value_delimiter = ',', required = true)]
    by: Vec<String>,
    /// A new or empty directory for the parts
    #[arg(long, value_name = "DIRECTORY")]
    into: PathBuf,
    /// Refuse to write more parts than this
    #[arg(long, value_name = "N", default_value = "100000")]
    max_parts: usize,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    input: Input,
}

impl Split {
    pub fn run(&self) -> Result<Status> {
        let problems = self.input.read()?;
        terminal::start(true)?;
        problems.for_one(|problem| {
            let paths = match self.write_parts(problem) {
                Ok(paths) => paths,
                Err(error) => {
                    let Some(Error::Stopped(reason)) = error.downcast_ref() else { return Err(error) };
                    let status = Status::of(Some(reason))?;
                    terminal::remark(error);
                    return Ok(status);
                }
            };
            if paths.is_empty() {
                terminal::remark("unsatisfiable: those relations can take no value, so there are no parts");
            }
            terminal::emit(|out| paths.iter().try_for_each(|path| writeln!(out, "{}", path.display())))?;
            Ok(Status::Answered)
        })
    }

    fn write_parts(&self, problem: &Problem) -> Result<Vec<PathBuf>> {
        expect_one_state(problem)?;
        let by = self.by.iter().map(|name| relation(problem, name)).collect::<Result<Vec<_>>>()?;
        let decomposition = Decomposition::new(by, &problem.formula, &problem.bounds)?;
        let directory = self.into.display();
        let entries = fs::create_dir_all(&self.into).and_then(|()| fs::read_dir(&self.into));
        ensure!(
            entries.with_context(|| format!("cannot use {directory}"))?.next().is_none(),
            "{directory} is not empty"
        );
        let mut paths = Vec::new();
        for part in self.settings.solver(problem).split(&decomposition)? {
            let mut part = part?;
            part.timeout = problem.timeout;
            ensure!(
                paths.len() < self.max_parts,
                "there are over {} parts: split by less, or raise --max-parts",
                self.max_parts
            );
            let path = self.into.join(format!("part-{:06}.kki", paths.len() + 1));
            parts::write(&path, &kodkodi::write(&part)?).with_context(|| format!("cannot write {}", path.display()))?;
            paths.push(path);
        }
        Ok(paths)
    }
}
