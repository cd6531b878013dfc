//! Clauses that are kept, to be written as DIMACS and to judge the models that come back.

use std::io::{self, Write};

use super::Literal;
use super::clauses::Clauses;

/// No clause has a variable past `variables`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cnf {
    pub(crate) variables: usize,
    pub(crate) clauses: Clauses<Literal>,
}

/// Clauses and the assumptions of one call, which count as unit clauses.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    cnf: &'a Cnf,
    assumptions: &'a [Literal],
}

fn last_variable(literals: &[Literal]) -> usize {
    literals.iter().map(|literal| literal.variable()).max().unwrap_or(0)
}

impl Cnf {
    pub(crate) fn add(&mut self, clause: &[Literal]) {
        self.variables = self.variables.max(last_variable(clause));
        self.clauses.push(clause.iter().copied());
    }

    pub(crate) fn assuming<'a>(&'a self, assumptions: &'a [Literal]) -> Query<'a> {
        Query { cnf: self, assumptions }
    }
}

impl<'a> Query<'a> {
    pub(crate) fn variables(self) -> usize {
        self.cnf.variables.max(last_variable(self.assumptions))
    }

    pub(crate) fn clauses(self) -> impl Iterator<Item = &'a [Literal]> {
        self.cnf.clauses.iter().chain(self.assumptions.chunks(1))
    }

    pub(crate) fn write_header(self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "p cnf {} {}", self.variables(), self.cnf.clauses.len() + self.assumptions.len())
    }

    pub(crate) fn write_clauses(self, out: &mut impl Write) -> io::Result<()> {
        for clause in self.clauses() {
            clause.iter().try_for_each(|literal| write!(out, "{} ", literal.dimacs()))?;
            out.write_all(b"0\n")?;
        }
        Ok(())
    }

    /// Fails with the first clause in which no literal `holds`.
    pub(crate) fn check_model(self, holds: impl Fn(Literal) -> bool) -> Result<(), String> {
        match self.clauses().enumerate().find(|(_, clause)| !clause.iter().any(|&literal| holds(literal))) {
            Some((index, clause)) => Err(format!("the model falsifies clause {}, {}", index + 1, excerpt(clause))),
            None => Ok(()),
        }
    }
}

/// The first of `literals`, for a message.
pub(super) fn excerpt(literals: &[Literal]) -> String {
    const SHOWN: usize = 12;
    let shown = Vec::from_iter(literals.iter().take(SHOWN).map(|literal| literal.dimacs().to_string()));
    format!("[{}{}]", shown.join(" "), if literals.len() > SHOWN { " ..." } else { "" })
}
