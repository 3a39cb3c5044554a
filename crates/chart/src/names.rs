//! Qualified names.

use jackstay_syntax::facts::{DefId, Facts, Kind};
use jackstay_syntax::outline::Dialect;

use crate::{Binder, Chart, Def, FileId};

/// The names from a file's module down to `id`. An impl stands for its type, with its trait in brackets.
pub(crate) fn path_in_file(facts: &Facts, id: DefId) -> Vec<String> {
    let outer = |id: &DefId| Some(facts.definition(*id)?.parent);
    let chain = std::iter::successors(Some(id), outer).take_while(|id| *id != DefId::MODULE);
    let label = |own: DefId| {
        let definition = facts.definition(own)?;
        let (name, aspect) = (facts.text(definition.name), facts.text(definition.aspect));
        Some(match (definition.kind() == Kind::Impl && own == id, aspect) {
            (true, "") => format!("{name}(impl)"),
            (true, _) => format!("{name}(impl {aspect})"),
            (false, "") => name.to_owned(),
            (false, _) => format!("{name}({aspect})"),
        })
    };
    let mut names: Vec<String> = chain.filter_map(label).collect();
    names.reverse();
    names
}

/// Whether a path, or a module's name, is one for tests by the conventions of any of the languages.
pub fn is_with_tests(path: &str) -> bool {
    let words = ["test", "tests", "spec", "conftest", "benches"];
    path.split(['/', '.', '_', '-']).any(|it| words.contains(&it))
}

impl Chart {
    /// From its file down, such as `Cart.total`.
    pub fn name_in_file(&self, def: Def) -> String {
        path_in_file(&self.facts(def.file), def.id).join(".")
    }
}

impl Binder<'_> {
    /// The last part of a module's name, by which other code refers to it.
    pub fn short_module_name(&mut self, file: FileId) -> String {
        self.module_name(file).rsplit(['.', ':', '/']).next().unwrap_or_default().to_owned()
    }

    /// A name that resolves to `def` and to nothing else.
    pub fn unique_name(&mut self, def: Def) -> String {
        let name = self.qualified_name(def);
        if self.resolve(&name, "").is_ok_and(|all| all.contains(&def)) {
            name
        } else {
            self.chart.place_name(def)
        }
    }

    pub fn qualified_name(&mut self, def: Def) -> String {
        let separator = if self.chart.dialect(def.file) == Dialect::Rust { "::" } else { "." };
        let inside = path_in_file(&self.chart.facts(def.file), def.id);
        Vec::from_iter([self.module_name(def.file)].into_iter().chain(inside)).join(separator)
    }
}
