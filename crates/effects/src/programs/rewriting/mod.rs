//! The text that stream editors leave behind, worked out only when a rule asks for it.

mod sed_script;
mod substitution;

use super::awk::literals;
use super::regex::Dialect;
use super::{Args, Invocation};
use crate::machine::{Machine, Stream};
use sed_script::Script;
pub use substitution::Substitution;
use substitution::{delimited, plain};

/// After one of these, a string in awk, Perl or Ruby is looked for and not written.
const SEEKERS: [&str; 9] = ["sub(", "sub!(", "~", "==", "!=", " eq", " ne", "include?(", "$0,"];

pub fn sed(machine: &mut Machine, text: String, script: &str, args: &Args) -> String {
    let is_extended = args.has("-E -r --regexp-extended");
    let script =
        Script::parse(script, if is_extended { Dialect::Extended } else { Dialect::Basic });
    let is_quiet = args.has("-n --quiet --silent");
    let result = script.run(machine, &text, is_quiet, args.has("-z --null-data"));
    result.unwrap_or_else(|| {
        let edits: String = script.edits().map(|(old, new)| machine.unplaced(&old, &new)).collect();
        // With `-n` only some lines come through, and we cannot tell which.
        if is_quiet { crate::marks::derived([edits.as_str()]) } else { text + &edits }
    })
}

/// `perl -p` and `ruby -p`. With `is_whole`, the code sees the file at once and not line by line.
pub fn line_loop(machine: &mut Machine, mut text: String, code: &str, is_whole: bool) -> String {
    let (substitutions, rest) = perl_substitutions(code);
    let is_exact = rest.chars().all(|it| it == ';' || it.is_whitespace());
    for substitution in substitutions {
        text = if is_exact {
            substitution.apply_or_mark(machine, text, is_whole)
        } else {
            text + &substitution.mark(machine)
        };
    }
    text + &strings_written(machine, &rest, "")
}

/// The `s///` operators in `code`, and the code without them.
fn perl_substitutions(mut code: &str) -> (Vec<Substitution>, String) {
    let (mut found, mut others) = (Vec::new(), String::new());
    while let Some(first) = code.chars().next() {
        let starts_word =
            !others.ends_with(|it: char| it.is_alphanumeric() || "$@%_\\".contains(it));
        match code.strip_prefix('s').filter(|_| starts_word).and_then(perl_substitution) {
            Some((substitution, rest)) => {
                found.push(substitution);
                code = rest;
            }
            None => {
                others.push(first);
                code = &code[first.len_utf8()..];
            }
        }
    }
    (found, others)
}

fn perl_substitution(code: &str) -> Option<(Substitution, &str)> {
    let open = code.chars().next().filter(|it| "/|#!,@~:%{".contains(*it))?;
    let close = if open == '{' { '}' } else { open };
    let (pattern, rest) = delimited(&code[1..], close)?;
    let rest = if open == '{' { rest.trim_start().strip_prefix('{')? } else { rest };
    let (replacement, rest) = delimited(rest, close)?;
    let (flags, rest) =
        rest.split_at(rest.find(|it: char| !it.is_ascii_lowercase()).unwrap_or(rest.len()));
    let modes: String = flags.chars().filter(|it| "ims".contains(*it)).collect();
    let pattern = if modes.is_empty() { pattern } else { format!("(?{modes}){pattern}") };
    Some((Substitution::like_perl(&pattern, &replacement, flags.contains('g')), rest))
}

/// What an awk program prints: the lines of `input` if it passes them on, and its own strings.
pub fn awk(machine: &mut Machine, input: Stream, program: &str, variables: &[&str]) -> Stream {
    let squeezed = program.replace([' ', '\n'], "");
    let passes_lines = squeezed.ends_with(['1', '/'])
        || ["print}", "print;", "$0"].iter().any(|it| squeezed.contains(it));
    let mut output = if passes_lines { input } else { input.rewritten() };
    let values: Vec<&str> = variables.iter().filter_map(|it| Some(it.split_once('=')?.1)).collect();
    output.append(strings_written(machine, program, &values.join("\n")).into());
    output
}

/// A mark for the strings in `code` and for `given`, if there are any.
fn strings_written(machine: &mut Machine, code: &str, given: &str) -> String {
    let (mut old, mut new) = (String::new(), given.to_owned());
    for (_, rest) in code.match_indices("sub(/").map(|(at, name)| code.split_at(at + name.len())) {
        old.extend(delimited(rest, '/').map(|(pattern, _)| plain(&pattern) + "\n"));
    }
    for literal in literals(code) {
        let is_sought = SEEKERS.iter().any(|it| literal.before.ends_with(it));
        if is_sought { &mut old } else { &mut new }.extend([&literal.text, "\n"]);
    }
    if new.is_empty() { String::new() } else { machine.unplaced(&old, &new) }
}

/// The lines that `head` or `tail` lets through, so that a file put together from both is not doubled.
pub fn one_end(input: Stream, call: &Invocation) -> Stream {
    let args = Args::parse(call.arguments, "-n -c --lines --bytes");
    let bare = call
        .arguments
        .iter()
        .find_map(|it| it.strip_prefix('-').filter(|it| it.parse::<usize>().is_ok()));
    let written = args.value("-n --lines").or(bare).unwrap_or("10");
    let count = written.trim_start_matches('-').parse::<usize>().ok();
    let Some(count) = count.filter(|_| !args.has("-c --bytes")) else { return input.rewritten() };
    let (is_head, sign) = (call.name == "head", written.chars().next());
    input.filtered(move |text| {
        let lines = text.split_inclusive('\n');
        let others = lines.clone().count().saturating_sub(count);
        match (is_head, sign) {
            _ if !crate::marks::is_known(text) => text.to_owned(),
            (true, Some('-')) => lines.take(others).collect(),
            (true, _) => lines.take(count).collect(),
            (false, Some('+')) => lines.skip(count.saturating_sub(1)).collect(),
            (false, _) => lines.skip(others).collect(),
        }
    })
}

/// `ed` and `ex`, whose commands are like sed's except that added text ends at a lone dot.
pub fn line_editor(machine: &mut Machine, args: &Args) {
    let script = args.values("-c").join("\n") + "\n" + &machine.stdin_text();
    let (mut lines, mut edits) = (script.lines(), String::new());
    while let Some(line) = lines.next() {
        let command =
            line.trim_start_matches(|it: char| it.is_ascii_digit() || ",%$.".contains(it));
        if matches!(command.rsplit('/').next(), Some("a" | "i" | "c")) && !command.starts_with('s')
        {
            let added: Vec<&str> = lines.by_ref().take_while(|line| *line != ".").collect();
            edits += &machine.unplaced("", &added.join("\n"));
        } else {
            let script = Script::parse(command, Dialect::Basic);
            edits.extend(script.edits().map(|(old, new)| machine.unplaced(&old, &new)));
        }
    }
    args.operands.iter().for_each(|path| machine.revise(path, |_, text| text + &edits));
}

pub fn sd(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-f -n --flags --max-replacements");
    if args.has("-p --preview") {
        return machine.run_unknown(call);
    }
    let (pattern, replacement) = (args.operand(0), args.operand(1));
    let change = |machine: &mut Machine, text: String| {
        if args.has("-F -s --fixed-strings --string-mode") {
            return machine.replaced(text, pattern, replacement, usize::MAX);
        }
        Substitution::like_perl(&format!("(?m){pattern}"), replacement, true)
            .apply_or_mark(machine, text, true)
    };
    for path in args.operands_from(2) {
        machine.revise(path, change);
        machine.touch(path, jackstay_model::WriteMode::Edit);
    }
    if args.operands.len() <= 2 {
        let output = machine.edited(machine.input(), change);
        machine.print(output);
    }
}

impl Machine<'_> {
    /// `input` after `change` if text is being followed, and otherwise after who knows what.
    pub(super) fn edited(
        &mut self,
        input: Stream,
        change: impl FnOnce(&mut Self, String) -> String,
    ) -> Stream {
        if !self.follows_text() {
            return input.rewritten();
        }
        let text = input.text(self);
        change(self, text).into()
    }
}
