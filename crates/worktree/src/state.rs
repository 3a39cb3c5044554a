//! The private folder in which a project's state is kept.
//!
//! The folder is named after the inode and the birth time of the project's anchor: its git
//! folder, or the project itself if it has none. A move keeps both, a copy has another inode, and
//! a successor that is handed the same inode is born later. So no marker is needed inside `.git`.

use std::fs::{self, DirBuilder, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

/// Holds the anchor's last known path, by which a deleted project's state can be found.
const LOCATION_FILE: &str = "location";

/// Where the folder for `anchor` under `root` is, or would be.
pub(crate) fn project_path(root: &Path, anchor: &Path) -> io::Result<PathBuf> {
    Ok(root.join("projects").join(identity(anchor).map_err(naming(anchor))?))
}

/// The folder for `anchor` under `root`, made if need be.
pub(crate) fn project_dir(root: &Path, anchor: &Path) -> io::Result<PathBuf> {
    let dir = project_path(root, anchor)?;
    let location_file = dir.join(LOCATION_FILE);
    let location = anchor.as_os_str().as_bytes();
    if !fs::read(&location_file).is_ok_and(|known| known == location) {
        make_folders(&dir).map_err(naming(&dir))?;
        // A read-only store must still answer queries, and the next call tries again.
        let _ = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(0o600)
            .open(location_file)
            .and_then(|mut file| file.write_all(location));
    }
    Ok(dir)
}

/// Those that it has to make are private.
pub(crate) fn make_folders(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Makes `dir`, which is in a shared folder, or checks that it is this user's alone.
pub(crate) fn make_private(dir: &Path) -> io::Result<()> {
    let user = rustix::process::geteuid().as_raw();
    match DirBuilder::new().mode(0o700).create(dir) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(naming(dir)(error)),
        _ => {
            let found = fs::symlink_metadata(dir).map_err(naming(dir))?;
            if found.is_dir() && found.uid() == user && found.mode() & 0o777 == 0o700 {
                return Ok(());
            }
            let cause = format!("`{}` is not a private folder of this user", dir.display());
            Err(io::Error::new(io::ErrorKind::PermissionDenied, cause))
        }
    }
}

fn identity(anchor: &Path) -> io::Result<String> {
    let found = fs::metadata(anchor)?;
    // Device numbers can change at a reboot, so they count only where there is no birth time.
    Ok(match nanoseconds(found.created()) {
        Some(born) => format!("{:x}-{born:x}", found.ino()),
        None => format!("{:x}-{:x}-{:x}", found.ino(), found.dev(), initialised(anchor)),
    })
}

/// Stands in for a birth time: `git init` writes `description`, and git never touches it again.
fn initialised(git_dir: &Path) -> u128 {
    let description = fs::metadata(git_dir.join("description"));
    nanoseconds(description.as_ref().map_or(Ok(UNIX_EPOCH), Metadata::modified)).unwrap_or(0)
}

/// Some file systems report a time that they do not keep as zero.
fn nanoseconds(time: io::Result<SystemTime>) -> Option<u128> {
    Some(time.ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos()).filter(|&time| time != 0)
}

fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("`{}`: {error}", path.display()))
}

/// Puts a file that only this user can read in place whole, making the folders above it.
pub fn write_private(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let write = || {
        make_folders(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        io::Write::write_all(&mut file, contents.as_ref())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(naming(path))
}
