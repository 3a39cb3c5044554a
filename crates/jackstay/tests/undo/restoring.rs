//! What `undo`, `rewind` and `fork` bring back, and what they leave alone.

use serde_json::json;

use crate::agent::tree;
use crate::user::{BINARY, User};

const UNDO: &[&str] = &["undo", "--yes"];

#[test]
fn scars_outlast_a_rewind_and_come_along_in_a_fork() {
    let user = User::unguarded();
    user.write(".jackstay/scars/old.yaml", "rule: never run a\nwhy: b\n");
    user.shell("git add --all && git commit -qm scar");
    user.succeed(&["checkpoint", "save", "start"]);
    user.write(".jackstay/scars/new.yaml", "rule: never run c\nwhy: d\n");
    user.call("echo a > a.txt");
    user.rewind("start");
    assert!(
        user.repo.join(".jackstay/scars/new.yaml").exists() && !user.repo.join("a.txt").exists()
    );
    user.succeed(&["fork", "start", "--worktree", "../fork"]);
    assert_eq!(user.shell("git -C ../fork status --short"), "exit 0");
}

#[test]
fn undo_shows_first_and_can_itself_be_undone() {
    let user = User::unguarded();
    user.write("notes/a.md", "mine");
    user.call("rm -r notes");
    let shown = user.succeed(&["undo", "--dry-run"]);
    assert!(shown.contains("\trm -r notes\nrestore\tnotes/\t\nrestore\tnotes/a.md\t\n"), "{shown}");
    assert!(user.run(&["undo"]).ends_with("exit 2") && !user.repo.join("notes").exists());

    let done = user.succeed(UNDO);
    assert_eq!(user.read("notes/a.md"), "mine");
    user.rewind(done.split("saved\t").nth(1).unwrap().lines().next().unwrap());
    assert!(!user.repo.join("notes").exists());
    user.succeed(UNDO);
    assert_eq!(user.read("notes/a.md"), "mine");
    assert_eq!(user.json(&["rewind", "--list"]).as_array().unwrap().len(), 3);
}

#[test]
fn an_undo_that_changed_nothing_does_not_use_up_a_step_that_comes_back() {
    let user = User::unguarded();
    user.call("echo good > a");
    user.shell("git add a && git commit -qm good");
    user.call("echo bad >> a");
    user.shell("git stash");
    assert!(user.succeed(UNDO).contains("is not in the files"));
    assert!(user.succeed(&["undo", "--dry-run"]).contains("echo good"));

    user.shell("git stash pop");
    user.succeed(UNDO);
    assert_eq!(user.read("a"), "good\n");
    // After a real undo, the same change is the user's own.
    user.shell("echo bad >> a");
    assert!(user.succeed(&["undo", "--dry-run"]).contains("echo good"));
}

#[test]
fn a_mistyped_label_gets_the_nearest() {
    let user = User::unguarded();
    user.succeed(&["checkpoint", "save", "base"]);
    assert!(user.run(&["rewind", "bsae", "--dry-run"]).contains("did you mean `base`?"));
    assert!(!user.run(&["rewind", "other", "--dry-run"]).contains("did you mean"));
}

#[test]
fn undo_never_reverts_what_the_user_did_between_calls() {
    let user = User::unguarded();
    user.write("long", "1\n2\n3\n4\n5\n6\n7\n8\n");
    user.write("short", "1\n");
    user.call("sed -i s/1/agent/ long short");
    user.shell("sed -i s/8/user/ long; echo user > short; echo user > own");

    let output = user.run(UNDO);
    assert!(output.contains("merge\tlong\t\nkeep\tshort\tchanged since by the user\n"), "{output}");
    assert!(output.ends_with("exit 3"));
    assert_eq!(
        ["long", "short", "own"].map(|it| user.read(it)),
        ["1\n2\n3\n4\n5\n6\n7\nuser\n", "user\n", "user\n"]
    );
}

#[test]
fn an_edit_after_a_call_that_never_ran_is_the_users() {
    let user = User::unguarded();
    user.write("a", "old");
    user.hook("one", "PreToolUse", "echo agent > a");
    user.write("a", "user");
    let output = user.run(UNDO);
    assert!(
        output.contains("the result of `echo agent > a` never arrived") && user.read("a") == "user",
        "{output}"
    );
    user.rewind(output.split("`jackstay rewind ").nth(1).unwrap().split(' ').next().unwrap());
    assert_eq!(user.read("a"), "old");
}

#[test]
fn a_file_tool_answers_only_for_its_file_and_a_shell_call_marks_the_unexplained() {
    let user = User::unguarded();
    for event in ["PreToolUse", "PostToolUse"] {
        let mut payload = user.payload("one", event, "");
        payload["tool_name"] = "Write".into();
        payload["tool_input"] = json!({ "file_path": user.repo.join("new/a"), "content": "a" });
        assert_eq!(user.send(&payload), "exit 0");
        user.shell("mkdir -p new; printf a > new/a; printf b > meanwhile");
    }
    user.call_as("one", "touch c", "touch c d");

    let output = user.succeed(UNDO);
    assert!(output.contains("remove\tc\t\nremove\td\tuncertain: "), "{output}");
    user.succeed(UNDO);
    assert_eq!(
        Vec::from_iter(tree(&user.repo).into_keys()),
        [".gitignore", "meanwhile"].map(std::path::PathBuf::from)
    );
}

#[test]
fn ignored_files_are_saved_when_targeted_and_never_removed_for_being_new_to_us() {
    let user = User::unguarded();
    user.write(".gitignore", "data/\nnode_modules/\nkept.cfg\n");
    for file in ["data/app.db", "data/node_modules/a.js", "kept.cfg"] {
        user.write(file, "ignored");
    }
    std::thread::sleep(std::time::Duration::from_millis(20));
    user.succeed(&["checkpoint", "save", "start"]);
    user.call("rm -rf data");
    user.call("echo data/ > .gitignore");

    user.rewind("start");
    assert_eq!(["data/app.db", "kept.cfg"].map(|it| user.read(it)), ["ignored"; 2]);
    assert!(!user.repo.join("data/node_modules").exists());
}

#[test]
fn undoing_a_move_out_of_ignored_output_loses_nothing() {
    let user = User::unguarded();
    user.shell(
        "printf '*.log\\nbuild/\\n' > .gitignore; mkdir build; echo a | tee x.log build/r.pdf",
    );
    let expected = tree(&user.repo);
    user.call("mv x.log y.txt; mv build/r.pdf .");
    user.call("echo b > other.log");
    let output = user.succeed(UNDO);
    assert!(
        output.contains("`echo b > other.log` came later, but what it wrote is build output"),
        "{output}"
    );
    user.shell("rm other.log");
    assert_eq!(tree(&user.repo), expected);
}

#[test]
fn a_worktree_or_repository_inside_the_project_is_never_emptied() {
    let user = User::unguarded();
    user.shell("git clone -q . nested");
    user.succeed(&["checkpoint", "save", "start"]);
    user.call("git worktree add -q trees/w; mv nested moved");
    user.write("trees/w/theirs", "another agent's");

    let output = user.run(&["rewind", "start", "--yes", "-r", "a test"]);
    assert!(
        output.contains("keep\tmoved/\tit is a git repository") && output.ends_with("exit 3"),
        "{output}"
    );
    assert_eq!(user.shell("git -C trees/w status -s; git -C moved status -s"), "?? theirs\nexit 0");
    assert!(user.repo.join("nested/.gitignore").exists());
}

#[test]
fn a_tracked_file_is_saved_though_it_is_ignored() {
    let user = User::unguarded();
    user.shell("mkdir -p node_modules/x; echo a > node_modules/x/a; git add -f .; echo node_modules > .gitignore");
    user.call_as("one", "some-tool", "rm -r node_modules");
    user.succeed(UNDO);
    assert_eq!(user.read("node_modules/x/a"), "a\n");
}

#[test]
fn several_agents_need_a_choice_and_a_rewind_names_whose_work_it_takes() {
    let user = User::unguarded();
    user.call_as("one", "touch a", "touch a");
    let after_first = user.last_checkpoint();
    user.call_as("two", "touch b", "touch b");
    user.write("c", "");
    assert!(
        user.run(UNDO)
            .contains("several agents are at work here: claude-code/one, claude-code/two")
    );

    let shown = user.succeed(&["rewind", &after_first, "--dry-run"]);
    assert!(
        shown.contains(
            "remove\tb\toverwrites a later change by claude-code/two\nremove\tc\toverwrites a \
        later change by the user"
        ),
        "{shown}"
    );
    user.succeed(&["undo", "--yes", "--agent", "one"]);
    assert!(!user.repo.join("a").exists() && user.repo.join("b").exists());
}

#[test]
fn an_agent_takes_back_only_its_own_steps() {
    let user = User::unguarded();
    user.succeed(&["checkpoint", "save", "start"]);
    user.call_as("one", "touch a", "touch a");
    user.call_as("two", "touch b", "touch b");
    let run = |words: &str| {
        user.call_as("one", &format!("jackstay {words}"), &format!("{BINARY} {words}"))
    };
    for words in ["undo -y --agent two", "rewind start -y -r why"] {
        assert!(run(words).contains("an agent may only take back its own steps"), "for {words}");
    }
    assert!(run("undo -y").ends_with("exit 0"));
    assert!(!user.repo.join("a").exists() && user.repo.join("b").exists());
}

#[test]
fn an_undo_says_when_the_change_may_be_in_a_commit() {
    let user = User::unguarded();
    user.call("touch a");
    assert!(!user.succeed(&["undo", "--dry-run"]).contains("HEAD"));
    user.shell("git add a && git commit -qm a");
    let output = user.succeed(&["undo", "--yes"]);
    assert!(output.contains("cannot-undo\tHEAD has moved since the call"), "{output}");
}

#[test]
fn a_rewind_lists_what_stays_done_and_the_agent_is_told_once() {
    let user = User::unguarded();
    user.succeed(&["checkpoint", "save", "start"]);
    user.call("touch a && git add a && git commit -qm a");
    user.call_as("one", "git push origin HEAD", "true");

    let output = user.succeed(&["rewind", "start", "--yes", "-r", "wrong approach"]);
    assert!(output.contains("cannot-undo\t`git push origin HEAD` pushes to origin"), "{output}");
    let command = output.split("HEAD has moved; `").nth(1).unwrap().split('`').next().unwrap();
    user.shell(command);
    assert_eq!(user.shell("git status --short; git log --format=%s"), "Start\nexit 0");

    assert_eq!(user.hook("two", "UserPromptSubmit", ""), "exit 0");
    let told = user.hook("one", "UserPromptSubmit", "");
    assert!(told.contains("wrong approach") && told.contains("pushes to origin"), "{told}");
    assert_eq!(user.hook("one", "UserPromptSubmit", ""), "exit 0");
}

#[test]
fn an_undo_that_keeps_its_file_says_so_and_names_it_from_the_current_folder() {
    let user = User::unguarded();
    user.shell("mkdir sub; echo a > notes; echo mine > sub/notes");
    user.call("echo b > notes");
    user.write("notes", "c\n");
    let in_sub =
        |words: &[&str]| user.piped(user.jackstay(words).current_dir(user.repo.join("sub")), "");
    let output = in_sub(&["undo", "--yes"]);
    let told = user.hook("one", "UserPromptSubmit", "");
    assert!(told.contains("tried to undo") && told.contains("Not restored"), "{told}");
    assert!(!user.succeed(&["log"]).contains("abandoned"));

    let hint = output.split("`jackstay ").nth(1).unwrap().split('`').next().unwrap();
    in_sub(&Vec::from_iter(hint.split(' ').chain(["--yes"])));
    assert_eq!([user.read("notes"), user.read("sub/notes")], ["a\n", "mine\n"]);
}

#[test]
fn given_paths_come_back_alone_and_no_link_is_written_through() {
    let user = User::unguarded();
    user.shell("mkdir d ../outside; echo a > d/a; echo b > b");
    user.succeed(&["checkpoint", "save", "start"]);
    user.call("rm -r d b");
    let rewind = |path| user.run(&["rewind", "start", path, "--yes", "-r", "a test"]);
    assert!(rewind("../outside").ends_with("exit 2") && rewind("nothing").ends_with("exit 2"));

    user.shell("ln -s ../outside d");
    assert!(rewind("./b").ends_with("exit 0") && user.repo.join("b").exists());
    assert!(user.run(UNDO).ends_with("exit 3"));
    assert!(tree(&user.home.join("outside")).is_empty());
}

#[test]
fn no_diff_shows_a_credential() {
    let user = User::unguarded();
    user.write(".env", "KEY=hidden-value-1234\n");
    user.succeed(&["checkpoint", "save", "start"]);
    user.call_as("one", "rm .env; some-tool", "cp .env copy.txt; rm .env");
    let shown = [&["checkpoint", "diff", "start"][..], &["undo", "--dry-run", "--json"]]
        .map(|it| user.succeed(it))
        .concat();
    assert!(
        shown.contains("--- a/.env")
            && shown.contains("+++ b/copy.txt")
            && !shown.contains("hidden"),
        "{shown}"
    );
    user.succeed(UNDO);
    assert_eq!(user.read(".env"), "KEY=hidden-value-1234\n");
}

#[test]
fn no_diff_shows_what_the_policy_keeps_from_being_read() {
    let user = User::unguarded();
    user.write(".jackstay/policy.yaml", "zeroAccessPaths: [private/**]");
    user.succeed(&["checkpoint", "save", "start"]);
    user.write("private/plan.txt", "hidden");
    let shown = user.succeed(&["checkpoint", "diff", "start"]);
    assert!(shown.contains("+++ b/private/plan.txt") && !shown.contains("hidden"), "{shown}");
}

#[test]
fn no_record_of_a_call_keeps_a_value_from_dot_env_or_a_forgotten_text() {
    let user = User::unguarded();
    user.write(".env", "URL=postgres://u:Hidden1x@db/x\nTHING=Hidden91827ab\nLOCAL=postgres://u:postgres@db\nZONE=us-east-1\n");
    user.call("echo Hidden1x Hidden91827ab postgres us-east-1 > a");
    user.call(&format!("echo {} HiddenAndLongEnoughToBeCutInTwo > b", "b".repeat(180)));
    user.succeed(&["forget", "--text", "HiddenAndLongEnoughToBeCutInTwo", "--yes"]);
    let shown = [&["log"][..], &["checkpoint", "list"]].map(|it| user.succeed(it)).concat();
    assert!(shown.contains("postgres us-east-1") && !shown.contains("Hidden"), "{shown}");
}

#[test]
fn a_fork_holds_exactly_that_state_even_once_its_commit_is_gone() {
    let user = User::unguarded();
    user.call("echo a > a; git add a; git commit -qm a; echo dirty > a; echo b > b; ln -s a link");
    user.succeed(&["checkpoint", "save", "start"]);
    let expected = tree(&user.repo);
    user.call("git reset --hard HEAD~1; git clean -fd; git reflog expire --expire=now --all; git gc --prune=now");

    user.succeed(&["fork", "start", "--worktree", "../other", "--why", "try again"]);
    assert_eq!(tree(&user.home.join("other")), expected);
    assert!(user.shell("git -C ../other status --short").contains("?? b"));
    assert!(user.run(&["fork", "start", "--worktree", "../other"]).ends_with("exit 2"));
    let mut prompt = user.payload("new", "UserPromptSubmit", "");
    prompt["cwd"] = json!(user.home.join("other"));
    assert!(user.send(&prompt).contains("try again"));

    user.rewind("start");
    assert_eq!(tree(&user.repo), expected);
}

#[test]
fn a_decision_is_no_step_to_undo_and_its_file_outlasts_a_rewind() {
    let user = User::unguarded();
    user.succeed(&["checkpoint", "save", "start"]);
    user.call("touch a");
    let words = "decision record database Postgres -r transactions";
    user.call_as("one", &format!("jackstay {words}"), &format!("{BINARY} {words}"));
    let decisions = tree(&user.repo.join(".jackstay"));
    assert_eq!(decisions.len(), 2);

    user.succeed(UNDO);
    assert!(!user.repo.join("a").exists());
    user.rewind("start");
    assert_eq!(tree(&user.repo.join(".jackstay")), decisions);
    user.call("rm -r .jackstay/decisions");
    user.succeed(UNDO);
    assert_eq!(tree(&user.repo.join(".jackstay")), decisions);
}

#[test]
fn an_undo_marks_its_own_step_and_no_other() {
    let user = User::unguarded();
    ["touch a", "touch b", "ls"].into_iter().for_each(|command| user.call(command));
    user.succeed(UNDO);
    let steps = user.json(&["log"]);
    let steps = steps.as_array().unwrap().iter();
    let mut steps =
        Vec::from_iter(steps.map(|it| format!("{} {}", it["text"], it["is_abandoned"])));
    steps.sort();
    assert_eq!(
        steps,
        [r#""ls" false"#, r#""touch a" false"#, r#""touch b" true"#, r#""undo" false"#]
    );
    assert_eq!(user.json(&["report"])["rewinds"], 1);
}

#[test]
fn an_undo_in_the_call_that_made_the_change_spares_the_step_before() {
    let user = User::unguarded();
    user.call("touch good");
    let run = |line: &str| user.call_as("one", line, &line.replace("jackstay", BINARY));
    let output = run("touch bad; jackstay undo -y");
    assert!(output.contains("as a call of its own") && output.ends_with("exit 2"), "{output}");
    assert!(run("jackstay undo -y").ends_with("exit 0"));
    assert!(user.repo.join("good").exists() && !user.repo.join("bad").exists());
}

#[test]
fn only_the_users_undo_suggests_a_scar() {
    let user = User::unguarded();
    user.write("notes.md", "");
    user.commit("Add notes");
    user.call("echo a >> notes.md");
    user.call_as("one", "jackstay undo -y", &format!("{BINARY} undo -y"));
    assert!(!user.run(&["scar", "suggest"]).contains("undone"));
    user.call("echo b >> .gitignore");
    user.succeed(&["undo", "-y", "-a", "one"]);
    assert!(user.run(&["scar", "suggest"]).contains("undone"));
}
