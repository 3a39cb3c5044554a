//! Whether git has put a text in a file, and if so whether that is earlier or later than the one that stands.

use std::path::Path;

use jackstay_model::saved::decode;
use jackstay_worktree::{Repo, Site};

use crate::entry::{Entry, Version, hash_of};
use crate::file;

/// What is checked out, and what is being merged or picked.
const SOURCES: [&str; 3] = ["HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD"];

pub(super) enum Lineage {
    ByHand,
    /// It is from an older commit, or from a branch that has not changed the file.
    Earlier,
    /// With the version that it was made from, if that can be told.
    Later(Option<Version>),
}

fn text_at(revision: &str, path: &Path, repo: &Repo) -> Option<String> {
    Some(file::normalised(&decode(repo.blob(repo.blob_at(revision, path)?)?).text))
}

/// Whether a file, named from the worktree's top, is as a commit has it.
pub fn is_committed(site: &Site, path: &Path) -> bool {
    let own = file::read(&site.project().join(path)).ok().map(|it| file::normalised(&it));
    site.repo().zip(own).is_some_and(|(repo, own)| {
        SOURCES.iter().any(|it| text_at(it, path, &repo).as_ref() == Some(&own))
    })
}

/// Git writes its index after any file that it checks out.
fn is_newer_than_the_index(path: &Path, repo: &Repo) -> bool {
    let time = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    time(path) > time(&repo.git_dir().join("index"))
}

fn version_of(text: &str) -> Option<Version> {
    file::parse(text).ok().map(|it| Version(hash_of(text), it.revision, Some(it.status)))
}

impl Lineage {
    /// Of the text with that hash, which is now at `whole_path`.
    pub fn of(hash: u64, whole_path: &Path, entry: &Entry, site: &Site) -> Self {
        let path = whole_path.strip_prefix(site.project()).unwrap_or(whole_path);
        let Some(repo) = site
            .repo()
            .filter(|it| !is_newer_than_the_index(whole_path, it) && is_committed(site, path))
        else {
            return Self::ByHand;
        };
        let (since, standing) = (entry.commit.as_deref(), entry.standing_version());
        let fork = since.and_then(|it| repo.merge_base(it, "HEAD"));
        let base = fork.as_ref().and_then(|it| version_of(&text_at(it, path, &repo)?));
        let is_standing = |hash: u64| standing.is_some_and(|it| it.0 == hash);
        let follows = base.is_some_and(|it| is_standing(it.0))
            || fork.and_then(|it| repo.commits_since(&it)).into_iter().flatten().any(|commit| {
                text_at(&commit, path, &repo).is_some_and(|it| is_standing(hash_of(&it)))
            });
        if follows {
            Self::Later(standing)
        } else if entry.version(hash).is_some() || base.is_some_and(|it| it.0 == hash) {
            Self::Earlier
        } else {
            Self::Later(base)
        }
    }
}
