//! Searches growing scopes for a counterexample, and gives it back in the conjecture's own terms.

use std::collections::BTreeMap;
use std::fmt;

use relfind::{Result, Tuple};

use crate::compile::{Compiler, Symbol};
use crate::term::Prop;

/// A meaning for each free name, over the elements `0..size`.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub size: usize,
    /// The elements of a list, or the results of a table with its last argument varying fastest. True is 1.
    pub values: BTreeMap<Symbol, Vec<usize>>,
}

/// A counterexample of the least size, if there is one up to `largest`.
pub fn refute(conjecture: &Prop, largest: usize) -> Result<Option<Counterexample>> {
    let mut compiler = Compiler::new();
    let claim = compiler.prop(conjecture);
    let found = compiler.model.check_growing(claim, (1..=largest).map(|size| compiler.scope(size)))?;
    let Some(instance) = found.outcome.decided()? else { return Ok(None) };

    let result = |tuple: Tuple| {
        let last = tuple.arity() - 1;
        tuple.key(last).copied().unwrap_or_else(|| tuple.key::<String>(last).is_some_and(|key| key == "true").into())
    };
    let mut values = BTreeMap::new();
    for (symbol, relation) in &compiler.symbols {
        values.insert(*symbol, instance.tuples(relation)?.iter().map(result).collect());
    }
    Ok(Some(Counterexample { size: found.scope.overall(), values }))
}

fn element(index: usize) -> String {
    format!("a{}", index + 1)
}

impl Counterexample {
    /// A column for each last argument, and a row for each choice of the others.
    fn table(&self, f: &mut fmt::Formatter<'_>, name: &str, arity: usize, cells: &[String]) -> fmt::Result {
        if arity == 0 {
            return writeln!(f, "  {name} = {}", cells[0]);
        }
        let label = |row: usize| {
            let arguments = (0..arity as u32 - 1).rev().map(|place| element(row / self.size.pow(place) % self.size));
            arguments.collect::<Vec<_>>().join(" ")
        };
        let heading: Vec<String> = (0..self.size).map(element).collect();
        let margin = name.len().max(label(cells.len() / self.size - 1).len());
        let width = cells.iter().chain(&heading).map(String::len).max().unwrap_or(0);
        let line = |cells: &[String]| cells.iter().map(|cell| format!(" {cell:>width$}")).collect::<Vec<_>>().concat();

        writeln!(f, "\n  {name:>margin$} |{}", line(&heading))?;
        writeln!(f, "  {}-+{}", "-".repeat(margin), "-".repeat((width + 1) * self.size))?;
        let mut rows = cells.chunks(self.size).enumerate();
        rows.try_for_each(|(row, cells)| writeln!(f, "  {:>margin$} |{}", label(row), line(cells)))
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tables_last: Vec<_> = self.values.iter().collect();
        tables_last.sort_by_key(|(symbol, _)| matches!(symbol, Symbol::Function(_, 1..) | Symbol::Predicate(_, 1..)));
        for (symbol, values) in tables_last {
            let cells = |show: fn(usize) -> String| values.iter().copied().map(show).collect::<Vec<_>>();
            match *symbol {
                Symbol::Function(name, arity) => self.table(f, name, arity, &cells(element))?,
                Symbol::Predicate(name, arity) => self.table(f, name, arity, &cells(|bit| (bit == 1).to_string()))?,
                Symbol::List(name) => writeln!(f, "  {name} = [{}]", cells(element).join(", "))?,
            }
        }
        Ok(())
    }
}
