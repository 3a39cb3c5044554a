//! Reads and replaces the user's files without ever leaving one half written.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, fchown, symlink};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use jackstay_hosts::{Installed, Installer, SettingsError};

use super::SetupError;

/// As in the kernel.
const MOST_LINKS: usize = 40;

/// `None` if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<String>, SetupError> {
    let bytes = match fs::read(path) {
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

/// The file as it is, and as it would be with our hook.
pub(super) fn read_and_install(
    host: &dyn Installer,
    path: &Path,
) -> Result<(Option<String>, Installed), SetupError> {
    let before = read(path)?;
    let installed = host
        .install(before.as_deref().unwrap_or_default())
        .map_err(|source| SetupError::Malformed { path: path.to_owned(), source })?;
    Ok((before, installed))
}

/// Keeps the mode and the owner, and writes through a link, even a dangling one.
pub(super) fn replace(path: &Path, contents: &str) -> io::Result<()> {
    let follow = |path: &PathBuf| Some(folder_of(path).join(fs::read_link(path).ok()?));
    let real = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last();
    let real = real.as_deref().unwrap_or(path);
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

/// Saves `contents` under `backups/`, at the file's own absolute path plus the time.
pub(super) fn back_up(state_root: &Path, path: &Path, contents: &str) -> io::Result<PathBuf> {
    let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    let backup = state_root.join("backups").join(path.strip_prefix("/").unwrap_or(path));
    let backup = backup.with_added_extension(time.to_string());
    make_private(folder_of(&backup))?;
    let mut file = tempfile::NamedTempFile::new_in(folder_of(&backup))?;
    file.write_all(contents.as_bytes())?;
    file.persist_noclobber(&backup)?.sync_all()?;
    Ok(backup)
}

/// Swaps the link in one step, so that a running agent never finds it missing.
pub(super) fn link(link: &Path, target: &Path) -> io::Result<()> {
    make_private(folder_of(link))?;
    tempfile::Builder::new().make_in(folder_of(link), |new| symlink(target, new))?.persist(link)?;
    Ok(())
}

fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
