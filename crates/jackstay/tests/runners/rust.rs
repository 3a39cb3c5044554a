use crate::project::{Edit, Project};
use crate::user::shows;

pub const RUST: &str = include_str!("projects/rust.txt");
const ALL: &str = "child currency double first label last#1 last#2 limit panic price total total#1";
const LIB: &str = "shop/src/lib.rs";

#[rustfmt::skip]
const EDITS: &[Edit] = &[
    (LIB, ".sum()", ".product()", "total total#1"),
    (LIB, "    0\n", "    1\n", ""),
    (LIB, "len() - 1", "len() - 2", "last#1"),
    (LIB, "LIMIT: u32 = 10", "LIMIT: u32 = 9", "last#1 last#2 limit total#1"),
    (LIB, "= \"!\"", "= \"?\"", "label last#1 last#2 total#1"),
    (LIB, "$value * 2", "$value * 3", "double last#1 last#2 total#1"),
    (LIB, "all[0]", "all[1]", "first panic"),
    (LIB, "count: u8", "count: u16", "last#1 last#2 price total#1"),
    (LIB, "for Cart {}", "for Cart { fn price(&self) -> u32 { 2 } }", "last#1 last#2 price total#1"),
    (LIB, "for Cart {}", "for Cart {}\nimpl Cart { fn price(&self) -> u32 { 2 } }", "last#1 last#2 price total#1"),
    (LIB, "\"hello\"", "\"bye\"", "child"),
    (LIB, "[1, 2]), 3", "[1, 2]), 4", "last#1 last#2 total#1"),
    (LIB, "pub fn total", "// It adds.\npub fn total", ""),
    ("till/src/main.rs", "println", "print", "child"),
    ("till/tests/outside.rs", "&[1, 2]", "&[1, 3]", "first"),
    ("till/tests/receipt.snap", "1", "2", "*"),
    ("shop/src/motto.txt", "Tea", "Jam", "*"),
    ("shop/Cargo.toml", "0.1.0", "0.2.0", "*"),
    ("README.md", "shop", "store", ""),
];

fn selects_by_every_kind_of_edit(mut project: Project) {
    // One at a time, so that a child's profile is not also put down to its neighbour.
    project
        .variables
        .extend(["RUST_TEST_THREADS", "NEXTEST_TEST_THREADS"].map(|it| (it, "1".into())));
    assert_eq!(project.ran(""), ALL);
    assert_eq!(project.ran(""), "");
    project.selects(EDITS);
    project.edit(LIB, ".sum()", ".product()");
    assert_eq!(project.ran(""), "total total#1 ! total total#1");
    project.edit(LIB, ".product()", ".sum()");
    project.variables.push(("SHOP_CURRENCY", "USD".to_owned()));
    assert_eq!(project.ran(""), "currency total total#1 ! currency");
    let status =
        project.user.piped(&mut project.user.program("git", &["status", "--porcelain"]), "");
    assert_eq!(status, "?? Cargo.lock\nexit 0");
}

#[test]
fn cargo_selects_by_every_kind_of_edit() {
    selects_by_every_kind_of_edit(Project::new(RUST));
}

#[test]
fn so_does_nextest() {
    let project = Project::new(&format!("{RUST}--- .config/nextest.toml"));
    shows(&project.run("test --dry-run"), &["nextest: all would run"]);
    selects_by_every_kind_of_edit(project);
}

#[test]
fn code_that_no_test_reaches_still_has_to_build() {
    let project = Project::new(RUST);
    shows(&project.run("test"), &["test tests::test_total ... ok", "ran 12 tests", "exit 0"]);
    project.edit(LIB, "    0\n", "    \"none\"\n");
    for _ in 0..2 {
        shows(&project.run("test"), &["mismatched types", "cargo: the build failed", "exit 3"]);
    }
    project.edit(LIB, "\"none\"", "1");
    shows(&project.run("test"), &["no test reaches: forgotten (shop/src/lib.rs:", "exit 0"]);
    project.edit(LIB, "\"tea!\"", "\"jam!\"");
    shows(
        &project.run("test"),
        &["right: \"jam!\"", "failed: shop/src/lib.rs::tests::test_label", "exit 3"],
    );
}

#[test]
fn doctests_that_are_merged_share_their_traces() {
    let project = Project::new(&RUST.replace("2021", "2024"));
    assert_eq!(project.ran(""), ALL);
    project.selects(&[
        (LIB, "len() - 1", "len() - 2", "last#1 total#1"),
        (LIB, "    0\n", "    1\n", ""),
    ]);
    project.edit(LIB, "len() - 1", "len() - 2");
    assert_eq!(project.ran(""), "last#1 total#1 ! last#1");
}
