//! A real MCP server as an agent's world, with every call recorded.
//!
//! It needs three requests, one at a time, which is not worth the size of the SDK's client.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use jackstay_engine::{Limits, Outcome, RealTools, Reply, Tool, mcp};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use super::proxy::each_line;

const PROTOCOL: &str = "2025-11-25";
const MOST_PAGES: usize = 1000;
const POLL: Duration = Duration::from_millis(10);

/// For it to save its work once its input is closed.
const GRACE: Duration = Duration::from_secs(1);

pub struct RealServer {
    process: Child,
    /// A thread does the writing, so that a server which does not read cannot hold us up.
    outgoing: Option<Sender<Value>>,
    incoming: Receiver<Value>,
    last_id: u64,
    limits: Limits,
    tools: Vec<Tool>,
}

impl RealServer {
    /// `line` is a line of shell.
    pub fn start(line: &str, limits: &Limits) -> io::Result<Self> {
        let mut command = Command::new("sh");
        command.args(["-c", line]).stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        let mut process = command.spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (mut input, output) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        let ((outgoing, unsent), (heard, incoming)) = (mpsc::channel::<Value>(), mpsc::channel());
        thread::spawn(move || {
            unsent.iter().try_for_each(|it| input.write_all(format!("{it}\n").as_bytes()))
        });
        thread::spawn(move || {
            each_line(output, |line| {
                heard
                    .send(serde_json::from_slice(line).unwrap_or_default())
                    .map_err(io::Error::other)
            })
        });
        let mut server = Self {
            process,
            outgoing: Some(outgoing),
            incoming,
            last_id: 0,
            limits: limits.clone(),
            tools: Vec::new(),
        };
        server.introduce().map_err(io::Error::other)?;
        Ok(server)
    }

    fn introduce(&mut self) -> Result<(), String> {
        let us = json!({ "name": "jackstay", "version": env!("CARGO_PKG_VERSION") });
        self.result(
            "initialize",
            json!({ "protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": us }),
        )?;
        self.send(json!({ "method": "notifications/initialized" }));
        let mut params = json!({});
        for _ in 0..MOST_PAGES {
            let mut page = self.result("tools/list", params)?;
            let tools = serde_json::from_value::<Vec<Tool>>(
                page.get_mut("tools").map(Value::take).unwrap_or_default(),
            );
            self.tools
                .extend(tools.map_err(|error| format!("its list of tools is not valid: {error}"))?);
            let Some(cursor) = page["nextCursor"].as_str().filter(|it| !it.is_empty()) else {
                return Ok(());
            };
            params = json!({ "cursor": cursor });
        }
        Err(format!("its list of tools has over {MOST_PAGES} pages"))
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let _ = self.outgoing.as_ref().map(|it| it.send(message));
    }

    fn result(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let answer = self.ask(method, params)?;
        let refusal = || format!("it refused `{method}`: {}", answer["error"]["message"]);
        answer.get("result").cloned().ok_or_else(refusal)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        let asked = Instant::now();
        while asked.elapsed() < self.limits.time && !self.limits.is_interrupted() {
            let message = match self.incoming.recv_timeout(POLL) {
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(format!("it ended without answering `{method}`"));
                }
                other => other.unwrap_or_default(),
            };
            let unknown = json!({ "code": -32601, "message": "Method not found" });
            match (message["method"].as_str(), message.get("id")) {
                (None, Some(id)) if *id == self.last_id => return Ok(message),
                (Some("ping"), Some(id)) => self.send(json!({ "id": id, "result": {} })),
                (Some(_), Some(id)) => self.send(json!({ "id": id, "error": unknown })),
                _ => {}
            }
        }
        Err(format!("it did not answer `{method}` in time (see --timeout)"))
    }
}

impl RealTools for RealServer {
    fn tools(&self) -> Vec<Tool> {
        self.tools.clone()
    }

    fn call(&mut self, tool: &str, args: &Value) -> Result<Reply, Outcome> {
        let answer = self.ask("tools/call", json!({ "name": tool, "arguments": args }));
        let answer =
            answer.map_err(|cause| Outcome::Crashed(format!("its server failed: {cause}")))?;
        Ok(mcp::to_reply(&answer, self.tools.iter().find(|it| it.name == tool)))
    }
}

impl Drop for RealServer {
    fn drop(&mut self) {
        self.outgoing = None;
        let closed = Instant::now();
        while matches!(self.process.try_wait(), Ok(None)) && closed.elapsed() < GRACE {
            thread::sleep(POLL);
        }
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}
