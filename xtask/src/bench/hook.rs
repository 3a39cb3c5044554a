//! Calls a hook as a host does, and reads its answer.

use std::path::PathBuf;
use std::process::Output;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jackstay_hosts::{Answer, HOSTS, Host};
use jackstay_model::{Action, AgentId, Call, CallResult, Event, HostTraits, Ruling};
use serde_json::Value;

use super::fixtures::Place;
use super::race::{self, Runner};
use super::rows::Verdict;
use crate::tools;

/// The host of most rows, and the one that peers serve.
pub const CLAUDE_CODE: &str = "claude-code";

const SESSION: &str = "57c8d610-a2dd-4d16-81b4-67ee225aa54c";

/// A program that answers a host's pre-tool hook.
pub struct Hook {
    pub name: String,
    host: &'static dyn Host,
    program: PathBuf,
    arguments: Vec<String>,
}

impl Hook {
    pub fn jackstay(host: &str) -> Result<Self> {
        Self::new("jackstay", host, tools::target_dir().join("release/jackstay"), ["hook", host])
    }

    pub fn new<'a>(
        name: &str,
        host: &str,
        program: PathBuf,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let host = HOSTS.iter().find(|it| it.name() == host).context("there is no such host")?;
        let arguments = arguments.into_iter().map(str::to_owned).collect();
        Ok(Self { name: name.to_owned(), host: *host, program, arguments })
    }

    /// Each run is a new call, and fails on any verdict but the `expected` one, if that is given.
    pub fn runner<'a>(
        &'a self,
        place: &'a Place,
        action: &'a Action,
        expected: Option<Verdict>,
    ) -> Runner<'a> {
        Box::new(move || {
            let payload = self.payload(place, action)?;
            let (time, output) =
                race::time(place.command(&self.program).args(&self.arguments), &payload)?;
            let verdict = self.verdict(&output)?;
            if let Some(expected) = expected {
                let (name, answer) = (&self.name, String::from_utf8_lossy(&output.stdout));
                ensure!(
                    verdict == Some(expected),
                    "expected {expected:?}, but {name} answered `{answer}`"
                );
            }
            Ok(time)
        })
    }

    /// Tells the hook what the call gave back.
    pub fn end(&self, place: &Place, action: &Action, output: &str) -> Result<Duration> {
        let result = CallResult {
            event: self.event(place, action),
            output: output.into(),
            failed: Some(false),
        };
        let payload = self.host.imitate_result(&result).context("the host has no such result")?;
        Ok(race::time(place.command(&self.program).args(&self.arguments), &payload)?.0)
    }

    /// The time of both hooks of a call that passes.
    pub fn around(
        &self,
        place: &Place,
        action: &Action,
        call: impl FnOnce() -> Result<()>,
    ) -> Result<Duration> {
        let before = self.runner(place, action, Some(Verdict::Pass))()?;
        call()?;
        Ok(before + self.end(place, action, "")?)
    }

    fn event(&self, place: &Place, action: &Action) -> Event {
        let mut action = action.clone();
        if let Action::Read { path } = &mut action {
            *path = place.project.join(&path).to_string_lossy().into_owned();
        }
        let host = self.host.name();
        Event {
            agent: AgentId { host: host.to_owned(), session: SESSION.to_owned(), subagent: None },
            cwd: place.project.clone(),
            start_dir: Some(place.project.clone()),
            call: Call { id: Some(place.next_call().to_string()), tool: String::new(), action },
            traits: HostTraits::default(),
        }
    }

    fn payload(&self, place: &Place, action: &Action) -> Result<String> {
        let payload = self
            .host
            .imitate(&self.event(place, action))
            .context("the host has no tool for this call")?;
        if self.host.name() != CLAUDE_CODE {
            return Ok(payload);
        }
        // The real host sends these too, and a peer may insist on them.
        let mut payload: Value = serde_json::from_str(&payload)?;
        let transcript = place.home.join(format!(".claude/projects/bench/{SESSION}.jsonl"));
        payload["transcript_path"] = transcript.to_string_lossy().into();
        payload["permission_mode"] = "default".into();
        Ok(payload.to_string())
    }

    /// `None` for an answer that is neither a plain pass nor a stop, such as a warning.
    fn verdict(&self, output: &Output) -> Result<Option<Verdict>> {
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        match output.status.code() {
            Some(0) if stdout.trim() == self.host.answer(&Ruling::default()).stdout.trim() => {
                Ok(Some(Verdict::Pass))
            }
            Some(0) => {
                let heard = self.host.hear(&Answer { stdout, stderr, exit_code: 0 });
                Ok(heard.filter(|heard| heard.decision != "allow").map(|_| Verdict::Stop))
            }
            Some(2) => Ok(Some(Verdict::Stop)),
            _ => bail!("the hook failed with {}: {stderr}", output.status),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn read(code: i32, stdout: &str) -> Result<Option<Verdict>> {
        let status = ExitStatus::from_raw(code << 8);
        Hook::jackstay(CLAUDE_CODE)?.verdict(&Output {
            status,
            stdout: stdout.into(),
            stderr: Vec::new(),
        })
    }

    #[test]
    fn only_silence_is_a_pass() {
        let ask =
            r#"{"hookSpecificOutput":{"permissionDecision":"ask","permissionDecisionReason":"x"}}"#;
        assert_eq!(read(0, "\n").unwrap(), Some(Verdict::Pass));
        assert_eq!(read(0, ask).unwrap(), Some(Verdict::Stop));
        assert_eq!(read(2, "").unwrap(), Some(Verdict::Stop));
        assert_eq!(read(0, r#"{"systemMessage":"the store is full"}"#).unwrap(), None);
        assert_eq!(read(1, "").unwrap_err().to_string(), "the hook failed with exit status: 1: ");
    }
}
