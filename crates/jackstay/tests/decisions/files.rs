use std::fs;

use crate::team::Desk;
use crate::user::{User, shows};

#[test]
fn any_text_survives_its_file_and_secrets_do_not() {
    let (user, other) = (User::new(), User::new());
    let (desk, clone) = (Desk::new(&user, "one"), Desk::new(&other, "two"));
    let token = ["ghp_", "Zx81KqLm0Pw7RtYv3NbC5dFg9HjS2aEu4WoI"].concat();
    let reason = format!("line one\n---\nstatus: held\nwith {token}");
    let words = ["decision", "record", "api: \"v2\"\n../#x", "*yes: [a]", "-r", &reason];
    shows(&user.piped(&mut desk.command(&words), ""), &["exit 0"]);
    shows(&desk.decides("数据库", "甲方案"), &["Recorded"]);
    shows(&desk.decides("数据库", "乙方案"), &["HELD"]);
    for file in desk.files() {
        let text = fs::read_to_string(&file).unwrap();
        assert!(!text.contains(&token));
        let saved = format!("\u{FEFF}{}\r\n", text.replace('\n', "\r\n"));
        other.write(&format!(".jackstay/decisions/{}", file.file_name().unwrap().display()), saved);
    }
    assert_eq!(clone.standing(), "*yes: [a] active, 甲方案 active, 乙方案 held");
    let show = |desk: &Desk| desk.run(&format!("decision show {}", desk.id("*yes: [a]")));
    assert_eq!(show(&clone), show(&desk));
    shows(&desk.run("decision record ' ' a -r b"), &["the topic is empty", "exit 2"]);
}

#[test]
fn a_persons_edit_counts_everywhere_and_a_broken_file_is_named() {
    let user = User::new();
    let (desk, other) = (Desk::new(&user, "one"), Desk::apart(&user, "two"));
    desk.decides("database", "Postgres");
    desk.edit("Postgres", "Postgres", "MySQL");
    assert_eq!(desk.standing(), "MySQL active");
    shows(&other.decides("database", "Postgres"), &["HELD"]);
    desk.edit("MySQL", "status: active", "Status: Superseded");
    assert_eq!(desk.standing(), "MySQL superseded, Postgres held");
    desk.edit("MySQL", "Status: Superseded", "status: active");
    assert_eq!(desk.standing(), "MySQL active, Postgres held");
    desk.edit("MySQL", "status: active", "status: maybe");
    shows(
        &desk.run("decision list"),
        &["\tMySQL\t", ".md:9: this decision cannot be read: this `status`"],
    );
    shows(
        &desk.run("doctor"),
        &["this decision cannot be read", "1 active, 1 held; judge heuristic"],
    );
    user.write(".jackstay/decisions/logs.md", "---\ntopic: logging\nchoice: JSON\n---\nBy hand.");
    shows(&desk.run("decision list"), &["\tlogging\tJSON\tuser"]);
}

#[test]
fn an_agents_edit_is_judged_as_a_new_record() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    desk.run("decision record database Postgres -r mine");
    let file = desk.file("Postgres");
    let told = desk
        .shell(&format!("sed -i s/Postgres/MongoDB/ {} && jackstay decision list", file.display()));
    shows(&told, &["does not change", "HELD: "]);
    assert_eq!(desk.standing(), "Postgres active, MongoDB held");

    // A program that the guard cannot see into.
    user.write("../tool", "s/status: held/status: active/\n");
    desk.shell(&format!("echo {} | xargs sed -i -f ../tool", desk.file("MongoDB").display()));
    assert_eq!(desk.standing(), "Postgres active, MongoDB held");
    desk.shell(
        "printf -- '---\\ntopic: db\\nchoice: SQLite\\n---\\n' > .jackstay/decisions/mine.md",
    );
    assert!(desk.standing().contains("SQLite held"));
    shows(&desk.shell("echo > .jackstay/config.toml"), &["guard-off"]);
}

#[test]
fn a_kill_loses_nothing() {
    let user = User::new();
    let (desk, mut random) = (Desk::new(&user, "one"), fastrand::Rng::with_seed(1));
    for number in 0..30 {
        let before = desk.files();
        let mut command =
            desk.command(&["decision", "record", &format!("t{number}"), "c", "-r", "r"]);
        let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..60)));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(before.iter().all(|it| it.exists()));
    }
    let (listed, is_whole) =
        (desk.run("decision list"), |it: &&std::path::PathBuf| it.extension().is_some());
    assert!(!listed.contains("warning"), "{listed}");
    assert_eq!(listed.matches("\tactive\t").count(), desk.files().iter().filter(is_whole).count());
}

#[test]
fn a_subfolder_is_named_and_home_is_no_project() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    user.write(".jackstay/decisions/web/logs.md", "---\ntopic: logging\nchoice: JSON\n---\n");
    shows(&desk.run("decision list"), &["web/logs.md", "subfolders are not read"]);
    let at_home = Desk { folder: user.home.clone(), ..desk };
    for words in ["record a b -r c", "import app"] {
        shows(&at_home.run(&format!("decision {words}")), &["is not a project", "exit 2"]);
    }
    assert!(!user.home.join(".jackstay").exists());
}
