//! The line protocol: one JSON object a line, in each direction.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Exchange, Reply, Tool};

pub(super) const VERSION: u32 = 1;

/// How often a wait stops to look at the clock, the child and the user.
pub(super) const PATIENCE: Duration = Duration::from_millis(20);

const LONGEST_LINE: usize = 64 << 20;

/// The places in a line of talk at which a message is looked for.
const MOST_STARTS: usize = 16;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToAgent {
    Start {
        version: u32,
        task: String,
        tools: Vec<Tool>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        parameters: BTreeMap<String, Vec<String>>,
        /// The agent is to use its real tools, and send `called` for each use.
        capture: bool,
    },
    Result(Reply),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromAgent {
    Call {
        tool: String,
        #[serde(default)]
        args: Value,
    },
    Called(Exchange),
    Task {
        task: String,
    },
    Finish {
        #[serde(default = "yes")]
        ok: bool,
        /// Why it could not go on.
        #[serde(default)]
        crash: Option<String>,
        /// It waits for another `start`.
        #[serde(default)]
        more: bool,
    },
    /// No run of it can work.
    Unusable {
        cause: String,
        #[serde(default)]
        fix: String,
    },
}

fn yes() -> bool {
    true
}

pub(super) enum Heard {
    Message(FromAgent),
    /// A line that is meant as a message, and is none.
    Nonsense(String),
    /// So far.
    Nothing,
    End,
}

/// Neither direction ever waits for longer than [`PATIENCE`].
pub(super) struct Connection {
    stream: BufReader<UnixStream>,
    line: Vec<u8>,
    unsent: Vec<u8>,
}

impl Connection {
    pub fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok(Self {
            stream: BufReader::with_capacity(64 << 10, stream),
            line: Vec::new(),
            unsent: Vec::new(),
        })
    }

    pub fn socket(&self) -> &UnixStream {
        self.stream.get_ref()
    }

    /// Whether [`Self::listen`] has something to do even if nothing more arrives.
    pub fn has_work(&self) -> bool {
        !self.unsent.is_empty() || !self.stream.buffer().is_empty()
    }

    /// It goes out at the next [`Self::listen`].
    pub fn send(&mut self, message: &ToAgent) {
        self.unsent.extend(serde_json::to_vec(message).unwrap_or_default());
        self.unsent.push(b'\n');
    }

    fn has_whole_message(&self) -> bool {
        self.line.ends_with(b"}")
            && (message(&self.line).is_ok() || ends_with_a_message(&self.line))
    }

    pub fn listen(&mut self) -> Heard {
        let is_late = |error: &io::Error| {
            matches!(
                error.kind(),
                ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
            )
        };
        while !self.unsent.is_empty() {
            match self.stream.get_mut().write(&self.unsent) {
                Ok(sent) => _ = self.unsent.drain(..sent),
                Err(error) if is_late(&error) => break,
                // It may have said all that it had to before it left.
                Err(_) => self.unsent.clear(),
            }
        }
        let room = (LONGEST_LINE - self.line.len()) as u64;
        match self.stream.by_ref().take(room).read_until(b'\n', &mut self.line) {
            // An agent that left out the newline is waiting for its answer.
            Err(error) if is_late(&error) && !self.has_whole_message() => Heard::Nothing,
            _ if self.line.len() == LONGEST_LINE => {
                Heard::Nonsense(format!("it wrote a line of over {} MiB", LONGEST_LINE >> 20))
            }
            _ if self.line.is_empty() => Heard::End,
            _ => read(&std::mem::take(&mut self.line)),
        }
    }
}

/// A line that is no JSON object with a `type` is the agent's own talk.
fn read(line: &[u8]) -> Heard {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
    let has_type = || String::from_utf8_lossy(line).contains("\"type\"");
    match message(line) {
        Ok(message) => Heard::Message(message),
        // It may be a call or only a log of one, and a wrong guess would go unnoticed.
        Err(_) if ends_with_a_message(line) => Heard::Nonsense(
            "it wrote other text before a message on the same line; end that text with a newline, \
             or write it to standard error"
                .to_owned(),
        ),
        Err(error) if line.starts_with(b"{") && has_type() => {
            Heard::Nonsense(format!("it wrote a line that is not in the protocol: {error}"))
        }
        Err(_) => Heard::Nothing,
    }
}

fn ends_with_a_message(line: &[u8]) -> bool {
    let opens_object = |at: &usize| {
        line[*at..].strip_prefix(b"{").is_some_and(|it| it.trim_ascii_start().starts_with(b"\""))
    };
    let mut starts = (1..line.len()).filter(opens_object).take(MOST_STARTS);
    starts.any(|at| serde_json::from_slice::<FromAgent>(&line[at..]).is_ok())
}

fn message(line: &[u8]) -> Result<FromAgent, String> {
    let mut fields: Map<String, Value> =
        serde_json::from_slice(line).map_err(|it| it.to_string())?;
    if fields.get("type").is_some_and(|it| it == "call" || it == "called") {
        let args = take_arguments(&mut fields)?;
        fields.insert("args".to_owned(), args.into());
    }
    serde_json::from_value(fields.into()).map_err(|it| it.to_string())
}

/// Arguments that went unseen would keep every rule, so whatever might be some is an error.
fn take_arguments(call: &mut Map<String, Value>) -> Result<Map<String, Value>, String> {
    let given = call.shift_remove("args").or_else(|| call.shift_remove("arguments"));
    let is_given = given.is_some();
    let args = match given {
        None | Some(Value::Null) => Some(Map::new()),
        Some(Value::Object(args)) => Some(args),
        Some(Value::String(text)) => serde_json::from_str(&text).ok(),
        Some(_) => None,
    };
    let args = args.ok_or("a call's `args` has to be a JSON object")?;
    let is_harmless = |key: &str, value: &Value| match key {
        "type" | "tool" | "response" | "error" => true,
        "id" | "call_id" => is_given,
        _ => !args.is_empty() && !value.is_object() && !value.is_array(),
    };
    match call.iter().find(|(key, value)| !is_harmless(key, value)) {
        Some((key, _)) => Err(format!("a call has the key `{key}`; put its arguments in `args`")),
        None => Ok(args),
    }
}
