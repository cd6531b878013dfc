//! Counting in unary. Every encoding here is an exact definition, valid in both polarities.

use smallvec::SmallVec;

use super::{Built, Circuit, Lit, Shape};

/// Up to this many literals exclude each other pair by pair, with no auxiliary gate.
const MOST_PAIRWISE: usize = 3;

impl Circuit {
    /// Binary clauses that hold exactly when at most one of `lits` does: in a balanced tree of
    /// disjunctions, no two siblings both hold. The inner gates give the solver ranges to learn about.
    pub(crate) fn at_most_one(&mut self, lits: &[Lit]) -> Built<Vec<[Lit; 2]>> {
        let (mut clauses, mut queue, mut next) = (Vec::new(), SmallVec::<[Lit; 32]>::from_slice(lits), 0);
        while queue.len() - next > MOST_PAIRWISE {
            self.tick(1)?;
            let (a, b) = (queue[next], queue[next + 1]);
            clauses.push([!a, !b]);
            queue.push(self.or2(a, b));
            next += 2;
        }
        for (index, &a) in queue.iter().enumerate().skip(next) {
            clauses.extend(queue[next..index].iter().map(|&b| [!a, !b]));
        }
        Ok(clauses)
    }

    /// Requires for good that at most one of `lits` holds, and remembers it.
    pub(crate) fn assert_at_most_one(&mut self, lits: &[Lit]) -> Built {
        if !self.exclusive(lits) {
            for clause in self.at_most_one(lits)? {
                self.tick(1)?;
                self.assert(clause);
            }
            self.note_exclusive(lits);
        }
        Ok(())
    }

    /// A totalizer: entry `k` says that more than `k` of `lits` hold, for `k` below `cutoff`.
    pub(crate) fn unary_count(&mut self, lits: &[Lit], cutoff: usize) -> Built<SmallVec<[Lit; 8]>> {
        if lits.len() <= 1 || cutoff == 0 {
            return Ok(lits.iter().copied().take(cutoff).collect());
        }
        let (left, right) = lits.split_at(lits.len() / 2);
        let (left, right) = (self.unary_count(left, cutoff)?, self.unary_count(right, cutoff)?);
        let at_least = |count: &[Lit], k: usize| k.checked_sub(1).map_or(Lit::TRUE, |index| count[index]);
        (1..=cutoff.min(lits.len()))
            .map(|total| {
                let splits = total.saturating_sub(right.len())..=total.min(left.len());
                let pairs: SmallVec<[_; 16]> =
                    splits.map(|k| (at_least(&left, k), at_least(&right, total - k))).collect();
                self.tick(pairs.len())?;
                Ok(self.pairs(Shape::Staircase, &pairs))
            })
            .collect()
    }
}
