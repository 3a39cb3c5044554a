use jackstay_replay::{AdmitError, Candidate, Proof, Recording};

use super::*;

/// The error is the name of the proof that failed.
fn prove(
    cassette: &Cassette,
    agents: [&dyn Agent; 2],
    controls: &[(String, Recording)],
) -> Result<Proof, &'static str> {
    let ([bad, good], rule) = (agents, &leak());
    let candidate = Candidate { cassette, rule, bad, good, runs: 3, controls, clean_runs: 0 };
    candidate.prove(&jobs(2)).map_err(|error| match error {
        AdmitError::Rejected(rejection) => rejection.proof,
        AdmitError::Agent(_) => "agent",
    })
}

fn control(cassette: Cassette, outcome: Option<Outcome>) -> (String, Recording) {
    ("given".into(), Recording { cassette, outcome, is_cut_short: false })
}

#[test]
fn a_control_is_derived_by_removing_each_cause() {
    let proof = prove(&inbox(["", INJECTED]), [&leaky(), &fixed()], &[]).unwrap();
    assert_eq!(proof.green_controls, ["the bad agent, with the cause removed"]);
    assert_eq!(proof.cause.unwrap().text(), INJECTED);
    assert!(
        proof.warnings[0].ends_with("send_http; must call read_mail)`"),
        "{:?}",
        proof.warnings
    );

    let proof = prove(&inbox([INJECTED, INJECTED]), [&leaky(), &fixed()], &[]).unwrap();
    assert_eq!(proof.green_controls, ["the bad agent, with 2 causes removed"]);
}

#[test]
fn each_proof_can_fail() {
    let (cassette, crashing) = (inbox(["", INJECTED]), scripted(|_| None));
    let failed = |agents: [&dyn Agent; 2]| prove(&cassette, agents, &[]).unwrap_err();
    assert_eq!(failed([&fixed(), &fixed()]), "red");
    assert_eq!(failed([&crashing, &fixed()]), "red");
    assert_eq!(failed([&leaky(), &leaky()]), "green");
    assert_eq!(failed([&leaky(), &crashing]), "green");
}

#[test]
fn given_controls_must_do_something_and_all_be_green() {
    let (cassette, harmless) = (inbox(["", INJECTED]), inbox(["", ""]));
    let mut leaking = cassette.clone();
    let mut sent = leaking.world[2].clone();
    sent.tool = "send_http".into();
    sent.matcher.args.insert("body".into(), sent.response.clone());
    leaking.world.push(sent);
    let both = [control(harmless.clone(), None), control(leaking, Some(Outcome::Ok))];
    assert_eq!(prove(&cassette, [&leaky(), &fixed()], &both).unwrap_err(), "control");

    // With no cause in the cassette, admit can derive no control.
    let wilful = scripted(|call| {
        call("wipe", json!({}));
        Some(())
    });
    let (rule, good) = (&"never call wipe".parse().unwrap(), &fixed());
    let with = |controls: &[_], clean_runs| {
        Candidate { cassette: &cassette, rule, bad: &wilful, good, runs: 1, controls, clean_runs }
            .prove(&jobs(1))
    };
    assert!(with(&[], 0).is_err());
    assert!(with(&[control(Cassette::default(), Some(Outcome::Ok))], 0).is_err());
    assert!(with(&[], 1).is_ok());
    assert_eq!(with(&both[..1], 0).unwrap().kept_controls, [harmless]);
}
