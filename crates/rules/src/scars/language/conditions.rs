//! The part of the language that speaks of tools and their arguments.

use super::parser::{one_or, starts_anew, take_or};
use super::scanner::{Parsed, Scanner};
use super::{CallPattern, Condition, HOOK_TOOLS, Pattern, Source, SourceOrigin, Test};
use crate::scars::memory::id_of;

const OPERATORS: [&str; 6] = ["~", "=", "under", "not under", "matches", "tainted_by"];

fn tool(scanner: &mut Scanner) -> Parsed<String> {
    let tools = HOOK_TOOLS.map(|(tool, _)| tool);
    let fix = "name one of shell, read_file, write_file, http and mcp, or an MCP tool";
    let name = scanner.name("a tool", fix)?;
    Ok(tools.into_iter().find(|it| it.eq_ignore_ascii_case(&name)).map_or(name, str::to_owned))
}

fn field(scanner: &mut Scanner) -> Parsed<String> {
    scanner.name("a field", "name an argument, such as `command`, `path` or `url`")
}

pub fn call_pattern(scanner: &mut Scanner) -> Parsed<CallPattern> {
    let tool = tool(scanner)?;
    let condition = scanner.take("where").then(|| any(scanner, true)).transpose()?;
    Ok(CallPattern { tool, condition })
}

/// `flow SOURCE [field F] to SINK [field G]` is another spelling of `tainted_by`.
pub fn flow(scanner: &mut Scanner) -> Parsed<Pattern> {
    let source = source(scanner)?;
    scanner.expect("to", "write it as `never flow read_file to http`")?;
    let tool = tool(scanner)?;
    let field = scanner.take("field").then(|| field(scanner)).transpose()?;
    Ok(Pattern::Call(CallPattern { tool, condition: Some(Condition::Test(field, source)) }))
}

fn source(scanner: &mut Scanner) -> Parsed<Test> {
    let start = scanner.place();
    let tool = tool(scanner)?;
    let filter =
        |scanner: &mut Scanner| (!scanner.sees(")")).then(|| any(scanner, false)).transpose();
    let condition = if scanner.take("(") { scanner.bracketed(filter)? } else { None };
    let field = scanner.take("field").then(|| field(scanner)).transpose()?;
    let text = scanner.since(start).trim_end_matches("()").to_owned();
    let origin = SourceOrigin::Calls(CallPattern { tool, condition }, field);
    Ok(Test::Tainted(Box::new(Source { id: id_of(&text), text, origin })))
}

/// `and` binds more tightly than `or`.
fn any(scanner: &mut Scanner, may_taint: bool) -> Parsed<Condition> {
    let mut choices = Vec::new();
    loop {
        let mut parts = vec![condition(scanner, may_taint)?];
        loop {
            let place = scanner.place();
            if !scanner.take("and") || starts_anew(scanner) && !sees_test(scanner) {
                scanner.go_to(place);
                break;
            }
            parts.push(condition(scanner, may_taint)?);
        }
        choices.push(one_or(parts, Condition::All));
        if !take_or(scanner, |next| next.sees("(") || sees_test(next)) {
            return Ok(one_or(choices, Condition::Any));
        }
    }
}

/// Whether a field and an operator come next.
fn sees_test(scanner: &Scanner) -> bool {
    let mut ahead = Scanner::new(scanner.rest());
    field(&mut ahead).is_ok() && (ahead.sees_any(&OPERATORS) || ahead.sees("contains"))
}

fn condition(scanner: &mut Scanner, may_taint: bool) -> Parsed<Condition> {
    if scanner.take("(") {
        return scanner.bracketed(|scanner| any(scanner, may_taint));
    }
    let field = Some(field(scanner)?);
    if may_taint && scanner.take("tainted_by") {
        return Ok(Condition::Test(field, source(scanner)?));
    }
    let is_negated = scanner.take("not");
    let operand: fn(&mut Scanner) -> Parsed<Test> = if is_negated {
        scanner.expect("under", "write `not under \"folder/\"`")?;
        |it| it.filled_string().map(Test::NotUnder)
    } else if scanner.take("under") {
        |it| it.filled_string().map(Test::Under)
    } else if scanner.take("=~") || scanner.take("matches") {
        |it| it.regex().map(Test::Has)
    } else if scanner.take("~") || scanner.take("contains") {
        |it| it.text().map(Test::Has)
    } else if scanner.take("==") || scanner.take("=") {
        |it| it.value().map(Test::Equals)
    } else {
        return Err(
            scanner.expected_one_of("an operator", &OPERATORS[..5 + usize::from(may_taint)])
        );
    };
    let mut tests = vec![Condition::Test(field.clone(), operand(scanner)?)];
    while take_or(scanner, |next| next.sees_text() && !sees_test(next)) {
        tests.push(Condition::Test(field.clone(), operand(scanner)?));
    }
    // `not under "a" or "b"` means under neither.
    Ok(one_or(tests, if is_negated { Condition::All } else { Condition::Any }))
}
