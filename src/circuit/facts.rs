//! What the asserted clauses say about single inputs: what each implies, and which exclude each other.
//!
//! Models state each field's type and multiplicity several times over, and guard every quantifier
//! by membership. These facts remove that repetition. Using them is sound because they are recorded
//! only after the clauses that enforce them have been asserted, and assertions are permanent.

use super::{Circuit, Lit, Shape};
use crate::technique::Technique;

/// Conjunctions up to this length are searched, pair by pair, for consequences.
const LONGEST_SEARCHED: usize = 6;

/// A set of inputs of which at most one is true.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Group(std::num::NonZeroU32);

/// Room for a ternary tuple's three columns, and for a row and a column of a bijection.
#[derive(Clone, Copy, Default)]
struct Known {
    implies: [Option<std::num::NonZeroU32>; 4],
    groups: [Option<Group>; 2],
}

#[derive(Default)]
pub(super) struct Facts {
    known: Vec<Known>,
    groups: u32,
}

fn code(lit: Lit) -> Option<std::num::NonZeroU32> {
    std::num::NonZeroU32::new((lit.index() as u32) << 1 | u32::from(lit.is_negated()))
}

/// Fills the first free place, if there is one.
fn remember<T>(places: &mut [Option<T>], fact: Option<T>) {
    if let Some(free) = places.iter_mut().find(|place| place.is_none()) {
        *free = fact;
    }
}

impl Circuit {
    #[inline]
    fn known(&self, lit: Lit) -> Option<&Known> {
        let gate = &self.gates[lit.index()];
        (gate.noted && gate.shape == Shape::Input && !lit.is_negated()).then(|| &self.facts.known[gate.start as usize])
    }

    fn known_mut(&mut self, lit: Lit) -> Option<&mut Known> {
        let gate = &mut self.gates[lit.index()];
        if gate.shape != Shape::Input || lit.is_negated() {
            return None;
        }
        if !std::mem::replace(&mut gate.noted, true) {
            gate.start = self.facts.known.len() as u32;
            self.facts.known.push(Known::default());
        }
        Some(&mut self.facts.known[gate.start as usize])
    }

    pub(super) fn note_clause(&mut self, a: Lit, b: Lit) {
        for (premise, conclusion) in [(!a, b), (!b, a)] {
            // Exclusions between inputs are many, and groups hold them better.
            if self.switchboard.allows(Technique::Implications)
                && !(conclusion.is_negated() && self.shape(conclusion) == Shape::Input)
                && let Some(known) = self.known_mut(premise)
            {
                remember(&mut known.implies, code(conclusion));
            }
        }
    }

    pub(super) fn note_exclusive(&mut self, lits: &[Lit]) {
        if self.switchboard.allows(Technique::LoneSets) {
            self.facts.groups += 1;
            let group = std::num::NonZeroU32::new(self.facts.groups).map(Group);
            for &lit in lits {
                if let Some(known) = self.known_mut(lit) {
                    remember(&mut known.groups, group);
                }
            }
        }
    }

    /// The value that `premise` is known to force on `other`, a literal of another gate.
    #[inline]
    pub(super) fn consequence(&mut self, premise: Lit, other: Lit) -> Option<bool> {
        let known = self.known(premise)?;
        let (value, technique) = if known.implies.contains(&code(other)) {
            (true, Technique::Implications)
        } else if known.implies.contains(&code(!other)) {
            (false, Technique::Implications)
        } else {
            let groups = self.known(other.positive())?.groups;
            known.groups.iter().find(|group| group.is_some() && groups.contains(group))?;
            (other.is_negated(), Technique::LoneSets)
        };
        self.switchboard.used.insert(technique);
        Some(value)
    }

    /// Drops the conjuncts that others imply, or returns false if one refutes another.
    #[inline]
    pub(super) fn drop_consequences(&mut self, conjuncts: &mut Vec<Lit>) -> bool {
        if conjuncts.len() > LONGEST_SEARCHED || conjuncts.iter().all(|&lit| self.known(lit).is_none()) {
            return true;
        }
        // One at a time, so that two literals that imply each other do not both go.
        for index in (0..conjuncts.len()).rev() {
            let lit = conjuncts[index];
            match conjuncts.iter().filter(|&&other| other != lit).find_map(|&other| self.consequence(other, lit)) {
                Some(true) => drop(conjuncts.remove(index)),
                Some(false) => return false,
                None => {}
            }
        }
        true
    }

    /// Whether `premise` is known to imply `conclusion`, looking into disjunctions one level deep.
    pub(crate) fn implies(&mut self, premise: Lit, conclusion: Lit) -> bool {
        let (premise, conclusion) = (self.resolve(premise), self.resolve(conclusion));
        let mut directly = |a: Lit, b: Lit| a == b || a.index() != b.index() && self.consequence(a, b) == Some(true);
        if premise == Lit::FALSE || conclusion == Lit::TRUE || conclusion != Lit::FALSE && directly(premise, conclusion)
        {
            return true;
        }
        let cases = |lit: Lit| -> smallvec::SmallVec<[Lit; LONGEST_SEARCHED]> {
            match self.operands(lit) {
                operands if lit.is_negated() && self.shape(lit) == Shape::And && operands.len() <= LONGEST_SEARCHED => {
                    operands.iter().map(|&operand| !operand).chain([lit]).collect()
                }
                _ => [lit, lit].into_iter().collect(),
            }
        };
        let (premises, conclusions) = (cases(premise), cases(conclusion));
        premises[..premises.len() - 1].iter().all(|&a| {
            conclusions
                .iter()
                .any(|&b| a == b || !b.is_constant() && a.index() != b.index() && self.consequence(a, b) == Some(true))
        })
    }

    /// Whether at most one of `lits` is known to hold.
    #[inline]
    pub(crate) fn exclusive(&self, lits: &[Lit]) -> bool {
        let [first, rest @ ..] = lits else { return true };
        // A literal that is listed twice counts twice, and ascending order rules that out.
        let within = |group| {
            lits.is_sorted_by(|a, b| a < b)
                && rest.iter().all(|&lit| self.known(lit).is_some_and(|known| known.groups.contains(group)))
        };
        rest.is_empty()
            || self.known(*first).is_some_and(|known| known.groups.iter().any(|group| group.is_some() && within(group)))
    }
}
