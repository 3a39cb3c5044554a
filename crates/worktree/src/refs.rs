//! Branches, tags and other refs, loose or packed.

use gix_hash::ObjectId;
use gix_ref::file::{ReferenceExt, Store};
use gix_ref::{FullNameRef, Reference};

use crate::layout::read_regular_file;
use crate::{Error, Repo};

/// What `HEAD` names in a repository whose real refs are in a reftable.
const REFTABLE_PLACEHOLDER: &str = "refs/heads/.invalid";

pub(crate) fn open(repo: &Repo) -> Result<Store, Error> {
    if let Some(storage) = repo.config("extensions.refStorage").filter(|name| name != "files") {
        return Err(repo.unsupported(format!("the ref storage `{storage}`")));
    }
    let (git_dir, hash) = (repo.git_dir().to_owned(), repo.hash_kind()?);
    Ok(if git_dir == repo.common_dir() {
        Store::at(git_dir, hash)
    } else {
        Store::for_linked_worktree(git_dir, repo.common_dir().to_owned(), hash)
    })
}

impl Repo {
    /// The short name of the checked-out branch, even one with no commit yet.
    pub fn current_branch(&self) -> Option<String> {
        Some(self.head_ref()?.strip_prefix("refs/heads/")?.to_owned())
    }

    /// The id of the commit that is checked out, if there is one.
    pub fn current_commit(&self) -> Option<String> {
        Some(self.head_commit().ok()??.to_string())
    }

    /// The short name of the branch that `refs/remotes/REMOTE/HEAD` points to.
    pub fn default_branch(&self, remote: &str) -> Option<String> {
        let prefix = format!("refs/remotes/{remote}/");
        let head = self.reference(&format!("{prefix}HEAD"))?;
        Some(head.target.try_name()?.as_bstr().to_string().strip_prefix(&prefix)?.to_owned())
    }

    /// The full names of everything under `refs/`, sorted.
    pub fn refs(&self) -> Vec<String> {
        self.references().unwrap_or_default().iter().map(name_of).collect()
    }

    /// The full name that git would take `name` for: `main` gives `refs/heads/main`.
    ///
    /// Where refs cannot be read at all, the name is taken for a branch. The caller then meets
    /// the error in [`Self::orphaned_commits`], and does not conclude that nothing is there.
    pub fn full_ref(&self, name: &str) -> Option<String> {
        if self.ref_store().is_err() {
            let prefix = if name.starts_with("refs/") { "" } else { "refs/heads/" };
            return Some(format!("{prefix}{name}"));
        }
        self.reference(name).as_ref().map(name_of)
    }

    /// The full name of the ref that `HEAD` points to. Needs no config, which may depend on it.
    pub(crate) fn head_ref(&self) -> Option<String> {
        let head = read_regular_file(&self.git_dir().join("HEAD"))?;
        let name = String::from_utf8_lossy(head.strip_prefix(b"ref:")?.trim_ascii());
        (name != REFTABLE_PLACEHOLDER).then(|| name.into_owned())
    }

    /// The commit that is checked out, or `None` on a branch with no commit yet.
    pub(crate) fn head_commit(&self) -> Result<Option<ObjectId>, Error> {
        let name = self.head_ref().unwrap_or_else(|| "HEAD".to_owned());
        let head = self.ref_store()?.try_find(name.as_str());
        let head = head.map_err(|cause| self.refs_failed(cause))?;
        head.map(|head| self.target_of(head)).transpose()
    }

    pub(crate) fn reference(&self, name: &str) -> Option<Reference> {
        self.ref_store().ok()?.try_find(name).ok()?
    }

    pub(crate) fn references(&self) -> Result<Vec<Reference>, Error> {
        let source = self.ref_store()?.iter().map_err(|cause| self.refs_failed(cause))?;
        let all = source.all().map_err(|cause| self.refs_failed(cause))?;
        // Like git, pass over a broken ref: it keeps nothing alive.
        Ok(all.flatten().collect())
    }

    /// The object at the end of a chain of symbolic refs.
    pub(crate) fn target_of(&self, mut reference: Reference) -> Result<ObjectId, Error> {
        let store = self.ref_store()?;
        let packed = store.cached_packed_buffer().map_err(|cause| self.refs_failed(cause))?;
        let target = reference.follow_to_object_packed(store, packed.as_ref().map(|all| &***all));
        target.map_err(|cause| self.refs_failed(cause))
    }

    /// The values that a ref has had, each with the message of its update, newest first.
    pub(crate) fn reflog(&self, full_name: &str) -> Option<Vec<(ObjectId, String)>> {
        let name = <&FullNameRef>::try_from(full_name).ok()?;
        let mut buffer = Vec::new();
        let lines = self.ref_store().ok()?.reflog_iter(name, &mut buffer).ok()??;
        let mut log: Vec<_> =
            lines.flatten().map(|line| (line.new_oid(), line.message.to_string())).collect();
        log.reverse();
        Some(log)
    }

    fn refs_failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::unreadable("git's refs in", self.common_dir(), cause)
    }
}

pub(crate) fn name_of(reference: &Reference) -> String {
    reference.name.as_bstr().to_string()
}
