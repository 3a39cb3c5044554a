//! This worktree's work against that of the others, or of a branch.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jackstay_chart::{Chart, Store};
use jackstay_journal::checkpoints::Timeline;
use jackstay_review::{Clash, Finding, Review, interference};
use jackstay_worktree::{Repo, Site, real_path};
use schemars::JsonSchema;
use serde::Serialize;

use crate::agents::{agent_name, full_name};
use crate::chart::{ChartError, ask};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Interference {
    pub passed: bool,
    pub others: Vec<OtherSide>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OtherSide {
    /// None for a branch that no worktree has.
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
    /// The one that last changed files there.
    pub agent: Option<String>,
    #[serde(skip)]
    short_name: Option<String>,
    /// The commit that both started from. None if they have none in common.
    pub base: Option<String>,
    pub findings: Vec<Finding>,
}

/// The repository's other worktrees that are still there.
pub(crate) fn siblings(site: &Site, own: &Repo) -> Vec<Arc<Repo>> {
    let others = own.worktrees().iter().filter(|root| *root != own.root() && root.is_dir());
    let repos =
        others.filter_map(|root| site.repo_at(root).filter(|it| it.root() == real_path(root)));
    repos.filter(|it| it.common_dir() == own.common_dir()).collect()
}

impl OtherSide {
    pub(super) fn of_worktree(site: &Site, own: &Repo, other: &Arc<Repo>) -> Self {
        let last =
            |state: &PathBuf| Timeline::new(state, other.root(), Some(other.clone())).last_agent();
        let agent = site.existing_state_dirs().iter().find_map(last);
        Self {
            worktree: Some(other.root().to_owned()),
            branch: other.current_branch(),
            agent: agent.as_ref().map(full_name),
            short_name: agent.as_ref().map(agent_name),
            base: other.current_commit().and_then(|head| own.merge_base("HEAD", &head)),
            findings: Vec::new(),
        }
    }

    /// As a finding names it.
    pub fn title(&self) -> String {
        let Some(root) = &self.worktree else {
            return format!("the branch `{}`", self.branch.as_deref().unwrap_or_default());
        };
        let agent = self.short_name.as_ref().map(|it| format!(", agent {it}")).unwrap_or_default();
        format!("another worktree ({}{agent})", root.display())
    }

    pub(super) fn clashes(&self, base: &Chart, ours: &Chart, theirs: &Chart) -> Vec<Clash> {
        let [mut ours, mut theirs] =
            [ours, theirs].map(|chart| Review::new(base, chart, &|_, _| None));
        interference(&mut ours, &mut theirs, &self.title())
    }
}

/// With no `name`, against every other worktree.
pub fn interfere(name: Option<&str>, site: &Site, cwd: &Path) -> Result<Interference, ChartError> {
    let unusable = |message: String| ChartError::Unusable {
        message,
        fix: "name another worktree of this repository, or a branch",
    };
    let own = site.repo().ok_or_else(|| unusable("this folder is no git repository".to_owned()))?;
    let mut worktrees = siblings(site, &own);
    if let Some(name) = name {
        let folder = real_path(&cwd.join(name));
        worktrees.retain(|it| {
            it.root() == folder
                || it.root().ends_with(name)
                || it.current_branch().as_deref() == Some(name)
        });
    }
    let branch = name.filter(|_| worktrees.is_empty());
    if let Some(name) = branch.filter(|name| own.commit_id(name).is_none()) {
        return Err(unusable(format!("`{name}` is no other worktree, and no branch or commit")));
    }
    ask(site, |store| {
        let ours = store.worktree()?;
        let judge = |mut side: OtherSide, theirs: Chart, store: &Store| {
            let base = side.base.as_ref().map(|commit| store.version(commit)).transpose()?;
            side.findings = base
                .iter()
                .flat_map(|base| side.clashes(base, &ours, &theirs))
                .map(|it| it.finding)
                .collect();
            Ok::<_, ChartError>(side)
        };
        let mut others = Vec::new();
        for repo in &worktrees {
            others.push(judge(
                OtherSide::of_worktree(site, &own, repo),
                store.worktree_at(repo.root(), Some(repo))?,
                store,
            )?);
        }
        if let Some(name) = branch {
            let (branch, base) = (Some(name.to_owned()), own.merge_base("HEAD", name));
            let side = OtherSide {
                worktree: None,
                branch,
                agent: None,
                short_name: None,
                base,
                findings: Vec::new(),
            };
            others.push(judge(side, store.version(name)?, store)?);
        }
        Ok(Interference { passed: others.iter().all(|it| it.findings.is_empty()), others })
    })
}
