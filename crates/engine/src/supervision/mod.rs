//! What a person sees who supervises the agents of a project: the operations behind the viewer.

mod cassettes;
mod impact;
mod inbox;
mod marks;
mod pulse;
mod scar;
mod step;
mod timeline;

use std::path::{Path, PathBuf};

use jackstay_rules::Policy;
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::cassettes::{Shrinking, shrinking_of_job};
pub use self::impact::{Impact, ImpactEdge, ImpactNode, impact};
pub use self::inbox::{Inbox, inbox};
pub use self::pulse::{Pulse, pulse};
pub use self::scar::{ScarStory, scar_story};
pub use self::step::{RewindPreview, StepView, preview_rewind, rewind_as_previewed, step_view};
pub use self::timeline::{TimelinePage, TimelineRequest, timeline_page};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    /// The name of the main checkout's folder.
    pub project: String,
    /// The one that was asked in comes first.
    pub worktrees: Vec<Worktree>,
    pub is_repository: bool,
    /// Why the hook stops nothing at present, if that is so.
    pub idle: Option<String>,
    /// How many things the inbox holds.
    pub waiting: usize,
}

#[derive(Debug, Clone, Hash, Serialize, JsonSchema)]
pub struct Worktree {
    pub path: PathBuf,
    /// Its branch, or else its folder's name.
    pub name: String,
}

pub fn overview(site: &Site) -> Overview {
    let Inbox { calls, scars, conflicts, .. } = inbox::inbox_without_steps(site);
    Overview {
        project: folder_name(site.main_checkout()),
        worktrees: worktrees(site),
        is_repository: site.repo().is_some(),
        idle: crate::posture::why_idle(site, &Policy::load(site)),
        waiting: calls.len() + scars.len() + conflicts.len(),
    }
}

fn folder_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn worktrees(site: &Site) -> Vec<Worktree> {
    let named = |path: &Path, branch: Option<String>| Worktree {
        path: path.to_owned(),
        name: branch.unwrap_or_else(|| folder_name(path)),
    };
    let own = site.repo();
    let others = own.iter().flat_map(|own| crate::check::siblings(site, own));
    let others = others.map(|repo| named(repo.root(), repo.current_branch()));
    let first = named(site.project(), own.as_ref().and_then(|it| it.current_branch()));
    [first].into_iter().chain(others).collect()
}

/// None unless `path` is the root of one of this project's worktrees.
pub fn site_of_worktree(site: &Site, path: &Path) -> Option<Site> {
    let is_known = worktrees(site).iter().any(|it| it.path == path);
    is_known.then(|| Site::locate(site.env().clone(), path))
}

/// The host whose agent's shell this is, if its variables show that.
pub fn host_behind(site: &Site) -> Option<&'static str> {
    site.env().iter().find_map(|(name, _)| jackstay_hosts::agent_behind(name))
}
