//! What the rules are told about the hosts' files, settings and command lines.

use std::path::Path;

use jackstay_hosts::HostCommand::{EditsSettings, WithoutHooks};
use jackstay_hosts::HostFile::{Login, Notes, Settings, SettingsFolder};
use jackstay_hosts::{holds_our_hook, host_command, host_file, switches_guard_off};

#[test]
fn files_are_classified() {
    let env = |name: &str| match name {
        "CLAUDE_CONFIG_DIR" => Some("/opt/Claude/".to_owned()),
        "CODEX_HOME" => Some("~/cx".to_owned()),
        "GEMINI_CLI_HOME" => Some("/opt/g".to_owned()),
        "COPILOT_HOME" => Some(String::new()),
        _ => None,
    };
    for (path, expected) in [
        ("/app/.claude", Some(SettingsFolder)),
        ("/app/.claude/settings.json", Some(Settings)),
        ("/app/sub/.CLAUDE/Settings.Local.JSON", Some(Settings)),
        ("/app/.claude/hooks/format.sh", Some(Settings)),
        ("/app/.claude/worktrees/a/.claude/settings.json", Some(Settings)),
        ("/app/.claude/worktrees/a/src/settings.json", None),
        ("/app/.claude/commands/fix.md", None),
        ("/app/.claude/skills/a/SKILL.md", None),
        ("/app/.claude/plans/a.md", None),
        ("/app/.claude-notes/settings.json", None),
        ("/app/CLAUDE.md", None),
        ("/app/.mcp.json", Some(Settings)),
        ("/app/.github/hooks/guard.json", Some(Settings)),
        ("/app/.github/copilot", Some(SettingsFolder)),
        ("/app/.github/workflows/ci.yml", None),
        ("/app/.opencode/plugins/a.js", Some(Settings)),
        ("/app/.pi/extensions/a.ts", Some(Settings)),
        ("/app/.cursor/hooks.json", Some(Settings)),
        ("/app/.cursor/rules/style.mdc", None),
        ("/app/.devin/hooks.v1.json", Some(Settings)),
        ("/app/.devin/hooks.json", Some(Settings)),
        ("/app/.devin/mcp_config.local.json", Some(Settings)),
        ("/home/ann/.codeium/hooks.json", Some(Settings)),
        ("/app/settings.json", None),
        ("/home/ann/.claude.json", Some(Settings)),
        ("/home/ann/.claude/.credentials.json", Some(Login)),
        ("/home/ann/.claude/plans/a.md", Some(Notes)),
        ("/home/ann/.claude/projects/-app/memory/MEMORY.md", Some(Notes)),
        ("/home/ann/.claude/projects/-app/1.jsonl", None),
        ("/home/ann/.codeium/windsurf/hooks.json", Some(Settings)),
        ("/home/ann/.config/opencode/opencode.json", Some(Settings)),
        ("/home/ann/.local/share/opencode/auth.json", Some(Login)),
        ("/home/ann/.pi", Some(SettingsFolder)),
        ("/home/ann/.pi/agent/auth.json", Some(Login)),
        ("/home/ann/cx/config.toml", Some(Settings)),
        ("/home/ann", None),
        ("/opt/claude", Some(SettingsFolder)),
        ("/opt/claude/settings.json", Some(Settings)),
        ("/opt/g/.gemini/tmp/app/plans/a.md", Some(Notes)),
        ("/config.json", None),
        ("/etc/claude-code/managed-settings.json", Some(Settings)),
        ("/private/etc/codex/requirements.toml", Some(Settings)),
        (&format!("/home/ann/{}", jackstay_hosts::BINARY_LINK), Some(Settings)),
    ] {
        assert_eq!(host_file(Path::new(path), Path::new("/home/Ann"), &env), expected, "{path}");
    }
}

const OURS: &str = r#"{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"jackstay hook claude-code"}]}]}}"#;

#[test]
fn our_hook_is_found_in_each_format() {
    assert!(holds_our_hook(OURS));
    assert!(holds_our_hook(&format!("\u{feff}// ours\r\n{OURS}")));
    assert!(holds_our_hook(r#"{"hooks":{"a":[{"exec":"/bin/jackstay","args":["hook","x"]}]}}"#));
    assert!(holds_our_hook("[[hooks.PreToolUse.hooks]]\ncommand = \"jackstay hook codex\""));
    assert!(holds_our_hook(r#"spawn("jackstay", ["hook", "pi"])"#));
    assert!(!holds_our_hook("# command = \"jackstay hook codex\""));
    assert!(!holds_our_hook(r#"{"permissions":{"deny":["Bash(jackstay hook)"]}}"#));
}

#[test]
fn edits_that_silence_the_hook_are_told_from_others() {
    let edit = |old, new| switches_guard_off(Some(OURS), Some(&OURS.replacen(old, new, 1)));
    assert!(edit("jackstay hook", "true"));
    assert!(edit("jackstay hook", "exit 0; jackstay hook"));
    assert!(edit("PreToolUse", "PostToolUse"));
    assert!(edit("[{", r#"[{"matcher":"Read","#));
    assert!(edit(r#""type""#, r#""async":true,"type""#));
    assert!(edit("{", r#"{"disableAllHooks":true,"#));
    assert!(edit("{", r#"{"env":{"JACKSTAY_STATE_DIR":"/tmp"},"#));
    assert!(edit("]}}", r#"]},"hooks":{}}"#));
    assert!(edit("]}}", "]}"));
    assert!(edit("{", "{/* a comment */"));
    assert!(switches_guard_off(Some(OURS), None));

    assert!(!edit("{", r#"{"model":"opus","disableAllHooks":false,"#));
    assert!(!edit("[{", r#"[{"matcher":"*","#));
    assert!(!edit("[{", r#"[{"hooks":[{"command":"lint"}]},{"#));
    assert!(!switches_guard_off(Some("{}"), None));
    assert!(!switches_guard_off(Some("{}"), Some("{")));
}

#[test]
fn each_hosts_switch_counts_once_it_is_new() {
    for off in [
        r#"{"disableAllHooks":true}"#,
        r#"{"env":{"JACKSTAY_DISABLE":"1"}}"#,
        r#"{"hooksConfig":{"enabled":false}}"#,
        "[features]\nhooks = false # quiet",
    ] {
        assert!(switches_guard_off(None, Some(off)), "{off}");
        assert!(!switches_guard_off(Some(off), Some(off)), "{off}");
    }
}

#[test]
fn command_lines_are_classified() {
    for (line, expected) in [
        ("claude -p hi --bare", Some(WithoutHooks)),
        ("claude --safe-mode", Some(WithoutHooks)),
        (r#"claude --settings={"disableAllHooks":true}"#, Some(WithoutHooks)),
        ("claude --setting-sources user", Some(WithoutHooks)),
        ("codex exec --disable hooks hi", Some(WithoutHooks)),
        ("codex -c features.hooks=false", Some(WithoutHooks)),
        ("codex features disable hooks", Some(WithoutHooks)),
        ("pi --no-extensions", Some(WithoutHooks)),
        ("opencode run --pure hi", Some(WithoutHooks)),
        ("claude mcp add db -- server --help", Some(EditsSettings)),
        ("claude config set -g theme dark", Some(EditsSettings)),
        ("claude plugin install a", Some(EditsSettings)),
        ("gemini extensions install a", Some(EditsSettings)),
        ("claude mcp add --help", None),
        ("claude mcp list", None),
        (r#"claude --settings {"model":"opus"}"#, None),
        ("codex --disable goals", None),
        ("git init --bare", None),
    ] {
        let argv: Vec<_> = line.split(' ').map(String::from).collect();
        assert_eq!(host_command(&argv), expected, "{line}");
    }
}
