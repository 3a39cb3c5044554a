//! What a project knows about its own secrets: its `.env` values, and the key of its placeholders.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use jackstay_model::AgentId;
use jackstay_secrets::{Redactor, may_be_credential};
use jackstay_worktree::{Site, read_leniently};

use crate::met::MetSecrets;

/// Asked for by name, because listing a large folder would slow every hook.
const ENV_FILES: [&str; 8] = [
    ".env",
    ".env.local",
    ".env.development",
    ".env.development.local",
    ".env.production",
    ".env.production.local",
    ".env.staging",
    ".env.test",
];
const ENV_FILE_BYTES: u64 = 256 << 10;

const KEY_FILE: &str = "placeholder-key";

/// Knows the secrets in the agent's environment and in the project's `.env` files.
pub fn redactor(site: &Site) -> Redactor {
    let mut redactor = Redactor::new(site.env().iter());
    for path in ENV_FILES.map(|name| site.project().join(name)) {
        if let Ok(file) = read_leniently(&path, ENV_FILE_BYTES)
            && may_be_credential(&path)
        {
            redactor.learn_variables(&file.text);
        }
    }
    redactor
}

/// As [`redactor`], and it knows the secrets that `agent`'s session has met in its results.
pub fn run_redactor(agent: &AgentId, site: &Site) -> Redactor {
    let met = MetSecrets::load(agent, site);
    if met.is_empty() { redactor(site) } else { met.teach(redactor(site)) }
}

/// The random key of the project's placeholders and fingerprints, made on first use.
pub fn project_key(site: &Site) -> io::Result<Vec<u8>> {
    let load_in = |state: io::Result<std::path::PathBuf>| load_key(&state?);
    load_in(site.state_dir()).or_else(|_| load_in(site.fallback_state_dir()))
}

fn load_key(state: &Path) -> io::Result<Vec<u8>> {
    let path = state.join(KEY_FILE);
    if !path.exists() {
        let mut key = [0; 32];
        File::open("/dev/urandom")?.read_exact(&mut key)?;
        let mut file = tempfile::NamedTempFile::new_in(state)?;
        file.write_all(&key)?;
        // Of two hooks that race, both go on with the winner's key.
        let _ = file.persist_noclobber(&path);
    }
    fs::read(path)
}
