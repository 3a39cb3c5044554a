//! One headless run of a host, in which the caller plays the model.
//!
//! The host waits between calls, so a check can look at the disk or act as the user meanwhile.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::hosts::{Host, Launch, Prompts, Step};
use super::install;
use super::model::Model;
use super::process::{POLL, Process};
use super::sandbox::Sandbox;

pub(super) struct Conversation {
    host: &'static dyn Host,
    process: Process,
    model: Model,
    /// Where the host was started.
    pub(super) folder: PathBuf,
}

impl Conversation {
    pub(super) fn start(sandbox: &Sandbox, folder: &Path, prompts: Prompts) -> Result<Self> {
        Self::launch(sandbox, folder, prompts, false)
    }

    /// Gives the last conversation in the repository another prompt. It can only be finished.
    pub(super) fn resume(sandbox: &Sandbox) -> Result<Self> {
        Self::launch(sandbox, &sandbox.repo, Prompts::Off, true)
    }

    fn launch(sandbox: &Sandbox, folder: &Path, prompts: Prompts, resumes: bool) -> Result<Self> {
        let host = sandbox.host;
        let model = Model::new(host.wire())?;
        let url = model.url();
        let mut command = sandbox.command(&install::host_program(host), folder)?;
        host.configure(&mut command, &Launch { url: &url, home: &sandbox.home, prompts, resumes })?;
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

    /// Whether `text` was anywhere in what the host has sent to the model.
    pub(super) fn has_shown(&self, text: &str) -> bool {
        self.model.everything.contains(text)
    }

    pub(super) fn output(&self) -> String {
        self.process.output()
    }

    /// The model says that it is done, and the host has to end without an error.
    pub(super) fn finish(mut self) -> Result<()> {
        self.model.reply(None)?;
        self.await_request()?;
        let ended_well = self.process.status()?.is_some_and(|status| status.success());
        ensure!(ended_well, "the host did not end well: {}", self.process.output());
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
