//! Ctrl-C and other signals.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

pub(super) const STATUS: u8 = 130;

/// The export that is writing files now. A process has one set of signal handlers.
static WRITING: Mutex<Option<Arc<AtomicBool>>> = Mutex::new(None);

/// From now on, Ctrl-C or a request to terminate ends the process with [`STATUS`].
pub(super) fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        let mut first = None;
        let on_signal = move || {
            // Tools such as `timeout` signal twice at once; only a later one is a person insisting.
            match first.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(2) {
                true => exit_at_once(),
                false => request(),
            }
        };
        // A program that has set its own handler keeps it.
        around_handlers(|| _ = ctrlc::set_handler(on_signal));
    });
}

/// Does what Ctrl-C does.
pub(super) fn request() {
    match &*WRITING.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(cancel) => cancel.store(true, Ordering::Relaxed),
        None => exit_at_once(),
    }
}

/// Kills a child that has not been waited for, and the process group that it leads.
pub(super) fn kill_group(child: &mut std::process::Child) {
    #[cfg(unix)]
    // SAFETY: `kill` touches no memory, and the group's number is the child's until it is reaped.
    unsafe {
        libc::kill(-(child.id() as libc::pid_t), libc::SIGKILL);
    }
    // It can only have gone already.
    _ = child.kill();
}

/// Runs `write`, during which a signal sets its flag instead, so that it can clear up.
pub(super) fn while_writing<T>(write: impl FnOnce(Arc<AtomicBool>) -> T) -> T {
    let set = |flag| *WRITING.lock().unwrap_or_else(PoisonError::into_inner) = flag;
    let cancel = Arc::new(AtomicBool::new(false));
    set(Some(cancel.clone()));
    let result = write(cancel.clone());
    set(None);
    if cancel.load(Ordering::Relaxed) {
        std::process::exit(STATUS.into());
    }
    result
}

/// Skips the exit handlers, which would tear down a graphics driver that another thread is in.
fn exit_at_once() -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` touches none of the process's memory, and does not return.
    unsafe {
        libc::_exit(STATUS.into())
    }
    #[cfg(not(unix))]
    std::process::exit(STATUS.into())
}

/// Keeps a run under `nohup` deaf to hang-ups, and makes a file-size limit a plain write error.
#[cfg(unix)]
fn around_handlers(install: impl FnOnce()) {
    // SAFETY: ignoring a signal runs no code of ours, and these are valid signal numbers.
    let ignore = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) };
    ignore(libc::SIGXFSZ);
    let was_ignored = ignore(libc::SIGHUP) == libc::SIG_IGN;
    install();
    if was_ignored {
        ignore(libc::SIGHUP);
    }
}

#[cfg(not(unix))]
fn around_handlers(install: impl FnOnce()) {
    install();
}
