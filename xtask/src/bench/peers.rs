//! Other guards to compare with.

use anyhow::{Context, Result};

use super::hook::{CLAUDE_CODE, Hook};
use crate::tools;

const DEFAULT_PEER: &str = "cc-safety-net@2.4.5";

/// Reads `NAME=COMMAND`. The command is split at spaces: a shell's start would count against it.
pub fn parse(text: &str) -> Result<Hook> {
    let malformed = || format!("expected a peer as `NAME=COMMAND`, not `{text}`");
    let (name, command) = text.split_once('=').with_context(malformed)?;
    let mut words = command.split_whitespace();
    let program = words.next().with_context(malformed)?;
    let path = if program.contains('/') {
        std::path::absolute(program).ok()
    } else {
        tools::find(program)
    };
    let path = path.filter(|path| path.is_file());
    let path = path.with_context(|| format!("cannot find the peer `{program}`"))?;
    Hook::new(name, CLAUDE_CODE, path, words)
}

pub fn install_default() -> Result<Hook> {
    let prefix = tools::target_dir().join("bench").join(DEFAULT_PEER);
    let program = prefix.join("node_modules/.bin/cc-safety-net");
    if !program.exists() {
        tools::npm_install(&prefix, &[DEFAULT_PEER])?;
    }
    Hook::new(DEFAULT_PEER, CLAUDE_CODE, program, ["hook", "--coding-cli"])
}
