//! A report as a review for a pull request.

use jackstay_engine::{CheckFinding, CheckReport};
use jackstay_model::text::printable;

use super::showing::{summary, verdicts};

/// A comment on GitHub holds 65,536 characters.
const MOST_IN_A_SECTION: usize = 80;

/// Our own code spans stay, and nothing else in it is markup.
fn inline(text: &str) -> String {
    let text = printable(text);
    let is_balanced = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let part = |(at, part): (usize, &str)| match at % 2 {
        1 if is_balanced => format!("`{part}`"),
        _ => part
            .chars()
            .map(|it| {
                if "\\*_[]<>&#@!|~$".contains(it) { format!("&#{};", it as u32) } else { it.into() }
            })
            .collect(),
    };
    text.split('`').enumerate().map(part).collect()
}

fn section(all: &[CheckFinding], why: bool) -> String {
    let item = |it: &CheckFinding| {
        let evidence = it.evidence.iter().filter(|_| why);
        let evidence = evidence.map(|it| {
            format!("  - {}\n", inline(&format!("`{}:{}` {}", it.path, it.line, it.text)))
        });
        format!(
            "- **{}** {}\n{}",
            it.kind.name(),
            inline(&format!("`{}` {}", it.place(), it.message)),
            String::from_iter(evidence)
        )
    };
    let left = all
        .len()
        .checked_sub(MOST_IN_A_SECTION + 1)
        .map(|more| format!("- and {} more\n", more + 1));
    all.iter().take(MOST_IN_A_SECTION).map(item).chain(left).collect()
}

pub(super) fn review(report: &CheckReport, why: bool) -> String {
    let verdict = if report.passed { "passed" } else { "failed" };
    let mut parts =
        vec![format!("## Jackstay check {verdict}\n"), format!("{}.\n", summary(report))];
    parts.extend(verdicts(report).iter().map(|(_, _, text)| format!("{}.\n", inline(text))));
    for (title, all) in
        [("Findings", &report.findings), ("Notes", &report.notes), ("Possible", &report.possible)]
    {
        parts.extend((!all.is_empty()).then(|| format!("### {title}\n\n{}", section(all, why))));
    }
    parts.join("\n").trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_stay_text() {
        assert_eq!(
            super::inline("`a<b>` is <img> *so*\n"),
            "`a<b>` is &#60;img&#62; &#42;so&#42;&#92;n"
        );
        assert_eq!(super::inline("the test `a`<b>` is"), "the test a&#60;b&#62; is");
    }
}
