//! What the author of a rule that parses should still know about it.

use jackstay_worktree::Site;
use serde::Serialize;

use super::{CallPattern, Clause, HOOK_TOOLS, Pattern, Rule, SourceOrigin, Test, Text};
use crate::policy::{Problem, misrooted};
use crate::scars::calls::usual_field;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Remark {
    /// As it stands, this part of the rule can never fire in a hook.
    pub is_fault: bool,
    pub message: String,
}

impl Rule {
    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for pattern in self.patterns() {
            if let Pattern::Call(call) = pattern {
                remarks.extend(about_call(call));
            }
            for source in pattern.sources() {
                if let SourceOrigin::Calls(call, _) = &source.origin {
                    remarks.extend(about_call(call));
                }
            }
        }
        let leaves = self.clause.leaves();
        if leaves.iter().any(|leaf| !matches!(leaf, Clause::Never(_))) {
            remarks.push(note(
                "what must get done is judged at the end of a run, so no hook enforces it",
            ));
        }
        let mut prerequisites = leaves.iter().filter_map(|it| it.event()?.unless_after.as_ref());
        if prerequisites.any(|it| it.is_check) {
            remarks.push(note(
                "where a host gives no exit status, as Codex does, the command is assumed to have \
                 succeeded unless its output reports a failure",
            ));
        }
        remarks.dedup();
        remarks
    }

    /// What to say of a path that starts with `/` in the sense of `.gitignore`.
    pub fn misrooted_path(&self, site: &Site) -> Option<String> {
        let mut globs = Vec::new();
        for pattern in self.patterns() {
            if let Pattern::Files { globs: own, .. } | Pattern::Adds { globs: own, .. } = pattern {
                globs.extend(own);
            }
            for source in pattern.sources() {
                if let SourceOrigin::Files(own) = &source.origin {
                    globs.extend(own);
                }
            }
        }
        globs.into_iter().find_map(|glob| misrooted(site, glob.below_root()?))
    }

    /// The programs that its `run` patterns name, and the folders in which its paths start.
    pub fn subjects(&self) -> (Vec<String>, Vec<&str>) {
        let (mut programs, mut folders) = (Vec::new(), Vec::new());
        for pattern in self.patterns() {
            match pattern {
                Pattern::Run(command) => programs.extend(command.clues().into_iter().take(1)),
                Pattern::Files { globs, .. } | Pattern::Adds { globs, .. } => {
                    folders.extend(globs.iter().filter_map(|glob| glob.top()))
                }
                _ => {}
            }
        }
        (programs, folders)
    }
}

fn note(message: impl Into<String>) -> Remark {
    Remark { is_fault: false, message: message.into() }
}

fn about_call(call: &CallPattern) -> Option<Remark> {
    let tool = &call.tool;
    let Some((_, fields)) = HOOK_TOOLS.iter().find(|(name, _)| name == tool) else {
        return Some(note(format!(
            "`{tool}` is none of shell, read_file, write_file, http and mcp, so it holds only for \
             a tool of exactly that name"
        )));
    };
    let tests = call.tests();
    let mut named = tests.iter().filter_map(|(field, _)| *field);
    if let Some(field) = named.find(|it| tool != "mcp" && !fields.contains(&usual_field(it))) {
        let fix = Problem::unknown(0, "field", field, fields.iter().copied()).fix;
        let message = format!("`{tool}` has no field `{field}`: {fix}");
        return Some(Remark { is_fault: true, message });
    }
    tests.iter().find_map(|test| match test {
        (Some("command"), Test::Has(Text::Plain(text))) if text.contains(" -") => Some(note(
            format!("`~` knows one spelling; `never run {text}` would hold for all of them"),
        )),
        _ => None,
    })
}
