//! What each host gives the model as a call's result when its user has said no.
//!
//! Pi has no prompts. Cursor and Windsurf keep no transcript that we read.

const NOTICES: &[&str] = &[
    // Claude Code, to the main agent and to a sub-agent.
    "The user doesn't want to proceed with this tool use",
    "Permission for this tool use was denied",
    // Codex
    "exec command rejected by user",
    "patch rejected by user",
    // Gemini CLI. It has other words for the calls that are cancelled along with this one.
    "[Operation Cancelled] Reason: User denied execution",
    "[Operation Cancelled] Reason: User did not allow tool call",
    // Copilot
    "The user rejected this tool call",
    // OpenCode
    "The user rejected permission to use this specific tool call",
];

/// The user's own words follow one of these.
const LEAD_INS: &[&str] = &["the user said:", "The user said:", "feedback:"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rejection<'a> {
    /// The host's fixed words, which are themselves read as a rejection.
    pub notice: &'static str,
    /// What the user typed with it, or nothing.
    pub feedback: &'a str,
}

/// An output that only quotes a notice, as a search of a transcript would, is none.
pub fn rejection(output: &str) -> Option<Rejection<'_>> {
    let output = output.trim_start().trim_start_matches("Error: ");
    // Codex wraps the notice in the error of its exec tool.
    let is_wrapped =
        output.starts_with("exec_command failed") || output.starts_with("Script failed");
    let notice =
        if is_wrapped && output.contains("Rejected(") && output.contains("rejected by user") {
            "exec command rejected by user"
        } else {
            NOTICES.iter().find(|notice| output.starts_with(**notice))?
        };
    let said = LEAD_INS.iter().find_map(|lead_in| output.split_once(lead_in));
    let feedback = said.and_then(|(_, rest)| rest.split("\n\nNote: ").next());
    Some(Rejection { notice, feedback: feedback.unwrap_or_default().trim() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_words_are_taken_from_the_notice() {
        let feedback = |output| rejection(output).map(|it| it.feedback);
        let claude = "The user doesn't want to proceed with this tool use. The tool use was \
                      rejected. To tell you how to proceed, the user said:\nuse pnpm";
        assert_eq!(feedback(claude), Some("use pnpm"));
        let opencode = "The user rejected permission to use this specific tool call with the \
                        following feedback: not now";
        assert_eq!(feedback(opencode), Some("not now"));
        let codex =
            r#"exec_command failed: CreateProcess { message: "Rejected(\"rejected by user\")" }"#;
        assert_eq!(feedback(codex), Some(""));
        assert_eq!(feedback("log.txt:3: patch rejected by user"), None);
        assert_eq!(feedback("[Operation Cancelled] Reason: User cancelled the operation."), None);
    }
}
