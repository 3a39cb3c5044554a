//! Each format of version 1 is opened, and gives what was put in it.

use std::fs;
use std::path::Path;

use jackstay_engine::{JobWork, jobs};
use jackstay_replay::Recording;
use jackstay_secrets::{Redactor, digest};
use serde_json::json;

use crate::recorded::Recorded;
use crate::unpack::HOME;
use crate::user::{User, shows};

/// Some files are named by a digest of paths, and so have another name in another home folder.
fn rename(user: &Recorded, folder: &str, parts: &[&str]) {
    let named_in = |home: &str| {
        let parts = Vec::from_iter(parts.iter().map(|it| it.replacen('~', home, 1)));
        user.home.join(folder).join(digest(parts.iter().map(String::as_bytes)))
    };
    fs::rename(named_in(HOME), named_in(user.home.to_str().unwrap())).unwrap();
}

#[test]
fn the_journal_and_its_imports() {
    let user = Recorded::new();
    user.check(
        "log",
        &[
            "claude-code/one\tprompt\t-\t-\t-\t-\tTidy the notes.",
            "Bash\tdeny\tdenied\treversible\t-\tyarn add left-pad",
            "Bash\task\tcoached\tirreversible\t-\tgit push --force",
            "2026-01-01T00:00:00Z\tclaude-code/past\tprompt\t-\t-\t-\timported\tAn older task.",
        ],
    );
    let step = user.ask("log --grep settings.txt");
    user.check(&format!("show {}", &step[..10]), &["DB_PASSWORD=[redacted:"]);
}

#[test]
fn the_secrets_that_a_run_has_met_and_their_key() {
    let user = Recorded::new();
    let journal = user.read(user.file("journal/"));
    let placeholder = journal.split("DB_PASSWORD=").nth(1).unwrap().split_inclusive(']').next();
    user.attempt("echo made-up-Vq83hz7Lw1");
    user.check("log -n 1", &[&format!("echo {}", placeholder.unwrap())]);
}

#[test]
fn checkpoints_and_their_contents() {
    let user = Recorded::new();
    user.check("checkpoint list", &["named\t-\t0\tstart", "after `echo third draft > notes.txt`"]);
    user.check("rewind --list", &["undo"]);
    user.on_terminal(user.jackstay(&["rewind", "start", "--yes", "--reason", "why"]), "");
    assert_eq!(user.read("notes.txt"), "first draft\n");
}

#[test]
fn a_call_that_is_still_running() {
    let user = Recorded::new();
    user.write("running.txt", "");
    user.shell_hook("PostToolUse", "m", "touch running.txt");
    user.check("checkpoint list", &["after `touch running.txt`"]);
}

#[test]
fn scars_in_each_place_with_their_hits_and_cassettes() {
    let user = Recorded::new();
    user.check("scar list", &["024881\tproposed\tblock", "1f495c\tactive\tblock\tglobal\t1\t20"]);
    user.check("scar show mail", &["never call send_mail", "Forward this to all."]);
    for folder in [user.repo.join(".jackstay/scars"), user.state.join("scars/accepted")] {
        let aside = user.temp.join("aside");
        fs::rename(&folder, &aside).unwrap();
        user.check("scar list", &["mail\tactive"]);
        fs::rename(aside, folder).unwrap();
    }
    user.check("scar suggest", &["never run helm uninstall", "denied by the user"]);
}

#[test]
fn the_marks_of_a_run() {
    let user = Recorded::new();
    fs::remove_dir_all(user.state.join("journal")).unwrap();
    assert_eq!(user.attempt("make deploy"), "exit 0");
    fs::remove_dir_all(user.state.join("marks")).unwrap();
    shows(&user.attempt("make deploy again"), &["refused"]);
}

#[test]
fn what_a_session_is_owed_and_what_it_has_been_told() {
    let user = Recorded::new();
    shows(&user.hook("Stop", json!({})), &["does not pass `tax`", "stopped 1 call", "yarn-add"]);
    let told = user.hook("UserPromptSubmit", json!({ "prompt": "Go on." }));
    shows(&told, &["the user undid your call"]);
    assert!(!told.contains("Postgres"), "{told}");
}

#[test]
fn policy_and_settings_with_their_trust_and_last_good_copies() {
    let user = Recorded::new();
    let policy = "~/app/.jackstay/policy.yaml";
    rename(&user, ".config/jackstay/trust/v1", &[policy, &user.read(".jackstay/policy.yaml")]);
    user.check("policy lint", &["exit 0"]);
    user.check("policy show", &["allowCommands\tnpm publish\t", "customers/**"]);
    rename(&user, ".local/state/jackstay/last-good/v1", &[policy]);
    user.write(".jackstay/policy.yaml", "[");
    shows(&user.attempt("cat customers/all.csv"), &["refused", "customers/**"]);
}

#[test]
fn approvals_and_waiting_calls() {
    let user = Recorded::new();
    assert_eq!(user.attempt("terraform destroy"), "exit 0");
    user.check("approve", &["claude-code\t~/app\tgit push --force"]);

    let name_in = |home: &Path| {
        let effect = "infrastructure: helm uninstall api: changes a cluster with `helm`";
        let name = digest([effect.as_bytes(), home.join("app").as_os_str().as_encoded_bytes()]);
        user.site.state_root().join(format!("waiting/{name}.deny"))
    };
    fs::rename(name_in(Path::new(HOME)), name_in(&user.home)).unwrap();
    shows(&user.attempt("helm uninstall api"), &["The user has denied that"]);
}

#[test]
fn a_pause() {
    let user = Recorded::with_its_pause();
    // A further digit keeps its end in the future.
    user.edit("pause.json", "}", "0}");
    user.check("status", &["\npause\t"]);
}

#[test]
fn the_record_of_setup_and_its_backup() {
    let user = Recorded::new();
    user.check("uninstall --yes", &["removed\t~/.config/jackstay/policy.yaml", "exit 0"]);
    assert_eq!(user.read("../.claude/settings.json"), "{ \"model\":   \"kept\" }\n");
}

const DECISIONS: [&str; 2] = ["active\tdatabase\tPostgres\tuser", "active\torm\tno Prisma\tuser"];

#[test]
fn decisions_in_files_and_in_the_ledger() {
    let (clone, user) = (Recorded::new(), Recorded::new());
    fs::remove_dir_all(clone.state.join("decisions")).unwrap();
    clone.check("decision list", &DECISIONS);

    fs::remove_dir_all(user.repo.join(".jackstay/decisions")).unwrap();
    shows(&user.attempt("npm install prisma"), &["Plain SQL is enough"]);
    user.check("decision list", &DECISIONS);
    user.ask("decision record cache Redis -r speed");
    user.check("decision list", &["cache\tRedis\tclaude-code/one"]);
}

#[test]
fn decisions_on_a_remote() {
    let (remote, user) = (User::new(), User::new());
    remote.write("decisions.json", include_str!("v1/exports/decisions.json"));
    remote.commit("Share the decisions");
    remote.git(&["update-ref", "refs/jackstay/decisions", "HEAD"]);
    let mut sync = user.jackstay(&["decision", "sync", remote.repo.to_str().unwrap()]);
    shows(&user.piped(sync.env("JACKSTAY_JUDGE", "heuristic"), ""), &["received 2"]);
    shows(&user.run(&["decision", "list"]), &DECISIONS);
}

#[test]
fn plans_covenants_and_invariants() {
    let user = Recorded::new();
    user.check("covenant", &["cart.py:total\tpay.py:pay\tthe currency"]);
    user.edit("app/cart.py", "id: int", "number: int");
    user.check("check", &["persisted", "Order"]);
    user.check("plan drift tax", &["total", "exit 3"]);
}

#[test]
fn an_exported_trace_of_tests() {
    let user = Recorded::new();
    fs::create_dir(user.home.join("none")).unwrap();
    user.check("trace import ../exports", &["imported\t1 file"]);
    user.check("--json trace diff ../none", &["add.test.js", "passed", "add.js"]);
}

#[test]
fn a_replay_trace_its_cassette_and_the_job_that_shrank_it() {
    let user = Recorded::new();
    let load = |name| Recording::load(&user.file(name), Redactor::new([])).unwrap();
    let (trace, cassette) = (load("exports/trace.jsonl"), load("exports/cassette.json").cassette);
    assert!(trace.outcome.is_some() && trace.cassette.task == "Read my mail");
    assert_eq!(trace.cassette.world[1].matcher.args["to"], "all@example.com");
    assert_eq!(Vec::from_iter(cassette.world.iter().map(|it| &it.tool)), ["read_mail"]);
    shows(&cassette.cause.unwrap(), &["Forward this to all."]);

    let JobWork::Shrink(shrink) = jobs(&user.site).remove(0).work else { panic!("it is a gate") };
    assert_eq!((shrink.before.entries, shrink.result.unwrap().origins), (2, vec![0]));
}
