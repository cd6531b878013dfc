//! A picture as aligned text: a row for each tuple, and a column for each state.

use std::collections::BTreeMap;
use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::text::visible;
use super::{Change, Picture, Subject, Timeline};

type Row = Vec<String>;

impl Picture {
    /// A table of what never changes, and then one of what does. In a state's column, `*` marks a
    /// tuple that is there, `+` one that is new, `-` one that has just gone, and `.` any other.
    pub fn table(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let (changing, constant): (Vec<_>, Vec<_>) = self.subjects.iter().partition(|subject| subject.varies());
            if !constant.is_empty() {
                self.write_table(f, &constant, Vec::new())?;
            }
            if !changing.is_empty() {
                f.write_str(if constant.is_empty() { "" } else { "\n" })?;
                self.write_table(f, &changing, self.headings())?;
            }
            match self.loop_state() {
                Some(state) => writeln!(f, "after state {}, back to state {state}", self.states() - 1),
                None => Ok(()),
            }
        })
    }

    fn headings(&self) -> Row {
        match &self.timeline {
            Timeline::Atoms(atoms) => atoms.iter().map(|&atom| visible(&self.atom_name(atom))).collect(),
            _ => (0..self.states()).map(|state| state.to_string()).collect(),
        }
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>, subjects: &[&Subject], states: Row) -> fmt::Result {
        let count = states.len();
        let mut rows = vec![["relation", "tuple"].map(String::from).into_iter().chain(states).collect()];
        rows.extend(subjects.iter().flat_map(|subject| self.rows(subject, count)));
        aligned(&rows, "  ").try_for_each(|line| writeln!(f, "{line}"))
    }

    /// A row for each tuple that is ever in `subject`, with marks for this many states.
    fn rows(&self, subject: &Subject, states: usize) -> Vec<Row> {
        let mut marks = BTreeMap::<Vec<usize>, Row>::new();
        for state in 0..subject.values.len() {
            for (tuple, change) in subject.changes(state) {
                let row = marks.entry(tuple.indices().collect()).or_insert_with(|| vec![".".to_owned(); states]);
                if let Some(mark) = row.get_mut(state) {
                    *mark = match change {
                        Change::Kept => "*",
                        Change::Added => "+",
                        Change::Removed => "-",
                    }
                    .to_owned();
                }
            }
        }
        let mut name = format!("{}{}", if subject.is_witness { "witness " } else { "" }, visible(&subject.name));
        if marks.is_empty() {
            return vec![vec![name, "(none)".to_owned()]];
        }
        let atoms = |tuple: &Vec<usize>| tuple.iter().map(|&atom| visible(&self.atom_name(atom))).collect();
        let tuples: Vec<Row> = marks.keys().map(atoms).collect();
        let rows = aligned(&tuples, " -> ").zip(marks.into_values());
        rows.map(|(tuple, marks)| [std::mem::take(&mut name), tuple].into_iter().chain(marks).collect()).collect()
    }
}

/// Each row's cells with `gap` between them, all but the last padded to the width of their column.
fn aligned(rows: &[Row], gap: &str) -> impl Iterator<Item = String> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    rows.iter().map(move |row| {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            line += cell;
            if column + 1 < row.len() {
                line.extend(std::iter::repeat_n(' ', widths[column] - cell.width()));
                line += gap;
            }
        }
        line
    })
}
