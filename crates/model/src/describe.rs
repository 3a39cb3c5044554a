//! Calls and effects in words.

use std::fmt;
use std::path::PathBuf;

use crate::{Action, Call, EffectKind, GitChange, Leak, Reading, Target, WorkKinds, WriteMode};

/// The command, or the tool and its target; never what is written to a file.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.action {
            Action::Shell { .. } | Action::ForeignShell { .. } => self.action.write_subject(f),
            Action::Other => f.write_str(&self.tool),
            action => {
                write!(f, "{} ", self.tool)?;
                action.write_subject(f)
            }
        }
    }
}

impl Action {
    fn write_subject(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Action::Shell { command } | Action::ForeignShell { command, .. } => {
                f.write_str(command)
            }
            Action::Read { path }
            | Action::Write { path, .. }
            | Action::Edit { path, .. }
            | Action::Delete { path }
            | Action::List { path, .. } => f.write_str(path),
            Action::Move { from, to } => write!(f, "{from} to {to}"),
            Action::Search(search) => write!(f, "{} in {}", search.pattern, search.path),
            Action::Fetch { url } => f.write_str(url),
            Action::Mcp { arguments, .. } => write!(f, "{arguments}"),
            Action::Several { actions } => {
                actions.iter().enumerate().try_for_each(|(at, action)| {
                    f.write_str(if at == 0 { "" } else { ", " })?;
                    action.write_subject(f)
                })
            }
            Action::Other => Ok(()),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::Path { path, .. } => write!(f, "{}", path.display()),
            Target::Unknown { pattern } => write!(f, "an unknown path ({pattern})"),
        }
    }
}

impl fmt::Display for EffectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            EffectKind::Run { argv, .. } => write!(f, "runs {}", argv.join(" ")),
            EffectKind::Read { target, reading } => match reading {
                Reading::Shown | Reading::Swept { .. } => write!(f, "reads {target}"),
                Reading::Loaded => write!(f, "loads {target}"),
                Reading::Copied => write!(f, "copies {target}"),
            },
            EffectKind::List { target } => write!(f, "lists {target}"),
            EffectKind::Write { target, mode, .. } => write!(f, "{} {target}", mode.verb()),
            EffectKind::Delete { target } => write!(f, "deletes {target}"),
            EffectKind::Move { from, to } => write!(f, "moves {from} to {to}"),
            EffectKind::Send { target, to } => write!(f, "sends {target} to {to}"),
            EffectKind::Fetch { method, url, .. } => write!(f, "requests {method} {url}"),
            EffectKind::Leak { what, how } => write!(f, "{} {what}", how.verb()),
            EffectKind::Git { change, .. } => change.fmt(f),
            EffectKind::Hazard { what, .. } | EffectKind::Request { what } => f.write_str(what),
            EffectKind::Unknown { what, .. } => write!(f, "unknown: {what}"),
        }
    }
}

impl fmt::Display for GitChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |paths: &[PathBuf]| {
            paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
        };
        match self {
            GitChange::Discard { paths, kinds } => {
                write!(f, "discards {kinds} work in {}", list(paths))
            }
            GitChange::Restore { files } => write!(f, "restores {} from a commit", list(files)),
            GitChange::Save { paths, kinds } => write!(f, "saves {kinds} work in {}", list(paths)),
            GitChange::Stash { paths, kinds } => {
                write!(f, "stashes {kinds} work in {}", list(paths))
            }
            GitChange::Unsettled { .. } => f.write_str("goes on even if git failed"),
            GitChange::Unstash { .. } => f.write_str("brings stashed work back"),
            GitChange::DropRef { name, replacement: None } => write!(f, "deletes {name}"),
            GitChange::DropRef { name, replacement: Some(to) } => write!(f, "moves {name} to {to}"),
            GitChange::AddRef { name, start } => write!(f, "makes {name} at {start}"),
            GitChange::DropStash { entry: Some(entry) } => write!(f, "drops stash@{{{entry}}}"),
            GitChange::DropStash { entry: None } => f.write_str("drops every stash"),
            GitChange::AddWorktree { path } => write!(f, "adds the worktree {}", path.display()),
            GitChange::PushWithLease { remote, branch } => {
                write!(f, "forces {branch} on {remote}, with a lease")
            }
        }
    }
}

impl fmt::Display for WorkKinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.unstaged, "unstaged"),
            (self.staged, "staged"),
            (self.untracked, "untracked"),
            (self.ignored, "ignored"),
        ];
        let names: Vec<_> = kinds.iter().filter(|(on, _)| *on).map(|(_, name)| *name).collect();
        f.write_str(&names.join(" and "))
    }
}

impl WriteMode {
    pub fn verb(self) -> &'static str {
        match self {
            WriteMode::Create | WriteMode::MakeDir => "creates",
            WriteMode::Replace => "overwrites",
            WriteMode::Edit => "edits",
            WriteMode::Erase => "erases the contents of",
            WriteMode::Attributes => "changes the attributes of",
            WriteMode::TreeAttributes => "changes the attributes of everything in",
        }
    }
}

impl Leak {
    pub fn verb(self) -> &'static str {
        match self {
            Leak::Printed => "prints",
            Leak::Stored => "writes to a file",
            Leak::Sent => "sends out",
        }
    }
}
