//! Files that live in memory, so that a killed run leaves nothing behind.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};

/// A file without a name. Clones share it.
#[derive(Debug, Clone)]
pub struct Scratch(pub(super) Arc<File>);

impl Scratch {
    pub(super) fn empty() -> io::Result<Self> {
        let file = memfd_create("gridbench", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        Ok(Self(Arc::new(file.into())))
    }

    /// A file of `bytes` that no solver can change for the next one.
    pub fn sealed(bytes: &[u8]) -> io::Result<Self> {
        let scratch = Self::empty()?;
        (&*scratch.0).write_all(bytes)?;
        fcntl_add_seals(&scratch.0, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
        Ok(scratch)
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.0.metadata()?.len() as usize];
        self.0.read_exact_at(&mut bytes, 0)?;
        Ok(bytes)
    }
}
