//! How `status` and `doctor` show the way that the guard is set.

use jackstay_engine::Posture;
use jackstay_engine::policy::Trust;

use super::facts::fact;
use super::policy::trust_word;
use crate::error::Error;
use crate::terminal::Terminal;

pub fn show(posture: &Posture, terminal: &Terminal) -> Result<(), Error> {
    fact(terminal, "Mode", posture.mode.name())?;
    fact(terminal, "Profile", posture.profile.name())?;
    let features = posture.features.each().map(|(name, is_on)| format!("{name} {}", switch(is_on)));
    fact(terminal, "Features", &features.join(", "))?;
    if let Some(pause) = posture.pause {
        let place = if pause.is_global { "every project" } else { "this project" };
        fact(terminal, "Paused", &format!("for another {} in {place}", pause.time_left()))?;
    }
    if !posture.lifted.is_empty() {
        fact(terminal, "Lifted", &posture.lifted.join(", "))?;
    }
    for file in &posture.files {
        let step =
            if file.trust == Trust::Untrusted { "; see `jackstay policy trust`" } else { "" };
        fact(terminal, "File", &format!("{} ({}{step})", file.path.display(), trust_word(file)))?;
        for problem in &file.problems {
            fact(terminal, &format!("  line {}", problem.line), &problem.message)?;
        }
    }
    let scars = &posture.scars;
    if scars.in_force + scars.proposed > 0 {
        let counts = format!("{} in force, {} proposed", scars.in_force, scars.proposed);
        fact(terminal, "Scars", &format!("{counts} (`jackstay scar list`)"))?;
    }
    scars.damaged.iter().try_for_each(|damaged| fact(terminal, "Damaged", &damaged.to_string()))?;
    posture.waiting.iter().try_for_each(|waiting| {
        let call = waiting.call.lines().next().unwrap_or_default();
        fact(terminal, "Waiting", &format!("{call} (`jackstay approve {}`)", waiting.code))
    })
}

pub fn list(posture: &Posture, terminal: &Terminal) -> Result<(), Error> {
    terminal.record(&["mode", posture.mode.name()])?;
    terminal.record(&["profile", posture.profile.name()])?;
    for (name, is_on) in posture.features.each() {
        terminal.record(&["feature", name, switch(is_on)])?;
    }
    if let Some(pause) = posture.pause {
        let reach = if pause.is_global { "global" } else { "project" };
        terminal.record(&["pause", &pause.seconds_left.to_string(), reach])?;
    }
    posture.lifted.iter().try_for_each(|id| terminal.record(&["lifted", id]))?;
    for file in &posture.files {
        let path = file.path.to_string_lossy();
        terminal.record(&["file", &path, trust_word(file)])?;
        for problem in &file.problems {
            terminal.record(&[
                "problem",
                &format!("{path}:{}", problem.line),
                &problem.message,
                &problem.fix,
            ])?;
        }
    }
    let scars = &posture.scars;
    if scars.in_force + scars.proposed > 0 {
        terminal.record(&["scars", &scars.in_force.to_string(), &scars.proposed.to_string()])?;
    }
    for damaged in &scars.damaged {
        let (file, problem) = (damaged.file.display(), &damaged.problem);
        terminal.record(&[
            "problem",
            &format!("{file}:{}", problem.line),
            &problem.message,
            &problem.fix,
        ])?;
    }
    posture
        .waiting
        .iter()
        .try_for_each(|it| terminal.record(&["waiting", &it.code, &it.host, &it.call]))
}

fn switch(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}
