//! One run of another program, which is killed and reaped however the run ends.
//!
//! Each output pipe is drained by its own thread, so the program never waits for room. Those threads
//! are not joined, because a process that has left the group could keep a pipe open for ever.

use std::io::{self, Read};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::Interrupt;

const POLL: Duration = Duration::from_millis(5);
/// Once the output has ended, the exit is usually microseconds away.
const FIRST_EXIT_POLL: Duration = Duration::from_micros(50);
const LAST_WORDS_BYTES: usize = 400;
const LAST_WORDS_WAIT: Duration = Duration::from_millis(200);

/// A running program, whose standard output is being read as a `T`.
pub(super) struct Process<T> {
    group: Group,
    output: Receiver<T>,
    last_words: Receiver<Vec<u8>>,
}

/// A program and, on Unix, all that it starts.
struct Group {
    leader: Child,
    exit: Option<ExitStatus>,
}

impl<T: Send + 'static> Process<T> {
    pub(super) fn start(
        mut command: Command,
        read: impl FnOnce(ChildStdout) -> T + Send + 'static,
    ) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut group = Group { leader: command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?, exit: None };
        let pipes = group.leader.stdout.take().zip(group.leader.stderr.take());
        let (stdout, stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { group, output: in_background(|| read(stdout))?, last_words: in_background(|| tail(stderr))? })
    }

    /// What was read, unless `interrupt` fires first.
    pub(super) fn output(&mut self, interrupt: &Interrupt) -> io::Result<Option<T>> {
        while interrupt.check().is_ok() {
            match self.output.recv_timeout(POLL) {
                Ok(output) => return Ok(Some(output)),
                // What the program leaves running would keep the pipe open.
                Err(RecvTimeoutError::Timeout) => drop(self.group.poll()?),
                Err(RecvTimeoutError::Disconnected) => return Err(io::ErrorKind::BrokenPipe.into()),
            }
        }
        Ok(None)
    }

    /// How the program ended, unless `interrupt` fires first.
    pub(super) fn exit(&mut self, interrupt: &Interrupt) -> io::Result<Option<ExitStatus>> {
        let mut pause = FIRST_EXIT_POLL;
        while self.group.poll()?.is_none() && interrupt.check().is_ok() {
            thread::sleep(pause);
            pause = POLL.min(pause * 2);
        }
        Ok(self.group.exit)
    }

    /// Ends the program, and gives the end of its standard error.
    pub(super) fn last_words(self) -> String {
        drop(self.group);
        String::from_utf8_lossy(&self.last_words.recv_timeout(LAST_WORDS_WAIT).unwrap_or_default()).trim().to_owned()
    }
}

impl Group {
    /// How the leader ended, if it has. The rest of the group ends with it.
    fn poll(&mut self) -> io::Result<Option<ExitStatus>> {
        if self.exit.is_none() {
            self.exit = self.leader.try_wait()?;
            if self.exit.is_some() {
                self.kill();
            }
        }
        Ok(self.exit)
    }

    /// Failure means that nothing is left to kill.
    fn kill(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        }
        let _ = self.leader.kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // The number of a group that has ended may be another's by now.
        if self.exit.is_none() {
            self.kill();
            let _ = self.leader.wait();
        }
    }
}

fn in_background<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> io::Result<Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(job())))?;
    Ok(receiver)
}

/// Reads `pipe` to its end, and keeps the last bytes.
fn tail(mut pipe: impl Read) -> Vec<u8> {
    let mut kept = Vec::new();
    while pipe.by_ref().take(1 << 16).read_to_end(&mut kept).is_ok_and(|read| read > 0) {
        kept.drain(..kept.len().saturating_sub(LAST_WORDS_BYTES));
    }
    kept
}
