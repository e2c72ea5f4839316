//! Writing files: atomically, and never over a file that gridbench did not write.
//!
//! A file is gridbench's own if it begins with the [`SIGNATURE`], or if the hidden list in its
//! folder has its name and its hash. Inputs and answers cannot carry a signature, so they are listed.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use crate::progress;

/// Stands within the first [`HEAD`] bytes of every page and picture.
pub const SIGNATURE: &str = "made-by-gridbench";
const HEAD: usize = 100;
const LIST: &str = ".gridbench-files";

/// In lower-case hexadecimal, as hashes are stored.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// One hash of the contents of `paths`.
pub fn hash_files(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    for path in paths {
        let context = || format!("cannot read {}", path.as_ref().display());
        let mut file = File::open(&path).with_context(context)?;
        while let count @ 1.. = file.read(&mut buffer).with_context(context)? {
            hash.update(&buffer[..count]);
        }
    }
    Ok(hex::encode(hash.finalize()))
}

/// Replaces `path` with what `fill` writes, or leaves it as it was. This is for places that are
/// gridbench's alone, such as the folder of a run. Elsewhere use [`write_own`].
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        let draft = tempfile::Builder::new()
            .prefix(".draft-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder_of(path))?;
        let mut writer = BufWriter::new(draft.as_file());
        fill(&mut writer)?;
        writer.into_inner().map_err(io::Error::from)?.sync_data()?;
        Ok(draft.into_temp_path().persist(path).map_err(io::Error::from)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces `path` with `bytes`, or leaves it as it was.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace_with(path, |file| Ok(file.write_all(bytes.as_ref())?))
}

/// Removes a file, if it exists.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", path.display())),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// An error if one of `names` exists in `folder`, which gridbench is about to take over.
pub fn ensure_unused(folder: &Path, names: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
    names.into_iter().try_for_each(|name| ensure_absent(&folder.join(name)))
}

fn ensure_absent(path: &Path) -> Result<()> {
    ensure!(
        path.symlink_metadata().is_err(),
        "{} is in the way, and gridbench replaces only what it wrote itself; move it, or choose \
         another place",
        path.display()
    );
    Ok(())
}

/// An error if there is something at `path` that gridbench did not write.
pub fn ensure_own(path: &Path) -> Result<()> {
    if OwnFiles::read(folder_of(path)).contains(path) { Ok(()) } else { ensure_absent(path) }
}

/// See [`OwnFiles::write`].
pub fn write_own(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    OwnFiles::read(folder_of(path)).write(path, bytes.as_ref())
}

/// Removes the file if gridbench wrote it.
pub fn remove_own(path: &Path) -> Result<()> {
    if OwnFiles::read(folder_of(path)).contains(path) { remove(path) } else { Ok(()) }
}

fn is_signed(bytes: &[u8]) -> bool {
    memchr::memmem::find(&bytes[..bytes.len().min(HEAD)], SIGNATURE.as_bytes()).is_some()
}

/// What gridbench has written in or below a folder, as of the moment when its list was read.
pub struct OwnFiles {
    folder: PathBuf,
    /// The path of each file, with its hash.
    listed: BTreeSet<(PathBuf, String)>,
}

impl OwnFiles {
    /// A list that is missing or damaged only makes gridbench refuse more.
    pub fn read(folder: &Path) -> Self {
        let list = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
        let entries = list.lines().filter_map(|line| line.split_once("  "));
        let listed = entries.map(|(hash, name)| (folder.join(name), hash.into())).collect();
        Self { folder: folder.into(), listed }
    }

    fn contains(&self, path: &Path) -> bool {
        let is_own = |bytes: Vec<u8>| {
            is_signed(&bytes) || self.listed.contains(&(path.into(), sha256(&bytes)))
        };
        path.is_file() && !path.is_symlink() && fs::read(path).is_ok_and(is_own)
    }

    fn line(&self, path: &Path, hash: &str) -> String {
        format!("{hash}  {}\n", path.strip_prefix(&self.folder).unwrap_or(path).display())
    }

    /// Records that gridbench wrote, or is about to write, the file with this hash.
    pub fn record(&self, path: &Path, hash: &str) -> Result<()> {
        let list = self.folder.join(LIST);
        let file = File::options().append(true).create(true).open(&list);
        file.and_then(|mut file| file.write_all(self.line(path, hash).as_bytes()))
            .with_context(|| format!("cannot write {}", list.display()))
    }

    /// Writes a file and creates its folder, unless a file that gridbench did not write is there. A
    /// file that already holds these bytes is left alone, and is not recorded as gridbench's.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        if path.is_file() && fs::read(path).is_ok_and(|present| present == bytes) {
            return Ok(());
        }
        if !self.contains(path) {
            ensure_absent(path)?;
        }
        create_folder(folder_of(path))?;
        if !is_signed(bytes) {
            self.record(path, &sha256(bytes))?;
        }
        replace(path, bytes)
    }

    /// Removes the listed files that are not `wanted`, and leaves only the others in the list.
    pub fn retain(&self, wanted: impl Fn(&Path) -> bool) -> Result<()> {
        let mut list = String::new();
        for (path, hash) in &self.listed {
            let is_inside = path.strip_prefix(&self.folder).is_ok_and(|name| {
                name.components().all(|part| matches!(part, std::path::Component::Normal(_)))
            });
            if !is_inside || !path.is_file() || hash_files([path])? != *hash {
                continue;
            }
            if wanted(path) { list += &self.line(path, hash) } else { remove(path)? }
        }
        replace(&self.folder.join(LIST), list)
    }
}

/// Creates `folder` and its parents.
pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Creates `folder` and locks the file `name` in it for as long as the result lives. `rival` says
/// who may be holding the lock, as in `another run`.
pub fn lock_folder(folder: &Path, name: &str, rival: &str) -> Result<File> {
    create_folder(folder)?;
    let shown = folder.display();
    let file = File::options().append(true).create(true).open(folder.join(name));
    let file = file.with_context(|| format!("cannot write in {shown}"))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => bail!("{rival} is using {shown}"),
        // Some cluster file systems have no locks.
        Err(TryLockError::Error(error)) => progress::warn(format!(
            "{shown} cannot be locked ({error}), so make sure that {rival} does not use it"
        )),
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unedited_file_of_our_own_is_replaced_or_removed() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("new/answer.out");
        write_own(path, "first").unwrap();
        write_own(path, "second").unwrap();
        remove_own(path).unwrap();
        assert!(!path.exists());

        fs::write(path, "edited").unwrap();
        assert!(write_own(path, "third").is_err() && ensure_own(path).is_err());
        write_own(path, "edited").unwrap();
        remove_own(path).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "edited");
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        replace(&path, "whole").unwrap();
        let fail = |file: &mut dyn Write| {
            file.write_all(b"half")?;
            bail!("the disk is full")
        };
        assert!(replace_with(&path, fail).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "whole");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
