//! Decisions' files as git checks them out, merges and renames them.

use std::fs;

use crate::team::Desk;
use crate::user::{User, shows};

fn committed<'u>(user: &'u User) -> Desk<'u> {
    let desk = Desk::new(user, "one");
    desk.decides("database", "Postgres");
    desk.commit();
    desk
}

#[test]
fn an_older_branch_does_not_bring_a_decision_back() {
    let user = User::new();
    let (desk, older) = (committed(&user), Desk::apart(&user, "two"));
    desk.supersede("Postgres");
    assert_eq!(older.standing(), "Postgres superseded");
    desk.git("checkout .");
    assert_eq!(desk.standing(), "Postgres superseded");
}

#[test]
fn nor_does_it_undo_an_edit_by_hand() {
    let edits =
        [("Postgres", "MySQL", "MySQL active"), ("active", "superseded", "Postgres superseded")];
    for (old, new, standing) in edits {
        let (user, other) = (User::new(), User::new());
        let desk = committed(&user);
        desk.git("branch older");
        desk.edit("Postgres", old, new);
        assert_eq!(desk.standing(), standing);
        desk.commit();
        desk.prompt();
        // A clone has never seen the earlier text.
        let clone = Desk::in_a_clone(user.repo.to_str().unwrap(), &other, "two");
        assert_eq!(clone.standing(), standing);
        for desk in [&desk, &clone] {
            desk.git("checkout older");
            assert_eq!(desk.standing(), standing);
            desk.git("checkout -");
            assert_eq!(desk.standing(), standing);
        }
        assert_eq!(desk.prompt(), "");

        desk.git("revert --no-edit HEAD");
        assert_eq!(desk.standing(), "Postgres active");
        clone.git("pull -q");
        assert_eq!(clone.standing(), "Postgres active");
    }
}

#[test]
fn a_status_written_into_an_older_copy_does_not_bring_its_choice_back() {
    let user = User::new();
    let (desk, older) = (committed(&user), Desk::apart(&user, "two"));
    older.standing();
    desk.edit("Postgres", "Postgres", "MySQL");
    desk.standing();
    older.supersede("MySQL");
    assert_eq!([older.standing(), desk.standing()], ["MySQL superseded"; 2]);
}

#[test]
fn a_file_that_is_merged_in_late_is_named_and_the_same_command_mends_it() {
    let user = User::new();
    let (desk, apart) = (Desk::new(&user, "one"), Desk::apart(&user, "two"));
    for (topic, choice) in [("cache", "Redis"), ("database", "Postgres"), ("database", "MongoDB")] {
        apart.decides(topic, choice);
    }
    apart.commit();
    desk.git(&format!("worktree remove {}", apart.folder.display()));
    shows(&desk.supersede("Redis"), &["no worktree has its file"]);
    desk.resolve("MongoDB", "MongoDB");
    desk.git("merge two");
    let says = |choice, status| fs::read_to_string(desk.file(choice)).unwrap().contains(status);
    let mend = format!("`jackstay decision supersede {}`", desk.id("Redis"));
    shows(&desk.run("decision list"), &[".md` is behind", &mend]);
    assert!(says("Redis", "status: active"));

    shows(&desk.supersede("Redis"), &["exit 0"]);
    shows(&desk.supersede("Redis"), &["superseded already", "exit 2"]);
    shows(&desk.resolve("MongoDB", "MongoDB"), &["exit 0"]);
    assert!(says("Redis", "status: superseded") && says("Postgres", "status: superseded"));
    assert!(says("MongoDB", "status: active") && !desk.run("decision list").contains("behind"));
}

#[test]
fn a_renamed_file_is_the_same_decision() {
    let user = User::new();
    let desk = committed(&user);
    user.write(".jackstay/decisions/logs.md", "---\ntopic: logging\nchoice: JSON\n---\nBy hand.");
    desk.commit();
    assert_eq!(desk.standing(), "JSON active, Postgres active");
    desk.git(&format!("mv {} .jackstay/decisions/store.md", desk.file("Postgres").display()));
    desk.git("mv .jackstay/decisions/logs.md .jackstay/decisions/output.md");
    assert_eq!(desk.standing(), "JSON active, Postgres active");
    user.write(".jackstay/decisions/output.md", "---\ntopic: logging\nchoice: logfmt\n---\n");
    for (choice, name) in [("Postgres", "store.md"), ("logfmt", "output.md")] {
        shows(&desk.run(&format!("decision show {}", desk.id(choice))), &["File: ", name]);
        desk.supersede(choice);
        shows(&user.read(format!(".jackstay/decisions/{name}")), &["status: superseded"]);
    }
    assert_eq!(desk.standing(), "logfmt superseded, Postgres superseded");
}

#[test]
fn a_copy_is_another_decision() {
    let user = User::new();
    let desk = committed(&user);
    let text = fs::read_to_string(desk.file("Postgres")).unwrap();
    for choice in ["Redis", "Memcached"] {
        user.write(
            ".jackstay/decisions/a.md",
            text.replace("database", "cache").replace("Postgres", choice),
        );
        assert_eq!(desk.standing(), format!("Postgres active, {choice} active"));
    }
}

#[test]
fn only_the_agent_that_edited_a_file_is_told_to_put_it_back() {
    let user = User::new();
    let (desk, apart) = (committed(&user), Desk::apart(&user, "two"));
    let edit = format!("sed -i s/Postgres/MongoDB/ {}", apart.file("Postgres").display());
    shows(&apart.shell(&edit), &["Put the file back", "HELD"]);
    apart.commit();
    let told = desk.shell("git merge -q two") + &desk.prompt();
    assert!(!told.contains("Put the file back") && !told.contains("HELD"), "{told}");
    assert_eq!(desk.standing(), "Postgres active, MongoDB held");
}
