//! Settings and readings of this process itself.

use std::time::Duration;

use nix::time::ClockId;

/// The CPU time that all threads of this process have used.
pub fn cpu_time() -> Duration {
    read_clock(ClockId::CLOCK_PROCESS_CPUTIME_ID)
}

/// The CPU time that the calling thread has used.
pub fn thread_cpu_time() -> Duration {
    read_clock(ClockId::CLOCK_THREAD_CPUTIME_ID)
}

/// Goes through libc because under valgrind 3.19, rustix crashes while it looks for the vDSO.
fn read_clock(clock: ClockId) -> Duration {
    clock.now().map(Duration::from).unwrap_or_default()
}

/// Makes every block of 128 KiB or more come fresh from the kernel and go back when freed. glibc
/// otherwise raises that threshold as it goes, and a repeated solve would skip the page faults
/// that a single one pays for.
pub fn fix_allocator_policy() {
    #[cfg(target_env = "gnu")]
    // SAFETY: `mallopt` takes two integers and only changes a setting.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

/// Makes a write past the file size limit fail as one to a full disk does, instead of killing us.
pub fn report_full_files_as_errors() {
    // Unlike "ignore", a handler is not inherited by the programs that we start.
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as *const () as libc::sighandler_t) };
}
