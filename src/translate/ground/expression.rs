//! The matrix of each relational operator.

use std::sync::Arc;

use smallvec::SmallVec;

use super::join::join;
use super::matrix::afford;
use super::number::Number;
use super::paths::{Direction, Paths};
use super::{Grounder, Matrix, Polarity, comparison};
use crate::logic::bounds::{AtomId, Row, Rows};
use crate::translate::circuit::{Built, Circuit, Lit};
use crate::translate::lower::{Kind, Ref, VarId};

impl Grounder<'_> {
    #[inline]
    pub(crate) fn matrix(&mut self, expr: Ref) -> Built<Arc<Matrix>> {
        match self.arena[expr].kind {
            Kind::Variable(variable) => Ok(self.value_of(variable)),
            Kind::Relation(relation) => self.relation(relation).inspect_err(|_| self.state.culprit = Some(expr)),
            _ => self.cached(expr, |entry| &mut entry.matrix, |this| this.operate(expr)),
        }
    }

    /// The paths of the relation under a closure node.
    pub(super) fn paths(&mut self, closure: Ref) -> Built<Arc<Paths>> {
        let work = |this: &mut Self| {
            let mut edges = this.matrix(this.arena[closure].operands[0])?;
            if edges.lits.iter().any(|&lit| this.circuit.resolve(lit) != lit) {
                edges = Arc::new(edges.map(|_, lit| this.circuit.resolve(lit)));
            }
            Ok(Arc::new(Paths::new(edges, this.circuit)?))
        };
        self.remembered(closure, |entry| &mut entry.paths, work)
    }

    fn operate(&mut self, expr: Ref) -> Built<Arc<Matrix>> {
        let node = &self.arena[expr];
        let operands = &node.operands;
        let matrix = match node.kind {
            Kind::Constant(index) => Matrix::constant(self.arena.constants[index].clone()),
            Kind::Iden => Matrix::constant(Rows::from_sorted(2, self.bounds.universe().ids().map(|atom| [atom, atom]))),
            Kind::Join => return self.join(operands[0], operands[1]),
            Kind::IfElse => return self.choose(operands[0], operands[1], operands[2]),
            Kind::Union => return self.union(expr),
            Kind::Intersection => {
                let (listed, inside) = self.common([operands[0], operands[1]])?;
                self.restrict(&listed, |index| inside[index])?
            }
            Kind::Difference => {
                let listed = self.matrix(operands[0])?;
                let inside = self.members(operands[1], &listed.rows)?;
                self.restrict(&listed, |index| !inside[index])?
            }
            Kind::Override => self.matrix(operands[0])?.overridden_by(&*self.matrix(operands[1])?, self.circuit)?,
            Kind::Product => return self.product(expr),
            Kind::Transpose => self.matrix(operands[0])?.transpose(self.circuit)?,
            Kind::Closure => self.paths(expr)?.closure(self.circuit)?,
            Kind::Project => self.project(operands[0], &operands[1..])?,
            Kind::Comprehension(variable) => self.comprehension(expr, variable)?,
            Kind::IntToBits { width } => self.bit_atoms(operands[0], width)?,
            _ => self.tied_atom(operands[0])?,
        };
        self.circuit.tick(matrix.len())?;
        Ok(Arc::new(matrix))
    }

    fn restrict(&mut self, matrix: &Matrix, keep: impl Fn(usize) -> Lit) -> Built<Matrix> {
        let mut kept = Matrix::with_capacity(matrix.arity(), matrix.len());
        for (index, (row, lit)) in matrix.iter().enumerate() {
            self.circuit.tick(1)?;
            kept.push(row, &[], self.circuit.and2(lit, keep(index)));
        }
        Ok(kept.known_lone(matrix.is_lone(self.circuit)))
    }

    fn join(&mut self, left: Ref, right: Ref) -> Built<Arc<Matrix>> {
        let closure_beside_set =
            |closure: Ref, set: Ref| self.arena[closure].kind == Kind::Closure && self.arena[set].arity == 1;
        let reach = match (closure_beside_set(right, left), closure_beside_set(left, right)) {
            (true, _) => Some((right, left, Direction::Forward)),
            (_, true) => Some((left, right, Direction::Backward)),
            _ => None,
        };
        if let Some((closure, set, direction)) = reach {
            let (paths, set) = (self.paths(closure)?, self.matrix(set)?);
            return paths.image(&set, direction, &mut self.state.buckets, self.circuit);
        }
        let left = self.matrix(left)?;
        if left.is_empty() {
            return Ok(Arc::new(Matrix::empty(left.arity() + self.arena[right].arity - 2)));
        }
        let right = self.matrix(right)?;
        let joined = join(&left, &right, &mut self.state.buckets, self.circuit)?;
        self.circuit.tick(joined.len())?;
        Ok(Arc::new(joined))
    }

    fn choose(&mut self, condition: Ref, then: Ref, otherwise: Ref) -> Built<Arc<Matrix>> {
        match self.literal(condition, Polarity::Both)? {
            Lit::TRUE => self.matrix(then),
            Lit::FALSE => self.matrix(otherwise),
            condition => {
                let (then, otherwise) = (self.matrix(then)?, self.matrix(otherwise)?);
                let chosen = then.combine(&otherwise, self.circuit, |circuit, a, b| circuit.ite(condition, a, b))?;
                Ok(Arc::new(chosen.known_lone(then.is_lone(self.circuit) && otherwise.is_lone(self.circuit))))
            }
        }
    }

    fn union(&mut self, expr: Ref) -> Built<Arc<Matrix>> {
        let (arity, mut entries) = (self.arena[expr].arity, 0);
        let mut parts = SmallVec::<[Arc<Matrix>; 4]>::new();
        for part in self.flatten(expr, |_| true) {
            let part = self.matrix(part)?;
            entries += part.len();
            afford(self.circuit, arity, entries, true)?;
            parts.extend((!part.is_empty()).then_some(part));
        }
        Ok(Arc::new(match &parts[..] {
            [only] => return Ok(only.clone()),
            [left, right] => left.combine(right, self.circuit, Circuit::or2)?,
            _ => {
                let atoms: Vec<AtomId> = parts.iter().flat_map(|part| part.rows.atoms()).copied().collect();
                let lits: Vec<Lit> = parts.iter().flat_map(|part| &part.lits).copied().collect();
                Matrix::from_unsorted(arity, &atoms, &lits, self.circuit)?
            }
        }))
    }

    /// A chain of products is sized as a whole before any of it is built.
    fn product(&mut self, expr: Ref) -> Built<Arc<Matrix>> {
        let factors = self.flatten(expr, |_| true).into_iter().map(|factor| self.matrix(factor));
        let factors = factors.collect::<Built<SmallVec<[_; 4]>>>()?;
        let entries = factors.iter().fold(1, |entries, factor| factor.len().saturating_mul(entries));
        if entries == 0 {
            return Ok(Arc::new(Matrix::empty(self.arena[expr].arity)));
        }
        let varying = factors.iter().filter(|factor| !factor.is_constant()).count();
        afford(self.circuit, self.arena[expr].arity, entries, varying <= 1)?;
        factors[1..]
            .iter()
            .try_fold(factors[0].clone(), |head, factor| head.product(factor, self.circuit).map(Arc::new))
    }

    fn comprehension(&mut self, expr: Ref, variable: VarId) -> Built<Matrix> {
        let node = &self.arena[expr];
        let (body, mut result) = (node.operands[1], Matrix::empty(node.arity));
        let domain = self.matrix(node.operands[0])?;
        self.for_each_tuple(variable, &domain, |this, row, present| {
            if this.arena[body].arity == 0 {
                let holds = this.literal(body, Polarity::Both)?;
                result.push(row, &[], this.circuit.and2(present, holds));
            } else {
                this.matrix(body)?
                    .iter()
                    .for_each(|(tail, lit)| result.push(row, tail, this.circuit.and2(present, lit)));
            }
            afford(this.circuit, node.arity, result.len(), true)
        })?;
        Ok(result)
    }

    fn project(&mut self, relation: Ref, columns: &[Ref]) -> Built<Matrix> {
        let relation = self.matrix(relation)?;
        // Each way to pick the columns so far, with the literal that says they are the ones.
        let mut picks = vec![(SmallVec::<[usize; 4]>::new(), Lit::TRUE)];
        for &column in columns {
            let (column, mut longer) = (self.number(column)?, Vec::new());
            for index in 0..relation.arity() {
                let here = comparison::equal(&column, &Number::constant(index.into()), self.circuit)?;
                for (picked, lit) in picks.iter().filter(|_| here != Lit::FALSE) {
                    self.circuit.tick(picked.len() + 1)?;
                    longer.push((picked.iter().copied().chain([index]).collect(), self.circuit.and2(*lit, here)));
                }
                afford(
                    self.circuit,
                    2 * columns.len(),
                    longer.len().saturating_mul(relation.len().max(1)),
                    longer.len() <= 1,
                )?;
            }
            picks = longer;
        }
        let (mut atoms, mut lits) = (Row::new(), Vec::new());
        for (picked, chosen) in &picks {
            for (row, lit) in relation.iter() {
                self.circuit.tick(1)?;
                atoms.extend(picked.iter().map(|&column| row[column]));
                lits.push(self.circuit.and2(*chosen, lit));
            }
        }
        Matrix::from_unsorted(columns.len(), &atoms, &lits, self.circuit)
    }
}
