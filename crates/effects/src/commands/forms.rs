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
            let spellings = option.trim_end_matches('=');
            let ours = spellings.split('|').next().unwrap_or_default();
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
