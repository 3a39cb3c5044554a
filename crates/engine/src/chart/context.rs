//! `uses` and `scope`.

use std::path::Path;

use jackstay_chart::facts::{DefId, Role};
use jackstay_chart::{
    Binder, Cause, Def, FileId, Grade, Located, Scope, ScopeRequest, Site as UseSite, diff,
};
use jackstay_rules::{Policy, unreadable_paths};
use jackstay_testing::{Evidence, ObservedUse};
use jackstay_worktree::Site;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::{ChartError, FileProblem, ask, find, syntax_errors};

/// A scope names at most this many tests, in at most this share of its budget.
const OBSERVED_SHOWN: usize = 5;
const OBSERVED_SHARE: usize = 8;

/// For the words around them all, and around each.
const OBSERVED_FRAME_BYTES: usize = 40;
const OBSERVED_GRADE_BYTES: usize = 14;

#[derive(Debug, Serialize, JsonSchema)]
pub struct UsesReport {
    pub target: Located,
    pub uses: Vec<UseReport>,
    /// Of the target itself. They rank as heuristic.
    pub possible: Vec<PossibleUse>,
    /// The tests that were seen to enter it.
    pub observed: Vec<ObservedUse>,
    /// The members that override or implement it.
    pub overrides: Vec<Located>,
    /// How many files give no facts, so that their uses are not seen.
    pub skipped_files: usize,
    /// The depth to which every bound use is listed.
    pub complete_to: usize,
    /// It stopped short of the depth that was asked for.
    pub is_over_budget: bool,
    /// The definitions whose own uses were not looked for.
    pub frontier: Vec<String>,
    pub syntax_errors: Vec<FileProblem>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UseReport {
    pub depth: usize,
    pub path: String,
    pub line: u32,
    /// The definition that the use is in.
    pub user: String,
    pub role: Role,
    pub grade: Grade,
    /// What it uses.
    pub of: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_stale: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PossibleUse {
    pub path: String,
    pub line: u32,
    pub user: String,
    pub role: Role,
    /// Why it is not bound, or `dispatch`.
    pub cause: &'static str,
}

pub fn uses(
    name: &str,
    depth: usize,
    most: usize,
    site: &Site,
    cwd: &Path,
) -> Result<UsesReport, ChartError> {
    ask(site, |store| {
        let chart = store.worktree()?;
        let mut binder = Binder::new(&chart);
        let target = find(&mut binder, name, site, cwd)?;
        let walk = binder.walk_users(&target, depth, most);
        let overrides =
            binder.overriders(&target).into_iter().map(|def| binder.locate(def)).collect();
        let (located, mut names) =
            (binder.locate(target[target.len() - 1]), FxHashMap::<Def, String>::default());
        let mut name_of =
            |def: Def| names.entry(def).or_insert_with(|| binder.qualified_name(def)).clone();
        let place =
            |it: &UseSite| (chart.path(it.file).to_owned(), it.reference.line, it.reference.role());

        let mut found = Vec::new();
        for (depth, it) in (1..)
            .zip(&walk.levels)
            .flat_map(|(depth, uses)| uses.bound.iter().map(move |it| (depth, it)))
        {
            let ((path, line, role), is_stale) =
                (place(&it.site), chart.problem(it.site.file).is_some());
            let (user, of) = (name_of(it.site.user(&chart)), name_of(it.target));
            found.push(UseReport {
                depth,
                path,
                line,
                user,
                role,
                grade: it.edge.grade,
                of,
                is_stale,
            });
        }
        let possible = walk.levels.iter().take(1).flat_map(|uses| &uses.possible).map(|it| {
            let ((path, line, role), cause) =
                (place(&it.site), it.cause.map_or("dispatch", Cause::name));
            PossibleUse { path, line, user: name_of(it.site.user(&chart)), role, cause }
        });
        let possible = possible.collect();
        let is_over_budget = walk.levels.len() < depth && !walk.frontier.is_empty();
        Ok(UsesReport {
            target: located,
            uses: found,
            possible,
            observed: Evidence::load(site).tests_entering(&chart, &target),
            overrides,
            skipped_files: chart
                .problems()
                .filter(|(file, _)| chart.facts(*file).definitions.is_empty())
                .count(),
            complete_to: if is_over_budget { walk.levels.len() } else { depth },
            is_over_budget,
            frontier: walk.frontier.iter().map(|def| name_of(*def)).collect(),
            syntax_errors: syntax_errors(&chart),
        })
    })
}

#[derive(Debug, Clone)]
pub struct ScopeQuery {
    /// With none, the targets are what has changed `since`.
    pub target: Option<String>,
    pub bodies: usize,
    pub signatures: usize,
    pub budget: usize,
    pub since: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScopeReport {
    /// To give as `since` next time.
    pub snapshot: String,
    #[serde(flatten)]
    pub scope: Scope,
    /// Some of the tests that were seen to enter a target, and how many there are.
    pub observed: Vec<ObservedUse>,
    pub observed_count: usize,
    /// With no target, the definitions that have gone `since`.
    pub removed: Vec<String>,
    pub syntax_errors: Vec<FileProblem>,
}

pub fn scope(query: &ScopeQuery, site: &Site, cwd: &Path) -> Result<ScopeReport, ChartError> {
    let policy = Policy::load(site);
    let is_unreadable = unreadable_paths(&policy, site);
    ask(site, |store| {
        let chart = store.worktree()?;
        let mut binder = Binder::new(&chart);
        let earlier = query.since.as_ref().map(|name| store.version(name)).transpose()?;
        let differences =
            earlier.as_ref().map(|old| diff(old, &chart).differences).unwrap_or_default();
        let changed: Vec<Def> = differences.iter().filter_map(|it| it.new).collect();
        let around = |def: &Def| {
            let outer = |it: &Def| {
                Some(Def {
                    id: chart.definition(*it).filter(|_| it.id != DefId::MODULE)?.parent,
                    ..*it
                })
            };
            std::iter::successors(Some(*def), outer).collect::<Vec<_>>()
        };
        let touched: FxHashSet<Def> = changed.iter().flat_map(around).collect();
        let targets = match &query.target {
            Some(name) => find(&mut binder, name, site, cwd)?,
            None => {
                let named: FxHashSet<Def> =
                    changed.iter().copied().filter(|def| def.id != DefId::MODULE).collect();
                let is_outermost = |def: &&Def| {
                    named.contains(def)
                        && around(def).iter().filter(|it| named.contains(it)).count() == 1
                };
                changed.iter().filter(is_outermost).copied().collect()
            }
        };
        // An agent may run this, so it shows no more than the agent could read.
        let source = |file: FileId| {
            let is_closed =
                is_unreadable.as_ref().is_some_and(|it| it(&site.project().join(chart.path(file))));
            store.source(&chart, file).filter(|_| !is_closed)
        };
        let is_known = |def: Def| earlier.is_some() && !touched.contains(&def);
        let ScopeQuery { bodies, signatures, budget, .. } = *query;
        let mut observed = Evidence::load(site).tests_entering(&chart, &targets);
        let (observed_count, mut bytes) = (observed.len(), OBSERVED_FRAME_BYTES);
        let fits = |it: &&ObservedUse| {
            bytes += it.test.len() + OBSERVED_GRADE_BYTES;
            bytes <= budget / OBSERVED_SHARE * 4
        };
        observed.truncate(observed.iter().take(OBSERVED_SHOWN).take_while(fits).count());
        let budget =
            budget - if observed.is_empty() { 0 } else { (bytes / 4).min(budget / OBSERVED_SHARE) };
        let scope = binder.scope(
            &targets,
            &ScopeRequest { bodies, signatures, budget, is_known: &is_known, source: &source },
        );
        let gone = differences
            .iter()
            .filter(|it| it.new.is_none() && query.target.is_none())
            .filter_map(|it| it.old);
        let removed = earlier
            .as_ref()
            .map(Binder::new)
            .map(|mut old| gone.map(|def| old.qualified_name(def)).collect());
        Ok(ScopeReport {
            removed: removed.unwrap_or_default(),
            snapshot: store.keep(&chart),
            scope,
            observed,
            observed_count,
            syntax_errors: syntax_errors(&chart),
        })
    })
}
