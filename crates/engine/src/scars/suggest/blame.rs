//! Puts each complaint down to a call, and drafts the narrowest rule against that.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jackstay_journal::Entry;
use jackstay_model::Action;
use jackstay_model::text::{printable, shorten};
use jackstay_rules::scars::{Monitor, Scars, Status};
use jackstay_worktree::Site;

use super::complaints::{Complaint, Record};
use super::deed::{Deed, Ran, without_switches};
use super::draft::{Draft, pointed_at, unprompted};
use super::remark::Remark;
use super::{Incident, Signal, proposable};
use crate::scars::past::PastCall;

const CALL_BYTES: usize = 300;

/// How many of the latest calls that mention a chore vote on the project's command for it.
const VOTERS: usize = 20;

pub(super) fn drafts(
    record: &Record,
    scars: &Scars,
    site: &Site,
) -> BTreeMap<Draft, Vec<Incident>> {
    let (mut drafts, mut counted) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for complaint in record.complaints() {
        let remark = Remark::new(complaint.said);
        let Some((call, found, is_by_words)) = blame(&complaint, &remark, record, site) else {
            continue;
        };
        if is_covered(&call, scars, site) {
            continue;
        }
        let incident = Incident {
            signal: complaint.signal,
            step: call.id,
            time: complaint.time,
            agent: call.step.agent.clone(),
            is_imported: call.is_imported,
            call: shorten(&call.text(site), CALL_BYTES).into_owned(),
            said: is_by_words.then(|| remark.text.replace('\n', " ")),
        };
        // A rule with a hidden character in it could not be shown as it is.
        let is_showable = |it: &Draft| printable(&it.rule()) == it.rule();
        for draft in found.into_iter().filter(is_showable) {
            if counted.insert((call.id, draft.clone())) {
                drafts.entry(draft).or_default().push(incident.clone());
            }
        }
    }
    drafts
}

/// The call, the drafts against it, and whether the user's words chose them.
fn blame(
    complaint: &Complaint,
    remark: &Remark,
    record: &Record,
    site: &Site,
) -> Option<(PastCall, Vec<Draft>, bool)> {
    let mut suspects = Vec::from_iter(complaint.suspects.iter().filter_map(|it| examine(it, site)));
    let usual = |chore: &str| usual_command(chore, record, site);
    let fits = suspects.iter().enumerate().filter_map(|(at, (_, deed))| {
        pointed_at(deed, remark, &usual).map(|(fit, draft)| (fit, at, draft))
    });
    if let Some((_, at, draft)) = fits.max() {
        let (call, deed) = suspects.swap_remove(at);
        return Some((call, vec![narrowed(draft, &deed, site)], true));
    }
    let is_singled_out = complaint.signal != Signal::Corrected && complaint.suspects.len() == 1;
    // "Run the tests before that" objects to the moment, and not to the call.
    let (call, deed) = suspects.pop().filter(|_| is_singled_out && remark.order().is_none())?;
    // Where the user asked for a file to be changed, a no is to the change and not to the file.
    let mut drafts = unprompted(&deed);
    drafts.retain(|draft| {
        !matches!(draft, Draft::Change { path, is_deletion: false, .. }
            if record.asked_for(path, complaint.suspects[0]))
    });
    Some((call, drafts, false))
}

/// Where the project needs a program for other work, only the subcommand that was run is at fault.
fn narrowed(draft: Draft, deed: &Deed, site: &Site) -> Draft {
    let is_its_run =
        |it: &&Ran| matches!(&draft, Draft::Run(whole) if it.pattern.get(..1) == Some(whole));
    match deed.commands.iter().find(is_its_run) {
        Some(ran) if proposable(&draft, site).is_none() => {
            Draft::Run(without_switches(&ran.pattern))
        }
        _ => draft,
    }
}

pub(super) fn examine(entry: &Entry, site: &Site) -> Option<(PastCall, Deed)> {
    let mut call = PastCall::of(entry.clone())?;
    call.work_out(site);
    let step = &call.step;
    let deed = Deed::of(&step.call.action, &step.effects, Path::new(&step.worktree));
    Some((call, deed))
}

fn is_covered(call: &PastCall, scars: &Scars, site: &Site) -> bool {
    let attempt = call.attempt(site);
    let live = scars.all.iter().filter(|known| known.scar.status != Status::Retired);
    live.map(|known| &known.scar.rule)
        .any(|rule| rule.forbids_outright(&attempt, &Monitor::new(rule)))
}

/// What agents here most often run for a chore such as `test`.
fn usual_command(chore: &str, record: &Record, site: &Site) -> Option<Vec<String>> {
    let mentions = |entry: &&Entry| {
        let action = entry.call().map(|step| &step.call.action);
        matches!(action, Some(Action::Shell { command }) if command.contains(chore))
    };
    let mut calls = Vec::from_iter(record.calls().filter(mentions));
    calls.sort_by_key(|entry| entry.time);
    let mut votes = BTreeMap::<Vec<String>, usize>::new();
    for (_, deed) in calls.iter().rev().take(VOTERS).filter_map(|entry| examine(entry, site)) {
        for command in deed.commands.iter().map(|it| without_switches(&it.pattern)) {
            if command.iter().any(|word| word.contains(chore)) && command[0] != "git" {
                *votes.entry(command).or_default() += 1;
            }
        }
    }
    votes.into_iter().max_by_key(|(_, votes)| *votes).map(|(command, _)| command)
}
