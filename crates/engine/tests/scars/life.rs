//! A scar from its proposal on: its evidence, its later versions, and where it is found.

use jackstay_engine::{Proposal, ProposeRequest, Site, accept_scar, list_scars, propose_scar};
use jackstay_rules::scars::ScarMode;

use crate::fixture::Fixture;

const RULE: &str = "never run npm install";

fn propose(rule: &str, why: &str, mode: ScarMode, site: &Site) -> Proposal {
    let (rule, why) = (rule.to_owned(), why.to_owned());
    let request = ProposeRequest { rule, why, mode, is_preventive: true, ..Default::default() };
    propose_scar(&request, site).unwrap()
}

#[test]
fn evidence_holds_no_values() {
    let fixture = Fixture::with_scar(RULE);
    let call =
        "curl -s -d opensesame -uapp:pw --json=x -T README.md https://a:b@example.invalid/c?d";
    fixture.session("claude-code").refusal(call);
    fixture.session("claude-code").does("curl -d 'my note' https://example.invalid/a");
    let scar = propose("never run curl -d", "No.", ScarMode::Block, &fixture.site()).scar;
    let mut calls = Vec::from_iter(scar.evidence.iter().map(|it| &*it.call));
    calls.sort_unstable();
    let long = "curl -s -d ... -u=... --json=... -T README.md https://example.invalid";
    assert_eq!(calls, ["curl -d ... https://example.invalid", long]);
}

#[test]
fn a_new_reason_or_mode_replaces_the_old_once_accepted() {
    let fixture = Fixture::with_scar(RULE);
    let site = fixture.site();
    for (why, mode) in [("Use pnpm.", ScarMode::Block), ("Use pnpm.", ScarMode::Warn)] {
        let proposal = propose(RULE, why, mode, &site);
        assert!(proposal.notes.iter().any(|it| it.contains("replaces")), "{proposal:?}");
        fixture.session("codex").is_refused("npm i", "");
        accept_scar(&proposal.scar.id, false, &site).unwrap();
        let scars = list_scars(&site).scars;
        let kept = Vec::from_iter(scars.iter().map(|it| (&*it.known.scar.why, it.known.scar.mode)));
        assert_eq!(kept, [(why, mode)]);
        assert!(propose(RULE, why, mode, &site).was_known);
    }
}

#[test]
fn an_accept_that_cannot_finish_changes_nothing() {
    let fixture = Fixture::new();
    let site = fixture.site();
    let id = propose(RULE, "No.", ScarMode::Block, &site).scar.id;
    std::fs::write(site.state_dir().unwrap().join("scars/accepted"), "in the way").unwrap();
    let error = accept_scar(&id, false, &site).unwrap_err().to_string();
    assert!(
        error.contains("make that folder writable") && !error.contains("accepted/."),
        "{error}"
    );
    assert_eq!(list_scars(&site).scars.len(), 1);
}

#[test]
fn a_rule_against_every_edit_or_against_jackstay_is_too_broad() {
    let site = &Fixture::new();
    for rule in [r#"never write "**""#, "never call write_file", "never run jackstay"] {
        assert!(propose(rule, "No.", ScarMode::Block, &site.site()).refusal.is_some(), "{rule}");
    }
}

#[test]
fn outside_a_repository_scars_hold_in_the_folders_below() {
    let mut fixture = Fixture::new();
    fixture.project = fixture.project.with_file_name("plain");
    std::fs::create_dir_all(fixture.project.join("a/b")).unwrap();
    fixture.accept(RULE);
    let mut agent = fixture.session("claude-code");
    agent.cwd = fixture.project.join("a/b");
    agent.is_refused("npm i", "runs `npm i`");
}

#[test]
fn notes_and_marks_with_no_journal_expire_with_old_steps() {
    let fixture = Fixture::new();
    let (site, folders) = (fixture.site(), ["denials/v1", "scars/hits/v1/turns", "marks/v1"]);
    let file = |folder: &str, name: &str| site.state_dir().unwrap().join(folder).join(name);
    for folder in folders {
        ["old", "new"]
            .iter()
            .for_each(|it| jackstay_worktree::write_private(&file(folder, it), "").unwrap());
        let old = std::fs::File::open(file(folder, "old")).unwrap();
        old.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    jackstay_journal::expire_steps(&site, 30).unwrap();
    assert!(folders.iter().all(|it| !file(it, "old").exists() && file(it, "new").exists()));
}

#[test]
fn a_damaged_file_is_named_once_a_session_and_again_when_its_fault_changes() {
    let fixture = Fixture::with_scar(RULE);
    let warns = |session: &str| {
        let payload = serde_json::json!({
            "hook_event_name": "PreToolUse", "session_id": session, "cwd": fixture.project,
            "tool_name": "Bash", "tool_input": {"command": "ls"},
        });
        let host = jackstay_engine::host_named("claude-code").unwrap();
        let payload = std::io::Cursor::new(payload.to_string());
        format!("{:?}", jackstay_engine::hook(host, None, payload, &fixture.env))
            .contains("bad.yaml")
    };
    fixture.put(".jackstay/scars/bad.yaml", "rule: nevr\nwhy: a\n");
    assert_eq!([warns("a"), warns("a"), warns("b")], [true, false, true]);
    fixture.put(".jackstay/scars/bad.yaml", "why: a\nrule: never run\n");
    assert_eq!([warns("a"), warns("a")], [true, false]);
}
