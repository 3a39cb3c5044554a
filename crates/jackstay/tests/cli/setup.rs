//! `jackstay setup`

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::user::User;

const SETUP: &[&str] = &["setup", "--yes", "--agents", "claude-code", "--scope", "repo"];
const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

const FRESH: &str = r#"{
  "hooks": {
    "PreToolUse": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "PATH=\"$HOME/.local/state/jackstay/bin:$PATH\"; command -v jackstay >/dev/null || exit 0; exec jackstay hook claude-code",
            "timeout": 30,
            "onFailure": "block"
          }
        ]
      }
    ]
  }
}
"#;

fn files(word: &str) -> String {
    format!(
        "{word}\t~/app/{SHARED}\n{word}\t~/app/{LOCAL}\n{word}\t~/.local/state/jackstay/bin/jackstay\n"
    )
}

#[test]
fn a_fresh_repository_is_set_up_once() {
    let user = User::new();
    let hint = "! hint: restart Claude Code to load the hook";
    assert_eq!(user.run(SETUP), format!("{}{hint}\nexit 0", files("created")));
    assert_eq!([user.read(SHARED), user.read(LOCAL)], [FRESH, FRESH]);
    assert_eq!(user.run(&["setup"]), format!("{}exit 0", files("unchanged")));
}

#[test]
fn the_installed_command_finds_the_binary_or_is_silent() {
    let user = User::new();
    user.write(".env", "A=b");
    user.run(SETUP);
    let settings: Value = serde_json::from_str(&user.read(SHARED)).unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let payload =
        json!({"cwd": user.repo, "tool_name": "Read", "tool_input": {"file_path": ".env"}});
    let fire = || {
        user.piped(
            user.program("/bin/sh", &["-c", command]).env("PATH", &user.temp),
            &payload.to_string(),
        )
    };
    assert!(fire().contains("[rule: credentials]"));
    fs::remove_dir_all(user.home.join(".local")).unwrap();
    assert_eq!(fire(), "exit 0");
}

#[test]
fn nothing_changes_without_consent() {
    let user = User::new();
    assert_eq!(
        user.run(&["setup"]),
        "! error: setup changes files, and there is no terminal to confirm that on\n\
         ! hint: add --yes to go ahead, or --dry-run to see the changes\nexit 2"
    );
    assert!(user.run(&["setup", "--yes", "--dry-run"]).starts_with(&files("would create")));
    assert!(
        user.on_terminal(user.jackstay(&["setup"]), "n\n").contains("Make these changes? [Y/n]")
    );
    assert!(!user.repo.join(".claude").exists() && !user.home.join(".local").exists());

    user.on_terminal(user.jackstay(&["setup"]), "y\n");
    assert_eq!(user.read(SHARED), FRESH);
}

#[test]
fn a_linked_file_keeps_its_link_its_mode_and_a_backup() {
    let user = User::new();
    let (real, before) = (user.home.join("dotfiles.json"), "{\n    \"model\": \"opus\"\n}");
    fs::write(&real, before).unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(user.repo.join(".claude")).unwrap();
    symlink("../../dotfiles.json", user.repo.join(SHARED)).unwrap();

    let output = user.jackstay(&["setup", "--yes", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["files"][0]["change"], "update");
    let backup = report["files"][0]["backup"].as_str().unwrap();
    assert_eq!(user.read(backup), before);
    assert!(user.repo.join(SHARED).is_symlink());
    assert!(user.read(&real).starts_with("{\n    \"model\": \"opus\",\n    \"hooks\": {\n"));
    let modes =
        [real, backup.into()].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o640, 0o600]);
}

#[test]
fn one_broken_file_stops_all_changes() {
    for (contents, cause) in [
        (&b"{\n\"a\": 1\n\"b\": 2}"[..], "2: Expected comma"),
        (b"{\n\n\xff", "3: the text is not UTF-8"),
    ] {
        let user = User::new();
        user.write(LOCAL, contents);
        assert_eq!(
            user.run(SETUP),
            format!(
                "! error: ~/app/{LOCAL}:{cause}\n\
                 ! hint: nothing was changed; fix that line, then run `jackstay setup` again\nexit 2"
            )
        );
        assert_eq!(fs::read(user.repo.join(LOCAL)).unwrap(), contents);
        assert!(!user.repo.join(SHARED).exists());
    }
}

#[test]
fn what_would_keep_the_hook_from_guarding_is_named() {
    let user = User::new();
    user.write(SHARED, "// ours\n{}");
    user.write("../.claude/settings.json", r#"{"disableAllHooks": true}"#);
    let output = user.run(SETUP);
    let warnings: Vec<_> =
        output.lines().filter_map(|line| line.strip_prefix("! warning: ")).collect();
    assert_eq!(
        warnings,
        [
            "`~/app/.claude/settings.json` has a comment or a trailing comma, and Claude Code ignores such a file, hook included, until you remove that",
            "`~/.claude/settings.json` sets `disableAllHooks`, so the hook will not guard until you remove that",
        ]
    );
    assert!(user.read(SHARED).starts_with("// ours\n"));
}

#[test]
fn the_personal_file_stays_in_place_through_a_stash() {
    let ours = "# For this checkout alone.\n/.gitignore\n/settings.local.json\n";
    for (before, after) in [(None, ours), (Some("a\r\nb"), "a\r\nb\r\n/settings.local.json\r\n")] {
        let user = User::new();
        user.write(".gitignore", "");
        before.into_iter().for_each(|text| user.write(".claude/.gitignore", text));
        user.run(SETUP);
        user.run(SETUP);
        assert_eq!(user.read(".claude/.gitignore"), after);
        user.git(&["stash", "--include-untracked"]);
        assert_eq!(user.read(LOCAL), FRESH);
    }
}

#[test]
fn each_scope_has_its_files() {
    let user = User::new();
    user.git(&["worktree", "add", "../linked"]);
    let planned = |scope| {
        let mut command = user.jackstay(&["setup", "--dry-run", "--scope", scope]);
        command
            .current_dir(user.home.join("linked"))
            .env("CLAUDE_CONFIG_DIR", user.home.join("cc"));
        let output = user.piped(&mut command, "");
        let paths = output.lines().filter_map(|line| line.strip_prefix("would create\t"));
        paths.filter(|path| path.ends_with(".json")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(planned("local"), format!("~/app/{LOCAL}"));
    assert_eq!(planned("global"), "~/cc/settings.json");
    assert_eq!(planned("all"), format!("~/linked/{SHARED} ~/app/{LOCAL} ~/cc/settings.json"));
}
