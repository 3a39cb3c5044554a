//! The two versions that a check compares, and their files beyond the charts.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use jackstay_chart::{Chart, Dialect, Store, StoreError};
use jackstay_review::{Evidence, Surroundings};
use jackstay_worktree::{BlobId, Commit, Look, Site, State};

use crate::chart::ChartError;

/// No text that is longer than this is searched for a name.
const LARGEST_TEXT: u64 = 1 << 20;

/// How far back a file that has gone is looked for.
const MOST_COMMITS: usize = 5000;

pub(crate) struct Span<'s> {
    pub site: &'s Site,
    pub old: Chart,
    pub new: Chart,
    /// The commit of each side. None for a snapshot, for the worktree, and before the first commit.
    pub base: Option<String>,
    head: Option<String>,
    pub is_of_worktree: bool,
}

fn is_code(path: &str) -> bool {
    Dialect::of(path.as_bytes()).is_some_and(|it| it.language().is_some())
}

fn is_among(part: Option<&OsStr>, all: &[&str]) -> bool {
    part.is_some_and(|part| all.iter().any(|it| part.eq_ignore_ascii_case(it)))
}

fn is_documentation(path: &Path) -> bool {
    let is_markup = is_among(path.extension(), &["md", "rst", "adoc"]);
    let is_prose = is_markup || path.extension().is_none_or(|it| it.eq_ignore_ascii_case("txt"));
    let is_with_docs = path.parent() == Some("".as_ref())
        || path.iter().any(|it| is_among(Some(it), &["doc", "docs"]));
    is_markup && is_with_docs
        || is_prose && is_among(path.file_stem(), &["readme", "license", "changelog"])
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

    pub fn leave_out_untracked(&mut self, store: &Store) -> Result<(), ChartError> {
        let Some(repo) = self.site.repo().filter(|_| self.is_of_worktree) else { return Ok(()) };
        let tracked = repo.tracked_paths().map_err(StoreError::from)?;
        let tracked = HashSet::<String>::from_iter(tracked.map(|it| it.to_string()));
        let paths =
            self.new.files().map(|it| self.new.path(it)).filter(|it| !tracked.contains(*it));
        let untracked = Vec::from_iter(paths.map(|path| (path.to_owned(), None)));
        if !untracked.is_empty() {
            self.new = store.as_it_was(&self.new, None, repo.root(), Some(&repo), &untracked)?;
        }
        Ok(())
    }

    /// What a file that once had this path held before, and its path and what it holds after. It is
    /// followed through moves that kept its bytes or its name.
    pub fn followed(&self, path: &str) -> Option<(String, [Option<BlobId>; 2])> {
        let (repo, mut path) = (self.site.repo()?, path.to_owned());
        let is_heir = |(from, held): (&str, Option<BlobId>),
                       to: &str,
                       [before, after]: [Option<BlobId>; 2]| {
            before.is_none()
                && after.is_some()
                && (after == held || Path::new(from).file_name() == Path::new(to).file_name())
        };
        if self.blobs(&path)? == [None, None] {
            let parent = |it: &Commit| repo.commit_named(it.parents.first()?);
            let commits = std::iter::successors(repo.commit_named(self.base.as_ref()?), parent);
            let since = commits
                .take(MOST_COMMITS)
                .take_while(|it| repo.blob_at(&it.id, path.as_ref()).is_none());
            for commit in Vec::from_iter(since).iter().rev() {
                let parent = commit.parents.first()?;
                let held = repo.blob_at(parent, path.as_ref());
                if repo.blob_at(&commit.id, path.as_ref()).is_none() {
                    let mut changed =
                        repo.changed_blobs(Some(parent), &commit.id).ok()?.into_iter();
                    path = changed
                        .find(|(to, blobs)| held.is_some() && is_heir((&path, held), to, *blobs))?
                        .0;
                }
            }
        }
        let [before, after] = self.blobs(&path)?;
        let heir = after.is_none().then(|| {
            let others = self.candidates()?.into_iter().map(|it| it.to_string_lossy().into_owned());
            let mut others = others.filter_map(|to| Some((self.blobs(&to)?, to)));
            others.find(|(blobs, to)| is_heir((&path, before), to, *blobs))
        });
        Some(
            heir.flatten()
                .map_or((path, [before, after]), |([_, after], to)| (to, [before, after])),
        )
    }

    /// What any file held before, and what it holds after. None where that cannot be known.
    fn blobs(&self, path: &str) -> Option<[Option<BlobId>; 2]> {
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

    /// One of `files` whose name ends a string in the code, which may therefore read it.
    fn named_by_code<'p>(&self, files: &[&'p PathBuf]) -> Option<&'p PathBuf> {
        if files.is_empty() {
            return None;
        }
        let by_name = files.iter().filter_map(|it| Some((it.file_name()?.to_str()?, *it)));
        let by_name = HashMap::<_, _>::from_iter(by_name);
        let lengths = BTreeSet::from_iter(by_name.keys().map(|name| name.len()));
        let mut named = None;
        self.search(&mut |path, text| {
            let ending_at = |(end, _): (usize, &str)| {
                let name = |length: &usize| text.get(end.checked_sub(*length)?..end);
                lengths.iter().find_map(|length| by_name.get(name(length)?).copied())
            };
            let quotes = is_code(path).then(|| text.match_indices(['"', '\'', '`']));
            named = quotes?.find_map(ending_at);
            named.map(|_| Evidence { path: path.to_owned(), line: 1, text: String::new() })
        });
        named
    }
}

impl Surroundings for Span<'_> {
    fn other_change(&self) -> Option<String> {
        let Some(paths) = self.candidates() else {
            return Some("any file that is not code".to_owned());
        };
        let is_charted =
            |path: &str| [&self.old, &self.new].iter().any(|it| it.file_at(path).is_some());
        let paths = paths.iter().filter(|it| !is_charted(&it.to_string_lossy()));
        let (documents, others): (Vec<_>, Vec<_>) = paths.partition(|it| is_documentation(it));
        let changed = others.first().copied().or_else(|| self.named_by_code(&documents));
        changed.map(|it| it.to_string_lossy().into_owned())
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
        let is_searched = |path: &str| {
            let is_for_people = is_documentation(path.as_ref()) || path.starts_with("docs/");
            is_code(path) || !is_for_people && !path.ends_with(".po")
        };
        texts
            .filter(|(path, _)| is_searched(path))
            .find_map(|(path, bytes)| look(&path, str::from_utf8(&bytes?).ok()?))
    }
}
