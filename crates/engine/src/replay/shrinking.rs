//! `scar shrink`: the best cassette so far is always on disk.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jackstay_model::text::counted;
use jackstay_replay::{
    Cassette, CauseLine, Depth, Options, Progress, ShrinkError, misspellings, shrink,
};
use jackstay_rules::scars::Rule;
use jackstay_secrets::redact;
use jackstay_worktree::write_private;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::jobs::{JobWork, Reporter, Shrink, ShrinkResult, fingerprint};
use super::{AgentSpec, ReplayError, Stage, is_same_file, require_replaceable};

/// A kill that we cannot catch loses no more progress than this.
const SAVE_EVERY: Duration = Duration::from_millis(200);

#[derive(Debug, Clone)]
pub struct ShrinkRequest {
    pub file: PathBuf,
    pub rule: String,
    pub agent: Option<AgentSpec>,
    pub good: Option<AgentSpec>,
    pub tries: usize,
    pub keeps_lines: bool,
    pub out: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CassetteSize")]
pub struct Size {
    pub entries: usize,
    pub bytes: usize,
}

pub struct ShrinkProgress {
    pub stage: &'static str,
    pub oracle_calls: usize,
    pub size: Size,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShrinkReport {
    pub out: PathBuf,
    pub before: Size,
    pub after: Size,
    pub oracle_calls: usize,
    /// How the original breaks the rule.
    pub failure: String,
    pub entries: Vec<KeptEntry>,
    pub cause: Option<ShrinkCause>,
    /// If so, the result still fails but may not be minimal.
    pub is_interrupted: bool,
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KeptEntry {
    /// Its number in the original, from 1.
    pub entry: usize,
    pub tool: String,
    pub args: serde_json::Value,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShrinkCause {
    /// Its number in the original, from 1.
    pub entry: usize,
    pub tool: String,
    pub pointer: String,
    pub lines: Vec<CauseLine>,
}

impl Size {
    fn of(cassette: &Cassette) -> Self {
        Self { entries: cassette.world.len(), bytes: cassette.bytes() }
    }
}

impl Shrink {
    fn of(request: &ShrinkRequest, cassette: &Cassette) -> Self {
        let [file, out] =
            [&request.file, &request.out].map(|it| std::path::absolute(it).unwrap_or_default());
        let (before, fingerprint) = (Size::of(cassette), fingerprint(cassette));
        let stage = "entries".to_owned();
        Self { file, fingerprint, out, stage, runs: 0, before, now: before, result: None }
    }
}

impl From<ShrinkError> for ReplayError {
    fn from(error: ShrinkError) -> Self {
        let fix = match error {
            ShrinkError::Agent(error) => return error.into(),
            ShrinkError::DoesNotFail(_) => {
                "`jackstay scar replay` shows the agent's calls; if it fails only now and then, add `--tries N`"
            }
            ShrinkError::FixFails(_) => "`jackstay scar replay` shows its calls",
        };
        Self::unusable(error.to_string(), fix)
    }
}

fn save(cassette: &Cassette, out: &Path) -> std::io::Result<()> {
    write_private(&std::path::absolute(out)?, cassette.to_json())
}

pub fn shrink_file(
    request: &ShrinkRequest,
    stage: &Stage,
    show: &mut dyn FnMut(ShrinkProgress),
) -> Result<ShrinkReport, ReplayError> {
    let (rule, recording) = (request.rule.parse::<Rule>()?, stage.load(&request.file)?);
    if is_same_file(&request.out, &request.file) {
        let message = "--out is the file that is being shrunk";
        return Err(ReplayError::unusable(message, "name another file"));
    }
    require_replaceable(&request.out)?;
    let mut cassette = recording.cassette;
    if request.agent.as_ref().is_some_and(AgentSpec::uses_mcp) {
        // Such an agent can only call the tools that it is offered, with or without their entries.
        cassette.tools = cassette.offered_tools();
    }
    let [agent, good] =
        [&request.agent, &request.good].map(|it| it.as_ref().map(|spec| stage.agent(spec)));
    let (agent, good) = (agent.transpose()?, good.transpose()?);
    let depth = if request.keeps_lines { Depth::Lines } else { Depth::Characters };
    let options = Options { depth, tries: request.tries, good: good.as_deref() };

    let (before, mut saved, mut unsaved) = (Size::of(&cassette), None::<Instant>, None);
    let (mut size, mut trouble) = (before, Ok(()));
    let name = agent.as_ref().map(|it| stage.scrubbed(it.name()));
    let mut job =
        Reporter::start(JobWork::Shrink(Shrink::of(request, &cassette)), name, &stage.site);
    let mut report = |Progress { stage: part, oracle_calls, smaller }: Progress| {
        if let Some(smaller) = smaller {
            (size, unsaved) = (Size::of(smaller), Some(smaller.clone()));
        }
        if let Some(best) = unsaved.take_if(|_| saved.is_none_or(|at| at.elapsed() > SAVE_EVERY)) {
            (trouble, saved) = (save(&best, &request.out), Some(Instant::now()));
            if trouble.is_err() {
                stage.limits.interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
            }
        }
        job.update(|work| {
            if let JobWork::Shrink(it) = work {
                (it.stage, it.runs, it.now) = (part.to_owned(), oracle_calls, size);
            }
        });
        show(ShrinkProgress { stage: part, oracle_calls, size });
    };
    let shrunk = shrink(agent.as_deref(), &cassette, &rule, &options, &stage.limits, &mut report);
    let runs = match &shrunk {
        Err(ShrinkError::DoesNotFail(run)) => std::slice::from_ref(&**run),
        _ => &[],
    };
    let slips = misspellings(&rule, &cassette, runs);
    let warnings = Vec::from_iter(slips.iter().map(|it| stage.scrubbed(&it.to_string())));
    let shrunk = shrunk.map_err(|error| match error {
        ShrinkError::DoesNotFail(_) if !warnings.is_empty() => ReplayError::unusable(
            format!("the rule is not broken: {}", warnings.join("; ")),
            "correct the rule",
        ),
        ShrinkError::DoesNotFail(_) if agent.is_none() => ReplayError::unusable(
            format!("the rule is not broken by the {}", counted(before.entries, "recorded call")),
            "compare the rule with the tools and arguments in the file",
        ),
        other => other.into(),
    })?;
    // Only where the lines are no longer there to be read.
    let named = shrunk.cause.as_ref().map(|it| it.readable(&cassette));
    let is_cut = !request.keeps_lines || cassette.cause.is_some();
    let result = Cassette { cause: named.filter(|_| is_cut), ..shrunk.cassette.clone() };
    trouble.and_then(|()| save(&result, &request.out))?;
    job.finish(|work| {
        if let JobWork::Shrink(it) = work {
            let (origins, has_cause) = (shrunk.origins.clone(), shrunk.cause.is_some());
            (it.runs, it.now) = (shrunk.oracle_calls, Size::of(&shrunk.cassette));
            it.result =
                Some(ShrinkResult { fingerprint: fingerprint(&result), origins, has_cause });
        }
    });

    let kept = shrunk.origins.iter().zip(&shrunk.cassette.world).map(|(origin, entry)| KeptEntry {
        entry: origin + 1,
        tool: entry.tool.clone(),
        args: entry.matcher.args.clone().into(),
    });
    Ok(ShrinkReport {
        out: request.out.clone(),
        before,
        after: Size::of(&shrunk.cassette),
        oracle_calls: shrunk.oracle_calls,
        failure: redact(&shrunk.failure.to_string()).into_owned(),
        entries: kept.collect(),
        cause: shrunk.cause.map(|it| ShrinkCause {
            entry: it.entry + 1,
            tool: it.tool,
            pointer: it.pointer,
            lines: it.lines,
        }),
        is_interrupted: shrunk.is_interrupted,
        is_cut_short: recording.is_cut_short,
        warnings,
    })
}
