//! A scar's life: proposed, accepted, in force everywhere, edited, damaged, retired and removed.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::user::User;

const RULE: &str = "never run npm install";
const WHY: &str = "This project uses pnpm.";

impl User {
    /// Claude Code's answer to a command, made in `folder`.
    fn answer(&self, session: &str, folder: &Path, command: &str) -> String {
        let payload = json!({
            "session_id": session,
            "cwd": folder,
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": { "command": command },
        });
        self.piped(&mut self.jackstay(&["hook", "claude-code"]), &payload.to_string())
    }

    fn refuses_in(&self, folder: &Path) -> bool {
        self.answer("later", folder, "npm i left-pad").contains(r#""permissionDecision":"deny""#)
    }

    fn refuses(&self) -> bool {
        self.refuses_in(&self.repo)
    }

    fn scar(&self, arguments: &[&str]) -> Value {
        let output = self.jackstay(&["scar", "--json"]).args(arguments).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Gives the id.
    fn accept(&self, rule: &str, more: &[&str]) -> String {
        let arguments =
            [&["propose", "--rule", rule, "--why", WHY, "--preventive", "--accept"], more];
        self.scar(&arguments.concat())["scar"]["id"].as_str().unwrap().to_owned()
    }
}

fn file_of(id: &str) -> String {
    format!(".jackstay/scars/{id}.yaml")
}

#[test]
fn a_proposal_shows_its_evidence_and_holds_only_once_it_is_accepted() {
    let user = User::new();
    let propose = ["scar", "propose", "--rule", RULE, "--why", WHY];
    user.answer("one", &user.repo, &format!("jackstay scar propose --rule '{RULE}'; ls"));
    let refused = user.run(&propose);
    assert!(refused.contains("holds no mistake") && refused.ends_with("exit 3"), "{refused}");

    for (session, command) in [("one", "npm install"), ("one", "ls"), ("two", "sh -c 'npm i x'")] {
        user.answer(session, &user.repo, command);
    }
    let proposed = user.run(&propose);
    assert!(proposed.contains("stopped 2 of 3 recorded calls, in 2 of 2 runs"), "{proposed}");
    assert!(proposed.contains("claude-code\tsh -c 'npm i x'"), "{proposed}");
    assert!(!user.refuses() && !user.repo.join(".jackstay").exists());

    let command = proposed.lines().find_map(|line| line.split_once("\tjackstay ")).unwrap().1;
    assert!(user.run(&command.split(' ').collect::<Vec<_>>()).ends_with("exit 0"));
    let id = command.rsplit(' ').next().unwrap();
    let answer = user.answer("three", &user.repo, "npm add x");
    assert!(answer.contains(&format!("[rule: scar:{id}]")) && answer.contains(WHY), "{answer}");
    let text = user.read(file_of(id));
    assert!(text.starts_with(&format!("version: 1\nrule: {RULE}\nwhy: {WHY}\n")), "{text}");
    assert!(text.contains("- call: npm install"), "{text}");

    let listed = &user.scar(&["list"])["scars"][0];
    assert_eq!((&listed["status"], &listed["hits"]), (&json!("active"), &json!(1)));
    assert!(listed["last_hit"].is_u64());
    assert_eq!(
        user.run(&["explain", &format!("scar:{id}")]).lines().nth(2),
        Some(&*format!("why\t{WHY}"))
    );
    assert!(user.run(&["try", "npm i"]).ends_with("exit 3"));
    assert_eq!(user.scar(&propose[1..])["was_known"], true);
}

#[test]
fn an_accepted_scar_holds_in_every_worktree_folder_and_branch_until_it_is_retired() {
    let user = User::new();
    user.git(&["branch", "old"]);
    user.git(&["worktree", "add", "../second"]);
    user.write("deep/er/a", "");
    let id = user.accept(RULE, &[]);
    let places = [user.repo.clone(), user.repo.join("deep/er"), user.home.join("second")];
    assert!(places.iter().all(|place| user.refuses_in(place)));

    user.commit("Add scars");
    user.git(&["clone", ".", "../clone"]);
    assert!(user.refuses_in(&user.home.join("clone")));
    user.git(&["checkout", "old"]);
    assert!(!user.repo.join(file_of(&id)).exists() && user.refuses());

    user.scar(&["retire", &id]);
    user.git(&["checkout", "-"]);
    assert!(!places.iter().any(|place| user.refuses_in(place)));
    user.scar(&["retire", &id[id.len() - 6..]]);
    assert!(user.read(file_of(&id)).contains("status: retired"));
    user.scar(&["accept", &id]);
    assert!(user.refuses());
}

#[test]
fn a_removed_scar_is_gone_even_where_another_worktree_has_its_file() {
    let user = User::new();
    let id = user.accept(RULE, &[]);
    user.scar(&["remove", &id]);
    assert_eq!((user.scar(&["list"])["scars"].clone(), user.refuses()), (json!([]), false));

    user.accept(RULE, &[]);
    user.commit("Add scars");
    user.git(&["worktree", "add", "../second"]);
    user.scar(&["remove", &id]);
    assert!(!user.refuses() && !user.refuses_in(&user.home.join("second")));
    assert!(user.home.join("second").join(file_of(&id)).exists());
}

#[test]
fn a_global_scar_holds_in_every_project_and_leaves_nothing_in_this_one() {
    let user = User::new();
    let id = user.accept(RULE, &["--global"]);
    assert!(user.refuses() && user.refuses_in(&user.temp) && !user.repo.join(".jackstay").exists());
    user.scar(&["retire", &id]);
    assert!(!user.refuses_in(&user.temp));
}

#[test]
fn a_file_can_tighten_an_accepted_scar_but_only_the_user_loosens_it() {
    let user = User::new();
    let id = user.accept(RULE, &[]);
    user.write(&file_of(&id), format!("rule: {RULE}\nwhy: a\nstatus: retired\n"));
    assert!(user.refuses() && user.run(&["scar", "list"]).contains("says that it is retired"));
    user.write(&file_of(&id), "# Narrowed.\nrule: never run npm ci\nwhy: a\n");
    assert!(user.refuses() && user.answer("s", &user.repo, "npm ci").contains("deny"));
    user.scar(&["accept", &id]);
    assert!(!user.refuses() && user.read(file_of(&id)).starts_with("# Narrowed."));
}

#[test]
fn an_agent_can_propose_but_neither_accept_nor_weaken() {
    let user = User::new();
    let id = user.accept(RULE, &[]);
    let propose = "jackstay scar propose --rule 'never run yarn add' --why x";
    assert_eq!(user.answer("s", &user.repo, propose), "exit 0");
    for command in [
        format!("{propose} --accept"),
        format!("sh -c \"{propose} $(./flag)\""),
        "jackstay scar --json retire x".to_owned(),
        format!("rm {}", file_of(&id)),
        "echo 'auto_accept = true' >> ~/.config/jackstay/config.toml".to_owned(),
    ] {
        assert!(user.answer("s", &user.repo, &command).contains("guard-off"), "{command}");
    }
}

#[test]
fn only_the_users_own_config_switches_on_auto_accept() {
    let user = User::new();
    let status = || user.scar(&["propose", "-r", RULE, "-w", WHY, "-p"])["scar"].clone();
    user.write(".jackstay/config.toml", "auto_accept = true\n");
    assert_eq!(status()["status"], "proposed");
    assert!(user.run(&["policy", "lint"]).contains("a repository cannot switch on"));
    user.write("../.config/jackstay/config.toml", "auto_accept = true\n");
    assert!(status()["status"] == "active" && user.refuses());
    user.scar(&["retire", status()["id"].as_str().unwrap()]);
    assert!(status()["status"] == "proposed" && !user.refuses());
}

#[test]
fn a_rule_that_blocks_ordinary_work_is_refused_with_examples() {
    let user = User::new();
    let refusal = |rule| user.scar(&["propose", "-r", rule, "-w", WHY, "-p"])["refusal"].clone();
    for (rule, example) in [
        ("never call read_file", "cat README.md"),
        ("never call shell where command ~ \"test\"", "cargo test"),
        ("never run git", "git status"),
        ("never read \"src/**\"", "read src/main.rs"),
        ("never run npm", "npm test"),
    ] {
        assert!(refusal(rule)["examples"].as_array().unwrap().contains(&example.into()), "{rule}");
    }
    user.write("pnpm-lock.yaml", "");
    for rule in
        ["never run npm", "never read \"secrets/**\"", "must run make gen before cargo test"]
    {
        assert_eq!(refusal(rule), Value::Null, "{rule}");
    }
    (0..8).for_each(|number| _ = user.answer("s", &user.repo, &format!("cat lib/{number}.c")));
    assert_eq!(refusal("never read \"lib\"")["examples"][0], "cat lib/0.c");
}

#[test]
fn ask_goes_straight_to_the_user_and_warn_lets_the_call_run() {
    let user = User::new();
    user.accept("never run yarn add", &["--mode", "ask"]);
    user.accept("never run bun add", &["--mode", "warn"]);
    assert!(user.answer("s", &user.repo, "yarn add x").contains(r#""permissionDecision":"ask""#));
    let warned = user.answer("s", &user.repo, "bun add x");
    assert!(
        warned.contains("additionalContext") && !warned.contains("permissionDecision"),
        "{warned}"
    );
}

#[test]
fn a_damaged_file_is_named_and_the_others_hold_however_many_they_are() {
    for others in [1, 100] {
        let user = User::new();
        let text = |number| format!("rule: never run tool{number}\nwhy: a\n");
        (0..others).for_each(|number| user.write(&file_of(&format!("s{number}")), text(number)));
        user.write(&file_of("npm"), format!("rule: {RULE}\nwhy: a\n"));
        user.write(&file_of("bad"), "why: a\nrule: never rnu x\n");
        std::thread::sleep(std::time::Duration::from_millis(30));
        let answer = user.answer("s", &user.repo, "tool0");
        assert!(answer.contains("bad.yaml:2: column 7") && answer.contains("scar:s0"), "{answer}");
        assert!(user.run(&["try", "x"]).contains("bad.yaml:2: column 7"));
        let lint = user.run(&["policy", "lint"]);
        assert!(
            lint.contains("bad.yaml:2") && lint.contains("write `run`") && lint.ends_with("exit 3")
        );

        fs::write(user.repo.join(file_of("npm")), b"\xff\x00").unwrap();
        let answer = user.answer("s", &user.repo, "npm i");
        assert!(answer.contains("last good version holds") && answer.contains("deny"), "{answer}");
        user.write(&file_of("npm"), format!("rule: {RULE}\nwhy: a\nstatus: retired\n"));
        assert!(!user.refuses());
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let user = User::new();
    let text = "\u{FEFF}\r\nRule: Never run npm install\r\n\r\nWhy: a\r\nMode: BLOCK\r\n";
    user.write(".jackstay/scars/Npm.YML", text);
    assert!(user.refuses());
    user.scar(&["retire", "npm"]);
    assert!(
        !user.refuses() && user.read(".jackstay/scars/Npm.YML").ends_with("status: retired\r\n")
    );
}

#[test]
fn lint_knows_a_scar_anywhere_however_it_was_saved() {
    let user = User::new();
    let text = format!("\u{FEFF}rule: {RULE}\r\nwhy: a\r\n");
    user.write("marked.yaml", &text);
    user.write("wide.yaml", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let lint = user.run(&["policy", "lint", "marked.yaml", "wide.yaml"]);
    assert_eq!(lint, "ok\tmarked.yaml\nok\twide.yaml\nexit 0");
    assert!(user.program("mkfifo", &["pipe.yaml"]).status().unwrap().success());
    assert!(user.run(&["policy", "lint", "pipe.yaml"]).contains("not a plain file"));
}

#[test]
fn examples_are_checked_on_proposal_and_by_lint() {
    let user = User::new();
    let wrong = user.run(&["scar", "propose", "-r", RULE, "-w", WHY, "-p", "--match", "npm ci"]);
    assert!(wrong.contains("does not match `npm ci`") && wrong.ends_with("exit 3"), "{wrong}");
    user.accept(RULE, &["--match", "npm i: #x", "--not-match", "pnpm i"]);
    assert!(user.run(&["policy", "lint"]).ends_with("exit 0"));
    let text = "rule: must run make before git push\nwhy: a\nnot_match:\n  - [make, git push]\n  - git push\n";
    user.write(&file_of("order"), text);
    for arguments in [&["policy", "lint"][..], &["policy", "lint", &file_of("order")]] {
        let lint = user.run(arguments);
        assert!(
            lint.contains("order.yaml:5\tthe rule matches `git push`") && !lint.contains("yaml:4"),
            "{lint}"
        );
    }
}

#[test]
fn bad_input_gets_its_place_and_its_fix() {
    let user = User::new();
    let propose = |rule: &str| {
        user.piped(&mut user.jackstay(&["scar", "propose", "--rule-stdin", "-w", "x"]), rule)
    };
    assert_eq!(
        propose("\u{FEFF}never wirte \"a\"\r\n"),
        "! error: column 7 of the rule: expected a verb, but found `wirte`\n\
         !   never wirte \"a\"\n!         ^\n! hint: write `write`\nexit 2"
    );
    assert!(propose("never call shell where comand ~ \"a\"").contains("write `command`"));
    user.write(".env", "API_KEY=Qx7vK2mZp9LwT4nB\n");
    assert!(
        propose("never call shell where command ~ \"Qx7vK2mZp9LwT4nB\"").contains("holds a secret")
    );
    let id = user.accept(RULE, &[]);
    assert!(user.run(&["scar", "show", "npm-instal-x"]).ends_with(&format!("`{id}`?\nexit 2")));
}

#[test]
fn a_folder_of_scars_can_be_read_without_putting_it_in_force() {
    let user = User::new();
    user.write("kept/pnpm.yaml", format!("rule: {RULE}\nwhy: {WHY}\n"));
    user.write("kept/torn.yaml", "rule: never");
    let list = user.scar(&["list", "--scars", "kept"]);
    assert_eq!(list["scars"][0]["id"], "pnpm");
    assert_eq!(list["damaged"].as_array().unwrap().len(), 1);
    assert_eq!(user.scar(&["show", "pnpm", "-s", "kept"])["why"], WHY);
    assert!(!user.refuses());
    assert!(user.run(&["scar", "list", "-s", "gone"]).contains("`gone` does not exist"));
}
