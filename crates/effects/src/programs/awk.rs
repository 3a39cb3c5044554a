//! `awk`, and other small languages in which all that we follow is a string handed to a shell.

use jackstay_model::WriteMode;

use super::text::map_lines;
use super::{Args, Invocation, rewriting};
use crate::machine::Machine;
use crate::marks;
use crate::shell::unescape;

/// A string literal, with the code on each side of it.
pub struct Literal<'c> {
    pub before: &'c str,
    pub text: String,
    after: &'c str,
}

pub fn awk(machine: &mut Machine, call: &Invocation) {
    let args = Args::parse(call.arguments, "-F -v -f -i -e --file --include --assign");
    let from_file = args.value("-f --file").map(|path| machine.read(path).text(machine));
    let program = from_file.as_deref().or(args.value("-e"));
    let files = args.operands_from(usize::from(program.is_none()));
    let files: Vec<&str> = files.iter().copied().filter(|operand| !operand.contains('=')).collect();
    let program = program.unwrap_or(args.operand(0));
    run_shell_calls(machine, program, &["system("]);
    let mut extra = crate::machine::Stream::default();
    for Literal { before, text, after } in literals(program) {
        let prints = before
            .rsplit([';', '{', '\n'])
            .next()
            .is_some_and(|it| it.contains("print") || it.len() == before.len());
        if before.ends_with('|') && !before.ends_with("||") {
            let input = machine.input().rewritten();
            machine.feeding(input, |machine| machine.run_shell(&text));
        } else if after.starts_with('|') && !after.starts_with("||") {
            machine.run_shell(&text);
        } else if before.ends_with('<') && before.contains("getline") {
            extra.append(machine.read(&text));
        } else if before.ends_with('>')
            && prints
            && program.contains("print")
            && text.contains(['.', '/'])
        {
            machine.write_unknown(&text);
        } else if before.ends_with("ENVIRON[") {
            extra.append(machine.expansion_of(&text).into());
        }
    }
    let variables = args.values("-v --assign");
    if args.values("-i --include").contains(&"inplace") {
        for path in files {
            machine.revise(path, |machine, text| {
                rewriting::awk(machine, text.into(), program, &variables).text(machine)
            });
            machine.touch(path, WriteMode::Edit);
        }
        return;
    }
    let input = machine.read_all(&files);
    let squeezed = program.replace(' ', "");
    let field =
        squeezed.strip_prefix("{print$").and_then(|it| it.strip_suffix('}')?.parse::<usize>().ok());
    extra.append(match field.filter(|_| !args.has("-F")) {
        Some(field @ 1..) => map_lines(input, move |line| {
            let word = line.split_whitespace().nth(field - 1);
            word.filter(|_| marks::is_known(line))
                .map_or_else(|| marks::derived([line]), str::to_owned)
        }),
        _ if machine.follows_text() => rewriting::awk(machine, input, program, &variables),
        _ => input.rewritten(),
    });
    machine.print(extra);
}

/// Runs the strings that `code` passes to one of `calls`. Whatever is joined to one is unknown.
pub fn run_shell_calls(machine: &mut Machine, code: &str, calls: &[&str]) {
    for Literal { before, mut text, after } in literals(code) {
        let before = before.replace(" (", "(");
        if calls.iter().any(|call| before.ends_with(call)) {
            if !after.is_empty() && !after.starts_with([')', ',', '\n']) {
                text.push(marks::UNKNOWN);
            }
            machine.run_shell(&text);
        }
    }
}

pub fn literals(code: &str) -> Vec<Literal<'_>> {
    let mut found: Vec<Literal> = Vec::new();
    let (mut code_start, mut position) = (0, 0);
    while let Some(offset) = code[position..].find(['"', '/']) {
        let open = position + offset;
        let (before, quote) =
            (code[code_start..open].trim_matches([' ', '\t']), code.as_bytes()[open]);
        position = open + 1;
        let starts_regex = before.is_empty() && found.is_empty()
            || before.ends_with(['(', '{', '}', ';', ',', '!', '~', '&', '|', '\n']);
        if quote == b'/' && !starts_regex {
            continue;
        }
        let mut escaped = false;
        let Some(length) = code[position..].bytes().position(|byte| {
            let closes = byte == quote && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        }) else {
            break;
        };
        let text = unescape(&code[position..position + length]);
        position += length + 1;
        if quote == b'"' {
            found.push(Literal {
                before,
                text,
                after: code[position..].trim_start_matches([' ', '\t']),
            });
            code_start = position;
        }
    }
    found
}
