//! Where chains are kept: a file for each agent, and a run's sub-agents in a folder beside it.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jackstay_model::AgentId;
use jackstay_secrets::holds_token;
use jackstay_worktree::Site;

pub(crate) const LIVE: &str = "journal";
/// Apart from [`LIVE`], so that no live rule can read it by mistake.
pub(crate) const IMPORTED: &str = "imported";

/// The folders of the state that hold steps.
pub const AREAS: [&str; 2] = [LIVE, IMPORTED];

const EXTENSION: &str = "jsonl";

/// The file of one agent's steps.
#[derive(Debug, Clone)]
pub(crate) struct Chain {
    pub path: PathBuf,
    /// The same for a session and its sub-agents.
    pub run: String,
    pub is_imported: bool,
    pub metadata: fs::Metadata,
}

/// Makes the file and its folders, for this user alone, if they are missing.
pub(crate) fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let options = options.create(true).mode(0o600);
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

/// Every chain of the project, live or imported.
pub(crate) fn chains(site: &Site) -> Vec<Chain> {
    let mut chains = Vec::new();
    for state in site.existing_state_dirs() {
        for area in AREAS {
            collect(&state.join(area), None, area == IMPORTED, &mut chains);
        }
    }
    chains
}

/// The live chains of `agent`'s session. The cost does not depend on the other sessions.
pub(crate) fn chains_of_run(agent: &AgentId, site: &Site) -> Vec<Chain> {
    let (run, mut chains) = (run_name(agent), Vec::new());
    for state in site.existing_state_dirs() {
        let folder = state.join(LIVE).join(&run);
        let path = folder.with_extension(EXTENSION);
        if let Some(metadata) = path.metadata().ok().filter(fs::Metadata::is_file) {
            chains.push(Chain { path, run: run.clone(), is_imported: false, metadata });
        }
        collect(&folder, Some(&run), false, &mut chains);
    }
    chains
}

fn collect(folder: &Path, run: Option<&str>, is_imported: bool, chains: &mut Vec<Chain>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if metadata.is_dir() && run.is_none() {
            collect(&path, Some(&name), is_imported, chains);
        } else if metadata.is_file() && path.extension().is_some_and(|it| it == EXTENSION) {
            let run = run.map_or(name, str::to_owned);
            chains.push(Chain { path, run, is_imported, metadata });
        }
    }
}

/// The place of `agent`'s chain inside [`LIVE`] or [`IMPORTED`].
pub(crate) fn chain_path(agent: &AgentId) -> PathBuf {
    let mut path = PathBuf::from(run_name(agent));
    path.extend(agent.subagent.as_ref().map(|name| safe_name(format!("sub-{name}"), name)));
    path.with_extension(EXTENSION)
}

pub(crate) fn run_name(AgentId { host, session, .. }: &AgentId) -> String {
    safe_name(format!("{host}-{session}"), session)
}

/// A name that is not plainly safe for a file is replaced by its hash.
fn safe_name(name: String, id: &str) -> String {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    if name.len() <= 100 && name.bytes().all(is_safe) && !holds_token(id) {
        return name;
    }
    format!("{:016x}", stable_hash(&name))
}

/// FNV-1a: the standard library's hashers may change between releases.
pub(crate) fn stable_hash(text: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}
