//! The spellings of programs, subcommands and options that mean the same.
//!
//! | Written | Means |
//! |---|---|
//! | `rm, container rm` | spellings of one subcommand; the first is the one we use |
//! | `--force\|-f` | spellings of one option, likewise |
//! | `--message\|-m=` | it takes a value |
//! | `--gpg-sign\|-S?` | it may have a value, hard against it |
//! | `--delete+--force\|-D` | `-D` stands for both |
//!
//! An option needs an entry only if it has a second spelling, takes a value or may be shortened.

mod development;
mod operations;
mod utilities;

pub struct Program {
    /// The first is the one we use.
    pub names: &'static str,
    /// Those that hold for every subcommand.
    pub options: &'static str,
    /// Each with its own options.
    pub subcommands: &'static [(&'static str, &'static str)],
    /// The subcommand that is meant when the first operand is none of them.
    pub implied: &'static str,
    pub style: Style,
    /// `pattern => command` must fit and `pattern /> command` must not.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run the examples"))]
    pub examples: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Getopt,
    /// A long option may be cut short.
    Abbreviating,
    /// `-name` is one option, and the same as `--name`.
    SingleDash,
}

const fn program(names: &'static str, options: &'static str) -> Program {
    Program { names, options, subcommands: &[], implied: "", style: Style::Getopt, examples: &[] }
}

impl Program {
    const fn subcommands(self, subcommands: &'static [(&'static str, &'static str)]) -> Self {
        Self { subcommands, ..self }
    }

    const fn implied(self, implied: &'static str) -> Self {
        Self { implied, ..self }
    }

    const fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    const fn examples(self, examples: &'static [&'static str]) -> Self {
        Self { examples, ..self }
    }
}

pub fn all() -> impl Iterator<Item = &'static Program> {
    [development::PROGRAMS, operations::PROGRAMS, utilities::PROGRAMS].into_iter().flatten()
}
