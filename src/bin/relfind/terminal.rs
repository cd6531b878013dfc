//! The progress line, and the output that must keep clear of the line.
//!
//! Invariant: nothing here starts a thread or makes a system call before it is asked for, except to
//! find out whether standard error is a terminal.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use console::Term;
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle, TermLike};
use relfind::{Phase, Progress, Solver};

use crate::signals;

/// A run that ends sooner shows no line.
const QUIET: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

static LINE: OnceLock<ProgressBar> = OnceLock::new();

/// Starts the line if there is a terminal. Catches signals then, or if the job has something to finish.
pub fn start(has_loose_ends: bool) -> Result<()> {
    let is_terminal = io::stderr().is_terminal();
    if is_terminal && !console::is_dumb() {
        let style = ProgressStyle::with_template("{spinner} {elapsed} problem {prefix}: {wide_msg}")?;
        let line = LINE.get_or_init(|| ProgressBar::hidden().with_style(style));
        thread::Builder::new().spawn(|| {
            thread::sleep(QUIET);
            line.set_draw_target(ProgressDrawTarget::term_like_with_hz(
                Box::new(Margined(Term::buffered_stderr())),
                20,
            ));
            line.enable_steady_tick(TICK);
        })?;
    }
    if is_terminal || has_loose_ends {
        signals::catch()?;
    }
    Ok(())
}

pub fn finish() {
    LINE.get().inspect(|line| line.finish_and_clear());
}

pub fn announce(problem: usize) {
    LINE.get().inspect(|line| line.set_prefix(problem.to_string()));
}

/// `solver`, reporting to the line and stopped by a signal.
pub fn attach(mut solver: Solver) -> Solver {
    if let Some(cancel) = signals::cancel() {
        solver = solver.cancel_with(cancel);
    }
    match LINE.get() {
        Some(line) => solver.on_progress(|progress| line.set_message(describe(progress))),
        None => solver,
    }
}

fn describe(Progress { phase, gates, variables, clauses, .. }: Progress) -> String {
    let [gates, variables, clauses] = [gates, variables, clauses].map(|count| HumanCount(count as u64));
    match phase {
        Phase::Solving => format!("solving, {variables} variables, {clauses} clauses"),
        _ => format!("translating, {gates} gates, {clauses} clauses"),
    }
}

/// Shows at once what `write` writes to standard output.
pub fn emit(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> io::Result<()> {
    clear_of_the_line(|| {
        let mut out = BufWriter::new(io::stdout().lock());
        write(&mut out)?;
        out.flush()
    })
}

/// A line on standard error, for when standard output is meant for another program.
///
/// A failure to write it has nowhere to go, and must not replace the exit code that the run has earned.
pub fn remark(text: impl Display) {
    drop(clear_of_the_line(|| writeln!(io::stderr(), "{text}")));
}

fn clear_of_the_line<T>(write: impl FnOnce() -> T) -> T {
    match LINE.get() {
        Some(line) => line.suspend(write),
        None => write(),
    }
}

/// A terminal with room on the right for the echo of Ctrl-C, which would else wrap and strand the line.
#[derive(Debug)]
struct Margined(Term);

impl TermLike for Margined {
    fn width(&self) -> u16 {
        self.0.width().saturating_sub(4).max(1)
    }
    fn move_cursor_up(&self, count: usize) -> io::Result<()> {
        self.0.move_cursor_up(count)
    }
    fn move_cursor_down(&self, count: usize) -> io::Result<()> {
        self.0.move_cursor_down(count)
    }
    fn move_cursor_right(&self, count: usize) -> io::Result<()> {
        self.0.move_cursor_right(count)
    }
    fn move_cursor_left(&self, count: usize) -> io::Result<()> {
        self.0.move_cursor_left(count)
    }
    fn write_line(&self, text: &str) -> io::Result<()> {
        self.0.write_line(text)
    }
    fn write_str(&self, text: &str) -> io::Result<()> {
        self.0.write_str(text)
    }
    fn clear_line(&self) -> io::Result<()> {
        self.0.clear_line()
    }
    fn flush(&self) -> io::Result<()> {
        self.0.flush()
    }
}
