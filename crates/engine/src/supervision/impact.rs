//! What a worktree has changed since its last commit, what depends on that, and the tests that reach it.

use std::collections::HashMap;

use jackstay_chart::facts::Kind;
use jackstay_chart::{Binder, Change, Def, Difference, Grade, Located, diff};
use jackstay_review::Finding;
use jackstay_testing::Evidence;
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use crate::chart::{ChartError, ask};
use crate::check::Span;

/// More cannot be taken in from a drawing.
const MOST_CHANGED: usize = 30;
const MOST_NODES: usize = 70;
/// Of one definition's users, and of its tests.
const MOST_EACH: usize = 8;
const DEPTH: usize = 2;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Impact {
    pub nodes: Vec<ImpactNode>,
    pub edges: Vec<ImpactEdge>,
    /// Changed definitions, direct users and tests for which there was no room.
    pub left_out: usize,
    /// Without traces, only the tests that name a definition are seen to reach it.
    pub has_traces: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ImpactNode {
    pub name: String,
    pub path: String,
    pub line: u32,
    /// Empty if it is as it was.
    pub changes: Vec<Change>,
    pub is_test: bool,
    /// One of the check's findings lies in it.
    pub has_finding: bool,
}

/// From a definition to one that depends on it, by their places in the list.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ImpactEdge {
    pub from: usize,
    pub to: usize,
    pub grade: Grade,
}

struct Drawing<'f> {
    impact: Impact,
    findings: &'f [Finding],
    /// By path and name. What was renamed or moved is under both.
    places: HashMap<(String, String), usize>,
}

pub fn impact(findings: &[Finding], site: &Site) -> Result<Impact, ChartError> {
    ask(site, |store| {
        let Span { old, new, .. } = &Span::of(store, site, None, None)?;
        let (mut binders, traces) = ([Binder::new(old), Binder::new(new)], Evidence::load(site));
        let mut drawing = Drawing { impact: Impact::default(), findings, places: HashMap::new() };
        drawing.impact.has_traces = !traces.is_empty();
        let changed = drawing.add_changes(&diff(old, new).differences, &mut binders);
        for (node, Difference { old: before, new: after, .. }) in &changed {
            // Traces are of the code as it was when the tests last ran, which may be either.
            let [before, after] = [(old, before), (new, after)]
                .map(|(chart, def)| traces.tests_entering(chart, def.as_slice()));
            let tests = if after.is_empty() { before } else { after };
            drawing.impact.left_out += tests.len().saturating_sub(MOST_EACH);
            for test in tests.into_iter().take(MOST_EACH) {
                let (name, path, line) = (test.test, test.path, test.line);
                let changes = Vec::new();
                let test_node =
                    ImpactNode { name, path, line, changes, is_test: true, has_finding: false };
                let to = drawing.add(test_node, true);
                drawing.join(*node, to, test.grade);
            }
        }
        // What used a name that has gone is bound to it only in the older chart.
        for (side, binder) in binders.iter_mut().enumerate() {
            let has_gone = |it: &Difference| {
                it.changes
                    .iter()
                    .any(|it| matches!(it, Change::Removed | Change::Renamed | Change::Moved))
            };
            let start = |(node, it): &(usize, Difference)| {
                Some((*node, [it.old.filter(|_| has_gone(it)), it.new][side]?))
            };
            drawing.add_users(changed.iter().filter_map(start).collect(), binder);
        }
        Ok(drawing.impact)
    })
}

impl Drawing<'_> {
    /// Those with findings, and then those that callers can feel, come first.
    fn add_changes(
        &mut self,
        all: &[Difference],
        binders: &mut [Binder; 2],
    ) -> Vec<(usize, Difference)> {
        let mut located = Vec::from_iter(all.iter().filter_map(|it| {
            let (old, new) = (
                it.old.map(|def| binders[0].locate(def)),
                it.new.map(|def| binders[1].locate(def)),
            );
            let mut node = self.node_at(new.as_ref().or(old.as_ref())?);
            node.has_finding &= new.is_some();
            node.changes.clone_from(&it.changes);
            // A file's own code changes with each import, which says little.
            let is_telling = new.or(old.clone())?.kind != Kind::Module || node.has_finding;
            is_telling.then_some((node, old, it))
        }));
        located.sort_by_key(|(node, ..)| {
            (
                !node.has_finding,
                node.is_test,
                node.changes == [Change::Added],
                node.changes == [Change::Body],
            )
        });
        self.impact.left_out += located.len().saturating_sub(MOST_CHANGED);
        let add = |(node, old, it): (ImpactNode, Option<Located>, &Difference)| {
            let at = self.add(node, false)?;
            self.places.extend(old.map(|old| ((old.path, old.name), at)));
            Some((at, it.clone()))
        };
        located.into_iter().take(MOST_CHANGED).filter_map(add).collect()
    }

    fn add_users(&mut self, mut level: Vec<(usize, Def)>, binder: &mut Binder) {
        for depth in 0..DEPTH {
            let uses = binder.uses(&Vec::from_iter(level.iter().map(|(_, def)| *def))).bound;
            let mut next = Vec::new();
            for (from, def) in level {
                let own = uses.iter().filter(|it| it.target == def);
                let mut users =
                    Vec::from_iter(own.map(|it| (it.site.user(binder.chart), it.edge.grade)));
                users.sort_by_key(|(user, grade)| (user.file, user.id, std::cmp::Reverse(*grade)));
                users.dedup_by_key(|(user, _)| *user);
                let mut users = Vec::from_iter(users.into_iter().map(|(user, grade)| {
                    let located = binder.locate(user);
                    (self.node_at(&located), located.kind == Kind::Module, user, grade)
                }));
                // A file that only imports the name has a definition that uses it.
                let files = Vec::from_iter(users.iter().filter(|it| !it.1).map(|it| it.2.file));
                users.retain(|(_, is_file, user, _)| !is_file || !files.contains(&user.file));
                users.sort_by_key(|(node, ..)| !node.has_finding);
                self.impact.left_out +=
                    if depth == 0 { users.len().saturating_sub(MOST_EACH) } else { 0 };
                for (node, is_file, user, grade) in users.into_iter().take(MOST_EACH) {
                    let (count, leads_on) = (self.impact.nodes.len(), !is_file && !node.is_test);
                    let to = self.add(node, depth == 0);
                    next.extend(to.filter(|to| *to == count && leads_on).map(|to| (to, user)));
                    self.join(from, to, grade);
                }
            }
            level = next;
        }
    }

    fn node_at(&self, it: &Located) -> ImpactNode {
        let lines = it.start_line..=it.end_line;
        ImpactNode {
            name: it.name.clone(),
            path: it.path.clone(),
            line: it.line,
            changes: Vec::new(),
            is_test: it.kind == Kind::Test,
            has_finding: self
                .findings
                .iter()
                .any(|at| at.path == it.path && lines.contains(&at.line)),
        }
    }

    /// None if there is no room, which `is_missed` says is worth counting.
    fn add(&mut self, node: ImpactNode, is_missed: bool) -> Option<usize> {
        let (nodes, key) = (&mut self.impact.nodes, (node.path.clone(), node.name.clone()));
        // A runner has its own name for a test, and in JavaScript a whole file is one.
        let is_same_test = |it: &ImpactNode| {
            it.is_test
                && it.path == node.path
                && (it.line == node.line || it.path.ends_with(&it.name))
        };
        let known = self.places.get(&key).copied().or_else(|| nodes.iter().position(is_same_test));
        if known.is_some() || nodes.len() == MOST_NODES {
            self.impact.left_out += usize::from(known.is_none() && is_missed);
            return known;
        }
        self.places.insert(key, nodes.len());
        nodes.push(node);
        Some(nodes.len() - 1)
    }

    fn join(&mut self, from: usize, to: Option<usize>, grade: Grade) {
        let Some(to) = to.filter(|to| *to != from) else { return };
        match self.impact.edges.iter_mut().find(|it| (it.from, it.to) == (from, to)) {
            Some(known) => known.grade = known.grade.max(grade),
            None => self.impact.edges.push(ImpactEdge { from, to, grade }),
        }
    }
}
