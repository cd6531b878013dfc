//! Every finding, checked against the plain matcher on all the packets that tell the rules apart.

use std::cell::Cell;

use similar::ChangeTag;

use super::plain::{PlainRule, first_match, is_allowed, parsed, telling_packets};
use super::random::{Random, for_seeds};
use crate::compare::differences;
use crate::repair::{Edit, merge, repair};
use crate::rule::Rule;
use crate::shadow::shadowed;
use crate::unknown::violation;

fn random_list(random: &mut Random, most: usize) -> Vec<PlainRule> {
    (0..random.between(0, most)).map(|_| PlainRule::random(random)).collect()
}

fn edited(random: &mut Random, list: &[PlainRule]) -> Vec<PlainRule> {
    let mut list = list.to_vec();
    for _ in 0..random.between(1, 3) {
        let (at, other) = (random.below(list.len() + 1), random.below(list.len() + 1));
        match random.below(6) {
            _ if at == list.len() => list.insert(other, PlainRule::random(random)),
            0 => drop(list.remove(at)),
            1 => list[at].allows ^= true,
            2 if other < list.len() => list.swap(at, other),
            3 => list.insert(other, list[at]),
            _ => {
                if let Some(halves) = list[at].halves() {
                    list.splice(at..=at, halves);
                }
            }
        }
    }
    list
}

/// The kinds of case that came up, so that a generator that misses one fails its test.
#[derive(Default)]
struct Kinds(Cell<u32>);

impl Kinds {
    fn saw(&self, kind: usize) {
        self.0.set(self.0.get() | 1 << kind);
    }

    fn assert_seen(&self, kinds: usize) {
        assert_eq!(self.0.get(), (1 << kinds) - 1);
    }
}

#[test]
fn differences_are_real_and_none_is_missed() {
    let kinds = Kinds::default();
    for_seeds(1000, |seed| {
        let random = &mut Random::new(seed);
        let old = random_list(random, 7);
        let new = edited(random, &old);
        let (old_rules, new_rules) = (parsed(&old), parsed(&new));
        let found = differences(&old_rules, &new_rules).unwrap();

        let differ = |packet| is_allowed(&old, packet) != is_allowed(&new, packet);
        assert_eq!(found.is_empty(), !telling_packets(&[&old[..], &new].concat()).into_iter().any(differ));
        for difference in &found {
            assert!(differ(difference.packet));
            assert_eq!(difference.old.map(|rule| rule.line - 1), first_match(&old, difference.packet));
            assert_eq!(difference.new.map(|rule| rule.line - 1), first_match(&new, difference.packet));
        }
        kinds.saw(found.is_empty().into());
    });
    kinds.assert_seen(2);
}

#[test]
fn shadowed_rules_are_those_that_never_fire_and_each_blamed_rule_is_needed() {
    let kinds = Kinds::default();
    for_seeds(300, |seed| {
        let random = &mut Random::new(seed);
        let original = random_list(random, 6);
        let list = [edited(random, &original), original].concat();
        let (rules, packets) = (parsed(&list), telling_packets(&list));
        let found = shadowed(&rules).unwrap();

        let fires = |at| packets.iter().any(|&packet| first_match(&list, packet) == Some(at));
        let dead: Vec<usize> = (0..list.len()).filter(|&at| !fires(at)).collect();
        assert_eq!(found.iter().map(|dead| dead.rule.line - 1).collect::<Vec<_>>(), dead);
        for (finding, at) in found.iter().zip(dead) {
            let own = || packets.iter().copied().filter(|&packet| list[at].matches(packet));
            let by: Vec<usize> = finding.by.iter().map(|rule| rule.line - 1).collect();
            let covered_without = |out| own().all(|packet| by.iter().any(|&n| n != out && list[n].matches(packet)));
            assert!(covered_without(at));
            assert!(by.iter().all(|&other| other < at && fires(other) && !covered_without(other)));

            let is_overruled = |packet| list[at].matches(packet) && is_allowed(&list, packet) != list[at].allows;
            assert_eq!(finding.overruled.is_some(), own().any(is_overruled));
            assert!(finding.overruled.is_none_or(is_overruled));
            kinds.saw(2 * usize::from(by.len() > 1) + usize::from(finding.overruled.is_some()));
        }
    });
    kinds.assert_seen(4);
}

#[test]
fn a_requirement_is_broken_exactly_when_a_packet_breaks_it() {
    let kinds = Kinds::default();
    for_seeds(300, |seed| {
        let random = &mut Random::new(seed);
        let (list, wish) = (random_list(random, 8), PlainRule::random(random));
        let found = violation(&parsed(&list), &parsed(&[wish])[0]).unwrap();

        let breaks = |packet| wish.matches(packet) && is_allowed(&list, packet) != wish.allows;
        assert_eq!(found.is_some(), telling_packets(&[&list[..], &[wish]].concat()).into_iter().any(breaks));
        assert!(found.is_none_or(breaks));
        kinds.saw(found.is_some().into());
    });
    kinds.assert_seen(2);
}

#[test]
fn a_repair_meets_the_requirements_and_none_is_cheaper() {
    let kinds = Kinds::default();
    for_seeds(1500, |seed| {
        let random = &mut Random::new(seed);
        let old = random_list(random, 4);
        let (new, required) = (edited(random, &old), random_list(random, 3));
        let packets = telling_packets(&[&old[..], &new, &required].concat());
        let [old_rules, new_rules, required_rules] = [&old, &new, &required].map(|list| parsed(list));

        let additions = required_rules.iter().map(|rule| (Edit::Add, rule, required[rule.line - 1]));
        let merged = merge(&old_rules, &new_rules).into_iter().map(|(change, rule)| match change {
            ChangeTag::Delete => (Edit::Restore, rule, old[rule.line - 1]),
            ChangeTag::Insert => (Edit::Withdraw, rule, new[rule.line - 1]),
            ChangeTag::Equal => (Edit::Remove, rule, new[rule.line - 1]),
        });
        let lines: Vec<(Edit, &Rule, PlainRule)> = additions.chain(merged).collect();
        for (list, own) in [(&old_rules, Edit::Restore), (&new_rules, Edit::Withdraw)] {
            let side = lines.iter().filter(|line| line.0 == own || line.0 == Edit::Remove);
            assert!(side.map(|line| line.1.meaning()).eq(list.iter().map(Rule::meaning)));
        }

        // A set of edits has a bit for each line.
        let is_repair = |edits: &u32| {
            let is_present = |at: &usize| (edits >> at & 1 == 1) == matches!(lines[*at].0, Edit::Add | Edit::Restore);
            let list: Vec<PlainRule> = (0..lines.len()).filter(is_present).map(|at| lines[at].2).collect();
            let is_met = |wish: &PlainRule| {
                packets.iter().all(|&packet| !wish.matches(packet) || is_allowed(&list, packet) == wish.allows)
            };
            required.iter().all(is_met)
        };
        let cost = |edits: u32| {
            let count = |kind| (0..lines.len()).filter(|&at| edits >> at & 1 == 1 && lines[at].0 == kind).count();
            (edits.count_ones(), count(Edit::Remove), count(Edit::Add))
        };

        let found = repair(&old_rules, &new_rules, &required_rules).unwrap().map(|edits| {
            edits.iter().for_each(|line| kinds.saw(line.edit as usize));
            let position = |rule| lines.iter().position(|line| std::ptr::eq(line.1, rule)).unwrap();
            edits.iter().map(|line| 1u32 << position(line.rule)).sum::<u32>()
        });
        assert!(found.iter().all(is_repair));
        assert_eq!(found.map(cost), (0..1 << lines.len()).filter(is_repair).map(cost).min());
        if found.is_none() {
            kinds.saw(4);
        }
    });
    kinds.assert_seen(5);
}
