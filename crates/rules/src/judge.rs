//! Walks a call's effects in order and collects the objections.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use jackstay_hosts::{HostCommand, host_command};
use jackstay_model::{
    Effect, EffectKind, Hazard, Objection, Target, Unknown, Verdict, is_person_only,
};
use jackstay_worktree::Site;

use crate::catalogue::{self as rules, Rule};
use crate::git::GitState;
use crate::ledger::Ledger;
use crate::loss::Threat;

pub struct Judge<'a> {
    pub site: &'a Site,
    /// What this call has made and moved so far.
    pub ledger: Ledger,
    pub git: GitState,
    /// Gathered so that a thousand deletions cost one sweep.
    pub threats: Vec<Threat>,
    pub deletions_in_home: usize,
    /// The command whose effect is being considered.
    pub origin: Arc<str>,
    earlier: &'a dyn Fn() -> Vec<Effect>,
    earlier_ledger: OnceCell<Ledger>,
    objections: Vec<Objection>,
}

impl<'a> Judge<'a> {
    pub fn new(site: &'a Site, earlier: &'a dyn Fn() -> Vec<Effect>) -> Self {
        Self {
            site,
            ledger: Ledger::default(),
            git: GitState::default(),
            threats: Vec::new(),
            deletions_in_home: 0,
            origin: Arc::from(""),
            earlier,
            earlier_ledger: OnceCell::new(),
            objections: Vec::new(),
        }
    }

    pub fn consider(&mut self, effect: &Effect) {
        self.origin = Arc::clone(&effect.origin);
        match &effect.kind {
            EffectKind::Run { argv } => self.run(argv),
            EffectKind::Read { target, reading } => self.read(target, reading),
            EffectKind::List { target } => self.expose(target, "lists"),
            EffectKind::Send { target, .. } => self.expose(target, "sends out"),
            EffectKind::Write { target, mode, result } => {
                self.write(target, *mode, result.as_deref())
            }
            EffectKind::Delete { target } => self.delete(target),
            EffectKind::Move { from, to } => self.rename(from, to),
            EffectKind::Git { dir, change } => self.git_change(dir, change),
            EffectKind::Leak { .. } => self.object(&rules::CREDENTIALS, effect.kind.to_string()),
            EffectKind::Hazard { class, what } => self.object(rule_for(*class), what.clone()),
            EffectKind::Unknown { cause: Unknown::Program, .. } => {}
            EffectKind::Unknown { what, .. } => {
                self.object(&rules::UNREADABLE, format!("cannot be worked out: {what}"));
            }
        }
        self.ledger.record(&effect.kind);
    }

    pub fn verdict(mut self) -> Verdict {
        self.weigh_threats();
        self.weigh_moves();
        self.objections.sort_by_key(|it| rules::RULES.iter().position(|rule| rule.id == it.rule));
        Verdict::new(self.objections)
    }

    pub fn has_objection(&self, rule: &Rule) -> bool {
        self.objections.iter().any(|objection| objection.rule == rule.id)
    }

    /// `what` completes "This call ...". A rule objects once, to the first thing that it meets.
    pub fn object(&mut self, rule: &Rule, what: String) {
        self.object_with(rule, what, rule.instead.to_owned());
    }

    pub fn object_with(&mut self, rule: &Rule, what: String, instead: String) {
        if !self.has_objection(rule) {
            let reason = match &*self.origin {
                "" => format!("This call {what}."),
                origin => format!("`{origin}` {what}."),
            };
            self.objections.push(Objection { instead, ..rule.objection(reason) });
        }
    }

    /// What the agent made and moved before this call.
    pub fn history(&self) -> &Ledger {
        self.earlier_ledger.get_or_init(|| {
            let mut ledger = Ledger::default();
            (self.earlier)().iter().for_each(|effect| ledger.record(&effect.kind));
            ledger
        })
    }

    /// A path as the agent would write it.
    pub fn short(&self, path: &Path) -> String {
        let is_inside = |rest: &&Path| !rest.as_os_str().is_empty();
        match (
            path.strip_prefix(self.site.project()).ok().filter(is_inside),
            path.strip_prefix(self.site.home()),
        ) {
            (Some(inside), _) => inside.display().to_string(),
            (_, Ok(inside)) if is_inside(&inside) => format!("~/{}", inside.display()),
            _ => path.display().to_string(),
        }
    }

    pub fn name(&self, target: &Target) -> String {
        target.names().next().map(|path| self.short(path)).unwrap_or_default()
    }

    fn run(&mut self, argv: &[String]) {
        match host_command(argv) {
            Some(HostCommand::WithoutHooks) => {
                self.object(&rules::GUARD_OFF, "starts an agent without its hooks".to_owned())
            }
            Some(HostCommand::EditsSettings) => {
                self.object(&rules::HOST_SETTINGS, "changes an agent host's settings".to_owned())
            }
            None => {}
        }
        let Some(arguments) = our_arguments(argv) else { return };
        let words: Vec<&str> =
            arguments.iter().map(String::as_str).filter(|it| !it.starts_with('-')).collect();
        let wants_help = arguments.last().is_some_and(|last| last == "--help" || last == "-h");
        let is_unseen = words.first().is_some_and(|verb| verb.contains('*'))
            || words.get(1).is_some_and(|it| it.contains('*'))
                && jackstay_model::PERSON_ONLY.iter().any(|it| it.starts_with(words[0]));
        if (is_person_only(&words) || is_unseen) && !(wants_help && words.first() != Some(&"hook"))
        {
            self.object(
                &rules::GUARD_OFF,
                "runs a Jackstay command that is for a person only".to_owned(),
            );
        }
    }
}

/// The arguments that Jackstay itself would get from this command.
fn our_arguments(argv: &[String]) -> Option<&[String]> {
    let (program, arguments) = argv.split_first()?;
    if program == "cargo" {
        let (own, passed) = arguments.split_at(arguments.iter().position(|word| word == "--")?);
        let runs_us = own.iter().any(|it| it == "run" || it == "r")
            && own.iter().any(|it| it.contains("jackstay"));
        return runs_us.then_some(passed);
    }
    (program == "jackstay").then_some(arguments)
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
