//! The viewer's HTTP: the page's files, a POST for each operation, and a stream of events.

use std::convert::Infallible;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use jackstay_engine::{Environment, Site, pulse};
use serde_json::json;
use tokio::sync::watch;

use super::access::{Keys, is_from_our_page};
use super::operations;
use crate::error::Error;

/// Between two looks for changes. A slow look earns a rest this many times as long.
const SHORTEST_REST: Duration = Duration::from_millis(150);
const REST_TO_LOOK: u32 = 10;

/// The page can load only our files, talk only to us, and turn no text into markup.
const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

const PAGES: [&str; 5] = ["", "timeline", "inbox", "scars", "review"];

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files![
    "index.html" "icon.svg" "base.css" "parts.css" "pages.css"
    "app.js" "session.js" "dom.js" "parts.js" "keys.js"
    "timeline.js" "step.js" "dialogs.js" "inbox.js" "scars.js" "cassettes.js" "review.js" "graph.js"
];

struct Viewer {
    keys: Keys,
    env: Environment,
    folder: PathBuf,
    /// The latest pulse, as JSON. It is taken only while someone listens.
    pulse: watch::Sender<String>,
}

type Shared = State<Arc<Viewer>>;

impl Viewer {
    /// A site remembers what it has read, so each question gets a new one.
    async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Site) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (env, folder) = (self.env.clone(), self.folder.clone());
        let answer = tokio::task::spawn_blocking(move || question(&Site::locate(env, &folder)));
        answer.await.map_err(Error::internal)
    }

    async fn take_pulse(&self) {
        if let Ok(Ok(now)) = self.ask(|site| serde_json::to_string(&pulse(site))).await {
            self.pulse.send_if_modified(|last| {
                *last != now && {
                    *last = now;
                    true
                }
            });
        }
    }
}

pub(super) fn serve(
    listener: std::net::TcpListener,
    keys: Keys,
    site: &Site,
    stop: &AtomicBool,
) -> io::Result<()> {
    let (env, folder) = (site.env().clone(), site.project().to_owned());
    let viewer = Arc::new(Viewer { keys, env, folder, pulse: watch::Sender::default() });
    let router = Router::new()
        .route("/api/events", get(events))
        .route("/api/{operation}", post(operate))
        .route_layer(middleware::from_fn_with_state(viewer.clone(), require_token))
        .route("/ticket", post(redeem))
        .fallback(get(file))
        .layer(middleware::from_fn(require_our_page))
        .with_state(viewer.clone());
    let watching = async {
        while !stop.load(Ordering::Relaxed) {
            let started = Instant::now();
            if viewer.pulse.receiver_count() > 0 {
                viewer.take_pulse().await;
            }
            let rest =
                (started.elapsed() * REST_TO_LOOK).clamp(SHORTEST_REST, Duration::from_secs(2));
            tokio::time::sleep(rest).await;
        }
    };
    // Dropping the runtime waits for an operation that is under way, such as a rewind.
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let serving = axum::serve(tokio::net::TcpListener::from_std(listener)?, router);
        tokio::select! { ended = serving => ended, () = watching => Ok(()) }
    })
}

fn reply(status: StatusCode, json: String) -> Response {
    (status, [(CONTENT_TYPE, "application/json")], json).into_response()
}

fn refusal(status: StatusCode, message: &str) -> Response {
    reply(status, json!({ "error": message }).to_string())
}

async fn require_our_page(request: Request, next: Next) -> Response {
    let mut response = if is_from_our_page(request.headers()) {
        next.run(request).await
    } else {
        refusal(StatusCode::FORBIDDEN, "the viewer answers only its own page, at 127.0.0.1")
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// No cookie will do, since a browser sends that to every port. An `EventSource` can set no header.
async fn require_token(State(viewer): Shared, request: Request, next: Next) -> Response {
    let header = request.headers().get(AUTHORIZATION).and_then(|it| it.to_str().ok());
    let given = header.and_then(|it| it.strip_prefix("Bearer "));
    match given.or_else(|| request.uri().query()?.strip_prefix("token=")) {
        Some(token) if viewer.keys.is_token(token) => next.run(request).await,
        _ => refusal(StatusCode::UNAUTHORIZED, "open the address that `jackstay ui` printed"),
    }
}

async fn redeem(State(viewer): Shared, ticket: String) -> Response {
    match viewer.keys.redeem(&ticket) {
        Some(token) => token.to_owned().into_response(),
        None => refusal(StatusCode::UNAUTHORIZED, "that ticket is used, or too old"),
    }
}

/// These hold nothing of the project, so they need no token.
async fn file(uri: Uri) -> Response {
    let path = uri.path().trim_matches('/');
    let wanted = if PAGES.contains(&path) { "index.html" } else { path };
    // The page itself says that an address is wrong, and has the way back.
    let found = FILES.iter().find(|(name, _)| *name == wanted);
    let status = if found.is_some() { StatusCode::OK } else { StatusCode::NOT_FOUND };
    let (name, text) = found.unwrap_or(&FILES[0]);
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    (status, [(CONTENT_TYPE, kind)], *text).into_response()
}

async fn operate(State(viewer): Shared, Path(name): Path<String>, request: Bytes) -> Response {
    match viewer.ask(move |site| operations::answer(&name, &request, site)).await.flatten() {
        Ok(json) => reply(StatusCode::OK, json),
        Err(error) => reply(StatusCode::UNPROCESSABLE_ENTITY, error.as_json().to_string()),
    }
}

async fn events(State(viewer): Shared) -> Response {
    viewer.take_pulse().await;
    let mut pulses = viewer.pulse.subscribe();
    pulses.mark_changed();
    let stream = futures_util::stream::unfold(pulses, |mut pulses| async {
        pulses.changed().await.ok()?;
        let event =
            Event::default().retry(Duration::from_secs(1)).data(&*pulses.borrow_and_update());
        Some((Ok::<_, Infallible>(event), pulses))
    });
    Sse::new(stream).keep_alive(KeepAlive::default()).into_response()
}
