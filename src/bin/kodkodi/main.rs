//! The `kodkodi` program: relfind with the flags, output and exit codes that proof assistants expect of Kodkodi.
//!
//! Workers read and solve, and only the main thread prints and keeps the clock. So the program ends
//! on time whatever the workers are doing, and no answer is ever cut in two.

mod flags;
mod printer;
mod sections;
mod workers;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use flags::{Request, USAGE};

/// Also serves CaDiCaL, which allocates every clause on its own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The first line names the release whose interface this is, for clients that look.
const VERSION: &str =
    concat!("Kodkodi version 1.5.7 (07-Oct-2021)\nInterface provided by relfind ", env!("CARGO_PKG_VERSION"), "\n");

/// The exit codes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Finished = 0,
    Error = 1,
    OutOfTime = 2,
    Interrupted = 130,
}

fn run() -> anyhow::Result<Exit> {
    let start = Instant::now();
    let text = match flags::parse(std::env::args_os().skip(1)) {
        Ok(Request::Solve(flags)) => return Ok(printer::print(&workers::start(flags)?, flags, start)?),
        Ok(Request::Help) => USAGE,
        Ok(Request::Version) => VERSION,
        Err(error) => anyhow::bail!("{error}\n{}", USAGE.trim_end()),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(Exit::Finished)
}

fn main() -> ExitCode {
    let exit = run().unwrap_or_else(|error| {
        printer::complain(format_args!("Error: {error:#}"));
        Exit::Error
    });
    ExitCode::from(exit as u8)
}
