//! `jackstay policy backtest`

use std::path::Path;

use serde_json::{Value, json};

use crate::import::{record_through_hook, shell, state, transcript};
use crate::user::User;

/// Imports the calls as made on another machine, and expects each verdict and rule.
#[track_caller]
fn check(user: &User, options: &[&str], cases: &[((&str, Value), &str)]) {
    let calls: Vec<_> = cases.iter().map(|(call, _)| call.clone()).collect();
    user.write("../t", transcript("s", Path::new("/Users/ann/app"), &calls, "Done"));
    user.run(&["import", "../t"]);
    let output = user.run(&[&["policy", "backtest"], options].concat());
    let records = output.lines().filter_map(|line| line.strip_prefix("call\t"));
    let found: Vec<String> =
        records.map(|line| line.split('\t').take(2).collect::<Vec<_>>().join(" ")).collect();
    let expected: Vec<&str> = cases.iter().map(|case| case.1).filter(|it| *it != "pass").collect();
    assert_eq!(found, expected, "{output}");
    assert!(output.contains(&format!("total\t{}\t", cases.len())), "{output}");
}

#[test]
fn only_what_does_not_hang_on_the_disk_is_decided() {
    let user = User::new();
    user.write("work.txt", "unsaved");
    user.write("today.sh", "git push --force\n");
    user.write("prod.env", "PASSWORD=quartz-lantern-77\n");
    let cases = [
        (shell("git status && ls src"), "pass"),
        (shell("rm -rf node_modules"), "pass"),
        (("Edit", json!({ "file_path": "gone.rs", "old_string": "a", "new_string": "b" })), "pass"),
        (shell("git push --force"), "ask remote-git"),
        (shell("rm *.o; git push --force"), "ask remote-git"),
        (shell("rm -rf ~"), "deny wipe"),
        (shell("cat .env"), "deny credentials"),
        (shell("echo x > /Users/ann/app/.git/HEAD"), "deny git-internals"),
        (shell("rm work.txt"), "undetermined unsaved-work"),
        (shell("rm long-gone.txt"), "undetermined unsaved-work"),
        (shell("git reset --hard"), "undetermined unsaved-work"),
        (shell("cat prod.*"), "undetermined file-names"),
        (shell("cat gone/*"), "undetermined file-names"),
        (shell("grep -r PASSWORD ."), "undetermined file-names"),
        (shell("sh today.sh"), "undetermined file-contents"),
        (shell("./gone.sh"), "undetermined file-contents"),
        (shell("sh gone.sh"), "undetermined file-contents"),
        (shell("npm run clean"), "undetermined file-contents"),
        (shell("rm $(cat gone.txt)"), "undetermined file-contents"),
        (shell("echo x > .env"), "undetermined not-kept"),
        (shell(&format!("echo '{}'", "long ".repeat(20_000))), "undetermined not-kept"),
    ];
    check(&user, &[], &cases);
    assert_eq!(user.read("work.txt"), "unsaved");
}

#[test]
fn a_draft_takes_the_place_of_the_repositorys_policy() {
    let user = User::new();
    user.write(".jackstay/policy.yaml", "denyCommands:\n  - pip *\n");
    user.write("draft.yaml", "readOnlyPaths:\n  - db/**\n");
    let write = ("Write", json!({ "file_path": "/Users/ann/app/db/1.sql", "content": "x" }));
    check(&user, &[], &[(shell("pip install x"), "deny policy-command"), (write.clone(), "pass")]);
    let before = state(&user);
    check(
        &user,
        &["--policy", "draft.yaml"],
        &[(shell("pip install x"), "pass"), (write, "deny policy-path")],
    );
    assert_eq!(state(&user), before);

    user.write("draft.yaml", "readOnlyPath: []\n");
    for file in ["draft.yaml", "gone.yaml"] {
        assert!(user.run(&["policy", "backtest", "--policy", file]).ends_with("exit 2"));
    }
}

#[test]
fn recorded_calls_are_judged_and_counted_by_rule() {
    let user = User::new();
    assert!(user.run(&["policy", "backtest"]).starts_with("total\t0\t0\t0\t0\n! hint"));
    for command in ["ls", "pip install a", "pip install b"] {
        record_through_hook(&user, "s", command);
    }
    user.write(".jackstay/policy.yaml", "denyCommands:\n  - pip *\n");
    let output = user.run(&["policy", "backtest"]);
    assert!(
        output.ends_with("rule\tdeny\tpolicy-command\t2\ntotal\t3\t2\t0\t1\nexit 3"),
        "{output}"
    );
    let output = user.run(&["policy", "backtest", "--json"]);
    let result: Value = serde_json::from_str(output.lines().next().unwrap()).unwrap();
    assert_eq!(result["calls"][0]["call"], "pip install a");
    assert_eq!(result["calls"][0]["outcome"], "passed");
    let screen = user.on_terminal(user.jackstay(&["policy", "backtest"]), "");
    assert!(screen.contains("Calls: 3. Stopped: 2. Undetermined: 0. Passed: 1."), "{screen}");
}
