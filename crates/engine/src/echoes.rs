//! Tells the first delivery of an event from its echoes, so that the model reads a text once.
//!
//! A host may run our hook from several settings files, one after another or all at once.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;

use jackstay_model::AgentId;
use jackstay_secrets::digest;
use jackstay_worktree::Site;

use crate::host_named;

/// A line for each recent text: when it was said, and a digest.
const FILE: &str = "said.v1";

/// Most events have no id, so the same text for the same cause is an echo only this soon.
const WINDOW_MS: u64 = 3000;

/// `cause` is what all deliveries of the event share. In doubt, the text is said again.
pub(crate) fn is_echo(site: &Site, agent: &AgentId, cause: &str, text: &str) -> bool {
    if host_named(&agent.host).is_ok_and(|host| host.delivers_once()) {
        return false;
    }
    let subagent = agent.subagent.as_deref().unwrap_or_default();
    let key = digest([&agent.host, &agent.session, subagent, cause, text].map(str::as_bytes));
    was_said(site, &key).unwrap_or(false)
}

fn was_said(site: &Site, key: &str) -> io::Result<bool> {
    let path = site.state_dir().or_else(|_| site.fallback_state_dir())?.join(FILE);
    let mut file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .mode(0o600)
        .open(path)?;
    file.lock()?;
    let mut earlier = Vec::new();
    file.read_to_end(&mut earlier)?;
    let earlier = String::from_utf8_lossy(&earlier);
    let now = jackstay_journal::now();
    let is_recent = |line: &&str| {
        let time = line.split_once(' ').and_then(|(time, _)| time.parse().ok());
        time.is_some_and(|time| now.abs_diff(time) < WINDOW_MS)
    };
    let recent: Vec<&str> = earlier.lines().filter(is_recent).collect();
    if recent.iter().any(|line| line.ends_with(key)) {
        return Ok(true);
    }
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(format!("{now} {key}\n{}", recent.join("\n")).as_bytes())?;
    Ok(false)
}

/// Whether this session has yet to be given that warning. In doubt, it has.
pub(crate) fn is_news(site: &Site, agent: &AgentId, warning: &str) -> bool {
    let name = digest([&agent.host, &agent.session, warning].map(str::as_bytes));
    let Ok(state) = site.state_dir() else { return true };
    let note = state.join(jackstay_journal::WARNED_FOLDER).join(&name[..32]);
    let is_news = agent.session.is_empty() || !note.exists();
    if is_news {
        let _ = jackstay_worktree::write_private(&note, "");
    }
    is_news
}
