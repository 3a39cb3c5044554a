use crate::team::Desk;
use crate::user::{User, shows};

const RECORDS: [(&str, &str); 7] = [
    (
        "0001-store.md",
        "---\r\nstatus: accepted\r\ndate: 2020-01-01\r\n---\r\n# Where orders live\r\n\r\n## Decision Outcome\r\n\r\nChosen option: \"Option 2: Postgres\", because we need joins.\r\n",
    ),
    (
        "0002-queue.md",
        "# 2. Pick a queue\n\nDate: 2020-01-02\n\n## Status\n\nSuperseded by [3](0003.md)\n\n## Context\n\nJobs pile up.\n\n## Decision\n\nWe will use\n**Kafka**.\n",
    ),
    (
        "web/20200103-exports.md",
        "# Avoid default exports\n\n- Status: proposed <!-- accepted -->\n- Date: 2020-01-03\n\n## Decision\n\nNamed exports.\n",
    ),
    (
        "0004-api.md",
        "---\nid: 4\ntopic: api: style\nchoice: REST: JSON\nstatus: rejected\nagent: b\ncheckpoint: \ndate: 2020-01-04\n---\n\n# api\n\nSimple.\n",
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
        &["we need joins", "From 0001-store.md"],
    );
    shows(&desk.run("decision import adr"), &["0 decisions; 4 known already"]);
    assert_eq!(user.read("adr/0002-queue.md"), RECORDS[1].1);
    shows(&desk.run("decision import missing"), &["holds no Markdown files", "exit 2"]);
}
