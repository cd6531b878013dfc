//! Turns one instance into a state for each atom of a set.
//!
//! Invariant: each tuple of a projected relation shows in exactly one state.

use super::{Picture, Style, Subject, Timeline};
use crate::control::error::{Error, Misuse, Result};
use crate::control::hash::{HashMap, HashSet, IndexSet};
use crate::logic::bounds::TupleSet;
use crate::logic::syntax::Relation;

impl Picture {
    /// Makes a state of each atom of `set`, in the universe's order.
    ///
    /// A relation loses its first column that holds only atoms of `set`, and has in each state the
    /// tuples that had that state's atom there. Other relations are the same in every state.
    pub fn project(self, set: &Relation) -> Result<Self> {
        let atoms = self.atoms_to_project(set)?;
        self.hide(set)?.split(atoms)
    }

    /// Like [`project`](Self::project), with the states in the order of `next`, which is then hidden.
    /// It must be a chain through all of `set`.
    pub fn project_along(self, set: &Relation, next: &Relation) -> Result<Self> {
        let broken = || Error::Usage(Misuse::NotAChain { next: next.to_string(), set: set.to_string() });
        let chain = chain(&self.atoms_to_project(set)?, self.subject(next)?.value(0)).ok_or_else(broken)?;
        self.hide(set)?.hide(next)?.split(chain)
    }

    fn atoms_to_project(&self, set: &Relation) -> Result<IndexSet<usize>> {
        let value = self.subject(set)?.value(0);
        let obstacle = match self.timeline {
            Timeline::Single if value.arity() != 1 => "it is not a set of atoms",
            Timeline::Single if value.is_empty() => "it is empty",
            Timeline::Single => return Ok(value.column(0).collect()),
            _ => "the picture already has states",
        };
        Err(Misuse::Projection { set: set.to_string(), obstacle }.into())
    }

    fn split(mut self, atoms: IndexSet<usize>) -> Result<Self> {
        for subject in &mut self.subjects {
            let value = subject.value(0);
            let holds_states = |&column: &usize| value.column(column).all(|atom| atoms.contains(&atom));
            match (0..value.arity()).find(holds_states) {
                Some(_) if value.arity() == 1 => subject.style = Style::Title,
                Some(column) if !subject.is_witness => {
                    let values = slices(value, column, &atoms)?;
                    *subject =
                        Subject { style: subject.style, ..Subject::new(subject.leaf.clone(), &subject.name, values) };
                }
                _ => {}
            }
        }
        Ok(Self { timeline: Timeline::Atoms(atoms.into_iter().collect()), ..self })
    }
}

/// For each of `atoms`, the rest of the tuples that have it in `column`.
fn slices(value: &TupleSet, column: usize, atoms: &IndexSet<usize>) -> Result<Vec<TupleSet>> {
    let mut slices = vec![Vec::new(); atoms.len()];
    for mut rest in value.indices().map(Vec::from_iter) {
        if let Some(state) = atoms.get_index_of(&rest.remove(column)) {
            slices[state].push(rest);
        }
    }
    slices.into_iter().map(|slice| value.universe().tuples_by_index(value.arity() - 1, slice)).collect()
}

/// All of `atoms` from first to last, if `next` links them so and holds nothing else.
fn chain(atoms: &IndexSet<usize>, next: &TupleSet) -> Option<IndexSet<usize>> {
    if next.arity() != 2 || next.len() + 1 != atoms.len() {
        return None;
    }
    let successor: HashMap<_, _> = next.column(0).zip(next.column(1)).collect();
    let followers: HashSet<_> = successor.values().collect();
    let first = atoms.iter().copied().find(|atom| !followers.contains(atom));
    let chain: IndexSet<_> =
        std::iter::successors(first, |atom| successor.get(atom).copied()).take(atoms.len()).collect();
    // Equality of sets ignores their order.
    (chain == *atoms).then_some(chain)
}
