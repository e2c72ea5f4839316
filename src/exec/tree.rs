//! This process's descendants: finding and ending them.
//!
//! A subreaper inherits every orphan below it, so a process cannot get away by leaving its group or
//! by forking twice. Only direct children are ever signalled: until they are reaped, their ids
//! cannot be reused by another process.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

pub fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(getpid()))?)
}

/// A process as `/proc` numbers it. If `/proc` belongs to an outer PID namespace, that is not the
/// id that system calls take and return, so the two have different types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ProcEntry(u64);

impl ProcEntry {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    fn this_process() -> Option<Self> {
        Self::parse(fs::read_link("/proc/self").ok()?.to_str()?)
    }

    /// None if `/proc` belongs to an outer PID namespace.
    pub fn of_child(pid: i32) -> Option<Self> {
        static SAME_IDS: LazyLock<bool> =
            LazyLock::new(|| ProcEntry::this_process().is_some_and(|this| this.ids().len() == 1));
        SAME_IDS.then_some(Self(pid as u64))
    }

    /// Reads one of its files. Some hold the process's name, which need not be UTF-8.
    pub fn read(self, file: &str) -> Option<String> {
        let bytes = fs::read(format!("/proc/{}/{file}", self.0)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// A field of its `stat` that follows the name, numbered as in proc(5).
    pub fn stat_field(self, number: usize) -> Option<u64> {
        self.read("stat")?.rsplit(')').next()?.split_whitespace().nth(number - 3)?.parse().ok()
    }

    /// Its id in each PID namespace, from that of `/proc` inwards.
    fn ids(self) -> Vec<Pid> {
        let status = self.read("status").unwrap_or_default();
        let field = |key| status.lines().find_map(|line| line.strip_prefix(key));
        let ids = field("NSpid:").or_else(|| field("Pid:")).unwrap_or_default();
        ids.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
    }

    /// `/proc` has a folder for each thread too, though it lists only the first.
    pub fn threads(self) -> impl Iterator<Item = Self> {
        entries(&format!("/proc/{}/task", self.0))
    }

    fn children(self) -> Vec<Self> {
        if !Path::new("/proc/thread-self/children").exists() {
            return self.children_by_scan();
        }
        let lists = self.threads().filter_map(|Self(id)| self.read(&format!("task/{id}/children")));
        Vec::from_iter(lists).join(" ").split_whitespace().filter_map(Self::parse).collect()
    }

    /// For kernels that do not list children.
    fn children_by_scan(self) -> Vec<Self> {
        const PARENT: usize = 4;
        entries("/proc").filter(|process| process.stat_field(PARENT) == Some(self.0)).collect()
    }
}

fn entries(folder: &str) -> impl Iterator<Item = ProcEntry> + use<> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter_map(|entry| ProcEntry::parse(entry.file_name().to_str()?))
}

/// This process's children, by their ids in its own PID namespace.
fn own_children() -> Vec<Pid> {
    let Some(this) = ProcEntry::this_process() else { return Vec::new() };
    let own_ids = this.ids();
    if own_ids.last() != Some(&getpid()) {
        return Vec::new();
    }
    let translate = |child: ProcEntry| child.ids().get(own_ids.len() - 1).copied();
    this.children().into_iter().filter_map(translate).collect()
}

pub struct Descendant {
    pub process: ProcEntry,
    pub parent: ProcEntry,
}

/// Every process below this one, parents before their children.
pub fn descendants() -> Vec<Descendant> {
    let mut all = Vec::new();
    let mut parents = Vec::from_iter(ProcEntry::this_process());
    while let Some(parent) = parents.pop() {
        for process in parent.children() {
            all.push(Descendant { process, parent });
            parents.push(process);
        }
    }
    all
}

/// How many threads are ready to run: the most in one descendant or, if greater, the sum over the
/// childless ones. Parents are not summed, because a shell is ready for a moment after a fork.
pub fn busy_threads() -> usize {
    let is_ready =
        |thread: &ProcEntry| thread.read("status").is_some_and(|text| text.contains("\nState:\tR"));
    let ready = |one: &Descendant| one.process.threads().filter(is_ready).count();
    let all = descendants();
    let is_leaf = |one: &&Descendant| all.iter().all(|other| other.parent != one.process);
    all.iter().map(ready).fold(all.iter().filter(is_leaf).map(ready).sum(), usize::max)
}

/// A child that has ended.
pub struct Reaped {
    pub status: i32,
    pub cpu: Duration,
    pub peak_rss: u64,
}

pub enum Wait {
    Reaped(Reaped),
    /// A child was stopped or continued by a signal.
    Stopped,
    StillRunning,
    NoChildren,
}

/// A child that has ended, stopped or continued. It stays in `/proc` until [`reap_one`] takes it.
pub fn changed_child() -> Option<i32> {
    let changes = libc::WEXITED | libc::WSTOPPED | libc::WCONTINUED;
    // SAFETY: `siginfo_t` is plain integers, and `waitid` either fills in its id or leaves it zero.
    let pid = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let options = changes | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
        libc::waitid(libc::P_ALL, 0, &mut info, options);
        info.si_pid()
    };
    (pid != 0).then_some(pid)
}

/// Reaps the child `pid`, or any child if that is -1, with its own resource usage.
pub fn reap_one(pid: i32) -> Wait {
    let mut status = 0;
    let options = libc::WNOHANG | libc::WUNTRACED | libc::WCONTINUED | libc::__WALL;
    // SAFETY: `rusage` is plain integers, and both pointers are to live locals.
    let (pid, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(pid, &mut status, options, &mut usage), usage)
    };
    let span = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    match pid {
        0 => Wait::StillRunning,
        ..0 => Wait::NoChildren,
        _ if libc::WIFSTOPPED(status) || libc::WIFCONTINUED(status) => Wait::Stopped,
        _ => {
            let cpu = span(usage.ru_utime) + span(usage.ru_stime);
            Wait::Reaped(Reaped { status, cpu, peak_rss: usage.ru_maxrss as u64 * 1024 })
        }
    }
}

/// Kills and reaps every descendant, a generation at a time, handing each to `account`.
pub fn kill_all(mut account: impl FnMut(Reaped)) {
    loop {
        match reap_one(-1) {
            Wait::NoChildren => return,
            Wait::Reaped(child) => account(child),
            Wait::Stopped => {}
            Wait::StillRunning => {
                let children = own_children();
                let killed =
                    children.iter().filter(|&&pid| kill_process(pid, Signal::KILL).is_ok());
                // Give up on children that we may not signal, such as set-uid programs.
                if killed.count() == 0 && !children.is_empty() {
                    return;
                }
                std::thread::sleep(Duration::from_micros(200));
            }
        }
    }
}

/// Kills and reaps every descendant that is not, or is not below, one of `spared`.
pub fn kill_children_except(spared: &[Pid]) {
    loop {
        let mut children = own_children();
        children.retain(|&pid| !spared.contains(&pid) && kill_process(pid, Signal::KILL).is_ok());
        if children.is_empty() {
            return;
        }
        for pid in children {
            let _ = waitpid(Some(pid), WaitOptions::empty());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_listing_find_a_child() {
        let mut child = std::process::Command::new("sleep").arg("60").spawn().unwrap();
        let scanned = ProcEntry::this_process().unwrap().children_by_scan();
        let found = [own_children(), scanned.into_iter().flat_map(ProcEntry::ids).collect()];
        let pid = Pid::from_child(&child);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(found.iter().all(|list| list.contains(&pid)), "{found:?}");
    }
}
