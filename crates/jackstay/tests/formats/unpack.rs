//! Puts the recorded files where a home folder of today has them. The fuzzer uses this too.

use std::fs;
use std::path::{Path, PathBuf};

/// The home folder in which they were recorded.
pub const HOME: &str = "/home/user";

/// Its real name is that of the repository's inode.
const PROJECT_STATE: &str = "dot-local/state/jackstay/projects/app";

/// In order.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| if path.is_dir() { files_in(&path) } else { vec![path] };
    let mut files = Vec::from_iter(entries.flat_map(below));
    files.sort();
    files
}

/// Where the recorded file `name` belongs. `state` is the project's folder of state.
pub fn place_of(name: &Path, home: &Path, state: &Path) -> PathBuf {
    match name.strip_prefix(PROJECT_STATE) {
        Ok(inside) => state.join(inside),
        Err(_) => {
            // A backup's name holds the path of its original.
            let name = name.to_str().unwrap().replace("dot-", ".");
            home.join(name.replace(HOME, home.to_str().unwrap()))
        }
    }
}

/// Paths in a text are changed to those of `home`.
pub fn moved(bytes: &[u8], home: &Path) -> Vec<u8> {
    let text = str::from_utf8(bytes).map(|text| text.replace(HOME, home.to_str().unwrap()));
    text.map_or_else(|_| bytes.to_vec(), String::into_bytes)
}

pub fn unpack(recorded: &Path, home: &Path, state: &Path) {
    for file in files_in(recorded) {
        let place = place_of(file.strip_prefix(recorded).unwrap(), home, state);
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        fs::write(place, moved(&fs::read(file).unwrap(), home)).unwrap();
    }
}
