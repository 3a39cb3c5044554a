//! Keeps `docs/rules.md` and `docs/glossary.md` the same as their sources. `UPDATE_DOCS=1` rewrites them.

use std::fmt::Write;
use std::fs;
use std::path::Path;

const OPENING: &str = "\
<!-- Made from crates/rules/src/catalogue.rs; see contributing.md. -->

# Rules

`jackstay explain ID` prints the same. The examples assume a repository with a `.env` file, a stash,
and uncommitted work in `src`.

| Rule | Verdict | Stops |
|---|---|---|
";

fn page() -> Result<String, std::fmt::Error> {
    let mut page = OPENING.to_owned();
    for rule in jackstay_engine::rules() {
        writeln!(page, "| [`{0}`](#{0}) | {1} | {2} |", rule.id, rule.level, rule.summary)?;
    }
    for rule in jackstay_engine::rules() {
        writeln!(page, "\n## {}\n\n{}\n\nSafer: {}\n", rule.id, rule.explanation, rule.instead)?;
        if !rule.policy.is_empty() {
            writeln!(page, "With the policy `{}`:\n", rule.policy)?;
        }
        if rule.stops.is_empty() {
            continue;
        }
        let (stops, passes) = (rule.stops.join("\n"), rule.passes.join("\n"));
        writeln!(page, "```sh\n# {}\n{stops}\n\n# pass\n{passes}\n```", rule.level)?;
    }
    Ok(page)
}

fn glossary() -> Result<String, std::fmt::Error> {
    let mut page = "<!-- Made from crates/engine/src/glossary.rs; see contributing.md. -->\n\n\
        # Glossary\n\n`jackstay explain WORD` prints the same.\n"
        .to_owned();
    for (heading, terms) in jackstay_engine::GLOSSARY {
        writeln!(page, "\n## {heading}\n\n| Word | Meaning |\n|---|---|")?;
        terms.iter().try_for_each(|term| writeln!(page, "| {} | {} |", term.word, term.meaning))?;
    }
    Ok(page)
}

#[test]
fn the_references_are_up_to_date() {
    for (name, page) in [("rules.md", page().unwrap()), ("glossary.md", glossary().unwrap())] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &page).unwrap();
        }
        assert!(fs::read_to_string(path).unwrap() == page, "run the tests with UPDATE_DOCS=1");
    }
}

#[test]
fn every_word_that_the_chart_prints_is_explained() {
    use jackstay_chart::facts::{Kind, Role};
    use jackstay_chart::{Cause, Change, Grade, Problem::*};
    let problems =
        [TooLarge, TooDeep, Generated, Minified, NotUtf8, Unreadable].map(|it| it.name());
    let words = (Kind::ALL.iter().map(|it| it.name()).chain(Role::ALL.iter().map(|it| it.name())))
        .chain(Cause::ALL.map(Cause::name))
        .chain(Change::ALL.map(Change::name))
        .chain(Grade::ALL.map(Grade::name))
        .chain(problems)
        .chain(["Body Hash", "signature_hash", "edges", "possible", "syntax-error", "users"]);
    for word in words {
        let is_term =
            |it: &jackstay_engine::Explained| matches!(it, jackstay_engine::Explained::Term(_));
        assert!(jackstay_engine::explain(word).unwrap().iter().any(is_term), "{word}");
    }
}
