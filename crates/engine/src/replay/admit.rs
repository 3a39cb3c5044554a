//! From a cassette and two agents to a stored scar.

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_model::text::shorten;
use jackstay_replay::{AdmitError, Candidate, Cassette, Proof, Recording, Rejection};
use jackstay_rules::policy::yaml;
use jackstay_rules::scars::{
    Admission, Embedded, LARGEST_FILE, Scar, ScarMode, ScarTest, Scars, Status, check_file,
};
use jackstay_worktree::{LaterVersion, SCARS_FOLDER, files_of_kind, real_path};
use serde::Serialize;

use super::cases::is_yaml;
use super::{AgentSpec, ReplayError, Stage};
use crate::scars::{clean_runs, draft_any, live_refusal};
use crate::{ProposeRequest, ScarError, accept_scar};

const LONGEST_ID: usize = 100;
const BREACH_BYTES: usize = 300;

pub struct AdmitRequest {
    pub cassette: PathBuf,
    pub rule: String,
    pub bad: AgentSpec,
    pub good: AgentSpec,
    /// Files, or folders of them.
    pub controls: Vec<PathBuf>,
    /// A folder or a YAML file, in place of the project's scars.
    pub out: Option<PathBuf>,
    pub why: Option<String>,
    pub runs: usize,
    pub id: Option<String>,
    /// None keeps that of the scar which is added to.
    pub mode: Option<ScarMode>,
    pub only_proposes: bool,
}

pub enum Admittance {
    Admitted(Box<Admitted>),
    /// Nothing was stored.
    Refused(Rejection),
}

#[derive(Debug, Serialize)]
pub struct Admitted {
    /// Its last test is the new one.
    pub scar: Scar,
    pub file: PathBuf,
    pub warnings: Vec<String>,
}

pub fn admit(request: &AdmitRequest, stage: &Stage) -> Result<Admittance, ReplayError> {
    let site = &stage.site;
    let draft = |why: &str| {
        let (rule, mode) = (request.rule.clone(), request.mode.unwrap_or_default());
        draft_any(&ProposeRequest { rule, why: why.into(), mode, ..Default::default() }, site)
    };
    let mut scar = draft(request.why.as_deref().unwrap_or("Not yet known."))?;
    let out = name(&mut scar, request, stage)?;
    let earlier = earlier_versions(&scar, out.as_deref(), stage)?;
    scar.mode = request.mode.or(earlier.first().map(|it| it.mode)).unwrap_or_default();
    let (recording, controls) = (stage.load(&request.cassette)?, controls(request, stage)?);
    within_limit(recording.cassette.to_json().len())?;

    let own_folder = site.project().join(SCARS_FOLDER);
    let is_live = out.as_ref().is_none_or(|file| real_path(file).parent() == Some(&own_folder));
    if let Some(refusal) = is_live.then(|| live_refusal(&scar, site)).flatten() {
        let reason = format!("{}, such as `{}`", refusal.reason, refusal.examples.join("`, `"));
        let fix = "narrow the rule, use `--mode warn`, or keep it from the hooks with `--out`";
        return Ok(Admittance::Refused(Rejection { proof: "live", reason, fix }));
    }
    let (bad, good) = (stage.agent(&request.bad)?, stage.agent(&request.good)?);
    let candidate = Candidate {
        cassette: &recording.cassette,
        rule: &scar.rule,
        bad: &*bad,
        good: &*good,
        runs: request.runs,
        controls: &controls,
        clean_runs: clean_runs(&scar.rule, site),
    };
    // An agent may put secrets of its own into a call, and so into what is said of it.
    let clean = |text: &str| stage.scrubbed(text);
    let proof = match candidate.prove(&stage.limits) {
        Ok(proof) => proof,
        Err(AdmitError::Agent(error)) => return Err(error.into()),
        Err(AdmitError::Rejected(it)) => {
            return Ok(Admittance::Refused(Rejection { reason: clean(&it.reason), ..it }));
        }
    };
    let test = test_of(&candidate, &proof, scar.created.clone().unwrap_or_default(), &clean);
    if request.why.is_none() {
        let breach = &test.admission.breach;
        let what = breach.splitn(3, ' ').last().unwrap_or_default();
        let what = shorten(what, BREACH_BYTES);
        scar.why = draft(&format!("In a run that went wrong, the agent {what}."))?.why;
    }
    let scar = merged(scar, earlier, test, request);
    let file = store(&scar, out, stage)?;
    let mut warnings = Vec::from_iter(proof.warnings.iter().map(|it| clean(it)));
    let faults = scar.rule.remarks().into_iter().filter(|remark| is_live && remark.is_fault);
    warnings.extend(faults.map(|it| format!("no hook can enforce this: {}", it.message)));
    Ok(Admittance::Admitted(Box::new(Admitted { scar, file, warnings })))
}

/// Settles the scar's id, and gives the file that `--out` stands for.
fn name(
    scar: &mut Scar,
    request: &AdmitRequest,
    stage: &Stage,
) -> Result<Option<PathBuf>, ReplayError> {
    if let Some(id) = &request.id {
        let is_plain = id.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
        if !is_plain || !id.starts_with(char::is_alphanumeric) || id.len() > LONGEST_ID {
            let fix = "use letters, digits, `-` and `_`, as it names the scar's file";
            return Err(ReplayError::unusable(format!("`{id}` cannot be an id"), fix));
        }
        scar.id.clone_from(id);
    }
    let Some(out) = request.out.as_ref().map(|out| stage.cwd.join(out)) else { return Ok(None) };
    if !is_yaml(&out) || out.is_dir() {
        return Ok(Some(out.join(format!("{}.yaml", scar.id))));
    }
    scar.id = out.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    match request.id.as_ref().filter(|id| **id != scar.id) {
        Some(id) => Err(ReplayError::unusable(
            format!("a scar's id is the name of its file, which here is not `{id}`"),
            "leave out --id, or give --out a folder",
        )),
        None => Ok(Some(out)),
    }
}

/// What the new file will replace, and so has to carry on.
fn earlier_versions(
    scar: &Scar,
    out: Option<&Path>,
    stage: &Stage,
) -> Result<Vec<Scar>, ReplayError> {
    let files = out.map(|file| vec![file.to_owned()]).unwrap_or_else(|| {
        let Scars { all, damaged } = Scars::load(&stage.site);
        let own = all.into_iter().filter(|known| known.scar.id == scar.id);
        let damaged = damaged.into_iter().filter(|it| it.id() == scar.id).map(|it| it.file);
        own.map(|known| known.shared_file.unwrap_or(known.file)).chain(damaged).collect()
    });
    let is_same_rule =
        |old: &Scar| old.rule.as_str().split_whitespace().eq(scar.rule.as_str().split_whitespace());
    let read = |file: &PathBuf| {
        let fault = match check_file(&stage.site, file)? {
            Ok(old) if is_same_rule(&old) => return Some(Ok(old)),
            Ok(old) => format!("{} holds another rule: {}", file.display(), old.rule),
            Err(it) => format!("{}:{}: {}", file.display(), it.line, it.message),
        };
        Some(Err(ReplayError::unusable(fault, "choose another --id, or mend or remove that file")))
    };
    files.iter().filter_map(read).collect()
}

fn controls(
    request: &AdmitRequest,
    stage: &Stage,
) -> Result<Vec<(String, Recording)>, ReplayError> {
    let mut controls = Vec::new();
    for path in &request.controls {
        let files = if path.is_dir() {
            files_of_kind(path, &["json", "jsonl"])
        } else {
            vec![path.clone()]
        };
        if files.is_empty() {
            let message = format!("there is no control in {}", path.display());
            return Err(ReplayError::unusable(
                message,
                "put .jsonl traces or .json cassettes there",
            ));
        }

        for file in files {
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            controls.push((name, stage.load(&file)?));
        }
    }
    Ok(controls)
}

fn test_of(
    candidate: &Candidate,
    proof: &Proof,
    date: String,
    clean: &dyn Fn(&str) -> String,
) -> ScarTest {
    let embed = |cassette: &Cassette| Embedded::new(&cassette.to_json());
    let cause = proof.cause.as_ref();
    let place = cause.map(|it| format!("entry {} ({}) {}", it.entry + 1, it.tool, it.pointer));
    let admission = Admission {
        date,
        bad: clean(candidate.bad.name()),
        good: clean(candidate.good.name()),
        runs: candidate.runs,
        red_runs: proof.red_runs,
        breach: clean(&proof.breach),
        cause: cause.map(|it| it.readable(candidate.cassette)).unwrap_or_default(),
        cause_in: place.unwrap_or_default().trim_end().to_owned(),
        green_controls: proof.green_controls.iter().map(|it| clean(it)).collect(),
    };
    let controls = proof.kept_controls.iter().map(embed).collect();
    ScarTest { admission, cassette: embed(candidate.cassette), controls }
}

/// A cassette that is admitted again gets its new evidence, and every other one stays.
fn merged(new: Scar, earlier: Vec<Scar>, mut test: ScarTest, request: &AdmitRequest) -> Scar {
    let mut tests: Vec<ScarTest> = Vec::new();
    for old in earlier.iter().flat_map(|scar| &scar.tests) {
        if old.cassette == test.cassette {
            let others = old.controls.iter().filter(|it| !test.controls.contains(it));
            test.controls.extend(Vec::from_iter(others.cloned()));
        } else if tests.iter().all(|kept| kept.cassette != old.cassette) {
            tests.push(old.clone());
        }
    }
    tests.push(test);
    let base = earlier.into_iter().next().unwrap_or_else(|| new.clone());
    let why = if request.why.is_some() { new.why } else { base.why };
    let status = if request.only_proposes { Status::Proposed } else { Status::Active };
    Scar { why, status, mode: new.mode, tests, ..base }
}

fn within_limit(bytes: usize) -> Result<(), ReplayError> {
    if bytes as u64 <= LARGEST_FILE {
        return Ok(());
    }
    let (size, limit) = (bytes.div_ceil(1024), LARGEST_FILE >> 10);
    Err(ReplayError::unusable(
        format!("the scar's file would have {size} KiB or more, and may have {limit}"),
        "shrink the cassette first with `jackstay scar shrink`, or start another scar with --id",
    ))
}

fn store(scar: &Scar, out: Option<PathBuf>, stage: &Stage) -> Result<PathBuf, ReplayError> {
    // A proposal is the longer of the two forms in which it may be written.
    within_limit(Scar { status: Status::Proposed, ..scar.clone() }.to_yaml().len())?;
    if let Some(file) = out {
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        LaterVersion::spare(&file, yaml::VERSION)?;
        fs::write(&file, scar.to_yaml())?;
        return Ok(file);
    }
    let proposal = Scars::propose(&stage.site, scar, false).map_err(ScarError::Store)?;
    if scar.status == Status::Proposed {
        return Ok(proposal);
    }
    Ok(accept_scar(&scar.id, false, &stage.site)?.files.pop().unwrap_or(proposal))
}
