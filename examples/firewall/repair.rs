//! Finds the fewest lines to change so that a list meets its requirements.
//!
//! "Some list treats every packet rightly" has two quantifiers, so two searches take turns: one finds
//! the nearest list that is right about the packets seen so far, and the other a packet that it gets
//! wrong. Every repair is right about those packets, so the first list with no such packet is the least.

use relfind::{Bounds, Expr, Objective, Relation, Result, Search, Universe};
use similar::{Algorithm, ChangeTag, DiffOp, capture_diff_slices};

use crate::rule::{Action, Rule};
use crate::unknown::{allows, violation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Write a requirement as a rule, at the top.
    Add,
    /// Put back a rule that only the old list has.
    Restore,
    /// Take out a rule that only the new list has.
    Withdraw,
    /// Take out a rule that both lists have.
    Remove,
}

/// A line that a repair may have, with the edit that would put it in or take it out.
#[derive(Clone, Copy)]
pub struct Candidate<'r> {
    pub edit: Edit,
    pub rule: &'r Rule,
    /// The last line of the new list that stands before it.
    pub after: Option<usize>,
}

impl Candidate<'_> {
    pub fn is_in_new_list(&self) -> bool {
        matches!(self.edit, Edit::Withdraw | Edit::Remove)
    }
}

/// Both lists in one. Without its insertions it is `old`, and without its deletions it is `new`.
pub fn merge<'r>(old: &'r [Rule], new: &'r [Rule]) -> Vec<(ChangeTag, &'r Rule)> {
    let [before, after] = [old, new].map(|rules| rules.iter().map(Rule::meaning).collect::<Vec<_>>());
    let mut merged = Vec::new();
    for step in capture_diff_slices(Algorithm::Patience, &before, &after) {
        if let DiffOp::Equal { .. } = step {
            merged.extend(new[step.new_range()].iter().map(|rule| (ChangeTag::Equal, rule)));
        } else {
            merged.extend(old[step.old_range()].iter().map(|rule| (ChangeTag::Delete, rule)));
            merged.extend(new[step.new_range()].iter().map(|rule| (ChangeTag::Insert, rule)));
        }
    }
    merged
}

/// Every line that bears on a requirement, in the order that a repaired list has them.
fn candidates<'r>(old: &'r [Rule], new: &'r [Rule], requirements: &'r [Rule]) -> Vec<Candidate<'r>> {
    let mut lines: Vec<_> = requirements.iter().map(|rule| Candidate { edit: Edit::Add, rule, after: None }).collect();
    let mut after = None;
    for (change, rule) in merge(old, new) {
        let edit = match change {
            ChangeTag::Delete => Edit::Restore,
            ChangeTag::Insert => Edit::Withdraw,
            ChangeTag::Equal => Edit::Remove,
        };
        if requirements.iter().any(|requirement| requirement.traffic.overlaps(&rule.traffic)) {
            lines.push(Candidate { edit, rule, after });
        }
        if edit != Edit::Restore {
            after = Some(rule.line);
        }
    }
    lines
}

/// The fewest edits to `new` that meet all `requirements`, or `None` if those contradict each other.
/// Among equals, it removes the fewest rules that both lists have, and then adds the fewest.
pub fn repair<'r>(old: &'r [Rule], new: &'r [Rule], requirements: &'r [Rule]) -> Result<Option<Vec<Candidate<'r>>>> {
    if requirements.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let lines = candidates(old, new, requirements);
    let (universe, edited) = (Universe::new(0..lines.len())?, Relation::unary("edited"));
    let mut search = Search::new(Bounds::new(&universe).at_most(&edited, universe.all(1)?)?);

    let edits_of_kind = |edit| edited.intersection(Expr::atoms((0..lines.len()).filter(|&at| lines[at].edit == edit)));
    let costs = [edited.count(), edits_of_kind(Edit::Remove).count(), edits_of_kind(Edit::Add).count()];
    let is_present = |at: usize| Expr::atom(at).is_in(&edited).iff(!lines[at].is_in_new_list());

    while let Some(best) = search.explore().optimal(costs.iter().map(Objective::least))?.proved()? {
        let chosen = best.instance.tuples(&edited)?;
        let present = lines.iter().enumerate().filter(|(at, line)| chosen.contains([*at]) != line.is_in_new_list());
        let list: Vec<&Rule> = present.map(|(_, line)| line.rule).collect();

        let mut all_met = true;
        for requirement in requirements {
            if let Some(packet) = violation(list.iter().copied(), requirement)? {
                let matching = (0..lines.len()).filter(|&at| lines[at].rule.traffic.contains(packet));
                let allowed = allows(matching.map(|at| (lines[at].rule.action, is_present(at))));
                search.add(allowed.iff(requirement.action == Action::Allow))?;
                all_met = false;
            }
        }
        if all_met {
            return Ok(Some(chosen.keys::<usize>().map(|&at| lines[at]).collect()));
        }
    }
    Ok(None)
}
