//! Rust's rules of binding.
//!
//! Paths through modules need only `paths` and `scopes`. Fields, methods and associated items need types, which
//! `typing` works out forwards from declarations. Every `cfg` is taken to hold, so a name may have twins.

mod absence;
mod bounds;
mod callees;
mod calls;
mod library;
mod macros;
mod methods;
mod modules;
mod packages;
mod paths;
mod references;
mod scopes;
mod traits;
mod types;
mod typing;

use std::cell::RefCell;
use std::rc::Rc;

use jackstay_syntax::facts::{DefId, Facts, Flags, Kind, NodeId, Reference};
use jackstay_syntax::outline::rust::nodes::{Detail, Index, Meaning, Node, Space};
use rustc_hash::FxHashMap;

use self::library::LIBRARY;
use self::modules::Parent;
use self::packages::Packages;
use self::scopes::{Found, Offers, Target};
use self::traits::Impl;
use self::types::{Head, Ty, Types};
use super::memo::{Limits, Progress, Remembering, Table};
use super::{Binding, Cause, Rules};
use crate::{Chart, Def, FileId};

const LIMITS: Limits = Limits { depth: 400, steps: 400_000, in_cycles: u32::MAX };

pub(super) struct Rust<'c> {
    chart: &'c Chart,
    packages: Packages<'c>,
    types: Types<'c>,
    progress: Progress,
    /// While a later use of a variable is typed, none is asked about any other. This rules out cycles.
    is_in_hint: bool,
    files: RefCell<FxHashMap<FileId, Facts<'c>>>,
    details: RefCell<FxHashMap<Def, Rc<Detail<'c>>>>,
    memos: Memos<'c>,
}

/// Each holds the answers of the method that fills it.
#[derive(Default)]
pub(super) struct Memos<'c> {
    parents: Table<FileId, Rc<[Parent<'c>]>>,
    roots: Table<FileId, Rc<[FileId]>>,
    insides: Table<(Def, Def), bool>,
    file_names: Table<FileId, Rc<str>>,
    paths: Table<(FileId, NodeId, Space), Found<'c>>,
    crates: Table<(FileId, &'c str), Option<Found<'c>>>,
    offers: Table<(FileId, u32, &'c str, Space), Offers<'c>>,
    renamed: Table<(FileId, u32), Rc<[Target<'c>]>>,
    macros: Table<(Def, &'c str, bool), Found<'c>>,
    typed: Table<(FileId, NodeId, bool), Ty>,
    impls: Table<(Index, &'c str), Rc<[Impl]>>,
    impls_by_head: Table<Head<'c>, Rc<[Impl]>>,
    implements: Table<(Ty, Head<'c>), bool>,
    declaring: Table<&'c str, Rc<[Def]>>,
    bounds: Table<Ty, Rc<[Ty]>>,
    associated: Table<(Ty, Ty, &'c str), Ty>,
}

fn module_of_file(file: FileId) -> Def {
    Def { file, id: DefId::MODULE }
}

impl<'c> Rust<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        Self {
            chart,
            packages: Packages::new(chart),
            types: Types::default(),
            progress: Progress::new(LIMITS),
            is_in_hint: false,
            files: RefCell::default(),
            details: RefCell::default(),
            memos: Memos::default(),
        }
    }

    fn facts(&self, file: FileId) -> Facts<'c> {
        let read = || if file == LIBRARY { library::facts() } else { self.chart.facts(file) };
        *self.files.borrow_mut().entry(file).or_insert_with(read)
    }

    fn node(&self, file: FileId, id: NodeId) -> Option<Node<'c>> {
        self.facts(file).node(id)
    }

    fn detail(&self, def: Def) -> Rc<Detail<'c>> {
        let read = || {
            let facts = self.facts(def.file);
            Rc::new(
                facts.definition(def.id).and_then(|it| facts.node(it.detail)).unwrap_or_default(),
            )
        };
        self.details.borrow_mut().entry(def).or_insert_with(read).clone()
    }

    fn kind(&self, def: Def) -> Option<Kind> {
        self.facts(def.file).definition(def.id).map(|it| it.kind())
    }

    fn flags(&self, def: Def) -> Flags {
        self.facts(def.file).definition(def.id).map_or(Flags::empty(), |it| it.flags)
    }

    fn name(&self, def: Def) -> &'c str {
        let facts = self.facts(def.file);
        facts.definition(def.id).map_or("", |it| facts.text(it.name))
    }

    fn container(&self, def: Def) -> Def {
        Def {
            id: self.facts(def.file).definition(def.id).map_or(DefId::MODULE, |it| it.parent),
            ..def
        }
    }

    /// The fields, variants or associated items of that name, the likeliest first.
    fn members(&self, container: Def, name: &str) -> Vec<Def> {
        let mut entries = self.entries(container.file, container.id.0, name);
        entries.sort_by_key(|it| !it.is_likely);
        let def = |meaning| {
            if let Meaning::Item(id, _) = meaning { Some(Def { id, ..container }) } else { None }
        };
        entries.into_iter().filter_map(|it| def(it.meaning)).collect()
    }

    fn member(&self, container: Def, name: &str) -> Option<Def> {
        self.members(container, name).first().copied()
    }

    fn announced<T: serde::Deserialize<'c>>(&self, index: Index, name: &str) -> Vec<(FileId, T)> {
        let files = self.chart.files_announcing(&index.key(name)).chain([LIBRARY]);
        let nodes =
            |file| self.facts(file).lookup(index.scope(), name).map(move |node| (file, node));
        files
            .flat_map(nodes)
            .filter_map(|(file, node)| Some((file, self.facts(file).node(node)?)))
            .collect()
    }

    fn is_announced(&self, index: Index, name: &str) -> bool {
        self.chart.files_announcing(&index.key(name)).next().is_some()
    }

    fn indexed(&self, index: Index, name: &str) -> Vec<Def> {
        self.announced(index, name).into_iter().map(|(file, id)| Def { file, id }).collect()
    }
}

impl<'c> Remembering for Rust<'c> {
    type Known = Memos<'c>;

    fn memory(&mut self) -> (&mut Progress, &mut Memos<'c>) {
        (&mut self.progress, &mut self.memos)
    }
}

impl Rules for Rust<'_> {
    fn module_name(&mut self, file: FileId) -> String {
        let name = self.name_of_file(file).to_string();
        self.progress.finish();
        name
    }

    fn bind(&mut self, file: FileId, reference: &Reference) -> Binding {
        let binding =
            self.reference(file, reference).map_or_else(Binding::Declined, Binding::Bound);
        if self.progress.finish() { Binding::Declined(Cause::Limit) } else { binding }
    }

    fn overridden(&mut self, member: Def) -> Vec<Def> {
        let found = self.implemented_members(member);
        if self.progress.finish() { Vec::new() } else { found }
    }
}
