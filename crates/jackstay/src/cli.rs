//! The commands and their options.

use std::process::ExitCode;
use std::time::Instant;

use clap::{CommandFactory, Parser, Subcommand};
use jackstay_engine::Environment;

use crate::commands::{
    approve, blame, chart, check, checkpoint, decision, doctor, explain, forget, fork, hook,
    import, log, manuals, pause, policy, report, restore, scar, setup, show, status, test, trial,
    uninstall, verify,
};
use crate::error::Error;
use crate::terminal::{Options, Terminal};
use crate::{demo, misplaced, socket, ui};

/// A guard rail for AI coding agents: stops a call before it destroys or leaks anything.
#[derive(Parser)]
#[command(
    name = "jackstay",
    bin_name = "jackstay",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  jackstay demo                    Watch the guard at work in a throwaway repository
  jackstay setup                   Guard your agents, in every project
  jackstay try 'git reset --hard'  See what a command would do here, without running it

Exit codes: 0 pass, 1 internal error, 2 bad input, 3 a finding, 4 a stale reference."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Watch the guard at work in a throwaway repository
    #[command(after_help = "Example:\n  jackstay demo --guard --fast")]
    Demo(demo::Arguments),
    /// Install the hook in your agents' settings
    #[command(after_help = "Example:\n  jackstay setup --yes --agents claude-code --scope repo")]
    Setup(setup::Arguments),
    /// Prove offline, in a temporary project, that the installed hooks block and pass calls
    #[command(after_help = "Example:\n  jackstay verify --keep\n\nExits with 3 if a check fails.")]
    Verify(verify::Arguments),
    /// Show for each host what is installed, trusted and enforced, and what to do next
    #[command(
        after_help = "Example:\n  jackstay doctor\n\nExits with 3 if something needs fixing."
    )]
    Doctor,
    /// Take Jackstay out of your agents' settings
    #[command(after_help = "Example:\n  jackstay uninstall --dry-run")]
    Uninstall(uninstall::Arguments),
    /// Show how the guard is set here, and count the calls that it has judged
    #[command(after_help = "Example:\n  jackstay status --json")]
    Status,
    /// Watch and supervise your agents in a browser
    #[command(after_help = "Examples:\n  jackstay ui\n  jackstay ui --port 7400 --no-browser")]
    Ui(ui::Arguments),
    /// List the recorded prompts and calls, newest first
    #[command(
        after_help = "Examples:\n  jackstay log -a codex --since 2h\n  jackstay log --verdict stopped --follow"
    )]
    Log(log::Arguments),
    /// Show one step: its input, effects, verdict, output and the diff it made
    #[command(after_help = "Example:\n  jackstay show 3fa9c1 --full")]
    Show(show::Arguments),
    /// Name the step, agent and prompt that wrote a file, a line or a definition
    #[command(
        after_help = "Examples:\n  jackstay blame src/app.py\n  jackstay blame src/app.py:42\n  \
            jackstay blame Cart.total"
    )]
    Blame(blame::Arguments),
    /// Sum up what the agents did, in Markdown
    #[command(after_help = "Example:\n  jackstay report --since 7d > week.md")]
    Report(report::Arguments),
    /// Purge a run, or a given text, from the journal
    #[command(
        after_help = "Examples:\n  jackstay forget codex/019a\n  jackstay forget --text - --yes < secret.txt"
    )]
    Forget(forget::Arguments),
    /// Print one line of counts for a host's status line, with the host's JSON on stdin
    #[command(after_help = "Example:\n  jackstay statusline < /dev/null")]
    Statusline,
    /// Show what a shell command would do here and how it is judged, without running it
    #[command(
        after_help = "Example:\n  jackstay try 'rm -rf src'\n\nExits with 3 if the command would be stopped."
    )]
    Try(trial::Arguments),
    /// Allow or deny a call that waits for you, or list those that do
    #[command(
        after_help = "Examples:\n  jackstay approve K7Q2XM\n  jackstay approve K7Q2XM --allow project"
    )]
    Approve(approve::Arguments),
    /// Stop nothing for a while; agents need no restart
    #[command(after_help = "Examples:\n  jackstay pause 10m\n  jackstay pause --end")]
    Pause(pause::Arguments),
    /// Show, check, try out or trust the policy files
    #[command(
        subcommand,
        after_help = "Examples:\n  jackstay policy show\n  jackstay policy backtest --policy draft.yaml"
    )]
    Policy(policy::Command),
    /// Turn a mistake into a rule that holds for every agent
    #[command(
        subcommand,
        after_help = "Examples:\n  \
            jackstay scar propose --rule 'never run npm install' --why 'We use pnpm' --preventive\n  \
            jackstay scar accept npm-install"
    )]
    Scar(scar::Command),
    /// Bring past sessions into the journal, from the agents' own transcripts
    #[command(after_help = "Examples:\n  jackstay import\n  jackstay import session.jsonl")]
    Import(import::Arguments),
    /// Take back the last step that changed files; again to go further back
    #[command(
        after_help = "Example:\n  jackstay undo --dry-run\n\nExits with 3 if a file had to be left as it is."
    )]
    Undo(restore::UndoArguments),
    /// Put the files back as they were at a checkpoint or step
    #[command(after_help = "Examples:\n  jackstay rewind before-refactor -r 'wrong approach'\n  \
            jackstay rewind 3fa9c1 src/app.js -r 'keep the old one'")]
    Rewind(restore::RewindArguments),
    /// Save, list, compare or prune checkpoints of the files
    #[command(
        subcommand,
        after_help = "Examples:\n  jackstay checkpoint save before-refactor\n  jackstay checkpoint diff before-refactor"
    )]
    Checkpoint(checkpoint::Command),
    /// Make a new worktree from a checkpoint, for another attempt
    #[command(
        after_help = "Example:\n  jackstay fork before-refactor --why 'try it without the cache' --launch codex"
    )]
    Fork(fork::Arguments),
    /// Print a definition with what it uses and what uses it, within a budget of tokens
    #[command(
        after_help = "Example:\n  jackstay scope Cart.total --bodies 1 --sigs 2 --budget 3000"
    )]
    Scope(chart::scope::Arguments),
    /// List where a definition is used
    #[command(after_help = "Example:\n  jackstay uses Cart.total --depth 2")]
    Uses(chart::uses::Arguments),
    /// Survey, compare and edit the code by its definitions
    #[command(
        subcommand,
        after_help = "Examples:\n  jackstay chart survey\n  jackstay chart diff main"
    )]
    Chart(chart::Command),
    /// Say what a change broke, and hold it to its claims
    #[command(after_help = check::HELP)]
    Check(check::Arguments),
    /// Promise what some work will change, and hold it to that
    #[command(
        subcommand,
        after_help = "Examples:\n  jackstay plan new tax --interface Cart.total\n  jackstay plan gate tax"
    )]
    Plan(check::plan::Command),
    /// Declare that two definitions or files have to change together
    #[command(
        after_help = "Example:\n  jackstay covenant wire::Order client.py:Order --via 'the JSON on the socket'"
    )]
    Covenant(check::covenant::Arguments),
    /// Find work in other worktrees, or on a branch, that does not go with this one's
    #[command(
        after_help = "Examples:\n  jackstay interfere\n  jackstay interfere main\n\nExits with 3 on a finding."
    )]
    Interfere(check::interfere::Arguments),
    /// Run the tests that a change can reach, and replay the passes of the rest
    #[command(after_help = test::HELP)]
    Test(test::Arguments),
    /// List what has changed in a test's reach since it last passed, and who changed it
    #[command(after_help = "Example:\n  jackstay suspects test_total")]
    Suspects(test::suspects::Arguments),
    /// Share, compare or take in the traces of tests
    #[command(
        subcommand,
        after_help = "Examples:\n  jackstay trace export traces\n  jackstay trace import traces"
    )]
    Trace(test::trace::Command),
    /// Record what is decided, so that no agent contradicts it
    #[command(
        subcommand,
        after_help = "Examples:\n  jackstay decision record database Postgres -r 'we need transactions'\n  \
            jackstay decision conflicts"
    )]
    Decision(decision::Command),
    /// Serve the tools to an agent over MCP, on stdin and stdout; hosts run this
    #[command(after_help = "Example:\n  jackstay mcp")]
    Mcp,
    /// Serve the commands to programs, as JSON-RPC on a private unix socket
    #[command(after_help = "Example:\n  jackstay serve --socket /tmp/app.sock")]
    Serve(socket::Arguments),
    /// Explain a rule or a term, or list the rules
    #[command(after_help = "Examples:\n  jackstay explain lost-work\n  jackstay explain body hash")]
    Explain(explain::Arguments),
    /// Print a script that completes commands and options in your shell
    #[command(
        after_help = "Examples:\n  jackstay completions fish > ~/.config/fish/completions/jackstay.fish\n  \
            source <(jackstay completions bash)"
    )]
    Completions {
        /// The shell that is to load it
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  jackstay man > ~/.local/share/man/man1/jackstay.1")]
    Man,
    /// Answer a host's hook, with the payload on stdin; hosts run this, not people
    #[command(after_help = "Example:\n  jackstay hook claude-code < payload.json")]
    Hook {
        /// The host that is calling
        host: String,
        /// The event, for a host whose payload does not name it
        event: Option<String>,
    },
}

pub fn run(env: &Environment) -> ExitCode {
    let started = Instant::now();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => match misplaced::explain(&error, &Cli::command()) {
            Some(error) => return error.report(&Terminal::new(Options::default(), env)),
            None => error.exit(),
        },
    };
    let terminal = Terminal::new(cli.options, env);
    terminal.debug(|| format!("jackstay {}", env!("CARGO_PKG_VERSION")));
    terminal.debug(|| jackstay_engine::describe_site(env, ".".as_ref()));
    let outcome = cli.run(&terminal, env);
    terminal.debug(|| format!("took {:.1?}", started.elapsed()));
    outcome.unwrap_or_else(|error| error.report(&terminal))
}

impl Cli {
    pub fn run(self, terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
        match self.command {
            Command::Demo(arguments) => demo::run(&arguments, terminal, env),
            Command::Setup(arguments) => setup::run(arguments, terminal, env),
            Command::Verify(arguments) => verify::run(&arguments, terminal, env),
            Command::Doctor => doctor::run(terminal, env),
            Command::Uninstall(arguments) => uninstall::run(arguments, terminal, env),
            Command::Status => status::run(terminal, env),
            Command::Ui(arguments) => ui::run(&arguments, terminal, env),
            Command::Log(arguments) => log::run(arguments, terminal, env),
            Command::Show(arguments) => show::run(arguments, terminal, env),
            Command::Blame(arguments) => blame::run(arguments, terminal, env),
            Command::Report(arguments) => report::run(arguments, terminal, env),
            Command::Forget(arguments) => forget::run(arguments, terminal, env),
            Command::Statusline => Ok(status::run_line(terminal, env)),
            Command::Try(arguments) => trial::run(arguments, terminal, env),
            Command::Approve(arguments) => approve::run(&arguments, terminal, env),
            Command::Pause(arguments) => pause::run(&arguments, terminal, env),
            Command::Policy(command) => policy::run(&command, terminal, env),
            Command::Scar(command) => scar::run(command, terminal, env),
            Command::Scope(arguments) => chart::scope::run(arguments, terminal, env),
            Command::Uses(arguments) => chart::uses::run(arguments, terminal, env),
            Command::Chart(command) => chart::run(command, terminal, env),
            Command::Check(arguments) => check::run(arguments, terminal, env),
            Command::Plan(command) => check::plan::run(command, terminal, env),
            Command::Covenant(arguments) => check::covenant::run(arguments, terminal, env),
            Command::Interfere(arguments) => check::interfere::run(arguments, terminal, env),
            Command::Test(arguments) => test::run(arguments, terminal, env),
            Command::Suspects(arguments) => test::suspects::run(arguments, terminal, env),
            Command::Trace(command) => test::trace::run(command, terminal, env),
            Command::Decision(command) => decision::run(command, terminal, env),
            Command::Mcp => crate::mcp::serve(env),
            Command::Serve(arguments) => socket::serve(arguments, terminal, env),
            Command::Import(arguments) => import::run(&arguments, terminal, env),
            Command::Undo(arguments) => restore::undo(arguments, terminal, env),
            Command::Rewind(arguments) => restore::rewind(arguments, terminal, env),
            Command::Checkpoint(command) => checkpoint::run(&command, terminal, env),
            Command::Fork(arguments) => fork::run(arguments, terminal, env),
            Command::Explain(arguments) => explain::run(&arguments, terminal, env),
            Command::Completions { shell } => manuals::completions(shell, terminal),
            Command::Man => manuals::man(terminal),
            Command::Hook { host, event } => Ok(hook::run(&host, event.as_deref(), env)),
        }
    }
}

/// Each command that can be run, by its words, with its definition.
pub fn leaves(parent: &clap::Command, words: &str) -> Vec<(String, clap::Command)> {
    if !parent.has_subcommands() {
        return vec![(words.trim_start().to_owned(), parent.clone())];
    }
    let below =
        |command: &clap::Command| leaves(command, &format!("{words} {}", command.get_name()));
    parent.get_subcommands().flat_map(below).collect()
}

#[cfg(test)]
mod tests {
    use jackstay_engine::try_command;
    use jackstay_model::is_person_only;

    use super::*;

    /// Every command that is not in `PERSON_ONLY` has to be listed here.
    const OPEN_TO_AGENTS: &[&str] = &[
        "blame",
        "chart diff",
        "chart edit",
        "chart hotspots",
        "chart log",
        "chart orphans",
        "chart resolve",
        "chart survey",
        "chart watch",
        "check",
        "checkpoint diff",
        "checkpoint list",
        "checkpoint save",
        "completions",
        "covenant",
        "decision audit",
        "decision check",
        "decision conflicts",
        "decision list",
        "decision record",
        "decision show",
        "demo",
        "doctor",
        "explain",
        "fork",
        "import",
        "interfere",
        "log",
        "man",
        "mcp",
        "plan drift",
        "plan gate",
        "plan lint",
        "plan new",
        "policy backtest",
        "policy lint",
        "policy schema",
        "policy show",
        "report",
        "rewind",
        "scar capture",
        "scar fuzz",
        "scar list",
        "scar propose",
        "scar replay",
        "scar run",
        "scar show",
        "scar shrink",
        "scar suggest",
        "scope",
        "serve",
        "show",
        "status",
        "statusline",
        "suspects",
        "test",
        "trace diff",
        "trace export",
        "trace import",
        "trace ingest",
        "try",
        "undo",
        "uses",
        "verify",
    ];

    #[test]
    fn every_command_is_person_only_or_open_and_the_guard_agrees() {
        let folder = tempfile::tempdir().unwrap();
        for (words, _) in leaves(&Cli::command(), "") {
            let is_closed = is_person_only(&words.split(' ').collect::<Vec<_>>());
            assert_ne!(is_closed, OPEN_TO_AGENTS.contains(&words.as_str()), "mark `{words}` once");
            for line in
                [format!("jackstay {words}"), format!("sh -c '/opt/jackstay --json {words}'")]
            {
                let trial = try_command(line.clone(), &Environment::default(), folder.path());
                let expected = if is_closed { "deny: guard-off" } else { "pass" };
                assert_eq!(trial.objections.to_string(), expected, "for `{line}`");
            }
        }
    }

    fn check_help(command: &mut clap::Command, words: &str) {
        let help = command.render_help().to_string();
        assert!(help.contains(&format!("  {words}")), "`{words}` has no example");
        for argument in command.get_arguments().filter(|it| !it.is_hide_set()) {
            assert!(argument.get_help().is_some(), "`{argument}` of `{words}` has no help");
        }
        for below in command.get_subcommands_mut().filter(|it| it.get_name() != "help") {
            let words = format!("{words} {}", below.get_name());
            check_help(below, &words);
        }
    }

    #[test]
    fn every_commands_help_has_an_example_and_explains_each_argument() {
        Cli::command().debug_assert();
        check_help(&mut Cli::command(), "jackstay");
    }
}
