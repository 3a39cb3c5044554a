//! Linux namespaces that keep hosts off the network and let none of their processes outlive a run.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::tools;

const INSIDE: &str = "JACKSTAY_E2E_ISOLATED";

/// When the first process of such a namespace ends, the kernel ends all the others.
const OWN_PROCESSES: [&str; 4] = ["--pid", "--fork", "--kill-child", "--mount-proc"];

pub(super) fn is_inside() -> bool {
    env::var_os(INSIDE).is_some()
}

/// Runs this task again with no network but loopback. `None` where that cannot be done.
pub(super) fn run_again_inside() -> Result<Option<ExitCode>> {
    if cfg!(target_os = "linux") {
        tools::require(&["ip"])?;
    }
    if !on_loopback("true").output().is_ok_and(|probe| probe.status.success()) {
        println!(
            "note no network namespace can be made here; only settings keep the hosts offline"
        );
        return Ok(None);
    }
    println!("note the hosts run in a network namespace that has only loopback");
    let mut again = on_loopback(env::current_exe()?);
    let status = again.args(env::args_os().skip(1)).env(INSIDE, "1").status()?;
    Ok(Some(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }))
}

/// Inside the namespaces, not even a child that has detached itself outlives this command.
pub(super) fn contained(program: &Path) -> Result<Command> {
    if !is_inside() {
        return Ok(Command::new(program));
    }
    let mut command = Command::new(tools::find("unshare").context("`unshare` is not on the PATH")?);
    command.args(OWN_PROCESSES).arg(program);
    Ok(command)
}

fn on_loopback(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net"]).args(OWN_PROCESSES);
    // The shell stays, because a namespace's first process would ignore Ctrl-C.
    command.args(["sh", "-c", r#"trap 'exit 130' INT; ip link set lo up && "$@""#, "sh"]);
    command.arg(program);
    command
}
