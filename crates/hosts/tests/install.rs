//! Putting our hook into hosts' settings, and taking it out.

#![allow(clippy::unwrap_used, reason = "test helpers")]

use std::path::Path;

use jackstay_hosts::{HostFile, INSTALLERS, Installer, Places, Scope, status_line};
use jackstay_hosts::{holds_our_hook, host_file, switches_guard_off};
use serde_json::{Value, json};

fn host(name: &str) -> &'static dyn Installer {
    *INSTALLERS.iter().find(|host| host.name() == name).unwrap()
}

fn places() -> Places<'static> {
    let project = Path::new("/srv/app");
    Places { home: Path::new("/home/ann"), project, main_checkout: project, env: &|_| None }
}

fn install(name: &str, settings: &str) -> String {
    let hook = host(name).hook();
    let text = hook.add(settings).unwrap();
    assert!(holds_our_hook(&text));
    assert_eq!(hook.add(&text).unwrap(), text, "a second run changes nothing");
    text
}

fn installed(name: &str, settings: &str) -> Value {
    serde_json::from_str(&install(name, settings)).unwrap()
}

#[test]
fn each_host_gets_its_own_shape_and_unit() {
    let find = r#"PATH="$HOME/.local/state/jackstay/bin:$PATH"; command -v jackstay >/dev/null || exit 0;"#;
    let or_block = "|| { [ $? = 2 ] || echo 'The Jackstay hook failed.' >&2; exit 2; }";
    let harmless = |arguments| format!("{find} jackstay hook {arguments} 2>/dev/null || exit 0");
    // Codex's users would have to review any change to these entries.
    let guard = json!({"type": "command", "command": format!("{find} exec jackstay hook codex"), "timeout": 30,
        "onFailure": "block"});
    let [prompt, result, start, end] = ["codex prompt", "codex result", "codex start", "codex end"]
        .map(
            |it| json!([{"hooks": [{"type": "command", "command": harmless(it), "timeout": 30}]}]),
        );
    assert_eq!(
        installed("codex", ""),
        json!({"hooks": {"PreToolUse": [{"hooks": [guard]}], "UserPromptSubmit": prompt, "PostToolUse": result,
            "SessionStart": start, "Stop": end}})
    );
    let gemini = json!({"name": "jackstay", "type": "command",
        "command": format!("{find} jackstay hook gemini-cli {or_block}"), "timeout": 30_000});
    assert_eq!(installed("gemini-cli", "")["hooks"]["BeforeTool"], json!([{"hooks": [gemini]}]));
    let copilot = json!({"type": "command", "bash": format!("{find} exec jackstay hook copilot preToolUse"),
        "timeoutSec": 30});
    let cursor =
        json!({"command": format!("{find} jackstay hook cursor {or_block}"), "timeout": 30});
    for (name, handler) in [("copilot", copilot), ("cursor", cursor)] {
        let settings = installed(name, "");
        assert_eq!(settings["version"], 1);
        assert_eq!(settings["hooks"]["preToolUse"], json!([handler]));
    }
    assert_eq!(installed("windsurf", "")["hooks"]["pre_write_code"][0]["show_output"], true);
    let devin = host("windsurf").hook_for(Path::new(".devin/hooks.v1.json")).add("").unwrap();
    assert!(devin.starts_with("{\n  \"PreToolUse\": ["), "{devin}");
}

#[test]
fn other_moments_are_hooked_harmlessly_and_protected() {
    for (name, events) in [
        ("claude-code", "UserPromptSubmit PostToolUse PostToolUseFailure SessionStart Stop"),
        ("codex", "UserPromptSubmit PostToolUse SessionStart Stop"),
        ("gemini-cli", "BeforeAgent AfterTool SessionStart AfterAgent"),
        ("copilot", "userPromptSubmitted postToolUse postToolUseFailure sessionStart agentStop"),
        ("cursor", "beforeSubmitPrompt postToolUse postToolUseFailure sessionStart stop"),
        ("windsurf", "pre_user_prompt post_run_command post_read_code post_write_code"),
    ] {
        let whole = installed(name, "");
        for event in events.split(' ') {
            let mut rest = whole.clone();
            let entry = rest["hooks"][event].take().to_string();
            assert!(entry.contains("null || exit 0") && !entry.contains("onFailure"), "{entry}");
            assert!(switches_guard_off(Some(&whole.to_string()), Some(&rest.to_string())));
        }
    }
}

#[test]
fn the_guard_knows_every_file_that_is_installed() {
    for host in INSTALLERS {
        for file in host.settings_files(Scope::All, &places()) {
            let (hook, name) = (host.hook_for(&file.path), file.path.display());
            let text = hook.add("").unwrap();
            assert_eq!(
                host_file(&file.path, places().home, &|_| None),
                Some(HostFile::Settings),
                "{name}"
            );
            assert!(switches_guard_off(Some(&text), None), "{name}");
            assert!(!switches_guard_off(Some(&text), Some(&text.replace('\n', "\r\n"))), "{name}");
            let gutted = text.replace("|| exit 0", "; exit 0").replace("!binary", "true");
            assert!(switches_guard_off(Some(&text), Some(&gutted)), "{name}");
            assert_eq!(
                (hook.flaw(&text), hook.remove(&text).unwrap().as_str()),
                (None, ""),
                "{name}"
            );
        }
    }
}

#[test]
fn edits_that_one_host_would_not_survive_switch_the_guard_off() {
    let is_off = |name, old, new| {
        let text = install(name, "");
        switches_guard_off(Some(&text), Some(&text.replacen(old, new, 1)))
    };
    let neighbour = r#"[{"hooks":[{"command":"lint"}]},"#;
    assert!(is_off("codex", "[", neighbour) && !is_off("claude-code", "[", neighbour));
    assert!(is_off("codex", "{", "\u{feff}{") && !is_off("claude-code", "{", "\u{feff}{"));
    assert!(is_off("copilot", "{", "// a\n{") && !is_off("gemini-cli", "{", "// a\n{"));
    assert!(is_off("copilot", "\"version\": 1", "\"version\": 9"));
    assert!(is_off("gemini-cli", "{", r#"{"hooksConfig":{"disabled":["jackstay"]},"#));
}

#[test]
fn the_users_bytes_are_kept_on_the_way_in_and_out() {
    let start = "\u{feff}{\r\n\t// mine\r\n\t\"z\": 1,\r\n\t\"a\": [1,  2]";
    let text = install("claude-code", &format!("{start}\r\n}}\r\n"));
    assert!(
        text.starts_with(&format!("{start},\r\n\t\"hooks\": {{\r\n\t\t\"PreToolUse\"")),
        "{text}"
    );
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());

    for settings in [
        &format!("{start}\r\n}}\r\n"),
        "{\n    \"a\": 1,\n}",
        "{\n  \"hooks\": {\n    \"PreToolUse\": [\n      {\"hooks\": [{\"command\": \"lint\"}]}\n    ]\n  }\n}\n",
    ] {
        let with_both = status_line::add(&install("claude-code", settings)).unwrap();
        let without_hook = host("claude-code").hook().remove(&with_both).unwrap();
        assert_eq!(status_line::remove(&without_hook).unwrap(), settings);
    }
}

#[test]
fn only_our_own_outdated_handlers_are_replaced() {
    let (ours, theirs) =
        (json!({"command": "jackstay hook claude-code"}), json!({"command": "lint"}));
    let groups = json!([{"matcher": "Bash", "hooks": [ours, theirs]}, {"hooks": [ours]}, {"hooks": [theirs]}]);
    let groups_after = |text: &str| installed("claude-code", text)["hooks"]["PreToolUse"].take();
    assert_eq!(
        groups_after(&json!({"hooks": {"PreToolUse": groups}}).to_string()),
        json!([{"matcher": "Bash", "hooks": [theirs]}, groups_after("")[0], {"hooks": [theirs]}])
    );
}

#[test]
fn settings_that_cannot_take_the_hook_name_the_line() {
    for (settings, expected) in [
        ("{\n\"a\": 1\n\"b\": 2}", "2: Expected comma"),
        ("\n[]", "2: the file is not a JSON object"),
        ("{\n\n\"hooks\": []}", "3: `hooks` is not an object"),
        ("{\"hooks\": {\n\"PreToolUse\": {}}}", "2: `PreToolUse` is not a list"),
        ("{\"hooks\": {},\n\"hooks\": {}}", "2: `hooks` appears twice"),
    ] {
        assert_eq!(host("claude-code").hook().add(settings).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_status_line_that_wraps_ours_is_the_users() {
    let settings = r#"{"statusLine": {"command": "date; jackstay statusline"}}"#;
    assert_eq!(status_line::add(settings).unwrap(), settings);
    assert_eq!(status_line::remove(settings).unwrap(), settings);
}

/// Whether `name` would run the hook of `scope`, given these files.
fn is_trusted(name: &str, scope: Scope, files: &[(&str, &str)]) -> bool {
    let read = |path: &Path| {
        files.iter().find(|(name, _)| path.ends_with(name)).map(|(_, text)| (*text).to_owned())
    };
    let file = &host(name).settings_files(scope, &places())[0];
    host(name).trust_step(file, &places(), &read).is_none()
}

#[test]
fn codex_trusts_one_definition_in_one_place() {
    let hooks = install("codex", "");
    // As Codex 0.177.4 computes it.
    let hash = "sha256:3302ee657a928328aa09c0f19fe7c08fd479dcb99f222d39645e140ad2c6b426";
    let check = |scope, config: &str| {
        is_trusted("codex", scope, &[("hooks.json", &hooks), ("config.toml", config)])
    };
    let state = |folder| {
        format!(
            "[hooks.state.\"{folder}/.codex/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"{hash}\"\n"
        )
    };
    let (user, project) = (state("/home/ann"), state("/srv/app"));
    assert!(check(Scope::Global, &user));
    assert!(check(Scope::Global, &format!("\u{feff}{}", user.replace('\n', "\r\n"))));
    assert!(!check(Scope::Global, ""));
    assert!(!check(Scope::Global, &user.replace("sha256:", "sha256:0")));
    assert!(!check(Scope::Global, &user.replace(":0:0", ":1:0")));
    assert!(!check(Scope::Global, &format!("{user}enabled = false")));
    assert!(!check(Scope::Repo, &project));
    assert!(check(
        Scope::Repo,
        &format!("{project}[projects.\"/srv/app\"]\ntrust_level = \"trusted\"")
    ));
}

#[test]
fn codex_records_only_once_all_other_hooks_are_trusted() {
    // As Codex 0.177.4 computes them.
    let records_of_trust = [
        ("user_prompt_submit", "f9c9e1cddf4e82d69a56cc4d630c40cc4a5e1fe93a123dd99e8f5c0a541540ee"),
        ("post_tool_use", "80dc66aacc9e896caa9648e36b1b5470eb0e58082e2e6b1783f6a8fa8d55456b"),
        ("session_start", "cbc8a5890816b91303fef67ae82a5c51e4821d1816c83fc5a85c0dae0b98fe16"),
        ("stop", "d1992336241684a4e4db5ab5699c3bbfb0117f72a6b76356464e4dbb34fe72d7"),
    ]
    .map(|(event, hash)| {
        format!("[hooks.state.\"/home/ann/.codex/hooks.json:{event}:0:0\"]\ntrusted_hash = \"sha256:{hash}\"\n")
    });
    let file = &host("codex").settings_files(Scope::Global, &places())[0];
    let records = |config: &str| {
        let read = |path: &Path| {
            Some(if path == file.path { install("codex", "") } else { config.to_owned() })
        };
        host("codex").recording_step(file, &places(), &read).is_none()
    };
    let all = records_of_trust.concat();
    assert!(records(&all) && records_of_trust.iter().all(|one| !records(&all.replace(one, ""))));
}

#[test]
fn the_nearest_folder_decides_trust() {
    let gemini = |rules| is_trusted("gemini-cli", Scope::Global, &[("trustedFolders.json", rules)]);
    assert!(gemini(r#"{"/srv": "TRUST_FOLDER"}"#) && gemini(r#"{"/srv/b": "TRUST_PARENT"}"#));
    assert!(!gemini("{}") && !gemini(r#"{"/srv": "TRUST_FOLDER", "/srv/app": "DO_NOT_TRUST"}"#));

    let pi = |scope, rules| is_trusted("pi", scope, &[("trust.json", rules)]);
    assert!(pi(Scope::Global, "{}") && pi(Scope::Repo, r#"{"/srv": true, "/srv/app": null}"#));
    assert!(!pi(Scope::Repo, r#"{"/srv": true, "/srv/app": false}"#));

    let copilot = |scope, config| is_trusted("copilot", scope, &[("config.json", config)]);
    assert!(
        copilot(Scope::Global, "")
            && copilot(Scope::Repo, "// a\n{\"trustedFolders\": [\"/srv\"]}")
    );
    assert!(!copilot(Scope::Repo, r#"{"trustedFolders": ["/srv/ap"]}"#));
}

#[test]
fn taking_our_server_out_of_toml_spares_an_indented_table_after_it() {
    let file = host("codex").server_files(&places()).remove(0);
    let theirs = "  # Mine.\n  [mcp_servers.own]\n  command = 'a'\n";
    assert_eq!(file.remove(&(file.add("").unwrap() + theirs)).unwrap(), theirs);
}
