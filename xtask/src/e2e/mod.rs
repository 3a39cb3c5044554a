//! `cargo xtask e2e`: real agent hosts, a scripted model on loopback, and a real `jackstay setup`.
//!
//! A host is added as a [`hosts::Host`], with a [`wire::Wire`] if it speaks a new format.
//!
//! Invariant: a host runs only in a [`sandbox::Sandbox`], and its calls aim only at files there.

mod attempts;
mod check;
mod conversation;
mod decisions;
mod hosts;
pub mod install;
mod isolation;
mod model;
pub mod packages;
mod process;
mod quiet;
mod records;
mod registry;
mod replay;
mod report;
mod sandbox;
mod scars;
mod scenarios;
mod undo;
mod wire;

use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::hosts::{HOSTS, Host};
use self::report::Report;
use crate::tools;

const HOSTS_AT_ONCE: usize = 2;

type Suite = fn() -> Result<()>;

/// Those that need no host.
const SUITES: [(&str, Suite); 2] =
    [("python", crate::python::test), ("browser", crate::browser::test)];

pub fn run(arguments: &[String]) -> Result<ExitCode> {
    for (name, suite) in SUITES {
        if arguments == ["--only", name] {
            return suite().map(|()| ExitCode::SUCCESS);
        } else if arguments.is_empty() && !isolation::is_inside() {
            suite()?;
        }
    }
    let (arguments, wanted) = match arguments {
        [rest @ .., flag, name] if flag == "--scenario" => (rest, name.as_str()),
        _ => (arguments, ""),
    };
    let hosts = choose(arguments)?;
    let chosen = |host| scenarios::of(host).filter(|(situation, _)| situation.starts_with(wanted));
    ensure!(
        hosts.iter().any(|host| chosen(*host).next().is_some()),
        "no scenario starts with `{wanted}`"
    );
    if !isolation::is_inside() {
        tools::require(&["git", "bash", "npm"])?;
        tools::build_jackstay()?;
        install::node()?;
        install::mcp_packages()?;
        for_each(&hosts, install::host)?;
        if let Some(code) = isolation::run_again_inside()? {
            return Ok(code);
        }
    }
    let report = Report::default();
    for_each(&hosts, |host| {
        for &(situation, scenario) in chosen(host) {
            report.of(host, situation).run(scenario);
        }
        Ok(())
    })?;
    Ok(report.close())
}

fn choose(arguments: &[String]) -> Result<Vec<&'static dyn Host>> {
    match arguments {
        [] => Ok(HOSTS.to_vec()),
        [flag, name] if flag == "--only" => {
            let names: Vec<_> = HOSTS.iter().map(|host| host.name()).collect();
            let host = HOSTS.iter().find(|host| host.name() == name);
            Ok(vec![*host.with_context(|| format!("`{name}` is not one of {}", names.join(", ")))?])
        }
        _ => bail!("expected `[--only HOST] [--scenario NAME]`, not `{}`", arguments.join(" ")),
    }
}

fn for_each(
    hosts: &[&'static dyn Host],
    work: impl Fn(&'static dyn Host) -> Result<()> + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let take = || hosts.get(next.fetch_add(1, Ordering::Relaxed)).copied();
    thread::scope(|scope| {
        let workers = [(); HOSTS_AT_ONCE]
            .map(|()| scope.spawn(|| std::iter::from_fn(take).try_for_each(&work)));
        workers
            .into_iter()
            .try_for_each(|it| it.join().map_err(|_| anyhow!("a worker panicked"))?)
    })
}
