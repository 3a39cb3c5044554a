//! Whether a file on disk holds what git recorded.
//!
//! Doubt counts as a difference: a file that cannot be read, or that only a filter program could
//! turn into the recorded bytes, is reported as changed.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::AtomicBool;

use gix_hash::ObjectId;
use gix_index::Entry;
use gix_index::entry::{Flags, Mode, stat};
use gix_object::Kind;
use gix_object::bstr::ByteSlice;
use gix_utils::progress::Discard;
use rustix::fs::{FileType, Stat};

use crate::attributes::Conversions;
use crate::folder::file_type;
use crate::index::Index;
use crate::objects::Version;
use crate::{Error, Repo};

/// Converting needs the whole file in memory, so a larger one is compared only as it is.
const MAX_CONVERTED_BYTES: u64 = 64 << 20;

pub(crate) struct Comparer<'a> {
    repo: &'a Repo,
    stat_options: stat::Options,
    trusts_executable_bit: bool,
    has_symlinks: bool,
}

impl<'a> Comparer<'a> {
    pub fn new(repo: &'a Repo) -> Result<Self, Error> {
        let config = repo.settings()?;
        let stat_options = stat::Options {
            trust_ctime: config.flag("core.trustCTime", true),
            check_stat: config.string("core.checkStat").is_none_or(|value| value != "minimal"),
            use_nsec: true,
            use_stdev: false,
        };
        let trusts_executable_bit = config.flag("core.fileMode", true);
        let has_symlinks = config.flag("core.symlinks", true);
        Ok(Self { repo, stat_options, trusts_executable_bit, has_symlinks })
    }

    /// Whether the file with this `stat` is as `entry` says. Reads it only if the stat cannot tell.
    pub fn matches_entry(&self, index: &Index, entry: &Entry, stat: &Stat) -> bool {
        if entry.flags.contains(Flags::INTENT_TO_ADD) || !self.has_mode(stat, entry.mode) {
            return false;
        }
        let found = index_stat(stat);
        // Git records a size of zero for an entry whose stat must not be trusted.
        if entry.stat.size != 0 && entry.stat.size != found.size {
            return false;
        }
        let conclusive = entry.stat.matches(&found, self.stat_options)
            && !entry.stat.is_racy(index.state.timestamp(), self.stat_options)
            && (entry.stat.size != 0 || entry.id.is_empty_blob());
        conclusive
            || self.holds(index.path(entry), stat, Version { mode: entry.mode, id: entry.id })
    }

    /// Whether git would store the file at `path` as `version`.
    pub fn holds(&self, path: &[u8], stat: &Stat, version: Version) -> bool {
        let id = version.id;
        self.has_mode(stat, version.mode)
            && match file_type(stat) {
                FileType::Symlink => fs::read_link(self.repo.absolute(path))
                    .is_ok_and(|target| is_blob(target.as_os_str().as_bytes(), id)),
                FileType::RegularFile => self.file_holds(path, id).unwrap_or(false),
                _ => false,
            }
    }

    fn has_mode(&self, stat: &Stat, mode: Mode) -> bool {
        let (kind, is_executable) = (file_type(stat), stat.st_mode & 0o100 != 0);
        let change = mode.change_to_match_fs_with_values(
            kind.is_file(),
            kind.is_dir(),
            kind.is_symlink(),
            is_executable,
            self.has_symlinks,
            self.trusts_executable_bit,
        );
        change.is_none()
    }

    fn file_holds(&self, path: &[u8], id: ObjectId) -> Option<bool> {
        let absolute = self.repo.absolute(path);
        let mut file = File::open(&absolute).ok()?;
        let size = file.metadata().ok()?.len();
        let never = AtomicBool::new(false);
        let unconverted = gix_object::compute_stream_hash(
            id.kind(),
            Kind::Blob,
            &mut file,
            size,
            &mut Discard,
            &never,
        );
        if unconverted.ok()? == id {
            return Some(true);
        }
        let conversions = Conversions::of(self.repo, path)?;
        if conversions.large_file_storage {
            // What is stored is a pointer that gives the SHA-256 of the content.
            let sha256 = gix_hash::Kind::Sha256;
            let digest =
                gix_hash::bytes_of_file(&absolute, size, sha256, &mut Discard, &never).ok()?;
            let pointer = self.repo.objects().ok()?.blob(id)?;
            return Some(pointer.contains_str(format!("\noid sha256:{digest}\n")));
        }
        let content = (size <= MAX_CONVERTED_BYTES).then(|| fs::read(&absolute).ok())??;
        Some(is_blob(&self.convert(content, &conversions, id)?, id))
    }

    fn convert(
        &self,
        mut content: Vec<u8>,
        conversions: &Conversions,
        recorded: ObjectId,
    ) -> Option<Vec<u8>> {
        // A file that was stored with CRLF is exempt from automatic conversion.
        let mut read_recorded = |buffer: &mut Vec<u8>| {
            let blob = self.repo.objects().ok().and_then(|objects| objects.blob(recorded));
            Ok(blob.map(|blob| *buffer = blob))
        };
        let (endings, mut converted) = (conversions.line_endings, Vec::new());
        let options = Default::default();
        if gix_filter::eol::convert_to_git(
            &content,
            endings,
            &mut converted,
            &mut read_recorded,
            options,
        )
        .ok()?
        {
            content = std::mem::take(&mut converted);
        }
        if conversions.ident && gix_filter::ident::undo(&content, &mut converted).ok()? {
            content = converted;
        }
        Some(content)
    }
}

fn is_blob(content: &[u8], id: ObjectId) -> bool {
    gix_object::compute_hash(id.kind(), Kind::Blob, content).is_ok_and(|found| found == id)
}

/// The index keeps the low 32 bits of each field.
fn index_stat(stat: &Stat) -> gix_index::entry::Stat {
    gix_index::entry::Stat {
        mtime: stat::Time { secs: stat.st_mtime as u32, nsecs: stat.st_mtime_nsec as u32 },
        ctime: stat::Time { secs: stat.st_ctime as u32, nsecs: stat.st_ctime_nsec as u32 },
        dev: stat.st_dev as u32,
        ino: stat.st_ino as u32,
        uid: stat.st_uid,
        gid: stat.st_gid,
        size: stat.st_size as u32,
    }
}
