//! The folders of `src` import one way, and `models` and `io` import only what an embedder can.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = include_str!("../../src/lib.rs");

/// Exporting clauses is a question of the engine's, which this file only prints.
const READS_THE_ENGINE: &str = "io/dimacs.rs";

fn is_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The paths that `text` starts with: `a::{b, c::d}` is `a::b` and `a::c::d`. It is left at what follows them.
fn paths<'t>(text: &mut &'t str) -> Vec<Vec<&'t str>> {
    *text = text.trim_start();
    if let Some(group) = text.strip_prefix('{') {
        *text = group;
        let mut all = Vec::new();
        loop {
            all.extend(paths(text));
            let (end, rest) = text[text.find([',', '}']).unwrap()..].split_at(1);
            *text = rest;
            if end == "}" {
                return all;
            }
        }
    }
    let (head, rest) = text.split_at(text.find(|next| !is_name(next) && next != '*').unwrap_or(text.len()));
    *text = rest.strip_prefix("::").unwrap_or(rest);
    let tails = if rest.starts_with("::") { paths(text) } else { Vec::new() };
    if tails.is_empty() {
        return Vec::from_iter((!head.is_empty()).then(|| vec![head]));
    }
    tails.into_iter().map(|tail| [vec![head], tail].concat()).collect()
}

/// The paths that follow each `prefix` in `code`.
fn paths_after<'t>(prefix: &str, code: &'t str) -> Vec<Vec<&'t str>> {
    code.split(prefix).skip(1).flat_map(|mut rest| paths(&mut rest)).collect()
}

/// What is wrong with the imports of `file`, a path below `src`, which holds `text`.
fn faults(file: &str, text: &str) -> Vec<String> {
    let order = Vec::from_iter(
        ROOT.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')),
    );
    let rank = |folder: &str| order.iter().position(|known| *known == folder);
    let public = paths_after("pub use ", ROOT);
    let exported = |name: &str| public.iter().find(|path| path.last() == Some(&name));

    let lines =
        text.lines().take_while(|line| *line != "#[cfg(test)]").filter(|line| !line.trim_start().starts_with("//"));
    let code = Vec::from_iter(lines).join("\n");
    let own = file.split('/').next().unwrap();
    let (is_layer, reexports) = (matches!(own, "models" | "io"), paths_after("pub use crate::", &code));
    let mut faults = Vec::new();
    for path in paths_after("crate::", &code) {
        // A name of the root stands for the path that it is exported from.
        let folder = exported(path[0]).filter(|_| rank(path[0]).is_none()).map_or(path[0], |source| source[0]);
        let is_public =
            path.iter().rev().take(2).any(|name| name.starts_with(char::is_uppercase) && exported(name).is_some())
                || rank(path[0]).is_none()
                || reexports.contains(&path);
        if rank(folder) > rank(own) {
            faults.push(format!("{file} imports {} from a later folder", path.join("::")));
        } else if is_layer && !is_public && !matches!(folder, "control" | "models" | "io") && file != READS_THE_ENGINE {
            faults.push(format!("{file} imports {}, which is not public", path.join("::")));
        }
    }
    let depth = file.trim_end_matches("/mod.rs").split('/').count();
    if code.contains(&"super::".repeat(depth)) {
        faults.push(format!("{file} leaves its folder by `super`"));
    }
    faults
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn the_source_keeps_to_its_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for path in files(source.clone()) {
        let file = path.strip_prefix(&source).unwrap().to_str().unwrap().replace('\\', "/");
        if file != "lib.rs" && !file.starts_with("bin/") {
            found.extend(faults(&file, &fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn each_way_of_crossing_a_layer_is_noticed() {
    for (file, code) in [
        ("logic/a.rs", "use crate::engine::Solver;"),
        ("logic/a.rs", "use crate::{\n    Bounds,\n    Solver,\n};"),
        ("questions/a.rs", "fn f() { crate::kodkodi::write(problem) }"),
        ("logic/a.rs", "use super::super::engine::Solver;"),
        ("logic/mod.rs", "use super::engine::Solver;"),
        ("io/a.rs", "use crate::translate::circuit::Lit;"),
        ("io/a.rs", "use crate::logic::bounds::{Bounds, Rows};"),
        ("models/a.rs", "use crate::engine::*;"),
    ] {
        assert_eq!(faults(file, code).len(), 1, "{file}: {code}");
    }
    assert!(faults("io/a.rs", "use crate::{control::hash::HashMap, engine::Solver, view::Term};").is_empty());
}
