//! Runs the examples of every table entry.

use std::fs;
use std::path::Path;

use jackstay_model::{Action, Effect, EffectKind};
use jackstay_worktree::{Environment, Site};

use super::dangers::Outcome;
use super::pattern::names_program;
use super::{dangers, file_tools, handlers, wrappers};

const FILES: [(&str, &str); 6] = [
    ("a", "text\n"),
    ("dir/c", "text\n"),
    ("package.json", r#"{"scripts": {"wipe": "rm a"}}"#),
    ("composer.json", r#"{"scripts": {"wipe": ["rm a"]}}"#),
    ("Makefile", "wipe:\n\t$(RM) a\n"),
    ("justfile", "wipe:\n    rm a\n"),
];

struct Folder {
    _home: tempfile::TempDir,
    site: Site,
}

impl Folder {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let project = home.path().join("project");
        fs::create_dir_all(project.join("dir")).unwrap();
        FILES.iter().for_each(|(name, text)| fs::write(project.join(name), text).unwrap());
        let variables = [("HOME".to_owned(), home.path().display().to_string())];
        Self { site: Site::locate(Environment::from_iter(variables), &project), _home: home }
    }

    fn root(&self) -> &Path {
        self.site.project()
    }

    fn effects(&self, command: &str) -> Vec<Effect> {
        crate::analyse(
            &Action::Shell { command: command.to_owned() },
            self.root(),
            &self.site,
            Default::default(),
        )
    }

    /// What is wrong with an example of the form `command => effect`, if anything.
    fn fault(&self, example: &str) -> Option<String> {
        let (command, expected) = example.split_once(" => ").unwrap();
        let prefix = format!("{}/", self.root().display());
        let effects = self.effects(command);
        let found: Vec<String> =
            effects.iter().map(|it| it.kind.to_string().replace(&prefix, "")).collect();
        (!found.iter().any(|effect| effect == expected))
            .then(|| format!("{example}, but got {found:?}"))
    }

    fn has_outcome(&self, command: &str, outcome: Outcome) -> bool {
        self.effects(command).iter().any(|effect| match (&effect.kind, outcome) {
            (EffectKind::Hazard { class, .. }, Outcome::Hazard(expected, _)) => *class == expected,
            (kind, _) => {
                outcome == Outcome::PrintsSecret && matches!(kind, EffectKind::Leak { .. })
            }
        })
    }
}

#[track_caller]
fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn mentions(example: &str, programs: &str) -> bool {
    let is_separator = |it: char| it.is_whitespace() || "(/)".contains(it);
    example.split(is_separator).any(|word| names_program(programs, word))
}

#[test]
fn file_tools_and_handlers_have_the_effect_of_their_examples() {
    let folder = Folder::new();
    let tools = file_tools::all().map(|tool| (tool.programs, tool.example));
    let entries = tools.chain(handlers::HANDLERS.iter().map(|it| (it.programs, it.example)));
    assert_none(entries.filter_map(|(programs, example)| {
        assert!(mentions(example, programs), "`{example}` runs none of: {programs}");
        folder.fault(example)
    }));
}

#[test]
fn wrappers_are_seen_through() {
    let folder = Folder::new();
    assert_none(wrappers::WRAPPERS.iter().filter_map(|wrapper| {
        assert!(mentions(wrapper.example, wrapper.programs), "for `{}`", wrapper.example);
        folder.fault(&format!("{} => deletes dir", wrapper.example.replace("CMD", "rm -rf dir")))
    }));
}

#[test]
fn dangers_stop_and_pass_their_examples() {
    let folder = Folder::new();
    let mut faults = Vec::new();
    for (group, danger) in dangers::all() {
        assert!(mentions(danger.stops, danger.programs), "no example for: {}", danger.programs);
        for (examples, stops) in [(danger.stops, true), (danger.passes, false)] {
            let examples = examples.split("; ").filter(|example| !example.is_empty());
            let wrong = examples.filter(|it| folder.has_outcome(it, group.outcome) != stops);
            faults.extend(wrong.map(|example| format!("`{example}`: expected stops = {stops}")));
        }
    }
    assert_none(faults.into_iter());
}
