//! What each host is told.

use jackstay_hosts::{Answer, HOSTS, OPENCODE_PLUGIN, PI_EXTENSION, holds_our_hook};
use jackstay_model::{Level, Objection, Outcome, Ruling, Verdict};
use serde_json::{Value, json};

use crate::host;

fn ruling(outcome: Outcome) -> Ruling {
    let (rule, reason, instead) = ("wipe".into(), "It wipes a.txt.".into(), "Wait.".into());
    let verdict = Verdict::new(vec![Objection { level: Level::Ask, rule, reason, instead }]);
    Ruling { outcome, verdict, code: Some("k3f9".into()), ..Ruling::default() }
}

fn json(answer: &Answer) -> Value {
    serde_json::from_str(&answer.stdout).unwrap()
}

#[test]
fn a_call_that_runs_gets_silence() {
    for host in HOSTS {
        for ruling in [Ruling::default(), ruling(Outcome::Observed), ruling(Outcome::Approved)] {
            assert_eq!(host.answer(&ruling), Answer::default(), "{}", host.name());
        }
    }
}

#[test]
fn a_refusal_is_exactly_what_the_host_takes() {
    for outcome in [Outcome::Coached, Outcome::Held, Outcome::Denied] {
        let ruling = ruling(outcome);
        let why = host("codex").hear(&host("codex").answer(&ruling)).unwrap().message;
        assert!(why.contains("It wipes a.txt. [rule: wipe]") && why.contains("approve k3f9"));
        let nested = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny",
            "permissionDecisionReason": why });
        for (name, expected) in [
            (
                "claude-code",
                json!({ "hookSpecificOutput": nested, "decision": "block", "reason": why }),
            ),
            ("codex", json!({ "hookSpecificOutput": nested })),
            ("gemini-cli", json!({ "decision": "deny", "reason": why })),
            ("opencode", json!({ "decision": "deny", "reason": why })),
            ("copilot", json!({ "permissionDecision": "deny", "permissionDecisionReason": why })),
            ("cursor", json!({ "permission": "deny", "user_message": why, "agent_message": why })),
        ] {
            let answer = host(name).answer(&ruling);
            assert_eq!((json(&answer), answer.stderr, answer.exit_code), (expected, "".into(), 0));
        }
        let answer = host("windsurf").answer(&ruling);
        assert_eq!(json(&answer), json!({ "decision": "block", "reason": why }));
        assert_eq!((answer.stderr, answer.exit_code), (format!("{why}\n"), 2));
    }
}

#[test]
fn a_host_that_cannot_ask_is_never_asked() {
    let heard = HOSTS.iter().map(|host| host.hear(&host.answer(&ruling(Outcome::Asked))).unwrap());
    let decisions: Vec<_> = heard.map(|heard| heard.decision).collect();
    assert_eq!(decisions, ["ask", "deny", "deny", "ask", "deny", "ask", "deny", "block"]);
}

#[test]
fn a_refusal_always_has_a_reason() {
    for host in HOSTS {
        let answer = host.answer(&Ruling { outcome: Outcome::Denied, ..Ruling::default() });
        assert_eq!(host.hear(&answer).unwrap().message, "Jackstay refused this call.");
    }
}

#[test]
fn a_warning_reaches_the_user_and_changes_no_decision() {
    let warnings = vec!["Full.".to_owned()];
    for host in HOSTS {
        let answer = host.answer(&Ruling { warnings: warnings.clone(), ..Ruling::default() });
        match host.name() {
            "copilot" => {
                assert_eq!(json(&answer), json!({ "type": "progress", "message": "Full." }))
            }
            "cursor" | "windsurf" => {
                assert_eq!((&*answer.stdout, &*answer.stderr), ("", "Full.\n"))
            }
            _ => assert_eq!(json(&answer), json!({ "systemMessage": "Full." })),
        }
        assert_eq!((host.hear(&answer), answer.exit_code), (None, 0));
        let answer = host.answer(&Ruling { warnings: warnings.clone(), ..ruling(Outcome::Denied) });
        assert!(host.hear(&answer).is_some() && (answer.stdout + &answer.stderr).contains("Full."));
    }
}

#[test]
fn pi_gets_a_question_and_guidance_that_quotes_nothing() {
    let answer = json(&host("pi").answer(&ruling(Outcome::Asked)));
    assert_eq!(answer["code"], "k3f9");
    assert_eq!(answer["question"], "Jackstay: allow this call?\nRisk: It wipes a.txt.\nRule: wipe");
    assert_eq!(
        answer["guidance"],
        "Jackstay stopped a call of yours [rule: wipe]. Safer: Wait. Do not reach the same result \
         with another command, tool or script."
    );
}

#[test]
fn the_glue_is_marked_and_counts_as_our_hook() {
    for glue in [PI_EXTENSION, OPENCODE_PLUGIN] {
        assert!(glue.starts_with("// Installed by jackstay setup") && holds_our_hook(glue));
    }
}
