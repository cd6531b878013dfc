//! Reads a circuit as inequalities over its gates, which hold of their values in every solution.
//!
//! They come from the comparisons of sums, the asserted clauses, the definitions of the gates that
//! those name, and sets of inputs that exclude each other. Leaving any out is sound, so adders are
//! never read, and clauses only up to a size.

use bitvec::vec::BitVec;

use super::inequality::Inequality;
use crate::control::Charge;
use crate::control::hash::{HashMap, HashSet, IndexMap, IndexSet};
use crate::sat::Literal;
use crate::translate::circuit::{Built, Circuit, Clauses, Goal, Lit, Shape};

/// The most terms that are read from sums, and from clauses.
const MOST_SUM_TERMS: usize = 1 << 18;
const MOST_CLAUSE_TERMS: usize = 1 << 16;

const TERM_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct Relaxation {
    /// What each variable stands for, from variable 1 on: the side of a gate that is false in `least`.
    gates: IndexSet<Lit>,
    /// The value of every gate when the inputs that can be false are.
    least: BitVec,
    pub(super) inequalities: Vec<Inequality>,
    /// The literals that help some inequality hold, each of which implies its definition.
    wanted: IndexSet<Lit>,
    defined: usize,
    sum_terms: usize,
    clause_terms: usize,
}

impl Relaxation {
    /// Also gives the literals of `assumptions`, which must not be constant. None, if `charge` has no room.
    pub(super) fn of(
        circuit: &mut Circuit,
        assumptions: &[Lit],
        charge: &mut Charge,
    ) -> Built<Option<(Self, Vec<Literal>)>> {
        let gates = circuit.len() + circuit.ledger.terms();
        if charge.set(TERM_BYTES * (2 * gates).min(MOST_SUM_TERMS + MOST_CLAUSE_TERMS)).is_err() {
            return Ok(None);
        }
        let mut this = Self::default();
        this.simulate(circuit);
        let assumed = assumptions.iter().map(|&lit| this.want(lit)).collect();
        for lit in [Lit::TRUE].into_iter().chain(circuit.ledger.comparisons()) {
            if circuit.resolve(lit) == Lit::TRUE {
                this.define(lit, circuit)?;
            }
        }
        this.define_wanted(circuit)?;
        // Clauses about what is known already come first, in case there is no room for the rest.
        let mut taken = HashSet::default();
        for only_known in [true, false] {
            let (kept, pending) = (circuit.ledger.clauses.len(), circuit.asserted.len());
            for index in 0..kept + pending {
                if this.clause_terms > MOST_CLAUSE_TERMS {
                    break;
                }
                circuit.tick(1)?;
                let clause =
                    if index < kept { circuit.ledger.clauses.get(index) } else { circuit.asserted.get(index - kept) };
                let is_known = |&lit: &Lit| this.literal(lit).is_some();
                if (!only_known || clause.iter().all(is_known)) && taken.insert(index) {
                    this.add_clause(Lit::TRUE, clause, circuit);
                    this.define_wanted(circuit)?;
                }
            }
        }
        this.add_exclusions(circuit);
        this.tighten_sums(circuit)?;
        Ok(Some((this, assumed)))
    }

    pub(super) fn variables(&self) -> usize {
        self.gates.len()
    }

    /// What it takes, with the trail and the program that are made of it.
    pub(super) fn bytes(&self) -> usize {
        TERM_BYTES * (self.sum_terms + self.clause_terms)
    }

    pub(super) fn lit(&self, literal: Literal) -> Lit {
        self.gates[literal.variable() - 1].negated_if(!literal.is_positive())
    }

    /// The literal of a gate that has a variable.
    pub(super) fn literal(&self, lit: Lit) -> Option<Literal> {
        let is_true = *self.least.get(lit.index())? != lit.is_negated();
        Some(Literal::of_variable(self.gates.get_index_of(&lit.negated_if(is_true))? + 1).negated_if(is_true))
    }

    /// Whether some inequality is the better for `literal`.
    pub(super) fn is_wanted(&self, literal: Literal) -> bool {
        self.wanted.contains(&self.lit(literal))
    }

    fn want(&mut self, lit: Lit) -> Literal {
        self.wanted.insert(lit);
        self.name(lit)
    }

    fn name(&mut self, lit: Lit) -> Literal {
        let is_true = self.least[lit.index()] != lit.is_negated();
        Literal::of_variable(self.gates.insert_full(lit.negated_if(is_true)).0 + 1).negated_if(is_true)
    }

    fn simulate(&mut self, circuit: &Circuit) {
        circuit.simulate(&mut self.least, |input| circuit.resolve(input) == Lit::TRUE);
    }

    fn define_wanted(&mut self, circuit: &mut Circuit) -> Built {
        while let Some(&lit) = self.wanted.get_index(self.defined) {
            self.defined += 1;
            self.define(lit, circuit)?;
        }
        Ok(())
    }

    /// Adds what follows from `lit`.
    fn define(&mut self, lit: Lit, circuit: &mut Circuit) -> Built {
        circuit.tick(1)?;
        if self.sum_terms <= MOST_SUM_TERMS {
            circuit.goals(lit)?.into_iter().for_each(|goal| self.add_goal(circuit.resolve(lit), goal));
        }
        if circuit.shape(lit) != Shape::Input
            && !circuit.ledger.is_arithmetic(lit)
            && !circuit.resolve(lit).is_constant()
            && self.clause_terms <= MOST_CLAUSE_TERMS
        {
            let mut clauses = Clauses::default();
            circuit.spell_out(lit, &mut clauses);
            self.simulate(circuit);
            clauses.iter().for_each(|clause| self.add_clause(lit, clause, circuit));
        }
        Ok(())
    }

    /// The literal that excuses what `condition` implies.
    fn excuse(&mut self, condition: Lit) -> Option<Literal> {
        (condition != Lit::TRUE).then(|| self.name(!condition))
    }

    fn add_clause(&mut self, condition: Lit, clause: &[Lit], circuit: &Circuit) {
        let open = clause.iter().map(|&lit| circuit.resolve(lit)).filter(|&lit| lit != Lit::FALSE);
        if !open.clone().any(|lit| lit == Lit::TRUE) {
            let excuse = self.excuse(condition);
            let clause = Inequality::clause(open.map(|lit| self.want(lit)).chain(excuse));
            self.clause_terms += clause.terms.len();
            self.inequalities.extend((clause.degree > 0).then(|| clause.saturated()));
        }
    }

    fn add_goal(&mut self, condition: Lit, Goal { terms, degree }: Goal) {
        let excuse = self.excuse(condition).map(|excuse| (excuse, degree.into()));
        let terms = terms.into_iter().map(|(lit, weight)| (self.want(lit), weight.into())).chain(excuse);
        let inequality = Inequality { is_sum: true, ..Inequality::new(terms.collect(), degree.into()) };
        self.sum_terms += inequality.terms.len();
        self.inequalities.extend((inequality.degree > 0).then(|| inequality.saturated()));
    }

    fn add_exclusions(&mut self, circuit: &Circuit) {
        let mut groups = IndexMap::<_, Vec<Lit>>::default();
        for &gate in &self.gates {
            circuit.groups(gate).for_each(|group| groups.entry(group).or_default().push(gate));
        }
        for members in groups.into_values().filter(|members| members.len() > 2) {
            let terms = members.iter().map(|&member| (self.want(!member), 1)).collect();
            self.clause_terms += members.len();
            self.inequalities.push(Inequality::new(terms, members.len() as i128 - 1));
        }
    }

    /// If a literal implies terms that pass a sum's degree by some surplus, the degree rises by that
    /// much where the literal holds. So a load is at most a capacity times "the host is in use".
    fn tighten_sums(&mut self, circuit: &mut Circuit) -> Built {
        let (mut premises, mut summed) = (HashMap::<Literal, IndexSet<Literal>>::default(), HashSet::default());
        for inequality in &self.inequalities {
            if inequality.is_sum {
                summed.extend(inequality.terms.iter().map(|term| term.0));
            } else if let ([(a, _), (b, _)], 1) = (&inequality.terms[..], inequality.degree) {
                premises.entry(*a).or_default().insert(!*b);
                premises.entry(*b).or_default().insert(!*a);
            }
        }
        for sum in self.inequalities.iter_mut().filter(|inequality| inequality.is_sum) {
            let mut implied = IndexMap::<Literal, i128>::default();
            for (literal, weight) in &sum.terms {
                let premises = premises.get(literal).into_iter().flatten();
                circuit.tick(premises.clone().count())?;
                premises
                    .filter(|&premise| summed.contains(premise))
                    .for_each(|&premise| *implied.entry(premise).or_default() += weight);
            }
            if let Some((premise, reached)) = implied.into_iter().max_by_key(|&(_, reached)| reached)
                && reached > sum.degree
            {
                let terms = sum.terms.iter().copied().chain([(!premise, reached - sum.degree)]).collect();
                *sum = Inequality { is_sum: true, ..Inequality::new(terms, reached) };
            }
        }
        Ok(())
    }
}
