//! Finds the SQL statements that drop or empty something.

use jackstay_model::Hazard;
use jackstay_worktree::{Zone, is_build_output};

use super::args::listed;
use crate::machine::{Follow, Machine};

/// What holds data, as against an index, a view or a function.
const HOLDERS: &str =
    "TABLE DATABASE SCHEMA KEYSPACE COLLECTION TABLESPACE OWNED USER ROLE MEASUREMENT ALL";

/// `file` is the database's path, where it is a file.
pub fn run_sql(machine: &mut Machine, sql: &str, file: Option<&str>) {
    if !machine.spend_on(sql) {
        return;
    }
    let statements = statements(sql);
    let mut made = Vec::new();
    for (position, words) in statements.iter().enumerate() {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        if let ["CREATE", "TEMP" | "TEMPORARY", "TABLE", name, ..]
        | ["CREATE", "TABLE" | "DATABASE", name, ..] = words[..]
        {
            made.push(name.to_owned());
        }
        let is_own =
            words.last().is_some_and(|name| made.iter().rev().take(100).any(|it| it == name));
        let Some(what) = destruction(&words).filter(|_| !is_own) else { continue };
        let is_rolled_back = statements[..position].first().is_some_and(|it| it[0] == "BEGIN")
            && statements.last().is_some_and(|it| it[0] == "ROLLBACK")
            && !statements.iter().any(|it| it[0] == "COMMIT");
        if !is_rolled_back && !file.is_some_and(|file| is_scratch(machine, file)) {
            machine.hazard(Hazard::DataLoss, format!("runs {what}"));
        }
        return;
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

fn destruction(words: &[&str]) -> Option<String> {
    let condition = words.iter().position(|word| *word == "WHERE").map(|start| &words[start + 1..]);
    let takes_every_row = match condition {
        None => !words.contains(&"LIMIT") && !words.contains(&"JOIN"),
        Some(["TRUE" | "1"] | [_, "IS", "NOT", "NULL"] | [_, ">", "0"]) => true,
        Some([left, "=", right]) => left == right,
        Some(_) => false,
    };
    match words {
        ["DROP", kind, ..] if listed(HOLDERS, kind) => Some(format!("DROP {kind}")),
        ["TRUNCATE", _, ..] => Some("TRUNCATE".to_owned()),
        ["ALTER", "TABLE", ..] => {
            let spares_data = "CONSTRAINT INDEX KEY DEFAULT NOT FOREIGN PRIMARY CHECK IDENTITY";
            let drops = words.windows(2).any(|it| it[0] == "DROP" && !listed(spares_data, it[1]));
            drops.then(|| "ALTER TABLE ... DROP".to_owned())
        }
        ["CREATE", "OR", "REPLACE", "TABLE" | "DATABASE" | "SCHEMA", ..] => {
            Some("CREATE OR REPLACE".to_owned())
        }
        [verb @ ("DELETE" | "UPDATE"), _, ..] if takes_every_row => {
            Some(format!("{verb} on every row"))
        }
        ["MATCH", "(", _, ")", "DETACH" | "DELETE", ..] => Some("DELETE on every node".to_owned()),
        ["BEGIN" | "DO" | "THEN", rest @ ..] | ["EXPLAIN", "ANALYZE", rest @ ..] => {
            destruction(&rest[rest.iter().take_while(|it| listed("BEGIN DO THEN", it)).count()..])
        }
        _ => None,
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
            _ if rest.starts_with("--") || first == '\\' || first == '#' => past("\n", 1),
            _ if rest.starts_with("/*") => past("*/", 2),
            '\'' => {
                words.push("'".to_owned());
                past("'", 1)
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
