//! Limits, retention, and a store that is damaged or cannot be written.

use std::fs;

use crate::agent::tree;
use crate::user::User;

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn stored_bytes(user: &User) -> usize {
    tree(&user.store().join("contents")).values().map(|(_, bytes)| bytes.len()).sum()
}

#[test]
fn contents_are_kept_once_and_pruning_spares_the_named() {
    let user = User::unguarded();
    ["a", "b", "c"].iter().for_each(|name| user.write(name, noise(0, 100_000)));
    user.succeed(&["checkpoint", "save", "start"]);
    let expected = tree(&user.repo);
    assert!(stored_bytes(&user) < 110_000);
    for seed in 1..6 {
        user.write("a", noise(seed, 100_000));
        user.call("rm -f b; touch new");
    }
    assert!(stored_bytes(&user) > 600_000);

    user.succeed(&["checkpoint", "prune", "--older-than", "0s"]);
    assert!(stored_bytes(&user) < 220_000);
    assert_eq!(user.json(&["checkpoint", "list"]).as_array().unwrap().len(), 2);
    user.rewind("start");
    assert!(tree(&user.repo) == expected);

    user.succeed(&["checkpoint", "prune", "start"]);
    assert_eq!(user.json(&["checkpoint", "list", "--no-auto"]), serde_json::json!([]));
}

#[test]
fn the_newest_checkpoint_can_be_pruned_by_its_name() {
    let user = User::unguarded();
    user.succeed(&["checkpoint", "save", "first"]);
    user.write("a", "a");
    user.succeed(&["checkpoint", "save", "last"]);
    assert_eq!(user.json(&["checkpoint", "prune", "last"])["removed"], 1);
    assert_eq!(user.json(&["checkpoint", "list", "--no-auto"]).as_array().unwrap().len(), 1);
    user.rewind("first");
    assert!(!user.repo.join("a").exists());
}

#[test]
fn a_store_past_its_size_loses_its_oldest_checkpoints_by_itself() {
    let user = User::unguarded();
    user.write("../.config/jackstay/config.toml", "[retention]\ncheckpoint_megabytes = 1\n");
    for seed in 0..8 {
        user.write("a", noise(seed, 400_000));
        user.call("touch b");
    }
    let an_hour_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(3600);
    fs::File::open(user.store().join("pruned")).unwrap().set_modified(an_hour_ago).unwrap();
    user.call("touch c");
    assert!(stored_bytes(&user) < 1 << 20);
    user.succeed(&["undo", "--yes"]);
    assert!(!user.repo.join("c").exists());
}

#[test]
fn a_file_too_large_is_named_beforehand_and_never_touched() {
    let user = User::unguarded();
    user.succeed(&["checkpoint", "save", "start"]);
    fs::File::create(user.repo.join("huge.bin")).unwrap().set_len(65 << 20).unwrap();
    for _ in 0..2 {
        assert!(user.hook("one", "PreToolUse", "rm huge.bin").contains("cannot save `huge.bin`"));
    }
    assert_eq!(user.hook("one", "PreToolUse", "some-tool"), "exit 0");
    assert!(user.run(&["rewind", "start", "-y", "-r", "a test"]).contains("keep\thuge.bin"));
    assert!(user.repo.join("huge.bin").exists());
}

#[test]
fn in_a_home_folder_only_targets_are_saved_and_that_is_said_once() {
    let mut user = User::unguarded();
    user.repo = user.home.clone();
    user.write("notes/a", "mine");
    user.write("other", noise(0, 100_000));
    assert!(
        user.hook("one", "PreToolUse", "some-tool")
            .contains("saves only the files that a call is seen")
    );
    user.call("rm -r notes");
    user.call("mkdir -p new; echo a > new/b");
    user.succeed(&["undo", "--yes"]);
    user.succeed(&["undo", "--yes"]);
    assert_eq!(user.read("notes/a"), "mine");
    assert!(!user.repo.join("new").exists() && stored_bytes(&user) < 1000);
}

#[test]
fn a_state_folder_inside_the_project_is_neither_saved_nor_rewound() {
    let user = User::unguarded();
    let run = |arguments: &[&str]| {
        user.piped(user.jackstay(arguments).env("JACKSTAY_STATE_DIR", user.repo.join("state")), "")
    };
    run(&["checkpoint", "save", "start"]);
    user.write("a", "new");
    run(&["checkpoint", "save", "later"]);
    let output = run(&["rewind", "start", "--yes", "-r", "a test"]);
    assert!(output.contains("remove\ta\t") && !output.contains("state/"), "{output}");
    assert!(run(&["rewind", "later", "--yes", "-r", "a test"]).ends_with("exit 0"));
    assert_eq!(user.read("a"), "new");
}

#[test]
fn damaged_contents_change_no_file() {
    let user = User::unguarded();
    user.write("a", noise(0, 1000));
    user.call("rm a; touch b");
    let pack = user.store().join("contents/0.pack");
    let mut bytes = fs::read(&pack).unwrap();
    bytes[500] ^= 1;
    fs::write(pack, bytes).unwrap();
    let output = user.run(&["undo", "--yes"]);
    assert!(output.contains("`a`: its saved contents") && output.ends_with("exit 1"), "{output}");
    assert!(user.repo.join("b").exists());
}

#[test]
fn with_no_store_only_destroying_unsaved_work_asks() {
    let user = User::new();
    user.write("../.local/state", "a file where the folder should be");
    user.write("draft", "mine");
    assert!(
        user.hook("one", "PreToolUse", "echo a > draft")
            .contains("cannot write to its state folder")
    );
    user.write("draft", "a\n");
    user.hook("one", "PostToolUse", "echo a > draft");
    user.succeed(&["undo", "--yes"]);
    assert_eq!(user.read("draft"), "mine");

    fs::remove_dir_all(&user.temp).unwrap();
    fs::write(&user.temp, "").unwrap();
    assert!(user.hook("one", "PreToolUse", "echo a > draft").contains("[rule: no-checkpoint]"));
    for command in ["echo a > .gitignore", "echo a >> draft", "touch new", "some-tool"] {
        assert!(
            !user.hook("one", "PreToolUse", command).contains("permissionDecision"),
            "for {command}"
        );
    }
}
