//! Counts the subsets of some tuples up to the automorphisms of an instance, by Burnside's lemma:
//! the mean, over all automorphisms, of 2 to the number of cycles into which they put the tuples.
//!
//! An automorphism is a rigid move, which maps blocks of twin atoms onto blocks in order, after a
//! shuffle within the blocks. Along one cycle of blocks only the cycle type of the combined shuffle
//! matters, so the sum runs over rigid moves and integer partitions, and not over n! shuffles.
//! A block whose atoms share no tuple with another atom that moves needs no sum at all: each atom
//! picks a subset of its own tuples, and only how many make each pick matters.

use num_bigint::BigUint;
use num_traits::One;

use super::Isomorphism;
use super::graph::{Graph, atoms_of, movers};
use crate::control::Pulse;
use crate::control::error::Result;
use crate::control::hash::{HashMap, HashSet, IndexMap, IndexSet};
use crate::logic::bounds::{AtomId, Instance, Row, Rows};
use crate::translate::symmetry::Partition;

/// The most tuples that one sum may map, which takes about a minute.
const MOST_WORK: usize = 1 << 30;
/// The most entries that the rigid moves of one sum may hold.
const MOST_STORED: usize = 1 << 22;

/// The block that each block goes to.
type RigidMove = Vec<usize>;

/// Every permutation of `isomorphism` must preserve each of `free`. `None` if the sum is too long.
pub(super) fn subsets_up_to_symmetry(
    free: &[Rows],
    isomorphism: &Isomorphism,
    instance: &Instance,
    pulse: &mut Pulse,
) -> Result<Option<BigUint>> {
    let (orbits, tuples) = (&isomorphism.orbits, free.iter().map(Rows::len).sum::<usize>());
    let atoms = atoms_of(free, pulse)?;
    if atoms.iter().all(|&atom| orbits.members(orbits.class_of(atom)).len() == 1) {
        return Ok(Some(BigUint::one() << tuples));
    }
    let values = isomorphism.values(instance)?;
    let sets = Vec::from_iter(isomorphism.frame.iter().chain(&values));
    let mut twins = orbits.clone();
    twins.respect(&isomorphism.bounds, [].into_iter(), sets.iter().copied(), false, pulse)?;
    let blocks =
        IndexMap::from_iter(atoms.iter().map(|&atom| twins.class_of(atom)).map(|class| (class, twins.members(class))));

    // Atoms in no set are twins within their orbit, and one block, which no automorphism moves.
    let (mut automorphisms, _) = Graph::new(orbits, &sets, pulse)?.automorphisms(&pulse.interrupt)?;
    automorphisms.retain(|moved| moved.iter().any(|&(from, to)| twins.class_of(from) != twins.class_of(to)));
    let mut generators = Vec::new();
    for images in automorphisms.into_iter().map(HashMap::from_iter) {
        pulse.beat(atoms.len())?;
        let image = |atom: &AtomId| twins.class_of(*images.get(atom).unwrap_or(atom));
        let target = |members: &&[AtomId]| {
            let (index, class, target) = blocks.get_full(&image(&members[0]))?;
            (target.len() == members.len() && members.iter().all(|atom| image(atom) == *class)).then_some(index)
        };
        // The twins may have been split more finely than needed, and then automorphisms break up blocks.
        match blocks.values().map(target).collect::<Option<RigidMove>>() {
            Some(rigid) if generators.len() * rigid.len() <= MOST_STORED => generators.push(rigid),
            _ => return Ok(None),
        }
    }
    let Some(moves) = generated(&generators, blocks.len(), pulse)? else { return Ok(None) };
    let blocks = Vec::from_iter(blocks.into_values());
    let (picks, free) = separate(free, &blocks, orbits, pulse)?;
    let shuffled = || blocks.iter().zip(&picks).filter(|(_, picks)| picks.is_none()).map(|(members, _)| members.len());
    let tuples = free.iter().map(Rows::len).sum::<usize>();
    if shuffled().map(partition_count).chain([moves.len(), tuples]).fold(1, usize::saturating_mul) > MOST_WORK {
        return Ok(None);
    }

    let (shuffles, mut sum) = (shuffled().flat_map(|len| 1..=len).product::<BigUint>(), BigUint::ZERO);
    let mut images = Vec::from_iter(isomorphism.bounds.universe().ids());
    for rigid in &moves {
        for (members, &target) in blocks.iter().zip(rigid) {
            members.iter().zip(blocks[target]).for_each(|(from, &to)| images[from.index()] = to);
        }
        let (mut leaders, mut weight) = (cycle_leaders(rigid.len(), |block| rigid[block]), shuffles.clone());
        for picks in leaders.iter().filter_map(|&block| picks[block].as_ref()) {
            pulse.beat(weight.bits() as usize)?;
            weight *= picks;
        }
        leaders.retain(|&block| blocks[block].len() > 1 && picks[block].is_none());
        let mut shapes = Vec::from_iter(leaders.iter().map(|&block| vec![blocks[block].len()]));
        loop {
            pulse.beat(atoms.len())?;
            for (&block, shape) in leaders.iter().zip(&shapes) {
                shuffle(blocks[block], blocks[rigid[block]], shape, &mut images);
            }
            let alike = &weight / shapes.iter().flat_map(|shape| centraliser_factors(shape)).product::<BigUint>();
            sum += alike << free.iter().map(|rows| cycles(rows, &images, pulse)).sum::<Result<usize>>()?;
            if !shapes.iter_mut().any(next_partition) {
                break;
            }
        }
    }
    Ok(Some(sum / shuffles / moves.len()))
}

/// For each block that needs no sum, the ways in which its atoms can pick. And the tuples of the others.
fn separate(
    free: &[Rows],
    blocks: &[&[AtomId]],
    orbits: &Partition,
    pulse: &mut Pulse,
) -> Result<(Vec<Option<BigUint>>, Vec<Rows>)> {
    let (mut own_tuples, mut sharing) = (HashMap::<AtomId, usize>::default(), HashSet::<AtomId>::default());
    for row in free.iter().flat_map(Rows::iter) {
        pulse.beat(row.len())?;
        match movers(row, orbits) {
            Some((atom, false)) => *own_tuples.entry(atom).or_default() += 1,
            Some((_, true)) => sharing.extend(row),
            None => {}
        }
    }
    let (mut picks, mut separate) = (Vec::new(), HashSet::<AtomId>::default());
    for &members in blocks {
        let own = own_tuples.get(&members[0]).filter(|_| members.len() > 1 && !sharing.contains(&members[0]));
        separate.extend(own.map_or(&[][..], |_| members));
        picks.push(own.map(|&own| multisets(BigUint::one() << own, members.len(), pulse)).transpose()?);
    }
    let others = |rows: &Rows| rows.filter(|row| !row.iter().any(|atom| separate.contains(atom)));
    Ok((picks, free.iter().map(others).collect()))
}

/// The ways to choose `size` things of so many `kinds`, with repeats and in no order.
fn multisets(kinds: BigUint, size: usize, pulse: &mut Pulse) -> Result<BigUint> {
    let shorter = usize::try_from(&kinds).map_or(size, |kinds| size.min(kinds - 1));
    let (total, mut count) = (kinds + size, BigUint::one());
    for step in 1..=shorter {
        pulse.beat(count.bits() as usize)?;
        count = count * (&total - step) / step;
    }
    Ok(count)
}

/// The group that `generators` generate, unless it is too large to hold.
fn generated(generators: &[RigidMove], blocks: usize, pulse: &mut Pulse) -> Result<Option<IndexSet<RigidMove>>> {
    let (mut group, mut done) = (IndexSet::from_iter([Vec::from_iter(0..blocks)]), 0);
    while done < group.len() {
        for generator in generators {
            pulse.beat(blocks)?;
            group.insert(group[done].iter().map(|&block| generator[block]).collect());
        }
        if group.len() * blocks > MOST_STORED {
            return Ok(None);
        }
        done += 1;
    }
    Ok(Some(group))
}

/// The least member of each cycle of a permutation of `0..len`.
fn cycle_leaders(len: usize, image: impl Fn(usize) -> usize) -> Vec<usize> {
    let mut seen = vec![false; len];
    let starts_cycle = |&start: &usize| {
        let (is_new, mut member) = (!seen[start], start);
        while !std::mem::replace(&mut seen[member], true) {
            member = image(member);
        }
        is_new
    };
    (0..len).filter(starts_cycle).collect()
}

fn cycles(rows: &Rows, images: &[AtomId], pulse: &mut Pulse) -> Result<usize> {
    let image = |row: &[AtomId]| {
        pulse.beat(1)?;
        let row: Row = row.iter().map(|atom| images[atom.index()]).collect();
        Ok(rows.position(&row).expect("every automorphism preserves the free tuples"))
    };
    let positions = rows.iter().map(image).collect::<Result<Vec<_>>>()?;
    Ok(cycle_leaders(rows.len(), |index| positions[index]).len())
}

/// Maps `from` onto `to`, rotating runs whose lengths are `shape`.
fn shuffle(from: &[AtomId], to: &[AtomId], shape: &[usize], images: &mut [AtomId]) {
    let mut start = 0;
    for &length in shape {
        (0..length).for_each(|step| images[from[start + step].index()] = to[start + (step + 1) % length]);
        start += length;
    }
}

/// One in so many permutations, the product of these, has cycles of the lengths `shape`.
fn centraliser_factors(shape: &[usize]) -> impl Iterator<Item = usize> {
    shape.chunk_by(|a, b| a == b).flat_map(|equal| equal.iter().zip(1..).map(|(length, repeat)| length * repeat))
}

/// Steps to the next partition of the same sum, parts descending. After the last it starts over, and says no.
fn next_partition(parts: &mut Vec<usize>) -> bool {
    let Some(last) = parts.iter().rposition(|&part| part > 1) else {
        *parts = vec![parts.len()];
        return false;
    };
    let (largest, mut left) = (parts[last] - 1, parts.drain(last..).sum::<usize>());
    while left > 0 {
        parts.push(largest.min(left));
        left -= largest.min(left);
    }
    true
}

/// The number of partitions of `sum`, or `usize::MAX` if that is far past any limit.
fn partition_count(sum: usize) -> usize {
    const LARGEST: usize = 128;
    if sum > LARGEST {
        return usize::MAX;
    }
    let mut counts = vec![0_usize; sum + 1];
    counts[0] = 1;
    for part in 1..=sum {
        (part..=sum).for_each(|total| counts[total] = counts[total].saturating_add(counts[total - part]));
    }
    counts[sum]
}
