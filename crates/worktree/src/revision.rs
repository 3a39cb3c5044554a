//! The spellings of a revision that people type: `HEAD~2`, `@{u}`, `stash@{0}`, `1a2b3c`.

use std::path::PathBuf;

use gix_hash::ObjectId;

use crate::Repo;
use crate::objects::Objects;
use crate::refs::name_of;

impl Repo {
    /// Whether git would take `text` for a commit.
    ///
    /// Searches by date or by message are recognised by their form, and not carried out.
    pub fn is_revision(&self, text: &str) -> bool {
        let searched_ref = text.split_once("^{/").or_else(|| {
            text.split_once("@{").filter(|(_, selector)| is_date(selector.trim_end_matches('}')))
        });
        match searched_ref {
            Some(("", _)) => self.commit("HEAD").is_some(),
            Some((name, _)) => self.commit(name).is_some(),
            None => self.commit(text).is_some(),
        }
    }

    /// The files that differ between two commits, each with whether `new` has it. An `old` that
    /// names no commit counts as empty, like the parent of the first one. `AUTO_MERGE` is a tree.
    pub fn differing_files(&self, old: &str, new: &str) -> Option<Vec<(PathBuf, bool)>> {
        let objects = self.objects().ok()?;
        let tree = |revision| match revision {
            "AUTO_MERGE" => self.named_object(revision, &objects),
            _ => objects.tree_of(self.commit(revision)?).ok(),
        };
        let differences = objects.differences(tree(old), Some(tree(new)?)).ok()?;
        Some(differences.iter().map(|it| (self.absolute(&it.path), it.after.is_some())).collect())
    }

    /// The commit that `text` names.
    pub(crate) fn commit(&self, text: &str) -> Option<ObjectId> {
        let objects = self.objects().ok()?;
        let (start, mut steps) = text.split_at(text.find(['~', '^']).unwrap_or(text.len()));
        let mut commit = objects.peel_to_commit(self.starting_object(start, &objects)?)?;
        while !steps.is_empty() {
            (commit, steps) = take_step(commit, steps, &objects)?;
        }
        Some(commit)
    }

    fn starting_object(&self, text: &str, objects: &Objects) -> Option<ObjectId> {
        let selected = text.strip_suffix('}').and_then(|text| text.split_once("@{"));
        match (text, selected) {
            ("@", _) => self.named_object("HEAD", objects),
            ("-", _) => self.named_object(&self.earlier_checkout(1)?, objects),
            (_, None) => self.named_object(text, objects),
            (_, Some((name, selector))) => match (selector.parse::<isize>(), name) {
                (Ok(back @ ..0), "") => {
                    self.named_object(&self.earlier_checkout(back.unsigned_abs())?, objects)
                }
                (Ok(back), _) => self.earlier_value(name, usize::try_from(back).ok()?),
                (Err(_), _) if is_upstream(selector) => {
                    self.named_object(&self.upstream(name)?, objects)
                }
                (Err(_), _) => None,
            },
        }
    }

    fn named_object(&self, name: &str, objects: &Objects) -> Option<ObjectId> {
        if name == "FETCH_HEAD" {
            // Unlike a ref, this file has a line for each thing that was fetched.
            let fetched = crate::layout::read_regular_file(&self.git_dir().join(name))?;
            return ObjectId::from_hex(fetched.split(u8::is_ascii_whitespace).next()?).ok();
        }
        match self.reference(name) {
            Some(reference) => self.target_of(reference).ok(),
            // `git describe` prints names such as `v1.2-3-g1a2b3c4`.
            None => objects.by_prefix(name.rsplit_once("-g").map_or(name, |(_, hex)| hex)),
        }
    }

    fn earlier_value(&self, name: &str, back: usize) -> Option<ObjectId> {
        let full_name = match name {
            "" => self.head_ref().unwrap_or_else(|| "HEAD".to_owned()),
            name => name_of(&self.reference(name)?),
        };
        self.reflog(&full_name)?.get(back).map(|(id, _)| *id)
    }

    fn earlier_checkout(&self, back: usize) -> Option<String> {
        let log = self.reflog("HEAD")?;
        let mut left_behind = log.iter().filter_map(|(_, message)| {
            message.strip_prefix("checkout: moving from ")?.split(' ').next()
        });
        left_behind.nth(back.checked_sub(1)?).map(str::to_owned)
    }

    /// The ref that a branch follows, given the usual mapping of a remote's branches.
    fn upstream(&self, branch: &str) -> Option<String> {
        let branch = match branch {
            "" | "@" | "HEAD" => self.current_branch()?,
            branch => branch.to_owned(),
        };
        let merge = self.config(&format!("branch.{branch}.merge"))?;
        match self.config(&format!("branch.{branch}.remote"))?.as_str() {
            "." => Some(merge),
            remote => Some(format!("refs/remotes/{remote}/{}", merge.strip_prefix("refs/heads/")?)),
        }
    }
}

/// Applies the `~N`, `^N` or `^{commit}` at the start of `steps`, and returns the rest.
fn take_step<'a>(
    commit: ObjectId,
    steps: &'a str,
    objects: &Objects,
) -> Option<(ObjectId, &'a str)> {
    if let Some(rest) = steps.strip_prefix("^{}").or_else(|| steps.strip_prefix("^{commit}")) {
        return Some((commit, rest));
    }
    let (operator, rest) = steps.split_at_checked(1)?;
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let count: usize = if digits.is_empty() { 1 } else { digits.parse().ok()? };
    let parent = |commit, number: usize| objects.parents(commit).ok()?.get(number).copied();
    let reached = match (operator, count) {
        ("~", _) => (0..count).try_fold(commit, |commit, _| parent(commit, 0))?,
        ("^", 0) => commit,
        ("^", _) => parent(commit, count - 1)?,
        _ => return None,
    };
    Some((reached, rest))
}

fn is_upstream(selector: &str) -> bool {
    ["u", "upstream", "push"].iter().any(|name| selector.eq_ignore_ascii_case(name))
}

fn is_date(selector: &str) -> bool {
    !selector.contains('}') && !is_upstream(selector) && selector.parse::<isize>().is_err()
}
