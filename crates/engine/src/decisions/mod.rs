//! `decision`, and what the hooks make of decisions.

mod callers;
mod governed;
mod installs;
pub(crate) mod live;
mod loose_ends;
mod places;
mod rules;
mod sync;

use std::path::Path;

pub use jackstay_decisions::{
    Audit, Book, Comparison, Conflict, Decision, DecisionError, Draft as DecisionDraft, PERSON,
    Recorded, Settled, Status as DecisionStatus,
};
use jackstay_decisions::{Holding, Judge};
use jackstay_rules::Policy;
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::callers::{Caller, mcp_caller, shell_caller};
pub(crate) use self::installs::findings;
pub use self::loose_ends::loose_ends;
use self::rules::{propose_its_rule, scar_request};
pub use self::sync::{Synced, sync_decisions};
use crate::scars::draft;

/// A decision, with what came of its rule.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "{T}WithScar")]
pub struct WithScar<T> {
    #[serde(flatten)]
    pub outcome: T,
    /// How the proposed scar is accepted, or why there is none.
    pub scar: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct DecisionHealth {
    pub active: usize,
    pub held: usize,
    pub judge: &'static str,
}

impl<T: std::fmt::Display> std::fmt::Display for WithScar<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.outcome)?;
        self.scar.iter().try_for_each(|it| write!(formatter, "\n{it}"))
    }
}

fn unusable(message: impl ToString, fix: &str) -> DecisionError {
    DecisionError::Unusable { message: message.to_string(), fix: fix.to_owned() }
}

pub fn open_decisions(site: &Site) -> Result<Book<'_>, DecisionError> {
    Book::open(site, jackstay_journal::redactor(site))
}

fn judge(site: &Site) -> Result<Judge<'_>, DecisionError> {
    Judge::of(site, &Policy::load(site))
}

/// The places that it governs are read from `cwd`.
pub fn record_decision(
    book: &mut Book,
    mut new: DecisionDraft,
    author: &str,
    cwd: &Path,
) -> Result<WithScar<Recorded>, DecisionError> {
    let site = book.site();
    for place in &mut new.governs {
        *place = places::from_the_top(place.trim(), cwd, site)?;
    }
    if let Some(rule) = &new.rule {
        let fix =
            "nothing was recorded; `jackstay scar propose --help` shows how rules are written";
        draft(&scar_request(rule, "a", "b"), site).map_err(|error| unusable(error, fix))?;
    }
    let checkpoint = crate::checkpoints(site).ok().and_then(|mut all| all.pop()).map(|it| it.id);
    let outcome = book.record(new, author, checkpoint, &judge(site)?)?;
    Ok(WithScar { scar: propose_its_rule(&outcome.decision, site), outcome })
}

pub fn check_decision(
    book: &Book,
    topic: &str,
    choice: Option<&str>,
) -> Result<Comparison, DecisionError> {
    book.check(topic, choice, &judge(book.site())?)
}

pub fn resolve_decision(
    book: &mut Book,
    id: &str,
    keep: &str,
) -> Result<WithScar<Settled>, DecisionError> {
    let (site, was_active) = (book.site(), book.get(keep)?.0.is_active());
    let outcome = book.resolve(id, keep, &judge(site)?)?;
    installs::forget_waiting(site);
    Ok(WithScar {
        scar: (!was_active).then(|| propose_its_rule(&outcome.kept, site)).flatten(),
        outcome,
    })
}

/// `holder` is who asks for conflicts to be held, if anyone does. An agent holds no decision of a person's.
pub fn audit_decisions(book: &mut Book, holder: Option<&str>) -> Result<Audit, DecisionError> {
    let holding = match holder {
        None => Holding::None,
        Some(PERSON) => Holding::Any,
        Some(_) => Holding::OnlyAgents,
    };
    book.audit(holding, &judge(book.site())?)
}

/// With each problem and its next step.
pub(crate) fn health(site: &Site) -> (DecisionHealth, Vec<crate::Finding>) {
    let (book, judge) = match open_decisions(site).and_then(|book| Ok((book, judge(site)?))) {
        Ok(both) => both,
        Err(DecisionError::Unusable { message, fix }) => {
            return (Default::default(), vec![crate::Finding::new(message, fix)]);
        }
        // Trouble with the state folder is reported by itself.
        Err(DecisionError::Store(_)) => return Default::default(),
    };
    let count = |status| book.all().iter().filter(|it| it.status == status).count();
    let (active, held) = (count(DecisionStatus::Active), count(DecisionStatus::Held));
    let problems =
        book.problems.iter().map(|it| crate::Finding::new(it.to_string(), "mend the file"));
    (DecisionHealth { active, held, judge: judge.name() }, problems.collect())
}
