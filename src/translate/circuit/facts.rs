//! What the asserted clauses say about single inputs: what each implies, and which exclude each other.
//!
//! Models state each field's type and multiplicity several times over, and guard every quantifier
//! by membership. These facts remove that repetition. Using them is sound because they are recorded
//! only after the clauses that enforce them have been asserted, and assertions are permanent.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::{Circuit, Lit, Shape};
use crate::translate::technique::Technique;

/// Conjunctions up to this length are searched, pair by pair, for consequences.
const LONGEST_SEARCHED: usize = 6;

/// A set of inputs of which at most one is true.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Group(NonZeroU32);

/// Room for a ternary tuple's three columns, and for a row and a column of a bijection.
#[derive(Clone, Copy)]
struct Known {
    /// Unused places hold true.
    implies: [Lit; 4],
    groups: [Option<Group>; 2],
}

#[derive(Default)]
pub(super) struct Facts {
    known: Vec<Known>,
    groups: u32,
}

/// Fills the first free place, if there is one.
fn remember<T: PartialEq>(places: &mut [T], free: T, fact: T) {
    if let Some(place) = places.iter_mut().find(|place| **place == free || **place == fact) {
        *place = fact;
    }
}

impl Circuit {
    #[inline]
    fn known(&self, lit: Lit) -> Option<&Known> {
        let gate = &self.gates[lit.index()];
        (gate.has_facts && !lit.is_negated()).then(|| &self.facts.known[gate.start as usize])
    }

    fn known_mut(&mut self, lit: Lit) -> Option<&mut Known> {
        let gate = &mut self.gates[lit.index()];
        if gate.shape != Shape::Input || lit.is_negated() {
            return None;
        }
        if !std::mem::replace(&mut gate.has_facts, true) {
            gate.start = self.facts.known.len() as u32;
            self.facts.known.push(Known { implies: [Lit::TRUE; 4], groups: [None; 2] });
        }
        Some(&mut self.facts.known[gate.start as usize])
    }

    #[inline]
    pub(super) fn note_clause(&mut self, a: Lit, b: Lit) {
        for (premise, conclusion) in [(!a, b), (!b, a)] {
            // Exclusions between inputs are many, and groups hold them better.
            if self.switchboard.allows(Technique::Implications)
                && !(conclusion.is_negated() && self.shape(conclusion) == Shape::Input)
                && let Some(known) = self.known_mut(premise)
            {
                remember(&mut known.implies, Lit::TRUE, conclusion);
            }
        }
    }

    pub(super) fn note_exclusive(&mut self, lits: &[Lit]) {
        if self.switchboard.allows(Technique::LoneSets) {
            self.facts.groups += 1;
            let group = NonZeroU32::new(self.facts.groups).map(Group);
            for &lit in lits {
                if let Some(known) = self.known_mut(lit) {
                    remember(&mut known.groups, None, group);
                }
            }
        }
    }

    /// The value that `premise` is known to force on `other`, a literal of another gate and no constant.
    #[inline]
    pub(super) fn consequence(&mut self, premise: Lit, other: Lit) -> Option<bool> {
        let known = *self.known(premise)?;
        self.consequence_of(&known, other)
    }

    #[inline]
    fn consequence_of(&mut self, known: &Known, other: Lit) -> Option<bool> {
        if let Some(&implied) = known.implies.iter().find(|implied| implied.index() == other.index()) {
            self.switchboard.used.insert(Technique::Implications);
            return Some(implied == other);
        }
        let [first, second] = known.groups;
        let theirs = first.and_then(|_| self.known(other.positive()))?.groups;
        (theirs.contains(&first) || second.is_some() && theirs.contains(&second)).then(|| {
            self.switchboard.used.insert(Technique::LoneSets);
            other.is_negated()
        })
    }

    /// Drops the conjuncts that others imply, or returns false if one refutes another.
    #[inline]
    pub(super) fn drop_consequences(&mut self, conjuncts: &mut Vec<Lit>) -> bool {
        if conjuncts.len() > LONGEST_SEARCHED {
            return true;
        }
        // A dropped conjunct is no premise, so two that imply each other do not both go.
        let mut dropped = false;
        for premise in 0..conjuncts.len() {
            let Some(&known) = self.known(conjuncts[premise]) else { continue };
            for (_, other) in
                conjuncts.iter_mut().enumerate().filter(|(index, other)| *index != premise && **other != Lit::TRUE)
            {
                match self.consequence_of(&known, *other) {
                    Some(true) => (*other, dropped) = (Lit::TRUE, true),
                    Some(false) => return false,
                    None => {}
                }
            }
        }
        if dropped {
            conjuncts.retain(|&lit| lit != Lit::TRUE);
        }
        true
    }

    /// Whether `premise` is known to imply `conclusion`, looking into disjunctions one level deep.
    pub(crate) fn implies(&mut self, premise: Lit, conclusion: Lit) -> bool {
        let (premise, conclusion) = (self.resolve(premise), self.resolve(conclusion));
        if self.implies_directly(premise, conclusion) {
            return true;
        }
        let (premises, conclusions) = (self.disjuncts(premise), self.disjuncts(conclusion));
        premises
            .into_iter()
            .all(|case| conclusions.iter().chain([&conclusion]).any(|&enough| self.implies_directly(case, enough)))
    }

    #[inline]
    fn implies_directly(&mut self, premise: Lit, conclusion: Lit) -> bool {
        let is_other_gate = premise.index() != conclusion.index() && !conclusion.is_constant();
        premise == conclusion
            || premise == Lit::FALSE
            || conclusion == Lit::TRUE
            || is_other_gate && self.consequence(premise, conclusion) == Some(true)
    }

    /// The operands of a short disjunction, or else the literal itself.
    fn disjuncts(&self, lit: Lit) -> SmallVec<[Lit; LONGEST_SEARCHED]> {
        let operands = self.operands(lit);
        if lit.is_negated() && self.shape(lit) == Shape::And && operands.len() <= LONGEST_SEARCHED {
            operands.iter().map(|&operand| !operand).collect()
        } else {
            SmallVec::from_slice(&[lit])
        }
    }

    /// Sets of inputs that `lit` is among, in each of which at most one holds.
    pub(crate) fn groups(&self, lit: Lit) -> impl Iterator<Item = Group> + use<> {
        self.known(lit).map(|known| known.groups).into_iter().flatten().flatten()
    }

    /// Inputs that exclude each other and whose disjunction `lit` is, looking two levels deep.
    pub(super) fn exclusive_cases(&self, lit: Lit) -> Option<Vec<Lit>> {
        let disjuncts = |lit: Lit| {
            let operands = if lit.is_negated() && self.shape(lit) == Shape::And { self.operands(lit) } else { &[] };
            operands.iter().map(|&operand| !operand).chain(operands.is_empty().then_some(lit))
        };
        let leaves = disjuncts(lit).flat_map(disjuncts);
        let mut cases: Vec<Lit> = leaves.map(|case| self.known(case).map(|_| case)).collect::<Option<_>>()?;
        cases.sort_unstable();
        cases.dedup();
        self.exclusive(&cases).then_some(cases)
    }

    /// Whether at most one of `lits` is known to hold.
    #[inline]
    pub(crate) fn exclusive(&self, lits: &[Lit]) -> bool {
        let [first, _, ..] = lits else { return true };
        // A literal that is listed twice counts twice, and ascending order rules that out.
        let all_within = |group| {
            lits.windows(2)
                .all(|pair| pair[0] < pair[1] && self.known(pair[1]).is_some_and(|known| known.groups.contains(group)))
        };
        self.known(*first).is_some_and(|known| known.groups.iter().any(|group| group.is_some() && all_within(group)))
    }
}
