//! Python's rules of binding.
//!
//! A name is followed through scopes and imports to its *origins*, which proves an edge. An attribute
//! needs the *type* of its receiver, which models one.

mod attributes;
mod calls;
mod classes;
mod edges;
mod fixtures;
mod generics;
mod library;
mod modules;
mod origins;
mod protocols;
mod standard;
mod stars;
mod types;
mod values;

use std::rc::Rc;

use jackstay_syntax::facts::{DefId, Facts, Flags, Kind, NodeId, Reference};
use serde::de::DeserializeOwned;

use self::classes::{Ancestor, Member};
use self::modules::Modules;
use self::origins::Origins;
use self::types::{Type, Types};
use super::memo::{Limits, Progress, Remembering, Table};
use super::{Binding, Cause, Rules};
use crate::{Chart, Def, FileId};

const LIMITS: Limits = Limits { depth: 300, steps: u32::MAX, in_cycles: 3_000 };

pub(super) struct Python<'c> {
    chart: &'c Chart,
    modules: Modules<'c>,
    progress: Progress,
    /// The facts that were last asked for, which most questions ask for again.
    recent: std::cell::Cell<Option<(FileId, Facts<'c>)>>,
    known: Known<'c>,
}

#[derive(Default)]
pub(super) struct Known<'c> {
    origins: Table<(FileId, NodeId), Origins<'c>>,
    defined: Table<(FileId, &'c str), Option<Origins<'c>>>,
    exported: Table<(FileId, &'c str), Origins<'c>>,
    values: Table<(FileId, NodeId), Type<'c>>,
    results: Table<Def, Type<'c>>,
    orders: Table<Def, Rc<[Ancestor<'c>]>>,
    subclasses: Table<Def, Rc<[Def]>>,
    members: Table<(Def, Option<Def>, &'c str), Member<'c>>,
    member_types: Table<(Def, &'c str), Type<'c>>,
    type_parameters: Table<Def, Types<'c>>,
    generic_bases: Table<Def, Types<'c>>,
}

impl<'c> Python<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        Self {
            chart,
            modules: Modules::new(chart),
            progress: Progress::new(LIMITS),
            recent: None.into(),
            known: Known::default(),
        }
    }

    fn facts(&self, file: FileId) -> Facts<'c> {
        if let Some((_, facts)) = self.recent.get().filter(|(recent, _)| *recent == file) {
            return facts;
        }
        let facts = self.chart.facts(file);
        self.recent.set(Some((file, facts)));
        facts
    }

    fn kind(&self, def: Def) -> Option<Kind> {
        self.facts(def.file).definition(def.id).map(|it| it.kind())
    }

    fn flags(&self, def: Def) -> Flags {
        self.facts(def.file).definition(def.id).map_or(Flags::empty(), |it| it.flags)
    }

    fn name_of(&self, def: Def) -> &'c str {
        let facts = self.facts(def.file);
        facts.definition(def.id).map_or("", |it| facts.text(it.name))
    }

    fn parent(&self, def: Def) -> Def {
        Def {
            id: self.facts(def.file).definition(def.id).map_or(DefId::MODULE, |it| it.parent),
            ..def
        }
    }

    fn detail<T: DeserializeOwned + Default>(&self, def: Def) -> T {
        let facts = self.facts(def.file);
        facts.definition(def.id).and_then(|it| facts.node(it.detail)).unwrap_or_default()
    }
}

impl<'c> Remembering for Python<'c> {
    type Known = Known<'c>;

    fn memory(&mut self) -> (&mut Progress, &mut Known<'c>) {
        (&mut self.progress, &mut self.known)
    }
}

impl Rules for Python<'_> {
    fn module_name(&mut self, file: FileId) -> String {
        self.modules.name(file)
    }

    fn bind(&mut self, file: FileId, reference: &Reference) -> Binding {
        let binding = self.binding(file, reference);
        if self.progress.finish() { Binding::Declined(Cause::Limit) } else { binding }
    }

    fn overridden(&mut self, member: Def) -> Vec<Def> {
        let (class, name, mut found) = (self.parent(member), self.name_of(member), Vec::new());
        if self.kind(class) != Some(Kind::Class) {
            return found;
        }
        for node in self.class_detail(class).bases {
            if let Some(base) = self.unsubscripted(class.file, node).part(0).class_def() {
                let origins = self.member(base, None, name).origins;
                found.extend(self.principal(&origins).filter(|it| !found.contains(it)));
            }
        }
        if self.progress.finish() { Vec::new() } else { found }
    }
}
