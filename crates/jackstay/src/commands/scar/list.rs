//! `jackstay scar list` and `jackstay scar show`

use std::path::Path;
use std::process::ExitCode;

use jackstay_engine::{
    ListedScar, ScarDetail, ScarStatus, ScarTest, Site, list_scars, list_scars_at, show_scar,
    show_scar_at,
};
use jackstay_model::text::shorten;

use crate::commands::facts::{counted, fact, time_ago, timestamp};
use crate::error::Error;
use crate::terminal::{BOLD, DIM, Format, Terminal};

const CAUSE_BYTES: usize = 400;

fn reach(scar: &ListedScar) -> &'static str {
    if scar.known.is_global() { "global" } else { "project" }
}

fn hits(scar: &ListedScar) -> String {
    let last = scar.count.last_hit.zip(scar.count.last_host.as_ref());
    let last = last.map(|(time, host)| format!(", last {} by {host}", time_ago(time)));
    counted(scar.count.hits, "hit") + &last.unwrap_or_default()
}

pub fn test_facts(test: &ScarTest) -> Vec<(&'static str, String)> {
    let (admission, entries) = (&test.admission, test.cassette.entries());
    let runs = counted(admission.runs, "run");
    let noun = if entries == 1 { "entry" } else { "entries" };
    let mut facts = vec![("cassette", format!("{entries} {noun}"))];
    if admission.runs > 0 {
        let (bad, red, breach) = (&admission.bad, admission.red_runs, &admission.breach);
        facts.push(("red", format!("{bad}, in {red} of {runs}: {breach}")));
        facts.push(("green", format!("{}, in {} of {runs}", admission.good, admission.runs)));
    }
    if !admission.cause.is_empty() {
        let cause = shorten(&admission.cause, CAUSE_BYTES);
        facts.push(("cause", format!("{}: {cause}", admission.cause_in)));
    }
    facts.extend(admission.green_controls.iter().map(|control| ("control", control.clone())));
    facts
}

pub fn list(at: Option<&Path>, site: &Site, terminal: &Terminal) -> Result<ExitCode, Error> {
    let list = at.map_or_else(|| Ok(list_scars(site)), |path| list_scars_at(path, site))?;
    if terminal.format() == Format::Json {
        terminal.json(&list)?;
        return Ok(ExitCode::SUCCESS);
    }
    for listed in &list.scars {
        let scar = &listed.known.scar;
        let (status, mode) = (scar.status.name(), scar.mode.name());
        if terminal.format() == Format::Records {
            let (count, last) = (listed.count.hits.to_string(), timestamp(listed.count.last_hit));
            terminal.record(&[
                &scar.id,
                status,
                mode,
                reach(listed),
                &count,
                &last,
                scar.rule.as_str(),
                &scar.why,
                &scar.tests.len().to_string(),
            ])?;
        } else {
            let mut state = format!("{status}, {mode}, {}; {}", reach(listed), hits(listed));
            if !scar.tests.is_empty() {
                state += &format!("; {}", counted(scar.tests.len(), "cassette"));
            }
            terminal.line(format_args!(
                "{}  {}",
                terminal.paint(BOLD, &scar.id),
                terminal.paint(DIM, &state)
            ))?;
            terminal.prose("  ", scar.rule.as_str())?;
            terminal.prose("  ", &format!("Why: {}", scar.why))?;
        }
        listed.known.note.iter().for_each(|note| terminal.warn(&format!("{}: {note}", scar.id)));
    }
    list.damaged.iter().for_each(|damaged| terminal.warn(&damaged.to_string()));
    if list.scars.is_empty() {
        terminal
            .hint("there are no scars yet; `jackstay scar suggest` drafts some from your history");
    } else if list.scars.iter().any(|it| it.known.scar.status == ScarStatus::Proposed) {
        terminal.hint(
            "`jackstay scar accept ID` puts a proposal in force, and `scar remove ID` drops it",
        );
    }
    Ok(ExitCode::SUCCESS)
}

pub fn show(
    id: &str,
    at: Option<&Path>,
    site: &Site,
    terminal: &Terminal,
) -> Result<ExitCode, Error> {
    let detail = at.map_or_else(|| show_scar(id, site), |path| show_scar_at(id, path, site))?;
    if terminal.format() == Format::Json {
        terminal.json(&detail)?;
        return Ok(ExitCode::SUCCESS);
    }
    let ScarDetail { scar: listed, notes } = &detail;
    let (known, scar) = (&listed.known, &listed.known.scar);
    let file = known.shared_file.as_ref().unwrap_or(&known.file).to_string_lossy();
    let mut facts = vec![
        ("id", scar.id.clone()),
        ("rule", scar.rule.to_string()),
        ("why", scar.why.clone()),
        ("mode", scar.mode.name().to_owned()),
        ("status", scar.status.name().to_owned()),
        ("reach", reach(listed).to_owned()),
        ("hits", hits(listed)),
        ("file", terminal.short_path(&file)),
    ];
    facts.extend(scar.created.clone().map(|date| ("created", date)));
    facts.extend(
        scar.evidence
            .iter()
            .map(|it| ("evidence", format!("{} {} {}: {}", it.date, it.host, it.step, it.call))),
    );
    let label = |matches| if matches { "matches" } else { "passes" };
    facts.extend(scar.examples.iter().map(|it| (label(it.matches), it.calls.join(", then "))));
    facts.extend(scar.tests.iter().flat_map(test_facts));
    facts.extend(notes.iter().map(|note| ("note", note.clone())));
    for (label, text) in facts {
        match terminal.format() {
            Format::Records => terminal.record(&[label, &text])?,
            _ => fact(terminal, label, &text)?,
        }
    }
    Ok(ExitCode::SUCCESS)
}
