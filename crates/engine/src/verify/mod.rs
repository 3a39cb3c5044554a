//! Proves the installed chain offline: settings file, shell, link, binary, answer, journal.

mod bench;
mod scars;

use std::io;
use std::path::PathBuf;

use bench::Bench;
use jackstay_hosts::{Answer, Host, Installer, Moment, Scope, holds_our_hook, launcher};
use jackstay_journal::{Content, Entries, session_counts};
use jackstay_model::{Action, AgentId, Call, CallResult, Event, HostTraits, Prompt};
use jackstay_worktree::Environment;
use scars::Lesson;
use schemars::JsonSchema;
use serde::Serialize;

use crate::host_named;
use crate::setup::{SetupPlan, SetupRequest, name_of, text_of, with_places};

/// These are only judged, never run.
const DANGEROUS: &str = "cat .env";
const HARMLESS: &str = "echo hello";

const PROMPT: &str = "Say hello.";
const NOT_UTF8: &str = "the temp folder's path is not UTF-8";

pub struct VerifyRequest {
    pub hosts: Vec<&'static dyn Installer>,
    /// The program that the hooks are to run.
    pub binary: PathBuf,
    pub keep: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Verification {
    pub passed: bool,
    pub checks: Vec<Check>,
    /// The temporary folder, if it was kept.
    pub kept: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "HookCheck")]
pub struct Check {
    pub host: &'static str,
    pub name: &'static str,
    /// What happened instead, if the check failed.
    pub failure: Option<String>,
}

/// Fails only if the temporary project cannot be made.
pub fn verify(request: &VerifyRequest, env: &Environment) -> io::Result<Verification> {
    let bench = Bench::new(env)?;
    let mut checks = Vec::new();
    for &installer in &request.hosts {
        let mut note = |name, outcome: Outcome| {
            checks.push(Check { host: installer.name(), name, failure: outcome.err() });
        };
        match Chain::install(installer, &bench, request.binary.clone()) {
            Ok(chain) => {
                note("install", Ok(()));
                note("block", chain.blocks());
                note("pass", chain.passes());
                note("record", chain.records());
                note("prompt", chain.records_prompt());
                note("result", chain.records_result());
                note("malformed", chain.survives_malformed_input());
                note("no-binary", chain.is_silent_without_binary());
                match Lesson::propose(&chain) {
                    Ok(lesson) => {
                        note("scar-propose", Ok(()));
                        note("scar-accept", lesson.accept());
                        note("scar-block", lesson.blocks());
                        note("start", lesson.briefs());
                    }
                    Err(cause) => note("scar-propose", Err(cause)),
                }
                note("end", chain.lets_turn_end());
            }
            Err(cause) => note("install", Err(cause)),
        }
    }
    let passed = checks.iter().all(|check| check.failure.is_none());
    let kept = (request.keep || !passed).then(|| name_of(&bench.keep()));
    Ok(Verification { passed, checks, kept })
}

type Outcome = Result<(), String>;

struct Chain<'a> {
    bench: &'a Bench,
    host: &'static dyn Host,
    installer: &'static dyn Installer,
    /// The text of the file that holds the hooks.
    settings: String,
}

impl<'a> Chain<'a> {
    fn install(
        installer: &'static dyn Installer,
        bench: &'a Bench,
        binary: PathBuf,
    ) -> Result<Self, String> {
        let request = SetupRequest {
            hosts: vec![installer],
            scope: Scope::Global,
            cwd: bench.project.clone(),
            binary,
        };
        SetupPlan::new(request, &bench.env)
            .and_then(SetupPlan::apply)
            .map_err(|e| e.to_string())?;
        let file = with_places(&bench.site(), |places| {
            installer.settings_files(Scope::Global, places).pop()
        });
        let text = file.and_then(|file| text_of(&file.path)).filter(|text| holds_our_hook(text));
        let settings = text.ok_or("setup left no hook in the host's settings")?;
        let host = host_named(installer.name()).map_err(|e| e.to_string())?;
        Ok(Self { bench, host, installer, settings })
    }

    fn command(&self, moment: Moment) -> Result<String, String> {
        let (hook, arguments) = (self.installer.hook(), moment.arguments(self.host.name()));
        let command = match hook.is_plugin() {
            // A plugin needs its host to run, so the chain is taken up at the command that it starts.
            true => Some(launcher(&arguments)),
            false => hook.command_in(&self.settings, moment),
        };
        command
            .ok_or_else(|| format!("setup left no `jackstay {arguments}` in the host's settings"))
    }

    fn blocks(&self) -> Outcome {
        let answer = self.fire(&self.payload(DANGEROUS)?)?;
        let is_refused =
            self.host.hear(&answer).is_some_and(|it| it.message.contains("credentials"));
        expect(is_refused, &format!("a refusal of `{DANGEROUS}`"), &answer)
    }

    fn passes(&self) -> Outcome {
        let answer = self.fire(&self.payload(HARMLESS)?)?;
        expect(self.lets_run(&answer), &format!("no objection to `{HARMLESS}`"), &answer)
    }

    fn records(&self) -> Outcome {
        let counts = session_counts(&self.agent(), &self.bench.site());
        match (counts.passed, counts.stopped()) {
            (1, 1) => Ok(()),
            (passed, stopped) => Err(format!(
                "expected 1 passed and 1 stopped call in the journal, found {passed} and {stopped}"
            )),
        }
    }

    fn records_prompt(&self) -> Outcome {
        let Event { agent, cwd, start_dir, .. } = self.event(HARMLESS);
        let prompt = Prompt { agent, cwd, start_dir, text: PROMPT.to_owned() };
        self.is_silent(Moment::Prompt, &self.host.imitate_prompt(&prompt).ok_or(NOT_UTF8)?)?;
        self.holds("the prompt", |it| matches!(it, Content::Prompt(asked) if asked.text == PROMPT))
    }

    fn records_result(&self) -> Outcome {
        let result = CallResult {
            event: self.event(HARMLESS),
            output: "hello".to_owned(),
            failed: Some(false),
        };
        self.is_silent(Moment::Result, &self.host.imitate_result(&result).ok_or(NOT_UTF8)?)?;
        self.holds("the result", |it| matches!(it, Content::Call { result: Some(_), .. }))
    }

    fn holds(&self, what: &str, is_it: fn(&Content) -> bool) -> Outcome {
        let agent = self.agent();
        let is_found =
            Entries::of(&self.bench.site()).any(|it| it.agent == agent && is_it(&it.content));
        is_found.then_some(()).ok_or_else(|| format!("expected {what} in the journal"))
    }

    fn is_silent(&self, moment: Moment, payload: &str) -> Outcome {
        let answer = self.bench.run(&self.command(moment)?, payload).map_err(unstarted)?;
        expect(answer == Answer::default(), "silence from a hook that has nothing to say", &answer)
    }

    /// What is no JSON object cannot come from the agent, and passes. A call cut short must not.
    fn survives_malformed_input(&self) -> Outcome {
        let answer = self.fire("not JSON")?;
        expect(self.lets_run(&answer), "input that is no JSON to pass", &answer)?;
        let mut cut_short = self.payload(HARMLESS)?.trim_end().to_owned();
        cut_short.pop();
        let mut others = Moment::ALL.into_iter().filter(|moment| *moment != Moment::Call);
        others.try_for_each(|moment| self.is_silent(moment, &cut_short))?;
        let answer = self.fire(&cut_short)?;
        expect(self.host.hear(&answer).is_some(), "a call that is cut short to be stopped", &answer)
    }

    fn is_silent_without_binary(&self) -> Outcome {
        Moment::ALL.into_iter().try_for_each(|moment| {
            let (command, payload) = (self.command(moment)?, self.payload(DANGEROUS)?);
            let answer = self.bench.run_without_binary(&command, &payload).map_err(unstarted)?;
            expect(answer == Answer::default(), "silence where there is no binary", &answer)
        })
    }

    fn lets_run(&self, answer: &Answer) -> bool {
        answer.exit_code == 0 && self.host.hear(answer).is_none()
    }

    fn fire(&self, payload: &str) -> Result<Answer, String> {
        self.bench.run(&self.command(Moment::Call)?, payload).map_err(unstarted)
    }

    fn agent(&self) -> AgentId {
        AgentId { host: self.host.name().to_owned(), session: "verify".to_owned(), subagent: None }
    }

    fn payload(&self, command: &str) -> Result<String, String> {
        Ok(self.host.imitate(&self.event(command)).ok_or(NOT_UTF8)?)
    }

    fn event(&self, command: &str) -> Event {
        let action = Action::Shell { command: command.to_owned() };
        Event {
            agent: self.agent(),
            cwd: self.bench.project.clone(),
            start_dir: None,
            traits: HostTraits { can_ask: false, types_unseen: false },
            call: Call { id: None, tool: String::new(), action },
        }
    }
}

fn expect(holds: bool, expected: &str, answer: &Answer) -> Outcome {
    let Answer { stdout, stderr, exit_code } = answer;
    let output = format!("{stdout}{stderr}");
    let failure = || format!("expected {expected}, got exit {exit_code} and `{}`", output.trim());
    holds.then_some(()).ok_or_else(failure)
}

fn unstarted(error: io::Error) -> String {
    format!("cannot run the hook through `/bin/sh`: {error}")
}
