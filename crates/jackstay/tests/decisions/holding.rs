use std::fs;

use crate::team::Desk;
use crate::user::{User, shows};

#[test]
fn a_conflict_is_held_with_all_that_its_agent_needs() {
    let user = User::new();
    let (first, second) = (Desk::apart(&user, "one"), Desk::apart(&user, "two"));
    shows(&first.decides("database", "Postgres"), &["Recorded", "exit 0"]);
    shows(&second.decides("cache", "Redis"), &["Recorded", "exit 0"]);
    shows(&second.decides("db", "PostgreSQL 16"), &["It agrees with", "exit 0"]);
    let told = second.decides("datastore", "MongoDB");
    let command = format!("`jackstay decision resolve {} --keep ", first.id("MongoDB"));
    let judged =
        "Severity high, confidence 0.95, judge heuristic: mongodb and postgres are alternatives";
    shows(
        &told,
        &[
            "HELD: ",
            "[database] Postgres (by claude-code/one: it fits)",
            judged,
            "Keep ",
            &command,
            "exit 3",
        ],
    );
    assert_eq!(
        [first.files().len(), second.files().len(), Desk::new(&user, "").files().len()],
        [1, 3, 0]
    );
    assert!(fs::read_to_string(second.file("MongoDB")).unwrap().contains("status: held"));
    shows(&first.run("decision conflicts"), &["held\t", "MongoDB", "exit 0"]);
    shows(&first.run("status"), &["decided\t3\t1\n"]);
    shows(&second.decides("datastore", "MongoDB"), &["HELD: ", "exit 3"]);
    assert_eq!(second.files().len(), 3);
}

#[test]
fn a_person_is_never_held_and_a_check_records_nothing() {
    let user = User::new();
    let mut desk = Desk::new(&user, "one");
    desk.decides("database", "Postgres");
    shows(&desk.run("decision check datastore MongoDB"), &["CONFLICT", "exit 3"]);
    shows(
        &desk.run("decision check 'test database' SQLite"),
        &["Unsure: compare with these", "exit 0"],
    );
    shows(&desk.run("decision check persistence"), &["active\tdatabase\tPostgres", "exit 0"]);
    assert_eq!(desk.standing(), "Postgres active");
    shows(
        &desk.run("decision record database MongoDB -r mine"),
        &["It contradicts", "Both are active", "exit 0"],
    );
    desk.variables.push(("CLAUDECODE", "1".to_owned()));
    shows(&desk.run("decision record database MySQL -r mine"), &["HELD", "exit 3"]);
    shows(&desk.resolve("Postgres", "MongoDB"), &["Now superseded", "exit 0"]);
    assert_eq!(desk.standing(), "Postgres superseded, MongoDB active, MySQL held");
}

#[test]
fn of_eight_agents_racing_on_a_topic_one_wins_and_none_fails() {
    let user = User::new();
    let desks = Vec::from_iter((0..8).map(|it| {
        if it < 4 {
            Desk::apart(&user, &format!("a{it}"))
        } else {
            Desk::new(&user, &format!("a{it}"))
        }
    }));
    for round in 0..20 {
        let topic = &format!("queue {round}");
        let replies = std::thread::scope(|scope| {
            let racers = desks.iter().map(|it| {
                scope.spawn(move || it.decides(topic, &format!("option {}", it.session)))
            });
            Vec::from_iter(Vec::from_iter(racers).into_iter().map(|it| it.join().unwrap()))
        });
        let count = |start: &str| replies.iter().filter(|it| it.starts_with(start)).count();
        assert_eq!((count("Recorded"), count("HELD")), (1, 7), "{replies:#?}");
    }
    assert_eq!(desks[0].standing().matches("active").count(), 20);
}

#[test]
fn an_agent_never_retires_a_decision() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    for (topic, choice) in [("database", "Postgres"), ("file storage", "S3"), ("database", "MySQL")]
    {
        desk.decides(topic, choice);
    }
    assert_eq!(desk.standing(), "Postgres active, S3 active, MySQL held");
    for words in [
        format!("supersede {}", desk.id("Postgres")),
        format!("resolve {0} --keep {0}", desk.id("MySQL")),
    ] {
        shows(&desk.shell(&format!("jackstay decision {words}")), &["guard-off"]);
    }
    shows(
        &desk.run(&format!("decision supersede {}", &desk.id("S3")[..6])),
        &["superseded", "exit 0"],
    );
    shows(&desk.run("decision show 0"), &["no decision has the id", "exit 2"]);
}

#[test]
fn keeping_two_held_decisions_in_turn_leaves_one_active() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    for choice in ["Postgres", "MongoDB", "MySQL", "SQLite"] {
        desk.decides("database", choice);
    }
    desk.resolve("MongoDB", "MongoDB");
    desk.resolve("MySQL", "MySQL");
    assert_eq!(
        desk.standing(),
        "Postgres superseded, MongoDB superseded, MySQL active, SQLite held"
    );
    shows(&desk.resolve("SQLite", "MySQL"), &["Now rejected", "exit 0"]);
    shows(&desk.resolve("SQLite", "MySQL"), &["nothing to end", "exit 2"]);
    assert!(fs::read_to_string(desk.file("Postgres")).unwrap().contains("status: superseded"));
}

#[test]
fn a_rule_becomes_a_proposed_scar_once_its_decision_is_active() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    shows(
        &desk.run("decision record a b -r c --rule 'never frob'"),
        &["nothing was recorded", "exit 2"],
    );
    desk.decides("package manager", "Yarn");
    let told = desk
        .shell("jackstay decision record 'package manager' pnpm -r fast --rule 'never run yarn'");
    assert!(told.contains("HELD") && !desk.run("scar list").contains("yarn"));
    shows(&desk.resolve("pnpm", "pnpm"), &["jackstay scar accept"]);
    shows(&desk.run("scar list"), &["proposed", "never run yarn"]);
}

#[test]
fn a_rule_does_not_outlive_its_decision_unnoticed() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    let told = desk.run("decision record 'package manager' pnpm -r fast --rule 'never run yarn'");
    let id = told.split("scar accept ").nth(1).unwrap().split('`').next().unwrap();
    shows(&desk.run(&format!("scar accept {id}")), &["exit 0"]);
    shows(&desk.supersede("pnpm"), &["still in force", &format!("`jackstay scar retire {id}`")]);
    desk.run(&format!("scar retire {id}"));
    assert!(!desk.run("decision list").contains("still in force"));

    desk.run("decision record database Postgres -r mine --rule 'never run mongosh'");
    shows(&desk.run("scar list"), &["never run mongosh"]);
    desk.decides("database", "MongoDB");
    desk.resolve("MongoDB", "MongoDB");
    assert!(!desk.run("scar list").contains("mongosh"));
}

#[test]
fn a_persons_later_word_stands_and_no_agent_holds_a_persons() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    desk.run("decision record database Postgres -r mine");
    let told = desk.run("decision record database MySQL -r mine");
    let id = desk.id("MySQL");
    for advice in [told, desk.run("decision audit"), desk.shell("jackstay decision audit --hold")] {
        shows(&advice, &[&format!("Keep {id}"), &format!("--keep {id}")]);
    }
    assert_eq!(desk.standing(), "Postgres active, MySQL active");
    desk.run("decision audit --hold");
    assert_eq!(desk.standing(), "Postgres held, MySQL active");
}
