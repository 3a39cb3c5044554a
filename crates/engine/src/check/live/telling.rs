//! The words for the model.

use std::collections::BTreeMap;

use jackstay_model::text::{counted, printable, shorten};
use jackstay_review::Finding;

use super::{Broken, Leftovers};

const MOST_LINES: usize = 8;
const PLACES_ON_A_LINE: usize = 6;
const LINE_BYTES: usize = 600;

/// One line for each thing that is wrong, with all of its places.
fn list<'a>(all: impl Iterator<Item = (&'a str, u32, &'a str)>) -> String {
    let mut places = BTreeMap::<&str, Vec<(&str, u32)>>::new();
    all.for_each(|(path, line, message)| places.entry(message).or_default().push((path, line)));
    let mut groups = Vec::from_iter(places);
    groups.sort_by_key(|(_, places)| places[0]);
    let (mut text, mut left) =
        (String::new(), groups.iter().map(|(_, places)| places.len()).sum::<usize>());
    for (message, places) in groups.iter().take(MOST_LINES) {
        let shown = Vec::from_iter(
            places.iter().take(PLACES_ON_A_LINE).map(|(path, line)| format!("{path}:{line}")),
        );
        left -= shown.len();
        text += &format!(
            "\n- {}",
            printable(&shorten(&format!("{}: {message}", shown.join(", ")), LINE_BYTES))
        );
    }
    if left > 0 {
        format!("{text}\n- {left} more, which `jackstay check --quick` lists")
    } else {
        text
    }
}

fn list_findings(all: &[Finding]) -> String {
    list(all.iter().map(|it| (it.path.as_str(), it.line, it.message.as_str())))
}

pub(super) fn after_edit(
    Broken { findings, possible }: &Broken,
    clashes: &[Finding],
) -> Option<String> {
    let mut parts = Vec::new();
    if !findings.is_empty() {
        let count = counted(findings.len(), "place");
        parts.push(format!("Jackstay: your edit broke {count}.{}", list_findings(findings)));
        if *possible > 0 {
            parts.push(format!(
                "It may affect {possible} more, which `jackstay check --quick` lists."
            ));
        }
    }
    if !clashes.is_empty() {
        parts.push(format!(
            "Jackstay: your edit will not merge well with work elsewhere.{}",
            list_findings(clashes)
        ));
    }
    (!parts.is_empty()).then(|| parts.join("\n"))
}

pub(super) fn at_turn_end(open: &[(String, u32, String)], sends_back: bool) -> Leftovers {
    let Some((path, line, _)) = open.first() else { return Leftovers::default() };
    let count = counted(open.len(), "place");
    let errand = sends_back.then(|| {
        let list = list(open.iter().map(|(path, line, message)| (path.as_str(), *line, message.as_str())));
        format!("Jackstay: your edits have left {count} broken. Mend that, or tell the user why not.{list}")
    });
    let line = format!(
        "Jackstay: the agent's edits have left {count} broken, first {path}:{line}. See `jackstay check --quick`"
    );
    Leftovers { line: errand.is_none().then(|| printable(&line).into_owned()), errand }
}
