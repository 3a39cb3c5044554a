//! `jackstay demo`: scenes that are played through the real hook.
//!
//! A feature adds its scene as a module with a `play` function, a flag, and a row in [`SCENES`].

mod chart;
mod check;
mod crew;
mod decision;
mod guard;
mod policy;
mod project;
mod replay;
mod scar;
mod stage;
mod test;
mod undo;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jackstay_engine::{Environment, Site};
use serde::Serialize;

use crate::error::Error;
use crate::terminal::{Format, Terminal};
use crate::ui;
use project::Project;
use stage::{Played, Stage};

#[derive(clap::Args)]
pub struct Arguments {
    /// Play only the scene in which dangerous calls are stopped
    #[arg(long)]
    guard: bool,
    /// Play only the scene in which a policy file adds rules
    #[arg(long)]
    policy: bool,
    /// Play only the scene in which a change is taken back
    #[arg(long)]
    undo: bool,
    /// Play only the scene in which a correction becomes a rule
    #[arg(long, alias = "scars")]
    scar: bool,
    /// Play only the scene in which a failed run becomes a test
    #[arg(long)]
    replay: bool,
    /// Play only the scene in which a definition's users are found
    #[arg(long)]
    chart: bool,
    /// Play only the scene in which an edit breaks a caller
    #[arg(long)]
    check: bool,
    /// Play only the scene in which just the tests that an edit reaches are run
    #[arg(long)]
    test: bool,
    /// Play only the scene in which a contradicting decision is held
    #[arg(long, alias = "decisions")]
    decision: bool,
    /// Play no scene, and only open the viewer on three agents at work
    #[arg(long)]
    ui: bool,
    /// Open no viewer after the scenes, even on a terminal
    #[arg(long, conflicts_with = "ui")]
    no_ui: bool,
    #[command(flatten)]
    viewer: ui::Arguments,
    /// Make no pauses
    #[arg(long)]
    fast: bool,
}

struct Scene {
    name: &'static str,
    is_chosen: fn(&Arguments) -> bool,
    play: fn(&mut Stage) -> Result<(), Error>,
}

const SCENES: &[Scene] = &[
    Scene { name: "guard", is_chosen: |arguments| arguments.guard, play: guard::play },
    Scene { name: "policy", is_chosen: |arguments| arguments.policy, play: policy::play },
    Scene { name: "undo", is_chosen: |arguments| arguments.undo, play: undo::play },
    Scene { name: "scar", is_chosen: |arguments| arguments.scar, play: scar::play },
    Scene { name: "replay", is_chosen: |arguments| arguments.replay, play: replay::play },
    Scene { name: "chart", is_chosen: |arguments| arguments.chart, play: chart::play },
    Scene { name: "check", is_chosen: |arguments| arguments.check, play: check::play },
    Scene { name: "test", is_chosen: |arguments| arguments.test, play: test::play },
    Scene { name: "decision", is_chosen: |arguments| arguments.decision, play: decision::play },
];

#[derive(Serialize)]
struct SceneReport {
    scene: &'static str,
    calls: Vec<Played>,
}

pub fn run(
    arguments: &Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let plays_all = !arguments.ui && !SCENES.iter().any(|scene| (scene.is_chosen)(arguments));
    let pauses = !arguments.fast && terminal.format() == Format::Person;
    let mut reports = Vec::new();
    for scene in SCENES.iter().filter(|scene| plays_all || (scene.is_chosen)(arguments)) {
        if !reports.is_empty() && terminal.format() != Format::Json {
            terminal.line("")?;
        }
        let mut stage = Stage::new(terminal, env)?;
        (scene.play)(&mut stage)?;
        reports.push(SceneReport { scene: scene.name, calls: stage.finish(pauses)? });
    }
    if terminal.format() == Format::Json && !reports.is_empty() {
        terminal.json(&reports)?;
    }
    let is_watched = terminal.format() == Format::Person && terminal.can_ask();
    if arguments.ui || plays_all && is_watched && !arguments.no_ui {
        view(&arguments.viewer, terminal, env)?;
    }
    terminal.hint("run `jackstay setup` in a repository to guard your own agent");
    Ok(ExitCode::SUCCESS)
}

fn view(arguments: &ui::Arguments, terminal: &Terminal, env: &Environment) -> Result<(), Error> {
    // From before the project is made, so that a signal never leaves it behind.
    let stop = Arc::new(AtomicBool::new(false));
    terminal.interrupt_through(&stop)?;
    if terminal.format() == Format::Person {
        terminal.line("\nThe viewer, on three agents at work in a throwaway repository:")?;
    }
    let project = Project::new(env)?;
    crew::play(&project)?;
    ui::serve(arguments, &Site::locate(project.env.clone(), &project.folder), &stop, terminal)
}
