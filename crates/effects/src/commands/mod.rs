//! The commands that a call really runs, in the forms in which a learnt rule is tried on them.

mod conduct;
mod forms;
mod messages;
mod needle;
mod pattern;
mod reading;
mod summaries;
mod table;

use std::sync::OnceLock;

use jackstay_model::{Action, Course, Effect, EffectKind};
use regex_lite::Regex;

use crate::programs::{is_launcher, listed, names_file};
use crate::shell::quote_all;
pub use pattern::CommandPattern;
use reading::Reading;
pub use reading::without_version;
pub use summaries::{echoed_failure, is_unfinished, ran_no_test, reports_failure};

/// One command of a call.
pub struct Command<'a> {
    /// The place of its `Run` among the call's effects; 0 for the typed line.
    pub position: usize,
    source: Source<'a>,
    readings: OnceLock<Vec<Reading>>,
    texts: OnceLock<Vec<Text>>,
}

enum Source<'a> {
    Run {
        argv: &'a [String],
        written: Option<&'a str>,
        course: &'a Course,
    },
    /// All that was typed, for what no single command shows: pipes, redirections and settings.
    Typed {
        text: &'a str,
        is_bash: bool,
        effects: &'a [Effect],
    },
}

struct Text {
    plain: String,
    /// Only a match from its start counts.
    is_anchored: bool,
}

/// Those that run, in order, and then the typed line as a whole.
///
/// It needs only what the journal keeps of the effects, and never looks at the disk.
pub fn commands<'a>(action: &'a Action, effects: &'a [Effect]) -> Vec<Command<'a>> {
    let mut commands: Vec<_> = runs(effects).collect();
    add_typed(action, effects, &mut commands);
    commands
}

fn runs(effects: &[Effect]) -> impl Iterator<Item = Command<'_>> {
    effects.iter().enumerate().filter_map(|(position, effect)| match &effect.kind {
        EffectKind::Run { argv, written, course } if !argv.is_empty() => {
            Some(Command::new(position, Source::Run { argv, written: written.as_deref(), course }))
        }
        _ => None,
    })
}

fn add_typed<'a>(action: &'a Action, effects: &'a [Effect], commands: &mut Vec<Command<'a>>) {
    match action {
        Action::Shell { command: text } | Action::ForeignShell { command: text, .. } => {
            let is_bash = matches!(action, Action::Shell { .. });
            commands.push(Command::new(0, Source::Typed { text, is_bash, effects }));
        }
        Action::Several { actions } => {
            actions.iter().for_each(|it| add_typed(it, effects, commands))
        }
        _ => {}
    }
}

impl<'a> Command<'a> {
    fn new(position: usize, source: Source<'a>) -> Self {
        Self { position, source, readings: OnceLock::new(), texts: OnceLock::new() }
    }

    pub fn fits(&self, pattern: &CommandPattern) -> bool {
        self.readings().iter().any(|it| pattern.fits(it))
    }

    /// Whether it is a search for the names of files, and would give that of `file`.
    pub fn would_name(&self, file: &std::path::Path) -> bool {
        matches!(self.source, Source::Run { argv, .. } if names_file(argv, file))
    }

    /// Whether it fits and does the work, as `cargo test --no-run` does not.
    pub fn proves(&self, pattern: &CommandPattern) -> bool {
        self.readings().iter().any(|it| pattern.is_proved_by(it))
    }

    pub fn clues(&self) -> Vec<String> {
        self.readings().iter().flat_map(pattern::clues).map(str::to_owned).collect()
    }

    /// The general pattern to suggest for commands like this one. The typed line has none.
    pub fn draft(&self) -> Vec<String> {
        match self.source {
            Source::Run { .. } => self.readings().last().map(pattern::draft).unwrap_or_default(),
            Source::Typed { .. } => Vec::new(),
        }
    }

    /// Whether it is only there to start other commands of the call, as `sudo` and the typed line are.
    pub fn is_wrapper(&self) -> bool {
        match self.source {
            Source::Run { argv, course, .. } => {
                let runs_script = self.readings().len() > 1 && course.destination.is_empty();
                is_launcher(&argv[0], &argv[1..]) && !runs_script && !listed(DO_MORE, &argv[0])
            }
            Source::Typed { .. } => true,
        }
    }

    #[cfg(test)]
    fn is_typed_line(&self) -> bool {
        matches!(self.source, Source::Typed { .. })
    }

    /// The command in one spelling, for a message and for `command = "text"`.
    pub fn line(&self) -> String {
        match self.source {
            Source::Run { argv, .. } => quote_all(argv),
            Source::Typed { text, .. } => text.trim().to_owned(),
        }
    }

    /// Whether `text` is in what the command does, rather than in a message that it carries.
    pub fn contains(&self, text: &str) -> bool {
        self.finds(&|plain| needle::find(plain, text))
    }

    /// As [`Self::contains`]. The regex sees no quotes, and one space between words.
    pub fn matches(&self, regex: &Regex) -> bool {
        self.finds(&|plain| regex.find(plain).map(|it| it.start()))
    }

    /// Whatever [`Self::contains`] or [`Self::matches`] finds is in one of these, apart from
    /// quotes and white space.
    pub fn texts(&self) -> Vec<String> {
        self.searched().iter().map(|it| it.plain.clone()).collect()
    }

    /// Whether the effect at `position` happens only if this command has succeeded.
    pub fn gates(&self, position: usize) -> bool {
        matches!(self.source, Source::Run { course, .. } if course.gates(position))
    }

    /// Whether the call as a whole succeeds only if this command does.
    pub fn decides_the_call(&self) -> bool {
        match self.source {
            Source::Run { course, .. } => course.decides,
            Source::Typed { .. } => true,
        }
    }

    fn finds(&self, find: &dyn Fn(&str) -> Option<usize>) -> bool {
        let has = |text: &Text| find(&text.plain).is_some_and(|at| at == 0 || !text.is_anchored);
        self.searched().iter().any(has)
            && match self.source {
                // What a single command shows is left to it, since it knows its place in the call.
                Source::Typed { effects, .. } => !runs(effects).any(|it| it.finds(find)),
                Source::Run { .. } => true,
            }
    }

    /// With what git leaves unsaid, as itself, and then as the script that it runs.
    fn readings(&self) -> &[Reading] {
        self.readings.get_or_init(|| match self.source {
            Source::Run { argv, written, course } => {
                let own = Reading::new(written.unwrap_or(&argv[0]), &argv[1..]);
                let spelt_out = (!course.destination.is_empty()).then(|| {
                    let push =
                        Reading::new("git", &[&["push".to_owned()], &*course.destination].concat());
                    Reading { options: own.options.clone(), ..push }
                });
                spelt_out
                    .into_iter()
                    .chain([own])
                    .chain(Reading::of_script(&argv[0], &argv[1..]))
                    .collect()
            }
            Source::Typed { is_bash: true, .. } => Vec::new(),
            // Plain commands look the same in every shell.
            Source::Typed { text, .. } => {
                let read = |command: &str| {
                    let words: Vec<String> =
                        command.split_whitespace().map(needle::plain).collect();
                    words.split_first().map(|(program, rest)| Reading::new(program, rest))
                };
                text.split([';', '|', '&', '\n']).filter_map(read).collect()
            }
        })
    }

    fn searched(&self) -> &[Text] {
        let text = |text: &str, is_anchored| Text { plain: needle::plain(text), is_anchored };
        self.texts.get_or_init(|| match self.source {
            Source::Run { argv, written, course } => {
                let doing = messages::doing(argv);
                let by_path =
                    written.map(|it| [it, doing.get(argv[0].len()..).unwrap_or_default()].concat());
                let mut texts = vec![text(&doing, false)];
                texts.extend(by_path.map(|it| text(&it, false)));
                // A needle that starts with the program may go on into the message.
                let whole = argv.join(" ");
                texts.extend((whole != doing).then(|| text(&whole, true)));
                texts.extend((!course.input.is_empty()).then(|| text(&course.input, false)));
                texts
            }
            Source::Typed { text: typed, is_bash, .. } => {
                let doing = is_bash.then(|| messages::doing_in_script(typed)).flatten();
                vec![text(doing.as_deref().unwrap_or(typed), false)]
            }
        })
    }
}

/// They may start a command, and are worth a rule of their own all the same.
const DO_MORE: &str = "ssh docker podman docker-compose kubectl find fd";

#[cfg(test)]
mod tests;
