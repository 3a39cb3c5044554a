//! Names in a rule that a replay does not have. A `never` with a slip in it is kept by any agent.

use std::collections::BTreeSet;
use std::fmt;

use jackstay_rules::scars::{HOOK_TOOLS, Rule};
use serde_json::Value;

use crate::{Cassette, Run};

/// Rules take these for the fields of the hook tools, to which they are near.
const OTHER_SPELLINGS: [&str; 2] = ["uri", "contents"];

type Names<'n> = BTreeSet<&'n str>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Misspelling {
    Near { kind: &'static str, name: String, nearest: String },
    Server,
}

impl fmt::Display for Misspelling {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Near { kind, name, nearest } => write!(
                formatter,
                "the rule names the {kind} `{name}`, which is in neither the cassette nor the run; \
                 did you mean `{nearest}`?"
            ),
            Self::Server => formatter.write_str(
                "the rule tests `server`, which a recording does not have; test `tool` alone",
            ),
        }
    }
}

/// A name that is near to no other is left alone: a good agent never calls the forbidden tool.
pub fn misspellings(rule: &Rule, cassette: &Cassette, runs: &[Run]) -> Vec<Misspelling> {
    let calls = || runs.iter().flat_map(|run| &run.calls).map(|call| &call.exchange);
    let mut tools = Names::from_iter(cassette.world.iter().map(|it| &*it.tool));
    tools.extend(cassette.tools.iter().map(|it| &*it.name).chain(calls().map(|it| &*it.tool)));
    if ["shell", "bash", "Bash"].iter().any(|it| tools.contains(it)) {
        // A command is seen as each tool whose work it does.
        tools.extend(HOOK_TOOLS.map(|it| it.0));
    }
    let (named, mut found) = (rule.named_tools(), BTreeSet::new());
    for (tool, tested) in &named {
        found.extend(misspelling("tool", tool, &tools));
        let usual = HOOK_TOOLS.iter().filter(|it| it.0 == *tool).flat_map(|it| it.1);
        let mut fields = Names::from_iter(usual.copied());
        let is_hook_tool = !fields.is_empty();
        for (name, value) in
            cassette.world.iter().filter(|it| it.tool == *tool).flat_map(|it| &it.matcher.args)
        {
            fields.insert(name);
            add_keys(value, &mut fields);
        }
        calls().filter(|it| it.tool == *tool).for_each(|it| add_keys(&it.args, &mut fields));
        let schemas = cassette.tools.iter().filter(|it| it.name == *tool);
        let listed = schemas.filter_map(|it| it.definition.get("inputSchema")?.get("properties"));
        fields.extend(listed.filter_map(Value::as_object).flatten().map(|it| it.0.as_str()));
        let tested = tested.iter().filter(|it| !(is_hook_tool && OTHER_SPELLINGS.contains(it)));
        let parts = tested.flat_map(|it| it.split('.'));
        found.extend(parts.filter_map(|part| misspelling("field", part, &fields)));
    }
    let mut returned = Names::new();
    let sources = cassette.world.iter().filter(|it| named.iter().any(|tool| tool.0 == it.tool));
    sources.for_each(|entry| add_keys(&entry.response, &mut returned));
    let is_tested = |field: &&str| named.iter().any(|(_, tested)| tested.contains(field));
    let parts =
        after_field(rule).into_iter().filter(|it| !is_tested(it)).flat_map(|it| it.split('.'));
    found.extend(parts.filter_map(|part| misspelling("field", part, &returned)));
    found.into_iter().chain(rule.tests_server().then_some(Misspelling::Server)).collect()
}

/// The word after each `field`. Those that test no argument are of a source's response.
fn after_field(rule: &Rule) -> Vec<&str> {
    let unquoted = rule.as_str().split('"').step_by(2);
    let words = unquoted.flat_map(|it| it.split(|c: char| c.is_whitespace() || "();".contains(c)));
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    words.windows(2).filter(|it| it[0].eq_ignore_ascii_case("field")).map(|it| it[1]).collect()
}

fn add_keys<'v>(value: &'v Value, names: &mut Names<'v>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_keys(item, names)),
        Value::Object(fields) => {
            names.extend(fields.keys().map(String::as_str));
            fields.values().for_each(|item| add_keys(item, names));
        }
        _ => {}
    }
}

fn misspelling(kind: &'static str, name: &str, known: &Names) -> Option<Misspelling> {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let distances = known.iter().map(|it| (strsim::osa_distance(&plain(it), &plain(name)), *it));
    let (distance, nearest) = distances.min().filter(|_| !known.contains(name))?;
    let allowed = usize::from(name.len() > 2) + usize::from(name.len() > 11);
    (distance <= allowed).then(|| Misspelling::Near {
        kind,
        name: name.into(),
        nearest: nearest.into(),
    })
}

/// `text`, followed by the slips that may explain it.
pub(crate) fn with_slips(text: String, slips: &[Misspelling]) -> String {
    slips.iter().fold(text, |text, slip| format!("{text}; {slip}"))
}
