//! Exports a problem as DIMACS CNF, and reads a solver's output back as an instance.
//!
//! A tuple is *optional* if it lies in a relation's upper bound and not in its lower bound. The `n`
//! optional tuples are the variables 1 to `n`, each true exactly when its tuple is present. Later
//! variables are auxiliary. The same problem always gives the same file.

use std::fmt;
use std::io::{self, BufWriter, Read, Write};

use crate::control::error::{Misuse, Result, Stop};
use crate::engine::{Outcome, Solver};
use crate::logic::bounds::{Bounds, Tuple};
use crate::logic::syntax::{Formula, Relation};
use crate::questions::export::Encoding;
use crate::sat::Literal;
use crate::sat::reply::{self, Reply};

/// Whether an export includes a symmetry predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symmetry {
    /// No predicate. The models, projected on the tuples' variables, are exactly the instances, so
    /// this is the form for counting and sampling.
    Kept,
    /// A predicate leaves at least one instance of each isomorphism class, and often several. The
    /// verdict is the same and usually comes sooner, but a count of the models means nothing.
    Broken,
}

/// What the clauses say about an optional tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// Clauses mention its variable, and the solver decides.
    Mapped,
    /// A unit clause makes it present (`true`) or absent (`false`).
    Fixed(bool),
    /// No clause mentions its variable, so either value will do. It is absent if a model leaves it out.
    Free,
}

/// An optional tuple and its variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The positive literal that means that the tuple is present.
    pub literal: Literal,
    /// The relation that may hold the tuple.
    pub relation: Relation,
    /// The tuple.
    pub tuple: Tuple,
    /// What the clauses say about it.
    pub fate: Fate,
}

/// A problem as clauses, from [`Solver::dimacs`].
pub struct Export {
    encoding: Encoding,
    symmetry: Symmetry,
    /// One for each optional tuple.
    fates: Vec<Fate>,
}

impl Solver {
    /// Translates a problem to clauses, within this solver's limits of time and memory. It needs no back end.
    pub fn dimacs(&self, formula: impl Into<Formula>, bounds: &Bounds, symmetry: Symmetry) -> Result<Export> {
        let encoding = Encoding::new(self, formula.into(), bounds, symmetry == Symmetry::Broken)?;
        let mut fates = vec![Fate::Free; encoding.tuples()];
        for clause in encoding.cnf.clauses.iter() {
            for literal in clause {
                if let Some(fate @ (Fate::Free | Fate::Mapped)) = fates.get_mut(literal.variable() - 1) {
                    *fate = if clause.len() == 1 { Fate::Fixed(literal.is_positive()) } else { Fate::Mapped };
                }
            }
        }
        Ok(Export { encoding, symmetry, fates })
    }
}

impl Export {
    /// The number of variables, auxiliary ones included.
    pub fn variables(&self) -> usize {
        self.encoding.cnf.variables
    }

    /// The clauses. A problem that the translation refutes by itself has one, which is empty.
    pub fn clauses(&self) -> impl Iterator<Item = &[Literal]> {
        self.encoding.cnf.clauses.iter()
    }

    /// Every optional tuple, from variable 1 on: relations in the order of the bounds, tuples ascending.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let optional = self.encoding.bounds.relations.iter().flat_map(|(relation, bound)| {
            let tuples = bound.upper.iter().filter(|tuple| !bound.lower.rows().contains(tuple.row()));
            tuples.map(move |tuple| (relation.clone(), tuple))
        });
        optional.zip(&self.fates).zip(1..).map(|(((relation, tuple), &fate), variable)| Entry {
            literal: Literal::of_variable(variable),
            relation,
            tuple,
            fate,
        })
    }

    /// Writes the DIMACS file, with a comment for each [entry](Self::entries). It buffers for itself.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let (mut out, query) = (BufWriter::new(out), self.encoding.cnf.assuming(&[]));
        writeln!(out, "c symmetry {}", if self.symmetry == Symmetry::Kept { "kept" } else { "broken" })?;
        for Entry { literal, relation, tuple, fate } in self.entries() {
            // Quoting keeps any name on its line and in its field.
            write!(out, "c tuple {} {fate} {:?}", literal.dimacs(), relation.name())?;
            tuple.atoms().try_for_each(|atom| write!(out, " {:?}", atom.to_string()))?;
            writeln!(out)?;
        }
        query.write_header(&mut out)?;
        if self.symmetry == Symmetry::Kept {
            write!(out, "c t pmc\nc p show")?;
            (1..=self.fates.len()).try_for_each(|variable| write!(out, " {variable}"))?;
            writeln!(out, " 0")?;
        }
        query.write_clauses(&mut out)?;
        out.flush()
    }

    /// Reads the `s` and `v` lines that a solver printed for this export.
    ///
    /// A model is checked against every clause, with the variables that it leaves out taken as
    /// false. "Unsatisfiable" is taken on trust, and "unknown" is [`Outcome::Stopped`]. Malformed
    /// output or a false model is a [`Misuse::SolverOutput`].
    pub fn read_outcome(&self, output: impl Read) -> Result<Outcome> {
        match reply::read(output, self.variables())
            .map_err(|fault| Misuse::SolverOutput { fault: fault.to_string() })?
        {
            Reply::Sat(model) => {
                let holds = |literal| model.holds(literal);
                self.encoding.cnf.assuming(&[]).check_model(holds).map_err(|fault| Misuse::SolverOutput { fault })?;
                self.encoding.instance(holds).map(Outcome::Sat)
            }
            Reply::Unsat => Ok(Outcome::Unsat),
            Reply::Unknown => Ok(Outcome::Stopped(Stop::Backend("it gave up".into()))),
        }
    }
}

/// The word in a `c tuple` comment.
impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mapped => "mapped",
            Self::Fixed(true) => "present",
            Self::Fixed(false) => "absent",
            Self::Free => "free",
        })
    }
}

impl fmt::Debug for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Export")
            .field("symmetry", &self.symmetry)
            .field("variables", &self.variables())
            .field("clauses", &self.encoding.cnf.clauses.len())
            .finish_non_exhaustive()
    }
}
