//! The `relfind` command: a thin layer over the library, for problems in the Kodkodi format.

mod count;
mod input;
mod report;
mod settings;
mod solve;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Also serves CaDiCaL, which allocates every clause on its own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds instances of relational problems written in the Kodkodi format.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exits with 0 if every problem was answered, 1 on an error, 2 on wrong usage, and 3 if a search was stopped."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find an instance of each problem, or show that it has none
    Solve(solve::Solve),
    /// Print the number of instances of each problem
    Count(count::Count),
}

/// How a command ended, short of an error. The greater one is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Answered,
    Stopped,
}

fn run(command: &Command) -> Result<Status> {
    let out = &mut BufWriter::new(io::stdout().lock());
    let status = match command {
        Command::Solve(solve) => solve.run(out),
        Command::Count(count) => count.run(out),
    }?;
    out.flush()?;
    Ok(status)
}

fn main() -> ExitCode {
    match run(&Arguments::parse().command) {
        Ok(Status::Answered) => ExitCode::SUCCESS,
        Ok(Status::Stopped) => ExitCode::from(3),
        // The reader has all that it wanted, as with `| head`.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
