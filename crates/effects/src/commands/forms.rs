//! The table, arranged for look-up. A program's entry is worked through when it is first needed.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::table::{self, Program, Style};

/// A program, or one of its subcommands.
#[derive(Default)]
pub struct Level {
    /// The subcommand in the spelling that we use.
    pub path: Vec<&'static str>,
    /// The options that take a value, as `Args` wants them.
    pub valued: String,
    /// Our spellings of the options whose value is optional, and so has to be attached.
    optional: Vec<&'static str>,
    /// From each spelling of an option to the one that we use.
    options: HashMap<&'static str, &'static str>,
    pub below: HashMap<&'static str, Level>,
}

pub struct Forms {
    pub name: &'static str,
    pub program: &'static Program,
    pub top: Level,
}

type Index = HashMap<&'static str, (&'static Program, OnceLock<Forms>)>;

pub fn of(name: &str) -> Option<&'static Forms> {
    static INDEX: LazyLock<Index> = LazyLock::new(|| {
        let entries = |program: &'static Program| {
            program.names.split(' ').map(move |name| (name, (program, OnceLock::new())))
        };
        table::all().flat_map(entries).collect()
    });
    let (program, forms) = INDEX.get(name)?;
    Some(forms.get_or_init(|| Forms::new(program)))
}

impl Forms {
    fn new(program: &'static Program) -> Self {
        let mut top = Level::default();
        top.learn(program.options, program.style);
        for (spellings, options) in program.subcommands {
            let ours = spellings.split(", ").next().unwrap_or_default();
            for spelling in spellings.split(", ") {
                let level = spelling.split(' ').fold(&mut top, |above, word| {
                    let path = [&above.path[..], &[word]].concat();
                    above.below.entry(word).or_insert(Level { path, ..Level::default() })
                });
                level.path = ours.split(' ').collect();
                level.learn(options, program.style);
            }
        }
        top.hand_down(program.style);
        Self { name: program.names.split(' ').next().unwrap_or_default(), program, top }
    }
}

impl Level {
    fn learn(&mut self, options: &'static str, style: Style) {
        for option in options.split_ascii_whitespace() {
            let spellings = option.trim_end_matches(['=', '?']);
            let ours = spellings.split('|').next().unwrap_or_default();
            self.optional.extend(option.ends_with('?').then_some(ours));
            for spelling in spellings.split('|').filter(|it| !it.contains('+')) {
                self.add(spelling, ours, option.ends_with('='), style);
            }
        }
    }

    fn add(&mut self, spelling: &'static str, ours: &'static str, is_valued: bool, style: Style) {
        self.options.insert(spelling, ours);
        if is_valued {
            self.valued.extend([spelling, " "]);
            if style == Style::SingleDash {
                self.valued.extend(["-", spelling, " "]);
            }
        }
    }

    /// A subcommand has the options from above it, unless it gives them another meaning.
    fn hand_down(&mut self, style: Style) {
        let valued: Vec<&str> = self.valued.split(' ').collect();
        for level in self.below.values_mut() {
            for (spelling, ours) in &self.options {
                if !level.options.contains_key(spelling) {
                    level.add(spelling, ours, valued.contains(spelling), style);
                }
            }
            level.hand_down(style);
        }
    }

    /// `-auno` as `-a` and `--untracked-files=no`. None if `word` has no such value in it.
    pub fn detach_value(&self, word: &str) -> Option<Vec<String>> {
        let letters = word
            .strip_prefix('-')
            .filter(|it| !it.starts_with('-') && !self.optional.is_empty())?;
        for (at, letter) in letters.char_indices() {
            let (name, value) = (format!("-{letter}"), &letters[at + letter.len_utf8()..]);
            if value.is_empty() || crate::programs::listed(&self.valued, &name) {
                break;
            } else if let Some(ours) =
                self.options.get(&*name).filter(|it| self.optional.contains(it))
            {
                let before = (at > 0).then(|| word[..=at].to_owned());
                return Some(before.into_iter().chain([format!("{ours}={value}")]).collect());
            }
        }
        None
    }

    /// The option of which `given` looks like a slip. The table is not whole, so a shorter form or
    /// a plural may be an option of its own.
    pub fn meant_by(&self, given: &str) -> Option<&'static str> {
        let is_near = |known: &&str| {
            !known.starts_with(given)
                && given.strip_suffix('s') != Some(known)
                && strsim::osa_distance(given, known) == 1
        };
        let is_unknown =
            given.starts_with("--") && given.len() >= 6 && !self.options.contains_key(given);
        self.options.keys().copied().filter(|_| is_unknown).filter(is_near).min()
    }

    /// Our spelling of an option, with `+` between the options if it stands for several.
    pub fn option(&self, given: &str, style: Style) -> Option<&'static str> {
        let exact = self.options.get(given).copied();
        if exact.is_some() || style != Style::Abbreviating || !given.starts_with("--") {
            return exact;
        }
        let mut longer = self.options.iter().filter(|(full, _)| full.starts_with(given));
        let (_, first) = longer.next()?;
        longer.all(|(_, other)| other == first).then_some(first)
    }
}
