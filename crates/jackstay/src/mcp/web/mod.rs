//! Stands between clients and a server that speaks MCP over HTTP.
//!
//! It takes no part in the protocol, so one proxy serves streamable HTTP, with sessions or without,
//! and HTTP+SSE. It adds no credential: whoever reaches it gains nothing that the server would not
//! give them.

mod server;
mod transfer;

use std::collections::HashMap;
use std::error::Error as _;
use std::net::TcpListener;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, BodyDataStream, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{ACCEPT_ENCODING, CONTENT_LENGTH, HOST, LOCATION};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::StreamExt;
use jackstay_engine::{Captured, Limits, ProxyTrace};

pub use self::server::ServerUrl;
use self::server::{WebClient, target_of};
use self::transfer::Transfer;
use super::{LONGEST_MESSAGE, lock};
use crate::error::Error;
use crate::loopback;
use crate::terminal::Terminal;

const POLL: Duration = Duration::from_millis(20);

/// The headers that are about one connection, and not about the message.
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

const SIGN_IN: &str = "the server wants a sign-in; have the client send a token in a header, or \
    for OAuth record with `-- npx mcp-remote URL`";

struct Proxy {
    server: ServerUrl,
    client: WebClient,
    /// None once it is saved.
    trace: Mutex<Option<ProxyTrace>>,
    /// The channel of each HTTP+SSE stream, by the query of the address that it said to post to.
    endpoints: Mutex<HashMap<String, String>>,
    requests: AtomicU64,
    /// Each once, in order.
    warnings: Mutex<Vec<String>>,
}

/// Until it is interrupted.
pub fn relay_http(
    listener: TcpListener,
    server: ServerUrl,
    client: WebClient,
    trace: ProxyTrace,
    limits: &Limits,
    terminal: &Terminal,
) -> Result<Captured, Error> {
    let proxy = Arc::new(Proxy {
        server,
        client,
        trace: Mutex::new(Some(trace)),
        endpoints: Mutex::default(),
        requests: AtomicU64::default(),
        warnings: Mutex::default(),
    });
    let router = Router::new().fallback(forward).with_state(Arc::clone(&proxy));
    let watching = async {
        let (mut told, mut is_over) = (0, false);
        while !is_over {
            tokio::time::sleep(POLL).await;
            is_over = limits.is_interrupted();
            if let Some(warning) = lock(&proxy.trace).as_mut().and_then(ProxyTrace::warning) {
                proxy.warn(warning);
            }
            let warnings = lock(&proxy.warnings);
            warnings[told..].iter().for_each(|it| terminal.warn(it));
            told = warnings.len();
        }
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(Error::internal)?;
    let served = runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let serving = axum::serve(listener.tap_io(|it| _ = it.set_nodelay(true)), router);
        tokio::select! { ended = serving => ended, () = watching => Ok(()) }
    });
    // Taken first, or the connections that we now close would count as cancelled calls.
    let trace = lock(&proxy.trace).take().ok_or_else(|| Error::internal("the trace is gone"))?;
    runtime.shutdown_background();
    let captured = trace.finish(true)?;
    served.map(|()| captured).map_err(Error::internal)
}

async fn forward(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let (mut head, body) = request.into_parts();
    let Some(origin) = loopback::host(&head.headers).map(|it| format!("http://{it}")) else {
        return refusal(StatusCode::FORBIDDEN, "the proxy answers only at 127.0.0.1");
    };
    let uri = format!("{}{}", proxy.server.origin(), target_of(&head.uri)).parse().ok();
    let Some(uri) = uri.filter(|it| proxy.server.has(it)) else {
        return refusal(StatusCode::BAD_REQUEST, "the request has no path");
    };
    let Ok(body) = to_bytes(body, LONGEST_MESSAGE).await else {
        let cause = format!("the request is cut off, or over {} MiB", LONGEST_MESSAGE >> 20);
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, &cause);
    };
    let mut transfer = Transfer::begin(Arc::clone(&proxy), &head, origin.clone(), body.clone());
    head.uri = uri;
    strip(&mut head.headers);
    head.headers.remove(HOST);
    // What is compressed could not be read.
    head.headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    let response = match proxy.client.request(Request::from_parts(head, body.into())).await {
        Ok(response) => response.map(Body::new),
        Err(error) => {
            let causes = std::iter::successors(error.source(), |&it| it.source());
            let cause = causes.last().map_or(error.to_string(), ToString::to_string);
            let message = format!("{} does not answer: {cause}", proxy.server.origin());
            proxy.warn(message.clone());
            refusal(StatusCode::BAD_GATEWAY, &message)
        }
    };
    let (mut head, body) = response.into_parts();
    transfer.hear_head(head.status, &head.headers);
    strip(&mut head.headers);
    head.headers.remove(CONTENT_LENGTH);
    if head.status == StatusCode::UNAUTHORIZED {
        proxy.warn(SIGN_IN.to_owned());
    } else if head.status.is_redirection() {
        proxy.keep_redirect_here(&mut head.headers, &origin);
    }
    Response::from_parts(head, passing(body.into_data_stream(), transfer))
}

/// The server's body, which `transfer` reads on its way. Dropping it hangs up on the server.
fn passing(body: BodyDataStream, transfer: Transfer) -> Body {
    Body::from_stream(futures_util::stream::unfold(Some((body, transfer)), |state| async {
        let (mut body, mut transfer) = state?;
        Some(match body.next().await {
            Some(Ok(chunk)) => (Ok(transfer.hear(chunk)), Some((body, transfer))),
            ending => {
                let rest = transfer.end();
                (ending.transpose().map(|_| rest), None)
            }
        })
    }))
}

fn strip(headers: &mut HeaderMap) {
    HOP_BY_HOP.into_iter().for_each(|name| _ = headers.remove(name));
}

fn refusal(status: StatusCode, message: &str) -> Response {
    (status, format!("jackstay: {message}\n")).into_response()
}

impl Proxy {
    fn record(&self, write: impl FnOnce(&mut ProxyTrace)) {
        lock(&self.trace).as_mut().map(write);
    }

    fn warn(&self, warning: String) {
        let mut warnings = lock(&self.warnings);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// A client that followed the server's own address would go on without us.
    fn keep_redirect_here(&self, headers: &mut HeaderMap, origin: &str) {
        let link = headers.get(LOCATION).and_then(|it| Uri::try_from(it.as_bytes()).ok());
        let Some(link) = link.filter(|it| it.scheme().is_some()) else { return };
        if self.server.has(&link) {
            if let Ok(ours) = format!("{origin}{}", target_of(&link)).try_into() {
                headers.insert(LOCATION, ours);
            }
        } else if let Ok(other) = ServerUrl::parse(&link.to_string()) {
            let other = other.origin();
            self.warn(format!("the server redirects to {other}; to record that, name it in --url"));
        }
    }
}
