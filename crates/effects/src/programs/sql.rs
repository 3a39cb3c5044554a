//! Finds the SQL statements that drop or empty something.

use jackstay_model::Hazard;
use jackstay_worktree::{Zone, is_build_output};

use super::args::listed;
use crate::machine::{Follow, Machine};

/// What holds data, as against an index, a view or a function.
const HOLDERS: &str =
    "TABLE DATABASE SCHEMA KEYSPACE COLLECTION TABLESPACE OWNED USER ROLE MEASUREMENT ALL";

/// What `ALTER TABLE` can drop without losing data.
const NOT_DATA: &str = "CONSTRAINT INDEX KEY DEFAULT NOT FOREIGN PRIMARY CHECK IDENTITY";

const VERBS: &str = "DROP TRUNCATE ALTER CREATE DELETE UPDATE MATCH";

/// Words after which a verb starts a statement inside another.
const OPENERS: &str = "( ) BEGIN THEN ELSE LOOP ANALYZE";

/// Words that stand around a table's name.
const FILLERS: &str =
    ", IF NOT EXISTS FROM TABLE ONLY CASCADE RESTRICT RESTART IDENTITY TEMP TEMPORARY";

/// `file` is the database's path, where it is a file.
pub fn run_sql(machine: &mut Machine, sql: &str, file: Option<&str>) {
    if !machine.spend_on(sql) || file.is_some_and(|file| is_scratch(machine, file)) {
        return;
    }
    let statements = statements(sql);
    let is_rolled_back = match statements.as_slice() {
        [first, inside @ .., last] => {
            first[0] == "BEGIN"
                && last[0] == "ROLLBACK"
                && !inside.iter().any(|it| ends_transaction(it))
        }
        _ => false,
    };
    let mut made = std::collections::HashSet::new();
    for statement in statements.iter().filter(|_| !is_rolled_back) {
        let words: Vec<&str> = statement.iter().map(String::as_str).collect();
        for words in
            words.chunk_by(|before, word| !(listed(OPENERS, before) && listed(VERBS, word)))
        {
            if let ["CREATE", "TEMP" | "TEMPORARY", "TABLE", name, ..]
            | ["CREATE", "TABLE" | "DATABASE", name, ..] = words
            {
                made.insert(*name);
            }
            let Some((verb, names)) = destruction(words) else { continue };
            if names.is_empty() || !names.iter().all(|name| made.contains(name)) {
                let what = format!("runs {verb} {}", names.join(", ").to_lowercase());
                machine.hazard(Hazard::DataLoss, what.trim_end());
            }
        }
    }
}

fn ends_transaction(statement: &[String]) -> bool {
    match statement {
        [verb, ..] if verb == "COMMIT" => true,
        [verb] => listed("END ROLLBACK ABORT", verb),
        [verb, noun] => listed("END ROLLBACK ABORT", verb) && listed("TRANSACTION WORK", noun),
        _ => false,
    }
}

fn is_scratch(machine: &mut Machine, file: &str) -> bool {
    if file.is_empty() || file.contains(":memory:") {
        return true;
    }
    let site = machine.site;
    machine.locate(file, Follow::Links).is_some_and(|path| {
        match path.strip_prefix(site.project()) {
            Ok(inside) => inside.ancestors().skip(1).any(is_build_output),
            Err(_) => site.zone(&path) == Zone::Temp,
        }
    })
}

/// What the statement does, and to which tables.
fn destruction<'w>(words: &[&'w str]) -> Option<(String, Vec<&'w str>)> {
    let names = |from: usize, most: usize| -> Vec<&'w str> {
        words[from..].iter().copied().filter(|word| !listed(FILLERS, word)).take(most).collect()
    };
    let drops_data = || words.windows(2).any(|it| it[0] == "DROP" && !listed(NOT_DATA, it[1]));
    Some(match words {
        ["DROP", kind, ..] if listed(HOLDERS, kind) => {
            (format!("DROP {kind}"), names(2, usize::MAX))
        }
        ["TRUNCATE", next, ..] if *next != "(" => ("TRUNCATE".into(), names(1, usize::MAX)),
        ["ALTER", "TABLE", ..] if drops_data() => ("a DROP in ALTER TABLE".into(), names(2, 5)),
        ["CREATE", "OR", "REPLACE", "TABLE" | "DATABASE" | "SCHEMA", ..] => {
            ("CREATE OR REPLACE".into(), names(4, 1))
        }
        ["DELETE", "FROM", ..] | ["UPDATE", _, _, ..]
            if words[1] != "SET" && takes_every_row(words) =>
        {
            (format!("{} on every row of", words[0]), names(1, 1))
        }
        ["MATCH", "(", _, ")", "DETACH", ..] => ("DELETE on every node".into(), Vec::new()),
        _ => return None,
    })
}

fn takes_every_row(words: &[&str]) -> bool {
    // A subquery's `WHERE` is not the statement's.
    let mut depth = 0;
    let mut own = Vec::new();
    for word in words.iter().copied().take_while(|word| *word != "RETURNING") {
        depth += i32::from(word == "(");
        own.extend((depth <= 0 || word == "(").then_some(word));
        depth -= i32::from(word == ")");
    }
    match own.iter().position(|word| *word == "WHERE").map(|start| &own[start + 1..]) {
        None => !own.contains(&"LIMIT") && !own.contains(&"JOIN"),
        Some(["TRUE" | "1"] | ["ID", "IS", "NOT", "NULL"] | ["ID", ">", "0"]) => true,
        Some([left, "=", right]) => left == right,
        Some(_) => false,
    }
}

/// Each statement's words in capitals, without comments, and with `'` for each string.
fn statements(sql: &str) -> Vec<Vec<String>> {
    let (mut all, mut words) = (Vec::new(), Vec::new());
    let mut rest = sql;
    while let Some(first) = rest.chars().next() {
        let past = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |it| from + it + end.len())
        };
        let is_word =
            |it: char| it.is_alphanumeric() || "_.\"`".contains(it) || crate::marks::is_mark(it);
        let length = match first {
            _ if rest.starts_with("--") || words.is_empty() && "\\#".contains(first) => {
                past("\n", 1)
            }
            _ if rest.starts_with("/*") => past("*/", 2),
            '\'' => {
                words.push("'".to_owned());
                string_length(rest)
            }
            _ if is_word(first) => {
                let length = rest.find(|it| !is_word(it)).unwrap_or(rest.len());
                words.push(rest[..length].to_uppercase());
                length
            }
            _ => {
                if first == ';' {
                    all.push(std::mem::take(&mut words));
                } else if !first.is_whitespace() && first != '$' {
                    words.push(first.into());
                }
                first.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    all.push(words);
    all.retain(|words| !words.is_empty());
    all
}

/// Only MySQL takes `\'` for a quote inside a string, so that is assumed where a letter follows.
fn string_length(text: &str) -> usize {
    let is_escaped =
        |at: usize| text[..at].ends_with('\\') && text[at + 1..].starts_with(char::is_alphabetic);
    let mut quotes = text.match_indices('\'').skip(1).map(|(at, _)| at);
    quotes.find(|at| !is_escaped(*at)).map_or(text.len(), |at| at + 1)
}
