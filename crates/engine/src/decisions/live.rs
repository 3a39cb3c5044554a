//! Decisions inside the hooks: news of them, and those that govern an edit.
//!
//! Invariant: no model is asked here, and a project with no decisions costs a look for two files.

use std::path::{Path, PathBuf};

use jackstay_decisions::{Digest, Editors, FOLDER, News, is_committed};
use jackstay_model::{AgentId, Effect, EffectKind, Event};
use jackstay_rules::Policy;
use jackstay_secrets::digest;
use jackstay_worktree::{Site, write_private};
use serde::{Deserialize, Serialize};

use super::governed::{Edited, is_edited};
use super::{callers, open_decisions};
use crate::agent_name;
use crate::checkpoints::Finished;

/// With more decisions than this, their files are looked at only as a turn begins.
const FEW: usize = 300;

const MOST_TOLD: usize = 5;

/// An agent that was at work before the first decision hears of those made within this many milliseconds.
const RECENT: u64 = 24 * 60 * 60 * 1000;

/// What one agent has been told.
#[derive(Default, PartialEq, Clone, Serialize, Deserialize)]
struct Told {
    /// The number of the last news.
    news: u64,
    governing: Vec<String>,
}

impl Told {
    fn path(site: &Site, agent: &AgentId) -> std::io::Result<PathBuf> {
        let name = digest([serde_json::json!(agent).to_string().as_bytes()]);
        Ok(site.state_path()?.join("decisions/told.v1").join(name))
    }

    fn load(site: &Site, agent: &AgentId) -> Option<Self> {
        serde_json::from_slice(&Self::path(site, agent).and_then(std::fs::read).ok()?).ok()
    }

    /// What cannot be noted would be said at every call, so it is not said.
    fn save(&self, site: &Site, agent: &AgentId) -> Option<()> {
        write_private(&Self::path(site, agent).ok()?, serde_json::to_vec(self).ok()?).ok()
    }
}

/// After a look at the worktree's files.
fn refreshed_digest(site: &Site) -> Option<Digest> {
    if site.project().join(FOLDER).is_dir() {
        open_decisions(site).ok()?;
    }
    Digest::load(site)
}

/// The same, where that is quick.
pub(super) fn fresh_digest(site: &Site) -> Option<Digest> {
    Digest::load(site).filter(|it| it.count > FEW).or_else(|| refreshed_digest(site))
}

pub(crate) fn start(site: &Site, policy: &Policy, agent: &AgentId) -> Option<()> {
    let digest = policy.features.decisions.then(|| refreshed_digest(site))??;
    let news =
        Told::load(site, agent).map_or(digest.news.last().map_or(0, |it| it.number), |it| it.news);
    // A compaction may have taken what it was shown.
    Told { news, governing: Vec::new() }.save(site, agent)
}

pub(crate) fn at_prompt(site: &Site, policy: &Policy, agent: &AgentId) -> Option<String> {
    let digest = policy.features.decisions.then(|| {
        let _ = Editors::set(site, &agent_name(agent), &[]);
        refreshed_digest(site)
    })??;
    tell(site, agent, &digest, &[])
}

fn written(effects: &[Effect]) -> impl Iterator<Item = &Path> {
    effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Write { target, .. } | EffectKind::Move { to: target, .. } => target.path(),
        _ => None,
    })
}

/// For a call that may run.
pub(crate) fn before_call(site: &Site, event: &Event, effects: &[Effect]) {
    callers::note(site, event, effects);
    let is_a_decision = |path: &&Path| path.parent().is_some_and(|it| it.ends_with(FOLDER));
    let files = Vec::from_iter(written(effects).filter(is_a_decision).map(Path::to_owned));
    if !files.is_empty() {
        // What the user has edited so far is theirs.
        let _ = open_decisions(site).map(|_| Editors::set(site, &agent_name(&event.agent), &files));
    }
}

pub(crate) fn after_call(
    site: &Site,
    policy: &Policy,
    event: &Event,
    call: Option<&Finished>,
) -> Option<String> {
    callers::forget(site, event);
    let unsaved = || {
        let effects =
            jackstay_effects::analyse(&event.call.action, &event.cwd, site, Default::default());
        let inside =
            written(&effects).filter_map(|it| it.strip_prefix(site.project()).ok()?.to_str());
        Vec::from_iter(inside.map(|path| (path.to_owned(), None)))
    };
    let files = match call {
        Some(call) if call.has_switched_branch => Vec::new(),
        Some(call) => call.files.clone(),
        None if policy.features.checkpoints => Vec::new(),
        None => unsaved(),
    };
    take_in_edits(site, &agent_name(&event.agent), &files);
    let digest = policy
        .features
        .decisions
        .then(|| if files.is_empty() { Digest::load(site) } else { fresh_digest(site) })??;
    tell(site, &event.agent, &digest, &files)
}

/// What a program has done to decisions' files is the agent's, unless git has only checked it out.
fn take_in_edits(site: &Site, agent: &str, files: &[Edited]) {
    let own = Vec::from_iter(
        files.iter().map(|(path, _)| Path::new(path)).filter(|it| it.starts_with(FOLDER)),
    );
    if own.is_empty() {
        return;
    }
    let edited = own.into_iter().filter(|it| !is_committed(site, it));
    let edited = Vec::from_iter(edited.map(|it| site.project().join(it)));
    if !edited.is_empty() {
        let _ = Editors::set(site, agent, &edited);
    }
    let _ = open_decisions(site);
    let _ = Editors::set(site, agent, &[]);
}

fn tell(site: &Site, agent: &AgentId, digest: &Digest, files: &[Edited]) -> Option<String> {
    let (known, name, now) = (Told::load(site, agent), agent_name(agent), jackstay_journal::now());
    let mut told = known.clone().unwrap_or_default();
    let news = digest.news.iter().filter(|it| it.number > told.news && it.by != name);
    // A sub-agent starts long after its session, whose agent has had the news.
    let is_due = |it: &&News| match &it.to {
        Some(reader) => *reader == name,
        None => known.is_some() || agent.subagent.is_none() && it.time + RECENT > now,
    };
    let news = Vec::from_iter(news.filter(is_due));
    let mut lines =
        Vec::from_iter(news.iter().rev().take(MOST_TOLD).rev().map(|it| format!("- {}", it.text)));
    if news.len() > MOST_TOLD {
        lines.push(format!("- And {} more; see `jackstay decision list`.", news.len() - MOST_TOLD));
    }
    told.news = digest.news.last().map_or(0, |it| it.number);
    let unshown =
        digest.governing.iter().filter(|it| !files.is_empty() && !told.governing.contains(&it.id));
    let governing =
        unshown.filter(|it| it.governs.iter().any(|place| is_edited(place, files, site)));
    for it in Vec::from_iter(governing.take(MOST_TOLD)) {
        lines.push(format!("- What you just edited is governed by {}", it.text));
        told.governing.push(it.id.clone());
    }
    if known.as_ref() != Some(&told) {
        told.save(site, agent)?;
    }
    (!lines.is_empty())
        .then(|| format!("Jackstay, on this project's decisions:\n{}", lines.join("\n")))
}
