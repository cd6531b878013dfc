//! Lex-leader predicates: no swap of two neighbouring atoms may make an instance greater.
//!
//! Instances are ordered by their cells, in the order given, with true above false. The greatest
//! of each isomorphism class passes, and still does when a comparison is cut short.

use smallvec::{SmallVec, smallvec};

use super::Partition;
use crate::control::{Interrupted, Pulse};
use crate::logic::bounds::{AtomId, Row, Rows};
use crate::translate::circuit::{Built, Circuit, Lit};
use crate::translate::technique::Technique;

/// Later pairs cost as much as earlier ones, and prune ever less.
const ENOUGH: usize = 20;
/// A binary relation, or the first that a swap moves, goes on to here once begun: only whole rows
/// and columns in order make pigeonhole arguments easy.
const LONGEST_IN_MATRIX: usize = 256;

/// With very many swaps they go less far, to stay near this many pairs in all.
const MOST_IN_MATRICES: usize = 1 << 16;

/// The cells that one swap exchanges, in order. The first of the first unequal pair must be true.
pub(crate) type Comparison = Vec<(Lit, Lit)>;

/// The cells of a relation or a witness. A missing cell is false.
pub(crate) struct Table<'a> {
    pub(crate) rows: &'a Rows,
    pub(crate) lits: &'a [Lit],
    /// For each column, whether swaps move its atoms.
    pub(crate) moves: SmallVec<[bool; 8]>,
}

/// One comparison for each swap that moves some of the cells of `tables` that `matter`.
pub(crate) fn comparisons<'a>(
    partition: &Partition,
    atoms: usize,
    tables: impl IntoIterator<Item = (&'a Rows, &'a [Lit])>,
    matter: impl Fn(Lit) -> bool,
    pulse: &mut Pulse,
) -> Result<Vec<Comparison>, Interrupted> {
    let tables = tables.into_iter().map(|(rows, lits)| Table { rows, lits, moves: smallvec![true; rows.arity()] });
    let mut comparisons = swaps(partition.symmetric_classes(), atoms, tables, matter, pulse)?;
    comparisons.retain(|comparison| !comparison.is_empty());
    Ok(comparisons)
}

/// One comparison for each two neighbours in `classes`, in order.
pub(crate) fn swaps<'a>(
    classes: impl IntoIterator<Item = &'a [AtomId]>,
    atoms: usize,
    tables: impl Iterator<Item = Table<'a>>,
    matter: impl Fn(Lit) -> bool,
    pulse: &mut Pulse,
) -> Result<Vec<Comparison>, Interrupted> {
    // For each atom but the last of its class: the next one, and the comparison for their swap.
    let (mut swaps, mut count) = (vec![None; atoms], 0);
    for pair in classes.into_iter().flat_map(|members| members.windows(2)) {
        swaps[pair[0].index()] = Some((pair[1], count));
        count += 1;
    }
    let mut comparisons = vec![Comparison::new(); count];
    for Table { rows, lits, moves } in tables.filter(|table| count > 0 && table.moves.contains(&true)) {
        let room = |so_far: usize| match so_far {
            _ if so_far >= ENOUGH => 0,
            _ if so_far == 0 || rows.arity() == 2 => (MOST_IN_MATRICES / count).clamp(ENOUGH, LONGEST_IN_MATRIX),
            _ => ENOUGH,
        };
        let longest: Vec<usize> = comparisons.iter().map(|comparison| room(comparison.len())).collect();
        pulse.beat(count)?;
        if longest.iter().all(|&room| room == 0) {
            break;
        }
        for (row, &lit) in rows.iter().zip(lits) {
            pulse.beat(row.len())?;
            for (column, &atom) in row.iter().enumerate().filter(|&(column, _)| moves[column] && matter(lit)) {
                let Some((next, swap)) = swaps[atom.index()] else { continue };
                // Each pair is taken from its earlier cell, in which `atom` comes before `next`.
                if comparisons[swap].len() < longest[swap]
                    && !row[..column]
                        .iter()
                        .zip(&moves)
                        .any(|(&earlier, &moves)| moves && (earlier == atom || earlier == next))
                {
                    let swapped = |(&other, &moves): (&AtomId, &bool)| match other {
                        _ if moves && other == atom => next,
                        _ if moves && other == next => atom,
                        _ => other,
                    };
                    let image = rows
                        .position(&row.iter().zip(&moves).map(swapped).collect::<Row>())
                        .map_or(Lit::FALSE, |index| lits[index]);
                    comparisons[swap].extend((lit != image).then_some((lit, image)));
                }
            }
        }
    }
    Ok(comparisons)
}

/// Asserts every comparison for whenever `selector` holds.
pub(crate) fn assert_ordered(comparisons: &[Comparison], selector: Lit, circuit: &mut Circuit) -> Built {
    for comparison in comparisons {
        circuit.switchboard.used.insert(Technique::Symmetry);
        circuit.tick(comparison.len())?;
        let mut tied = selector;
        for &(first, second) in comparison {
            circuit.assert([!tied, first, !second]);
            let not_ahead = circuit.or2(!first, second);
            tied = circuit.and2(tied, not_ahead);
        }
    }
    Ok(())
}
