//! The bundled server, the format, and random indexes against brute force.

#[allow(dead_code, reason = "it is shared with the library's tests")]
#[path = "../../tests/common/random.rs"]
mod random;

use std::cell::Cell;

use crate::index::{Demand, Index, Range, Release};
use crate::resolve::{Resolution, resolve};
use crate::{BUNDLED, report};
use random::{Random, for_seeds};

fn index(text: &str) -> Index {
    let mut index = Index::default();
    index.read(text).unwrap();
    index
}

fn answer(wishes: &str) -> Vec<String> {
    report(&index(&format!("{BUNDLED}{wishes}"))).unwrap().lines().skip(1).map(|line| line.trim().into()).collect()
}

#[test]
fn an_older_release_is_chosen_if_it_spares_upgrades() {
    assert_eq!(answer("want metrics *"), ["install   metrics 1.0.0"]);
}

#[test]
fn an_upgrade_takes_along_only_what_it_must() {
    let expected = ["database 14.0.0 -> 15.1.0", "http 0.9.0 -> 1.4.0", "tls 1.1.0 -> 3.2.0", "web 1.8.0 -> 2.0.0"];
    assert_eq!(answer("want web ^2"), expected.map(|step| format!("upgrade   {step}")));
}

#[test]
fn a_package_is_removed_only_for_a_conflict() {
    assert_eq!(answer("want backup ^2"), ["install   backup 2.0.0", "remove    snapshot 1.0.0"]);
}

#[test]
fn a_conflict_names_just_the_demands_to_blame() {
    let chain = ["http 1.4.0 needs tls ^3", "web 2.0.0 needs http ^1.4", "mailer 0.5.0 needs tls ^1"];
    let wishes = ["you want web ^2", "you want mailer *"];
    assert_eq!(answer("want web ^2\nwant logs *\nwant mailer *"), [&chain[..], &wishes].concat());
    assert_eq!(answer("want wbe ^2"), ["you want wbe ^2, which no release matches"]);
}

#[test]
fn an_empty_index_needs_nothing() {
    assert_eq!(report(&Index::default()).unwrap(), "Nothing to do.");
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let saved = format!("\u{feff}{}", BUNDLED.replace('\n', " # note\r\n\r\n").replace("  ", "\t"));
    assert_eq!(format!("{:?}", index(&saved)), format!("{:?}", index(BUNDLED)));
}

#[test]
fn a_bad_line_gets_its_number_and_cause() {
    for (line, cause) in [
        ("package web", "expected `KEYWORD PACKAGE VERSIONS`"),
        ("package web 1.x", "is not a version"),
        ("want web newest", "is not a range"),
        ("needs web ^1", "must follow a `package` line"),
        ("wish web ^1", "\"wish\" is not one of"),
    ] {
        let message = Index::default().read(&format!("\n{line}")).unwrap_err();
        assert!(message.starts_with("line 2: ") && message.contains(cause), "{message}");
    }
}

const PACKAGES: [&str; 4] = ["a", "b", "c", "d"];
const NEWEST: u64 = 3;

/// The text of an index, and for each of its demands the words by which a conflict names it.
fn random_index(random: &mut Random) -> (String, Vec<String>) {
    let range = |random: &mut Random| format!("{} {}", random.pick(&PACKAGES), random.pick(&["^1", "^2", ">=2", "<3"]));
    let (mut text, mut labels) = (String::new(), Vec::new());
    for package in PACKAGES {
        for major in 1..=NEWEST {
            text += &format!("package {package} {major}.0.0\n");
            for _ in 0..random.below(3) {
                let (verb, range) = (random.pick(&["needs", "needs", "conflicts with"]), range(random));
                text += &format!("{} {range}\n", verb.trim_end_matches(" with"));
                labels.push(format!("{package} {major}.0.0 {verb} {range}"));
            }
        }
        if random.chance(60) {
            text += &format!("installed {package} {}.0.0\n", random.between(1, 4));
        }
    }
    for _ in 0..random.below(3) {
        let range = range(random);
        text += &format!("want {range}\n");
        labels.push(format!("you want {range}"));
    }
    (text, labels)
}

fn meets(chosen: &[Release], demand: &Demand) -> bool {
    let has = |range: &Range| chosen.iter().any(|release| range.contains(release));
    match demand {
        Demand::Wanted(range) => has(range),
        Demand::Needs(release, range) => !chosen.contains(release) || has(range),
        Demand::Conflicts(release, range) => !chosen.contains(release) || !has(range),
    }
}

fn cost(index: &Index, chosen: &[Release]) -> (usize, usize, u64) {
    let removed = index.installed.iter().filter(|old| chosen.iter().all(|new| new.package != old.package));
    let changed = index.releases.iter().filter(|release| chosen.contains(release) != index.installed.contains(release));
    (removed.count(), changed.count(), chosen.iter().map(|release| NEWEST - release.version.major).sum())
}

#[test]
fn plans_are_optimal_and_conflicts_minimal() {
    let (plans, conflicts) = (Cell::new(0), Cell::new(0));
    for_seeds(200, |seed| {
        let (text, labels) = random_index(&mut Random::new(seed));
        let index = index(&text);
        let mut choices: Vec<Vec<Release>> = vec![Vec::new()];
        for releases in index.releases.chunks(NEWEST as usize) {
            for choice in choices.clone() {
                choices.extend(releases.iter().map(|release| [&choice[..], std::slice::from_ref(release)].concat()));
            }
        }
        match resolve(&index).unwrap() {
            Resolution::Install(chosen) => {
                choices.retain(|choice| index.demands.iter().all(|demand| meets(choice, demand)));
                assert!(choices.contains(&chosen));
                assert_eq!(Some(cost(&index, &chosen)), choices.iter().map(|choice| cost(&index, choice)).min());
                plans.set(plans.get() + 1);
            }
            Resolution::Conflict(blamed) => {
                let demand = |label| &index.demands[labels.iter().position(|own| own == label).unwrap()];
                let is_possible_without = |out: Option<&String>| {
                    let rest: Vec<_> = blamed.iter().filter(|&label| Some(label) != out).map(demand).collect();
                    choices.iter().any(|choice| rest.iter().all(|demand| meets(choice, demand)))
                };
                assert!(!is_possible_without(None));
                assert!(blamed.iter().all(|label| is_possible_without(Some(label))));
                conflicts.set(conflicts.get() + 1);
            }
        }
    });
    assert!(plans.get() > 10 && conflicts.get() > 10);
}
