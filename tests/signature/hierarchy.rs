//! Random hierarchies at random scopes have just the structures that their declarations allow.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use relfind::signature::{Error, Model, Scope, Set};
use relfind::{Multiplicity, Relation, Solver, TupleSet};

use crate::common::{Random, for_seeds};

/// Hierarchies that may have more atoms than this are too many to list.
const MOST_ATOMS: usize = 5;

#[derive(Debug)]
struct Declared {
    extends: Option<usize>,
    subset_of: Vec<usize>,
    is_abstract: bool,
    multiplicity: Multiplicity,
    /// A size, and whether it is exact.
    scope: Option<(usize, bool)>,
}

#[derive(Debug)]
struct Hierarchy {
    sets: Vec<Declared>,
    overall: usize,
}

/// For each atom in use, the sets that hold it as bits; sorted, so that it stands for its isomorphism class.
type Structure = Vec<u32>;

impl Hierarchy {
    fn random(random: &mut Random) -> Self {
        let mut sets: Vec<Declared> = Vec::new();
        for count in 0..random.between(1, 6) {
            let extensible = (0..count).filter(|&set| sets[set].subset_of.is_empty());
            let extends = random.try_pick(extensible).filter(|_| random.chance(75));
            let subset_of = if extends.is_none() { random.some_of(30, 0..count) } else { Vec::new() };
            use Multiplicity::{Lone, One, Set, Some};
            sets.push(Declared {
                is_abstract: subset_of.is_empty() && random.chance(60),
                multiplicity: random.pick(&[One, Lone, Some, Set, Set, Set, Set]),
                scope: random.chance(35).then(|| (random.below(4), random.chance(40))),
                extends,
                subset_of,
            });
        }
        Self { sets, overall: random.below(4) }
    }

    fn declare(&self) -> (Model, Vec<Relation>, Scope) {
        let (mut model, mut relations, mut scope) = (Model::new(), Vec::new(), Scope::of(self.overall));
        for (index, declared) in self.sets.iter().enumerate() {
            let name = format!("S{index}");
            let set = if declared.is_abstract { Set::new_abstract(name) } else { Set::new(name) };
            let set = declared.extends.iter().fold(set, |set, &parent| set.extends(&relations[parent]));
            let set = declared.subset_of.iter().fold(set, |set, &parent| set.subset_of(&relations[parent]));
            let relation = model.set(match declared.multiplicity {
                Multiplicity::One => set.one(),
                Multiplicity::Lone => set.lone(),
                Multiplicity::Some => set.some(),
                Multiplicity::Set => set,
            });
            scope = match declared.scope {
                Some((size, true)) => scope.exactly(&relation, size),
                Some((size, false)) => scope.at_most(&relation, size),
                None => scope,
            };
            relations.push(relation);
        }
        (model, relations, scope)
    }

    fn extensions(&self, set: usize) -> Vec<usize> {
        (0..self.sets.len()).filter(|&other| self.sets[other].extends == Some(set)).collect()
    }

    fn is_top(&self, set: usize) -> bool {
        self.sets[set].extends.is_none() && self.sets[set].subset_of.is_empty()
    }

    /// The most atoms of a set that does not depend on the overall size.
    fn own_limit(&self, set: usize) -> Option<usize> {
        let (declared, extensions) = (&self.sets[set], self.extensions(set));
        let single = matches!(declared.multiplicity, Multiplicity::One | Multiplicity::Lone).then_some(1);
        let total: Option<usize> = extensions.iter().map(|&extension| self.own_limit(extension)).sum();
        let total = total.filter(|_| declared.is_abstract && !extensions.is_empty());
        [declared.scope.map(|(size, _)| size), single, total].into_iter().flatten().min()
    }

    fn room(&self, set: usize) -> usize {
        let below = || self.extensions(set).into_iter().map(|extension| self.room(extension)).sum::<usize>();
        self.own_limit(set).unwrap_or_else(|| below().max((self.sets[set].multiplicity == Multiplicity::Some).into()))
    }

    fn top_limit(&self, set: usize) -> usize {
        self.own_limit(set).unwrap_or(self.overall.max(self.room(set)))
    }

    fn allows_atom(&self, bits: u32) -> bool {
        let has = |set: &usize| bits >> set & 1 == 1;
        let held = || (0..self.sets.len()).filter(has);
        held().filter(|&set| self.is_top(set)).count() == 1
            && held().all(|set| {
                let (declared, extensions) = (&self.sets[set], self.extensions(set));
                let kinds = extensions.iter().copied().filter(has).count();
                declared.extends.iter().all(has)
                    && (declared.subset_of.is_empty() || declared.subset_of.iter().any(has))
                    && (kinds == 1 || kinds == 0 && (!declared.is_abstract || extensions.is_empty()))
            })
    }

    fn allows_sizes(&self, structure: &Structure) -> bool {
        self.sets.iter().enumerate().all(|(set, declared)| {
            let size = structure.iter().filter(|&&bits| bits >> set & 1 == 1).count();
            let counts = match declared.multiplicity {
                Multiplicity::One => size == 1,
                Multiplicity::Lone => size <= 1,
                Multiplicity::Some => size >= 1,
                Multiplicity::Set => true,
            };
            counts
                && declared.scope.is_none_or(|(limit, is_exact)| size == limit || size < limit && !is_exact)
                && (!self.is_top(set) || size <= self.top_limit(set))
        })
    }

    fn structures(&self, most_atoms: usize) -> BTreeSet<Structure> {
        let kinds = Vec::from_iter((0..1 << self.sets.len()).filter(|&bits| self.allows_atom(bits)));
        let (mut all, mut pending) = (BTreeSet::new(), vec![Structure::new()]);
        while let Some(structure) = pending.pop() {
            let next = kinds.iter().filter(|&kind| structure.len() < most_atoms && Some(kind) >= structure.last());
            pending.extend(next.map(|&kind| [&structure[..], &[kind]].concat()));
            all.extend(self.allows_sizes(&structure).then_some(structure));
        }
        all
    }
}

fn memberships<'s>(atoms: usize, sets: impl Iterator<Item = &'s TupleSet>) -> Vec<u32> {
    let mut bits = vec![0; atoms];
    for (set, tuples) in sets.enumerate() {
        tuples.iter().for_each(|tuple| tuple.indices().for_each(|atom| bits[atom] |= 1 << set));
    }
    bits
}

#[test]
fn instances_are_the_allowed_structures_and_differ_only_by_symmetries() {
    let (compared, refused) = (Cell::new(0), Cell::new(0));
    for_seeds(3000, |seed| {
        let hierarchy = Hierarchy::random(&mut Random::new(seed));
        let tops = (0..hierarchy.sets.len()).filter(|&set| hierarchy.is_top(set));
        let atoms = tops.map(|set| hierarchy.top_limit(set)).sum();
        if atoms > MOST_ATOMS {
            return;
        }
        let (expected, (model, sets, scope)) = (hierarchy.structures(atoms), hierarchy.declare());
        let problem = match model.problem(scope) {
            Err(Error::Size { .. }) => {
                refused.set(refused.get() + 1);
                return assert!(expected.is_empty(), "{hierarchy:?}");
            }
            problem => problem.unwrap(),
        };
        let bounds = problem.bounds();
        assert_eq!(bounds.universe().size(), atoms, "{hierarchy:?}");
        let classes = memberships(atoms, sets.iter().flat_map(|set| [bounds.lower(set), bounds.upper(set)]).flatten());
        let mut found = BTreeMap::new();
        for instance in Solver::new().verify(false).instances(problem.formula(), bounds).unwrap() {
            let bits = memberships(atoms, instance.unwrap().relations().map(|(_, tuples)| tuples));
            let mut placed = Vec::from_iter(bits.into_iter().zip(&classes).filter(|&(bits, _)| bits != 0));
            placed.sort_unstable();
            let structure = Vec::from_iter(placed.iter().map(|&(bits, _)| bits));
            assert_eq!(*found.entry(structure).or_insert(placed.clone()), placed, "{hierarchy:?}");
        }
        assert_eq!(BTreeSet::from_iter(found.into_keys()), expected, "{hierarchy:?}");
        compared.set(compared.get() + usize::from(expected.len() > 3));
    });
    assert!(compared.get() > 200 && refused.get() > 200, "{compared:?} {refused:?}");
}
