//! Reads the problems of a file, and says where a fault lies.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use relfind::Relation;
use relfind::kodkodi::{self, Problem};

use crate::{Status, signals, terminal};

#[derive(clap::Args)]
pub struct Input {
    /// A file of problems, or - for standard input
    pub file: PathBuf,
    /// Take only this problem of the file, counted from 1
    #[arg(long, value_name = "N")]
    problem: Option<NonZeroUsize>,
}

/// The text of an [`Input`].
pub struct Problems {
    name: String,
    text: String,
    chosen: Option<usize>,
}

impl Input {
    pub fn read(&self) -> Result<Problems> {
        let (name, text) = if self.file.as_os_str() == "-" {
            ("standard input".to_owned(), io::read_to_string(io::stdin()))
        } else {
            (self.file.display().to_string(), std::fs::read_to_string(&self.file))
        };
        let text = text.with_context(|| format!("cannot read {name}"))?;
        Ok(Problems { name, text, chosen: self.problem.map(NonZeroUsize::get) })
    }
}

impl Problems {
    /// Gives each problem in turn to `answer`, until a signal comes.
    pub fn for_each(&self, mut answer: impl FnMut(&Problem) -> Result<Status>) -> Result<Status> {
        let (mut status, mut count) = (Status::Answered, 0);
        for problem in kodkodi::read(&self.text) {
            let problem = problem.with_context(|| self.name.clone())?;
            count += 1;
            if self.chosen.is_none_or(|chosen| chosen == count) {
                status = status.max(self.answer(count, &problem, &mut answer)?);
            }
            if self.chosen == Some(count) || signals::received() {
                return Ok(status);
            }
        }
        ensure!(self.chosen.is_none(), "{} ends with problem {count}", self.name);
        Ok(status)
    }

    /// Like [`Self::for_each`], for a job that takes exactly one problem.
    pub fn for_one(&self, answer: impl FnMut(&Problem) -> Result<Status>) -> Result<Status> {
        if self.chosen.is_some() {
            return self.for_each(answer);
        }
        let problems = kodkodi::read(&self.text).take(2).collect::<Result<Vec<_>, _>>();
        let problems = problems.with_context(|| self.name.clone())?;
        ensure!(problems.len() == 1, "{} has several problems: choose one with --problem", self.name);
        self.answer(1, &problems[0], answer)
    }

    fn answer(
        &self,
        number: usize,
        problem: &Problem,
        answer: impl FnOnce(&Problem) -> Result<Status>,
    ) -> Result<Status> {
        terminal::announce(number);
        let place = || problem.position.map_or(String::new(), |position| format!(" (line {})", position.line));
        answer(problem).with_context(|| format!("{}: problem {number}{}", self.name, place()))
    }
}

pub fn relation<'p>(problem: &'p Problem, name: &str) -> Result<&'p Relation> {
    let found = problem.bounds.relations().find(|relation| relation.name() == name.trim());
    found.with_context(|| format!("there is no relation {name:?}"))
}

pub fn expect_one_state(problem: &Problem) -> Result<()> {
    ensure!(problem.steps.is_none(), "a problem with `steps` has traces, which only plain `solve` finds");
    Ok(())
}
