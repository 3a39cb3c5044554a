//! Reads one request and its response for the trace, while they pass.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::Bytes;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::{HeaderMap, Method, StatusCode, Uri, request};
use sse_core::{MessageEvent, SseDecoder, SseEvent};

use super::Proxy;
use super::server::target_of;
use crate::mcp::{LONGEST_MESSAGE, lock};

const SESSION: &str = "mcp-session-id";

pub(super) struct Transfer {
    proxy: Arc<Proxy>,
    /// Within which the request's id is unique: a session, or else this request alone.
    channel: String,
    is_alone: bool,
    /// Our origin, as the client has it.
    origin: String,
    asked: Bytes,
    status: StatusCode,
    reading: Reading,
    /// What has come of the response, and is not yet passed on.
    held: Vec<u8>,
    /// A stream of the HTTP+SSE transport begins by saying where to post.
    may_name_endpoint: bool,
    has_ended: bool,
}

enum Reading {
    Json,
    Events(Box<SseDecoder>),
    Nothing,
}

fn texts_of(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str)> {
    headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)))
}

impl Transfer {
    pub fn begin(proxy: Arc<Proxy>, request: &request::Parts, origin: String, body: Bytes) -> Self {
        let session = request.headers.get(SESSION).and_then(|it| it.to_str().ok());
        let query = request.uri.query().unwrap_or_default();
        let endpoint = lock(&proxy.endpoints).get(query).cloned();
        let shared = session.map(|it| format!("session {it}")).or(endpoint);
        let is_alone = shared.is_none();
        let channel = shared.unwrap_or_else(|| proxy.requests.fetch_add(1, Relaxed).to_string());
        proxy.record(|trace| {
            trace.hear_credentials(texts_of(&request.headers), target_of(&request.uri));
            trace.hear_client(&channel, &body);
        });
        Self {
            may_name_endpoint: request.method == Method::GET && is_alone,
            proxy,
            channel,
            is_alone,
            origin,
            asked: body,
            status: StatusCode::OK,
            reading: Reading::Nothing,
            held: Vec::new(),
            has_ended: false,
        }
    }

    pub fn hear_head(&mut self, status: StatusCode, headers: &HeaderMap) {
        let kind = headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default();
        let limit = NonZeroUsize::new(LONGEST_MESSAGE).unwrap_or(NonZeroUsize::MAX);
        self.status = status;
        self.proxy.record(|trace| trace.hear_credentials(texts_of(headers), ""));
        if headers.get(CONTENT_ENCODING).is_some_and(|it| it != "identity") {
            let warning = "the server compresses an answer unasked, so that is not recorded";
            self.proxy.warn(warning.to_owned());
        }
        self.reading = match kind.to_ascii_lowercase().split(';').next().map(str::trim) {
            Some("text/event-stream") => Reading::Events(Box::new(SseDecoder::with_limit(limit))),
            Some("application/json") => Reading::Json,
            _ => Reading::Nothing,
        };
    }

    /// Gives what to pass on. An answer is recorded before the client can have all of it.
    pub fn hear(&mut self, mut chunk: Bytes) -> Vec<u8> {
        self.held.extend_from_slice(&chunk);
        while let Reading::Events(decoder) = &mut self.reading
            && let Some(event) = decoder.next(&mut chunk)
        {
            if let Ok(SseEvent::Message(event)) = event {
                self.hear_event(&event);
            }
        }
        let is_between_events = || self.held.ends_with(b"\n\n") || self.held.ends_with(b"\r\n\r\n");
        let must_wait = match self.reading {
            Reading::Json => true,
            Reading::Events(_) => self.may_name_endpoint && !is_between_events(),
            Reading::Nothing => false,
        };
        if must_wait && self.held.len() > LONGEST_MESSAGE {
            self.reading = Reading::Nothing;
        } else if must_wait {
            return Vec::new();
        }
        std::mem::take(&mut self.held)
    }

    /// The server has no more to say. Gives the rest to pass on.
    pub fn end(mut self) -> Vec<u8> {
        self.has_ended = true;
        if matches!(self.reading, Reading::Json) {
            self.proxy.record(|trace| trace.hear_server(&self.channel, &self.held));
        }
        std::mem::take(&mut self.held)
    }

    fn hear_event(&mut self, event: &MessageEvent) {
        if !std::mem::take(&mut self.may_name_endpoint) || event.event != "endpoint" {
            return self.proxy.record(|it| it.hear_server(&self.channel, event.data.as_bytes()));
        }
        // The link may be relative in any way, and it is the query that names the session.
        let query = event.data.split_once('?').map_or("", |(_, query)| query);
        lock(&self.proxy.endpoints).insert(query.to_owned(), self.channel.clone());
        self.is_alone = false;
        if let Some(link) = event.data.parse::<Uri>().ok().filter(|it| self.proxy.server.has(it)) {
            let ours = format!("{}{}", self.origin, target_of(&link));
            self.held = String::from_utf8_lossy(&self.held).replacen(&event.data, &ours, 1).into();
        }
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        let Self { channel, asked, status, .. } = &*self;
        if !status.is_success() {
            // A client deals with the other statuses itself, as by signing in and asking again.
            let is_seen = status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS;
            let error = is_seen.then(|| format!("HTTP {status}"));
            self.proxy.record(|trace| trace.hear_refusal(channel, asked, error.as_deref()));
        } else if self.is_alone && !self.has_ended {
            // Outside a session, to hang up is to cancel.
            self.proxy.record(|trace| trace.hear_refusal(channel, asked, None));
        }
    }
}
