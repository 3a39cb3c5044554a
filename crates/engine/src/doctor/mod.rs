//! Checks what is installed, trusted and enforced. It reads files, and starts no program.

mod binary;
mod formats;
mod host;
mod status_line;

use std::path::Path;

pub use host::HostHealth;
use jackstay_hosts::INSTALLERS;
use jackstay_journal::project_counts;
use jackstay_rules::Policy;
use jackstay_worktree::{Environment, Site};
use schemars::JsonSchema;
use serde::Serialize;

use crate::chart::ChartHealth;
use crate::posture::{Posture, posture, why_idle};
use crate::setup::obstacles::{self, Finding};
use crate::setup::{name_of, with_places};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Diagnosis {
    /// True if there is no finding, here or for any host.
    pub healthy: bool,
    pub project: String,
    pub posture: Posture,
    /// The program that the hooks start.
    pub binary: Option<String>,
    pub chart: ChartHealth,
    /// How many of this worktree's tests have a trace.
    pub traced_tests: usize,
    pub decisions: crate::DecisionHealth,
    pub hosts: Vec<HostHealth>,
    /// Those that concern no one host.
    pub findings: Vec<Finding>,
}

pub fn doctor(env: &Environment, cwd: &Path) -> Diagnosis {
    let site = Site::locate(env.clone(), cwd);
    let counts = project_counts(&site);
    let posture = posture(&site);
    with_places(&site, |places| {
        let mut findings = obstacles::variables(places);
        findings.extend(idleness(&site, &posture));
        let binary = binary::of_hooks(places);
        let is_on = findings.is_empty();
        let hosts: Vec<_> = INSTALLERS
            .iter()
            .map(|host| {
                HostHealth::of(*host, places, counts.get(host.name()), is_on, binary.is_some())
            })
            .collect();

        if hosts.iter().all(|host| host.installed.is_empty()) {
            findings.push(Finding::new(
                "no host has the hook, for this project or for you",
                "run `jackstay setup`",
            ));
        } else if binary.is_some()
            || hosts.iter().flat_map(|it| &it.installed).any(|it| !it.is_package)
        {
            findings.extend(binary::finding(places, binary.as_ref(), env.own_binary().as_ref()));
        }
        findings.extend(policy_problems(&posture));
        findings.extend(site.state_trouble().map(|trouble| {
            let problem = format!(
                "`{}` {trouble}, so steps and checkpoints go to a temp folder, if anywhere",
                site.state_root().display()
            );
            Finding::new(problem, "mend that, or name another folder in JACKSTAY_STATE_DIR")
        }));
        findings.extend(formats::later(&site));
        let chart = crate::chart::health(&site);
        findings.extend(chart.is_read_only.then(|| {
            let problem = "the chart's cache is read-only, so each query parses every changed file";
            Finding::new(problem, format!("make `{}` writable", site.cache_root().display()))
        }));
        let (decisions, problems) = crate::decisions::health(&site);
        findings.extend(problems);
        Diagnosis {
            chart,
            decisions,
            traced_tests: jackstay_testing::Evidence::load(&site).count(),
            healthy: findings.is_empty() && hosts.iter().all(|host| host.findings.is_empty()),
            project: name_of(site.project()),
            binary: binary.as_deref().map(name_of),
            posture,
            hosts,
            findings,
        }
    })
}

fn idleness(site: &Site, posture: &Posture) -> Option<Finding> {
    let cause = why_idle(site, &Policy::load(site))?;
    let step = match posture.pause {
        Some(_) => "wait, or run `jackstay pause --end`",
        None => "set `mode = \"enforce\"` in config.toml, and leave the `guard` feature on",
    };
    Some(Finding::new(format!("no call is stopped, because {cause}"), step))
}

fn policy_problems(posture: &Posture) -> impl Iterator<Item = Finding> {
    let files =
        posture.files.iter().flat_map(|it| it.problems.iter().map(|problem| (&it.path, problem)));
    let scars = posture.scars.damaged.iter().map(|it| (&it.file, &it.problem));
    files.chain(scars).map(|(path, problem)| {
        Finding::new(
            format!("{}:{}: {}", path.display(), problem.line, problem.message),
            &problem.fix,
        )
    })
}
