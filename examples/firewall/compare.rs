//! Finds packets that two lists decide differently.
//!
//! Take the rules that decide such a packet in each list. Either one of them is missing from the other
//! list, or the two have changed places. So it is enough to ask about the traffic of those suspects,
//! each against the few rules that are relevant to it.

use std::collections::{HashMap, HashSet};

use relfind::Result;

use crate::rule::{Action, Packet, Rule, Traffic, deciding, relevant};
use crate::unknown::UnknownPacket;

/// A packet that one list allows and the other denies, with the rule that decides it in each.
pub struct Difference<'r> {
    pub packet: Packet,
    pub old: Option<&'r Rule>,
    pub new: Option<&'r Rule>,
}

/// A difference within each added, removed or moved rule that has one, less those that repeat a pair of
/// deciding rules. There is none only if the lists are equivalent.
pub fn differences<'r>(old: &'r [Rule], new: &'r [Rule]) -> Result<Vec<Difference<'r>>> {
    let lists = [old, new].map(without_final_denials);
    let (mut cleared, mut reported, mut found) = (HashSet::new(), HashSet::new(), Vec::new());
    for traffic in suspects(lists) {
        let before = relevant(lists[0], traffic);
        if before.last().is_some_and(|wider| wider.traffic.covers(traffic) && cleared.contains(&wider.traffic)) {
            continue;
        }
        let after = relevant(lists[1], traffic);
        let mut unknown = UnknownPacket::within(traffic, before.iter().chain(&after))?;
        let agree = unknown.is_allowed_by(&before).iff(unknown.is_allowed_by(&after));
        let Some(packet) = unknown.such_that(!agree)? else {
            cleared.insert(traffic);
            continue;
        };
        let (old, new) = (deciding(old, packet), deciding(new, packet));
        if reported.insert([old, new].map(|rule| rule.map(|rule| rule.line))) {
            found.push(Difference { packet, old, new });
        }
    }
    Ok(found)
}

/// Those only repeat the default.
fn without_final_denials(rules: &[Rule]) -> &[Rule] {
    &rules[..rules.iter().rposition(|rule| rule.action == Action::Allow).map_or(0, |last| last + 1)]
}

/// The rules that only one list has, and the denials that changed places with an overlapping `allow`.
fn suspects([old, new]: [&[Rule]; 2]) -> Vec<&Traffic> {
    // Of equal rules, only the first can fire.
    let [in_old, in_new] = [old, new].map(|rules| -> HashMap<_, _> {
        rules.iter().enumerate().rev().map(|(at, rule)| (rule.meaning(), at)).collect()
    });
    let places = |rule: &Rule| Some((*in_old.get(&rule.meaning())?, *in_new.get(&rule.meaning())?));
    let allowing = old.iter().filter(|rule| rule.action == Action::Allow);
    let kept_allows: Vec<_> = allowing.filter_map(|rule| Some((rule.traffic, places(rule)?))).collect();

    let is_suspect = |rule: &&Rule| match (places(rule), rule.action) {
        (None, _) => true,
        (Some(_), Action::Allow) => false,
        (Some(own), Action::Deny) => kept_allows
            .iter()
            .any(|(traffic, other)| (own.0 < other.0) != (own.1 < other.1) && traffic.overlaps(&rule.traffic)),
    };
    let mut listed = HashSet::new();
    old.iter().chain(new).filter(is_suspect).map(|rule| &rule.traffic).filter(|&own| listed.insert(own)).collect()
}
