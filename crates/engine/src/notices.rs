//! What an agent is yet to be told: that files were rewound, that it starts from a fork, or
//! something that its host could not carry when it came up.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jackstay_model::{AgentId, Event};
use jackstay_secrets::digest;
use jackstay_worktree::{Site, write_private};
use serde_json::json;

pub(crate) const FOLDER: &str = "notices/v1";

/// An agent that stays away for long gets the latest ones.
const MOST_KEPT: usize = 5;

pub(crate) enum Reader<'a> {
    /// At its next prompt.
    Run(&'a AgentId),
    /// Whichever agent starts there first.
    Worktree(&'a Path),
    /// At the first prompt or result that can carry a text.
    NextChance(&'a AgentId),
    /// With this call's result. Not every host gives that an id, so the action stands for it.
    Result(&'a Event),
}

impl Reader<'_> {
    pub fn file(&self, state: &Path) -> PathBuf {
        let name = match self {
            Reader::Run(agent) => digest([agent.host.as_bytes(), agent.session.as_bytes()]),
            Reader::Worktree(root) => digest([root.as_os_str().as_encoded_bytes()]),
            Reader::NextChance(agent) => digest([json!(agent).to_string().as_bytes()]),
            Reader::Result(Event { agent, call, .. }) => {
                digest([json!([agent, call.action]).to_string().as_bytes()])
            }
        };
        state.join(FOLDER).join(name)
    }

    pub fn leave(&self, site: &Site, text: &str) -> io::Result<()> {
        let leave_in = |state: io::Result<PathBuf>| {
            let file = self.file(&state?);
            let earlier = fs::read_to_string(&file).unwrap_or_default();
            let is_repeat = earlier.ends_with(text)
                && matches!(self, Reader::Result(_) | Reader::NextChance(_));
            if is_repeat {
                return Ok(());
            }
            let notices: Vec<&str> = earlier.split_terminator("\n\n").chain([text]).collect();
            write_private(&file, notices[notices.len().saturating_sub(MOST_KEPT)..].join("\n\n"))
        };
        leave_in(site.state_dir()).or_else(|_| leave_in(site.fallback_state_dir()))
    }
}

/// Each notice is given once.
pub(crate) fn take(site: &Site, readers: &[Reader]) -> Vec<String> {
    // Most states have no such folder, and naming a result's file costs as much as its action is long.
    let states = site.existing_state_dirs();
    let states = states.iter().filter(|state| state.join(FOLDER).exists());
    let files = states.flat_map(|state| readers.iter().map(|reader| reader.file(state)));
    let take = |file| fs::read_to_string(&file).ok().filter(|_| fs::remove_file(&file).is_ok());
    files.filter_map(take).collect()
}
