//! What fails when the runner alone runs every test, and what pytest-testmon would run.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::subjects::{Ready, Runner};

/// An edit may make a loop that never ends, and fills the memory on the way.
const LIMITS: &str = "ulimit -d 3000000; timeout -s KILL";
const KILLED: i32 = 137;

pub(super) struct FullRun {
    pub has_passed: bool,
    /// By the names that `jackstay test` gives them.
    pub failed: BTreeSet<String>,
}

/// None if it does not build or does not end.
pub(super) fn run(ready: &Ready, seconds: u64) -> Result<Option<FullRun>> {
    let options = match ready.subject.runner {
        Runner::Pytest(_) => "-v --tb=no -p no:cacheprovider",
        Runner::Vitest => "--no-isolate --pool=threads --no-color",
        Runner::Node => "--test-reporter=tap",
        Runner::Cargo => "",
    };
    let line = format!("{LIMITS} {seconds} {} {options} 2>&1", ready.plain());
    let output = ready.shell(&line).output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    if output.status.code().is_none_or(|it| it == KILLED)
        || text.contains("error: could not compile")
    {
        return Ok(None);
    }
    let (mut binary, project) = ("", format!("{}/", ready.project.display()));
    let failure = |line: &'_ str| match ready.subject.runner {
        Runner::Pytest(_) => {
            let (name, _) = line.rsplit_once(" FAILED ").or(line.rsplit_once(" ERROR "))?;
            name.contains("::").then(|| name.to_owned())
        }
        Runner::Vitest => Some(line.strip_prefix(" FAIL  ")?.split(' ').next()?.to_owned()),
        Runner::Node => {
            let path = line.trim().strip_prefix("location: '")?.strip_prefix(&project)?;
            Some(path.split(':').next()?.to_owned())
        }
        Runner::Cargo => {
            let name = line.strip_prefix("test ")?.strip_suffix(" ... FAILED")?;
            Some(if name.contains("(line ") {
                "doctests".to_owned()
            } else {
                name.replace(" - should panic", "")
            })
        }
    };
    let mut failed = BTreeSet::new();
    for line in text.lines() {
        if let Some(rest) =
            line.trim().strip_prefix("Running ").filter(|_| ready.subject.runner == Runner::Cargo)
        {
            binary = rest.trim_start_matches("unittests ").split(' ').next().unwrap_or_default();
        }
        let whole = |name| {
            if binary.is_empty() || name == "doctests" { name } else { format!("{binary}::{name}") }
        };
        failed.extend(failure(line).map(whole));
    }
    Ok(Some(FullRun { has_passed: output.status.success(), failed }))
}

pub(super) fn prime_testmon(ready: &Ready) -> Result<()> {
    let line =
        format!("rm -f .testmondata*; {} --testmon; cp .testmondata ~/testmon", ready.plain());
    ensure!(ready.shell(&line).output()?.status.success(), "pytest-testmon left no data");
    Ok(())
}

pub(super) fn chosen_by_testmon(ready: &Ready) -> Result<BTreeSet<String>> {
    let options = "--testmon --collect-only -q -p no:cacheprovider";
    let line = format!("rm .testmondata*; cp ~/testmon .testmondata; {} {options}", ready.plain());
    let output = String::from_utf8(ready.shell(&line).output()?.stdout)?;
    Ok(output.lines().filter(|it| it.contains(".py::")).map(str::to_owned).collect())
}
