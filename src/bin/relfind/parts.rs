//! The files that `split` has written, kept where every way of failing can remove them.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

/// `None` once they are discarded, so that no more can follow.
static WRITTEN: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

fn written() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    WRITTEN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn write(path: &Path, text: &str) -> io::Result<()> {
    let mut written = written();
    written.as_mut().ok_or(io::ErrorKind::Interrupted)?.push(path.to_owned());
    fs::write(path, text)
}

pub fn discard() {
    // Held to the end, so that another thread cannot exit halfway through.
    let mut written = written();
    // The failure that led here is the one to report.
    written.take().into_iter().flatten().for_each(|path| drop(fs::remove_file(path)));
}
