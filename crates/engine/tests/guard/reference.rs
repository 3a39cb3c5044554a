//! Keeps `docs/rules.md` the same as the rules. `UPDATE_DOCS=1` rewrites it.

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

#[test]
fn the_reference_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules.md");
    let page = page().unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run the tests with UPDATE_DOCS=1");
}
