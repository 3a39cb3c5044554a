//! The gate's result for CI. Whatever a cassette or an agent wrote stays text in each format.

use jackstay_engine::{GateReport, GateResult, GateStatus};
use jackstay_model::text::printable;

use crate::commands::report::escape as markdown_text;

pub fn verdict(report: &GateReport) -> &'static str {
    if report.passed { "passed" } else { "blocked" }
}

fn count(report: &GateReport, status: GateStatus) -> usize {
    report.scars.iter().filter(|result| result.status == status).count()
}

pub fn summary(report: &GateReport) -> String {
    let counts = GateStatus::ALL.map(|status| (count(report, status), status.name()));
    let counts = counts.iter().filter(|it| it.0 > 0).map(|(count, name)| format!("{count} {name}"));
    let parts = [Vec::from_iter(counts).join(", ")].into_iter().chain(report.obstacle.clone());
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("; ")
}

fn detail(result: &GateResult) -> String {
    let warning = result.warning.as_ref().map(|warning| format!(" (warning: {warning})"));
    result.detail.clone() + &warning.unwrap_or_default()
}

pub const HEADING: &str = "## Scar gate: ";

pub fn markdown(report: &GateReport) -> String {
    let text = markdown_text;
    let mut lines = vec![format!("{HEADING}{}\n", verdict(report))];
    lines.push(format!("Agent {}: {}.", text(&report.agent), text(&summary(report))));
    lines.extend(report.selection.iter().map(|it| format!("\nSelection: {}.", text(it))));
    if !report.scars.is_empty() {
        lines.push("\n| Scar | Result | Rule | Detail |\n|---|---|---|---|".to_owned());
    }
    for result in &report.scars {
        let rule = result.rule.as_deref().unwrap_or_default();
        let cells = [&result.id, result.status.name(), rule, &detail(result)].map(text);
        lines.push(format!("| {} |", cells.join(" | ")));
    }
    lines.join("\n")
}

/// XML has no way to write a control character or these two, not even as a reference.
fn xml_text(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn junit(report: &GateReport) -> String {
    let case = |name: &str, status, detail: &str| {
        let (name, detail) = (xml_text(name), xml_text(detail));
        let body = match status {
            GateStatus::Passed => format!("<system-out>{detail}</system-out>"),
            GateStatus::Blocked => format!("<failure message=\"{detail}\">{detail}</failure>"),
            GateStatus::Damaged => format!("<error message=\"{detail}\">{detail}</error>"),
            GateStatus::Skipped => format!("<skipped message=\"{detail}\"/>"),
        };
        format!(
            "    <testcase classname=\"scars\" name=\"{name}\">\n      {body}\n    </testcase>\n"
        )
    };
    let mut cases =
        Vec::from_iter(report.scars.iter().map(|it| case(&it.id, it.status, &detail(it))));
    cases.extend(report.obstacle.iter().map(|it| case("gate", GateStatus::Damaged, it)));
    let counts = format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\"",
        cases.len(),
        count(report, GateStatus::Blocked),
        count(report, GateStatus::Damaged) + report.obstacle.iter().len(),
        count(report, GateStatus::Skipped),
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  \
         <testsuite name=\"{}\" {counts}>\n{}  </testsuite>\n</testsuites>",
        xml_text(&format!("scars: {}", report.agent)),
        cases.concat(),
    )
}

/// Every line is a workflow command of ours, since a runner also obeys `##[...]` within a plain one.
pub fn github(report: &GateReport) -> String {
    let message = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| message(text).replace(':', "%3A").replace(',', "%2C");
    let mut lines =
        Vec::from_iter(report.selection.iter().map(|it| format!("::notice::{}", message(it))));
    for result in report.scars.iter().filter(|it| it.status.blocks() || it.warning.is_some()) {
        lines.push(format!(
            "::{} file={},line={},title={}::{}",
            if result.status.blocks() { "error" } else { "warning" },
            property(&result.file.to_string_lossy()),
            result.line,
            property(&format!("Scar {} {}", result.id, result.status.name())),
            message(&detail(result)),
        ));
    }
    let level = if report.passed { "notice" } else { "error" };
    lines.push(format!(
        "::{level} title=Scar gate {}::{}",
        verdict(report),
        message(&summary(report))
    ));
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use jackstay_engine::Gate;

    use super::*;

    #[test]
    fn recorded_text_stays_text() {
        let text = "a|<b>&\"]]>\n::error::x%0A\u{1b}\u{ffff} ![i](http://e.example) @all";
        let result = GateResult {
            id: "a,b:c".into(),
            status: GateStatus::Blocked,
            file: "x,y.yaml".into(),
            line: 7,
            rule: None,
            detail: text.into(),
            warning: None,
            tally: None,
        };
        let report = GateReport {
            passed: false,
            agent: "agent".into(),
            gate: Gate { runs: 20, threshold: 0.8 },
            scars: vec![result],
            obstacle: None,
            selection: None,
        };
        let (commands, xml, table) = (github(&report), junit(&report), markdown(&report));
        assert_eq!(commands.lines().count(), 2);
        assert!(
            commands.starts_with("::error file=x%2Cy.yaml,line=7,title=Scar a%2Cb%3Ac blocked::")
        );
        assert!(commands.contains(r"\n::error::x%250A\u{1b}"), "{commands}");
        assert!(
            xml.contains(r"a|&lt;b&gt;&amp;&quot;]]&gt;\n")
                && !xml.contains(['\u{1b}', '\u{ffff}'])
        );
        assert!(table.contains(r"a\|\<b\>\&"), "{table}");
        assert!(table.ends_with(r"!\[i\](http&#58;//e.example) &#64;all |"), "{table}");
    }
}
