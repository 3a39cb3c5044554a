//! What is done with a judge's answer. The real CLIs are run by `cargo xtask e2e`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::team::Desk;
use crate::user::{User, shows};

const PAIR: &str = r#"{"conflicts":[{"new":1,"other":2,"severity":"low","confidence":0.8,"rationale":"They clash.","recommendation":"Keep tea."}]}"#;

/// Each program logs its name and its input, and then runs its line.
fn desk<'u>(user: &'u User, programs: &[(&str, &str)]) -> Desk<'u> {
    for (name, line) in programs {
        user.write(
            &format!("../bin/{name}"),
            format!("#!/bin/sh\n{{ echo {name}; cat; echo; }} >> ~/asked\n{line}\n"),
        );
        fs::set_permissions(user.home.join("bin").join(name), fs::Permissions::from_mode(0o755))
            .unwrap();
    }
    let variables = vec![("PATH", format!("{}/bin:/usr/bin:/bin", user.home.display()))];
    let desk = Desk { variables, ..Desk::new(user, "one") };
    desk.decides("what we drink", "tea");
    desk
}

#[test]
fn judges_are_tried_in_order_and_an_answer_is_kept() {
    let user = User::new();
    let desk = desk(
        &user,
        &[("claude", "exit 1"), ("codex", &format!("echo '{PAIR}'")), ("gemini", "exit 1")],
    );
    let told = desk.run("decision check beverage coffee");
    shows(&told, &["Severity low, confidence 0.80, judge codex: They clash. Keep tea.", "exit 3"]);
    let asked = user.read("../asked");
    shows(&asked, &["claude\n", "codex\n", r#""topic":"what we drink","choice":"tea""#]);
    assert!(!asked.contains("gemini") && !asked.contains("claude-code/one"));
    assert_eq!(desk.run("decision check beverage coffee"), told);
    assert_eq!(user.read("../asked").matches("codex\n").count(), 1);
}

#[test]
fn an_answer_that_is_wrong_or_late_leaves_it_to_the_offline_judge() {
    let cases = [
        ("echo sorry".to_owned(), "gave an answer that is not valid"),
        (format!("echo '{}'", PAIR.replace(":2", ":7")), "gave an answer that is not valid"),
        (format!("echo '{}'", PAIR.replace("0.8", "80")), "gave an answer that is not valid"),
        ("echo 'Log in first' >&2; exit 1".to_owned(), "failed (Log in first)"),
        ("sleep 600".to_owned(), "did not answer within 2 s"),
    ];
    for (line, why) in cases {
        let user = User::new();
        user.write(".jackstay/config.toml", "[judge]\nbackend = 'Codex'\ntimeout = 2\n");
        let mut desk = desk(&user, &[("codex", &line)]);
        let told = desk.decides("what we drink", "coffee");
        shows(
            &told,
            &[
                "HELD",
                "judge heuristic",
                &format!("The offline judge answered, since `codex` {why}"),
            ],
        );
        desk.variables.push(("JACKSTAY_JUDGE", "gemini".to_owned()));
        shows(&desk.run("decision check a b"), &["since `gemini` is not installed", "exit 0"]);
    }
}

#[test]
fn racing_agents_are_judged_against_what_came_while_they_waited() {
    let user = User::new();
    let answer = format!("sleep 0.2; echo '{PAIR}'");
    user.write(".jackstay/config.toml", "[judge]\nbackend = 'codex'\n");
    let first = desk(&user, &[("codex", &answer)]);
    first.run(&format!("decision supersede {}", first.id("tea")));
    std::thread::scope(|scope| {
        for number in 0..4 {
            let desk = Desk { session: format!("a{number}"), ..first.clone() };
            scope
                .spawn(move || desk.decides(&format!("topic{number}"), &format!("choice{number}")));
        }
    });
    let standing = first.standing();
    assert_eq!(
        [standing.matches("active").count(), standing.matches("held").count()],
        [1, 3],
        "{standing}"
    );
}
