//! Checks the examples that scars carry.

use jackstay_effects::{Focus, analyse};
use jackstay_model::text::shorten;
use jackstay_model::{Action, Call};
use jackstay_rules::policy::Problem;
use jackstay_rules::scars::{Attempt, Ending, Example, Monitor, Scar};
use jackstay_worktree::Site;

use crate::worker::on_deep_stack;

/// Shows `action` to `work` as a call from the project's root, on which today's files have no say.
pub(super) fn with_attempt<T>(
    action: Action,
    time: u64,
    site: &Site,
    work: impl FnOnce(&Attempt) -> T,
) -> T {
    let effects = analyse(&action, site.project(), site, Focus::default());
    let call = Call { id: None, tool: String::new(), action };
    work(&Attempt::new(site, &call, site.project(), &effects, time).made_in(site.project()))
}

fn is_matched(scar: &Scar, example: &Example, site: &Site) -> Result<bool, serde_json::Error> {
    let (mut monitor, mut is_broken) = (Monitor::new(&scar.rule), false);
    for (time, text) in (1..).step_by(2).zip(&example.calls) {
        let is_json = text.starts_with("{\"");
        let action = if is_json {
            serde_json::from_str(text)?
        } else {
            Action::Shell { command: text.clone() }
        };
        with_attempt(action, time, site, |attempt| {
            is_broken = monitor.judge(attempt).is_some();
            monitor.note(
                attempt,
                Some(&Ending { output: &"".into(), failed: Some(false), time: time + 1 }),
            );
        });
    }
    Ok(is_broken)
}

/// The examples that the rule gets wrong.
pub(super) fn problems(scar: &Scar, site: &Site) -> Vec<Problem> {
    let check = |example: &Example| {
        let shown = shorten(&example.calls.join("`, then `"), 200).into_owned();
        let (message, fix) = match is_matched(scar, example, site) {
            Ok(is_matched) if is_matched == example.matches => return None,
            Ok(true) => (
                format!("the rule matches `{shown}`, and must not"),
                "narrow the rule, or drop the example",
            ),
            Ok(false) => (
                format!("the rule does not match `{shown}`, and must"),
                "widen the rule, or drop the example",
            ),
            Err(error) => {
                (format!("`{shown}` is no action: {error}"), "write it as a shell command")
            }
        };
        Some(Problem { line: example.line, message, fix: fix.to_owned() })
    };
    if scar.examples.is_empty() {
        return Vec::new();
    }
    on_deep_stack(|| scar.examples.iter().filter_map(check).collect())
}
