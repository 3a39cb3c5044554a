//! Each target's first inputs, gathered from the tests, the tables' examples and the docs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jackstay_worktree::find_files;
use regex_lite::Regex;

use crate::tools;

const FIXTURES: &str = "crates/jackstay/tests/formats/v1";

/// Shorter strings in the tests are names, not inputs.
const SHORTEST_LITERAL: usize = 12;

pub fn write(target: &str, corpus: &Path) -> Result<()> {
    let seeds = match target {
        "shell" => shell()?,
        "rules" => rules()?,
        "payloads" => payloads()?,
        "transcripts" => texts("crates/hosts/tests/transcripts", "")?,
        _ => return save(stored()?, corpus),
    };
    save(seeds, corpus)
}

fn save(seeds: Vec<impl AsRef<[u8]>>, corpus: &Path) -> Result<()> {
    let file = |number: usize| corpus.join(format!("seed-{number}"));
    seeds.iter().enumerate().try_for_each(|(number, seed)| tools::write(&file(number), seed))
}

fn shell() -> Result<Vec<String>> {
    let mut seeds = lines(&blocks("crates/engine/tests")?);
    for case in lines(&texts("crates/engine/tests/guard", ".jsonl")?) {
        let case: serde_json::Value = serde_json::from_str(&case)?;
        seeds.extend(case["input"]["command"].as_str().map(str::to_owned));
    }
    for folder in ["shell", "programs"] {
        let examples = literals(&format!("crates/effects/src/{folder}"))?;
        seeds.extend(examples.iter().filter_map(|it| it.split(" => ").next()).map(str::to_owned));
    }
    for (program, files) in [
        ("python3", ["library/python.rs", "tests/python.rs"]),
        ("node", ["library/javascript.rs", "tests/javascript.rs"]),
        ("perl", ["library/perl.rs", "tests/others.rs"]),
        ("ruby", ["library/ruby.rs", "tests/others.rs"]),
        ("php", ["library/php.rs", "tests/others.rs"]),
    ] {
        let opening = if program == "php" { "<?php " } else { "" };
        for file in files {
            let code = literals(&format!("crates/effects/src/code/{file}"))?;
            seeds.extend(code.iter().map(|code| format!("{program} <<'.'\n{opening}{code}\n.")));
        }
    }
    Ok(seeds)
}

fn rules() -> Result<Vec<String>> {
    let sections = texts("crates/engine/tests/scars", ".md")?.concat();
    let with_calls = sections.split("## `").map(|it| it.replacen("`\n", "\n", 1));
    Ok([
        with_calls.collect(),
        literals("crates/rules/src/scars")?,
        literals("crates/engine/tests/scars")?,
        literals("crates/engine/tests/guard/policy_files.rs")?,
        blocks("crates/engine/tests/guard/catalogue/policy.md")?,
        blocks("docs/policy.md")?,
        blocks("docs/scars.md")?,
        lines(&blocks("docs/scar-rules.md")?),
        texts("crates", ".yaml")?,
    ]
    .concat())
}

fn payloads() -> Result<Vec<String>> {
    let recorded = lines(&texts("crates/hosts/tests/payloads", "")?);
    Ok([recorded, literals("crates/hosts/tests")?].concat())
}

/// Each is a file's name on a line, and then its contents.
fn stored() -> Result<Vec<Vec<u8>>> {
    let mut seeds = Vec::new();
    for file in files(FIXTURES, "")? {
        let name = file.strip_prefix(tools::workspace().join(FIXTURES))?.as_os_str();
        seeds.push([name.as_encoded_bytes(), b"\n", &fs::read(&file)?].concat());
    }
    for (tests, ending) in [("python", "py"), ("rust", "rs"), ("script", "ts"), ("script", "jsx")] {
        for topic in ["facts", "types"] {
            let sources = literals(&format!("crates/chart/tests/chart/{tests}_{topic}.rs"))?;
            seeds.extend(sources.iter().map(|it| format!("a.{ending}\n{it}").into_bytes()));
        }
    }
    let real = texts("crates/syntax/src/outline/rust", ".rs")?;
    let items = real.iter().flat_map(|text| text.split_inclusive("\n}\n"));
    seeds.extend(items.map(|it| format!("a.rs\n{it}").into_bytes()));
    // What follows these names is a list of edits to a file that the target makes.
    let patched = ["@chart", "@scars", "@checkpoints", "@trace"];
    seeds.extend(patched.map(|name| format!("{name}\n\0\x10\0\x01").into_bytes()));
    Ok(seeds)
}

/// `place` is a file or a folder, from the top of the workspace.
fn files(place: &str, ending: &str) -> Result<Vec<PathBuf>> {
    let place = tools::workspace().join(place);
    let mut files = find_files(&place, &|_| true, &|_| true, usize::MAX).files;
    files.extend(place.is_file().then(|| place.clone()));
    files.retain(|file| file.to_string_lossy().ends_with(ending));
    files.sort();
    ensure!(!files.is_empty(), "there are no seeds in `{}`", place.display());
    Ok(files)
}

fn texts(place: &str, ending: &str) -> Result<Vec<String>> {
    Ok(files(place, ending)?.iter().map(fs::read_to_string).collect::<Result<_, _>>()?)
}

fn lines(texts: &[String]) -> Vec<String> {
    texts.iter().flat_map(|text| text.lines()).map(str::to_owned).collect()
}

/// The fenced blocks of Markdown files.
fn blocks(place: &str) -> Result<Vec<String>> {
    let texts = texts(place, ".md")?;
    let fenced = texts.iter().flat_map(|text| text.split("\n```").skip(1).step_by(2));
    Ok(fenced.filter_map(|block| Some(block.split_once('\n')?.1.to_owned())).collect())
}

/// The strings in Rust files, near enough.
fn literals(place: &str) -> Result<Vec<String>> {
    let literal = Regex::new(r##"(?s)'\\?"'|r#"(.*?)"#|\br"([^"]*)"|"((?:[^"\\]|\\.)*)""##)?;
    let mut all = Vec::new();
    for text in texts(place, ".rs")? {
        for found in literal.captures_iter(&text) {
            all.extend(found.get(1).or(found.get(2)).map(|raw| raw.as_str().to_owned()));
            let unescaped = |text: &str| text.replace("\\n", "\n").replace("\\\"", "\"");
            all.extend(found.get(3).map(|it| unescaped(it.as_str()).replace("\\\\", "\\")));
        }
    }
    all.retain(|it| it.len() >= SHORTEST_LITERAL);
    Ok(all)
}
