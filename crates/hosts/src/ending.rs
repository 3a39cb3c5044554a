//! How a call ended: its output and whether it failed, from the many shapes of a tool's response.

use jackstay_model::{Action, CallResult, Event, STILL_RUNNING};
use serde_json::Value;

use crate::payload::Fields;

const RESPONSE: &[&str] = &["tool_response", "tool_result", "toolResult", "tool_output"];
pub(crate) const ERROR: &[&str] = &["error", "error_message"];

/// Where a response holds its text, in order of preference.
const TEXT: &[&str] = &[
    "llmContent",
    "textResultForLlm",
    "text_result_for_llm",
    "text",
    "output",
    "file",
    "content",
    "result",
    "filenames",
];

/// In a response or a tool's input, these say that the command goes on after its result.
const BACKGROUND: &[&str] = &[
    "backgroundTaskId",
    "backgroundedByUser",
    "run_in_background",
    "is_background",
    "isBackground",
];

/// A host adds at most this many lines of its own after a command's output.
const TRAILER_LINES: usize = 4;

pub(crate) struct Ending<'a> {
    pub(crate) response: &'a Value,
    pub(crate) output: &'a str,
    pub(crate) is_shell: bool,
}

impl Ending<'_> {
    /// Whether the exit code after `marker`, in what the host adds to the output, is a failure's.
    pub(crate) fn exit_code_fails(&self, marker: &str) -> Option<bool> {
        let mut trailer = self.output.lines().rev().take(TRAILER_LINES).filter(|_| self.is_shell);
        trailer.find_map(|line| Some(!line.rsplit_once(marker)?.1.starts_with('0')))
    }

    /// As Devin and our glue say it.
    pub(crate) fn lacks_success(&self) -> Option<bool> {
        self.response["success"].as_bool().map(|success| !success)
    }
}

/// Ask before the call is read, which takes its input away.
pub(crate) fn is_background(fields: &Fields) -> bool {
    let parts = RESPONSE.iter().chain(&["tool_input"]).filter_map(|name| fields.0.get(*name));
    let mut flags = parts.flat_map(|part| BACKGROUND.iter().filter_map(|key| part.get(key)));
    flags.any(|flag| flag.is_string() || *flag == true)
}

/// `has_failed` is asked only where the payload holds a response and no error.
pub(crate) fn read(
    event: Event,
    fields: &mut Fields,
    is_background: bool,
    has_failed: fn(&Ending) -> Option<bool>,
) -> CallResult {
    let mut take = |names: &[&str]| fields.value(names).ok().flatten();
    if let Some(error) = take(ERROR).filter(|error| error != "") {
        let output = text(&error).unwrap_or_else(|| error.to_string());
        return CallResult { event, output, failed: Some(true) };
    }
    let Some(response) = take(RESPONSE) else {
        return CallResult { event, output: String::new(), failed: None };
    };
    let mut output = output(&response, &event.call.action);
    let is_shell = matches!(event.call.action, Action::Shell { .. } | Action::ForeignShell { .. });
    let failed = has_failed(&Ending { response: &response, output: &output, is_shell });
    if is_shell && is_background {
        output = format!("{STILL_RUNNING}\n{output}");
    }
    CallResult { event, output, failed }
}

fn output(response: &Value, action: &Action) -> String {
    let text = match action {
        // Claude Code gives back the file itself, of which the model sees nothing.
        Action::Write { .. } if response.get("filePath").is_some() => None,
        Action::Mcp { .. } | Action::Other => text(response).or_else(|| Some(response.to_string())),
        _ => text(response),
    };
    let error = || response["error"].as_str().map(str::to_owned);
    text.filter(|text| !text.is_empty()).or_else(error).unwrap_or_default()
}

/// `None` for what holds no text, such as an image.
fn text(value: &Value) -> Option<String> {
    let joined = |parts: &mut dyn Iterator<Item = &Value>| {
        parts.filter_map(text).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    };
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(parts) => Some(joined(&mut parts.iter())),
        _ if value.get("stdout").is_some() => {
            Some(joined(&mut [&value["stdout"], &value["stderr"]].into_iter()))
        }
        _ => TEXT.iter().find_map(|key| text(value.get(key)?)),
    }
}
