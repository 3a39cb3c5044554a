//! Giving up a merge, a rebase or a pick. That takes the changes which it brought, as is meant, and
//! with them any that were made beside it.

use std::collections::HashSet;
use std::path::PathBuf;

use jackstay_model::{GitChange, WorkKinds};
use jackstay_worktree::{Look, Repo};

use super::Git;
use super::output::changed;
use super::tree::{NONE, TRACKED};

/// What `git reset --merge` takes. It leaves the changes that are not staged.
const STAGED: WorkKinds = WorkKinds { staged: true, ..NONE };

/// The commit that is being brought in, or whose files a revert goes back to.
const INCOMING: [&str; 4] = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD^"];

/// The files in git's folder that show each operation to be under way.
const SIGNS: [(&str, &str); 4] = [
    ("merge", "MERGE_HEAD SQUASH_MSG"),
    ("rebase", "rebase-merge rebase-apply"),
    ("cherry-pick", "CHERRY_PICK_HEAD sequencer"),
    ("revert", "REVERT_HEAD sequencer"),
];

fn is_under_way(repo: &Repo, verb: Option<&str>) -> bool {
    let signs = SIGNS.iter().filter(|(name, _)| verb.is_none_or(|verb| verb == *name));
    signs.flat_map(|(_, files)| files.split(' ')).any(|it| repo.git_dir().join(it).exists())
}

/// A recent git keeps its own result. Without that, any file counts that the two sides have unalike.
fn brought_in(repo: &Repo) -> HashSet<PathBuf> {
    let mut results = ["AUTO_MERGE"].into_iter().chain(INCOMING);
    let files = results.find_map(|it| repo.differing_files("HEAD", it));
    files.into_iter().flatten().map(|(path, _)| path).collect()
}

impl Git<'_, '_> {
    /// For `merge`, `rebase`, `cherry-pick` and `revert`.
    pub(super) fn give_up(&mut self, verb: &str) {
        let gives_up = self.args("-m -x --exec", "--abort --skip").has("--abort --skip");
        if let Some(repo) = self.repo().filter(|it| gives_up && is_under_way(it, Some(verb))) {
            self.discard_beside(&repo, if verb == "rebase" { TRACKED } else { STAGED });
        }
    }

    /// It is also the way out of a stash that was popped into a conflict.
    pub(super) fn reset_merge(&mut self) {
        match self.repo().filter(|it| is_under_way(it, None) || it.has_conflicts()) {
            Some(repo) => self.discard_beside(&repo, STAGED),
            None => self.discard(&[], STAGED),
        }
    }

    fn discard_beside(&mut self, repo: &Repo, kinds: WorkKinds) {
        let (look, own) =
            (Look { unstaged: kinds.unstaged, staged: true, ..Look::default() }, brought_in(repo));
        let mut paths = changed(repo, look).unwrap_or_else(|| vec![repo.root().to_owned()]);
        paths.retain(|it| !own.contains(it));
        self.emit(GitChange::Discard { paths, kinds });
    }
}
