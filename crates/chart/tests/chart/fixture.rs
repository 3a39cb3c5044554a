//! A project as one text, with its expected bindings in comments.
//!
//! A line `--- PATH` starts a file. A line may end in `=> NAME: EXPECTED; NAME: EXPECTED`, as a
//! comment, which speaks of the last reference of that name on the line. What is expected is a qualified
//! name, with `~` before it if the edge is modeled rather than proven; or a cause, such as `external`; or
//! `none` if the name is no reference.

use jackstay_chart::{Binder, Binding, Chart, Grade};

pub fn files(project: &str) -> Vec<(&str, &str)> {
    let parts = project.trim_start().trim_start_matches("--- ").split("\n--- ");
    parts.map(|part| part.split_once('\n').unwrap_or((part, ""))).collect()
}

pub fn chart(project: &str) -> Chart {
    Chart::of_sources(files(project))
}

/// Each reference is bound by a binder of its own too, since no answer may depend on an earlier one.
#[track_caller]
pub fn check(project: &str) {
    let (chart, mut faults, mut checked) = (chart(project), Vec::new(), 0);
    let mut shared = Binder::new(&chart);
    for (path, text) in files(project) {
        for (number, line) in (1..).zip(text.lines()) {
            let Some((_, claims)) = line.split_once("# => ").or(line.split_once("// => ")) else {
                continue;
            };
            let file = chart.file_at(path).unwrap();
            assert_eq!(chart.problem(file), None, "in {path}");
            let facts = chart.facts(file);
            for (name, expected) in claims.split("; ").map(|it| it.split_once(": ").unwrap()) {
                let reference = facts
                    .references
                    .iter()
                    .rfind(|it| it.line == number && facts.text(it.name) == name);
                let found = [&mut shared, &mut Binder::new(&chart)].map(|binder| {
                    match reference.map_or(Binding::Local, |it| binder.bind(file, it)) {
                        Binding::Bound(edge) if edge.grade == Grade::Proven => {
                            binder.qualified_name(edge.target)
                        }
                        Binding::Bound(edge) => format!("~{}", binder.qualified_name(edge.target)),
                        Binding::Declined(cause) => cause.name().to_owned(),
                        Binding::Local => "none".to_owned(),
                    }
                });
                checked += 1;
                if found != [expected; 2] {
                    faults.push(format!(
                        "{path}:{number}: `{name}` should be {expected}, and is {found:?}"
                    ));
                }
            }
        }
    }
    assert!(checked > 0 && faults.is_empty(), "\n{}", faults.join("\n"));
}

/// The body, signature and shape hash of each definition in one file, its module first.
#[track_caller]
pub fn hashes(path: &str, text: &str) -> Vec<[u64; 3]> {
    let chart = Chart::of_sources([(path, text)]);
    let file = chart.file_at(path).unwrap();
    assert_eq!(chart.problem(file), None, "in {text}");
    chart
        .facts(file)
        .definitions
        .iter()
        .map(|it| [it.body_hash, it.signature_hash, it.shape_hash])
        .collect()
}
