//! What a call would do.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Effect {
    #[serde(flatten)]
    pub kind: EffectKind,
    /// The start of the command that leads to this effect. It is always the agent's own text.
    pub origin: Arc<str>,
    /// The script or task in which it happens, if it is not in the call itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Arc<str>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "effect", rename_all = "snake_case")]
pub enum EffectKind {
    /// A program, wrapper or script starts. `argv[0]` is its bare name.
    Run {
        argv: Vec<String>,
        /// The name as it was written, if that has a folder in it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        written: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        course: Course,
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
        /// The length of `result`, by which the file is recognised later.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        size: Option<u64>,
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
    /// An HTTP request is made, whether or not it changes anything.
    Fetch {
        method: String,
        url: String,
        /// With the headers, and `*` for what is only known when it runs.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        body: String,
    },
    /// Something changes on another machine, by a push, a request or a remote command.
    Request {
        what: String,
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
        /// The whole command, with the variables, folder and machine that could change its aim.
        command: String,
    },
    Unknown {
        cause: Unknown,
        what: String,
    },
}

/// The part that a run plays in its call.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Course {
    /// The effects that happen only if it succeeds: from a position, up to but not including another.
    #[serde(skip_serializing_if = "is_default")]
    pub gated: Vec<(usize, usize)>,
    /// The call succeeds only if it does.
    #[serde(skip_serializing_if = "is_default")]
    pub decides: bool,
    /// The shell does it itself, as with `cd`.
    #[serde(skip_serializing_if = "is_default")]
    pub builtin: bool,
    /// The start of the statements that it is fed, if it is a database client.
    #[serde(skip_serializing_if = "is_default")]
    pub input: String,
    /// Where it runs, if that is not where the call starts.
    #[serde(skip_serializing_if = "is_default")]
    pub folder: String,
    /// For a push: its remote and refs, with those that git chooses spelt out.
    #[serde(skip_serializing_if = "is_default")]
    pub destination: Vec<String>,
}

impl Course {
    pub fn gates(&self, position: usize) -> bool {
        self.gated.iter().any(|&(start, end)| (start..end).contains(&position))
    }

    /// Keeps the positions right once only the effects at `kept`, which is sorted, are left.
    pub fn renumber(&mut self, kept: &[usize]) {
        for (start, end) in &mut self.gated {
            *start = kept.partition_point(|it| it < start);
            *end = kept.partition_point(|it| it < end);
        }
        self.gated.retain(|(start, end)| start < end);
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WriteMode {
    /// Nothing is there yet.
    Create,
    /// A new folder with nothing in it.
    MakeDir,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Leak {
    Printed,
    Stored,
    Sent,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GitChange {
    /// Throws away the given kinds of work below `paths`.
    Discard {
        paths: Vec<PathBuf>,
        kinds: WorkKinds,
    },
    /// Gives these files the contents that they have in another commit.
    Restore {
        files: Vec<PathBuf>,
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
    /// What follows runs even if the git commands before it failed or were undone.
    Unsettled {
        /// Whether that puts an earlier commit in doubt too.
        unsaves: bool,
    },
    /// Brings stashed work back into the tree.
    Unstash {
        entry: usize,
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WorkKinds {
    /// Differences between the files and the index.
    pub unstaged: bool,
    /// Differences between the index and the last commit.
    pub staged: bool,
    pub untracked: bool,
    pub ignored: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "UnknownCause")]
pub enum Unknown {
    /// A program that no table describes.
    Program,
    /// Code that does not parse, is in a language we cannot read, or is assembled as it runs.
    Code,
    /// A shell or an interpreter that waits to be typed at.
    Typed,
    /// The call is past a limit on size, nesting or steps.
    Limit,
}

/// An earlier call of the same agent that ran.
#[derive(Debug, Clone, PartialEq)]
pub struct PastCall {
    /// When it was judged, in milliseconds since the Unix epoch.
    pub time: u64,
    pub effects: Vec<Effect>,
}

impl EffectKind {
    pub fn write(target: Target, mode: WriteMode, result: Option<Arc<str>>) -> Self {
        let size = result.as_ref().map(|text| text.len() as u64);
        EffectKind::Write { target, mode, result, size }
    }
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
