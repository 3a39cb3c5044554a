use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::sandbox::Sandbox;

#[test]
fn the_project_is_the_worktree_or_else_the_start_folder() {
    let sandbox =
        Sandbox::new("put d/a; save; ln -s repo/d ../link; git worktree add -q ../linked");
    let (main, linked) = (sandbox.dir.clone(), sandbox.top.join("linked"));
    assert_eq!(sandbox.site_at("../link").project(), main);
    assert_eq!(sandbox.site_at("../home").project(), sandbox.top.join("home"));
    assert!(sandbox.site_at("../home").repo().is_none());

    let repo = sandbox.site_at("../linked/d").repo().unwrap();
    assert_eq!(repo.git_dir(), main.join(".git/worktrees/linked"));
    assert_eq!(repo.common_dir(), main.join(".git"));
    assert_eq!(repo.worktrees(), [linked, main]);
}

#[test]
fn the_innermost_repository_holds_a_path() {
    let sandbox = Sandbox::new("git init -q d/inner; ln -s d/inner link");
    let site = sandbox.site_at("");
    let root = |path| site.repo_at(&sandbox.dir.join(path)).map(|repo| repo.root().to_owned());
    for path in ["d/inner", "d/inner/not/there", "d/inner/.git/HEAD", "link/a"] {
        assert_eq!(root(path), Some(sandbox.dir.join("d/inner")), "for `{path}`");
    }
    for path in ["", "d", "link", "d/inner/.."] {
        assert_eq!(root(path), Some(sandbox.dir.clone()), "for `{path}`");
    }
    assert_eq!(root("../home"), None);
}

#[test]
fn state_follows_the_repository_and_not_its_path() {
    let sandbox = Sandbox::new("save; git worktree add -q ../linked; git init -q ../one");
    let state = |dir| sandbox.site_at(dir).state_dir().unwrap();
    assert_eq!(state(""), state("../linked"));
    assert!(state("").starts_with(sandbox.top.join("home/.local/state/jackstay")));
    assert_eq!(fs::metadata(state("")).unwrap().permissions().mode() & 0o777, 0o700);

    let original = state("../one");
    sandbox.run("cp -Rp ../one ../copy; mv ../one ../moved");
    assert_eq!(state("../moved"), original);
    assert_ne!(state("../copy"), original);
    sandbox.run("rm -rf ../moved; git init -q ../moved");
    assert_ne!(state("../moved"), original);
    let location = fs::read_to_string(original.join("location")).unwrap();
    assert_eq!(PathBuf::from(location), sandbox.top.join("moved/.git"));
}

#[test]
fn the_fallback_must_be_a_private_folder() {
    let mut sandbox = Sandbox::new("mkdir ../temp");
    let temp = sandbox.top.join("temp");
    sandbox.set("TMPDIR", temp.to_str().unwrap());
    let fallback = || sandbox.site_at("").fallback_state_dir();
    assert!(fallback().unwrap().starts_with(&temp));
    for tampering in ["chmod 755 $d", "chmod 700 $d; mv $d ../other; ln -s ../other $d"] {
        sandbox.run(&format!("d=$(echo ../temp/*); {tampering}"));
        let error = fallback().unwrap_err().to_string();
        assert!(error.ends_with("is not a private folder of this user"), "{error}");
    }
}

#[test]
fn variables_move_our_folders_unless_they_are_unsafe() {
    let mut sandbox = Sandbox::new("");
    sandbox.set("XDG_CONFIG_HOME", "/settings");
    sandbox.set("XDG_CACHE_HOME", "relative");
    sandbox.set("JACKSTAY_STATE_DIR", "/state");
    let (site, home) = (sandbox.site_at(""), sandbox.top.join("home"));
    assert_eq!(site.config_dir(), PathBuf::from("/settings/jackstay"));
    assert_eq!(site.cache_root(), home.join(".cache/jackstay"));
    assert_eq!(site.state_root(), PathBuf::from("/state"));

    for (temp, counts) in
        [("/scratch", true), ("/", false), ("x", false), (home.to_str().unwrap(), false)]
    {
        sandbox.set("TMPDIR", temp);
        assert_eq!(sandbox.site_at("").temp_dirs().contains(&temp.into()), counts, "for `{temp}`");
    }
}
