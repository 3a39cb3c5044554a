use crate::sandbox::Sandbox;

/// `main` has two commits and is checked out; `side` has two more after the first.
const FORKED: &str = "put a; save; git checkout -qb side; put b; save; put c; save
    git checkout -q main; put d; save";
const PUSHED: &str = "git init -q --bare ../remote; git remote add origin ../remote
    git push -qu origin main; git remote set-head origin main";

fn orphaned(sandbox: &Sandbox, dropped: &[&str], kept: &[&str]) -> usize {
    let owned = |names: &[&str]| Vec::from_iter(names.iter().map(|name| name.to_string()));
    sandbox.repo().orphaned_commits(&owned(dropped), &owned(kept)).unwrap()
}

#[track_caller]
fn check_side(script: &str, expected: usize) {
    let sandbox = Sandbox::new(&format!("{FORKED}; {script}"));
    assert_eq!(orphaned(&sandbox, &["refs/heads/side"], &[]), expected, "after `{script}`");
}

#[test]
fn other_refs_keep_commits_alive() {
    check_side("true", 2);
    check_side("git gc -q", 2);
    check_side("git checkout -q side", 2);
    check_side("git branch other side~", 1);
    check_side("git tag -am note v1 side~; git tag blob HEAD:a", 1);
    check_side("git tag -am note v1 side; git pack-refs --all", 0);
    check_side("git update-ref refs/remotes/origin/side side", 0);
    check_side("git merge -q side", 0);
    check_side("git branch -qD side", 0);
}

#[test]
fn merged_content_survives() {
    check_side("git merge -q --squash side; save squashed", 0);
    check_side("git cherry-pick side~ side", 0);
    check_side("git merge -q --squash side; save squashed; git checkout -qb old main~", 0);
    check_side("git cherry-pick side~", 2);
    check_side("git merge -q --squash side; put c other; save", 2);
}

#[test]
fn kept_revisions_model_a_reset_or_a_forced_push() {
    let sandbox = Sandbox::new(&format!("{FORKED}; {PUSHED}; put e; save; put f; save"));
    let main = ["refs/heads/main"];
    assert_eq!(orphaned(&sandbox, &main, &["HEAD"]), 0);
    assert_eq!(orphaned(&sandbox, &main, &["HEAD~"]), 1);
    assert_eq!(orphaned(&sandbox, &main, &["@{u}"]), 2);
    assert_eq!(orphaned(&sandbox, &["HEAD"], &["nonsense"]), 2);
    assert_eq!(orphaned(&sandbox, &["refs/heads/main", "refs/remotes/origin/main"], &[]), 3);
}

#[test]
fn a_shallow_clone_is_counted_to_its_edge() {
    let mut sandbox = Sandbox::new(FORKED);
    sandbox.run("git clone -q --depth 1 file://$PWD ../shallow; cd ../shallow; put e; save");
    sandbox.dir = sandbox.top.join("shallow");
    assert_eq!(orphaned(&sandbox, &["refs/heads/main"], &[]), 1);
    assert_eq!(orphaned(&sandbox, &["refs/heads/main", "refs/remotes/origin/main"], &[]), 2);
}

#[test]
fn refs_are_named_as_git_names_them() {
    let sandbox = Sandbox::new(&format!("{FORKED}; {PUSHED}; git pack-refs --all; git tag side"));
    let repo = sandbox.repo();
    let listed = sandbox.run("git for-each-ref --format='%(refname)'");
    assert_eq!(repo.refs(), Vec::from_iter(listed.lines()));
    assert_eq!(repo.current_branch().as_deref(), Some("main"));
    assert_eq!(repo.remotes(), ["origin"]);
    assert_eq!(repo.default_branch("origin").as_deref(), Some("main"));
    assert_eq!(repo.default_branch("other"), None);
    for (name, full) in [
        ("main", Some("refs/heads/main")),
        ("side", Some("refs/tags/side")),
        ("heads/side", Some("refs/heads/side")),
        ("origin/main", Some("refs/remotes/origin/main")),
        ("none", None),
        ("config", None),
        ("../HEAD", None),
    ] {
        assert_eq!(repo.full_ref(name).as_deref(), full, "for `{name}`");
    }
    sandbox.run("git checkout -q --detach");
    assert_eq!(sandbox.repo().current_branch(), None);
}

#[test]
fn revisions_are_told_from_paths() {
    let sandbox = Sandbox::new(&format!(
        "{FORKED}; {PUSHED}; git fetch -q; git branch WIP; put a x; git stash -q; git gc -q"
    ));
    let (repo, hash) = (sandbox.repo(), sandbox.run("git rev-parse HEAD"));
    let revisions = "HEAD @ HEAD~ side~2 side^^ HEAD^0 HEAD^{commit} origin/main origin @{u} WIP \
        main@{upstream}~1 stash@{0} stash^2 HEAD@{1} @{-1} - main@{yesterday} FETCH_HEAD";
    for text in revisions.split(' ').chain([&hash[..7], hash.trim()]) {
        assert!(repo.is_revision(text), "`{text}` is a revision");
    }
    let others =
        " a . src/a.rs a~ HEAD~9 HEAD^2 HEAD~é side@{u} stash@{1} @{-9} 0000000 HEAD:a index";
    for text in others.split(' ') {
        assert!(!repo.is_revision(text), "`{text}` is no revision");
    }
}

#[test]
fn a_stash_is_applied_once_all_of_it_is_back() {
    let sandbox = Sandbox::new("put a; put b; save");
    assert_eq!(sandbox.repo().stash_count(), 0);
    sandbox.run("put a old; git stash -q; put a new; rm b; put d/u; git stash -qu");
    assert_eq!(sandbox.repo().stash_count(), 2);
    let applied_after = |script| {
        sandbox.run(script);
        [0, 1, 2].map(|entry| sandbox.repo().stash_is_applied(entry))
    };
    assert_eq!(applied_after("true"), [false; 3]);
    assert_eq!(applied_after("git stash apply -q"), [true, false, false]);
    assert_eq!(applied_after("rm d/u"), [false; 3]);
    assert_eq!(applied_after("put d/u; save; put a old"), [true, true, false]);
}
