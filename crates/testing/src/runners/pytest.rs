//! pytest, in the project's own environment, with a plugin that the binary carries.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Ending, Launch, folders_up, on_the_path};
use crate::error::{Result, unusable};
use crate::log::read_all;
use crate::present::Present;
use crate::suites::Suite;

const TRACER: [(&str, &str); 6] = [
    ("sitecustomize.py", include_str!("../../glue/python/sitecustomize.py")),
    ("_jackstay_calls.py", include_str!("../../glue/python/_jackstay_calls.py")),
    ("_jackstay_process.py", include_str!("../../glue/python/_jackstay_process.py")),
    ("_jackstay_pytest.py", include_str!("../../glue/python/_jackstay_pytest.py")),
    ("_jackstay_recorder.py", include_str!("../../glue/python/_jackstay_recorder.py")),
    ("_jackstay_world.py", include_str!("../../glue/python/_jackstay_world.py")),
];

const VARIABLES: &str = "PYTEST_ADDOPTS PYTEST_PLUGINS PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTHONPATH PYTHONHASHSEED \
    PYTHONOPTIMIZE PYTHONWARNINGS PYTHONUTF8 DJANGO_SETTINGS_MODULE LANG LC_ALL TZ";

/// The one that the user names, the project's own, the active one, or that of the `pytest` on the PATH.
pub(super) fn interpreter(suite: &Suite, present: &Present) -> Option<PathBuf> {
    let env = present.site.env();
    if let Some(named) = env.get("JACKSTAY_PYTHON") {
        return Some(PathBuf::from(named))
            .filter(|it| it.is_file())
            .or_else(|| on_the_path(named, present));
    }
    let own =
        folders_up(suite, present).into_iter().flat_map(|it| [it.join(".venv"), it.join("venv")]);
    let all = own.chain(env.get("VIRTUAL_ENV").map(PathBuf::from)).map(|it| it.join("bin/python"));
    let beside = on_the_path("pytest", present)
        .and_then(|it| it.canonicalize().ok())
        .map(|it| it.with_file_name("python3"));
    all.chain(beside).find(|it| it.is_file()).or_else(|| on_the_path("python3", present))
}

/// Python trusts its bytecode if the source has the same size and was changed in the same second. After two
/// quick edits it would run the older code, and that verdict would be kept for the newer.
fn remove_outdated_bytecode(source: &Path) -> Option<()> {
    let status = source.metadata().ok()?;
    let (changed, start) =
        ((status.ctime(), status.ctime_nsec()), format!("{}.", source.file_stem()?.to_str()?));
    for entry in source.with_file_name("__pycache__").read_dir().ok()?.flatten() {
        let is_older = || entry.metadata().is_ok_and(|it| (it.mtime(), it.mtime_nsec()) <= changed);
        if entry.file_name().to_string_lossy().starts_with(&start) && is_older() {
            std::fs::remove_file(entry.path()).ok()?;
        }
    }
    Some(())
}

pub(super) fn run(launch: Launch) -> Result<Ending> {
    for path in launch.changed.iter().filter(|it| it.ends_with(".py")) {
        remove_outdated_bytecode(&launch.present.root().join(path));
    }
    let tracer = launch.unpack(&TRACER)?;
    let mut command = launch.command(launch.program);
    command.env("PYTHONPATH", launch.prefixed("PYTHONPATH", &tracer.to_string_lossy(), ":"));
    command.args(["-m", "pytest", "-p", "_jackstay_pytest"]).args(launch.arguments);
    let status = launch.start(&launch.plan, &mut command)?;
    let mut logs = read_all(launch.folder);
    if logs.is_empty() && launch.ask(launch.program, &["-c", "import pytest"])?.is_err() {
        let python = launch.program.display();
        return Err(unusable(
            format!("pytest is not installed for `{python}`"),
            format!(
                "run `{python} -m pip install pytest`, or name another Python in JACKSTAY_PYTHON"
            ),
        ));
    }
    logs.push(vec![launch.surroundings(VARIABLES, ".env uv.lock poetry.lock")]);
    let trouble = match status.code() {
        Some(0 | 1) => None,
        Some(2) => Some("the tests could not be collected"),
        Some(4) => Some(
            "pytest could not load its settings or its arguments, whose paths start at the project's folder",
        ),
        Some(5) => Some("pytest found no tests"),
        _ => Some("pytest did not finish"),
    };
    Ok(Ending { status, trouble: trouble.map(str::to_owned), logs })
}
