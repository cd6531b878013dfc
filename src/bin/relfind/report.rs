//! The flags that choose how an answer looks, and the writing of it.

use std::fmt::Write as _;
use std::io::Write;

use anyhow::{Result, ensure};
use relfind::Statistics;
use relfind::kodkodi::Problem;
use relfind::picture::Picture;

use crate::Status;
use crate::answer::Answer;
use crate::input::relation;
use crate::terminal::{emit, remark};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Table,
    Json,
    Dot,
}

#[derive(clap::Args)]
pub struct Report {
    /// How to print each answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json: one line for each answer
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Leave these relations out
    #[arg(long, value_name = "RELATIONS", value_delimiter = ',')]
    hide: Vec<String>,
    /// Draw these relations as lines in boxes, in place of arrows
    #[arg(long, value_name = "RELATIONS", value_delimiter = ',')]
    label: Vec<String>,
    /// Show a state for each atom of this set
    #[arg(long, value_name = "SET")]
    project: Option<String>,
    /// Put those states in the order of this chain
    #[arg(long, value_name = "RELATION", requires = "project")]
    along: Option<String>,
}

impl Report {
    fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    /// Finds mistakes in the flags before any time goes into solving.
    pub fn check(&self, problem: &Problem) -> Result<()> {
        for name in self.hide.iter().chain(&self.label).chain(&self.project).chain(&self.along) {
            ensure!(self.format() != Format::Text, "--hide, --label and --project need --format table, json or dot");
            relation(problem, name)?;
        }
        ensure!(
            self.project.is_none() || problem.steps.is_none(),
            "a trace already has states, and cannot be projected"
        );
        Ok(())
    }

    fn arrange(&self, mut picture: Picture, problem: &Problem) -> Result<Picture> {
        for name in &self.label {
            picture = picture.label(relation(problem, name)?)?;
        }
        picture = match (&self.project, &self.along) {
            (Some(set), Some(next)) => picture.project_along(relation(problem, set)?, relation(problem, next)?)?,
            (Some(set), None) => picture.project(relation(problem, set)?)?,
            (None, _) => picture,
        };
        for name in &self.hide {
            // The name is the problem's, so this fails only if the relation is hidden already.
            picture = picture.clone().hide(relation(problem, name)?).unwrap_or(picture);
        }
        Ok(picture)
    }

    /// JSON includes `statistics`, and the other formats leave them to [`Self::write_statistics`].
    pub fn write(&self, problem: &Problem, answer: &Answer, statistics: Option<&Statistics>) -> Result<Status> {
        let status = Status::of(answer.stop())?;
        let picture = || answer.picture().map(|picture| self.arrange(picture, problem)).transpose();
        match self.format() {
            Format::Text => emit(|out| writeln!(out, "{answer}"))?,
            Format::Json => {
                let object = answer.json(&problem.formula, picture()?, statistics);
                emit(|out| {
                    serde_json::to_writer(&mut *out, &object)?;
                    writeln!(out)
                })?;
            }
            Format::Table => {
                let picture = picture()?;
                emit(|out| {
                    writeln!(out, "{}", answer.verdict())?;
                    picture.iter().try_for_each(|picture| write!(out, "{}", picture.table()))
                })?;
            }
            Format::Dot => {
                let picture = picture()?;
                if picture.is_none() || status != Status::Answered {
                    remark(answer.verdict());
                }
                emit(|out| picture.iter().try_for_each(|picture| write!(out, "{}", picture.dot())))?;
            }
        }
        Ok(status)
    }

    pub fn write_statistics(&self, statistics: &Statistics) -> Result<()> {
        let Statistics { translation_time, solving_time, variables, clauses, conflicts, .. } = *statistics;
        let mut text = format!("{variables} variables, {clauses} clauses, {conflicts} conflicts\n");
        write!(text, "{translation_time:.2?} translating, {solving_time:.2?} solving")?;
        for (label, clauses) in &statistics.clauses_by_label {
            write!(text, "\n{clauses} clauses for {label:?}")?;
        }
        match self.format() {
            Format::Text | Format::Table => emit(|out| writeln!(out, "{text}"))?,
            Format::Json | Format::Dot => remark(text),
        }
        Ok(())
    }
}
