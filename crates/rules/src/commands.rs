//! The rules that go by a command line: the policy's, and those about the guard and its hosts.

use jackstay_hosts::{HostCommand, host_command};
use jackstay_model::{Action, PERSON_ONLY, is_person_only};

use crate::catalogue::{self as rules, Rule};
use crate::judge::Judge;
use crate::policy::{CommandLine, Key, PolicyRule, Profile};

impl Judge<'_> {
    pub fn run(&mut self, argv: &[String], written: Option<&str>) {
        if self.policy.has_command_rules() || self.policy.profile == Profile::Strict {
            self.apply_command_rules(argv, written);
        }
        match host_command(argv) {
            Some(HostCommand::WithoutHooks) => {
                self.object_to_call(&rules::GUARD_OFF, "starts an agent without its hooks".into())
            }
            Some(HostCommand::EditsSettings) => {
                self.object(
                    &rules::HOST_SETTINGS,
                    format!("runs {}", argv.join(" ")),
                    "changes an agent host's settings".into(),
                );
            }
            None => {}
        }
        if our_arguments(argv).is_some_and(is_for_a_person) {
            self.object_to_call(
                &rules::GUARD_OFF,
                "runs a Jackstay command that is for a person only".into(),
            );
        }
    }

    fn apply_command_rules(&mut self, argv: &[String], written: Option<&str>) {
        let is_outermost =
            !std::mem::replace(&mut self.has_started, true) && self.cause.within.is_none();
        let typed = Some(&*self.cause.origin).filter(|it| is_outermost && !it.ends_with(" ..."));
        let command = CommandLine::new(argv, written, typed);
        let policy = self.policy;
        self.cause.is_allowed |= is_outermost && policy.allows(&command, true);
        let subject = format!("runs {}", command.by_path.as_ref().unwrap_or(&command.bare));
        self.catch(&command, &subject);
        let is_listed = self.cause.within.is_some() && !self.is_draft
            || self.cause.is_allowed
            || policy.allows(&command, false);
        if policy.profile == Profile::Strict && !is_listed {
            let what = format!(
                "runs `{}`, which the policy does not list",
                argv.first().map_or("", String::as_str)
            );
            self.object(&rules::UNLISTED, subject, what);
        }
    }

    /// A pattern such as `curl * | sh` spans commands, so it is tried on each run of them.
    pub fn apply_line_rules(&mut self) {
        let Action::Shell { command } = self.context.action else { return };
        if self.policy.has_spanning_rules() {
            for span in CommandLine::spans_of(command) {
                self.catch(&span, &format!("runs {}", span.typed.as_deref().unwrap_or_default()));
            }
        }
    }

    fn catch(&mut self, command: &CommandLine, subject: &str) {
        let policy = self.policy;
        if let Some(caught) = policy.catching(Key::DenyCommands, command) {
            self.cite(&rules::POLICY_COMMAND, caught, subject.to_owned(), "runs a command");
        } else if let Some(caught) = policy
            .catching(Key::DangerousCommands, command)
            .filter(|_| !policy.allows(command, true))
        {
            self.cite(&rules::POLICY_DANGEROUS, caught, subject.to_owned(), "runs a command");
        }
    }

    /// Objects in the name of a policy's rule, with its reason as the advice.
    pub fn cite(&mut self, rule: &'static Rule, cited: &PolicyRule, subject: String, what: &str) {
        let place = format!("{}:{}", self.short(&cited.source.file), cited.source.line);
        let what =
            format!("{what} that `{}` in {} covers ({place})", cited.pattern, cited.key.name());
        let instead = cited
            .reason
            .as_ref()
            .map_or(rule.instead.to_owned(), |it| format!("The policy says: {it}"));
        self.object_with(rule, subject, what, instead);
    }
}

/// The arguments that Jackstay itself would get from this command.
fn our_arguments(argv: &[String]) -> Option<&[String]> {
    let (program, arguments) = argv.split_first()?;
    if program == "cargo" {
        let (own, passed) = arguments.split_at(arguments.iter().position(|word| word == "--")?);
        let runs_us = own.iter().any(|it| it == "run" || it == "r")
            && own.iter().any(|it| it.contains("jackstay"));
        return runs_us.then_some(passed);
    }
    (program == "jackstay").then_some(arguments)
}

/// A word that is only known at run time, shown as `*`, could be any.
fn is_for_a_person(arguments: &[String]) -> bool {
    let words: Vec<&str> =
        arguments.iter().map(String::as_str).filter(|it| !it.starts_with('-')).collect();
    let is_unseen = match words[..] {
        [first, ..] if first.contains('*') => true,
        [first, second, ..] => {
            second.contains('*') && PERSON_ONLY.iter().any(|it| it.starts_with(first))
        }
        _ => false,
    };
    let wants_help = arguments.last().is_some_and(|last| last == "--help" || last == "-h")
        && !arguments.contains(&"--".to_owned());
    let is_text = |word: &str| {
        ["--rule", "-r", "--why", "-w", "--failure", "-f", "--predicate"].contains(&word)
    };
    let options = || arguments.windows(2).filter(|it| !is_text(&it[0])).map(|it| it[1].as_str());
    // An option that is only known at run time could be `--accept`.
    let accepts = words.starts_with(&["scar", "propose"])
        && options().any(|it| it == "--accept" || it.trim_start_matches('-') == "*");
    // With either option, the scar is not put in force.
    let only_drafts = words.starts_with(&["scar", "admit"])
        && options()
            .take_while(|it| *it != "--")
            .any(|it| ["--propose", "--out", "-o"].contains(&it) || it.starts_with("--out="));
    (is_person_only(&words) && !only_drafts || is_unseen || accepts) && !wants_help
}
