//! A file of a later version is named as such, and stays as it is.

use std::fs;

use crate::recorded::Recorded;
use crate::user::shows;

const MESSAGE: &str = "has version 2, and this release reads version 1";

/// A later version may also have keys that this one does not know.
const YAML: [&str; 2] = ["version: 1", "new: key\nversion: 2"];
const JSON: [&str; 2] = ["\"version\":1", "\"version\":2,\"new\":0"];

/// The first of the `commands` has to give the message.
#[track_caller]
fn check(part: &str, [old, new]: [&str; 2], commands: &[&str]) {
    let user = Recorded::with_its_pause();
    user.edit(part, old, new);
    let (file, before) = (user.file(part), user.read(user.file(part)));
    let outputs = Vec::from_iter(commands.iter().map(|words| user.ask(words)));
    shows(&outputs[0], &[MESSAGE]);
    user.attempt("git push --force");
    assert!(user.read(file).starts_with(&before), "{part} was changed: {outputs:#?}");
}

#[test]
fn scars() {
    let changes = ["policy lint", "scar accept mail", "scar retire mail"];
    check("app/.jackstay/scars/mail", YAML, &changes);
    check("accepted/mail", YAML, &changes);
    check("scars/yarn-add", YAML, &["doctor", "scar retire yarn-add"]);

    let user = Recorded::new();
    user.edit("proposed/", YAML[0], YAML[1]);
    let again = ["scar", "propose", "-p", "-w", "why", "-r", "never delete \"fixtures/**\""];
    shows(&user.run(&again), &[MESSAGE, "is left as it is"]);
}

#[test]
fn files_in_the_repository() {
    check("decisions/database", YAML, &["doctor", "decision audit"]);
    check("covenants/", YAML, &["covenant total pay.pay --via other"]);
    check("plans/tax", YAML, &["plan lint tax", "plan new tax"]);
    check("invariants", YAML, &["check"]);
}

#[test]
fn files_in_the_state_and_config_folders() {
    check("approvals/", YAML, &["policy lint"]);
    check("ledger.json", JSON, &["decision list", "decision record cache Redis -r speed"]);
    check("pause.json", JSON, &["pause 1h", "pause --end"]);
    check("waiting/MXB7E9", JSON, &["doctor"]);
    check("journal/", JSON, &["doctor", "log"]);
    check("setup.json", ["\"version\": 1", "\"version\": 2"], &["uninstall --yes", "setup -y"]);
}

#[test]
fn folders_with_the_version_in_their_name() {
    let user = Recorded::new();
    let later = ["checkpoints/v2", "marks/secrets-v2", "scars/hits/v2", "decisions/told.v2"];
    later.iter().for_each(|it| user.write(user.state.join(it).join("a").to_str().unwrap(), "new"));
    user.attempt("touch new.txt");
    user.ask("checkpoint prune --yes");
    for folder in later {
        user.check("doctor", &[&format!("{folder}` is not read: it {MESSAGE}")]);
        assert_eq!(user.read(user.state.join(folder).join("a")), "new");
    }
}

#[test]
fn files_from_other_machines() {
    let user = Recorded::new();
    let trace = fs::read(user.file(".trace")).unwrap();
    let rest = trace.strip_prefix(b"jackstay traces 1").unwrap();
    fs::write(user.file(".trace"), [b"jackstay traces 2", rest].concat()).unwrap();
    user.check("trace import ../exports", &[MESSAGE, "upgrade Jackstay"]);

    user.edit("exports/trace.jsonl", JSON[0], JSON[1]);
    user.edit("exports/cassette.json", "\"task\"", "\"version\": 2, \"new\": 0, \"task\"");
    for file in ["trace.jsonl", "cassette.json"] {
        let replay = format!("scar replay ../exports/{file} --agent-cmd true");
        user.check(&replay, &["of version 2", "upgrade Jackstay"]);
    }
}
