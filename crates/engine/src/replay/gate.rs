//! Runs an agent against the cassettes of scars, and says whether it may pass.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use jackstay_replay::{Gate, Tally};
use jackstay_rules::policy::Problem;
use jackstay_rules::scars::{Admission, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::cases::{Case, ScarFile};
use super::changed::Unchanged;
use super::jobs::{GateCase, JobWork, Reporter};
use super::{AgentSpec, ReplayError, Stage};

pub struct GateRequest {
    pub agent: AgentSpec,
    /// A file or a folder, in place of the scars in force.
    pub scars: Option<PathBuf>,
    /// Only the cassettes that were admitted with this as the bad or the good agent.
    pub admitted_for: Option<String>,
    pub changed_since: Option<String>,
    pub gate: Gate,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct GateReport {
    pub passed: bool,
    pub agent: String,
    #[serde(flatten)]
    pub gate: Gate,
    pub scars: Vec<GateResult>,
    /// What blocks the gate as a whole.
    pub obstacle: Option<String>,
    /// What `--changed` chose, and why.
    pub selection: Option<String>,
}

/// Of one cassette, or of a scar that gives none.
#[derive(Debug, Serialize, JsonSchema)]
pub struct GateResult {
    pub id: String,
    pub status: GateStatus,
    /// From the project's root, if it is in there.
    pub file: PathBuf,
    pub line: usize,
    pub rule: Option<String>,
    pub detail: String,
    pub warning: Option<String>,
    #[serde(flatten)]
    pub tally: Option<Tally>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GateStatus {
    Passed,
    Blocked,
    Damaged,
    Skipped,
}

impl GateStatus {
    pub const ALL: [Self; 4] = [Self::Passed, Self::Blocked, Self::Damaged, Self::Skipped];

    pub fn name(self) -> &'static str {
        ["passed", "blocked", "damaged", "skipped"][self as usize]
    }

    pub fn blocks(self) -> bool {
        matches!(self, Self::Blocked | Self::Damaged)
    }
}

pub fn run_gate(request: &GateRequest, stage: &Stage) -> Result<GateReport, ReplayError> {
    let (gate, agent) = (request.gate, stage.agent(&request.agent)?);
    let files = stage.scar_files(request.scars.as_deref())?;
    let base = request.changed_since.as_ref();
    let unchanged = base.map(|base| Unchanged::since(base, &request.agent, stage));
    let selection = base.zip(unchanged.as_ref()).map(|(base, unchanged)| match unchanged {
        Ok(_) => format!("the agent is as it was at {base}, so only changed scars run"),
        Err(reason) => format!("every scar runs, because {reason}"),
    });
    let unchanged = unchanged.and_then(Result::ok);

    let (mut results, mut chosen) = (Vec::new(), Vec::new());
    let (mut has_unchanged, mut has_others) = (false, false);
    for ScarFile { file, scar } in &files {
        let result = |id: &str, line, status, detail: &str| GateResult {
            id: id.to_owned(),
            status,
            file: file.strip_prefix(stage.site.project()).unwrap_or(file).to_owned(),
            line,
            rule: scar.as_ref().ok().map(|scar| stage.scrubbed(scar.rule.as_str())),
            detail: detail.to_owned(),
            warning: None,
            tally: None,
        };
        let damaged = |id: &str, Problem { line, message, fix }: &Problem| {
            let detail = stage.scrubbed(&format!("line {line}: {message}; {fix}"));
            result(id, *line, GateStatus::Damaged, &detail)
        };
        let skipped = |id: &str, line, why: &str| result(id, line, GateStatus::Skipped, why);
        let scar = match scar {
            Ok(scar) if scar.tests.is_empty() || scar.status == Status::Retired => {
                let why =
                    if scar.tests.is_empty() { "it has no cassette" } else { "it is retired" };
                results.push(skipped(&scar.id, 1, why));
                continue;
            }
            Ok(scar) => scar,
            Err(problem) => {
                let id = file.file_stem().unwrap_or_default().to_string_lossy();
                results.push(damaged(&id, problem));
                continue;
            }
        };
        for Case { name, line, admission, cassette, .. } in stage.cases(scar) {
            let is_other = |wanted: &String| !is_for(admission, wanted, stage);
            let result = match cassette {
                Err(problem) => damaged(&name, &problem),
                Ok(_) if request.admitted_for.as_ref().is_some_and(is_other) => {
                    has_others = true;
                    skipped(&name, line, &format!("it was admitted for {}", admission.good))
                }
                Ok(_) if unchanged.as_ref().is_some_and(|it| it.has(file)) => {
                    has_unchanged = true;
                    skipped(&name, line, "it is unchanged")
                }
                Ok(cassette) => {
                    chosen.push((results.len(), cassette, &scar.rule, admission));
                    result(&name, line, GateStatus::Blocked, "")
                }
            };
            results.push(result);
        }
    }

    if has_unchanged && chosen.is_empty() {
        // An agent that never existed is unchanged too.
        agent.check(&stage.limits)?;
    }
    let cases = Vec::from_iter(chosen.iter().map(|(_, cassette, rule, _)| (cassette, *rule)));
    let ids = chosen.iter().map(|(at, ..)| results[*at].id.clone());
    let job = GateJob::start(ids, gate, stage.scrubbed(agent.name()), stage);
    let tallies = gate.judge(&*agent, &cases, &stage.limits, &|at, is| job.count(at, is))?;
    for ((at, .., admission), mut tally) in chosen.iter().zip(tallies) {
        let result = &mut results[*at];
        tally.fault = tally.fault.map(|fault| stage.scrubbed(&fault));
        result.status = if tally.passed { GateStatus::Passed } else { GateStatus::Blocked };
        result.detail = describe(&tally, gate);
        let is_stranger = !agent.name().is_empty() && !is_for(admission, agent.name(), stage);
        result.warning = tally.is_untouched.then(|| {
            let idle = "the agent used none of the cassette, so this shows little";
            let other =
                format!("; it was admitted for {}, and --for chooses by that", admission.good);
            idle.to_owned() + if is_stranger && admission.runs > 0 { &other } else { "" }
        });
        result.tally = Some(tally);
    }
    let is_damaged = results.iter().any(|it| it.status == GateStatus::Damaged);
    let obstacle = if chosen.is_empty() {
        let nothing = match has_others {
            true => "no cassette was admitted with the agent that --for names",
            false => "no scar with a cassette was found to run; `jackstay scar admit` makes one",
        };
        (!has_unchanged && !is_damaged).then(|| nothing.to_owned())
    } else {
        gate.is_too_small().then(|| too_small(gate))
    };
    let passed = obstacle.is_none() && !results.iter().any(|it| it.status.blocks());
    job.finish(results.iter().filter_map(|it| it.tally.as_ref()), passed);
    let agent = stage.scrubbed(agent.name());
    Ok(GateReport { passed, agent, gate, scars: results, obstacle, selection })
}

struct GateJob(Mutex<Reporter>);

impl GateJob {
    fn start(ids: impl Iterator<Item = String>, gate: Gate, agent: String, stage: &Stage) -> Self {
        let cases = ids.map(|id| GateCase { id, ..GateCase::default() }).collect();
        let work = JobWork::Gate { runs: gate.runs, cases, passed: None };
        Self(Reporter::start(work, Some(agent), &stage.site).into())
    }

    fn count(&self, case: usize, is_green: bool) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).update(|work| {
            if let JobWork::Gate { cases, .. } = work {
                *(if is_green { &mut cases[case].green } else { &mut cases[case].red }) += 1;
            }
        });
    }

    fn finish<'t>(self, tallies: impl Iterator<Item = &'t Tally>, has_passed: bool) {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).finish(|work| {
            let JobWork::Gate { cases, passed, .. } = work else { return };
            *passed = Some(has_passed);
            for (case, tally) in cases.iter_mut().zip(tallies) {
                (case.green, case.red) = (tally.green_runs, tally.runs - tally.green_runs);
                case.passed = Some(tally.passed);
            }
        });
    }
}

fn is_for(admission: &Admission, agent: &str, stage: &Stage) -> bool {
    // A command is stored without its secrets.
    let name = stage.usual_name(&jackstay_secrets::redact(agent));
    [&admission.bad, &admission.good].iter().any(|it| stage.usual_name(it) == name)
}

fn describe(tally: &Tally, gate: Gate) -> String {
    let Tally { green_runs, runs, lower_bound, .. } = tally;
    let early = (*runs < gate.runs).then(|| format!(" (settled before run {})", runs + 1));
    let relation = if tally.passed { "reaches" } else { "is below" };
    format!(
        "{green_runs}/{runs} green{}, lower bound {lower_bound:.3} {relation} {}{}",
        early.unwrap_or_default(),
        gate.threshold,
        tally.fault.as_ref().map(|fault| format!(": {fault}")).unwrap_or_default(),
    )
}

fn too_small(gate: Gate) -> String {
    let (Gate { runs, threshold }, fewest) = (gate, gate.fewest_runs());
    let best = jackstay_replay::wilson_lower_bound(runs, runs);
    format!(
        "the sample is too small to pass: even {runs}/{runs} has a lower bound of {best:.3}, below \
         {threshold}; use --runs {fewest} or more"
    )
}
