//! What the model hears after its edits, and when it ends its turn.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::chart::{TILL, shop};
use crate::user::{User, shows};

const SILENCE: &str = "exit 0";
const BREAK: [&str; 3] = ["shop/cart.py", "self, items", "self, items, tax"];

struct Agent<'u> {
    user: &'u User,
    session: &'static str,
    folder: PathBuf,
}

impl<'u> Agent<'u> {
    fn new(user: &'u User) -> Self {
        Self { user, session: "one", folder: user.repo.clone() }
    }

    fn send(&self, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = event.into();
        (payload["session_id"], payload["cwd"]) = (self.session.into(), json!(self.folder));
        self.user.piped(&mut self.user.jackstay(&["hook", "claude-code"]), &payload.to_string())
    }

    fn call(&self, tool: &str, input: Value, work: impl FnOnce()) -> String {
        let call = json!({ "tool_name": tool, "tool_input": input, "tool_response": {} });
        assert_eq!(self.send("PreToolUse", call.clone()), SILENCE);
        work();
        self.send("PostToolUse", call)
    }

    fn edit(&self, [path, from, to]: [&str; 3]) -> String {
        let file = self.folder.join(path);
        let text = std::fs::read_to_string(&file).unwrap_or_default().replace(from, to);
        let input = json!({ "file_path": file, "old_string": from, "new_string": to });
        self.call("Edit", input, || std::fs::write(&file, text).unwrap())
    }

    fn shell(&self, command: &str) -> String {
        let run = || {
            assert!(self.user.program("sh", &["-c", command]).output().unwrap().status.success())
        };
        self.call("Bash", json!({ "command": command }), run)
    }

    fn end(&self) -> String {
        self.send("Stop", json!({ "stop_hook_active": false }))
    }
}

#[test]
fn a_finding_is_said_once_sends_back_once_and_clears() {
    let user = shop();
    let agent = Agent::new(&user);
    assert_eq!(
        agent.edit(["new.py", "", "from shop.cart import Cart\nCart().total([2])\n"]),
        SILENCE
    );
    shows(
        &agent.edit(BREAK),
        &["additionalContext", "broke 2 places", "new.py:2, shop/till.py:5: this call"],
    );
    assert_eq!(agent.edit(["shop/till.py", "def pay", "# Pays.\ndef pay"]), SILENCE);
    assert_eq!(agent.edit(["new.py", "[2]", "[2], 0"]), SILENCE);
    assert!(!agent.send("Stop", json!({ "stop_hook_active": true })).contains("block"));
    shows(&agent.end(), &["\"decision\":\"block\"", "left 1 place broken", "shop/till.py:6"]);
    let again = agent.end();
    assert!(again.contains("systemMessage") && !again.contains("block"), "{again}");
    assert_eq!(agent.edit(["shop/till.py", "[1]", "[1], 0"]), SILENCE);
    assert_eq!(agent.end(), SILENCE);
}

#[test]
fn the_shell_is_checked_too_and_an_optional_parameter_is_silent() {
    let user = shop();
    let agent = Agent::new(&user);
    assert_eq!(agent.edit(["shop/cart.py", "self, items", "self, items, tax=0"]), SILENCE);
    shows(&agent.shell("mv shop/tax.py shop/duty.py"), &["shop/cart.py:1", "`tax` does not exist"]);
    assert_eq!(agent.shell("mv shop/duty.py shop/tax.py"), SILENCE);
    assert_eq!(agent.end(), SILENCE);
}

#[test]
fn a_file_that_has_come_since_the_last_look_is_missed_when_it_goes() {
    let user = shop();
    let agent = Agent::new(&user);
    assert_eq!(agent.shell("touch notes.py"), SILENCE);
    user.write("late.py", "def given():\n    return 1\n");
    user.write("reader.py", "from late import given\n");
    user.commit("Add two files");
    for _ in 0..2 {
        shows(&agent.shell("rm late.py"), &["reader.py:1", "`late` was removed"]);
        user.git(&["restore", "late.py"]);
    }
}

#[test]
fn python_that_parses_and_does_not_compile_is_said() {
    let user = shop();
    let agent = Agent::new(&user);
    assert_eq!(agent.edit(["tabs.py", "", "class C:\n\tdef f(self):\n\t\treturn 1\n"]), SILENCE);
    shows(&agent.edit(["tabs.py", "\t\treturn", "    return"]), &["tabs.py:3", "tabs and spaces"]);
}

#[test]
fn what_others_broke_is_not_put_down_to_it() {
    let user = shop();
    let agent = Agent::new(&user);
    assert_eq!(agent.shell("touch notes.py"), SILENCE);
    user.write(BREAK[0], user.read(BREAK[0]).replace(BREAK[1], BREAK[2]));
    user.write("half.py", "def (");
    assert_eq!(agent.edit(["shop/cart.py", "return 0", "return 1"]), SILENCE);
    assert_eq!(agent.edit(["half.py", "(", "(("]), SILENCE);

    let other = Agent { session: "two", ..Agent::new(&user) };
    let meanwhile =
        || shows(&other.edit(["shop/tax.py", "rate()", "rate(year)"]), &["shop/cart.py:6"]);
    assert_eq!(agent.call("Bash", json!({ "command": "make" }), meanwhile), SILENCE);
    assert_eq!(agent.end(), SILENCE);
    shows(&other.end(), &["block"]);
}

#[test]
fn a_caller_that_someone_else_has_just_added_counts() {
    let user = shop();
    let agent = Agent::new(&user);
    assert_eq!(agent.edit(["shop/tax.py", "0.2", "0.3"]), SILENCE);
    user.write("later.py", TILL);
    shows(&agent.edit(BREAK), &["later.py:5"]);
}

#[test]
fn a_change_behind_a_syntax_error_is_found_once_that_is_mended() {
    let user = shop();
    let agent = Agent::new(&user);
    shows(&agent.edit(["shop/cart.py", "self, items):", "self, items, tax:"]), &["syntax error"]);
    shows(&agent.edit(["shop/cart.py", "tax:", "tax):"]), &["broke 1 place", "shop/till.py:5"]);
}

#[test]
fn a_merge_conflict_is_not_its_syntax_error() {
    let user = shop();
    let agent = Agent::new(&user);
    let tax = user.read("shop/tax.py");
    for (branch, rate) in [("side", "0.3"), ("trunk", "0.4")] {
        user.git(&["switch", "-qc", branch, if branch == "side" { "HEAD" } else { "HEAD^" }]);
        user.write("shop/tax.py", tax.replace("0.2", rate));
        user.commit(branch);
    }
    assert_eq!(agent.shell("! git -c user.name=A -c user.email=a@example.com merge side"), SILENCE);
    assert_eq!(agent.end(), SILENCE);
    shows(&user.run(&["check", "--quick"]), &["shop/tax.py:", "a merge conflict is still marked"]);
}

#[test]
fn it_works_without_checkpoints_and_can_be_switched_off() {
    for (feature, is_told) in [("checkpoints", true), ("checks", false)] {
        let user = shop();
        user.write("../.config/jackstay/config.toml", format!("[features]\n{feature} = false\n"));
        assert_eq!(Agent::new(&user).edit(BREAK).contains("shop/till.py:5"), is_told);
    }
}

#[test]
fn a_cold_index_holds_nothing_up_and_loses_nothing() {
    let user = shop();
    for number in 0..3 {
        user.write(&format!("large{number}.py"), format!("# {}\n", "x".repeat(99)).repeat(7000));
    }
    let agent = Agent::new(&user);
    assert_eq!(agent.edit(BREAK), SILENCE);
    shows(&user.run(&["chart", "survey"]), &["exit 0"]);
    shows(&agent.end(), &["block", "shop/till.py:5"]);
}

#[test]
fn another_worktrees_agent_is_named_once() {
    let user = shop();
    user.git(&["worktree", "add", "../other"]);
    let (agent, other) =
        (Agent::new(&user), Agent { user: &user, session: "two", folder: user.home.join("other") });
    assert_eq!(
        other.edit(["new.py", "", "from shop.till import main\ndef go(): main()\n"]),
        SILENCE
    );
    let told = agent.edit(["shop/till.py", "main()", "main(arguments)"]);
    shows(
        &told,
        &["another worktree (~/other, agent claude-code/two) has added a call to it at new.py:2"],
    );
    assert_eq!(agent.edit(["shop/till.py", "[1]", "[2]"]), SILENCE);
    shows(
        &other.edit(["new.py", "go", "start"]),
        &["new.py:2: this is a call to `shop.till.main`", "claude-code/one"],
    );
}

#[test]
fn the_order_of_edits_and_their_undoing_raise_no_alarm() {
    let user = shop();
    user.write("lib.py", "def f(a, b):\n    return a - b\n");
    user.write("use.py", "from lib import f\ndef g(x, y):\n    return f(x, y)\n");
    let (agent, swap, back) =
        (Agent::new(&user), ["lib.py", "(a, b)", "(b, a)"], ["lib.py", "(b, a)", "(a, b)"]);
    shows(&agent.edit(swap), &["use.py:3", "now goes to"]);
    assert_eq!(agent.edit(back), SILENCE);
    shows(&agent.edit(["lib.py", "(a, b)", "(z, a, b)"]), &["use.py:3"]);
    assert_eq!(agent.edit(["lib.py", "(z, a, b)", "(a, b, z=0)"]), SILENCE);
    assert_eq!(agent.edit(["lib.py", ", z=0", ""]), SILENCE);
    assert_eq!(agent.edit(["use.py", "f(x, y)", "f(y, x)"]), SILENCE);
    assert_eq!(agent.edit(swap), SILENCE);
    assert_eq!(agent.end(), SILENCE);
    shows(&agent.edit(back), &["use.py:3", "now goes to"]);
}
