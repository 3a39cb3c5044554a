//! The charts of commits, and those that are kept by name.

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_syntax::facts::hash_of;
use jackstay_worktree::{BlobId, Repo};

use super::assembly::{Assembly, Reader, Wanted};
use super::readers::Objects;
use super::{Relaxed, Store, StoreError};
use crate::Chart;
use crate::layout::Bytes;

const COMMITS_KEPT: usize = 16;
const SNAPSHOTS_KEPT: usize = 64;

impl Store<'_> {
    fn write_among(&self, name: &Path, chart: &Chart, most: usize) {
        self.write(name, chart.layout());
        let entries =
            fs::read_dir(self.folder.join(name).with_file_name("")).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path())))
            .collect();
        files.sort();
        files.iter().rev().skip(most).for_each(|(_, old)| _ = fs::remove_file(old));
    }

    /// A commit, by any of git's names for it, or a snapshot that was kept, by the start of its id.
    pub fn version(&self, name: &str) -> Result<Chart, StoreError> {
        let repo = self.site.repo();
        let Some((repo, commit)) =
            repo.as_ref().and_then(|repo| Some((repo, repo.commit_id(name)?)))
        else {
            return self.snapshot(name).ok_or_else(|| StoreError::NoSuchVersion(name.to_owned()));
        };
        let file = PathBuf::from(format!("commits/{commit}-{:016x}", self.variant));
        if let Some(chart) = self.read(&file) {
            return Ok(chart);
        }
        let added = repo.changed_blobs(None, &commit)?.into_iter();
        let files: Vec<_> = added.filter_map(|(path, [_, blob])| Some((path, blob?))).collect();
        let (chart, is_stored) = self.assemble(repo, &files)?;
        if is_stored {
            self.write_among(&file, &chart, COMMITS_KEPT);
        }
        Ok(chart)
    }

    /// Of these versions of these files alone, as for a walk through history.
    pub fn blobs(&self, repo: &Repo, files: &[(String, BlobId)]) -> Result<Chart, StoreError> {
        self.assemble(repo, files).map(|(chart, _)| chart)
    }

    fn assemble(
        &self,
        repo: &Repo,
        files: &[(String, BlobId)],
    ) -> Result<(Chart, bool), StoreError> {
        let wanted: Vec<_> = files
            .iter()
            .filter(|(path, _)| self.wants(path.as_bytes()))
            .map(|(path, blob)| Wanted::blob(path, *blob))
            .collect();
        let mut assembly = Assembly::new(self.pack.as_ref(), self.most_bytes);
        let (found, stored) =
            (assembly.obtain(&wanted, &Objects(repo) as &dyn Reader)?, assembly.bytes());
        self.parsed.fetch_add(assembly.parsed, Relaxed);
        let chart = stored.drafts(&wanted, found).and_then(|drafts| assembly.finish(drafts));
        Ok((
            chart.ok_or_else(|| self.damaged())?.reporting_to(&self.is_damaged),
            assembly.is_stored(),
        ))
    }

    /// Lets [`Self::version`] find it by its snapshot id, which this gives, for as long as it is recent.
    pub fn keep(&self, chart: &Chart) -> String {
        let id = chart.snapshot();
        let name = Path::new("snapshots").join(&id);
        let is_kept = |old: Bytes| old.get(..8) == chart.layout().get(..8);
        if chart.is_stored() && !Bytes::map_path(&self.folder.join(&name)).is_some_and(is_kept) {
            self.write_among(&name, chart, SNAPSHOTS_KEPT);
        }
        id
    }

    fn pin_name(&self, name: &str) -> PathBuf {
        format!(
            "pins/{name}-{:016x}",
            hash_of(&self.site.project().to_string_lossy()) ^ self.variant
        )
        .into()
    }

    /// Keeps it for this worktree, until another is kept under that name or the cache is lost.
    pub fn pin(&self, name: &str, chart: &Chart) {
        self.write(&self.pin_name(name), chart.layout());
    }

    pub fn pinned(&self, name: &str) -> Option<Chart> {
        self.read(&self.pin_name(name))
    }

    fn snapshot(&self, start: &str) -> Option<Chart> {
        let names = fs::read_dir(self.folder.join("snapshots"))
            .ok()?
            .flatten()
            .map(|entry| entry.file_name());
        let mut fitting = names.filter(|name| {
            start.len() >= 6 && name.to_string_lossy().starts_with(&start.to_lowercase())
        });
        let only = fitting.next().filter(|_| fitting.next().is_none())?;
        self.read(&Path::new("snapshots").join(only))
    }
}
