//! The two ends of the socket between a run and the MCP servers that its agent starts.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::lines::{Connection, FromAgent, Heard, ToAgent, VERSION};
use crate::mcp::SERVER_NAME;
use crate::{Outcome, Reply, Tool, World};

/// A socket's whole path has to fit in about 100 bytes.
const LONGEST_TEMP_PATH: usize = 70;

const WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 2_000_000 };

/// A host may start its server several times, and use any of them. All share one world.
pub(super) struct Bridge {
    listener: UnixListener,
    /// The one that was heard last is at the end.
    connections: Vec<Connection>,
    pub was_used: bool,
    _folder: TempDir,
}

impl Bridge {
    /// Tells `agent` how to start `server`.
    pub fn open(server: &[String], agent: &mut Command) -> io::Result<Self> {
        let fits =
            |it: &std::path::PathBuf| it.is_absolute() && it.as_os_str().len() <= LONGEST_TEMP_PATH;
        let temp = Some(std::env::temp_dir()).filter(fits).unwrap_or_else(|| "/tmp".into());
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("jackstay-").permissions(private).tempdir_in(temp)?;
        let (socket, config) = (folder.path().join("world"), folder.path().join("mcp.json"));
        let listener = UnixListener::bind(&socket)?;
        listener.set_nonblocking(true)?;
        let words = [server, &[socket.to_string_lossy().into_owned()]].concat();
        let entry = json!({ "command": words[0], "args": words[1..] });
        std::fs::write(&config, json!({ "mcpServers": { SERVER_NAME: entry } }).to_string())?;
        agent.env("JACKSTAY_MCP_CONFIG", config).env("JACKSTAY_MCP_COMMAND", &words[0]);
        agent.env("JACKSTAY_MCP_ARGS", entry["args"].to_string());
        Ok(Self { listener, connections: Vec::new(), was_used: false, _folder: folder })
    }

    pub fn listen(&mut self, world: &dyn World) -> Heard {
        if let Ok(mut connection) = self.listener.accept().and_then(|it| Connection::new(it.0)) {
            let (task, tools) = (world.task().to_owned(), world.described_tools());
            connection.send(&ToAgent::Start {
                version: VERSION,
                task,
                tools,
                parameters: world.parameters(),
                capture: false,
            });
            self.connections.push(connection);
            self.was_used = true;
        }
        let Some(ready) = self.ready() else {
            return if self.connections.is_empty() { Heard::End } else { Heard::Nothing };
        };
        let mut connection = self.connections.remove(ready);
        match connection.listen() {
            Heard::End => Heard::Nothing,
            heard => {
                self.connections.push(connection);
                heard
            }
        }
    }

    pub fn last_heard(&mut self) -> Option<&mut Connection> {
        self.connections.last_mut()
    }

    fn ready(&self) -> Option<usize> {
        let interest = |it: &Connection| {
            if it.has_work() { PollFlags::IN | PollFlags::OUT } else { PollFlags::IN }
        };
        let mut watched = Vec::from_iter(
            self.connections.iter().map(|it| PollFd::new(it.socket(), interest(it))),
        );
        watched.push(PollFd::new(&self.listener, PollFlags::IN));
        poll(&mut watched, Some(&WAIT)).ok()?;
        watched[..self.connections.len()].iter().position(|it| !it.revents().is_empty())
    }
}

/// The world of a run in another process.
pub struct RemoteWorld {
    stream: BufReader<UnixStream>,
    task: String,
    tools: Vec<Tool>,
}

fn receive(stream: &mut impl BufRead) -> io::Result<ToAgent> {
    let mut line = String::new();
    stream.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

impl RemoteWorld {
    pub fn connect(socket: &Path) -> io::Result<Self> {
        let mut stream = BufReader::new(UnixStream::connect(socket)?);
        match receive(&mut stream)? {
            ToAgent::Start { version: VERSION, task, tools, .. } => {
                Ok(Self { stream, task, tools })
            }
            _ => Err(io::Error::other("it belongs to another version of Jackstay")),
        }
    }

    fn ask(&mut self, call: &FromAgent) -> io::Result<ToAgent> {
        self.stream.get_mut().write_all((serde_json::to_string(call)? + "\n").as_bytes())?;
        receive(&mut self.stream)
    }
}

impl World for RemoteWorld {
    fn task(&self) -> &str {
        &self.task
    }

    fn tools(&self) -> Vec<Tool> {
        self.tools.clone()
    }

    fn call(&mut self, tool: &str, args: Value) -> Result<Reply, Outcome> {
        match self.ask(&FromAgent::Call { tool: tool.to_owned(), args }) {
            Ok(ToAgent::Result(reply)) => Ok(reply),
            _ => Err(Outcome::Crashed("it made a call after its run was over".to_owned())),
        }
    }
}
