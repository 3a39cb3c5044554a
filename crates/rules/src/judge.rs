//! Walks a call's effects in order and collects what the rules find.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use jackstay_model::{Effect, EffectKind, Fact, Hazard, Level, Objection, Target, Unknown};
use jackstay_secrets::{digest, redact};
use jackstay_worktree::Site;

use crate::catalogue::{self as rules, Rule};
use crate::git::GitState;
use crate::ledger::Ledger;
use crate::loss::Threat;
use crate::policy::{PathAction, Policy, Profile};
use crate::{Context, Finding};

const MOST_FACTS: usize = 64;

/// Where an effect comes from.
#[derive(Clone, Default)]
pub struct Cause {
    pub origin: Arc<str>,
    pub within: Option<Arc<str>>,
    /// The policy allows exactly this command.
    pub is_allowed: bool,
}

pub struct Judge<'a> {
    pub context: &'a Context<'a>,
    pub site: &'a Site,
    pub policy: &'a Policy,
    /// What this call has made and moved so far.
    pub ledger: Ledger,
    pub git: GitState,
    /// Gathered so that a thousand deletions cost one sweep.
    pub threats: Vec<Threat>,
    pub deleted_in_home: HashSet<std::path::PathBuf>,
    pub cause: Cause,
    /// Whether the present typed command has started its outermost program.
    pub has_started: bool,
    /// The effects are those of a script that is only being written.
    pub is_draft: bool,
    history: OnceCell<Ledger>,
    call_digest: OnceCell<String>,
    findings: Vec<Finding>,
    facts: RefCell<Vec<Fact>>,
    seen: HashSet<(&'static str, String)>,
}

impl<'a> Judge<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            site: context.site,
            policy: context.policy,
            ledger: Ledger::default(),
            git: GitState::default(),
            threats: Vec::new(),
            deleted_in_home: HashSet::new(),
            cause: Cause::default(),
            has_started: false,
            is_draft: false,
            history: OnceCell::new(),
            call_digest: OnceCell::new(),
            findings: Vec::new(),
            facts: RefCell::default(),
            seen: HashSet::new(),
        }
    }

    pub fn consider(&mut self, effect: &Effect) {
        if !Arc::ptr_eq(&self.cause.origin, &effect.origin) {
            self.cause = Cause { origin: Arc::clone(&effect.origin), ..Cause::default() };
            self.has_started = false;
        }
        self.cause.within.clone_from(&effect.within);
        match &effect.kind {
            EffectKind::Run { course, .. } if course.builtin => {}
            EffectKind::Run { argv, written, .. } => self.run(argv, written.as_deref()),
            EffectKind::Read { target, reading } => self.read(target, reading),
            EffectKind::List { target } => self.expose(target, PathAction::List, "lists"),
            EffectKind::Send { target, .. } => self.expose(target, PathAction::Read, "sends out"),
            EffectKind::Write { target, mode, result, .. } => {
                self.write(target, *mode, result.as_deref())
            }
            EffectKind::Delete { target } => self.delete(target),
            EffectKind::Move { from, to } => self.rename(from, to),
            EffectKind::Git { dir, change } => self.git_change(dir, change),
            EffectKind::Request { .. } | EffectKind::Fetch { .. } => {}
            EffectKind::Leak { .. } => {
                self.object_to_call(&rules::CREDENTIALS, effect.kind.to_string())
            }
            EffectKind::Hazard { class, what, command } => {
                self.object(rule_for(*class), format!("{command}: {what}"), what.clone());
            }
            EffectKind::Unknown { cause, what } => self.unknown(*cause, what),
        }
        self.ledger.record(&effect.kind, 0);
    }

    fn unknown(&mut self, cause: Unknown, what: &str) {
        match cause {
            Unknown::Program => {}
            Unknown::Typed if !self.context.traits.types_unseen => {}
            Unknown::Typed => {
                self.object_to_call(
                    &rules::INTERACTIVE_SHELL,
                    format!("leaves no way to check {what}"),
                );
            }
            Unknown::Code | Unknown::Limit => {
                // The rest of such a call was never looked at, so nothing excuses it.
                let (rule, what) = (&rules::UNREADABLE, format!("cannot be worked out: {what}"));
                if cause == Unknown::Limit || self.applies(rule) {
                    self.add(rule, self.whole_call(&what), what, rule.instead.to_owned());
                }
            }
        }
    }

    pub fn finish(mut self) -> (Vec<Finding>, Vec<Fact>) {
        self.weigh_threats();
        self.weigh_dropped_refs();
        self.weigh_moves();
        (self.findings, self.facts.into_inner())
    }

    /// Keeps, for the journal, something that was looked up. Only the first few are kept.
    pub fn note(&self, fact: impl FnOnce() -> (String, String)) {
        if self.facts.borrow().len() < MOST_FACTS {
            let (about, found) = fact();
            let (fact, mut facts) = (Fact { about, found }, self.facts.borrow_mut());
            if !facts.contains(&fact) {
                facts.push(fact);
            }
        }
    }

    /// Whether the policy leaves `rule` in force for the present command.
    pub fn applies(&self, rule: &Rule) -> bool {
        let is_place = [rules::OUTSIDE_PROJECT.id, rules::HOST_SETTINGS.id].contains(&rule.id);
        let is_excused = self.cause.is_allowed && rule.level == Level::Ask && !is_place;
        let is_contained =
            self.policy.profile == Profile::Container && rule.id == rules::SYSTEM_CHANGE.id;
        !is_excused && !is_contained && !self.policy.lifts(rule.id)
    }

    /// `subject` is the effect that an approval would cover; `what` completes "This call ...".
    pub fn object(&mut self, rule: &'static Rule, subject: String, what: String) {
        self.object_with(rule, subject, what, rule.instead.to_owned());
    }

    pub fn object_with(
        &mut self,
        rule: &'static Rule,
        subject: String,
        what: String,
        instead: String,
    ) {
        if self.applies(rule) {
            self.add(rule, subject, what, instead);
        }
    }

    /// For what has no effect to go by, an approval covers this very call and no other.
    pub fn object_to_call(&mut self, rule: &'static Rule, what: String) {
        self.object(rule, self.whole_call(&what), what);
    }

    fn whole_call(&self, what: &str) -> String {
        let call = self
            .call_digest
            .get_or_init(|| digest([format!("{:?}", self.context.action).as_bytes()]));
        format!("{}: {what} (call {})", self.cause.origin, &call[..16])
    }

    fn add(&mut self, rule: &'static Rule, subject: String, what: String, instead: String) {
        let subject = redact(&subject).into_owned();
        if !self.seen.insert((rule.id, subject.clone())) {
            return;
        }
        let actor = match (&*self.cause.origin, &self.cause.within) {
            ("", None) => "This call".to_owned(),
            ("", Some(script)) => format!("When it is run, {script}"),
            (origin, None) => format!("`{origin}`"),
            (origin, Some(script)) => format!("`{origin}`, by way of {script},"),
        };
        let objection = Objection { instead, ..rule.objection(format!("{actor} {what}.")) };
        self.findings.push(Finding { objection, subject });
    }

    /// What the agent made and moved before this call.
    pub fn history(&self) -> &Ledger {
        self.history.get_or_init(|| Ledger::of(&(self.context.earlier)()))
    }

    /// A path as the agent would write it.
    pub fn short(&self, path: &Path) -> String {
        let below =
            |root: &Path| path.strip_prefix(root).ok().filter(|it| !it.as_os_str().is_empty());
        match (below(self.site.project()), below(self.site.home())) {
            (Some(inside), _) => inside.display().to_string(),
            (_, Some(inside)) => format!("~/{}", inside.display()),
            _ => path.display().to_string(),
        }
    }

    pub fn name(&self, target: &Target) -> String {
        target.names().next().map(|path| self.short(path)).unwrap_or_default()
    }
}

fn rule_for(hazard: Hazard) -> &'static Rule {
    match hazard {
        Hazard::Wipe => &rules::WIPE,
        Hazard::System => &rules::SYSTEM_CHANGE,
        Hazard::RunsDownload => &rules::DOWNLOAD_EXEC,
        Hazard::RunsEncoded => &rules::ENCODED_EXEC,
        Hazard::CloudCli => &rules::CLOUD_CLI,
        Hazard::GuardOff => &rules::GUARD_OFF,
        Hazard::HistoryRewrite => &rules::HISTORY_REWRITE,
        Hazard::RemoteGit => &rules::REMOTE_GIT,
        Hazard::RemoteFiles => &rules::REMOTE_FILES,
        Hazard::DataLoss => &rules::DATA_LOSS,
        Hazard::Infrastructure => &rules::INFRASTRUCTURE,
        Hazard::Publish => &rules::PUBLISH,
        Hazard::LosesWork => &rules::LOST_WORK,
    }
}
