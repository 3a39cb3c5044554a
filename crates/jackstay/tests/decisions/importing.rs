use crate::team::Desk;
use crate::user::{User, shows};

const RECORDS: [(&str, &str); 7] = [
    (
        "0001-store.md",
        "---\r\nstatus: accepted\r\ndate: 2020-01-01\r\n---\r\n# Where orders live\r\n\r\n## Decision \
            Outcome\r\n\r\nChosen option: \"Option 2: Postgres\", because we need joins.\r\n",
    ),
    (
        "0002-queue.md",
        "# 2. Pick a queue\n\nDate: 2020-01-02\n\n## Status\n\nSuperseded by [3](0003.md)\n\n## \
            Context\n\nJobs pile up.\n\n## Decision\n\nWe will use\n**Kafka**.\n",
    ),
    (
        "web/20200103-exports.md",
        "# Avoid default exports\n\n- Status: proposed <!-- accepted -->\n- Date: 2020-01-03\n\n## \
            Decision\n\nNamed exports.\n",
    ),
    (
        "0004-api.md",
        "---\nid: 4\ntopic: api: style\nchoice: REST: JSON\nstatus: rejected\nagent: b\ncheckpoint: \ndate: \
            2020-01-04\n---\n\n# api\n\nSimple.\n",
    ),
    ("template.md", "# [title]\n\n## Decision\n\n[what]\n"),
    ("index.md", "# Records\n"),
    ("notes.md", "# Notes\n\nNothing is decided here.\n"),
];

#[test]
fn each_kind_of_record_is_imported_once() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    RECORDS.iter().for_each(|(name, text)| user.write(&format!("adr/{name}"), text));
    shows(
        &desk.run("decision import adr"),
        &["4 decisions; 0 known already", "notes.md`: it has no decision"],
    );
    assert_eq!(
        desk.standing(),
        "Postgres active, We will use Kafka. superseded, Named exports. held, REST: JSON rejected"
    );
    shows(&desk.run("decision list --all"), &["\tPick a queue\t", "\tapi: style\tREST: JSON\tb"]);
    shows(
        &desk.run(&format!("decision show {}", desk.id("Postgres"))),
        &["we need joins", "From adr/0001-store.md"],
    );
    shows(&desk.run("decision import adr"), &["0 decisions; 4 known already"]);
    assert_eq!(user.read("adr/0002-queue.md"), RECORDS[1].1);
    shows(&desk.run("decision import missing"), &["holds no Markdown files", "exit 2"]);
}

#[test]
fn a_choice_is_read_whole() {
    let outcomes = [
        (
            r#"Chosen option: 'Say "Yes, because" or "No, because"', because it is plain."#,
            r#"Say "Yes, because" or "No, because""#,
        ),
        (r#"Chosen option: "Neutral, because …", because it is fair."#, "Neutral, because …"),
        (r#"Chosen option: "A part named 'Links'", because of "habit"."#, "A part named 'Links'"),
        (r#"Chosen option: "Tabs" and "LF", because we agreed."#, r#""Tabs" and "LF""#),
        ("Chosen option: “Vite” because it is quick.", "Vite"),
        ("Chosen option: The team's own queue, because it's there.", "The team's own queue"),
        (
            "Install it as follows:\n\n```sh\nnpm i -g tool\ntool init\n```\n\nMore.",
            "Install it as follows: npm i -g tool; tool init",
        ),
        ("We will use:\n\n- Kafka\n- Avro\n\nMore.", "We will use: - Kafka - Avro"),
    ];
    let user = User::new();
    for (number, (outcome, _)) in outcomes.iter().enumerate() {
        user.write(
            &format!("adr/{number}.md"),
            format!("# Topic\n\n## Decision Outcome\n\n{outcome}\n"),
        );
    }
    let desk = Desk::new(&user, "one");
    desk.run("decision import adr");
    assert_eq!(desk.standing(), outcomes.map(|(_, choice)| format!("{choice} active")).join(", "));
}

#[test]
fn a_conflict_that_was_pending_can_be_settled_for_what_stands() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    for (topic, choice, status) in
        [("database", "Postgres", "active"), ("datastore", "MongoDB", "pending")]
    {
        let head = format!("topic: {topic}\nchoice: {choice}\nstatus: {status}\ndate: 2020-01-04");
        user.write(&format!("old/{topic}.md"), format!("---\n{head}\n---\n\nA reason.\n"));
    }
    shows(&desk.run("decision import old"), &["exit 0"]);
    shows(&desk.run("decision conflicts"), &["MongoDB", "Postgres"]);
    shows(&desk.resolve("MongoDB", "Postgres"), &["exit 0"]);
    shows(&desk.standing(), &["Postgres active", "MongoDB rejected"]);
}

#[test]
fn importing_again_follows_the_records() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    let import = |name: &str, status: &str, day: u8, option: &str| {
        let head = format!("---\nstatus: {status}\ndate: 2020-01-0{day}\n---\n");
        user.write(
            name,
            format!("{head}# Store\n\n## Decision Outcome\n\nChosen option: {option}\n"),
        );
        shows(&desk.run("decision import adr"), &["exit 0"]);
        desk.standing()
    };
    assert_eq!(import("adr/1.md", "proposed", 1, "Postgres"), "Postgres held");
    assert_eq!(import("adr/1.md", "accepted", 2, "Postgres"), "Postgres active");
    assert_eq!(import("adr/1.md", "accepted", 2, "MySQL"), "Postgres superseded, MySQL active");
    assert_eq!(import("adr/1.md", "accepted", 2, "Postgres"), "Postgres active, MySQL superseded");
    assert_eq!(
        import("adr/1.md", "deprecated", 3, "Postgres"),
        "Postgres superseded, MySQL superseded"
    );

    // A namesake in another folder is another record, and the user's own word outlasts an import.
    shows(&import("adr/web/1.md", "accepted", 4, "SQLite"), &["SQLite active"]);
    desk.supersede("SQLite");
    shows(&import("adr/web/1.md", "accepted", 4, "SQLite"), &["SQLite superseded"]);
}
