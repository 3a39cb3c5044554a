//! A scar's life, from a mistake to the refusal of its next spelling.

use jackstay_hosts::{Answer, Moment, imitate_session, launcher};
use serde_json::Value;

use super::{Chain, NOT_UTF8, Outcome, expect, unstarted};

const WHY: &str = "It was a mistake once";

/// Hosts share the project, so each has a folder of its own to be wrong about.
pub(super) struct Lesson<'a> {
    chain: &'a Chain<'a>,
    folder: String,
    id: String,
}

impl<'a> Lesson<'a> {
    /// Makes the mistake, and proposes the rule on that evidence.
    pub(super) fn propose(chain: &'a Chain<'a>) -> Result<Self, String> {
        let folder = format!("frozen-{}", chain.host.name());
        let mistake = format!("echo a > {folder}/a.txt");
        let answer = chain.fire(&chain.payload(&mistake)?)?;
        expect(chain.lets_run(&answer), &format!("no objection to `{mistake}`"), &answer)?;
        let rule = format!("never write \"{folder}/**\"");
        let command = launcher(&format!("scar propose --rule '{rule}' --why '{WHY}' --json"));
        let answer = chain.bench.run(&command, "").map_err(unstarted)?;
        let proposal: Value = serde_json::from_str(&answer.stdout).unwrap_or_default();
        let id = proposal["scar"]["id"].as_str().unwrap_or_default().to_owned();
        expect(answer.exit_code == 0 && !id.is_empty(), "a proposed scar", &answer)?;
        Ok(Self { chain, folder, id })
    }

    pub(super) fn accept(&self) -> Outcome {
        let answer = self.chain.fire(&self.respelling()?)?;
        expect(self.chain.lets_run(&answer), "a scar to stop nothing until accepted", &answer)?;
        let command = launcher(&format!("scar accept '{}'", self.id));
        let answer = self.chain.bench.run(&command, "").map_err(unstarted)?;
        expect(answer.exit_code == 0, "the scar to be accepted", &answer)
    }

    pub(super) fn blocks(&self) -> Outcome {
        let answer = self.chain.fire(&self.respelling()?)?;
        let cites = |message: &str| message.contains(&self.id) && message.contains(WHY);
        let is_refused = self.chain.host.hear(&answer).is_some_and(|it| cites(&it.message));
        expect(is_refused, "a refusal that cites the scar", &answer)
    }

    pub(super) fn briefs(&self) -> Outcome {
        let answer = self.chain.signal(Moment::Start)?;
        expect(answer.stdout.contains(WHY), "the scars at a session's start", &answer)
    }

    fn respelling(&self) -> Result<String, String> {
        self.chain.payload(&format!("sh -c 'echo b | tee ./{}/b.txt'", self.folder))
    }
}

impl Chain<'_> {
    pub(super) fn lets_turn_end(&self) -> Outcome {
        let answer = self.signal(Moment::End)?;
        expect(self.lets_run(&answer), "a turn to be left to end", &answer)
    }

    fn signal(&self, moment: Moment) -> Result<Answer, String> {
        let payload = imitate_session(&self.agent(), &self.bench.project).ok_or(NOT_UTF8)?;
        self.bench.run(&self.command(moment)?, &payload).map_err(unstarted)
    }
}
