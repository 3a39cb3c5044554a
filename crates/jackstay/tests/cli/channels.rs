//! What the hooks tell the model and the user, and when.

use serde_json::{Value, json};

use crate::user::User;

const WHY: &str = "The release job makes the tags";
const SILENCE: &str = "exit 0";

fn warned() -> User {
    let user = User::new();
    let scar = ["scar", "propose", "--rule", "never run git tag", "--why", WHY, "--mode", "warn"];
    let said = user.run(&[&scar[..], &["--preventive", "--accept"]].concat());
    assert!(said.ends_with("exit 0"), "{said}");
    user
}

fn send(user: &User, host: &str, event: &str, mut payload: Value) -> String {
    payload["hook_event_name"] = event.into();
    payload["session_id"] = "one".into();
    payload["cwd"] = json!(user.repo);
    user.piped(&mut user.jackstay(&["hook", host]), &payload.to_string())
}

fn shell(tool: &str, command: &str) -> Value {
    json!({ "tool_name": tool, "tool_input": { "command": command }, "tool_use_id": command })
}

#[test]
fn a_turn_in_which_nothing_is_wrong_is_silent() {
    let user = User::new();
    for host in jackstay_engine::HOSTS {
        for event in ["SessionStart", "UserPromptSubmit", "Stop"] {
            assert_eq!(send(&user, host.name(), event, json!({ "prompt": "Go on." })), SILENCE);
        }
    }
}

#[test]
fn a_warning_waits_for_its_own_calls_result() {
    let user = warned();
    for (host, tool, [before, after]) in [
        ("gemini-cli", "run_shell_command", ["BeforeTool", "AfterTool"]),
        ("pi", "bash", ["tool_call", "tool_result"]),
        ("opencode", "bash", ["tool.execute.before", "tool.execute.after"]),
        ("cursor", "Shell", ["preToolUse", "postToolUse"]),
        ("windsurf", "exec", ["PreToolUse", "PostToolUse"]),
    ] {
        for command in ["git tag v1", "git tag v1", "ls"] {
            assert!(!send(&user, host, before, shell(tool, command)).contains("additional"));
        }
        assert_eq!(send(&user, host, after, shell(tool, "ls")), SILENCE);
        let told = send(&user, host, after, shell(tool, "git tag v1"));
        assert!(told.contains("additional") && told.matches(WHY).count() == 1, "{host}: {told}");
        assert_eq!(send(&user, host, after, shell(tool, "git tag v1")), SILENCE);
    }
}

#[test]
fn a_text_that_cannot_go_now_goes_at_the_next_chance() {
    let user = warned();
    assert_eq!(send(&user, "gemini-cli", "SessionStart", json!({ "source": "clear" })), SILENCE);
    let prompt = || send(&user, "gemini-cli", "BeforeAgent", json!({ "prompt": "Go on." }));
    assert!(prompt().contains(WHY));
    assert_eq!(prompt(), SILENCE);

    let correction = json!({ "prompt": "No, that's wrong. I told you never to tag." });
    assert_eq!(send(&user, "cursor", "beforeSubmitPrompt", correction), SILENCE);
    assert!(send(&user, "cursor", "postToolUse", shell("Shell", "ls")).contains("scar propose"));
}

#[test]
fn hooks_that_run_at_once_say_a_text_once() {
    let user = warned();
    let times = |event, payload: Value| {
        std::thread::scope(|scope| {
            let deliver = || send(&user, "codex", event, payload.clone());
            let answers = [(); 4].map(|()| scope.spawn(deliver)).map(|it| it.join().unwrap());
            answers.iter().filter(|answer| *answer != SILENCE).count()
        })
    };
    assert_eq!(times("SessionStart", json!({ "source": "startup" })), 1);
    assert_eq!(times("SessionStart", json!({ "source": "compact" })), 1);
    assert_eq!(times("PreToolUse", shell("Bash", "git tag v1")), 1);
    assert_eq!(times("PreToolUse", shell("Bash", "git tag v2")), 1);
    assert_eq!(times("Stop", json!({})), 1);
}

#[test]
fn the_end_of_a_turn_speaks_to_the_user_alone() {
    let user = warned();
    send(&user, "claude-code", "PreToolUse", shell("Bash", "git tag v1"));
    let said = send(&user, "claude-code", "Stop", json!({ "stop_hook_active": false }));
    let answer: Value = serde_json::from_str(said.strip_suffix(SILENCE).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(answer.as_object().unwrap().keys()), ["systemMessage"]);
}

#[test]
fn an_installation_without_start_and_end_is_told_to_run_setup() {
    let (user, file) = (User::new(), "../.claude/settings.json");
    let setup = || user.run(&["setup", "--yes", "--agents", "claude-code"]);
    setup();
    let mut settings: Value = serde_json::from_str(&user.read(file)).unwrap();
    let events = settings["hooks"].as_object_mut().unwrap();
    events.retain(|event, _| !["SessionStart", "Stop"].contains(&event.as_str()));
    user.write(file, settings.to_string());
    assert!(user.run(&["doctor"]).contains("run `jackstay setup --agents claude-code"));
    setup();
    assert!(user.run(&["doctor"]).ends_with("exit 0"));
}
