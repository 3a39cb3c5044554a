//! Whether a call comes near enough to a rule for its passing to say something about the rule.

use super::attempt::Attempt;
use super::calls::View;
use super::language::{Pattern, Rule, Verb};

impl Rule {
    /// Whether the call uses a tool, or runs a program, that the rule speaks of.
    pub fn concerns(&self, attempt: &Attempt) -> bool {
        let uses = |tool: &str| !attempt.views(tool).is_empty();
        let runs = |program: &String| {
            attempt.views("shell").into_iter().any(|(_, view)| {
                let View::Shell(command) = view else { return false };
                command.line().split(' ').next().and_then(|it| it.rsplit('/').next())
                    == Some(program)
            })
        };
        self.patterns().any(|pattern| match pattern {
            Pattern::Call(call) => uses(&call.tool),
            Pattern::Run(command) => command.clues().first().is_some_and(runs),
            Pattern::Files { verb: Verb::Read, .. } => uses("read_file"),
            Pattern::Files { .. } | Pattern::Adds { .. } => uses("write_file"),
            Pattern::Send(_) => uses("http"),
            Pattern::Either(_) => false,
        })
    }
}
