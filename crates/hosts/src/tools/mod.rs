//! Turns the tools of every host into actions.

mod dialect;
mod imitate;
mod patch;
mod paths;
mod search;

use jackstay_model::{Action, Replacement};
use serde_json::{Value, json};

use crate::payload::{self, Fields};
pub(crate) use dialect::{Dialect, Names, SearchArguments};
pub(crate) use imitate::{as_command, imitate};
pub(crate) use paths::of_url as path_of_url;

const COMMAND: &[&str] = &["command"];
const PATH: &[&str] = &["file_path", "filePath", "path", "notebook_path", "target_notebook"];
const CONTENT: &[&str] = &["content", "file_text", "contents"];
const OLD: &[&str] = &["old_string", "old_str", "oldString", "oldText"];
const NEW: &[&str] = &["new_string", "new_str", "newString", "newText", "new_source"];
const PATCH: &[&str] = &["command", "patchText", "patch", "input"];

/// How the tools that type into a running program write a key, and what a shell makes of it.
const KEYS: &[(&str, &str)] =
    &[("{enter}", "\n"), ("<CR>", "\n"), ("\r", "\n"), ("<C-c>", "\n"), ("<C-d>", "\n")];

type Reader = fn(&mut Fields, &Dialect) -> Result<Action, String>;

/// The built-in tools of all hosts. No name means two things.
fn reader(tool: &str) -> Option<Reader> {
    Some(match tool {
        "Bash" | "bash" | "Shell" | "exec" | "run_shell_command" => |input, _| shell(input),
        "Monitor" => |input, _| monitor(input),
        "PowerShell" | "powershell" => |input, _| Ok(power_shell(input.required(COMMAND)?)),
        "write_bash" | "write_to_process" | "WriteShellStdin" => {
            |input, _| Ok(Action::Shell { command: typed(input)? })
        }
        "write_powershell" => |input, _| Ok(power_shell(typed(input)?)),
        "Read" | "read" | "read_file" | "view" | "view_image" | "NotebookRead"
        | "notebook_read" => |input, _| read(input),
        "read_many_files" => |input, _| search::read_many(input),
        "Write" | "write" | "write_file" | "create" => {
            // Cursor names its edits `Write` too.
            |input, _| {
                if input.has(CONTENT) || !changes_file(input) { write(input) } else { edit(input) }
            }
        }
        "str_replace_editor" => |input, _| file_by_fields(input),
        "Edit" | "edit" | "replace" | "StrReplace" | "MultiEdit" | "multiedit" | "NotebookEdit"
        | "notebook_edit" => |input, _| edit(input),
        "Delete" => |input, _| Ok(Action::Delete { path: input.required(PATH)? }),
        "apply_patch" | "ApplyPatch" => |input, _| patch::action(&input.required(PATCH)?),
        "Grep" | "grep" | "rg" | "grep_search" => search::contents,
        "Glob" | "glob" | "find" => search::names,
        "LS" | "ls" | "list" | "list_directory" => search::folder,
        "WebFetch" | "webfetch" | "web_fetch" => |input, _| fetch(input),
        "ReadMcpResource"
        | "ReadMcpResourceTool"
        | "ReadMcpResourceDirTool"
        | "read_mcp_resource"
        | "FetchMcpResource"
        | "mcp_read_resource" => |input, _| resource(input),
        "Artifact" | "Projects" => |input, _| uploads(input),
        "ExitWorktree" => |input, _| exit_worktree(input),
        "mcp_call_tool" => |input, _| named_mcp_call(input),
        // Their `command` names a prompt, or their names look like an MCP tool's.
        "SlashCommand" | "Skill" | "task" | "plan_enter" | "plan_exit" => |_, _| Ok(Action::Other),
        _ => return None,
    })
}

/// The action, and the folder that the call names for it.
pub(crate) fn decode(
    tool: &str,
    input: Option<Value>,
    dialect: &Dialect,
) -> Result<(Action, Option<String>), String> {
    let reader = reader(tool);
    let input = match input {
        Some(Value::String(text)) if patch::is_patch(&text) && reader.is_some() => {
            return Ok((patch::action(&text)?, None));
        }
        // Some versions of Copilot and Cursor encode the arguments once more.
        Some(Value::String(text)) => match payload::object(text.as_bytes()) {
            Some(fields) => Value::Object(fields?.0),
            None => text.into(),
        },
        other => other.unwrap_or_default(),
    };
    if let (None, Some((server, tool))) = (reader, mcp_name(tool, dialect)) {
        let (server, tool) = (server.to_owned(), tool.to_owned());
        return Ok((Action::Mcp { server, tool, arguments: input }, None));
    }
    let mut input = match input {
        Value::Null => Fields::default(),
        Value::Object(fields) => Fields(fields),
        _ => return Err("`tool_input` is not an object".to_owned()),
    };
    let action = reader.unwrap_or(|input, _| by_fields(input))(&mut input, dialect)?;
    let runs = matches!(action, Action::Shell { .. });
    let workdir = if runs { input.optional(dialect.workdir)? } else { None };
    if !dialect.mends_paths {
        return Ok((action, workdir));
    }
    Ok((paths::with_mended(action), workdir.map(paths::unambiguous_folder).transpose()?))
}

/// The server and the tool. Cursor leaves the server out.
fn mcp_name<'a>(name: &'a str, dialect: &Dialect) -> Option<(&'a str, &'a str)> {
    [Dialect::PLAIN.mcp, dialect.mcp].into_iter().find_map(|(prefix, separator)| {
        let rest = name.strip_prefix(prefix)?;
        rest.split_once(separator).or((!prefix.is_empty()).then_some(("MCP", rest)))
    })
}

/// A tool that we do not know is judged as the one whose fields it has.
fn by_fields(input: &mut Fields) -> Result<Action, String> {
    // Alone, `path` may as well be part of a URL.
    let names_file =
        input.has(&["file_path", "filePath"]) || input.has(PATH) && changes_file(input);
    if input.has(COMMAND) {
        shell(input)
    } else if names_file {
        file_by_fields(input)
    } else if let Some(text) =
        PATCH.iter().filter_map(|name| input.peek(name)).find(|text| patch::is_patch(text))
    {
        patch::action(text)
    } else if input.peek("url").is_some() {
        fetch(input)
    } else {
        Ok(Action::Other)
    }
}

fn changes_file(input: &Fields) -> bool {
    input.has(CONTENT) || input.has(NEW) || input.has(&["edits"])
}

fn file_by_fields(input: &mut Fields) -> Result<Action, String> {
    if input.has(CONTENT) {
        write(input)
    } else if changes_file(input) {
        edit(input)
    } else {
        read(input)
    }
}

fn shell(input: &mut Fields) -> Result<Action, String> {
    Ok(Action::Shell { command: input.required(COMMAND)? })
}

fn power_shell(command: String) -> Action {
    Action::ForeignShell { shell: "PowerShell".to_owned(), command }
}

fn monitor(input: &mut Fields) -> Result<Action, String> {
    match input.value(&["ws"])? {
        Some(socket) if !input.has(COMMAND) => fetch(&mut Fields::of(socket, "ws")?),
        _ => shell(input),
    }
}

/// What reads the keys is unknown, so they are judged as if a shell did.
fn typed(input: &mut Fields) -> Result<String, String> {
    let mut text = String::new();
    for name in ["input", "chars", "text_input", "bytes_input"] {
        text.extend(input.optional(&[name])?);
    }
    Ok(KEYS.iter().fold(text, |text, (key, meaning)| text.replace(key, meaning)))
}

fn read(input: &mut Fields) -> Result<Action, String> {
    Ok(Action::Read { path: input.required(PATH)? })
}

fn write(input: &mut Fields) -> Result<Action, String> {
    Ok(Action::Write { path: input.required(PATH)?, content: input.required(CONTENT)? })
}

/// The replacements may be listed under `edits`, stand beside the path, or both.
pub(crate) fn edit(input: &mut Fields) -> Result<Action, String> {
    let mut replacements = match input.value(&["edits"])? {
        None => Vec::new(),
        Some(Value::Array(edits)) => edits
            .into_iter()
            .map(|edit| replacement(&mut Fields::of(edit, "edits")?))
            .collect::<Result<_, _>>()?,
        Some(_) => return Err("`edits` is not a list".to_owned()),
    };
    if replacements.is_empty() || input.has(NEW) {
        replacements.push(replacement(input)?);
    }
    Ok(Action::Edit { path: input.required(PATH)?, replacements })
}

fn replacement(input: &mut Fields) -> Result<Replacement, String> {
    let (old, new) = (input.optional(OLD)?, input.optional(NEW)?);
    let old = old.filter(|_| new.is_some());
    Ok(Replacement { old: old.unwrap_or_default(), new: new.unwrap_or_default() })
}

/// Gemini CLI takes no `url`, and fetches each word of its `prompt` that is one.
fn fetch(input: &mut Fields) -> Result<Action, String> {
    let mut urls = Vec::from_iter(input.optional(&["url"])?);
    let prose = input.optional(&["prompt"])?;
    if urls.is_empty() && prose.is_none() {
        return Err("`url` is missing".to_owned());
    }
    let words = prose.iter().flat_map(|prose| prose.split_whitespace());
    urls.extend(words.filter(|word| word.contains("://")).map(str::to_owned));
    let visit = |url: String| match paths::of_url(&url) {
        Some(path) => Action::Read { path },
        None => Action::Fetch { url },
    };
    Ok(several(urls.into_iter().map(visit)))
}

fn resource(input: &mut Fields) -> Result<Action, String> {
    let server = input.optional(&["server", "server_name"])?.unwrap_or_default();
    let uri = input.required(&["uri", "resource_uri"])?;
    Ok(match paths::of_url(&uri) {
        Some(path) => Action::Read { path },
        None => Action::Mcp {
            server,
            tool: "read_resource".to_owned(),
            arguments: json!({ "uri": uri }),
        },
    })
}

/// Their `path` and `content` are those of a document on a server.
fn uploads(input: &mut Fields) -> Result<Action, String> {
    let mut paths = Vec::new();
    for name in ["file_path", "file_paths", "local_path"] {
        paths.extend(input.strings(&[name])?);
    }
    Ok(several(paths.into_iter().map(|path| Action::Read { path })))
}

/// Unless it is told to discard them, the host itself keeps a worktree that has changes.
fn exit_worktree(input: &mut Fields) -> Result<Action, String> {
    const REMOVAL: &str = "git worktree remove --force \"$(git rev-parse --show-toplevel)\"";
    let discards = input.flag(&["discard_changes"], true)? == Some(true);
    Ok(match input.peek("action") {
        Some("remove") if discards => Action::Shell { command: REMOVAL.to_owned() },
        _ => Action::Other,
    })
}

fn named_mcp_call(input: &mut Fields) -> Result<Action, String> {
    Ok(Action::Mcp {
        server: input.required(&["server_name"])?,
        tool: input.required(&["tool_name"])?,
        arguments: input.value(&["arguments"])?.unwrap_or_default(),
    })
}

/// One action stays itself.
fn several(actions: impl IntoIterator<Item = Action>) -> Action {
    match <[Action; 1]>::try_from(Vec::from_iter(actions)) {
        Ok([only]) => only,
        Err(actions) if actions.is_empty() => Action::Other,
        Err(actions) => Action::Several { actions },
    }
}
