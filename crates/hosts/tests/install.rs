//! Putting our hook into hosts' settings.

#![allow(clippy::unwrap_used, reason = "test helpers")]

use jackstay_hosts::{INSTALLERS, Installer, holds_our_hook};
use serde_json::{Value, json};

fn host() -> &'static dyn Installer {
    *INSTALLERS.iter().find(|host| host.name() == "claude-code").unwrap()
}

fn install(settings: &str) -> String {
    let text = host().install(settings).unwrap().text;
    assert!(holds_our_hook(&text));
    assert_eq!(host().install(&text).unwrap().text, text, "a second run changes nothing");
    text
}

#[test]
fn installing_keeps_the_users_bytes() {
    let start = "\u{feff}{\r\n\t// mine\r\n\t\"z\": 1,\r\n\t\"a\": [1,  2]";
    let text = install(&format!("{start}\r\n}}\r\n"));
    assert!(
        text.starts_with(&format!("{start},\r\n\t\"hooks\": {{\r\n\t\t\"PreToolUse\"")),
        "{text}"
    );
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn installing_replaces_only_our_own_outdated_handlers() {
    let (ours, theirs) =
        (json!({"command": "jackstay hook claude-code"}), json!({"command": "lint"}));
    let groups = json!([{"matcher": "Bash", "hooks": [ours, theirs]}, {"hooks": [ours]}]);
    let groups_after = |text: &str| {
        serde_json::from_str::<Value>(&install(text)).unwrap()["hooks"]["PreToolUse"].take()
    };
    assert_eq!(
        groups_after(&json!({"hooks": {"PreToolUse": groups}}).to_string()),
        json!([{"matcher": "Bash", "hooks": [theirs]}, groups_after("")[0]])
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
        assert_eq!(host().install(settings).unwrap_err().to_string(), expected);
    }
}

#[test]
fn what_would_silence_the_hook_is_reported() {
    let plain = host().install("{}").unwrap();
    assert_eq!((plain.switches, plain.flaw), (vec![], None));
    let silenced = host().install("// mine\n{\"disableAllHooks\": true}").unwrap();
    assert!(silenced.switches[0].starts_with("sets `disableAllHooks`"));
    assert!(silenced.flaw.unwrap().starts_with("has a comment"));
}
