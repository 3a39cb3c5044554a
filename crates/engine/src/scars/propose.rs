//! From a rule and a reason to a proposal that has been tried against the journal.

use std::collections::HashSet;
use std::path::PathBuf;

use jackstay_journal::{now, redactor};
use jackstay_rules::Policy;
use jackstay_rules::scars::{Evidence, Example, Known, Rule, Scar, ScarMode, Scars, Status};
use jackstay_secrets::{holds_token, redact};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use super::backtest::{ScarBacktest, backtest};
use super::{ScarError, date_of, examples, ordinary};
use crate::worker::on_deep_stack;

const LONGEST_REASON: usize = 500;
const EVIDENCE_KEPT: usize = 5;
const EXAMPLES_SHOWN: usize = 6;

/// A rule is too broad if it stops this many different recorded reads, and more than it passes.
const MANY_READS: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct ProposeRequest {
    pub rule: String,
    pub why: String,
    pub mode: ScarMode,
    pub is_preventive: bool,
    pub is_global: bool,
    /// Only a person may ask for this.
    pub accepts: bool,
    pub must_match: Vec<String>,
    pub must_not_match: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Proposal {
    pub scar: Scar,
    pub backtest: ScarBacktest,
    /// If there is one, nothing was stored.
    pub refusal: Option<Refusal>,
    /// What a person runs to put it in force. None if it is refused, or in force.
    pub accept_command: Option<String>,
    /// The file to commit, once it is in force.
    pub file: Option<PathBuf>,
    /// The same rule was in force already.
    pub was_known: bool,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Refusal {
    pub reason: String,
    pub examples: Vec<String>,
    pub fix: &'static str,
}

pub fn propose_scar(request: &ProposeRequest, site: &Site) -> Result<Proposal, ScarError> {
    let mut scar = draft(request, site)?;
    let backtest = backtest(&scar.rule, site);
    scar.evidence = evidence(&backtest);
    let notes = scar.rule.remarks().into_iter().map(|remark| remark.message).collect();
    let mut proposal = Proposal {
        scar,
        backtest,
        refusal: None,
        accept_command: None,
        file: None,
        was_known: false,
        notes,
    };

    let scars = Scars::load(site);
    let says_it_already = |it: &&Known| {
        let is_as_wide = it.is_global() == request.is_global;
        it.scar.id == proposal.scar.id
            && if is_as_wide { it.scar.why == proposal.scar.why } else { it.is_global() }
    };
    if let Some(known) = scars.in_force().find(says_it_already) {
        let file = Some(known.shared_file.as_ref().unwrap_or(&known.file).clone());
        return Ok(Proposal { scar: known.scar.clone(), file, was_known: true, ..proposal });
    }
    let replaced = scars.versions_of(&proposal.scar, request.is_global).next();
    if let Some(Known { scar: old, .. }) = replaced {
        let new = &mut proposal.scar;
        // The mistake may have left the journal since.
        new.preventive |= proposal.backtest.runs_affected == 0;
        if new.evidence.is_empty() {
            new.evidence.clone_from(&old.evidence);
        }
        if new.examples.is_empty() {
            new.examples.clone_from(&old.examples);
        }
        let (id, mode) = (&old.id, old.mode.name());
        proposal.notes.push(format!("once accepted, it replaces {id} ({mode}): {}", old.why));
    }
    proposal.refusal = refusal(&proposal.scar, &proposal.backtest, site);
    if proposal.refusal.is_some() {
        return Ok(proposal);
    }
    let id = proposal.scar.id.clone();
    Scars::propose(site, &proposal.scar, request.is_global)?;
    // What a person has retired comes back only by a person's word, and so do a rule for
    // everywhere and a change to one in force.
    let was_retired =
        scars.all.iter().any(|it| it.scar.id == id && it.scar.status == Status::Retired);
    let needs_person = was_retired || request.is_global || replaced.is_some();
    if request.accepts || Policy::load(site).auto_accept && !needs_person {
        proposal.file = super::accept_scar(&id, false, site)?.files.pop();
        proposal.scar.status = Status::Active;
    } else {
        proposal.accept_command = Some(format!("jackstay scar accept {id}"));
    }
    Ok(proposal)
}

pub(crate) fn draft(request: &ProposeRequest, site: &Site) -> Result<Scar, ScarError> {
    let rule = request.rule.parse::<Rule>()?;
    if let Some(message) = rule.misrooted_path(site) {
        return Err(ScarError::Unusable { message, fix: jackstay_rules::policy::ROOTED_FIX });
    }
    let fault = rule.remarks().into_iter().find(|it| it.is_fault);
    let fix = "`jackstay scar propose --help` lists each tool's fields";
    match fault {
        Some(fault) => Err(ScarError::Unusable { message: fault.message, fix }),
        None => draft_any(request, site),
    }
}

/// Also of a rule that no hook could enforce.
pub(crate) fn draft_any(request: &ProposeRequest, site: &Site) -> Result<Scar, ScarError> {
    let unusable = |message: &str, fix| Err(ScarError::Unusable { message: message.into(), fix });
    let (rule, mut redactor) = (request.rule.parse::<Rule>()?, redactor(site));
    let why = request.why.split_whitespace().collect::<Vec<_>>().join(" ");
    if holds_token(rule.as_str()) || redactor.text(rule.as_str()) != redact(rule.as_str()) {
        let fix = "a scar is committed, so name the secret's source instead: `never send \"FILE\"`";
        return unusable("the rule holds a secret", fix);
    } else if why.is_empty() || why.chars().count() > LONGEST_REASON {
        let message = format!("the reason must have between 1 and {LONGEST_REASON} characters");
        return unusable(&message, "say in one sentence what went wrong, and what to do instead");
    }
    let mut scar = Scar::new(rule, request.mode, redactor.text(&why).into_owned());
    (scar.created, scar.preventive) = (Some(date_of(now())), request.is_preventive);
    for (calls, matches) in [(&request.must_match, true), (&request.must_not_match, false)] {
        let example =
            |call: &String| Example { calls: vec![redactor.text(call).into()], matches, line: 1 };
        scar.examples.extend(calls.iter().map(example));
    }
    Ok(scar)
}

/// One call from each run first, since a mistake that recurs is the best evidence.
fn evidence(backtest: &ScarBacktest) -> Vec<Evidence> {
    let (mut runs, mut calls) = (HashSet::new(), Vec::from_iter(&backtest.calls));
    calls.sort_by_cached_key(|call| !runs.insert((&call.agent.host, &call.agent.session)));
    let keep = |call: &super::Caught| Evidence {
        call: call.outline.clone(),
        host: call.agent.host.clone(),
        step: call.step.short(),
        date: date_of(call.time),
    };
    calls.into_iter().take(EVIDENCE_KEPT).map(keep).collect()
}

pub(super) fn refusal(scar: &Scar, backtest: &ScarBacktest, site: &Site) -> Option<Refusal> {
    let refuse = |reason: &str, mut examples: Vec<String>, fix| {
        examples.truncate(EXAMPLES_SHOWN);
        Some(Refusal { reason: reason.to_owned(), examples, fix })
    };
    let mut blocked = on_deep_stack(|| ordinary::blocked_by(&scar.rule, site));
    let recorded = &backtest.ordinary;
    if recorded.stopped.len() >= MANY_READS.max(recorded.passed) {
        blocked.extend(recorded.stopped.iter().cloned());
    }
    let wrong = Vec::from_iter(examples::problems(scar, site).into_iter().map(|it| it.message));
    if !blocked.is_empty() && scar.mode != ScarMode::Warn {
        let fix = "name the mistake more narrowly, or use `--mode warn`";
        refuse("it would block ordinary reading or testing", blocked, fix)
    } else if scar.mode != ScarMode::Warn
        && on_deep_stack(|| ordinary::blocks_all_edits(&scar.rule, site))
    {
        let fix = "name the files to protect, or use `--mode warn`";
        refuse("it would block every edit", Vec::new(), fix)
    } else if !wrong.is_empty() {
        refuse("it does not agree with its examples", wrong, "change the rule or the examples")
    } else if backtest.runs_affected == 0 && backtest.total == 0 && !scar.preventive {
        let fix = "add `--preventive`, or bring in past sessions with `jackstay import`";
        refuse("the journal holds no mistake to try it on", Vec::new(), fix)
    } else if backtest.runs_affected == 0 && !scar.preventive {
        let calls = jackstay_model::text::counted(backtest.total, "call");
        let reason = format!("it fires on nothing in the journal's {calls}");
        let fix = if scar.rule.follows_values() {
            "the journal keeps only the start of an output, and of a credential file only its \
             secrets' placeholders, so a real leak may not show; add `--preventive` if it \
             happened all the same, or has not happened yet"
        } else {
            "compare it with the mistake in `jackstay log`, or add `--preventive` if that has not happened yet"
        };
        refuse(&reason, Vec::new(), fix)
    } else {
        None
    }
}
