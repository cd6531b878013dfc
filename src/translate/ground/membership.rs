//! Asks an expression about given tuples, without listing all of its own.
//!
//! So `r in a -> b` builds no product, and `no r & ^s` only the rows of the closure that matter.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::matrix::Lits;
use super::paths::Direction;
use super::{Grounder, Matrix};
use crate::logic::bounds::{AtomId, Row, Rows};
use crate::translate::circuit::{Built, Lit};
use crate::translate::lower::{Kind, Ref, Reuse};

/// A shared expression of more nodes than this is listed once, not asked again and again.
const LARGEST_REOPENED: u32 = 32;

/// The parts of a union are united early, so as to hold no more than about this many literals.
const MOST_UNITED: usize = 1 << 20;

/// Lists of literals, one literal for each tuple asked about. A tuple is in if all of its are true.
type Factors = SmallVec<[Lits; 3]>;

impl Grounder<'_> {
    /// For each of `rows`, whether `expr` holds it.
    pub(super) fn members(&mut self, expr: Ref, rows: &Rows) -> Built<Lits> {
        let factors = self.factors(expr, rows)?;
        self.multiply_out(factors)
    }

    pub(super) fn factors(&mut self, expr: Ref, rows: &Rows) -> Built<Factors> {
        self.probe(expr, rows, &(0..rows.arity()).collect::<SmallVec<[usize; 4]>>())
    }

    /// The likely smaller of two expressions, and for each of its tuples whether the other holds it.
    pub(super) fn common(&mut self, [a, b]: [Ref; 2]) -> Built<(Arc<Matrix>, Lits)> {
        let rank = |expr: Ref| (self.arena[expr].implicit, self.arena[expr].extent);
        let (listed, asked) = if rank(b) < rank(a) { (b, a) } else { (a, b) };
        let listed = self.matrix(listed)?;
        let inside = self.members(asked, &listed.rows)?;
        Ok((listed, inside))
    }

    fn multiply_out(&mut self, mut factors: Factors) -> Built<Lits> {
        if factors.len() == 1 {
            return Ok(factors.swap_remove(0));
        }
        (0..factors[0].len())
            .map(|index| self.circuit.tick(1).map(|()| self.circuit.and(factors.iter().map(|factor| factor[index]))))
            .collect()
    }

    /// For each tuple, whether one of `parts` has it.
    fn unite(&mut self, parts: &[Lits]) -> Built<Lits> {
        let any =
            |index| self.circuit.tick(parts.len()).map(|()| self.circuit.or(parts.iter().map(|part| part[index])));
        (0..parts[0].len()).map(any).collect()
    }

    /// Asks `expr` about these columns of each row.
    fn probe(&mut self, expr: Ref, rows: &Rows, columns: &[usize]) -> Built<Factors> {
        if rows.is_empty() {
            return Ok(smallvec![Lits::new()]);
        }
        let node = &self.arena[expr];
        // Opening a node that is met again would repeat its work, unless listing it is far worse.
        let opens = match node.kind {
            Kind::Product | Kind::Iden | Kind::Closure => true,
            Kind::Union | Kind::Intersection | Kind::Difference | Kind::Transpose => {
                node.reuse == Reuse::Once || node.implicit && node.size <= LARGEST_REOPENED
            }
            _ => false,
        };
        if opens {
            return self.visit(expr, |this| this.probe_operands(expr, rows, columns));
        }
        let (matrix, mut cursor) = (self.matrix(expr)?, 0);
        self.circuit.tick(rows.len())?;
        let mut find = |row: &[_]| matrix.lit(matrix.rows.position_from(&mut cursor, row));
        Ok(smallvec![match *columns {
            [column] => rows.iter().map(|row| find(&row[column..=column])).collect(),
            _ => rows.iter().map(|row| find(&columns.iter().map(|&column| row[column]).collect::<Row>())).collect(),
        }])
    }

    fn probe_operands(&mut self, expr: Ref, rows: &Rows, columns: &[usize]) -> Built<Factors> {
        let node = &self.arena[expr];
        let operands = &node.operands;
        let whole =
            |this: &mut Self, part: Ref| this.probe(part, rows, columns).and_then(|factors| this.multiply_out(factors));
        match node.kind {
            Kind::Transpose => self.probe(operands[0], rows, &[columns[1], columns[0]]),
            Kind::Iden => Ok(smallvec![rows.iter().map(|row| Lit::from(row[columns[0]] == row[columns[1]])).collect()]),
            Kind::Closure => {
                // Paths do not keep long rows, so the latest serves all the tuples with its start.
                let (paths, mut latest) = (self.paths(expr)?, None::<(AtomId, Arc<Matrix>)>);
                let reaches = |row: &[_]| {
                    let start = row[columns[0]];
                    let reached = match latest.take() {
                        Some((same, reached)) if same == start => reached,
                        _ => paths.row(start, Direction::Forward, self.circuit)?,
                    };
                    Ok(latest.insert((start, reached)).1.get(&[row[columns[1]]]))
                };
                Ok(smallvec![rows.iter().map(reaches).collect::<Built<_>>()?])
            }
            Kind::Union => {
                let mut parts = Factors::new();
                for part in self.flatten(expr, |_| true) {
                    if parts.len() > 2 && parts.len() * rows.len() > MOST_UNITED {
                        parts = smallvec![self.unite(&parts)?];
                    }
                    parts.push(whole(self, part)?);
                }
                Ok(smallvec![self.unite(&parts)?])
            }
            Kind::Difference => {
                let mut factors = self.probe(operands[0], rows, columns)?;
                factors.push(whole(self, operands[1])?.into_iter().map(|lit| !lit).collect());
                Ok(factors)
            }
            _ => {
                let split = if node.kind == Kind::Product { self.arena[operands[0]].arity } else { 0 };
                let mut factors = self.probe(operands[0], rows, &columns[..self.arena[operands[0]].arity])?;
                let mut more = self.probe(operands[1], rows, &columns[split..])?;
                if more.len() > factors.len() {
                    std::mem::swap(&mut more, &mut factors);
                }
                factors.append(&mut more);
                Ok(factors)
            }
        }
    }
}
