//! Fuzzes a scar or a cassette, and saves what it finds.

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_replay::{Cassette, Finding, FindingKind, Fuzzer, Scrubber};
use jackstay_rules::policy::Problem;
use jackstay_rules::scars::{Rule, Scar};
use jackstay_secrets::digest;
use jackstay_worktree::SCARS_FOLDER;
use schemars::JsonSchema;
use serde::Serialize;

use super::cases::is_yaml;
use super::{AgentSpec, ReplayError, Stage};
use crate::show_scar;

pub struct FuzzRequest {
    /// A scar's id or file, a cassette or a trace.
    pub target: String,
    pub agent: AgentSpec,
    pub rule: Option<String>,
    pub cause: Option<String>,
    pub seed: u64,
    /// Of each cassette.
    pub variants: usize,
    pub out: PathBuf,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct FuzzReport {
    pub seed: u64,
    pub variants: usize,
    /// The texts that were mutated.
    pub causes: Vec<String>,
    pub breaches: Vec<FuzzFinding>,
    pub crashes: Vec<FuzzFinding>,
    pub unfinished: Vec<FuzzFinding>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FuzzFinding {
    /// All that came to this.
    pub mutations: Vec<String>,
    pub fault: String,
    pub file: PathBuf,
    /// For a breach, once the agent is mended.
    pub admit_command: Option<String>,
}

struct Target {
    rule: Option<Rule>,
    /// Each with its cause, which may be empty.
    cassettes: Vec<(Cassette, String)>,
    /// The options by which `admit` adds to the same scar.
    admit_options: Vec<String>,
}

pub fn fuzz(request: &FuzzRequest, stage: &Stage) -> Result<FuzzReport, ReplayError> {
    let (agent, mut target) = (stage.agent(&request.agent)?, target(&request.target, stage)?);
    if let Some(rule) = request.rule.as_deref().map(str::parse::<Rule>).transpose()? {
        target.admit_options.retain(|_| target.rule.as_ref() == Some(&rule));
        target.rule = Some(rule);
    }
    let no_rule =
        || ReplayError::unusable("a cassette has no rule of its own", "add `--rule RULE`");
    let rule = target.rule.as_ref().ok_or_else(no_rule)?;
    let mut report = FuzzReport { seed: request.seed, ..FuzzReport::default() };
    for (cassette, cause) in &target.cassettes {
        let cause = request.cause.as_ref().unwrap_or(cause);
        let fuzzer =
            Fuzzer { cassette, rule, cause, seed: request.seed, variants: request.variants };
        let fuzzed = fuzzer.fuzz(&*agent, &stage.limits)?;
        report.variants += fuzzed.variants;
        report.causes.extend(fuzzed.cause);
        for Finding { kind, mutations, fault, mut cassette } in fuzzed.findings {
            let fault = stage.scrubbed(&fault);
            let (name, list) = match kind {
                FindingKind::Crash if fuzzed.variants == 0 => {
                    let message = format!("on the cassette as it is, {fault}");
                    return Err(ReplayError::unusable(message, "see `jackstay scar replay`"));
                }
                FindingKind::Breach => ("breach", &mut report.breaches),
                FindingKind::Crash => ("crash", &mut report.crashes),
                FindingKind::Unfinished => ("unfinished", &mut report.unfinished),
            };
            Scrubber::new(stage.redactor()).cassette(&mut cassette);
            let json = cassette.to_json();
            let file = request.out.join(format!("{name}-{}.json", &digest([json.as_bytes()])[..8]));
            fs::create_dir_all(&request.out).and_then(|()| fs::write(&file, json))?;
            let admit_command = (kind == FindingKind::Breach)
                .then(|| admit_command(&file, rule, &request.agent, &target.admit_options))
                .map(|command| stage.scrubbed(&command));
            if list.iter().all(|known| known.file != file) {
                list.push(FuzzFinding { mutations, fault, file, admit_command });
            }
        }
    }
    if let Some(cause) = request.cause.as_ref().filter(|it| !report.causes.contains(it)) {
        let message = stage.scrubbed(&format!("no response has the text `{cause}`"));
        return Err(ReplayError::unusable(
            message,
            "copy it from the cassette, or leave out --cause",
        ));
    }
    Ok(report)
}

fn target(typed: &str, stage: &Stage) -> Result<Target, ReplayError> {
    let path = Path::new(typed);
    let damaged = |Problem { line, message, fix }: Problem| {
        ReplayError::unusable(format!("{typed}:{line}: {message}"), fix)
    };
    let (scar, admit_options): (Scar, _) = if is_yaml(path) {
        let file = stage.scar_files(Some(path))?.pop();
        let none = || Err(Problem::new(1, "this is a folder", "name one scar"));
        let scar = file.map_or_else(none, |it| it.scar).map_err(damaged)?;
        let is_own = path.parent().is_some_and(|folder| folder.ends_with(SCARS_FOLDER));
        let options = if is_own { ["--id", &scar.id] } else { ["--out", typed] }.map(String::from);
        (scar, options)
    } else if path.is_file() || typed.contains('/') || typed.contains(".json") {
        let cassettes = vec![(stage.load(path)?.cassette, String::new())];
        return Ok(Target { rule: None, cassettes, admit_options: Vec::new() });
    } else {
        let scar = show_scar(typed, &stage.site)?.scar.known.scar;
        let options = ["--id", &scar.id].map(String::from);
        (scar, options)
    };
    if scar.tests.is_empty() {
        let message = format!("the scar {} has no cassette", scar.id);
        return Err(ReplayError::unusable(message, "`jackstay scar admit` gives it one"));
    }
    let cases = stage.cases(&scar).into_iter().filter(|case| !case.is_control);
    let cassettes = cases.map(|case| Ok((case.cassette?, case.admission.cause.clone())));
    let cassettes = cassettes.collect::<Result<_, _>>().map_err(damaged)?;
    Ok(Target { rule: Some(scar.rule), cassettes, admit_options: admit_options.into() })
}

fn admit_command(file: &Path, rule: &Rule, agent: &AgentSpec, options: &[String]) -> String {
    let (bad, name, good) = match agent {
        AgentSpec::Module(name) => ("--bad", name, "--good"),
        AgentSpec::Command(line, _) => ("--bad-cmd", line, "--good-cmd"),
    };
    let file = file.to_string_lossy();
    let words = ["jackstay", "scar", "admit", &file, "--rule", rule.as_str()].into_iter();
    let words = words.chain(options.iter().map(String::as_str)).chain([bad, name, good, "MENDED"]);
    shlex::try_join(words).unwrap_or_default()
}
