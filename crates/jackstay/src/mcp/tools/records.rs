//! The tools for decisions and checkpoints, which the server carries out itself.

use jackstay_engine::{
    Book, Decision, DecisionDraft, check_decision, open_decisions, record_decision, save_checkpoint,
};
use jackstay_model::text::printable;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Effect, Work};
use crate::commands::checkpoint::gaps_in;
use crate::commands::decision::in_full;

const MOST_LISTED: usize = 40;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckDecisions {
    /// Leave out to list all
    topic: Option<String>,
    /// To have it judged
    choice: Option<String>,
}

/// The newest active and held ones, apart from those that were `shown`.
fn in_brief(book: &Book, shown: &[Decision]) -> Vec<String> {
    let mut all = book.all();
    all.retain(|it| it.is_live() && shown.iter().all(|shown| shown.id != it.id));
    let older = all.len().saturating_sub(MOST_LISTED);
    let line = |it: &&Decision| format!("{it}{}", if it.is_active() { "" } else { " (HELD)" });
    let more = (older > 0).then(|| format!("And {older} older ones."));
    all[older..].iter().map(line).chain(more).collect()
}

impl Call for CheckDecisions {
    const NAME: &str = "check_decisions";
    const ABOUT: &str = "See what is already decided. Call before an architectural choice, such as a database \
        or library.";

    fn work(self) -> Work {
        Work::Here(Box::new(move |site, _, _| {
            let book = open_decisions(site)?;
            let [topic, choice] =
                [self.topic, self.choice].map(|it| it.filter(|it| !it.trim().is_empty()));
            let ask = |choice| check_decision(&book, topic.as_deref().unwrap_or_default(), choice);
            let (mut lines, near) = match (&topic, choice.as_deref()) {
                (None, None) => Default::default(),
                (Some(_), None) => {
                    let near = ask(None)?.related;
                    (Vec::from_iter(near.iter().map(Decision::with_reason)), near)
                }
                (_, choice) => {
                    let judged = ask(choice)?;
                    if topic.is_some() || !judged.conflicts.is_empty() {
                        return Ok(judged.to_string());
                    }
                    (vec![judged.to_string()], [judged.agrees, judged.related].concat())
                }
            };
            // Words may not show what bears on the question, so the others follow in brief.
            let others = in_brief(&book, &near);
            let was_asked = topic.is_some() || choice.is_some();
            lines.extend((was_asked && !others.is_empty()).then(|| "Others:".to_owned()));
            lines.extend(others);
            Ok(if lines.is_empty() {
                "Nothing is decided yet.".to_owned()
            } else {
                lines.join("\n")
            })
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordDecision {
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
        Work::Here(Box::new(|site, agent, cwd| {
            Ok(record_decision(&mut open_decisions(site)?, draft, agent, cwd)?.to_string())
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetDecision {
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
        Work::Here(Box::new(move |site, _, _| Ok(in_full(open_decisions(site)?.get(&id)?.0, None))))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Checkpoint {
    label: String,
    note: Option<String>,
}

impl Call for Checkpoint {
    const NAME: &str = "checkpoint";
    const ABOUT: &str = "Save the files under a label, before a risky change.";
    const EFFECT: Effect = Effect::Records;

    fn work(self) -> Work {
        Work::Here(Box::new(move |site, _, _| {
            let (saved, unsaved) = save_checkpoint(site, &self.label)?;
            let note = self.note.filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
            let done = format!(
                "Saved as `{}`{}. `jackstay rewind {} -r WHY` goes back to it.",
                saved.subject,
                note.unwrap_or_default(),
                saved.id
            );
            let gaps = gaps_in(&saved, &unsaved).take(MOST_LISTED);
            let warnings = gaps.map(|it| format!("\nwarning: {}", printable(&it)));
            Ok(done + &String::from_iter(warnings))
        }))
    }
}
