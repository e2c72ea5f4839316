//! The machine: its cores, its memory and its name.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result};
use rustix::process::{Pid, Resource, getrlimit};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// One CPU of each physical core that this process may use, no more than its CPU quota or its
/// Slurm allocation. The list starts at the current CPU, which the scheduler found free, so that
/// two small runs on one machine tend not to pin the same core.
pub fn usable_cores() -> Vec<usize> {
    let here = sched_getcpu();
    let mut cpus = all_cpus().unwrap_or_else(|_| vec![here]);
    cpus.sort_by_key(|&cpu| cpu < here);
    let mut seen = HashSet::new();
    cpus.retain(|cpu| {
        let siblings = format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
        fs::read_to_string(siblings).map_or(true, |core| seen.insert(core))
    });
    let quota = std::thread::available_parallelism().ok().map(usize::from);
    let slurm = std::env::var("SLURM_CPUS_ON_NODE").ok().and_then(|count| count.parse().ok());
    cpus.truncate(quota.into_iter().chain(slurm).min().unwrap_or(usize::MAX).max(1));
    cpus
}

/// How many CPUs this process may run on, for the price of one system call.
pub fn cpu_count() -> usize {
    sched_getaffinity(None).map_or(1, |allowed| allowed.count() as usize)
}

/// The CPUs of the main thread, which is never pinned.
pub fn all_cpus() -> std::io::Result<Vec<usize>> {
    let allowed = sched_getaffinity(Some(rustix::process::getpid()))?;
    Ok((0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)).collect())
}

/// Pins a process, or without one the calling thread, to `cpus`, unless that is empty.
pub fn pin(process: Option<Pid>, cpus: &[usize]) -> Result<()> {
    if cpus.is_empty() {
        return Ok(());
    }
    let mut set = CpuSet::new();
    cpus.iter().for_each(|&cpu| set.set(cpu));
    sched_setaffinity(process, &set).context("cannot pin a job to its cores")
}

/// The limit on memory that this process inherited, with the option of `ulimit` that sets it.
pub fn inherited_memory_limit() -> Option<(u64, &'static str)> {
    let limits = [(Resource::As, "-v"), (Resource::Data, "-d")].into_iter();
    limits.filter_map(|(resource, option)| Some((getrlimit(resource).current?, option))).min()
}

/// How many processes the kernel has killed for lack of memory, anywhere on the machine.
pub fn out_of_memory_kills() -> Option<u64> {
    let counters = fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

pub fn os_name() -> String {
    let system = rustix::system::uname();
    [system.sysname(), system.release(), system.machine()]
        .map(|part| part.to_string_lossy())
        .join(" ")
}

pub fn cpu_name() -> String {
    let facts = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = facts.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}
