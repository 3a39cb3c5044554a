//! `jackstay decision`

mod showing;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{
    Book, Decision, DecisionDraft, DecisionStatus, Environment, PERSON, audit_decisions,
    check_decision, loose_ends, open_decisions, record_decision, resolve_decision, shell_caller,
    sync_decisions,
};

pub use self::showing::in_full;
use super::facts::counted;
use super::{current_dir, report, site};
use crate::error::{Error, exit_code};
use crate::terminal::{Format, Terminal};

/// Who records or audits over the socket, where nobody is known to be the person.
const CLIENT: &str = "socket";

const JUDGING: &str = "asking the judge";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Record a decision; an agent's is held if it contradicts another
    #[command(after_help = "Example:\n  \
            jackstay decision record database Postgres -r 'we need transactions' --governs src/db\n\n\
            Exits with 3 if it is held.")]
    Record {
        /// What is decided, such as `database`
        topic: String,
        /// What was chosen, such as `Postgres`, or ruled out, such as `no ORM`
        choice: String,
        /// Why
        #[arg(long, short, allow_hyphen_values = true)]
        reason: String,
        /// A path from this folder, a pattern or a definition; an agent that edits it is shown the decision
        #[arg(long, short, value_name = "PLACE")]
        governs: Vec<String>,
        /// A rule that follows from it, to be proposed as a scar
        #[arg(long)]
        rule: Option<String>,
    },
    /// Show the decisions on a topic, or judge a choice against them; it records nothing
    #[command(
        after_help = "Example:\n  jackstay decision check datastore MongoDB\n\nExits with 3 on a conflict."
    )]
    Check {
        /// What is to be decided, such as `database`
        topic: String,
        /// What you would choose; without it, the nearest decisions are listed
        choice: Option<String>,
    },
    /// List the active decisions
    #[command(after_help = "Example:\n  jackstay decision list --all")]
    List {
        /// Also the held, rejected and superseded ones
        #[arg(long, short)]
        all: bool,
    },
    /// Show one decision in full
    #[command(after_help = "Example:\n  jackstay decision show 3fa9c1")]
    Show {
        /// Its id, or the first four characters of that
        id: String,
    },
    /// List the held decisions, each beside what it contradicts
    #[command(after_help = "Example:\n  jackstay decision conflicts")]
    Conflicts,
    /// Settle a conflict, or bring a decision back by naming it twice
    #[command(after_help = "Example:\n  jackstay decision resolve 3fa9c1 --keep 77b0e2")]
    Resolve {
        /// The held decision, or either of two active ones
        id: String,
        /// The one to keep: that one, or one that it contradicts
        #[arg(long, value_name = "ID")]
        keep: String,
    },
    /// Retire a decision
    #[command(after_help = "Example:\n  jackstay decision supersede 3fa9c1")]
    Supersede {
        /// Its id, or the first four characters of that
        id: String,
    },
    /// Judge all active decisions against each other, as after a merge
    #[command(
        after_help = "Example:\n  jackstay decision audit --hold\n\nExits with 3 on a conflict."
    )]
    Audit {
        /// Hold one of each pair: an agent's before yours, the later of two agents', the earlier of two of yours
        #[arg(long)]
        hold: bool,
    },
    /// Take in architecture decision records, or Riftguard's files
    #[command(after_help = "Example:\n  jackstay decision import docs/adr")]
    Import {
        /// A folder of records, or one of them
        folder: PathBuf,
    },
    /// Exchange decisions with other machines, through a ref on a git remote
    #[command(
        after_help = "Example:\n  jackstay decision sync\n\nExits with 3 if something is held on that account."
    )]
    Sync {
        /// The name or address of a git remote
        #[arg(default_value = "origin")]
        remote: String,
    },
}

pub fn run(command: Command, terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let site = site(env)?;
    let mut book = open_decisions(&site)?;
    book.problems.iter().for_each(|it| terminal.warn(&it.to_string()));
    let caller = |verb, operands: &[&str]| {
        if terminal.client().is_some() {
            return CLIENT.to_owned();
        }
        let agent = shell_caller(&site, verb, operands, std::io::stdin().is_terminal());
        agent.unwrap_or(PERSON.to_owned())
    };
    // Loose ends are a warning after a command that may have made them.
    let remark: Option<fn(&Terminal, &str)> = match command {
        Command::Record { .. } | Command::Check { .. } | Command::Show { .. } => None,
        Command::List { .. } | Command::Conflicts => Some(Terminal::hint),
        _ => Some(Terminal::warn),
    };
    let has_finding = match command {
        Command::Record { topic, choice, reason, governs, rule } => {
            let author = caller("record", &[&topic, &choice]);
            let draft = DecisionDraft { topic, choice, reason, governs, rule };
            let cwd = current_dir()?;
            let done =
                terminal.during(JUDGING, || record_decision(&mut book, draft, &author, &cwd))?;
            showing::words(&done, &done, terminal)?;
            done.outcome.decision.status == DecisionStatus::Held
        }
        Command::Check { topic, choice } => check(&book, &topic, choice.as_deref(), terminal)?,
        Command::List { all } => {
            let listed = Vec::from_iter(book.all().into_iter().filter(|it| all || it.is_active()));
            showing::list(
                &listed,
                "there are none; `jackstay decision record` makes one",
                terminal,
            )?;
            hint_at_held(book.all().into_iter().filter(|_| !all), terminal);
            false
        }
        Command::Show { id } => {
            let (decision, file) = book.get(&id)?;
            showing::words(decision, &in_full(decision, file), terminal)?;
            false
        }
        Command::Conflicts => {
            let conflicts = book.conflicts();
            showing::conflicts(&conflicts, &conflicts, "nothing is held", terminal)?;
            false
        }
        Command::Resolve { id, keep } => {
            let done = resolve_decision(&mut book, &id, &keep)?;
            showing::words(&done, &done, terminal)?;
            false
        }
        Command::Supersede { id } => {
            let ended = book.supersede(&id)?;
            report(terminal, &ended, ended.status.name(), &ended.to_string())?;
            if book.get(&ended.id)?.1.is_none() {
                terminal.hint("no worktree has its file; if a merge brings that, run this again to write the status");
            }
            false
        }
        Command::Audit { hold } => {
            let holder = hold.then(|| caller("audit", &[]));
            let audit =
                terminal.during(JUDGING, || audit_decisions(&mut book, holder.as_deref()))?;
            let clean = format!(
                "no conflict among {} (judge {})",
                counted(audit.compared, "decision"),
                audit.judge
            );
            showing::conflicts(&audit, &audit.conflicts, &clean, terminal)?;
            showing::warn_of(&audit.fallback, terminal);
            !audit.conflicts.is_empty()
        }
        Command::Import { folder } => {
            let done = book.import(&folder)?;
            done.skipped.iter().for_each(|(path, why)| {
                terminal.hint(&format!("left out `{}`: {why}", path.display()))
            });
            let detail =
                format!("{}; {} known already", counted(done.added.len(), "decision"), done.known);
            report(terminal, &done, "imported", &detail)?;
            for it in done.changed.iter().filter(|_| terminal.format() != Format::Json) {
                report(terminal, it, it.status.name(), &it.to_string())?;
            }
            terminal.hint("`jackstay decision audit` judges them");
            false
        }
        Command::Sync { remote } => {
            let done = sync_decisions(&mut book, &remote)?;
            let (received, audit) = (done.exchanged.received.len(), &done.exchanged.audit);
            report(terminal, &done, "synced", &format!("sent {}, received {received}", done.sent))?;
            if !audit.conflicts.is_empty() && terminal.format() != Format::Json {
                showing::conflicts(audit, &audit.conflicts, "", terminal)?;
            }
            hint_at_held(done.exchanged.received.iter(), terminal);
            showing::warn_of(&audit.fallback, terminal);
            !audit.conflicts.is_empty()
        }
    };
    if let Some(remark) = remark {
        loose_ends(&book).iter().for_each(|it| remark(terminal, it));
    }
    Ok(exit_code(has_finding))
}

fn hint_at_held<'d>(decisions: impl Iterator<Item = &'d Decision>, terminal: &Terminal) {
    let held = decisions.filter(|it| it.status == DecisionStatus::Held).count();
    if held > 0 {
        terminal.hint(&format!("{held} held; `jackstay decision conflicts` shows why"));
    }
}

fn check(
    book: &Book,
    topic: &str,
    choice: Option<&str>,
    terminal: &Terminal,
) -> Result<bool, Error> {
    let found = terminal.during(JUDGING, || check_decision(book, topic, choice))?;
    match (choice, terminal.format()) {
        (None, Format::Person | Format::Records) => {
            let none = "no active decision has anything in common with that; `jackstay decision list` lists all";
            showing::list(&Vec::from_iter(&found.related), none, terminal)?
        }
        _ => showing::words(&found, &found, terminal)?,
    }
    Ok(!found.conflicts.is_empty())
}
