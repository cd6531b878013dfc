//! Threads that take problems from standard input in turn, and solve them.
//!
//! Invariant: only workers keep the channel open, so it closes exactly when all work is done.

use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use relfind::kodkodi::{self, Problem, ReadError};
use relfind::{CoreOptions, Error, Instance, Solver, Stop};

use crate::flags::Flags;
use crate::{Exit, sections};

/// Problems are named by their number.
pub enum Event {
    /// Work on a problem began. The text goes before any answer.
    Begun(usize, String),
    /// The sections of an instance, and the problem's `delay`.
    Found(usize, String, Duration),
    Refuted(usize, String),
    Ended(usize),
    /// A message about a fault in the input, for which the run fails.
    Fault(String),
    /// A message about a problem that gets no answer, or no more answers, and the exit code for that.
    GaveUp(String, Exit),
    Interrupted,
}

type Problems = Box<dyn Iterator<Item = (Result<Problem, ReadError>, usize)> + Send>;

struct Pool {
    flags: Flags,
    problems: Mutex<Problems>,
    events: Arc<Sender<Event>>,
    /// The instances so far, of all problems.
    found: AtomicUsize,
}

pub fn start(flags: Flags) -> anyhow::Result<Receiver<Event>> {
    let (events, receiver) = mpsc::channel();
    let events = Arc::new(events);
    let while_working = Arc::downgrade(&events);
    ctrlc::set_handler(move || drop(while_working.upgrade().map(|events| events.send(Event::Interrupted))))?;
    thread::Builder::new().spawn(move || match io::read_to_string(io::stdin()) {
        Ok(text) if kodkodi::is_blank(&text) => {}
        Ok(text) => {
            let problems: Problems = Box::new(kodkodi::read(text.leak()).zip(1..));
            let threads = flags.max_threads.or_else(|| thread::available_parallelism().ok());
            let pool = Pool { flags, problems: Mutex::new(problems), events, found: AtomicUsize::new(0) };
            Arc::new(pool).work(threads.map_or(1, NonZeroUsize::get));
        }
        Err(error) => drop(events.send(Event::Fault(format!("Error: cannot read standard input: {error}")))),
    })?;
    Ok(receiver)
}

/// Kodkodi counts columns from 0.
fn located(line: usize, column: usize, message: impl std::fmt::Display) -> Event {
    Event::Fault(format!("line {line}:{} {message}", column - 1))
}

impl Pool {
    fn send(&self, event: Event) {
        // This fails only when the program is ending.
        drop(self.events.send(event));
    }

    /// Is one of `threads` workers, and starts the next on taking a problem, so that none is started in vain.
    fn work(self: Arc<Self>, mut threads: usize) {
        while let Some((problem, number, parsing)) = self.take() {
            if let others @ 1.. = std::mem::replace(&mut threads, 1) - 1 {
                let pool = Arc::clone(&self);
                // Without another thread, this one does it all.
                drop(thread::Builder::new().spawn(move || pool.work(others)));
            }
            self.send(Event::Begun(
                number,
                if self.flags.verbose { sections::problem(&problem) } else { String::new() },
            ));
            if let Err(error) = self.answer(&problem, number, parsing) {
                self.send(complaint(&problem, error));
            }
            self.send(Event::Ended(number));
        }
    }

    fn take(&self) -> Option<(Problem, usize, Duration)> {
        let (mut problems, start) = (self.problems.lock().ok()?, Instant::now());
        let (problem, number) = problems.next()?;
        let problem = problem.map_err(|fault| self.send(located(fault.line, fault.column, fault.cause))).ok()?;
        Some((problem, number, start.elapsed()))
    }

    fn answer(&self, problem: &Problem, number: usize, parsing: Duration) -> relfind::Result<()> {
        let Problem { formula, bounds, .. } = problem;
        if problem.steps.is_some() {
            self.send(refusal(problem, "this output has no form for a trace: use `relfind solve`"));
            return Ok(());
        }
        let solver = Solver::new().symmetry_breaking(problem.symmetry_breaking);
        let solver = problem.timeout.into_iter().fold(solver, Solver::timeout).started();
        let (is_trivial, statistics) = if self.flags.solve_all {
            let mut start = Instant::now();
            let mut instances: Box<dyn Iterator<Item = relfind::Result<Instance>>> = if problem.symmetry_breaking {
                Box::new(solver.classes(formula, bounds)?)
            } else {
                Box::new(solver.instances(formula, bounds)?)
            };
            let mut lap = || sections::times(parsing, std::mem::replace(&mut start, Instant::now()).elapsed());
            if let Some(mut instance) = instances.next().transpose()? {
                while self.report(problem, number, &instance, &lap()) {
                    let Some(next) = instances.next() else { break };
                    instance = next?;
                }
                return Ok(());
            }
            (false, lap())
        } else {
            let (outcome, statistics) = solver.solve_with_statistics(formula, bounds)?;
            let section = sections::statistics(parsing, &statistics);
            if let Some(instance) = outcome.decided()? {
                self.report(problem, number, &instance, &section);
                return Ok(());
            }
            (statistics.sat_calls == 0, section)
        };
        // The refutation goes first, so that it stands even if there is no time for its proof.
        self.send(Event::Refuted(number, sections::unsatisfiable(is_trivial)));
        let diagnosis = self.flags.prove.then(|| solver.diagnose(formula, bounds, CoreOptions::new().minimal(true)));
        let proof = diagnosis.transpose()?.and_then(|diagnosis| diagnosis.core().map(sections::proof));
        self.send(Event::Refuted(number, proof.unwrap_or_default() + &statistics));
        Ok(())
    }

    /// Says whether more instances are wanted.
    fn report(&self, problem: &Problem, number: usize, instance: &Instance, statistics: &str) -> bool {
        self.send(Event::Found(number, sections::satisfiable(instance) + statistics, problem.delay));
        let found = self.found.fetch_add(1, Ordering::Relaxed) + 1;
        self.flags.max_solutions.is_none_or(|wanted| found < wanted)
    }
}

fn complaint(problem: &Problem, error: Error) -> Event {
    match error {
        Error::Stopped(Stop::Timeout) => Event::GaveUp("Error: problem timed out".to_owned(), Exit::OutOfTime),
        Error::Stopped(_) | Error::TooLarge { .. } | Error::Unsound(_) => unanswered(error),
        _ => refusal(problem, error),
    }
}

fn refusal(problem: &Problem, cause: impl std::fmt::Display) -> Event {
    match problem.position {
        Some(solve) => located(solve.line, solve.column, cause),
        None => unanswered(cause),
    }
}

fn unanswered(cause: impl std::fmt::Display) -> Event {
    Event::GaveUp(format!("Solve error: {cause}"), Exit::Error)
}
