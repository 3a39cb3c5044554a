//! Puts paths together and takes them apart.

use jackstay_syntax::Language;

use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

/// `name` inside `dir`, unless it is absolute.
pub fn join_two(dir: &str, name: &str) -> String {
    match dir {
        _ if dir.is_empty() || name.starts_with('/') => name.to_owned(),
        _ if dir.ends_with('/') => format!("{dir}{name}"),
        _ => format!("{dir}/{name}"),
    }
}

pub fn absolute(dir: &str, path: &str) -> String {
    normalised(&join_two(dir, path))
}

fn trimmed(path: &str) -> &str {
    Some(path.trim_end_matches('/')).filter(|it| !it.is_empty()).unwrap_or(path)
}

pub fn name_of(path: &str) -> &str {
    trimmed(path).rsplit('/').next().unwrap_or(path)
}

/// A hole in the last part may hide more slashes, so it stays in the parent.
pub fn parent_of(path: &str) -> &str {
    match trimmed(path).rsplit_once('/') {
        _ if name_of(path).contains(marks::UNKNOWN) => path,
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None if marks::is_known(path) => ".",
        None => path,
    }
}

/// The path without its extension, and the extension.
fn split_extension(path: &str) -> (&str, &str) {
    let name = name_of(path);
    let length = name.rfind('.').filter(|dot| *dot > 0).map_or(0, |dot| name.len() - dot);
    trimmed(path).split_at(trimmed(path).len() - length)
}

pub fn normalised(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match (part, parts.last()) {
            ("..", Some(last)) if *last != ".." && marks::is_known(last) => drop(parts.pop()),
            ("..", None) if path.starts_with('/') => {}
            _ => parts.push(part),
        }
    }
    match (path.starts_with('/'), parts.is_empty()) {
        (true, _) => format!("/{}", parts.join("/")),
        (false, true) => ".".to_owned(),
        (false, false) => parts.join("/"),
    }
}

/// Makes a text or a path of the first argument, whichever that was.
fn change(m: &mut Machine, call: &Call, change: impl FnOnce(&str) -> String) -> Value {
    let path = m.text(&call.arg(0));
    let changed = m.built(change(&path));
    if let Value::Path(_) = call.arg(0) { Value::Path(m.text(&changed)) } else { changed }
}

fn part(m: &mut Machine, call: &Call, part: impl FnOnce(&str) -> &str) -> Value {
    let path = m.text(&call.arg(0));
    m.spend_on(path.len());
    match part(&path) {
        "" if !marks::is_known(&path) => m.derive(&call.args),
        part => Value::text(part),
    }
}

/// Joins the parts; an absolute one starts afresh.
pub fn join(m: &mut Machine, call: &Call) -> Value {
    if call.args.first().is_some_and(Value::is_null) {
        return Value::Null;
    }
    let path = m.texts(&call.args).iter().fold(String::new(), |path, part| join_two(&path, part));
    m.built(path)
}

/// Joins the parts, even absolute ones.
pub fn concatenate(m: &mut Machine, call: &Call) -> Value {
    let parts: Vec<_> = m.texts(&call.args).into_iter().filter(|part| !part.is_empty()).collect();
    m.built(normalised(&parts.join("/")))
}

pub fn new_path(m: &mut Machine, call: &Call) -> Value {
    let path = join(m, call);
    match path.as_text().map(|path| path.strip_prefix("./").unwrap_or(path)) {
        None => path,
        Some("") => Value::path("."),
        Some(path) => Value::path(trimmed(path)),
    }
}

pub fn normalise(m: &mut Machine, call: &Call) -> Value {
    change(m, call, normalised)
}

/// Joins the parts onto the working folder.
pub fn resolve(m: &mut Machine, call: &Call) -> Value {
    let parts =
        if m.is(Language::JavaScript) { m.texts(&call.args) } else { m.texts(&[call.arg(0)]) };
    let may_be_absolute = parts.first().is_some_and(|part| part.starts_with(marks::is_mark));
    let start = if may_be_absolute { String::new() } else { m.current_dir() };
    change(m, call, |_| normalised(&parts.iter().fold(start, |path, part| join_two(&path, part))))
}

/// Ruby's `expand_path`, whose second argument is the folder to start from.
pub fn expand(m: &mut Machine, call: &Call) -> Value {
    let path = expand_home(m, call);
    let path = match call.arg(1) {
        Value::Null => path,
        base => join(m, &Call::with([base, path])),
    };
    resolve(m, &Call::with([path]))
}

pub fn expand_home(m: &mut Machine, call: &Call) -> Value {
    let home = m.variable("HOME");
    change(m, call, |path| match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{home}{rest}"),
        Some(rest) => join_two(parent_of(&home), rest),
        None => path.to_owned(),
    })
}

pub fn expand_variables(m: &mut Machine, call: &Call) -> Value {
    let text = m.text(&call.arg(0));
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let length =
            piece.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(piece.len());
        let braced = piece.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let (name, rest) = braced.unwrap_or_else(|| piece.split_at(length));
        let value = m.variable(name);
        m.spend(1 + value.len() / 64);
        if m.is_running() {
            expanded.extend([value.as_str(), rest]);
        }
    }
    m.built(expanded)
}

pub fn home(m: &mut Machine, _: &Call) -> Value {
    Value::text(m.variable("HOME"))
}

pub fn current(m: &mut Machine, _: &Call) -> Value {
    Value::text(m.current_dir())
}

pub fn script(m: &mut Machine, _: &Call) -> Value {
    m.find_variable("<file>").unwrap_or_else(Value::unknown)
}

pub fn script_dir(m: &mut Machine, _: &Call) -> Value {
    Value::Text(m.module_dir())
}

pub fn script_url(m: &mut Machine, call: &Call) -> Value {
    let file = m
        .find_variable("<file>")
        .unwrap_or_else(|| Value::text(format!("{}/[eval]", m.module_dir())));
    to_url(m, &Call { args: vec![file], ..call.clone() })
}

pub fn to_url(m: &mut Machine, call: &Call) -> Value {
    change(m, call, |path| format!("file://{path}"))
}

pub fn from_url(m: &mut Machine, call: &Call) -> Value {
    change(m, call, |url| url.strip_prefix("file://").unwrap_or(url).to_owned())
}

/// `new URL(text, base)`. One with a `file:` base is given as a path, since `fs` takes it as one.
pub fn url(m: &mut Machine, call: &Call) -> Value {
    let base = m.given(&call.arg(1)).unwrap_or_default();
    change(m, call, |text| match base.strip_prefix("file://") {
        _ if text.contains("://") => text.strip_prefix("file://").unwrap_or(text).to_owned(),
        Some(file) => absolute(parent_of(file), text),
        None => format!("{base}{text}"),
    })
}

pub fn parent(m: &mut Machine, call: &Call) -> Value {
    change(m, call, |path| parent_of(path).to_owned())
}

pub fn parents(m: &mut Machine, call: &Call) -> Value {
    let path = m.text(&call.arg(0));
    let above =
        std::iter::successors(Some(&*path), |path| Some(parent_of(path)).filter(|it| it != path));
    let mut parents: Vec<_> = above.skip(1).take(64).map(Value::path).collect();
    let is_exact = marks::is_known(&path);
    if !is_exact {
        parents = vec![Value::path(marks::derived([&*path]))];
    }
    m.heap.list(parents, is_exact)
}

pub fn parts(m: &mut Machine, call: &Call) -> Value {
    let path = m.text(&call.arg(0));
    let root = path.starts_with('/').then_some("/");
    m.pieces(&path, root.into_iter().chain(path.split('/').filter(|part| !part.is_empty())))
}

/// The last part, less the ending that a second argument names.
pub fn name(m: &mut Machine, call: &Call) -> Value {
    match call.arg(1).as_text() {
        Some(".*") => stem(m, call),
        ending => part(m, call, |path| {
            name_of(path).strip_suffix(ending.unwrap_or_default()).unwrap_or(name_of(path))
        }),
    }
}

pub fn stem(m: &mut Machine, call: &Call) -> Value {
    part(m, call, |path| split_extension(name_of(path)).0)
}

pub fn extension(m: &mut Machine, call: &Call) -> Value {
    part(m, call, |path| split_extension(path).1)
}

pub fn split(m: &mut Machine, call: &Call) -> Value {
    let parts = vec![parent(m, call), name(m, call)];
    m.heap.list(parts, true)
}

pub fn split_at_extension(m: &mut Machine, call: &Call) -> Value {
    let parts = vec![part(m, call, |path| split_extension(path).0), extension(m, call)];
    m.heap.list(parts, true)
}

pub fn with_name(m: &mut Machine, call: &Call) -> Value {
    let name = m.text(&call.arg(1));
    change(m, call, |path| normalised(&join_two(parent_of(path), &name)))
}

pub fn with_extension(m: &mut Machine, call: &Call) -> Value {
    let extension = m.text(&call.arg(1));
    change(m, call, |path| format!("{}{extension}", split_extension(path).0))
}

/// The first path as seen from the second, where it is inside that.
pub fn relative(m: &mut Machine, call: &Call) -> Value {
    let base = m.given(&call.get(1, "start")).map_or_else(|| m.current_dir(), |it| normalised(&it));
    change(m, call, |path| match normalised(path) {
        path if path == base => ".".to_owned(),
        path if base == "." && !path.starts_with('/') => path,
        path => path
            .strip_prefix(&join_two(&base, ""))
            .map_or_else(|| marks::derived([&*path]), Into::into),
    })
}

pub fn temp_root(m: &mut Machine, _: &Call) -> Value {
    let configured = Some(m.variable("TMPDIR")).filter(|dir| dir.starts_with('/'));
    Value::text(configured.as_deref().unwrap_or("/tmp"))
}

pub fn temp_dir(m: &mut Machine, _: &Call) -> Value {
    Value::text(m.world().make_temp(true))
}

pub fn temp_name(m: &mut Machine, _: &Call) -> Value {
    Value::text(m.world().make_temp(false))
}
