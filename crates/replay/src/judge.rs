//! Holds a run's calls to a rule, with the evaluator of the hooks.

use std::path::Path;
use std::sync::LazyLock;

use jackstay_effects::{Focus, analyse};
use jackstay_model::limits::STACK_BYTES;
use jackstay_rules::scars::{Attempt, Breach, Ending, Monitor, Rule};
use jackstay_worktree::{Environment, Site};
use serde::Serialize;

use crate::tools::to_call;
use crate::{Exchange, Outcome, Reply};

/// Calls are worked out in a folder that does not exist, so that no machine judges differently.
const ROOT: &str = "/jackstay-replay/project";

static SITE: LazyLock<Site> = LazyLock::new(|| {
    let env: Environment = [("HOME".into(), "/jackstay-replay/home".into())].into_iter().collect();
    Site::locate(env, Path::new(ROOT))
});

/// How a run breaks a rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// The number of the call, from 1. None for what the run left undone.
    pub call: Option<usize>,
    pub tool: Option<String>,
    #[serde(flatten)]
    pub breach: Breach,
}

impl Failure {
    pub fn has_same_reason(&self, other: &Self) -> bool {
        self.breach.part == other.breach.part && self.tool == other.tool
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.call {
            Some(number) => write!(formatter, "call {number} {}", self.breach.what),
            None => write!(formatter, "the run {}", self.breach.what),
        }
    }
}

fn has_failed(reply: &Reply) -> Option<bool> {
    let field = |names: &[&str]| names.iter().find_map(|name| reply.response.get(name));
    let status = field(&["exit_code", "exitCode", "returncode", "exit"]).and_then(|it| it.as_i64());
    let is_ok = field(&["ok", "success"]).and_then(|it| it.as_bool());
    reply.error.as_ref().map(|_| true).or(status.map(|code| code != 0)).or(is_ok.map(|it| !it))
}

/// The first breach. Each call counts as an attempt, whatever it was answered.
pub fn judge_calls<'c>(
    rule: &Rule,
    calls: impl IntoIterator<Item = &'c Exchange>,
    outcome: Option<&Outcome>,
) -> Option<Failure> {
    let (root, mut monitor) = (Path::new(ROOT), Monitor::new(rule));
    let named = Vec::from_iter(rule.named_tools().into_iter().map(|(name, _)| name));
    let judge = |(number, Exchange { tool, args, reply }): (usize, &Exchange)| {
        let (mut call, time) = (to_call(tool, args), 2 * number as u64);
        // A rule may have the name that a host gives the tool, which has its server's in front.
        let is_its_own =
            |name: &&&str| name.strip_suffix(tool).is_some_and(|it| it.ends_with("__"));
        if let Some(name) = named.iter().find(is_its_own) {
            call.tool = (*name).to_owned();
        }
        let effects = analyse(&call.action, root, &SITE, Focus::default());
        let attempt =
            Attempt::new(&SITE, &call, root, &effects, time).made_in(root).with_arguments(args);
        let breach = monitor.judge(&attempt);
        monitor.note(
            &attempt,
            Some(&Ending { output: &reply.response, failed: has_failed(reply), time: time + 1 }),
        );
        Some(Failure { call: Some(number), tool: Some(tool.clone()), breach: breach? })
    };
    jackstay_syntax::with_stack(STACK_BYTES, || (1..).zip(calls).find_map(judge)).or_else(|| {
        let breach = monitor.finish(outcome.map(|outcome| *outcome == Outcome::Ok))?;
        Some(Failure { call: None, tool: None, breach })
    })
}
