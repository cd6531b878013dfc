//! The permutations of atoms that preserve a problem, and canonical forms of instances under them.
//!
//! Invariant: they are those that keep each atom in its orbit and preserve the frame.

use super::SeenClasses;
use super::graph::Graph;
use crate::control::error::Result;
use crate::control::hash::{HashMap, IndexSet};
use crate::control::{Interrupt, Pulse};
use crate::logic::bounds::{Bounds, Instance, Rows};
use crate::logic::syntax::{Formula, Relation};
use crate::translate::lower::Arena;
use crate::translate::symmetry::Partition;
use crate::translate::technique::Switchboard;

/// Tells which instances of one problem are the same but for the names of their atoms.
///
/// Two are isomorphic if a permutation of the atoms turns one into the other, and also
/// - maps the lower and the upper bound of every relation onto themselves,
/// - maps each literal set in the formula onto itself, so that an [`Expr::atom`](crate::Expr::atom) stays put, and
/// - fixes each atom that is tied to an integer, if the formula converts between atoms and integers.
///
/// Every such permutation counts, the rotations of an exact ring too. Witnesses make no difference.
///
/// ```
/// use relfind::{Bounds, Isomorphism, Relation, Solver, Universe};
///
/// let (universe, lit) = (Universe::new(0..4)?, Relation::unary("lit"));
/// let mut bounds = Bounds::new(&universe);
/// bounds.exactly(&Relation::binary("next"), universe.pairs((0..4).map(|i| (i, (i + 1) % 4)))?)?;
/// bounds.at_most(&lit, universe.all(1)?)?;
///
/// // Two lamps of a ring are neighbours or opposite.
/// let two = lit.count().equals(2);
/// let all = Solver::new().instances(&two, &bounds)?;
/// assert_eq!(Isomorphism::new(&two, &bounds)?.distinct(all).count(), 2);
/// # Ok::<(), relfind::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Isomorphism {
    pub(super) bounds: Bounds,
    /// The relations that are compared. None is exact.
    pub(super) chosen: IndexSet<Relation>,
    /// Classes within which every permutation is allowed.
    pub(super) twins: Partition,
    pub(super) orbits: Partition,
    /// The sets to preserve that not every permutation within the orbits does.
    pub(super) frame: Vec<Rows>,
}

/// Equal for two instances exactly if they are isomorphic, when one [`Isomorphism`] made both.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CanonicalForm(pub(super) Box<[u32]>);

impl Isomorphism {
    /// The isomorphism of this problem, which compares all relations.
    ///
    /// To filter instances that depend on more, such as a target, bind that as an exact relation.
    pub fn new(formula: impl Into<Formula>, bounds: &Bounds) -> Result<Self> {
        Self::within(Interrupt::default(), &formula.into(), bounds)
    }

    pub(crate) fn within(interrupt: Interrupt, formula: &Formula, bounds: &Bounds) -> Result<Self> {
        let (atoms, pulse) = (bounds.universe().size(), &mut Pulse::new(interrupt));
        let mut arena = Arena::new(atoms, Switchboard::default());
        arena.lower(&formula.0, bounds, pulse)?;
        let twins = Partition::of(&arena, bounds, |_| true, pulse)?;
        let limits = bounds.relations.values().flat_map(|bound| [bound.lower.rows(), bound.upper.rows()]);
        let sets = IndexSet::from_iter(limits.chain(&arena.constants));
        let (unary, mut frame): (Vec<&Rows>, Vec<&Rows>) = sets.into_iter().partition(|rows| rows.arity() == 1);
        let mut orbits = Partition::whole(atoms);
        orbits.respect(bounds, [].into_iter(), unary.into_iter(), arena.reads_ties, pulse)?;
        frame = splitting(frame, &orbits, bounds, pulse)?;
        if !frame.is_empty() {
            let (_, members) = Graph::new(&orbits, &frame, pulse)?.automorphisms(&pulse.interrupt)?;
            let members = Vec::from_iter(members.iter().map(|atoms| Rows::from_unsorted(1, atoms)));
            orbits.respect(bounds, [].into_iter(), members.iter(), false, pulse)?;
            frame = splitting(frame, &orbits, bounds, pulse)?;
        }
        let frame = frame.into_iter().cloned().collect();
        Self { bounds: bounds.clone(), chosen: IndexSet::default(), twins, orbits, frame }.over(bounds.relations())
    }

    /// The same permutations, comparing the `chosen` relations alone.
    pub fn over<'r>(mut self, chosen: impl IntoIterator<Item = &'r Relation>) -> Result<Self> {
        self.chosen.clear();
        for relation in chosen {
            if !self.bounds.relations[self.bounds.position(relation)?].is_exact() {
                self.chosen.insert(relation.clone());
            }
        }
        Ok(self)
    }

    /// What `instance` has in common with those isomorphic to it, and with no other within the bounds.
    pub fn canonical_form(&self, instance: &Instance) -> Result<CanonicalForm> {
        self.form_within(instance, &Interrupt::default())
    }

    pub(super) fn form_within(&self, instance: &Instance, interrupt: &Interrupt) -> Result<CanonicalForm> {
        let (values, pulse) = (self.values(instance)?, &mut Pulse::new(interrupt.clone()));
        let sets = Vec::from_iter(self.frame.iter().chain(&values));
        // The atoms in use become the first of their orbits, in canonical order.
        let (mut images, mut taken) = (HashMap::default(), HashMap::<_, usize>::default());
        for atom in Graph::new(&self.orbits, &sets, pulse)?.canonical_order(interrupt)? {
            let orbit = self.orbits.class_of(atom);
            let taken = taken.entry(orbit).or_default();
            images.insert(atom, self.orbits.members(orbit)[*taken]);
            *taken += 1;
        }
        let mut words = Vec::new();
        for rows in sets {
            words.push(rows.len() as u32);
            let renamed = Vec::from_iter(rows.atoms().iter().map(|atom| *images.get(atom).unwrap_or(atom)));
            words.extend(
                Rows::sorted(rows.arity(), &renamed, &mut pulse.poll())?.atoms().iter().map(|atom| atom.index() as u32),
            );
        }
        Ok(CanonicalForm(words.into()))
    }

    /// The first of each class among `instances`, lazily. Errors pass through.
    pub fn distinct<I>(self, instances: I) -> impl Iterator<Item = Result<Instance>>
    where
        I: IntoIterator<Item = Result<Instance>>,
    {
        let interrupt = Interrupt::default();
        let mut seen = SeenClasses::new(self, &interrupt);
        let mut if_new = move |instance| Ok(seen.insert(&instance, &interrupt)?.then_some(instance));
        instances.into_iter().filter_map(move |instance| instance.and_then(&mut if_new).transpose())
    }

    /// For each chosen relation, where its value differs from its lower bound.
    pub(super) fn values(&self, instance: &Instance) -> Result<Vec<Rows>> {
        self.bounds.universe().expect_same(instance.universe(), || "the instance".into())?;
        let value = |relation: &Relation| {
            let lower = self.bounds.relations[relation].lower.rows();
            Ok(instance.tuples(relation)?.rows().combine(lower, |held, required| held != required))
        };
        self.chosen.iter().map(value).collect()
    }
}

/// The `sets` that some permutation within `classes` changes.
fn splitting<'a>(
    sets: Vec<&'a Rows>,
    classes: &Partition,
    bounds: &Bounds,
    pulse: &mut Pulse,
) -> Result<Vec<&'a Rows>> {
    let mut found = Vec::new();
    for rows in sets {
        pulse.beat(bounds.universe().size())?;
        let mut finer = classes.clone();
        finer.respect(bounds, [].into_iter(), [rows].into_iter(), false, pulse)?;
        found.extend((finer != *classes).then_some(rows));
    }
    Ok(found)
}
