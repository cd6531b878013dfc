//! Tuple sets as a coloured graph, whose automorphisms are the permutations of atoms that preserve them.
//!
//! Each atom is a vertex, coloured by its class. A tuple is a path with one vertex for each column,
//! coloured by its set and column, and joined to the atom there.

use canonaut::structs::{SparseCanonautManager, SparseGraph};

use crate::logic::bounds::{AtomId, Rows};
use crate::translate::symmetry::Partition;

pub(super) struct Graph {
    /// The atoms that are vertices, ascending. They come before the vertices of tuples.
    pub(super) atoms: Vec<AtomId>,
    colours: Vec<u32>,
    edges: SparseGraph,
}

/// The atoms that some tuple of `sets` holds, ascending.
pub(super) fn atoms_of<'a>(sets: impl IntoIterator<Item = &'a Rows>) -> Vec<AtomId> {
    let mut atoms = Vec::from_iter(sets.into_iter().flat_map(Rows::atoms).copied());
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}

impl Graph {
    /// `atoms` ascend, and include those of `sets`.
    pub(super) fn new(atoms: Vec<AtomId>, classes: &Partition, sets: &[&Rows]) -> Self {
        let class = |atom: AtomId| classes.members(classes.class_of(atom));
        let mut colours = Vec::from_iter(atoms.iter().map(|&atom| class(atom)[0].index() as u32));
        let (mut edges, mut first_colour) = (Vec::new(), colours.iter().max().map_or(0, |last| last + 1));
        for rows in sets {
            for row in rows.iter().filter(|row| row.iter().any(|&atom| class(atom).len() > 1)) {
                for (column, atom) in row.iter().enumerate() {
                    let vertex = colours.len();
                    colours.push(first_colour + column as u32);
                    edges.push((atoms.partition_point(|other| other < atom), vertex));
                    edges.extend((column > 0).then_some((vertex - 1, vertex)));
                }
            }
            first_colour += rows.arity() as u32;
        }
        Self { edges: SparseGraph::from_edges(colours.len(), &edges), atoms, colours }
    }

    /// The atoms in an order that only the isomorphism class of the graph decides.
    pub(super) fn canonical_order(&self) -> Vec<AtomId> {
        if self.colours.len() == self.atoms.len() {
            return self.atoms.clone();
        }
        let mut manager = SparseCanonautManager::new(self.colours.len()).with_canonization();
        manager.canonize_graph_with_colors(&self.edges, &self.colours);
        manager.labeling().iter().filter_map(|&vertex| self.atoms.get(vertex as usize).copied()).collect()
    }

    /// Gives `visit` generators of the automorphisms, each as the images of the atoms, and returns the
    /// first atom of each atom's orbit.
    pub(super) fn automorphisms(&self, mut visit: impl FnMut(Vec<AtomId>)) -> Vec<AtomId> {
        if self.atoms.is_empty() {
            return Vec::new();
        }
        let on_atoms =
            |vertices: &[u32]| Vec::from_iter(vertices[..self.atoms.len()].iter().map(|&to| self.atoms[to as usize]));
        let mut manager = SparseCanonautManager::new(self.colours.len());
        manager.canonize_graph_with_generators(&self.edges, Some(&self.colours), |images| visit(on_atoms(images)));
        on_atoms(manager.orbits())
    }
}
