//! A firewall analyzer: what an edit to a rule list changes, which rules can never fire, and the least
//! change that restores the requirements. `docs/applications.md` has the format of the lists.

mod compare;
mod parse;
mod repair;
mod report;
mod rule;
mod shadow;
#[cfg(test)]
mod tests;
mod unknown;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use report::{List, Result};

const USAGE: &str = "usage: firewall [LIST | OLD NEW [REQUIREMENTS]]";

const BUNDLED: [(&str, &str); 3] = [
    ("old.rules", include_str!("lists/old.rules")),
    ("new.rules", include_str!("lists/new.rules")),
    ("required.rules", include_str!("lists/required.rules")),
];

fn list(name: &str, text: &str) -> Result<List> {
    Ok(List { name: name.into(), rules: parse::parse(text).map_err(|error| format!("{name}: {error}"))? })
}

fn read(path: &Path) -> Result<List> {
    let name = path.display().to_string();
    list(&name, &std::fs::read_to_string(path).map_err(|error| format!("{name}: {error}"))?)
}

fn run(paths: &[PathBuf], out: &mut impl Write) -> Result {
    let lists: Vec<List> = match paths {
        [] => BUNDLED.iter().map(|(name, text)| list(name, text)).collect::<Result<_>>()?,
        [only] if only.as_os_str() == "--help" => return Ok(writeln!(out, "{USAGE}")?),
        _ => paths.iter().map(|path| read(path)).collect::<Result<_>>()?,
    };
    match &lists[..] {
        [only] => report::dead_rules(out, only),
        [old, new, required @ ..] if required.len() <= 1 => {
            report::changes(out, old, new)?;
            report::dead_rules(out, new)?;
            required.iter().try_for_each(|required| report::requirements(out, old, new, required))
        }
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    match run(&paths, &mut std::io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
