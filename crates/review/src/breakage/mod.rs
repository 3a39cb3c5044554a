//! What a change broke: calls, uses, overrides and syntax.

mod awaiting;
mod calls;
mod files;
pub(crate) mod fit;
mod handle;
mod literals;
mod members;
mod names;
mod overrides;
mod special_methods;
mod unproven;
mod uses;

use std::collections::{BTreeMap, BTreeSet};

use jackstay_chart::facts::{DefId, NameId, NodeId, Reference, Role};
use jackstay_chart::{Binder, Change, Def, Dialect, FileId, Grade, Problem, Site};

pub use self::handle::Handle;
use self::handle::Proof;
use self::names::Names;
use crate::review::{Side, is_test_code, module_of, own_references};
use crate::{Evidence, Finding, FindingKind, Level, Review, text};

/// On the line of a reference or the one before, these say that its fault is meant.
const EXCUSES: [&str; 6] = [
    "@ts-expect-error",
    "@ts-ignore",
    "type: ignore",
    "pyright: ignore",
    "ty: ignore",
    "jackstay: ignore",
];

#[derive(Default)]
pub struct Breakages {
    pub found: Vec<Breakage>,
    pub possible: Vec<Finding>,
    /// For each signature that changed in a way that could matter, the uses that still seem to fit.
    pub unproven: Vec<(Def, Vec<Finding>)>,
    /// The names that went away, or whose signatures changed.
    pub names: BTreeSet<String>,
}

pub struct Breakage {
    pub finding: Finding,
    pub handle: Handle,
    /// It holds only if the call was right before, and is not as it is to suit the change.
    pub trusts_the_call: bool,
}

/// What is wrong with one reference, judged by one chart alone.
struct Fault {
    kind: FindingKind,
    what: String,
    target: Option<Def>,
    grade: Grade,
}

/// The references of one name in one definition. They are weighed together, since nothing tells which
/// of them is which of the older ones.
type Group = (Def, NameId);

/// Whether a file's path says that it is input for a test, which may well be broken on purpose.
fn is_a_sample(path: &str) -> bool {
    let signs = ["fixtures", "__fixtures__", "testdata", "test_data", "invalid", "broken"];
    let (folders, _) = path.rsplit_once('/').unwrap_or_default();
    folders.split('/').any(|name| signs.contains(&name))
}

fn fault_at(binder: &mut Binder, site: Site) -> Option<Fault> {
    let binding = binder.bind(site.file, site.reference);
    uses::fault(binder, site, &binding).or_else(|| calls::fault(binder, site, &binding))
}

fn faults_named(
    binder: &mut Binder,
    file: FileId,
    name: &str,
    kind: FindingKind,
) -> Vec<(u32, String)> {
    let facts = binder.chart.facts(file);
    if kind == FindingKind::BrokenOverride {
        return overrides::faults_named(binder, file, name);
    }
    let named = facts.name_id(name).into_iter();
    let named = named.flat_map(|id| facts.references.iter().filter(move |it| it.name == id));
    let faults =
        named.filter_map(|it| Some((it.line, fault_at(binder, Site { file, reference: it })?)));
    faults.filter(|(_, it)| it.kind == kind).map(|(line, it)| (line, it.what)).collect()
}

impl<'c> Review<'c> {
    /// `recent` holds the [`Breakages::names`] of earlier changes by the same hand, so that new code
    /// which is written against the old state is caught too.
    pub fn breakages(&mut self, recent: &BTreeSet<String>) -> Breakages {
        let (names, mut all) = (Names::of(self), Breakages::default());
        all.found.extend(self.syntax_errors());
        let mut groups = BTreeMap::<Group, Vec<Site>>::new();
        for site in self.suspects(&names, recent, &mut all) {
            let sites = groups.entry((site.user(self.new.chart), site.reference.name)).or_default();
            if !sites.iter().any(|it| std::ptr::eq(it.reference, site.reference)) {
                sites.push(site);
            }
        }
        for (group, sites) in groups {
            self.weigh(group, sites, (&names, recent), &mut all);
        }
        self.incomplete_literals(&mut all);
        self.broken_overrides(&mut all);

        let found = BTreeSet::from_iter(all.found.iter().map(|it| it.finding.place()));
        all.possible.retain(|it| !found.contains(&it.place()));
        all.unproven
            .iter_mut()
            .for_each(|(_, uses)| uses.retain(|it| !found.contains(&it.place())));
        all.found.sort_by_cached_key(|it| (it.finding.path.clone(), it.finding.line));
        all.found.dedup_by(|a, b| a.finding == b.finding);
        all.names = names.into_set();
        all
    }

    fn syntax_errors(&self) -> Vec<Breakage> {
        let (old, new) = (self.old.chart, self.new.chart);
        let broken = |file: FileId| {
            let Problem::Syntax { line, message } = new.problem(file)? else { return None };
            let path = new.path(file).to_owned();
            let was_broken = match old.file_at(&path) {
                Some(before) => old.problem(before).is_some(),
                None if is_a_sample(&path) => true,
                None => old.problems().any(|(before, _)| new.has_same_bytes(file, old, before)),
            };
            let (kind, text) = (FindingKind::SyntaxError, format!("syntax error: {message}"));
            let finding =
                Finding::new(kind, Evidence { path: path.clone(), line: *line as u32, text });
            let handle =
                Handle { kind, path, name: String::new(), proof: Proof::Plain { excused: 0 } };
            (!was_broken).then_some(Breakage { finding, handle, trusts_the_call: false })
        };
        self.changed_files(Side::New).into_iter().filter_map(broken).collect()
    }

    /// Every reference that the change could have broken.
    fn suspects(
        &mut self,
        names: &Names,
        recent: &BTreeSet<String>,
        all: &mut Breakages,
    ) -> Vec<Site<'c>> {
        let (chart, mut sites) = (self.new.chart, names.sites(self.new.chart));
        let wholes = self.reshaped_by_their_parts();
        let uses = self.new.uses(&[&names.resigned[..], &wholes].concat());
        sites.extend(uses.bound.iter().map(|it| it.site));
        self.note_unproven(&uses, &names.resigned, &wholes, all);
        for it in self.differences().iter().filter(|it| it.changes != [Change::Renamed]) {
            let Some(def) = it.new else { continue };
            let (file, facts) = (def.file, chart.facts(def.file));
            let is_suspect = |it: &&Reference| {
                it.arguments != NodeId::NONE
                    || recent.contains(facts.text(it.name))
                    || def.id == DefId::MODULE && it.role() == Role::Import
            };
            let own = own_references(chart, def).filter(is_suspect);
            sites.extend(own.map(|reference| Site { file, reference }));
        }
        // The lines of stale facts are not those of the file.
        sites.retain(|site| chart.problem(site.file).is_none());
        sites
    }

    /// The same references in the older chart.
    fn older_sites(&self, (user, name): Group) -> Vec<Site<'c>> {
        let (old, name) = (self.old.chart, self.new.chart.facts(user.file).text(name));
        let Some(user) = self.older(user) else { return Vec::new() };
        let (file, id) = (user.file, old.facts(user.file).name_id(name));
        let named = own_references(old, user).filter(|it| Some(it.name) == id);
        named.map(|reference| Site { file, reference }).collect()
    }

    fn weigh(
        &mut self,
        group: Group,
        sites: Vec<Site<'c>>,
        (names, recent): (&Names, &BTreeSet<String>),
        all: &mut Breakages,
    ) {
        let (chart, mut earlier) = (self.new.chart, None);
        let name = chart.facts(group.0.file).text(group.1);
        for site in sites {
            let Some(fault) = fault_at(&mut self.new, site) else {
                let found = self
                    .changed_meaning(site, group, names)
                    .or_else(|| Some((self.lost_file(site, group)?, None)))
                    .or_else(|| self.lost_code(site, group))
                    .or_else(|| self.lost_target(site, group, names));
                let Some((finding, target)) = found else { continue };
                self.admit(finding, site, Proof::of(chart, site, target), all);
                continue;
            };
            let earlier: &mut Vec<FindingKind> = earlier.get_or_insert_with(|| {
                let sites = self.older_sites(group).into_iter();
                sites.filter_map(|it| Some(fault_at(&mut self.old, it)?.kind)).collect()
            });
            if let Some(at) = earlier.iter().position(|kind| *kind == fault.kind) {
                earlier.swap_remove(at);
                continue;
            }
            let before = self.older(module_of(site.file));
            let excused =
                before.map_or(0, |it| faults_named(&mut self.old, it.file, name, fault.kind).len());
            // An old fault may have been carried into a new definition.
            if excused > 0
                && self.older(group.0).is_none()
                && faults_named(&mut self.new, site.file, name, fault.kind).len() <= excused
            {
                continue;
            }
            let is_recent = recent.contains(name);
            let finding = match fault.kind {
                FindingKind::BrokenCaller => self.broken_call(site, &fault, is_recent),
                _ => self.broken_use(site, group, &fault, names, is_recent),
            };
            self.admit(finding, site, Proof::Plain { excused }, all);
        }
    }

    fn admit(&mut self, finding: Finding, site: Site, proof: Proof, all: &mut Breakages) {
        if finding.level != Level::Finding || self.is_meant(site) {
            return all.possible.push(finding.possible());
        }
        let name = self.new.chart.facts(site.file).text(site.reference.name).to_owned();
        let handle = Handle { kind: finding.kind, path: finding.path.clone(), name, proof };
        let trusts_the_call = finding.kind == FindingKind::BrokenCaller
            && matches!(proof, Proof::Standing { .. })
            && site.reference.role() != Role::Write
            && !self.drops_a_future(site);
        all.found.push(Breakage { finding, handle, trusts_the_call });
    }

    /// Whether the code expects the fault, as a test of an error does, or a guarded import.
    fn is_meant(&mut self, site: Site) -> bool {
        let (chart, user) = (self.new.chart, site.user(self.new.chart));
        let facts = chart.facts(site.file);
        let errors =
            ["TypeError", "AttributeError", "ImportError", "ModuleNotFoundError", "NameError"];
        let is_near = |it: &&Reference| it.line.abs_diff(site.reference.line) <= 3;
        let mut near = own_references(chart, user).filter(is_near);
        // `raise TypeError(...)` is a call, and expects nothing.
        let expects = near.any(|it| match facts.text(it.name) {
            "hasattr" => true,
            "Exception" | "BaseException" => {
                is_test_code(chart, user) && it.arguments == NodeId::NONE
            }
            name => errors.contains(&name) && it.arguments == NodeId::NONE,
        });
        expects && chart.dialect(site.file) == Dialect::Python
            || self.is_excused(site.file, site.reference.at)
    }

    fn is_excused(&mut self, file: FileId, at: u32) -> bool {
        let is_python = self.new.chart.dialect(file) == Dialect::Python;
        self.source(Side::New, file).is_some_and(|source| {
            let lines = text::lines_up_to(&source, at);
            let lines = if is_python { lines.lines().last().unwrap_or_default() } else { lines };
            EXCUSES.iter().any(|excuse| lines.contains(excuse)) || source.contains("@ts-nocheck")
        })
    }
}
