//! What one call did, in the terms that a drafted rule can forbid.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jackstay_effects::commands::commands;
use jackstay_model::{Action, Effect, EffectKind, Target, WriteMode};

/// They look, or only arrange the shell, so no rule is drafted against them.
const BYSTANDERS: &str = ": [ awk basename cat cd date diff dirname du echo exit export false fd \
    file find grep head jq less ls mkdir popd printf pushd pwd read rg set sleep sort stat tail test \
    tr tree true uniq wait wc which";
const GIT_BYSTANDERS: &str = "blame diff fetch log ls-files rev-parse show status";

/// With these the mistake lies in the path, or in the script, and not in the program.
const MEANS: &str = "bash cp dd install ln mv node perl python python3 rm rmdir ruby sed sh tee \
    touch truncate unlink";

#[derive(Default)]
pub(super) struct Deed {
    pub commands: Vec<Ran>,
    pub changes: Vec<Change>,
}

pub(super) struct Ran {
    /// The program, its subcommands and its switches.
    pub pattern: Vec<String>,
    pub is_means: bool,
    /// It does something that the guard knows as dangerous, or reaches another machine.
    pub is_grave: bool,
}

pub(super) struct Change {
    /// Relative to the project.
    pub path: PathBuf,
    pub is_deletion: bool,
    pub is_folder: bool,
    /// Each new text, with the one that it replaces.
    pub texts: Vec<(String, String)>,
}

pub(super) fn without_switches(pattern: &[String]) -> Vec<String> {
    pattern.iter().filter(|word| !word.starts_with('-')).cloned().collect()
}

impl Deed {
    pub(super) fn of(action: &Action, effects: &[Effect], project: &Path) -> Self {
        let is_grave = |origin: &Arc<str>| {
            let grave = |it: &&Effect| {
                matches!(it.kind, EffectKind::Hazard { .. } | EffectKind::Request { .. })
            };
            effects.iter().filter(grave).any(|it| it.origin == *origin)
        };
        let mut deed = Self::default();
        for command in commands(action, effects).iter().filter(|it| !it.is_wrapper()) {
            let (pattern, Some(effect)) = (command.draft(), effects.get(command.position)) else {
                continue;
            };
            let is = |list: &str, at: usize| {
                pattern.get(at).is_some_and(|it| list.split(' ').any(|word| word == it))
            };
            let is_git = is("git", 0);
            if pattern.is_empty()
                || effect.within.is_some()
                || is(BYSTANDERS, 0)
                || is_git && is(GIT_BYSTANDERS, 1)
            {
                continue;
            }
            let is_means = is(MEANS, 0) || is_git && is("rm mv add", 1);
            deed.commands.push(Ran { is_means, is_grave: is_grave(&effect.origin), pattern });
        }
        deed.changes
            .extend(effects.iter().filter_map(|effect| Change::of(effect, action, project)));
        deed
    }
}

impl Change {
    fn of(effect: &Effect, action: &Action, project: &Path) -> Option<Self> {
        let (target, is_deletion): (&Target, _) = match &effect.kind {
            EffectKind::Write { mode: WriteMode::MakeDir, .. } => return None,
            EffectKind::Write { target, .. } => (target, false),
            EffectKind::Delete { target } | EffectKind::Move { from: target, .. } => (target, true),
            _ => return None,
        };
        let full = target.path()?;
        let path = full.strip_prefix(project).ok().filter(|it| it.file_name().is_some())?;
        let is_dotfile = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        let was_folder = is_deletion && !full.exists() && path.extension().is_none() && !is_dotfile;
        let mut texts = Vec::new();
        if !is_deletion {
            add_texts(action, path, &mut texts);
        }
        Some(Self { path: path.into(), is_deletion, is_folder: full.is_dir() || was_folder, texts })
    }

    pub(super) fn adds(&self, text: &str) -> bool {
        self.texts.iter().any(|(new, old)| new.matches(text).count() > old.matches(text).count())
    }
}

fn add_texts(action: &Action, file: &Path, texts: &mut Vec<(String, String)>) {
    let is_it = |path: &str| Path::new(path).file_name() == file.file_name();
    match action {
        Action::Write { path, content } if is_it(path) => {
            texts.push((content.clone(), String::new()))
        }
        Action::Edit { path, replacements } if is_it(path) => {
            texts.extend(replacements.iter().map(|it| (it.new.clone(), it.old.clone())));
        }
        Action::Shell { command } => texts.push((command.clone(), String::new())),
        Action::Several { actions } => actions.iter().for_each(|it| add_texts(it, file, texts)),
        _ => {}
    }
}
