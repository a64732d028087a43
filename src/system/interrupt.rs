//! Holds back Ctrl-C and `kill` while a temporary file exists, and then lets them end the process.

use std::io;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicUsize};

// Each side writes one of these before it reads the other, so one of them always sees both.
static HOLDERS: AtomicUsize = AtomicUsize::new(0);
/// The signal that has arrived, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// While one of these exists, a signal waits. Dropping the last one delivers it.
pub struct Postponed(());

impl Postponed {
    /// Fails once a signal is waiting, so that it waits only for the files already begun.
    pub fn new() -> io::Result<Self> {
        static HANDLERS: Once = Once::new();
        HANDLERS.call_once(install_handlers);
        HOLDERS.fetch_add(1, SeqCst);
        let held = Self(());
        if PENDING.load(SeqCst) == 0 { Ok(held) } else { Err(io::ErrorKind::Interrupted.into()) }
    }
}

impl Drop for Postponed {
    fn drop(&mut self) {
        if HOLDERS.fetch_sub(1, SeqCst) == 1
            && let signal @ 1.. = PENDING.load(SeqCst)
        {
            end_by(signal);
        }
    }
}

extern "C" fn on_signal(signal: i32) {
    PENDING.store(signal, SeqCst);
    if HOLDERS.load(SeqCst) == 0 {
        end_by(signal);
    }
}

/// A signal that is ignored, as under `nohup`, or that `watch` handles, is left as it is.
#[cfg(unix)]
fn install_handlers() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: zeros are a valid `sigaction`, and the handler is async-signal-safe.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            if action.sa_sigaction == libc::SIG_DFL {
                action.sa_sigaction = on_signal as *const () as libc::sighandler_t;
                action.sa_flags = libc::SA_RESTART | libc::SA_NODEFER;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
}

#[cfg(unix)]
fn end_by(signal: i32) -> ! {
    // SAFETY: these take no pointers, and all three are async-signal-safe.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        // A container's first process outlives its own signals.
        libc::_exit(128 + signal)
    }
}

/// This fails, as it should, where `watch` has set its handler.
#[cfg(not(unix))]
fn install_handlers() {
    let _ = ctrlc::set_handler(|| on_signal(1));
}

#[cfg(not(unix))]
fn end_by(_: i32) -> ! {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed())
}
