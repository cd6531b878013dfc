//! Reads what a solver answers: the `c`, `s` and `v` lines of the SAT competitions, or MiniSat's result file.
//!
//! The first line that is not blank tells which. Any other line is a fault, so that a program's error message is never taken for an answer.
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

#[derive(Clone, Copy)]
enum Format {
    Competition,
    /// A status word, and then bare literals. Some solvers leave out the word before a model.
    ResultFile,
}

#[derive(Default)]
struct Reader {
    format: Option<Format>,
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

fn result_status(line: &str) -> Option<Answer> {
    match line {
        "SAT" => Some(Answer::Sat),
        "UNSAT" => Some(Answer::Unsat),
        "INDET" => Some(Answer::Unknown),
        _ => None,
    }
}

impl Reader {
    fn take(&mut self, line: &str) -> Result<(), String> {
        if line.is_empty() {
            return Ok(());
        }
        let starts_result =
            || result_status(line).is_some() || line.split_whitespace().all(|word| word.parse::<i32>().is_ok());
        match self.format.get_or_insert_with(|| if starts_result() { Format::ResultFile } else { Format::Competition })
        {
            Format::Competition => self.take_competition_line(line),
            Format::ResultFile => self.take_result_line(line),
        }
    }

    fn take_result_line(&mut self, line: &str) -> Result<(), String> {
        if let Some(status) = result_status(line) {
            return self.set_status(status);
        }
        self.status.get_or_insert(Answer::Sat);
        line.split_whitespace().try_for_each(|word| self.take_value(word))
    }

    fn take_competition_line(&mut self, line: &str) -> Result<(), String> {
        let (kind, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match kind {
            "s" => self.take_status(rest.trim()),
            "v" => rest.split_whitespace().try_for_each(|word| self.take_value(word)),
            _ if is_comment(line) => Ok(()),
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
        self.set_status(status)
    }

    fn set_status(&mut self, status: Answer) -> Result<(), String> {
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
            Answer::Sat => Err("says satisfiable, but has no model"),
            Answer::Unsat if self.has_values => Err("says unsatisfiable, and yet has a model"),
            Answer::Unsat => Ok(Reply::Unsat),
            Answer::Unknown => Ok(Reply::Unknown),
        }
    }
}
