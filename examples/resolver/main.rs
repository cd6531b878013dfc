//! A configuration resolver: the nearest set of package releases that works, or the reason why none does.
//! `docs/applications.md` has the format of its files.

mod index;
mod resolve;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use index::{Index, Release};
use resolve::{Resolution, resolve};

const BUNDLED: &str = include_str!("data/server.packages");
const WISHES: [&str; 4] = ["want metrics *", "want web ^2", "want web ^2\nwant mailer *", "want backup ^2"];

/// One line for each package that changes.
fn plan(installed: &[Release], chosen: &[Release]) -> Vec<String> {
    let mut packages = BTreeMap::<_, [Option<_>; 2]>::new();
    for (side, releases) in [installed, chosen].into_iter().enumerate() {
        for release in releases {
            packages.entry(&release.package).or_default()[side] = Some(&release.version);
        }
    }
    let steps = packages.into_iter().filter_map(|(package, versions)| match versions {
        [None, Some(new)] => Some(format!("install   {package} {new}")),
        [Some(old), None] => Some(format!("remove    {package} {old}")),
        [Some(old), Some(new)] if old < new => Some(format!("upgrade   {package} {old} -> {new}")),
        [Some(old), Some(new)] if old > new => Some(format!("downgrade {package} {old} -> {new}")),
        _ => None,
    });
    steps.collect()
}

fn report(index: &Index) -> relfind::Result<String> {
    let (heading, lines) = match resolve(index)? {
        Resolution::Install(chosen) => ("The least change:", plan(&index.installed, &chosen)),
        Resolution::Conflict(demands) => ("Impossible with one release of each package, because:", demands),
    };
    Ok(if lines.is_empty() { "Nothing to do.".into() } else { format!("{heading}\n  {}", lines.join("\n  ")) })
}

fn run(paths: &[PathBuf], out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut index = Index::default();
    if paths.is_empty() {
        index.read(BUNDLED)?;
        for wishes in WISHES {
            let mut index = index.clone();
            index.read(wishes)?;
            writeln!(out, "> {}\n{}\n", wishes.replace('\n', ", "), report(&index)?)?;
        }
        return Ok(());
    }
    for path in paths {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        text.and_then(|text| index.read(&text)).map_err(|cause| format!("{}: {cause}", path.display()))?;
    }
    Ok(writeln!(out, "{}", report(&index)?)?)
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
