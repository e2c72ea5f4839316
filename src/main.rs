//! The `gridbench` command.

// With the unwinder linked in, each start loads one shared library less.
#[cfg(target_env = "gnu")]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

fn main() -> std::process::ExitCode {
    #[cfg(target_env = "gnu")]
    if std::env::args_os().skip(1).take(2).eq(["solve", "bomberman"]) {
        move_heap_to_huge_pages();
    }
    gridbench::Harness::new().main()
}

/// A Bomberman solve takes a few milliseconds, and up to a third of that would go to faulting in
/// its heap 4 KiB at a time. If the kernel refuses the advice, small pages serve.
#[cfg(target_env = "gnu")]
fn move_heap_to_huge_pages() {
    const HUGE: usize = 2 << 20;
    // SAFETY: no other thread runs yet, and the options change only where memory comes from.
    let set = |option, bytes: usize| unsafe { libc::mallopt(option, bytes as i32) };
    // Grow the heap by one block. Larger ones get mappings of their own afterwards.
    set(libc::M_TRIM_THRESHOLD, 8 * HUGE);
    set(libc::M_MMAP_THRESHOLD, 8 * HUGE);
    let mut block = Vec::<u8>::with_capacity(3 * HUGE);
    set(libc::M_MMAP_THRESHOLD, HUGE);
    let before = block.as_ptr().align_offset(HUGE);
    // SAFETY: the range lies within `block`, and this advice changes no contents.
    unsafe { libc::madvise(block.as_mut_ptr().add(before).cast(), 2 * HUGE, libc::MADV_HUGEPAGE) };
    // Give back all but the part before the huge pages, so that the next allocations start there.
    block.shrink_to(before);
    std::mem::forget(block);
}
