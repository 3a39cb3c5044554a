//! What programs make of the commands that they start.

use super::args::listed;
use super::pattern::names_program;
use super::{Args, Invocation, databases, wrappers};
use crate::shell::Heed;

const SHELLS: &str = "sh bash dash zsh ksh ash mksh rbash";

/// Besides the wrappers and shells, these have a command among their arguments.
const LAUNCHERS: &str = "env eval exec command builtin xargs parallel find fd ssh docker podman \
    docker-compose kubectl";

/// Wrappers that may succeed although their command fails, or before it ends.
const HEEDLESS: &str = "setsid ifne script gdb lldb rust-gdb systemd-run watch viddy entr watchexec \
    nodemon hyperfine tmux screen cpulimit";

/// They fail if the one command, script or module that they run does.
const PASS_ON: &str =
    "env python python2* python3* pypy* py node nodejs deno composer run-s run-p npm-run-all";

/// Whether the arguments may hold another command.
pub fn is_launcher(name: &str, arguments: &[String]) -> bool {
    listed(SHELLS, name)
        || listed(LAUNCHERS, name)
        || wrappers::WRAPPERS.iter().any(|it| it.is_for(name, arguments))
}

/// Whether its standard input is commands in a language of its own.
pub fn obeys_input(name: &str) -> bool {
    names_program(databases::SQL_CLIENTS, name)
        || listed("sqlite3 sqlite duckdb mongo mongosh redis-cli valkey-cli", name)
}

pub(super) fn heed(call: &Invocation, is_wrapper: bool) -> Heed {
    let has = |options| Args::parse(call.arguments, "-C -f").has(options);
    match call.name {
        "make" | "gmake" if has("-i --ignore-errors -t --touch") => Heed::Ignores,
        "make" | "gmake" if has("-k --keep-going -j --jobs") => Heed::Reports,
        "npm" | "pnpm" | "yarn" | "bun" if has("-r --recursive --workspaces") => Heed::Reports,
        "make" | "gmake" | "just" | "npm" | "pnpm" | "yarn" | "bun" => Heed::Stops,
        "docker" | "podman" | "docker-compose" if !has("-d --detach") => Heed::Reports,
        name if is_wrapper && !listed(HEEDLESS, name) => Heed::Reports,
        name if listed(SHELLS, name) || names_program(PASS_ON, name) => Heed::Reports,
        _ => Heed::Ignores,
    }
}
