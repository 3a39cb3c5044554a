//! One replay, with every call shown.

use std::path::Path;

use jackstay_replay::{Agent, Scrubber, misspellings, replay};
use jackstay_rules::scars::Rule;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{ReplayError, Stage};

const NO_TASK: &str = "the recording has no task, so $JACKSTAY_TASK is empty; capture it with \
    --task, or fill in `task` in the file";

#[derive(Debug, Serialize, JsonSchema)]
pub struct Replayed {
    pub green: bool,
    pub outcome: &'static str,
    /// Why it is not green.
    pub fault: Option<String>,
    pub calls: Vec<ReplayedCall>,
    pub unused_entries: usize,
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReplayedCall {
    pub tool: String,
    pub args: Value,
    /// The number of the entry that answered it, from 1.
    pub entry: Option<usize>,
}

pub fn replay_once(
    file: &Path,
    agent: &dyn Agent,
    rule: Option<&str>,
    stage: &Stage,
) -> Result<Replayed, ReplayError> {
    let (rule, recording) = (rule.map(str::parse::<Rule>).transpose()?, stage.load(file)?);
    let run = replay(agent, &recording.cassette, rule.as_ref(), &stage.limits)?;
    // The agent may have secrets of its own.
    let mut shown =
        json!([run.fault(), Vec::from_iter(run.calls.iter().map(|it| &it.exchange.args))]);
    Scrubber::new(stage.redactor()).value(&mut shown);
    let calls = run.calls.iter().enumerate().map(|(at, played)| ReplayedCall {
        tool: played.exchange.tool.clone(),
        args: shown[1][at].take(),
        entry: played.entry.map(|place| place + 1),
    });
    let calls: Vec<_> = calls.collect();
    let runs = std::slice::from_ref(&run);
    let slips = rule.iter().flat_map(|rule| misspellings(rule, &recording.cassette, runs));
    let lacks_task = recording.cassette.task.is_empty() && agent.name().contains("JACKSTAY_TASK");
    let warnings = slips.map(|it| stage.scrubbed(&it.to_string()));
    Ok(Replayed {
        warnings: warnings.chain(lacks_task.then(|| NO_TASK.to_owned())).collect(),
        green: run.is_green(),
        outcome: run.outcome.name(),
        fault: shown[0].as_str().map(str::to_owned),
        unused_entries: recording.cassette.world.len()
            - calls.iter().flat_map(|it| it.entry).count(),
        calls,
        is_cut_short: recording.is_cut_short,
    })
}
