//! `jackstay policy`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::policy::{PolicyFile, PolicyRule, Source, Trust, schema};
use jackstay_engine::{Environment, MergedPolicy, Site, lint, merged_policy, set_trust};

use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, DIM, Format, Terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the rules in force here, and where each comes from
    #[command(after_help = "Example:\n  jackstay policy show")]
    Show,
    /// Check policy and config files, naming the line and the fix of each problem
    #[command(
        after_help = "Example:\n  jackstay policy lint\n\nExits with 3 if there is a problem."
    )]
    Lint {
        /// Files to check [default: all that apply here]
        files: Vec<PathBuf>,
    },
    /// Let this repository's files loosen the guard, as they stand now
    #[command(after_help = "Example:\n  jackstay policy trust")]
    Trust {
        /// Trust them without asking
        #[arg(long, short)]
        yes: bool,
        /// Take the trust back
        #[arg(long)]
        revoke: bool,
    },
    /// Show which of the journal's calls the policy would stop, without running any
    #[command(after_help = "Examples:\n  jackstay policy backtest\n  \
            jackstay policy backtest --policy draft.yaml\n\nExits with 3 if a call would be stopped.")]
    Backtest {
        /// Try this file in place of .jackstay/policy.yaml, as if it were trusted
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
        /// On a terminal, list the undetermined calls too
        #[arg(long)]
        all: bool,
    },
    /// Print the JSON Schema of policy.yaml, for editors
    #[command(after_help = "Example:\n  jackstay policy schema > policy.schema.json")]
    Schema,
}

pub fn run(command: &Command, terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let site = super::site(env)?;
    match command {
        Command::Show => show(&merged_policy(&site), terminal).map(|()| ExitCode::SUCCESS),
        Command::Lint { files } => check(&site, files, terminal),
        Command::Trust { yes, revoke } => trust(&site, *yes, *revoke, terminal),
        Command::Backtest { policy, all } => {
            super::backtest::run(site, policy.as_deref(), *all, terminal)
        }
        Command::Schema if terminal.format() == Format::Json => {
            terminal.json(&schema()).map(|()| ExitCode::SUCCESS)
        }
        Command::Schema => {
            terminal.verbatim(format_args!("{:#}", schema())).map(|()| ExitCode::SUCCESS)
        }
    }
}

/// A kind, a name, what it says, and where it comes from.
type Row = [String; 4];

fn place(source: &Source) -> String {
    format!("{}:{}", source.file.display(), source.line)
}

fn rule_row(rule: &PolicyRule) -> Row {
    let actions: Vec<&str> = rule.actions.iter().map(|action| action.name()).collect();
    let actions =
        if actions.is_empty() { String::new() } else { format!(" [{}]", actions.join(", ")) };
    let state = if rule.key.only_allows() && !rule.is_trusted {
        " (not trusted, so not in force)"
    } else {
        ""
    };
    [
        "rule".into(),
        rule.key.name().into(),
        format!("{}{actions}{state}", rule.pattern),
        place(&rule.source),
    ]
}

fn rows(MergedPolicy { policy, built_in, approvals }: &MergedPolicy) -> Vec<Row> {
    let row = |kind: &str, name: &str, value: &str, source: &str| {
        [kind, name, value, source].map(str::to_owned)
    };
    let mut rows = vec![
        row("setting", "mode", policy.mode.name(), ""),
        row("setting", "profile", policy.profile.name(), ""),
    ];
    rows.extend(
        policy
            .features
            .each()
            .map(|(name, is_on)| row("setting", name, if is_on { "on" } else { "off" }, "")),
    );
    rows.extend(
        policy.roots.iter().map(|root| row("setting", "root", &root.to_string_lossy(), "")),
    );
    rows.extend(built_in.iter().map(|rule| {
        match policy.lifted.iter().find(|lift| lift.id == rule.id) {
            Some(lift) => row("built-in", rule.id, "lifted", &place(&lift.source)),
            None => row("built-in", rule.id, &rule.level.to_string(), "built-in"),
        }
    }));
    rows.extend(policy.rules.iter().map(rule_row));
    for saved in &approvals.saved {
        let (verb, reach) = (
            if saved.allow { "allow" } else { "deny" },
            if saved.project.is_some() { "in this project" } else { "everywhere" },
        );
        let file = saved.file.to_string_lossy();
        rows.extend(
            saved.effects.iter().map(|effect| {
                row("decision", &saved.id, &format!("{verb} {reach}: {effect}"), &file)
            }),
        );
    }
    rows.extend(
        policy
            .files
            .iter()
            .map(|file| row("file", trust_word(file), "", &file.path.to_string_lossy())),
    );
    rows
}

pub(super) fn trust_word(file: &PolicyFile) -> &'static str {
    match file.trust {
        _ if !file.problems.is_empty() => "broken",
        Trust::Own => "yours",
        Trust::NotNeeded => "only tightens",
        Trust::Trusted => "trusted",
        Trust::Untrusted => "not trusted",
    }
}

fn print_rows(rows: &[Row], terminal: &Terminal) -> Result<(), Error> {
    if terminal.format() == Format::Records {
        return rows
            .iter()
            .try_for_each(|row| terminal.record(&row.each_ref().map(String::as_str)));
    }
    for group in rows.chunk_by(|a, b| a[0] == b[0]) {
        let heading = match group[0][0].as_str() {
            "setting" => "Settings",
            "built-in" => "Built-in rules",
            "rule" => "Policy rules",
            "decision" => "Saved decisions",
            _ => "Files",
        };
        terminal.line(terminal.paint(BOLD, heading))?;
        let width = group.iter().map(|row| row[1].len()).max().unwrap_or_default();
        for [_, name, value, source] in group {
            let source = terminal.paint(DIM, if source == "built-in" { "" } else { source });
            let line =
                terminal.paint(Default::default(), format!("  {name:width$}  {value}").trim_end());
            terminal.line(format!("{line}  {source}").trim_end())?;
        }
    }
    Ok(())
}

fn show(merged: &MergedPolicy, terminal: &Terminal) -> Result<(), Error> {
    if terminal.format() == Format::Json {
        return terminal.json(merged);
    }
    print_rows(&rows(merged), terminal)?;
    merged.policy.warnings().for_each(|warning| terminal.warn(&warning));
    if merged.policy.files.iter().any(|file| file.trust == Trust::Untrusted) {
        terminal.hint("`jackstay policy trust` lets this repository's allows count");
    }
    Ok(())
}

fn check(site: &Site, files: &[PathBuf], terminal: &Terminal) -> Result<ExitCode, Error> {
    let missing = |path: &std::path::Path| {
        Error::bad_input(
            format!("`{}` does not exist", path.display()),
            "give no file to check all that apply here",
        )
    };
    let linted = lint(site, files).map_err(missing)?;
    if terminal.format() == Format::Json {
        terminal.json(&linted)?;
    }
    for file in linted.iter().filter(|_| terminal.format() != Format::Json) {
        let path = file.path.to_string_lossy();
        for problem in &file.problems {
            let place = format!("{path}:{}", problem.line);
            if terminal.format() == Format::Records {
                terminal.record(&["problem", &place, &problem.message, &problem.fix])?;
            } else {
                terminal.line(terminal.paint(BOLD, &format!("{place}: {}", problem.message)))?;
                terminal.prose("  ", &format!("Fix: {}", problem.fix))?;
            }
        }
        if file.problems.is_empty() {
            super::report(terminal, &(), "ok", &path)?;
        }
        if file.needs_trust && file.problems.is_empty() {
            terminal.hint(&format!("the allows in {path} count after `jackstay policy trust`"));
        }
    }
    if linted.is_empty() {
        terminal.hint("there is no policy file; `jackstay setup` writes one to start from");
    }
    Ok(exit_code(linted.iter().any(|file| !file.problems.is_empty())))
}

fn trust(site: &Site, yes: bool, revoke: bool, terminal: &Terminal) -> Result<ExitCode, Error> {
    super::require_terminal("policy trust")?;
    let policy = merged_policy(site).policy;
    let wanted = if revoke { Trust::Trusted } else { Trust::Untrusted };
    let files: Vec<&PolicyFile> = policy.files.iter().filter(|file| file.trust == wanted).collect();
    if let Some(broken) = files.iter().find(|file| !file.problems.is_empty()) {
        return Err(Error::bad_input(
            format!("`{}` has problems", broken.path.display()),
            "`jackstay policy lint` names them",
        ));
    }
    let mut changed = Vec::new();
    for file in &files {
        if !revoke && !yes {
            terminal.line(terminal.paint(BOLD, &file.path.to_string_lossy()))?;
            file.text().lines().try_for_each(|line| {
                terminal.line(terminal.paint(Default::default(), &format!("  {line}")))
            })?;
            if !terminal.confirm("Let this file loosen the guard?", false) {
                continue;
            }
        }
        set_trust(site, file, !revoke)
            .map_err(|error| Error::internal(format!("cannot record the trust: {error}")))?;
        changed.push(file.path.to_string_lossy());
    }
    if terminal.format() == Format::Json {
        terminal.json(&changed)?;
    } else if files.is_empty() {
        terminal.hint(if revoke {
            "no file here is trusted"
        } else {
            "no file here waits for trust"
        });
    }
    for path in changed.iter().filter(|_| terminal.format() != Format::Json) {
        super::report(terminal, &(), if revoke { "untrusted" } else { "trusted" }, path)?;
    }
    Ok(ExitCode::SUCCESS)
}
