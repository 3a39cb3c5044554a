//! One headless run of a host, in which the caller plays the model.
//!
//! The host waits between calls, so a check can look at the disk or act as the user meanwhile.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::hosts::{Host, Launch, Prompts, Step, TASK};
use super::install;
use super::model::Model;
use super::process::{POLL, Process};
use super::sandbox::Sandbox;
use super::wire::ToolCall;

pub(super) struct Conversation {
    host: &'static dyn Host,
    process: Process,
    model: Model,
    /// Where the host was started.
    pub(super) folder: PathBuf,
}

impl Conversation {
    pub(super) fn start(sandbox: &Sandbox, folder: &Path, prompts: Prompts) -> Result<Self> {
        Self::launch(sandbox, folder, prompts, None)
    }

    /// Gives the last conversation in the repository another prompt. It can only be finished.
    pub(super) fn resume(sandbox: &Sandbox, task: &str) -> Result<Self> {
        Self::launch(sandbox, &sandbox.repo, Prompts::Off, Some(task))
    }

    fn launch(
        sandbox: &Sandbox,
        folder: &Path,
        prompts: Prompts,
        next_task: Option<&str>,
    ) -> Result<Self> {
        let host = sandbox.host;
        Self::of_command(host, folder, |url| {
            let mut command = sandbox.command(&install::host_program(host), folder)?;
            let (task, resumes) = (next_task.unwrap_or(TASK), next_task.is_some());
            let launch = Launch { url, home: &sandbox.home, prompts, task, resumes };
            host.configure(&mut command, &launch)?;
            Ok(command)
        })
    }

    /// `command` is given the model's address, and has to start the host in some way.
    pub(super) fn of_command(
        host: &'static dyn Host,
        folder: &Path,
        command: impl FnOnce(&str) -> Result<Command>,
    ) -> Result<Self> {
        let model = Model::new(host.wire())?;
        let url = model.url();
        let mut command = command(&url)?;
        // Even without a namespace, a request for the outside world ends at our server.
        command.envs([("HTTPS_PROXY", &*url), ("HTTP_PROXY", &url), ("NO_PROXY", "127.0.0.1")]);
        let process = Process::start(&mut command)?;
        let mut conversation = Self { host, process, model, folder: folder.to_owned() };
        let has_asked = conversation.await_request()?;
        ensure!(has_asked, "the host never asked the model: {}", conversation.process.output());
        Ok(conversation)
    }

    /// Makes a call and returns what the model is told about it.
    pub(super) fn call(&mut self, step: Step) -> Result<String> {
        let result = self.last_call(step)?;
        result.with_context(|| format!("the host quit at {step:?}: {}", self.process.output()))
    }

    /// The same for a call at which the host may quit instead.
    pub(super) fn last_call(&mut self, step: Step) -> Result<Option<String>> {
        self.model.reply(Some(self.host.call(step, &self.folder)))?;
        let goes_on = self.await_request().with_context(|| format!("at {step:?}"))?;
        Ok(self.model.results.last().filter(|_| goes_on).cloned())
    }

    /// The same for a tool that is not the host's own.
    pub(super) fn call_tool(&mut self, call: ToolCall) -> Result<String> {
        self.model.reply(Some(call))?;
        ensure!(self.await_request()?, "the host quit: {}", self.process.output());
        self.model.results.last().cloned().context("the call has no result")
    }

    /// The model says that it is done. Gives the exit code and all that was printed.
    pub(super) fn end(mut self) -> Result<(Option<i32>, String)> {
        self.model.reply(None)?;
        self.await_request()?;
        Ok((self.process.status()?.and_then(|status| status.code()), self.process.output()))
    }

    /// Whether `text` was anywhere in what the host has sent to the model.
    pub(super) fn has_shown(&self, text: &str) -> bool {
        self.model.everything.contains(text)
    }

    /// How often `text` is in the latest request, which holds the whole conversation.
    pub(super) fn times_shown(&self, text: &str) -> usize {
        self.model.latest.matches(text).count()
    }

    pub(super) fn is_shown(&self, text: &str, expected: usize) -> Result<()> {
        let times = self.times_shown(text);
        ensure!(times == expected, "the request holds `{text}` {times} times, not {expected}");
        Ok(())
    }

    pub(super) fn output(&self) -> String {
        self.process.output()
    }

    /// The model says that it is done, and the host has to end without an error.
    pub(super) fn finish(self) -> Result<()> {
        self.finish_with_output().map(drop)
    }

    /// The same, and gives all that the host has printed.
    pub(super) fn finish_with_output(mut self) -> Result<String> {
        self.model.reply(None)?;
        self.await_request()?;
        let ended_well = self.process.status()?.is_some_and(|status| status.success());
        ensure!(ended_well, "the host did not end well: {}", self.process.output());
        ensure!(self.model.endings == 1, "the model was sent back to work");
        Ok(self.process.output())
    }

    /// The model says that it is done, is given `errand`, and says so again.
    pub(super) fn finish_after(mut self, errand: &str) -> Result<()> {
        self.model.reply(None)?;
        self.await_request()?;
        let (endings, output) = (self.model.endings, self.process.output());
        ensure!(endings == 2 && self.has_shown(errand), "it ended {endings} times: {output}");
        Ok(())
    }

    /// False if the host ends first.
    fn await_request(&mut self) -> Result<bool> {
        while !self.model.is_awaited() && self.process.status()?.is_none() {
            self.model.serve(POLL)?;
        }
        Ok(self.model.is_awaited())
    }
}
