//! `jackstay trace`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{
    Coverage, Environment, TraceDifference, Transferred, export_traces, import_traces,
    ingest_coverage, trace_diff, wrap_test_binary,
};

use crate::commands::facts::counted;
use crate::commands::{current_dir, report, site};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Take in another tool's coverage, as evidence of what tests reach
    #[command(after_help = "Example:\n  jackstay trace ingest --lcov cov.lcov --test parses_dates")]
    Ingest {
        #[command(flatten)]
        file: Report,
        /// The one test that the report is of; needless if it names its tests
        #[arg(long, value_name = "NAME")]
        test: Option<String>,
    },
    /// Copy this worktree's traces into a folder
    #[command(after_help = "Example:\n  jackstay trace export traces")]
    Export {
        /// Where to put them
        folder: PathBuf,
    },
    /// Take in exported traces, all of them or none
    #[command(after_help = "Example:\n  jackstay trace import traces")]
    Import {
        /// A folder that `trace export` has filled
        folder: PathBuf,
    },
    /// List the tests whose verdict or reach differs between two exports
    #[command(after_help = "Example:\n  jackstay trace diff traces")]
    Diff {
        /// A folder that `trace export` has filled
        before: PathBuf,
        /// The same [default: this worktree's traces]
        after: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Report {
    /// An lcov tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// The output of coverage.py's `coverage json`
    #[arg(long, value_name = "FILE")]
    coverage_json: Option<PathBuf>,
}

pub fn run(command: Command, terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let site = site(env)?;
    let copied = |word, done: Transferred| {
        let (new, known) = (counted(done.written.len(), "file"), done.known.len());
        report(terminal, &done, word, &format!("{new} of traces; {known} there already"))
    };
    match command {
        Command::Ingest { file, test } => {
            let kind = if file.lcov.is_some() { Coverage::Lcov } else { Coverage::Json };
            let path = file.lcov.or(file.coverage_json).unwrap_or_default();
            let done = ingest_coverage(kind, &path, test.as_deref(), &site, &current_dir()?)?;
            if let Some(first) = done.unknown_files.first() {
                let count = counted(done.unknown_files.len(), "file");
                terminal.warn(&format!("left out {count} that the chart lacks, such as `{first}`"));
            }
            let (tests, edges) = (counted(done.tests, "test"), counted(done.edges, "edge"));
            report(terminal, &done, "ingested", &format!("{tests} with {edges}"))
        }
        Command::Export { folder } => copied("exported", export_traces(&folder, &site)?),
        Command::Import { folder } => copied("imported", import_traces(&folder, &site)?),
        Command::Diff { before, after } => {
            let found = trace_diff(&before, after.as_deref(), &site)?;
            match terminal.format() {
                Format::Json => terminal.json(&found)?,
                _ if found.is_empty() => terminal.hint("the traces are alike"),
                _ => terminal.table(found.iter().flat_map(rows))?,
            }
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn rows(it: &TraceDifference) -> Vec<[String; 3]> {
    let verdict = match (it.before, it.after) {
        (None, after) => Some(("added", after.unwrap_or_default().to_owned())),
        (Some(before), None) => Some(("removed", before.to_owned())),
        (Some(was), Some(now)) => (was != now).then(|| ("verdict", format!("{was}, then {now}"))),
    };
    let gained = it.gained.iter().map(|name| ("gained", name.clone()));
    let reach = gained.chain(it.lost.iter().map(|name| ("lost", name.clone())));
    let all = verdict.into_iter().chain(reach.filter(|_| it.before.and(it.after).is_some()));
    all.map(|(word, detail)| [it.test.clone(), word.to_owned(), detail]).collect()
}

/// Cargo starts this in place of each test binary, with that binary's own arguments.
pub fn wrap(words: &[String], env: &Environment) -> ExitCode {
    wrap_test_binary(words, env).map(ExitCode::from).unwrap_or_else(|error| {
        Error::internal(error).report(&Terminal::new(Default::default(), env))
    })
}
