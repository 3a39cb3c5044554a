//! What a package gives to those who install it. An `export` alone only shares a name inside it.

use std::rc::Rc;

use jackstay_syntax::facts::{DefId, Flags, Kind, Reference};
use jackstay_syntax::outline::script::EXPORTS;
use rustc_hash::FxHashSet;

use super::Script;
use super::prelude::PRELUDE;
use crate::bind::{Binding, Rules};
use crate::{Def, FileId};

/// Definitions at the top of their files. In doubt, one is among them.
pub(super) type Offered = Rc<FxHashSet<Def>>;

impl Script<'_> {
    pub(super) fn is_kept_in_package(&mut self, def: Def) -> bool {
        let Some(package) = self.resolver.package_around(def.file) else { return false };
        if !self.offered.contains_key(&package) {
            let offered = self.resolver.entry_points(package).map(|it| self.offered_by(it));
            self.offered.insert(package, offered);
        }
        self.offered[&package].as_ref().is_some_and(|offered| {
            !offered.contains(&Def { id: DefId::MODULE, ..def })
                && (def.id == DefId::MODULE || !offered.contains(&self.outermost(def)))
        })
    }

    fn offered_by(&mut self, mut modules: Vec<FileId>) -> Offered {
        let (chart, mut offered, mut waiting) = (self.chart, FxHashSet::default(), Vec::new());
        while let Some(module) = modules.pop() {
            for file in self.files_behind((module, EXPORTS)) {
                if file == PRELUDE || !offered.insert(Def { file, id: DefId::MODULE }) {
                    continue;
                }
                let facts = chart.facts(file);
                let own = facts.members(DefId::MODULE);
                let own = own.filter(|(_, it)| it.flags.contains(Flags::PUBLIC));
                waiting.extend(own.map(|(id, _)| Def { file, id }));
                for reference in facts.references {
                    let is_in = |start, end| (start..end).contains(&reference.at);
                    let import = facts.imports.iter().find(|it| is_in(it.start, it.end));
                    let owner = facts.definition(reference.owner).map(|it| it.kind());
                    let is_passed_on = match import {
                        Some(import) => import.is_export(),
                        None => !matches!(owner, Some(Kind::Function | Kind::Method)),
                    };
                    for target in self.targets(file, reference).filter(|_| is_passed_on) {
                        match target.id {
                            DefId::MODULE => modules.push(target.file),
                            _ => waiting.push(self.outermost(target)),
                        }
                    }
                }
            }
        }
        // A class or a type may get out as what something else takes or gives.
        while let Some(def) = waiting.pop() {
            let Some(it) = chart.definition(def).filter(|_| offered.insert(def)) else { continue };
            let references = chart.facts(def.file).references.iter();
            for reference in references.filter(|inner| (it.start..it.end).contains(&inner.at)) {
                let is_type = |it: &Def| {
                    let kind = chart.definition(*it).map(|it| it.kind());
                    matches!(kind, Some(Kind::Class | Kind::Type | Kind::Trait))
                };
                let targets = self.targets(def.file, reference).filter(is_type);
                waiting.extend(targets.map(|it| self.outermost(it)));
            }
        }
        Rc::new(offered)
    }

    fn targets(&mut self, file: FileId, reference: &Reference) -> std::vec::IntoIter<Def> {
        match self.bind(file, reference) {
            Binding::Bound(edge) => Vec::from_iter(edge.targets()).into_iter(),
            _ => Vec::new().into_iter(),
        }
    }

    fn outermost(&self, mut def: Def) -> Def {
        while let Some(it) = self.chart.definition(def).filter(|it| it.parent != DefId::MODULE) {
            def.id = it.parent;
        }
        def
    }
}
