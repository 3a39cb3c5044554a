//! A damaged cache changes no answer. Those of the chart, the tests and the counts have tests of their own.

use std::fs;
use std::path::Path;
use std::time::Duration;

use jackstay_engine::{checkpoint_diff, objection_to, open_decisions, save_checkpoint};

use crate::recorded::Recorded;
use crate::user::shows;

/// Files that have only just changed are not cached.
fn settled() -> Recorded {
    let user = Recorded::new();
    std::thread::sleep(Duration::from_millis(50));
    user
}

/// Runs `check` with one bit wrong, in each `step`th byte in turn.
fn with_each_damage(file: &Path, step: usize, mut check: impl FnMut(usize)) {
    let whole = fs::read(file).unwrap();
    for at in (0..whole.len()).step_by(step) {
        let mut damaged = whole.clone();
        damaged[at] ^= 1 << (at % 8);
        fs::write(file, damaged).unwrap();
        check(at);
    }
}

#[test]
fn the_table_of_scars() {
    let user = settled();
    let objection = || objection_to("yarn add left-pad".into(), user.site.env(), &user.repo);
    let right = objection().unwrap();
    with_each_damage(&user.file(".cache/jackstay/scars/"), 3, |at| {
        assert_eq!(objection().as_ref(), Some(&right), "at byte {at}");
    });
}

#[test]
fn the_latest_tree_of_the_checkpoints() {
    let user = settled();
    save_checkpoint(&user.site, "cached").unwrap();
    let (log, whole) = (user.file("log.jsonl"), user.read(user.file("log.jsonl")));
    with_each_damage(&user.file("tree.cache"), 13, |at| {
        fs::write(&log, &whole).unwrap();
        save_checkpoint(&user.site, "again").unwrap();
        let diff = checkpoint_diff(&user.site, "cached", Some("again")).unwrap();
        assert!(diff.is_empty(), "at byte {at}: {diff:?}");
    });
}

#[test]
fn the_digest_of_the_decisions_and_the_list_of_their_files() {
    let user = settled();
    let count =
        || open_decisions(&user.site).map(|it| (it.all().len(), it.problems.len())).unwrap();
    count();
    with_each_damage(&user.file("seen.v1/"), 1, |at| assert_eq!(count(), (2, 0), "at byte {at}"));

    fs::write(user.file("digest.v1.json"), "{torn").unwrap();
    shows(&user.attempt("npm install prisma"), &["Plain SQL is enough"]);
}

#[test]
fn a_log_of_checkpoints_cannot_name_a_file_outside_the_worktree() {
    let user = Recorded::new();
    user.edit("log.jsonl", "\"notes.txt\"", "\"../notes.txt\"");
    user.check("rewind start --yes --reason why", &["a path leads out of the worktree"]);
    assert!(!user.home.join("notes.txt").exists());
}
