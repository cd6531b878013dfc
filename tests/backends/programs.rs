//! Finds the outside programs that some tests run.

use std::io::Write;
use std::process::{Command, Stdio};

/// Only continuous integration insists on the program.
pub fn is_installed(program: &str) -> bool {
    let found = Command::new(program).arg("--help").stdin(Stdio::null()).output().is_ok();
    if !found {
        assert!(std::env::var_os("CI").is_none(), "CI is set, and the `{program}` program is missing");
        // The harness would swallow `eprintln!`.
        std::io::stderr().write_all(format!("skipped: the `{program}` program is not installed\n").as_bytes()).unwrap();
    }
    found
}
