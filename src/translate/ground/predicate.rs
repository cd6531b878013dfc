//! The atomic formulas: comparisons of relations and of integers, multiplicities, acyclicity.
//!
//! Every encoding here is exact. Those for sets of at most one tuple are exact given the
//! assertions that make them so.

use smallvec::SmallVec;

use super::formula::Polarity;
use super::{Grounder, Matrix, comparison};
use crate::translate::circuit::{Built, Lit, Shape, Sign};
use crate::translate::lower::{Kind, Ref, Reuse};
use crate::translate::technique::Technique;

type Pairs = SmallVec<[(Lit, Lit); 16]>;

impl Grounder<'_> {
    /// The literal of an atomic formula, unless it is better grounded by [`Self::atomic_clauses`].
    pub(super) fn atomic_literal(&mut self, formula: Ref, polarity: Polarity) -> Built<Option<Lit>> {
        let node = &self.arena[formula];
        let operands = &node.operands;
        let lit = match node.kind {
            Kind::Less | Kind::IntEqual => {
                let (left, right) = (self.number(operands[0])?, self.number(operands[1])?);
                match node.kind {
                    Kind::Less => comparison::compare(&left, &right, Sign::Negative, self.circuit)?,
                    // That two sums differ bounds neither, so linear reasoning need not hear of it.
                    _ if polarity == Polarity::Positive && formula.is_negated() => {
                        comparison::equal(&left, &right, self.circuit)?
                    }
                    _ => comparison::compare(&left, &right, Sign::Zero, self.circuit)?,
                }
            }
            Kind::And | Kind::Iff | Kind::ForAll(..) | Kind::TotalOrder | Kind::Shortcut => return Ok(None),
            _ if polarity == Polarity::Positive && !formula.is_negated() => return Ok(None),
            Kind::No => !self.some(operands[0])?,
            Kind::Subset => {
                let part = self.matrix(operands[0])?;
                if self.selects(&part) {
                    let inside = self.members(operands[1], &part.rows)?;
                    let strays: Pairs = part.lits.iter().zip(inside).map(|(&lit, inside)| (lit, !inside)).collect();
                    !self.circuit.pairs(Shape::Select, &strays)
                } else {
                    self.conjunction(|this| this.subset(&part, operands[1]))?
                }
            }
            Kind::Equal => {
                let (left, right) = (self.matrix(operands[0])?, self.matrix(operands[1])?);
                if self.are_lone(&left, &right) {
                    self.equal_lone(&left, &right)
                } else {
                    self.conjunction(|this| this.equal(&left, &right))?
                }
            }
            _ => self.conjunction(|this| this.atomic_clauses(formula.positive()))?,
        };
        Ok(Some(lit.negated_if(formula.is_negated())))
    }

    /// Emits clauses for an atomic formula about relations that is not negated.
    pub(super) fn atomic_clauses(&mut self, formula: Ref) -> Built {
        let node = &self.arena[formula];
        if node.kind == Kind::Acyclic {
            self.lay_out(formula)?;
            return self.acyclic(node.operands[0], node.operands[1]);
        }
        if node.kind == Kind::No
            && let Some((_, pairs)) = self.overlap(node.operands[0])?
        {
            return pairs.into_iter().try_for_each(|(a, b)| self.emit(&[!a, !b]));
        }
        let first = self.matrix(node.operands[0])?;
        match node.kind {
            Kind::No => first.lits.iter().try_for_each(|&lit| self.emit(&[!lit])),
            Kind::Lone => self.lone(&first),
            Kind::Subset => self.subset(&first, node.operands[1]),
            _ => {
                let second = self.matrix(node.operands[1])?;
                if first.as_atom().or(second.as_atom()).is_some() && self.are_lone(&first, &second) {
                    let equal = self.equal_lone(&first, &second);
                    self.emit(&[equal])
                } else {
                    self.equal(&first, &second)
                }
            }
        }
    }

    /// Emits that two literals have one value.
    pub(super) fn equate(&mut self, left: Lit, right: Lit) -> Built {
        if self.is_unconditional() {
            self.emit(&[!left, right])?;
            self.emit(&[left, !right])
        } else {
            let same = self.circuit.iff(left, right);
            self.emit(&[same])
        }
    }

    /// Whether `matrix` can serve as the selectors of a multiplexer.
    fn selects(&mut self, matrix: &Matrix) -> bool {
        matrix.len() > 1 && matrix.is_lone(self.circuit) && self.circuit.switchboard.fire(Technique::LoneSets)
    }

    fn are_lone(&mut self, left: &Matrix, right: &Matrix) -> bool {
        left.is_lone(self.circuit) && right.is_lone(self.circuit) && self.circuit.switchboard.fire(Technique::LoneSets)
    }

    /// If `expr` is an intersection that nothing else needs: its tuples' pairs of literals, unmerged.
    fn overlap(&mut self, expr: Ref) -> Built<Option<(Shape, Pairs)>> {
        let (Some(operands), Reuse::Once) = (self.arena.operands_of(expr, Kind::Intersection), self.arena[expr].reuse)
        else {
            return Ok(None);
        };
        let (listed, inside) = self.common(operands)?;
        let shape = if self.selects(&listed) { Shape::Select } else { Shape::Products };
        Ok(Some((shape, listed.lits.iter().copied().zip(inside).collect())))
    }

    fn some(&mut self, expr: Ref) -> Built<Lit> {
        Ok(match self.overlap(expr)? {
            Some((shape, pairs)) => self.circuit.pairs(shape, &pairs),
            None => {
                let matrix = self.matrix(expr)?;
                self.circuit.or(matrix.lits.iter().copied())
            }
        })
    }

    fn subset(&mut self, part: &Matrix, whole: Ref) -> Built {
        for factor in self.factors(whole, &part.rows)? {
            part.lits.iter().zip(factor).try_for_each(|(&lit, inside)| self.emit(&[!lit, inside]))?;
        }
        Ok(())
    }

    fn equal(&mut self, left: &Matrix, right: &Matrix) -> Built {
        for (_, in_left, in_right) in left.rows.merge(&right.rows) {
            if self.is_refuted() {
                break;
            }
            self.equate(left.lit(in_left), right.lit(in_right))?;
        }
        Ok(())
    }

    /// Two sets of at most one tuple are equal if they meet, or if both are empty.
    fn equal_lone(&mut self, left: &Matrix, right: &Matrix) -> Lit {
        if let Some((atom, other)) =
            left.as_atom().map(|atom| (atom, right)).or(right.as_atom().map(|atom| (atom, left)))
        {
            return other.get(&[atom]);
        }
        let (left, right) = if left.lits <= right.lits { (left, right) } else { (right, left) };
        let pairs: Pairs = left.rows.merge(&right.rows).map(|(_, a, b)| (left.lit(a), right.lit(b))).collect();
        let cases = [left, right].map(|matrix| !self.circuit.or(matrix.lits.iter().copied()));
        let (meet, empty) = (self.circuit.pairs(Shape::Select, &pairs), self.circuit.and(cases));
        self.circuit.or2(meet, empty)
    }

    fn lone(&mut self, matrix: &Matrix) -> Built {
        if matrix.len() <= 1 || self.selects(matrix) {
            Ok(())
        } else if self.is_unconditional_given(&matrix.lits) {
            self.circuit.assert_at_most_one(&matrix.lits)
        } else {
            self.circuit.at_most_one(&matrix.lits)?.iter().try_for_each(|clause| self.emit(clause))
        }
    }

    fn acyclic(&mut self, closure: Ref, set: Ref) -> Built {
        let (paths, set) = (self.paths(closure)?, self.matrix(set)?);
        // A set that holds the start, or the end, of every edge holds every cycle.
        let mut covers =
            |end: usize| paths.edges.iter().all(|(edge, lit)| self.circuit.implies(lit, set.get(&[edge[end]])));
        if covers(0) || covers(1) {
            return paths.cycles().iter().try_for_each(|&(there, back)| self.emit(&[!there, !back]));
        }
        for (row, lit) in set.iter() {
            let reached = paths.row(row[0], super::paths::Direction::Forward, self.circuit)?;
            self.emit(&[!lit, !reached.get(row)])?;
        }
        Ok(())
    }
}
