//! Turns the signals that end a program into a cancel, so that no solver or part outlives the run.
//!
//! Invariant: a caught signal ends the program within [`GRACE`], with the status it would have had uncaught.

use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use relfind::Cancel;

use crate::{parts, terminal};

/// How long a cancelled search gets to end by itself.
const GRACE: Duration = Duration::from_secs(1);
const INTERRUPTED_EXIT_CODE: i32 = 130;

#[derive(Clone, Copy)]
enum Signal {
    CtrlC,
    #[cfg(unix)]
    Other(i32),
}

static CANCEL: OnceLock<Cancel> = OnceLock::new();
static RECEIVED: OnceLock<Signal> = OnceLock::new();

pub fn catch() -> Result<()> {
    let cancel = CANCEL.get_or_init(Cancel::new);
    ctrlc::set_handler(|| wind_up(Signal::CtrlC, cancel))?;
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
        let fatal = [SIGHUP, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ].into_iter().filter(|&signal| !is_ignored(signal));
        let mut signals = signal_hook::iterator::Signals::new(fatal)?;
        thread::Builder::new()
            .spawn(move || signals.forever().for_each(|signal| wind_up(Signal::Other(signal), cancel)))?;
    }
    Ok(())
}

/// Whether the parent, such as `nohup`, has asked that this signal do nothing.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

fn wind_up(signal: Signal, cancel: &Cancel) {
    RECEIVED.get_or_init(|| signal);
    cancel.cancel();
    // On its own thread, because it waits for any write that is blocked.
    drop(thread::Builder::new().spawn(terminal::finish));
    thread::sleep(GRACE);
    exit_if_received();
}

/// What a signal cancels, once signals are caught.
pub fn cancel() -> Option<&'static Cancel> {
    CANCEL.get()
}

pub fn received() -> bool {
    RECEIVED.get().is_some()
}

pub fn exit_if_received() {
    let Some(&signal) = RECEIVED.get() else { return };
    parts::discard();
    match signal {
        Signal::CtrlC => {}
        #[cfg(unix)]
        Signal::Other(signal) => drop(signal_hook::low_level::emulate_default_handler(signal)),
    }
    std::process::exit(INTERRUPTED_EXIT_CODE);
}
