//! The peak memory of a program with all its processes, each page counted once.
//!
//! The resident size of a process is free to read, but counts a page in every process that shares
//! it. The proportional size divides each page among them, but the kernel walks the page tables for
//! it, on the core of the timed program. So the cheap figures give bounds, and the walk is made
//! only when those are far apart and the memory may have grown.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::tree::{self, Descendant, ProcEntry};

/// Bounds that differ by less than this, or by less than a twentieth, need no walk.
const CLOSE_ENOUGH: u64 = 2 << 20;
/// After a walk, slow growth is left unmeasured for this many times as long as the walk took.
const REST_FACTOR: u32 = 100;

/// The cheap figures of one process, in bytes.
#[derive(Clone, Copy, PartialEq)]
struct Resident {
    /// Anonymous pages, private or shared.
    data: u64,
    /// Pages of files, mostly the program and its libraries.
    files: u64,
}

impl Resident {
    fn read(process: ProcEntry) -> Option<Self> {
        let status = process.read("status")?;
        let data = kibibytes(&status, "RssAnon:")? + kibibytes(&status, "RssShmem:")?;
        Some(Self { data, files: kibibytes(&status, "RssFile:")? })
    }

    fn total(self) -> u64 {
        self.data + self.files
    }
}

/// The value of a line such as `Pss:  12 kB`, in bytes.
fn kibibytes(text: &str, key: &str) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(key))?;
    Some(value.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

/// This process's peak, less the pages of files. How many pages of its code are resident depends on
/// how the binary was linked and how the kernel has cached it, and varies by megabytes.
pub fn own_peak_without_code() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    kibibytes(&status, "VmHWM:")?.checked_sub(kibibytes(&status, "RssFile:")?)
}

/// One page for each page fault so far. After a fork, writing to a shared page makes a copy that
/// leaves the resident size unchanged, so only the faults show that growth.
fn faulted_bytes(process: ProcEntry) -> u64 {
    const MINOR_FAULTS: usize = 10;
    process.stat_field(MINOR_FAULTS).unwrap_or(0) * rustix::param::page_size() as u64
}

/// What the latest walk found.
#[derive(Default)]
struct Walk {
    bytes: u64,
    /// The resident and the faulted bytes that each process had then.
    processes: HashMap<ProcEntry, (u64, u64)>,
}

pub struct MemoryMeter {
    limit: u64,
    peak: u64,
    walk: Walk,
    resting_until: Instant,
}

impl MemoryMeter {
    pub fn new(limit: u64) -> Self {
        Self { limit, peak: 0, walk: Walk::default(), resting_until: Instant::now() }
    }

    pub fn peak(&self) -> u64 {
        self.peak
    }

    pub fn record(&mut self, bytes: u64) {
        self.peak = self.peak.max(bytes);
    }

    /// Measures the launcher's descendants as they are now.
    pub fn sample(&mut self) {
        let processes = address_spaces();
        let sizes = || processes.values();
        let lower = sizes().map(|size| size.total()).max().unwrap_or(0);
        let upper = sizes().map(|size| size.total()).sum::<u64>();
        self.record(lower);
        if upper <= self.limit && upper - lower < CLOSE_ENOUGH.max(lower / 20) {
            return;
        }
        let now: HashMap<_, _> = (processes.iter())
            .map(|(&process, size)| (process, (size.total(), faulted_bytes(process))))
            .collect();
        let most = upper.min(self.walk.bytes + self.most_growth(&now));
        let urgent = most > self.limit || most > self.peak + CLOSE_ENOUGH.max(self.peak / 4);
        if most > self.peak && (urgent || Instant::now() >= self.resting_until) {
            let start = super::cpu_time();
            self.walk = Walk { bytes: shared_once(&processes), processes: now };
            self.record(self.walk.bytes);
            let cost: Duration = super::cpu_time() - start;
            self.resting_until = Instant::now() + cost * REST_FACTOR;
        }
    }

    /// By how much the memory can have grown since the latest walk.
    fn most_growth(&self, now: &HashMap<ProcEntry, (u64, u64)>) -> u64 {
        let growth = |(process, &(resident, faulted)): (_, &(u64, u64))| {
            let before = self.walk.processes.get(process).unwrap_or(&(0, 0));
            resident.saturating_sub(before.0).max(faulted.saturating_sub(before.1))
        };
        now.iter().map(growth).sum()
    }
}

/// The descendants that have memory of their own.
fn address_spaces() -> HashMap<ProcEntry, Resident> {
    let mut sizes = HashMap::new();
    for Descendant { process, parent } in tree::descendants() {
        // Once the first thread has exited, only the others show the memory of their process.
        let read = |thread| Some((thread, Resident::read(thread)?));
        let found = read(process).or_else(|| process.threads().find_map(read));
        // Until its `exec`, the child of a `vfork` is in its parent's address space and shows the
        // same figures. The child of a `fork` does not: it starts without the pages of files.
        if let Some((thread, size)) = found
            && sizes.get(&parent) != Some(&size)
        {
            sizes.insert(thread, size);
        }
    }
    sizes
}

/// Walks the page tables of `processes` and adds up their shares.
fn shared_once(processes: &HashMap<ProcEntry, Resident>) -> u64 {
    let shares: Vec<_> = processes.keys().map(|process| process.read("smaps_rollup")).collect();
    let (mut data, mut files) = (0, 0);
    for ((&process, before), share) in processes.iter().zip(shares) {
        let share = share.unwrap_or_default();
        let of_files = kibibytes(&share, "Pss_File:").unwrap_or(0);
        // A process that hides its pages, as a set-uid program does, is counted whole.
        let of_data =
            kibibytes(&share, "Pss:").map_or(before.data, |all| all.saturating_sub(of_files));
        // Pages that a process freed during the walk may be counted again in those that share them.
        let given_up =
            before.data.saturating_sub(Resident::read(process).map_or(0, |now| now.data));
        data += of_data.saturating_sub(given_up);
        files += of_files;
    }
    // Libraries are shared with the whole machine too. They count in full, as for one process.
    data + processes.values().map(|size| size.files).fold(files, u64::max)
}
