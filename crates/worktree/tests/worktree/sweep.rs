use std::fs;

use jackstay_worktree::{Error, Look};

use crate::sandbox::Sandbox;

const EVERY_KIND: &str = "put .gitignore 'out/'; put a; put d/b; put d/c; put d/e; save
    put a new; rm d/b; put d/c staged; git add d/c; git rm -q d/e; put n/new; put out/x/y";
const EVERY_CHANGE: [&str; 6] = [
    "Ignored out/",
    "Missing d/b",
    "Modified a",
    "Staged d/c",
    "StagedDeletion d/e",
    "Untracked n/new",
];

#[track_caller]
fn check(script: &str, expected: &[&str]) {
    Sandbox::new(script).assert_changes(expected);
}

#[test]
fn every_storage_format_gives_the_same_changes() {
    for storage in [
        "true",
        "git update-index --index-version 4",
        "git update-index --split-index; git rm -q --cached d/c; git add d/c",
        "git gc -q",
        "git update-index --untracked-cache; git status",
    ] {
        check(&format!("{EVERY_KIND}; {storage}"), &EVERY_CHANGE);
    }
    Sandbox::with_init("--object-format=sha256", EVERY_KIND).assert_changes(&EVERY_CHANGE);
}

#[test]
fn only_what_is_asked_for_is_reported() {
    let sandbox = Sandbox::new(EVERY_KIND);
    let (none, sweep) = (Look::default(), |look| sandbox.sweep(&[""], look));
    assert_eq!(sweep(none), [""; 0]);
    assert_eq!(sweep(Look { ignored: true, ..none }), EVERY_CHANGE[..1]);
    assert_eq!(sweep(Look { unstaged: true, ..none }), EVERY_CHANGE[1..3]);
    assert_eq!(sweep(Look { staged: true, ..none }), EVERY_CHANGE[3..5]);
    assert_eq!(sweep(Look { untracked: true, ..none }), EVERY_CHANGE[5..]);
}

#[test]
fn paths_narrow_the_sweep() {
    let sandbox = Sandbox::new(&format!("{EVERY_KIND}; ln -s n link; ln -s repo ../alias"));
    let sweep = |paths: &[&str]| sandbox.sweep(paths, Look::ALL);
    assert_eq!(sweep(&["d", "d/b"]), ["Missing d/b", "Staged d/c", "StagedDeletion d/e"]);
    assert_eq!(sweep(&["d/e", "n/new"]), ["StagedDeletion d/e", "Untracked n/new"]);
    assert_eq!(sweep(&["out/x", "out/none"]), ["Ignored out/x/"]);
    assert_eq!(sweep(&["out/x/y"]), ["Ignored out/x/y"]);
    assert_eq!(sweep(&["link"]), ["Untracked link"]);
    assert_eq!(sweep(&["../alias/a"]), ["Modified a"]);
    assert_eq!(sweep(&["none/such", "a/below", "../home", ".git/config"]), [""; 0]);
}

#[test]
fn a_repository_without_commits_or_index_is_swept() {
    check("put a", &["Untracked a"]);
    check("put a; put d/b; git add d", &["Staged d/b", "Untracked a"]);
}

#[test]
fn content_decides_where_the_stat_cannot() {
    check("put a; ln -s a l; save; touch -t 200101010000 a; rm l; ln -s a l", &[]);
    let racy = "git config core.trustctime false; put a one; touch -t 209901010000 a; save
        put a two; touch -t 209901010000 a";
    check(racy, &["Modified a"]);
}

#[test]
fn modes_and_types_count() {
    check("put a; save; chmod +x a", &["Modified a"]);
    check("put a; save; chmod +x a; git config core.filemode false", &[]);
    check("put a; ln -s a l; save; rm l; ln -s b l", &["Modified l"]);
    check("put a; save; rm a; mkfifo pipe; ln -s b a", &["Modified a"]);
    check("put a; save; rm a; put a/b", &["Missing a", "Untracked a/b"]);
    check("put d/a; save; mv d e; ln -s e d", &["Missing d/a", "Untracked d", "Untracked e/a"]);
}

#[test]
fn line_endings_and_ident_are_converted() {
    let touch = "save; touch -t 200101010000 d/a";
    for setting in [
        "git config core.autocrlf true",
        "git config core.autocrlf input",
        "put .gitattributes '* text=auto'",
        "put d/.gitattributes 'a eol=crlf'",
        "put .git/info/attributes 'd/a text'",
    ] {
        check(&format!(r"{setting}; put d/a 'x\r'; {touch}"), &[]);
        check(&format!(r"{setting}; put d/a 'x\r'; {touch}; put d/a 'y\r'"), &["Modified d/a"]);
    }
    check(&format!("put .gitattributes 'a ident'; put d/a '$Id: 1 $'; {touch}"), &[]);
}

#[test]
fn a_filter_is_never_run() {
    let sandbox = Sandbox::new(
        "git config filter.up.clean 'touch ../ran; tr a-z A-Z'; put .gitattributes 'a filter=up'
        put a; save; rm ../ran; touch -t 200101010000 a",
    );
    assert_eq!(sandbox.sweep(&[""], Look::ALL), ["Modified a"]);
    assert!(!sandbox.top.join("ran").exists());
}

#[test]
fn a_large_file_is_compared_with_its_pointer() {
    let digest_of_a = "87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7";
    let sandbox = Sandbox::new(&format!(
        r"put ../pointer 'version 1\noid sha256:{digest_of_a}\nsize 2'
        git config filter.lfs.clean 'cat > /dev/null; cat ../pointer'
        put .gitattributes 'a filter=lfs'; put a; save; touch -t 200101010000 a"
    ));
    assert_eq!(sandbox.sweep(&[""], Look::ALL), [""; 0]);
    sandbox.run("put a b");
    assert_eq!(sandbox.sweep(&[""], Look::ALL), ["Modified a"]);
}

#[test]
fn edits_that_git_overlooks_are_reported() {
    check("put a; git add -N a", &["Modified a"]);
    let sandbox = Sandbox::new(
        "put a; put b; put c; put d; save; git update-index --assume-unchanged a
        git update-index --skip-worktree b c d; put a x; put b x; rm c",
    );
    assert_eq!(sandbox.sweep(&[""], Look::ALL), ["Modified a", "Modified b"]);
}

#[test]
fn conflicts_are_reported_once() {
    let sandbox = Sandbox::new(
        "put a; put b; save; git checkout -qb side; put a side; save; git checkout -q main
        put a main; save; git merge side || true",
    );
    sandbox.assert_changes(&["Conflicted a"]);
    let (repo, at) = (sandbox.repo(), |path| sandbox.dir.join(path));
    assert_eq!([repo.conflicted(&at("a")), repo.conflicted(&at("b"))], [true, false]);
    assert_eq!(repo.tracked_files().unwrap(), [at("a"), at("b")]);
}

#[test]
fn ignore_rules_are_layered() {
    let sandbox = Sandbox::new(
        r"put .gitignore '\357\273\277*.log\r\n!keep.log\r\nout/\r\n!out/back'
        put d/.gitignore '!*.log'; put out/tracked; git add -f out; save
        put .git/info/exclude local; put ~/.config/git/ignore user
        for f in a.log keep.log d/b.log out/back out/deep/x local user; do put $f; done",
    );
    sandbox.assert_changes(&[
        "Ignored a.log",
        "Ignored local",
        "Ignored out/back",
        "Ignored out/deep/",
        "Ignored user",
        "Untracked d/b.log",
        "Untracked keep.log",
    ]);
    let repo = sandbox.repo();
    let ignored = |path, is_dir| repo.is_ignored(&sandbox.dir.join(path), is_dir);
    assert!(ignored("out/not/there", false) && ignored("d/out", true) && ignored("x/y.log", false));
    assert!(!ignored("d/out", false) && !ignored("d/b.log", false) && !ignored("", true));
    let tracked = |path| repo.is_tracked(&sandbox.dir.join(path));
    assert_eq!(["out", "out/tracked", "out/back", "ou"].map(tracked), [true, true, false, false]);

    check("put ~/mine a; git config core.excludesFile '~/mine'; put a", &["Ignored a"]);
}

#[test]
fn letter_case_is_folded_when_configured() {
    let sandbox = Sandbox::new(
        "git config core.ignorecase true; put .gitignore '*.LOG'; put Dir/File; save
        mv Dir x; mv x dir; put dir/new; put a.log",
    );
    let look = Look { unstaged: false, ..Look::ALL };
    assert_eq!(sandbox.sweep(&[""], look), ["Ignored a.log", "Untracked dir/new"]);
    assert_eq!(sandbox.sweep(&[""], Look::ALL), sandbox.status());
    assert!(sandbox.repo().is_tracked(&sandbox.dir.join("dir/file")));
}

#[test]
fn a_sparse_index_is_understood() {
    let sandbox = Sandbox::new(
        "put in/a; put out/b; put out/c; put far/d; save; put far/d two; save
        git sparse-checkout set --cone --sparse-index in",
    );
    sandbox.assert_changes(&[]);
    sandbox.run("git reset -q --soft HEAD~; put out/b edited; put out/new");
    sandbox.assert_changes(&["Modified out/b", "Staged far/d", "Untracked out/new"]);
}

#[test]
fn inner_repositories_are_not_entered() {
    check("git init -q d/inner; put d/inner/a", &["Repository d/inner/"]);
    check("put d/.git/junk; put d/a", &["Untracked d/a"]);
    let mut sandbox = Sandbox::new(
        "git init -q ../lib; (cd ../lib; put a; save); git submodule -q add ../lib sub; save
        put sub/a edited",
    );
    assert_eq!(sandbox.sweep(&[""], Look::ALL), ["Repository sub/"]);
    assert_eq!(sandbox.sweep(&["sub/a"], Look::ALL), ["Repository sub/"]);
    sandbox.dir.push("sub");
    sandbox.assert_changes(&["Modified a"]);
    sandbox.dir.pop();
    sandbox.run("git submodule -q deinit -f sub");
    sandbox.assert_changes(&[]);
}

#[test]
fn a_linked_worktree_has_its_own_index_and_head() {
    let mut sandbox = Sandbox::new("put z; save; git worktree add -q ../linked; put z edited");
    sandbox.dir = sandbox.top.join("linked");
    sandbox.run(EVERY_KIND);
    sandbox.assert_changes(&EVERY_CHANGE);
}

#[test]
fn a_tree_large_enough_for_threads_is_swept_in_full() {
    let sandbox = Sandbox::new(
        "for d in $(seq 300); do mkdir -p $d/in; echo > $d/in/a; done; save
        for d in $(seq 300); do echo x > $d/in/a; echo > $d/b; done",
    );
    let changes = sandbox.sweep(&[""], Look::ALL);
    assert_eq!(changes.len(), 600);
    assert_eq!(changes, sandbox.status());
}

#[test]
fn a_damaged_index_is_an_error_and_never_a_panic() {
    let sandbox = Sandbox::new(EVERY_KIND);
    let path = sandbox.dir.join(".git/index");
    let sound = fs::read(&path).unwrap();
    let sweep = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        sandbox.repo().sweep(std::slice::from_ref(&sandbox.dir), Look::ALL)
    };
    for length in [0, 3, 12, 40, 100] {
        let error = sweep(&sound[..length]).unwrap_err().to_string();
        assert!(error.starts_with(&format!("cannot read git's index `{}`: ", path.display())));
    }
    let rejected = (0..sound.len()).filter(|&place| {
        let mut damaged = sound.clone();
        damaged[place] = if place % 2 == 0 { b'/' } else { !damaged[place] };
        sweep(&damaged).is_err()
    });
    assert!(rejected.count() >= 12, "at least every byte of the header matters");
}

#[test]
fn a_reftable_is_an_error_wherever_refs_matter() {
    // Set by hand, because git before 2.45 cannot make one.
    let sandbox = Sandbox::new("put a; save; put a x; git config extensions.refStorage reftable");
    let repo = sandbox.repo();
    let feature = "the ref storage `reftable`".to_owned();
    let error = Error::Unsupported { feature, path: sandbox.dir.clone() };
    assert_eq!(repo.sweep(std::slice::from_ref(&sandbox.dir), Look::ALL), Err(error.clone()));
    assert_eq!(repo.orphaned_commits(&[repo.full_ref("side").unwrap()], &[]), Err(error));
    assert_eq!((repo.stash_count(), repo.stash_is_applied(0)), (1, false));
    assert_eq!(sandbox.sweep(&[""], Look { staged: false, ..Look::ALL }), ["Modified a"]);
}
