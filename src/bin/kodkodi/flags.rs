//! Reads Kodkodi's flags, which are long but have one dash, a form that clap does not have.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub const USAGE: &str = "\
Usage: kodkodi [flags] < problems.kki
  -max-msecs N      end the whole run after N milliseconds, with exit code 2 (0: no limit)
  -max-solutions N  end the run once N instances are printed
  -max-threads N    solve up to N problems at once (default: one for each processor)
  -solve-all        print all instances of each problem
  -prove            print a minimal core of each unsatisfiable problem
  -verbose          print the universe, bounds and formula of each problem
  -clean-up-inst    accepted, with no effect
  -help, -version
";

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub max_time: Option<Duration>,
    pub max_solutions: Option<usize>,
    pub max_threads: Option<NonZeroUsize>,
    pub solve_all: bool,
    pub prove: bool,
    pub verbose: bool,
}

pub enum Request {
    Solve(Flags),
    Help,
    Version,
}

pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Request> {
    let mut flags = Flags::default();
    while let Some(flag) = arguments.next() {
        match &*flag.to_string_lossy() {
            flag @ "-max-msecs" => {
                let limit: i64 = number(flag, arguments.next())?;
                flags.max_time = (limit > 0).then(|| Duration::from_millis(limit.unsigned_abs()));
            }
            flag @ "-max-solutions" => flags.max_solutions = Some(number(flag, arguments.next())?),
            flag @ "-max-threads" => flags.max_threads = Some(number(flag, arguments.next())?),
            "-solve-all" => flags.solve_all = true,
            "-prove" => flags.prove = true,
            "-verbose" => flags.verbose = true,
            "-clean-up-inst" => {}
            "-help" | "--help" => return Ok(Request::Help),
            "-version" | "--version" => return Ok(Request::Version),
            "-server" | "-port" => bail!("there is no server mode"),
            other => bail!("unknown flag {other:?}"),
        }
    }
    Ok(Request::Solve(flags))
}

fn number<N: FromStr>(flag: &str, value: Option<OsString>) -> Result<N> {
    let value = value.with_context(|| format!("{flag} needs a number"))?;
    value.to_str().and_then(|text| text.parse().ok()).with_context(|| format!("{flag} cannot be {value:?}"))
}
