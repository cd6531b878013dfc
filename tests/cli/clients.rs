//! Reads `kodkodi`'s output by the rules of its clients, and panics where they would fail.

use std::collections::BTreeMap;

use crate::Run;

/// Each relation's tuples, as positions of atoms.
pub type Instance = BTreeMap<String, Vec<Vec<usize>>>;

/// Reads from `relations:` up to the closing brace.
fn instance(text: &str) -> Instance {
    let text = text.strip_prefix("relations:").unwrap().split_once('}').unwrap().0.replace(' ', "");
    let (mut rest, mut relations) = (text.strip_prefix('{').unwrap(), Instance::new());
    while let Some((name, after)) = rest.split_once('=') {
        let end = if after.starts_with("[]") { 2 } else { after.find("]]").unwrap() + 2 };
        relations.insert(name.to_owned(), serde_json::from_str(&after[..end].replace('A', "")).unwrap());
        rest = after[end..].trim_start_matches(',');
    }
    assert_eq!(rest, "");
    relations
}

/// What Nitpick, or HOL4's port of it, learns. Problems are in the order of the output.
#[derive(Debug, Default)]
pub struct Nitpick {
    pub instances: Vec<(usize, Instance)>,
    pub refuted: Vec<usize>,
    pub warning: Option<String>,
}

pub fn nitpick(run: &Run) -> Nitpick {
    let mut learnt = Nitpick::default();
    for block in run.out.split("*** PROBLEM ").skip(1) {
        let number = block.split_once(' ').unwrap().0.parse().unwrap();
        for answer in block.split("---OUTCOME---\n").skip(1) {
            let (word, rest) = answer.split_once("\n\n").expect("an empty line after the outcome");
            if word.ends_with("UNSATISFIABLE") {
                learnt.refuted.push(number);
            } else {
                assert!(word.ends_with("SATISFIABLE"));
                let body = rest.split_once("---INSTANCE---\n").unwrap().1.split_once("\n\n").unwrap().0;
                assert!(!body.contains('\n'));
                learnt.instances.push((number, instance(body)));
            }
        }
    }
    learnt.warning = run.err.lines().find(|line| !line.is_empty() && *line != "EXIT").map(|line| {
        line.trim_start_matches("Error: ").trim_start_matches("Solve error: ").trim_end_matches('.').to_owned()
    });
    learnt
}

#[derive(Debug, PartialEq)]
pub enum Nunchaku {
    Sat(Instance),
    Unsat,
    Timeout,
    Error,
}

pub fn nunchaku(run: &Run) -> Nunchaku {
    let merged = format!("{}{}", run.out, run.err);
    if run.code != Some(0) {
        return if merged.contains("Ran out of time") { Nunchaku::Timeout } else { Nunchaku::Error };
    }
    let (word, rest) = merged.split_once("---OUTCOME---").unwrap().1.trim_start().split_once('\n').unwrap();
    match word {
        "UNSATISFIABLE" | "TRIVIALLY_UNSATISFIABLE" => Nunchaku::Unsat,
        "SATISFIABLE" => {
            Nunchaku::Sat(instance(rest.trim_start().strip_prefix("---INSTANCE---").unwrap().trim_start()))
        }
        other => panic!("Nunchaku does not know {other}"),
    }
}
