//! Words a verdict for the model and its user, the same on every host.

use jackstay_model::text::{printable, shorten};
use jackstay_model::{Level, Objection, Outcome, Ruling};
use jackstay_secrets::redact;

/// With [`SENTENCE_BYTES`], keeps a message within every host's limit even once it is escaped.
const OBJECTIONS_SHOWN: usize = 3;
const SENTENCE_BYTES: usize = 600;
const RISKS_SHOWN: usize = 6;

/// `None` if there is nothing to tell the model.
pub(crate) fn message(ruling: &Ruling) -> Option<String> {
    let Ruling { outcome, verdict, code, .. } = ruling;
    verdict.strictest()?;
    let (opening, closing) = match outcome {
        Outcome::Observed | Outcome::Approved => return None,
        Outcome::Passed => ("Jackstay let this call run, with a warning.", ""),
        Outcome::Coached => (
            "Jackstay refused this call.",
            "Take the safer way, and do not work around this in any other. If exactly this call is \
             needed, make it again and the user will decide.",
        ),
        Outcome::Asked | Outcome::Held => (
            "Jackstay stopped this call for the user to decide.",
            "Do not work around this with another command or tool; if it is needed, ask the user.",
        ),
        // A scar may only ask for something else to be done first.
        Outcome::Denied if verdict.strictest()?.scar().is_some() => (
            "Jackstay refused this call.",
            "Do as the scar says, and never work around it; if you cannot, tell the user.",
        ),
        Outcome::Denied => (
            "Jackstay refused this call.",
            "Do not work around this with another command or tool; if it is needed, tell the user.",
        ),
    };
    // Beside a denial lesser objections are noise, while a person who is asked needs them all.
    let all = verdict.objections();
    let denials = all.partition_point(|objection| objection.level == Level::Deny);
    let relevant = if denials == 0 { all } else { &all[..denials] };
    let (shown, hidden) = relevant.split_at(relevant.len().min(OBJECTIONS_SHOWN));
    let mut lines = vec![opening.to_owned()];
    for same_advice in shown.chunk_by(|a, b| a.instead == b.instead) {
        lines.extend(same_advice.iter().map(cause));
        lines.push(format!(
            "{}: {}",
            same_advice[0].advice_label(),
            sentence(&same_advice[0].instead)
        ));
    }
    if !hidden.is_empty() {
        lines.push(format!("({} more not shown.)", hidden.len()));
    }
    lines.push(closing.to_owned());
    lines.extend(code.iter().map(|code| match outcome {
        Outcome::Held => format!(
            "No prompt will appear: to allow it, the user must run `jackstay approve {code}` in their own terminal."
        ),
        _ => format!("The user can allow it with `jackstay approve {code}` in their own terminal."),
    }));
    Some(lines.join("\n").trim_end().to_owned())
}

/// What the model is told about a call that runs in spite of an objection.
pub fn warning(ruling: &Ruling) -> Option<String> {
    ruling.outcome.runs().then(|| message(ruling)).flatten()
}

/// What a host's own dialog says above the choices.
pub(crate) fn question(ruling: &Ruling) -> String {
    let risks = ruling.verdict.objections().iter().map(|objection| {
        format!("Risk: {}\nRule: {}", sentence(&objection.reason), sentence(&objection.rule))
    });
    let mut lines = vec!["Jackstay: allow this call?".to_owned()];
    lines.extend(risks.take(RISKS_SHOWN));
    let hidden = ruling.verdict.objections().len().saturating_sub(RISKS_SHOWN);
    lines.extend((hidden > 0).then(|| format!("({hidden} more not shown.)")));
    lines.join("\n")
}

/// A reminder for the model's next turn. It holds only the rule and its advice.
pub(crate) fn guidance(ruling: &Ruling) -> Option<String> {
    let objection @ Objection { rule, instead, .. } = ruling.verdict.strictest()?;
    Some(format!(
        "Jackstay stopped a call of yours [rule: {}]. {}: {} Do not reach the same result with \
         another command, tool or script.",
        sentence(rule),
        objection.advice_label(),
        sentence(instead)
    ))
}

fn cause(objection: &Objection) -> String {
    format!("{} [rule: {}]", sentence(&objection.reason), sentence(&objection.rule))
}

pub(crate) fn sentence(text: &str) -> String {
    shorten(&printable(&redact(text)), SENTENCE_BYTES).into_owned()
}
