//! `jackstay doctor`

use std::process::ExitCode;

use jackstay_engine::{Diagnosis, Environment, Finding, HostHealth, doctor};

use super::facts::{fact, time_ago, timestamp};
use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, DIM, Format, Terminal};

pub fn run(terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let diagnosis = doctor(env, &super::current_dir()?);
    match terminal.format() {
        Format::Person => show(&diagnosis, terminal)?,
        Format::Records => list(&diagnosis, terminal)?,
        Format::Json => terminal.json(&diagnosis)?,
    }
    let unguarded =
        diagnosis.hosts.iter().filter(|host| host.detected && host.installed.is_empty());
    let unguarded: Vec<_> = unguarded.map(|host| host.name).collect();
    if !unguarded.is_empty() {
        terminal.hint(&format!(
            "`jackstay setup --agents {}` guards the hosts that were found without the hook",
            unguarded.join(",")
        ));
    }
    Ok(exit_code(!diagnosis.healthy))
}

fn show(diagnosis: &Diagnosis, terminal: &Terminal) -> Result<(), Error> {
    fact(terminal, "Project", &diagnosis.project)?;
    fact(terminal, "Binary", diagnosis.binary.as_deref().unwrap_or("none"))?;
    super::posture::show(&diagnosis.posture, terminal)?;
    fact(terminal, "Chart", &chart(diagnosis))?;
    fact(terminal, "Tests", &tests(diagnosis))?;
    fact(terminal, "Decisions", &decisions(diagnosis))?;
    let is_present = |host: &&HostHealth| {
        host.detected || !host.installed.is_empty() || !host.findings.is_empty()
    };
    let (present, absent): (Vec<_>, Vec<_>) = diagnosis.hosts.iter().partition(is_present);
    present.into_iter().try_for_each(|host| show_host(host, terminal))?;
    if !absent.is_empty() {
        let titles: Vec<_> = absent.iter().map(|host| host.title).collect();
        terminal.line("")?;
        terminal.line(terminal.paint(DIM, &format!("Not found: {}", titles.join(", "))))?;
    }
    terminal.line("")?;
    show_findings(&diagnosis.findings, "", terminal)?;
    let count = diagnosis.findings.len()
        + diagnosis.hosts.iter().map(|host| host.findings.len()).sum::<usize>();
    terminal.line(format_args!("{} to fix", super::facts::counted(count, "finding")))
}

fn show_host(host: &HostHealth, terminal: &Terminal) -> Result<(), Error> {
    let caveat = if host.enforced && !host.proven { ", going by its documentation" } else { "" };
    let title = terminal.paint(BOLD, host.title);
    terminal.line(format_args!(
        "\n{} {title}: {}{caveat}",
        terminal.mark(host.enforced),
        state(host)
    ))?;
    for hook in &host.installed {
        fact(terminal, "  Hook", &format!("{} ({})", hook.path, hook.scope.name()))?;
    }
    if !host.installed.is_empty() {
        host.instructions.iter().try_for_each(|path| fact(terminal, "  Instructions", path))?;
        fact(terminal, "  Trust", trust(host))?;
        fact(
            terminal,
            "  Last call",
            &host.last_call.map_or_else(|| "none in this project".to_owned(), time_ago),
        )?;
    }
    host.gap.iter().try_for_each(|gap| fact(terminal, "  Gap", gap))?;
    show_findings(&host.findings, "  ", terminal)
}

fn show_findings(findings: &[Finding], indent: &str, terminal: &Terminal) -> Result<(), Error> {
    findings.iter().try_for_each(|finding| {
        fact(terminal, &format!("{indent}Problem"), &finding.problem)?;
        fact(terminal, &format!("{indent}Next step"), &finding.next_step)
    })
}

fn list(diagnosis: &Diagnosis, terminal: &Terminal) -> Result<(), Error> {
    let list_findings = |host: &str, findings: &[Finding]| {
        findings
            .iter()
            .try_for_each(|it| terminal.record(&["finding", host, &it.problem, &it.next_step]))
    };
    terminal.record(&["project", &diagnosis.project])?;
    terminal.record(&["binary", diagnosis.binary.as_deref().unwrap_or("-")])?;
    super::posture::list(&diagnosis.posture, terminal)?;
    terminal.record(&["chart", &chart(diagnosis)])?;
    terminal.record(&["tests", &tests(diagnosis)])?;
    terminal.record(&["decisions", &decisions(diagnosis)])?;
    for host in &diagnosis.hosts {
        terminal.record(&[
            "host",
            host.name,
            state(host),
            trust(host),
            &timestamp(host.last_call),
        ])?;
        for hook in &host.installed {
            terminal.record(&["hook", host.name, hook.scope.name(), &hook.path])?;
        }
        host.instructions
            .iter()
            .try_for_each(|path| terminal.record(&["instructions", host.name, path]))?;
        host.gap.iter().try_for_each(|gap| terminal.record(&["gap", host.name, gap]))?;
        list_findings(host.name, &host.findings)?;
    }
    list_findings("-", &diagnosis.findings)
}

fn decisions(Diagnosis { decisions, .. }: &Diagnosis) -> String {
    format!("{} active, {} held; judge {}", decisions.active, decisions.held, decisions.judge)
}

fn tests(diagnosis: &Diagnosis) -> String {
    match diagnosis.traced_tests {
        0 => "not traced yet".to_owned(),
        count => format!("{count} traced"),
    }
}

fn chart(Diagnosis { chart, .. }: &Diagnosis) -> String {
    chart.files.map_or("not indexed yet".to_owned(), |files| {
        format!("{}, {} skipped", super::facts::counted(files, "file"), chart.skipped)
    })
}

fn state(host: &HostHealth) -> &'static str {
    match (host.enforced, host.installed.is_empty(), host.detected) {
        (true, ..) => "enforced",
        (_, false, _) => "not enforced",
        (_, _, true) => "not installed",
        _ => "not found",
    }
}

fn trust(host: &HostHealth) -> &'static str {
    match host.trusted {
        Some(true) => "trusted",
        Some(false) => "untrusted",
        None => "unknown",
    }
}
