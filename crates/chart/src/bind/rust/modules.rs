//! The tree of modules, found from each file upwards.

use std::rc::Rc;

use jackstay_syntax::facts::{DefId, Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{
    Entry, FIRST_BLOCK, Index, Meaning, SCOPE, Scope, Visibility, Wrapper,
};

use super::library::LIBRARY;
use super::packages::joined;
use super::{Rust, module_of_file};
use crate::bind::memo::Remembering;
use crate::paths::folder_of;
use crate::{Def, FileId};

/// A `mod name;` that loads a file.
#[derive(Clone, Copy)]
pub struct Parent<'c> {
    pub module: Def,
    pub name: &'c str,
    pub at: u32,
    has_path: bool,
}

impl<'c> Rust<'c> {
    /// A file that several targets share has several.
    pub(super) fn parents(&mut self, file: FileId) -> Rc<[Parent<'c>]> {
        self.remember_or(
            |it| &mut it.parents,
            file,
            Rc::default(),
            |this| {
                let (chart, path) = (this.chart, this.chart.path(file));
                let leaf = path.rsplit('/').next().unwrap_or(path);
                let stem =
                    path.strip_suffix("/mod.rs").or(path.strip_suffix(".rs")).unwrap_or(path);
                let mut found = Vec::new();
                for (index, key) in [
                    (Index::Modules, stem.rsplit('/').next().unwrap_or(stem)),
                    (Index::Paths, leaf),
                ] {
                    let is_above = |it: &FileId| {
                        index == Index::Paths || path.starts_with(folder_of(chart.path(*it)))
                    };
                    for other in chart
                        .files_announcing(&index.key(key))
                        .filter(|it| *it != file)
                        .filter(is_above)
                    {
                        for entry in this.entries(other, index.scope(), key) {
                            if let Meaning::File { name, path } = entry.meaning
                                && this.loaded_file(other, entry.scope, name, path) == Some(file)
                            {
                                let module = this.module_of(other, entry.scope);
                                found.push(Parent {
                                    module,
                                    name,
                                    at: entry.at,
                                    has_path: path.is_some(),
                                });
                            }
                        }
                    }
                }
                found.into()
            },
        )
    }

    fn is_target(&mut self, file: FileId) -> bool {
        let path = self.chart.path(file);
        match self.packages.of(file) {
            Some(package) => package.is_target(file, path),
            None => self.parents(file).is_empty(),
        }
    }

    /// The file that `mod name;` in that scope loads.
    pub(super) fn loaded_file(
        &mut self,
        file: FileId,
        scope: u32,
        name: &str,
        path: Option<&str>,
    ) -> Option<FileId> {
        let (own, facts) = (self.chart.path(file), self.facts(file));
        let mut inline = Vec::new();
        let mut module = self.module_of(file, scope);
        while module.id != DefId::MODULE {
            let detail = self.detail(module);
            inline.push((facts.text(facts.definition(module.id)?.name), detail.path));
            module = self.module_of(file, detail.scope);
        }
        let is_beside = inline.last().map_or(path, |outermost| outermost.1).is_some()
            || own.rsplit('/').next() == Some("mod.rs")
            || self.is_target(file)
            || self.parents(file).iter().any(|it| it.has_path);
        let mut folder =
            if is_beside { folder_of(own) } else { own.strip_suffix(".rs")? }.to_owned();
        for (name, path) in inline.into_iter().rev() {
            folder = joined(&folder, path.unwrap_or(name))?;
        }
        let file_at = |relative: &str| self.chart.file_at(&joined(&folder, relative)?);
        match path {
            Some(path) => file_at(path),
            None => file_at(&format!("{name}.rs")).or_else(|| file_at(&format!("{name}/mod.rs"))),
        }
    }

    pub(super) fn block(&self, file: FileId, scope: u32) -> Option<Scope> {
        let facts = (scope >= FIRST_BLOCK).then(|| self.facts(file))?;
        facts.node(facts.lookup(scope, SCOPE).next()?)
    }

    pub(super) fn module_of(&self, file: FileId, scope: u32) -> Def {
        Def { file, id: self.block(file, scope).map_or(DefId(scope), |it| it.module) }
    }

    /// What `super` means in it.
    pub(super) fn outer_modules(&mut self, module: Def) -> Vec<Def> {
        match module.id {
            DefId::MODULE => self.parents(module.file).iter().map(|it| it.module).collect(),
            _ => vec![self.module_of(module.file, self.detail(module).scope)],
        }
    }

    /// The root of each crate that it is in. A file that a macro loads is taken to be the library's.
    pub(super) fn roots(&mut self, file: FileId) -> Rc<[FileId]> {
        self.remember_or(
            |it| &mut it.roots,
            file,
            Rc::default(),
            |this| {
                let mut roots =
                    Vec::from_iter((file == LIBRARY || this.is_target(file)).then_some(file));
                for parent in this.parents(file).iter() {
                    roots.extend(this.roots(parent.module.file).iter());
                }
                if let Some(package) = this.packages.of(file).filter(|_| roots.is_empty()) {
                    let is_source = package.relative(this.chart.path(file)).starts_with("src/");
                    roots.push(package.library.filter(|_| is_source).unwrap_or(file));
                }
                roots.sort_unstable();
                roots.dedup();
                roots.into()
            },
        )
    }

    pub(super) fn is_root(&mut self, module: Def) -> bool {
        module.id == DefId::MODULE && self.roots(module.file).contains(&module.file)
    }

    /// False if no target and no `mod` loads it, as when `include!` does.
    pub(super) fn is_in_a_crate(&mut self, file: FileId) -> bool {
        self.is_target(file) || !self.parents(file).is_empty()
    }

    pub(super) fn shares_crate(&mut self, one: FileId, other: FileId) -> bool {
        let (ours, theirs) = (self.roots(one), self.roots(other));
        ours.iter().any(|root| theirs.binary_search(root).is_ok())
    }

    /// Whether code in `viewer` may name what `owner` declares so.
    pub(super) fn can_see(&mut self, viewer: Def, owner: Def, visibility: Visibility) -> bool {
        match visibility {
            _ if viewer == owner || owner.file == LIBRARY => true,
            Visibility::Public => true,
            Visibility::Crate => self.shares_crate(viewer.file, owner.file),
            Visibility::Super => {
                self.outer_modules(owner).into_iter().any(|it| self.is_inside(viewer, it))
            }
            Visibility::Private => self.is_inside(viewer, owner),
        }
    }

    fn is_inside(&mut self, inner: Def, outer: Def) -> bool {
        inner == outer
            || self.remember_or(
                |it| &mut it.insides,
                (inner, outer),
                false,
                |this| this.outer_modules(inner).into_iter().any(|it| this.is_inside(it, outer)),
            )
    }

    pub(super) fn entries(&self, file: FileId, scope: u32, name: &str) -> Vec<Entry<'c>> {
        let facts = self.facts(file);
        let all = facts.lookup(scope, name).filter_map(|it| facts.node::<Entry>(it));
        all.map(|it| Entry { is_likely: it.is_likely && self.is_usual(file, it.wrapper), ..it })
            .collect()
    }

    /// Whether none of the macros around an item puts it under an unusual `cfg`.
    pub(super) fn is_usual(&self, file: FileId, wrapper: NodeId) -> bool {
        let read = |node| self.facts(file).node::<Wrapper>(node);
        wrapper == NodeId::NONE
            || std::iter::successors(read(wrapper), |it| read(it.1))
                .all(|it| !self.is_announced(Index::Unusual, it.0))
    }

    /// A library's modules have the names that code gives them. Other files are named by their paths,
    /// since several targets may share one.
    pub(super) fn name_of_file(&mut self, file: FileId) -> Rc<str> {
        self.remember_or(
            |it| &mut it.file_names,
            file,
            Rc::default(),
            |this| {
                let (package, path) = (this.packages.of(file), this.chart.path(file));
                let library = package.as_ref().and_then(|it| it.library);
                for parent in this.parents(file).iter() {
                    if library.is_some_and(|root| this.roots(parent.module.file).contains(&root)) {
                        let inline = crate::names::path_in_file(
                            &this.facts(parent.module.file),
                            parent.module.id,
                        );
                        let outer = this.name_of_file(parent.module.file).to_string();
                        return [vec![outer], inline, vec![parent.name.to_owned()]]
                            .concat()
                            .join("::")
                            .into();
                    }
                }
                let relative = package.as_ref().map_or(path, |it| it.relative(path));
                let stem = relative.strip_prefix("src/").unwrap_or(relative);
                let stem = stem.rsplit_once('.').map_or(stem, |it| it.0);
                let stem = stem.strip_suffix("/mod").or(stem.strip_suffix("/main")).unwrap_or(stem);
                let is_main = library.map_or(matches!(stem, "main" | "lib"), |it| it == file);
                let name = package.as_ref().map_or("crate", |it| &it.name);
                (if is_main {
                    name.to_owned()
                } else {
                    format!("{name}::{}", stem.replace('/', "::"))
                })
                .into()
            },
        )
    }

    pub(super) fn is_module(&self, def: Def) -> bool {
        def == module_of_file(def.file) || self.kind(def) == Some(Kind::Module)
    }
}
