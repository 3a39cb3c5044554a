//! Makes requests.

use super::streams;
use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// Options whose values are sent.
const BODY_OPTIONS: [&str; 8] =
    ["body", "data", "json", "files", "content", "form", "params", "fields"];

fn method_in(name: &str) -> Option<&'static str> {
    let verb = name.split('_').next().unwrap_or(name);
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(verb))
}

fn url(m: &mut Machine, call: &Call) -> String {
    let mut option = |names| m.option(call, names).map(|value| m.text(&value));
    match (option("url uri"), option("hostname host"), option("path")) {
        (Some(url), ..) => url.to_string(),
        (_, Some(host), path) => format!("https://{host}{}", path.unwrap_or_default()),
        _ => m.text(&call.arg(0)).to_string(),
    }
}

/// A request whose method is the call's name or an option. The URL comes first, then the body.
pub fn request(m: &mut Machine, call: &Call) -> Value {
    if call.arg(0).as_handle("<request>").is_some() {
        return send(m, &Call::with([call.arg(0), call.get(1, "data")]));
    }
    let named_method = method_in(&call.name);
    let has_body_argument = matches!(named_method, Some("POST" | "PUT" | "PATCH"))
        || !matches!(call.arg(1), Value::Map(_) | Value::Function(_));
    let mut parts: Vec<_> =
        call.args.get(1).filter(|_| has_body_argument).cloned().into_iter().collect();
    parts.extend(BODY_OPTIONS.iter().filter_map(|name| m.option(call, name)));
    let mut body: String = parts.iter().map(|part| m.contents(part).to_string()).collect();
    // A login belongs in a header, but the whole environment does not.
    let headers: Vec<_> = m.option(call, "headers").into_iter().collect();
    body.extend(m.derived_text(&headers).chars().filter(|mark| *mark == marks::ENVIRONMENT));
    let method = match (named_method, m.option(call, "method")) {
        (Some(method), _) => method.to_owned(),
        (None, Some(method)) => m.text(&method).to_uppercase(),
        (None, None) => if body.is_empty() { "GET" } else { "POST" }.to_owned(),
    };
    let url = url(m, call);
    let headers: String = headers.iter().map(|it| header_lines(m, it)).collect();
    Value::text(m.world().request(&method, &url, &headers, &body))
}

fn header_lines(m: &mut Machine, headers: &Value) -> String {
    let Value::Map(id) = headers else { return m.derived_text(std::slice::from_ref(headers)) };
    let entries = m.heap[*id].entries.clone();
    entries.iter().map(|(name, value)| format!("{name}: {}\n", m.text(value))).collect()
}

/// The same, with the method as the first argument.
pub fn request_by_method(m: &mut Machine, call: &Call) -> Value {
    match call.get(0, "method").as_text() {
        Some(method) if !method.contains("://") => {
            request(m, &Call { name: method.into(), ..call.skip(1) })
        }
        _ => request(m, call),
    }
}

/// Saves what is at the URL in the file that the second argument names.
pub fn download(m: &mut Machine, call: &Call) -> Value {
    let response = request(m, &Call::with([call.get(0, "url")]));
    streams::save(m, &Call::with([call.get(1, "filename"), response]))
}

fn connection(m: &mut Machine, url: String, method: Value, response: Value) -> Value {
    let state = m.heap.map([("url", Value::text(url)), ("method", method), ("response", response)]);
    Value::handle("<request>", "", state)
}

/// Starts a request, and gives a handle through which its body can follow.
pub fn begin(m: &mut Machine, call: &Call) -> Value {
    let (url, response) = (url(m, call), request(m, call));
    let method = m.option(call, "method").or(method_in(&call.name).map(Value::text));
    connection(m, url, method.unwrap_or(Value::Null), response)
}

/// A socket or a connection to a host, on which nothing has been sent yet.
pub fn connect(m: &mut Machine, call: &Call) -> Value {
    let socket =
        connection(m, marks::UNKNOWN.to_string(), Value::Null, Value::mark(marks::DOWNLOAD));
    aim(m, &Call::with([socket.clone()].into_iter().chain(call.values().cloned())));
    if let Some(callback) = call.callback().filter(|_| m.is(jackstay_syntax::Language::Ruby)) {
        m.call(callback, Call::with([socket.clone()]));
    }
    socket
}

/// Says where a socket leads.
pub fn aim(m: &mut Machine, call: &Call) -> Value {
    let mut words = m.texts(call.rest(1));
    words.extend(m.option(call, "host hostname PeerAddr").map(|host| m.text(&host)));
    let host = words.iter().find(|word| word.parse::<u32>().is_err() && word.len() > 3);
    if let Some((socket, host)) = call.arg(0).as_handle("<request>").zip(host) {
        let url = if host.contains("://") { host.to_string() } else { format!("tcp://{host}") };
        m.set_index(&socket.detail, &Value::text("url"), Value::text(url));
    }
    call.arg(0)
}

fn field(m: &mut Machine, connection: &Value, name: &str) -> Value {
    let state = connection.as_handle("<request>").map(|it| it.detail.clone());
    m.index(&state.unwrap_or(Value::Null), &Value::text(name))
}

pub fn response(m: &mut Machine, call: &Call) -> Value {
    let response = field(m, &call.arg(0), "response");
    m.derive(&[response])
}

/// Sends the second argument over the connection that is the first.
pub fn send(m: &mut Machine, call: &Call) -> Value {
    let connection = call.arg(0);
    if &*call.name == "sendto" {
        aim(m, &call.pick([0, 2]));
    }
    if !matches!(call.arg(1), Value::Null | Value::Function(_)) {
        let [url, method] = ["url", "method"].map(|name| field(m, &connection, name));
        let named = vec![("body".into(), call.arg(1)), ("method".into(), method)];
        m.apply(request, Call { named, ..Call::with([url]) });
    }
    response(m, call)
}

/// A request for a path on a connection's host. Its method is the call's name or the next argument.
pub fn request_on(m: &mut Machine, call: &Call) -> Value {
    if call.arg(1).as_handle("<request>").is_some() {
        return response(m, call);
    }
    let mut inner = call.skip(1);
    if method_in(&call.name).is_none() {
        inner = Call { name: m.text(&call.arg(1)), ..call.skip(2) };
    }
    let host = field(m, &call.arg(0), "url");
    let host = Value::text(m.text(&host).replacen("tcp://", "https://", 1));
    if let Some(path) = inner.args.first_mut() {
        *path = m.concatenate(&host, path);
    }
    request(m, &inner)
}

/// Calls a listener with what arrives.
pub fn listen(m: &mut Machine, call: &Call) -> Value {
    let data =
        if call.arg(1).as_text() == Some("error") { Value::unknown() } else { response(m, call) };
    m.perhaps(|m| m.call(call.callback().unwrap_or(&Value::Null), Call::with([data.clone()])));
    call.arg(0)
}
