//! Deals atoms out to the sets, and states what of the hierarchy the resulting bounds leave open.
//!
//! A set of exact size gets atoms of its own, and so do extensions that fill an abstract parent
//! even when all are full. The rest share their parent's spare atoms. Invariant: every structure
//! that the declarations allow has an instance, and a symmetry of the bounds relates any two
//! instances of one structure.

use std::ops::Range;

use super::scope::Extent;
use super::sets::{Forest, Place};
use super::sizes::{Size, sizes};
use super::{Error, Result, Scope};
use crate::control::limits::MAX_ATOMS;
use crate::control::{Interrupt, Reservation};
use crate::logic::atom::Atom;
use crate::logic::bounds::{Bound, Bounds, Universe};
use crate::logic::syntax::{Expr, Formula, Relation};

/// What an atom takes, with its name and its place in the universe.
const ATOM_BYTES: usize = 256;
/// What an atom takes in a tuple.
pub(super) const ENTRY_BYTES: usize = 4;

/// Positions in the universe.
#[derive(Clone, Default)]
struct Share {
    sure: Range<usize>,
    possible: Range<usize>,
    /// Whether no set but its ancestors and descendants may hold the possible atoms.
    is_private: bool,
}

pub(super) struct Layout<'f> {
    forest: &'f Forest,
    sizes: Vec<Size>,
    /// Empty for subsets.
    shares: Vec<Share>,
    /// The atoms of all sets.
    atoms: usize,
}

/// Cuts `length` positions off the front of `range`.
fn take(range: &mut Range<usize>, length: usize) -> Range<usize> {
    range.start += length;
    range.start - length..range.start
}

impl<'f> Layout<'f> {
    pub(super) fn new(forest: &'f Forest, scope: &Scope) -> Result<Self> {
        let sizes = sizes(forest, scope)?;
        let (mut shares, mut unused) = (vec![Share::default(); sizes.len()], 0..MAX_ATOMS);
        for (set, node) in forest.nodes.values().enumerate() {
            let size = sizes[set];
            if matches!(node.place, Place::Top) {
                if size.most > unused.len() {
                    let what = format!("the scope of `{}`", forest.relation(set));
                    return Err(crate::Error::TooLarge { what, limit: MAX_ATOMS, unit: "atoms" }.into());
                }
                let mut possible = take(&mut unused, size.most);
                shares[set] = Share { sure: take(&mut possible, size.sure), possible, is_private: true };
            }
            let Share { mut sure, possible, is_private } = shares[set].clone();
            let (mut spare, is_private) =
                if size.is_exact() { (sure.start + size.below.sure..sure.end, true) } else { (possible, is_private) };
            let is_divided = is_private && node.is_covered() && size.below.most == size.most;
            for &extension in &node.extensions {
                let size = sizes[extension];
                let possible = match () {
                    () if is_divided => take(&mut spare, size.most - size.sure),
                    () if size.most == size.sure => 0..0,
                    () => spare.clone(),
                };
                shares[extension] = Share { sure: take(&mut sure, size.sure), possible, is_private: is_divided };
            }
        }
        Ok(Self { forest, sizes, shares, atoms: unused.start })
    }

    /// The universe, the bounds of the sets, and the integers.
    pub(super) fn bounds(&self, scope: &Scope, interrupt: &Interrupt, reservation: &mut Reservation) -> Result<Bounds> {
        let integers = || scope.integers.clone().into_iter().flatten();
        let (keys, mut allowed) = (self.atoms(scope)?.chain(integers().map(Atom::new)), Ok(()));
        let universe = Universe::new(keys.take_while(|_| {
            allowed = interrupt.check().map_err(crate::Error::from).and_then(|()| reservation.grow(ATOM_BYTES));
            allowed.is_ok()
        }));
        let universe = allowed.and(universe)?;
        let mut bounds = Bounds::new(&universe);
        for (((set, node), share), size) in self.forest.nodes.iter().zip(&self.shares).zip(&self.sizes) {
            let sure = universe.range(share.sure.clone())?;
            let mut upper = sure.union(&universe.range(share.possible.clone())?)?;
            if let Place::Subset(parents) = &node.place {
                for &parent in parents.iter().filter(|_| size.most > 0) {
                    upper = upper.union(&self.bound(parent, &bounds).upper)?;
                }
                if size.least > upper.len() {
                    return Err(Error::Size { set: set.to_string(), least: size.least, most: upper.len() });
                }
            }
            interrupt.check().map_err(crate::Error::from)?;
            reservation.grow((sure.len() + upper.len()) * ENTRY_BYTES)?;
            bounds.between(set, sure, upper)?;
        }
        // An empty range is a small scope, where a missing one is a slip.
        bounds.allow_untied(scope.integers.as_ref().is_some_and(|values| values.is_empty()));
        for value in integers() {
            bounds.tie_integer(value, value)?;
        }
        Ok(bounds)
    }

    /// Each atom is named after the lowest set that it is reserved for, unless the scope names it.
    fn atoms<'a>(&'a self, scope: &'a Scope) -> Result<impl Iterator<Item = Atom>> {
        let mut owners = vec![0; self.atoms];
        // For each set, itself or the ancestor whose atoms the scope names.
        let mut namers: Vec<Option<(usize, &[Atom])>> = Vec::new();
        for (set, ((relation, node), share)) in self.forest.nodes.iter().zip(&self.shares).enumerate() {
            let inherited = if let Place::Extends(parent) = node.place { namers[parent] } else { None };
            let refuse = |parent| Error::NamedAtoms {
                set: relation.to_string(),
                parent: self.forest.relation(parent).to_string(),
            };
            namers.push(match (scope.sets.get(relation).and_then(Extent::keys), &node.place, inherited) {
                (Some(_), Place::Subset(parents), _) => return Err(refuse(parents[0])),
                (Some(_), _, Some((ancestor, _))) => return Err(refuse(ancestor)),
                (Some(keys), ..) => Some((set, keys)),
                _ => inherited,
            });
            owners[share.sure.clone()].fill(set);
            if share.is_private {
                owners[share.possible.clone()].fill(set);
            }
        }
        let mut counts = vec![0; self.sizes.len()];
        let atom = move |(position, set): (usize, usize)| {
            let name = self.forest.relation(set).name();
            counts[set] += 1;
            let key = namers[set].and_then(|(namer, keys)| {
                let Share { sure, possible, .. } = &self.shares[namer];
                let is_sure = sure.contains(&position);
                keys.get(if is_sure {
                    position - sure.start
                } else {
                    sure.len() + position.checked_sub(possible.start)?
                })
            });
            match key {
                Some(key) => key.clone(),
                None if self.forest.nodes[set].multiplicity == crate::Multiplicity::One => Atom::new(name.to_owned()),
                None => Atom::new(format!("{name}${}", counts[set] - 1)),
            }
        };
        Ok(owners.into_iter().enumerate().map(atom))
    }

    /// For each set, what its declaration and its scope demand beyond `bounds`.
    pub(super) fn constraints(&self, bounds: &Bounds) -> impl Iterator<Item = (&'f Relation, Vec<Formula>)> {
        self.forest
            .nodes
            .keys()
            .enumerate()
            .map(move |(position, set)| (set, [self.hierarchy(position, bounds), self.size(position, bounds)].concat()))
    }

    fn bound<'b>(&self, set: usize, bounds: &'b Bounds) -> &'b Bound {
        bounds.bound(self.forest.relation(set)).expect("a set is bound before any that refers to it")
    }

    fn hierarchy(&self, set: usize, bounds: &Bounds) -> Vec<Formula> {
        let (forest, node) = (self.forest, &self.forest.nodes[set]);
        let parents = match &node.place {
            Place::Top => &[][..],
            Place::Extends(parent) => std::slice::from_ref(parent),
            Place::Subset(parents) => parents,
        };
        let covers = [parents, if node.is_covered() { &node.extensions } else { &[] }];
        let is_implied = |wholes: &[usize]| {
            let upper = &self.bound(set, bounds).upper;
            wholes.iter().any(|&whole| upper.is_subset(&self.bound(whole, bounds).lower))
        };
        let is_filled = node.is_covered() && self.sizes[set].below.sure == self.sizes[set].most;
        let needed =
            covers[..if is_filled { 1 } else { 2 }].iter().filter(|sets| !sets.is_empty() && !is_implied(sets));
        let mut constraints = Vec::from_iter(needed.map(|wholes| forest.relation(set).is_in(forest.union(wholes))));

        let is_sharing = |&&extension: &&usize| {
            let share = &self.shares[extension];
            !share.is_private && !share.possible.is_empty()
        };
        let mut earlier: Option<Expr> = None;
        for extension in node.extensions.iter().filter(is_sharing).map(|&extension| forest.relation(extension)) {
            constraints.extend(earlier.iter().map(|earlier| extension.intersection(earlier).no()));
            earlier = Some(earlier.map_or(extension.into(), |earlier| earlier + extension));
        }
        constraints
    }

    fn size(&self, set: usize, bounds: &Bounds) -> Vec<Formula> {
        let (relation, bound) = (self.forest.relation(set), self.bound(set, bounds));
        let Size { least, most, below, .. } = self.sizes[set];
        let at_least = (least > bound.lower.len().max(below.least))
            .then(|| if least == 1 { relation.some() } else { relation.count().ge(least) });
        let follows = self.forest.nodes[set].is_covered() && most == below.most;
        let at_most = (most < bound.upper.len() && !follows)
            .then(|| if most == 1 { relation.lone() } else { relation.count().le(most) });
        at_least.into_iter().chain(at_most).collect()
    }
}
