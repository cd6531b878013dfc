//! Tuple sets as a coloured graph, whose automorphisms are the permutations of atoms that preserve them.
//!
//! A tuple with two atoms that can move is a path with one vertex for each column, coloured by its set
//! and column, and joined to the atom there. A tuple with one only adds to that atom's colour. Atoms on
//! no path stay out of the search, which takes cubic time on atoms that nothing tells apart.

use canonaut::structs::{SparseCanonautManager, SparseGraph};

use crate::control::aside::Aside;
use crate::control::error::Result;
use crate::control::sort::sort_by;
use crate::control::{Cancel, Interrupt, Pulse, Reservation};
use crate::logic::bounds::{AtomId, Rows};
use crate::translate::symmetry::Partition;

/// The search cannot be stopped, so on more vertices than this it gets a thread that can be left.
const LARGE: usize = 400;

/// What an atom in a tuple takes, here and in the search.
const ENTRY_BYTES: usize = 256;

pub(super) struct Graph {
    /// The atoms that are vertices, ascending. They come before the vertices of tuples.
    linked: Vec<AtomId>,
    /// The other atoms, by colour. Those of one colour are interchangeable.
    loners: Vec<(u32, AtomId)>,
    colours: Vec<u32>,
    edges: SparseGraph,
    _reservation: Reservation,
}

/// The atoms that a permutation moves, each with its image.
type Permutation = Vec<(AtomId, AtomId)>;

/// A tuple of the set with this number, in which this atom alone can move.
type Mark<'r> = (AtomId, usize, &'r [AtomId]);

/// The atoms that some tuple of `sets` holds, ascending.
pub(super) fn atoms_of<'a>(sets: impl IntoIterator<Item = &'a Rows>, pulse: &mut Pulse) -> Result<Vec<AtomId>> {
    ascending(&Vec::from_iter(sets.into_iter().flat_map(Rows::atoms).copied()), pulse)
}

fn ascending(atoms: &[AtomId], pulse: &mut Pulse) -> Result<Vec<AtomId>> {
    Ok(Rows::sorted(1, atoms, &mut pulse.poll())?.atoms().to_vec())
}

/// The first atom of `row` that can move within its class, and whether another can too.
pub(super) fn movers(row: &[AtomId], classes: &Partition) -> Option<(AtomId, bool)> {
    let mut movers = row.iter().copied().filter(|&atom| classes.members(classes.class_of(atom)).len() > 1);
    movers.next().map(|first| (first, movers.any(|other| other != first)))
}

impl Graph {
    pub(super) fn new(classes: &Partition, sets: &[&Rows], pulse: &mut Pulse) -> Result<Self> {
        let mut reservation = pulse.interrupt.account.reserve("the search for automorphisms");
        let (mut marks, mut paths, mut on_paths) = (Vec::new(), Vec::new(), Vec::new());
        let mut first_column = 0;
        for (set, rows) in sets.iter().enumerate() {
            for row in rows.iter() {
                pulse.beat(row.len())?;
                match movers(row, classes) {
                    None => continue,
                    Some((atom, false)) => marks.push((atom, set, row)),
                    Some((_, true)) => {
                        paths.push((first_column, row));
                        on_paths.extend_from_slice(row);
                    }
                }
                reservation.grow(row.len() * ENTRY_BYTES)?;
            }
            first_column += rows.arity() as u32;
        }
        let (linked, mut loners) = (ascending(&on_paths, pulse)?, Vec::new());
        let (coloured, mut colours) = (colour(&linked, marks, classes, pulse)?, vec![0; linked.len()]);
        for &(colour, atom) in &coloured {
            match linked.binary_search(&atom) {
                Ok(vertex) => colours[vertex] = colour,
                Err(_) => loners.push((colour, atom)),
            }
        }
        let mut edges = Vec::new();
        for (first_column, row) in paths {
            pulse.beat(row.len())?;
            for (column, atom) in row.iter().enumerate() {
                let vertex = colours.len();
                colours.push((coloured.len() + column) as u32 + first_column);
                edges.push((linked.partition_point(|other| other < atom), vertex));
                edges.extend((column > 0).then_some((vertex - 1, vertex)));
            }
        }
        let edges = SparseGraph::from_edges(colours.len(), &edges);
        Ok(Self { linked, loners, colours, edges, _reservation: reservation })
    }

    /// The atoms in an order that only the isomorphism class of the graph decides. Of those that
    /// cannot move, some may be missing.
    pub(super) fn canonical_order(self, interrupt: &Interrupt) -> Result<Vec<AtomId>> {
        self.search(interrupt, |graph, poll| {
            let mut order = Vec::from_iter(graph.loners.iter().map(|&(_, atom)| atom));
            if !graph.linked.is_empty() {
                let mut manager = SparseCanonautManager::new(graph.colours.len()).with_canonization();
                manager.canonize_graph_with_generators(&graph.edges, Some(&graph.colours), |_| poll());
                order.extend(manager.labeling().iter().filter_map(|&vertex| graph.linked.get(vertex as usize)));
            }
            order
        })
    }

    /// Generators of the automorphisms, and the atoms by orbit. Of those that cannot move, some may be missing.
    pub(super) fn automorphisms(self, interrupt: &Interrupt) -> Result<(Vec<Permutation>, Vec<Vec<AtomId>>)> {
        self.search(interrupt, |Self { linked, loners, colours, edges, .. }, poll| {
            let (mut generators, mut orbits) = (Vec::new(), vec![Vec::new(); linked.len()]);
            if !linked.is_empty() {
                let mut manager = SparseCanonautManager::new(colours.len());
                manager.canonize_graph_with_generators(edges, Some(colours), |images| {
                    poll();
                    let pairs = linked.iter().zip(images).map(|(&atom, &image)| (atom, linked[image as usize]));
                    generators.push(pairs.filter(|(atom, image)| atom != image).collect());
                });
                linked.iter().zip(manager.orbits()).for_each(|(&atom, &first)| orbits[first as usize].push(atom));
                orbits.retain(|members| !members.is_empty());
            }
            for alike in loners.chunk_by(|a, b| a.0 == b.0) {
                let members = Vec::from_iter(alike.iter().map(|&(_, atom)| atom));
                // A swap and a rotation generate every permutation.
                for cycle in [members.len(), 2].into_iter().take(members.len() - 1).map(|len| &members[..len]) {
                    generators.push(cycle.iter().copied().zip(cycle.iter().copied().cycle().skip(1)).collect());
                }
                orbits.push(members);
            }
            (generators, orbits)
        })
    }

    /// Runs `work`, which calls its second argument now and then, so that it ends once it has been left.
    fn search<T: Send + 'static>(self, interrupt: &Interrupt, work: fn(&Self, &dyn Fn()) -> T) -> Result<T> {
        if self.colours.len() <= LARGE || !interrupt.can_fire() {
            return Ok(work(&self, &|| ()));
        }
        let abandon = Cancel::new();
        let abandoned = abandon.clone();
        let poll = move || {
            if cfg!(panic = "unwind") && abandoned.is_cancelled() {
                // Unlike a panic, this prints nothing.
                std::panic::resume_unwind(Box::new(()));
            }
        };
        Ok(Aside::start(move || work(&self, &poll)).wait(interrupt).inspect_err(|_| abandon.cancel())?)
    }
}

/// The `linked` and the marked atoms, by colour. Colours rank what the atoms' names have no part in.
fn colour(
    linked: &[AtomId],
    mut marks: Vec<Mark>,
    classes: &Partition,
    pulse: &mut Pulse,
) -> Result<Vec<(u32, AtomId)>> {
    fn spell<'r>(&(atom, set, row): &Mark<'r>) -> impl Iterator<Item = usize> + use<'r> {
        std::iter::once(set).chain(row.iter().map(move |&other| if other == atom { 0 } else { other.index() + 1 }))
    }
    sort_by(&mut marks, &|a, b| a.0.cmp(&b.0).then_with(|| spell(a).cmp(spell(b))), &mut pulse.poll())?;
    let unmarked = linked.iter().filter(|atom| marks.binary_search_by_key(atom, |mark| &mark.0).is_err());
    let marked = marks.chunk_by(|a, b| a.0 == b.0).map(|own| (own[0].0, own));
    let mut atoms = Vec::from_iter(unmarked.map(|&atom| (atom, &[][..])).chain(marked));
    let order = |a: &(AtomId, &[Mark]), b: &(AtomId, &[Mark])| {
        let by_marks = || a.1.iter().flat_map(spell).cmp(b.1.iter().flat_map(spell));
        classes.class_of(a.0).cmp(&classes.class_of(b.0)).then_with(by_marks)
    };
    sort_by(&mut atoms, &order, &mut pulse.poll())?;
    let alike = atoms.chunk_by(|a, b| order(a, b).is_eq()).zip(0..);
    Ok(alike.flat_map(|(alike, colour)| alike.iter().map(move |&(atom, _)| (colour, atom))).collect())
}
