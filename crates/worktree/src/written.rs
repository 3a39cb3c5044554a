//! Finds and reads the files that users write, however they were saved.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use jackstay_model::saved::{Decoded, decode};

/// The text of a file of at most `largest` bytes, even if some of it is not UTF-8.
///
/// It is `NotFound` only if nothing has that name. A pipe is refused, as it could keep us waiting.
pub fn read_leniently(path: &Path, largest: u64) -> io::Result<Decoded> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() => read_bytes(path, largest).map(decode),
        Ok(_) => Err(io::Error::other("it is not a plain file")),
        Err(error) if error.kind() == ErrorKind::NotFound && path.is_symlink() => {
            Err(io::Error::other("it is a link that leads nowhere"))
        }
        Err(error) => Err(error),
    }
}

/// The same, but all of it has to be text.
pub fn read_text(path: &Path, largest: u64) -> io::Result<String> {
    whole(read_leniently(path, largest)?)
}

/// As [`read_text`], for a path on the command line, which may well be a pipe.
pub fn read_argument(path: &Path, largest: u64) -> io::Result<String> {
    whole(decode(read_bytes(path, largest)?))
}

fn read_bytes(path: &Path, largest: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size <= largest {
        let mut bytes = Vec::with_capacity(size as usize + 1);
        if file.take(largest + 1).read_to_end(&mut bytes)? as u64 <= largest {
            return Ok(bytes);
        }
    }
    let (count, unit) =
        if largest < 1 << 20 { (largest >> 10, "KiB") } else { (largest >> 20, "MiB") };
    Err(io::Error::other(format!("it is over {count} {unit}")))
}

fn whole(decoded: Decoded) -> io::Result<String> {
    decoded.broken_line.map_or(Ok(decoded.text), |line| {
        Err(io::Error::new(ErrorKind::InvalidData, format!("line {line} is not UTF-8")))
    })
}

/// Whether it has one of `extensions`, in any letter case. A hidden name does not count: editors
/// and macOS leave files such as `.#a.yaml` and `._a.yaml` beside the real one.
pub fn is_file_of_kind(path: &Path, extensions: &[&str]) -> bool {
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    let extension = path.extension().unwrap_or_default();
    !path.file_name().is_some_and(is_hidden)
        && extensions.iter().any(|it| extension.eq_ignore_ascii_case(it))
}

/// Those in `folder` that are [of that kind](is_file_of_kind), sorted.
pub fn files_of_kind(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files = Vec::from_iter(paths.filter(|path| is_file_of_kind(path, extensions)));
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files
}
