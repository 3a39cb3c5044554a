//! Rules, and the patterns in them.

use jackstay_effects::commands::CommandPattern;
use jackstay_model::text::shorten;

use super::conditions::{call_pattern, flow};
use super::scanner::{Parsed, Scanner};
use super::{Clause, Event, Pattern, Prerequisite, Source, SourceOrigin, Verb};
use crate::scars::glob::Glob;
use crate::scars::memory::id_of;

const LONGEST_RULE: usize = 16 << 10;

const VERBS: [&str; 6] = ["run", "write", "delete", "send", "read", "call"];
const OPENINGS: [&str; 5] = ["never", "must", "all_of", "any_of", "not"];

/// Taken for operands, these would make a rule that never fires.
const NOT_OPERANDS: [&str; 9] =
    ["without", "unless", "except", "after", "when", "where", "containing", "instead", "if"];

/// The same, in the middle of a command. At its end one may be an operand, as in `radio wifi on`.
const PREPOSITIONS: [&str; 10] =
    ["to", "on", "onto", "into", "in", "from", "with", "for", "against", "but"];

pub fn parse(text: &str) -> Parsed<Clause> {
    if text.len() > LONGEST_RULE {
        let message = format!("it is longer than {} KiB", LONGEST_RULE >> 10);
        return Err(Scanner::new("").error(message, "make several scars of it"));
    }
    let scanner = &mut Scanner::new(text);
    let clause = joined(scanner)?;
    match scanner.rest() {
        "" => Ok(clause),
        _ if scanner.sees(";") || scanner.sees_any(&OPENINGS) => {
            Err(scanner.error("a second rule starts here", "write `all_of(RULE; RULE)`"))
        }
        _ if scanner.sees("before") => {
            Err(scanner.error("`before` goes with `must`", "write `must run A before B`"))
        }
        _ => {
            Err(scanner.expected_one_of("the end", &["where", "and", "or", "before", "containing"]))
        }
    }
}

fn joined(scanner: &mut Scanner) -> Parsed<Clause> {
    let mut clauses = vec![clause(scanner)?];
    while scanner.take("and") {
        if !scanner.sees_any(&OPENINGS) {
            let fix = "write `or` to name one more thing, or `and never ...` for another rule";
            return Err(scanner.expected("another rule", fix));
        }
        clauses.push(clause(scanner)?);
    }
    if scanner.sees("or") {
        let fix = "write `all_of(A; B)` if both rules must hold, or `any_of(A; B)` if one will do";
        return Err(scanner.error("`or` between two rules has two meanings", fix));
    }
    Ok(one_or(clauses, Clause::All))
}

pub fn one_or<T>(mut items: Vec<T>, group: fn(Vec<T>) -> T) -> T {
    if items.len() == 1 { items.remove(0) } else { group(items) }
}

fn clause(scanner: &mut Scanner) -> Parsed<Clause> {
    let start = scanner.place();
    let event = |scanner: &Scanner, pattern, unless_after| Event {
        id: id_of(scanner.since(start)),
        text: scanner.since(start).trim_end().to_owned(),
        pattern,
        unless_after,
    };
    if scanner.take("all_of") {
        group(scanner).map(Clause::All)
    } else if scanner.take("any_of") {
        group(scanner).map(Clause::Any)
    } else if scanner.take("not") {
        scanner.expect("(", "write `not(RULE)`")?;
        scanner.bracketed(joined).map(Clause::negated)
    } else if scanner.take("never") {
        let pattern = if scanner.take("flow") { flow(scanner)? } else { patterns(scanner, None)? };
        Ok(Clause::Never(event(scanner, pattern, None)))
    } else if !scanner.take("must") {
        Err(match scanner.next_word().to_lowercase().replace(['\'', '’'], "").as_str() {
            "dont" | "do" | "no" | "avoid" | "stop" | "forbid" | "block" | "ban" => {
                scanner.error("a rule that forbids starts with `never`", "write `never run ...`")
            }
            "always" | "should" | "require" | "run" => scanner
                .error("a rule that demands starts with `must`", "write `must run A before B`"),
            _ => scanner.expected_one_of("a rule", &OPENINGS),
        })
    } else if scanner.take("finish") {
        let ok = scanner.take("ok");
        if !ok && !scanner.take("failed") {
            return Err(scanner.expected_one_of("an outcome", &["ok", "failed"]));
        }
        Ok(Clause::Finish { ok })
    } else if scanner.sees_any(&["not", "never"]) {
        Err(scanner.error("a rule that forbids starts with `never`", "write `never run ...`"))
    } else {
        let (place, verb) = (scanner.place(), verb_ahead(scanner));
        let first = patterns(scanner, None)?;
        let written = scanner.since(place);
        if !scanner.take("before") {
            return Ok(Clause::Must(event(scanner, first, None)));
        }
        let is_check = first.alternatives().iter().all(|it| matches!(it, Pattern::Run(_)));
        let text = if is_check { &written["run".len()..] } else { written }.trim().to_owned();
        let first = Prerequisite { id: id_of(written), text, pattern: first, is_check };
        let then = patterns(scanner, verb)?;
        Ok(Clause::Never(event(scanner, then, Some(first))))
    }
}

fn group(scanner: &mut Scanner) -> Parsed<Vec<Clause>> {
    scanner.expect("(", "write `all_of(RULE; RULE)` or `any_of(RULE; RULE)`")?;
    scanner.bracketed(|scanner| {
        let mut clauses = vec![joined(scanner)?];
        while scanner.take(";") && !scanner.sees(")") {
            clauses.push(joined(scanner)?);
        }
        Ok(clauses)
    })
}

/// In `must call read before write`, the last word is a tool.
fn verb_ahead(scanner: &Scanner) -> Option<&'static str> {
    let verb = VERBS.into_iter().find(|verb| scanner.sees(verb))?;
    let after = Scanner::new(&scanner.rest()[verb.len()..]);
    let stands_alone = after.next_word().is_empty() || after.sees_any(&["where", "or", "before"]);
    (!stands_alone).then_some(verb)
}

/// Takes an `or` if what follows it passes `test`.
pub fn take_or(scanner: &mut Scanner, test: impl Fn(&Scanner) -> bool) -> bool {
    let place = scanner.place();
    let is_taken = scanner.take("or") && test(scanner);
    if !is_taken {
        scanner.go_to(place);
    }
    is_taken
}

/// Whether what comes next starts a pattern or a rule of its own.
pub fn starts_anew(scanner: &Scanner) -> bool {
    verb_ahead(scanner).is_some() || scanner.sees_any(&OPENINGS)
}

/// Patterns joined by `or`. One with no verb has that of the one before it, or else `verb`.
fn patterns(scanner: &mut Scanner, mut verb: Option<&'static str>) -> Parsed<Pattern> {
    let mut all = Vec::new();
    loop {
        let written = match verb {
            Some(_) => verb_ahead(scanner),
            None => VERBS.into_iter().find(|verb| scanner.sees(verb)),
        };
        verb = written.filter(|verb| scanner.take(verb)).or(verb);
        all.push(match verb {
            Some("run") => command(scanner)?,
            Some("call") => Pattern::Call(call_pattern(scanner)?),
            Some(verb) => files(scanner, verb)?,
            None => return Err(unknown_verb(scanner)),
        });
        if !take_or(scanner, |next| !next.sees_any(&OPENINGS)) {
            return Ok(one_or(all, Pattern::Either));
        }
    }
}

fn unknown_verb(scanner: &Scanner) -> super::RuleError {
    let meant = match scanner.next_word().to_lowercase().as_str() {
        "edit" | "modify" | "change" | "touch" | "create" | "overwrite" => "write",
        "remove" | "rm" => "delete",
        "use" | "execute" | "exec" => "run",
        "upload" | "leak" | "share" => "send",
        word => {
            let verbs = [&VERBS[..], &["flow", "finish"]].concat();
            let is_slip =
                verbs.iter().any(|verb| strsim::osa_distance(verb, word) <= 1 + verb.len() / 5);
            if is_slip || !word.starts_with(|it: char| it.is_alphabetic() || "`./".contains(it)) {
                return scanner.expected_one_of("a verb", &verbs);
            }
            let command = scanner.rest().replace('`', "");
            let fix = format!(
                "write `run {}`, or another of {}",
                shorten(&command, 60),
                VERBS.join(", ")
            );
            return scanner.expected("a verb", fix);
        }
    };
    scanner.expected("a verb", format!("write `{meant}`"))
}

fn command(scanner: &mut Scanner) -> Parsed<Pattern> {
    let (start, mut words) = (scanner.place(), Vec::new());
    while !scanner.sees_any(&["or", "and", "before"]) {
        let next = scanner.next_word();
        if scanner.sees_any(&NOT_OPERANDS) {
            let fix = "write `must run A before B` for an order, or put an operand in quotes";
            return Err(scanner.error(format!("`{next}` is not part of a `run` rule"), fix));
        } else if words.len() > 1 && scanner.sees_any(&PREPOSITIONS) && has_operand_after(scanner) {
            let fix = "write the command as it is typed, as in `run git push --force origin main`, \
                or put an operand in quotes";
            return Err(scanner.error(format!("`{next}` would be taken for an operand"), fix));
        } else if next.ends_with(',') && !next.contains(['"', '\'']) {
            return Err(scanner
                .error("a comma would be part of the command", "write `or` between two commands"));
        } else if next.starts_with('`') && words.is_empty() {
            return Err(scanner.error("a command needs no backticks", "leave them out"));
        } else if next.starts_with(['|', '&', '>', '<', '`']) {
            let fix = "name one command, or write `never call shell where command ~ \"text\"`";
            return Err(scanner.error("`run` takes one command, with no shell syntax", fix));
        }
        let Some(word) = scanner.word()? else { break };
        words.push(word);
    }
    if let [whole] = words.as_slice() {
        words = whole.split_whitespace().map(str::to_owned).collect();
    }
    if words.is_empty() {
        return Err(scanner.expected("a command", "write it as `run git push --force`"));
    }
    let pattern = CommandPattern::new(&words);
    pattern.map(Pattern::Run).map_err(|fix| scanner.error_at(start, "no command can fit this", fix))
}

fn has_operand_after(scanner: &Scanner) -> bool {
    let after = Scanner::new(&scanner.rest()[scanner.next_word().len()..]);
    !after.next_word().is_empty() && !after.sees_any(&["or", "and", "before"])
}

fn files(scanner: &mut Scanner, verb: &str) -> Parsed<Pattern> {
    if verb == "write" {
        scanner.take("to");
    }
    let (start, mut globs) = (scanner.place(), Vec::new());
    loop {
        let place = scanner.place();
        let word = if scanner.sees("containing") { None } else { scanner.word()? };
        let Some(word) = word else {
            return Err(scanner.expected("a path", format!("write it as `{verb} \"src/**\"`")));
        };
        let unusable = |fix| scanner.error_at(place, "no path can fit this", fix);
        globs.extend(Glob::each_in(&word).map_err(unusable)?);
        if !take_or(scanner, |next| !starts_anew(next)) {
            break;
        }
    }
    if scanner.sees("containing") && verb != "write" {
        return Err(scanner.error("`containing` goes with `write` alone", "leave it out"));
    }
    Ok(match verb {
        "send" => {
            let text = scanner.since(start).trim_end().to_owned();
            Pattern::Send(Source { id: id_of(&text), text, origin: SourceOrigin::Files(globs) })
        }
        "read" => Pattern::Files { verb: Verb::Read, globs },
        "delete" => Pattern::Files { verb: Verb::Delete, globs },
        _ if scanner.take("containing") => {
            let mut texts = vec![scanner.text()?];
            while take_or(scanner, |next| next.sees_text()) {
                texts.push(scanner.text()?);
            }
            Pattern::Adds { globs, texts }
        }
        _ => Pattern::Files { verb: Verb::Write, globs },
    })
}
