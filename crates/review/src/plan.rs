//! A plan's promises, held against a change.

use std::collections::BTreeSet;

use jackstay_chart::facts::{DefId, Kind, Role};
use jackstay_chart::{Binder, Change, Def, Difference, Unresolved};
use schemars::JsonSchema;
use serde::Serialize;

use crate::review::{Side, definition, is_test_code, name_of, outwards};
use crate::{Evidence, Finding, FindingKind, Level, Review};

/// Each search for the nearest name reads the whole chart.
const MOST_HINTS: usize = 20;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Plan {
    /// Its file, as findings name it.
    pub path: String,
    pub definitions: Vec<Promise>,
    pub edges: Vec<PlanEdge>,
}

/// That a definition will be changed, added or removed.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Promise {
    pub name: String,
    /// Its signature, its name or its place will change, or it will go.
    pub interface: bool,
    /// It does not exist yet.
    pub new: bool,
    #[serde(skip)]
    pub line: u32,
}

/// That one definition will use another.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct PlanEdge {
    pub from: String,
    pub to: String,
    #[serde(skip)]
    pub line: u32,
}

/// What a name stands for, before the change and after it.
#[derive(Default)]
struct Meant {
    old: Vec<Def>,
    new: Vec<Def>,
}

impl Plan {
    fn at(&self, line: u32, text: String) -> Finding {
        Finding::new(FindingKind::Plan, Evidence { path: self.path.clone(), line, text })
    }
}

fn uses(binder: &mut Binder, from: &[Def], to: &[Def]) -> bool {
    from.iter().any(|def| binder.used_by(*def).iter().any(|(used, _)| to.contains(used)))
}

impl Review<'_> {
    fn meant(&mut self, name: &str) -> Result<Meant, Unresolved> {
        match (self.old.resolve(name, ""), self.new.resolve(name, "")) {
            (Ok(old), new) => {
                let followed = Vec::from_iter(old.iter().filter_map(|def| self.newer(*def)));
                Ok(Meant {
                    new: if followed.is_empty() { new.unwrap_or_default() } else { followed },
                    old,
                })
            }
            (_, Ok(new)) => {
                Ok(Meant { old: new.iter().filter_map(|def| self.older(*def)).collect(), new })
            }
            (Err(Unresolved::Ambiguous(_)), Err(cause)) | (_, Err(cause)) => Err(cause),
        }
    }

    /// The faults of a plan itself.
    pub fn lint(&mut self, plan: &Plan) -> Vec<Finding> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        let new =
            BTreeSet::from_iter(plan.definitions.iter().filter(|it| it.new).map(|it| &*it.name));
        let is_new = |name: &str| new.contains(name);
        let ends =
            plan.edges.iter().flat_map(|it| [(&it.from, it.line, false), (&it.to, it.line, false)]);
        for (name, line, is_promise) in
            plan.definitions.iter().map(|it| (&it.name, it.line, true)).chain(ends)
        {
            let text = match self.meant(name) {
                Ok(it) if is_promise && !seen.insert((it.old.clone(), it.new.clone())) => {
                    format!("`{name}` is promised twice")
                }
                Ok(it) if is_promise && is_new(name) && !it.old.is_empty() => {
                    format!("`{name}` is marked as new, and exists already")
                }
                Err(Unresolved::Ambiguous(all)) => {
                    let some =
                        Vec::from_iter(all.iter().take(3).map(|def| self.new.qualified_name(*def)));
                    format!(
                        "`{name}` could be any of {} definitions, such as `{}`",
                        all.len(),
                        some.join("` and `")
                    )
                }
                Err(cause) if !is_new(name) => {
                    let is_hinted = cause == Unresolved::Unknown && found.len() < MOST_HINTS;
                    let near = if is_hinted { self.new.nearest(name) } else { Vec::new() };
                    let nearest = near.first().map(|def| self.new.qualified_name(*def));
                    let nearest = nearest
                        .map(|it| format!("did you mean `{it}`? Otherwise, "))
                        .unwrap_or_default();
                    format!("no definition is named `{name}`: {nearest}promise it with `new: true`")
                }
                _ => continue,
            };
            found.push(plan.at(line, text));
        }
        let is_empty = plan.definitions.is_empty() && plan.edges.is_empty();
        found.extend(is_empty.then(|| plan.at(1, "the plan promises nothing".to_owned())));
        found
    }

    /// A test for the differences that a plan covers. To promise a class is to promise its members.
    pub fn promised(
        &mut self,
        plan: &Plan,
        as_interface: bool,
    ) -> impl Fn(&Difference) -> bool + use<> {
        let (mut old, mut new) = (BTreeSet::new(), BTreeSet::new());
        for promise in plan.definitions.iter().filter(|it| it.interface || !as_interface) {
            let meant = self.meant(&promise.name).unwrap_or_default();
            for (side, all, defs) in
                [(Side::Old, &mut old, meant.old), (Side::New, &mut new, meant.new)]
            {
                for def in defs {
                    let inside = def.id.0..definition(self.chart(side), def).after.0;
                    all.extend(inside.map(|id| Def { id: DefId(id), ..def }));
                }
            }
        }
        move |it| {
            it.old.is_some_and(|def| old.contains(&def))
                || it.new.is_some_and(|def| new.contains(&def))
        }
    }

    /// The users of each interface that is to move, or has, which nobody promised to touch.
    pub fn drift(&mut self, plan: &Plan) -> Vec<Finding> {
        let (chart, is_promised) = (self.old.chart, self.promised(plan, false));
        let promised = plan
            .definitions
            .iter()
            .filter(|it| it.interface)
            .flat_map(|it| self.meant(&it.name).unwrap_or_default().old);
        let mut targets = BTreeSet::from_iter(promised);
        targets.extend(
            self.moves().iter().filter(|it| it.is_breaking).filter_map(|it| it.difference.old),
        );
        let (uses, mut found) = (self.old.uses(&Vec::from_iter(targets)), Vec::new());
        let bound = uses.bound.iter().map(|it| (it.site, Some(it)));
        for (site, bound) in bound.chain(uses.possible.iter().map(|it| (it.site, None))) {
            let user = site.user(chart);
            let as_difference = Difference { old: Some(user), new: None, changes: Vec::new() };
            if site.reference.role() == Role::Import
                || is_promised(&as_difference)
                || self.newer(user).is_none()
            {
                continue;
            }
            let (user, name) =
                (self.old.qualified_name(user), chart.facts(site.file).text(site.reference.name));
            let verb = if bound.is_some() { "uses" } else { "may use" };
            let text =
                format!("`{user}` {verb} `{name}`, and the plan does not promise to touch it");
            let finding = Finding::new(FindingKind::Drift, Evidence::at_site(chart, site, text));
            found.push(match bound {
                Some(it) => finding.graded(it.edge.grade).because([Evidence::at_def(
                    chart,
                    it.target,
                    "its interface moves",
                )]),
                None => finding.graded(jackstay_chart::Grade::Heuristic).possible(),
            });
        }
        found
    }

    /// Interface moves that were not promised, and promises that were not kept. Other work is noted.
    pub fn gate(&mut self, plan: &Plan) -> Vec<Finding> {
        let (new, mut found) = (self.new.chart, Vec::new());
        let (may_move, may_change) = (self.promised(plan, true), self.promised(plan, false));
        let moves = Vec::from_iter(self.moves().into_iter().map(|it| it.difference));
        for it in self.differences().to_vec() {
            let is_move =
                moves.contains(&it) && !it.old.is_some_and(|def| is_test_code(self.old.chart, def));
            let is_code = it.new.is_some_and(|def| {
                definition(new, def).kind() != Kind::Module && !is_test_code(new, def)
            });
            if is_move && !may_move(&it) || is_code && !may_change(&it) {
                let at = self.describe(&it);
                let text = format!("{}, which the plan does not promise", at.text);
                found.push(
                    Finding::new(FindingKind::Plan, Evidence { text, ..at })
                        .or_only(is_move, Level::Note),
                );
            }
        }
        for promise in &plan.definitions {
            let (name, meant) = (&promise.name, self.meant(&promise.name).unwrap_or_default());
            let is_inside = |it: &Difference| {
                it.old.is_some_and(|def| {
                    outwards(self.old.chart, def).any(|it| meant.old.contains(&it))
                }) || it.new.is_some_and(|def| outwards(new, def).any(|it| meant.new.contains(&it)))
            };
            let own = Vec::from_iter(self.differences().iter().filter(|it| is_inside(it)));
            let text = match own.first() {
                None if meant.new.is_empty() => {
                    format!("`{name}` was promised, and does not exist")
                }
                None => format!("`{name}` was promised, and has not changed"),
                Some(_)
                    if promise.interface && own.iter().all(|it| it.changes == [Change::Body]) =>
                {
                    format!("the interface of `{name}` was to move, and has not")
                }
                Some(_) => continue,
            };
            found.push(plan.at(promise.line, text));
        }
        for PlanEdge { from, to, line } in &plan.edges {
            let [user, used] = [from, to].map(|name| self.meant(name).unwrap_or_default().new);
            if !uses(&mut self.new, &user, &used) {
                found.push(plan.at(*line, format!("`{from}` was to use `{to}`, and does not")));
            }
        }
        found
    }

    /// The plan that this change would pass.
    pub fn as_plan(&mut self) -> Plan {
        let (new, mut plan) = (self.new.chart, Plan::default());
        let moves = Vec::from_iter(self.moves().into_iter().map(|it| it.difference));
        for it in self.differences().to_vec() {
            let (side, def) = it.old.map_or((Side::New, it.new), |def| (Side::Old, Some(def)));
            let Some(def) =
                def.filter(|def| definition(self.chart(side), *def).kind() != Kind::Module)
            else {
                continue;
            };
            let mut around = outwards(self.chart(side), def)
                .skip(1)
                .filter(|it| self.chart(side).is_member(def) && it.id != DefId::MODULE);
            let name = around
                .next()
                .is_none_or(|it| self.partner(side, it).is_some())
                .then(|| self.binder(side).unique_name(def));
            let Some(name) = name else { continue };
            let interface = moves.contains(&it);
            match plan.definitions.iter_mut().find(|other| other.name == name) {
                Some(twin) => {
                    (twin.interface, twin.new) =
                        (twin.interface || interface, twin.new && it.old.is_none())
                }
                None => plan.definitions.push(Promise {
                    name: name.clone(),
                    interface,
                    new: it.old.is_none(),
                    line: 0,
                }),
            }
            let had = it.old.map(|def| self.old.used_by(def)).unwrap_or_default();
            let had = Vec::from_iter(had.into_iter().filter_map(|(used, _)| self.newer(used)));
            let has = it.new.map(|def| self.new.used_by(def)).unwrap_or_default();
            for (used, _) in has.into_iter().filter(|(used, _)| !had.contains(used)) {
                if crate::review::is_callable(new, used) && !name_of(new, used).starts_with("__") {
                    plan.edges.push(PlanEdge {
                        from: name.clone(),
                        to: self.new.unique_name(used),
                        line: 0,
                    });
                }
            }
        }
        plan
    }
}
