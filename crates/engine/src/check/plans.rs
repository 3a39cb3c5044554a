//! Plan files: drafting, reading and judging them.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use jackstay_chart::{Binder, Unresolved};
use jackstay_model::text::quoted;
use jackstay_review::{Finding, Plan, PlanEdge, Promise, Review};
use jackstay_worktree::{Site, files_of_kind, is_file_of_kind};

use super::CheckReport;
use super::declared::{Declared, EXTENSIONS, VERSION};
use super::span::Span;
use crate::chart::{ChartError, ask, find};

const FOLDER: &str = ".jackstay/plans";
const TRUTH: [&str; 2] = ["false", "true"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlanQuestion {
    Lint,
    Drift,
    Gate,
}

#[derive(Debug, Clone, Default)]
pub struct PlanRequest {
    /// Its name in the plans' folder, or a path.
    pub name: Option<PathBuf>,
    pub from_diff: Option<String>,
    /// Definitions to promise, and whether their interfaces are to move.
    pub promised: Vec<(String, bool)>,
}

fn is_bare(name: &Path) -> bool {
    name.iter().count() == 1 && !is_file_of_kind(name, EXTENSIONS)
}

/// With no name, the only plan that there is.
fn locate(name: Option<&Path>, site: &Site, cwd: &Path) -> Result<PathBuf, ChartError> {
    let mut meant = files_of_kind(&site.project().join(FOLDER), EXTENSIONS);
    if let Some(name) = name {
        let names = |path: &PathBuf| {
            [path.file_stem(), path.file_name()].map(|it| it.unwrap_or_default().to_owned())
        };
        meant.retain(|path| names(path).iter().any(|it| it.eq_ignore_ascii_case(name)));
        if meant.len() > 1 {
            meant.retain(|path| names(path).iter().any(|it| it == name));
        }
    }
    match (name.map(|it| cwd.join(it)).filter(|it| it.is_file()), &meant[..]) {
        (Some(path), _) => Ok(path),
        (None, [only]) => Ok(only.clone()),
        (None, []) => Err(ChartError::Unusable {
            message: name.map_or("there is no plan".to_owned(), |it| {
                format!("there is no plan `{}`", it.display())
            }),
            fix: "`jackstay plan new` drafts one in .jackstay/plans/",
        }),
        _ => Err(ChartError::Unusable {
            message: format!("there are several plans in {FOLDER}"),
            fix: "name one",
        }),
    }
}

fn read(file: &Path, site: &Site) -> Result<Plan, ChartError> {
    let file = Declared::read(file, site, &["title", "definitions", "edges"])?;
    let mut plan = Plan { path: file.path.clone(), ..Plan::default() };
    for item in file.list("definitions")? {
        let line = item.line as u32;
        if let Some(name) = item.text() {
            plan.definitions.push(Promise { name: name.to_owned(), line, ..Promise::default() });
            continue;
        }
        file.has_only(item, &["name", "interface", "new", "why"])?;
        let [interface, new] =
            ["interface", "new"].map(|key| file.choice(item, key, &TRUTH).map(|it| it == 1));
        plan.definitions.push(Promise {
            name: file.text(item, "name")?,
            interface: interface?,
            new: new?,
            line,
        });
    }
    for item in file.list("edges")? {
        file.has_only(item, &["from", "to", "why"])?;
        plan.edges.push(PlanEdge {
            from: file.text(item, "from")?,
            to: file.text(item, "to")?,
            line: item.line as u32,
        });
    }
    Ok(plan)
}

pub(super) fn load(name: &Path, site: &Site, cwd: &Path) -> Result<Plan, ChartError> {
    read(&locate(Some(name), site, cwd)?, site)
}

/// A plan that does not lint cannot be judged further.
pub(super) fn judge(review: &mut Review, plan: &Plan, question: PlanQuestion) -> Vec<Finding> {
    match (review.lint(plan), question) {
        (faults, PlanQuestion::Drift) if faults.is_empty() => review.drift(plan),
        (faults, PlanQuestion::Gate) if faults.is_empty() => review.gate(plan),
        (faults, _) => faults,
    }
}

pub fn ask_plan(
    question: PlanQuestion,
    name: Option<&Path>,
    [base, head]: [Option<&str>; 2],
    site: &Site,
    cwd: &Path,
) -> Result<CheckReport, ChartError> {
    let plan = read(&locate(name, site, cwd)?, site)?;
    ask(site, |store| {
        let span = Span::of(store, site, base, head)?;
        let mut review = Review::new(&span.old, &span.new, &|_, _| None);
        let found = judge(&mut review, &plan, question);
        Ok(CheckReport::of(&review, found))
    })
}

pub fn new_plan(request: &PlanRequest, site: &Site, cwd: &Path) -> Result<Plan, ChartError> {
    let name = request.name.clone().unwrap_or("plan".into());
    let file = match is_bare(&name) {
        true => site.project().join(FOLDER).join(format!("{}.yaml", name.display())),
        false => cwd.join(name),
    };
    let mut plan = ask(site, |store| {
        let Some(base) = &request.from_diff else { return Ok(Plan::default()) };
        let span = Span::of(store, site, Some(base), None)?;
        Ok(Review::new(&span.old, &span.new, &|_, _| None).as_plan())
    })?;
    plan.definitions.extend(ask(site, |store| {
        let chart = store.worktree()?;
        let mut binder = Binder::new(&chart);
        let promise = |(name, interface): &(String, bool)| {
            let new = matches!(binder.resolve(name, ""), Err(Unresolved::Unknown)) && !interface;
            let name = if new {
                name.clone()
            } else {
                find(&mut binder, name, site, cwd).map(|it| binder.unique_name(it[0]))?
            };
            Ok(Promise { name, interface: *interface, new, line: 0 })
        };
        request.promised.iter().map(promise).collect::<Result<Vec<_>, ChartError>>()
    })?);
    plan.path = file.strip_prefix(site.project()).unwrap_or(&file).to_string_lossy().into_owned();

    std::fs::create_dir_all(file.parent().unwrap_or(cwd))?;
    let mut created = std::fs::File::create_new(&file).map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => ChartError::Unusable {
            message: format!("`{}` exists already", plan.path),
            fix: "give the plan another name, or remove that one",
        },
        _ => error.into(),
    })?;
    let is_json = is_file_of_kind(&file, &["json"]);
    let json = || {
        format!(
            "{:#}\n",
            serde_json::json!({ "version": 1, "definitions": plan.definitions, "edges": plan.edges })
        )
    };
    std::io::Write::write_all(&mut created, if is_json { json() } else { yaml(&plan) }.as_bytes())?;
    Ok(plan)
}

fn yaml(plan: &Plan) -> String {
    let mut text = format!(
        "version: {VERSION}\n\n\
         # What will change. `interface: true` lets its signature, name or place change too.\n\
         definitions:\n"
    );
    for Promise { name, interface, new, .. } in &plan.definitions {
        let _ = writeln!(
            text,
            "  - name: {}\n    {}",
            quoted(name),
            if *new { "new: true".into() } else { format!("interface: {interface}") }
        );
    }
    if plan.definitions.is_empty() {
        text += "#  - name: Cart.total\n#    interface: true\n#  - name: shop.tax.rate\n#    new: true\n";
    }
    text += "\n# What will use what.\nedges:\n";
    for PlanEdge { from, to, .. } in &plan.edges {
        let _ = writeln!(text, "  - from: {}\n    to: {}", quoted(from), quoted(to));
    }
    text + if plan.edges.is_empty() {
        "#  - from: Cart.total\n#    to: shop.tax.rate\n"
    } else {
        ""
    }
}
