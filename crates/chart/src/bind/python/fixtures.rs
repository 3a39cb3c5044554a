//! Finds the pytest fixture that a parameter asks for.

use jackstay_syntax::facts::{DefId, Flags, Kind};
use jackstay_syntax::outline::python::node::FIXTURES;

use super::Python;
use super::classes::Ancestor;
use super::modules::{Module, folder_of, folders_from};
use super::origins::Origin;
use super::types::Type;
use crate::{Def, FileId};

impl<'c> Python<'c> {
    /// It is looked for in the asker's class, its module, and each `conftest.py` above.
    pub(super) fn fixture(&mut self, asker: Def, name: &'c str) -> Option<Def> {
        let (chart, parent) = (self.chart, self.parent(asker));
        if self.kind(parent) == Some(Kind::Class) {
            for ancestor in self.order(parent).iter() {
                if let Ancestor::Class(class) = *ancestor
                    && let found @ Some(_) = self.fixture_in(class, name, asker)
                {
                    return found;
                }
            }
        }
        let above = folders_from(folder_of(chart.path(asker.file)));
        let files = above.filter_map(|folder| chart.file_at(&[folder, "conftest.py"].concat()));
        [asker.file].into_iter().chain(files).find_map(|file| {
            self.fixture_in(Def { file, id: DefId::MODULE }, name, asker)
                .or_else(|| self.imported_fixture(file, name, asker))
        })
    }

    /// A fixture that asks for its own name gets the one that it overrides.
    fn fixture_in(&mut self, scope: Def, name: &str, asker: Def) -> Option<Def> {
        let origins =
            self.origins_of_all(scope.file, self.facts(scope.file).lookup(FIXTURES, name));
        let defs = origins.iter().filter_map(Origin::def);
        defs.rev().find(|def| *def != asker && self.parent(*def) == scope)
    }

    fn imported_fixture(&mut self, file: FileId, name: &'c str, asker: Def) -> Option<Def> {
        let origins = self.in_module(Module::File(file), name);
        let def = self.principal(&origins).filter(|it| self.flags(*it).contains(Flags::ENTRY))?;
        self.fixture_in(self.parent(def), name, asker)
    }

    pub(super) fn fixture_value(&mut self, asker: Def, name: &'c str) -> Type<'c> {
        let Some(fixture) = self.fixture(asker, name) else { return Type::Unknown };
        match (self.function_detail(fixture), self.result(fixture)) {
            (detail, result) if detail.is_generator => result.map(|it| self.element(it)),
            (detail, result) if detail.is_async => self.awaited(&result),
            (_, result) => result,
        }
    }
}
