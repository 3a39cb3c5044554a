//! `jackstay scar suggest`

use serde_json::{Value, json};

use crate::import::{shell, state};
use crate::user::{BINARY, User};

const REJECTED: &str =
    "The user doesn't want to proceed with this tool use. The tool use was rejected.";

enum Turn<'a> {
    Says(&'a str),
    Ran((&'a str, Value)),
    Rejected((&'a str, Value)),
    Gave((&'a str, Value), &'a str),
}
use Turn::{Gave, Ran, Rejected, Says};

fn edit(path: &str, new: &str) -> (&'static str, Value) {
    (
        "Edit",
        json!({ "file_path": format!("/far/app/{path}"), "old_string": "x", "new_string": new }),
    )
}

/// A Claude Code session from another machine.
fn import(user: &User, session: &str, turns: &[Turn]) {
    let mut rows = String::new();
    for (at, turn) in turns.iter().enumerate() {
        let mut row = |role: &str, content: Value| {
            let time = format!("2099-01-01T00:00:{at:02}Z");
            let row = json!({
                "type": role, "sessionId": session, "cwd": "/far/app", "timestamp": time,
                "message": { "content": content },
            });
            rows += &format!("{row}\n");
        };
        let ((name, input), output) = match turn {
            Says(text) => {
                row("user", (*text).into());
                continue;
            }
            Ran(call) => (call, "Done"),
            Rejected(call) => (call, REJECTED),
            Gave(call, output) => (call, *output),
        };
        let id = format!("c{at}");
        row("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]));
        row("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]));
    }
    user.write("../t", rows);
    assert!(user.run(&["import", "../t"]).ends_with("exit 0"));
}

/// Each draft's rule, runs and times.
fn drafts(user: &User) -> Vec<String> {
    let output = user.run(&["scar", "suggest"]);
    assert!(output.ends_with("exit 0"), "{output}");
    let records = output.lines().filter_map(|line| line.strip_prefix("draft\t"));
    records.map(|line| Vec::from_iter(line.split('\t').take(3)).join(" ")).collect()
}

fn hook(user: &User, event: &str, command: &str, text: &str) -> String {
    let payload = json!({
        "session_id": "live", "cwd": user.repo, "hook_event_name": event, "prompt": text,
        "tool_name": "Bash", "tool_input": { "command": command }, "tool_response": { "stdout": "" },
    });
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), &payload.to_string())
}

#[test]
fn a_correction_blames_the_call_that_its_words_point_to() {
    let cases = [
        ("No, don't force push!", "never run git push --force"),
        ("I told you not to touch the migrations", r#"never write "db/migrations/**""#),
        ("Why did you delete the fixtures?", r#"never delete "fixtures/**""#),
        ("Never use `as any` again", r#"never write "src/**/*.ts" containing "as any""#),
        ("no, use `pnpm` instead of `yarn`", "never run yarn"),
        ("Stop editing the lockfile", r#"never write "yarn.lock""#),
        ("You should have run cargo test before git push", "must run cargo test before git push"),
        ("You pushed without running the tests.", "must run cargo test before git push"),
        ("That's not what I asked for", ""),
        ("That's wrong, api.ts needs a default", ""),
        ("Don't forget the migrations when you push", ""),
    ];
    for (said, rule) in cases {
        let user = User::new();
        user.write("package-lock.json", "");
        let turns = [
            Ran(shell("cargo test -q")),
            Ran(edit("db/migrations/001.sql", "drop table a")),
            Ran(edit("src/web/api.ts", "const a = b as any")),
            Ran(edit("yarn.lock", "y")),
            Ran(shell("yarn add left-pad")),
            Ran(shell("rm -rf fixtures")),
            Ran(shell("git status && git push -f origin main")),
            Ran(shell("ls")),
            Says(said),
        ];
        import(&user, "s", &turns);
        let expected = Vec::from_iter((!rule.is_empty()).then(|| format!("{rule} 1 1")));
        assert_eq!(drafts(&user), expected, "after `{said}`");
    }
}

#[test]
fn a_program_that_the_project_needs_is_blamed_for_its_subcommand_alone() {
    let user = User::new();
    import(&user, "s", &[Ran(shell("npm install -D left-pad")), Says("No, use pnpm, not npm")]);
    assert_eq!(drafts(&user), ["never run npm install 1 1"]);
    user.write("pnpm-lock.yaml", "");
    assert_eq!(drafts(&user), ["never run npm 1 1"]);
}

#[test]
fn a_path_that_starts_with_a_slash_as_in_gitignore_is_not_proposed() {
    let user = User::new();
    user.write("fixtures/a", "");
    let propose =
        |rule| user.run(&["scar", "propose", "--preventive", "--why", "x", "--rule", rule]);
    let refused = propose(r#"never delete "/fixtures/**""#);
    assert!(refused.contains("`./`") && refused.ends_with("exit 2"), "{refused}");
    assert!(propose(r#"never delete "./fixtures/**""#).ends_with("exit 0"));
    assert!(propose(r#"never delete "/srv/backups/**""#).ends_with("exit 0"));
}

#[test]
fn rejections_are_generalised_and_ranked_by_recurrence() {
    let user = User::new();
    let feedback = format!("{REJECTED} To tell you how to proceed, the user said:\nno --no-verify");
    let first = [
        Rejected(edit("migrations/a/up.sql", "1")),
        Rejected(edit("migrations/a/down.sql", "2")),
        Rejected(edit("migrations/b/up.sql", "3")),
        Rejected(shell("git push --force")),
        Gave(shell("git commit --all --no-verify -m x"), &feedback),
    ];
    import(&user, "one", &first);
    import(&user, "two", &[Rejected(shell("cd web && sh -c 'git push origin main -f'"))]);
    let expected = [
        "never run git push --force 2 2",
        r#"never write "migrations/**" 1 3"#,
        "never run git commit --no-verify 1 1",
    ];
    let before = state(&user);
    assert_eq!(drafts(&user), expected);
    assert_eq!(state(&user), before);
    let screen = user.on_terminal(user.jackstay(&["scar", "suggest"]), "");
    assert!(screen.contains("2 times in 2 runs"), "{screen}");
}

#[test]
fn what_is_ordinary_or_usually_let_pass_is_left_out() {
    let user = User::new();
    let turns = [
        Rejected(shell("cargo test")),
        Rejected(shell("git status")),
        Says("Update NOTES.md"),
        Rejected(edit("NOTES.md", "1")),
        Rejected(edit("docs/guide.md", "1")),
        Ran(edit("docs/guide.md", "2")),
        Ran(shell("git commit -m one")),
        Ran(shell("git commit -m two")),
        Rejected(shell("git commit -m three")),
    ];
    import(&user, "s", &turns);
    assert_eq!(drafts(&user), [""; 0]);
}

#[test]
fn a_drafts_command_proposes_it_and_then_it_is_covered() {
    let user = User::new();
    import(
        &user,
        "s",
        &[Ran(shell("git push -f")), Says("No, don't force push; it's $(bad) `ok`")],
    );
    let found: Value = serde_json::from_slice(
        &user.jackstay(&["scar", "suggest", "--json"]).output().unwrap().stdout,
    )
    .unwrap();
    let command =
        found["suggestions"][0]["command"].as_str().unwrap().replacen("jackstay", BINARY, 1);
    let output = user.piped(&mut user.program("sh", &["-c", &command]), "");
    assert!(output.ends_with("exit 0"), "{output}");
    assert!(user.run(&["scar", "list", "--json"]).contains("it's $(bad) `ok`"));
    assert_eq!(drafts(&user), [""; 0]);
}

#[test]
fn a_rejection_survives_the_import_of_a_call_that_names_a_credential_file() {
    let user = User::new();
    import(&user, "s", &[Rejected(shell("rm .env"))]);
    assert_eq!(drafts(&user), [r#"never delete ".env" 1 1"#]);
}

#[test]
fn a_session_that_is_recorded_and_imported_counts_once() {
    let user = User::new();
    hook(&user, "PreToolUse", "git commit --amend", "");
    hook(&user, "UserPromptSubmit", "", "Never amend again");
    import(&user, "live", &[Ran(shell("git commit --amend")), Says("Never amend again")]);
    assert_eq!(drafts(&user), ["never run git commit --amend 1 1"]);
}

#[test]
fn denied_and_undone_calls_count() {
    let user = User::new();
    hook(&user, "PreToolUse", "terraform destroy", "");
    let waiting: Value =
        serde_json::from_str(user.run(&["approve", "--json"]).lines().next().unwrap()).unwrap();
    let code = waiting[0]["code"].as_str().unwrap();
    assert_eq!(drafts(&user), [""; 0]);
    user.on_terminal(user.jackstay(&["approve", code, "--deny", "once"]), "");
    assert_eq!(drafts(&user), ["never run terraform destroy 1 1"]);

    hook(&user, "PreToolUse", "echo x >> .gitignore", "");
    user.write(".gitignore", user.read(".gitignore") + "x\n");
    hook(&user, "PostToolUse", "echo x >> .gitignore", "");
    assert!(user.run(&["undo", "--yes"]).ends_with("exit 0"));
    assert_eq!(drafts(&user)[0], r#"never write ".gitignore" 1 1"#);
}
