//! Quantifiers: expanded over their domains, or replaced by witnesses.
//!
//! A witness is a fresh matrix of inputs, made each time that a positive existential is met, so one
//! under a universal gets its own for each binding. That is valid in the positive polarity only.

use std::ops::Range;
use std::sync::Arc;

use super::formula::Polarity;
use super::{Grounder, Matrix, slot};
use crate::control::limits::MAX_ATOMS;
use crate::logic::bounds::AtomId;
use crate::logic::syntax::Multiplicity;
use crate::translate::circuit::{Built, Lit};
use crate::translate::lower::{Ref, VarId};
use crate::translate::technique::Technique;

/// A body of more nodes than this is grounded once, over a witness. A smaller one is little more
/// than a look-up or two, which a witness would only turn into multiplexers.
const LARGE_BODY: u32 = 16;
/// An existential may always have this many witnesses under other witnesses.
const FEW_COPIES: usize = 64;

#[derive(Clone)]
pub(super) struct Binding {
    value: Arc<Matrix>,
    /// Equal for two bindings only if their values are.
    pub(super) identity: u64,
    /// Its position among the witnesses, if it is one that no expanded quantifier has a say in.
    outermost: Option<usize>,
    /// The tuples of the variable's domain.
    choices: usize,
}

/// What an outermost universal has asserted for one tuple.
pub(crate) struct Instantiation {
    /// The tuple's first.
    pub(crate) atom: AtomId,
    pub(crate) clauses: Range<usize>,
    /// What it added to the circuit.
    pub(crate) bytes: usize,
}

/// The value of an existential that stands under no expanded quantifier.
pub(crate) struct Witness {
    pub(crate) existential: Ref,
    pub(crate) variable: VarId,
    pub(crate) value: Arc<Matrix>,
    pub(crate) domain: Arc<Matrix>,
    /// True if this value makes the existential hold.
    pub(crate) condition: Lit,
    /// How many of the next witnesses were made inside this one.
    inner: usize,
    /// The positions of the witnesses that the existential reads.
    reads: Vec<usize>,
}

impl Witness {
    /// Those of `all` that do their job, where `holds` reads a solution.
    ///
    /// One that was made inside a failed witness comes last. It may still be needed, as the cache
    /// gives a shared existential one witness for all its uses.
    pub(crate) fn working(all: &[Self], mut holds: impl FnMut(Lit) -> bool) -> Vec<&Self> {
        let (mut works, mut failed_until) = (Vec::new(), 0);
        let (mut first, mut last) = (Vec::new(), Vec::new());
        for (position, witness) in all.iter().enumerate() {
            let can_work = witness.reads.iter().all(|&read| works[read]);
            works.push(can_work && (witness.condition == Lit::TRUE || holds(witness.condition)));
            match works[position] {
                false => failed_until = failed_until.max(position + 1 + witness.inner),
                true if position < failed_until => last.push(witness),
                true => first.push(witness),
            }
        }
        first.extend(last);
        first
    }
}

impl Grounder<'_> {
    #[inline]
    pub(super) fn value_of(&self, variable: VarId) -> Arc<Matrix> {
        self.state.bindings[variable.index()].as_ref().expect("lowering refuses free variables").value.clone()
    }

    /// Binds `variable` to each tuple of `domain` in turn, and gives `work` the tuple and its literal.
    #[inline]
    pub(super) fn for_each_tuple(
        &mut self,
        variable: VarId,
        domain: &Matrix,
        mut work: impl FnMut(&mut Self, &[AtomId], Lit) -> Built,
    ) -> Built {
        let outer = slot(&mut self.state.bindings, variable.index()).take();
        for (row, lit) in domain.iter() {
            let value = if let [atom] = *row { self.singleton(atom) } else { Arc::new(Matrix::single(row)) };
            self.bind(variable, value, domain.len(), None);
            work(self, row, lit)?;
        }
        self.state.bindings[variable.index()] = outer;
        Ok(())
    }

    #[inline]
    fn bind(
        &mut self,
        variable: VarId,
        value: Arc<Matrix>,
        choices: usize,
        outermost: Option<usize>,
    ) -> Option<Binding> {
        self.state.values_bound += 1;
        // An outermost witness gets an identity of its own, as what is grounded under it differs.
        let atom = value.as_atom().filter(|_| outermost.is_none());
        let identity = atom.map_or(MAX_ATOMS as u64 + self.state.values_bound, |atom| atom.index() as u64);
        slot(&mut self.state.bindings, variable.index()).replace(Binding { value, identity, outermost, choices })
    }

    pub(super) fn universal(&mut self, formula: Ref, variable: VarId, polarity: Polarity) -> Built {
        let (domain, body) = (self.matrix(self.arena[formula].operands[0])?, self.arena[formula].operands[1]);
        if !self.arena[body].uses(variable) {
            let some = self.circuit.or(domain.lits.iter().copied());
            return self.unless(&[!some], |this| this.require(body, polarity));
        }
        let is_top =
            !self.state.is_instantiating && self.is_asserting() && self.circuit.switchboard.allows(Technique::OnDemand);
        self.state.is_instantiating |= is_top;
        self.for_each_tuple(variable, &domain, |this, row, present| {
            let (start, before) = (this.circuit.asserted.len(), this.circuit.footprint());
            match polarity {
                _ if this.is_refuted() => Ok(()),
                Polarity::Positive => this.unless(&[!present], |this| this.require(body, polarity)),
                Polarity::Both => this.literal(body, polarity).and_then(|holds| this.emit(&[!present, holds])),
            }?;
            let (clauses, bytes) = (start..this.circuit.asserted.len(), this.circuit.footprint() - before);
            if is_top && !clauses.is_empty() {
                this.state.instantiations.push(Instantiation { atom: row[0], clauses, bytes });
            }
            Ok(())
        })?;
        self.state.is_instantiating &= !is_top;
        Ok(())
    }

    /// `formula` is a negated universal.
    pub(super) fn existential(&mut self, formula: Ref, variable: VarId, multiplicity: Multiplicity) -> Built {
        let node = &self.arena[formula];
        let (domain, body) = (self.matrix(node.operands[0])?, !node.operands[1]);
        let outermost = self.is_outermost(formula);
        if multiplicity == Multiplicity::One
            && (self.is_overcopied(formula) || !outermost && !self.witness_pays(&domain, body))
        {
            let mut cases = Vec::new();
            self.for_each_tuple(variable, &domain, |this, _, present| {
                if cases.last() != Some(&Lit::TRUE) {
                    let holds = this.literal(body, Polarity::Positive)?;
                    cases.push(this.circuit.and2(present, holds));
                }
                Ok(())
            })?;
            return self.emit(&cases);
        }

        if domain.is_empty() && matches!(multiplicity, Multiplicity::One | Multiplicity::Some) {
            return self.emit(&[]);
        }
        let (value, position) = (self.witness(formula, &domain, multiplicity, outermost)?, self.state.witnesses.len());
        if outermost {
            let reads = self.witnesses_read(formula).flatten().collect();
            self.state.witnesses.push(Witness {
                existential: formula,
                variable,
                value: value.clone(),
                domain: domain.clone(),
                condition: Lit::TRUE,
                inner: 0,
                reads,
            });
        }
        let work = |this: &mut Self| {
            value.iter().try_for_each(|(row, lit)| this.emit(&[!lit, domain.get(row)]))?;
            let outer = this.bind(variable, value.clone(), domain.len(), outermost.then_some(position));
            this.require(body, Polarity::Positive)?;
            this.state.bindings[variable.index()] = outer;
            Ok(())
        };
        if !outermost || self.is_unconditional() {
            return work(self);
        }
        let holds = self.conjunction(work)?;
        if let [witness, inner @ ..] = &mut self.state.witnesses[position..] {
            (witness.condition, witness.inner) = (holds, inner.len());
        }
        self.emit(&[holds])
    }

    /// Whether no expanded quantifier has a say in `formula`.
    pub(super) fn is_outermost(&self, formula: Ref) -> bool {
        self.witnesses_read(formula).all(|position| position.is_some())
    }

    /// For each free variable of `formula`, the position of its outermost witness, if it has one.
    fn witnesses_read(&self, formula: Ref) -> impl Iterator<Item = Option<usize>> {
        self.arena[formula].free.iter().map(|free| self.state.bindings[free.index()].as_ref()?.outermost)
    }

    /// Counts a copy of `formula` under a witness, and says whether there are more of those than
    /// values of its free variables. Nothing is shared between witnesses, so copies multiply at each
    /// level of nesting. Expanding binds atoms instead, for which the cache serves the levels below.
    fn is_overcopied(&mut self, formula: Ref) -> bool {
        let bindings = self.arena[formula].free.iter().flat_map(|free| &self.state.bindings[free.index()]);
        if bindings.clone().all(|binding| binding.value.is_constant()) {
            return false;
        }
        let values = bindings.map(|binding| binding.choices).fold(1, usize::saturating_mul);
        let copies = self.copies.entry(formula).or_default();
        *copies += 1;
        *copies > values.max(FEW_COPIES)
    }

    /// Whether one copy of `body` over a witness is likely better than a copy for each tuple.
    fn witness_pays(&mut self, domain: &Matrix, body: Ref) -> bool {
        domain.len() > 1
            && self.arena[body].size > LARGE_BODY
            && self.circuit.switchboard.fire(Technique::NestedWitnesses)
    }

    /// Fresh inputs with this multiplicity, which is asserted outright: it can always be met.
    fn witness(
        &mut self,
        existential: Ref,
        domain: &Matrix,
        multiplicity: Multiplicity,
        outermost: bool,
    ) -> Built<Arc<Matrix>> {
        let at_most_one = matches!(multiplicity, Multiplicity::One | Multiplicity::Lone);
        let at_least_one = matches!(multiplicity, Multiplicity::One | Multiplicity::Some);
        let mut confinement =
            self.state.confinement.as_mut().filter(|_| outermost && at_most_one && domain.arity() == 1);
        let rows = confinement
            .as_mut()
            .map_or_else(|| domain.rows.clone(), |confinement| confinement.candidates(&domain.rows));
        if rows != domain.rows {
            self.circuit.switchboard.used.insert(Technique::ConfinedWitnesses);
        }
        self.circuit.afford_gates(rows.len())?;
        let value = if at_least_one && rows.len() == 1 {
            Matrix::constant(rows)
        } else {
            let lits = rows.iter().map(|_| self.circuit.input()).collect();
            Matrix::new(rows, lits)
        };
        if at_most_one {
            self.circuit.assert_at_most_one(&value.lits)?;
        }
        if at_least_one {
            let some = self.circuit.or(value.lits.iter().copied());
            self.circuit.assert([some]);
        }
        let value = Arc::new(value);
        if let Some(confinement) = confinement {
            confinement.order.push((existential, value.clone()));
        }
        Ok(value)
    }
}
