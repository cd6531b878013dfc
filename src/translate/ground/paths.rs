//! Transitive closure by use: from one atom, from a set, in either direction, or for all pairs.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use smallvec::SmallVec;

use super::elimination::{Adjacency, Edge, Stations};
use super::join::{Buckets, join};
use super::matrix::{Matrix, afford};
use crate::control::Charge;
use crate::logic::bounds::AtomId;
use crate::translate::circuit::{Built, Circuit, Lit, Shape};

/// Rows longer than this are not kept: a long chain has quadratically many cells in them.
const LONGEST_KEPT_ROW: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// The stations as seen from one direction, in which edges lead to higher ones.
struct View {
    edges: Adjacency,
    /// For each station, the vertices whose exit it is.
    exits: Adjacency,
    entries: Vec<u32>,
    /// For each vertex, the edges of the relation that arrive at it.
    arrivals: Adjacency,
    rows: Vec<OnceLock<Arc<Matrix>>>,
}

pub(super) struct Paths {
    pub(super) edges: Arc<Matrix>,
    /// The atoms on some edge, ascending: the vertices.
    atoms: Vec<AtomId>,
    graph: Vec<Edge>,
    stations: Stations,
    views: [OnceLock<View>; 2],
    kept_rows: Mutex<Charge>,
}

impl Paths {
    pub(super) fn new(edges: Arc<Matrix>, circuit: &mut Circuit) -> Built<Self> {
        let mut atoms = edges.rows.atoms().to_vec();
        circuit.sort_by_key(&mut atoms, |&atom| atom)?;
        atoms.dedup();
        let vertex = |atom: AtomId| atoms.partition_point(|&other| other < atom) as u32;
        let edge = |(row, lit): (&[AtomId], Lit)| {
            circuit.tick(1).map(|()| Edge { from: vertex(row[0]), to: vertex(row[1]), lit })
        };
        let graph = edges.iter().map(edge).collect::<Built<Vec<Edge>>>()?;
        let stations = Stations::new(atoms.len(), &graph, circuit)?;
        Ok(Self {
            edges,
            atoms,
            graph,
            stations,
            views: Default::default(),
            kept_rows: circuit.meter.pulse.interrupt.account.open().into(),
        })
    }

    /// A measure of the memory held.
    pub(super) fn size(&self) -> usize {
        4 * (self.graph.len() + self.stations.edges.len())
    }

    /// There is a cycle exactly when both literals of one of these hold.
    pub(super) fn cycles(&self) -> &[(Lit, Lit)] {
        &self.stations.cycles
    }

    /// The atoms that `set` reaches in one or more steps.
    pub(super) fn image(
        &self,
        set: &Matrix,
        direction: Direction,
        buckets: &mut Buckets,
        circuit: &mut Circuit,
    ) -> Built<Arc<Matrix>> {
        if let Some(atom) = set.as_atom() {
            return self.row(atom, direction, circuit);
        }
        let first_step = match direction {
            Direction::Forward => join(set, &self.edges, buckets, circuit)?,
            Direction::Backward => join(&self.edges, set, buckets, circuit)?,
        };
        let sources = first_step.iter().filter_map(|(row, lit)| Some((self.vertex(row[0])?, lit)));
        Ok(Arc::new(self.matrix(self.reach(sources, direction, circuit)?)))
    }

    /// The atoms that `atom` reaches in one or more steps.
    pub(super) fn row(&self, atom: AtomId, direction: Direction, circuit: &mut Circuit) -> Built<Arc<Matrix>> {
        let Some(source) = self.vertex(atom) else { return Ok(Arc::new(Matrix::empty(1))) };
        let view = self.view(direction);
        if let Some(row) = view.rows[source as usize].get() {
            return Ok(row.clone());
        }
        let mut reached = self.reach([(source, Lit::TRUE)].into_iter(), direction, circuit)?;
        // Zero steps reach only the source, so its own cell alone needs another look.
        let position = |vertex: u32| reached.binary_search_by_key(&vertex, |entry| entry.0).ok();
        let returns: Vec<_> = view
            .arrivals
            .from(source)
            .iter()
            .filter_map(|&(last, lit)| Some((reached[position(last)?].1, lit)))
            .collect();
        if let Some(own) = position(source) {
            reached[own].1 = circuit.pairs(Shape::Products, &returns);
        }
        let row = Arc::new(self.matrix(reached));
        let bytes = size_of::<Matrix>() + row.len() * size_of::<(AtomId, Lit)>();
        let keeps = row.len() <= LONGEST_KEPT_ROW && self.kept_rows.lock().is_ok_and(|mut charge| charge.keep(bytes));
        Ok(if keeps { view.rows[source as usize].get_or_init(|| row).clone() } else { row })
    }

    /// All pairs.
    pub(super) fn closure(&self, circuit: &mut Circuit) -> Built<Matrix> {
        let mut closure = Matrix::empty(2);
        for &atom in &self.atoms {
            self.row(atom, Direction::Forward, circuit)?.iter().for_each(|(end, lit)| closure.push(&[atom], end, lit));
            afford(circuit, 2, closure.len(), true)?;
        }
        Ok(closure)
    }

    fn vertex(&self, atom: AtomId) -> Option<u32> {
        self.atoms.binary_search(&atom).ok().map(|vertex| vertex as u32)
    }

    fn matrix(&self, reached: Vec<(u32, Lit)>) -> Matrix {
        let mut matrix = Matrix::with_capacity(1, reached.len());
        reached.into_iter().for_each(|(vertex, lit)| matrix.push(&[self.atoms[vertex as usize]], &[], lit));
        matrix
    }

    /// The vertices, ascending, that the sources reach in zero or more steps. It visits no others.
    fn reach(
        &self,
        sources: impl Iterator<Item = (u32, Lit)>,
        direction: Direction,
        circuit: &mut Circuit,
    ) -> Built<Vec<(u32, Lit)>> {
        let view = self.view(direction);
        let mut frontier = BTreeMap::<u32, SmallVec<[(Lit, Lit); 4]>>::new();
        sources.for_each(|(vertex, lit)| {
            frontier.entry(view.entries[vertex as usize]).or_default().push((lit, Lit::TRUE))
        });
        let mut reached = Vec::new();
        while let Some((station, ways)) = frontier.pop_first() {
            circuit.tick(ways.len())?;
            let here = circuit.pairs(Shape::Products, &ways);
            if here != Lit::FALSE {
                view.edges
                    .from(station)
                    .iter()
                    .for_each(|&(next, lit)| frontier.entry(next).or_default().push((here, lit)));
                reached.extend(view.exits.from(station).iter().map(|&(vertex, _)| (vertex, here)));
            }
        }
        reached.sort_unstable();
        Ok(reached)
    }

    fn view(&self, direction: Direction) -> &View {
        let backward = direction == Direction::Backward;
        self.views[usize::from(backward)].get_or_init(|| {
            let Stations { of_vertex, count, edges, .. } = &self.stations;
            let station = |station: u32| if backward { *count as u32 - 1 - station } else { station };
            let oriented = |edge: Edge| if backward { edge.reversed() } else { edge };
            let end = |ends: &[u32; 2], exit: bool| station(ends[usize::from(exit != backward)]);
            let edges = edges
                .iter()
                .map(|edge| oriented(Edge { from: station(edge.from), to: station(edge.to), lit: edge.lit }));
            let exits = of_vertex.iter().zip(0..).map(|(ends, vertex)| Edge {
                from: end(ends, true),
                to: vertex,
                lit: Lit::TRUE,
            });
            View {
                edges: Adjacency::new(*count, edges),
                exits: Adjacency::new(*count, exits),
                entries: of_vertex.iter().map(|ends| end(ends, false)).collect(),
                arrivals: Adjacency::new(self.atoms.len(), self.graph.iter().map(|&edge| oriented(edge).reversed())),
                rows: vec![OnceLock::new(); self.atoms.len()],
            }
        })
    }
}
