//! The small language in which the tables say which command lines they mean.
//!
//! | Written | Matches |
//! |---|---|
//! | `a, b` | either pattern |
//! | `volume rm` | those operands, first and in that order |
//! | `rm\|remove` | either word; `*` in a word is any text |
//! | `.. delete` | `delete` among the first few operands |
//! | `^ list` | the same, unless a verb that changes things comes before it |
//! | `!s3:*` | one or more further operands, none of them like that |
//! | `-v\|--volumes` | that option anywhere, also in a cluster or with `=value` |
//!
//! A list of the program's options is seldom needed: an operand that follows an option may be its value,
//! so it may be passed over.

use crate::machine::matches;

/// How far `..` looks. Later words are names and values, not verbs.
const FURTHEST_VERB: usize = 3;

/// After one of these, a word such as `list` is a name.
const CHANGING_VERBS: &str = "add add-* apply cancel cp create delete delete-* deploy destroy disable \
    enable import mv patch purge remove remove-* reset resize restart restore resume rm rsync set \
    set-* ssh start stop submit suspend update update-* upgrade upload";

/// Subcommands do not come later than this.
const MOST_OPERANDS: usize = 12;

pub struct CommandLine<'a> {
    options: Vec<&'a str>,
    /// Each operand, and whether it may be the value of an option.
    operands: Vec<(&'a str, bool)>,
}

impl<'a> CommandLine<'a> {
    pub fn new(arguments: &'a [String], valued: &str) -> Self {
        let mut line = Self { options: Vec::new(), operands: Vec::new() };
        let (mut follows_option, mut is_value) = (false, false);
        for argument in arguments.iter().take_while(|it| *it != "--" || arguments[0] == "--") {
            // `+nightly` picks a toolchain.
            let is_option = argument.len() > 1 && argument.starts_with(['-', '+']);
            if is_option {
                line.options.push(argument);
            } else if line.operands.len() < MOST_OPERANDS && !is_value {
                line.operands.push((argument, follows_option));
            }
            is_value = super::args::listed(valued, argument);
            follows_option = is_option && !argument.contains('=');
        }
        line
    }

    pub fn fits(&self, patterns: &str) -> bool {
        patterns.split(',').any(|pattern| {
            let (options, operands): (Vec<&str>, Vec<&str>) =
                pattern.split_ascii_whitespace().partition(|token| token.starts_with('-'));
            options.iter().all(|token| self.has_option(token)) && fits(&operands, &self.operands)
        })
    }

    fn has_option(&self, token: &str) -> bool {
        alternatives(token).any(|wanted| {
            self.options.iter().any(|given| {
                let is_cluster = wanted.len() == 2
                    && given.len() <= 5
                    && given[1..].bytes().all(|letter| letter.is_ascii_alphanumeric());
                let name = match given.split_once('=') {
                    Some((_, "false" | "none" | "0")) => "",
                    Some((name, _)) => name,
                    None => given,
                };
                matches(wanted, name)
                    || matches(wanted, given)
                    || is_cluster && given.contains(&wanted[1..])
            })
        })
    }
}

fn alternatives(token: &str) -> impl Iterator<Item = &str> {
    token.split('|')
}

fn fits(tokens: &[&str], operands: &[(&str, bool)]) -> bool {
    let Some((token, later_tokens)) = tokens.split_first() else { return true };
    let Some(((operand, may_be_value), later_operands)) = operands.split_first() else {
        return false;
    };
    if *token == ".." || *token == "^" {
        let is_passed =
            |(word, _): &&(&str, bool)| *token == ".." || !names_program(CHANGING_VERBS, word);
        let furthest = operands.iter().take(FURTHEST_VERB).take_while(is_passed).count();
        return (0..=furthest).any(|it| fits(later_tokens, &operands[it..]));
    }
    if let Some(unwanted) = token.strip_prefix('!') {
        return operands.iter().all(|(operand, _)| {
            crate::marks::is_known(operand)
                && !alternatives(unwanted).any(|word| matches(word, operand))
        });
    }
    let operand = operand.to_lowercase();
    alternatives(token).any(|word| matches(word, &operand)) && fits(later_tokens, later_operands)
        || *may_be_value && fits(tokens, later_operands)
}

/// Whether `name` is among a table entry's programs, where a last `*` is any ending.
pub fn names_program(programs: &str, name: &str) -> bool {
    programs.split_ascii_whitespace().any(|program| match program.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => program == name,
    })
}
