//! Reads the many spellings of `f(a, b)` and of `r(a, b)`.
//!
//! An argument is any set. A reading is what its name says only where each holds exactly one atom.

use smallvec::{SmallVec, smallvec};

use super::{Arena, Kind, Ref, RelationId};

/// A relation joined with sets, from either end.
pub(crate) struct Application {
    relation: RelationId,
    /// For each column of the relation, the set joined with it.
    columns: SmallVec<[Option<Ref>; 4]>,
}

impl Application {
    /// The relation and its arguments, if only its last column is left.
    pub(crate) fn of_function(self) -> Option<(RelationId, SmallVec<[Ref; 4]>)> {
        let (None, arguments) = self.columns.split_last()? else { return None };
        Some((self.relation, arguments.iter().copied().collect::<Option<_>>()?))
    }
}

/// A formula that says whether one tuple is in a relation.
pub(crate) struct Membership {
    pub(crate) relation: RelationId,
    pub(crate) arguments: SmallVec<[Ref; 4]>,
    pub(crate) is_denied: bool,
}

impl Arena {
    pub(crate) fn application(&self, mut expr: Ref) -> Option<Application> {
        let (mut from_left, mut from_right) = (SmallVec::<[Ref; 4]>::new(), SmallVec::<[Ref; 4]>::new());
        while let Some([left, right]) = self.operands_of(expr, Kind::Join) {
            let (sets, set, rest) = match (self[left].arity, self[right].arity) {
                (1, _) => (&mut from_left, left, right),
                (_, 1) => (&mut from_right, right, left),
                _ => return None,
            };
            sets.push(set);
            expr = rest;
        }
        let Kind::Relation(relation) = self[expr].kind else { return None };
        let mut columns: SmallVec<_> = from_left.into_iter().rev().map(Some).collect();
        columns.resize(self[expr].arity - from_right.len(), None);
        columns.extend(from_right.into_iter().map(Some));
        Some(Application { relation, columns })
    }

    /// The readings of `formula`: an intersection has one for each side that may be the relation.
    pub(crate) fn memberships(&self, formula: Ref) -> impl Iterator<Item = Membership> {
        let node = &self[formula];
        let sides = match node.kind {
            Kind::Subset => [Some([node.operands[0], node.operands[1]]), None],
            Kind::No => {
                let sides = self.operands_of(node.operands[0], Kind::Intersection);
                [sides, sides.map(|[left, right]| [right, left])]
            }
            _ => [None; 2],
        };
        let is_denied = formula.is_negated() != (node.kind == Kind::No);
        sides.into_iter().flatten().filter_map(move |[tuple, whole]| {
            let Application { relation, columns } = self.application(whole)?;
            let mut atoms = self.columns_of_product(tuple)?.into_iter();
            let arguments = columns.into_iter().map(|set| set.or_else(|| atoms.next())).collect::<Option<_>>()?;
            Some(Membership { relation, arguments, is_denied })
        })
    }

    /// The sets whose product is `expr`.
    pub(crate) fn columns_of_product(&self, expr: Ref) -> Option<SmallVec<[Ref; 4]>> {
        let (mut sets, mut pending): (_, SmallVec<[Ref; 4]>) = (SmallVec::new(), smallvec![expr]);
        while let Some(part) = pending.pop() {
            match self[part].arity {
                1 => sets.push(part),
                _ => pending.extend(self.operands_of::<2>(part, Kind::Product)?.into_iter().rev()),
            }
        }
        Some(sets)
    }
}
