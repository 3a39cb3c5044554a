//! A worktree's log, and the cache that spares a hook from reading it.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use jackstay_worktree::{Stamp, Tree, seal, unseal, write_private};
use serde::{Deserialize, Serialize};

use super::Checkpoint;

pub(super) const LOG: &str = "log.jsonl";
const CACHE: &str = "tree.cache";

/// The cache is written again once this much of the log has to be replayed on top of it.
const LONGEST_TAIL: u64 = 16 << 10;

#[derive(Default)]
pub(super) struct Lines {
    pub checkpoints: Vec<Checkpoint>,
    /// Where the last whole line ends.
    end: u64,
}

/// The tree as the log leaves it. A path that the cache does not cover has a blank stamp.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Latest {
    /// How much of the log the cache file covers.
    cached: u64,
    #[serde(skip)]
    pub end: u64,
    pub git_index: Option<Stamp>,
    pub git_excludes: Option<Stamp>,
    pub tree: Tree,
}

pub(super) fn read(folder: &Path, start: u64) -> io::Result<Lines> {
    let path = folder.join(LOG);
    let mut file = match File::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Lines::default()),
        opened => opened?,
    };
    if start > file.metadata()?.len() {
        return Ok(Lines::default());
    }
    let mut text = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut text)?;
    let whole = text.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
    // Each line builds on all before it, so a damaged one cannot be skipped.
    let checkpoints = serde_json::Deserializer::from_slice(&text[..whole]).into_iter();
    let checkpoints = checkpoints.collect::<Result<_, _>>().map_err(|error| {
        let cause =
            format!("`{}` is damaged ({error}); remove its folder to start afresh", path.display());
        io::Error::new(ErrorKind::InvalidData, cause)
    })?;
    Ok(Lines { checkpoints, end: start + whole as u64 })
}

/// Puts a shorter log in place of the present one.
pub(super) fn replace(folder: &Path, checkpoints: &[Checkpoint]) -> io::Result<()> {
    let lines = checkpoints.iter().map(|it| serde_json::to_string(it).map(|line| line + "\n"));
    let text = lines.collect::<Result<String, _>>()?;
    match fs::remove_file(folder.join(CACHE)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => write_private(&folder.join(LOG), &text),
    }
}

/// The cache as it was read without the lock, which counts only if the file is still the same.
pub(super) struct ReadAhead(Option<Stamp>, Latest);

impl ReadAhead {
    pub fn of(folder: &Path) -> Self {
        let stamp = Stamp::at(&folder.join(CACHE));
        let cache = fs::read(folder.join(CACHE)).unwrap_or_default();
        Self(stamp, unseal(&cache).and_then(|it| postcard::from_bytes(it).ok()).unwrap_or_default())
    }
}

impl Latest {
    pub fn load(folder: &Path, ahead: Option<ReadAhead>) -> io::Result<Self> {
        let ahead = ahead.filter(|ReadAhead(stamp, _)| *stamp == Stamp::at(&folder.join(CACHE)));
        let ReadAhead(_, mut latest) = ahead.unwrap_or_else(|| ReadAhead::of(folder));
        let mut tail = read(folder, latest.cached)?;
        if tail.end < latest.cached {
            (latest, tail) = (Self::default(), read(folder, 0)?);
        }
        let updates = tail.checkpoints.into_iter().flat_map(|checkpoint| checkpoint.updates);
        let last: HashMap<_, _> = updates.map(|update| (update.path, update.entry)).collect();
        let blank = last.into_iter().map(|(path, it)| (path, it.map(|it| (it, Stamp::default()))));
        latest.tree.update(blank);
        Ok(Self { end: tail.end, ..latest })
    }

    pub fn is_empty(&self) -> bool {
        self.end == 0
    }

    /// `self.tree` must hold the checkpoint's updates already.
    pub fn append(
        &mut self,
        folder: &Path,
        checkpoint: &Checkpoint,
        saves_cache: bool,
    ) -> io::Result<()> {
        let open =
            |name| OpenOptions::new().append(true).create(true).mode(0o600).open(folder.join(name));
        let mut line = serde_json::to_vec(checkpoint)?;
        line.push(b'\n');
        let mut log = open(LOG)?;
        if log.metadata()?.len() != self.end {
            log.set_len(self.end)?;
        }
        log.write_all(&line)?;
        self.end += line.len() as u64;

        if saves_cache || self.end - self.cached > LONGEST_TAIL {
            self.cached = self.end;
            // A cache that is missing or damaged is made from the log. It is removed first
            // because some file systems flush a file that replaces another.
            let _ = fs::remove_file(folder.join(CACHE));
            let cache = seal(postcard::to_stdvec(self).unwrap_or_default());
            let _ = open(CACHE).and_then(|mut file| file.write_all(&cache));
        }
        Ok(())
    }
}
