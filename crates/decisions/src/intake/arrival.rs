//! What a file's new text does to the ledger.

use std::path::Path;

use jackstay_secrets::Redactor;
use jackstay_worktree::Site;

use super::lineage::Lineage;
use crate::decision::{Decision, Draft, PERSON, Status, now};
use crate::entry::{Entry, Version};
use crate::error::Result;
use crate::judge::Judge;
use crate::ledger::Ledger;

/// A file whose text is not what it was.
pub(super) struct Arrival<'a> {
    pub site: &'a Site,
    pub path: &'a Path,
    pub hash: u64,
    /// The hash of the text that the worktree had there before.
    pub earlier: Option<u64>,
    /// The one whose call has written it.
    pub agent: Option<&'a str>,
    /// The worktree's commit.
    pub commit: Option<&'a str>,
}

impl Arrival<'_> {
    /// For a decision that the ledger lacks.
    pub fn add(&self, new: Decision, ledger: &mut Ledger) -> Result<()> {
        let versions = vec![Version(self.hash, new.revision, Some(new.status))];
        let decision = Decision { author: self.agent.map_or(new.author, str::to_owned), ..new };
        let clashes = match self.agent.filter(|_| decision.is_active()) {
            Some(_) => Judge::offline().clashes(&decision, &ledger.active()),
            None => Vec::new(),
        };
        let at = ledger.entries.len();
        ledger.entries.push(Entry {
            decision,
            file: self.path.to_owned(),
            updated: now(),
            versions,
            commit: self.commit.map(str::to_owned),
            ..Entry::default()
        });
        let is_held = !clashes.is_empty();
        if is_held {
            ledger.revise(at, self.site.project(), |it| {
                (it.status, it.against) = (Status::Held, clashes)
            })?;
        }
        ledger.announce_record(at, self.agent.unwrap_or(PERSON), is_held);
        Ok(())
    }

    /// For the one at `at`. Gives whether the ledger has changed.
    pub fn update(
        &self,
        new: Decision,
        at: usize,
        ledger: &mut Ledger,
        redactor: &mut Redactor,
    ) -> Result<bool> {
        let entry = &mut ledger.entries[at];
        let (has_moved, known) = (entry.find_at(self.path), entry.version(self.hash));
        let is_current = new.revision == entry.decision.revision;
        if entry.standing_version().is_some_and(|it| it.0 == self.hash)
            || known.is_some_and(|it| it.2.is_none() || self.agent.is_some() || !is_current)
        {
            return Ok(has_moved);
        } else if let Some(agent) = self.agent {
            entry.versions.push(Version(self.hash, new.revision, None));
            return self.take_agents_edit(new, at, agent, ledger, redactor).map(|()| true);
        }
        let version = Version(self.hash, new.revision, Some(new.status));
        let is_comparable = |it: &Version| it.1 == new.revision;
        let before = match Lineage::of(self.hash, self.path, entry, self.site) {
            Lineage::Earlier if new.revision <= entry.decision.revision => {
                entry.versions.splice(..0, known.is_none().then_some(version));
                return Ok(has_moved || known.is_none());
            }
            Lineage::Earlier => None,
            Lineage::Later(before) => before.filter(is_comparable),
            Lineage::ByHand => {
                let before = self.earlier.and_then(|it| entry.version(it)).filter(is_comparable);
                // It is what we wrote there ourselves, or a copy from another worktree.
                if known.is_some() && before.is_none() {
                    return Ok(has_moved);
                }
                before
            }
        };
        let before = before.or_else(|| entry.versions.iter().copied().find(is_comparable));
        let old = entry.decision.clone();
        entry.decision = edited(&old, new, before);
        entry.versions.retain(|it| it.0 != self.hash);
        entry.versions.push(version);
        entry.commit = self.commit.map(str::to_owned);
        if entry.decision != old {
            entry.updated = now();
        }
        if !entry.decision.says_the_same_as(&old) || entry.decision.status != old.status {
            ledger.announce_change(at);
        }
        Ok(true)
    }

    /// The decision stays as it was, and what the file now says is recorded in the agent's name.
    fn take_agents_edit(
        &self,
        new: Decision,
        at: usize,
        agent: &str,
        ledger: &mut Ledger,
        redactor: &mut Redactor,
    ) -> Result<()> {
        let old = &ledger.entries[at].decision;
        let (is_new, status) = (!new.says_the_same_as(old), old.status.name());
        let text = format!(
            "An agent's edit of its file does not change {old}, which is still {status}. Put the file back."
        );
        ledger.tell(agent, text);
        if is_new {
            let Decision { topic, choice, reason, governs, .. } = new;
            let draft = Draft { topic, choice, reason, governs, rule: None };
            let mut decision = Decision::new(draft, agent, redactor)?;
            decision.against = Judge::offline().clashes(&decision, &ledger.active());
            decision.status =
                if decision.against.is_empty() { Status::Active } else { Status::Held };
            ledger.add(decision, self.site.project())?;
            ledger.announce_record(ledger.entries.len() - 1, agent, true);
        }
        Ok(())
    }
}

/// The file may be an older copy, so its status counts only if it is what was edited.
fn edited(old: &Decision, new: Decision, before: Option<Version>) -> Decision {
    let (revision, against) = (old.revision, old.against.clone());
    match before {
        _ if new.revision > revision => new,
        None if new.revision < revision => old.clone(),
        Some(Version(.., status)) if status == Some(new.status) => {
            let replaces =
                if new.revision < revision { old.replaces.clone() } else { new.replaces };
            Decision { status: old.status, revision, against, replaces, ..new }
        }
        _ => Decision { revision, against, ..new },
    }
}
