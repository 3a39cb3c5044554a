//! From an action back to the tool call by which a host would ask for it.

use jackstay_model::{Action, Search};
use serde_json::{Value, json};

use super::{Dialect, SearchArguments, patch};

/// The tool's name and its arguments.
pub(crate) fn imitate(action: &Action, dialect: &Dialect) -> Option<(String, Value)> {
    if let Action::Mcp { server, tool, arguments } = action {
        let (prefix, separator) = dialect.mcp;
        return Some((format!("{prefix}{server}{separator}{tool}"), arguments.clone()));
    }
    let (tool, input) = own_tool(action, dialect)
        .or_else(|| Some((dialect.names.shell, json!({ "command": as_command(action)? }))))?;
    Some((tool.to_owned(), input))
}

fn own_tool(action: &Action, dialect: &Dialect) -> Option<(&'static str, Value)> {
    let names = &dialect.names;
    let [path_key, content_key, old_key, new_key] = names.file_arguments;
    Some(match (action, names.files) {
        (Action::ForeignShell { command, .. }, _) => {
            (names.power_shell?, json!({ "command": command }))
        }
        (Action::Search(search), _) => (names.search?[0], search_input(search, &dialect.search)?),
        (Action::List { path, pattern }, _) => {
            (names.search?[1], json!({ "pattern": pattern, *dialect.search.root.first()?: path }))
        }
        (Action::Fetch { url }, _) => names.fetch.map(|[tool, key]| (tool, json!({ key: url })))?,
        (Action::Other, _) => ("task", json!({})),
        (Action::Read { path }, Some([read, ..])) => (read, json!({ path_key: path })),
        (Action::Write { path, content }, Some([_, write, _])) => {
            (write, json!({ path_key: path, content_key: content }))
        }
        (Action::Edit { path, replacements }, Some([.., edit])) => match replacements.as_slice() {
            [only] => (edit, json!({ path_key: path, old_key: only.old, new_key: only.new })),
            _ => return None,
        },
        (_, None) => ("apply_patch", json!({ "command": patch::text(action)? })),
        _ => return None,
    })
}

/// `None` if the host's tool lacks an option that the search needs.
fn search_input(search: &Search, names: &SearchArguments) -> Option<Value> {
    let mut input = json!({ "pattern": search.pattern });
    let mut set = |names: &[&str], value: Value| names.first().map(|name| input[*name] = value);
    set(names.root, search.path.as_str().into())?;
    if !search.globs.is_empty() {
        (search.globs.len() == 1 || names.splits_globs).then_some(())?;
        set(names.glob, search.globs.join(" ").into())?;
    }
    if let Some(file_type) = &search.file_type {
        set(names.file_type, file_type.as_str().into())?;
    }
    if set(names.match_case, (!search.ignore_case).into()).is_none() && search.ignore_case {
        set(names.ignore_case, true.into())?;
    }
    if search.prints_lines != names.prints_lines_by_default {
        let mode = if search.prints_lines { "content" } else { "files_with_matches" };
        set(names.output_mode, mode.into()).or_else(|| set(names.names_only, true.into()))?;
    }
    Some(input)
}

/// The shell command that does the same.
pub(crate) fn as_command(action: &Action) -> Option<String> {
    Some(match action {
        Action::Shell { command } => command.clone(),
        Action::ForeignShell { command, .. } => format!("pwsh -Command {}", quoted(command)),
        Action::Read { path } => format!("cat -- {}", quoted(path)),
        Action::Write { .. } | Action::Edit { .. } => {
            format!("apply_patch {}", quoted(&patch::text(action)?))
        }
        Action::Delete { path } => format!("rm -r -- {}", quoted(path)),
        Action::Move { from, to } => format!("mv -- {} {}", quoted(from), quoted(to)),
        Action::Search(search) => ripgrep(search),
        Action::List { path, pattern } => {
            format!("find {} -name {}", quoted(path), quoted(pattern))
        }
        Action::Fetch { url } => format!("curl {}", quoted(url)),
        Action::Several { actions } => {
            actions.iter().map(as_command).collect::<Option<Vec<_>>>()?.join("\n")
        }
        Action::Mcp { .. } | Action::Other => return None,
    })
}

fn ripgrep(search: &Search) -> String {
    let mut options = vec![format!("--regexp={}", search.pattern)];
    options.extend(search.ignore_case.then(|| "-i".to_owned()));
    options.extend((!search.prints_lines).then(|| "-l".to_owned()));
    options.extend(search.file_type.iter().map(|name| format!("--type={name}")));
    options.extend(search.globs.iter().map(|glob| format!("--glob={glob}")));
    let options: Vec<_> = options.iter().map(|option| quoted(option)).collect();
    format!("rg --hidden {} -- {}", options.join(" "), quoted(&search.path))
}

/// A leading `~` keeps its meaning, as it does in a tool's path.
fn quoted(word: &str) -> String {
    match word.strip_prefix("~/") {
        Some(rest) => format!("~/{}", quoted(rest)),
        None if word == "~" => word.to_owned(),
        None => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
