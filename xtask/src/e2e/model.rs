//! A model server on loopback that makes the tool calls it is given, one at a time.

use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::Value;
use tiny_http::{Header, Method, Request, Response, Server};

use super::wire::{CLOSING_WORDS, ToolCall, Wire};

pub(super) struct Model {
    server: Server,
    wire: &'static dyn Wire,
    /// One for each turn so far; `None` ends the conversation.
    replies: Vec<Option<ToolCall>>,
    /// The request that waits for the next reply.
    waiting: Option<Request>,
    /// The text of each tool result.
    pub(super) results: Vec<String>,
    /// The body of every request.
    pub(super) everything: String,
    /// The body of the request that waits, or did last.
    pub(super) latest: String,
    /// How often the model has ended its turn.
    pub(super) endings: usize,
}

impl Model {
    pub(super) fn new(wire: &'static dyn Wire) -> Result<Self> {
        let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
        let (replies, results, everything, latest, endings) = Default::default();
        Ok(Self { server, wire, replies, waiting: None, results, everything, latest, endings })
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Whether the host has dealt with every reply and asks for another.
    pub(super) fn is_awaited(&self) -> bool {
        self.waiting.is_some()
    }

    pub(super) fn reply(&mut self, call: Option<ToolCall>) -> Result<()> {
        let turn = self.replies.len();
        self.replies.push(call);
        self.waiting.take().map_or(Ok(()), |http| self.respond(http, turn))
    }

    /// Takes one request, if one comes in time. Its turn is the number of results in it, so a
    /// request that is sent again gets the same reply.
    pub(super) fn serve(&mut self, patience: Duration) -> Result<()> {
        let Some(mut http) = self.server.recv_timeout(patience)? else { return Ok(()) };
        if *http.method() != Method::Post {
            return Ok(http.respond(Response::empty(404))?);
        }
        let body = std::io::read_to_string(http.as_reader())?;
        self.everything.push_str(&body);
        let request: Value = serde_json::from_str(&body).unwrap_or_default();
        // A side request, such as for a title, offers no tools.
        if request["tools"].as_array().is_none_or(Vec::is_empty) {
            return stream(http, self.wire.reply(0, None));
        }
        let results = self.wire.results(&request);
        if results.len() < self.replies.len() {
            return self.respond(http, results.len());
        }
        (self.results, self.waiting, self.latest) = (results, Some(http), body);
        Ok(())
    }

    /// Answers any request that comes in time with `words`, or leaves it waiting if there are none.
    pub(super) fn only_say(&mut self, words: Option<&str>, patience: Duration) -> Result<()> {
        let Some(mut http) = self.server.recv_timeout(patience)? else { return Ok(()) };
        if *http.method() != Method::Post {
            return Ok(http.respond(Response::empty(404))?);
        }
        self.everything.push_str(&std::io::read_to_string(http.as_reader())?);
        let Some(words) = words else {
            self.waiting = Some(http);
            return Ok(());
        };
        let [usual, own] = [CLOSING_WORDS, words].map(|it| Value::from(it).to_string());
        stream(http, self.wire.reply(0, None).replace(&usual, &own))
    }

    fn respond(&mut self, http: Request, turn: usize) -> Result<()> {
        self.endings += usize::from(self.replies[turn].is_none());
        stream(http, self.wire.reply(turn, self.replies[turn].as_ref()))
    }
}

fn stream(http: Request, events: String) -> Result<()> {
    let header = Header::from_bytes("Content-Type", "text/event-stream")
        .map_err(|()| anyhow!("bad header"))?;
    Ok(http.respond(Response::from_string(events).with_header(header))?)
}
