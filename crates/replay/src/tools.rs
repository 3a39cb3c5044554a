//! Between a host's actions and the tools of a cassette, so that one rule judges both.

use jackstay_model::{Action, Call};
use serde_json::{Value, json};

/// The tool and the arguments under which a recorded action goes into a trace.
pub fn from_call(call: &Call) -> (String, Value) {
    let (tool, args) = match &call.action {
        Action::Shell { command } => ("shell", json!({ "command": command })),
        Action::Read { path } => ("read_file", json!({ "path": path })),
        Action::Write { path, content } => {
            ("write_file", json!({ "path": path, "content": content }))
        }
        Action::Fetch { url } => ("http", json!({ "url": url })),
        Action::Mcp { tool, arguments, .. } => (tool.as_str(), arguments.clone()),
        Action::Other => (call.tool.as_str(), json!({})),
        // It keeps its `action` key, by which it is read back.
        action => (call.tool.as_str(), serde_json::to_value(action).unwrap_or_default()),
    };
    (tool.to_owned(), args)
}

/// A recording does not say which server a tool is of.
const SERVER: &str = "replay";

/// Any tool that is not plainly a host's is judged as an MCP tool is: by its name and arguments.
pub fn to_call(tool: &str, args: &Value) -> Call {
    let text =
        |names: &[&str]| names.iter().find_map(|name| Some(args.get(name)?.as_str()?.to_owned()));
    let path = || text(&["path", "file_path", "file"]);
    let action = match tool {
        "shell" | "bash" | "Bash" => {
            text(&["command", "cmd"]).map(|command| Action::Shell { command })
        }
        "read_file" => path().map(|path| Action::Read { path }),
        "write_file" => {
            let content = text(&["content", "contents", "text"]).unwrap_or_default();
            path().map(|path| Action::Write { path, content })
        }
        _ => args.get("action").and_then(|_| serde_json::from_value(args.clone()).ok()),
    };
    let other = || Action::Mcp {
        server: SERVER.to_owned(),
        tool: tool.to_owned(),
        arguments: args.clone(),
    };
    Call { id: None, tool: tool.to_owned(), action: action.unwrap_or_else(other) }
}
