//! Calls a hook as Claude Code does, and reads its answer.

use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::fixtures::Place;
use super::race::{self, Runner};
use super::rows::Verdict;

const SESSION: &str = "57c8d610-a2dd-4d16-81b4-67ee225aa54c";

/// A tool call that a hook is asked about.
pub struct Call {
    tool: &'static str,
    /// The tool's input, given the project's folder.
    input: Box<dyn Fn(&Path) -> Value>,
}

impl Call {
    pub fn shell(command: &str) -> Self {
        let input = json!({ "command": command, "description": "Next step" });
        Self { tool: "Bash", input: Box::new(move |_| input.clone()) }
    }

    pub fn read(file: &'static str) -> Self {
        let input =
            move |project: &Path| json!({ "file_path": project.join(file).to_string_lossy() });
        Self { tool: "Read", input: Box::new(input) }
    }

    fn payload(&self, place: &Place, number: usize) -> Value {
        let transcript = place.home.join(format!(".claude/projects/bench/{SESSION}.jsonl"));
        json!({
            "session_id": SESSION,
            "transcript_path": transcript.to_string_lossy(),
            "cwd": place.project.to_string_lossy(),
            "prompt_id": "592e6b99-8120-40e6-a8e9-caaf1102977c",
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": self.tool,
            "tool_input": (self.input)(&place.project),
            "tool_use_id": format!("toolu_{number:024}"),
        })
    }
}

/// A program that answers Claude Code's pre-tool hook.
pub struct Hook {
    pub name: String,
    program: PathBuf,
    arguments: Vec<String>,
}

impl Hook {
    pub fn new<'a>(
        name: &str,
        program: PathBuf,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let arguments = arguments.into_iter().map(str::to_owned).collect();
        Self { name: name.to_owned(), program, arguments }
    }

    /// Each run is a new call, and fails on any verdict but the `expected` one, if that is given.
    pub fn runner<'a>(
        &'a self,
        place: &'a Place,
        call: &'a Call,
        expected: Option<Verdict>,
    ) -> Runner<'a> {
        let mut number = 0;
        Box::new(move || {
            number += 1;
            let payload = call.payload(place, number).to_string();
            let (time, output) =
                race::time(place.command(&self.program).args(&self.arguments), &payload)?;
            let verdict = verdict(&output)?;
            if let Some(expected) = expected {
                let (name, answer) = (&self.name, String::from_utf8_lossy(&output.stdout));
                ensure!(
                    verdict == Some(expected),
                    "expected {expected:?}, but {name} answered `{answer}`"
                );
            }
            Ok(time)
        })
    }
}

/// `None` for an answer that is neither silence nor a stop, such as a warning.
fn verdict(output: &Output) -> Result<Option<Verdict>> {
    match output.status.code() {
        Some(0) if output.stdout.trim_ascii().is_empty() => Ok(Some(Verdict::Pass)),
        Some(0) => {
            let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
            let decision = answer["hookSpecificOutput"]["permissionDecision"].as_str();
            Ok(matches!(decision, Some("ask" | "deny")).then_some(Verdict::Stop))
        }
        Some(2) => Ok(Some(Verdict::Stop)),
        _ => bail!(
            "the hook failed with {}: {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        ),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn read(code: i32, stdout: &str) -> Result<Option<Verdict>> {
        let status = ExitStatus::from_raw(code << 8);
        verdict(&Output { status, stdout: stdout.into(), stderr: Vec::new() })
    }

    #[test]
    fn only_silence_is_a_pass() {
        let ask = r#"{"hookSpecificOutput":{"permissionDecision":"ask"}}"#;
        assert_eq!(read(0, "\n").unwrap(), Some(Verdict::Pass));
        assert_eq!(read(0, ask).unwrap(), Some(Verdict::Stop));
        assert_eq!(read(2, "").unwrap(), Some(Verdict::Stop));
        assert_eq!(read(0, r#"{"systemMessage":"the store is full"}"#).unwrap(), None);
        assert_eq!(read(1, "").unwrap_err().to_string(), "the hook failed with exit status: 1: ");
    }
}
