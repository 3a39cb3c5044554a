//! A command line in one spelling. Patterns and commands are both read this way.

use std::borrow::Cow;

use super::forms::{self, Level};
use super::table::Style;
use crate::programs::{Args, listed, names_program, program_name};

const SHELLS: &str = "sh bash dash zsh ksh source .";
const INTERPRETERS: &str = "python python2* python3* pypy* node tsx ts-node ruby perl php";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    pub program: String,
    /// Where the program is, if it was named with a folder.
    pub path: Option<String>,
    /// The subcommands, then the other operands.
    pub words: Vec<Word>,
    /// How many of the first words are subcommands.
    pub subcommands: usize,
    pub options: Vec<Flag>,
    /// `--` was given.
    pub has_dashes: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    pub text: Cow<'static, str>,
    /// The option before it, if we do not know whether that takes a value.
    pub follows: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flag {
    pub name: Cow<'static, str>,
    pub value: Option<String>,
}

impl Reading {
    pub fn new(written: &str, arguments: &[String]) -> Self {
        let program = program_name(written);
        let path = written.contains('/').then(|| plain_path(written).to_owned());
        let mut reading = Self { path, ..Self::default() };
        let (name, first) = match program.as_str() {
            "docker-compose" => ("docker", Some("compose")),
            name => (without_version(name), None),
        };
        let Some(forms) = forms::of(name) else {
            reading.program = name.to_owned();
            reading.take(arguments, &Level::default(), Style::Getopt);
            let first = reading.words.iter().find(|word| word.follows.is_none());
            reading.subcommands = usize::from(first.is_some_and(|word| is_verb(&word.text)));
            return reading;
        };
        reading.program = forms.name.to_owned();
        let style = forms.program.style;
        let mut level = first.and_then(|word| forms.top.below.get(word)).unwrap_or(&forms.top);
        let mut rest = match arguments {
            [toolchain, rest @ ..] if name == "cargo" && toolchain.starts_with('+') => rest,
            all => all,
        };
        while !level.below.is_empty()
            && let [word, later @ ..] = Args::leading(rest, &level.valued).rest
            && let Some(lower) = level.below.get(word.as_str())
        {
            reading.take(&rest[..rest.len() - later.len() - 1], level, style);
            (level, rest) = (lower, later);
        }
        reading.words = level.path.iter().map(|word| Word::new(word)).collect();
        reading.take(rest, level, style);
        let awaits_one = !level.below.is_empty()
            && reading.words.get(level.path.len()).is_some_and(|word| is_verb(&word.text));
        reading.subcommands = level.path.len() + usize::from(awaits_one);
        if level.path.is_empty() && awaits_one && !forms.program.implied.is_empty() {
            reading.words.insert(0, Word::new(forms.program.implied));
            reading.subcommands += 1;
        }
        reading.settle_idioms();
        reading
    }

    /// The script or module that a shell or an interpreter is asked to run.
    pub fn of_script(program: &str, arguments: &[String]) -> Option<Self> {
        let is_shell = listed(SHELLS, program);
        if !is_shell && !names_program(INTERPRETERS, program) {
            return None;
        }
        if let Some(at) =
            arguments.iter().take_while(|it| it.starts_with('-')).position(|it| it == "-m")
            && let [module, rest @ ..] = &arguments[at + 1..]
        {
            return Some(Self::new(module, rest));
        }
        let args = Args::leading(arguments, "-o -O -W -X -r --require --import");
        let runs_no_file =
            if is_shell { "-c -n -s" } else { "-c -e -p --eval --print --check --test" };
        let (script, rest) = args.rest.split_first().filter(|_| !args.has(runs_no_file))?;
        Some(Self::new(script, rest))
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|option| listed(names, &option.name))
    }

    fn take(&mut self, arguments: &[String], level: &Level, style: Style) {
        let (mut detached, mut is_value) = (Vec::new(), false);
        for word in arguments {
            let parts = level.detach_value(word).filter(|_| !is_value);
            detached.extend(parts.unwrap_or_else(|| vec![word.clone()]));
            is_value = !is_value && word.starts_with('-') && listed(&level.valued, word);
        }
        let arguments = &detached[..];
        let args = match style {
            Style::SingleDash => Args::unclustered(arguments, &level.valued),
            _ => Args::parse(arguments, &level.valued),
        };
        self.has_dashes |= args.dashes.is_some();
        for (given, value) in &args.options {
            let (given, value) = match given.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (given.as_str(), *value),
            };
            let given = undoubled(given, style);
            match level.option(given, style) {
                Some(ours) => ours.split('+').for_each(|name| self.set(name.into(), value, level)),
                None => self.set(given.to_owned().into(), value, level),
            }
        }
        let mut operands = args.operands.iter().peekable();
        let mut before = "";
        for argument in arguments {
            if let Some(operand) = operands.next_if(|it| std::ptr::eq(**it, argument.as_str())) {
                let follows =
                    last_option(before, style).filter(|it| level.option(it, style).is_none());
                self.words.push(Word { text: plain_path(operand).to_owned().into(), follows });
            }
            before = argument;
        }
    }

    /// `--force=false` and a later `--no-force` both take `--force` back.
    fn set(&mut self, name: Cow<'static, str>, value: Option<&str>, level: &Level) {
        if matches!(value, Some("false" | "none")) && !listed(&level.valued, &name) {
            return self.options.retain(|it| it.name != name);
        }
        if let Some(negated) = name.strip_prefix("--no-") {
            self.options.retain(|it| it.name.strip_prefix("--") != Some(negated));
        }
        self.options.push(Flag { name, value: value.map(|it| plain_path(it).to_owned()) });
    }

    /// Spellings that turn an operand into an option, or the other way.
    fn settle_idioms(&mut self) {
        match (self.program.as_str(), self.words.first().map(|word| &*word.text)) {
            ("git", Some("push")) => {
                for refspec in self.words.iter_mut().skip(2) {
                    let implied = [('+', "--force"), (':', "--delete")];
                    for (_, name) in implied.into_iter().filter(|it| refspec.text.starts_with(it.0))
                    {
                        self.options.push(Flag { name: name.into(), value: None });
                    }
                    let target = refspec.text.rsplit([':', '+']).next().unwrap_or_default();
                    refspec.text = target.trim_start_matches("refs/heads/").to_owned().into();
                }
            }
            ("terraform", Some("apply")) if self.has("-destroy") => {
                self.options.retain(|it| it.name != "-destroy");
                self.words[0] = Word::new("destroy");
            }
            ("yarn", None) if self.options.is_empty() => {
                (self.words, self.subcommands) = (vec![Word::new("install")], 1);
            }
            _ => {}
        }
    }
}

impl Word {
    fn new(text: &'static str) -> Self {
        Self { text: text.into(), follows: None }
    }
}

fn undoubled(option: &str, style: Style) -> &str {
    if style == Style::SingleDash && option.starts_with("--") { &option[1..] } else { option }
}

/// The option in `word` that could take the next word as its value.
fn last_option(word: &str, style: Style) -> Option<String> {
    if !word.starts_with('-') || word.contains('=') || matches!(word, "-" | "--") {
        None
    } else if word.starts_with("--") || style == Style::SingleDash {
        Some(undoubled(word, style).to_owned())
    } else {
        word.chars().last().map(|letter| format!("-{letter}"))
    }
}

/// Whether a word could be a subcommand, rather than a path, a number or a setting.
pub fn is_verb(word: &str) -> bool {
    word.starts_with(|it: char| it.is_ascii_lowercase())
        && word.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_:".contains(&it))
}

/// `pip3.12` is `pip`.
pub fn without_version(name: &str) -> &str {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    if matches!(stem, "pip" | "python") { stem } else { name }
}

/// Without a leading `./` or a trailing `/`.
fn plain_path(path: &str) -> &str {
    match path.trim_start_matches("./").trim_end_matches('/') {
        "" if path.starts_with('.') => ".",
        "" => path,
        plain => plain,
    }
}
