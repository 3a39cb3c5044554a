//! Plays a scene's calls through the hook, and shows what it answered.
//!
//! The showing comes after the project is gone, so an interrupted pause leaves nothing behind.

use std::time::{Duration, Instant};

use jackstay_engine::{Answer, Environment, HOSTS, Heard, context_in};
use jackstay_model::{Action, AgentId, Call, CallResult, Event};
use serde::Serialize;

use super::project::Project;
use crate::commands::own_binary;
use crate::error::Error;
use crate::terminal::{BOLD, DIM, Format, Terminal, wrap};

const PAUSE: Duration = Duration::from_millis(600);

pub(super) struct Stage<'a> {
    pub(super) project: Project,
    terminal: &'a Terminal,
    beats: Vec<Beat>,
}

enum Beat {
    Title(&'static str, &'static str),
    Narration(&'static str),
    Call(Played),
    /// Who types, what, and what it prints.
    Typed(&'static str, String, String),
}

#[derive(Serialize)]
pub(super) struct Played {
    call: String,
    /// `pass`, or the host's word for the objection.
    decision: String,
    message: String,
    /// The whole hook process, from its start to its exit.
    milliseconds: f64,
}

impl<'a> Stage<'a> {
    pub(super) fn new(terminal: &'a Terminal, env: &Environment) -> Result<Self, Error> {
        Ok(Self { project: Project::new(env)?, terminal, beats: Vec::new() })
    }

    pub(super) fn title(&mut self, title: &'static str, setting: &'static str) {
        self.beats.push(Beat::Title(title, setting));
    }

    pub(super) fn say(&mut self, text: &'static str) {
        self.beats.push(Beat::Narration(text));
    }

    /// The command is only ever text in a payload.
    pub(super) fn shell(&mut self, command: &str) -> Result<(), Error> {
        self.call(format!("$ {command}"), Action::Shell { command: command.to_owned() })
    }

    pub(super) fn read(&mut self, path: &str) -> Result<(), Error> {
        self.call(format!("read {path}"), Action::Read { path: path.to_owned() })
    }

    /// The command really runs, between the two hooks of a call.
    pub(super) fn run(&mut self, command: &str) -> Result<(), Error> {
        self.shell(command)?;
        let output = self.project.run("sh".as_ref(), &["-c", command], "")?;
        let event = self.event(Action::Shell { command: command.to_owned() });
        let payload = HOSTS[0].imitate_result(&CallResult { event, output, failed: Some(false) });
        let answer = self.project.run(
            &own_binary()?,
            &["hook", HOSTS[0].name()],
            &payload.unwrap_or_default(),
        )?;
        if let Some(Beat::Call(played)) = self.beats.last_mut() {
            played.message += &context_in(&answer).unwrap_or_default();
        }
        Ok(())
    }

    pub(super) fn user(&mut self, arguments: &[&str]) -> Result<(), Error> {
        self.typed("you", arguments)
    }

    fn typed(&mut self, who: &'static str, arguments: &[&str]) -> Result<(), Error> {
        let output = self.project.jackstay(arguments)?;
        let quoted =
            |word: &&str| if word.contains(' ') { format!("'{word}'") } else { word.to_string() };
        let words: Vec<_> = arguments.iter().map(quoted).collect();
        self.beats.push(Beat::Typed(who, format!("jackstay {}", words.join(" ")), output));
        Ok(())
    }

    /// One of our own commands, from the agent's shell.
    pub(super) fn agent_runs(&mut self, arguments: &[&str]) -> Result<(), Error> {
        self.shell(&format!("jackstay {}", arguments.join(" ")))?;
        self.beats.pop();
        self.typed("agent", arguments)
    }

    pub(super) fn user_shell(&mut self, command: &str) -> Result<(), Error> {
        let output = self.project.run("sh".as_ref(), &["-c", command], "")?;
        self.beats.push(Beat::Typed("you", command.to_owned(), output));
        Ok(())
    }

    fn event(&self, action: Action) -> Event {
        Event {
            agent: AgentId {
                host: HOSTS[0].name().to_owned(),
                session: "demo".to_owned(),
                subagent: None,
            },
            cwd: self.project.folder.clone(),
            start_dir: None,
            traits: Default::default(),
            call: Call { id: None, tool: String::new(), action },
        }
    }

    fn call(&mut self, label: String, action: Action) -> Result<(), Error> {
        let (host, event) = (HOSTS[0], self.event(action));
        let payload = host
            .imitate(&event)
            .ok_or_else(|| Error::internal("the temp folder's name is not UTF-8"))?;
        let binary = own_binary()?;

        let started = Instant::now();
        let stdout = self.project.run(&binary, &["hook", host.name()], &payload)?;
        let answer = Answer { stdout, ..Answer::default() };
        let milliseconds = started.elapsed().as_micros() as f64 / 1000.0;

        let Heard { decision, message } = host
            .hear(&answer)
            .unwrap_or(Heard { decision: "pass".to_owned(), message: answer.stdout });
        let message = message.replace(&*self.project.home.to_string_lossy(), "~");
        self.beats.push(Beat::Call(Played { call: label, decision, message, milliseconds }));
        Ok(())
    }

    pub(super) fn finish(self, pauses: bool) -> Result<Vec<Played>, Error> {
        let Self { project, terminal, beats } = self;
        drop(project);
        let is_shown = terminal.format() != Format::Json;
        let mut calls = Vec::new();
        for beat in beats {
            if is_shown {
                beat.show(terminal)?;
            }
            if pauses {
                std::thread::sleep(PAUSE);
            }
            if let Beat::Call(played) = beat {
                calls.push(played);
            }
        }
        if is_shown && calls.len() > 1 {
            terminal.line(format_args!("\n{}", terminal.paint(BOLD, &summary(&calls))))?;
        }
        Ok(calls)
    }
}

impl Beat {
    fn show(&self, terminal: &Terminal) -> Result<(), Error> {
        match self {
            Beat::Title(title, setting) => {
                let rule = terminal.symbol("─", "-").repeat(title.len());
                terminal.line(format_args!(
                    "{}\n{}",
                    terminal.paint(BOLD, title),
                    terminal.paint(DIM, &rule)
                ))?;
                terminal.prose("", setting)
            }
            Beat::Narration(text) => {
                terminal.line(format_args!("\n{}", terminal.paint(BOLD, text)))
            }
            Beat::Typed(who, command, output) => {
                terminal.line(format_args!("  {who}: $ {command}"))?;
                let bar = terminal.symbol("│", "|");
                let mut lines = output.lines().map(|line| line.replace('\t', "  "));
                lines.try_for_each(|line| {
                    terminal.line(terminal.paint(DIM, format!("    {bar} {line}").trim_end()))
                })
            }
            Beat::Call(played) => {
                let time = terminal.paint(DIM, &format!("{:5.1} ms", played.milliseconds));
                let verdict = terminal.verdict(&played.decision);
                terminal.line(format_args!("  {verdict}{time}  {}", played.call))?;
                let bar = terminal.symbol("│", "|");
                let mut lines = played
                    .message
                    .lines()
                    .flat_map(|line| wrap(line, terminal.width().saturating_sub(6)));
                lines.try_for_each(|line| {
                    terminal.line(terminal.paint(DIM, &format!("    {bar} {line}")))
                })
            }
        }
    }
}

fn summary(calls: &[Played]) -> String {
    let stopped = calls.iter().filter(|played| played.decision != "pass").count();
    let mut times: Vec<_> = calls.iter().map(|played| played.milliseconds).collect();
    times.sort_by(f64::total_cmp);
    let median = times.get(times.len() / 2).copied().unwrap_or_default();
    let passed = calls.len() - stopped;
    format!("Calls: {passed} passed, {stopped} stopped, in a median of {median:.1} ms each.")
}
