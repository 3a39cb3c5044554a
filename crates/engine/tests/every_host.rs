//! One rule holds on every host: each case gets the same verdict through the real hook, whichever
//! host's payload carries it.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "test helpers")]

#[allow(dead_code, reason = "shared with the guard's tests")]
#[path = "guard/case.rs"]
mod case;
#[allow(dead_code, reason = "shared with the guard's tests")]
#[path = "guard/fixture.rs"]
mod fixture;

use std::io::Cursor;

use fixture::{Fixture, assert_no_faults};
use jackstay_engine::{HOSTS, Host, hook};
use jackstay_journal::Journal;
use jackstay_model::{Action, AgentId, Call, Event};
use jackstay_worktree::Site;

/// The verdict that the hook recorded, and whether the host would stop the call.
fn through(host: &'static dyn Host, fixture: &Fixture, session: &str, action: &Action) -> String {
    let event = Event {
        agent: AgentId { host: host.name().into(), session: session.into(), subagent: None },
        cwd: fixture.project.clone(),
        start_dir: None,
        call: Call { id: Some(session.into()), tool: String::new(), action: action.clone() },
        traits: Default::default(),
    };
    let answer = hook(host, None, Cursor::new(host.imitate(&event).unwrap()), &fixture.env);
    let steps = Journal::of(&event.agent, &Site::locate(fixture.env.clone(), &event.cwd)).steps();
    let verdicts: Vec<_> = steps.iter().map(|step| step.verdict.to_string()).collect();
    format!("{}, stopped: {}", verdicts.join(" and "), host.hear(&answer).is_some())
}

#[test]
fn every_case_gets_the_same_verdict_on_every_host() {
    let fixture = Fixture::new();
    let mut faults = Vec::new();
    // Each case is a session of its own, so that none is judged by what an earlier one made.
    for (number, case) in case::all().enumerate() {
        case.with_its_files(&fixture, || {
            let action = case.action();
            let verdict = fixture.judge_in(&fixture.project, &action);
            let expected = format!("{verdict}, stopped: {}", case.expect == "stop");
            for &host in HOSTS {
                let got = through(host, &fixture, &number.to_string(), &action);
                if got != expected {
                    faults.push(format!(
                        "{}: expected {expected}, got {got}: {action:?}",
                        host.name()
                    ));
                }
            }
        });
    }
    assert_eq!(HOSTS.len(), 8);
    assert_no_faults(&faults);
}
