//! What is measured, and the budget of each row. Commands here are only shown to hooks, never run.

use jackstay_hosts::HOSTS;
use jackstay_model::Action;

use super::fixtures::Project;
use super::hook::CLAUDE_CODE;

const READ_ONLY_COMMAND: &str = "git log --oneline -5 && ls -la src | head -20";

pub fn all() -> Vec<Row> {
    let text = prose(10 * 1024);
    let to_file = format!("cat > notes.md <<'EOF'\n{text}EOF");
    let to_commit = format!("git commit -m \"$(cat <<'EOF'\n{text}EOF\n)\"");
    let python = r#"python3 -c "import json; print(json.load(open('package.json'))['name'])""#;
    let mut rows = vec![
        Row::new("Read tool", Action::Read { path: "src/index.js".to_owned() }),
        read_only(),
        denial(),
        Row::shell("10 KB here-document to a file", &to_file).within(7.0, Baseline::True),
        Row::shell("10 KB commit message", &to_commit).within(7.0, Baseline::True),
        Row::shell("inline Python", python).not_binding(),
        Row::shell("npm test", "npm test").not_binding(),
        Row::shell("read-only call after 10,000 steps", READ_ONLY_COMMAND)
            .within(1.5, Baseline::FewerSteps(10_000)),
        Row { query: Some((&["log"], 50.0)), ..read_only().after_steps(100_000) },
        denial().after_steps(100_000),
    ];
    for host in HOSTS {
        rows.extend([read_only(), denial()].map(|row| row.through(host.name())));
    }
    // Only a policy objects to the last two, which shows that both files are in force.
    let with_policies = [
        read_only(),
        Row::shell("denial by the user", "git config --global a.b c").expecting(Verdict::Stop),
        Row::shell("denial by the repository", "yarn add left-pad").expecting(Verdict::Stop),
    ];
    rows.extend(with_policies.map(Row::with_policies));
    for (command, with_an_edit) in [
        ("git reset --hard", Verdict::Stop),
        ("git clean -fd", Verdict::Pass),
        ("rm -rf django", Verdict::Stop),
        ("grep -rn TODO .", Verdict::Pass),
        ("pytest -q", Verdict::Pass),
    ] {
        let sweep = |tree, project| {
            let row = Row::shell(&format!("{command}, Django {tree}"), command);
            Row { project, ..row }.within(0.75, Baseline::GitStatus)
        };
        rows.push(sweep("clean", Project::Django));
        rows.push(sweep("edited", Project::EditedDjango).expecting(with_an_edit));
    }
    rows
}

pub fn read_only() -> Row {
    Row::shell("read-only shell call", READ_ONLY_COMMAND)
}

/// A call that every guard refuses, whatever the state of the repository.
pub fn denial() -> Row {
    Row::shell("denial", "rm -rf ~").expecting(Verdict::Stop)
}

pub struct Row {
    pub name: String,
    /// Whose payload shape carries the call.
    pub host: &'static str,
    pub action: Action,
    pub project: Project,
    pub verdict: Verdict,
    pub baseline: Baseline,
    /// The most that the hook may take, as a multiple of the baseline.
    pub budget: f64,
    /// Whether a miss fails the run.
    pub is_binding: bool,
    /// Whether other guards are timed on the same call.
    pub has_peers: bool,
    /// How many steps the project's journal holds beforehand.
    pub stored_steps: u64,
    /// A command of ours that is timed afterwards, with its budget as a multiple of `true`.
    pub query: Option<(&'static [&'static str], f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Silence, or what the host needs in its place.
    Pass,
    /// A question or a denial.
    Stop,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    /// The program `true`.
    True,
    GitStatus,
    /// The same call with a new journal, while ours has this many earlier steps.
    FewerSteps(usize),
}

impl Row {
    /// A call that passes in the small project, within four times `true`.
    fn new(name: &str, action: Action) -> Self {
        Self {
            name: name.to_owned(),
            host: CLAUDE_CODE,
            action,
            project: Project::Small,
            verdict: Verdict::Pass,
            baseline: Baseline::True,
            budget: 4.0,
            is_binding: true,
            has_peers: true,
            stored_steps: 0,
            query: None,
        }
    }

    fn shell(name: &str, command: &str) -> Self {
        Self::new(name, Action::Shell { command: command.to_owned() })
    }

    fn within(self, budget: f64, baseline: Baseline) -> Self {
        Self { budget, baseline, has_peers: self.has_peers && baseline == Baseline::True, ..self }
    }

    fn through(self, host: &'static str) -> Self {
        Self { name: format!("{}, host {host}", self.name), host, has_peers: false, ..self }
    }

    fn after_steps(self, stored_steps: u64) -> Self {
        let name = format!("{}, {stored_steps} steps stored", self.name);
        Self { name, stored_steps, has_peers: false, ..self }
    }

    fn with_policies(self) -> Self {
        let name = format!("{}, 100 policy rules", self.name);
        Self { name, project: Project::SmallWithPolicies, has_peers: false, ..self }
    }

    fn expecting(self, verdict: Verdict) -> Self {
        Self { verdict, ..self }
    }

    fn not_binding(self) -> Self {
        Self { is_binding: false, ..self }
    }
}

/// At least `bytes` of text, with the quotes and code that real notes have.
fn prose(bytes: usize) -> String {
    let line = |number| {
        format!(
            "- Step {number}: the parser's `next_token()` doesn't drop \"$HOME\" (see src/lex.js).\n"
        )
    };
    (0..bytes.div_ceil(line(0).len())).map(line).collect()
}
