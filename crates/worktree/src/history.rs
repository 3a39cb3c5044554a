//! Which commits one ref has beyond others, and so would be lost with it.

use gix_hash::ObjectId;
use gix_object::Exists;
use gix_traverse::commit::Simple;

use crate::objects::Objects;
use crate::refs::name_of;
use crate::{Error, Repo};

/// [`Repo::orphaned_commits`] stops counting here.
pub const MAX_ORPHANED_COMMITS: usize = 1000;

const KEEPING_REFS: [&str; 3] = ["refs/heads/", "refs/tags/", "refs/remotes/"];

impl Repo {
    /// How many commits only the full refs in `dropped` reach, up to [`MAX_ORPHANED_COMMITS`].
    ///
    /// Every other branch, tag and remote-tracking ref keeps commits alive, and so does each
    /// revision in `kept`. A ref counts for nothing if it was squash- or rebase-merged: all that
    /// it changed is the same at `HEAD`, on the default branch or in a kept revision.
    pub fn orphaned_commits(&self, dropped: &[String], kept: &[String]) -> Result<usize, Error> {
        let (references, objects) = (self.references()?, self.objects()?);
        let dropped: Vec<String> = dropped.iter().map(|name| self.direct_name(name)).collect();
        let mut tips: Vec<ObjectId> = dropped.iter().filter_map(|name| self.commit(name)).collect();
        let kept: Vec<ObjectId> = kept.iter().filter_map(|text| self.commit(text)).collect();

        // A symbolic ref keeps nothing alive by itself: its target may be among the dropped.
        let others = references.iter().filter(|reference| {
            let name = name_of(reference);
            KEEPING_REFS.iter().any(|prefix| name.starts_with(prefix)) && !dropped.contains(&name)
        });
        let targets =
            others.filter_map(|other| other.peeled.or(other.target.try_id().map(Into::into)));
        let mut keepers: Vec<ObjectId> = targets.chain(kept.iter().copied()).collect();
        keepers.sort();
        keepers.dedup();
        tips.retain(|tip| keepers.binary_search(tip).is_err());
        if tips.is_empty() {
            return Ok(0);
        }
        let keepers: Vec<ObjectId> =
            keepers.into_iter().filter_map(|id| objects.peel_to_commit(id)).collect();
        let orphaned = self.unshared(&tips, &keepers, &objects)?.len();
        if orphaned == 0 {
            return Ok(0);
        }

        let mut unmerged = Vec::new();
        let survivors = self.merge_targets(&dropped, kept);
        for &tip in &tips {
            if !self.is_merged_by_content(tip, &survivors, &objects)? {
                unmerged.push(tip);
            }
        }
        if unmerged.len() == tips.len() {
            return Ok(orphaned);
        }
        Ok(self.unshared(&unmerged, &keepers, &objects)?.len())
    }

    /// Those that `HEAD` has beyond `revision`, up to [`MAX_ORPHANED_COMMITS`]. None if they cannot be read.
    pub fn commits_since(&self, revision: &str) -> Option<Vec<String>> {
        let (head, old) = (self.commit("HEAD")?, self.commit(revision)?);
        let commits = self.unshared(&[head], &[old], &self.objects().ok()?).ok()?;
        Some(commits.iter().map(ObjectId::to_string).collect())
    }

    /// The branch behind `HEAD`; any other name as it is.
    fn direct_name(&self, name: &str) -> String {
        (name == "HEAD").then(|| self.head_ref()).flatten().unwrap_or_else(|| name.to_owned())
    }

    fn unshared(
        &self,
        tips: &[ObjectId],
        keepers: &[ObjectId],
        objects: &Objects,
    ) -> Result<Vec<ObjectId>, Error> {
        // The oldest commits of a shallow clone name parents that are not there.
        let walk = Simple::filtered(tips.to_vec(), &objects.handle, |id| objects.handle.exists(id))
            .commit_graph(self.commit_graph())
            .hide(keepers.to_vec())
            .map_err(|cause| objects.failed(cause))?;
        walk.take(MAX_ORPHANED_COMMITS)
            .map(|commit| commit.map(|it| it.id).map_err(|cause| objects.failed(cause)))
            .collect()
    }

    /// The commits in which merged work would show, apart from those that are being dropped.
    fn merge_targets(&self, dropped: &[String], mut targets: Vec<ObjectId>) -> Vec<ObjectId> {
        let remotes = self.remotes();
        let mut defaults: Vec<String> =
            remotes.iter().filter_map(|remote| self.default_branch(remote)).collect();
        if defaults.is_empty() {
            defaults = vec!["main".to_owned(), "master".to_owned()];
        }
        let mut names = vec![self.direct_name("HEAD")];
        for branch in defaults {
            names.push(format!("refs/heads/{branch}"));
            names.extend(remotes.iter().map(|remote| format!("refs/remotes/{remote}/{branch}")));
        }
        names.retain(|name| !dropped.contains(name));
        targets.extend(names.iter().filter_map(|name| self.commit(name)));
        targets.sort();
        targets.dedup();
        targets
    }

    /// Whether `tip` changed some files since it left one of `targets`, and that has them all.
    fn is_merged_by_content(
        &self,
        tip: ObjectId,
        targets: &[ObjectId],
        objects: &Objects,
    ) -> Result<bool, Error> {
        let commit_graph = self.commit_graph();
        let mut graph = gix_revision::Graph::new(&objects.handle, commit_graph.as_ref());
        let tip_tree = Some(objects.tree_of(tip)?);
        for &target in targets {
            let bases = gix_revision::merge_base(tip, &[target], &mut graph);
            let Some(bases) = bases.map_err(|cause| objects.failed(cause))? else { continue };
            let changed = objects.differences(Some(objects.tree_of(*bases.first())?), tip_tree)?;
            let target_tree = objects.tree_of(target)?;
            let all_there = changed.iter().all(|file| {
                objects.file_in(target_tree, &file.path).is_ok_and(|there| there == file.after)
            });
            if all_there && !changed.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Git's optional cache of parents and dates, which saves unpacking each commit.
    pub(crate) fn commit_graph(&self) -> Option<gix_commitgraph::Graph> {
        let info = self.common_dir().join("objects/info");
        gix_commitgraph::Graph::from_info_dir(&info, self.hash_kind().ok()?).ok()
    }
}
