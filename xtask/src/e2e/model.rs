//! A model server on loopback that makes a fixed list of tool calls.

use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::Value;
use tiny_http::{Header, Method, Response, Server};

pub(super) struct ToolCall {
    pub(super) tool: &'static str,
    pub(super) input: Value,
}

/// One vendor's format for requests and for streamed replies.
pub(super) trait Wire {
    /// False for a host's side requests, such as for a title.
    fn offers_tools(&self, request: &Value) -> bool;
    /// The text of each tool result so far.
    fn results(&self, request: &Value) -> Vec<String>;
    /// The server-sent events that make `call`, or else end the turn.
    fn reply(&self, request: &Value, turn: usize, call: Option<&ToolCall>) -> String;
}

/// What the model was shown.
#[derive(Default)]
pub(super) struct Seen {
    pub(super) results: Vec<String>,
    /// The body of every request.
    pub(super) everything: String,
}

pub(super) struct Model {
    server: Server,
    wire: &'static dyn Wire,
    script: Vec<ToolCall>,
    pub(super) seen: Seen,
}

impl Model {
    pub(super) fn new(wire: &'static dyn Wire, script: Vec<ToolCall>) -> Result<Self> {
        let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
        Ok(Self { server, wire, script, seen: Seen::default() })
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Answers one request, if one comes in time. The next call follows from the number of results
    /// in the request, so a retry does no harm.
    pub(super) fn serve(&mut self, patience: Duration) -> Result<()> {
        let Some(mut http) = self.server.recv_timeout(patience)? else { return Ok(()) };
        if *http.method() != Method::Post {
            return Ok(http.respond(Response::empty(404))?);
        }
        let body = std::io::read_to_string(http.as_reader())?;
        self.seen.everything.push_str(&body);
        let request: Value = serde_json::from_str(&body).unwrap_or_default();
        let results = self.wire.results(&request);
        let call = self.script.get(results.len()).filter(|_| self.wire.offers_tools(&request));
        let reply = self.wire.reply(&request, results.len(), call);
        if results.len() > self.seen.results.len() {
            self.seen.results = results;
        }
        let header = Header::from_bytes("Content-Type", "text/event-stream")
            .map_err(|()| anyhow!("bad header"))?;
        Ok(http.respond(Response::from_string(reply).with_header(header))?)
    }
}
