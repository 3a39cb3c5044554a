//! A report of findings, for a terminal or a pipe.

use std::process::ExitCode;

use jackstay_engine::{CheckFinding, CheckReport, FindingKind, FindingLevel};
use jackstay_model::text::counted;

use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, DIM, Format, Terminal};

/// On a terminal, unless `--why` is given.
const OTHERS_SHOWN: usize = 10;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Document {
    Json,
    Sarif,
    #[value(alias = "md")]
    Markdown,
}

#[derive(clap::Args)]
pub struct Showing {
    /// Give the chain of evidence behind each finding, and every note and possible one
    #[arg(long)]
    why: bool,
    /// Print a document for a program or a pull request
    #[arg(long, ignore_case = true)]
    format: Option<Document>,
}

/// Such as `2 findings, 1 note and 3 possible, in 4 changed definitions`.
pub(super) fn summary(report: &CheckReport) -> String {
    let mut parts = vec![counted(report.findings.len(), "finding")];
    parts.extend((!report.notes.is_empty()).then(|| counted(report.notes.len(), "note")));
    parts.extend(
        (!report.possible.is_empty()).then(|| format!("{} possible", report.possible.len())),
    );
    format!("{}, in {}", parts.join(", "), counted(report.changed, "changed definition"))
}

/// What has been shown to hold, each with its word for a pipe.
pub(super) fn verdicts(report: &CheckReport) -> Vec<(&'static str, bool, String)> {
    let compiled = report.compiled.iter().map(|it| {
        let place = if it.folder.is_empty() { String::new() } else { format!(" in {}", it.folder) };
        (
            "compiled",
            it.passed,
            format!("`{}`{place} {}", it.command, if it.passed { "passes" } else { "fails" }),
        )
    });
    let certificate = report.certificate.iter().map(|it| {
        let [renames, moves, files] =
            [counted(it.renames, "rename"), counted(it.moves, "move"), counted(it.files, "file")];
        (
            "certificate",
            true,
            format!(
                "Refactor certificate: {renames}, {moves}, formatting and comments, in {files}"
            ),
        )
    });
    let claims = report.claims.iter().map(|it| {
        (
            "claim",
            it.holds,
            format!(
                "The claim `{}` {}",
                it.claim.name(),
                if it.holds { "holds" } else { "is not upheld" }
            ),
        )
    });
    compiled.chain(certificate).chain(claims).collect()
}

impl Showing {
    pub fn show(&self, report: &CheckReport, terminal: &Terminal) -> Result<ExitCode, Error> {
        match (self.format, terminal.format()) {
            (Some(Document::Sarif), _) => terminal.json(&super::sarif::log(report))?,
            (Some(Document::Markdown), _) => {
                terminal.verbatim(super::markdown::review(report, self.why))?
            }
            (Some(Document::Json), _) | (None, Format::Json) => terminal.json(report)?,
            (None, format) => {
                for all in [&report.findings, &report.notes, &report.possible] {
                    list(all, self.why, terminal)?;
                }
                for (word, holds, text) in verdicts(report) {
                    match format {
                        Format::Person => terminal.line(format_args!(
                            "{} {}",
                            terminal.mark(holds),
                            terminal.paint(BOLD, &text)
                        ))?,
                        _ => terminal.record(&[
                            word,
                            if holds { "passed" } else { "failed" },
                            &text,
                        ])?,
                    }
                }
                match format {
                    Format::Person => terminal.line(format_args!(
                        "{} {}",
                        terminal.mark(report.passed),
                        summary(report)
                    ))?,
                    _ => terminal.hint(&summary(report)),
                }
                if report.findings.iter().any(|it| it.kind == FindingKind::Uncompiled) {
                    terminal.hint("`jackstay check --compile` compiles the uses of what changed");
                }
            }
        }
        Ok(exit_code(!report.passed))
    }
}

/// They are all of one level.
pub(super) fn list(all: &[CheckFinding], why: bool, terminal: &Terminal) -> Result<(), Error> {
    let is_cut = |it: &CheckFinding| {
        it.level != FindingLevel::Finding && !why && terminal.format() == Format::Person
    };
    let most = if all.first().is_some_and(is_cut) { OTHERS_SHOWN } else { usize::MAX };
    // A person reads one message for all the places that share it.
    let may_join = !why && terminal.format() == Format::Person;
    let is_alike = |a: &CheckFinding, b: &CheckFinding| {
        may_join && (a.kind, &a.message) == (b.kind, &b.message)
    };
    for alike in all[..most.min(all.len())].chunk_by(is_alike) {
        let it = &alike[0];
        let evidence = it
            .evidence
            .iter()
            .filter(|_| why)
            .map(|it| (format!("{}:{}", it.path, it.line), &it.text));
        if terminal.format() == Format::Records {
            terminal.record(&[
                it.level.name(),
                it.kind.name(),
                &it.place(),
                it.grade.name(),
                &it.message,
            ])?;
            terminal.records(
                evidence.map(|(place, text)| ["because".to_owned(), place, text.clone()]),
            )?;
            continue;
        }
        let label = match it.level {
            FindingLevel::Finding => it.kind.name().to_owned(),
            level => format!("{}, {}", it.kind.name(), level.name()),
        };
        terminal.line(format_args!(
            "{} {}",
            terminal.paint(BOLD, &Vec::from_iter(alike.iter().map(CheckFinding::place)).join(", ")),
            terminal.paint(DIM, &format!("[{label}]"))
        ))?;
        terminal.prose("  ", &it.message)?;
        evidence
            .into_iter()
            .try_for_each(|(place, text)| terminal.prose("    ", &format!("{place}: {text}")))?;
    }
    if all.len() > most {
        terminal.hint(&format!("`--why` lists {} more like those", all.len() - most));
    }
    Ok(())
}
