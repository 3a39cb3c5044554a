//! What an agent is told on its next turn: that files were rewound, or that it starts from a fork.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jackstay_model::AgentId;
use jackstay_secrets::digest;
use jackstay_worktree::{Site, write_private};

pub(super) const FOLDER: &str = "notices/v1";

/// An agent that stays away for long gets the latest ones.
const MOST_KEPT: usize = 5;

pub(super) enum Reader<'a> {
    Run(&'a AgentId),
    /// Whichever agent starts there first.
    Worktree(&'a Path),
}

impl Reader<'_> {
    pub fn file(&self, state: &Path) -> PathBuf {
        let name = match self {
            Reader::Run(agent) => digest([agent.host.as_bytes(), agent.session.as_bytes()]),
            Reader::Worktree(root) => digest([root.as_os_str().as_encoded_bytes()]),
        };
        state.join(FOLDER).join(name)
    }

    pub fn leave(&self, site: &Site, text: &str) -> io::Result<()> {
        let leave_in = |state: io::Result<PathBuf>| {
            let file = self.file(&state?);
            let earlier = fs::read_to_string(&file).unwrap_or_default();
            let notices: Vec<&str> = earlier.split_terminator("\n\n").chain([text]).collect();
            write_private(&file, &notices[notices.len().saturating_sub(MOST_KEPT)..].join("\n\n"))
        };
        leave_in(site.state_dir()).or_else(|_| leave_in(site.fallback_state_dir()))
    }
}

/// Each notice is given once.
pub(crate) fn take_notice(site: &Site, agent: &AgentId) -> Option<String> {
    let readers = [Reader::Worktree(site.project()), Reader::Run(agent)];
    let states = site.existing_state_dirs();
    let files = states.iter().flat_map(|state| readers.iter().map(|reader| reader.file(state)));
    let take = |file| fs::read_to_string(&file).ok().filter(|_| fs::remove_file(&file).is_ok());
    let notices: Vec<String> = files.filter_map(take).collect();
    (!notices.is_empty()).then(|| notices.join("\n\n"))
}
