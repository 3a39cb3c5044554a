//! How each host's CLI is run as a judge: with no tools, hooks, servers or memory.

use std::path::{Path, PathBuf};

use jackstay_model::text::quoted;

use crate::install::{Files, Places, codex_config};

/// In the order in which they are tried.
pub static JUDGES: [JudgeProgram; 3] = [
    JudgeProgram { name: "claude", field: Some("result"), run: claude },
    JudgeProgram { name: "codex", field: None, run: codex },
    JudgeProgram { name: "gemini", field: Some("response"), run: gemini },
];

/// A host sets one of these for the commands that its agent runs.
const MARKS: [(&str, &str); 5] = [
    ("CLAUDECODE", "claude-code"),
    ("CODEX_THREAD_ID", "codex"),
    ("CURSOR_AGENT", "cursor"),
    ("GEMINI_CLI", "gemini-cli"),
    ("OPENCODE", "opencode"),
];

/// Codex cannot be left without `apply_patch`, so it keeps its read-only sandbox.
const CODEX_FEATURES: [&str; 7] =
    ["hooks", "shell_tool", "multi_agent", "view_image", "goals", "apps", "plugins"];

const GEMINI_POLICY: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n";
const GEMINI_SETTINGS: &str =
    r#"{"hooksConfig": {"enabled": false}, "context": {"fileName": "none"}}"#;

pub struct JudgeProgram {
    pub name: &'static str,
    /// Where the model's words are in the JSON that it prints. With none it prints just those.
    field: Option<&'static str>,
    run: fn(&Brief) -> JudgeRun,
}

/// What a judge is to be given.
pub struct Brief<'a> {
    /// It starts there, and its files go there.
    pub folder: &'a Path,
    pub instructions: &'a str,
    pub schema: &'a str,
    /// If empty, the user's usual one.
    pub model: &'a str,
    pub places: &'a Places<'a>,
    pub read: Files<'a>,
}

#[derive(Default)]
pub struct JudgeRun {
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    /// To be written first.
    pub files: Vec<(PathBuf, String)>,
    /// What goes before the question on stdin.
    pub preamble: String,
}

/// The host whose agent is at work, if `variable` is set.
pub fn agent_behind(variable: &str) -> Option<&'static str> {
    MARKS.iter().find(|(name, _)| *name == variable).map(|(_, host)| *host)
}

impl JudgeProgram {
    pub fn run(&self, brief: &Brief) -> JudgeRun {
        let mut run = (self.run)(brief);
        run.arguments.extend((!brief.model.is_empty()).then(|| format!("--model={}", brief.model)));
        run
    }

    pub fn answer_in(&self, output: &str) -> String {
        let json: serde_json::Value = serde_json::from_str(output).unwrap_or_default();
        self.field.and_then(|it| json[it].as_str()).unwrap_or(output).to_owned()
    }
}

fn words(line: &str, more: &[&str]) -> Vec<String> {
    line.split(' ').chain(more.iter().copied()).map(str::to_owned).collect()
}

fn claude(&Brief { instructions, .. }: &Brief) -> JudgeRun {
    let options =
        "-p --safe-mode --strict-mcp-config --no-session-persistence --output-format json";
    JudgeRun {
        arguments: words(options, &["--tools", "", "--system-prompt", instructions]),
        ..JudgeRun::default()
    }
}

fn codex(&Brief { folder, instructions, schema, places, read, .. }: &Brief) -> JudgeRun {
    // It has no switch for all servers at once.
    let config = codex_config(places, read);
    let servers = config["mcp_servers"].as_object().into_iter().flat_map(|it| it.keys());
    let servers = Vec::from_iter(servers.map(|name| format!("{}={{enabled=false}}", quoted(name))));
    let servers = format!("mcp_servers={{{}}}", servers.join(","));
    let (file, off) =
        (folder.join("schema.json"), CODEX_FEATURES.map(|it| ["--disable", it]).concat());
    let options = "exec --ephemeral --skip-git-repo-check -s read-only -c web_search=\"disabled\"";
    JudgeRun {
        arguments: words(
            options,
            &[&off[..], &["-c", &servers, "--output-schema", &file.to_string_lossy(), "-"]]
                .concat(),
        ),
        files: vec![(file, schema.to_owned())],
        preamble: format!("{instructions}\n\n"),
        ..JudgeRun::default()
    }
}

fn gemini(&Brief { folder, instructions, .. }: &Brief) -> JudgeRun {
    let [policy, settings] = ["policy.toml", ".gemini/settings.json"].map(|it| folder.join(it));
    let options = "--output-format json --extensions none --allowed-mcp-server-names none --policy";
    JudgeRun {
        arguments: words(options, &[&policy.to_string_lossy(), "--prompt", instructions]),
        variables: vec![("GEMINI_CLI_TRUST_WORKSPACE", "true".to_owned())],
        files: vec![(policy, GEMINI_POLICY.to_owned()), (settings, GEMINI_SETTINGS.to_owned())],
        ..JudgeRun::default()
    }
}
