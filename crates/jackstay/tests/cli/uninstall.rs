//! `jackstay uninstall`

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::setup::ALL_HOSTS;
use crate::user::User;

const UNINSTALL: &[&str] = &["uninstall", "-y"];

/// Every folder, link and file below `folder`, apart from git's own.
fn tree(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let contents = if let Ok(target) = path.read_link() {
            format!("-> {}", target.display())
        } else if path.is_dir() {
            found.extend((!path.ends_with(".git")).then(|| tree(&path)).into_iter().flatten());
            "folder".to_owned()
        } else {
            String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned()
        };
        found.insert(path, contents);
    }
    found
}

#[track_caller]
fn succeed(user: &User, arguments: &[&str]) {
    let output = user.run(arguments);
    assert!(output.ends_with("exit 0"), "{output}");
}

fn setup(user: &User, hosts: &str, scope: &str) {
    succeed(user, &["setup", "-y", "-a", hosts, "-s", scope]);
}

#[test]
fn nothing_is_left_of_any_scope() {
    for scope in ["repo", "local", "global", "all"] {
        let user = User::new();
        user.write(".gitignore", "");
        let before = tree(&user.home);
        setup(&user, ALL_HOSTS, scope);
        succeed(&user, &["uninstall", "-y", "-s", scope]);
        assert_eq!(tree(&user.home), before, "for {scope}");
    }
}

#[test]
fn the_original_bytes_come_back() {
    for settings in ["", " \n", "{}", "{\"a\":1}", "\u{feff}{\r\n\t// b\r\n\t\"hooks\": {},\r\n}"] {
        let user = User::new();
        for name in [".claude/settings.json", ".cursor/hooks.json", "../dotfiles/gemini.json"] {
            user.write(name, settings);
        }
        user.write("AGENTS.md", "No final newline");
        user.write("../.codex/AGENTS.md", "");
        fs::create_dir(user.home.join(".gemini")).unwrap();
        symlink("../dotfiles/gemini.json", user.home.join(".gemini/settings.json")).unwrap();
        symlink("../dotfiles/absent.md", user.home.join(".gemini/GEMINI.md")).unwrap();
        let before = tree(&user.home);

        setup(&user, "claude-code", "repo");
        setup(&user, ALL_HOSTS, "all");
        setup(&user, ALL_HOSTS, "all");
        succeed(&user, &["uninstall", "-y", "-a", "codex,claude-code"]);
        succeed(&user, UNINSTALL);
        assert_eq!(tree(&user.home), before, "for {settings:?}");
    }
}

#[test]
fn what_the_user_changed_since_is_kept() {
    let user = User::new();
    user.write(".claude/settings.json", "{\n  \"model\": \"a\"\n}\n");
    setup(&user, "claude-code", "repo");
    user.write(
        ".claude/settings.json",
        user.read(".claude/settings.json").replace("\"a\"", "\"b\""),
    );
    user.write("CLAUDE.md", user.read("CLAUDE.md") + "Mine\n");
    user.write(".jackstay/policy.yaml", "# Mine\n");
    setup(&user, "claude-code", "repo");

    succeed(&user, UNINSTALL);
    assert_eq!(user.read(".claude/settings.json"), "{\n  \"model\": \"b\"\n}\n");
    assert_eq!(
        [user.read("CLAUDE.md"), user.read(".jackstay/policy.yaml")],
        ["Mine\n", "# Mine\n"]
    );
}

#[test]
fn a_clone_in_which_setup_never_ran_is_cleaned_too() {
    let user = User::new();
    user.write("AGENTS.md", "Mine\n");
    user.write(".gemini/settings.json", "{\n  \"a\": 1\n}\n");
    let before = tree(&user.home);
    setup(&user, ALL_HOSTS, "repo");
    fs::remove_dir_all(user.home.join(".local")).unwrap();
    succeed(&user, UNINSTALL);
    assert_eq!(tree(&user.home), before);
}

#[test]
fn what_another_host_or_project_needs_stays() {
    let user = User::new();
    setup(&user, "codex,opencode", "repo");
    assert!(
        user.run(&["uninstall", "-y", "-a", "codex"])
            .starts_with("removed\t~/app/.codex/hooks.json\nremoved\t~/app/.codex/config.toml\n!")
    );

    let elsewhere = user.piped(user.jackstay(UNINSTALL).current_dir(&user.temp), "");
    assert_eq!(elsewhere, "! hint: there is nothing of Jackstay's to remove\nexit 0");
    assert!(user.home.join(".local/state/jackstay/bin/jackstay").exists());
}

#[test]
fn the_users_data_goes_only_when_purged() {
    let user = User::new();
    let before = tree(&user.home);
    setup(&user, "claude-code", "repo");
    user.write(".jackstay/scars/a.yaml", "");
    let call = r#"{"tool_name": "Bash", "tool_input": {"command": "git push --force"}}"#;
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), call);
    let call = call.replace("git push --force", "jackstay decision audit");
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), &call);
    let journals = user.home.join(".local/state/jackstay/projects");
    assert!(journals.with_file_name("callers").exists());

    let installed = tree(&user.home);
    assert!(user.run(&["uninstall", "--purge"]).ends_with("exit 2"));
    assert!(
        user.run(&["uninstall", "--purge", "--dry-run"])
            .contains("would remove\t~/app/.jackstay\n")
    );
    assert_eq!(tree(&user.home), installed);

    succeed(&user, UNINSTALL);
    assert!(user.repo.join(".jackstay/scars/a.yaml").exists() && journals.exists());
    succeed(&user, &["uninstall", "-y", "--purge"]);
    assert!(
        tree(&user.home)
            .iter()
            .all(|(path, contents)| before.contains_key(path) || contents == "folder")
    );
    assert!(!journals.exists() && !user.repo.join(".jackstay").exists());
}

#[test]
fn a_broken_file_matters_only_if_it_holds_our_entry() {
    let user = User::new();
    setup(&user, "codex", "repo");
    user.write(".gemini/settings.json", "{");
    let hooks = user.read(".codex/hooks.json");
    user.write(".codex/hooks.json", format!("{hooks}}}"));
    assert!(user.run(UNINSTALL).starts_with("! error: ~/app/.codex/hooks.json:61: "));
    user.write(".codex/hooks.json", hooks);
    succeed(&user, UNINSTALL);
}

#[test]
fn a_record_of_another_version_is_not_guessed_at() {
    let user = User::new();
    user.write("../.local/state/jackstay/setup.json", r#"{"version": 2}"#);
    assert!(user.run(UNINSTALL).contains("it has version 2, and this release reads version 1"));
}

#[test]
fn a_purge_needs_every_host_gone_and_a_plain_yes() {
    let user = User::new();
    setup(&user, "claude-code,codex", "repo");
    let installed = tree(&user.home);
    let refusal = user.run(&["uninstall", "-y", "-a", "codex", "--purge"]);
    assert!(refusal.contains("in use by claude-code") && refusal.ends_with("exit 2"), "{refusal}");
    assert!(user.on_terminal(user.jackstay(&["uninstall", "--purge"]), "\n").contains("[y/N]"));
    assert_eq!(tree(&user.home), installed);
    succeed(&user, &["uninstall", "-y", "-a", "codex,claude-code", "--purge"]);
}

#[test]
fn the_server_comes_out_of_files_that_have_changed_since() {
    let user = User::new();
    let (json, toml) =
        ("{\"mcpServers\": {\"own\": {}}}", "[mcp_servers.own]\r\ncommand = 'a'\r\n");
    user.write(".mcp.json", json);
    user.write(".codex/config.toml", toml);
    setup(&user, "claude-code,copilot,codex", "repo");
    user.write(".mcp.json", user.read(".mcp.json") + "\n");
    user.write(".codex/config.toml", format!("model = 'b'\r\n{}", user.read(".codex/config.toml")));
    user.run(&["uninstall", "-y", "-a", "claude-code,codex"]);
    assert_eq!(user.read(".codex/config.toml"), format!("model = 'b'\r\n{toml}"));
    assert!(user.read(".mcp.json").contains("jackstay mcp"));
    user.run(&["uninstall", "-y", "-a", "copilot"]);
    assert_eq!(user.read(".mcp.json").replace(char::is_whitespace, ""), json.replace(' ', ""));
}

#[test]
fn what_stays_in_the_main_checkout_is_named() {
    let user = User::new();
    user.write("a", "");
    user.commit("Start");
    setup(&user, "claude-code", "repo");
    user.git(&["worktree", "add", "-q", "../linked"]);
    let mut uninstall = user.jackstay(UNINSTALL);
    let output = user.piped(uninstall.current_dir(user.repo.with_file_name("linked")), "");
    assert!(output.contains("run this there too"), "{output}");
    assert!(!user.run(UNINSTALL).contains("run this there too"));
}
