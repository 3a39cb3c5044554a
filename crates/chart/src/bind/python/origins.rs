//! Follows a name through imports to where it is defined.

use std::rc::Rc;

use jackstay_syntax::facts::{DefId, NodeId};
use jackstay_syntax::outline::python::is_dunder;
use jackstay_syntax::outline::python::node::{ModuleDetail, Node, STANDINGS, Standing};

use super::modules::{Module, Search, is_init};
use super::types::Library;
use super::{Python, standard};
use crate::bind::memo::Remembering;
use crate::{Cause, Def, FileId};

pub type Origins<'c> = Rc<[Origin<'c>]>;

/// A name with more than this many is not worth telling apart.
const MOST_ORIGINS: usize = 200;

/// One of the things that may have given a name its value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin<'c> {
    /// With the node of its value if it is a variable.
    Defined(Def, Option<NodeId>),
    /// What a stub declares for a name that its module has too.
    Stub(Def),
    /// An assignment that is no definition.
    Value(FileId, NodeId),
    Module(Module<'c>),
    Library(Library<'c>),
    Unsure(Cause),
}

pub(super) fn add<'c>(all: &mut Vec<Origin<'c>>, more: &[Origin<'c>]) {
    for origin in more {
        if all.len() < MOST_ORIGINS && !all.contains(origin) {
            all.push(*origin);
        }
    }
}

impl<'c> Python<'c> {
    pub(super) fn origins(&mut self, file: FileId, id: NodeId) -> Origins<'c> {
        self.remember(|it| &mut it.origins, (file, id), |this| this.trace(file, id))
    }

    pub(super) fn origins_of_all(
        &mut self,
        file: FileId,
        ids: impl IntoIterator<Item = NodeId>,
    ) -> Vec<Origin<'c>> {
        let mut all = Vec::new();
        ids.into_iter().for_each(|id| add(&mut all, &self.origins(file, id)));
        all
    }

    fn trace(&mut self, file: FileId, id: NodeId) -> Origins<'c> {
        let facts = self.facts(file);
        let only = match facts.node(id) {
            Some(Node::Global(name)) => return self.global(file, facts.text(name)),
            Some(Node::Earlier(name)) => return self.earlier(file, facts.text(name)),
            Some(Node::Either(all)) => return self.origins_of_all(file, all).into(),
            Some(Node::Late(scope)) => {
                return self.origins_of_all(file, facts.lookup(scope, "")).into();
            }
            Some(Node::Imported { module, name }) => {
                return self.imported(file, module, facts.text(name));
            }
            Some(Node::Module { level, path }) => self.module(file, level, facts.text(path)),
            Some(Node::Definition(id)) => Origin::Defined(Def { file, id }, None),
            Some(Node::Variable(id, value)) => Origin::Defined(Def { file, id }, Some(value)),
            Some(Node::Assigned(value)) => Origin::Value(file, value),
            _ => Origin::Value(file, id),
        };
        [only].into()
    }

    fn module(&mut self, file: FileId, level: u32, path: &'c str) -> Origin<'c> {
        let (top, name) =
            (path.split('.').next().unwrap_or(path), path.rsplit('.').next().unwrap_or(path));
        match self.modules.find(file, level, path) {
            Search::Found(module) => Origin::Module(module),
            Search::Missing if self.may_register(file, level, path) => {
                Origin::Unsure(Cause::Dynamic)
            }
            Search::Missing => Origin::Unsure(Cause::Missing),
            Search::Ambiguous => Origin::Unsure(Cause::Ambiguous),
            Search::External => {
                let is_standard = standard::is_module(top) || top == "typing_extensions";
                Origin::Library(Library { name, is_standard })
            }
        }
    }

    /// Whether a module on the way may put the rest into `sys.modules`, as `six` does `six.moves`.
    fn may_register(&mut self, file: FileId, level: u32, path: &'c str) -> bool {
        path.match_indices('.').any(|(end, _)| match self.modules.find(file, level, &path[..end]) {
            Search::Found(Module::File(it)) => {
                !is_init(self.chart.path(it)) || self.module_detail(it).is_dynamic
            }
            _ => false,
        })
    }

    fn imported(&mut self, file: FileId, module: NodeId, name: &'c str) -> Origins<'c> {
        match self.origins(file, module).first() {
            Some(&Origin::Module(module)) => {
                // A package that imports from itself has not got the name yet.
                let own =
                    (module == Module::File(file)).then(|| self.modules.submodule(module, name));
                own.flatten()
                    .map_or_else(|| self.in_module(module, name), |it| [Origin::Module(it)].into())
            }
            Some(&Origin::Library(library)) => {
                [Origin::Library(Library { name, ..library })].into()
            }
            other => other.into_iter().copied().collect(),
        }
    }

    /// `module.name`
    pub(super) fn in_module(&mut self, module: Module<'c>, name: &'c str) -> Origins<'c> {
        let Module::File(file) = module else {
            // Other portions of a namespace may be installed.
            let found = self.modules.submodule(module, name);
            return [
                found.map_or(Origin::Library(Library { name, is_standard: false }), Origin::Module)
            ]
            .into();
        };
        let Some(found) = self.defined_in(file, name) else { return Origins::default() };
        let only = match () {
            () if !found.is_empty() => return found,
            () if is_dunder(name) && standard::is_built_in(name) => Origin::Unsure(Cause::External),
            () if self.facts(file).lookup(DefId::MODULE.0, "__getattr__").next().is_some() => {
                Origin::Unsure(Cause::Dynamic)
            }
            () => self.absent_from(file, name),
        };
        [only].into()
    }

    fn global(&mut self, file: FileId, name: &'c str) -> Origins<'c> {
        let is_built_in = standard::is_built_in(name);
        let found = if is_built_in {
            self.bound_in(file, name)
        } else {
            self.defined_in(file, name).unwrap_or_default()
        };
        match found[..] {
            [] | [Origin::Unsure(_)] if is_built_in => {
                [Origin::Library(Library { name, is_standard: true })].into()
            }
            [] => [self.absent_from(file, name)].into(),
            _ => found,
        }
    }

    fn earlier(&mut self, file: FileId, name: &'c str) -> Origins<'c> {
        let (found, _) = self.starred(file, name, 0);
        match found[..] {
            [] if standard::is_built_in(name) => {
                [Origin::Library(Library { name, is_standard: true })].into()
            }
            [] => self.global(file, name),
            _ => found.into(),
        }
    }

    fn absent_from(&mut self, file: FileId, name: &str) -> Origin<'c> {
        let is_open = self.chart.problem(file).is_some()
            || self.module_detail(file).is_dynamic
            || self.is_set_anywhere(name);
        Origin::Unsure(if is_open { Cause::Dynamic } else { Cause::Missing })
    }

    pub(super) fn module_detail(&self, file: FileId) -> ModuleDetail {
        self.facts(file).root().unwrap_or_default()
    }

    /// What the module binds, or else its submodule, or else what its stub declares.
    /// None while imports lead round in a circle.
    fn defined_in(&mut self, file: FileId, name: &'c str) -> Option<Origins<'c>> {
        let work = |this: &mut Self| {
            let found = this.bound_in(file, name);
            if found.iter().any(|it| !matches!(it, Origin::Unsure(_))) {
                return Some(this.with_stubs(file, name, found));
            }
            if let Some(module) = this.modules.submodule(Module::File(file), name) {
                return Some([Origin::Module(module)].into());
            }
            let declared = this.modules.stub_of(file).map(|stub| this.bound_in(stub, name));
            Some(declared.filter(|it| !it.is_empty()).unwrap_or(found))
        };
        self.remember(|it| &mut it.defined, (file, name), work)
    }

    pub(super) fn with_stubs(
        &mut self,
        file: FileId,
        name: &'c str,
        found: Origins<'c>,
    ) -> Origins<'c> {
        let Some(stub) = self.modules.stub_of(file).filter(|_| !found.is_empty()) else {
            return found;
        };
        let (mut all, declared) = (found.to_vec(), self.bound_in(stub, name));
        let defs = declared.iter().filter_map(Origin::def_or_stub);
        add(
            &mut all,
            &Vec::from_iter(
                defs.flat_map(|it| [Some(it), self.stub_twin(it)]).flatten().map(Origin::Stub),
            ),
        );
        all.into()
    }

    pub(super) fn bound_in(&mut self, file: FileId, name: &'c str) -> Origins<'c> {
        let facts = self.facts(file);
        let standing: Option<Standing> =
            facts.lookup(STANDINGS, name).next().and_then(|it| facts.node(it));
        let since = standing.filter(|it| it.is_certain).map_or(0, |it| it.since);
        let (mut found, is_final) = self.starred(file, name, since);
        if !is_final || standing.is_some_and(|it| !it.is_certain) {
            add(&mut found, &self.origins_of_all(file, facts.lookup(DefId::MODULE.0, name)));
        }
        found.into()
    }
}

impl Origin<'_> {
    pub fn def_or_stub(&self) -> Option<Def> {
        if let Self::Stub(def) = self { Some(*def) } else { self.def() }
    }

    pub fn def(&self) -> Option<Def> {
        match *self {
            Self::Defined(def, _) => Some(def),
            Self::Module(Module::File(file)) => Some(Def { file, id: DefId::MODULE }),
            _ => None,
        }
    }
}
