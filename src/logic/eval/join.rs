//! The join, by looking rows up from the smaller side and without listing products or closures.

use bitvec::bitvec;

use super::set::{Set, Shape};
use super::watch::{Fits, Watch};
use crate::control::sort::sort_by;
use crate::logic::bounds::{AtomId, Rows};

impl Set {
    /// At least one operand has two or more columns.
    pub(super) fn join(&self, other: &Self) -> Fits<Self> {
        let nothing = || self.sibling(Rows::new(self.arity() + other.arity() - 2));
        let if_they_meet = |left: &Self, right: &Self, rest: &Self| {
            Ok(if left.intersection(right)?.is_empty()? { nothing() } else { rest.clone() })
        };
        match (self.shape(), other.shape()) {
            _ if self.most() == 0 || other.most() == 0 => Ok(nothing()),
            (_, Shape::Product(heads, tails)) if self.arity() + heads.arity() == 2 => if_they_meet(self, heads, tails),
            (_, Shape::Product(heads, tails)) => self.join(heads)?.product(tails),
            (Shape::Product(heads, tails), _) if tails.arity() + other.arity() == 2 => {
                if_they_meet(tails, other, heads)
            }
            (Shape::Product(heads, tails), _) => heads.product(&tails.join(other)?),
            (_, Shape::Union(left, right)) => self.join(left)?.union(&self.join(right)?),
            (Shape::Union(left, right), _) => left.join(other)?.union(&right.join(other)?),
            (Shape::Closure(closure), _) if other.arity() == 1 => other.join(&closure.reversed()?),
            (_, Shape::Closure(closure)) => {
                by_prefix(self.rows()?.iter(), self.arity(), self.watch(), |sources, targets| {
                    closure.graph.reached_from(sources).map(|reached| targets.extend_from_slice(&reached))
                })
                .map(|rows| self.sibling(rows))
            }
            _ => Ok(self.sibling(self.join_listed(other.rows()?)?)),
        }
    }

    fn join_listed(&self, right: &Rows) -> Fits<Rows> {
        let watch = self.watch();
        let (left, arity) = (self.rows()?, self.arity() + right.arity() - 2);
        if left.len() <= right.len() {
            return look_up(left.iter(), right, arity, watch);
        }
        let (index, mut matching) = (self.by_last_atom()?, Vec::new());
        let last = |position: &u32| left.row(*position as usize)[left.arity() - 1];
        let mut links: Vec<AtomId> = right.iter().map(|row| row[0]).collect();
        links.dedup();
        for link in links {
            watch.beat(1)?;
            let from = index.partition_point(|position| last(position) < link);
            matching.extend(index[from..].iter().take_while(|position| last(position) == link));
        }
        watch.beat(right.len())?;
        sort_by(&mut matching, &Ord::cmp, &mut |work| watch.beat(work))?;
        look_up(matching.into_iter().map(|position: u32| left.row(position as usize)), right, arity, watch)
    }
}

/// The join of ascending `rows` with `right`, which has this arity.
fn look_up<'a>(rows: impl Iterator<Item = &'a [AtomId]>, right: &Rows, arity: usize, watch: &Watch) -> Fits<Rows> {
    if right.arity() == 1 {
        let (mut heads, mut latest) = (Rows::new(arity), None);
        for (head, link) in rows.map(|row| row.split_at(arity)) {
            watch.beat(1)?;
            if right.contains(link) && latest.replace(head) != Some(head) {
                heads.push(head, &[]);
            }
        }
        return Ok(heads);
    }
    by_prefix(rows, arity, watch, |links, tails| {
        for &link in links {
            let matching = right.starting_with(link);
            watch.beat(1 + matching.len())?;
            matching.for_each(|index| tails.extend(right.row(index)[1..].iter().copied()));
        }
        if links.len() > 1 { sort_rows(right.arity() - 1, tails, watch) } else { Ok(()) }
    })
}

/// Groups ascending `rows` by all but their last atom. Given a group's last atoms, `follow` lays
/// out the tails that they lead to, ascending, and each tail is put after the group's prefix.
fn by_prefix<'a>(
    rows: impl Iterator<Item = &'a [AtomId]>,
    arity: usize,
    watch: &Watch,
    follow: impl Fn(&[AtomId], &mut Vec<AtomId>) -> Fits<()>,
) -> Fits<Rows> {
    let mut rows = rows.filter_map(<[AtomId]>::split_last).peekable();
    let (mut joined, mut links, mut tails) = (Rows::new(arity), Vec::new(), Vec::new());
    while let Some((&link, prefix)) = rows.next() {
        links.push(link);
        if rows.peek().is_none_or(|(_, next)| *next != prefix) {
            follow(&links, &mut tails)?;
            watch.beat(links.len() + tails.len())?;
            let chunks = tails.chunks_exact(arity - prefix.len());
            watch.afford(arity, joined.len() + chunks.len())?;
            chunks.for_each(|tail| joined.push(prefix, tail));
            links.clear();
            tails.clear();
        }
    }
    Ok(joined)
}

/// Sorts rows laid end to end, and drops repeats.
fn sort_rows(arity: usize, atoms: &mut Vec<AtomId>, watch: &Watch) -> Fits<()> {
    let span = atoms.iter().max().map_or(0, |atom| atom.index() + 1);
    *atoms = if arity == 1 && span < atoms.len() {
        // Mostly repeats, as in the square of a dense relation: marking beats comparing.
        let mut present = bitvec![0; span];
        atoms.iter().for_each(|atom| present.set(atom.index(), true));
        present.iter_ones().map(AtomId::new).collect()
    } else {
        watch.sorted(arity, atoms)?.atoms().to_vec()
    };
    Ok(())
}
