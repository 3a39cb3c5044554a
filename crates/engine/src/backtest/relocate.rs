//! Carries a call from the worktree or machine where it was made into this project, where the
//! policy's paths are anchored.

use std::path::Path;

use jackstay_hosts::traits_of;
use jackstay_journal::Step;
use jackstay_model::Event;
use jackstay_worktree::Site;
use serde_json::Value;

pub(crate) fn into_project(step: &Step, site: &Site) -> Event {
    let mut event = Event {
        agent: step.agent.clone(),
        cwd: step.cwd.clone().into(),
        start_dir: None,
        call: step.call.clone(),
        traits: traits_of(&step.agent.host),
    };
    let from = Path::new(&step.worktree);
    // An agent that started in the home folder did not mean the project by `~/.ssh`.
    if from == site.project() || !from.is_absolute() || site.home().starts_with(from) {
        return event;
    }
    if let Ok(inside) = event.cwd.strip_prefix(from) {
        event.cwd = site.project().join(inside);
    }
    if let Ok(mut action) = serde_json::to_value(&event.call.action) {
        let to = site.project().to_string_lossy();
        move_paths(&mut action, &step.worktree, &|_| (to.to_string(), 0));
        event.call.action = serde_json::from_value(action).unwrap_or(event.call.action);
    }
    event
}

/// Given the text after a root, says what takes its place, and how many bytes of that text go too.
type NewRoot<'a> = &'a dyn Fn(&str) -> (String, usize);

pub(crate) fn move_paths(value: &mut Value, from: &str, to: NewRoot) {
    match value {
        Value::String(text) => *text = with_root(text, from, to),
        Value::Array(items) => items.iter_mut().for_each(|it| move_paths(it, from, to)),
        Value::Object(fields) => fields.values_mut().for_each(|it| move_paths(it, from, to)),
        _ => {}
    }
}

fn with_root(text: &str, from: &str, to: NewRoot) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "._-~".contains(c);
    let (mut moved, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(from) {
        let end = at + from.len();
        if at >= copied && !text[..at].ends_with(is_in_name) && !text[end..].starts_with(is_in_name)
        {
            let (root, skipped) = to(&text[end..]);
            moved.extend([&text[copied..at], &root]);
            copied = end + skipped;
        }
    }
    moved + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_move() {
        let moved =
            with_root("cp /app/a '/app' /apple src/app /app", "/app", &|_| ("/new".into(), 0));
        assert_eq!(moved, "cp /new/a '/new' /apple src/app /new");
    }
}
