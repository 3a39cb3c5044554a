//! Tries the patterns that name a tool. A call is seen as each tool whose work it does, so
//! `cat a > b` is a `shell`, a `read_file` and a `write_file`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jackstay_effects::commands::Command;
use jackstay_model::{Action, EffectKind, Target};
use jackstay_worktree::without_parents;
use serde_json::Value;

use super::attempt::Attempt;
use super::evaluate::Hit;
use super::language::{CallPattern, Condition, Test, Text};
use super::memory::Memory;
use crate::policy::below_home;

/// A call as one tool.
#[derive(Clone, Copy)]
pub(super) enum View<'a> {
    Shell(&'a Command<'a>),
    Read(&'a Target),
    Write(&'a Target),
    Http {
        method: &'a str,
        url: &'a str,
        body: &'a str,
    },
    /// By its own name, with its own arguments.
    Itself,
}

pub(super) enum Field<'a> {
    Command(&'a Command<'a>),
    Path(&'a Target),
    /// The text that is added to this file.
    Content(&'a Target),
    Json(Cow<'a, Value>),
}

/// The hook tools' own name for a field that hosts call otherwise.
pub(super) fn usual_field(name: &str) -> &str {
    match name {
        "cmd" => "command",
        "file" | "file_path" | "filePath" | "filename" => "path",
        "contents" | "text" | "new_string" => "content",
        "uri" => "url",
        "data" => "body",
        "args" => "arguments",
        "name" => "tool",
        _ => name,
    }
}

impl Attempt<'_> {
    /// The names under which the call is a tool itself.
    pub(super) fn own_names(&self) -> Vec<&str> {
        match &self.call.action {
            Action::Mcp { server, tool, .. } if server.is_empty() => vec![&self.call.tool, tool],
            Action::Mcp { tool, .. } => vec![&self.call.tool, tool, "mcp"],
            _ => vec![&self.call.tool],
        }
    }

    /// Each with the place of its effect.
    pub(super) fn views(&self, tool: &str) -> Vec<(usize, View<'_>)> {
        let is_itself = self.own_names().contains(&tool);
        let tool = match &self.call.action {
            _ if !is_itself => tool,
            Action::Shell { .. } | Action::ForeignShell { .. } => "shell",
            Action::Read { .. } => "read_file",
            Action::Write { .. } | Action::Edit { .. } | Action::Several { .. } => "write_file",
            Action::Fetch { .. } => "http",
            _ => tool,
        };
        let effects = self.effects.iter().map(|effect| &effect.kind).enumerate();
        let mut views: Vec<_> = match tool {
            "shell" => self.commands().iter().map(|it| (it.position, View::Shell(it))).collect(),
            "write_file" => self.written_targets().map(|(at, it)| (at, View::Write(it))).collect(),
            _ => Vec::from_iter(effects.filter_map(|(at, kind)| match (tool, kind) {
                ("read_file", EffectKind::Read { target, .. }) => Some((at, View::Read(target))),
                ("http", EffectKind::Fetch { method, url, body }) => {
                    Some((at, View::Http { method, url, body }))
                }
                _ => None,
            })),
        };
        if is_itself && (views.is_empty() || matches!(self.call.action, Action::Mcp { .. })) {
            views.push((0, View::Itself));
        }
        views
    }

    pub(super) fn field<'f>(&'f self, view: View<'f>, name: &str) -> Option<Field<'f>> {
        let text = |text: &str| Some(Field::Json(Cow::Owned(text.into())));
        let given = self.arguments.and_then(|arguments| member(arguments, name));
        match (view, usual_field(name), &self.call.action) {
            (View::Shell(command), "command", _) => Some(Field::Command(command)),
            (View::Shell(_), "cwd", _) if given.is_none() => {
                text(&self.inside(self.cwd).unwrap_or(self.cwd).to_string_lossy())
            }
            (View::Read(target) | View::Write(target), "path", _) => Some(Field::Path(target)),
            (View::Write(target), "content", _) => Some(Field::Content(target)),
            (View::Http { url, .. }, "host", _) => text(host_of(url)),
            _ if given.is_some() => given.map(|value| Field::Json(Cow::Borrowed(value))),
            (View::Http { url, .. }, "url", _) => text(url),
            (View::Http { method, .. }, "method", _) => text(method),
            (View::Http { body, .. }, "body", _) => text(body),
            (View::Itself, "server", Action::Mcp { server, .. }) => text(server),
            (View::Itself, "tool", Action::Mcp { tool, .. }) => text(tool),
            (View::Itself, "arguments", _) => {
                self.arguments.map(|it| Field::Json(Cow::Borrowed(it)))
            }
            _ => None,
        }
    }

    pub(super) fn calling(&self, pattern: &CallPattern, memory: &dyn Memory) -> Vec<Hit> {
        let hit = |(position, view)| {
            self.fits(view, pattern, memory).then(|| {
                let mut what = self.describe(view);
                let tests = pattern.tests();
                what.extend(tests.iter().find_map(|(_, test)| match test {
                    Test::Tainted(source) => Some(format!(" with data from {}", source.text)),
                    _ => None,
                }));
                Hit { position, what }
            })
        };
        self.views(&pattern.tool).into_iter().filter_map(hit).collect()
    }

    fn describe(&self, view: View) -> String {
        let name =
            |target: &Target| target.names().map(|it| self.name(it)).next().unwrap_or_default();
        match view {
            // The whole line may hold the very value that must not be repeated.
            View::Shell(command) => {
                format!("runs `{}`", command.line().split(' ').next().unwrap_or_default())
            }
            View::Read(target) => format!("reads {}", name(target)),
            View::Write(target) => format!("writes {}", name(target)),
            View::Http { url, .. } => format!("makes a request to {}", host_of(url)),
            View::Itself => format!("calls `{}`", self.call.tool),
        }
    }

    pub(super) fn fits(&self, view: View, pattern: &CallPattern, memory: &dyn Memory) -> bool {
        pattern.condition.as_ref().is_none_or(|condition| self.meets(view, condition, memory))
    }

    fn meets(&self, view: View, condition: &Condition, memory: &dyn Memory) -> bool {
        match condition {
            Condition::All(parts) => parts.iter().all(|part| self.meets(view, part, memory)),
            Condition::Any(parts) => parts.iter().any(|part| self.meets(view, part, memory)),
            Condition::Test(name, Test::Tainted(source)) => {
                self.is_tainted(view, name.as_deref(), source, memory)
            }
            Condition::Test(name, test) => {
                let field = name.as_deref().and_then(|name| self.field(view, name));
                field.is_some_and(|field| self.passes(&field, test))
            }
        }
    }

    fn passes(&self, field: &Field, test: &Test) -> bool {
        match (field, test) {
            (Field::Command(command), Test::Has(Text::Plain(text))) => command.contains(text),
            (Field::Command(command), Test::Has(Text::Regex(regex))) => command.matches(regex),
            (Field::Command(command), Test::Equals(Value::String(text))) => {
                let is_typed =
                    matches!(&self.call.action, Action::Shell { command } if command == text);
                is_typed || command.line().split_whitespace().eq(text.split_whitespace())
            }
            (Field::Path(target), Test::NotUnder(root)) => {
                target.path().is_some_and(|path| !self.is_under(path, root))
            }
            (Field::Path(target), _) => target.names().any(|path| self.path_passes(path, test)),
            (Field::Content(target), Test::Has(text)) => {
                target.names().take(1).any(|path| self.adds(text, path))
            }
            (Field::Content(target), Test::Equals(value)) => {
                let mut changes = self.text_changes().iter();
                changes.any(|it| Some(&*it.path) == target.path() && *value == it.after)
            }
            (Field::Json(value), Test::Equals(wanted)) => {
                **value == *wanted || value.as_f64().is_some_and(|it| wanted.as_f64() == Some(it))
            }
            (Field::Json(value), Test::Has(text)) => strings(value).iter().any(|it| text.is_in(it)),
            (Field::Json(value), Test::Under(root) | Test::NotUnder(root)) => {
                let is_wanted =
                    |path: &str| self.is_text_under(path, root) == matches!(test, Test::Under(_));
                value.as_str().is_some_and(is_wanted)
            }
            _ => false,
        }
    }

    fn path_passes(&self, path: &Path, test: &Test) -> bool {
        let inside = self.inside(path).map(Path::to_string_lossy);
        match test {
            Test::Under(root) => self.is_under(path, root),
            Test::Equals(Value::String(wanted)) => self.relocated(path) == self.resolve(wanted),
            // The folders above the project are no part of a path's name, unless it starts there.
            Test::Has(Text::Plain(text)) => {
                let whole = path.to_string_lossy();
                let name = inside.map_or(whole.clone(), |inside| format!("./{inside}").into());
                let is_rooted = text.starts_with('/') || below_home(text).is_some();
                name.contains(text.as_str())
                    || is_rooted && whole.starts_with(&*self.resolve(text).to_string_lossy())
            }
            Test::Has(regex) => regex.is_in(&inside.unwrap_or_else(|| path.to_string_lossy())),
            _ => false,
        }
    }

    /// The same path in the call's own worktree.
    fn relocated(&self, path: &Path) -> PathBuf {
        self.root.join(self.inside(path).unwrap_or(path))
    }

    fn resolve(&self, written: &str) -> PathBuf {
        let written = written.replace('\\', "/");
        let in_home =
            below_home(&written).map(|it| self.site.home().join(it.trim_start_matches('/')));
        without_parents(&in_home.unwrap_or_else(|| self.root.join(written)))
    }

    fn is_under(&self, path: &Path, root: &str) -> bool {
        let root = self.resolve(root);
        path.starts_with(&root) || self.relocated(path).starts_with(root)
    }

    /// A path or a URL. `..` is followed, so `docs/../.env` is not under `docs`.
    fn is_text_under(&self, text: &str, root: &str) -> bool {
        self.resolve(text).starts_with(self.resolve(root))
    }
}

/// A field by its name, or by a path of names with dots between them.
pub(super) fn member<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    let walk = |name: &str| name.split('.').try_fold(value, |value, name| value.get(name));
    value.get(name).or_else(|| walk(name)).or_else(|| walk(name.strip_prefix("arguments.")?))
}

/// The strings and numbers in a value, at any depth.
pub(super) fn strings(value: &Value) -> Vec<Cow<'_, str>> {
    let (mut found, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => found.push(text.into()),
            Value::Number(number) => found.push(number.to_string().into()),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    found
}

pub(super) fn host_of(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(host, |(name, _)| name)
}
