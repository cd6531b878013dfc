//! Prints each problem's answer in one piece, and decides when and how the run ends.
//!
//! Invariant: whatever was found before the end is printed, and a problem with no answer prints nothing.
//! Clients read exit code 0 with no instance as "there is none", so an unanswered problem rules that out.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::flags::Flags;
use crate::workers::Event;
use crate::{Exit, sections};

/// What has come so far for a problem that is not yet printed.
#[derive(Default)]
struct Block {
    preamble: String,
    answers: String,
}

impl Block {
    fn print(&self, number: usize) -> io::Result<()> {
        if self.answers.is_empty() {
            return Ok(());
        }
        let mut out = io::stdout().lock();
        out.write_all((sections::header(number) + &self.preamble + &self.answers).as_bytes())?;
        out.flush()
    }
}

/// A failure to write this has nowhere to go, and must cost neither the answers nor the exit code.
pub fn complain(message: impl Display) {
    drop(writeln!(io::stderr(), "{message}"));
}

pub fn print(events: &Receiver<Event>, flags: Flags, start: Instant) -> io::Result<Exit> {
    let (mut blocks, mut found, mut verdict) = (BTreeMap::<usize, Block>::new(), 0, Exit::Finished);
    let mut unanswered = None;
    // When the run ends for having enough instances. Both limits count from `start`.
    let mut enough_at = (flags.max_solutions == Some(0)).then_some(Duration::ZERO);
    let exit = loop {
        let left =
            flags.max_time.into_iter().chain(enough_at).min().unwrap_or(Duration::MAX).checked_sub(start.elapsed());
        match left.map_or(Err(RecvTimeoutError::Timeout), |left| events.recv_timeout(left)) {
            Ok(Event::Begun(number, preamble)) => blocks.entry(number).or_default().preamble = preamble,
            Ok(Event::Refuted(number, text)) => blocks.entry(number).or_default().answers += &text,
            Ok(Event::Found(number, text, delay)) => {
                blocks.entry(number).or_default().answers += &text;
                found += 1;
                if flags.max_solutions.is_some_and(|wanted| found >= wanted) {
                    enough_at = enough_at.into_iter().chain([start.elapsed().saturating_add(delay)]).min();
                }
            }
            Ok(Event::Ended(number)) => blocks.remove(&number).unwrap_or_default().print(number)?,
            Ok(Event::GaveUp(message, exit)) => {
                complain(message);
                // More time would not mend an error, so that is the one to report.
                unanswered = unanswered.filter(|&earlier| earlier == Exit::Error).or(Some(exit));
            }
            Ok(Event::Fault(message)) => {
                complain(message);
                verdict = Exit::Error;
            }
            Ok(Event::Interrupted) => break Exit::Interrupted,
            Err(RecvTimeoutError::Timeout) if enough_at.is_some() => break verdict,
            Err(RecvTimeoutError::Timeout) => break Exit::OutOfTime,
            // A problem that began and never ended has lost its worker.
            Err(RecvTimeoutError::Disconnected) if !blocks.is_empty() => break Exit::Error,
            Err(RecvTimeoutError::Disconnected) if enough_at.is_some() || verdict == Exit::Error => break verdict,
            Err(RecvTimeoutError::Disconnected) => break unanswered.unwrap_or(verdict),
        }
    };
    blocks.iter().try_for_each(|(&number, block)| block.print(number))?;
    if let Exit::OutOfTime = exit {
        complain("Ran out of time");
    }
    Ok(exit)
}
