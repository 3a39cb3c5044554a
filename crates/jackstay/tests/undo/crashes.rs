//! Many writers at once, and `kill -9` at any moment.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::agent::tree;
use crate::user::User;

/// True if it ended by itself before the kill.
fn kill_after(mut command: Command, input: &str, delay: Duration) -> bool {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    std::thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap().success()
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

#[test]
fn thirty_two_writers_lose_no_step_and_keep_theirs_apart() {
    let user = User::unguarded();
    std::thread::scope(|scope| {
        for number in 0..32 {
            let user = &user;
            scope.spawn(move || {
                let command = format!("echo {number} > file{number}");
                user.call_as(&format!("run{number}"), &command, &command)
            });
        }
    });
    assert_eq!(user.json(&["checkpoint", "list"]).as_array().unwrap().len(), 64);
    for number in (0..32).rev() {
        user.succeed(&["undo", "--yes", "--agent", &format!("run{number}")]);
        assert_eq!(tree(&user.repo).len(), number + 1);
    }
}

#[test]
fn a_killed_hook_loses_no_checkpoint_that_was_acknowledged() {
    let (user, mut random) = (User::unguarded(), fastrand::Rng::with_seed(1));
    user.call("touch a");
    let span = timed(|| user.call("touch b"));
    let mut acknowledged = Vec::new();
    for number in 0..120 {
        user.write(
            &format!("file{}", number % 7),
            number.to_string().repeat(random.usize(..50_000)),
        );
        let command = format!("some-tool {number}");
        let payload = user.payload("one", "PreToolUse", &command).to_string();
        let hook = user.jackstay(&["hook", "claude-code"]);
        if kill_after(hook, &payload, span.mul_f64(random.f64() * 0.7))
            || number % 10 == 0 && user.hook("one", "PreToolUse", &command) == "exit 0"
        {
            acknowledged.push((format!("before `{command}`"), tree(&user.repo)));
        }
    }
    let all = user.json(&["checkpoint", "list"]);
    for (subject, expected) in acknowledged {
        let saved = all.as_array().unwrap().iter().rfind(|it| it["subject"] == subject).unwrap();
        user.rewind(saved["id"].as_str().unwrap());
        assert!(tree(&user.repo) == expected, "for {subject}");
    }
}

#[test]
fn a_killed_rewind_can_be_finished_or_taken_back() {
    let (user, mut random) = (User::unguarded(), fastrand::Rng::with_seed(2));
    let states = ["old", "new"].map(|label| {
        user.shell("rm -rf d*");
        (0..40).for_each(|it| user.write(&format!("d{}{label}/{it}", it % 3), label.repeat(it)));
        (0..40).for_each(|it| user.write(&format!("same/{it}"), label.repeat(it)));
        user.succeed(&["checkpoint", "save", label]);
        (label, tree(&user.repo))
    });
    let span = timed(|| drop(user.rewind("old")));
    let mut at = 0;
    for _ in 0..80 {
        let rewind = user.jackstay(&["rewind", states[1 - at].0, "--yes", "-r", "a test"]);
        kill_after(rewind, "", span.mul_f64(0.4 + random.f64()));
        at = random.usize(..2);
        user.rewind(states[at].0);
        assert!(tree(&user.repo) == states[at].1);
    }
}
