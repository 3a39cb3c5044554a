//! Reads each stored format as the commands and hooks do.

use std::path::Path;
use std::time::Duration;

use jackstay_chart::{Binder, Store, StoreError};
use jackstay_decisions::{Digest, Parcel};
use jackstay_effects::{Focus, analyse};
use jackstay_engine::{
    Asker, BlameRequest, Filter, RestoreRequest, Restoring, ShowRequest, Site, StepSummary,
};
use jackstay_fuzz::{Sandbox, call};
use jackstay_journal::{Eraser, Journal, Marks, redactor, run_redactor};
use jackstay_model::AgentId;
use jackstay_replay::{Limits, Player, Recording, World};
use jackstay_rules::scars::{Attempt, Features, Freshness, Index, Stage};

pub fn make_caches(sandbox: &Sandbox) {
    // Files that have only just changed are not cached.
    std::thread::sleep(Duration::from_millis(50));
    let site = &sandbox.site();
    chart(site);
    scar_table(site);
    jackstay_engine::save_checkpoint(site, "cached").unwrap();
    jackstay_engine::import_traces(&sandbox.home.join("exports"), site).unwrap();
}

pub fn read(file: &Path, sandbox: &Sandbox) {
    let site = &sandbox.site();
    let name = file.strip_prefix(sandbox.home.parent().unwrap()).unwrap().to_string_lossy();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    match () {
        () if has(&["/journal/", "/imported/claude"]) => journal(site),
        () if has(&["/checkpoints/"]) => checkpoints(site),
        () if has(&["/charts/"]) => chart(site),
        () if has(&["cache/jackstay/scars/"]) => scar_table(site),
        () if has(&["/marks/"]) => marks(site),
        () if has(&["decisions"]) => decisions(file, site),
        () if has(&[".trace"]) => traces(sandbox),
        () if has(&["/exports/"]) => recording(file, site),
        () if has(&["/scars/"]) => drop(jackstay_engine::list_scars(site)),
        () if has(&["/covenants/"]) => drop(jackstay_engine::covenants(site)),
        () if has(&["/waiting/"]) => drop(jackstay_engine::waiting_calls(&sandbox.env)),
        () => drop(jackstay_engine::posture(site).pause.map(|it| it.time_left())),
    }
}

fn agent() -> AgentId {
    AgentId { host: "claude-code".into(), session: "one".into(), subagent: None }
}

fn journal(site: &Site) {
    let (all, cwd) = (&Filter::default(), site.project());
    if let Some(StepSummary { id, .. }) = jackstay_engine::log(all, site, cwd).last() {
        let _ = jackstay_engine::show(&ShowRequest { step: id.to_string(), is_full: true }, site);
    }
    jackstay_engine::report(all, site, cwd);
    jackstay_journal::project_counts(site);
    Journal::of(&agent(), site).past_calls();
    let _ = Eraser::new("draft").erase_steps(site, false);
}

fn checkpoints(site: &Site) {
    let _ = jackstay_engine::checkpoints(site);
    let start = Restoring::Checkpoint { name: "start".into(), is_before: false, paths: Vec::new() };
    for what in [start, Restoring::LastStep { agent: None }] {
        let request = RestoreRequest { what, reason: "why".into(), asker: Asker::Person };
        let _ = jackstay_engine::plan_restore(site, &request);
    }
    let notes = BlameRequest { path: "notes.txt".into(), lines: None };
    let _ = jackstay_engine::blame(&notes, site, site.project());
    let _ = jackstay_engine::save_checkpoint(site, "now");
    let _ = jackstay_engine::prune_checkpoints(site, Some(Duration::ZERO), &[], false);
}

fn chart(site: &Site) {
    let found = Store::open(site, &[]).ask(|store| {
        let chart = store.worktree()?;
        Binder::new(&chart).count();
        Ok::<_, StoreError>(chart.definitions_named("total").len())
    });
    assert_eq!(found.unwrap(), 1, "a damaged cache changes no answer");
}

fn scar_table(site: &Site) {
    let call = call("yarn add left-pad");
    let effects = analyse(&call.action, site.project(), site, Focus::default());
    let attempt = Attempt::new(site, &call, site.project(), &effects, 1);
    let index = Index::open(site, Freshness::Quick).unwrap();
    let scars = index.candidates(Stage::Judge, &attempt, &Features::of(&attempt)).unwrap();
    let is_found = scars.iter().any(|it| it.rule.as_str() == "never run yarn add");
    assert!(is_found, "a damaged cache switches no scar off");
}

fn marks(site: &Site) {
    run_redactor(&agent(), site).text("made-up-Vq83hz7Lw1");
    let mut marks = Marks::open(&agent(), site).unwrap();
    marks.flags().for_each(drop);
    marks.get(7);
    let _ = marks.add(&[(7, 1), (u64::MAX, 2)], &[u16::MAX], 1);
}

fn decisions(file: &Path, site: &Site) {
    Digest::load(site);
    if let Ok(mut book) = jackstay_engine::open_decisions(site) {
        jackstay_engine::loose_ends(&book);
        let parcel = Parcel::from_bytes(&std::fs::read(file).unwrap());
        let judge = jackstay_decisions::Judge::of(site, &jackstay_rules::Policy::load(site));
        let _ = book.receive(&parcel.unwrap_or_default(), &judge.unwrap());
        let _ = jackstay_engine::audit_decisions(&mut book, None);
    }
}

fn traces(sandbox: &Sandbox) {
    let site = &sandbox.site();
    let _ = jackstay_engine::trace_diff(&sandbox.home.join("exports"), None, site);
    let _ = jackstay_engine::suspects("add.test.js", None, site, site.project());
    let _ = jackstay_engine::export_traces(&sandbox.home.join("again"), site);
    let _ = Store::open(site, &[]).ask(|store| {
        if let Ok(present) = jackstay_testing::Present::new(site, store) {
            let _ = jackstay_testing::Evidence::load(site).outdated(&present);
        }
        Ok::<_, StoreError>(())
    });
}

fn recording(file: &Path, site: &Site) {
    let Ok(Recording { cassette, .. }) = Recording::load(file, redactor(site)) else { return };
    let limits = Limits::default();
    let mut player = Player::new(&cassette, &limits);
    for entry in &cassette.world {
        let _ = player.call(&entry.tool, entry.matcher.args.clone().into());
    }
    cassette.offered_tools();
}
