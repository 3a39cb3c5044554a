//! Tells what a past call's verdict hangs on that can no longer be known.

use jackstay_effects::Consulted;
use jackstay_journal::{Step, is_abridged};
use jackstay_model::{
    Action, Effect, EffectKind, GitChange, Objection, Reading, Target, WriteMode,
};
use jackstay_rules::Context;
use jackstay_rules::policy::Profile;
use jackstay_worktree::{OutputFolder, Site, Zone, output_folder};
use schemars::JsonSchema;
use serde::Serialize;

use crate::assess::Assessment;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    UnsavedWork,
    FileNames,
    FileContents,
    NotKept,
}

impl Doubt {
    pub fn name(self) -> &'static str {
        match self {
            Self::UnsavedWork => "unsaved-work",
            Self::FileNames => "file-names",
            Self::FileContents => "file-contents",
            Self::NotKept => "not-kept",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::UnsavedWork => "It depends on which work was unsaved at the time.",
            Self::FileNames => "It depends on which files a wildcard or a search met at the time.",
            Self::FileContents => "It depends on what a script or a file held at the time.",
            Self::NotKept => "The journal does not hold all of the call.",
        }
    }

    pub(super) fn about(
        today: &Assessment,
        consulted: Option<Consulted>,
        context: &Context,
    ) -> Option<Self> {
        let has =
            |test: &dyn Fn(&EffectKind) -> bool| today.effects.iter().any(|it| test(&it.kind));
        // A file that is gone by now leaves a hole where its text would have been.
        let misses_a_file = today.verdict.stops()
            && has(&|kind| matches!(kind, EffectKind::Read { target, .. } if is_gone(target)));
        // An edit looks at its file, but only the strict profile judges the outcome.
        let is_by_path = context.policy.profile != Profile::Strict && is_edit(context.action);
        match consulted.filter(|_| !is_by_path) {
            _ if has(&|kind| may_lose_work(kind, context.site)) => Some(Self::UnsavedWork),
            _ if deciding_text(context.action).is_some_and(is_redacted) => Some(Self::NotKept),
            Some(Consulted::Names) => Some(Self::FileNames),
            Some(Consulted::Contents) => Some(Self::FileContents),
            None => misses_a_file.then_some(Self::FileContents),
        }
    }
}

fn is_gone(target: &Target) -> bool {
    target.path().is_some_and(|path| !path.exists())
}

fn is_edit(action: &Action) -> bool {
    match action {
        Action::Several { actions } => actions.iter().all(is_edit),
        _ => matches!(action, Action::Edit { .. } | Action::Write { .. }),
    }
}

fn may_lose_work(kind: &EffectKind, site: &Site) -> bool {
    let is_output = |dir| output_folder(dir) == Some(OutputFolder::Always);
    match kind {
        EffectKind::Delete { target }
        | EffectKind::Write { target, mode: WriteMode::Erase, .. } => target
            .path()
            .is_some_and(|it| site.zone(it) != Zone::Temp && !it.ancestors().any(is_output)),
        EffectKind::Git { change, .. } => matches!(
            change,
            GitChange::Discard { .. } | GitChange::DropRef { .. } | GitChange::DropStash { .. }
        ),
        _ => false,
    }
}

/// The text that has to be whole for the call to be judged as it was.
fn deciding_text(action: &Action) -> Option<&str> {
    match action {
        Action::Shell { command: text } | Action::Fetch { url: text } => Some(text),
        _ => None,
    }
}

fn is_redacted(text: &str) -> bool {
    text.contains(jackstay_secrets::REDACTED.trim_end_matches(']'))
}

/// Half a command would be judged for not parsing, and a payload that did not decode left none.
pub(super) fn is_unknowable(step: &Step) -> bool {
    match &step.call.action {
        Action::Other => step.verdict.stops(),
        Action::Mcp { arguments, .. } => arguments.as_str().is_some_and(is_abridged),
        action => deciding_text(action).is_some_and(is_abridged),
    }
}

/// Whether the call's own words lead to `effect`, rather than something on today's disk.
pub(super) fn is_spelt_out(effect: &Effect, action: &Action) -> bool {
    let is_named = |target: &Target| {
        let Action::Shell { command } = action else { return true };
        let is_typed = |name: &str| command.contains(name);
        // These stand for a folder without its name.
        let is_implied = target.path().is_some_and(|it| it.is_dir())
            && command.split_whitespace().any(|word| {
                matches!(word.trim_matches(['"', '/', ';']), "" | "." | ".." | "~" | "$HOME")
            });
        target.path().is_some()
            && (is_implied
                || target
                    .names()
                    .any(|it| it.file_name().and_then(|it| it.to_str()).is_some_and(is_typed)))
    };
    effect.within.is_none()
        && match &effect.kind {
            EffectKind::Read { reading: Reading::Swept { .. }, .. }
            | EffectKind::Unknown { .. } => false,
            EffectKind::Read { target, .. }
            | EffectKind::List { target }
            | EffectKind::Write { target, .. }
            | EffectKind::Delete { target }
            | EffectKind::Send { target, .. }
            | EffectKind::Move { from: target, .. } => is_named(target),
            _ => true,
        }
}

pub(super) fn weighs_the_disk(objection: &Objection) -> bool {
    objection.rule == jackstay_rules::LOST_WORK.id
}
