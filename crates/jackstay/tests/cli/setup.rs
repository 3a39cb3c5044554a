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
    ],
    "UserPromptSubmit": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "PATH=\"$HOME/.local/state/jackstay/bin:$PATH\"; command -v jackstay >/dev/null || exit 0; jackstay hook claude-code prompt 2>/dev/null || exit 0",
            "timeout": 30
          }
        ]
      }
    ],
    "PostToolUse": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "PATH=\"$HOME/.local/state/jackstay/bin:$PATH\"; command -v jackstay >/dev/null || exit 0; jackstay hook claude-code result 2>/dev/null || exit 0",
            "timeout": 30
          }
        ]
      }
    ],
    "PostToolUseFailure": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "PATH=\"$HOME/.local/state/jackstay/bin:$PATH\"; command -v jackstay >/dev/null || exit 0; jackstay hook claude-code result 2>/dev/null || exit 0",
            "timeout": 30
          }
        ]
      }
    ],
    "SessionStart": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "PATH=\"$HOME/.local/state/jackstay/bin:$PATH\"; command -v jackstay >/dev/null || exit 0; jackstay hook claude-code start 2>/dev/null || exit 0",
            "timeout": 30
          }
        ]
      }
    ],
    "Stop": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "PATH=\"$HOME/.local/state/jackstay/bin:$PATH\"; command -v jackstay >/dev/null || exit 0; jackstay hook claude-code end 2>/dev/null || exit 0",
            "timeout": 30
          }
        ]
      }
    ]
  }
}
"#;

pub const ALL_HOSTS: &str = "claude-code,codex,gemini-cli,copilot,opencode,pi,cursor,windsurf";

fn files(word: &str) -> String {
    let link = "../.local/state/jackstay/bin/jackstay";
    let line = |name| format!("{word}\t~/app/{name}\n").replace("app/../", "");
    [SHARED, LOCAL, ".mcp.json", "CLAUDE.md", ".jackstay/policy.yaml", link].map(line).concat()
}

fn with_prefix<'a>(output: &'a str, prefix: &str) -> Vec<&'a str> {
    output.lines().filter_map(|line| line.strip_prefix(prefix)).collect()
}

#[test]
fn a_fresh_repository_is_set_up_once() {
    let user = User::new();
    let hint = "! hint: restart running agents to load the hook; `jackstay doctor` checks it";
    assert_eq!(user.run(SETUP), format!("{}{hint}\nexit 0", files("created")));
    assert_eq!(user.read(SHARED), FRESH);
    assert!(user.read(LOCAL).contains("exec jackstay statusline"));
    assert_eq!(user.run(SETUP), format!("{}exit 0", files("unchanged")));
}

#[test]
fn by_default_the_detected_hosts_are_guarded_in_every_project() {
    let user = User::new();
    assert_eq!(
        user.run(&["setup", "-y"]),
        format!(
            "! error: found no agent host on PATH or in your home folder\n\
             ! hint: name yours with --agents: {}\nexit 2",
            ALL_HOSTS.replace(',', ", ")
        )
    );
    user.write("../.gemini/settings.json", "");
    symlink("/bin/sh", user.temp.join("codex")).unwrap();
    let output = user.piped(user.jackstay(&["setup", "-y"]).env("PATH", &user.temp), "");
    assert_eq!(
        with_prefix(&output, "created\t~/"),
        [
            ".codex/hooks.json",
            ".codex/config.toml",
            ".codex/AGENTS.md",
            ".gemini/GEMINI.md",
            ".config/jackstay/policy.yaml",
            ".local/state/jackstay/bin/jackstay"
        ]
    );
    assert_eq!(with_prefix(&output, "updated\t"), ["~/.gemini/settings.json"]);
    assert_eq!(with_prefix(&output, "trust\t").len(), 2, "{output}");
    assert_eq!(with_prefix(&output, "! warning"), [""; 0]);
    assert!(!user.read("../.codex/config.toml").contains("trust"), "trust is the user's to give");
}

#[test]
fn the_picker_starts_from_the_detected_hosts() {
    let user = User::new();
    user.write("../.codex/config.toml", "");
    let mut setup = user.jackstay(&["setup", "--dry-run"]);
    setup.env("NO_COLOR", "1");
    let screen = user.on_terminal(setup, " \n");
    assert!(screen.contains("[x] Codex               detected"), "{screen}");
    assert!(
        screen.contains("would create ~/.claude/settings.json (hook, status line)"),
        "{screen}"
    );
    assert!(screen.contains("would create ~/.codex/hooks.json (hook)"), "{screen}");
}

#[test]
fn a_scope_that_leaves_a_gap_says_so() {
    let user = User::new();
    let warnings = |hosts, scope| {
        let output = user.run(&["setup", "--dry-run", "-a", hosts, "-s", scope]);
        with_prefix(&output, "! warning: ").join("\n")
    };
    assert!(
        warnings("pi", "repo").starts_with("Pi finds the extension only when started in the top")
    );
    assert_eq!(
        warnings("claude-code,codex", "local"),
        "Codex has no local scope, so it stays unguarded; use `--scope global`"
    );
    assert_eq!(warnings("pi", "all"), "");
    assert_eq!(
        user.run(&["setup", "-y", "-a", "pi", "-s", "local"]),
        "! error: none of these hosts has a local scope\n! hint: use `--scope global` or `--scope repo`\nexit 2"
    );
}

#[test]
fn a_status_line_of_the_users_is_neither_replaced_nor_hidden() {
    let user = User::new();
    user.write("../.claude/settings.json", r#"{"statusLine": {"command": "date"}}"#);
    user.run(&["setup", "-y", "-a", "claude-code", "-s", "all"]);
    user.run(SETUP);
    assert_eq!(user.read(LOCAL), FRESH);
    assert!(!user.read("../.claude/settings.json").contains("statusline"));
}

/// The files of the repository that hold the block after a set-up, and the warnings about it.
fn instructed(user: &User, hosts: &str) -> String {
    let output = user.run(&["setup", "-y", "-a", hosts, "-s", "repo"]);
    let block = user.run(&["setup", "--print-instructions"]).replace("exit 0", "");
    let names = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
    let holds_one = |name: &&str| {
        fs::read_to_string(user.repo.join(name)).is_ok_and(|it| it.matches(&block).count() == 1)
    };
    let warnings =
        with_prefix(&output, "! warning: ").into_iter().filter(|it| it.contains("block"));
    names.into_iter().filter(holds_one).chain(warnings).collect::<Vec<_>>().join(" ")
}

#[test]
fn hosts_share_an_instruction_file_where_they_can() {
    assert_eq!(instructed(&User::new(), ALL_HOSTS), "AGENTS.md GEMINI.md");
    assert_eq!(instructed(&User::new(), "copilot"), ".github/copilot-instructions.md");

    let user = User::new();
    user.write("AGENTS.md", "Mine");
    symlink("AGENTS.md", user.repo.join("GEMINI.md")).unwrap();
    assert_eq!(instructed(&user, "claude-code,gemini-cli,copilot"), "AGENTS.md GEMINI.md");
    assert!(user.repo.join("GEMINI.md").is_symlink());
}

#[test]
fn a_new_instruction_file_hides_no_existing_one() {
    let user = User::new();
    user.write("CLAUDE.md", "Mine\n");
    assert_eq!(
        instructed(&user, "codex,opencode"),
        "CLAUDE.md Codex gets no instruction block (a new `~/app/AGENTS.md` would stop OpenCode \
         reading `~/app/CLAUDE.md`); `jackstay setup --print-instructions` gives it to paste"
    );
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
    let unconfirmed = ["setup", "-a", "claude-code", "-s", "repo"];
    assert_eq!(
        user.run(&unconfirmed),
        "! error: setup changes files, and there is no terminal to confirm that on\n\
         ! hint: add --yes to go ahead, or --dry-run to see the changes\nexit 2"
    );
    assert!(user.run(&[SETUP, &["--dry-run"]].concat()).starts_with(&files("would create")));
    assert!(
        user.on_terminal(user.jackstay(&unconfirmed), "n\n").contains("Make these changes? [Y/n]")
    );
    assert!(!user.repo.join(".claude").exists() && !user.home.join(".local").exists());

    user.on_terminal(user.jackstay(&unconfirmed), "y\n");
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

    let output = user.jackstay(&[SETUP, &["--json"]].concat()).output().unwrap();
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
                 ! hint: nothing was changed; fix that line, or leave its host out with --agents\nexit 2"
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
    assert_eq!(
        with_prefix(&output, "! warning: "),
        [
            "`~/app/.claude/settings.json` has a comment, and Claude Code loads no hook from such a file; save \
                it as plain JSON",
            "`~/.claude/settings.json` sets `disableAllHooks`, so the hook does not guard; remove that setting",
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
        assert!(user.read(LOCAL).contains("jackstay hook"));
    }
}

#[test]
fn each_scope_has_its_files() {
    let user = User::new();
    user.git(&["worktree", "add", "../linked"]);
    let planned = |scope| {
        let mut command = user.jackstay(&["setup", "--dry-run", "-a", "claude-code", "-s", scope]);
        command
            .current_dir(user.home.join("linked"))
            .env("CLAUDE_CONFIG_DIR", user.home.join("cc"));
        let output = user.piped(&mut command, "");
        let paths = output.lines().filter_map(|line| line.strip_prefix("would create\t"));
        paths.filter(|path| path.ends_with(".json")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(planned("local"), format!("~/app/{LOCAL} ~/cc/.claude.json"));
    assert_eq!(planned("global"), "~/cc/settings.json ~/cc/.claude.json");
    assert_eq!(
        planned("all"),
        format!(
            "~/linked/{SHARED} ~/app/{LOCAL} ~/cc/settings.json ~/linked/.mcp.json ~/cc/.claude.json"
        )
    );
}

#[test]
fn an_agent_can_neither_remove_nor_gut_what_is_installed() {
    let user = User::new();
    user.run(&["setup", "-y", "-a", ALL_HOSTS, "-s", "all"]);
    user.git(&["add", "--all"]);
    user.git(&["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "Guard"]);
    for command in [
        "rm -r .github",
        "mv .pi pi",
        "git rm -r .opencode",
        "rm .devin/hooks.v1.json",
        "echo '{}' > .codex/hooks.json",
        "sed -i s/block/pass/ .pi/extensions/jackstay.ts",
        "echo 'process.env.JACKSTAY_DISABLE = 1' >> ~/.config/opencode/plugins/jackstay.js",
        "rm -r ~/.copilot/hooks",
        "rm -r ~/.codeium",
    ] {
        assert!(user.run(&["try", command]).contains("\tdeny\tguard-off\t"), "for {command}");
    }
}
