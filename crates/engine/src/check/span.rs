//! The two versions that a check compares, and their files beyond the charts.

use std::path::{Path, PathBuf};

use jackstay_chart::{Chart, Dialect, Store};
use jackstay_review::{Evidence, Surroundings};
use jackstay_worktree::{BlobId, Look, Site, State};

use crate::chart::ChartError;

/// No text that is longer than this is searched for a name.
const LARGEST_TEXT: u64 = 1 << 20;

pub(super) struct Span<'s> {
    pub site: &'s Site,
    pub old: Chart,
    pub new: Chart,
    /// The commit of each side. None for a snapshot, for the worktree, and before the first commit.
    pub base: Option<String>,
    head: Option<String>,
    is_of_worktree: bool,
}

fn is_documentation(path: &Path) -> bool {
    let is_among = |part: Option<&std::ffi::OsStr>, all: &[&str]| {
        part.is_some_and(|part| all.iter().any(|it| part.eq_ignore_ascii_case(it)))
    };
    is_among(path.extension(), &["md", "rst", "adoc"])
        || is_among(path.file_stem(), &["readme", "license", "changelog"])
        || path.starts_with(".jackstay")
}

impl<'s> Span<'s> {
    pub fn of(
        store: &Store,
        site: &'s Site,
        base: Option<&str>,
        head: Option<&str>,
    ) -> Result<Self, ChartError> {
        let (repo, base) = (site.repo(), base.unwrap_or("HEAD"));
        let (base, is_fork, head) = match base.split_once("..") {
            Some((base, rest)) => {
                let named = Some(rest.trim_start_matches('.')).filter(|it| !it.is_empty());
                (base, rest.starts_with('.'), named.or(head))
            }
            None => (base, false, head),
        };
        let new = head.map_or_else(|| store.worktree(), |name| store.version(name))?;
        let commit = |name: &str| repo.as_ref()?.commit_id(name);
        let fork = || repo.as_ref()?.merge_base(base, head.unwrap_or("HEAD"));
        let base = match is_fork.then(fork) {
            Some(None) if commit(base).is_some() => {
                let message = format!("`{base}` has no commit in common with the head");
                return Err(ChartError::Unusable {
                    message,
                    fix: "in a shallow clone, fetch more history",
                });
            }
            fork => fork.flatten().unwrap_or(base.to_owned()),
        };
        let old = match &repo {
            Some(_) if base == "HEAD" && commit(&base).is_none() => Chart::of_sources([]),
            None if base == "HEAD" => return Err(crate::chart::no_repository()),
            _ => store.version(&base)?,
        };
        Ok(Self {
            site,
            old,
            new,
            base: commit(&base),
            head: head.and_then(commit),
            is_of_worktree: head.is_none(),
        })
    }

    /// What any file held before, and what it holds after. None where that cannot be known.
    pub fn blobs(&self, path: &str) -> Option<[Option<BlobId>; 2]> {
        let repo = self.site.repo()?;
        let after = match &self.head {
            Some(head) => repo.blob_at(head, path.as_ref()),
            None if self.is_of_worktree => {
                let before = repo.blob_at(self.base.as_ref()?, path.as_ref());
                let plain = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
                let bytes = std::fs::read(self.site.project().join(path)).ok();
                // A checkout may have other line ends than its commit.
                let is_same =
                    bytes.clone().map(plain) == before.and_then(|it| repo.blob(it)).map(plain);
                if is_same { before } else { bytes.map(|it| BlobId::of(&it, Some(&repo))) }
            }
            None => return None,
        };
        Some([repo.blob_at(self.base.as_ref()?, path.as_ref()), after])
    }

    /// The files that may differ. None if that cannot be told, as against a snapshot.
    fn candidates(&self) -> Option<Vec<PathBuf>> {
        let (repo, root) = (self.site.repo()?, self.site.project());
        let head = self.head.as_deref().or(self.is_of_worktree.then_some("HEAD"))?;
        let mut paths = Vec::from_iter(
            repo.differing_files(self.base.as_ref()?, head)?.into_iter().map(|it| it.0),
        );
        if self.is_of_worktree {
            let changes =
                repo.sweep(&[root.to_owned()], Look { ignored: false, ..Look::ALL }).ok()?;
            paths.extend(
                changes.into_iter().filter(|it| it.state != State::Repository).map(|it| it.path),
            );
        }
        Some(paths.iter().filter_map(|it| Some(it.strip_prefix(root).ok()?.to_owned())).collect())
    }
}

impl Surroundings for Span<'_> {
    fn other_change(&self) -> Option<String> {
        let Some(paths) = self.candidates() else {
            return Some("any file that is not code".to_owned());
        };
        let paths = paths
            .iter()
            .filter(|it| !is_documentation(it))
            .map(|it| it.to_string_lossy().into_owned());
        paths
            .into_iter()
            .find(|path| [&self.old, &self.new].iter().all(|it| it.file_at(path).is_none()))
    }

    fn search(&self, look: &mut dyn FnMut(&str, &str) -> Option<Evidence>) -> Option<Evidence> {
        let (repo, root) = (self.site.repo()?, self.site.project());
        let texts: Box<dyn Iterator<Item = (String, Option<Vec<u8>>)>> = match &self.head {
            Some(head) => {
                let all = repo.changed_blobs(None, head).ok()?.into_iter();
                Box::new(all.map(|(path, [_, blob])| (path, blob.and_then(|it| repo.blob(it)))))
            }
            None => {
                let others = repo.tracked_paths().ok()?.map(|it| it.to_string());
                let others = others.filter(|it| Dialect::of(it.as_bytes()).is_none());
                let all = self.new.files().map(|it| self.new.path(it).to_owned()).chain(others);
                Box::new(all.map(|path| {
                    let is_small =
                        root.join(&path).metadata().is_ok_and(|it| it.len() < LARGEST_TEXT);
                    let bytes = is_small.then(|| std::fs::read(root.join(&path)).ok()).flatten();
                    (path, bytes)
                }))
            }
        };
        // A translation quotes the code that it is for, and runs none of it.
        let is_read = |path: &str| {
            !is_documentation(path.as_ref()) && !path.ends_with(".po") && !path.starts_with("docs/")
        };
        texts
            .filter(|(path, _)| is_read(path))
            .find_map(|(path, bytes)| look(&path, str::from_utf8(&bytes?).ok()?))
    }
}
