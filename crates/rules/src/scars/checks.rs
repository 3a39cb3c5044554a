//! `must run A before B`: whether A has succeeded, where B runs, since the last edit.

use std::path::PathBuf;

use jackstay_effects::commands::{
    Command, echoed_failure, is_unfinished, ran_no_test, reports_failure,
};
use jackstay_worktree::{real_path, without_parents};

use super::attempt::{Attempt, Ending};
use super::calls::strings;
use super::language::{Pattern, Prerequisite};
use super::memory::{CheckResult, Key, Memory};

impl Attempt<'_> {
    fn runs_of(&self, check: &Prerequisite) -> Vec<&Command<'_>> {
        let proves = |command: &&Command| {
            let mut patterns = check.pattern.alternatives().iter();
            patterns.any(|it| matches!(it, Pattern::Run(pattern) if command.proves(pattern)))
        };
        self.commands().iter().filter(proves).collect()
    }

    /// The worktree in which a command does its work, be it another project's.
    fn place_of(&self, command: &Command) -> PathBuf {
        let Some(folder) = command.folder(self.cwd) else { return self.worktree().to_owned() };
        let (written, real) = (without_parents(&folder), real_path(&folder));
        match self.top_above(&written).or_else(|| self.top_above(&real)) {
            Some(top) => top.to_owned(),
            None => self.site.repo_at(&real).map_or(real.clone(), |it| it.root().to_owned()),
        }
    }

    fn edits(&self) -> bool {
        self.effects.iter().any(|effect| self.is_edit(&effect.kind))
    }

    /// A shell may edit and then fail, while an editing tool that fails has changed nothing.
    pub(super) fn edit_begun(&self) -> Option<Key<'_>> {
        let key = if self.commands().is_empty() { Key::EditTried } else { Key::Edited };
        self.edits().then(|| key(self.worktree()))
    }

    pub(super) fn edit_ended(&self, ending: &Ending) -> Option<Key<'_>> {
        let key = if ending.failed == Some(true) { Key::EditFailed } else { Key::Edited };
        (self.commands().is_empty() && self.edits()).then(|| key(self.worktree()))
    }

    /// Whether a file is edited after `run`, by another command, and before the effect at `end`.
    fn edits_between(&self, run: Option<&Command>, end: usize) -> bool {
        let start = run.map_or(0, |run| run.position + 1);
        let own = run.and_then(|run| self.effects.get(run.position)).map(|it| &it.origin);
        // `git -C app merge` is there twice, and its first form is not an edit before its second.
        let last = self.effects.get(end).map(|it| &it.origin);
        let rewrites = |at: usize| {
            let mut commands = self.commands().iter().filter(|it| it.position == at);
            last != Some(&self.effects[at].origin) && commands.any(Command::rewrites_files)
        };
        self.effects.iter().enumerate().take(end).skip(start).any(|(at, effect)| {
            // `cargo test | tee log` only keeps the check's output.
            let is_own =
                run.is_some() && (Some(&effect.origin) == own || effect.origin.starts_with("tee "));
            !is_own && (self.is_edit(&effect.kind) || rewrites(at))
        })
    }

    /// Why the check cannot be relied on when the effect at `position` happens.
    pub(super) fn lacks_check(
        &self,
        check: &Prerequisite,
        position: usize,
        memory: &dyn Memory,
    ) -> Option<&'static str> {
        let command = self.commands().iter().find(|it| it.position == position);
        let root = &command.map_or_else(|| self.worktree().to_owned(), |it| self.place_of(it));
        let mut before = self.runs_of(check);
        before.retain(|run| run.position < position && self.place_of(run) == *root);
        if before.iter().any(|run| run.gates(position) && !self.edits_between(Some(run), position))
        {
            return None;
        }
        let ended = |result| Key::Ended(check.id, root, result).find(memory);
        let (passed, failed) = (ended(CheckResult::Passed), ended(CheckResult::Failed));
        let tried = Key::EditTried(root).find(memory);
        let pending = tried.filter(|_| tried > Key::EditFailed(root).find(memory));
        let is_stale = |time: u64| {
            Key::Edited(root).find(memory).max(pending) >= Some(time)
                || self.edits_between(None, position)
                || memory.has_changed_since(time)
        };
        if passed.is_some_and(|time| failed < passed && !is_stale(time)) {
            return None;
        } else if !before.is_empty() {
            return Some("may fail, or be outdated, by then; run it first on its own");
        }
        let reasons = [
            (
                CheckResult::Hidden,
                "was run so that its exit status was lost; run it again, with no pipe or `;` after it",
            ),
            (
                CheckResult::Unfinished,
                "was left running; run it again in the foreground, and wait for its end",
            ),
            (CheckResult::Empty, "ran no test; run it again without that filter"),
            (CheckResult::Failed, "failed when it was last run"),
            (CheckResult::Passed, "has not been run since the last edit"),
        ];
        let latest =
            reasons.into_iter().filter_map(|(result, why)| Some((ended(result)?, why))).max();
        Some(latest.map_or("has not been seen to succeed in this session", |(_, why)| why))
    }

    /// The typed line from `run` on.
    fn typed_from(&self, run: &Command) -> Option<&str> {
        let (typed, effect) = (self.typed()?, self.effects.get(run.position)?);
        Some(typed[typed.rfind(&*effect.origin)?..].trim_end_matches([';', ' ', '\n']))
    }

    /// With the worktree that it holds for.
    pub(super) fn result_of(
        &self,
        check: &Prerequisite,
        ending: &Ending,
    ) -> Option<(PathBuf, CheckResult)> {
        let mut runs = self.runs_of(check).into_iter();
        let run = runs.rfind(|run| !self.edits_between(Some(run), usize::MAX))?;
        let (texts, rest) = (strings(ending.output), self.typed_from(run).unwrap_or_default());
        let reported = || {
            let echoed = texts.iter().filter_map(|it| echoed_failure(rest, it));
            texts.iter().filter_map(|it| reports_failure(it)).chain(echoed).max()
        };
        let is_alone = self.commands().iter().all(|it| it.position <= run.position)
            && !rest.contains([';', '\n'])
            && !rest.contains("&&");
        let has_failed = match ending.failed {
            Some(false) if run.decides_the_call() => Some(false),
            // A later command may be the one that failed.
            Some(true) if is_alone => Some(true),
            Some(true) => reported().or(Some(true)),
            None if run.decides_the_call() => reported().or(Some(false)),
            Some(false) | None => reported(),
        };
        let result = match has_failed {
            Some(true) => CheckResult::Failed,
            _ if texts.iter().any(|it| is_unfinished(it)) => CheckResult::Unfinished,
            _ if texts.iter().any(|it| ran_no_test(it)) => CheckResult::Empty,
            Some(false) => CheckResult::Passed,
            None => CheckResult::Hidden,
        };
        Some((self.place_of(run), result))
    }
}
