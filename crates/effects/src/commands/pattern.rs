//! Which commands `never run ...` and `must run ...` mean.

use super::forms;
use super::reading::{Flag, Reading, Word, is_verb};
use crate::machine::matches;
use crate::programs::listed;

/// With one of these a program only says what it would do.
const EXCUSES: [&str; 2] = ["--help -help", "--dry-run -dry-run"];

/// With one of these it runs, but leaves out the work that it is run for.
const IDLE: &str = "--no-run -no-run --collect-only --list -list --listTests --list-tests --version \
    -version --fixtures --markers --setup-plan --setup-only --showConfig -showConfig --show-files \
    --print-config --question --touch -DskipTests -Dmaven.test.skip --exit-zero --ignore-errors";

/// Options that say how a command reports or where it runs, and not what it does.
const NOISE: &str = "--quiet --verbose --silent --show-error --color --no-color --no-pager --yes \
    --set-upstream --no-edit --jobs --progress -q -v -quiet";

/// These only find a program, so a pattern that starts with one means that program.
const RUNNERS: [&str; 13] = [
    "npx",
    "pnpx",
    "bunx",
    "uvx",
    "npm exec",
    "pnpm exec",
    "pnpm dlx",
    "yarn dlx",
    "uv run",
    "poetry run",
    "pipenv run",
    "pdm run",
    "bundle exec",
];

/// What `jackstay test` does in their place.
const TEST_COMMANDS: [&str; 12] = [
    "cargo test",
    "cargo nextest",
    "pytest",
    "vitest",
    "jest",
    "npm test",
    "npm run test",
    "pnpm test",
    "pnpm run test",
    "yarn test",
    "yarn run test",
    "node",
];

/// These ask for no other tests, and for no other build, than `jackstay test` runs.
const PLAIN_TEST_OPTIONS: &str = "--workspace --all --locked --no-fail-fast --run --test -x";

/// Their operands name what is done.
const TASK_RUNNERS: &str = "make just mvn gradle";

/// A program with the subcommands, options and operands that a command must have to fit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommandPattern(Reading);

impl CommandPattern {
    /// `words` are unquoted already. The error says what to write instead.
    pub fn new(words: &[String]) -> Result<Self, String> {
        if let Some(operator) = words.iter().find(|it| listed("| || && ; & > >> <", it)) {
            return Err(format!(
                "`run` takes one command, without `{operator}`; for shell syntax write \
                 `call shell where command ~ \"...\"`"
            ));
        }
        let Some((program, arguments)) = without_runner(words).split_first() else {
            return Err("name the program, as in `run git push --force`".to_owned());
        };
        if program.contains('=') {
            return Err(format!(
                "start with the program; for the setting write `call shell where command ~ \"{program}\"`"
            ));
        }
        if program.is_empty() || program.starts_with('-') || program.contains(['*', ' ']) {
            return Err(format!(
                "`{program}` is not the name of a program; start with one, as in `run git push --force`"
            ));
        }
        let mut reading = Reading::of_script(program, arguments)
            .filter(|script| !script.program.contains('*'))
            .unwrap_or_else(|| Reading::new(program, arguments));
        if program == "yarn" && arguments.is_empty() {
            // Alone it installs, but as a pattern it means every use.
            (reading.words, reading.subcommands) = (Vec::new(), 0);
        }
        match forms::of(&reading.program) {
            Some(forms) => {
                let words = reading.words.iter().take(reading.subcommands);
                let level =
                    words.fold(&forms.top, |it, word| it.below.get(&*word.text).unwrap_or(it));
                for Flag { name, .. } in &reading.options {
                    if let Some(meant) = level.meant_by(name) {
                        return Err(format!("write `{meant}` for `{name}`"));
                    }
                }
            }
            None => {
                let is_subcommand = |word: &&Word| word.follows.is_none() && is_verb(&word.text);
                let leading = reading.words.iter().take_while(is_subcommand).count();
                reading.subcommands = reading.subcommands.max(leading);
            }
        }
        reading.options.sort();
        reading.options.dedup();
        Ok(Self(reading))
    }

    /// Every command that fits has all of these among its [`super::Command::clues`].
    pub fn clues(&self) -> Vec<String> {
        let words = self.0.words.iter().filter(|it| it.follows.is_none() && !it.text.contains('*'));
        let clues = words.map(|it| &it.text).chain(self.0.options.iter().map(|it| &it.name));
        std::iter::once(self.0.program.clone()).chain(clues.map(|it| it.to_string())).collect()
    }

    pub(super) fn fits(&self, command: &Reading) -> bool {
        let wanted = &self.0;
        let is_same_file = match (&wanted.path, &command.path) {
            (Some(a), Some(b)) => forms::of(&wanted.program).is_some() || is_same_path(a, b),
            _ => true,
        };
        let wants_dashes = wanted.has_dashes && wanted.words.len() <= wanted.subcommands;
        wanted.program == command.program
            && is_same_file
            && (command.has_dashes || !wants_dashes)
            && EXCUSES.iter().all(|excuse| !command.has(excuse) || wanted.has(excuse))
            && wanted.options.iter().all(|option| has_option(command, option))
            && self.has_words(command)
    }

    /// Whether it means a runner's usual tests, for all of which a green `jackstay test` vouches.
    pub fn is_of_usual_tests(&self) -> bool {
        let Reading { program, words, options, .. } = &self.0;
        let own = Vec::from_iter([&**program].into_iter().chain(words.iter().map(|it| &*it.text)));
        let is_plain = |it: &Flag| listed(PLAIN_TEST_OPTIONS, &it.name) || listed(NOISE, &it.name);
        TEST_COMMANDS.iter().any(|it| own.starts_with(&Vec::from_iter(it.split(' '))))
            && (program != "node" || self.0.has("--test"))
            && options.iter().all(is_plain)
    }

    pub(super) fn is_proved_by(&self, command: &Reading) -> bool {
        if command.program == "jackstay"
            && command.words.first().is_some_and(|it| it.text == "test")
        {
            let is_whole = command.words.len() == 1
                && command
                    .options
                    .iter()
                    .all(|it| listed("--all --trace --brief --json --ascii --debug", &it.name));
            return if self.is_of_usual_tests() {
                is_whole
            } else {
                self.fits(command) && !command.has("--why")
            };
        }
        let names = command.options.iter().map(|it| &it.name);
        // What follows `--` is for the test binary.
        let mut given = names.chain(command.words.iter().map(|it| &it.text));
        let is_asked =
            |name: &str| self.0.has(name) || self.0.words.iter().any(|it| it.text == name);
        self.fits(command)
            && !given.any(|name| (listed(IDLE, name) || name == "--help") && !is_asked(name))
    }

    fn has_words(&self, command: &Reading) -> bool {
        let (loose, ordered): (Vec<&Word>, Vec<&Word>) =
            self.0.words.iter().partition(|word| word.follows.is_some());
        let is_somewhere = |wanted: &&Word| {
            let values =
                command.options.iter().filter(|it| Some(&*it.name) == wanted.follows.as_deref());
            let mut places = values
                .filter_map(|it| it.value.as_deref())
                .chain(command.words.iter().map(|it| &*it.text));
            places.any(|given| is_like(&wanted.text, given))
        };
        let mut given = command.words.iter();
        let is_next = |(position, wanted): (usize, &&Word)| {
            // Only what may be an option's value can come before a subcommand.
            let stops = |word: &Word| position < self.0.subcommands && word.follows.is_none();
            let found = given.find(|word| is_like(&wanted.text, &word.text) || stops(word));
            found.is_some_and(|word| is_like(&wanted.text, &word.text))
        };
        ordered.iter().enumerate().all(is_next) && loose.iter().all(is_somewhere)
    }
}

pub fn clues(command: &Reading) -> impl Iterator<Item = &str> {
    let words = command.words.iter().flat_map(|it| [Some(&*it.text), package_name(&it.text)]);
    let options = command.options.iter().map(|it| &*it.name);
    std::iter::once(command.program.as_str()).chain(words.flatten()).chain(options)
}

/// The pattern for commands like this one.
pub fn draft(command: &Reading) -> Vec<String> {
    let is_known = forms::of(&command.program).is_some();
    let program = command.path.as_ref().filter(|it| !is_known && !it.starts_with('/'));
    let names_task = listed(TASK_RUNNERS, &command.program);
    let plain = command.words.iter().filter(|it| is_known || it.follows.is_none());
    let mut verbs: Vec<&str> = if names_task {
        plain.map(|it| &*it.text).filter(|it| is_verb(it)).collect()
    } else {
        plain.take(command.subcommands).map(|it| &*it.text).collect()
    };
    verbs.dedup();
    let is_switch = |option: &&Flag| {
        let may_have_value =
            command.words.iter().any(|it| it.follows.as_deref() == Some(&option.name));
        let is_word = option.name.trim_start_matches('-').starts_with(char::is_alphabetic);
        option.value.is_none()
            && (is_known || !may_have_value)
            && (is_word || command.program == "kill")
            && !listed(NOISE, &option.name)
    };
    let mut options: Vec<&str> =
        command.options.iter().filter(is_switch).map(|it| &*it.name).collect();
    options.sort_unstable();
    options.dedup();
    let program = program.unwrap_or(&command.program).as_str();
    [program].into_iter().chain(verbs).chain(options).map(str::to_owned).collect()
}

fn without_runner(words: &[String]) -> &[String] {
    let after = |runner: &&str| {
        let (start, rest) = words.split_at_checked(runner.split(' ').count())?;
        let is_program = !rest.first()?.starts_with('-') && !rest[0].contains('*');
        (is_program && runner.split(' ').eq(start)).then_some(rest)
    };
    RUNNERS.iter().find_map(after).unwrap_or(words)
}

fn has_option(command: &Reading, wanted: &Flag) -> bool {
    command.options.iter().filter(|it| it.name == wanted.name).any(|given| {
        match (&wanted.value, &given.value) {
            (None, _) => true,
            (Some(wanted), Some(given)) => is_like(wanted, given),
            (Some(wanted), None) => command.words.iter().any(|word| {
                word.follows.as_deref() == Some(&given.name) && is_like(wanted, &word.text)
            }),
        }
    })
}

fn is_like(wanted: &str, given: &str) -> bool {
    wanted == given
        || package_name(given) == Some(wanted)
        || wanted.contains('*') && matches(wanted, given)
}

/// `lodash` of `lodash@4`, and `rich` of `rich>=13`.
fn package_name(word: &str) -> Option<&str> {
    let at = ["@", "==", ">=", "<=", "~="].iter().filter_map(|sign| word.rfind(sign)).max()?;
    (at > 0).then(|| &word[..at])
}

/// We do not know the folder that a path starts from, so it is enough that one ends in the other.
fn is_same_path(a: &str, b: &str) -> bool {
    let mut pairs = a.rsplit('/').zip(b.rsplit('/'));
    pairs.all(|(a, b)| a == b || [a, b].iter().any(|it| matches!(*it, ".." | "*" | "")))
}
