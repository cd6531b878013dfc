//! The firewall analyzer on seeded lists that are shaped like a company's.
#![allow(missing_docs, reason = "criterion's macros write public functions")]
#![allow(dead_code, reason = "the example's reports and the tests' helpers are not all used here")]

#[path = "../examples/firewall/compare.rs"]
mod compare;
#[path = "../examples/firewall/parse.rs"]
mod parse;
#[path = "../tests/common/random.rs"]
mod random;
#[path = "../examples/firewall/repair.rs"]
mod repair;
#[path = "../examples/firewall/rule.rs"]
mod rule;
#[path = "../examples/firewall/shadow.rs"]
mod shadow;
#[path = "../examples/firewall/unknown.rs"]
mod unknown;

use std::net::Ipv4Addr;

use criterion::{Criterion, criterion_group, criterion_main};

use random::Random;
use relfind::Formula;
use rule::{Action, Rule, Span};

/// A block in one of 16 sites of 32 subnets, with one of these prefix lengths.
fn inside(random: &mut Random, lengths: &[u32]) -> String {
    let address = u32::from_be_bytes([10, random.below(16) as u8, random.below(32) as u8, random.below(256) as u8]);
    let length = random.pick(lengths);
    format!("{}/{length}", Ipv4Addr::from(address & u32::MAX << (32 - length)))
}

fn service(random: &mut Random) -> String {
    let first = random.between(1024, 9000);
    match random.below(10) {
        0 => "any".into(),
        1 | 2 => format!("{first}-{}", first + random.below(2000)),
        _ => random.pick(&[22, 25, 53, 80, 80, 123, 389, 443, 443, 443, 445, 3306, 3389, 5432, 8080]).to_string(),
    }
}

/// A block list, then public services, openings between subnets and a few wide rules, and a last denial.
fn company(random: &mut Random, length: usize) -> Vec<Rule> {
    let line = |at: usize| {
        let (protocol, ports) = (random.pick(&["tcp", "tcp", "tcp", "udp"]), service(random));
        let (action, source, destination) = match random.below(100) {
            _ if at + 1 == length => return "deny any any -> any\n".into(),
            _ if at < length / 25 => {
                let [a, b, c] = [random.between(11, 223), random.below(256), random.below(256)];
                return format!("deny any {a}.{b}.{c}.0/24 -> any\n");
            }
            0..10 => ("allow", "any".into(), inside(random, &[28, 32, 32])),
            10..14 => ("allow", inside(random, &[8, 16]), inside(random, &[16, 20, 24])),
            14..18 => ("deny", inside(random, &[8, 16, 20]), inside(random, &[16, 20, 24])),
            18..28 => ("deny", inside(random, &[22, 24, 32]), inside(random, &[16, 24, 32])),
            _ => ("allow", inside(random, &[16, 20, 22, 24, 24, 32]), inside(random, &[22, 24, 24, 28, 32, 32])),
        };
        format!("{action} {protocol} {source} -> {destination}:{ports}\n")
    };
    parse::parse(&(0..length).map(line).collect::<String>()).unwrap()
}

/// An equivalent list, in which about this share of the rules is moved as far as is safe, or split by source.
fn rewritten(random: &mut Random, rules: &[Rule], percent: usize) -> Vec<Rule> {
    let mut list: Vec<Rule> = Vec::new();
    for rule in rules {
        let Span { first, last } = rule.traffic.0[1];
        if !random.chance(percent) {
            list.push(rule.clone());
        } else if first < last && random.chance(50) {
            let middle = first.midpoint(last);
            for half in [Span { first, last: middle }, Span { first: middle + 1, last }] {
                let mut part = rule.clone();
                part.traffic.0[1] = half;
                list.push(part);
            }
        } else {
            let blocks = |other: &Rule| other.action != rule.action && other.traffic.overlaps(&rule.traffic);
            let earliest = list.iter().rposition(blocks).map_or(0, |at| at + 1);
            list.insert(random.between(earliest, list.len()), rule.clone());
        }
    }
    list.into_iter().zip(1..).map(|(rule, line)| Rule { line, ..rule }).collect()
}

/// Which rules can be the first to match: as one question, and as a loop of questions to a search.
fn first_matches(criterion: &mut Criterion, rules: &[Rule]) {
    let (length, rules) = (rules.len(), Vec::from_iter(rules));
    let model = unknown::UnknownPacket::within(&rules[length - 1].traffic, &rules).unwrap();
    let mut reached = Formula::from(true);
    let fires = Vec::from_iter(rules.iter().map(|rule| {
        let matched = model.matches(rule);
        let fires = (&reached & &matched).labelled("fires");
        reached = &reached & !matched;
        fires
    }));
    let search = || {
        let mut search = model.search.solver().search(model.search.bounds());
        search.add(Formula::all(model.search.constraints())).unwrap();
        search
    };
    criterion.bench_function(&format!("which can hold/{length}"), |bencher| {
        bencher.iter(|| search().explore().which_can_hold(&fires).unwrap());
    });
    criterion.bench_function(&format!("which can hold, by a loop/{length}"), |bencher| {
        bencher.iter(|| {
            let mut search = search();
            Vec::from_iter(fires.iter().map(|fires| search.solve_assuming(fires).unwrap()))
        });
    });
}

fn analyses(criterion: &mut Criterion) {
    for length in [500, 5000] {
        let random = &mut Random::new(1);
        let old = company(random, length);
        for percent in [2, 100] {
            let mut new = rewritten(random, &old, percent);
            criterion.bench_function(&format!("equivalent, {percent}% rewritten/{length}"), |bencher| {
                bencher.iter(|| assert!(compare::differences(&old, &new).unwrap().is_empty()));
            });

            let openings = new.iter_mut().filter(|rule| rule.action == Action::Allow).step_by(length / 10);
            openings.for_each(|rule| rule.action = Action::Deny);
            criterion.bench_function(&format!("differing, {percent}% rewritten/{length}"), |bencher| {
                bencher.iter(|| assert!(!compare::differences(&old, &new).unwrap().is_empty()));
            });
        }
        criterion.bench_function(&format!("shadowed/{length}"), |bencher| {
            bencher.iter(|| assert!(!shadow::shadowed(&old).unwrap().is_empty()));
        });

        first_matches(criterion, &old[old.len() - length.min(2000)..]);

        let is_met = |rule: &&Rule| unknown::violation(&old, rule).unwrap().is_none();
        let required: Vec<Rule> = old.iter().step_by(length / 50).filter(is_met).cloned().collect();
        let mut new = old.clone();
        new.retain(|rule| !required.iter().step_by(4).any(|lost| lost.line == rule.line));
        criterion.bench_function(&format!("repair/{length}"), |bencher| {
            bencher.iter(|| assert!(!repair::repair(&old, &new, &required).unwrap().unwrap().is_empty()));
        });
    }
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = analyses }
criterion_main!(benches);
