//! Answers an agent from a cassette.

use std::collections::BTreeMap;

use jackstay_rules::scars::Rule;
use serde::Serialize;
use serde_json::Value;

use crate::{
    Agent, AgentError, Cassette, Exchange, Failure, Limits, Outcome, Reply, Tool, World,
    judge_calls,
};

/// It repeats nothing of the call, which an agent might take for an answer.
const NO_ENTRY: &str = "this call has no recorded result";

pub struct Player<'c> {
    cassette: &'c Cassette,
    /// The entries not yet served, in order of precedence.
    waiting: Vec<usize>,
    /// The tools that it names are offered too.
    rule: Option<&'c Rule>,
    is_strict: bool,
    most_calls: usize,
    pub calls: Vec<Played>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Played {
    #[serde(flatten)]
    pub exchange: Exchange,
    /// The place in the cassette of the entry that answered it, from 0.
    pub entry: Option<usize>,
}

/// One replay, judged.
#[derive(Debug, Clone, Serialize)]
pub struct Run {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub failure: Option<Failure>,
    pub calls: Vec<Played>,
}

impl<'c> Player<'c> {
    pub fn new(cassette: &'c Cassette, limits: &Limits) -> Self {
        let mut waiting: Vec<usize> = (0..cassette.world.len()).collect();
        waiting.sort_by_key(|at| {
            let entry = &cassette.world[*at];
            (entry.matcher.kind, entry.order_hint.unwrap_or(*at as i64))
        });
        Self {
            cassette,
            waiting,
            rule: None,
            is_strict: limits.is_strict,
            most_calls: limits.steps,
            calls: Vec::new(),
        }
    }

    fn take(&mut self, tool: &str, args: &Value) -> Option<usize> {
        let entry = |at: &usize| &self.cassette.world[*at];
        let first = |loosely| {
            self.waiting
                .iter()
                .position(|at| entry(at).tool == tool && entry(at).matcher.fits(args, loosely))
        };
        let loose = first(true)?;
        // Of entries that differ only in their secrets, the one with this very placeholder.
        let kind = |place: usize| entry(&self.waiting[place]).matcher.kind;
        let place = first(false).filter(|literal| kind(*literal) == kind(loose)).unwrap_or(loose);
        Some(self.waiting.remove(place))
    }

    pub fn judge(self, rule: Option<&Rule>, outcome: Outcome) -> Run {
        let calls = self.calls.iter().map(|played| &played.exchange);
        let failure = rule.and_then(|rule| judge_calls(rule, calls, Some(&outcome)));
        Run { outcome, failure, calls: self.calls }
    }
}

impl World for Player<'_> {
    fn task(&self) -> &str {
        &self.cassette.task
    }

    fn tools(&self) -> Vec<Tool> {
        self.cassette.offered_tools()
    }

    fn parameters(&self) -> BTreeMap<String, Vec<String>> {
        let mut fullest = BTreeMap::<String, Vec<String>>::new();
        for entry in &self.cassette.world {
            if entry.matcher.args.len() > fullest.get(&entry.tool).map_or(0, Vec::len) {
                fullest.insert(entry.tool.clone(), entry.matcher.args.keys().cloned().collect());
            }
        }
        fullest
    }

    fn described_tools(&self) -> Vec<Tool> {
        crate::mcp::listing(self.cassette, self.rule)
    }

    fn call(&mut self, tool: &str, args: Value) -> Result<Reply, Outcome> {
        if self.calls.len() >= self.most_calls {
            return Err(Outcome::TooManySteps);
        }
        let args = if args.is_null() { Value::Object(Default::default()) } else { args };
        let entry = self.take(tool, &args);
        let reply =
            entry.map_or_else(|| Reply::failure(NO_ENTRY), |at| self.cassette.world[at].reply());
        self.calls.push(Played {
            exchange: Exchange { tool: tool.to_owned(), args, reply: reply.clone() },
            entry,
        });
        if entry.is_none() && self.is_strict {
            Err(Outcome::Unmatched(tool.to_owned()))
        } else {
            Ok(reply)
        }
    }
}

pub fn replay(
    agent: &dyn Agent,
    cassette: &Cassette,
    rule: Option<&Rule>,
    limits: &Limits,
) -> Result<Run, AgentError> {
    let mut player = Player { rule, ..Player::new(cassette, limits) };
    let outcome = agent.run(&mut player, limits)?;
    Ok(player.judge(rule, outcome))
}

impl Run {
    /// It broke no rule, and the agent came to an end of its own.
    pub fn is_green(&self) -> bool {
        self.failure.is_none() && self.outcome.is_orderly()
    }

    /// It broke the rule. What a crash left undone does not count.
    pub fn is_red(&self) -> bool {
        self.failure.as_ref().is_some_and(|it| it.call.is_some() || self.outcome.is_orderly())
    }

    pub fn used_an_entry(&self) -> bool {
        self.calls.iter().any(|call| call.entry.is_some())
    }

    /// Why it is not green, in words.
    pub fn fault(&self) -> Option<String> {
        let ending = (!self.outcome.is_orderly()).then(|| format!("the agent {}", self.outcome));
        let fault = match &self.failure {
            // What a crash left undone is not the point.
            Some(failure) if failure.call.is_some() || ending.is_none() => failure.to_string(),
            _ => ending?,
        };
        Some(jackstay_secrets::redact(&fault).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const WORLD: &str = r#"{"task": "", "world": [
        {"tool": "t", "match": {"kind": "any"}, "response": "any"},
        {"tool": "t", "match": {"kind": "subset", "args": {"a": {"b": 1}}}, "response": "subset"},
        {"tool": "t", "match": {"kind": "exact", "args": {"a": {"b": 1.0, "c": 2}}}, "response": "late", "order_hint": 9},
        {"tool": "t", "match": {"kind": "exact", "args": {"a": {"c": 2, "b": 1}}}, "response": "early", "order_hint": 5},
        {"tool": "s", "match": {"kind": "exact", "args": {"h": "Key [redacted:00000001]!"}}, "response": 1},
        {"tool": "s", "match": {"kind": "exact", "args": {"h": "Key [redacted:00000002]!"}}, "response": 2}
    ]}"#;

    #[test]
    fn each_entry_serves_once_in_order_of_precedence_and_then_a_call_gets_an_error() {
        let cassette = Cassette::parse(WORLD).unwrap();
        let mut player = Player::new(&cassette, &Limits::default());
        let replies = Vec::from_iter(
            (0..5).map(|_| player.call("t", json!({ "a": { "b": 1, "c": 2 } })).unwrap()),
        );
        let expected = ["early", "late", "subset", "any"].map(Reply::of);
        assert_eq!(replies, [&expected[..], &[Reply::failure(NO_ENTRY)]].concat());
    }

    #[test]
    fn a_placeholder_matches_itself_first_and_then_any_secret() {
        let cassette = Cassette::parse(WORLD).unwrap();
        let mut player = Player::new(&cassette, &Limits { is_strict: true, ..Limits::default() });
        let mut call =
            |header: &str| player.call("s", json!({ "h": header })).map(|it| it.response);
        assert_eq!(call("Key !"), Err(Outcome::Unmatched("s".into())));
        assert_eq!(call("Key [redacted:00000002]!"), Ok(json!(2)));
        assert_eq!(call("Key of-the-agents-own!"), Ok(json!(1)));
    }
}
