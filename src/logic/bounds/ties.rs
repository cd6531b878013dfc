//! The atoms that stand for integers, and the check that each sum and cast can meet one.
//!
//! Invariant: the check refuses only what meets no tied atom in any instance within the bounds.
//! Narrowing never makes it refuse more. Substituting for a variable can, so whatever does that
//! works within [lenient](Bounds::lenient) bounds.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use num_bigint::BigInt;

use super::{AtomId, Bounds, TupleSet, Universe};
use crate::control::error::{Error, Result};
use crate::control::hash::{HashMap, HashSet};
use crate::control::stack::descend;
use crate::logic::syntax::{Binder, Op, Relation, Temporal, Term, formula_op, integer_op};

/// The atom tied to each integer. Several integers may share one.
#[derive(Clone, Debug, Default, Eq)]
pub(crate) struct Ties {
    pub(super) atoms: Arc<BTreeMap<BigInt, AtomId>>,
    pub(crate) allow_untied: bool,
    /// The largest upper bound that each relation has had.
    widest: Arc<HashMap<Relation, TupleSet>>,
}

impl Deref for Ties {
    type Target = BTreeMap<BigInt, AtomId>;
    fn deref(&self) -> &Self::Target {
        &self.atoms
    }
}

impl PartialEq for Ties {
    fn eq(&self, other: &Self) -> bool {
        self.atoms == other.atoms
    }
}

impl Bounds {
    /// Whether a sum or a cast that can meet no tied atom gives 0 or the empty set, as in Kodkodi text,
    /// and is no [`Error::Untied`]. It suits generated formulas. Instances inherit it.
    pub fn allow_untied(&mut self, on: bool) -> &mut Self {
        self.integers.allow_untied = on;
        self
    }

    /// These bounds, for a formula that has been checked or is derived from one.
    pub(crate) fn lenient(&self) -> Self {
        let mut lenient = self.clone();
        lenient.allow_untied(true);
        lenient
    }

    /// Fails if a sum or a cast in `root` can meet no tied atom.
    pub(crate) fn expect_tied(&self, root: &Term) -> Result<()> {
        self.integers.check(root, self.universe(), &|relation| self.upper(relation))
    }
}

/// The present upper bound of a relation, or its value.
type Extent<'a> = &'a dyn Fn(&Relation) -> Option<&'a TupleSet>;

impl Ties {
    pub(super) fn note_upper(&mut self, relation: &Relation, upper: &TupleSet) {
        if self.widest.get(relation).is_none_or(|widest| widest.len() < upper.len()) {
            Arc::make_mut(&mut self.widest).insert(relation.clone(), upper.clone());
        }
    }

    pub(super) fn check<'a>(&'a self, root: &'a Term, universe: &'a Universe, extent: Extent<'a>) -> Result<()> {
        if self.allow_untied || !root.reads_ties() {
            return Ok(());
        }
        let (tied, (domains, known)) = (self.values().copied().collect(), Default::default());
        let mut columns = Columns { universe, extent, widest: &self.widest, tied, domains, known };
        let readers = root.subterms_where(Term::reads_ties);
        for binder in readers.iter().filter(|term| matches!(term.op(), Op::Bind(_))) {
            columns.domains.entry(&binder.operands()[0]).or_default().push(&binder.operands()[1]);
        }
        for term in readers.into_iter().filter(|term| term.op().reads_ties()) {
            let meets = match (term.op(), term.operands()) {
                _ if self.is_empty() => false,
                (Op::SumOfAtoms, [set]) => columns.holds(set, 0) != Holds::Untied,
                (Op::IntToAtom, [value]) if let Op::Number(value) = value.op() => self.contains_key(value),
                (&Op::IntToBits { width }, _) => (0..width)
                    .any(|bit| self.contains_key(&(BigInt::from(if bit + 1 == width { -1 } else { 1 }) << bit))),
                _ => true,
            };
            if !meets {
                return Err(Error::Untied { term: term.excerpt() });
            }
        }
        Ok(())
    }
}

/// What a column can hold. A union takes the greater, and an intersection the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    Nothing,
    Untied,
    Any,
}

struct Columns<'a> {
    universe: &'a Universe,
    extent: Extent<'a>,
    widest: &'a HashMap<Relation, TupleSet>,
    tied: HashSet<AtomId>,
    /// For each variable, the domains of all its declarations.
    domains: HashMap<&'a Term, Vec<&'a Term>>,
    known: HashMap<(&'a Term, usize), Holds>,
}

impl<'a> Columns<'a> {
    fn holds(&mut self, expr: &'a Term, column: usize) -> Holds {
        if let Some(&known) = self.known.get(&(expr, column)) {
            return known;
        }
        // A variable that is declared twice can stand in its own domain.
        self.known.insert((expr, column), Holds::Any);
        // Following a variable to its domain can lead to a taller term.
        let holds = descend(u32::MAX, || self.derive(expr, column));
        self.known.insert((expr, column), holds);
        holds
    }

    fn derive(&mut self, expr: &'a Term, column: usize) -> Holds {
        let operands = expr.operands();
        match expr.op() {
            Op::Relation { .. } => {
                match Relation::of(expr).and_then(|it| Some([self.widest.get(&it)?, (self.extent)(&it)?])) {
                    Some(sets) => self.among(sets.iter().flat_map(|set| set.rows().iter()).map(|row| row[column])),
                    None => Holds::Any,
                }
            }
            Op::Variable { .. } => match self.domains.get(expr).cloned() {
                Some(domains) => self.either(domains, column),
                None => Holds::Any,
            },
            Op::Atoms(atoms) => self.among(atoms.iter().filter_map(|atom| self.universe.id(atom).ok())),
            Op::None { .. } => Holds::Nothing,
            Op::Univ | Op::Iden | Op::ReflexiveClosure | Op::Ints | Op::IntToAtom | Op::IntToBits { .. } => Holds::Any,
            Op::Union | Op::Override => self.either(operands, column),
            Op::IfElse => self.either(&operands[1..], column),
            Op::Intersection => self.holds(&operands[0], column).min(self.holds(&operands[1], column)),
            Op::Difference | Op::Closure | Op::Temporal(Temporal::Prime) => self.holds(&operands[0], column),
            Op::Transpose => self.holds(&operands[0], 1 - column),
            Op::Join => self.beside(&operands[0], &operands[1], 1, column),
            Op::Product => self.beside(&operands[0], &operands[1], 0, column),
            Op::Bind(Binder::Comprehension) => self.beside(&operands[1], &operands[2], 0, column),
            Op::Project => {
                let (source, chosen) = (&operands[0], operands[column + 1].op());
                let may_be = |index: &usize| !matches!(chosen, Op::Number(number) if *number != BigInt::from(*index));
                let candidates = (0..source.arity()).filter(may_be);
                candidates.map(|index| self.holds(source, index)).max().unwrap_or(Holds::Nothing)
            }
            Op::Invalid(_) | Op::Bind(_) | Op::Temporal(_) | formula_op!() | integer_op!() => {
                unreachable!("only expressions have columns")
            }
        }
    }

    fn either(&mut self, parts: impl IntoIterator<Item = &'a Term>, column: usize) -> Holds {
        parts.into_iter().map(|part| self.holds(part, column)).max().unwrap_or(Holds::Nothing)
    }

    /// A column of `left` followed by `right`, which each lose `dropped` columns where they meet.
    fn beside(&mut self, left: &'a Term, right: &'a Term, dropped: usize, column: usize) -> Holds {
        match column.checked_sub(left.arity() - dropped) {
            None => self.holds(left, column),
            Some(later) => self.holds(right, later + dropped),
        }
    }

    fn among(&self, atoms: impl Iterator<Item = AtomId>) -> Holds {
        let mut atoms = atoms.peekable();
        match atoms.peek() {
            None => Holds::Nothing,
            Some(_) => {
                if atoms.any(|atom| self.tied.contains(&atom)) {
                    Holds::Any
                } else {
                    Holds::Untied
                }
            }
        }
    }
}
