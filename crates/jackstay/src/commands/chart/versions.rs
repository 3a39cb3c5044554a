//! `jackstay chart diff`, `log` and `watch`

use std::path::Path;
use std::time::{Duration, Instant};

use jackstay_engine::{
    ChartChange, ChartDiff, Environment, Site, Watcher, chart_diff, definition_log,
};

use crate::commands::facts::timestamp;
use crate::error::Error;
use crate::terminal::{Format, Terminal};

const SHORTEST_PAUSE: Duration = Duration::from_millis(150);

/// A watch rests this many times as long as a look takes, so a large tree does not keep a core busy.
const PAUSE_TO_LOOK: u32 = 10;

fn words(changes: &[ChartChange]) -> String {
    Vec::from_iter(changes.iter().map(|change| change.name())).join(",")
}

fn show(found: &ChartDiff, terminal: &Terminal) -> Result<(), Error> {
    if terminal.format() == Format::Json {
        return terminal.json(found);
    }
    super::warn_of(&found.syntax_errors, terminal);
    terminal.table(found.changes.iter().filter_map(|it| {
        let now = it.new.as_ref().or(it.old.as_ref())?;
        let earlier =
            it.old.as_ref().filter(|old| old.name != now.name).map(|old| old.name.clone());
        let earlier = match terminal.format() {
            Format::Records => earlier.unwrap_or("-".to_owned()),
            _ => earlier.map(|name| format!("was {name}")).unwrap_or_default(),
        };
        Some([
            words(&it.changes) + if now.is_stale { ",stale" } else { "" },
            now.kind.name().to_owned(),
            now.name.clone(),
            now.place(),
            earlier,
        ])
    }))
}

pub fn diff(old: &str, new: Option<&str>, site: &Site, terminal: &Terminal) -> Result<(), Error> {
    let found = terminal.during("reading the code", || chart_diff(old, new, site))?;
    if found.changes.is_empty() {
        terminal.hint("no definition differs");
    }
    show(&found, terminal)
}

pub fn log(
    name: &str,
    most: usize,
    site: &Site,
    cwd: &Path,
    terminal: &Terminal,
) -> Result<(), Error> {
    let changes =
        terminal.during("reading the history", || definition_log(name, most, site, cwd))?;
    if terminal.format() == Format::Json {
        return terminal.json(&changes);
    }
    terminal.table(changes.into_iter().map(|it| {
        let commit = it.commit.map_or("uncommitted".to_owned(), |id| id.chars().take(10).collect());
        let or_dash = |text: Option<String>| text.unwrap_or("-".to_owned());
        let name =
            it.earlier.map_or(it.name.clone(), |earlier| format!("{} (was {earlier})", it.name));
        [
            commit,
            timestamp(it.time).chars().take(10).collect(),
            words(&it.changes),
            name,
            or_dash(it.author),
            or_dash(it.subject),
        ]
    }))
}

pub fn watch(env: &Environment, cwd: &Path, terminal: &Terminal) -> Result<(), Error> {
    let mut watcher = Watcher::start(env, cwd)?;
    terminal.hint(&format!("watching from the snapshot {}; Ctrl-C ends it", watcher.snapshot()));
    while terminal.has_reader() {
        let started = Instant::now();
        watcher.look()?.iter().try_for_each(|found| show(found, terminal))?;
        std::thread::sleep(
            SHORTEST_PAUSE.max(started.elapsed() * PAUSE_TO_LOOK).min(Duration::from_secs(2)),
        );
    }
    Ok(())
}
