//! `decision`, and what the hooks make of decisions.

mod callers;
mod governed;
mod installs;
pub(crate) mod live;
mod sync;

use jackstay_decisions::Judge;
pub use jackstay_decisions::{
    Audit, Book, Comparison, Conflict, Decision, DecisionError, Draft as DecisionDraft, PERSON,
    Recorded, Settled, Status as DecisionStatus,
};
use jackstay_rules::Policy;
use jackstay_worktree::Site;
use serde::Serialize;

pub use self::callers::{Caller, mcp_caller, shell_caller};
pub(crate) use self::installs::findings;
pub use self::sync::{Synced, sync_decisions};
use crate::scars::{ProposeRequest, draft, propose_scar};

/// A decision, with what came of its rule.
#[derive(Debug, Serialize)]
pub struct WithScar<T> {
    #[serde(flatten)]
    pub outcome: T,
    /// How the proposed scar is accepted, or why there is none.
    pub scar: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize)]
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

fn scar_request(rule: &str, topic: &str, choice: &str) -> ProposeRequest {
    let why = jackstay_model::text::shorten(&format!("It was decided: {topic}: {choice}"), 400)
        .into_owned();
    ProposeRequest { rule: rule.to_owned(), why, is_preventive: true, ..ProposeRequest::default() }
}

fn propose_its_rule(decision: &Decision, site: &Site) -> Option<String> {
    let rule = decision.rule.as_ref().filter(|_| decision.is_active())?;
    Some(match propose_scar(&scar_request(rule, &decision.topic, &decision.choice), site) {
        Err(error) => format!("Its rule cannot be a scar: {error}."),
        Ok(proposal) => match (proposal.refusal, proposal.accept_command) {
            (Some(refusal), _) => format!("Its rule is refused as a scar: {}.", refusal.reason),
            (_, Some(command)) => {
                format!("Its rule is proposed as a scar. The user accepts it with `{command}`.")
            }
            _ => "Its rule is in force as a scar.".to_owned(),
        },
    })
}

pub fn record_decision(
    book: &mut Book,
    new: DecisionDraft,
    author: &str,
) -> Result<WithScar<Recorded>, DecisionError> {
    let site = book.site();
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
    Ok(WithScar {
        scar: (!was_active).then(|| propose_its_rule(&outcome.kept, site)).flatten(),
        outcome,
    })
}

pub fn audit_decisions(book: &mut Book, holds: bool) -> Result<Audit, DecisionError> {
    book.audit(holds, &judge(book.site())?)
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
