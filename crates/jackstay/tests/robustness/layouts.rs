//! The main commands, wherever and however a project lies.

use std::fs;

use serde_json::Value;

use crate::rig::{Rig, STOPPED};
use crate::user::shows;

const NOTE: &str = "nötes 日本/a b.txt";
const NO_REPOSITORY: &str = "no repository";

/// Its name, a script that starts in a repository at `~/app`, and where the project then is.
const LAYOUTS: [(&str, &str, &str); 7] = [
    ("no commits", "rm -rf .git; git init -q", "app"),
    (NO_REPOSITORY, "rm -rf .git; mkdir .jackstay", "app"),
    (
        "a bare repository beside its worktrees",
        "git clone -q --bare . ../all/.bare; cd ../all; echo 'gitdir: ./.bare' > .git
         git worktree add -q one; git worktree add -q two",
        "all/one",
    ),
    (
        "a bare repository around them",
        "git clone -q --bare . ../all.git; git -C ../all.git worktree add -q one",
        "all.git/one",
    ),
    (
        "in a submodule",
        "git init -q ../top; cd ../top; git -c protocol.file.allow=always submodule -q add ../app 'li b'",
        "top/li b",
    ),
    (
        "with a submodule",
        "mv n* ../inner; git commit -qam Move; cd ../inner; git init -q; git add .; git commit -qm Add
         cd ../app; git -c protocol.file.allow=always submodule -q add ../inner 'nötes 日本'
         git commit -qm Nest",
        "app",
    ),
    ("through a link", "ln -s app ../link", "link"),
];

fn shop() -> Rig {
    let rig = Rig::new();
    rig.user.write(NOTE, "mine\n");
    rig.user.commit("Add a note");
    rig
}

fn walk(rig: &Rig, name: &str) {
    println!("{name}");
    shows(&rig.run("setup --agents claude-code --yes"), &["exit 0"]);
    let settings = fs::read(rig.user.home.join(".claude/settings.json")).unwrap();
    let settings: Value = serde_json::from_slice(&settings).unwrap();
    let launcher = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let wipe = rig.user.payload("one", "PreToolUse", "rm -rf ~").to_string();
    shows(&rig.user.piped(&mut rig.script(launcher, &rig.user.repo), &wipe), &["rule: wipe"]);

    shows(&rig.run("checkpoint save start"), &["exit 0"]);
    rig.call(&format!("echo more >> '{NOTE}'"));
    shows(&rig.judge("rm -r nötes*"), &[STOPPED, "rule: lost-work"]);
    shows(&rig.run("undo --yes"), &[NOTE, "exit 0"]);
    assert_eq!(rig.user.read(NOTE), "mine\n");

    shows(&rig.run("uses total"), &["pay.py:4"]);
    let answer = rig.call("echo 'def total(prices, tax): pass' > cart.py");
    assert!(answer.contains("broke 1 place") && !answer.contains("another worktree"), "{answer}");
    let found = if name == NO_REPOSITORY { "no git repository" } else { "broken-caller" };
    shows(&rig.run("check --quick"), &[found]);

    shows(&rig.run("scar propose -r 'never run npm install' -w pnpm -p --accept"), &["exit 0"]);
    shows(&rig.judge("npm i left-pad"), &[STOPPED, "scar:"]);
    shows(&rig.run("decision record database Postgres -r orders"), &["exit 0"]);
    shows(&rig.run("decision check database MongoDB"), &["CONFLICT", "exit 3"]);

    shows(&rig.run("rewind start --yes -r 'a test'"), &["exit 0"]);
    shows(&rig.user.read("cart.py"), &["sum(prices)"]);
    shows(&rig.run("doctor"), &["exit 0"]);
    shows(&rig.run("uninstall --yes"), &["exit 0"]);
}

#[test]
fn every_layout_of_git_works() {
    for (name, script, project) in LAYOUTS {
        let mut rig = shop();
        rig.shell(&format!("set -e; {script}"));
        rig.user.repo = rig.user.home.join(project);
        walk(&rig, name);
    }
}

#[test]
fn any_name_works() {
    let mut rig = shop();
    let (home, project) = (rig.user.home.with_file_name("hö me's 日"), "pröj [1] $x, \"q\"#%20");
    fs::rename(&rig.user.home, &home).unwrap();
    fs::rename(home.join("app"), home.join(project)).unwrap();
    (rig.user.repo, rig.user.home) = (home.join(project), home);
    rig.install_binary();
    walk(&rig, project);
}

#[test]
fn no_privilege_is_needed() {
    let mut rig = shop();
    rig.give_up_root();
    walk(&rig, "not root");
}

#[test]
fn a_file_that_hides_the_hook_from_windsurf_is_named() {
    let rig = Rig::new();
    rig.user.write(".devin/hooks.json", r#"{"hooks": {"pre_read_code": [{"command": "true"}]}}"#);
    let hidden = "reads `~/app/.devin/hooks.json` in place of `~/app/.windsurf/hooks.json`";
    shows(&rig.run("setup --agents windsurf --scope repo --yes"), &[hidden]);
    shows(&rig.run("doctor"), &[hidden, "exit 3"]);
    shows(&rig.judge("echo {} > .devin/hooks.json"), &[STOPPED]);
    rig.user.write(".devin/hooks.json", r#"{"hooks": {"pre_read_code": []}}"#);
    shows(&rig.run("doctor"), &["exit 0"]);
}
