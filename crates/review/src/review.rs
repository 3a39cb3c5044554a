//! Two charts, and which definition of one is which of the other.

use jackstay_chart::facts::{DefId, Definition, Flags, Import, Kind, Reference, Role};
use jackstay_chart::{
    Binder, Binding, Change, Chart, Def, Dialect, Diff, Difference, FileId, diff, is_with_tests,
};
use rustc_hash::FxHashMap;

use crate::Evidence;

/// The text of a chart's file, if it can still be had.
pub type Sources<'s> = &'s dyn Fn(&Chart, FileId) -> Option<String>;

pub struct Review<'c> {
    pub old: Binder<'c>,
    pub new: Binder<'c>,
    pub(crate) diff: Diff,
    pub(crate) is_finished: bool,
    newer: FxHashMap<Def, Def>,
    sources: Sources<'c>,
    /// By whether the file is the newer chart's.
    texts: FxHashMap<(bool, FileId), Option<std::rc::Rc<str>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Old,
    New,
}

impl<'c> Review<'c> {
    pub fn new(old: &'c Chart, new: &'c Chart, sources: Sources<'c>) -> Self {
        let diff = diff(old, new);
        let newer = diff.older.iter().map(|(new, old)| (*old, *new)).collect();
        let (old, new) = (Binder::new(old), Binder::new(new));
        Self { old, new, diff, is_finished: false, newer, sources, texts: FxHashMap::default() }
    }

    /// For a whole change, in which nothing that is missing is about to be written.
    pub fn of_finished_work(self) -> Self {
        Self { is_finished: true, ..self }
    }

    pub fn differences(&self) -> &[Difference] {
        &self.diff.differences
    }

    /// Whether any file has other bytes, even if no definition differs.
    pub fn has_changed_files(&self) -> bool {
        self.diff.files.iter().any(|files| !files.is_empty())
    }

    /// The files of one chart that the other does not have with the same bytes.
    pub(crate) fn changed_files(&self, side: Side) -> Vec<FileId> {
        self.diff.files[side as usize].clone()
    }

    pub(crate) fn is_changed(&self, side: Side, file: FileId) -> bool {
        self.diff.files[side as usize].binary_search(&file).is_ok()
    }

    pub(crate) fn chart(&self, side: Side) -> &'c Chart {
        if side == Side::Old { self.old.chart } else { self.new.chart }
    }

    pub(crate) fn binder(&mut self, side: Side) -> &mut Binder<'c> {
        if side == Side::Old { &mut self.old } else { &mut self.new }
    }

    /// The same definition in the other chart. A local one has none, unless its file is unchanged.
    pub(crate) fn partner(&self, side: Side, def: Def) -> Option<Def> {
        let (partners, other) = match side {
            Side::Old => (&self.newer, self.new.chart),
            Side::New => (&self.diff.older, self.old.chart),
        };
        if self.is_changed(side, def.file) {
            return partners.get(&def).copied();
        }
        Some(Def { file: other.file_at(self.chart(side).path(def.file))?, ..def })
    }

    pub fn older(&self, new: Def) -> Option<Def> {
        self.partner(Side::New, new)
    }

    pub fn newer(&self, old: Def) -> Option<Def> {
        self.partner(Side::Old, old)
    }

    /// Whether a definition of the newer chart has the code that it had.
    pub(crate) fn has_same_code(&self, new: Def) -> bool {
        let hash = |chart: &Chart, def| definition(chart, def).body_hash;
        self.older(new).is_some_and(|old| hash(self.old.chart, old) == hash(self.new.chart, new))
    }

    /// Whether a definition of the newer chart differs by more than its own name and place.
    pub fn is_reshaped(&self, new: Def) -> bool {
        let hashes = |chart: &Chart, def| {
            (definition(chart, def).shape_hash, definition(chart, def).signature_hash)
        };
        self.older(new)
            .is_some_and(|old| hashes(self.old.chart, old) != hashes(self.new.chart, new))
    }

    /// A bit for each, as [`Dialect::family`] gives it.
    pub fn changed_languages(&self) -> u8 {
        let of = |side| {
            self.changed_files(side)
                .into_iter()
                .map(move |it| self.chart(side).dialect(it).family())
        };
        of(Side::Old).chain(of(Side::New)).fold(0, |all, one| all | one)
    }

    pub(crate) fn source(&mut self, side: Side, file: FileId) -> Option<std::rc::Rc<str>> {
        let (chart, sources) = (self.chart(side), self.sources);
        let entry = self.texts.entry((side == Side::New, file));
        entry.or_insert_with(|| sources(chart, file).map(Into::into)).clone()
    }

    pub(crate) fn text_of(&mut self, side: Side, def: Def) -> Option<String> {
        let it = definition(self.chart(side), def);
        Some(self.source(side, def.file)?.get(it.start as usize..it.end as usize)?.to_owned())
    }

    pub(crate) fn body_of(&mut self, side: Side, def: Def) -> Option<String> {
        let it = definition(self.chart(side), def);
        Some(self.source(side, def.file)?.get(it.body_at as usize..it.end as usize)?.to_owned())
    }

    /// The last line of what stands before its name, such as `export const `.
    pub(crate) fn lead_of(&mut self, side: Side, def: Def) -> Option<String> {
        let it = definition(self.chart(side), def);
        let source = self.source(side, def.file)?;
        Some(source.get(..it.name_at as usize)?.split_inclusive('\n').next_back()?.to_owned())
    }

    /// What happened to a definition, in words, at its place.
    pub(crate) fn describe(&mut self, it: &Difference) -> Evidence {
        let [old, new] = [(Side::Old, it.old), (Side::New, it.new)]
            .map(|(side, def)| def.map(|def| self.binder(side).qualified_name(def)));
        let has = |change| it.changes.contains(&change);
        let text = match (old, new) {
            (Some(old), None) => format!("`{old}` was removed"),
            (Some(old), Some(new)) if has(Change::Renamed) => {
                format!("`{old}` was renamed `{new}`")
            }
            (Some(old), Some(new)) if has(Change::Moved) => format!("`{old}` was moved to `{new}`"),
            (Some(_), Some(new)) if has(Change::Signature) => {
                format!("the signature of `{new}` changed")
            }
            (Some(_), Some(new)) => format!("the code of `{new}` changed"),
            (None, new) => format!("`{}` was added", new.unwrap_or_default()),
        };
        let (side, def) = it.new.map_or((Side::Old, it.old), |def| (Side::New, Some(def)));
        Evidence::at_def(self.chart(side), def.unwrap_or(module_of(FileId(0))), text)
    }
}

/// Any Python module gives out all that it imports, but only a package's own means to.
pub(crate) fn is_offered(chart: &Chart, file: FileId, import: &Import) -> bool {
    import.is_public()
        && (chart.dialect(file) != Dialect::Python || chart.path(file).ends_with("__init__.py"))
}

pub(crate) fn module_of(file: FileId) -> Def {
    Def { file, id: DefId::MODULE }
}

pub(crate) fn definition(chart: &Chart, def: Def) -> Definition {
    chart.definition(def).copied().unwrap_or_default()
}

pub(crate) fn name_of(chart: &Chart, def: Def) -> &str {
    chart.facts(def.file).text(definition(chart, def).name)
}

pub(crate) fn has_flag(chart: &Chart, def: Def, flags: Flags) -> bool {
    definition(chart, def).flags.intersects(flags)
}

pub(crate) fn parent_of(chart: &Chart, def: Def) -> Def {
    Def { id: definition(chart, def).parent, ..def }
}

/// `def`, and then each definition around it.
pub(crate) fn outwards(chart: &Chart, def: Def) -> impl Iterator<Item = Def> {
    let outer = move |it: &Def| (it.id != DefId::MODULE).then(|| parent_of(chart, *it));
    std::iter::successors(Some(def), outer)
}

/// With those that a constructor or an assignment gives it.
pub(crate) fn members_of(chart: &Chart, def: Def) -> impl Iterator<Item = Def> {
    let is_local = has_flag(chart, def, Flags::LOCAL) && !is_callable(chart, def);
    let later = chart.facts(def.file).ids().skip(def.id.index() + 1);
    let members = later.filter(move |(_, it)| {
        it.parent == def.id && (is_local || !it.flags.contains(Flags::LOCAL))
    });
    members.map(move |(id, _)| Def { id, ..def })
}

pub(crate) fn is_callable(chart: &Chart, def: Def) -> bool {
    matches!(definition(chart, def).kind(), Kind::Function | Kind::Method | Kind::Test)
}

/// A test, or something that lies with tests by the conventions of any of the languages.
pub(crate) fn is_test_code(chart: &Chart, def: Def) -> bool {
    let is_test = |it: Def| match definition(chart, it).kind() {
        Kind::Module => is_with_tests(name_of(chart, it)),
        kind => kind == Kind::Test,
    };
    is_with_tests(chart.path(def.file)) || outwards(chart, def).any(is_test)
}

/// The import statement that the byte `at` is part of.
pub(crate) fn import_around(imports: &[Import], at: u32) -> Option<&Import> {
    imports.iter().find(|it| (it.start..it.end).contains(&at))
}

/// Those in the code of `def` and of its local definitions, but not of its members.
pub(crate) fn own_references(chart: &Chart, def: Def) -> impl Iterator<Item = &Reference> {
    let (all, it) = (chart.facts(def.file).references, definition(chart, def));
    let inside = all[all.partition_point(|one| one.at < it.start)..].iter();
    let inside = inside.take_while(move |one| one.at < it.end);
    inside.filter(move |reference| {
        reference.owner == def.id
            || jackstay_chart::Site { file: def.file, reference }.user(chart) == def
    })
}

/// What a class, a trait or an impl takes after. Each is None if it is not in the chart.
pub(crate) fn bases_of(binder: &mut Binder, def: Def) -> Vec<Option<Def>> {
    let chart = binder.chart;
    let bases = own_references(chart, def).filter(|it| it.role() == Role::Base);
    let bind = |it| match binder.bind(def.file, it) {
        Binding::Bound(edge) => Some(edge.target),
        _ => None,
    };
    bases.map(bind).collect()
}

/// All that `def` takes after, near or far, and whether that is all in the chart.
pub(crate) fn ancestors_of(binder: &mut Binder, def: Def) -> (Vec<Def>, bool) {
    let (mut found, mut next, mut is_whole) = (vec![def], 0, true);
    while let Some(heir) = found.get(next).copied() {
        for base in bases_of(binder, heir) {
            is_whole &= base.is_some();
            found.extend(base.filter(|it| !found.contains(it)));
        }
        next += 1;
    }
    (found.split_off(1), is_whole)
}
