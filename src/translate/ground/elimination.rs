//! Warshall's recurrence as vertex elimination, which turns a graph into an acyclic one with the
//! same paths.
//!
//! Eliminating `v` adds, for each pair of remaining neighbours, the edge `u -> w` under the literal
//! `u -> v && v -> w`. Every path then has an equivalent that climbs the elimination order and
//! comes down again. So each vertex gets two stations, one on the way up and one on the way down,
//! and reachability is one pass over them. Only strongly connected components need eliminating, and
//! taking the vertex with the fewest pairs of neighbours first keeps sparse graphs sparse.
//! Every literal is an exact definition: no cycle can support itself.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bitvec::bitvec;
use smallvec::SmallVec;

use crate::control::hash::{IndexMap, IndexSet};
use crate::translate::circuit::{Built, Circuit, Lit, Shape};

/// An edge that is there when its literal holds.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) lit: Lit,
}

/// Edges grouped by their start.
pub(super) struct Adjacency {
    starts: Vec<u32>,
    ends: Vec<(u32, Lit)>,
}

impl Adjacency {
    pub(super) fn new(vertices: usize, edges: impl Iterator<Item = Edge> + Clone) -> Self {
        let mut starts = vec![0; vertices + 2];
        edges.clone().for_each(|edge| starts[edge.from as usize + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut ends = vec![(0, Lit::FALSE); starts[vertices + 1] as usize];
        for edge in edges {
            let next = &mut starts[edge.from as usize + 1];
            ends[*next as usize] = (edge.to, edge.lit);
            *next += 1;
        }
        Self { starts, ends }
    }

    pub(super) fn from(&self, vertex: u32) -> &[(u32, Lit)] {
        &self.ends[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }
}

impl Edge {
    pub(super) fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }
}

/// The strongly connected component of each vertex, numbered so that edges never lead back (Kosaraju).
fn components(vertices: usize, edges: impl Iterator<Item = Edge> + Clone) -> Vec<u32> {
    let (forward, backward) =
        (Adjacency::new(vertices, edges.clone()), Adjacency::new(vertices, edges.map(Edge::reversed)));
    let (mut finished, mut seen, mut path) = (Vec::with_capacity(vertices), bitvec![0; vertices], Vec::new());
    for root in 0..vertices as u32 {
        path.extend((!seen.replace(root as usize, true)).then(|| (root, forward.from(root).iter())));
        while let Some((vertex, successors)) = path.last_mut() {
            match successors.find(|(next, _)| !seen.replace(*next as usize, true)) {
                Some(&(next, _)) => path.push((next, forward.from(next).iter())),
                None => {
                    finished.push(*vertex);
                    path.pop();
                }
            }
        }
    }
    let (mut component, mut count, mut pending) = (vec![u32::MAX; vertices], 0, Vec::new());
    for &root in finished.iter().rev() {
        if component[root as usize] == u32::MAX {
            pending.push(root);
            while let Some(vertex) = pending.pop() {
                if component[vertex as usize] == u32::MAX {
                    component[vertex as usize] = count;
                    pending.extend(backward.from(vertex).iter().map(|&(earlier, _)| earlier));
                }
            }
            count += 1;
        }
    }
    component
}

/// An acyclic graph of stations. One vertex reaches another, in zero or more steps, exactly when
/// its entry reaches the other's exit.
pub(super) struct Stations {
    /// For each vertex, its entry and its exit.
    pub(super) of_vertex: Vec<[u32; 2]>,
    pub(super) count: usize,
    /// Each leads to a higher station.
    pub(super) edges: Vec<Edge>,
    /// The graph has a cycle exactly when both literals of one of these hold.
    pub(super) cycles: Vec<(Lit, Lit)>,
}

impl Stations {
    pub(super) fn new(vertices: usize, edges: &[Edge], circuit: &mut Circuit) -> Built<Self> {
        // Vertices on a constant cycle reach the same places, and become one.
        let merged = components(vertices, edges.iter().copied().filter(|edge| edge.lit == Lit::TRUE));
        let vertices = merged.iter().max().map_or(0, |&last| last as usize + 1);
        let renamed = edges.iter().map(|edge| Edge {
            from: merged[edge.from as usize],
            to: merged[edge.to as usize],
            lit: edge.lit,
        });
        let cycles = renamed.clone().filter(|edge| edge.from == edge.to).map(|edge| (edge.lit, Lit::TRUE)).collect();
        let edges = renamed.filter(|edge| edge.from != edge.to);
        let (component, adjacency) = (components(vertices, edges.clone()), Adjacency::new(vertices, edges.clone()));

        let mut stations = Self { of_vertex: vec![[0; 2]; vertices], count: 0, edges: Vec::new(), cycles };
        let mut order: Vec<u32> = (0..vertices as u32).collect();
        order.sort_by_key(|&vertex| component[vertex as usize]);
        for members in order.chunk_by(|&a, &b| component[a as usize] == component[b as usize]) {
            circuit.tick(1)?;
            if let [only] = *members {
                stations.of_vertex[only as usize] = [stations.count as u32; 2];
                stations.count += 1;
            } else {
                stations.eliminate(members, &adjacency, circuit)?;
            }
        }
        let between = edges.filter(|edge| component[edge.from as usize] != component[edge.to as usize]);
        let of = |vertex: u32| stations.of_vertex[vertex as usize];
        stations.edges.extend(between.map(|edge| Edge { from: of(edge.from)[1], to: of(edge.to)[0], lit: edge.lit }));
        stations.of_vertex = merged.iter().map(|&vertex| of(vertex)).collect();
        Ok(stations)
    }

    /// Adds the stations of one strongly connected component, whose members ascend.
    fn eliminate(&mut self, members: &[u32], adjacency: &Adjacency, circuit: &mut Circuit) -> Built {
        let mut remaining = Remaining::new(members, adjacency);
        let mut queue: BinaryHeap<_> =
            (0..members.len()).map(|vertex| Reverse((remaining.cost(vertex), vertex))).collect();
        let (mut done, mut rank) = (bitvec![0; members.len()], 0);
        let (mut up, mut down, mut pairs) = (Vec::new(), Vec::new(), 0);
        while let Some(Reverse((cost, pivot))) = queue.pop() {
            if cost != remaining.cost(pivot) || done.replace(pivot, true) {
                continue;
            }
            pairs += cost;
            circuit.afford_gates(pairs / 4)?;
            let (entry, exit) = (self.count + rank, self.count + 2 * members.len() - 1 - rank);
            self.of_vertex[members[pivot] as usize] = [entry as u32, exit as u32];
            self.edges.push(Edge { from: entry as u32, to: exit as u32, lit: Lit::TRUE });
            rank += 1;

            let [incoming, outgoing] = remaining.remove(pivot, circuit);
            for &(from, there) in &incoming {
                circuit.tick(outgoing.len())?;
                for &(to, onward) in &outgoing {
                    if from == to {
                        self.cycles.push((there, onward))
                    } else {
                        remaining.add(from, to, (there, onward))
                    }
                }
            }
            queue.extend(incoming.iter().chain(&outgoing).map(|&(other, _)| Reverse((remaining.cost(other), other))));
            up.extend(outgoing.iter().map(|&(to, lit)| (pivot, to, lit)));
            down.extend(incoming.iter().map(|&(from, lit)| (from, pivot, lit)));
        }
        self.count += 2 * members.len();
        for (edges, side) in [(up, 0), (down, 1)] {
            let station = |vertex: usize| self.of_vertex[members[vertex] as usize][side];
            self.edges.extend(edges.into_iter().map(|(from, to, lit)| Edge {
                from: station(from),
                to: station(to),
                lit,
            }));
        }
        Ok(())
    }
}

/// An edge is there if both literals of one of these pairs hold.
type Ways = SmallVec<[(Lit, Lit); 2]>;

/// The vertices of a component that are not eliminated yet. An edge collects the ways to make it,
/// and becomes one gate when one of its ends goes.
struct Remaining {
    outgoing: Vec<IndexMap<usize, Ways>>,
    incoming: Vec<IndexSet<usize>>,
}

impl Remaining {
    fn new(members: &[u32], adjacency: &Adjacency) -> Self {
        let mut graph = Self {
            outgoing: vec![IndexMap::default(); members.len()],
            incoming: vec![IndexSet::default(); members.len()],
        };
        for (from, &vertex) in members.iter().enumerate() {
            for (end, lit) in adjacency.from(vertex) {
                if let Ok(to) = members.binary_search(end) {
                    graph.add(from, to, (*lit, Lit::TRUE));
                }
            }
        }
        graph
    }

    fn cost(&self, vertex: usize) -> usize {
        self.incoming[vertex].len() * self.outgoing[vertex].len()
    }

    #[inline]
    fn add(&mut self, from: usize, to: usize, way: (Lit, Lit)) {
        let ways = self.outgoing[from].entry(to).or_default();
        if ways.is_empty() {
            self.incoming[to].insert(from);
        }
        ways.push(way);
    }

    /// Takes out a vertex, and returns its incoming and its outgoing edges by their other ends.
    fn remove(&mut self, vertex: usize, circuit: &mut Circuit) -> [Vec<(usize, Lit)>; 2] {
        let mut edges = [Vec::new(), Vec::new()];
        for from in std::mem::take(&mut self.incoming[vertex]) {
            let ways = self.outgoing[from].swap_remove(&vertex).unwrap_or_default();
            edges[0].push((from, circuit.pairs(Shape::Products, &ways)));
        }
        for (to, ways) in std::mem::take(&mut self.outgoing[vertex]) {
            self.incoming[to].swap_remove(&vertex);
            edges[1].push((to, circuit.pairs(Shape::Products, &ways)));
        }
        edges
    }
}
