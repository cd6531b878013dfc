//! Finds packets that two lists decide differently.
//!
//! A packet that matches no edited rule meets the same rules in the same order in both lists. So it is
//! enough to ask about the traffic of each edited rule, against the rules that are relevant to it.

use std::collections::HashSet;

use relfind::Result;
use similar::{Algorithm, ChangeTag, capture_diff_slices};

use crate::rule::{Packet, Rule, deciding, relevant};
use crate::unknown::UnknownPacket;

/// Both lists in one. Without its insertions it is `old`, and without its deletions it is `new`.
pub fn merge<'r>(old: &'r [Rule], new: &'r [Rule]) -> Vec<(ChangeTag, &'r Rule)> {
    let [before, after] = [old, new].map(|rules| rules.iter().map(Rule::meaning).collect::<Vec<_>>());
    let mut merged = Vec::new();
    for step in capture_diff_slices(Algorithm::Patience, &before, &after) {
        if let similar::DiffOp::Equal { .. } = step {
            merged.extend(new[step.new_range()].iter().map(|rule| (ChangeTag::Equal, rule)));
        } else {
            merged.extend(old[step.old_range()].iter().map(|rule| (ChangeTag::Delete, rule)));
            merged.extend(new[step.new_range()].iter().map(|rule| (ChangeTag::Insert, rule)));
        }
    }
    merged
}

/// A packet that one list allows and the other denies, with the rule that decides it in each.
pub struct Difference<'r> {
    pub packet: Packet,
    pub old: Option<&'r Rule>,
    pub new: Option<&'r Rule>,
}

/// A difference within each edited rule that has one, less those that repeat a pair of deciding rules.
/// There is none only if the lists are equivalent.
pub fn differences<'r>(old: &'r [Rule], new: &'r [Rule]) -> Result<Vec<Difference<'r>>> {
    let (mut asked, mut reported, mut found) = (HashSet::new(), HashSet::new(), Vec::new());
    for (change, Rule { traffic, .. }) in merge(old, new) {
        if change == ChangeTag::Equal || !asked.insert(traffic) {
            continue;
        }
        let (before, after) = (relevant(old, traffic), relevant(new, traffic));
        if before.iter().map(|rule| rule.meaning()).eq(after.iter().map(|rule| rule.meaning())) {
            continue;
        }
        let mut unknown = UnknownPacket::within(traffic, before.iter().chain(&after))?;
        let agree = unknown.is_allowed_by(&before).iff(unknown.is_allowed_by(&after));
        if let Some(packet) = unknown.such_that(!agree)? {
            let (old, new) = (deciding(old, packet), deciding(new, packet));
            if reported.insert([old, new].map(|rule| rule.map(|rule| rule.line))) {
                found.push(Difference { packet, old, new });
            }
        }
    }
    Ok(found)
}
