//! What the guard has done in a project. Every number is a count of recorded calls.

use std::collections::BTreeMap;
use std::path::Path;

use jackstay_hosts::status_line::{self, Caller};
use jackstay_hosts::{INSTALLERS, Scope, holds_our_hook};
use jackstay_journal::{Activity, Counts, activities, project_counts, session_counts};
use jackstay_model::AgentId;
use jackstay_rules::Policy;
use jackstay_rules::policy::Retention;
use jackstay_worktree::{Environment, Site};
use schemars::JsonSchema;
use serde::Serialize;

use crate::posture::{Posture, posture, why_idle};
use crate::setup::{name_of, text_of, with_places};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Status {
    pub project: String,
    pub posture: Posture,
    pub decisions: crate::DecisionHealth,
    /// The hosts whose settings hold our hook; `doctor` tells whether they run it.
    pub installed: Vec<&'static str>,
    pub counts: Counts,
    pub by_host: BTreeMap<String, Counts>,
    /// The most recently active first.
    pub agents: Vec<Activity>,
    /// How many of those last worked in each worktree.
    pub worktrees: BTreeMap<String, u64>,
    pub retention: Retention,
}

pub fn status(env: &Environment, cwd: &Path) -> Status {
    let site = Site::locate(env.clone(), cwd);
    let installed = with_places(&site, |places| {
        let hosts = INSTALLERS.iter().filter(|host| {
            let files = host.settings_files(Scope::All, places);
            files.iter().any(|file| text_of(&file.path).is_some_and(|text| holds_our_hook(&text)))
        });
        hosts.map(|host| host.name()).collect()
    });
    let by_host = project_counts(&site);
    let agents = activities(&site);
    let mut worktrees = BTreeMap::new();
    for activity in agents.iter().filter(|activity| !activity.is_imported) {
        *worktrees.entry(activity.worktree.clone()).or_default() += 1;
    }
    Status {
        project: name_of(site.project()),
        posture: posture(&site),
        decisions: crate::decisions::health(&site).0,
        installed,
        counts: by_host.values().sum(),
        by_host,
        agents,
        worktrees,
        retention: Policy::load(&site).retention,
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct StatusLine {
    /// Without one, the counts are the whole project's.
    pub session: Option<String>,
    /// Why the hook stops nothing at present, if that is so.
    pub idle: Option<String>,
    pub counts: Counts,
}

/// `input` is what a host sends its status line. Anything else counts as no input.
pub fn status_line(input: &str, env: &Environment, cwd: &Path) -> StatusLine {
    let Caller { session, folder } = Caller::decode(input);
    let site = Site::locate(env.clone(), folder.as_deref().unwrap_or(cwd));
    let parts: Vec<Counts> = match &session {
        None => project_counts(&site).into_values().collect(),
        Some(session) => {
            let agent = |host: &&str| AgentId {
                host: (*host).to_owned(),
                session: session.clone(),
                subagent: None,
            };
            status_line::HOSTS.iter().map(|host| session_counts(&agent(host), &site)).collect()
        }
    };
    StatusLine { session, idle: why_idle(&site, &Policy::load(&site)), counts: parts.iter().sum() }
}
