//! The tools of `jackstay mcp`.
//!
//! Those about code run the command of the same name, in a process of its own: a test runner then cannot reach our
//! output, and a call can be cancelled.

use std::sync::Arc;

use jackstay_engine::{
    DecisionDraft, DecisionStatus, Site, check_decision, open_decisions, record_decision,
    save_checkpoint,
};
use rmcp::model::{Tool, ToolAnnotations};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::commands::decision::in_full;
use crate::error::Error;

const MOST_LISTED: usize = 40;

/// What a call comes to.
pub(super) enum Work {
    /// The arguments of one of our commands.
    Command(Vec<String>),
    Here(Job),
}

/// It is given the caller's name.
type Job = Box<dyn FnOnce(&Site, &str) -> Result<String, Error> + Send>;

#[derive(PartialEq)]
enum Effect {
    Reads,
    Records,
    RunsTheProject,
}

trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const ABOUT: &str;
    const EFFECT: Effect = Effect::Reads;

    fn work(self) -> Work;
}

pub(super) struct Entry {
    pub name: &'static str,
    pub describe: fn() -> Tool,
    pub read: fn(Value) -> serde_json::Result<Work>,
}

const fn entry<T: Call>() -> Entry {
    Entry {
        name: T::NAME,
        describe: describe::<T>,
        read: |it| serde_json::from_value(it).map(T::work),
    }
}

pub(super) static TOOLS: [Entry; 11] = [
    entry::<CheckDecisions>(),
    entry::<RecordDecision>(),
    entry::<GetDecision>(),
    entry::<Checkpoint>(),
    entry::<Scope>(),
    entry::<Uses>(),
    entry::<Check>(),
    entry::<Test>(),
    entry::<Suspects>(),
    entry::<Interfere>(),
    entry::<ProposeScar>(),
];

/// In the plainest form of schema, which costs the fewest tokens and which every model's API takes.
fn describe<T: Call>() -> Tool {
    let whole = schemars::schema_for!(T).to_value();
    let plain = |(name, field): (&String, &Value)| {
        let mut own = serde_json::json!({ "type": field["type"].get(0).unwrap_or(&field["type"]) });
        for key in ["items", "description"].into_iter().filter(|it| !field[it].is_null()) {
            own[key] = field[key].clone();
        }
        (name.clone(), own)
    };
    let properties =
        Value::from_iter(whole["properties"].as_object().into_iter().flatten().map(plain));
    let required = whole.get("required").map(|it| ("required".to_owned(), it.clone()));
    let schema = [("type".to_owned(), "object".into()), ("properties".to_owned(), properties)];
    let hints = match T::EFFECT {
        Effect::Reads => Some(ToolAnnotations::new().read_only(true)),
        Effect::Records => Some(ToolAnnotations::new().destructive(false).open_world(false)),
        Effect::RunsTheProject => None,
    };
    let tool = Tool::new(T::NAME, T::ABOUT, Arc::new(schema.into_iter().chain(required).collect()));
    hints.into_iter().fold(tool, Tool::annotate)
}

/// An option's value is joined to it, and operands come after `--`, so that no text can pass for an option.
fn command<const N: usize>(
    words: &str,
    options: [(&str, Option<String>); N],
    operand: Option<String>,
) -> Work {
    let options =
        options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
    let operand =
        operand.filter(|it| !it.is_empty()).into_iter().flat_map(|it| ["--".to_owned(), it]);
    Work::Command(words.split(' ').map(str::to_owned).chain(options).chain(operand).collect())
}

#[derive(Deserialize, JsonSchema)]
struct CheckDecisions {
    /// Leave out to list all
    topic: Option<String>,
    /// To have it judged
    choice: Option<String>,
}

impl Call for CheckDecisions {
    const NAME: &str = "check_decisions";
    const ABOUT: &str = "See what is already decided. Call before an architectural choice, such as a database or library.";

    fn work(self) -> Work {
        Work::Here(Box::new(move |site, _| {
            let book = open_decisions(site)?;
            let [topic, choice] =
                [self.topic, self.choice].map(|it| it.filter(|it| !it.trim().is_empty()));
            let near = match topic
                .as_ref()
                .map(|it| check_decision(&book, it, choice.as_deref()))
                .transpose()?
            {
                Some(judged) if choice.is_some() => return Ok(judged.to_string()),
                near => near.unwrap_or_default().related,
            };
            // Words may not show what bears on a topic, so the others follow in brief.
            let is_current =
                |status| matches!(status, DecisionStatus::Active | DecisionStatus::Held);
            let mut others = book.all();
            others.retain(|it| is_current(it.status) && near.iter().all(|near| near.id != it.id));
            let mut lines = Vec::from_iter(near.iter().map(|it| it.with_reason()));
            lines.extend((topic.is_some() && !others.is_empty()).then(|| "Others:".to_owned()));
            let brief = others.iter().rev().take(MOST_LISTED).rev();
            lines.extend(
                brief.map(|it| format!("{it}{}", if it.is_active() { "" } else { " (HELD)" })),
            );
            lines.extend(
                others
                    .len()
                    .checked_sub(MOST_LISTED + 1)
                    .map(|it| format!("And {} older ones.", it + 1)),
            );
            Ok(if lines.is_empty() {
                "Nothing is decided yet.".to_owned()
            } else {
                lines.join("\n")
            })
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
struct RecordDecision {
    topic: String,
    choice: String,
    reason: String,
    /// Paths or definitions that it governs
    governs: Option<Vec<String>>,
    /// As for propose_scar
    rule: Option<String>,
}

impl Call for RecordDecision {
    const NAME: &str = "record_decision";
    const ABOUT: &str =
        "Record an architectural choice for all agents. If the reply is HELD, do not build on it.";
    const EFFECT: Effect = Effect::Records;

    fn work(self) -> Work {
        let Self { topic, choice, reason, governs, rule } = self;
        let (governs, rule) = (governs.unwrap_or_default(), rule.filter(|it| !it.is_empty()));
        let draft = DecisionDraft { topic, choice, reason, governs, rule };
        Work::Here(Box::new(|site, agent| {
            Ok(record_decision(&mut open_decisions(site)?, draft, agent)?.to_string())
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
struct GetDecision {
    /// An id may be all digits, and be sent as a number.
    #[schemars(with = "String", description = "Its id")]
    decision_id: Value,
}

impl Call for GetDecision {
    const NAME: &str = "get_decision";
    const ABOUT: &str = "Read one decision in full.";

    fn work(self) -> Work {
        let id =
            self.decision_id.as_str().map_or_else(|| self.decision_id.to_string(), str::to_owned);
        Work::Here(Box::new(move |site, _| Ok(in_full(open_decisions(site)?.get(&id)?.0, None))))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Checkpoint {
    label: String,
    note: Option<String>,
}

impl Call for Checkpoint {
    const NAME: &str = "checkpoint";
    const ABOUT: &str = "Save the files under a label, before a risky change.";
    const EFFECT: Effect = Effect::Records;

    fn work(self) -> Work {
        Work::Here(Box::new(move |site, _| {
            let (saved, _) = save_checkpoint(site, &self.label)?;
            let note = self
                .note
                .filter(|it| !it.is_empty())
                .map(|it| format!(" ({it})"))
                .unwrap_or_default();
            Ok(format!(
                "Saved as `{}`{note}. `jackstay rewind {} -r WHY` goes back to it.",
                saved.subject, saved.id
            ))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Scope {
    /// Such as Cart.total, or FILE:LINE
    #[serde(alias = "name")]
    target: String,
    /// In tokens
    budget: Option<u32>,
}

impl Call for Scope {
    const NAME: &str = "scope";
    const ABOUT: &str =
        "Read a definition with what it uses and what uses it. Cheaper than reading files.";

    fn work(self) -> Work {
        command("scope", [("budget", self.budget.map(|it| it.to_string()))], Some(self.target))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Uses {
    #[serde(alias = "target")]
    name: String,
    depth: Option<u16>,
}

impl Call for Uses {
    const NAME: &str = "uses";
    const ABOUT: &str = "List where a definition is used, and which tests enter it.";

    fn work(self) -> Work {
        command("uses", [("depth", self.depth.map(|it| it.to_string()))], Some(self.name))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Check {
    /// A commit; by default HEAD
    base: Option<String>,
    /// refactor, no-api-change or tested
    claim: Option<String>,
}

impl Call for Check {
    const NAME: &str = "check";
    const ABOUT: &str = "Find what your changes broke: callers, interfaces, weak or missing tests.";

    fn work(self) -> Work {
        // What follows `--` would be for the compiler, and no commit's name starts with a dash.
        let base =
            self.base.map(|it| it.trim_start_matches('-').to_owned()).filter(|it| !it.is_empty());
        let claim = self.claim.filter(|it| !it.is_empty()).map(|it| format!("--claim={it}"));
        Work::Command(["check".to_owned()].into_iter().chain(claim).chain(base).collect())
    }
}

#[derive(Deserialize, JsonSchema)]
struct Test {
    all: Option<bool>,
    dry_run: Option<bool>,
}

impl Call for Test {
    const NAME: &str = "test";
    const ABOUT: &str = "Run the tests that your changes can reach.";
    const EFFECT: Effect = Effect::RunsTheProject;

    fn work(self) -> Work {
        let flag = |is_on: Option<bool>, word| if is_on == Some(true) { word } else { "" };
        command(
            &format!(
                "test --brief{}{}",
                flag(self.all, " --all"),
                flag(self.dry_run, " --dry-run")
            ),
            [],
            None,
        )
    }
}

#[derive(Deserialize, JsonSchema)]
struct Suspects {
    test: String,
}

impl Call for Suspects {
    const NAME: &str = "suspects";
    const ABOUT: &str =
        "List what changed in a failing test's reach since it passed, and who changed it.";

    fn work(self) -> Work {
        command("suspects", [], Some(self.test))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Interfere {
    /// By default, the other worktrees
    branch: Option<String>,
}

impl Call for Interfere {
    const NAME: &str = "interfere";
    const ABOUT: &str = "Find other agents' work that does not go with yours.";

    fn work(self) -> Work {
        command("interfere", [], self.branch)
    }
}

#[derive(Deserialize, JsonSchema)]
struct ProposeScar {
    /// Such as: never run git push --force; never write "migrations/**"; must run pytest before git push
    rule: String,
    why: String,
    /// The mistake has not been made yet
    preventive: Option<bool>,
}

impl Call for ProposeScar {
    const NAME: &str = "propose_scar";
    const ABOUT: &str =
        "Propose a rule against a mistake that the user corrected. Only they can accept it.";
    const EFFECT: Effect = Effect::Records;

    fn work(self) -> Work {
        let words = if self.preventive == Some(true) {
            "scar propose --preventive"
        } else {
            "scar propose"
        };
        command(words, [("rule", Some(self.rule)), ("why", Some(self.why))], None)
    }
}
