//! Reads a `policy.yaml`, or a file of GuardMe's, which has the same shape.

use std::path::Path;

use super::pattern::Matcher;
use super::yaml::{self, Node, Value};
use super::{Key, Lift, PathAction, PolicyRule, Problem, Profile, Source, dead, salvage};
use crate::catalogue::liftable;

const OTHER_KEYS: [&str; 3] = ["version", "profile", "lift"];
const RULE_FIELDS: [&str; 3] = ["pattern", "actions", "reason"];

/// What could be read of a file. A faulty entry is left out, never widened.
#[derive(Default)]
pub struct RulesFile {
    pub profile: Option<Profile>,
    pub lifted: Vec<Lift>,
    pub rules: Vec<PolicyRule>,
    pub problems: Vec<Problem>,
}

pub struct Reader<'a> {
    pub path: &'a Path,
    pub home: &'a Path,
    pub project: &'a Path,
    /// Only the user's own `policy.yaml` may lift a built-in rule.
    pub may_lift: bool,
}

impl Reader<'_> {
    pub fn read(&self, text: &str) -> RulesFile {
        let mut file = RulesFile::default();
        match yaml::parse(text) {
            Ok(Node { value: Value::Map(entries), .. }) => {
                for (key, value) in &entries {
                    let outcome = self.read_entry(key, value, &mut file);
                    file.problems.extend(outcome.err());
                }
            }
            Ok(Node { value: Value::Empty, .. }) => {}
            Ok(Node { line, .. }) => {
                file.problems.push(Problem::new(
                    line,
                    "the file is not a set of keys",
                    "start with a key such as `denyPaths:`",
                ));
            }
            Err(problem) => {
                for (key, value) in &salvage::entries(text) {
                    let _ = self.read_entry(key, value, &mut file);
                }
                // Any others may only be echoes of this one.
                file.problems = vec![problem];
            }
        }
        file
    }

    /// A key that is given twice counts both times.
    fn read_entry(&self, key: &Node, value: &Node, file: &mut RulesFile) -> Result<(), Problem> {
        let (line, name) = (key.line, key.text().unwrap_or_default());
        let items = || {
            value.items().ok_or_else(|| {
                Problem::new(
                    value.line,
                    format!("`{name}` is not a list"),
                    "start each item with `- `",
                )
            })
        };
        match (name, Key::ALL.into_iter().find(|key| key.name() == name)) {
            (_, Some(key)) => {
                for item in items()? {
                    match self.read_rule(key, item) {
                        Ok(rule) => match dead::slip(&rule) {
                            Some(problem) => file.problems.push(problem),
                            None => file.rules.push(rule),
                        },
                        Err(problem) => file.problems.push(problem),
                    }
                }
            }
            ("version", _) if value.text() == Some("1") => {}
            ("version", _) => {
                return Err(Problem::new(
                    line,
                    "this version is not known",
                    "write `version: 1`, or upgrade Jackstay",
                ));
            }
            ("profile", _) => {
                file.profile =
                    Some(choose(value, "profile", Profile::ALL.into_iter(), Profile::name)?)
            }
            ("lift", _) if self.may_lift => {
                for item in items()? {
                    let id = choose(item, "liftable rule", liftable(), |id| id)?;
                    file.lifted.push(Lift { id, source: self.source(item) });
                }
            }
            ("lift", _) => {
                return Err(Problem::new(
                    line,
                    "only your own policy can lift a built-in rule",
                    "move `lift` to ~/.config/jackstay/policy.yaml",
                ));
            }
            ("mode" | "features" | "roots", _) => {
                return Err(Problem::new(
                    line,
                    format!("`{name}` is a setting, not a rule"),
                    "move it to config.toml, beside this file",
                ));
            }
            _ => {
                return Err(Problem::unknown(
                    line,
                    "key",
                    name,
                    Key::ALL.map(Key::name).into_iter().chain(OTHER_KEYS),
                ));
            }
        }
        Ok(())
    }

    fn read_rule(&self, key: Key, item: &Node) -> Result<PolicyRule, Problem> {
        if let Value::Map(fields) = &item.value {
            let names =
                || fields.iter().map(|(name, _)| (name.line, name.text().unwrap_or_default()));
            if let Some((line, name)) = names().find(|(_, name)| !RULE_FIELDS.contains(name)) {
                return Err(Problem::unknown(line, "field", name, RULE_FIELDS.into_iter()));
            }
            if let Some((line, _)) = names().filter(|(_, name)| *name == "pattern").nth(1) {
                return Err(Problem::new(
                    line,
                    "this rule has two patterns",
                    "start the second with `- `",
                ));
            }
            if let Some((line, _)) = names().filter(|(_, name)| *name == "actions").nth(1) {
                return Err(Problem::new(line, "`actions` is given twice", "join the two lists"));
            }
        }
        let pattern =
            item.field("pattern").unwrap_or(item).text().map(str::trim).filter(|it| !it.is_empty());
        let pattern = pattern.ok_or_else(|| {
            Problem::new(item.line, "this rule has no pattern", "add `pattern: \"...\"`, in quotes")
        })?;
        let actions = match item.field("actions") {
            None => Vec::new(),
            Some(actions) => {
                let listed = actions.items().filter(|items| !items.is_empty());
                let listed = listed.ok_or_else(|| {
                    Problem::new(
                        actions.line,
                        "`actions` lists nothing",
                        "leave it out to mean all of them",
                    )
                })?;
                let read = |it| choose(it, "action", PathAction::ALL.into_iter(), PathAction::name);
                let listed: Vec<_> = listed.iter().map(read).collect::<Result<_, _>>()?;
                if key.takes_actions() {
                    listed
                } else if listed.iter().all(|it| restates(key, *it)) {
                    Vec::new()
                } else {
                    let message = format!("`{}` takes no actions", key.name());
                    let fix = "remove them, or use `denyPaths` or `allowPaths`";
                    return Err(Problem::new(actions.line, message, fix));
                }
            }
        };
        let matcher = if key.is_for_commands() {
            Matcher::for_commands(pattern)
        } else {
            Matcher::for_paths(pattern, self.home, self.project)
        };
        Ok(PolicyRule {
            key,
            pattern: pattern.to_owned(),
            actions,
            reason: item.field("reason").and_then(Node::text).map(str::to_owned),
            source: self.source(item),
            is_trusted: false,
            matcher,
        })
    }

    fn source(&self, node: &Node) -> Source {
        Source { file: self.path.to_owned(), line: node.line }
    }
}

/// The one of `known` that `node` names, in any letter case.
fn choose<T: Copy>(
    node: &Node,
    what: &str,
    known: impl Iterator<Item = T> + Clone,
    name: fn(T) -> &'static str,
) -> Result<T, Problem> {
    let word = node.text().unwrap_or_default();
    let found = known.clone().find(|it| name(*it).eq_ignore_ascii_case(word));
    found.ok_or_else(|| Problem::unknown(node.line, what, word, known.map(name)))
}

/// GuardMe writes out the actions that a key's name already implies.
fn restates(key: Key, action: PathAction) -> bool {
    use PathAction::{Delete, List, Move, Read, Rename};
    match key {
        Key::ZeroAccessPaths | Key::ProtectedCredentialPaths => true,
        Key::ReadOnlyPaths => matches!(action, Read | List),
        Key::NoDeletePaths => matches!(action, Delete | Move | Rename),
        _ => false,
    }
}
