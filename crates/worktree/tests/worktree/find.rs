use std::path::Path;

use jackstay_worktree::{Found, find_files};

use crate::sandbox::Sandbox;

fn find(root: &Path, max_entries: usize) -> Found {
    find_files(root, &|dir| !dir.ends_with("skip"), &|file| file.ends_with("key"), max_entries)
}

#[test]
fn links_count_as_files_and_are_not_followed() {
    let sandbox = Sandbox::new("put a/key; put a/other; put skip/key; ln -s a b; ln -s a key");
    let at = |path| sandbox.dir.join(path);
    let complete = |files| Found { files, complete: true };
    assert_eq!(find(&sandbox.dir, 1000), complete(vec![at("a/key"), at("key")]));
    assert_eq!(find(&at("b"), 1000), complete(vec![at("b/key")]));
    assert_eq!(find(&at("a/key"), 1000), complete(vec![at("a/key")]));
    assert_eq!(find(&at("none/key"), 1000), complete(vec![]));
}

#[test]
fn a_large_walk_finds_everything_or_says_that_it_stopped() {
    let sandbox = Sandbox::new("for d in $(seq 200); do mkdir -p $d/in; echo > $d/in/key; done");
    let all = find(&sandbox.dir, 1000);
    assert_eq!((all.files.len(), all.complete, all.files.is_sorted()), (200, true, true));
    assert!(!find(&sandbox.dir, 300).complete);
}
