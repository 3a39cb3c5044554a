//! Turns a call's effects into a verdict, under the built-in rules and a [`Policy`].
//!
//! The built-in rules go by what a call would do, so one rule holds for every tool and spelling.
//! Deleting is judged by what would be lost, which is the one question that needs git.
//!
//! Invariant: whatever cannot be found out counts against the call.

mod approvals;
mod catalogue;
mod commands;
mod files;
mod git;
mod hooks;
mod judge;
mod ledger;
mod loss;
mod places;
pub mod policy;
mod protected;
pub mod scars;
mod unsaved;
mod worth;

use std::path::Path;

use jackstay_model::{Action, Effect, Fact, HostTraits, Objection, PastCall, Verdict};
use jackstay_worktree::{Site, Zone};

pub use approvals::{Approval, Approvals};
pub use catalogue::{AGAINST_DECISION, LOST_WORK, RULES, Rule};
pub use hooks::with_places;
use policy::{PathAction, PathNames, Profile};
pub use policy::{Policy, STARTER_POLICY};
pub use unsaved::without_checkpoint;

/// All that a verdict depends on, beside the effects and the disk.
pub struct Context<'a> {
    pub site: &'a Site,
    pub policy: &'a Policy,
    pub action: &'a Action,
    pub traits: HostTraits,
    /// The agent's earlier calls that ran, oldest first. It is only called when something is about
    /// to be lost, to see whether the agent made it.
    pub earlier: &'a dyn Fn() -> Vec<PastCall>,
}

impl<'a> Context<'a> {
    /// For a call of which no earlier ones are known.
    pub fn alone(
        site: &'a Site,
        policy: &'a Policy,
        action: &'a Action,
        traits: HostTraits,
    ) -> Self {
        Self { site, policy, action, traits, earlier: &Vec::new }
    }
}

/// One rule's objection to one effect.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub objection: Objection,
    /// The effect in words that stay the same from call to call, with secrets redacted.
    subject: String,
}

impl Finding {
    /// `what` completes "This call ...".
    pub fn of_scar(scar: &scars::Loaded, what: &str) -> Self {
        let objection = Objection {
            level: scar.mode.level(),
            rule: format!("{}{}", jackstay_model::SCAR_PREFIX, scar.id),
            reason: format!("This call {what}. That breaks the scar `{}`.", scar.rule),
            instead: scar.why.clone(),
        };
        Self { objection, subject: jackstay_secrets::redact(what).into_owned() }
    }

    /// `why` is a sentence about the decision that bars the package.
    pub fn of_decision(package: &str, why: &str) -> Self {
        let objection =
            catalogue::AGAINST_DECISION.objection(format!("This call installs `{package}`. {why}"));
        Self { objection, subject: format!("installs {package}") }
    }

    /// What an approval of this finding covers.
    pub fn effect(&self) -> String {
        format!("{}: {}", self.objection.rule, self.subject)
    }
}

/// Also gives what was looked up on the way.
pub fn judge(effects: &[Effect], context: &Context) -> (Vec<Finding>, Vec<Fact>) {
    let mut judge = judge::Judge::new(context);
    judge.apply_line_rules();
    effects.iter().for_each(|effect| judge.consider(effect));
    judge.finish()
}

/// For the effects of a script that is only being written. Listing a script does not list the
/// commands that an agent puts into it.
pub fn judge_script(effects: &[Effect], context: &Context) -> Vec<Finding> {
    let mut judge = judge::Judge::new(context);
    judge.is_draft = true;
    effects.iter().for_each(|effect| judge.consider(effect));
    judge.finish().0
}

/// Each rule speaks once, of the first thing that it met, and counts the rest.
pub fn verdict(findings: &[Finding]) -> Verdict {
    let objections = RULES.iter().filter_map(|rule| {
        let mut own = findings.iter().filter(|finding| finding.objection.rule == rule.id);
        let first = own.next()?.objection.clone();
        Some(match own.filter(|other| other.objection.reason != first.reason).count() {
            0 => first,
            more => Objection {
                reason: format!("{} The call has {more} more like it.", first.reason),
                ..first
            },
        })
    });
    let of_scars = findings.iter().map(|it| &it.objection).filter(|it| it.scar().is_some());
    Verdict::new(objections.chain(of_scars.cloned()).collect())
}

/// The verdict on a call that could not be worked out at all.
pub fn unreadable(reason: String) -> Verdict {
    Verdict::new(vec![catalogue::UNREADABLE.objection(reason)])
}

/// A test for the files that `policy` keeps from being read, if there are any.
pub fn unreadable_paths<'a>(
    policy: &'a Policy,
    site: &'a Site,
) -> Option<impl Fn(&Path) -> bool + Sync + 'a> {
    let is_strict = policy.profile == Profile::Strict;
    (is_strict || policy.forbids_any(PathAction::Read)).then_some(move |path: &Path| {
        let names = PathNames::of_path(site, path);
        policy.forbidding(PathAction::Read, &names).is_some()
            || is_strict
                && site.zone(path) != Zone::Project
                && !path.starts_with("/dev")
                && !policy.permits(PathAction::Read, &names)
    })
}
