//! What a call would do.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    #[serde(flatten)]
    pub kind: EffectKind,
    /// The start of the command that has this effect, and the script that holds it, if any.
    pub origin: Arc<str>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "effect", rename_all = "snake_case")]
pub enum EffectKind {
    /// A program starts, with its wrappers removed. `argv[0]` is its bare name.
    Run {
        argv: Vec<String>,
    },
    Read {
        target: Target,
        reading: Reading,
    },
    /// The names inside a folder are shown.
    List {
        target: Target,
    },
    Write {
        target: Target,
        mode: WriteMode,
        /// The whole file as it would be afterwards, where that is known.
        #[serde(skip)]
        result: Option<Arc<str>>,
    },
    /// A file goes, or a folder with all that is in it.
    Delete {
        target: Target,
    },
    Move {
        from: Target,
        to: Target,
    },
    /// A file leaves the machine.
    Send {
        target: Target,
        to: String,
    },
    /// A secret that is not a file is printed, stored or sent.
    Leak {
        what: String,
        how: Leak,
    },
    /// `dir` is where git runs.
    Git {
        dir: Target,
        change: GitChange,
    },
    /// Something that is dangerous whatever the state of the project.
    Hazard {
        class: Hazard,
        what: String,
    },
    Unknown {
        cause: Unknown,
        what: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Target {
    Path {
        /// Absolute, with links followed and letter case as on disk.
        path: PathBuf,
        /// The absolute path as it was written, if a link makes it differ.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        written: Option<PathBuf>,
    },
    /// A path that is only known when the call runs; `pattern` has `*` for what is missing.
    Unknown { pattern: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// The contents may reach the model.
    Shown,
    /// The contents go into a process and no further.
    Loaded,
    Copied,
    /// Reached by way of a folder above it; `exclusion` is the argument that would leave it out.
    Swept {
        exclusion: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteMode {
    /// Nothing is there yet.
    Create,
    /// New contents take the place of the old.
    Replace,
    /// Appended to, patched or edited in place.
    Edit,
    /// Emptied, scrambled, or put back to an older version.
    Erase,
    /// Mode, owner or times change.
    Attributes,
    /// The mode or owner of a folder and of all that is in it changes.
    TreeAttributes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leak {
    Printed,
    Stored,
    Sent,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitChange {
    /// Throws away the given kinds of work below `paths`.
    Discard {
        paths: Vec<PathBuf>,
        kinds: WorkKinds,
    },
    /// Puts the given kinds of work below `paths` into a commit or a stash.
    Save {
        paths: Vec<PathBuf>,
        kinds: WorkKinds,
    },
    /// Takes the given kinds of work out of the tree and into a stash entry.
    Stash {
        paths: Vec<PathBuf>,
        kinds: WorkKinds,
    },
    /// Brings stashed work back into the tree.
    Unstash {
        keeps_entry: bool,
    },
    /// Deletes a ref, or points it at `replacement`.
    DropRef {
        name: String,
        replacement: Option<String>,
    },
    /// Makes a ref that points at `start`.
    AddRef {
        name: String,
        start: String,
    },
    /// Drops one stash entry, or all of them.
    DropStash {
        entry: Option<usize>,
    },
    AddWorktree {
        path: PathBuf,
    },
    /// Forces a push that is refused if the remote branch has moved.
    PushWithLease {
        remote: String,
        branch: String,
    },
}

/// The kinds of unsaved work that a git command touches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkKinds {
    /// Differences between the files and the index.
    pub unstaged: bool,
    /// Differences between the index and the last commit.
    pub staged: bool,
    pub untracked: bool,
    pub ignored: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hazard {
    /// Formats, partitions or overwrites a disk, or cripples the machine.
    Wipe,
    /// Changes the machine's services, users, packages or firewall, or stops it.
    System,
    RunsDownload,
    RunsEncoded,
    /// Runs `aws`, `az` or `gcloud`.
    CloudCli,
    /// Switches Jackstay off.
    GuardOff,
    /// Rewrites history wholesale, or destroys git's means of recovery.
    HistoryRewrite,
    /// Forces or deletes on a git remote.
    RemoteGit,
    /// Deletes or changes files on another machine.
    RemoteFiles,
    /// Drops or empties a database or a volume.
    DataLoss,
    /// Changes a cluster, infrastructure or a hosting account.
    Infrastructure,
    Publish,
    /// Throws away work that is kept somewhere other than git.
    LosesWork,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unknown {
    /// A program that no table describes.
    Program,
    /// Code that does not parse, is in a language we cannot read, or is assembled as it runs.
    Code,
    /// The call is past a limit on size, nesting or steps.
    Limit,
}

impl Target {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Target::Path { path: path.into(), written: None }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Target::Path { path, .. } => Some(path),
            Target::Unknown { .. } => None,
        }
    }

    /// Every name that the target goes by, for rules that judge names.
    pub fn names(&self) -> impl Iterator<Item = &Path> {
        let (first, second) = match self {
            Target::Path { path, written } => (path.as_path(), written.as_deref()),
            Target::Unknown { pattern } => (Path::new(pattern), None),
        };
        std::iter::once(first).chain(second)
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
            EffectKind::Run { argv } => write!(f, "runs {}", argv.join(" ")),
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
            EffectKind::Leak { what, how } => write!(f, "{} {what}", how.verb()),
            EffectKind::Git { change, .. } => change.fmt(f),
            EffectKind::Hazard { what, .. } => f.write_str(what),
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
            GitChange::Save { paths, kinds } => write!(f, "saves {kinds} work in {}", list(paths)),
            GitChange::Stash { paths, kinds } => {
                write!(f, "stashes {kinds} work in {}", list(paths))
            }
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
            WriteMode::Create => "creates",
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
