//! Work on a thread of its own, for code that cannot be told to stop and that a caller need not wait for.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::{Interrupt, Interrupted};

const BETWEEN_POLLS: Duration = Duration::from_millis(5);

/// Work under way. If this is dropped, the work's own thread frees the result.
pub(crate) struct Aside<T>(Mutex<Receiver<thread::Result<T>>>);

impl<T: Send + 'static> Aside<T> {
    /// Where no thread can be had, the work is done here and now.
    pub(crate) fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let job = Arc::new(Mutex::new(Some(move || {
            drop(sender.send(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))));
        })));
        let run = move || job.lock().ok().and_then(|mut job| job.take()).into_iter().for_each(|job| job());
        if thread::Builder::new().spawn(run.clone()).is_err() {
            run();
        }
        Self(Mutex::new(receiver))
    }

    /// The result, which can be taken once. After an interruption it can be waited for again.
    pub(crate) fn wait(&mut self, interrupt: &Interrupt) -> Result<T, Interrupted> {
        loop {
            match self.0.get_mut().unwrap_or_else(PoisonError::into_inner).recv_timeout(BETWEEN_POLLS) {
                Ok(Ok(result)) => return Ok(result),
                // Work that was told to stop may end by unwinding. Any other panic is the caller's.
                Ok(Err(panic)) => return interrupt.check().map(|()| std::panic::resume_unwind(panic)),
                Err(RecvTimeoutError::Timeout) => interrupt.check()?,
                Err(RecvTimeoutError::Disconnected) => unreachable!("the result is taken once"),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::control::Cancel;

    #[test]
    fn a_caller_leaves_work_that_does_not_poll_and_can_come_back_for_it() {
        let ((go, wait), cancel) = (channel::<u8>(), Cancel::new());
        let mut work = Aside::start(move || wait.recv());
        let interrupt = Interrupt { cancels: vec![cancel.clone()], ..Interrupt::default() };
        cancel.cancel();
        assert!(matches!(work.wait(&interrupt), Err(Interrupted::Cancelled)));
        cancel.reset();
        assert!(go.send(7).is_ok() && matches!(work.wait(&interrupt), Ok(Ok(7))));
    }
}
