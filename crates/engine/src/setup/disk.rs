//! Reads and replaces the user's files without ever leaving one half written.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, fchown, symlink};
use std::path::{Path, PathBuf};

use jackstay_hosts::SettingsError;
use jackstay_worktree::{real_path, write_private};

use super::SetupError;

/// As in the kernel.
const MOST_LINKS: usize = 40;

/// `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>, SetupError> {
    // Reading a pipe could wait for ever.
    let is_special = path.metadata().is_ok_and(|found| !found.is_file());
    let bytes =
        if is_special { Err(io::Error::other("not a regular file")) } else { fs::read(path) };
    let bytes = match bytes {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(source) => return Err(SetupError::Read { path: path.to_owned(), source }),
    };
    String::from_utf8(bytes).map(Some).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        let source = SettingsError { line, cause: "the text is not UTF-8".to_owned() };
        SetupError::Malformed { path: path.to_owned(), source }
    })
}

/// Whether a file that is no UTF-8 text, or is closed to us, could hold an entry of ours.
pub(super) fn may_mention_us(path: &Path) -> bool {
    path.is_file()
        && fs::read(path)
            .ok()
            .is_none_or(|bytes| String::from_utf8_lossy(&bytes).contains("jackstay"))
}

/// Where `path` leads, even through a dangling link or folders that are yet to be made.
pub(super) fn real(path: &Path) -> PathBuf {
    real_path(hops(path).last().as_deref().unwrap_or(path))
}

/// `path`, and then what each link names in turn.
pub(super) fn hops(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |path: &PathBuf| Some(folder_of(path).join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS)
}

/// Keeps the mode and the owner.
pub(super) fn replace(real: &Path, contents: &str) -> io::Result<()> {
    fs::create_dir_all(folder_of(real))?;
    let old = fs::metadata(real).ok();
    // A new file gets what the umask leaves; an old one may hold secrets, so its copy starts private.
    let mode = Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 });
    let mut new = tempfile::Builder::new().permissions(mode).tempfile_in(folder_of(real))?;
    new.write_all(contents.as_bytes())?;
    if let Some(old) = old {
        // Only root may give a file away, and only root needs to.
        let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(real)?;
    Ok(())
}

/// Under `backups/`, the file's own absolute path plus the time.
pub(super) fn backup_path(state_root: &Path, path: &Path) -> PathBuf {
    let backup = state_root.join("backups").join(path.strip_prefix("/").unwrap_or(path));
    backup.with_added_extension(jackstay_journal::now().to_string())
}

/// For our own state, which must be on the disk before a file of the user's changes.
pub(super) fn replace_private(path: &Path, contents: &str) -> io::Result<()> {
    write_private(path, contents)?;
    fs::File::open(path)?.sync_all()
}

/// Removes the folders around a removed file while they are empty and below one of `roots`.
pub(super) fn remove_empty_parents(file: &Path, roots: &[&Path]) {
    let is_below = |folder: &Path| {
        !roots.contains(&folder) && roots.iter().any(|root| folder.starts_with(root))
    };
    let _ =
        file.ancestors().skip(1).take_while(|folder| is_below(folder)).try_for_each(fs::remove_dir);
}

/// Swaps the link in one step, so that a running agent never finds it missing.
pub(super) fn link(link: &Path, target: &Path) -> io::Result<()> {
    make_private(folder_of(link))?;
    tempfile::Builder::new().make_in(folder_of(link), |new| symlink(target, new))?.persist(link)?;
    Ok(())
}

/// The same for a copy of a program.
pub(super) fn copy(copy: &Path, program: &Path) -> io::Result<()> {
    make_private(folder_of(copy))?;
    let mut new = tempfile::NamedTempFile::new_in(folder_of(copy))?;
    io::copy(&mut fs::File::open(program)?, new.as_file_mut())?;
    new.as_file().set_permissions(Permissions::from_mode(0o700))?;
    new.as_file().sync_all()?;
    // A file that is open for writing cannot be run, so it is closed before it is put in place.
    Ok(new.into_temp_path().persist(copy)?)
}

fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
