//! Tests of the SAT back ends, their conformance suite and the DIMACS export.
#![cfg(any(feature = "cadical", feature = "batsat"))]

#[path = "../common/mod.rs"]
mod common;

mod broken;
mod dimacs;
#[cfg(all(feature = "external", unix))]
mod external;
mod shipped;

#[cfg(all(feature = "batsat", not(feature = "cadical")))]
use relfind::sat::Batsat as Builtin;
#[cfg(feature = "cadical")]
use relfind::sat::Cadical as Builtin;

/// Whether the `cadical` program is installed. Only continuous integration insists on it.
#[cfg(feature = "external")]
fn has_cadical() -> bool {
    use std::io::Write;

    let found = std::process::Command::new("cadical").arg("--version").output().is_ok();
    if !found {
        assert!(std::env::var_os("CI").is_none(), "CI is set, and the `cadical` program is missing");
        // The harness would swallow `eprintln!`.
        std::io::stderr().write_all(b"skipped: the `cadical` program is not installed\n").unwrap();
    }
    found
}
