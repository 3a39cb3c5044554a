//! Purges a run, or a given text, from all that we have stored about a project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jackstay_journal::{Activity, Eraser, activities, forget_run};
use jackstay_model::AgentId;
use jackstay_model::saved::decode;
use jackstay_worktree::{Site, find_files};
use serde::Serialize;

use super::HistoryError;
use crate::agents::{full_name, is_named};
use crate::checkpoints::{forget_quoted_text, forget_quotes_of_run};
use crate::waiting;

const SHORTEST_TEXT: usize = 4;

#[derive(Debug, Clone)]
pub enum ForgetRequest {
    /// Part of the name of one session.
    Run(String),
    Text(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Forgotten {
    pub run: Option<String>,
    /// The calls of the run, or the stored records that held the text.
    pub records: u64,
    pub waiting_calls: u64,
    /// The files of scars, decisions and approvals that hold the text. Changing them is the user's.
    pub still_in: Vec<PathBuf>,
    pub is_dry_run: bool,
}

pub fn forget(
    request: &ForgetRequest,
    is_dry_run: bool,
    site: &Site,
) -> Result<Forgotten, HistoryError> {
    match request {
        ForgetRequest::Run(name) => run(name, is_dry_run, site),
        ForgetRequest::Text(text) if text.chars().count() < SHORTEST_TEXT => {
            Err(HistoryError::ShortText(SHORTEST_TEXT))
        }
        ForgetRequest::Text(text) => {
            let eraser = Eraser::new(text);
            // Opening takes in a reworded file. A ledger that fails here is named in `still_in`.
            let news = crate::open_decisions(site)
                .and_then(|mut book| book.reword_news(|it| eraser.without(it), is_dry_run));
            Ok(Forgotten {
                run: None,
                records: news.unwrap_or(0)
                    + eraser.erase_steps(site, is_dry_run)?
                    + forget_quoted_text(site, &eraser, is_dry_run)?,
                waiting_calls: waiting::purge(site, is_dry_run, |_, json| eraser.occurs_in(json))?,
                still_in: rules_and_decisions_with(text, &eraser, site),
                is_dry_run,
            })
        }
    }
}

fn rules_and_decisions_with(text: &str, eraser: &Eraser, site: &Site) -> Vec<PathBuf> {
    let mut roots = site.existing_state_dirs();
    roots.extend([site.project().join(".jackstay"), site.config_dir()]);
    let holds_it = |file: &Path| {
        let bytes = std::fs::read(file).unwrap_or_default();
        eraser.occurs_in(&bytes) || decode(bytes).text.contains(text)
    };
    let folders =
        roots.iter().flat_map(|it| ["scars", "decisions", "approvals"].map(|name| it.join(name)));
    folders.flat_map(|folder| find_files(&folder, &|_| true, &holds_it, usize::MAX).files).collect()
}

/// The one session that `name` is a part of the name of, with its agents' parts in the journal.
pub(crate) fn find_run(name: &str, site: &Site) -> Result<(AgentId, Vec<Activity>), HistoryError> {
    let session = |it: &Activity| AgentId { subagent: None, ..it.agent.clone() };
    let mut parts = activities(site);
    parts.retain(|it| !name.is_empty() && is_named(&session(it), name));
    // One run's whole name may be the start of another's.
    let is_exact = |it: &Activity| it.agent.session == name || full_name(&session(it)) == name;
    if parts.iter().any(is_exact) {
        parts.retain(is_exact);
    }
    let runs: BTreeSet<String> = parts.iter().map(|it| full_name(&session(it))).collect();
    if runs.len() > 1 {
        return Err(HistoryError::SeveralRuns { name: name.into(), runs: Vec::from_iter(runs) });
    }
    let agent = parts.first().map(session).ok_or_else(|| HistoryError::NoSuchRun(name.into()))?;
    Ok((agent, parts))
}

fn run(name: &str, is_dry_run: bool, site: &Site) -> Result<Forgotten, HistoryError> {
    let (agent, parts) = find_run(name, site)?;
    if !is_dry_run {
        // The steps go last, since a run without them could not be named for a second try.
        forget_quotes_of_run(site, &agent)?;
        forget_run(site, &agent)?;
    }
    // A waiting call names no session. One that is removed needlessly is only coached once more.
    let waiting_calls = waiting::purge(site, is_dry_run, |call, _| {
        call.host == agent.host && parts.iter().any(|it| Path::new(&it.worktree) == call.project)
    })?;
    Ok(Forgotten {
        run: Some(full_name(&agent)),
        records: parts.iter().map(|it| it.calls).sum(),
        waiting_calls,
        still_in: Vec::new(),
        is_dry_run,
    })
}
