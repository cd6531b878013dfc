//! Reads the problems of a file, and says where a fault lies.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use relfind::kodkodi::{self, Problem};

use crate::Status;

#[derive(clap::Args)]
pub struct Input {
    /// A file of problems, or - for standard input
    file: PathBuf,
}

impl Input {
    /// Gives each problem in turn to `answer`, and shows each answer as soon as it is written.
    pub fn for_each<W: Write>(
        &self,
        out: &mut W,
        mut answer: impl FnMut(&Problem, &mut W) -> Result<Status>,
    ) -> Result<Status> {
        let (name, text) = if self.file.as_os_str() == "-" {
            ("standard input".to_owned(), io::read_to_string(io::stdin()))
        } else {
            (self.file.display().to_string(), std::fs::read_to_string(&self.file))
        };
        let mut status = Status::Answered;
        for (index, problem) in kodkodi::read(&text.with_context(|| format!("cannot read {name}"))?).enumerate() {
            let problem = problem.with_context(|| name.clone())?;
            let place = || problem.position.map_or(String::new(), |position| format!(" (line {})", position.line));
            status =
                status.max(answer(&problem, out).with_context(|| format!("{name}: problem {}{}", index + 1, place()))?);
            out.flush()?;
        }
        Ok(status)
    }
}
