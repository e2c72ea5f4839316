//! Starting one program from the launcher, in a known state.
//!
//! This does not use `std::process::Command`. Every page that the child touches before `exec`
//! counts towards the program's peak memory, so it makes only system calls. `Command` would also
//! hand a damaged or foreign binary to `sh`, and so turn the kernel's refusal into a crash.

use std::cell::UnsafeCell;
use std::ffi::{CString, NulError, OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI32, AtomicU64, Ordering};
use std::time::Duration;

use itertools::Itertools;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::accounts::{OWN_SCHEDSTAT, wait_in};
use super::{Request, machine, signals};

/// A program that starts in the launcher's memory is charged the launcher's few MiB as its peak.
/// That cannot break a limit of this size.
const ROOMY_LIMIT: u64 = 64 << 20;

/// The variables that gridbench was given, each as its name and its whole entry.
static INHERITED: LazyLock<Vec<(OsString, CString)>> = LazyLock::new(|| {
    let named =
        |(name, value): (OsString, OsString)| Some((name.clone(), entry(&name, &value).ok()?));
    std::env::vars_os().filter_map(named).collect()
});

fn entry(name: &OsStr, value: &OsStr) -> Result<CString, NulError> {
    CString::new([name.as_bytes(), b"=", value.as_bytes()].concat())
}

/// Memory that the launcher shares with its child until the child's `exec`.
pub struct Spawner {
    /// Set just before `exec`, so that the fork and the setting of limits are off the clock.
    started_ns: AtomicU64,
    /// The child's scheduling statistics at that moment, as the kernel prints them.
    schedstat: UnsafeCell<[u8; 64]>,
    /// Why the program could not be started, or 0.
    errno: AtomicI32,
    child_stack: UnsafeCell<[u128; 1 << 14]>,
}

/// All that the child needs, made before the fork.
struct Plan<'a> {
    spawner: &'a Spawner,
    program: &'a Path,
    /// Ends in a null pointer.
    words: &'a [*const libc::c_char],
    /// Ends in a null pointer.
    env: &'a [*const libc::c_char],
    /// None if the program is not measured.
    schedstat: Option<CString>,
    folder: Option<CString>,
    streams: [libc::c_int; 3],
    stack: libc::rlimit,
    held: libc::sigset_t,
}

impl Spawner {
    pub fn new() -> io::Result<&'static Self> {
        setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
        let (access, size) = (ProtFlags::READ | ProtFlags::WRITE, size_of::<Self>());
        // SAFETY: a new mapping is aligned and zeroed, which is a valid `Self`. It is never unmapped.
        unsafe {
            Ok(&*mmap_anonymous(std::ptr::null_mut(), size, access, MapFlags::SHARED)?.cast())
        }
    }

    fn start_clock(&self) {
        self.started_ns.store(now_ns(), Ordering::SeqCst);
    }

    /// The time since the latest program started.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(now_ns().saturating_sub(self.started_ns.load(Ordering::SeqCst)))
    }

    /// How long the latest program, which has ended, waited for a core before its clock started.
    pub fn wait_before_start(&self) -> Duration {
        // SAFETY: only the child writes it, and this is asked once the child has ended.
        wait_in(&unsafe { self.schedstat.get().replace([0; 64]) })
    }

    /// Starts the program in a session of its own, with `streams` as its stdin, stdout and stderr.
    /// Returns its id. The caller reaps it, and then asks for [`Self::failure`].
    pub fn spawn(&self, request: &Request, streams: [OwnedFd; 3]) -> io::Result<i32> {
        let c_string = |text: &OsStr| CString::new(text.as_bytes());
        let words =
            request.words.iter().map(|word| c_string(word)).collect::<Result<Vec<_>, _>>()?;
        let own_env = request.env.iter().rev().unique_by(|(name, _)| name);
        let own_env: Vec<CString> =
            own_env.map(|(name, value)| entry(name.as_ref(), value.as_ref())).try_collect()?;
        let is_kept = |name: &OsString| request.env.iter().all(|(own, _)| **own != *name);
        let inherited = INHERITED.iter().filter_map(|(name, entry)| is_kept(name).then_some(entry));
        let mut stack = getrlimit(Resource::Stack);
        stack.current = Stack::of(request).granted;
        let raw = |limit: Option<u64>| limit.map_or(libc::RLIM_INFINITY, |bytes| bytes as _);
        let plan = Plan {
            spawner: self,
            program: request.words.first().ok_or(io::ErrorKind::InvalidInput)?.as_ref(),
            words: &pointers(&words),
            env: &pointers(inherited.chain(&own_env)),
            schedstat: request.is_measured.then(|| c_string(OWN_SCHEDSTAT.as_ref())).transpose()?,
            folder: request.folder.as_deref().map(c_string).transpose()?,
            streams: streams.each_ref().map(AsRawFd::as_raw_fd),
            stack: libc::rlimit { rlim_cur: raw(stack.current), rlim_max: raw(stack.maximum) },
            held: *signals::held().as_ref(),
        };
        self.errno.store(0, Ordering::SeqCst);
        self.start_clock();
        extern "C" fn in_child(plan: *mut libc::c_void) -> libc::c_int {
            // SAFETY: this is the plan below, in the child's copy of the memory or in the lent one.
            let plan = unsafe { &*plan.cast::<Plan>() };
            plan.spawner.become_program(plan)
        }
        // A fork without libc's handlers, which are for threads and cost a page fault each. It is
        // quicker still to lend the child this memory, and to sleep until its `exec`.
        let may_lend = !request.is_measured && request.limits.memory >= ROOMY_LIMIT;
        let flags = libc::SIGCHLD | if may_lend { libc::CLONE_VM | libc::CLONE_VFORK } else { 0 };
        // SAFETY: the launcher has a single thread, so the child inherits no held lock. The stack
        // grows down from the aligned end of `child_stack`, which nothing else uses.
        let pid = unsafe {
            let stack_top = self.child_stack.get().add(1).cast();
            libc::clone(in_child, stack_top, flags, (&raw const plan).cast_mut().cast())
        };
        if pid == -1 { Err(io::Error::last_os_error()) } else { Ok(pid) }
    }

    fn become_program(&self, plan: &Plan) -> ! {
        // SAFETY: every pointer is to a live value of `plan`, whose strings end in NUL. The streams
        // are above 2, because the launcher's own three are open.
        unsafe {
            let ready = libc::setsid() != -1
                && libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) != -1
                && libc::setrlimit(libc::RLIMIT_STACK, &plan.stack) != -1
                && libc::dup2(plan.streams[0], 0) != -1
                && libc::dup2(plan.streams[1], 1) != -1
                && libc::dup2(plan.streams[2], 2) != -1
                && plan.folder.as_ref().is_none_or(|folder| libc::chdir(folder.as_ptr()) != -1);
            if ready {
                // Rust ignores SIGPIPE, and a program would inherit that.
                libc::signal(libc::SIGPIPE, libc::SIG_DFL);
                libc::sigprocmask(libc::SIG_UNBLOCK, &plan.held, std::ptr::null_mut());
                if let Some(path) = &plan.schedstat {
                    let file = libc::open(path.as_ptr(), libc::O_RDONLY);
                    libc::read(file, self.schedstat.get().cast(), 64);
                    libc::close(file);
                }
                self.start_clock();
                libc::execve(plan.words[0], plan.words.as_ptr(), plan.env.as_ptr());
            }
            let errno = *libc::__errno_location();
            if errno == libc::ENOEXEC && is_text(plan.program) {
                // This hands a script without a `#!` line to `sh`.
                libc::execvpe(plan.words[0], plan.words.as_ptr(), plan.env.as_ptr());
            }
            self.errno.store(errno, Ordering::SeqCst);
            libc::_exit(127)
        }
    }

    /// Why the latest program, which has ended, never started.
    pub fn failure(&self, request: &Request) -> Option<io::Error> {
        match self.errno.load(Ordering::SeqCst) {
            0 => None,
            libc::ENOENT if Path::new(request.words.first()?).exists() => {
                Some(io::Error::other("its loader, its interpreter or its folder does not exist"))
            }
            errno => Some(io::Error::from_raw_os_error(errno)),
        }
    }
}

/// An array for `exec`, which is valid as long as `strings` are.
fn pointers<'a>(strings: impl IntoIterator<Item = &'a CString>) -> Vec<*const libc::c_char> {
    strings.into_iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

/// The child calls this, so it uses no library but libc.
fn now_ns() -> u64 {
    let mut now = libc::timespec::default();
    // SAFETY: the pointer is to a live local.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

fn is_text(path: &Path) -> bool {
    let mut head = [0; 128];
    let length = File::open(path).and_then(|mut file| file.read(&mut head));
    length.is_ok_and(|length| length > 0 && !head[..length].contains(&0))
}

/// How far a program's stack may grow, in bytes.
#[derive(Clone, Copy)]
pub struct Stack {
    pub wanted: u64,
    /// What the inherited limits allow; None for no limit.
    pub granted: Option<u64>,
}

impl Stack {
    pub fn of(request: &Request) -> Self {
        const USUAL: u64 = 8 << 20;
        let Rlimit { current, maximum } = getrlimit(Resource::Stack);
        let at_most = |bytes: u64| bytes.min(maximum.unwrap_or(u64::MAX));
        let ordinary = current.map(|bytes| at_most(bytes.max(USUAL)));
        if !request.deep_stack {
            return Self { wanted: USUAL, granted: ordinary };
        }
        // Threads take the limit as their stack size too, so it must stay within what can be mapped.
        let wanted = request.limits.memory.clamp(USUAL, 1 << 30);
        let granted = match (machine::inherited_memory_limit(), maximum) {
            (None, _) => Some(at_most(wanted)),
            // A few threads with deep stacks would fill a limited address space. With no limit on
            // the stack, the main thread's still grows and the others get a small one.
            (Some(_), None) => None,
            (Some(_), Some(_)) => ordinary,
        };
        Self { wanted, granted }
    }
}
