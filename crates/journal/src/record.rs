//! What one line of the journal holds, and how lines are chained.
//!
//! A line starts with its kind and ends with its parent's id and its own, at a fixed width. So a
//! reader can skip a line unparsed, and a writer finds the head of a chain in a file's last bytes.

use std::ops::RangeInclusive;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fmt, io};

use jackstay_model::AgentId;
use jackstay_secrets::digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::Step;

/// The format of a stored line. Readers skip the versions that they do not know.
pub const VERSION: u32 = 1;

const ID_DIGITS: usize = 16;
const PARENT_KEY: &str = r#","parent":""#;
const ID_KEY: &str = r#"","id":""#;
const CLOSE: &str = r#""}"#;

/// The length of the end of a line that holds its [`Link`].
pub(crate) const LINK_BYTES: usize = PARENT_KEY.len() + ID_KEY.len() + CLOSE.len() + 2 * ID_DIGITS;

/// A hash of a line's content and of its parent's id. The default is the parent of a first line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(inline, description = "")]
pub struct StepId(#[schemars(with = "String")] u64);

impl StepId {
    fn parse(digits: &[u8]) -> Option<Self> {
        u64::from_str_radix(str::from_utf8(digits.get(..ID_DIGITS)?).ok()?, 16).ok().map(Self)
    }

    /// The ids that start with these hexadecimal digits.
    pub(crate) fn starting_with(digits: &str) -> Option<RangeInclusive<Self>> {
        if digits.len() > ID_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let filled =
            |filler: &str| Self::parse((digits.to_owned() + &filler.repeat(ID_DIGITS)).as_bytes());
        Some(filled("0")?..=filled("f")?)
    }

    /// Enough to tell it from the others in any real store.
    pub fn short(self) -> String {
        format!("{:010x}", self.0 >> 24)
    }
}

impl fmt::Display for StepId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl Serialize for StepId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Link {
    pub parent: StepId,
    pub id: StepId,
}

impl Link {
    /// `None` for a torn line.
    pub(crate) fn of(line: &[u8]) -> Option<Self> {
        let end = line.last_chunk::<LINK_BYTES>()?.strip_suffix(CLOSE.as_bytes())?;
        let parent = end.strip_prefix(PARENT_KEY.as_bytes())?;
        let id = parent.get(ID_DIGITS..)?.strip_prefix(ID_KEY.as_bytes())?;
        Some(Self { parent: StepId::parse(parent)?, id: StepId::parse(id)? })
    }

    fn write(self, line: &mut Vec<u8>) {
        let Self { parent, id } = self;
        line.extend(format!("{PARENT_KEY}{parent}{ID_KEY}{id}{CLOSE}\n").bytes());
    }
}

/// Who wrote a line that is not a call, and when.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Note<T> {
    pub version: u32,
    pub time: u64,
    pub agent: AgentId,
    pub worktree: String,
    pub body: T,
}

/// What the user asked of an agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Asked {
    pub text: String,
}

/// What a call gave back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Output {
    /// See [`Step::key`].
    pub call: String,
    pub text: String,
    /// `None` if the host does not say.
    pub failed: Option<bool>,
}

/// The chain went back to just before the step at `to_time`, or that one step was undone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rewound {
    pub to_time: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_undo: bool,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Call,
    Result,
    Prompt,
    Rewind,
}

impl Kind {
    fn opening(self) -> &'static str {
        match self {
            Self::Call => r#"{"kind":"call""#,
            Self::Result => r#"{"kind":"result""#,
            Self::Prompt => r#"{"kind":"prompt""#,
            Self::Rewind => r#"{"kind":"rewind""#,
        }
    }

    /// `None` for a line of another version too.
    pub(crate) fn of(line: &[u8]) -> Option<Self> {
        [Self::Call, Self::Result, Self::Prompt, Self::Rewind].into_iter().find(|kind| {
            let rest = line.strip_prefix(kind.opening().as_bytes());
            rest.is_some_and(|rest| rest.starts_with(br#","version":1,"#))
        })
    }
}

/// The content of a line.
pub(crate) trait Record: Serialize {
    const KIND: Kind;

    /// Adds the line that follows `parent` to `out`, and gives its id.
    fn write(&self, parent: StepId, out: &mut Vec<u8>) -> io::Result<StepId> {
        let start = out.len();
        self.write_unlinked(out)?;
        let hash = digest([&parent.0.to_le_bytes(), &out[start..]]);
        let id = StepId::parse(hash.as_bytes()).unwrap_or_default();
        Link { parent, id }.write(out);
        Ok(id)
    }

    /// The line up to its [`Link`].
    fn write_unlinked(&self, out: &mut Vec<u8>) -> io::Result<()> {
        out.extend(Self::KIND.opening().bytes());
        let brace = out.len();
        serde_json::to_writer(&mut *out, self)?;
        // The record's fields join those around them in one object.
        out[brace] = b',';
        out.pop();
        Ok(())
    }
}

impl Record for Step {
    const KIND: Kind = Kind::Call;
}

impl Record for Note<Output> {
    const KIND: Kind = Kind::Result;
}

impl Record for Note<Asked> {
    const KIND: Kind = Kind::Prompt;
}

impl Record for Note<Rewound> {
    const KIND: Kind = Kind::Rewind;
}

pub(crate) fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis().try_into().unwrap_or(u64::MAX)
}

/// Milliseconds since the Unix epoch.
pub fn now() -> u64 {
    milliseconds(SystemTime::now())
}
