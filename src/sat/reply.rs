//! Reads what a solver prints, in the format of the SAT competitions: `c`, `s` and `v` lines.
//!
//! Any other line is a fault, so that a program's error message is never taken for an answer.
//! Memory follows the number of variables, however much is printed.

use std::io::{self, BufRead, BufReader, Read};

use super::{Answer, Literal};

/// A line that is no comment may take this many bytes, and `BYTES_PER_VARIABLE` more for each variable.
const LINE_BYTES: usize = 1 << 16;
const BYTES_PER_VARIABLE: usize = 32;
const QUOTED_CHARACTERS: usize = 60;

/// A solver's claim, not yet checked against the clauses.
pub(crate) enum Reply {
    Sat(Assignment),
    Unsat,
    Unknown,
}

/// The values that a solver printed, from variable 1 on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assignment(Vec<Option<bool>>);

impl Assignment {
    /// A variable that was left out is false.
    pub(crate) fn holds(&self, literal: Literal) -> bool {
        (self.0.get(literal.variable() - 1) == Some(&Some(true))) == literal.is_positive()
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the output cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("line {number} of the output {problem}")]
    Line { number: usize, problem: String },
    #[error("the output {0}")]
    Whole(&'static str),
}

#[derive(Default)]
struct Reader {
    status: Option<Answer>,
    values: Assignment,
    has_values: bool,
    /// Whether the 0 that ends the values has been read.
    ended: bool,
}

/// Reads all of `output`, the reply to a formula with this many variables, or up to its first fault.
pub(crate) fn read(output: impl Read, variables: usize) -> Result<Reply, Fault> {
    let longest = LINE_BYTES.saturating_add(variables.saturating_mul(BYTES_PER_VARIABLE));
    let mut reader = Reader { values: Assignment(vec![None; variables]), ..Reader::default() };
    let (mut output, mut bytes) = (BufReader::new(output), Vec::new());
    for number in 1.. {
        bytes.clear();
        if output.by_ref().take(longest as u64).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim_start_matches('\u{feff}').trim();
        let is_cut = bytes.len() == longest && !bytes.ends_with(b"\n");
        let taken = if line.contains('\0') {
            Err("holds a zero byte: it is binary or UTF-16, and must be ASCII or UTF-8".into())
        } else if is_comment(line) && is_cut {
            output.skip_until(b'\n')?;
            Ok(())
        } else if is_cut {
            Err(format!("is longer than {longest} bytes"))
        } else {
            line.split('\r').try_for_each(|line| reader.take(line.trim()))
        };
        taken.map_err(|problem| Fault::Line { number, problem })?;
    }
    reader.finish().map_err(Fault::Whole)
}

fn is_comment(line: &str) -> bool {
    line.strip_prefix('c').is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

fn quote(text: &str) -> String {
    format!("{:?}", String::from_iter(text.chars().take(QUOTED_CHARACTERS)))
}

impl Reader {
    fn take(&mut self, line: &str) -> Result<(), String> {
        let (kind, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match kind {
            "s" => self.take_status(rest.trim()),
            "v" => rest.split_whitespace().try_for_each(|word| self.take_value(word)),
            _ if line.is_empty() || is_comment(line) => Ok(()),
            _ => Err(format!("is no `c`, `s` or `v` line: {}", quote(line))),
        }
    }

    fn take_status(&mut self, word: &str) -> Result<(), String> {
        let status = match word {
            "SATISFIABLE" => Answer::Sat,
            "UNSATISFIABLE" => Answer::Unsat,
            "UNKNOWN" | "INDETERMINATE" => Answer::Unknown,
            _ => return Err(format!("has the unknown status {}", quote(word))),
        };
        if self.status.replace(status).is_some_and(|earlier| earlier != status) {
            return Err("contradicts an earlier status line".into());
        }
        Ok(())
    }

    fn take_value(&mut self, word: &str) -> Result<(), String> {
        if self.ended {
            return Err("goes on after the 0 that ends the model".into());
        }
        (self.has_values, self.ended) = (true, word == "0");
        if self.ended {
            return Ok(());
        }
        let literal = word.parse().ok().and_then(Literal::from_dimacs);
        let literal = literal.ok_or_else(|| format!("has {} in place of a literal", quote(word)))?;
        let (variable, variables) = (literal.variable(), self.values.0.len());
        let value = self.values.0.get_mut(variable - 1);
        let value = value.ok_or_else(|| format!("has variable {variable}, but the formula has only {variables}"))?;
        if value.replace(literal.is_positive()) == Some(!literal.is_positive()) {
            return Err(format!("gives variable {variable} both values"));
        }
        Ok(())
    }

    fn finish(self) -> Result<Reply, &'static str> {
        match self.status.ok_or("has no status line, such as `s SATISFIABLE`")? {
            Answer::Sat if self.ended || self.values.0.is_empty() => Ok(Reply::Sat(self.values)),
            Answer::Sat if self.has_values => Err("is cut short: the model lacks its final 0"),
            Answer::Sat => Err("says satisfiable, but has no model in `v` lines"),
            Answer::Unsat if self.has_values => Err("says unsatisfiable, and yet has a model"),
            Answer::Unsat => Ok(Reply::Unsat),
            Answer::Unknown => Ok(Reply::Unknown),
        }
    }
}
