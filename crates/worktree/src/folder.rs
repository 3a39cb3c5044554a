//! An open folder. Naming files relative to it spares the kernel a walk down the whole path.

use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::{Errno, Result};

const READ_FOLDER: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

pub(crate) struct Folder(OwnedFd);

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        rustix::fs::open(path, READ_FOLDER, Mode::empty()).map(Self)
    }

    /// Opens the folder called `name` in this one, unless it is a link.
    pub fn enter(&self, name: &[u8]) -> Result<Self> {
        rustix::fs::openat(&self.0, name, READ_FOLDER | OFlags::NOFOLLOW, Mode::empty()).map(Self)
    }

    pub fn lstat(&self, name: &[u8]) -> Result<Stat> {
        rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)
    }

    /// Calls `visit` with the name and type of each entry. A folder can be listed once.
    pub fn list(&self, mut visit: impl FnMut(&[u8], FileType)) -> Result<()> {
        self.read_entries(|name, kind| match (name, kind) {
            (b"." | b"..", _) => {}
            // Some file systems do not give the type with the name.
            (_, FileType::Unknown) => {
                visit(name, self.lstat(name).map_or(kind, |stat| file_type(&stat)))
            }
            _ => visit(name, kind),
        })
    }

    /// Needs no allocation and no second descriptor, unlike the portable way.
    #[cfg(target_os = "linux")]
    fn read_entries(&self, mut visit: impl FnMut(&[u8], FileType)) -> Result<()> {
        let mut buffer = [std::mem::MaybeUninit::uninit(); 32 * 1024];
        let mut entries = rustix::fs::RawDir::new(&self.0, &mut buffer);
        while let Some(entry) = entries.next().transpose()? {
            visit(entry.file_name().to_bytes(), entry.file_type());
        }
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    fn read_entries(&self, mut visit: impl FnMut(&[u8], FileType)) -> Result<()> {
        for entry in rustix::fs::Dir::read_from(&self.0)? {
            let entry = entry?;
            visit(entry.file_name().to_bytes(), entry.file_type());
        }
        Ok(())
    }
}

pub(crate) fn file_type(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

/// Whether the error means that there is no such file, or no folder where one was expected.
pub(crate) fn is_absence(error: Errno) -> bool {
    matches!(error, Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::NAMETOOLONG)
}
