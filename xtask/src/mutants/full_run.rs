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

/// None if it does not build or does not end. `is_hasty` lets one file's failure spoil the next.
pub(super) fn run(ready: &Ready, seconds: u64, is_hasty: bool) -> Result<Option<FullRun>> {
    let options = match ready.subject.runner {
        Runner::Pytest(_) => "-v --tb=no -p no:cacheprovider",
        Runner::Vitest if is_hasty => "--no-isolate --pool=threads --no-color",
        Runner::Vitest => "--no-color",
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
    let project = format!("location: '{}/", ready.project.display());
    let failure = |line: &'_ str| match ready.subject.runner {
        Runner::Vitest => Some(line.strip_prefix(" FAIL  ")?.split(' ').next()?.to_owned()),
        Runner::Node => Some(line.trim().strip_prefix(&project)?.split(':').next()?.to_owned()),
        _ => {
            let (name, _) = line.rsplit_once(" FAILED ").or(line.rsplit_once(" ERROR "))?;
            name.contains("::").then(|| name.to_owned())
        }
    };
    let failed = match ready.subject.runner {
        Runner::Cargo => failed_in_cargo(&text),
        _ => text.lines().filter_map(failure).collect(),
    };
    Ok(Some(FullRun { has_passed: output.status.success(), failed }))
}

fn failed_in_cargo(output: &str) -> BTreeSet<String> {
    let (mut binary, mut failed, mut doctests) = ("", BTreeSet::new(), BTreeSet::new());
    for line in output.lines() {
        if let Some(rest) = line.trim().strip_prefix("Running ") {
            binary = rest.trim_start_matches("unittests ").split(' ').next().unwrap_or_default();
        }
        let Some((name, verdict)) =
            line.strip_prefix("test ").and_then(|it| it.split_once(" ... "))
        else {
            continue;
        };
        match name.split_once("(line ") {
            Some((item, rest)) => {
                let line = rest.split(')').next().and_then(|it| it.parse::<u32>().ok());
                doctests.insert((
                    item.replacen(" - ", "::", 1).trim_end().to_owned(),
                    line,
                    verdict,
                ));
            }
            None if verdict == "FAILED" => {
                _ = failed.insert(format!("{binary}::{}", name.replace(" - should panic", "")))
            }
            None => {}
        }
    }
    for alike in Vec::from_iter(doctests).chunk_by(|a, b| a.0 == b.0) {
        let own = (1..).zip(alike).filter(|(_, it)| it.2 == "FAILED");
        failed.extend(own.map(|(number, it)| format!("{} (doctest {number})", it.0)));
    }
    failed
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
