//! Traces on their way between worktrees and machines.

use crate::project::{PYTHON, Project};
use crate::rust::RUST;
use crate::user::shows;

#[test]
fn another_machine_replays_what_was_exported() {
    let (here, there) = (Project::new(PYTHON), Project::new(PYTHON));
    let folder = here.user.temp.join("traces");
    let [export, import, diff] =
        ["export", "import", "diff"].map(|it| format!("trace {it} {}", folder.display()));
    shows(&here.run(&export), &["no traces here", "exit 2"]);
    here.ran("");
    shows(&here.run(&export), &["1 file of traces; 0 there already"]);
    shows(&here.run(&export), &["0 files of traces; 1 there already"]);

    let file = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let clash = folder.join(format!("0{}", file.file_name().unwrap().display()));
    std::fs::copy(&file, &clash).unwrap();
    shows(&there.run(&import), &["nothing was taken", "exit 2"]);
    assert_eq!(there.due(), "*");
    std::fs::remove_file(clash).unwrap();
    shows(&there.run(&import), &["1 file of traces; 0 there already"]);
    shows(&there.run(&import), &["0 files of traces; 1 there already"]);

    there.edit("shop/cart.py", "name + mark", "name + mark * forgotten()");
    assert_eq!(there.ran(""), "label ! label");
    let test = "tests/test_cart.py::test_label";
    assert_eq!(
        there.run(&diff),
        format!(
            "{test}\tverdict\tpassed, then failed\n{test}\tgained\tshop/cart.py:forgotten\nexit 0"
        )
    );
}

#[test]
fn shards_add_up() {
    let shard = || Project::new(&format!("{RUST}--- .config/nextest.toml"));
    let whole = shard();
    let folder = whole.user.temp.join("traces");
    let mut counts = Vec::new();
    for number in 1..=2 {
        let project = shard();
        counts.push(project.ran(&format!("-- --partition hash:{number}/2")).split(' ').count());
        shows(&project.run(&format!("trace export {}", folder.display())), &["exit 0"]);
    }
    assert!(counts.iter().all(|it| (4..12).contains(it)), "{counts:?}");
    shows(&whole.run(&format!("trace import {}", folder.display())), &["2 files"]);
    whole.user.piped(
        whole.user.program("cargo", &["generate-lockfile"]).envs(whole.variables.clone()),
        "",
    );
    assert_eq!(whole.ran(""), "");
}

#[test]
fn a_new_worktree_starts_from_its_neighbours_traces() {
    let mut project = Project::new(PYTHON);
    project.ran("");
    project.user.git(&["worktree", "add", "../other"]);
    project.user.repo.set_file_name("other");
    project.edit("shop/cart.py", "6 * 7", "6 * 6");
    assert_eq!(project.ran(""), "cache1 cache2 ! cache1 cache2");
    project.user.repo.set_file_name("app");
    assert_eq!(project.ran(""), "");
}
