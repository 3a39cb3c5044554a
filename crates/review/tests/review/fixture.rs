//! A project as one text, in which a line `--- PATH` starts a file.

use jackstay_chart::{Chart, FileId};
use jackstay_review::{Finding, Level, Review};

pub fn files(project: &str) -> Vec<(&str, &str)> {
    let parts = project.trim_start().trim_start_matches("--- ").split("\n--- ");
    parts.map(|part| part.split_once('\n').unwrap_or((part, ""))).collect()
}

/// Each pair replaces every occurrence, and there has to be one.
#[track_caller]
pub fn edited(project: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(project.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "there is no `{from}`");
        text.replace(from, to)
    })
}

pub fn with_review<T>(old: &str, new: &str, ask: impl FnOnce(&mut Review) -> T) -> T {
    let sides = [old, new].map(|text| (Chart::of_sources(files(text)), files(text)));
    let sources = |chart: &Chart, file: FileId| {
        let (_, files) = sides.iter().find(|(own, _)| std::ptr::eq(own, chart))?;
        files.iter().find(|(path, _)| *path == chart.path(file)).map(|(_, text)| text.to_string())
    };
    ask(&mut Review::new(&sides[0].0, &sides[1].0, &sources))
}

/// The places of those that fail.
pub fn places(all: &[Finding]) -> String {
    let failing = all.iter().filter(|it| it.level == Level::Finding);
    let mut places = Vec::from_iter(failing.map(Finding::place));
    places.dedup();
    places.join(" ")
}
