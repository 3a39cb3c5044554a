//! `jackstay chart survey`, `orphans` and `hotspots`

use jackstay_engine::Site;

use crate::commands::facts::{counted, fact};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

const PROBLEMS_SHOWN: usize = 20;

pub fn survey(version: Option<&str>, site: &Site, terminal: &Terminal) -> Result<(), Error> {
    let survey = terminal.during("reading the code", || jackstay_engine::survey(version, site))?;
    if terminal.format() == Format::Json {
        return terminal.json(&survey);
    }
    let (counts, mut skipped) = (&survey.counts, std::collections::BTreeMap::<_, usize>::new());
    survey.problems.iter().for_each(|it| *skipped.entry(it.problem).or_default() += 1);
    let groups: [(&str, Vec<(&str, usize)>); 5] = [
        ("files", counts.files.iter().map(|(language, count)| (*language, *count)).collect()),
        (
            "definitions",
            counts.definitions.iter().map(|(kind, count)| (kind.name(), *count)).collect(),
        ),
        ("edges", counts.edges.iter().rev().map(|(grade, count)| (grade.name(), *count)).collect()),
        ("declined", counts.declined.iter().map(|(cause, count)| (cause.name(), *count)).collect()),
        ("skipped", skipped.into_iter().collect()),
    ];
    if terminal.format() == Format::Records {
        terminal.record(&["snapshot", &survey.snapshot])?;
        for (group, parts) in &groups {
            terminal.records(
                parts
                    .iter()
                    .map(|(name, count)| [group.to_string(), name.to_string(), count.to_string()]),
            )?;
        }
        return terminal.records(survey.problems.iter().map(|it| {
            let place = it.line.map_or(it.path.clone(), |line| format!("{}:{line}", it.path));
            [it.problem.to_owned(), place, it.message.clone().unwrap_or_default()]
        }));
    }
    fact(terminal, "snapshot", &survey.snapshot)?;
    for (group, parts) in
        groups.iter().filter(|(group, parts)| *group == "files" || !parts.is_empty())
    {
        let each =
            Vec::from_iter(parts.iter().map(|(name, count)| format!("{name} {count}"))).join(", ");
        let total: usize = parts.iter().map(|(_, count)| count).sum();
        fact(terminal, group, format!("{total}: {each}").trim_end_matches(": "))?;
    }
    survey
        .problems
        .iter()
        .take(PROBLEMS_SHOWN)
        .try_for_each(|it| fact(terminal, "", &it.to_string()))?;
    terminal.hint("`jackstay explain WORD` defines each of these words");
    Ok(())
}

pub fn orphans(only_private: bool, site: &Site, terminal: &Terminal) -> Result<(), Error> {
    let mut orphans = terminal.during("reading the code", || jackstay_engine::orphans(site))?;
    orphans.retain(|orphan| !only_private || !orphan.is_public);
    if terminal.format() == Format::Json {
        return terminal.json(&orphans);
    }
    terminal.table(orphans.iter().map(|it| {
        let (reach, definition) = (if it.is_public { "public" } else { "private" }, &it.definition);
        [
            definition.place(),
            reach.to_owned(),
            definition.kind.name().to_owned(),
            definition.name.clone(),
        ]
    }))?;
    terminal.hint(&format!(
        "{}; a name in a string, a template, a setting or a skipped file is not seen",
        counted(orphans.len(), "orphan")
    ));
    Ok(())
}

pub fn hotspots(
    most: usize,
    commits: usize,
    site: &Site,
    terminal: &Terminal,
) -> Result<(), Error> {
    let found = terminal
        .during("reading the history", || jackstay_engine::hotspots(most, commits, site))?;
    if terminal.format() == Format::Json {
        return terminal.json(&found);
    }
    let heading = (terminal.format() == Format::Person)
        .then(|| ["users", "files", "changes", "definition", ""].map(str::to_owned));
    terminal.table(heading.into_iter().chain(found.hotspots.iter().map(|it| {
        [
            it.users.to_string(),
            it.files.to_string(),
            it.changes.to_string(),
            it.definition.name.clone(),
            it.definition.place(),
        ]
    })))?;
    terminal.hint(&format!("changes are counted over {}", counted(found.commits, "commit")));
    Ok(())
}
