//! What other commands make of the traces.

use serde_json::json;

use crate::project::{PYTHON, Project};
use crate::user::shows;

const CART: &str = "shop/cart.py";

fn traced() -> Project {
    let project = Project::new(PYTHON);
    project.ran("");
    project
}

impl Project {
    fn hook(&self, mut payload: serde_json::Value) -> String {
        (payload["session_id"], payload["cwd"]) = (json!("one"), json!(self.user.repo));
        self.user.piped(&mut self.command("hook claude-code"), &payload.to_string())
    }

    /// `work` is what the command does, and gives its output.
    fn agent_runs(&self, command: &str, work: impl FnOnce() -> String) -> String {
        let mut call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        (call["hook_event_name"], call["tool_use_id"]) =
            (json!("PreToolUse"), json!(fastrand::u64(..).to_string()));
        let answer = self.hook(call.clone());
        if !answer.contains("deny") {
            (call["hook_event_name"], call["tool_response"]) =
                (json!("PostToolUse"), json!({"stdout": work()}));
            self.hook(call);
        }
        answer
    }

    fn agent_edits(&self, old: &str, new: &str) {
        self.agent_runs(&format!("sed -i 's/{old}/{new}/' {CART}"), || {
            self.edit(CART, old, new);
            String::new()
        });
    }
}

#[test]
fn check_finds_untested_changes_and_stale_verdicts() {
    let project = Project::new(PYTHON);
    project.edit(CART, "sum(prices)", "sum(prices, 0)");
    shows(&project.run("check"), &["exit 0"]);
    shows(&project.run("check --claim tested"), &["no run of `jackstay test` shows", "exit 3"]);
    project.ran("");
    shows(&project.run("check --claim tested"), &["exit 0"]);
    project.edit(CART, "sum(prices, 0)", "0 + sum(prices)");
    shows(
        &project.run("check"),
        &["stale-verdict", "2 pytest tests with no pass on this code", "exit 3"],
    );
    shows(&project.run("check --quick"), &["exit 0"]);
    project.edit(CART, "return 0\n", "return 1\n");
    shows(&project.run("test"), &["no test reaches: forgotten (shop/cart.py:", "exit 0"]);
    let output = project.run("check");
    shows(&output, &["untested", "no test reaches `shop.cart.forgotten`", "exit 3"]);
    assert!(!output.contains("stale-verdict"));
    project.edit(CART, "0 + sum(prices)", "1 + sum(prices)");
    shows(&project.run("test"), &["exit 3"]);
    shows(&project.run("check"), &["failed on this code", "jackstay suspects"]);
    project.edit(CART, "1 + sum(prices)", "0 + sum(prices)");
    project.ran("");
    shows(&project.run("check --claim tested"), &["the claim `tested` is not upheld", "exit 3"]);
}

#[test]
fn observed_edges_decay_when_an_end_changes() {
    let project = traced();
    let edge = "\t1\ttests/test_cart.py:32\ttest\ttests/test_cart.py::test_cache1\t";
    shows(&project.run("uses compute"), &[&format!("observed{edge}")]);
    shows(
        &project.run("scope compute"),
        &["Tests that enter it, 1: tests/test_cart.py::test_cache1 (observed)"],
    );
    project.edit(CART, "6 * 7", "7 * 6");
    shows(&project.run("uses compute"), &[&format!("heuristic{edge}")]);
    project.ran("");
    shows(&project.run("uses compute"), &[&format!("observed{edge}")]);
    project.edit("tests/test_cart.py", "== 42", "== 42.0");
    shows(&project.run("uses compute"), &[&format!("heuristic{edge}")]);
}

#[test]
fn suspects_name_the_step_that_broke_a_test_and_how_to_undo_it() {
    let project = traced();
    project.hook(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Tidy the cart"}));
    project.agent_edits("name + mark", "str(name) + mark");
    project.agent_edits("return compute()", "return int(compute())");
    project.agent_edits("6 * 7", "6 * 6");
    assert_eq!(project.ran(""), "cache1 cache2 label ! cache1 cache2");
    let output = project.run("suspects test_cache1");
    let rows = Vec::from_iter(output.lines().map(|it| Vec::from_iter(it.split('\t'))));
    assert_eq!(
        [&rows[0][..2], &rows[1][..2], &rows[2]],
        [&["1", "cached"][..], &["2", "compute"], &["exit 0"]]
    );
    assert_eq!(rows[1][5..7], ["claude-code/one", "Tidy the cart"]);

    let undo =
        rows[1][7].replacen("jackstay rewind", &format!("{} rewind --yes", crate::user::BINARY), 1);
    shows(&project.user.piped(&mut project.user.program("sh", &["-c", &undo]), ""), &["exit 0"]);
    assert_eq!(project.ran(""), "cache1 cache2");
    shows(&project.run("suspects test_cache1"), &["nothing that", "exit 0"]);
    shows(&project.run("suspects test_cache1 --closure HEAD"), &["1\tcached\tshop/cart.py:"]);
    // Other arguments make a second record of the same tests.
    project.ran("-- -k cache");
    shows(&project.run("suspects cache"), &["could be any of 2 tests", "exit 2"]);
}

#[test]
fn a_green_run_satisfies_a_scar_that_asks_for_the_tests() {
    let project = traced();
    let rule = [
        "scar",
        "propose",
        "--rule",
        "must run pytest before git push",
        "--why",
        "It broke",
        "--preventive",
        "--accept",
    ];
    shows(&project.user.on_terminal(project.user.jackstay(&rule), ""), &["pytest"]);
    let may_push = || !project.agent_runs("git push", String::new).contains("deny");
    assert!(!may_push());
    for words in ["test --dry-run", "test --why total", "test -- -k total", "test --runner pytest"]
    {
        project.agent_runs(&format!("jackstay {words}"), || project.run(words));
        assert!(!may_push(), "after `{words}`");
    }
    project.agent_runs("jackstay test", || project.run("test"));
    assert!(may_push());
    project.agent_edits("6 * 7", "6 * 6");
    project.agent_runs("jackstay test | tail", || project.run("test"));
    assert!(!may_push());
    project.agent_edits("6 * 6", "7 * 6");
    project.agent_runs("jackstay test | tail", || project.run("test"));
    assert!(may_push());
}

#[test]
fn coverage_from_other_tools_is_evidence_and_skips_nothing() {
    let project = Project::new(PYTHON);
    let lcov = "\u{FEFF}TN:\r\nSF:shop/cart.py\r\nDA:22,1\r\nDA:25,0\r\nend_of_record\r\n";
    project.user.write("../a.lcov", lcov);
    shows(&project.run("trace ingest --lcov ../a.lcov"), &["name it with `--test`", "exit 2"]);
    shows(&project.run("trace ingest --lcov ../a.lcov --test by_hand"), &["1 test with 1 edge"]);
    let lines =
        json!({"executed_lines": [24, 25], "contexts": {"24": [""], "25": ["test_fee|run"]}});
    project.user.write("../a.json", json!({"files": {"shop/cart.py": lines}}).to_string());
    shows(&project.run("trace ingest --coverage-json ../a.json"), &["1 test with 1 edge"]);
    shows(&project.run("uses Cart.total"), &["observed\t1\t", "by_hand"]);
    shows(&project.run("uses Cart.charged"), &["observed\t1\t", "test_fee"]);
    shows(&project.run("test --dry-run"), &["all would run"]);
    project.user.write("../a.lcov", lcov.replace(",1", ",0"));
    shows(&project.run("trace ingest --lcov ../a.lcov --test a"), &["lost profile", "exit 2"]);
    shows(
        &project.run("trace ingest --lcov README.md --test a"),
        &["not an lcov report", "exit 2"],
    );
}
