//! Coverage from other tools. It says which lines ran and nothing else, so it never lets a test be skipped.

use std::collections::BTreeMap;
use std::path::Path;

use jackstay_model::saved::conflict_line;
use jackstay_worktree::read_argument;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::error::{Result, unusable};
use crate::outline::{Form, Span};
use crate::present::Present;
use crate::record::{Key, Part, Record, Source};
use crate::shelf::Shelf;
use crate::traces::Traces;

const LARGEST_REPORT: u64 = 256 << 20;

#[derive(Debug, Clone, Copy)]
pub enum Coverage {
    Lcov,
    /// That of coverage.py.
    Json,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ingested {
    pub tests: usize,
    /// From a test to a function that it entered.
    pub edges: usize,
    /// Those of the report that are not in the chart.
    pub unknown_files: Vec<String>,
}

/// The name of a test if the report has it, a file, and a line that ran.
type Hit = (String, String, u32);

fn lcov(text: &str) -> Option<Vec<Hit>> {
    let (mut hits, mut test, mut file) = (Vec::new(), "", None);
    for (tag, rest) in text.lines().filter_map(|it| it.trim().split_once(':')) {
        match tag {
            "TN" => test = rest,
            "SF" => file = Some(rest),
            "DA" => {
                let mut numbers = rest.split(',').map(|it| it.trim().parse::<f64>().ok());
                let (line, count) = (numbers.next()??, numbers.next()??);
                hits.extend((count > 0.0).then_some((
                    test.to_owned(),
                    file?.to_owned(),
                    line as u32,
                )));
            }
            _ => {}
        }
    }
    file.map(|_| hits)
}

fn json(text: &str, test: Option<&str>) -> Option<Vec<Hit>> {
    let (report, mut hits): (Value, _) = (serde_json::from_str(text).ok()?, Vec::new());
    for (file, it) in report["files"].as_object()? {
        for line in it["executed_lines"].as_array()?.iter().filter_map(Value::as_u64) {
            let contexts = it["contexts"][line.to_string()]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let mut tests =
                Vec::from_iter(contexts.map(|it| it.rsplit_once('|').map_or(it, |(test, _)| test)));
            tests.retain(|it| !it.is_empty() && test.is_none_or(|wanted| wanted == *it));
            tests.extend(it.get("contexts").is_none().then_some(""));
            hits.extend(tests.into_iter().map(|test| (test.to_owned(), file.clone(), line as u32)));
        }
    }
    Some(hits)
}

/// The path and name of each function that has run if this line has. None if the file is not charted.
fn functions_on(
    file: &str,
    line: u32,
    cwd: &Path,
    record: &Record,
    present: &Present,
) -> Option<Vec<(String, String)>> {
    let paths = [present.relative(&cwd.join(file).to_string_lossy()), present.relative(file)];
    let (outline, path) =
        paths.into_iter().find_map(|it| Some((present.outline(&it, record)?, it)))?;
    // The lines of a Python function's header run when it is defined.
    let is_in_header = |span: &Span| {
        let text = present.text(&path);
        let header = text.get(span.bytes.start as usize..span.body_at as usize).unwrap_or_default();
        (line as usize) < span.lines[0] as usize + header.trim_end().lines().count()
    };
    let mut pieces = outline.pieces_on(line);
    pieces.retain(|it| matches!(it.form, Form::Function | Form::Test));
    pieces.retain(|it| !path.ends_with(".py") || !it.spans.last().is_some_and(is_in_header));
    Some(pieces.into_iter().map(|it| (path.clone(), it.name.clone())).collect())
}

/// `test` names the one test that the report is of. Its paths start from `cwd` or from the project's root.
pub fn ingest(
    kind: Coverage,
    path: &Path,
    test: Option<&str>,
    cwd: &Path,
    present: &Present,
) -> Result<Ingested> {
    let refuse = |why: &str, fix: &str| unusable(format!("`{}` {why}", path.display()), fix);
    let text = &read_argument(&cwd.join(path), LARGEST_REPORT).map_err(|error| {
        refuse(&format!("cannot be read: {error}"), "name a report, as text of at most 256 MiB")
    })?;
    // Both sides of an lcov report would parse, and count as one.
    if let Some(line) = conflict_line(text) {
        return Err(refuse(&format!("has a merge conflict on line {line}"), "make it again"));
    }
    let hits = match kind {
        Coverage::Lcov => lcov(text)
            .ok_or_else(|| refuse("is not an lcov report", "it needs `SF:` and `DA:` lines"))?,
        Coverage::Json => json(text, test).ok_or_else(|| {
            refuse("is not coverage.py's JSON", "make it with `coverage json --show-contexts`")
        })?,
    };
    let (shelf, key) = (Shelf::of(present.site), Key::default());
    let record = shelf.own(&key).unwrap_or(Record { key, ..Record::default() });
    let (mut entered, mut unknown_files) = (BTreeMap::<String, Vec<_>>::new(), Vec::new());
    let mut places = BTreeMap::new();
    for (own, file, line) in hits {
        let name = test
            .or(Some(&*own).filter(|it| !it.is_empty()))
            .ok_or_else(|| refuse("does not say which test it is of", "name it with `--test`"))?;
        // With contexts, a line comes again for each test that ran it.
        let known = places.entry((file, line)).or_insert_with_key(|(file, line)| {
            let found = functions_on(file, *line, cwd, &record, present);
            unknown_files.extend(found.is_none().then(|| file.clone()));
            found.unwrap_or_default()
        });
        entered.entry(name.to_owned()).or_default().extend(known.iter().cloned());
    }
    entered.retain(|_, it| !it.is_empty());
    if entered.is_empty() {
        return Err(refuse(
            "shows no function of this project as run",
            "if all its counts are zero, that is a lost profile; make it again",
        ));
    }

    let (mut traces, mut edges) = (Traces::of(&record), 0);
    // Its older traces keep their own hashes no longer, so those that have changed are marked.
    let differing =
        crate::changes::differing(record.entries.iter().map(|it| (&it.source, &it.state)), present);
    let changes = crate::changes::changes(&differing, &record, present)?;
    let changed = changes.iter().filter_map(|it| {
        traces.subjects.get_index_of(&(it.source.clone(), Part::Piece(it.piece()?.name.clone())))
    });
    let changed = FxHashSet::from_iter(changed.map(|it| it as u32));
    for trace in
        traces.all.values_mut().filter(|it| it.subjects.iter().any(|it| changed.contains(it)))
    {
        trace.unit.stale = Some("code that it entered has changed".to_owned());
    }
    for (name, pieces) in &mut entered {
        pieces.sort();
        pieces.dedup();
        edges += pieces.len();
        let subjects = pieces
            .iter()
            .map(|(path, name)| traces.subject(Source::file(path), Part::Piece(name.clone())))
            .collect();
        let word = name.split('[').next().unwrap_or(name).rsplit([':', '.']).next().unwrap_or(name);
        let own = pieces.iter().find(|(_, it)| it.rsplit('.').next() == Some(word));
        let hash = own.and_then(|(path, name)| {
            Some(present.outline(path, &record)?.piece(name)?.spans.last()?.hash)
        });
        let trace = traces.trace(true, name);
        (trace.subjects, trace.unit.stale, trace.unit.count) = (subjects, None, 1);
        trace.unit.file =
            own.map_or(name.split("::").next().unwrap_or_default(), |(path, _)| path).to_owned();
        trace.unit.own = hash.map(|it| (word.to_owned(), it));
    }
    present.draw_all(&record)?;
    shelf.save(&traces.pack(&record, present, &Default::default()))?;
    unknown_files.sort();
    unknown_files.dedup();
    Ok(Ingested { tests: entered.len(), edges, unknown_files })
}
