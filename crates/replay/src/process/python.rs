//! Agents that are Python modules, run by a worker whose source the binary carries.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use jackstay_worktree::Site;
use serde_json::Value;

use super::{Launch, Transport};

const BOOT: &str = include_str!("../../glue/boot.py");

const MODULES: [(&str, &str); 12] = [
    ("_jackstay", include_str!("../../glue/_jackstay/__init__.py")),
    ("_jackstay.capture", include_str!("../../glue/_jackstay/capture.py")),
    ("_jackstay.loading", include_str!("../../glue/_jackstay/loading.py")),
    ("_jackstay.reads", include_str!("../../glue/_jackstay/reads.py")),
    ("_jackstay.sources", include_str!("../../glue/_jackstay/sources.py")),
    ("_jackstay.state", include_str!("../../glue/_jackstay/state.py")),
    ("_jackstay.toolbox", include_str!("../../glue/_jackstay/toolbox.py")),
    ("_jackstay.values", include_str!("../../glue/_jackstay/values.py")),
    ("_jackstay.worker", include_str!("../../glue/_jackstay/worker.py")),
    ("_jackstay.world", include_str!("../../glue/_jackstay/world.py")),
    ("jackstay", include_str!("../../../../python/jackstay/__init__.py")),
    ("jackstay.langgraph", include_str!("../../../../python/jackstay/langgraph.py")),
];

impl Launch {
    /// `tools` is the module that has the real tools, for a capture.
    pub fn python(agent: &str, tools: Option<&str>, folder: &Path, site: &Site) -> Self {
        Self::glue("_jackstay.worker", agent, tools, folder, site)
    }

    fn glue(main: &str, agent: &str, tools: Option<&str>, folder: &Path, site: &Site) -> Self {
        let glue = Value::from_iter(MODULES).to_string();
        // With one order for sets, every worker makes the same run.
        let usual = [("PYTHONHASHSEED", "0")].into_iter();
        let usual = usual.filter(|(name, _)| site.env().get(name).is_none());
        let env = site.env().iter().chain(usual).chain([("JACKSTAY_GLUE", glue.as_str())]);
        Self {
            name: agent.to_owned(),
            program: interpreter(folder, site),
            arguments: ["-c", BOOT, main, agent]
                .into_iter()
                .chain(tools)
                .map(OsString::from)
                .collect(),
            folder: folder.to_owned(),
            env: env.map(|(name, value)| (name.into(), value.into())).collect(),
            transport: Transport::Lines,
        }
    }
}

/// The files that a Python agent can depend on, some of which may not exist. None if unsure.
pub fn python_sources(agent: &str, folder: &Path, site: &Site) -> Option<Vec<PathBuf>> {
    let launch = Launch::glue("_jackstay.sources", agent, None, folder, site);
    let mut command = Command::new(launch.program);
    command.args(launch.arguments).current_dir(folder).env_clear().envs(launch.env.iter());
    serde_json::from_slice(&command.output().ok()?.stdout).ok()?
}

/// The one that the user names, the active virtualenv's, the nearest one's, or the PATH's.
fn interpreter(folder: &Path, site: &Site) -> OsString {
    if let Some(named) = site.env().get("JACKSTAY_PYTHON") {
        return named.into();
    }
    let above = folder.ancestors().skip(1).take_while(|it| it.starts_with(site.project()));
    let local =
        [folder].into_iter().chain(above).flat_map(|it| [it.join(".venv"), it.join("venv")]);
    let environments = site.env().get("VIRTUAL_ENV").map(Into::into).into_iter().chain(local);
    let found = environments.map(|it| it.join("bin/python")).find(|it| it.is_file());
    found.map_or_else(|| "python3".into(), Into::into)
}
