//! A project with some of everything: history, steps, traces, scars, decisions and a second worktree.

use std::path::Path;

use serde_json::json;

use crate::project::Project;

pub const LEAK: &str = "never flow read_file to send_http";

const FILES: &str = "\
--- shop.py
class Cart:
    def total(self, prices):
        return sum(prices)


def pay(cart: Cart):
    return cart.total([3, 4])


def label(name):
    return name.upper()


def _unused():
    return 0
--- test_shop.py
from shop import Cart, label, pay


def test_pay():
    assert pay(Cart()) == 7


def test_label():
    assert label('tea') == 'TEA'
--- pytest.ini
[pytest]
--- .gitignore
__pycache__
.pytest_cache
.env
--- .jackstay/policy.yaml
version: 1
readOnlyPaths:
  - migrations/**
denyCommands:
  - pattern: npm install *
    reason: This project uses pnpm.
--- ../broken.yaml
denyComands: []
--- ../draft.yaml
version: 1
denyCommands:
  - pattern: sed *
--- ../report.lcov
TN:
SF:shop.py
DA:3,1
end_of_record
";

impl Project {
    #[track_caller]
    fn does(&self, line: &str) {
        let output = self.user.piped(&mut self.line(line), "");
        assert!(output.ends_with("exit 0") || output.ends_with("exit 3"), "{line}: {output}");
    }

    /// With its words split as a shell would.
    pub fn line(&self, line: &str) -> std::process::Command {
        let mut command = self.command("");
        command.args(shlex::split(line).unwrap());
        command
    }
}

pub fn shop() -> Project {
    let mut shop = Project::new(FILES);
    shop.variables.retain(|(name, _)| *name == "JACKSTAY_PYTHON");
    shop.variables.push(("JACKSTAY_JUDGE", "heuristic".to_owned()));
    let user = &shop.user;
    let mail = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/mail");
    assert!(user.program("cp", &["-R", mail.to_str().unwrap(), "."]).status().unwrap().success());
    shop.edit("shop.py", "upper()", "strip().upper()");
    user.commit("Strip labels");

    shop.does("scar capture mail.leaky --out ../leak.jsonl");
    shop.does(&format!("scar shrink ../leak.jsonl -f '{LEAK}' -a mail.leaky -o ../leak.json"));
    let agents = "--bad mail.leaky --good mail.fixed --runs 1 --id mail-leak";
    shop.does(&format!("scar admit ../leak.json -r '{LEAK}' {agents}"));
    shop.does("decision record database Postgres -r transactions -g shop.py");
    shop.does("decision record 'package manager' pnpm -r speed");
    shop.does("decision record 'package manager' yarn -r habit");
    let mut held = shop.line("decision record database MongoDB -r documents");
    assert!(user.piped(held.env("CLAUDECODE", "1"), "").ends_with("exit 3"));
    shop.does("covenant Cart.total label --via 'the receipt'");
    shop.does("plan new tax --interface Cart.total");
    shop.does("plan new typo --touch label");
    shop.edit(".jackstay/plans/typo.yaml", "label", "Cart.totl");
    user.commit("Add a scar, decisions and plans");
    shop.does("test");
    shop.does("trace export ../traces");

    user.git(&["worktree", "add", "-b", "other", "../other"]);
    let caller = "from shop import Cart\n\n\ndef sample():\n    return Cart().total([1])\n";
    user.write("../other/sample.py", caller);
    agents_work(&shop);
    shop
}

fn agents_work(shop: &Project) {
    let user = &shop.user;
    shop.does("checkpoint save start");
    user.hook("one", "UserPromptSubmit", "");
    let call = |command: &str| {
        user.hook("one", "PreToolUse", command);
        user.shell(command);
        user.hook("one", "PostToolUse", command);
    };
    call("echo scratch > scratch.txt && chmod +x scratch.txt");
    shop.does("undo --yes -r 'no scratch files'");
    call("sed -i.old 's/self, prices/self, prices, tax/' shop.py && rm shop.py.old");
    for stopped in ["npm install left-pad", "git reset --hard", "git push --force"] {
        user.hook("two", "PreToolUse", stopped);
    }
    let row = |role: &str, content| {
        let (time, message) = ("2025-06-01T14:00:00Z", json!({ "content": content }));
        json!({ "type": role, "sessionId": "past", "cwd": user.repo, "timestamp": time, "message": message })
    };
    let input = json!({ "command": "git commit --amend" });
    let refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    let asked = row(
        "assistant",
        json!([{ "type": "tool_use", "id": "c", "name": "Bash", "input": input }]),
    );
    let result = json!([{ "type": "tool_result", "tool_use_id": "c", "content": refusal, "is_error": true }]);
    let transcript =
        format!("{}\n{asked}\n{}\n", row("user", json!("Tidy up")), row("user", result));
    user.write("../past.jsonl", &transcript);
    user.write("../older.jsonl", transcript.replace("past", "older"));
    shop.does("import ../past.jsonl");
}
