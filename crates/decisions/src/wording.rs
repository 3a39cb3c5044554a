//! Decisions in the words in which a model is told of them.

use std::fmt::{self, Display, Write};

use jackstay_model::text::shorten;

use crate::book::{Comparison, Recorded};
use crate::decision::{Clash, Decision, PERSON, Status, one_line};
use crate::intake::FileProblem;
use crate::ledger::Ledger;
use crate::settling::Settled;

const REASON_BYTES: usize = 240;

/// A reply gives this many of a decision's conflicts.
const MOST_CONFLICTS: usize = 3;

impl Display for Decision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} [{}] {}", self.id, self.topic, self.choice)
    }
}

impl Decision {
    /// On one line.
    pub fn with_reason(&self) -> String {
        let reason = one_line(&self.reason);
        let reason = Some(shorten(&reason, REASON_BYTES)).filter(|it| !it.is_empty());
        format!(
            "{self} (by {}{})",
            self.author,
            reason.map(|it| format!(": {it}")).unwrap_or_default()
        )
    }
}

impl Clash {
    pub(crate) fn advise(&mut self, standing: &Decision) {
        let why =
            if standing.author == PERSON { "is the user's latest word" } else { "came first" };
        self.recommendation =
            format!("Keep {}, which {why}, unless its reason no longer holds.", standing.id);
    }
}

impl Display for Clash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { severity, confidence, judge, rationale, recommendation, .. } = self;
        if judge.is_empty() {
            return write!(formatter, "{rationale}");
        }
        let (severity, rationale) = (severity.name(), rationale.trim_end_matches('.'));
        write!(
            formatter,
            "Severity {severity}, confidence {confidence:.2}, judge {judge}: {rationale}. {recommendation}"
        )
    }
}

impl Comparison {
    /// A line for each thing that it found.
    fn findings(&self) -> String {
        let mut text = String::new();
        for (clash, other) in self.conflicts.iter().take(MOST_CONFLICTS) {
            let _ = write!(text, "\nIt contradicts {}\n{clash}", other.with_reason());
        }
        if self.conflicts.len() > MOST_CONFLICTS {
            let _ =
                write!(text, "\nIt contradicts {} more.", self.conflicts.len() - MOST_CONFLICTS);
        }
        self.agrees.iter().for_each(|it| _ = write!(text, "\nIt agrees with {it}"));
        if self.conflicts.is_empty() && !self.related.is_empty() {
            text += "\nUnsure: compare with these:";
            self.related.iter().for_each(|it| _ = write!(text, "\n- {}", it.with_reason()));
        }
        self.fallback
            .iter()
            .for_each(|why| _ = write!(text, "\nThe offline judge answered, since {why}."));
        text
    }
}

/// For a topic with a choice.
impl Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.conflicts.is_empty() { "No conflict found." } else { "CONFLICT." };
        write!(formatter, "{verdict}{}", self.findings())
    }
}

fn what_to_do(held: &Decision) -> String {
    let (id, standing) = (&held.id, held.against.first().map_or(&held.id, |it| &it.with));
    format!(
        "Do not build on it. Follow what stands, or ask the user to run `jackstay decision resolve {id} --keep \
            {standing}` (what stands) or `--keep {id}` (yours)."
    )
}

impl Display for Recorded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (decision, findings) = (&self.decision, self.comparison.findings());
        match (decision.status, self.was_known) {
            (Status::Held, _) => {
                write!(formatter, "HELD: {decision}{findings}\n{}", what_to_do(decision))
            }
            (_, true) => write!(formatter, "Already active: {}", decision.with_reason()),
            _ => {
                write!(formatter, "Recorded {decision}{findings}")?;
                let Some((_, old)) = self.comparison.conflicts.first() else { return Ok(()) };
                let command =
                    format!("jackstay decision resolve {} --keep {}", old.id, decision.id);
                write!(formatter, "\nBoth are active. To end the older: `{command}`")
            }
        }
    }
}

impl Display for Settled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Kept {}", self.kept)?;
        self.ended.iter().try_for_each(|it| write!(formatter, "\nNow {}: {it}", it.status.name()))
    }
}

impl Display for FileProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}:{}: this decision cannot be read: {}",
            self.path, self.line, self.message
        )
    }
}

impl Ledger {
    pub(crate) fn announce_change(&mut self, at: usize) {
        let decision = &self.entries[at].decision;
        self.announce(
            PERSON,
            format!("Now {}: {}", decision.status.name(), decision.with_reason()),
        );
    }

    /// Others hear of an active one. `is_unanswered` says that its agent has had no reply to tell it of a hold.
    pub(crate) fn announce_record(&mut self, at: usize, author: &str, is_unanswered: bool) {
        let decision = &self.entries[at].decision;
        if decision.is_active() {
            return self.announce(author, format!("New: {}", decision.with_reason()));
        }
        let standing = decision.against.first().and_then(|it| Some((it, self.position(&it.with)?)));
        if let Some((clash, other)) = standing.filter(|_| is_unanswered) {
            let other = self.entries[other].decision.with_reason();
            self.tell(
                author,
                format!(
                    "HELD: {decision}. It contradicts {other}. {clash} {}",
                    what_to_do(decision)
                ),
            );
        }
    }
}
