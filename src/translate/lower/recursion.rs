//! Finds the acyclicity that recursive rules state without a closure.
//!
//! Let a rule extend the pairs of `r` along some steps: `r(x, a) && step(a, b) => r(x, b)` for each
//! `x` of a set in which nothing is related to itself. Then the steps that are pairs of `r` form no
//! cycle in that set, as the rule would carry its first pair all the way round. So too for a rule
//! that extends pairs backward. Transitivity is the case where the steps are `r` itself, and the
//! subterms of a datatype the case where they are its selectors.
//!
//! The result follows from the facts, whatever else is said of `r`.

use super::applications::Membership;
use super::clauses::Clause;
use super::{Arena, Kind, Ref, RelationId, VarId};
use crate::control::hash::IndexMap;
use crate::logic::syntax::Multiplicity;
use crate::translate::technique::{Switchboard, Technique};

/// The column of a pair that a rule leaves as it is.
type Anchor = usize;

/// A formula that may be added, with the facts that allow it.
pub(crate) struct Consequence {
    pub(crate) formula: Ref,
    pub(crate) premises: Vec<Ref>,
}

/// A fact that relates no atom of a set to itself. No set stands for all atoms.
struct Denial {
    fact: Ref,
    set: Option<Ref>,
}

/// Steps along which a fact extends the pairs that are anchored in a set.
struct Extension {
    steps: Ref,
    set: Option<Ref>,
}

impl Arena {
    pub(crate) fn implied_acyclicity(&mut self, facts: &[Ref], switchboard: &mut Switchboard) -> Vec<Consequence> {
        let (mut denials, mut found) = (IndexMap::default(), Vec::new());
        if switchboard.allows(Technique::Recursion) {
            denials.extend(facts.iter().filter_map(|&fact| self.denial(fact)));
        }
        let mut rules = IndexMap::<(RelationId, Anchor), Vec<(Ref, Extension)>>::default();
        for &fact in facts.iter().filter(|_| !denials.is_empty()) {
            for (key, extension) in self.extensions(fact, |relation| denials.contains_key(&relation)) {
                rules.entry(key).or_default().push((fact, extension));
            }
        }
        for ((relation, _), rules) in rules {
            let Denial { fact, set } = denials[&relation];
            let steps: Vec<Ref> = rules.iter().map(|(_, extension)| extension.steps).collect();
            let steps = if let [only] = steps[..] { only } else { self.intern(Kind::Union, &steps) };
            let pairs = self.intern(Kind::Relation(relation), &[]);
            let edges = if steps == pairs { pairs } else { self.intern(Kind::Intersection, &[pairs, steps]) };
            let sets = rules.iter().filter_map(|(_, extension)| extension.set).chain(set);
            let set = sets.reduce(|a, b| if a == b { a } else { self.intern(Kind::Intersection, &[a, b]) });
            let operands = [self.intern(Kind::Closure, &[edges]), set.unwrap_or_else(|| self.univ())];
            let premises = rules.iter().map(|&(fact, _)| fact).chain([fact]).collect();
            switchboard.used.insert(Technique::Recursion);
            found.push(Consequence { formula: self.intern(Kind::Acyclic, &operands), premises });
        }
        found
    }

    /// `fact` as irreflexivity or asymmetry.
    fn denial(&self, fact: Ref) -> Option<(RelationId, Denial)> {
        if let Some([common]) = self.operands_of(fact, Kind::No) {
            let [a, b] = self.operands_of(common, Kind::Intersection)?;
            return [[a, b], [b, a]].into_iter().find_map(|[pairs, other]| {
                let Kind::Relation(relation) = self[pairs].kind else { return None };
                (self[other].kind == Kind::Iden || self.operands_of(other, Kind::Transpose) == Some([pairs]))
                    .then_some((relation, Denial { fact, set: None }))
            });
        }
        // The largest spelling of asymmetry has about this many nodes.
        let clauses = (self[fact].size <= 24).then(|| self.clauses(fact))??;
        clauses.iter().find_map(|Clause { variables, literals }| {
            let &(_, set) = variables.first().filter(|first| variables.iter().all(|other| other.1 == first.1))?;
            let denied = |&literal: &Ref| {
                let of_variables =
                    |pair: &Membership| pair.arguments.iter().all(|&end| self.as_variable(end).is_some());
                self.pairs(literal).find(|pair| pair.is_denied && of_variables(pair)).map(|pair| pair.relation)
            };
            let relation = denied(literals.first()?)?;
            literals
                .iter()
                .all(|literal| denied(literal) == Some(relation))
                .then_some((relation, Denial { fact, set: Some(set) }))
        })
    }

    fn extensions(&mut self, fact: Ref, wanted: impl Fn(RelationId) -> bool) -> Vec<((RelationId, Anchor), Extension)> {
        let mut found = Vec::new();
        if let Some([part, pairs]) = self.operands_of(fact, Kind::Subset)
            && let Kind::Relation(relation) = self[pairs].kind
            && wanted(relation)
        {
            for sides in self.parts(part).into_iter().filter_map(|part| self.operands_of::<2>(part, Kind::Join)) {
                let anchor = sides.iter().position(|&side| side == pairs);
                found.extend(
                    anchor.map(|anchor| ((relation, anchor), Extension { steps: sides[1 - anchor], set: None })),
                );
            }
        }
        for clause in self.clauses(fact).unwrap_or_default() {
            let readings =
                clause.literals.iter().flat_map(|&literal| self.pairs(literal).map(move |pair| (literal, pair)));
            let (premises, heads): (Vec<_>, Vec<_>) =
                readings.filter(|(_, pair)| wanted(pair.relation)).partition(|(_, pair)| pair.is_denied);
            let mut choices = heads
                .iter()
                .flat_map(|head| premises.iter().flat_map(move |premise| [(premise, head, 0), (premise, head, 1)]));
            found.extend(choices.find_map(|(premise, head, anchor)| {
                Some(((head.1.relation, anchor), self.extension(&clause, premise, head, anchor)?))
            }));
        }
        found
    }

    /// The steps from the moving end of `premise` to that of `head` for which the other literals fail.
    fn extension(
        &mut self,
        clause: &Clause,
        premise: &(Ref, Membership),
        head: &(Ref, Membership),
        anchor: Anchor,
    ) -> Option<Extension> {
        let fixed = self.as_variable(head.1.arguments[anchor])?;
        let mut ends = [premise.1.arguments[1 - anchor], head.1.arguments[1 - anchor]];
        ends.rotate_left(anchor);
        let others = clause.literals.iter().filter(|&&literal| literal != premise.0 && literal != head.0);
        let mut conditions: Vec<Ref> = others.map(|&literal| !literal).collect();
        if premise.1.relation != head.1.relation
            || premise.1.arguments[anchor] != head.1.arguments[anchor]
            || conditions.iter().chain(&ends).any(|&part| self[part].uses(fixed))
            // Steps are grounded in both polarities, which a quantifier over sets does not allow.
            || conditions.iter().chain(&ends).any(|&part| !self.is_first_order(part) || !self.is_first_order(!part))
            || ends.iter().all(|&end| self.as_variable(end).is_none())
        {
            return None;
        }
        let mut unbound = clause.variables.clone();
        let mut take = |variable| Some(unbound.remove(unbound.iter().position(|entry| entry.0 == variable)?));
        let (_, set) = take(fixed)?;
        let [from, to] = ends.map(|end| {
            self.as_variable(end).and_then(&mut take).unwrap_or_else(|| {
                let variable = self.variable_id(self.spare.clone().term());
                let atom = self.intern(Kind::Variable(variable), &[]);
                conditions.push(self.intern(Kind::Equal, &[atom, end]));
                (variable, set)
            })
        });
        let mut steps = self.and(&conditions);
        for (variable, domain) in unbound {
            steps = !self.intern(Kind::ForAll(variable, Multiplicity::One), &[domain, !steps]);
        }
        for (variable, domain) in [to, from] {
            steps = self.intern(Kind::Comprehension(variable), &[domain, steps]);
        }
        Some(Extension { steps, set: Some(set) })
    }

    fn pairs(&self, literal: Ref) -> impl Iterator<Item = Membership> {
        self.memberships(literal).filter(|membership| membership.arguments.len() == 2)
    }

    fn as_variable(&self, expr: Ref) -> Option<VarId> {
        if let Kind::Variable(variable) = self[expr].kind { Some(variable) } else { None }
    }
}
