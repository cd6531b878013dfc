//! The `relfind` command: a thin layer over the library, for problems in the Kodkodi format.

mod answer;
mod count;
mod dimacs;
mod input;
mod parts;
mod report;
mod settings;
mod signals;
mod solve;
mod split;
mod terminal;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use relfind::Stop;

/// Also serves CaDiCaL, which allocates every clause on its own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds instances of relational problems written in the Kodkodi format.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exits with 0 if every problem was answered, 1 on an error, 2 on wrong usage, \
                  3 if a search was stopped, and 130 on Ctrl-C."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

// Deferred, so that a run pays only for the flags of its own command.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find an instance of each problem, or show that it has none
    Solve(solve::Solve),
    /// Print the number of instances of each problem
    Count(count::Count),
    /// Write a problem as DIMACS CNF, or read a SAT solver's answer to it
    Dimacs(dimacs::Dimacs),
    /// Write a problem as independent parts, and print their paths
    Split(split::Split),
}

/// How a command ended, short of an error, as its exit code. The greater one is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Answered = 0,
    Stopped = 3,
}

impl Status {
    /// A SAT solver's failure is an error, since more time would not help.
    fn of(stop: Option<&Stop>) -> Result<Self> {
        match stop {
            None => Ok(Self::Answered),
            Some(failure @ Stop::Backend(_)) => Err(failure.clone().into()),
            Some(_) => Ok(Self::Stopped),
        }
    }
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Solve(solve) => solve.run(),
        Command::Count(count) => count.run(),
        Command::Dimacs(dimacs) => dimacs.run(),
        Command::Split(split) => split.run(),
    };
    terminal::finish();
    signals::exit_if_received();
    let code = match result {
        Ok(status) => ExitCode::from(status as u8),
        // The reader has all that it wanted, as with `| head`.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            terminal::remark(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    };
    if code != ExitCode::SUCCESS {
        parts::discard();
    }
    code
}
