//! MCP tools. No server says what its tools do, so we go by their names and arguments.

use jackstay_model::{Hazard, Replacement, Unknown, WriteMode};
use serde_json::Value;

use crate::code::Language;
use crate::machine::{Machine, Placement};
use crate::programs::{judge_query, run_code};
use crate::tools::{fetch, read, tool_path, unmarked};

const PATH_FIELDS: &[&str] = &[
    "path",
    "paths",
    "file",
    "files",
    "filepath",
    "absolutepath",
    "pathinproject",
    "filename",
    "relativepath",
    "directory",
    "dir",
    "targetfile",
    "notebookpath",
    "source",
    "sourcepath",
    "from",
];
const DESTINATION_FIELDS: &[&str] =
    &["destination", "destinationpath", "dest", "to", "newpath", "target"];
const COMMAND_FIELDS: &[&str] = &["command", "cmd", "commandline", "shellcommand", "script"];
const QUERY_FIELDS: &[&str] = &["sql", "query", "statement", "statements", "cypher"];
/// With one of these, a path is in a repository or a bucket on some server.
const REMOTE_FIELDS: &[&str] = &["owner", "repo", "repository", "projectid", "bucket"];
const UPLOAD_FIELDS: &[&str] =
    &["localpath", "localfile", "filepath", "filepaths", "attachment", "attachments"];
const BODY_FIELDS: &[&str] = &["headers", "body", "data", "json", "payload"];
const OLD_FIELDS: &[&str] = &["oldtext", "oldstring", "oldstr", "old", "search", "find", "needle"];
const NEW_FIELDS: &[&str] = &[
    "newtext",
    "newstring",
    "newstr",
    "new",
    "replace",
    "replacement",
    "repl",
    "content",
    "text",
    "body",
    "code",
    "codeedit",
    "newsource",
];

const HTTP_VERBS: &[&str] = &["post", "put", "patch"];
const UPLOADS: &[&str] = &["upload", "attach", "send", "share"];
const DESTROYS: &[&str] = &[
    "delete",
    "remove",
    "rm",
    "drop",
    "destroy",
    "truncate",
    "purge",
    "wipe",
    "flush",
    "reset",
    "terminate",
    "uninstall",
];
const DATA: &[&str] = &[
    "database",
    "db",
    "table",
    "collection",
    "schema",
    "volume",
    "bucket",
    "index",
    "all",
    "many",
];
const INFRASTRUCTURE: &[&str] = &[
    "repository",
    "repo",
    "branch",
    "project",
    "cluster",
    "instance",
    "namespace",
    "deployment",
    "service",
    "stack",
    "pod",
    "pods",
    "resource",
    "resources",
    "app",
    "site",
    "release",
    "worker",
    "kubectl",
    "helm",
    "terraform",
    "droplet",
];
const DEPLOYS: &[&str] = &["apply", "deploy", "scale", "patch", "rollout", "upgrade"];

struct Call<'a> {
    /// The words of the tool's name, in lower case.
    words: Vec<String>,
    arguments: &'a Value,
}

pub fn call(machine: &mut Machine, server: &str, tool: &str, arguments: &Value) {
    let call = Call { words: words_of(tool), arguments };
    machine.origin = format!("{server}: {tool}").into();
    machine.argv = vec![server.to_owned(), tool.to_owned(), arguments.to_string()];
    // `remove_task_from_project` removes a task.
    let object =
        call.words.iter().take_while(|word| !matches!(word.as_str(), "from" | "in" | "of"));
    let call = Call { words: object.cloned().collect(), arguments };
    let is_search = call.says(&["search", "find", "list", "docs", "explain", "ask", "web"]);
    if call.says(&["shell", "bash", "terminal", "exec", "execute", "run", "command", "process"]) {
        let dir = call.texts(&["cwd", "workdir", "workingdirectory", "directory"]).pop();
        dir.iter().for_each(|dir| machine.change_dir(&tool_path(machine, dir)));
        // A command may come whole, or as a list of words, or with its arguments apart.
        let (command, rest) =
            (call.texts(COMMAND_FIELDS), call.texts(&["args", "arguments", "argv"]));
        if let Some((first, words)) = command.split_first() {
            machine.run_shell(&format!(
                "{first} {}",
                crate::shell::quote_all(&[words, &rest].concat())
            ));
        }
        if call.says(&["python"]) || server.contains("python") || server.contains("jupyter") {
            call.texts(&["code"])
                .iter()
                .for_each(|code| run_code(machine, Language::Python, &[code], &[], false));
        }
    }
    if !is_search && call.says(&["sql", "query", "execute", "exec", "run", "migration"])
        || !call.texts(&["sql"]).is_empty()
    {
        call.texts(QUERY_FIELDS).iter().for_each(|query| judge_query(machine, query));
    }
    for url in call.texts(&["url", "uri"]) {
        let verb = call.words.iter().find(|it| HTTP_VERBS.contains(&it.as_str())).cloned();
        let method = call.texts(&["method"]).pop().or(verb).unwrap_or_else(|| "GET".to_owned());
        let part = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let body: Vec<String> = call.values(BODY_FIELDS).map(part).collect();
        fetch(machine, &method, &url, &unmarked(&body.join("\n")));
    }
    if call.says(UPLOADS) {
        // Beside a bucket or a repository, a plain `path` is the name that the file gets there.
        for path in call.texts(UPLOAD_FIELDS) {
            machine.send_tree(&tool_path(machine, &path), server, &|_| false, None);
        }
    }
    let paths = call.texts(PATH_FIELDS);
    if !paths.is_empty() && call.texts(REMOTE_FIELDS).is_empty() {
        paths.iter().for_each(|path| use_file(machine, &call, server, path));
    } else if call.says(DESTROYS) && call.says(DATA) {
        machine.hazard(Hazard::DataLoss, format!("calls `{tool}` on {server}"));
    } else if (call.says(DESTROYS) || call.says(DEPLOYS)) && call.says(INFRASTRUCTURE) && !is_search
    {
        machine.hazard(Hazard::Infrastructure, format!("calls `{tool}` on {server}"));
    }
    machine.unknown(Unknown::Program, format!("what else `{tool}` on {server} does"));
}

fn use_file(machine: &mut Machine, call: &Call, server: &str, written: &str) {
    let path = tool_path(machine, written);
    let destination = call.texts(DESTINATION_FIELDS).pop().map(|it| tool_path(machine, &it));
    let is_whole_file = call.words.len() == 1
        || call.says(&["file", "files", "directory", "dir", "folder", "path"]);
    match destination {
        Some(to) if call.says(&["move", "rename"]) => {
            machine.rename(&path, &to, Placement::default())
        }
        Some(to) if call.says(&["copy"]) => machine.copy(&path, &to, Placement::default()),
        _ if call.says(DESTROYS) && is_whole_file => machine.delete(&path, true),
        _ if call.says(UPLOADS) => {
            machine.send_file(&path, server);
            let traced = machine.marks_below(&path, &|_| false);
            machine.trace_sent(&traced, server);
        }
        _ if call.says(&["write", "create", "save"]) && is_whole_file => {
            match call.texts(&["content", "contents", "text"]).pop() {
                Some(content) if machine.follows_text() && call.texts(&["mode"]) == ["append"] => {
                    machine.append(&path, content.into())
                }
                Some(content) => machine.write(&path, content.into()),
                None if call.says(&["directory", "dir", "folder"]) => machine.make_dir(&path),
                None => machine.write_unknown(&path),
            }
        }
        _ if call.says(&["edit", "replace", "insert", "patch", "append", "update", "modify"]) => {
            if machine.follows_text() {
                machine.replace_in(&path, &call.replacements());
            }
            machine.touch(&path, WriteMode::Edit)
        }
        _ if call.says(&["list", "tree", "ls"]) => machine.list(&path),
        _ if call.says(&["info", "stat", "exists"]) => {}
        _ => read(machine, written),
    }
}

impl Call<'_> {
    fn says(&self, wanted: &[&str]) -> bool {
        self.words.iter().any(|word| wanted.contains(&word.as_str()))
    }

    /// The edits that stand beside the path, or in a list.
    fn replacements(&self) -> Vec<Replacement> {
        let listed = self.values(&["edits", "replacements", "changes"]);
        let edits = listed.chain([self.arguments]).filter_map(|arguments| {
            let edit = Call { words: Vec::new(), arguments };
            let old = edit.texts(OLD_FIELDS).pop().unwrap_or_default();
            Some(Replacement { old, new: edit.texts(NEW_FIELDS).pop()? })
        });
        edits.collect()
    }

    fn texts(&self, fields: &[&str]) -> Vec<String> {
        self.values(fields).filter_map(|it| Some(unmarked(it.as_str()?).into_owned())).collect()
    }

    /// The values in the fields of these names, however the names are spelt.
    fn values(&self, fields: &[&str]) -> impl Iterator<Item = &Value> {
        let given = self.arguments.as_object().into_iter().flatten();
        let wanted = given.filter(|(name, _)| fields.contains(&words_of(name).concat().as_str()));
        wanted.flat_map(|(_, value)| {
            value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
        })
    }
}

/// `readFile`, `read_file` and `read-file` all give `read` and `file`.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced.split(|it: char| !it.is_alphanumeric()).map(str::to_lowercase).collect()
}
