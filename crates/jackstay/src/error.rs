//! The one place where a failure gets its next step and its exit code.

use std::fmt::Display;
use std::process::ExitCode;

use jackstay_engine::{
    AgentError, ApprovalError, BacktestError, ChartError, CheckpointError, DecisionError,
    FindError, HistoryError, ImportError, LaterVersion, Located, ReplayError, ScarError,
    SetupError, StoreError, UnknownName,
};

use jackstay_model::Objection;
use jackstay_model::text::printable;

use crate::terminal::Terminal;

pub const INTERNAL: u8 = 1;
pub const BAD_INPUT: u8 = 2;
pub const FINDING: u8 = 3;
pub const STALE: u8 = 4;
pub const INTERRUPTED: u8 = 130;

pub fn exit_code(has_finding: bool) -> ExitCode {
    if has_finding { FINDING.into() } else { ExitCode::SUCCESS }
}

#[derive(Debug)]
pub struct Error {
    pub code: u8,
    pub message: String,
    /// Lines that show the place, printed as they are.
    pub excerpt: Vec<String>,
    pub hint: Option<String>,
}

impl Error {
    pub fn internal(cause: impl Display) -> Self {
        Self::new(INTERNAL, cause, None)
    }

    fn new(code: u8, cause: impl Display, hint: Option<String>) -> Self {
        Self { code, message: cause.to_string(), excerpt: Vec::new(), hint }
    }

    pub fn bad_input(cause: impl Display, hint: impl Into<String>) -> Self {
        Self::new(BAD_INPUT, cause, Some(hint.into()))
    }

    /// As `--json` prints it.
    pub fn as_json(&self) -> serde_json::Value {
        crate::terminal::error_as_json(&self.message, &self.excerpt, self.hint.as_deref())
    }

    pub fn report(&self, terminal: &Terminal) -> ExitCode {
        terminal.error(&self.message, &self.excerpt, self.hint.as_deref());
        self.code.into()
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.message)?;
        self.excerpt.iter().chain(&self.hint).try_for_each(|it| write!(formatter, "\n{it}"))
    }
}

impl From<Objection> for Error {
    fn from(Objection { rule, reason, instead, .. }: Objection) -> Self {
        Self::new(FINDING, format!("the guard stops this call ({rule}): {reason}"), Some(instead))
    }
}

impl From<DecisionError> for Error {
    fn from(error: DecisionError) -> Self {
        match error {
            DecisionError::Unusable { message, fix } => Self::bad_input(message, fix),
            DecisionError::Store(_) => {
                let hint = "from a sandboxed shell, use the MCP tool `record_decision`";
                Self::new(INTERNAL, error, Some(hint.to_owned()))
            }
        }
    }
}

impl From<UnknownName> for Error {
    fn from(error: UnknownName) -> Self {
        let hint = format!("did you mean `{}`?", error.nearest.join("` or `"));
        Self::bad_input(error, hint)
    }
}

impl From<ScarError> for Error {
    fn from(error: ScarError) -> Self {
        let hint = match &error {
            ScarError::Rule(cause) => {
                let error = Self::bad_input(&error, &cause.fix);
                return Self { excerpt: cause.pointer().into(), ..error };
            }
            ScarError::Unusable { fix, .. } => (*fix).to_owned(),
            ScarError::NotFound { nearest, .. } if nearest.is_empty() => {
                "there are none here; `jackstay scar propose` makes one".to_owned()
            }
            ScarError::NotFound { nearest, .. } => {
                format!("did you mean `{}`?", nearest.join("` or `"))
            }
            ScarError::Ambiguous { .. } => "give more of the id".to_owned(),
            ScarError::Store(_) => return Self::internal(error),
        };
        Self::bad_input(error, hint)
    }
}

impl From<ReplayError> for Error {
    fn from(error: ReplayError) -> Self {
        let hint = match error {
            ReplayError::Scar(error) => return error.into(),
            ReplayError::History(error) => return error.into(),
            ReplayError::Agent(AgentError::Interrupted) => {
                return Self::new(INTERRUPTED, error, None);
            }
            ReplayError::Load(ref cause) => cause.fix.to_owned(),
            ReplayError::Write(_) => "name a file in a folder that you can write to".to_owned(),
            ReplayError::Agent(AgentError::Unusable { ref fix, .. })
            | ReplayError::Unusable { ref fix, .. } => fix.clone(),
        };
        Self::bad_input(error, hint)
    }
}

impl From<ChartError> for Error {
    fn from(error: ChartError) -> Self {
        let (code, listed, hint): (_, &[Located], _) = match &error {
            ChartError::Unknown { nearest, .. } if nearest.is_empty() => {
                (BAD_INPUT, &[], "`jackstay chart survey` shows which files are charted")
            }
            ChartError::Unknown { nearest, .. } => (BAD_INPUT, nearest, "those are the nearest"),
            ChartError::Ambiguous { candidates, .. } => {
                (BAD_INPUT, candidates, "give more of the name, or FILE:LINE")
            }
            ChartError::Unusable { fix, .. } => (BAD_INPUT, &[], fix),
            ChartError::Declaration { fix, .. } | ChartError::Untestable { fix, .. } => {
                (BAD_INPUT, &[], fix)
            }
            ChartError::Stale { .. } => {
                (STALE, &[], "nothing was changed; read it again with `jackstay scope`")
            }
            ChartError::Refused(_) => (FINDING, &[], "nothing was changed"),
            ChartError::Store(StoreError::NoSuchVersion(_)) => (
                BAD_INPUT,
                &[],
                "name a commit, or a snapshot id that `scope` or `chart survey` printed here",
            ),
            ChartError::Store(StoreError::TooLarge(_)) => {
                (BAD_INPUT, &[], "run it in a repository, or in a smaller folder")
            }
            ChartError::Store(_) | ChartError::Write(_) => return Self::internal(error),
        };
        let line = |it: &Located| {
            printable(&format!("{}  {}  {}", it.name, it.kind.name(), it.place())).into_owned()
        };
        Self {
            excerpt: listed.iter().map(line).collect(),
            ..Self::new(code, &error, Some(hint.to_owned()))
        }
    }
}

impl From<ApprovalError> for Error {
    fn from(error: ApprovalError) -> Self {
        match error {
            ApprovalError::NoSuchCode(_) => Self::bad_input(
                error,
                "`jackstay approve` lists the waiting calls; a code lasts a day",
            ),
            ApprovalError::NoSuchDecision(_) => {
                Self::bad_input(error, "`jackstay policy show` lists the saved decisions")
            }
            ApprovalError::Later(_) => Self::bad_input(error, LaterVersion::FIX),
            ApprovalError::Store(_) => Self::internal(error),
        }
    }
}

impl From<ImportError> for Error {
    fn from(error: ImportError) -> Self {
        match error {
            ImportError::Store(_) => Self::internal(error),
            _ => Self::bad_input(
                error,
                "name a transcript or a folder of them, or nothing to search the hosts' own folders",
            ),
        }
    }
}

impl From<BacktestError> for Error {
    fn from(error: BacktestError) -> Self {
        Self::bad_input(error, "give a file that `jackstay policy lint FILE` accepts")
    }
}

impl From<HistoryError> for Error {
    fn from(error: HistoryError) -> Self {
        let hint = match error {
            HistoryError::Step(FindError::NotFound(_)) => {
                "`jackstay log` lists the steps; give at least four digits of an id"
            }
            HistoryError::Step(FindError::Ambiguous(_)) => "give more digits of the id",
            HistoryError::NoSuchRun(_) => "`jackstay status` lists the runs",
            HistoryError::SeveralRuns { .. } => "give one of these names whole",
            HistoryError::ShortText(_) => "give the text with what stands around it",
            HistoryError::Blame(_) => "name a file of this worktree, as PATH or PATH:LINE",
            HistoryError::Store(_) => return Self::internal(error),
        };
        Self::bad_input(error, hint)
    }
}

impl From<CheckpointError> for Error {
    fn from(error: CheckpointError) -> Self {
        use CheckpointError::*;
        let (code, hint) = match error {
            NothingToUndo => (
                BAD_INPUT,
                "build output is not saved, and an agent sees only its own steps; \
                 `jackstay checkpoint list` shows what is saved",
            ),
            NotFound { nearest: Some(ref label), .. } => {
                return Self::bad_input(&error, format!("did you mean `{label}`?"));
            }
            NotFound { .. } | TooOld => {
                (BAD_INPUT, "`jackstay checkpoint list` shows what is saved")
            }
            Ambiguous(_) => (BAD_INPUT, "give more of the id"),
            SeveralAgents(_) => (BAD_INPUT, "choose one with --agent"),
            NotItsOwn(_) => (BAD_INPUT, "ask the user to run this in their own terminal"),
            Outside(_) => (BAD_INPUT, "checkpoints hold only the worktree's own files"),
            Stale => (STALE, "nothing was changed; run it again"),
            Refused(_) => return Self::new(BAD_INPUT, error, None),
            Io(_) => return Self::internal(error),
        };
        Self::new(code, error, Some(hint.to_owned()))
    }
}

impl From<SetupError> for Error {
    fn from(error: SetupError) -> Self {
        let (code, hint) = match error {
            SetupError::Malformed { .. } => (
                BAD_INPUT,
                "nothing was changed; fix that line, or leave its host out with --agents",
            ),
            SetupError::Read { .. } => {
                (BAD_INPUT, "make it a file that you can read, then try again")
            }
            SetupError::Changed { .. } => (BAD_INPUT, "nothing was changed; try again"),
            SetupError::Record { .. } => (
                BAD_INPUT,
                "use the release that wrote it, or delete it; `uninstall` then still removes our entries",
            ),
            SetupError::NoSuchScope(_) => (BAD_INPUT, "use `--scope global` or `--scope repo`"),
            SetupError::StillInUse(_) => {
                (BAD_INPUT, "nothing was changed; leave out --purge, or --agents")
            }
            SetupError::NoHome => (BAD_INPUT, "set HOME to your home folder"),
            SetupError::Write { .. } => (INTERNAL, "make its folder writable, then try again"),
            SetupError::Backup { .. } => (
                INTERNAL,
                "the file was left alone; set JACKSTAY_STATE_DIR to a folder that you can write to",
            ),
        };
        Self::new(code, error, Some(hint.to_owned()))
    }
}
